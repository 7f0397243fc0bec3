"""`compare` for two measurement models: do they give the same dependency graphs, and the same shifts?"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from causalsat.core.errors import confirm
from causalsat.core.independence import Independence
from causalsat.core.names import Names, require_same
from causalsat.core.reportable import Reportable
from causalsat.dag.comparing import Comparison, Distinction, Side, targets_after
from causalsat.dag.isolated import isolated_essential_graph, reversals_between
from causalsat.measurement.design import LatentDesign, NamedIntervention
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.worlds import ConcreteWorld, worlds_of
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Tick

EVIDENCE = "the set of dependency graphs, under no intervention and under one on each latent"
Rows = tuple[int, ...]


def matching_latents(
    first: MeasurementModel, second: MeasurementModel, tick: Tick = lambda: None
) -> dict[str, str] | None:
    """A renaming of the first model's latents that makes it isolated-equivalent to the second, if there is one."""
    if Counter(first.children.values()) != Counter(second.children.values()):
        return None
    by_children = {children: latent for latent, children in second.children.items()}
    if len(by_children) == len(second.latents):
        renaming = {latent: by_children[children] for latent, children in first.children.items()}
        return renaming if reversals_between(first.renamed(renaming).graph, second.graph) is not None else None

    import networkx as nx

    def labelled(model: MeasurementModel) -> nx.DiGraph[str]:
        graph = isolated_essential_graph(model.graph).to_networkx()
        nx.set_node_attributes(graph, dict(model.children), "children")
        return graph

    def same_children(a: dict[str, Names], b: dict[str, Names]) -> bool:
        tick()
        return a == b

    return next(
        nx.isomorphism.DiGraphMatcher(labelled(first), labelled(second), same_children).isomorphisms_iter(), None
    )


def _shown(world: ConcreteWorld) -> Rows:
    """The rows of its graph, and then one for the variables that are seen to shift."""
    return *world.graph, world.shifted or 0


def _telling_entries(shown: Rows, rivals: Iterable[Rows], tick: Tick) -> Iterator[tuple[int, int]]:
    """A few entries, chosen greedily, such that each rival differs from what is shown in one of them."""
    left, last = set(rivals), len(shown) - 1
    while left:
        tick()
        differences = [(x, a ^ b) for x, (a, b) in enumerate(zip(shown, min(left)))]
        pairs = [(x, y) for x, row in differences[:last] for y in members(row) if x < y]
        entries = [(last, y) for y in members(differences[last][1])][:200] + pairs[:200]
        x, y = max(entries, key=lambda at: sum((rival[at[0]] ^ shown[at[0]]) >> at[1] & 1 for rival in left))
        left = {rival for rival in left if not (rival[x] ^ shown[x]) >> y & 1}
        yield x, y


def _telling(
    shown: Rows, rivals: Iterable[Rows], names: Names, tick: Tick
) -> tuple[tuple[Independence, ...], dict[str, bool]]:
    """Statements, and whether some variables shift, on which no rival agrees throughout with what is shown."""
    entries = [(x, y, bool(shown[x] >> y & 1)) for x, y in _telling_entries(shown, rivals, tick)]
    return (
        tuple(Independence(names[x], names[y], (), not value) for x, y, value in entries if x < len(names)),
        {names[y]: value for x, y, value in entries if x == len(names)},
    )


def _target(model: MeasurementModel, world: ConcreteWorld) -> str | None:
    return None if world.target is None else model.latents[world.target]


def _distinctions(
    side: Side, model: MeasurementModel, worlds: Sequence[ConcreteWorld], rivals: Sequence[ConcreteWorld], tick: Tick
) -> Iterator[Distinction]:
    matched = {rival.graph for rival in rivals}
    for world in (world for world in worlds if world.graph not in matched):
        matched.add(world.graph)
        statements, _ = _telling(_shown(world), map(_shown, rivals), model.observed, tick)
        yield Distinction(side, _target(model, world), statements)


def compare(first: MeasurementModel, second: MeasurementModel, tick: Tick) -> Comparison:
    require_same("observed variables", first.observed, second.observed)
    worlds, rivals = worlds_of(first, tick), worlds_of(second, tick)
    distinctions = [
        *_distinctions("first", first, worlds, rivals, tick),
        *_distinctions("second", second, rivals, worlds, tick),
    ]
    if distinctions:
        return Comparison(
            EVIDENCE, "different", separating=min(distinctions, key=lambda distinction: len(distinction.statements))
        )
    if (latents := matching_latents(first, second, tick)) is None:
        looks_like = {rival.graph: _target(second, rival) for rival in reversed(rivals)}
        return Comparison(
            EVIDENCE, "same-evidence", targets={h: looks_like[w.graph] for h, w in zip(first.latents, worlds[1:])}
        )
    aligned = second.renamed({new: old for old, new in latents.items()})
    reversals = reversals_between(first.graph, aligned.graph)
    confirm(reversals is not None and aligned.children == first.children, "the latents do not match")
    targets = {old: latents[new] for old, new in targets_after(first.latents, reversals or ()).items()}
    return Comparison(
        EVIDENCE, "isolated-equivalent", tuple(reversals or ()), targets, {h: latents[h] for h in first.latents}
    )


@dataclass(frozen=True)
class Unexplained:
    """An environment of one model that the other cannot explain: there, these statements and shifts never all hold."""

    model: Side
    environment: NamedIntervention
    statements: tuple[Independence, ...]
    shifts: Mapping[str, bool]


@dataclass(frozen=True)
class Lookalike:
    """An environment of one model, and another intervention that explains it in the other model."""

    model: Side
    environment: NamedIntervention
    explanation: NamedIntervention


@dataclass(frozen=True)
class ScreenComparison(Reportable):
    """The answer of `compare` under a design, with the targets unknown.

    The models are `equivalent` if each explains every environment of the other, by some intervention of the design's
    screen, and a control by none. `lookalikes` has those that the same intervention does not explain.
    """

    design: LatentDesign
    separating: Unexplained | None
    lookalikes: tuple[Lookalike, ...] = ()

    @property
    def equivalent(self) -> bool:
        return self.separating is None


def _mismatches(
    side: Side, design: LatentDesign, model: MeasurementModel, other: MeasurementModel, tick: Tick
) -> Iterator[Unexplained | Lookalike]:
    """The model's environments that the same intervention on the other does not give."""

    @cache
    def rivals() -> dict[Rows, NamedIntervention]:
        worlds = replace(design, listed=None).worlds(other, tick)
        return {_shown(world): made for made, world in reversed(worlds.items())}

    same = design.worlds(other, tick)
    for made, world in design.worlds(model, tick).items():
        shown = _shown(world)
        if made in same and shown == _shown(same[made]):
            continue
        allowed = rivals() if made.targets else {_shown(same[made]): made}
        if shown in allowed:
            yield Lookalike(side, made, allowed[shown])
        else:
            yield Unexplained(side, made, *_telling(shown, allowed, model.observed, tick))


def compare_under(
    design: LatentDesign, first: MeasurementModel, second: MeasurementModel, tick: Tick
) -> ScreenComparison:
    require_same("observed variables", first.observed, second.observed)
    lookalikes = []
    for found in chain(
        _mismatches("first", design, first, second, tick), _mismatches("second", design, second, first, tick)
    ):
        if isinstance(found, Unexplained):
            return ScreenComparison(design, found)
        lookalikes.append(found)
    return ScreenComparison(design, None, tuple(lookalikes))
