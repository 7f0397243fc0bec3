"""The verbs that start from a model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, cast

from causalsat.api import families
from causalsat.api.arguments import Name, OneOrMore, type_checked
from causalsat.api.families import CheckOptions, ClassOptions, Design, Groups, SampleOptions
from causalsat.api.inputs import Limit, Source, design_of, load, load_model, taking
from causalsat.api.verbs import verb
from causalsat.core.errors import InputError
from causalsat.core.projectable import projected_out
from causalsat.core.reportable import Document
from causalsat.engine.budget import Budget, Progress
from causalsat.formats.files import Location, write_whole
from causalsat.formats.located import Located, Origin
from causalsat.formats.outputs import TABLE, reserve_output
from causalsat_encodings.graphs.interventions import KINDS, SINGLE_HARD, Screen

if TYPE_CHECKING:
    from causalsat.dag.checking import DagCheck
    from causalsat.dag.comparing import Comparison
    from causalsat.dag.members import Equivalence
    from causalsat.dag.model import Dag
    from causalsat.data.fit import DataCheck
    from causalsat.data.simulation import Samples
    from causalsat.data.testing import Test
    from causalsat.linear.checking import LinearCheck
    from causalsat.measurement.checking import MeasurementCheck
    from causalsat.measurement.comparing import ScreenComparison
    from causalsat.measurement.evidence import CliqueFamilies
    from causalsat.mixed.evidence import Experiments
    from causalsat.mixed.model import MixedGraph
    from causalsat.mixed.observing import LinearComparison

Kind = Literal["hard", "soft", "either"]


def _screen(kind: Kind, max_targets: int, shifts: bool) -> Screen:
    known = Located(kind, Origin("interventions")).word(KINDS, "kind of intervention")
    return Screen(known, Located(max_targets, Origin("max_targets")).whole(1), shifts)


def _designed(
    verb: str, source: Source, model: Document, listed: Experiments | None, screen: Screen
) -> tuple[Document, Design]:
    """The model as the interventions act on it, and their design; None if they are the default ones."""
    if listed is None and screen == SINGLE_HARD:
        return model, None
    if listed is not None and screen._replace(shifts=False) != SINGLE_HARD:
        raise InputError("--experiments lists the interventions, so it takes no --interventions or --max-targets")
    with taking(verb, source, model):
        return families.designed(model, listed, screen)


def _as_graph(verb: str, source: Source, model: Document) -> MixedGraph:
    with taking(verb, source, model):
        return families.as_graph(model)


def _check_fit(source: Source, model: Document, data: Source, level: float | None, budget: Budget) -> DataCheck:
    from causalsat.data.testing import DEFAULTS, Testing

    testing = DEFAULTS if level is None else Testing(level=level)
    with taking("check", data, evidence := load(data)):
        study = families.as_study(evidence)
        with taking("check", source, model):
            answer = families.check_fit(model, study, testing, budget)
    return answer.of_projection(model, study.with_known_targets().base.variables) if projected_out(model) else answer


@verb
def check(
    model: Source,
    *,
    data: Source | None = None,
    level: float | None = None,
    experiments: Source | None = None,
    interventions: Kind = "hard",
    max_targets: int = 1,
    shifts: bool = False,
    limit: Limit | None = None,
    equivalence: Equivalence = "isolated",
    require: Groups = (),
    forbid: Groups = (),
    tiers: Groups = (),
    knowledge: Location | None = None,
    count: bool = False,
    sample: int = 0,
    seed: int = 0,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> MeasurementCheck | DagCheck | LinearCheck | DataCheck:
    """Which definitions and assumptions hold of a model, with a witness for each that fails.

    Of a measurement model, up to `limit` smallest complete collections are listed (10 by default). Of a DAG, up to
    `limit` members of one of its classes (none by default), and `sample` more are drawn. `require`, `forbid` and
    `tiers` narrow that class, and `count` counts what is left. A linear or measurement model is checked under the
    interventions that `observe` would make with the same options.

    With `data`, it tests at `level` (0.01 by default) whether the model fits them. A timeout then raises StoppedError.
    """
    budget, value = Budget(timeout, progress), load_model(model)
    classes = ClassOptions(equivalence, require, forbid, tiers, knowledge, sample)
    screen = _screen(interventions, max_targets, shifts)
    has_design = experiments is not None or screen != SINGLE_HARD
    if data is not None:
        if has_design or limit or count or classes.are_given:
            raise InputError("with data, `check` tests the model's fit, and takes no option about classes or designs")
        return _check_fit(model, value, data, level, budget)
    if level is not None:
        raise InputError("a level is for a test, so it needs data")
    with taking("check", model, value):
        if has_design:
            classes.refuse_for(value)
    subject, design = _designed("check", model, value, design_of("check", experiments), screen)
    with taking("check", model, value):
        options = CheckOptions(design, limit, classes, count, seed)
        answer = families.check(subject, options, budget).with_model_notes(value.notes)
    return cast("MeasurementCheck | DagCheck | LinearCheck", answer)


@type_checked
def members(
    dag: Source, *, equivalence: Equivalence = "isolated", require: Groups = (), forbid: Groups = (), tiers: Groups = ()
) -> Iterator[Dag]:
    """The DAGs in a DAG's class that agree with the knowledge, each found when it is asked for."""
    with taking("members", dag, value := load_model(dag)):
        return families.members(value, ClassOptions(equivalence, require, forbid, tiers))


