"""What each experiment turned out to do to its targets, and so which instruments it gives.

The shift of the means is an instrument under any intervention. A target's variation is one only if it was randomised;
reading noise, a failed intervention and an added dose also leave it varying. So that must show: a variable that goes
with the target elsewhere no longer does. A target with no causes cannot show it, so it counts as randomised
only if more of them show a cut than merely move a mean.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from causalsat.data.estimation import responses
from causalsat.data.estimation.confidence import Z, normal_cut
from causalsat.data.estimation.responses import Response
from causalsat.data.estimation.samples import FEW_ROWS, Mask, Sample, of_covariance, of_table, pooled
from causalsat.data.table import DataTable, Floats, repeats
from causalsat.mixed.evidence import Experiment, Experiments

SURELY = 0.001  # the chance that any target whose mean stayed is taken to have moved
DOSES = 100  # times its usual variance, beyond which a target's few rows are taken as several doses


@dataclass(frozen=True, eq=False)
class Intervention:
    """A sample, what is clear of its targets, and the responses that it gives."""

    sample: Sample
    has_moved: bool = False
    is_randomised: bool = False
    responses: tuple[Response, ...] = ()

    @property
    def is_shifted(self) -> bool:
        """Whether its mean serves as an instrument. One that is known to be idle would only weaken the others."""
        return self.has_moved or not self.is_randomised or int(self.sample.targets.sum()) > 1

    @property
    def randomised(self) -> Mask:
        return self.sample.targets & self.is_randomised

    @property
    def cleared(self) -> Mask:
        """The targets whose effects it shows by itself."""
        return self.sample.targets & (self.is_randomised or (self.has_moved and self.sample.targets.sum() == 1))


class Data:
    """The samples of some experiments, as `interventions`, and all their `responses`.

    `evidence` holds the experiments without their tables.
    """

    def __init__(self, base: Experiments, tables: Sequence[tuple[Experiment, DataTable]]) -> None:
        self.names = names = base.variables
        self.evidence = replace(base, experiments=(*base.experiments, *(experiment for experiment, _ in tables)))
        self.notes = [*base.notes, *repeats([table for _, table in tables])]
        ordered = sorted(tables, key=lambda pair: (pair[0], pair[1].name))
        found = [
            (experiment, of_table(experiment, table, names, self.notes))
            for experiment, table in ordered
            if not experiment.unknown_target
        ]
        found += [
            (experiment, of_covariance(experiment, names))
            for experiment in base.experiments
            if experiment.covariance.matrix
        ]
        sampled = [(experiment, sample) for experiment, sample in found if sample and not experiment.unknown_target]
        self.samples = [sample for _, sample in sampled]
        self._controls = pooled([sample for sample in self.samples if sample.is_control])
        self.control = self._controls[0] if self._controls else None
        self._cut = normal_cut(SURELY / max(sum(not sample.is_control for sample in self.samples), 1))
        self._shifts = {sample: self._shift(sample) for sample in self.samples if not sample.is_control}
        self.interventions = list(map(self._intervention, self.samples))
        self.notes += self._idle_notes()
        self._became = {
            id(experiment): intervention for (experiment, _), intervention in zip(sampled, self.interventions)
        }
        listing = [
            experiment
            for experiment in self.evidence.experiments
            if not (became := self.became(experiment)) or not became.responses
        ]
        self.listed = [response for experiment in listing for response in responses.listed(experiment, names)]
        self.responses = [response for intervention in self.interventions for response in intervention.responses]
        self.responses += self.listed

    def became(self, experiment: Experiment) -> Intervention | None:
        """What an experiment turned out to be, if it has a sample. Replicates are equal, so it goes by identity."""
        return self._became.get(id(experiment))

    @cached_property
    def _usual(self) -> Sample:
        """The covariance within all samples. A target that varies widely makes it too large, which is safe."""
        return pooled(self.samples)[0]

    def _control_of(self, sample: Sample) -> Sample | None:
        """The controls that measure its targets, and the most of its other variables."""
        usable = (control for control in self._controls if (control.measured >= sample.targets).all())
        return max(usable, key=lambda control: (control.measured & sample.measured).sum(), default=None)

    def _shift(self, sample: Sample) -> Response | None:
        if not (control := self._control_of(sample)):
            return None
        shift = responses.shift(sample, control, self._usual if min(sample.rows, control.rows) < FEW_ROWS else sample)
        return shift and replace(shift, of_control=control is self.control)

    def _has_moved(self, sample: Sample) -> bool:
        return (shift := self._shifts[sample]) is not None and bool(shift.movements[sample.targets].max() > self._cut)

    def _shows_a_cut(self, sample: Sample) -> bool | None:
        """Whether a variable lost its correlation with a target, beyond what added noise does.

        None if nothing compares.
        """
        others = [other for other in self.samples if (other.spared >= sample.targets).all()]
        if not (usual := self._control_of(sample) or next(iter(pooled(others)), None)):
            return None
        compared = np.ix_(sample.targets & sample.varies & usual.varies, sample.spared & sample.varies & usual.varies)
        before, after = (np.abs(side.correlations[compared]) for side in (usual, sample))
        dilution = np.sqrt(np.divide(*(side.covariance.diagonal()[compared[0]] for side in (usual, sample))))
        fall = (before * np.minimum(dilution, 1) - after) / np.sqrt(1 / sample.rows + 1 / usual.rows)
        return bool(((after * np.sqrt(sample.rows) < Z) & (fall > normal_cut(0.01 / max(fall.size, 1)))).any())

    @cached_property
    def _cuts(self) -> dict[Sample, bool | None]:
        return {sample: sample.rows > FEW_ROWS and self._shows_a_cut(sample) for sample in self._shifts}

    @cached_property
    def _randomises(self) -> bool:
        """Whether the study randomises its targets: more experiments show a cut than merely move a mean."""
        return sum(1 if shown else -self._has_moved(sample) for sample, shown in self._cuts.items()) > 0

    def _intervention(self, sample: Sample) -> Intervention:
        if sample.is_control:
            return Intervention(sample)
        shift, varied = self._shifts[sample], responses.slopes(sample, sample.targets)
        if shift and not varied and self._has_doses(sample):
            return Intervention(sample, True, True, (shift,))
        shifted = Intervention(sample, self._has_moved(sample), False, (shift,) if shift else ())
        is_credible = self._cuts[sample] is not False or not sample.weight or self._randomises
        if not varied or not is_credible:
            return shifted
        control = self._control_of(sample)
        passive = responses.slopes(control, sample.targets) if control else []
        differs = any(gap.max() > normal_cut(0.01 / len(gap)) for gap in map(responses.gaps, varied, passive))
        if shift and shifted.has_moved:
            if not differs or not responses.agree(shift, varied):
                return shifted
            both = (responses.joined(shift, *varied),) if len(varied) == 1 else (shift, *varied)
            return Intervention(sample, True, True, both)
        if not differs and any(map(self._keeps_a_cause, varied, passive)):
            return shifted
        reference = control if control and len(varied) == 1 else sample
        return Intervention(
            sample, not shift, True, tuple(replace(response, reference=reference) for response in varied)
        )

    def _has_doses(self, sample: Sample) -> bool:
        """Whether its one target varies far more than in the controls, as no reading noise would make it."""
        t, control = int(sample.targets.argmax()), self._control_of(sample)
        if not control or sample.targets.sum() > 1 or min(sample.rows, control.rows) < 2 or not control.varies[t]:
            return False
        ratio = sample.covariance[t, t] / control.covariance[t, t]
        return bool(ratio > DOSES and fdtrc(sample.rows - 1, control.rows - 1, ratio) < SURELY)

    def _idle_notes(self) -> Iterator[str]:
        idle = [
            intervention
            for intervention in self.interventions
            if not (intervention.sample.is_control or intervention.has_moved or intervention.is_randomised)
        ]
        causes = (
            "there are no controls, or no replicates, to compare with",
            "the targets neither moved nor clearly lost their causes",
        )
        for has_responses, cause in enumerate(causes):
            if names := [
                intervention.sample.name for intervention in idle if bool(intervention.responses) == has_responses
            ]:
                yield f"little is learnt from {', '.join(names)}: {cause}"

    def _keeps_a_cause(self, varied: Response, passive: Response) -> bool:
        """Whether the target varies as in the controls, and goes as it does there with a variable known to move it."""
        t, sample, control = varied.cause, varied.reference, passive.reference
        assert sample and control
        error = np.sqrt(2 / sample.rows + 2 / control.rows)
        if abs(np.log(sample.covariance[t, t] / control.covariance[t, t])) > Z * error:
            return False
        causes = np.zeros(len(self.names), dtype=bool)
        for response in self._plain_responses:
            causes |= response.causes & bool(
                response.measured[t] and not response.targets[t] and response.movements[t] > self._cut
            )
        return bool((causes & (varied.movements > 3) & (responses.gaps(varied, passive) < Z)).any())

    @cached_property
    def _plain_responses(self) -> list[Response]:
        """The responses of the experiments, each taken to have done just what it says."""
        return [
            response
            for sample, shift in self._shifts.items()
            for response in ([shift] if shift and self._has_moved(sample) else responses.slopes(sample, sample.targets))
        ]

    @property
    def is_partial(self) -> bool:
        """Whether some experiment hides a variable, or gives only its effects."""
        return bool(self.listed) or not all(sample.measured.all() for sample in self.samples)

    @cached_property
    def spread(self) -> Floats:
        """Each variable's standard deviation in the controls, or else wherever it is spared; NaN if that is unknown."""
        found = np.full(len(self.names), np.nan)
        for samples in [self.control] if self.control and self.control.rows >= FEW_ROWS else [], self.samples:
            squares, freedom = np.zeros((2, len(found)))
            for sample in samples:
                squares += sample.squares.diagonal() * sample.spared
                freedom += (sample.rows - 1) * sample.spared
            found = np.where(np.isnan(found) & (squares > 0), np.sqrt(squares / np.maximum(freedom, 1)), found)
        return found

    @property
    def largest_control(self) -> Sample | None:
        return max(
            (sample for sample in self.samples if sample.is_control), key=lambda sample: sample.rows, default=None
        )

    @cached_property
    def cleared(self) -> Mask:
        """The variables whose total effects some experiment shows."""
        shown = [intervention.cleared for intervention in self.interventions]
        shown += [response.causes for response in self.listed]
        return np.asarray(np.any([np.zeros(len(self.names), dtype=bool), *shown], axis=0))

    @property
    def widest(self) -> list[Mask]:
        """The largest sets of variables that some sample measures together."""
        sets = list({sample.measured.tobytes(): sample.measured for sample in self.samples}.values())
        return [measured for measured in sets if sum((other >= measured).all() for other in sets) == 1]

    def among(self, measured: Mask) -> list[Intervention]:
        """The interventions that measure these variables and target no other, narrowed to these variables."""
        usable = (
            intervention
            for intervention in self.interventions
            if (intervention.sample.measured >= measured).all() and (intervention.sample.targets <= measured).all()
        )
        return [replace(intervention, sample=intervention.sample.taking(measured)) for intervention in usable]
