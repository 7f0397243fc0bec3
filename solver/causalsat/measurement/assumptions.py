"""What `solve` assumes of a measurement model, and of the interventions on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from causalsat.core.errors import InputError
from causalsat.core.names import require_known
from causalsat_encodings.graphs.interventions import HARD, KINDS, SINGLE_HARD, Screen
from causalsat_encodings.measurement.definitions import PROPERTIES

Setting = bool | int | str
NAMES = (*PROPERTIES, "complete_targets", "interventions", "max_targets")


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 1


@dataclass(frozen=True)
class Assumptions:
    """The assumptions of a search. `stated` says of some properties that they hold, fail or are not assumed ("any").

    `knows_shifts` is set by evidence that has a control, or says what shifted.
    """

    stated: Mapping[str, Setting] = field(default_factory=dict)
    max_latents: int | None = None
    knows_shifts: bool = False

    def __post_init__(self) -> None:
        require_known("assumption", self.stated, NAMES)
        for name, value in self.stated.items():
            if name == "interventions":
                is_valid, wanted = value in KINDS, "hard, soft or either"
            elif name == "max_targets":
                is_valid, wanted = _is_count(value), "a whole number from 1"
            else:
                is_valid, wanted = isinstance(value, bool) or value == "any", "true, false or any"
            if not is_valid:
                raise InputError(f"the assumption {name} must be {wanted}, not {value!r}")
        if self.max_latents is not None and not _is_count(self.max_latents):
            raise InputError(f"max_latents must be a whole number from 1, not {self.max_latents!r}")

    def updated(self, stated: Mapping[str, Setting], max_latents: int | None = None) -> Assumptions:
        bound = self.max_latents if max_latents is None else max_latents
        return replace(self, stated={**self.stated, **stated}, max_latents=bound)

    def bare(self) -> Assumptions:
        """Only the interventions that are allowed, and visible separations if they are assumed."""
        kept: dict[str, Setting] = {"interventions": self.screen.kind, "max_targets": self.screen.max_targets}
        kept |= {"visible_separations": self.is_visible or "any", "complete_targets": False}
        return replace(self, stated={**dict.fromkeys(PROPERTIES, "any"), **kept}, max_latents=None)

    @property
    def complete_targets(self) -> bool:
        return self.stated.get("complete_targets", True) is True

    @property
    def screen(self) -> Screen:
        """The interventions that an environment may show."""
        kind, most = self.stated.get("interventions", HARD), self.stated.get("max_targets", 1)
        return Screen(str(kind), int(most), self.knows_shifts)

    @property
    def is_classic(self) -> bool:
        """Whether the setting is the paper's: hard interventions on single latents, seen only by their graphs."""
        return self.screen == SINGLE_HARD

    @property
    def rest_on_a_choice(self) -> bool:
        """Whether the model's properties are about one choice of targets, and not about all that show the graphs."""
        return not self.is_classic or (not self.complete_targets and "maximal" in self.properties)

    @property
    def cuts_each_latent(self) -> bool:
        return self.complete_targets and self.screen.kind == HARD

    @property
    def properties(self) -> dict[str, bool]:
        """The properties that are assumed to hold or to fail, defaults included."""
        settings: dict[str, Setting] = {"visible_separations": True}
        if self.complete_targets or not (self.is_classic or self.max_latents):
            settings["maximal"] = True
        if (settings | dict(self.stated)).get("maximal") is True:
            settings["distinct_children"] = "any" if self.cuts_each_latent else True
        elif not self.complete_targets:
            settings["subset_condition"] = True
        settings |= self.stated
        return {name: value for name in PROPERTIES if isinstance(value := settings.get(name), bool)}

    @property
    def is_visible(self) -> bool:
        return any(self.properties.get(name) for name in ("visible_separations", "maximal"))

    @property
    def latents_are_subsets(self) -> bool:
        """Whether each latent's children are a closed set of their own, of which the evidence allows only so many."""
        properties = self.properties
        are_distinct = (
            self.cuts_each_latent or properties.get("distinct_children") or properties.get("subset_condition")
        )
        return bool(properties.get("maximal") and are_distinct)

    @property
    def bound_is_implied(self) -> bool:
        """Whether the evidence itself limits the number of latents."""
        return self.latents_are_subsets or (self.cuts_each_latent and self.is_visible)

    def require_solvable(self) -> None:
        if self.bound_is_implied or self.max_latents is not None:
            return
        if self.cuts_each_latent or self.properties.get("maximal"):
            dropped, way_out = "visible_separations" if self.cuts_each_latent else "distinct_children", ""
        else:
            dropped = "hard interventions" if self.complete_targets else "complete_targets"
            way_out = "; or assume `maximal`"
        raise InputError(
            f"without {dropped} the evidence does not limit the number of latents; "
            f"give `max_latents` in the document, or --max-latents{way_out}"
        )

    def in_force(self) -> dict[str, Setting]:
        screen: dict[str, Setting] = {"interventions": self.screen.kind, "max_targets": self.screen.max_targets}
        always: dict[str, Setting] = {**self.properties, "complete_targets": self.complete_targets}
        return always if self.is_classic else always | screen
