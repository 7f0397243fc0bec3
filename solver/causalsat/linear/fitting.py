"""Coefficients on a graph that give some experimental effects, by linear algebra alone. Finding none proves nothing.

Random coefficients say how the unmeasured variables respond to each intervention. With all responses known, each row of
B has only to solve linear equations.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from random import Random

from sympy import QQ

from causalsat.core.numbers import Number
from causalsat.linear.consequences import Source
from causalsat.linear.matrices import Matrices, as_number, matrix
from causalsat.linear.model import LinearModel
from causalsat.mixed.evidence import ExperimentalEffect
from causalsat.mixed.gaussian import rational
from causalsat.mixed.model import MixedGraph
from causalsat_encodings.algebra.polynomials import Scalar
from causalsat_encodings.boolean.bitsets import bitset_of, members
from causalsat_encodings.mixed.graphs import DIRECTED, Feature


def _responses(start: Matrices, sources: Iterable[Source]) -> Iterator[tuple[int, list[Scalar]]]:
    """For each cause in each intervention, the intervened variables and how all variables respond."""
    measured: dict[tuple[int, int], dict[int, Scalar]] = {}
    for (_, said), intervened in sources:
        if isinstance(said, ExperimentalEffect):
            known = measured.setdefault((intervened, said.cause), {said.cause: QQ(1)})
            known[said.effect] = rational(Fraction(said.value))
    for (intervened, _), known in measured.items():
        rows = start.responses(intervened | bitset_of(known))
        yield intervened, [sum(row[u] * x for u, x in known.items()) for row in rows]


def fitted(start: Matrices, sources: Iterable[Source]) -> dict[Feature, Number] | None:
    """The coefficients of a stable rational model, with a few changed so as to give the effects in the sources."""
    responses = list(_responses(start, sources))
    strengths = [sum(abs(response[u]) for _, response in responses) for u in start.nodes]
    coefficients: dict[Feature, Number] = {}
    for v, row in enumerate(start.system):
        # The parents that respond most need the least change, which best keeps the model stable.
        parents = sorted(members(start.model.graph.parents[v]), key=lambda u: -strengths[u])
        equations = [
            [*(response[u] for u in parents), sum(entry * x for entry, x in zip(row, response) if entry)]
            for intervened, response in responses
            if not intervened >> v & 1
        ]
        changes = {}
        if any(equation[-1] for equation in equations):
            reduced, pivots = matrix(equations).rref()
            if len(parents) in pivots:
                return None
            changes = {parents[place]: equation[-1] for place, equation in zip(pivots, reduced.to_list())}
        coefficients |= {Feature(DIRECTED, u, v): as_number(QQ, changes.get(u, 0) - row[u]) for u in parents}
    return coefficients


def with_random_numbers(model: MixedGraph, rng: Random) -> LinearModel:
    """A linear model with this graph and random numbers.

    Each row of B and of the error covariance is outweighed by its diagonal, so the model is stable.
    """
    graph = model.graph

    def number(edge: Feature) -> Fraction:
        rivals = [graph.parents[edge.v]] if edge.type == "directed" else [graph.spouses[edge.u], graph.spouses[edge.v]]
        return Fraction(rng.choice((-1, 1)) * rng.randrange(30, 98), 100 * max(map(int.bit_count, rivals)))

    return LinearModel.of(model.variables, {edge: number(edge) for edge in model.features})