@type_checked
def separated(dag: Source, x: Name, y: Name, given: OneOrMore = (), *, target: Name | None = None) -> bool:
    """Whether `given` d-separates x from y in a DAG or a mixed graph, under an intervention on any target."""
    from causalsat.formats.variables import listed

    with taking("separated", dag, value := load_model(dag)):
        return families.separated(value, str(x), str(y), list(listed(given)), None if target is None else str(target))


@verb
def compare(
    first: Source,
    second: Source,
    *,
    experiments: Source | None = None,
    interventions: Kind = "hard",
    max_targets: int = 1,
    shifts: bool = False,
    timeout: float | None = None,
) -> Comparison | LinearComparison | ScreenComparison:
    """Whether interventions, chosen as for `observe`, can tell two models apart. A timeout raises StoppedError."""
    budget, a, b = Budget(timeout), load_model(first), load_model(second)
    notes = [f"{side} model: {note}" for side, model in (("first", a), ("second", b)) for note in model.notes]
    listed, screen = design_of("compare", experiments), _screen(interventions, max_targets, shifts)
    if a.kind != b.kind and "measurement-model" in (a.kind, b.kind):
        raise families.different_kinds(a, b)
    a, design = _designed("compare", first, a, listed, screen)
    b, _ = _designed("compare", second, b, listed, screen)
    if "linear-model" in (a.kind, b.kind):
        a, b = _as_graph("compare", first, a), _as_graph("compare", second, b)
    if a.kind != b.kind:
        raise families.different_kinds(a, b)
    answer = families.compare(a, b, design, budget).with_model_notes(notes)
    return cast("Comparison | LinearComparison | ScreenComparison", answer)


@verb
def observe(
    model: Source,
    *,
    experiments: Source | None = None,
    interventions: Kind = "hard",
    max_targets: int = 1,
    shifts: bool = False,
    max_given: int | None = None,
    test: str | Test | None = None,
    level: float = 0.01,
    timeout: float | None = None,
) -> CliqueFamilies | Experiments:
    """The evidence that a model would give. Part of it would mislead, so a timeout raises StoppedError.

    The model is put through `experiments`, or else through all `interventions` of a kind on up to `max_targets` nodes.
    With `shifts`, a measurement model also shows which variables shift. A graph's statements have up to `max_given`
    given variables. Tables give weighted statements.
    """
    budget, value = Budget(timeout), load(model)
    screen = _screen(interventions, max_targets, shifts)
    if value.is_soft and experiments is None and screen == SINGLE_HARD:
        from causalsat.data.testing import Testing

        return cast("CliqueFamilies | Experiments", families.tested(value, Testing(test, level, max_given), budget))
    most = None if max_given is None else Located(max_given, Origin("max_given")).whole(0)
    subject, design = _designed("observe", model, value, design_of("observe", experiments), screen)
    with taking("observe", model, value):
        evidence = families.observe(subject, design, most, budget)
    if projected_out(value):
        evidence = replace(cast("Experiments", evidence), notes=(*value.notes, *evidence.notes))
    return cast("CliqueFamilies | Experiments", evidence)


@verb
def simulate(
    model: Source,
    *,
    rows: int = 1000,
    equations: Literal["linear", "quadratic"] = "linear",
    experiments: Source | None = None,
    interventions: Kind = "hard",
    max_targets: int = 1,
    shifts: bool = False,
    seed: int = 0,
    out: Location | None = None,
    timeout: float | None = None,
) -> Samples:
    """Samples from a model: so many `rows` under each intervention that `observe` would make with these options.

    They are saved to `out` as CSV.
    """
    from causalsat.data.simulation import EQUATIONS

    budget, value = Budget(timeout), load_model(model)
    reserve_output(out, "the samples", TABLE)
    Located(equations, Origin()).word(EQUATIONS, "equations")
    screen = _screen(interventions, max_targets, shifts)
    subject, design = _designed("simulate", model, value, design_of("simulate", experiments), screen)
    with taking("simulate", model, value):
        options = SampleOptions(design, rows, equations, abs(seed))
        samples = replace(families.simulate(subject, options, budget), notes=value.notes)
    if out is not None:
        write_whole(out, f"{samples}\n")
    return samples
