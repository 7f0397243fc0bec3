"""`why` on clique families: what forces a latent or an edge, or two models that differ on it.

With less evidence, other models are maximal and other subsets are closed, so solving part of the evidence proves
nothing about the whole. Each kind of reason here is instead about models among which are all that fit, and more
evidence only leaves fewer of them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, NamedTuple

from causalsat.core.errors import confirm
from causalsat.core.names import Names, names_in
from causalsat.core.reportable import Reportable
from causalsat.engine.backbone import Status
from causalsat.engine.budget import Budget
from causalsat.engine.conflict import conflicts, minimal_subset
from causalsat.engine.search import Search
from causalsat.measurement.assumptions import Setting
from causalsat.measurement.diagnosis import EFFORT, MAX_SIZE, PER_CHECK, Diagnosis
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.explaining import Choice, fits_with
from causalsat.measurement.inquiry import Example, Fact, Feature, Inquiry
from causalsat.measurement.known_latents import KnownLatentModels
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.solving import Hit
from causalsat.measurement.statements import (
    Label,
    Statement,
    assumptions_in,
    bounded_space,
    droppable,
    statements_in,
)
from causalsat_encodings.boolean.bitsets import bitset_of, common_image, first, is_subset, members, union
from causalsat_encodings.measurement.bounded import size_of
from causalsat_encodings.measurement.graphs import GraphFamily

SMALL = 3_000  # about 5 latents and 6 observed variables


class ByStatements(NamedTuple):
    """Every model with at most `max_latents` latents that has these has the answer, whatever else was seen."""

    statements: tuple[Statement, ...]
    assumptions: Mapping[str, bool]
    minimal: bool
    max_latents: int | None


class ByAnchor(NamedTuple):
    """In every model with these statements, some parent of the `anchor` has no children but the latent's.

    Its other children go wherever the anchor does, in all environments. So under maximality that parent has them all.
    """

    anchor: str
    statements: tuple[Statement, ...]


class ByClosure(NamedTuple):
    """In a maximal model, a latent with these children would have some `more`."""

    more: Names


class ByEnvironments(NamedTuple):
    """Every model on the latents of `solve` that explains these parts has the answer, maximal or not.

    A part is an environment, with what is known of its targets, and its "dependences" or its "shifts".
    """

    parts: tuple[tuple[Hit, str], ...]
    minimal: bool


class ByAssumptions(NamedTuple):
    """The `rival` explains every environment and has the opposite answer. It breaks these assumptions."""

    rival: Example
    broken: Mapping[str, Setting]


Reason = ByStatements | ByAnchor | ByClosure | ByEnvironments | ByAssumptions


@dataclass(frozen=True)
class LatentWhy(Reportable):
    """The answer of `why` on clique families, about a `feature` or its edge to an observed `child`.

    Each of the `reasons` stands alone. They are about the latent `through`, if the answer follows from its status. Of
    two `examples`, the first has what was asked about, and the second lacks it.
    """

    verdict: Status | Literal["inconsistent"]
    asked: Names
    assumptions: Mapping[str, Setting]
    max_latents: int | None
    feature: Feature | None = None
    child: str | None = None
    through: Feature | None = None
    reasons: tuple[Reason, ...] = ()
    examples: tuple[Example, ...] = ()
    diagnosis: Diagnosis | None = None
    stopped: str | None = None

    @property
    def subject(self) -> str:
        return " -> ".join([*self.feature.latents, *filter(None, [self.child])] if self.feature else self.asked)


def _parting(evidence: CliqueFamilies, variables: int) -> Iterator[ByStatements]:
    """Two of the variables that are independent somewhere, and so have no common parent."""
    for e, graph in enumerate(evidence.graphs):
        for x, y in combinations(members(variables), 2):
            if not graph[x] >> y & 1:
                yield ByStatements(statements_in([(e, x, y)], evidence), {}, minimal=True, max_latents=None)
                return


def _pair(e: int, x: int, y: int) -> Label:
    return e, min(x, y), max(x, y)


def _anchoring(evidence: CliqueFamilies, family: GraphFamily, row: int, x: int) -> list[Label] | None:
    """Statements by which some parent of x has no child outside the row.

    All children of a parent depend on x. If x depends on y or shifts, all children of some parent do the same.
    """
    graphs, labels, near = evidence.graphs, [], family.always[x] & ~row

    def leads() -> Iterator[list[Label]]:
        for e, (graph, shifted, _) in enumerate(evidence.outcomes):
            if shifted and shifted >> x & 1 and not shifted & near:
                yield [(e, x), *((e, z) for z in members(near))]
            for y in members(graph[x]):
                if not graph[y] & near:
                    yield [_pair(e, x, y), *(_pair(e, y, z) for z in members(near))]

    if near and not (labels := next(leads(), [])):
        return None
    far = first(family.size) & ~family.always[x]
    needed = minimal_subset(
        reversed(range(len(graphs))), lambda kept: is_subset(far, union(~graphs[e][x] for e in kept))
    )
    return labels + [_pair(min(e for e in needed if not graphs[e][x] >> z & 1), x, z) for z in members(far)]


class _Reasons:
    """Each method yields ever better reasons of one kind."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.evidence, self.budget = inquiry, inquiry.evidence, inquiry.budget
        self.assumptions = self.evidence.assumptions
        self.family = self.evidence.family(self.budget.check)

    def by_argument(self, row: int, holds: bool) -> Iterator[Reason]:
        """For a latent, at any size and for any number of latents."""
        evidence, family, is_maximal = self.evidence, self.family, self.assumptions.properties.get("maximal")
        if not holds:
            profile = common_image(family.profiles, row)
            more = bitset_of(z for z, own in enumerate(family.profiles) if is_subset(profile, own)) & ~row
            closure = [ByClosure(names_in(more, evidence.observed))] * bool(more and is_maximal)
            yield from list(_parting(evidence, row)) or closure
        elif is_maximal or row.bit_count() == 1:
            ways = {x: _anchoring(evidence, family, row, x) for x in members(row) if family.closures[x] == row}
            found = {x: labels for x, labels in ways.items() if labels is not None}
            for x in sorted(found, key=lambda x: len({label[0] for label in found[x]}))[:1]:
                yield ByAnchor(evidence.observed[x], statements_in(found[x], evidence))

    def by_statements(self, fact: Fact, holds: bool, *, is_second: bool = False) -> Iterator[Reason]:
        """As a second reason, it is tried only on small evidence, and briefly."""
        evidence, (largest, effort) = self.evidence, (SMALL, EFFORT // 10) if is_second else (MAX_SIZE, EFFORT // 3)
        bound = self.assumptions.max_latents or max(len(own.latents) for own in self.inquiry.answer.models) + 1
        if size_of(bound, len(evidence.observed)) > largest:
            return
        self.budget.report("looking for statements that force it")
        with self.budget.effort(effort, PER_CHECK):
            space = bounded_space(evidence, self.budget, bound)
            labels, literal = droppable(space), space.has_latent(*fact) if len(fact) == 1 else space.has_edge(*fact)
            conflict = None
            for conflict in conflicts(Search(space, optional=labels), labels, -literal if holds else literal):
                statements, assumed = (
                    statements_in(conflict.labels, evidence),
                    assumptions_in(conflict.labels, evidence),
                )
                yield ByStatements(statements, assumed, conflict.minimal, bound)
            confirm(conflict, "one encoding finds a model where the other finds none")

    def by_environments(self, rows: Sequence[int], ends: Sequence[int], holds: bool) -> Iterator[Reason]:
        """About the edge between the latents at two places in `rows`, or the latent at one."""
        inquiry, evidence = self.inquiry, self.evidence
        present = bitset_of(c for c, status in enumerate(inquiry.latents.values()) if status == "present")
        self.budget.report("looking for environments that force it")
        with self.budget.effort(4 * EFFORT):
            space = KnownLatentModels(evidence, self.budget, rows, present)
            fact = space.known.edges[ends[0], ends[1]] if len(ends) == 2 else space.known.chosen[ends[0]]
            search, conflict = Search(space, optional=space.parts), None
            search.require(-fact if holds else fact)
            for conflict in conflicts(search, space.parts):
                parts = tuple((inquiry.answer.hits[e], part) for e, part in sorted(conflict.labels))
                yield ByEnvironments(parts, conflict.minimal)
            if conflict is None and (assignment := search.find(*(space.constraints[own] for own in space.parts))):
                yield self._rival(*space.decoded(assignment), rows)

    def _rival(self, model: MeasurementModel, choice: Choice, rows: Sequence[int]) -> ByAssumptions:
        bare = self.assumptions.bare()
        stated = {**self.assumptions.properties, "complete_targets": self.assumptions.complete_targets}

        def fits(more: Mapping[str, Setting]) -> bool:
            return fits_with(choice, model, replace(self.evidence, assumptions=bare.updated(more)), self.budget.check)

        confirm(fits({}), "a model does not explain the evidence")
        broken: dict[str, Setting] = {name: value for name, value in stated.items() if not fits({name: value})}
        if (bound := self.assumptions.max_latents) and len(model.latents) > bound:
            broken["max_latents"] = bound
        confirm(broken, "one encoding finds a model where the other finds none")
        return ByAssumptions(self.inquiry.example(model, choice, rows), broken)


def _with_reasons(result: LatentWhy, *kinds: Iterator[Reason]) -> Iterator[LatentWhy]:
    """The answer, with the best reason so far of each kind."""
    yield result
    for reasons in kinds:
        earlier = result.reasons
        for reason in reasons:
            yield (result := replace(result, reasons=(*earlier, reason)))


def _with_examples(result: LatentWhy, inquiry: Inquiry, models: Sequence[MeasurementModel]) -> LatentWhy:
    examples = tuple(inquiry.example(model, inquiry.space.choice_of(model)) for model in models)
    return replace(result, verdict="open", examples=examples)


def _of_fact(result: LatentWhy, inquiry: Inquiry, fact: Fact) -> Iterator[LatentWhy]:
    """The answer on a latent, or on an edge between two."""
    status, models = inquiry.status(fact)
    if status == "open":
        yield _with_examples(result, inquiry, models)
        return
    result, reasons, holds = replace(result, verdict=status), _Reasons(inquiry), status == "present"
    if len(fact) == 1:
        quick = list(reasons.by_argument(*fact, holds))
        yield from _with_reasons(result, iter(quick) if quick else reasons.by_statements(fact, holds))
    elif missing := [row for row in fact if inquiry.status((row,))[0] == "absent"]:
        yield from _of_fact(replace(result, through=inquiry.feature((missing[0],))), inquiry, (missing[0],))
    elif inquiry.evidence.assumptions.latents_are_subsets:
        rows = list(inquiry.latents)
        by_environments = reasons.by_environments(rows, list(map(rows.index, fact)), holds)
        yield from _with_reasons(result, by_environments, reasons.by_statements(fact, holds, is_second=True))
    else:
        yield from _with_reasons(result, reasons.by_statements(fact, holds))


def _of_child(result: LatentWhy, inquiry: Inquiry, row: int, x: int) -> Iterator[LatentWhy]:
    """The answer on the edge from a latent to x. An open latent may give way to one that has x too."""
    status, models = inquiry.status((row,))
    other, is_child, circuit = row ^ 1 << x, bool(row >> x & 1), inquiry.space.circuit
    if status == "open" and not is_child:
        larger = circuit.any(circuit.all(own[y] for y in members(other)) for own in inquiry.space.model.rows)
        if model := inquiry.find(larger, -inquiry.literal((row,))):
            confirm(any(is_subset(other, own) for own in model.rows), "a model is not what was asked for")
            yield _with_examples(result, inquiry, [model, models[0]])
            return
    settled = replace(result, verdict="present" if is_child else "absent")
    if status == "absent" or (status == "open" and is_child):
        yield from _of_fact(replace(result, through=result.feature), inquiry, (row,))
    elif parting := list(_parting(inquiry.evidence, row | 1 << x)):
        yield replace(settled, reasons=tuple(parting))
    elif status == "open":
        yield settled
    elif other and inquiry.evidence.assumptions.latents_are_subsets:
        rows = list(inquiry.latents)
        rows[place := rows.index(row)] = other
        yield from _with_reasons(settled, _Reasons(inquiry).by_environments(rows, [place], holds=False))
    else:
        for answer in _of_fact(replace(result, through=result.feature), inquiry, (row,)):
            yield replace(answer, verdict=settled.verdict)


def _answers(result: LatentWhy, inquiry: Inquiry, cause: str, effect: str | None) -> Iterator[LatentWhy]:
    if inquiry.answer.verdict == "inconsistent":
        yield replace(result, verdict="inconsistent", diagnosis=inquiry.answer.diagnosis)
        return
    inquiry.budget.check()
    is_between = effect is not None and effect not in inquiry.observed
    fact = inquiry.edge(cause, effect) if effect is not None and is_between else (inquiry.latent(cause),)
    yield (result := replace(result, feature=inquiry.feature(fact), child=None if is_between else effect))
    if result.child is None:
        yield from _of_fact(result, inquiry, fact)
    else:
        yield from _of_child(result, inquiry, fact[0], inquiry.observed.index(result.child))


def why(evidence: CliqueFamilies, budget: Budget, cause: str, effect: str | None) -> LatentWhy:
    """About the latent `cause`, or its edge to another latent or to an observed variable."""
    assumptions, asked = evidence.assumptions, (cause,) if effect is None else (cause, effect)
    found = [LatentWhy("unknown", asked, assumptions.in_force(), assumptions.max_latents)]
    with budget.guard():
        found.extend(_answers(found[0], Inquiry(evidence, budget), cause, effect))  # kept up to a stop
    return replace(found[-1], stopped=budget.stopped)
