"""What a plan starts from where the evidence may be wrong: an estimate, and the experiments that worked."""

from dataclasses import replace
from math import isfinite

import numpy as np

from causalsat.data.estimating import NearestGraphFit
from causalsat.data.estimation.answer import EstimatedFinding, LinearEstimate
from causalsat.data.estimation.interventions import Data
from causalsat.data.study import LinearStudy
from causalsat.linear.determining import shown_by
from causalsat.linear.inquiry import EdgeFinding, unknown_finding
from causalsat.linear.planning import Standing
from causalsat.mixed.evidence import Experiment, Experiments
from causalsat.mixed.options import Design
from causalsat_encodings.boolean.bitsets import bitset_of
from causalsat_encodings.mixed.graphs import possible_edges, possible_totals

REJECTED = "the data reject the model, so the estimate that this plan starts from may be wrong"


def without_failures(study: LinearStudy) -> Experiments:
    """The study's experiments, less those whose targets neither moved nor lost their causes."""
    data = Data(study.base, study.tables)

    def worked(experiment: Experiment) -> bool:
        became = data.became(experiment)
        return not became or became.sample.is_control or became.has_moved or became.is_randomised

    return replace(data.evidence, experiments=tuple(filter(worked, data.evidence.experiments)))


def _shown(data: Data) -> tuple[list[Design], list[Design]]:
    """The experiments that show all their effects, and those that show their covariances."""
    effects, covariances = [], []
    for experiment in data.evidence.experiments:
        if not (became := data.became(experiment)):
            listed, _ = shown_by(experiment)
            effects += listed
        elif (became.cleared == became.sample.targets).all():
            design = (
                experiment.intervened,
                experiment.observed & bitset_of(np.flatnonzero(became.sample.measured).tolist()),
            )
            effects.append(design)
            covariances += [design] * (became.is_randomised or became.sample.is_control)
    return effects, covariances


def _with_value(finding: EdgeFinding) -> EdgeFinding:
    """The finding, as determined if it is absent, or present with a bounded estimate."""
    interval = finding.estimate if isinstance(finding, EstimatedFinding) else None
    is_estimated = finding.status == "present" and interval is not None and isfinite(interval.error)
    return replace(finding, determined=finding.status == "absent" or is_estimated)


def standing_of(study: LinearStudy, estimate: LinearEstimate | NearestGraphFit) -> Standing:
    data, size = Data(study.base, study.tables), len(study.base.variables)
    edges, totals = possible_edges(size), possible_totals(size)
    findings = {feature: unknown_finding(study.base, feature) for feature in edges + totals}
    for features, found in (edges, estimate.edges), (totals, estimate.total_effects):
        findings |= zip(features, map(_with_value, found))
    effects, covariances = _shown(data)
    return Standing(
        findings,
        tuple(effects),
        tuple(covariances),
        is_inconsistent=estimate.verdict == "inconsistent",
        estimated=True,
        notes=(*data.notes, *[REJECTED] * estimate.test_of_fit.is_rejected),
        stopped=estimate.stopped,
    )
