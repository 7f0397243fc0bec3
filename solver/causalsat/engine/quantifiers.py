"""Search spaces whose constraints are formulas, with alternating quantifiers refined by counterexamples."""

from collections.abc import Iterator

from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass, Reason, Space
from causalsat_encodings.boolean.circuit import TRUE, Assignment, Circuit, constant
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.grounding import ASSERTED, DENIED, Deferred, Grounder, concrete, literals_in, substituted

WITNESS, ANSWER = "witness", "answer"


class FormulaSpace[ModelType](Space[ModelType]):
    """Where a formula denies that something exists, each assignment is searched for it all the same.

    A quantifier over a domain with no bound is decided for each assignment directly, by the `evaluation`.
    """

    def __init__(self, budget: Budget, evaluation: Evaluation | None = None) -> None:
        super().__init__(budget)
        self.evaluation = evaluation or Evaluation(tick=budget.check)
        self.grounder = Grounder(self.circuit, len(self.evaluation.nodes))
        self._witnesses: set[Reason] = set()  # those that have become lemmas

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        """Answers are dear, so they come last. A witness that is known already must be waiting on one."""
        witnesses = list(self._missed_witnesses(assignment))
        yield from witnesses
        if self._witnesses.issuperset(witnesses):
            for number, question in enumerate(self.grounder.questions):
                bits = tuple(int(assignment[literal]) for literal in literals_in(question.bindings))
                if assignment[question.literal] != self._answer(question, bits):
                    yield ANSWER, number, bits

    def _missed_witnesses(self, assignment: Assignment) -> Iterator[Reason]:
        for number, refinement in enumerate(self.grounder.refinements):
            if not assignment[refinement.literal]:
                witnesses = _Witnesses(self.budget, self.evaluation, refinement, assignment)
                if (found := Search(witnesses).find()) is not None:
                    yield WITNESS, number, witnesses.models_of(found).first

    def _answer(self, question: Deferred, bits: tuple[int, ...]) -> bool:
        supply = map(constant, bits)
        fixed = substituted(question.bindings, Circuit(), lambda _: next(supply))
        values = (concrete(value, TRUE.__eq__) for value in fixed.values())
        return bool(self.evaluation.applied(question.quantifier.decided, self.evaluation, *values))

    def lemma(self, reason: Reason) -> int:
        kind, number, bits = reason
        if kind == WITNESS:
            self._witnesses.add(reason)
            refinement, true = self.grounder.refinements[number], set(bits)
            witnessed = refinement.quantifier.witnessed(
                self.grounder, refinement.bindings, lambda *purpose: constant(purpose in true), DENIED
            )
            return self.circuit.implies(witnessed, refinement.literal)
        question = self.grounder.questions[number]
        signed = (
            literal if bit else -literal for literal, bit in zip(literals_in(question.bindings), bits, strict=True)
        )
        answer = question.literal if self._answer(question, bits) else -question.literal
        return self.circuit.implies(self.circuit.all(signed), answer)


class _Witnesses(FormulaSpace[Reason]):
    """The witnesses of a denied quantifier in one assignment, each as the purposes of its true inputs."""

    def __init__(self, budget: Budget, evaluation: Evaluation, refinement: Deferred, assignment: Assignment) -> None:
        super().__init__(budget, evaluation)
        self._bits: dict[Reason, int] = {}
        bindings = substituted(refinement.bindings, self.circuit, lambda literal: constant(assignment[literal]))
        self.constraints[WITNESS] = refinement.quantifier.witnessed(self.grounder, bindings, self._supply, ASSERTED)
        self.preferred = [-bit for bit in self._bits.values()]  # a small witness rules out more

    def _supply(self, *purpose: object) -> int:
        return self._bits.setdefault(purpose, self.circuit.input())

    def models_of(self, assignment: Assignment) -> ModelClass[Reason]:
        return ModelClass(tuple(purpose for purpose, bit in self._bits.items() if assignment[bit]))
