"""Making a certificate from a finished search, and checking one."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from causalsat.certificates.bundle import Bundle, DamagedError, Part, read_bundle, write_bundle
from causalsat.certificates.checker import InvalidProofError, check, clauses_of
from causalsat.certificates.problems import (
    ENCODING,
    NewSpace,
    Problem,
    document_from_data,
    problem_of,
    subject_from_data,
)
from causalsat.core.errors import UnsoundError, confirm
from causalsat.core.reportable import Document, Reportable
from causalsat.engine.budget import Budget
from causalsat.engine.execution import spread
from causalsat.engine.proofs import Lemmas, Trace, dimacs, final_formula, refutation
from causalsat.formats.documents import to_data
from causalsat.formats.files import Location
from causalsat.prover.claim import Claim

Validity = Literal["valid", "rejected", "proof-only", "unknown"]
_NONSENSE = ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, StopIteration


def _refuted(models: Sequence[Document], part: tuple[NewSpace, Lemmas], budget: Budget) -> Part:
    space, lemmas = part
    formula = final_formula(space(budget), lemmas, models)
    confirm(proof := refutation(formula, budget), "the formula of a finished search has a model")
    return Part(lemmas, dimacs(formula), proof)


def certify(subject: Claim | Document, trace: Trace, location: Location, budget: Budget) -> None:
    """Each part is solved again for its proof, on the workers if there are any."""
    problem = problem_of(subject)
    budget.report("writing the certificate")
    stated = list(zip(problem.spaces(), trace.lemmas, strict=True))
    parts = [part for _, part in sorted(spread(partial(_refuted, trace.models), stated, budget))]
    verdict, count = problem.conclusion(trace.models, budget)
    write_bundle(Bundle(ENCODING, verdict, problem.to_data(), list(map(to_data, trace.models)), count, parts), location)


@dataclass(frozen=True)
class Recheck(Reportable):
    """`certified` is the verdict that the certificate states of its `subject`, a claim or some evidence.

    "proof-only" means that the proofs refute the formulas, but that another version of the encoding made those, so
    they could not be derived again from the subject. Nothing in scope meets the premises in `unmet`.
    """

    verdict: Validity
    reason: str | None = None
    subject: Claim | Document | None = None
    certified: str | None = None
    count: int | None = None
    unmet: tuple[str, ...] = ()
    stopped: str | None = None


def _reason(error: Exception) -> str:
    return error.what if isinstance(error, UnsoundError) else f"its problem, models or lemmas make no sense: {error}"


def _fault_in_derivation(bundle: Bundle, problem: Problem, budget: Budget) -> str | None:
    """None if the subject encodes to these formulas today, whichever version of the encoding made them."""
    parts = iter(bundle.parts)
    try:
        models = list(map(document_from_data, bundle.models))
        for number, space in enumerate(problem.spaces(), 1):
            if (part := next(parts, None)) is None:
                return f"part {number} of the scope has no proof"
            if dimacs(final_formula(space(budget), part.lemmas, models)).split() != part.formula.split():
                return f"formula {number} is not what this problem and these models encode to"
        if problem.conclusion(models, budget) != (bundle.verdict, bundle.count):
            return "the verdict or the count does not follow from the models listed"
    except (UnsoundError, *_NONSENSE) as error:
        return _reason(error)
    return "there are more formulas than the problem has parts" if next(parts, None) else None


def _check_proof(part: Part, budget: Budget) -> None:
    """Where no proof was read, the formula is solved again, and that proof is checked."""
    formula, proof = list(budget.take(clauses_of(part.formula), None)), part.proof
    if proof is None:
        # The solver's memory grows with the largest variable, so that must be in proportion to the text.
        if any(abs(literal) > 2**20 + len(part.formula) for clause in formula for literal in clause):
            raise InvalidProofError("its formula has a variable far beyond the others")
        if (proof := refutation(list(map(sorted, formula)), budget)) is None:
            raise InvalidProofError("its formula has a model")
    check(formula, budget.take(io.BytesIO(proof), None))


def _fault_in_proofs(bundle: Bundle, budget: Budget) -> str | None:
    for number, part in enumerate(bundle.parts, 1):
        budget.report(f"checking proof {number} of {len(bundle.parts)}")
        try:
            _check_proof(part, budget)
        except InvalidProofError as fault:
            return f"proof {number} is not valid: {fault}"
    return None if bundle.parts else "it holds no proof"


def recheck(location: Location, budget: Budget) -> Recheck:
    try:
        bundle = read_bundle(location)
    except DamagedError as error:
        return Recheck("rejected", str(error))
    with budget.guard():
        try:
            problem = problem_of(subject := subject_from_data(bundle.problem, bundle.version))
        except (UnsoundError, *_NONSENSE) as error:
            return Recheck("rejected", _reason(error))
        is_current = bundle.encoding == ENCODING
        fault = _fault_in_derivation(bundle, problem, budget)
        if found := (is_current and fault) or _fault_in_proofs(bundle, budget):
            return Recheck("rejected", found)
        unmet = () if fault else problem.unmet_premises(budget)
        return Recheck("proof-only" if fault else "valid", None, subject, bundle.verdict, bundle.count, unmet)
    return Recheck("unknown", stopped=budget.stopped)
