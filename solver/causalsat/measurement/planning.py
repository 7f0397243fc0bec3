"""`plan` on clique families: which further intervention would split the models that fit.

An intervention settles a fact if no two models that differ on it predict the same outcome. The models found so far
refute most such claims and suggest the rest, which the solver then proves or refutes with one more model.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Literal, NamedTuple

from causalsat.core.errors import InputError, confirm
from causalsat.core.names import Names, names_in
from causalsat.core.reportable import Reportable
from causalsat.engine.backbone import Status
from causalsat.engine.budget import Budget
from causalsat.measurement.assumptions import Setting
from causalsat.measurement.diagnosis import Diagnosis
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.inquiry import Fact, Feature, Inquiry, has
from causalsat.measurement.leads import Lead, lead_to
from causalsat.measurement.worlds import Worlds
from causalsat_encodings.boolean.bitsets import bitset_of, first, intersection, lowest, members, union
from causalsat_encodings.boolean.circuit import memoized
from causalsat_encodings.boolean.relations import at_most, disjunctions
from causalsat_encodings.graphs.interventions import EITHER, HARD, SOFT, Intervention
from causalsat_encodings.measurement.forecasts import Forecasts
from causalsat_encodings.measurement.graphs import graph_of

MOST_OUTCOMES, MOST_LEADS = 8, 3
Verdict = Literal["settled", "planned", "partial", "may-split", "beyond-reach", "inconsistent", "unknown"]


@dataclass(frozen=True)
class Reading:
    """That one variable shifts, or that two depend on each other; or, unless it `holds`, the opposite."""

    variables: Names
    holds: bool


@dataclass(frozen=True)
class Prediction:
    """Readings that some models predict, and the open features that all of those have or lack."""

    readings: tuple[Reading, ...]
    present: tuple[Feature, ...]
    absent: tuple[Feature, ...]


@dataclass(frozen=True)
class Step:
    """An intervention on one latent. Every model has exactly one of the `targets`, which share these `children`.

    It `settles` some features whatever the outcome. Every model predicts exactly one of the `outcomes`.
    """

    targets: tuple[Feature, ...]
    children: Names
    kind: str
    settles: tuple[Feature, ...]
    outcomes: tuple[Prediction, ...]


@dataclass(frozen=True)
class ScreenPlan(Reportable):
    """The answer of `plan` on clique families.

    `goal` has the open features that were to be settled, and `redundant` the open latents that were left aside. No
    single intervention is sure to settle those that are `beyond_reach`. Some latents among those have `leads`.
    `status` is that of an `edge` that was asked for, and `targets` the number of latents that can be aimed at.

    Of the latents of every model, no environment is known to have hit the `missed` ones, and those that were
    `never_cut` off are taken over by a parent.
    """

    verdict: Verdict
    assumptions: Mapping[str, Setting]
    max_latents: int | None
    kind: str
    edge: Feature | None = None
    status: Status | None = None
    goal: tuple[Feature, ...] = ()
    redundant: tuple[Feature, ...] = ()
    steps: tuple[Step, ...] = ()
    beyond_reach: tuple[Feature, ...] = ()
    leads: tuple[Lead, ...] = ()
    missed: tuple[Feature, ...] = ()
    never_cut: tuple[Feature, ...] = ()
    targets: int = 0
    diagnosis: Diagnosis | None = None
    stopped: str | None = None


class Action(NamedTuple):
    """An intervention on the latent that has one of these sets of children."""

    rows: tuple[int, ...]
    hard: bool


class Planner:
    """An outcome is a bitset of readings: x for the shift of x, and n + n * x + y for the dependence of x on y."""

    def __init__(self, inquiry: Inquiry, kind: str) -> None:
        self.inquiry, self.circuit, self.size, self.kind = inquiry, inquiry.space.circuit, len(inquiry.observed), kind
        self.models = list(inquiry.answer.models)

    def _is_one_latent(self, rows: Sequence[int]) -> bool:
        if any(sum(map(rows.count, model.rows)) != 1 for model in self.models):
            return False
        places = list(self._places(rows).values())
        return not self._learn(-self.circuit.both(self.circuit.any(places), at_most(self.circuit, 1, places)))

    def _places(self, rows: Iterable[int]) -> Mapping[int, int]:
        return disjunctions(self.circuit, (pair for row in rows for pair in self.inquiry.space.places(row).items()))

    @cached_property
    def targets(self) -> list[tuple[int, ...]]:
        """The latents of every model. One whose children are open is known by a child, and has several rows."""
        inquiry, latents = self.inquiry, self.inquiry.latents
        rivals = [row for row in latents if latents[row] == "open" and not inquiry.is_redundant(row)]
        groups = dict.fromkeys(tuple(row for row in rivals if row >> x & 1) for x in range(self.size))
        return list(filter(self._is_one_latent, [*groups, *((row,) for row in latents if latents[row] == "present")]))

    @cached_property
    def actions(self) -> list[Action]:
        kinds = [kind == HARD for kind in (SOFT, HARD) if self.kind in (kind, EITHER)]
        return [Action(rows, hard) for hard in kinds for rows in self.targets]

    @memoized
    def _worlds(self, k: int) -> Worlds:
        return Worlds(self.models[k], self.inquiry.budget.check)

    @memoized
    def _outcome(self, action: Action, k: int) -> int:
        """What model k predicts, computed directly."""
        target = bitset_of(h for h, row in enumerate(self.models[k].rows) if row in action.rows)
        world = self._worlds(k).under(Intervention(target, action.hard), shifts=True)
        return union(row << x * self.size for x, row in enumerate((world.shifted or 0, *world.graph)))

    def _outcomes(self, action: Action) -> list[int]:
        return [self._outcome(action, k) for k in range(len(self.models))]

    @memoized
    def _has(self, fact: Fact, k: int) -> bool:
        return has(self.models[k], fact)

    def _variables(self, reading: int) -> tuple[int, ...]:
        return (reading,) if reading < self.size else divmod(reading - self.size, self.size)

    @cached_property
    def _forecasts(self) -> Forecasts:
        inquiry, model = self.inquiry, self.inquiry.space.model
        is_listed = inquiry.evidence.assumptions.latents_are_subsets
        nodes = bitset_of(self._places(inquiry.latents)) if is_listed else first(len(model.rows))
        return Forecasts(model, nodes, inquiry.search.require)

    def _shows(self, action: Action, watched: int, outcomes: Iterable[int]) -> int:
        """The literal that the watched readings are as in one of these outcomes."""
        targets = tuple(self._places(action.rows).items())
        readings = {i: self._forecasts.shows(targets, action.hard, self._variables(i)) for i in members(watched)}
        return self.circuit.any(
            self.circuit.all(reading if outcome >> i & 1 else -reading for i, reading in readings.items())
            for outcome in outcomes
        )

    def _learn(self, *assumed: int) -> bool:
        """Whether a model has these literals. It is kept."""
        if (model := self.inquiry.find(*assumed)) is not None:
            self.models.append(model)
        return model is not None

    def _sides(self, action: Action, fact: Fact) -> tuple[set[int], set[int]]:
        """The outcomes that the known models predict: those that lack the fact, and those that have it."""
        sides: tuple[set[int], set[int]] = set(), set()
        for k, outcome in enumerate(self._outcomes(action)):
            sides[self._has(fact, k)].add(outcome)
        return sides

    def may_settle(self, action: Action, fact: Fact) -> bool:
        return set.isdisjoint(*self._sides(action, fact))

    def _telling(self, pairs: Iterable[tuple[int, int]]) -> int:
        """A few readings, and shifts if possible, on one of which each pair of outcomes differs."""
        watched, differences = 0, sorted({a ^ b for a, b in pairs}, key=lambda own: (own.bit_count(), own))
        while differences:
            common = differences[0]
            for other in differences:
                common = common & other or common
            watched |= 1 << lowest(common)
            differences = [own for own in differences if not own & watched]
        return watched

    @memoized
    def deciding(self, action: Action, fact: Fact) -> int | None:
        """Readings that settle the fact in every model. None if two models differ on it and predict the same."""
        literal = self.inquiry.literal(fact)
        while self.may_settle(action, fact):
            without, with_it = self._sides(action, fact)
            watched = self._telling(product(without, with_it))
            if not self._learn(-self.circuit.iff(literal, self._shows(action, watched, with_it))):
                return watched
            known = {outcome & watched for outcome in with_it}
            is_new = self._has(fact, last := len(self.models) - 1) != (self._outcome(action, last) & watched in known)
            confirm(is_new, "a model does not predict what the solver said")
        return None

    def surest(self, goal: Sequence[Fact]) -> tuple[Action, list[Fact]] | None:
        """The action that settles the most of these facts whatever the outcome, and those facts."""
        while self.actions:
            self.inquiry.budget.report(f"{len(goal):,} features to settle, {len(self.models):,} models compared")
            hopes = {action: [fact for fact in goal if self.may_settle(action, fact)] for action in self.actions}
            best = max(hopes, key=lambda action: len(hopes[action]))
            if not hopes[best]:
                break
            if all(self.deciding(best, fact) is not None for fact in hopes[best]):
                return best, hopes[best]
        return None

    def _new_outcome(self, action: Action, watched: int) -> bool:
        """Whether some model predicts other values of these readings than all the known ones do."""
        known = {outcome & watched for outcome in self._outcomes(action)}
        if not self._learn(-self._shows(action, watched, known)):
            return False
        confirm(self._outcomes(action)[-1] & watched not in known, "a model does not predict what the solver said")
        return True

    def _values(self, action: Action, watched: int, most: float) -> list[int] | None:
        """All that models predict of these readings, unless that is more than `most` outcomes."""
        while len(known := {outcome & watched for outcome in self._outcomes(action)}) <= most:
            if not self._new_outcome(action, watched):
                return sorted(known, reverse=True)
        return None

    def _promise(self, action: Action, goal: Sequence[Fact]) -> tuple[int, int]:
        """By the known models: how many facts some outcome would settle, and how many outcomes there are."""
        sides = (self._sides(action, fact) for fact in goal)
        return sum(without != with_it for without, with_it in sides), len(set(self._outcomes(action)))

    def _uncertain_readings(self) -> int:
        """Those that an intervention may change: no common parent ties the pair, and no control shows it apart."""
        evidence, latents = self.inquiry.evidence, self.inquiry.latents
        tied = graph_of([row for row in latents if latents[row] == "present"], self.size)
        possible = next((own.graph for own in evidence.environments if own.control), [first(self.size)] * self.size)
        loose = (possible[x] & ~tied[x] & ~first(x) for x in range(self.size))
        return union(row << x * self.size for x, row in enumerate((first(self.size), *loose)))

    def splitting(self, goal: Sequence[Fact]) -> tuple[Action, int] | None:
        """The most promising action and a reading on which models differ. None if they all predict the same."""
        every, actions = self._uncertain_readings(), self.actions
        for k, action in enumerate(sorted(actions, key=lambda action: self._promise(action, goal), reverse=True)):
            self.inquiry.budget.report(
                f"no intervention is sure to help; {len(actions) - k:,} may yet split the models"
            )
            if len(set(self._outcomes(action))) > 1 or self._new_outcome(action, every):
                outcomes = set(self._outcomes(action))
                for sides in (self._sides(action, fact) for fact in goal):
                    if own := sorted(sides[1] - sides[0]) or sorted(sides[0] - sides[1]):
                        return action, self._telling(product(own[:1], sides[own[0] in sides[0]]))
                return action, 1 << lowest(union(outcomes) & ~intersection(outcomes))
        return None

    def _prediction(self, action: Action, watched: int, outcome: int, facts: Sequence[Fact]) -> Prediction:
        inquiry, shown = self.inquiry, self._shows(action, watched, [outcome])
        while True:
            models = [k for k, own in enumerate(self._outcomes(action)) if own & watched == outcome]
            values = {fact: {self._has(fact, k) for k in models} for fact in facts}
            shared = {fact: own.pop() for fact, own in values.items() if len(own) == 1}
            literals = (inquiry.literal(fact) * (1 if holds else -1) for fact, holds in shared.items())
            if not self._learn(shown, -self.circuit.all(literals)):
                break
            confirm(self._outcomes(action)[-1] & watched == outcome, "a model does not predict what the solver said")
        readings = (
            Reading(names_in(bitset_of(self._variables(i)), inquiry.observed), bool(outcome >> i & 1))
            for i in members(watched)
        )
        present, absent = (tuple(inquiry.feature(f) for f in shared if shared[f] == way) for way in (True, False))
        return Prediction(tuple(readings), present, absent)

    def step(self, action: Action, settled: Sequence[Fact], facts: Sequence[Fact], watched: int = 0) -> Step:
        """The outcomes are told apart by the readings for the first facts, as long as they stay few."""
        for fact in settled:
            more = watched | (self.deciding(action, fact) or 0)
            if not watched or self._values(action, more, MOST_OUTCOMES):
                watched = more
        values = self._values(action, watched, float("inf")) or []
        needed = union(self.deciding(action, fact) or 0 for fact in settled) | watched
        is_either = self.kind == EITHER and not needed >> self.size  # both kinds shift the same
        return Step(
            tuple(self.inquiry.feature((row,)) for row in action.rows),
            names_in(intersection(action.rows), self.inquiry.observed),
            EITHER if is_either else HARD if action.hard else SOFT,
            tuple(map(self.inquiry.feature, settled)),
            tuple(self._prediction(action, watched, outcome, facts) for outcome in values),
        )

    def plans(self, start: ScreenPlan, goal: list[Fact], facts: Sequence[Fact]) -> Iterator[ScreenPlan]:
        """Ever longer plans. They have a verdict once their steps are complete."""
        result, left = replace(start, targets=len(self.targets)), goal
        while found := self.surest(left):
            left = [fact for fact in left if fact not in found[1]]
            yield (result := replace(result, steps=(*result.steps, self.step(*found, facts))))
        result = replace(result, beyond_reach=tuple(map(self.inquiry.feature, left)))
        if result.steps:
            result = replace(result, verdict="partial" if left else "planned")
        elif split := self.splitting(goal):
            result = replace(result, verdict="may-split", steps=(self.step(split[0], [], facts, split[1]),))
        else:
            result = replace(result, verdict="beyond-reach")
        yield result
        for lead in self.leads([fact[0] for fact in left if len(fact) == 1][:MOST_LEADS]):
            yield (result := replace(result, leads=(*result.leads, lead)))

    def leads(self, rows: Iterable[int]) -> Iterator[Lead]:
        assumptions = self.inquiry.evidence.assumptions
        kinds = [kind for kind in (SOFT, HARD) if {self.kind, assumptions.screen.kind} <= {kind, EITHER}]
        for row in rows if assumptions.latents_are_subsets else ():
            self.inquiry.budget.report("looking for leads to open latents")
            yield from islice(filter(None, (lead_to(row, kind, self.inquiry) for kind in kinds)), 1)


def _untested(inquiry: Inquiry, result: ScreenPlan) -> ScreenPlan:
    answer = inquiry.answer
    hit = {name for own in answer.hits for name in own.targets}
    present = [own for own in answer.latents if own.status == "present"]
    missed = (own for own in present if own.name not in hit and not inquiry.evidence.assumptions.complete_targets)
    never_cut = (own for own in present if any({*own.children} <= {*other.implied_children} for other in present))
    features = [tuple(Feature((own.name,), (own.children,)) for own in some) for some in (missed, never_cut)]
    return replace(result, missed=features[0], never_cut=features[1])


def _plans(inquiry: Inquiry, result: ScreenPlan, edge: Sequence[str] | None) -> Iterator[ScreenPlan]:
    answer = inquiry.answer
    if answer.verdict == "inconsistent":
        yield replace(result, verdict="inconsistent", diagnosis=answer.diagnosis)
        return
    inquiry.budget.check()
    planner, redundant = Planner(inquiry, result.kind), [(row,) for row in inquiry.latents if inquiry.is_redundant(row)]
    facts = goal = [fact for fact in inquiry.open_facts if fact not in redundant]
    if edge:
        fact = inquiry.edge(*edge)
        status, models = inquiry.status(fact)
        planner.models += models
        result = replace(result, edge=inquiry.feature(fact), status=status)
        goal = [fact] * (status == "open")
        facts = [*goal, *(other for other in facts if other != fact)]
    else:
        facts = goal = facts or list(redundant)
        result = replace(_untested(inquiry, result), redundant=tuple(map(inquiry.feature, redundant)))
    if answer.verdict == "unique" or (edge and not goal):
        yield replace(result, verdict="settled")
        return
    yield (result := replace(result, goal=tuple(map(inquiry.feature, goal))))
    yield from planner.plans(result, goal, facts)


def plan(evidence: CliqueFamilies, budget: Budget, edge: Sequence[str] | None, kind: str | None) -> ScreenPlan:
    """Interventions of a `kind`, by default the one assumed, that settle an edge or else all that is open."""
    assumptions = evidence.assumptions
    if kind not in (None, HARD, SOFT, EITHER):
        raise InputError(f"the intervention must be hard, soft or either, not {kind!r}")
    found = [ScreenPlan("unknown", assumptions.in_force(), assumptions.max_latents, kind or assumptions.screen.kind)]
    with budget.guard():
        found.extend(_plans(Inquiry(evidence, budget), found[0], edge))  # what it yields before a stop is kept
    return replace(found[-1], stopped=budget.stopped)
