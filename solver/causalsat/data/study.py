"""Evidence of which a part is still in tables, and the weighted evidence that tests make of it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from causalsat.core.errors import InputError
from causalsat.core.names import Names, names_in, unknown
from causalsat.core.reportable import Document
from causalsat.data.estimation.statements import weighted_experiments
from causalsat.data.families import TestedFamilies, weighted_families
from causalsat.data.table import DataTable, require_one_spelling
from causalsat.data.testing import DEFAULTS, Testing
from causalsat.measurement.weighted import WeightedFamilies
from causalsat.mixed.evidence import Experiment, Experiments
from causalsat_encodings.boolean.bitsets import first
from causalsat_encodings.boolean.circuit import Tick


@dataclass(frozen=True, eq=False)
class Study[Base: (WeightedFamilies, Experiments), Owner: (str, Experiment)](Document):
    """Tables, each of an environment or an experiment, and the `base`: the evidence that is not in tables."""

    base: Base
    tables: tuple[tuple[Owner, DataTable], ...]

    def __post_init__(self) -> None:
        require_one_spelling([table for _, table in self.tables])
        for owner, table in self.tables:
            for column in self._columns(owner):
                if column not in table.columns:
                    raise InputError(
                        f"{table.name}: {unknown('column', column, table.columns)}".replace("unknown", "there is no", 1)
                    )

    def _columns(self, owner: Owner) -> Names:
        """The columns that its table must have."""
        raise NotImplementedError

    def evidence(self, testing: Testing = DEFAULTS, tick: Tick = lambda: None) -> Base:
        """The base, with the weighted statements that tests make of the tables."""
        raise NotImplementedError

    def with_known_targets(self) -> LinearStudy:
        """The tables as experiments. One whose target is unknown counts as passive, as interventions only cut edges."""
        raise NotImplementedError

    @property
    def is_soft(self) -> bool:
        return True

    def without_tables(self) -> Document:
        return self.evidence()

    def resampled(self, rng: np.random.Generator) -> Self:
        ordered = sorted(self.tables, key=lambda pair: pair[1].name)
        return replace(self, tables=tuple((owner, table.resampled(rng)) for owner, table in ordered))


@dataclass(frozen=True, eq=False)
class MeasurementStudy(Study[WeightedFamilies, str]):
    """A study of a measurement model, in which each table has the name of its environment. Some may be `controls`."""

    kind = WeightedFamilies.kind
    controls: Names = ()

    def _columns(self, owner: str) -> Names:
        return self.base.observed

    def evidence(self, testing: Testing = DEFAULTS, tick: Tick = lambda: None) -> TestedFamilies:
        return weighted_families(self.base, self.tables, self.controls, testing, tick)

    def with_known_targets(self) -> LinearStudy:
        everything = first(len(self.base.observed))
        tables = tuple((Experiment(False, 0, everything, table.name), table) for _, table in self.tables)
        return LinearStudy(Experiments(self.base.observed, (), notes=self.base.notes), tables)


class LinearStudy(Study[Experiments, Experiment]):
    """A study of a linear model, in which each table has its experiment, which `base` does not hold."""

    kind = Experiments.kind

    def _columns(self, owner: Experiment) -> Names:
        return names_in(owner.observed, self.base.variables)

    def evidence(self, testing: Testing = DEFAULTS, tick: Tick = lambda: None) -> Experiments:
        return weighted_experiments(self.base, self.tables, testing, tick)

    def with_known_targets(self) -> LinearStudy:
        return LinearStudy(
            self.base, tuple((replace(experiment, unknown_target=False), table) for experiment, table in self.tables)
        )

    @property
    def design(self) -> Experiments:
        """The experiments, with the tables left untested."""
        return replace(self.base, experiments=(*self.base.experiments, *(experiment for experiment, _ in self.tables)))


AnyStudy = MeasurementStudy | LinearStudy
