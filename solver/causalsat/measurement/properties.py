"""The properties of a measurement model, checked directly. Each check looks for a witness.

A witness shows that a property fails or, if its name starts with `has_`, that it holds.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import permutations

from causalsat.core.names import Names, braces, names_in
from causalsat.dag.isolated import isolated_edges
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.worlds import ConcreteWorld, Worlds, worlds_of
from causalsat_encodings.boolean.bitsets import (
    common_image,
    first,
    image,
    intersection,
    is_subset,
    lowest,
    members,
    transpose,
    union,
)
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.measurement.graphs import GraphFamily, twins


@dataclass(frozen=True)
class PropertyWitness:
    """Why a property fails, or why one whose name starts with `has_` holds: in words, and as data."""

    reason: str
    details: Mapping[str, object]


class Inspection:
    """A model under some interventions, by default all, with what the direct checks need of it."""

    def __init__(
        self, model: MeasurementModel, worlds: Sequence[ConcreteWorld] | None = None, tick: Tick = lambda: None
    ):
        self.model = model
        # A world says nothing new if an earlier one shows the same and cuts no more, as happens with sources.
        alike: dict[tuple[int, int], list[ConcreteWorld]] = {}
        self._all = worlds_of(model, tick) if worlds is None else worlds
        for world in self._all:
            earlier = alike.setdefault((id(world.graph), world.moved), [])
            if not any(is_subset(other.intervention.cut, world.intervention.cut) for other in earlier):
                earlier.append(world)
        self.worlds = [world for group in alike.values() for world in group]
        self.tick = tick

    def of(self, model: MeasurementModel) -> Inspection:
        """Another model on the same latents, under the same interventions."""
        under = Worlds(model, self.tick).under
        return Inspection(model, [under(w.intervention, shifts=w.shifted is not None) for w in self._all], self.tick)

    @property
    def cuts_each_latent(self) -> bool:
        cuts = {world.intervention.cut for world in self._all}
        return cuts.issuperset(1 << h for h in range(len(self.model.latents)))

    @cached_property
    def family(self) -> GraphFamily:
        return GraphFamily(list(dict.fromkeys(world.graph for world in self.worlds)), self.tick)

    def named(self, subset: int) -> Names:
        return names_in(subset, self.model.observed)

    def is_imaginary(self, subset: int) -> bool:
        return not common_image(self.model.columns, subset)

    def is_fractured(self, subset: int) -> bool:
        """Whether a subset is fractured: inside no member of the complete collection of closures.

        See `causalsat_encodings.measurement.definitions.fractured` for why that one collection decides it.
        """
        return not common_image(self._closures_around, subset)

    @cached_property
    def _closures_around(self) -> list[int]:
        return transpose(list(set(self.family.closures)), self.family.size)

    def witness(self, name: str) -> PropertyWitness | None:
        return next(WITNESSES[name](self), None)

    def holds(self, name: str) -> bool:
        return (self.witness(name) is not None) == name.startswith("has_")


def hidden_pairs(seen: Inspection) -> Iterator[PropertyWitness]:
    latents, rows = seen.model.latents, seen.model.rows

    @cache
    def inside(variables: int) -> int:
        return sum(1 << h for h, row in enumerate(rows) if row & variables == row)

    for world in seen.worlds:
        seen.tick()
        for g, row in enumerate(rows):
            for h in members(inside(common_image(world.graph, row)) & ~first(g) & ~world.connected[g]):
                target = ", ".join(names_in(world.intervention.targets, latents)) or None
                when = f"under an intervention on {target}" if target else "with no intervention"
                yield PropertyWitness(
                    f"{latents[g]} and {latents[h]} are independent {when}, but no child of one is independent "
                    "of a child of the other",
                    {"latents": [latents[g], latents[h]], "target": target},
                )


def addable_latent_edges(seen: Inspection) -> Iterator[tuple[int, int]]:
    """Those that make no cycle, connect no new pair of latents, and pass a shift on to no further variable."""
    model = seen.model
    for h, (parents, below) in enumerate(zip(model.parent_sets, Worlds(model).below)):
        seen.tick()
        others = [world.connected for world in seen.worlds if not world.intervention.cut >> h & 1]
        reach = image(model.rows, below)
        shifting = union(world.moved for world in seen.worlds if reach & ~(world.shifted or 0))
        possible = first(len(model.rows)) & ~parents & ~below & ~shifting
        for g in members(intersection(connected[h] for connected in others) & possible):
            if all(is_subset(connected[g], connected[h]) for connected in others):
                yield g, h


def addable_observed_edges(seen: Inspection) -> Iterator[tuple[int, int]]:
    for h, row in enumerate(seen.model.rows):
        seen.tick()
        shifted = intersection(world.shifted or 0 for world in seen.worlds if world.moved >> h & 1)
        for x in members(common_image(seen.family.always, row) & shifted & ~row & first(len(seen.model.observed))):
            if all(is_subset(world.informed[h], world.graph[x]) for world in seen.worlds):
                yield h, x


def addable_edges(seen: Inspection) -> Iterator[PropertyWitness]:
    def witness(cause: str, effect: str) -> PropertyWitness:
        reason = f"the edge {cause} -> {effect} can be added without changing any dependency graph{or_shift}"
        return PropertyWitness(reason, {"edge": [cause, effect]})

    latents, observed = seen.model.latents, seen.model.observed
    or_shift = " or shift" * any(world.moved for world in seen.worlds)
    yield from hidden_pairs(seen)
    yield from (witness(latents[g], latents[h]) for g, h in addable_latent_edges(seen))
    yield from (witness(latents[h], observed[x]) for h, x in addable_observed_edges(seen))


def latents_without_pure_child(seen: Inspection) -> Iterator[PropertyWitness]:
    for h, latent in enumerate(seen.model.latents):
        if 1 << h not in seen.model.columns:
            yield PropertyWitness(f"{latent} has no child of which it is the only parent", {"latent": latent})


def several_sources(seen: Inspection) -> Iterator[PropertyWitness]:
    if len(sources := seen.model.graph.sources) > 1:
        yield PropertyWitness(f"each of {', '.join(sources)} has no parent", {"sources": list(sources)})


def nested_children(seen: Inspection) -> Iterator[PropertyWitness]:
    for (g, inner), (h, outer) in permutations(zip(seen.model.latents, seen.model.rows), 2):
        if is_subset(inner, outer):
            yield PropertyWitness(f"every child of {g} is a child of {h}", {"latents": [g, h]})


def equal_children(seen: Inspection) -> Iterator[PropertyWitness]:
    owners: dict[int, str] = {}
    for h, row in zip(seen.model.latents, seen.model.rows):
        if (g := owners.setdefault(row, h)) != h:
            yield PropertyWitness(f"{g} and {h} have the same children", {"latents": [g, h]})


def path_counts(model: MeasurementModel) -> Callable[[int, int], int]:
    """A function that counts the active paths between two latents. Each ends with an edge into the later of them."""
    order = [model.graph.index[h] for h in model.graph.order]
    paths = [[int(g == h) for h in range(len(order))] for g in range(len(order))]
    for position, h in enumerate(order):
        parents = list(members(model.parent_sets[h]))
        for g in order[:position]:
            paths[g][h] = paths[h][g] = sum(paths[g][parent] for parent in parents)
    return lambda g, h: paths[g][h]


def crowded_pairs(seen: Inspection) -> Iterator[PropertyWitness]:
    model, paths = seen.model, path_counts(seen.model)

    @cache
    def ends(left: int, right: int) -> list[tuple[int, int]]:
        return [(g, h) for g in members(left) for h in members(right) if paths(g, h)]

    alike = twins(model.columns)

    @cache
    def suspects(left: int) -> int:
        """The variables that may be crowded with one that has these parents: not so if each has one, on one path."""
        seen.tick()
        g = lowest(left)
        return union(
            variables
            for right, variables in alike.items()
            if (ends(left, right) if left.bit_count() + right.bit_count() > 2 else paths(g, lowest(right)) > 1)
        )

    pairs = ((y, z) for y, own in enumerate(model.columns) for z in members(suspects(own) & ~first(y + 1)))
    for y, z in pairs:
        seen.tick()
        of_y, of_z = model.columns[y], model.columns[z]
        pair = [model.observed[y], model.observed[z]]
        if (of_y & of_z).bit_count() > 1:
            yield PropertyWitness(f"{pair[0]} and {pair[1]} have more than one common parent", {"variables": pair})
        if sum(paths(g, h) for g, h in ends(of_y, of_z) if g != h) > 1:
            reason = f"{pair[0]} and {pair[1]} are joined by more than one active path through two or more latents"
            yield PropertyWitness(reason, {"variables": pair})
        for g, h in ((g, h) for g in members(of_y) for h in members(of_z) if g != h):
            shared = model.rows[g] & model.rows[h] & ~(1 << y | 1 << z)
            if shared and set(ends(of_y, of_z)) - {(g, h)}:
                x, start, end = model.observed[lowest(shared)], model.latents[g], model.latents[h]
                yield PropertyWitness(
                    f"{start} and {end} share the child {x}, and an active path from {pair[0]} to {pair[1]} does "
                    f"not run from {start} to {end}",
                    {"variables": pair, "latents": [start, end], "shared": x},
                )


def imaginary_subsets(seen: Inspection) -> Iterator[PropertyWitness]:
    for subset in map(seen.named, filter(seen.is_imaginary, seen.family.non_replaceable_subsets)):
        reason = f"the variables {braces(subset)} depend on each other in every environment but have no common parent"
        yield PropertyWitness(reason, {"subset": list(subset)})


def fractured_subsets(seen: Inspection) -> Iterator[PropertyWitness]:
    for subset in map(seen.named, filter(seen.is_fractured, seen.family.non_replaceable_subsets)):
        yield PropertyWitness(
            f"a complete collection has no member that contains {braces(subset)}", {"subset": list(subset)}
        )


def isolated_latent_edges(seen: Inspection) -> Iterator[PropertyWitness]:
    for u, v in isolated_edges(seen.model.graph):
        yield PropertyWitness(f"in {u} -> {v}, {u} has no parent and {v} has no other", {"edge": [u, v]})


WITNESSES: dict[str, Callable[[Inspection], Iterator[PropertyWitness]]] = {
    "visible_separations": hidden_pairs,
    "maximal": addable_edges,
    "pure_children": latents_without_pure_child,
    "single_source": several_sources,
    "subset_condition": nested_children,
    "distinct_children": equal_children,
    "sparse": crowded_pairs,
    "has_imaginary_subset": imaginary_subsets,
    "has_fractured_subset": fractured_subsets,
    "has_isolated_edge": isolated_latent_edges,
}


def maximal_completion(seen: Inspection) -> MeasurementModel | None:
    """A maximal model that contains this one and gives the same graphs and shifts; None if a separation is hidden.

    An edge that can be added may rule out another, so they are added in order. Another order may give another model.
    """
    if not seen.holds("visible_separations"):
        return None
    model = seen.model
    while addable := list(addable_latent_edges(seen)):
        # If each latent is cut off alone and no shift is seen, all can go in at once.
        is_simple = seen.cuts_each_latent and not any(world.moved for world in seen.worlds)
        edges = ((model.latents[g], model.latents[h]) for g, h in (addable if is_simple else addable[:1]))
        model = MeasurementModel(model.children, [*model.latent_edges, *edges])
        if is_simple:
            break
        seen = seen.of(model)
    rows, worlds = list(model.rows), seen.worlds
    informed = [list(world.informed) for world in worlds]
    for h, x in addable_observed_edges(seen):
        if all(is_subset(reach[h], world.graph[x]) for reach, world in zip(informed, worlds)):
            rows[h] |= 1 << x
            for reach, world in zip(informed, worlds):
                for g in members(world.connected[h]):
                    reach[g] |= 1 << x
    return MeasurementModel(dict(zip(model.latents, map(seen.named, rows))), model.latent_edges)


def is_complete(collection: Sequence[int], family: GraphFamily) -> bool:
    """Whether a collection is complete (Definition 4.5).

    In each graph, the cliques that are unions of members must cover every edge and every variable.
    """

    @cache
    def members_inside(variables: int) -> int:
        return union(other for other in collection if other & variables == other)

    for graph in family.graphs:
        covered = [0] * family.size
        for subset in collection:
            reach = members_inside(common_image(graph, subset))
            for x in members(subset):
                covered[x] |= reach
        if tuple(covered) != graph:
            return False
    return True
