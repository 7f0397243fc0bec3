"""A checker for causal identifiability, built on SAT and SMT. Each command is a function of the same name here."""

from importlib import import_module
from typing import TYPE_CHECKING

from causalsat.api.claims import audit, find, prove, recheck, weaken
from causalsat.api.effects import identify
from causalsat.api.evidence import models, plan, solve, why
from causalsat.api.exports import convert, draw, save_report
from causalsat.api.inputs import load
from causalsat.api.models import check, compare, members, observe, separated, simulate
from causalsat.core.errors import InputError
from causalsat.engine.budget import StoppedError

if TYPE_CHECKING:
    from causalsat.certificates.certifying import Recheck as Recheck
    from causalsat.dag.checking import DagCheck as DagCheck
    from causalsat.dag.comparing import Comparison as Comparison
    from causalsat.dag.model import Dag as Dag
    from causalsat.data.estimate import Estimate as Estimate
    from causalsat.data.fit import DataCheck as DataCheck
    from causalsat.data.simulation import Samples as Samples
    from causalsat.effects.discrete import DiscreteModel as DiscreteModel
    from causalsat.effects.identifying import Identification as Identification
    from causalsat.effects.uncertain import EvidenceIdentification as EvidenceIdentification
    from causalsat.linear.checking import LinearCheck as LinearCheck
    from causalsat.linear.identification import LinearIdentification as LinearIdentification
    from causalsat.linear.inquiry import Why as Why
    from causalsat.linear.model import LinearModel as LinearModel
    from causalsat.linear.planning import SettlingPlan as SettlingPlan
    from causalsat.linear.solving import LinearAnswer as LinearAnswer
    from causalsat.measurement.checking import MeasurementCheck as MeasurementCheck
    from causalsat.measurement.comparing import ScreenComparison as ScreenComparison
    from causalsat.measurement.evidence import CliqueFamilies as CliqueFamilies
    from causalsat.measurement.model import MeasurementModel as MeasurementModel
    from causalsat.measurement.planning import ScreenPlan as ScreenPlan
    from causalsat.measurement.reasons import LatentWhy as LatentWhy
    from causalsat.measurement.solving import MeasurementAnswer as MeasurementAnswer
    from causalsat.mixed.evidence import Experiments as Experiments
    from causalsat.mixed.model import MixedGraph as MixedGraph
    from causalsat.mixed.observing import LinearComparison as LinearComparison
    from causalsat.mixed.planning import Plan as Plan
    from causalsat.prover.finding import Finding as Finding
    from causalsat.prover.finding import Findings as Findings
    from causalsat.prover.proving import Proof as Proof
    from causalsat.prover.proving import Proofs as Proofs
    from causalsat.prover.weakening import Weakening as Weakening
    from causalsat.prover.weakening import Weakenings as Weakenings

__all__ = [
    "InputError",
    "StoppedError",
    "audit",
    "check",
    "compare",
    "convert",
    "draw",
    "find",
    "identify",
    "load",
    "members",
    "models",
    "observe",
    "plan",
    "prove",
    "recheck",
    "save_report",
    "separated",
    "simulate",
    "solve",
    "weaken",
    "why",
]

# Classes are imported on first use, which keeps the start of every command short.
_HOMES = {
    "CliqueFamilies": "causalsat.measurement.evidence",
    "Comparison": "causalsat.dag.comparing",
    "Dag": "causalsat.dag.model",
    "DagCheck": "causalsat.dag.checking",
    "DataCheck": "causalsat.data.fit",
    "DiscreteModel": "causalsat.effects.discrete",
    "Estimate": "causalsat.data.estimate",
    "EvidenceIdentification": "causalsat.effects.uncertain",
    "Experiments": "causalsat.mixed.evidence",
    "Finding": "causalsat.prover.finding",
    "Findings": "causalsat.prover.finding",
    "Identification": "causalsat.effects.identifying",
    "LinearAnswer": "causalsat.linear.solving",
    "LatentWhy": "causalsat.measurement.reasons",
    "LinearCheck": "causalsat.linear.checking",
    "LinearComparison": "causalsat.mixed.observing",
    "LinearIdentification": "causalsat.linear.identification",
    "LinearModel": "causalsat.linear.model",
    "MeasurementAnswer": "causalsat.measurement.solving",
    "MeasurementCheck": "causalsat.measurement.checking",
    "MeasurementModel": "causalsat.measurement.model",
    "MixedGraph": "causalsat.mixed.model",
    "Plan": "causalsat.mixed.planning",
    "ScreenPlan": "causalsat.measurement.planning",
    "SettlingPlan": "causalsat.linear.planning",
    "Proof": "causalsat.prover.proving",
    "Proofs": "causalsat.prover.proving",
    "Recheck": "causalsat.certificates.certifying",
    "ScreenComparison": "causalsat.measurement.comparing",
    "Samples": "causalsat.data.simulation",
    "Weakening": "causalsat.prover.weakening",
    "Weakenings": "causalsat.prover.weakening",
    "Why": "causalsat.linear.inquiry",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'causalsat' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
