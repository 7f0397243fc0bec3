"""Definitions: expressions with parameters, which formulas mention by name."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, cached_property

from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Application, Expression, Variable
from causalsat_encodings.logic.grounding import Bindings, Grounder, Value
from causalsat_encodings.logic.printing import Level, Names, Text, filled, naming
from causalsat_encodings.logic.sorts import ClaimError


class Definition:
    """A named body for arguments of given sorts, with no free variables but its parameters.

    One that is built in has a `template`, and the manual says what it means. An author's own is printed with the claim.
    """

    def __init__(
        self, name: str, parameters: Sequence[Variable], body: Expression, template: str | None = None
    ) -> None:
        if not set(body.free) <= set(parameters):
            raise ClaimError(f"{name} uses a variable outside the quantifier or claim that introduced it")
        self.name, self.parameters, self.body, self.template = name, tuple(parameters), body, template

    @property
    def is_built_in(self) -> bool:
        return self.template is not None

    @cached_property
    def signs(self) -> list[int]:
        directions = (self.body.directions(parameter) or {1} for parameter in self.parameters)
        return [signs.pop() if len(signs) == 1 else 0 for signs in directions]

    def bindings(self, values: Sequence[Value]) -> Bindings:
        return dict(zip(self.parameters, values))

    def meaning(self, evaluation: Evaluation, *values: Value) -> Value:
        if self.is_built_in and self.name in evaluation.checks:
            return evaluation.checks[self.name](*values)
        return self.body.evaluate(evaluation, self.bindings(values))

    def text(self, names: Names) -> str:
        inner = naming(names, {parameter: parameter.label for parameter in self.parameters})
        return f"{Call(self, *self.parameters).text(inner)} := {self.body.text(inner)}"


class Call(Application):
    """A definition applied to arguments. It is built once for each choice of their values."""

    sees_twins = None

    def __init__(self, definition: Definition, *arguments: Expression) -> None:
        assert [argument.sort for argument in arguments] == [parameter.sort for parameter in definition.parameters]
        self.definition, self.signs = definition, definition.signs
        super().__init__(definition.body.sort, arguments)

    def with_parts(self, parts: Sequence[Expression]) -> Expression:
        return Call(self.definition, *parts)

    @property
    def inner(self) -> Sequence[Expression]:
        return *self.parts, self.definition.body

    @property
    def head(self) -> Hashable:
        return ("call", self.definition.name) if self.definition.is_built_in else self.definition

    def function(self, grounder: Grounder, polarity: int) -> Callable[..., Value]:
        definition = self.definition

        def made() -> Callable[..., Value]:
            body = definition.body.compile(grounder, polarity)
            return cache(lambda *values: body(definition.bindings(values)))

        function: Callable[..., Value] = grounder.shared((definition, polarity), made)
        return function

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> Value:
        values = [part.evaluate(evaluation, bindings) for part in self.parts]
        return evaluation.applied(self.definition.meaning, evaluation, *values)

    def inner_names(self, names: Names) -> Names:
        """Those under which the body reads as it does in this call."""
        return {**names, **self.definition.bindings([part.text(names) for part in self.parts])}

    def text(self, names: Names) -> Text:
        definition, parts = self.definition, [part.text(names) for part in self.parts]
        if definition.template:
            return filled(definition.template, Level.ATOM, parts)
        return Text(f"{names.get(definition, definition.name)}({', '.join(map(str, parts))})")


def calls(expression: Expression, name: str) -> bool:
    """It is a call of the built-in definition with this name."""
    return isinstance(expression, Call) and expression.head == ("call", name)


class Glossary:
    """The `names` of a formula's parameters and of its author's definitions, and the `texts` of those.

    Of two different definitions with one name, the later gets a prime. So does one that is named like a word in use.
    """

    def __init__(self, parameters: Sequence[Variable], formula: Expression) -> None:
        used = dict.fromkeys(part.definition for part in formula.walk() if isinstance(part, Call))
        taken: Names = {definition.name: Text(definition.name) for definition in used if definition.is_built_in}
        names: dict[Hashable, Text] = {}
        texts: dict[str, None] = {}
        for definition in sorted(
            (definition for definition in used if not definition.is_built_in),
            key=lambda definition: definition.body.depth,
        ):
            if (unnamed := definition.text(names)) not in taken:
                taken = naming(taken, {unnamed: definition.name})
            names[definition] = taken[unnamed]
            texts[definition.text(names)] = None
        self.names, self.texts = naming(names, {parameter: parameter.label for parameter in parameters}), list(texts)
