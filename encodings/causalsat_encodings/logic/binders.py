"""Operators that bind variables: what they share, and the sets and relations that a condition picks out."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count, product, starmap
from operator import itemgetter
from typing import ClassVar

from causalsat_encodings.boolean.relations import Table, table
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Expression, Variable
from causalsat_encodings.logic.grounding import EXACT, Bindings, Ground, Grounder, Guess, Value
from causalsat_encodings.logic.printing import Names, Text, naming
from causalsat_encodings.logic.sorts import (
    ELEMENT,
    FORMULA,
    NODES,
    RELATION,
    ClaimError,
    Sort,
    result_sort,
    set_of,
)

_owners = count(1)


def new_variable(label: str, sort: Sort) -> Variable:
    """A variable for a measurement model is the owner of latents of its own."""
    return Variable(label, sort.owned_by(next(_owners)) if sort.name == "model" else sort)


class Binder(Expression):
    """An operator on a domain and a body, in which some variables range over the domain.

    It takes a domain of the sort `over`, if that is given, and a body of the sort `body_sort`.
    """

    sees_twins: ClassVar[str | None] = None
    signs: Sequence[int] = (1, 1)
    over: ClassVar[Sort | None] = None
    body_sort: ClassVar[Sort] = FORMULA
    gives: ClassVar[Sort] = FORMULA
    arity: ClassVar[int | None] = 1

    def __init__(self, bound: Sequence[Variable], domain: Expression, body: Expression) -> None:
        self.require_arity(len(bound))
        result_sort([self.body_sort], FORMULA, [body.sort])
        sort = result_sort([self.over], self.gives, [domain.sort]) if self.over else self.gives
        super().__init__(sort, (domain, body), bound)
        self.domain, self.body = domain, body

    @classmethod
    def require_arity(cls, number: int) -> None:
        if not number or number != (cls.arity or number):
            raise ClaimError(
                f"the function needs {cls.arity or 'some'} parameter{'s' * (cls.arity != 1)}, not {number}"
            )

    @property
    def elements(self) -> Sequence[Variable]:
        """The variables that range over the domain."""
        return self.bound

    @classmethod
    def variables(cls, labels: Sequence[str], domain: Expression) -> list[Variable]:
        """New ones to bind."""
        return [new_variable(label, domain.sort.member) for label in labels]

    @classmethod
    def assembled(cls, bound: Sequence[Variable], parts: Sequence[Expression]) -> Expression:
        return cls(bound, *parts)

    def expansion(self, grounder: Grounder, polarity: int) -> Ground:
        raise NotImplementedError

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        """It is expanded once for each choice of its free variables, wherever its text occurs."""
        polarity = polarity if self.sort == FORMULA else EXACT
        known: dict[Hashable, Value] = grounder.shared((self.shape, polarity), dict)
        key_of: Ground = itemgetter(*self.free) if self.free else lambda _: ()
        expansion, tick = self.expansion(grounder, polarity), grounder.circuit.tick

        def ground(bindings: Bindings) -> Value:
            key = key_of(bindings)
            value = known.get(key)
            if value is None:
                tick()
                value = known[key] = expansion(bindings)
            return value

        return ground

    def instances(self, grounder: Grounder) -> Ground:
        """A function that gives each choice of members, with the literal "they are members, and satisfy the body"."""
        domain, body, variables = (
            self.domain.compile(grounder, EXACT),
            self.body.compile(grounder, EXACT),
            self.elements,
        )

        def each(bindings: Bindings) -> Iterator[tuple[tuple[Value, ...], int]]:
            members = domain(bindings)
            members = members if isinstance(members, Table) else members.members
            for choice in product(members, repeat=len(variables)):
                grounder.circuit.tick()
                bindings.update(zip(variables, choice))
                yield choice, grounder.circuit.all([*map(members.__getitem__, choice), body(bindings)])

        return each

    def members(self, evaluation: Evaluation, bindings: Bindings) -> Iterable[Value]:
        """Of the domain, directly, in a fixed order."""
        members: Iterable[Value] = self.domain.evaluate(evaluation, bindings)
        return sorted(members) if self.domain.sort.is_value else members

    def satisfying(self, evaluation: Evaluation, bindings: Bindings) -> Iterator[tuple[Value, ...]]:
        """The choices of members that satisfy the body, directly."""
        for choice in product(self.members(evaluation, bindings), repeat=len(self.elements)):
            evaluation.tick()
            if self.body.evaluate(evaluation, bindings | dict(zip(self.elements, choice))):
                yield choice

    def clause(self, names: Names, variables: Sequence[Variable], body: Expression) -> str:
        """Such as "u, v in g.nodes: g.edge(u, v)"."""
        inner = naming(names, {variable: variable.label for variable in variables})
        ranges = f"{', '.join(str(inner[variable]) for variable in variables)} in {self.domain.text(names)}"
        return ranges if body.text(inner).words == "true" else f"{ranges}: {body.text(inner)}"

    def text(self, names: Names) -> Text:
        return Text(f"{{{self.clause(names, self.bound, self.body)}}}")


class Comprehension(Binder):
    """The members, or the pairs of members, that satisfy the body."""

    def key(self, choice: tuple[int, ...]) -> Hashable:
        return choice if len(choice) > 1 else choice[0]

    def expansion(self, grounder: Grounder, polarity: int) -> Ground:
        each = self.instances(grounder)
        return lambda bindings: table((self.key(choice), literal) for choice, literal in each(bindings))

    def direct(self, evaluation: Evaluation, *free: Value) -> frozenset[Hashable]:
        return frozenset(map(self.key, self.satisfying(evaluation, dict(zip(self.free, free)))))

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> Value:
        return evaluation.applied(self.direct, evaluation, *map(bindings.__getitem__, self.free))


class SetOf(Comprehension):
    name, over, gives = "set of", set_of(ELEMENT), set_of(ELEMENT)


class Filtered(Binder):
    """The members that satisfy the body, of a domain of sets, graphs or worlds."""

    name = "filtered"

    def __init__(self, bound: Sequence[Variable], domain: Expression, body: Expression) -> None:
        super().__init__(bound, domain, body)
        if domain.sort.is_value:
            raise ClaimError(f"expected a set of sets or of graphs, got {domain.sort}")
        self.sort = domain.sort

    def expansion(self, grounder: Grounder, polarity: int) -> Ground:
        domain, body = self.domain.compile(grounder, EXACT), self.body.compile(grounder, EXACT)

        def ground(bindings: Bindings) -> Table[Value] | Guess:
            members, fixed = domain(bindings), dict(bindings)

            def kept(member: Value, is_member: int) -> tuple[Value, int]:
                return member, grounder.circuit.both(is_member, body(fixed | {self.bound[0]: member}))

            if isinstance(members, Table):
                return table(starmap(kept, members.items()))
            return Guess(lambda supply: kept(*members.make(supply)), members.bits)

        return ground

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> Iterator[Value]:
        members = self.members(evaluation, bindings)
        return (member for member in members if self.body.evaluate(evaluation, bindings | {self.bound[0]: member}))


class RelationOf(Comprehension):
    name, over, gives, arity = "relation of", NODES, RELATION, 2
