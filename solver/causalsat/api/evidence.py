"""The verbs that start from evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, cast

from causalsat.api import families
from causalsat.api.arguments import Name, type_checked
from causalsat.api.claims import certified
from causalsat.api.families import EdgeQuestion, Overrides, PlanOptions
from causalsat.api.inputs import Assume, Limit, Source, as_assumptions, as_limit, load, taking
from causalsat.api.running import running
from causalsat.api.verbs import verb
from causalsat.core.errors import InputError
from causalsat.core.reportable import Document
from causalsat.engine.budget import Budget, Progress
from causalsat.formats.files import Location
from causalsat.formats.located import Located, Origin
from causalsat.formats.outputs import CERTIFICATE, reserve_output
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, TOTAL

if TYPE_CHECKING:
    from causalsat.data.estimate import Estimate
    from causalsat.data.testing import Test
    from causalsat.linear.inquiry import Why
    from causalsat.linear.solving import LinearAnswer
    from causalsat.measurement.model import MeasurementModel
    from causalsat.measurement.planning import ScreenPlan
    from causalsat.measurement.reasons import LatentWhy
    from causalsat.measurement.solving import MeasurementAnswer
    from causalsat.mixed.model import MixedGraph
    from causalsat.mixed.planning import Plan


def _evidence(command: str, source: Source, overrides: Overrides) -> Document:
    with taking(command, source, evidence := load(source)):
        return families.assuming(evidence, overrides)


@verb
def solve(
    evidence: Source,
    *,
    assume: Assume = None,
    max_latents: int | None = None,
    knowledge: Location | None = None,
    limit: Limit = 10,
    count: bool = False,
    sample: int = 0,
    certificate: Location | None = None,
    test: str | Test | None = None,
    level: float = 0.01,
    negligible: float = 0.2,
    max_given: int | None = None,
    penalty: float | None = None,
    effort: float = 1,
    margins: bool = False,
    bootstrap: int = 0,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> MeasurementAnswer | LinearAnswer | Estimate:
    """Which models fit the evidence, whether exactly one does, and what all of them share.

    `assume` and `max_latents` override the document's. Up to `limit` models are listed, and with `count` all are
    counted, with the share of them that has each edge. `sample` also draws so many uniformly, by the `seed`. A proof
    that there are no others is written to `certificate`.

    Tables give an estimate: an edge is present if a test at `level` says so, and absent if its size is shown to be
    `negligible`. They are resampled `bootstrap` times. Weighted statements give the nearest fit that so much `effort`
    finds, with a `penalty` for each latent. So do tables of experiments, if `test` or `max_given` is given.

    Long counts and lists, and resamples, are spread over `jobs` or a Dask `scheduler`. The first keep a `checkpoint`.

    A timeout or Ctrl-C does not raise: the answer holds what was established, and `stopped` says why.
    """
    budget = Budget(timeout, progress)
    reserve_output(certificate, "the certificate", CERTIFICATE)
    subject = _evidence("solve", evidence, Overrides(as_assumptions(assume), max_latents, knowledge))
    if type(sample) is not int or sample < 0:
        raise InputError(f"the number of samples cannot be {sample!r}")
    if subject.is_soft:
        from causalsat.data.estimate import EstimateOptions
        from causalsat.data.testing import Testing

        if checkpoint is not None:
            raise InputError("only counts, lists and proofs have a checkpoint; an estimate has none")
        if sample:
            raise InputError("--sample needs exact evidence; data and weights give a best fit, not all that fit")
        if not 0 < effort < inf or bootstrap < 0:
            raise InputError("the effort must be positive, and the number of resamples cannot be negative")
        testing = Testing(test, level, max_given, negligible)
        options = EstimateOptions(testing, penalty, effort, bootstrap, seed, as_limit(limit), count, margins)
        with running(jobs, scheduler, None, list, may_split=certificate is None):
            return families.estimate(subject, options, budget)
    if test or max_given is not None or penalty is not None or bootstrap or margins:
        raise InputError("this evidence is exact, so there is nothing to test, to weigh or to resample")
    count = count or sample > 0 or certificate is not None
    if checkpoint is not None and certificate is not None:
        raise InputError("a certificate of all models comes from one unbroken search, so it cannot have a checkpoint")
    with running(jobs, scheduler, checkpoint, subject.to_json, may_split=certificate is None):
        answer = families.solve(subject, budget, limit=as_limit(limit), count=count, sample=sample, seed=seed)
    return certified(cast("MeasurementAnswer | LinearAnswer", answer), subject, certificate, budget)


@type_checked
def models(
    evidence: Source, *, assume: Assume = None, max_latents: int | None = None
) -> Iterator[MeasurementModel | MixedGraph]:
    """Every model that fits the evidence, each found when it is asked for. Of linear models, one for each graph."""
    if (subject := _evidence("solve", evidence, Overrides(as_assumptions(assume), max_latents))).is_soft:
        raise InputError("`models` needs exact evidence; `solve` lists the models that fit data best")
    return cast("Iterator[MeasurementModel | MixedGraph]", families.models(subject, Budget()))


@verb
def why(
    evidence: Source,
    cause: Name,
    effect: Name | None = None,
    *,
    confounded: bool = False,
    assume: Assume = None,
    max_latents: int | None = None,
    knowledge: Location | None = None,
    certificate: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Why | LatentWhy:
    """Why an edge is settled, by a minimal set of statements; or that it is open, by two models that disagree.

    On data it gives the estimate that settles the edge; on weighted statements, those that the best fit keeps.

    On clique families `cause` is a latent, by the name that `solve` gives it or by its children, as in "X1,X2". The
    `effect` is a latent or an observed variable; without one, the question is about the latent itself.

    The certificate proves that the evidence is inconsistent with the opposite of what is settled.
    """
    budget = Budget(timeout, progress)
    reserve_output(certificate, "the certificate", CERTIFICATE)
    with taking("why", evidence, subject := load(evidence)):
        if knowledge or families.why.takes(subject):
            subject = families.assuming(subject, Overrides(as_assumptions(assume), max_latents, knowledge))
        question = EdgeQuestion(str(cause), None if effect is None else str(effect), confounded)
        return families.why(subject, question, certificate, budget)


@verb
def plan(
    evidence: Source,
    *,
    edge: Sequence[str] | None = None,
    confounded: Sequence[str] | None = None,
    effect: Sequence[str] | None = None,
    values: bool = False,
    pairs: bool = False,
    budget: float | Fraction | str | None = None,
    max_intervened: int | None = None,
    max_observed: int | None = None,
    intervention: str | None = None,
    assume: Assume = None,
    max_latents: int | None = None,
    knowledge: Location | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Plan | ScreenPlan:
    """The cheapest further experiments that settle what is open, among those that the key `plan` allows.

    The target is an `edge`, a `confounded` pair or a total `effect`, each as two names, or else every open edge. It is
    settled once it is present or absent, or with `values` once its number is known. With `pairs` the plan completes the
    pair condition instead. The answer says whether a plan costs at most the `budget`.

    On clique families it names latents to hit, and what each outcome would settle. An `edge` then joins two latents,
    and the `intervention` is hard, soft or either; by default, as is assumed of those made so far.
    """
    limits, stated = Budget(timeout, progress), {"max_intervened": max_intervened, "max_observed": max_observed}
    bounds = {key: Located(most, Origin(key)).whole(1) for key, most in stated.items() if most is not None}
    most = None if budget is None else Located(budget, Origin("budget")).rational(least=0)
    targets = [pair for pair in ((DIRECTED, edge), (CONFOUNDED, confounded), (TOTAL, effect)) if pair[1] is not None]
    if len(targets) + pairs > 1:
        raise InputError("a plan has one goal: give at most one of --edge, --confounded, --effect and --pairs")
    if pairs and values:
        raise InputError("--values does not go with --pairs, which looks at no results")
    with taking("plan", evidence, subject := load(evidence)):
        if families.plan.takes(subject):
            subject = families.assuming(subject, Overrides(as_assumptions(assume), max_latents, knowledge))
        if subject.kind == "experiments" and intervention is not None:
            raise InputError("--intervention is only for clique families")
        if subject.kind == "clique-families" and most is not None:
            raise InputError("--budget is only for experiments; an intervention on a latent has no cost")
        answer = families.plan(
            subject, PlanOptions(bounds, next(iter(targets), None), values, pairs, intervention), limits
        )
        return answer if most is None else replace(cast("Plan", answer), budget=most)
