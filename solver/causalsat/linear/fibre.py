"""The fibre of the generic model: all the numbers for which some experiments show the same covariances as for its own.

In each experiment (I - B) R (I - B)' = S, with I - B invertible, where R is the covariance and S that of the errors.
The unknowns are the coefficients and the covariances of hidden variables.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations_with_replacement, product

from flint import nmod_mpoly, nmod_mpoly_ctx

from causalsat.engine.budget import Budget, ticking
from causalsat.engine.groebner import Solutions, determinant
from causalsat.linear.components import cycles_in
from causalsat.linear.generic import PRIME, GenericModel, at_work, between, edges_into
from causalsat.mixed.evidence import Experiment
from causalsat_encodings.boolean.bitsets import members, union
from causalsat_encodings.boolean.circuit import TooLargeError
from causalsat_encodings.mixed.graphs import DIRECTED, Feature, bidirected

MAX_UNKNOWNS = 400


class Fibre:
    """The fibre, with the `fixed` parameters at the model's values, and the values that some effects take on it.

    The fixed parameters must hold the free ones of its tangents, so that finitely many points are left. That loses no
    value of a function that has finitely many: it is constant on each component, and each component keeps a point.
    """

    def __init__(
        self,
        model: GenericModel,
        experiments: Sequence[Experiment],
        fixed: Collection[Feature],
        effects: Sequence[tuple[int, int, int]],
        budget: Budget,
    ) -> None:
        self._model, self._graph, self._fixed, self._budget = model, model.graph, fixed, budget
        working = {experiment: at_work(model.graph, experiment) for experiment in experiments}
        cycles = sorted({cycle for nodes in working.values() for cycle in cycles_in(model.graph, nodes)})
        unknowns = [
            *(("effect", v) for v in members(union(between(model.graph, *effect) for effect in effects))),
            *(("inverse", cycle) for cycle in cycles),
            *(
                (experiment, *pair)
                for experiment, nodes in working.items()
                for pair in combinations_with_replacement(members(nodes | experiment.intervened), 2)
                if not all(experiment.measured >> v & 1 for v in pair)
            ),
            *(edge for edge in edges_into(model.graph, union(working.values())) if edge not in fixed),
        ]
        if len(unknowns) > MAX_UNKNOWNS:
            raise TooLargeError(f"{len(unknowns):,} unknowns are more than the limit of {MAX_UNKNOWNS}")
        self._ring = nmod_mpoly_ctx.get(("x", len(unknowns)), modulus=PRIME, ordering="degrevlex")
        self._unknown: dict[object, nmod_mpoly] = dict(zip(unknowns, self._ring.gens()))
        equations = [*self._equations(working), *map(self._invertible, cycles)]
        self._solutions = Solutions(filter(None, equations), budget)

    def _term(self, key: object, value: int) -> nmod_mpoly:
        """The unknown with this key, or if there is none, its value."""
        return self._unknown[key] if key in self._unknown else self._ring.constant(value)

    def _error(self, v: int) -> dict[int, nmod_mpoly]:
        """The row of I - B for v, which gives its error in terms of the variables."""
        edges = edges_into(self._graph, 1 << v)
        return {v: self._ring.constant(1)} | {edge.u: -self._term(edge, self._model.value[edge]) for edge in edges}

    def _equations(self, working: dict[Experiment, int]) -> Iterator[nmod_mpoly]:
        zero, value = self._ring.constant(0), self._model.value
        errors = {p: self._ring.constant(value[p]) for p in self._fixed if p.type != DIRECTED}
        for experiment, nodes in working.items():
            moments = self._model.under(experiment)
            rows = {v: self._error(v) if nodes >> v & 1 else {v: zero + 1} for v in moments.places}
            for u, v in ticking(combinations_with_replacement(rows, 2), self._budget.check):
                terms = (
                    a * b * self._term((experiment, min(i, j), max(i, j)), moments.covariance(i, j))
                    for (i, a), (j, b) in product(rows[u].items(), rows[v].items())
                )
                if nodes >> u & nodes >> v & 1 and bidirected(u, v) in value:
                    covariance = sum(terms, zero)
                    yield covariance - errors.setdefault(bidirected(u, v), covariance)
                elif (nodes >> u | nodes >> v) & 1:
                    yield sum(terms, zero)

    def _invertible(self, cycle: int) -> nmod_mpoly:
        """The equation that I - B is invertible on a cycle. Rows with few unknowns go first, to keep minors small."""
        rows, zero = {v: self._error(v) for v in members(cycle)}, self._ring.constant(0)
        order = sorted(rows, key=lambda v: sum(not entry.is_constant() for entry in rows[v].values()))
        matrix = [[rows[v].get(u, zero) for u in order] for v in order]
        return determinant(matrix, self._budget) * self._unknown["inverse", cycle] - 1

    def _effects(self, x: int, y: int, held: int) -> list[nmod_mpoly]:
        """The equations for the effects of x on the nodes on its paths to y."""
        nodes = list(members(between(self._graph, x, y, held)))
        effects = {x: self._ring.constant(1)} | {v: self._unknown["effect", v] for v in nodes}
        rows = map(self._error, nodes)
        return [sum((row[u] * effects[u] for u in row if u in effects), self._ring.constant(0)) for row in rows]

    def size(self, effect: tuple[int, int, int]) -> int:
        """The number of unknowns that bear on an effect."""
        return self._solutions.size(self._effects(*effect))

    def number_of_values(self, effect: tuple[int, int, int]) -> int:
        """How many complex values the effect of x on y takes, with some nodes held."""
        return self._solutions.number_of_values(self._unknown["effect", effect[1]], self._effects(*effect))
