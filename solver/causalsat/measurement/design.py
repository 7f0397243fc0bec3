"""The interventions to make on the latents of a model: those of a list, or all those of a screen."""

from dataclasses import dataclass
from typing import NamedTuple

from causalsat.core.errors import InputError
from causalsat.core.names import Names, names_in, require_distinct, require_known
from causalsat.core.screens import interventions_of
from causalsat.measurement.assumptions import Assumptions, Setting
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.worlds import ConcreteWorld, Worlds
from causalsat_encodings.boolean.bitsets import bitset_of
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.graphs.interventions import EITHER, HARD, SINGLE_HARD, SOFT, Intervention, Screen

CONTROL = "control"


class NamedIntervention(NamedTuple):
    """An intervention on latents, by their names. Without targets it is a control."""

    targets: Names = ()
    hard: bool = True
    name: str = ""

    @classmethod
    def of(cls, made: Intervention, model: MeasurementModel) -> NamedIntervention:
        return cls(names_in(made.targets, model.latents), made.hard)

    @property
    def label(self) -> str:
        """Its name, or else `control`, `do(H1, H2)` or `shift(H1)`."""
        return self.name or (
            f"{'do' if self.hard else 'shift'}({', '.join(self.targets)})" if self.targets else CONTROL
        )

    def on(self, model: MeasurementModel) -> Intervention:
        require_known("latent", self.targets, model.latents)
        return Intervention(bitset_of(model.graph.index[h] for h in self.targets), self.hard)


@dataclass(frozen=True)
class LatentDesign:
    """All the interventions of the `screen`, or only those `listed`."""

    screen: Screen = SINGLE_HARD
    listed: tuple[NamedIntervention, ...] | None = None

    @classmethod
    def listing(cls, listed: list[NamedIntervention], *, shifts: bool) -> LatentDesign:
        """These interventions, in the smallest screen that has them all. Shifts need a control, so one may be added."""
        if not listed:
            raise InputError("the list of experiments is empty")
        if shifts and all(made.targets for made in listed):
            listed = [NamedIntervention(), *listed]
        distinct = tuple(sorted(set(listed), key=lambda made: (len(made.targets), made)))
        require_distinct("experiment name", [made.label for made in distinct])
        kinds = {HARD if made.hard else SOFT for made in distinct if made.targets}
        kind = EITHER if len(kinds) > 1 else next(iter(kinds), HARD)
        return cls(Screen(kind, max(1, len(distinct[-1].targets)), shifts), distinct)

    def interventions(self, model: MeasurementModel) -> tuple[NamedIntervention, ...]:
        if self.listed is not None:
            return self.listed
        return tuple(NamedIntervention.of(made, model) for made in interventions_of(self.screen, len(model.latents)))

    def worlds(self, model: MeasurementModel, tick: Tick) -> dict[NamedIntervention, ConcreteWorld]:
        under = Worlds(model, tick).under
        return {made: under(made.on(model), shifts=self.screen.shifts) for made in self.interventions(model)}

    def assumptions(self, model: MeasurementModel) -> Assumptions:
        """What `solve` must be told of these interventions."""
        stated: dict[str, Setting] = {"interventions": self.screen.kind, "max_targets": self.screen.max_targets}
        if not {made.targets for made in self.interventions(model)}.issuperset([(), *zip(model.latents)]):
            stated |= {"complete_targets": False, "maximal": True}
        return Assumptions(stated)
