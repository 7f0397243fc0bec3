"""Expressions: formulas, and the nodes, sets, relations, graphs and numbers that they speak of.

An expression says nothing of size: `for_all(g.nodes, ...)` is one formula for every scope. Each class of expression
holds its sorts, its circuit, its direct meaning and its text.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain, repeat
from operator import itemgetter
from typing import ClassVar

from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.grounding import ASSERTED, EXACT, Bindings, Ground, Grounder, Value
from causalsat_encodings.logic.printing import Level, Names, Text, filled
from causalsat_encodings.logic.sorts import FORMULA, ClaimError, Sort, result_sort

MAX_DEPTH = 120
MAX_SIZE = 200_000
OPERATORS: dict[str, type[Expression]] = {}


class Expression:
    """A class with a `name` is an operator, and is stored under that name.

    `signs` says, of each part, whether the value grows with it (1), shrinks with it (-1), or may do either (0).
    `sees_twins` says why it could tell apart observed variables with the same parents, if it were given any.
    """

    name: ClassVar[str]
    signs: Sequence[int] = ()
    sees_twins: ClassVar[str | None] = "it uses a word that can tell them apart"

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls) and OPERATORS.setdefault(cls.name, cls) is not cls:
            raise ClaimError(f"there is an operator called {cls.name!r} already")

    def __init__(self, sort: Sort, parts: Sequence[Expression] = (), bound: Sequence[Variable] = ()) -> None:
        self.sort, self.parts, self.bound = sort, tuple(parts), tuple(bound)
        free = dict.fromkeys(variable for part in parts for variable in part.free)
        self.free: tuple[Variable, ...] = tuple(variable for variable in free if variable not in self.bound)
        self.depth: int = 1 + max((part.depth for part in self.inner), default=0)
        self.size: int = 1 + sum(part.size for part in parts)
        if self.depth > MAX_DEPTH or self.size > MAX_SIZE:
            raise ClaimError(f"a formula may be {MAX_DEPTH} operators deep, and hold {MAX_SIZE:,} in all")

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        """A function from the values of the free variables to this one's, in the circuit."""
        raise NotImplementedError

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> Value:
        """The direct meaning."""
        raise NotImplementedError

    def text(self, names: Names) -> Text:
        raise NotImplementedError

    def text_of_negation(self, names: Names) -> Text:
        return Text(f"not {self.text(names).within(Level.COMPARISON)}", Level.NEGATION)

    def with_parts(self, parts: Sequence[Expression]) -> Expression:
        """The same operator on other parts."""
        return OPERATORS[self.name].assembled(self.bound, parts) if parts else self

    @classmethod
    def assembled(cls, bound: Sequence[Variable], parts: Sequence[Expression]) -> Expression:
        raise NotImplementedError

    @property
    def inner(self) -> Sequence[Expression]:
        """All that it is computed from: its parts, and the body of a definition that it calls."""
        return self.parts

    @property
    def head(self) -> Hashable:
        """What it is, apart from its parts."""
        return self.name

    def literal(self, grounder: Grounder, bindings: Bindings, polarity: int = ASSERTED) -> int:
        ground = grounder.shared((self, polarity), partial(self.compile, grounder, polarity))
        return int(ground(dict(bindings)))

    @cached_property
    def shape(self) -> Hashable:
        """Equal for expressions that differ only in the names of their variables."""
        numbers: dict[Expression, int] = {variable: k for k, variable in enumerate(self.free)}

        def shape_of(expression: Expression) -> Hashable:
            if expression in numbers:
                return numbers[expression], expression.sort.owned_by(None)
            bound = [numbers.setdefault(variable, len(numbers)) for variable in expression.bound]
            return expression.head, *bound, *map(shape_of, expression.parts)

        return shape_of(self)

    def is_like(self, other: Expression) -> bool:
        """They differ only in the names of bound variables."""
        return self.free == other.free and self.shape == other.shape

    def directions(self, variable: Variable) -> set[int]:
        """The signs with which the variable occurs."""
        if self is variable:
            return {1}
        signed = zip(self.parts, self.signs or [0] * len(self.parts))
        return {sign * inner for part, sign in signed if variable in part.free for inner in part.directions(variable)}

    def walk(self) -> Iterator[Expression]:
        """It and all that it is computed from, each once."""
        pending, seen = [self], {self}
        while pending:
            yield (expression := pending.pop())
            pending += (new := [part for part in dict.fromkeys(expression.inner) if part not in seen])[::-1]
            seen.update(new)


