"""`solve` on clique families: which models fit, and what they share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from typing import cast

from causalsat.core.names import Names, fresh_names, in_natural_order, names_in
from causalsat.core.reportable import Reportable
from causalsat.engine.backbone import Status, backbone
from causalsat.engine.budget import Budget
from causalsat.engine.listing import Census, Listing, Verdict
from causalsat.engine.proofs import Trace
from causalsat.engine.search import Search
from causalsat.measurement.assumptions import Setting
from causalsat.measurement.counting import countable
from causalsat.measurement.diagnosis import Diagnosis, diagnose
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.explaining import Choice
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.screens import space_for
from causalsat.measurement.spaces import FitSpace
from causalsat_encodings.boolean.bitsets import in_order, is_subset, members, union
from causalsat_encodings.boolean.circuit import FALSE, TRUE
from causalsat_encodings.graphs.interventions import HARD, SOFT


@dataclass(frozen=True)
class Latent:
    """A latent that is in every model (present) or in some (open). It has this name in all the models of an answer.

    It also reaches its `implied_children` through a latent that is never cut off, so those edges change nothing.
    After a count, `share` is that of the models that have it.
    """

    name: str
    children: Names
    status: Status
    implied_children: Names = ()
    share: Fraction | None = None

    @property
    def own_children(self) -> Names:
        return tuple(x for x in self.children if x not in self.implied_children)


@dataclass(frozen=True)
class Link:
    """Two latents of every model that are joined in some: whether always, and whether by each of the two edges.

    An edge is `implied` if every model also has a path in its place, through a latent that is never cut off.
    After a count, each edge has the share of the models that have it.
    """

    latents: tuple[str, str]
    adjacent: Status
    forward: Status
    backward: Status
    implied: bool = False
    forward_share: Fraction | None = None
    backward_share: Fraction | None = None


@dataclass(frozen=True)
class Hit:
    """The latents that an environment hit, and by which kind of intervention, if that is known.

    They are all its targets if `exact`.
    """

    environment: ExactEnvironment = field(repr=False)
    targets: Names
    kind: str | None
    exact: bool = True

    @property
    def names(self) -> Names:
        """Those of all the environments that showed the same."""
        return (self.environment.name, *self.environment.aliases) if self.environment.name else ()


@dataclass(frozen=True)
class MeasurementAnswer(Reportable):
    """The answer of `solve` on clique families.

    `max_latents` is the scope; None means any number. `groups` holds the positions in `models` of each class.
    `hits` is what all models share of each environment's targets, and each of the `choices` is one for a model.
    The `samples` are drawn uniformly and independently from all the models.
    """

    verdict: Verdict
    assumptions: Mapping[str, Setting]
    max_latents: int | None
    models: tuple[MeasurementModel, ...]
    groups: tuple[tuple[int, ...], ...]
    listed_all: bool
    count: int | None
    classes: int | None
    at_least: int
    latents: tuple[Latent, ...]
    links: tuple[Link, ...]
    diagnosis: Diagnosis | None
    stopped: str | None
    hits: tuple[Hit, ...] = ()
    choices: tuple[tuple[Hit, ...], ...] = ()
    samples: tuple[MeasurementModel, ...] = ()
    certificate: str | None = None
    trace: Trace | None = field(default=None, repr=False, compare=False)


def _entailed(search: Search[MeasurementModel], space: FitSpace, targets: Sequence[list[int]]) -> set[tuple[int, str]]:
    """Of each environment with shared targets, whether in all models it is hard, is soft, or hit no others."""
    facts: dict[tuple[int, str], int] = {}
    for e, own in enumerate(targets):
        if own:
            facts |= {
                (e, HARD): space.is_hard(e),
                (e, SOFT): -space.is_hard(e),
                (e, "exact"): space.hits_at_most(e, len(own)),
            }
    undecided = {fact: literal for fact, literal in facts.items() if abs(literal) != TRUE}
    status = backbone(search, undecided) if undecided else {}
    return {fact for fact, literal in facts.items() if literal == TRUE or status.get(fact) == "present"}


class _Shared:
    """The status of each latent, and of the edges among those that every model has. A latent is its children."""

    def __init__(self) -> None:
        self.latents: dict[int, Status] = {}
        self.edges: dict[tuple[int, int, str], Status] = {}  # of the pairs that may be joined
        self.targets: list[tuple[list[int], str | None, bool]] = []  # as in a `Hit`

    def find(
        self,
        space: FitSpace,
        search: Search[MeasurementModel],
        known: Sequence[MeasurementModel],
        *,
        with_targets: bool,
    ) -> None:
        if not known:
            return
        rows = in_order({row for model in known for row in model.rows}.union(space.possible_latents))
        self.latents = backbone(search, {row: space.has_latent(row) for row in rows})
        facts: dict[tuple[int, int, str], int] = {}
        for a, b in combinations((row for row in rows if self.latents[row] == "present"), 2):
            forward, backward = space.has_edge(a, b), space.has_edge(b, a)
            if (joined := space.circuit.either(forward, backward)) != FALSE:
                facts |= {(a, b, "->"): forward, (a, b, "<-"): backward, (a, b, "--"): joined}
        environments, model = space.evidence.environments, known[0]
        choice = space.choice_of(model) if with_targets else ()
        hit = [in_order({model.rows[h] for h in members(made.targets)}) for made in choice]
        hits = {(e, row, "hit"): space.has_hit(e, row) for e, own in enumerate(hit) for row in own}
        status = backbone(search, facts | hits)  # a target that all models share is one of the first model's
        self.edges = {fact: status[fact] for fact in facts}
        targets = [[row for row in own if status[e, row, "hit"] == "present"] for e, own in enumerate(hit)]
        entailed = _entailed(search, space, targets)
        for e, (own, environment) in enumerate(zip(targets, environments)):
            kind = next((kind for kind in (HARD, SOFT) if (e, kind) in entailed), None)
            self.targets.append(
                (own, kind, (e, "exact") in entailed or environment.control or environment.shifted == 0)
            )

    def _has(self, a: int, b: int) -> bool:
        return "present" in (self.edges.get((a, b, "->")), self.edges.get((b, a, "<-")))

    def taken_over(self, row: int) -> list[int]:
        """The latents below it that have only children of its own. With visible separations, none is cut off."""
        return [other for other in self.latents if is_subset(other, row) and self._has(row, other)]

    def links(
        self,
        names: Mapping[tuple[int, int], str],
        taken_over: Mapping[int, list[int]],
        listing: Listing[MeasurementModel],
    ) -> Iterator[Link]:
        for (a, b, kind), status in self.edges.items():
            if kind == "--" and status != "absent":
                implied = any(self._has(g, h) and self._has(k, h) for g, h in ((a, b), (b, a)) for k in taken_over[g])
                ways = self.edges[a, b, "->"], self.edges[a, b, "<-"]
                shares = listing.share((a, b)), listing.share((b, a))
                yield Link((names[a, 0], names[b, 0]), status, *ways, implied, *shares)


def _identities(model: MeasurementModel) -> Iterator[tuple[int, int]]:
    """A name for each latent that holds in every model: its children, and how many earlier latents have the same."""
    seen: Counter[int] = Counter()
    for row in model.rows:
        yield row, seen[row]
        seen[row] += 1


def hits_of(
    choice: Choice, model: MeasurementModel, evidence: CliqueFamilies, names: Mapping[str, str]
) -> Iterator[Hit]:
    for (targets, hard), environment in zip(choice, evidence.environments):
        hit = in_natural_order(names[h] for h in names_in(targets, model.latents))
        yield Hit(environment, hit, (HARD if hard else SOFT) if hit else None)


def solve(
    evidence: CliqueFamilies,
    budget: Budget,
    *,
    limit: int | None,
    count: bool,
    sample: int = 0,
    seed: int = 0,
    search: Search[MeasurementModel] | None = None,
) -> MeasurementAnswer:
    """Which models fit, and what they share. A count comes with shares, and with `sample` uniform models.

    `search` may hold other models in place of those that fit the evidence. Nothing is then said of the targets.
    """
    evidence.assumptions.require_solvable()
    listing: Listing[MeasurementModel] = Listing(limit)
    shared, observed = _Shared(), evidence.observed
    is_own = search is None or cast(FitSpace, search.space).evidence is evidence
    with budget.guard():
        search = search or Search(space_for(evidence, budget))
        space = cast(FitSpace, search.space)
        listing.fill(
            search,
            count=count,
            census=Census(sample, seed, countable(space)),
            meanwhile=lambda: shared.find(space, search, [own.first for own in listing.classes], with_targets=is_own),
        )

    in_all = [row for row, status in shared.latents.items() if status == "present"]
    in_some = [row for row, status in shared.latents.items() if status == "open"]
    in_listed = [identity for model in (*listing.models, *listing.samples) for identity in _identities(model)]
    identities = dict.fromkeys([(row, 0) for row in in_all + in_some] + in_listed)
    given = {(row, 0): name for row, name in evidence.latent_names.items()}
    fresh = (name for name in fresh_names("H", evidence.observed) if name not in given.values())
    names = {identity: given.get(identity) or next(fresh) for identity in identities}

    def renaming(model: MeasurementModel) -> dict[str, str]:
        return {h: names[own] for h, own in zip(model.latents, _identities(model))}

    taken_over = {row: shared.taken_over(row) if evidence.assumptions.is_visible else [] for row in in_all + in_some}
    positions = iter(range(len(listing.models)))
    return MeasurementAnswer(
        verdict=listing.verdict,
        assumptions=evidence.assumptions.in_force(),
        max_latents=evidence.assumptions.max_latents,
        models=tuple(model.renamed(renaming(model)) for model in listing.models),
        groups=tuple(tuple(next(positions) for _ in members) for members in listing.listed),
        listed_all=listing.listed_all,
        count=listing.count,
        classes=listing.number_of_classes if listing.exhausted else None,
        at_least=listing.at_least,
        latents=tuple(
            Latent(
                names[row, 0],
                names_in(row, observed),
                shared.latents[row],
                names_in(union(below), observed),
                listing.share((row,)),
            )
            for row, below in taken_over.items()
        ),
        links=tuple(shared.links(names, taken_over, listing)),
        diagnosis=diagnose(evidence, budget) if listing.verdict == "inconsistent" else None,
        stopped=budget.stopped,
        hits=tuple(
            Hit(environment, tuple(names[row, 0] for row in rows), kind, exact)
            for environment, (rows, kind, exact) in zip(evidence.environments, shared.targets)
        ),
        choices=tuple(
            tuple(hits_of(space.choice_of(model), model, evidence, renaming(model)))
            for model in listing.models
            if is_own
        ),
        samples=tuple(model.renamed(renaming(model)) for model in listing.samples),
        trace=listing.trace,
    )


def models(evidence: CliqueFamilies, budget: Budget) -> Iterator[MeasurementModel]:
    """Every model that fits, one at a time."""
    evidence.assumptions.require_solvable()
    for found in Search(space_for(evidence, budget)).classes():
        yield from found
