"""Samples from a model, with Gaussian noise.

A hard intervention makes its targets standard normal, and a soft one adds SHIFT to them. Under a design for latents, a
hard one adds SHIFT too, so that what lies below its targets shifts.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from causalsat.core.errors import InputError
from causalsat.core.names import Names, names_in
from causalsat.core.reportable import Reportable
from causalsat.data.table import DataTable, Floats
from causalsat.linear.model import LinearModel
from causalsat.linear.observing import has_numbers, matrices_of
from causalsat.measurement.design import LatentDesign, NamedIntervention
from causalsat.measurement.model import MeasurementModel
from causalsat.mixed.evidence import Experiment, Experiments
from causalsat.mixed.observing import design_for
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Tick

if TYPE_CHECKING:
    import pandas as pd

    from causalsat.linear.matrices import Rows

EQUATIONS = ("linear", "quadratic")
SHIFT = 2.0
MAX_VALUES = 200_000_000
ENVIRONMENT, INTERVENED = "environment", "intervened"


@dataclass(frozen=True)
class Samples(Reportable):
    """A table for each environment and, if they are experiments, their targets. Its text is CSV."""

    columns: Names
    tables: tuple[DataTable, ...]
    targets: tuple[Names, ...] | None = None
    notes: tuple[str, ...] = ()

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=10)

    def to_frame(self) -> pd.DataFrame:
        """One table that `solve` reads, with the column `environment`, and `intervened` for experiments."""
        import pandas as pd

        if taken := {ENVIRONMENT, INTERVENED} & {column.casefold() for column in self.columns}:
            raise InputError(f"a variable cannot be called {taken.pop()!r}, which names another column of the samples")
        frames = []
        for k, table in enumerate(self.tables):
            labels: dict[str, object] = {ENVIRONMENT: table.name} | (
                {} if self.targets is None else {INTERVENED: " + ".join(self.targets[k])}
            )
            frames.append(pd.DataFrame(labels | dict(zip(table.columns, table.values))))
        return pd.concat(frames, ignore_index=True)[[*labels, *self.columns]]


def _require_size(rows: int, values_per_row: int) -> None:
    if not 1 <= rows <= MAX_VALUES // max(values_per_row, 1):
        raise InputError(f"the rows must be at least 1, and make at most {MAX_VALUES:,} values in all")


def _each_in_turn(model: MeasurementModel) -> tuple[NamedIntervention, ...]:
    return NamedIntervention(name="do()"), *(NamedIntervention((h,)) for h in model.latents)


def from_measurement_model(
    model: MeasurementModel, design: LatentDesign | None, rows: int, equations: str, seed: int, tick: Tick
) -> Samples:
    """Samples under each intervention of the design: by default, none and then one on each latent.

    With quadratic equations, a variable is the sum of its parents' squares.
    """
    interventions = design.interventions(model) if design else _each_in_turn(model)
    _require_size(rows, len(model.observed) * len(interventions))
    rng = np.random.default_rng(seed)
    causes = {x: names_in(column, model.latents) for x, column in zip(model.observed, model.columns)}
    parents = {h: model.graph.parents[h] for h in model.graph.order} | causes
    weights = {(u, v): rng.uniform(0.5, 1.5) for v, direct in parents.items() for u in direct}

    def tables() -> Iterator[DataTable]:
        for made in interventions:
            values: dict[str, Floats] = {}
            for v, direct in parents.items():
                tick()
                with np.errstate(over="ignore"):
                    terms = (
                        values[u] ** 2 if equations == "quadratic" else weights[u, v] * values[u]
                        for u in direct
                        if not (made.hard and v in made.targets)
                    )
                    values[v] = sum(terms, rng.normal(SHIFT if design and v in made.targets else 0, size=rows))
                if not np.isfinite(values[v]).all():
                    raise InputError(f"the squares grow too large at {v}; use linear equations for so long a chain")
            yield DataTable(made.label, model.observed, np.array([values[x] for x in model.observed]))

    return Samples(model.observed, tuple(tables()))


def from_linear_model(model: LinearModel, design: Experiments | None, rows: int, seed: int, tick: Tick) -> Samples:
    """Samples from each experiment. A graph without numbers is given random ones."""
    from causalsat.linear.fitting import with_random_numbers

    names, rng, design = model.variables, np.random.default_rng(seed), design_for(model.variables, design)
    _require_size(rows, len(names) * len(design.experiments))
    matrices = matrices_of(model if has_numbers(model) else with_random_numbers(model, Random(seed)), tick)

    def floats(exact: Rows) -> Floats:
        return np.array([[float(matrices.field.to_sympy(entry)) for entry in row] for row in exact])

    def sampled(experiment: Experiment) -> Floats:
        tick()
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            errors = np.linalg.cholesky(floats(matrices.errors)) @ rng.normal(size=(len(names), rows))
            errors[list(members(experiment.intervened))] = rng.normal(size=(experiment.intervened.bit_count(), rows))
            errors[list(members(experiment.soft_targets))] += SHIFT
            values: Floats = (floats(matrices.responses(experiment.intervened)) @ errors)[
                list(members(experiment.measured))
            ]
            if np.isfinite(values).all():
                return values
        raise InputError("the model's numbers are too large or too small to simulate in floating point")

    tables = [
        DataTable(experiment.name or f"e{k}", names_in(experiment.measured, names), sampled(experiment))
        for k, experiment in enumerate(design.experiments, 1)
    ]
    return Samples(
        names,
        tuple(tables),
        tuple(names_in(experiment.intervention.targets, names) for experiment in design.experiments),
    )
