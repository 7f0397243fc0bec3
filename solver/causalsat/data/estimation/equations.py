"""Estimated equations, and the coefficients and total effects that they give. Entry (v, u) is the effect of u on v."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from causalsat.data.estimation.confidence import MANY, Estimates, Z
from causalsat.data.estimation.samples import Mask
from causalsat.data.table import Floats
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature


def reach(parents: Mask) -> Mask:
    """The reflexive transitive closure of a matrix of parents: entry (v, u) says that u is v or an ancestor of it."""
    paths = parents | np.eye(len(parents), dtype=bool)
    while ((longer := paths.astype(np.float32) @ paths > 0) != paths).any():
        paths = longer
    return paths


@dataclass(frozen=True)
class Edges:
    """A set of edges, as two matrices."""

    parents: Mask
    spouses: Mask

    @classmethod
    def of(cls, size: int, edges: Iterable[Feature]) -> Edges:
        found = cls(np.zeros((size, size), dtype=bool), np.zeros((size, size), dtype=bool))
        for edge in edges:
            found.put(edge)
        return found

    @property
    def adjacent(self) -> Mask:
        return self.parents | self.parents.T | self.spouses

    @property
    def graph(self) -> Adjacency:
        return Adjacency.of(len(self.parents), self.listed())

    def has(self, edge: Feature) -> bool:
        return bool((self.parents if edge.type == DIRECTED else self.spouses)[edge.v, edge.u])

    def put(self, edge: Feature, there: bool = True) -> None:
        if edge.type == DIRECTED:
            self.parents[edge.v, edge.u] = there
        else:
            self.spouses[edge.u, edge.v] = self.spouses[edge.v, edge.u] = there

    def listed(self) -> list[Feature]:
        directed = [Feature(DIRECTED, u, v) for u, v in np.argwhere(self.parents.T).tolist()]
        return directed + [Feature(CONFOUNDED, u, v) for u, v in np.argwhere(np.triu(self.spouses)).tolist()]


@dataclass(frozen=True)
class Equation:
    """The coefficients of a variable's parents, whose 95% intervals reach Z standard errors from `centres`.

    With no `covariance` they are unbounded. `misfit` is the p-value of the instruments to spare, if there are any.
    """

    parents: list[int]
    values: Floats
    centres: Floats
    covariance: Floats | None
    freedom: float = MANY
    misfit: float = np.nan


Equations = Mapping[int, Equation]


def bounded(equations: Equations, size: int) -> Mask:
    return np.array([v in equations and equations[v].covariance is not None for v in range(size)])


def coefficients(equations: Equations, size: int) -> Estimates:
    found = Estimates.none(size)
    for v, equation in equations.items():
        radius = np.inf if equation.covariance is None else Z * np.sqrt(np.abs(equation.covariance.diagonal()))
        found.put((v, equation.parents), equation.values, equation.centres, radius, equation.freedom)
    return found


def system_of(equations: Equations, size: int) -> Floats:
    """I - B, with no coefficient in an equation that is not bounded."""
    return np.eye(size) - np.nan_to_num(coefficients(equations, size).value) * bounded(equations, size)[:, None]


def total_effects(equations: Equations, possible: Mask, known: Mask) -> Estimates:
    """The total effects whose possible paths have only known edges, with intervals by the delta method."""
    size, paths = len(possible), reach(possible).astype(np.float32)
    found, unknown, system = Estimates.none(size), possible & ~known, system_of(equations, size)
    if np.linalg.cond(system) > 1e12 or not (responses := np.linalg.inv(system)).diagonal().all():
        return found
    totals, variances = responses / responses.diagonal(), np.zeros((size, size))
    for i, equation in equations.items():
        if equation.covariance is not None:
            through = totals[equation.parents]
            variances += (responses[:, i, None] - totals * responses[i]) ** 2 * (
                through * (equation.covariance @ through)
            ).sum(0)
    spoilt = (unknown @ paths > 0) & ~np.eye(size, dtype=bool)  # an unknown edge into i lies below u
    identified = (paths > 0) & (paths @ spoilt == 0) & ~np.eye(size, dtype=bool)
    freedom = min((equation.freedom for equation in equations.values()), default=MANY)
    found.put(identified, totals[identified], totals[identified], Z * np.sqrt(np.abs(variances[identified])), freedom)
    return found
