"""What `identify` is asked: an effect, and the data from which it is to be found."""

from dataclasses import dataclass

from causalsat.core.names import Names
from causalsat.effects.formulas import Formula, Probability, alone
from causalsat.effects.notation import Latex, Text
from causalsat.mixed.evidence import Experiment
from causalsat_encodings.boolean.bitsets import first


@dataclass(frozen=True)
class Question:
    """The `experiments` give the data, each a whole distribution. One at least is passive, and those come first.

    If some variables are `selected`, there is one passive experiment, of the units in which each of those is 1.
    """

    names: Names
    effect: Probability
    experiments: tuple[Experiment, ...]
    selected: int = 0

    @property
    def observed_with_effect(self) -> list[int]:
        """The sets that passive data show, and that hold the variables of the effect. An adjustment set lies in one."""
        return [e.observed for e in self.experiments if not e.intervened and not self.effect.free & ~e.observed]

    @property
    def targets(self) -> list[int]:
        return list(dict.fromkeys(experiment.intervened for experiment in self.experiments))

    @property
    def hides_nothing(self) -> bool:
        """Whether each set of targets has an experiment that measures all variables."""
        whole = {e.intervened for e in self.experiments if e.measured == first(len(self.names))}
        return whole.issuperset(self.targets)

    def shows(self, p: Probability) -> bool:
        """Whether the data hold this probability."""
        return any(p.do == e.intervened and not p.free & ~e.measured for e in self.experiments)

    def text(self, formula: Formula) -> str:
        return Text(self.names, self.effect.do)(formula, self.effect.free)

    def latex(self, formula: Formula) -> str:
        return Latex(self.names, self.effect.do)(formula, self.effect.free)

    def __str__(self) -> str:
        return self.text(alone(self.effect))
