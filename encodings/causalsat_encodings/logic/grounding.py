"""What an expression needs to become a circuit.

Nodes are ints, and a quantifier over them is expanded. A domain too large for that, such as all sets, is a `Guess`:

- Where a witness is asked for, it is made of fresh inputs.
- Where a witness is denied, the quantifier is a free literal, and the search corrects it with one witness at a time.

A domain may also be `Unbounded`. Its quantifier is a free literal too, which must be decided by other means.
"""

from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, Protocol

from causalsat_encodings.algebra.ratios import Signs
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, Supply, TooLargeError
from causalsat_encodings.boolean.relations import Table, certain, table
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.sorts import ClaimError

MOST_BITS = 16

# The value of an expression. Its sort, which is checked when the expression is made, says what type it has.
Value = Any
Bindings = dict[Hashable, Value]
Ground = Callable[[Bindings], Value]

# How a formula's literal will be used. If ASSERTED, a true literal makes the formula true; if DENIED, a false literal
# makes it false; and if EXACT, both. Either way, the inputs can be set so that the literal is the formula's truth.
# For a set, a relation or a graph, that goes for each formula "this is a member".
ASSERTED, DENIED, EXACT = 1, -1, 0


class Guess:
    """A domain whose members are made from a supply of literals: a value, and the literal "it is in the domain".

    If each of the ways to set so many `bits` gives another member, the domain can also be listed.
    """

    def __init__(self, make: Callable[[Supply], tuple[Value, int]], bits: int | None = None) -> None:
        self.make, self.bits = make, bits

    @cached_property
    def members(self) -> Table[Value]:
        if self.bits is None:
            raise ClaimError("rewirings and blocks can be quantified over, but not counted")
        if self.bits > MOST_BITS:
            raise TooLargeError(f"there are more than {1 << MOST_BITS:,} sets to list")
        return table(self.make(lambda *_: next(bits)) for bits in map(iter, product((FALSE, TRUE), repeat=self.bits)))


class Unbounded(Guess):
    """A domain that no number of literals can describe."""

    def __init__(self) -> None:
        self.bits = None


class Quantified(Protocol):
    def witnessed(self, grounder: Grounder, bindings: Bindings, supply: Supply, polarity: int) -> int: ...

    def decided(self, evaluation: Evaluation, *free: Value) -> bool: ...


class Deferred(NamedTuple):
    """A quantifier that was not expanded, with values for its free variables, and the literal "it has a witness"."""

    literal: int
    quantifier: Quantified
    bindings: Bindings


class Grounder:
    """A circuit for structures on so many nodes, and all that has been built in it.

    The literal of one of the `refinements` may be false though there is a witness. That of one of the `questions` may
    be wrong either way. With `expands`, every domain that can be listed is. If it `is_one_sided`, a word may use
    inputs of its own where its polarity allows that.
    """

    def __init__(self, circuit: Circuit, nodes: int = 0, *, expands: bool = False) -> None:
        self.circuit = circuit
        self.nodes: Table[int] = certain(range(nodes))
        self.expands, self.is_one_sided = expands, False
        self.signs = Signs(circuit)
        self.refinements: list[Deferred] = []
        self.questions: list[Deferred] = []
        self._shared: dict[Hashable, Value] = {}

    @property
    def has_deferred(self) -> bool:
        return bool(self.refinements or self.questions)

    def shared(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """What `make` gives, made once for each key."""
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]


def substituted(bindings: Bindings, circuit: Circuit, value: Callable[[int], int]) -> Bindings:
    """The same values in another circuit, with each literal replaced. Nodes have no literals."""
    return {key: old if isinstance(old, int) else old.substituted(circuit, value) for key, old in bindings.items()}


def literals_in(bindings: Bindings) -> list[int]:
    """Those that the values are made of, in the order in which `substituted` meets them."""
    literals: list[int] = []

    def noted(literal: int) -> int:
        literals.append(literal)
        return TRUE

    substituted(bindings, Circuit(), noted)
    return literals


def concrete(value: Value, truth: Callable[[int], bool]) -> Value:
    """What a value of the circuit is directly, once the truth of its literals is known."""
    return value if isinstance(value, int) else value.concrete(truth)
