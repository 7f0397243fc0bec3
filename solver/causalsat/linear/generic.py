"""A linear model with generic numbers, and the directions in which they can move unseen by some experiments.

Random numbers modulo a large prime stand for generic ones: a polynomial of degree d that is not zero modulo the prime
vanishes at them with a chance of at most d / PRIME. The seed is fixed, so every run gives the same answer.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import comb
from random import Random

from flint import nmod_mat

from causalsat.engine.budget import Budget
from causalsat.mixed.evidence import Experiment
from causalsat_encodings.boolean.bitsets import image, members, reachable
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature, bidirected

PRIME = 2**61 - 1


def at_work(graph: Adjacency, experiment: Experiment) -> int:
    """The nodes whose own equations bear on what an experiment shows: the observed ones and their hidden ancestors."""
    return reachable(graph.parents, experiment.observed, experiment.intervened)


def isolating(graph: Adjacency, nodes: int, observed: int) -> Experiment:
    """The experiment that intervenes on the parents of these nodes, and sees those of them that are `observed`."""
    return Experiment(False, image(graph.parents, nodes) & ~nodes, nodes & observed)


def between(graph: Adjacency, x: int, y: int, held: int) -> int:
    """The nodes after x on its directed paths to y that enter no held node."""
    return graph.below(x, held) & graph.above(y, held | 1 << x)


def edges_into(graph: Adjacency, nodes: int, sources: int = -1) -> list[Feature]:
    return [Feature(DIRECTED, u, v) for v in members(nodes) for u in members(graph.parents[v] & sources)]


def error_parameters(graph: Adjacency, nodes: int) -> list[Feature]:
    """The error variances of these nodes, and the error covariances among them."""
    pairs = ((u, v) for u in members(nodes) for v in members(graph.spouses[u] & nodes | 1 << u))
    return [Feature(CONFOUNDED, u, v) for u, v in pairs if u <= v]


def pivots_of(reduced: nmod_mat, rank: int) -> list[int]:
    """The column in which each row of a matrix in echelon form starts."""
    columns = iter(range(reduced.ncols()))
    return [next(j for j in columns if reduced[i, j]) for i in range(rank)]


class Moments:
    """A model's matrices in one experiment, whose intervened variables are independent with variance 1.

    `responses` is (I - B)^-1. Rows and columns are in the order of `places`.
    """

    def __init__(self, graph: Adjacency, value: Mapping[Feature, int], experiment: Experiment) -> None:
        working = at_work(graph, experiment)
        self.places = {v: i for i, v in enumerate(members(working | experiment.intervened))}
        self.parameters = edges_into(graph, working) + error_parameters(graph, working)
        system, self._errors = (nmod_mat(len(self.places), len(self.places), PRIME) for _ in "12")
        for i in self.places.values():
            system[i, i] = self._errors[i, i] = 1
        for parameter in self.parameters:
            i, j = self.places[parameter.u], self.places[parameter.v]
            if parameter.type == DIRECTED:
                system[j, i] = -value[parameter]
            else:
                self._errors[i, j] = self._errors[j, i] = value[parameter]
        self.responses = system.inv()

    @cached_property
    def covariances(self) -> nmod_mat:
        return self.responses * self._errors * self.responses.transpose()

    def effect(self, u: int, v: int) -> int:
        """How far v moves when the error of u is raised by 1."""
        return int(self.responses[self.places[v], self.places[u]])

    def covariance(self, u: int, v: int) -> int:
        return int(self.covariances[self.places[u], self.places[v]])


class GenericModel:
    """A mixed graph with a random `value` for each coefficient, error covariance and error variance."""

    def __init__(self, graph: Adjacency) -> None:
        rng, self.graph = Random(0), graph
        variances = (bidirected(v, v) for v in range(len(graph.parents)))
        self.value = {parameter: rng.randrange(PRIME) for parameter in (*graph.edges(), *variances)}
        self._moments: dict[Experiment, Moments] = {}

    def under(self, experiment: Experiment) -> Moments:
        if experiment not in self._moments:
            self._moments[experiment] = Moments(self.graph, self.value, experiment)
        return self._moments[experiment]

    def effect(self, x: int, y: int, held: int) -> int:
        """The total effect of x on y with some nodes held."""
        nodes = between(self.graph, x, y, held)
        return self.under(isolating(self.graph, nodes, nodes)).effect(x, y) if nodes else 0

    def gradient(self, x: int, y: int, held: int) -> dict[Feature, int]:
        """The derivatives of that effect by the coefficients on its paths."""
        nodes = between(self.graph, x, y, held)
        moments, edges = self.under(isolating(self.graph, nodes, nodes)), edges_into(self.graph, nodes, nodes | 1 << x)
        return {edge: moments.effect(x, edge.u) * moments.effect(edge.v, y) for edge in edges}


class Tangents:
    """The tangent space of the set of numbers for which some experiments show the same covariances as for the model's.

    The `free` parameters are coordinates on it. They are coefficients where they can be. A function of the parameters
    takes finitely many values on that set if and only if no tangent moves it.
    """

    def __init__(self, model: GenericModel, experiments: Sequence[Experiment], budget: Budget) -> None:
        parameters = sorted(model.value, key=lambda parameter: parameter.type == DIRECTED)
        self._columns = {parameter: j for j, parameter in enumerate(parameters)}
        self._reduced, rank = _jacobian(model, parameters, experiments, budget).rref()
        self._rows = {parameters[j]: i for i, j in enumerate(pivots_of(self._reduced, rank))}
        self.free = [parameter for parameter in parameters if parameter not in self._rows]

    def _step(self, parameter: Feature, free: Feature) -> int:
        """How far a parameter moves when one free parameter moves by 1, and the others stay."""
        if parameter in self._rows:
            return -int(self._reduced[self._rows[parameter], self._columns[free]])
        return parameter == free

    def move(self, gradient: Mapping[Feature, int]) -> bool:
        """Whether some tangent changes a function with this gradient."""
        return any(sum(slope * self._step(p, free) for p, slope in gradient.items()) % PRIME for free in self.free)


def _jacobian(
    model: GenericModel, parameters: Sequence[Feature], experiments: Sequence[Experiment], budget: Budget
) -> nmod_mat:
    """A matrix with the same kernel as the derivative of the experiments' covariances by the parameters.

    With A = (I - B)^-1, the derivative of a covariance R = A S A' by the coefficient of u -> v has the entries A[x, v]
    R[u, y] + A[y, v] R[u, x]. Random combinations of each experiment's covariances stand for them all: once one of them
    follows from the rows before it, so do all.
    """
    rng = Random(1)

    def combination(experiment: Experiment) -> list[int]:
        budget.check()
        moments = model.under(experiment)
        weights = nmod_mat([[rng.randrange(PRIME) * (experiment.measured >> v & 1) for v in moments.places]], PRIME)
        a, r = (
            dict(zip(moments.places, map(int, (weights * table).entries())))
            for table in (moments.responses, moments.covariances)
        )
        row = {p: a[p.v] * (r if p.type == DIRECTED else a)[p.u] % PRIME for p in moments.parameters}
        return [row.get(parameter, 0) for parameter in parameters]

    def most(experiment: Experiment) -> int:
        return min(len(model.under(experiment).parameters), comb(experiment.measured.bit_count() + 1, 2))

    rows: list[list[int]] = []
    left = {experiment: most(experiment) for experiment in budget.take(experiments, None)}
    while (left := {e: number for e, number in left.items() if number > 0}) and len(rows) < len(parameters):
        budget.report(f"the rank is at least {len(rows):,} of {len(parameters):,}")
        share = 1 + 2 * (len(parameters) - len(rows)) // len(left)
        sources = [e for e, number in left.items() for _ in range(min(number, share))]
        known, rows = len(rows), rows + list(map(combination, sources))
        independent = set(pivots_of(*nmod_mat(rows, PRIME).transpose().rref()))
        for place, experiment in enumerate(sources, known):
            left[experiment] = left[experiment] - 1 if place in independent else 0
        rows = [rows[place] for place in sorted(independent)]
    return nmod_mat(rows or [[0] * len(parameters)], PRIME)
