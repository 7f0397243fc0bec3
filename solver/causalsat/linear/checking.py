"""`check` on a linear model under a list of experiments: is it stable, and would they identify it?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, combinations_with_replacement, product

from sympy.polys.matrices import DomainMatrix

from causalsat.core.names import Edge, Names, names_in
from causalsat.core.reportable import Reportable
from causalsat.engine.budget import Budget
from causalsat.linear.generic import GenericModel, Tangents
from causalsat.linear.matrices import Matrices
from causalsat.linear.model import LinearModel
from causalsat.linear.observing import has_numbers
from causalsat.mixed.evidence import Experiment, Experiments
from causalsat.mixed.observing import design_for
from causalsat.mixed.planning import missing_pairs
from causalsat_encodings.algebra.polynomials import Domain, Scalar
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.mixed.graphs import DIRECTED, Feature


@dataclass(frozen=True)
class LinearCheck(Reportable):
    """The answer of `check` on a linear model. What needs numbers is None for a graph.

    `total_effect_nullity` gives, for each source, the dimensions that the experiments' linear system leaves free, and
    `error_nullity` those of the error covariance once B is known. `locally_identified` lists the coefficients that the
    effects and covariances fix locally, for generic numbers on this graph: finitely many other solutions may exist.
    Soft experiments count for nothing here.
    """

    model: LinearModel
    design: Experiments = field(repr=False)
    missing_pairs: tuple[Edge, ...]
    every_pair_observed: bool
    weakly_stable: bool | None = None
    unstable_set: Names = ()
    positive_definite: bool | None = None
    total_effect_nullity: tuple[int, ...] | None = None
    error_nullity: int | None = None
    locally_identified: tuple[Edge, ...] | None = None
    stopped: str | None = None

    @property
    def properties(self) -> dict[str, bool]:
        nullities = self.total_effect_nullity
        known = {
            "acyclic": self.model.graph.is_acyclic(),
            "weakly_stable": self.weakly_stable,
            "positive_definite": self.positive_definite,
            "pair_condition": not self.missing_pairs,
            "every_pair_observed": self.every_pair_observed,
            "full_rank": None if nullities is None else not any(nullities),
            "errors_identified": None if self.error_nullity is None else not self.error_nullity,
        }
        return {name: value for name, value in known.items() if value is not None}


def _rank(rows: Sequence[Mapping[int, Scalar]], width: int, field: Domain) -> int:
    sparse = {i: nonzero for i, row in enumerate(rows) if (nonzero := {j: entry for j, entry in row.items() if entry})}
    return int(DomainMatrix(sparse, (len(rows), width), field).rank()) if sparse else 0


def _residual(model: Matrices, experiment: Experiment, v: int, but: int = 0) -> dict[int, Scalar]:
    """The weights that take from v the effects of the intervened variables, but for some."""
    return {v: model.field.one} | {
        u: -model.responses(experiment.intervened)[v][u] for u in members(experiment.intervened & ~but)
    }


def total_effect_nullity(model: Matrices, experiments: Iterable[Experiment], source: int) -> int:
    """The dimensions that the experiments leave free among the total effects of a source.

    Each observed v gives one equation: its total effect is the sum of those through the intervened variables.
    """
    relevant = (experiment for experiment in experiments if experiment.intervened >> source & 1)
    rows = [
        _residual(model, experiment, v, 1 << source) for experiment in relevant for v in members(experiment.observed)
    ]
    return len(model.nodes) - 1 - _rank(rows, len(model.nodes), model.field)


def error_nullity(model: Matrices, experiments: Sequence[Experiment]) -> int:
    """The dimensions that the experiments leave free in the error covariance, once B is known.

    Given B, the error covariance and the passive covariance fix each other. An experiment shows the passive covariances
    of its residuals.
    """
    size, rows = len(model.nodes), []
    if any(experiment.observed.bit_count() == size for experiment in experiments):
        return 0
    for experiment in experiments:
        for x, y in combinations_with_replacement(
            [_residual(model, experiment, v) for v in members(experiment.observed)], 2
        ):
            row: dict[int, Scalar] = defaultdict(int)
            for u, v in product(x, y):
                row[min(u, v) * size + max(u, v)] += x[u] * y[v]
            rows.append(row)
    return size * (size + 1) // 2 - _rank(rows, size * size, model.field)


def locally_identified(model: LinearModel, experiments: Sequence[Experiment], budget: Budget) -> Iterator[Feature]:
    """The coefficients that no tangent of the solution set moves, for generic numbers on the model's graph."""
    tangents = Tangents(GenericModel(model.graph), experiments, budget)
    return (edge for edge in model.features if edge.type == DIRECTED and not tangents.move({edge: 1}))


def check(model: LinearModel, design: Experiments | None, budget: Budget) -> LinearCheck:
    names, design = model.variables, design_for(model.variables, design)
    experiments, nodes = design.without_soft_experiments().experiments, range(len(names))
    together = all(
        any(experiment.observed >> u & experiment.observed >> v & 1 for experiment in experiments)
        for u, v in combinations(nodes, 2)
    )
    found = LinearCheck(model, design, tuple((names[u], names[v]) for u, v in missing_pairs(design)), together)
    with budget.guard():
        identified = tuple((names[u], names[v]) for _, u, v in locally_identified(model, experiments, budget))
        found = replace(found, locally_identified=identified)
        if has_numbers(model):
            budget.report("the ranks for the model's own numbers")
            matrices = Matrices(model, budget.check)
            found = replace(found, positive_definite=matrices.positive_order == len(names))
            found = replace(
                found, weakly_stable=not matrices.unstable_set, unstable_set=names_in(matrices.unstable_set, names)
            )
            if found.weakly_stable:
                found = replace(
                    found, total_effect_nullity=tuple(total_effect_nullity(matrices, experiments, v) for v in nodes)
                )
                found = replace(found, error_nullity=error_nullity(matrices, experiments))
    return replace(found, stopped=budget.stopped)
