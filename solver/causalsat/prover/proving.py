"""`prove`: search each size in scope for a counterexample, the smallest first."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from heapq import merge
from itertools import groupby
from time import monotonic
from typing import Literal

from causalsat.core.errors import InputError
from causalsat.core.reportable import Reportable
from causalsat.engine.budget import Budget, UndecidedError
from causalsat.engine.execution import current_execution, spread
from causalsat.engine.proofs import Lemmas, Trace
from causalsat.prover.cases import Cases, Searching
from causalsat.prover.claim import Claim
from causalsat.prover.instances import Instance
from causalsat.prover.premises import Premise, premises
from causalsat.prover.scopes import Size, sizes
from causalsat.prover.values import Checks, Structure
from causalsat.prover.witnesses import Example, explained, models_of
from causalsat_encodings.graphs.interventions import SINGLE_HARD
from causalsat_encodings.logic.connectives import And
from causalsat_encodings.logic.expressions import Expression
from causalsat_encodings.logic.sorts import ClaimError
from causalsat_encodings.measurement.primitives import BoundedRivals

Outcome = Literal["holds", "refuted", "vacuous", "unknown"]
SECONDS_BEFORE_WORKERS = 0.1  # a shorter search would not pay for starting them
BEYOND_THE_STATEMENT = "our stronger formula fails at the next size, on a model that the paper may exclude"


@dataclass(frozen=True)
class Proof(Reportable):
    """`searched` is the size up to which there is no counterexample. `example` meets the assumptions.

    The first counterexample has the fewest latents or nodes, then targets or observed variables, and few edges.
    Nothing in scope meets the premises in `unmet`; of those in `perhaps_unmet`, that could not be decided. If asked
    for, `unneeded` holds assumptions that can be left out together, with the claim still holding in this scope.
    Of those in `perhaps_unneeded`, that could not be decided.
    """

    claim: Claim
    verdict: Outcome = "unknown"
    searched: int = 0
    counterexamples: tuple[Example, ...] = ()
    smallest: bool = True
    example: tuple[Structure, ...] | None = None
    unmet: tuple[str, ...] = ()
    perhaps_unmet: tuple[str, ...] = ()
    unneeded: tuple[Expression, ...] | None = None
    perhaps_unneeded: tuple[Expression, ...] = ()
    stopped: str | None = None
    certificate: str | None = None
    trace: Trace | None = field(default=None, repr=False, compare=False)

    @property
    def counterexample(self) -> tuple[Structure, ...]:
        """The first counterexample's models, followed by any rival that it takes to refute the claim."""
        return self.counterexamples[0].with_rivals if self.counterexamples else ()


@dataclass(frozen=True)
class Proofs(Reportable):
    """Several claims. In an audit each has one of the `topics`, and `omitted` says why others are not there."""

    proofs: tuple[Proof, ...]
    omitted: tuple[tuple[str, str], ...] = ()
    is_audit: bool = False
    topics: tuple[str, ...] = ()

    @property
    def verdict(self) -> Outcome:
        ranks: list[Outcome] = ["refuted", "vacuous", "unknown", "holds"]
        return min((proof.verdict for proof in self.proofs), key=ranks.index, default="holds")

    @property
    def stopped(self) -> str | None:
        return next((proof.stopped for proof in self.proofs if proof.stopped), None)


def checks_for(instance: Instance, budget: Budget) -> Checks:
    return Checks(instance.size.nodes[0], instance.claim.scope.size, budget)


def real_counterexample(claim: Claim, size: Size, budget: Budget) -> Instance | None:
    from causalsat.prover import reals  # it loads sympy

    return reals.real_counterexample(claim, size, budget)


def any_counterexample(claim: Claim, budget: Budget, among: Iterable[Size] | None = None) -> Instance | None:
    """One of the first size at which one is found. Raises UndecidedError if there may be one, though none was."""
    is_decided = True
    for size in sizes(claim) if among is None else among:
        try:
            if claim.is_real:
                found = real_counterexample(claim, size, budget)
            else:
                found = next(smallest_first(filter(None, [Cases(claim, size, budget).first()])), None)
        except UndecidedError:
            is_decided = False
            continue
        if found:
            return found
    if not is_decided:
        raise UndecidedError
    return None


def tied_sizes(claim: Claim) -> Iterator[tuple[int, Iterator[Size]]]:
    """Groups of sizes of which none is smaller, each with its number of nodes."""
    return ((rank[0], tied) for rank, tied in groupby(sizes(claim), key=lambda size: size.rank))


def smallest_first(searches: Iterable[Searching]) -> Iterator[Instance]:
    """Of spaces whose sizes tie, so that the observed variables decide."""
    streams = (space.smallest_first(search) for space, search in searches)
    return merge(*streams, key=lambda instance: len(instance.observed))


def _stages(claim: Claim, budget: Budget, limit: int | None) -> Iterator[Proof]:
    """What is established, after each step."""
    proof, start = Proof(claim), monotonic()
    lemmas: list[Lemmas | None] = []

    def searches(tied: Iterable[Size]) -> Iterator[Searching]:
        for cases in (Cases(claim, size, budget) for size in tied):
            if (used := cases.refutations(is_long=monotonic() - start >= SECONDS_BEFORE_WORKERS)) is None:
                yield cases.whole()
            else:
                lemmas.extend(used)

    for nodes, tied in tied_sizes(claim):
        if not proof.counterexamples:
            yield (proof := replace(proof, searched=nodes - 1))
        for instance in smallest_first(searches(tied)):
            found = (*proof.counterexamples, explained(instance, claim.conclusion, checks_for(instance, budget)))
            yield (proof := replace(proof, verdict="refuted", counterexamples=found))
            if limit is not None and len(found) >= limit:
                return
    if not proof.counterexamples:
        trace = None if None in lemmas else Trace(tuple(used or () for used in lemmas), ())
        yield replace(proof, searched=claim.scope.size, trace=trace)


