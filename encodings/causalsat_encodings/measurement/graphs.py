"""Dependency graphs, their cliques, and the maximal valid subsets of a family of them.

A graph lists each variable's closed neighbourhood as a bitset. A subset is valid if it is a clique of every graph. It
is maximal valid if, in every graph, it also holds whatever depends on all that it depends on. Those are the valid
subsets that are intersections of neighbourhoods.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from causalsat_encodings.boolean.bitsets import (
    bitset_of,
    common_image,
    first,
    image,
    in_order,
    intersection,
    is_subset,
    lowest,
    members,
    transpose,
    union,
)
from causalsat_encodings.boolean.circuit import Tick, TooLargeError

DependencyGraph = tuple[int, ...]
MAX_SUBSETS = 200_000


class Outcome(NamedTuple):
    """What an environment showed. `shifted` is None if that is not known."""

    graph: DependencyGraph
    shifted: int | None
    control: bool


def graph_of(cliques: Sequence[int], size: int) -> DependencyGraph:
    rows = [1 << x for x in range(size)]
    for clique in cliques:
        for x in members(clique):
            rows[x] |= clique
    return tuple(rows)


def union_of(graphs: Sequence[DependencyGraph]) -> DependencyGraph:
    return tuple(map(union, zip(*graphs)))


def twins(rows: Sequence[int]) -> dict[int, int]:
    """For each distinct row, the set of the places that have it."""
    alike: dict[int, int] = {}
    for x, row in enumerate(rows):
        alike[row] = alike.get(row, 0) | 1 << x
    return alike


def maximal_cliques(graph: DependencyGraph) -> Iterator[int]:
    """The maximal cliques, by Bron and Kerbosch's algorithm with pivots, on one variable of each set of twins.

    networkx has it too, but takes longer to import than a small solve.
    """
    alike = {lowest(variables): variables for variables in twins(graph).values()}
    stack = [(0, bitset_of(alike), 0)]
    while stack:
        clique, possible, tried = stack.pop()
        unavoidable = bitset_of(x for x in members(possible) if is_subset(possible, graph[x]))
        clique, possible, tried = clique | unavoidable, possible ^ unavoidable, tried & common_image(graph, unavoidable)
        if not possible:
            if not tried:
                yield image(alike, clique)
            continue
        spared = max((graph[x] & possible & ~(1 << x) for x in members(possible | tried)), key=int.bit_count)
        for x in members(possible & ~spared):
            possible ^= 1 << x
            stack.append((clique | 1 << x, possible & graph[x], tried & graph[x]))
            tried |= 1 << x


def clique_cover(graph: DependencyGraph) -> Iterator[int]:
    """Maximal cliques that hold every variable and every edge. They are chosen greedily, and need not be the fewest.

    Variables with few neighbours come first, since a neighbourhood that is a clique belongs in the cover.
    """
    uncovered = list(graph)
    for x in sorted(range(len(graph)), key=lambda x: graph[x].bit_count()):
        while uncovered[x]:
            clique, possible = 1 << x, graph[x] ^ 1 << x
            while possible:
                y = lowest(possible & uncovered[x] or possible)
                clique, possible = clique | 1 << y, possible & graph[y] ^ 1 << y
            for y in members(clique):
                uncovered[y] &= ~clique
            yield clique


class GraphFamily:
    """Dependency graphs on the same variables. A set that `shifts` closes subsets as one more neighbourhood would."""

    def __init__(
        self, graphs: Sequence[DependencyGraph], tick: Tick = lambda: None, shifts: Sequence[int] = ()
    ) -> None:
        self.graphs, self.shifts = graphs, shifts
        self.size = len(graphs[0])
        self.tick = tick
        self.always: DependencyGraph = tuple(map(intersection, zip(*graphs)))
        # A variable's profile is its neighbourhoods in all the graphs, end to end, and then the shifts that hold it.
        parts = list(zip(*graphs, transpose(shifts, self.size)))
        packed = {rows: union(row << e * self.size for e, row in enumerate(rows)) for rows in set(parts)}
        self.profiles = [packed[rows] for rows in parts]

    def neighbourhoods(self, subset: int) -> list[int]:
        """In each graph, the variables that depend on all of the subset."""
        profile, everything = common_image(self.profiles, subset), first(self.size)
        return [profile >> e * self.size & everything for e in range(len(self.graphs))]

    @cached_property
    def closures(self) -> list[int]:
        """For each variable, the least maximal valid subset that holds it."""
        least = {
            profile: bitset_of(y for y in members(near) if is_subset(profile, self.profiles[y]))
            for profile, near in dict(zip(self.profiles, self.always)).items()
        }
        return [least[profile] for profile in self.profiles]

    def require_few(self, found: int) -> None:
        self.tick()
        if found > MAX_SUBSETS:
            raise TooLargeError(f"the graphs have more than {MAX_SUBSETS:,} maximal valid subsets")

    @cached_property
    def non_replaceable_subsets(self) -> list[int]:
        """The maximal valid subsets that lie inside no other: the maximal cliques of the graphs' intersection."""
        found: list[int] = []
        for clique in maximal_cliques(self.always):
            found.append(clique)
            self.require_few(len(found))
        return in_order(found)

    def intersections(self, top: int, cuts: Iterable[int], keep: Callable[[int], object] = bool) -> list[int]:
        """The intersections of the top with any cuts, as far as `keep` accepts. It refuses parts of what it refuses."""
        if not (top and keep(top)):
            return []
        below, seen = [top], {top, 0}
        for cut in sorted({top & row for row in cuts}, key=int.bit_count, reverse=True):
            if cut not in seen:  # else it is refused, or an intersection of earlier cuts
                new = {subset & cut for subset in below} - seen
                seen |= new
                below += filter(keep, new)
                self.require_few(len(below))
        return below

    @cached_property
    def _closed(self) -> set[int]:
        return {row for rows in (*self.graphs, self.shifts) for row in rows}

    def maximal_valid_subsets(
        self,
        not_inside: Sequence[int] = (),
        within: int = -1,
        keep: Callable[[int], object] = bool,
        cuts: Collection[int] | None = None,
    ) -> list[int]:
        """The maximal valid subsets within a closed set, less those inside one of the given sets, or refused by `keep`.

        With `cuts`, which are closed sets, only those that they cut out of a non-replaceable subset.
        """
        cuts = self._closed if cuts is None else cuts
        found: set[int] = set()
        for top in {top & within for top in self.non_replaceable_subsets}:
            bounds = {top & bound for bound in not_inside}
            escapes = [top & ~bound for bound in bounds if not any(a != bound == a & bound for a in bounds)]
            found.update(self.intersections(top, cuts, lambda own: all(map(own.__and__, escapes)) and keep(own)))
            self.require_few(len(found))
        return in_order(found)

    def indispensable_subsets(self) -> list[int]:
        """Subsets that are in every complete collection, and so are a latent's children in every maximal model.

        A dependence of x on y is covered by a member around x that depends on y throughout. If no variable that could
        join x's closure depends on y, that member is the closure itself.
        """
        return in_order(
            {
                closure
                for closure, near, profile in set(zip(self.closures, self.always, self.profiles))
                if not is_subset(profile, image(self.profiles, near & ~closure))
            }
        )
