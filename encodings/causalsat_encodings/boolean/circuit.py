"""Boolean circuits over plain ints, and their clauses.

A literal is a non-zero int and its negation is its negative, as in DIMACS. The only gate is AND. Equal gates are
built once and constants fold away, so a circuit over constants just computes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, cast

TRUE = 1
FALSE = -1
MAX_GATES = 12_000_000

Clause = Sequence[int]
Tick = Callable[[], None]
Supply = Callable[..., int]  # it gives a literal for each purpose, which is named by strings, ints and tuples


class TooLargeError(Exception):
    """The problem is past a stated limit of size. The message says which."""


def constant(value: object) -> int:
    return TRUE if value else FALSE


class _Memoized:
    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self._method
        cached = instance.__dict__[self._method.__name__] = cache(self._method.__get__(instance, owner))
        return cached


def memoized[Method: Callable[..., Any]](method: Method) -> Method:
    """Cache a method's results on its instance, so that they are freed with it. It must not be called by `super`."""
    return cast(Method, _Memoized(method))


class Circuit:
    """Inputs and gates. `tick` is called every so often while the circuit grows, and may raise to stop it."""

    def __init__(self, tick: Tick = lambda: None) -> None:
        self.tick = tick
        self.operands: list[tuple[int, ...]] = [(), ()]  # by variable; an input has none
        self._gates: dict[tuple[int, ...], int] = {}

    def input(self, *purpose: object) -> int:
        """A new one, whatever its purpose, so this is a `Supply`."""
        return self._variable(())

    def _variable(self, operands: tuple[int, ...]) -> int:
        variable = len(self.operands)
        self.operands.append(operands)
        if operands:
            self._gates[operands] = variable
        if not variable & 1023:
            self.tick()
            if variable > MAX_GATES:
                raise TooLargeError(f"the formula needs more than {MAX_GATES:,} gates")
        return variable

    def both(self, a: int, b: int) -> int:
        if a == TRUE or a == b:
            return b
        if b == TRUE:
            return a
        if a == FALSE or b == FALSE or a == -b:
            return FALSE
        operands = (a, b) if a < b else (b, a)
        return self._gates.get(operands) or self._variable(operands)

    def all(self, literals: Iterable[int]) -> int:
        distinct = set(literals)
        if FALSE in distinct:
            return FALSE
        distinct.discard(TRUE)
        if len(distinct) < 2:
            return distinct.pop() if distinct else TRUE
        operands = tuple(sorted(distinct))
        return self._gates.get(operands) or self._variable(operands)

    def either(self, a: int, b: int) -> int:
        return -self.both(-a, -b)

    def any(self, literals: Iterable[int]) -> int:
        return -self.all([-literal for literal in literals])

    def implies(self, a: int, b: int) -> int:
        return -self.both(a, -b)

    def iff(self, a: int, b: int) -> int:
        return self.both(self.implies(a, b), self.implies(b, a))


class Clauses:
    """Turns literals of a circuit into clauses, each gate once and only in the direction in which it is used.

    So a solver's value for a gate may be wrong in the harmless direction. `Assignment` computes the right one.
    """

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._defined: set[int] = set()
        self._required: set[int] = set()

    def defining(self, literals: Iterable[int]) -> Iterator[Clause]:
        """Clauses under which each of these literals, if set, makes its gate true."""
        operands_of, defined = self._circuit.operands, self._defined
        pending = list(literals)
        while pending:
            literal = pending.pop()
            operands = operands_of[abs(literal)]
            if not operands or literal in defined:
                continue
            defined.add(literal)
            if not len(defined) & 4095:
                self._circuit.tick()
            if literal > 0:
                for operand in operands:
                    yield (-literal, operand)
                pending += operands
            else:
                negated = [-operand for operand in operands]
                yield (-literal, *negated)
                pending += negated

    def requiring(self, literal: int) -> Iterator[Clause]:
        """Clauses that can be satisfied exactly when the literal is true."""
        pending = [TRUE, literal]
        while pending:
            literal = pending.pop()
            if literal in self._required:
                continue
            self._required.add(literal)
            operands = self._circuit.operands[abs(literal)]
            if literal > 0 and operands:
                pending += operands
            else:
                clause = [-operand for operand in operands] or [literal]
                yield clause
                yield from self.defining(clause)


class Assignment:
    """The value of every literal, given the inputs as a solver lists them. Inputs past the list's end are false."""

    def __init__(self, circuit: Circuit, model: Sequence[int]) -> None:
        self._operands = circuit.operands
        self._model = model
        self._values = {TRUE: True}

    def __getitem__(self, literal: int) -> bool:
        variable = abs(literal)
        if TRUE < variable <= len(self._model) and not self._operands[variable]:
            return self._model[variable - 1] * literal > 0
        if variable not in self._values:
            self._evaluate(variable)
        return self._values[variable] == (literal > 0)

    def _evaluate(self, root: int) -> None:
        values, stack = self._values, [root]
        while stack:
            variable = stack[-1]
            operands = self._operands[variable]
            if not operands:
                values[stack.pop()] = variable <= len(self._model) and self._model[variable - 1] > 0
            elif missing := [abs(operand) for operand in operands if abs(operand) not in values]:
                stack += missing
            else:
                values[stack.pop()] = all(values[abs(operand)] == (operand > 0) for operand in operands)

    def bitset(self, literals: Iterable[int]) -> int:
        """The positions of the true literals."""
        return sum(1 << i for i, literal in enumerate(literals) if self[literal])

    def true_among(self, inputs: range) -> list[int]:
        """Of a run of variables that are all inputs, those that are true."""
        return [literal for literal in self._model[inputs.start - 1 : inputs.stop - 1] if literal > 0]
