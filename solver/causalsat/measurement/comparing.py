"""`compare` for two measurement models: do they give the same dependency graphs?"""

from collections import Counter
from collections.abc import Iterator, Sequence

from causalsat.core.errors import confirm
from causalsat.core.independence import Independence
from causalsat.core.names import Names, require_same
from causalsat.dag.comparing import Comparison, Distinction, Side, targets_after
from causalsat.dag.isolated import isolated_essential_graph, reversals_between
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.worlds import ConcreteWorld, worlds_of
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Tick

EVIDENCE = "the set of dependency graphs, under no intervention and under one on each latent"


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


def _telling_pairs(world: ConcreteWorld, rivals: Sequence[ConcreteWorld], tick: Tick) -> Iterator[tuple[int, int]]:
    """A few pairs on which each rival's graph differs from this world's somewhere, chosen greedily."""
    graphs = {rival.graph for rival in rivals}
    while graphs:
        tick()
        sample = min(graphs)
        pairs = [(x, y) for x, (a, b) in enumerate(zip(world.graph, sample)) for y in members(a ^ b) if x < y][:200]
        x, y = max(
            pairs, key=lambda pair: sum((graph[pair[0]] ^ world.graph[pair[0]]) >> pair[1] & 1 for graph in graphs)
        )
        graphs = {graph for graph in graphs if not (graph[x] ^ world.graph[x]) >> y & 1}
        yield x, y


def _target(model: MeasurementModel, world: ConcreteWorld) -> str | None:
    return None if world.target is None else model.latents[world.target]


def _distinctions(
    side: Side, model: MeasurementModel, worlds: Sequence[ConcreteWorld], rivals: Sequence[ConcreteWorld], tick: Tick
) -> Iterator[Distinction]:
    matched = {rival.graph for rival in rivals}
    for world in (world for world in worlds if world.graph not in matched):
        matched.add(world.graph)
        statements = (
            Independence(model.observed[x], model.observed[y], (), independent=not world.graph[x] >> y & 1)
            for x, y in _telling_pairs(world, rivals, tick)
        )
        yield Distinction(side, _target(model, world), tuple(statements))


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
