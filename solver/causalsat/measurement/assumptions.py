"""What `solve` assumes of a measurement model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from causalsat.core.errors import InputError
from causalsat.core.names import require_known
from causalsat_encodings.measurement.definitions import PROPERTIES

Setting = bool | Literal["any"]
NAMES = (*PROPERTIES, "complete_targets")


@dataclass(frozen=True)
class Assumptions:
    """The assumptions of a search. `stated` says of some properties that they hold, fail or are not assumed ("any")."""

    stated: Mapping[str, Setting] = field(default_factory=dict)
    max_latents: int | None = None

    def __post_init__(self) -> None:
        require_known("assumption", self.stated, NAMES)
        for name, value in self.stated.items():
            if not isinstance(value, bool) and value != "any":
                raise InputError(f"the assumption {name} must be true, false or any, not {value!r}")
        if self.max_latents is not None and not (isinstance(self.max_latents, int) and self.max_latents >= 1):
            raise InputError(f"max_latents must be a whole number from 1, not {self.max_latents!r}")

    def updated(self, stated: Mapping[str, Setting], max_latents: int | None = None) -> Assumptions:
        bound = self.max_latents if max_latents is None else max_latents
        return replace(self, stated={**self.stated, **stated}, max_latents=bound)

    @property
    def complete_targets(self) -> bool:
        return self.stated.get("complete_targets", True) is True

    @property
    def properties(self) -> dict[str, bool]:
        """The properties that are assumed to hold or to fail, defaults included."""
        default = "maximal" if self.complete_targets else "subset_condition"
        settings: dict[str, Setting] = {"visible_separations": True, default: True, **self.stated}
        return {name: value for name in PROPERTIES if isinstance(value := settings.get(name), bool)}

    @property
    def bound_is_implied(self) -> bool:
        """Whether the evidence itself limits the number of latents."""
        properties = self.properties
        return self.complete_targets and any(properties.get(name) for name in ("visible_separations", "maximal"))

    def require_solvable(self) -> None:
        if not self.complete_targets and "maximal" in self.properties:
            raise InputError("`maximal` is defined only under complete targets; remove it, or set it to `any`")
        if not self.bound_is_implied and self.max_latents is None:
            dropped = "visible_separations" if self.complete_targets else "complete_targets"
            raise InputError(
                f"without {dropped} the evidence does not limit the number of latents; "
                "give `max_latents` in the document, or --max-latents"
            )

    def in_force(self) -> dict[str, bool]:
        return {**self.properties, "complete_targets": self.complete_targets}
