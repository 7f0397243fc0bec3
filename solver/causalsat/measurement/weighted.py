"""Evidence about a measurement model that may be wrong: for each environment, weighted statements on pairs."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from statistics import median
from typing import NamedTuple

from causalsat.core.names import Names
from causalsat.core.reportable import Document
from causalsat.measurement.assumptions import Assumptions, Setting


class Pair(NamedTuple):
    """The statement that x < y are dependent, or independent. With a weight of infinity it cannot be overruled."""

    x: int
    y: int
    dependent: bool
    weight: Fraction | float


class WeightedEnvironment(NamedTuple):
    """The statements about one environment. Nothing is known of a pair that is not listed.

    `control` and `shifted` are as in an `ExactEnvironment`, and cannot be overruled.
    """

    pairs: tuple[Pair, ...]
    name: str
    control: bool = False
    shifted: int | None = None

    @property
    def place(self) -> tuple[tuple[Pair, ...], str, bool, int]:
        """Where it stands among others, whose order means nothing."""
        return self.pairs, self.name, self.control, -1 if self.shifted is None else self.shifted


@dataclass(frozen=True)
class WeightedFamilies(Document):
    """Environments of weighted statements. `penalty` is the cost of each latent."""

    kind = "clique-families"
    observed: Names
    environments: tuple[WeightedEnvironment, ...]
    assumptions: Assumptions = field(default_factory=Assumptions)
    penalty: Fraction | None = None
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "environments", tuple(sorted(self.environments, key=lambda own: own.place)))
        knows_shifts = any(own.control or own.shifted is not None for own in self.environments)
        object.__setattr__(self, "assumptions", replace(self.assumptions, knows_shifts=knows_shifts))

    @property
    def is_soft(self) -> bool:
        return True

    @property
    def assumed(self) -> dict[str, Setting]:
        return self.assumptions.in_force()

    @property
    def penalty_per_latent(self) -> Fraction:
        """The cost of a latent. By default it is half the weight of a typical independence.

        Then no latent is added for a stray edge, yet no false edge is accepted to save a latent.
        """
        if self.penalty is not None:
            return self.penalty
        pairs = [(pair.dependent, pair.weight) for environment in self.environments for pair in environment.pairs]
        soft = [(dependent, weight) for dependent, weight in pairs if isinstance(weight, Fraction)]
        return median([w for dependent, w in soft if not dependent] or [w / 4 for _, w in soft] or [Fraction(2)]) / 2