def _real_stages(claim: Claim, budget: Budget, limit: int | None) -> Iterator[Proof]:
    """A size that z3 cannot decide is passed over, since a larger one may still have a counterexample."""
    proof = Proof(claim)
    for nodes, size in enumerate(sizes(claim), 1):
        with suppress(UndecidedError):
            if instance := real_counterexample(claim, size, budget):
                found = (explained(instance, claim.conclusion, checks_for(instance, budget)),)
                yield replace(proof, verdict="refuted", counterexamples=found, smallest=proof.searched == nodes - 1)
                return
            if proof.searched == nodes - 1:
                yield (proof := replace(proof, searched=nodes))


def holding(proof: Proof, budget: Budget) -> Iterator[Proof]:
    """With no counterexample, it holds if something meets the assumptions. Then each inner premise is looked into."""
    claim = proof.claim
    try:
        example = any_counterexample(claim.never(*claim.assumptions), budget)
    except UndecidedError:
        return
    if example is None:
        yield replace(proof, verdict="vacuous")
        return
    examples, undecided = [example], list[Premise]()

    def is_met(premise: Premise) -> bool:
        if any(premise.met.evaluate(checks_for(known, budget), known.bindings) for known in examples):
            return True
        if found := any_counterexample(claim.never(*claim.assumptions, premise.met), budget):
            examples.append(found)
        return found is not None

    proof = replace(proof, verdict="holds", example=models_of(example))
    pending = list(premises(And(*claim.assumptions, claim.conclusion), claim.glossary.names))
    while True:
        yield (proof := replace(proof, perhaps_unmet=tuple(dict.fromkeys(left.text for left in undecided + pending))))
        if not pending:
            return
        premise = pending.pop(0)
        try:
            if is_met(premise):
                pending[:0] = premise.under
            elif premise.text not in proof.unmet:
                proof = replace(proof, unmet=(*proof.unmet, premise.text))
        except UndecidedError, ClaimError:
            undecided.append(premise)


def _is_needed(claim: Claim, assumption: Expression, budget: Budget) -> bool | None:
    """None if that is undecided.

    Where the weaker claim's rivals cannot be searched in full, only a counterexample decides it.
    """
    weaker = claim.without(assumption)
    is_narrower = weaker.uses(BoundedRivals) and not claim.uses(BoundedRivals)
    if is_narrower and claim.scope.observed is None:
        weaker = replace(weaker, scope=weaker.scope.updated(observed=claim.scope.size + 2))
    if claim.scope.screen != SINGLE_HARD:  # there bounded rivals may be all, and maximal ones may not
        is_narrower = weaker.scope != claim.scope or claim.has_unbounded_rivals > weaker.has_unbounded_rivals
    try:
        return True if any_counterexample(weaker, budget) else None if is_narrower else False
    except UndecidedError:
        return None


def _with_unneeded(proof: Proof, budget: Budget) -> Proof:
    claim, undecided = proof.claim, []
    unneeded: list[Expression] = []
    for place, assumption in enumerate(proof.claim.assumptions):
        current = claim.assumptions[place - len(unneeded)]  # its own rivals may have lost a hypothesis by now
        needed = _is_needed(claim, current, budget)
        if needed is None:
            undecided.append(assumption)
        elif not needed:
            claim = claim.without(current)
            unneeded.append(assumption)
    return replace(proof, unneeded=tuple(unneeded), perhaps_unneeded=tuple(undecided))


def _of_the_statement(proof: Proof) -> Proof:
    """A formula that says more than its published statement may fail on models that the statement is not about."""
    departure, found = proof.claim.departure, proof.counterexamples
    if not departure or not found:
        return proof
    if kept := tuple(example for example in found if departure.is_refuted_by(example.models)):
        return replace(proof, counterexamples=kept, smallest=proof.smallest and kept[0] is found[0])
    return replace(proof, verdict="unknown", counterexamples=(), smallest=True, stopped=BEYOND_THE_STATEMENT)


def prove(claim: Claim, budget: Budget, *, limit: int | None = 1, unneeded: bool = False) -> Proof:
    proof = Proof(claim)
    try:
        with budget.guard():
            for stage in (_real_stages if claim.is_real else _stages)(claim, budget, limit):
                proof = stage
            if proof.searched == claim.scope.size and not proof.counterexamples:
                for stage in holding(proof, budget):
                    proof = stage
            if unneeded and proof.verdict == "holds":
                proof = _with_unneeded(proof, budget)
    except ClaimError as error:
        raise InputError(f"{claim.name}: {error}") from None
    stopped = budget.stopped or ("z3 could not decide it" if proof.verdict == "unknown" else None)
    trace = proof.trace if proof.verdict == "holds" else None
    return _of_the_statement(replace(proof, stopped=stopped, trace=trace))


def prove_each(claims: Sequence[Claim], budget: Budget) -> tuple[Proof, ...]:
    """With workers, many claims run side by side. A few, or any with a checkpoint, are each split into parts."""
    execution = current_execution()
    if not execution.workers or execution.checkpoint or len(claims) < 8:
        return tuple(prove(claim, budget) for claim in claims)
    proofs: dict[int, Proof] = {}
    with budget.guard():
        proofs.update(spread(prove, claims, budget))
    return tuple(proofs.get(k) or Proof(claim, stopped=budget.stopped) for k, claim in enumerate(claims))