class Variable(Expression):
    """`label` is the name that its author gave it. Two variables are the same only if they are one object."""

    sees_twins = None

    def __init__(self, label: str, sort: Sort) -> None:
        super().__init__(sort)
        self.label, self.free = label, (self,)

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        return itemgetter(self)

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> Value:
        return bindings[self]

    def text(self, names: Names) -> Text:
        return names.get(self) or Text(self.label)


class Constant(Expression):
    """A value that is written out, and stored as its `argument`."""

    sees_twins: ClassVar[str | None] = None

    def __init__(self, sort: Sort, argument: int | str) -> None:
        super().__init__(sort)
        self.argument = argument

    @classmethod
    def of(cls, argument: object) -> Constant:
        raise NotImplementedError

    @property
    def head(self) -> Hashable:
        return self.name, self.argument

    def text(self, names: Names) -> Text:
        return Text(str(self.argument))


class Application(Expression):
    """A function of the values of its parts."""

    def function(self, grounder: Grounder, polarity: int) -> Callable[..., Value]:
        """That function, on the values of the circuit."""
        raise NotImplementedError

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        function, signs = self.function(grounder, polarity), self.signs if grounder.is_one_sided else ()
        parts = [part.compile(grounder, polarity * sign) for part, sign in zip(self.parts, chain(signs, repeat(0)))]
        match parts:  # the short cases are spelt out because this is hot
            case [a]:
                return lambda bindings: function(a(bindings))
            case [a, b]:
                return lambda bindings: function(a(bindings), b(bindings))
            case [a, b, c]:
                return lambda bindings: function(a(bindings), b(bindings), c(bindings))
        return lambda bindings: function(*[part(bindings) for part in parts])


class Primitive(Application):
    """A word that is not defined by others.

    It `takes` some sorts and `gives` one. `encode` computes it from a circuit and the values there of its parts, and
    `meaning` from their direct values. It is printed by its `template`, and its negation by `negated` if there is
    one. Unless it `is_cheap`, results are remembered. It may have a `one_sided` circuit for one polarity.
    """

    takes: ClassVar[tuple[Sort, ...]]
    gives: ClassVar[Sort] = FORMULA
    template: ClassVar[str]
    negated: ClassVar[str | None] = None
    level: ClassVar[Level] = Level.ATOM
    is_cheap: ClassVar[bool] = False
    encode: ClassVar[Callable[..., Value]]
    one_sided: ClassVar[tuple[int, Callable[..., Value]] | None] = None
    meaning: ClassVar[Callable[..., Value]]

    def __init__(self, *parts: Expression) -> None:
        super().__init__(self.sort_of([part.sort for part in parts]), parts)

    def sort_of(self, found: Sequence[Sort]) -> Sort:
        return result_sort(self.takes, self.gives, found)

    @classmethod
    def assembled(cls, bound: Sequence[Variable], parts: Sequence[Expression]) -> Expression:
        return cls(*parts)

    def function(self, grounder: Grounder, polarity: int) -> Callable[..., Value]:
        side, encode = EXACT, type(self).encode
        if grounder.is_one_sided and self.one_sided and self.one_sided[0] == polarity:
            side, encode = self.one_sided
        function = partial(encode, grounder.circuit)
        return function if self.is_cheap else grounder.shared((self.name, side), lambda: cache(function))

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> Value:
        meaning = evaluation.checks.get(self.name, type(self).meaning)
        values = [part.evaluate(evaluation, bindings) for part in self.parts]
        is_stream = self.sort.name == "set" and not self.sort.is_value
        return meaning(*values) if self.is_cheap or is_stream else evaluation.applied(meaning, *values)

    def text(self, names: Names) -> Text:
        return filled(self.template, self.level, [part.text(names) for part in self.parts])

    def text_of_negation(self, names: Names) -> Text:
        if not self.negated:
            return super().text_of_negation(names)
        return filled(self.negated, self.level, [part.text(names) for part in self.parts])
