"""The table of families, and the operations that each family supplies for its own classes.

The table names modules and imports none. So a command loads only the parts that it uses, and the layers below a part
never import it.
"""

from collections.abc import Callable, Mapping
from functools import singledispatch
from importlib import import_module
from typing import Any, Concatenate, Literal, NamedTuple, overload

Part = Literal["verbs", "reports", "pictures"]


class Family(NamedTuple):
    """A kind of model, with its classes in `package`. The other fields name the modules that supply its parts.

    `models` and `evidence` have a module for each kind of document, and `reports` one for each class of answer.
    """

    package: str
    models: Mapping[str, str] = {}
    evidence: Mapping[str, str] = {}
    verbs: str | None = None
    reports: Mapping[str, str] = {}
    pictures: str | None = None

    def module(self, part: Part, cls: type) -> str | None:
        """The module that supplies this part for a class, if the class is of this family."""
        modules = {"verbs": self.verbs, "reports": self.reports.get(cls.__name__), "pictures": self.pictures}
        return modules[part] if f"{cls.__module__}.".startswith(f"{self.package}.") else None


FAMILIES = [
    Family(
        "causalsat.measurement",
        models={"measurement-model": "causalsat.formats.measurement"},
        evidence={"clique-families": "causalsat.formats.measurement"},
        verbs="causalsat.api.families.measurement",
        reports={
            "MeasurementAnswer": "causalsat.report.measurement",
            "MeasurementCheck": "causalsat.report.measurement_check",
            "ScreenComparison": "causalsat.report.latent_designs",
            "LatentWhy": "causalsat.report.latent_reasons",
            "ScreenPlan": "causalsat.report.screen_plans",
        },
        pictures="causalsat.report.pictures.measurement",
    ),
    Family(
        "causalsat.dag",
        models={"dag": "causalsat.formats.dag"},
        verbs="causalsat.api.families.dag",
        reports=dict.fromkeys(["DagCheck", "Comparison"], "causalsat.report.dag"),
        pictures="causalsat.report.pictures.dag",
    ),
    Family(
        "causalsat.mixed",
        models={"linear-model": "causalsat.formats.linear"},
        evidence={"experiments": "causalsat.formats.experiments"},
        verbs="causalsat.api.families.mixed",
        reports={"LinearComparison": "causalsat.report.designs", "Plan": "causalsat.report.plans"},
        pictures="causalsat.report.pictures.linear",
    ),
    Family(
        "causalsat.effects",
        models={"discrete-model": "causalsat.formats.discrete"},
        verbs="causalsat.api.families.effects",
        reports={
            "Identification": "causalsat.report.effects",
            "EvidenceIdentification": "causalsat.report.uncertain_effects",
        },
        pictures="causalsat.report.pictures.effects",
    ),
    Family(
        "causalsat.linear",
        models={"linear-model": "causalsat.formats.linear"},
        verbs="causalsat.api.families.linear",
        reports={
            "LinearAnswer": "causalsat.report.linear",
            "Why": "causalsat.report.linear",
            "LinearCheck": "causalsat.report.designs",
            "LinearIdentification": "causalsat.report.linear_identification",
            "SettlingPlan": "causalsat.report.plans",
        },
        pictures="causalsat.report.pictures.linear",
    ),
]

# The same parts, for the classes that all families share.
_SHARED = [
    Family("causalsat.core", reports={"Document": "causalsat.report.documents"}, pictures="causalsat.report.pages"),
    Family(
        "causalsat.data",
        verbs="causalsat.api.families.studies",
        reports={
            "NearestFit": "causalsat.report.estimates",
            "LinearEstimate": "causalsat.report.inference",
            "EstimatedWhy": "causalsat.report.inference",
            "DataCheck": "causalsat.report.fit",
            "Samples": "causalsat.report.samples",
        },
        pictures="causalsat.report.pictures.estimates",
    ),
    Family(
        "causalsat.prover",
        reports={
            **dict.fromkeys(["Proof", "Proofs"], "causalsat.report.claims"),
            **dict.fromkeys(["Finding", "Findings"], "causalsat.report.findings"),
            **dict.fromkeys(["Weakening", "Weakenings"], "causalsat.report.weakenings"),
        },
        pictures="causalsat.report.pictures.counterexamples",
    ),
    Family("causalsat.certificates", reports={"Recheck": "causalsat.report.certificates"}),
]

type Default[**Arguments, Result] = Callable[Concatenate[Any, Arguments], Result]  # a version narrows the first


class Operation[**Arguments, Result]:
    """A function that goes by the class of its first argument, as under `functools.singledispatch`.

    Before it chooses, it imports the `part` of that class's family, which is where the versions are registered.
    """

    def __init__(self, part: Part, default: Default[Arguments, Result]) -> None:
        self._part, self._default, self._versions = part, default, singledispatch(default)
        self._loaded: set[type] = set()

    @overload
    def register[Value](  # type: ignore[overload-overlap]
        self, target: type[Value]
    ) -> Callable[
        [Callable[Concatenate[Value, Arguments], Result]], Callable[Concatenate[Value, Arguments], Result]
    ]: ...

    @overload
    def register[Value](
        self, target: Callable[Concatenate[Value, Arguments], Result]
    ) -> Callable[Concatenate[Value, Arguments], Result]: ...

    def register(self, target: Any) -> Any:
        """A decorator for the version of a class: the one given, or else that of the function's first parameter."""
        return self._versions.register(target)

    def _version(self, cls: type) -> Callable[..., Result]:
        if cls not in self._loaded:
            for base in cls.__mro__:
                for family in *FAMILIES, *_SHARED:
                    if module := family.module(self._part, base):
                        import_module(module)
            self._loaded.add(cls)
        return self._versions.dispatch(cls)

    def takes(self, value: object) -> bool:
        """Whether its class has a version other than the default."""
        return self._version(type(value)) is not self._default

    def __call__(self, value: object, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        return self._version(type(value))(value, *arguments, **options)


def operation[**Arguments, Result](part: Part) -> Callable[[Default[Arguments, Result]], Operation[Arguments, Result]]:
    """Make a function the default version of an operation."""
    return lambda default: Operation(part, default)
