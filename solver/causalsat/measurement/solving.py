"""`solve` on clique families: which models fit, and what they share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import cast

from causalsat.core.names import Names, fresh_names, names_in
from causalsat.core.reportable import Reportable
from causalsat.engine.backbone import Status, backbone
from causalsat.engine.budget import Budget
from causalsat.engine.listing import Listing, Verdict
from causalsat.engine.proofs import Trace
from causalsat.engine.search import Search
from causalsat.measurement.assumptions import Setting
from causalsat.measurement.diagnosis import Diagnosis, diagnose
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.spaces import FitSpace, space_for
from causalsat_encodings.boolean.bitsets import in_order


@dataclass(frozen=True)
class Latent:
    """A latent that is in every model (present) or in some (open). It has this name in all the models of an answer."""

    name: str
    children: Names
    status: Status


@dataclass(frozen=True)
class Link:
    """Two latents of every model that are joined in some: whether always, and whether by each of the two edges."""

    latents: tuple[str, str]
    adjacent: Status
    forward: Status
    backward: Status


@dataclass(frozen=True)
class MeasurementAnswer(Reportable):
    """The answer of `solve` on clique families.

    `max_latents` is the scope; None means any number. `groups` holds the positions in `models` of each class.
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
    certificate: str | None = None
    trace: Trace | None = field(default=None, repr=False, compare=False)


class _Shared:
    """The status of each latent, and of the edges among those that every model has. A latent is its children."""

    def __init__(self) -> None:
        self.latents: dict[int, Status] = {}
        self.edges: dict[tuple[int, int, str], Status] = {}

    def find(self, space: FitSpace, search: Search[MeasurementModel], known: Sequence[MeasurementModel]) -> None:
        if not known:
            return
        rows = in_order({row for model in known for row in model.rows}.union(space.possible_latents))
        self.latents = backbone(search, {row: space.has_latent(row) for row in rows})
        facts = {}
        for a, b in combinations((row for row in rows if self.latents[row] == "present"), 2):
            facts[a, b, "->"], facts[a, b, "<-"] = space.has_edge(a, b), space.has_edge(b, a)
            facts[a, b, "--"] = space.circuit.either(facts[a, b, "->"], facts[a, b, "<-"])
        self.edges = backbone(search, facts)

    def links(self, names: Mapping[tuple[int, int], str]) -> Iterator[Link]:
        for (a, b, kind), status in self.edges.items():
            if kind == "--" and status != "absent":
                yield Link((names[a, 0], names[b, 0]), status, self.edges[a, b, "->"], self.edges[a, b, "<-"])


def _identities(model: MeasurementModel) -> Iterator[tuple[int, int]]:
    """A name for each latent that holds in every model: its children, and how many earlier latents have the same."""
    seen: Counter[int] = Counter()
    for row in model.rows:
        yield row, seen[row]
        seen[row] += 1


def solve(
    evidence: CliqueFamilies,
    budget: Budget,
    *,
    limit: int | None,
    count: bool,
    search: Search[MeasurementModel] | None = None,
) -> MeasurementAnswer:
    """Which models fit, and what they share. `search` may hold other models in place of those that fit the evidence."""
    evidence.assumptions.require_solvable()
    listing: Listing[MeasurementModel] = Listing(limit)
    shared = _Shared()
    with budget.guard():
        search = search or Search(space_for(evidence, budget))
        space = cast(FitSpace, search.space)
        listing.fill(
            search,
            count=count,
            meanwhile=lambda: shared.find(space, search, [found.first for found in listing.classes]),
        )

    in_all = [row for row, status in shared.latents.items() if status == "present"]
    in_some = [row for row, status in shared.latents.items() if status == "open"]
    in_listed = [identity for model in listing.models for identity in _identities(model)]
    identities = dict.fromkeys([(row, 0) for row in in_all + in_some] + in_listed)
    names = dict(zip(identities, fresh_names("H", evidence.observed)))
    positions = iter(range(len(listing.models)))
    return MeasurementAnswer(
        verdict=listing.verdict,
        assumptions=evidence.assumptions.in_force(),
        max_latents=evidence.assumptions.max_latents,
        models=tuple(
            model.renamed({h: names[identity] for h, identity in zip(model.latents, _identities(model))})
            for model in listing.models
        ),
        groups=tuple(tuple(next(positions) for _ in members) for members in listing.listed),
        listed_all=listing.listed_all,
        count=listing.count,
        classes=listing.number_of_classes if listing.exhausted else None,
        at_least=listing.at_least,
        latents=tuple(
            Latent(names[row, 0], names_in(row, evidence.observed), shared.latents[row]) for row in in_all + in_some
        ),
        links=tuple(shared.links(names)),
        diagnosis=diagnose(evidence, budget) if listing.verdict == "inconsistent" else None,
        stopped=budget.stopped,
        trace=listing.trace,
    )


def models(evidence: CliqueFamilies, budget: Budget) -> Iterator[MeasurementModel]:
    """Every model that fits, one at a time."""
    evidence.assumptions.require_solvable()
    for found in Search(space_for(evidence, budget)).classes():
        yield from found
