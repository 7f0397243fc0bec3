"""A choice among maximal valid subsets, and what makes it a complete collection (Definition 4.5)."""

from collections import deque
from collections.abc import Sequence

from causalsat_encodings.boolean.bitsets import first, image, is_subset, lowest, members, transpose
from causalsat_encodings.boolean.circuit import TRUE, Circuit, memoized
from causalsat_encodings.measurement.graphs import GraphFamily


class CollectionCircuit:
    """A collection of subsets, as literals: subset c is a member if `chosen[c]`.

    Two subsets are joined in a graph if their union is a clique of it.
    """

    def __init__(
        self, circuit: Circuit, family: GraphFamily, subsets: Sequence[int], indispensable: Sequence[int]
    ) -> None:
        self.circuit = circuit
        self.family = family
        self.subsets = subsets
        self.chosen = [TRUE if subset in indispensable else circuit.input() for subset in subsets]
        self.around = transpose(subsets, family.size)  # for each variable, the subsets that hold it
        self._complete: deque[int] = deque(maxlen=50)  # collections that were found to be complete

    @memoized
    def inside(self, variables: int) -> int:
        """The subsets that lie inside these variables."""
        self.circuit.tick()
        return first(len(self.subsets)) & ~image(self.around, first(self.family.size) & ~variables)

    @memoized
    def neighbourhoods(self, c: int) -> list[int]:
        return self.family.neighbourhoods(self.subsets[c])

    @memoized
    def joined(self, c: int) -> list[int]:
        """In each graph, the subsets joined to c."""
        return list(map(self.inside, self.neighbourhoods(c)))

    @memoized
    def some_chosen(self, subsets: int) -> int:
        return self.circuit.any([self.chosen[c] for c in members(subsets)])

    def covers(self, e: int, x: int, y: int) -> int:
        """The literal that, if x depends on y in graph e, two members that are joined there hold x and y."""
        if not self.family.graphs[e][x] >> y & 1:
            return TRUE
        return self.circuit.any(
            self.circuit.both(self.chosen[c], self.some_chosen(self.joined(c)[e] & self.around[y]))
            for c in members(self.around[x] & self.inside(self.family.graphs[e][y]))
        )

    @memoized
    def _variables(self, subsets: int) -> int:
        return image(self.subsets, subsets)

    def uncovered(self, collection: int) -> list[tuple[int, int, int]]:
        """Dependences (e, x, y) that the collection leaves uncovered, from the sparsest graph that has any."""
        if any(is_subset(known, collection) for known in self._complete):
            return []
        joined = [(c, self.joined(c)) for c in members(collection)]
        holders = [around & collection for around in self.around]
        for e, graph in reversed(list(enumerate(self.family.graphs))):
            reach = {c: self._variables(subsets[e] & collection) for c, subsets in joined}
            covered = {subsets: image(reach, subsets) for subsets in set(holders)}
            if gaps := [
                (x, row & ~covered[subsets])
                for x, (row, subsets) in enumerate(zip(graph, holders))
                if row != covered[subsets]
            ]:
                return [(e, x, lowest(missing)) for x, missing in gaps]
        self._complete.append(collection)
        return []
