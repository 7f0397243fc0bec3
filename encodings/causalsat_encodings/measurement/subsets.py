"""Closed subsets as the latents of a maximal model: what holds of them under any interventions.

With visible separations, latents are connected in a world exactly when their subsets are joined in its graph (Lemma
E.2). So the edges must connect all joined latents, every dependence must be covered, and no latent may be able to take
another child. Those three are many and rarely broken, so they are lemmas, added when an assignment breaks them.
"""

from collections.abc import Callable, Iterator, Mapping

from causalsat_encodings.boolean.bitsets import first, image, intersection, members, union
from causalsat_encodings.boolean.circuit import TRUE, memoized
from causalsat_encodings.boolean.relations import Table
from causalsat_encodings.measurement.collections import CollectionCircuit


class LatentSubsets(CollectionCircuit):
    """The chosen subsets are the latents. A subclass supplies their edges."""

    def parents(self, v: int) -> Table[int]:
        raise NotImplementedError

    def inherits(self, e: int, child: int, other: int) -> int:
        """The child has, in the world of graph e, a parent that is joined to the other."""
        raise NotImplementedError

    def explains(self, e: int, u: int, v: int) -> int:
        """If latents u and v are joined in graph e, one of them has, in that world, a parent joined to the other."""
        if u == v or not self.joined(u)[e] >> v & 1:
            return TRUE
        ways = [self.inherits(e, u, v), self.inherits(e, v, u)]
        return self.circuit.any([-self.chosen[u], -self.chosen[v], *ways])

    @memoized
    def showing(self, c: int) -> dict[int, int]:
        """For each variable that always depends on c's children, the candidates that would show it as one more."""
        worlds = set(zip(self.joined(c), self.family.graphs))
        return {
            x: union(joined & ~self.inside(graph[x]) for joined, graph in worlds)
            for x in members(intersection(self.neighbourhoods(c)) & ~self.subsets[c])
        }

    def excludes(self, c: int, x: int) -> int:
        """If c is a latent, then making x one of its children would show."""
        return self.circuit.implies(self.chosen[c], self.some_chosen(self.showing(c)[x]))

    @property
    def lemmas(self) -> dict[str, Callable[..., int]]:
        return {"covers": self.covers, "explains": self.explains, "excludes": self.excludes}

    def lemma(self, name: str, *arguments: int) -> int:
        """A consequence of being a maximal model of the family, whatever the arguments."""
        if min(arguments) < 0:
            raise LookupError(arguments)
        return self.lemmas[name](*arguments)

    def addable(self, latents: int) -> Iterator[tuple[int, int]]:
        """The children that latents could take without a change to any graph."""
        for c in members(latents):
            yield from ((c, x) for x, showing in self.showing(c).items() if not showing & latents)

    def unexplained(self, parents: Mapping[int, int]) -> Iterator[tuple[int, int, int]]:
        """Pairs of latents, each with a graph that joins them although these edges do not."""
        latents = union(1 << v for v in parents)
        unreported = {v: latents & first(v) for v in parents}
        for e, column in enumerate(zip(*map(self.joined, parents))):
            joined = dict(zip(parents, column))
            inherited = {v: image(joined, own & joined[v]) for v, own in parents.items()}
            for v in parents:
                for u in members(joined[v] & ~inherited[v] & unreported[v]):
                    if not inherited[u] >> v & 1:
                        unreported[v] ^= 1 << u
                        yield e, u, v
