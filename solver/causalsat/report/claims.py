"""The answers of `prove` and `audit`."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from causalsat.core.reportable import Json, json_of, lines_of
from causalsat.core.sections import Block
from causalsat.formats.documents import to_data
from causalsat.prover.proving import Proof, Proofs
from causalsat.report import linear
from causalsat.report.examples import (
    COMPACT_LEGEND,
    claim_json,
    claim_lines,
    compact,
    example_json,
    example_lines,
    scope_json,
    size_text,
    unmet_lines,
    wrapped,
)
from causalsat.report.prose import certificate_lines, cut_short, section, table
from causalsat_encodings.graphs.interventions import SINGLE_HARD

HEADLINES = {
    "holds": "Holds: there is no counterexample in this scope.",
    "refuted": "Refuted: here is a smallest counterexample.",
    "vacuous": "Vacuous: nothing in this scope meets the assumptions.",
    "unknown": "Unknown: no counterexample was found, but the search did not finish.",
}


def _rests_on_z3(proof: Proof) -> bool:
    return proof.claim.is_real and proof.verdict in ("holds", "vacuous")


@lines_of.register
def proof_lines(proof: Proof) -> Iterator[Block]:
    claim = proof.claim
    yield HEADLINES[proof.verdict] if proof.smallest else "Refuted: here is a counterexample. A smaller one may exist."
    yield from [linear.ON_Z3] * _rests_on_z3(proof)
    yield from cut_short(proof.stopped)
    if proof.verdict == "unknown" and proof.searched:
        yield f"There is no counterexample with at most {size_text(claim, proof.searched)}."
    yield from unmet_lines(proof.unmet)
    yield from section(
        "Not decided whether anything meets", (line for text in proof.perhaps_unmet for line in wrapped(text))
    )
    for number, example in enumerate(proof.counterexamples, 1):
        title = f"Counterexample {number}" if len(proof.counterexamples) > 1 else "Counterexample"
        yield from example_lines(claim, example, title, "The conclusion fails where")
    yield from claim_lines(claim)
    if proof.unneeded is not None:
        yield from section("In this scope it also holds without all of these", map(claim.text, proof.unneeded))
        yield from () if proof.unneeded or proof.perhaps_unneeded else ("", "Every assumption is needed.")
        yield from section("Not decided whether needed", map(claim.text, proof.perhaps_unneeded))
    yield from certificate_lines(proof.certificate)


@json_of.register
def proof_json(proof: Proof) -> Json:
    claim = proof.claim
    return {
        "id": claim.name,
        "verdict": proof.verdict,
        "summary": claim.summary,
        **claim_json(claim),
        "searched": proof.searched,
        "smallest": proof.smallest,
        "rests_on_z3": _rests_on_z3(proof),
        "counterexample": list(map(to_data, proof.counterexample)),
        "counterexamples": list(map(example_json, proof.counterexamples)),
        "example": proof.example and list(map(to_data, proof.example)),
        "unmet_premises": list(proof.unmet),
        "perhaps_unmet_premises": list(proof.perhaps_unmet),
        "unneeded": None if proof.unneeded is None else list(map(claim.text, proof.unneeded)),
        "perhaps_unneeded": list(map(claim.text, proof.perhaps_unneeded)),
        "source": claim.source or None,
        "departure": claim.departure and {"formula": claim.departure.formula, "note": claim.departure.note},
        "certificate": proof.certificate,
        "stopped": proof.stopped,
    }


def _audit_row(proof: Proof) -> tuple[str, ...]:
    scope = proof.claim.scope
    bounds = [
        str(bound) for key, bound in scope_json(proof.claim).items() if key not in ("text", *scope.screen_settings)
    ]
    kind, most, shifts = scope.screen
    screen = f"; {kind} {most}{' shifts' * shifts}" * (scope.screen != SINGLE_HARD)
    return (
        proof.claim.name,
        proof.verdict + ", by z3" * _rests_on_z3(proof) + ", in part vacuously" * bool(proof.unmet),
        proof.claim.departure.formula if proof.claim.departure else "",
        ", ".join(bounds) + screen,
        "   and   ".join(map(compact, proof.counterexample)),
    )


def _audit_lines(proofs: Proofs) -> Iterator[Block]:
    verdicts = Counter(proof.verdict for proof in proofs.proofs)
    yield ", ".join(f"{verdict}: {number}" for verdict, number in verdicts.items())
    yield from cut_short(proofs.stopped)
    for topic, pairs in groupby(zip(proofs.topics, proofs.proofs), key=lambda pair: pair[0]):
        header = "statement", "verdict", "formula", "scope", "smallest counterexample"
        yield from section(topic, table([header, *(_audit_row(proof) for _, proof in pairs)]))
    yield ""
    yield "Where our formula is stronger than the statement, only a model that the paper admits counts against it."
    yield "Where it is weaker, `holds` is said of the formula alone."
    yield "A scope gives the most latents, observed variables and latents of a rival; or the most nodes and targets."
    yield "A screen follows it, unless it is the paper's: the kind, the most targets at once, and any shifts."
    yield COMPACT_LEGEND
    yield "`causalsat audit ID` shows one statement, with its source and its formula."
    reasons: dict[str, list[str]] = {}
    for name, reason in proofs.omitted:
        reasons.setdefault(reason, []).append(name)
    yield from section("Not checked", (f"{', '.join(names)}: {reason}" for reason, names in reasons.items()))


@lines_of.register
def proofs_lines(proofs: Proofs) -> Iterator[Block]:
    if proofs.is_audit and len(proofs.proofs) not in range(1, 5):
        yield from _audit_lines(proofs)
        return
    for number, proof in enumerate(proofs.proofs):
        yield from [""] * bool(number) + [f"== {proof.claim.name} =="]
        yield from proof_lines(proof)


@json_of.register
def proofs_json(proofs: Proofs) -> Json:
    claims = list(map(proof_json, proofs.proofs))
    if proofs.is_audit:
        omitted = [{"id": name, "reason": reason} for name, reason in proofs.omitted]
        claims = [claim | {"topic": topic} for claim, topic in zip(claims, proofs.topics)]
        return {"claims": claims, "omitted": omitted, "stopped": proofs.stopped}
    worst = next(claim for claim in claims if claim["verdict"] == proofs.verdict)
    return worst | {"claims": claims, "stopped": proofs.stopped}
