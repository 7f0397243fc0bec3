"""Some, and all. A witness of "all" is a member of which the body is false."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import neg
from typing import ClassVar

from causalsat_encodings.boolean.circuit import FALSE, TRUE, Supply
from causalsat_encodings.boolean.relations import Table
from causalsat_encodings.logic.binders import Binder
from causalsat_encodings.logic.connectives import And, Not
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Application, Expression, Variable
from causalsat_encodings.logic.grounding import (
    ASSERTED,
    DENIED,
    EXACT,
    Bindings,
    Deferred,
    Ground,
    Grounder,
    Guess,
    Unbounded,
    Value,
)
from causalsat_encodings.logic.printing import Level, Names, Text

MOST_BITS_TO_LIST = 8  # to deny a witness among so few sets, a circuit for each beats refinement


class Quantifier(Binder):
    """`sign` is 1 if it says that there is a witness, and -1 if it says that there is none."""

    sign: ClassVar[int]

    def expansion(self, grounder: Grounder, polarity: int) -> Ground:
        circuit, sign, wanted = grounder.circuit, self.sign, self.sign * polarity
        domain = self.domain.compile(grounder, EXACT)
        each = _for_each(grounder, self.bound[0], self.body if sign > 0 else Not.of(self.body), wanted)

        def ground(bindings: Bindings) -> int:
            members = domain(bindings)
            if not isinstance(members, Table):
                if not self._is_listed(grounder, members, wanted):
                    return sign * self._deferred(grounder, members, bindings, wanted)
                members = members.members
            both, failures = circuit.both, []
            for member, holds in zip(members.values(), each(bindings, members)):
                if holds != FALSE:
                    if (literal := both(member, holds)) == TRUE:
                        return sign * TRUE
                    failures.append(-literal)
            return -sign * circuit.all(failures)

        return ground

    def _run(self) -> list[Quantifier]:
        """It, and the like quantifiers over the same domain that follow it at once."""
        inner = self.body
        if isinstance(inner, Quantifier) and inner.sign == self.sign and inner.domain.is_like(self.domain):
            return [self, *inner._run()]
        return [self]

    def _is_listed(self, grounder: Grounder, domain: Guess, wanted: int) -> bool:
        if domain.bits is None:
            return False
        return grounder.expands or (wanted != ASSERTED and domain.bits * len(self._run()) <= MOST_BITS_TO_LIST)

    def _deferred(self, grounder: Grounder, domain: Guess, bindings: Bindings, wanted: int) -> int:
        """The literal "there is a witness"."""
        free: Bindings = {variable: bindings[variable] for variable in self.free}
        if isinstance(domain, Unbounded):
            grounder.questions.append(Deferred(grounder.circuit.input(), self, free))
            return grounder.questions[-1].literal
        supply = grounder.circuit.input
        literal = supply() if wanted == DENIED else self.witnessed(grounder, free, supply, ASSERTED)
        if wanted != ASSERTED:
            grounder.refinements.append(Deferred(literal, self, free))
        return literal

    def witnessed(self, grounder: Grounder, bindings: Bindings, supply: Supply, polarity: int) -> int:
        """The literal "the members made from this supply are a witness", for a domain that is a `Guess`."""
        run, domain = self._run(), self.domain.compile(grounder, EXACT)(dict(bindings))
        values, are_members = zip(*(domain.make(partial(supply, place)) for place in range(len(run))))
        chosen = bindings | {quantifier.bound[0]: value for quantifier, value in zip(run, values)}
        holds = self.sign * run[-1].body.literal(grounder, chosen, self.sign * polarity)
        return grounder.circuit.all([*are_members, holds])

    def witnesses(self, evaluation: Evaluation, bindings: Bindings) -> Iterator[Bindings]:
        """Directly: the bindings, with each witness added in turn."""
        for member in self.members(evaluation, bindings):
            evaluation.tick()
            if bool(self.body.evaluate(evaluation, chosen := bindings | {self.bound[0]: member})) == (self.sign > 0):
                yield chosen

    def decided(self, evaluation: Evaluation, *free: Value) -> bool:
        """Whether there is a witness, for these values of the free variables."""
        return next(self.witnesses(evaluation, dict(zip(self.free, free))), None) is not None

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> bool:
        return self.decided(evaluation, *map(bindings.__getitem__, self.free)) == (self.sign > 0)

    def text(self, names: Names) -> Text:
        run = self._run()
        variables = [quantifier.bound[0] for quantifier in run]
        return Text(f"{self.name} {self.clause(names, variables, run[-1].body)}", Level.CONNECTIVE)


class Exists(Quantifier):
    name, sign = "some", 1


class ForAll(Quantifier):
    name, sign, signs = "all", -1, (-1, 1)


def for_some(domains: Mapping[Variable, Expression], conditions: Sequence[Expression]) -> Expression:
    """Some members of the domains meet the conditions. Each is asked as soon as its variables are chosen."""
    for variable, domain in reversed(list(domains.items())):
        inner = And(*(condition for condition in conditions if variable in condition.free))
        conditions = [
            *(condition for condition in conditions if variable not in condition.free),
            Exists([variable], domain, inner),
        ]
    return And(*conditions)


def _for_each(
    grounder: Grounder, variable: Variable, body: Expression, polarity: int
) -> Callable[[Bindings, Iterable[Value]], Iterable[int]]:
    """The body's literal for each value. Most of the work is on bodies that are one word, so those take a short cut."""
    word, sign = (body.parts[0], -1) if isinstance(body, Not) else (body, 1)
    uses = [part for part in word.parts if variable in part.free]
    if isinstance(word, Application) and uses == [variable] and word.parts[-1] is variable:
        function = word.function(grounder, polarity * sign)
        others = [part.compile(grounder, EXACT) for part in word.parts[:-1]]

        def words(bindings: Bindings, values: Iterable[Value]) -> Iterable[int]:
            found = map(partial(function, *[other(bindings) for other in others]), values)
            return found if sign > 0 else map(neg, found)

        return words
    ground = body.compile(grounder, polarity)

    def literals(bindings: Bindings, values: Iterable[Value]) -> Iterator[int]:
        for bindings[variable] in values:
            yield ground(bindings)

    return literals
