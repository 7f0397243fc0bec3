"""`weaken`: all minimal sets of a claim's assumptions that give its conclusion.

A counterexample rules out every set of assumptions that it meets. So the candidates are the minimal sets that no known
counterexample meets, and each is either proved or gives a new one.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Literal, NamedTuple

from causalsat.core.errors import InputError
from causalsat.core.reportable import Reportable
from causalsat.engine.budget import Budget, UndecidedError
from causalsat.prover.claim import Claim
from causalsat.prover.instances import Instance
from causalsat.prover.proving import any_counterexample, checks_for
from causalsat.prover.scopes import require_bounded, sizes
from causalsat.prover.witnesses import Example, explained
from causalsat_encodings.boolean.bitsets import first, is_subset, members
from causalsat_encodings.logic.expressions import Expression
from causalsat_encodings.logic.sorts import ClaimError
from causalsat_encodings.measurement.rivals import only_denies_rivals


class MinimalSet(NamedTuple):
    """A claim that holds in its scope, and for each of its assumptions a counterexample that meets all the others.

    `largest` is the greatest size in scope at which something meets them all, and 0 if nothing does.
    """

    claim: Claim
    counterexamples: tuple[Example, ...]
    largest: int

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(map(self.claim.text, self.claim.assumptions))


@dataclass(frozen=True)
class Weakening(Reportable):
    """If `listed_all`, each set of assumptions that includes none of these `sets` has a counterexample.

    There is a `counterexample` here if even all of them together have one.
    """

    claim: Claim
    sets: tuple[MinimalSet, ...] = ()
    listed_all: bool = False
    counterexample: Example | None = None
    stopped: str | None = None

    @property
    def bare(self) -> Claim:
        """The claim with nothing assumed."""
        return _keeping(self.claim, 0)

    @property
    def verdict(self) -> Literal["holds", "refuted", "vacuous", "unknown"]:
        if any(found.largest for found in self.sets):
            return "holds"
        return "unknown" if not self.listed_all else "vacuous" if self.sets else "refuted"


@dataclass(frozen=True)
class Weakenings(Reportable):
    """For several claims."""

    weakenings: tuple[Weakening, ...]

    @property
    def verdict(self) -> str:
        return min((one.verdict for one in self.weakenings), key=["refuted", "vacuous", "unknown", "holds"].index)

    @property
    def stopped(self) -> str | None:
        return next((one.stopped for one in self.weakenings if one.stopped), None)


class _Failure(NamedTuple):
    """A counterexample, and a bitset of assumptions that it meets, with its rival if it has one."""

    met: int
    rank: tuple[int, ...]
    example: Example


def _keeping(claim: Claim, kept: int) -> Claim:
    dropped: list[Expression] = [own for k, own in enumerate(claim.assumptions) if not kept >> k & 1]
    return replace(reduce(Claim.without, dropped, claim), departure=None)


def require_weakenable(claim: Claim) -> None:
    """Raise InputError unless each set of the assumptions can be searched, and a larger set always gives more."""
    if not only_denies_rivals(claim.formula):
        raise InputError(
            f"{claim.name}: to weaken a claim, identifiability may be concluded, but not assumed or denied"
        )
    require_bounded(_keeping(claim, 0))


def _avoiding(candidates: set[int], met: int, everything: int) -> set[int]:
    """The minimal sets that include a candidate and do not lie within `met`."""
    kept = {own for own in candidates if not is_subset(own, met)}
    larger = {own | 1 << k for own in candidates - kept for k in members(everything & ~met)}
    return kept | {own for own in larger if not any(is_subset(other, own) for other in kept)}


def _stages(claim: Claim, budget: Budget) -> Iterator[Weakening]:
    """What is established, after each step."""
    everything, keeping = first(len(claim.assumptions)), cache(lambda kept: _keeping(claim, kept))
    candidates, tried, failures, proved = {0}, set[int](), list[_Failure](), dict[int, int]()

    def failure(instance: Instance, met: int) -> _Failure:
        checks = checks_for(instance, budget)
        for k in members(everything & ~met):
            if keeping(met | 1 << k).negation.evaluate(checks, instance.bindings):
                met |= 1 << k
        example = explained(instance, keeping(met).conclusion, checks)
        return _Failure(met, (*instance.size.rank, len(instance.observed)), example)

    def against(kept: int) -> Example:
        return min((known for known in failures if is_subset(kept, known.met)), key=lambda known: known.rank).example

    def order(kept: int) -> tuple[int, list[int]]:
        return kept.bit_count(), list(members(kept))

    while candidates - tried:
        tried.add(kept := min(candidates - tried, key=order))
        weaker = keeping(kept)
        with suppress(UndecidedError):
            if instance := any_counterexample(weaker, budget):
                failures.append(failure(instance, kept))
                candidates = _avoiding(candidates, failures[-1].met, everything)
            else:
                example = any_counterexample(weaker.never(*weaker.assumptions), budget, [*sizes(weaker)][::-1])
                proved[kept] = example.size.rank[0] if example else 0
        sets = (
            MinimalSet(keeping(own), tuple(against(own ^ 1 << k) for k in members(own)), proved[own])
            for own in sorted(candidates & proved.keys(), key=order)
        )
        yield Weakening(claim, tuple(sets), candidates <= proved.keys(), None if candidates else against(everything))


def weaken(claim: Claim, budget: Budget) -> Weakening:
    weakening = Weakening(claim)
    try:
        with budget.guard():
            for stage in _stages(claim, budget):
                weakening = stage
    except ClaimError as error:
        raise InputError(f"{claim.name}: {error}") from None
    return replace(weakening, stopped=budget.stopped or (None if weakening.listed_all else "z3 could not decide it"))
