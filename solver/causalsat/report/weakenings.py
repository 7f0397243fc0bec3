"""The answer of `weaken`."""

from collections.abc import Iterator

from causalsat.core.names import plural
from causalsat.core.reportable import Json, json_of, lines_of
from causalsat.core.sections import Block, Section
from causalsat.prover.weakening import MinimalSet, Weakening, Weakenings
from causalsat.prover.witnesses import Example
from causalsat.report import linear
from causalsat.report.examples import (
    COMPACT_LEGEND,
    claim_json,
    compact,
    example_json,
    example_lines,
    scope_json,
    setting_lines,
    size_text,
    subject_text,
    wrapped,
)
from causalsat.report.prose import cut_short, section


def _headline(weakening: Weakening) -> str:
    if weakening.verdict == "refuted":
        return "Refuted: even all the assumptions together do not give the conclusion."
    if weakening.verdict == "vacuous":
        return "Vacuous: the only sets of assumptions that give the conclusion are met by nothing in this scope."
    if weakening.verdict == "unknown":
        return "Unknown: no set of assumptions was found to give the conclusion, but the search did not finish."
    number = plural(len(weakening.sets), "minimal set")
    return f"Holds under {number} of assumptions in this scope{'' if weakening.listed_all else ', and perhaps more'}."


def _in_brief(example: Example) -> str:
    """A rival speaks for itself."""
    values = (witness.text for witness in example.witnesses if example.with_rivals == example.models)
    return ", ".join(filter(None, ["   and   ".join(map(compact, example.with_rivals)), *values]))


def _set_lines(found: MinimalSet) -> Iterator[str]:
    yield from ["no assumption"] * (not found.assumptions)
    for assumption, example in zip(found.assumptions, found.counterexamples):
        yield from wrapped(assumption)
        yield f"  without it: {_in_brief(example)}"
    if found.largest < found.claim.scope.size:
        larger = f" with more than {size_text(found.claim, found.largest)}" * bool(found.largest)
        yield f"Warning: nothing in this scope{larger} meets these."
    if rivals := scope_json(found.claim).get("rival_latents"):
        yield f"Rivals have {'any number of' if rivals == 'any' else f'at most {rivals}'} latents."


@lines_of.register
def weakening_lines(weakening: Weakening) -> Iterator[Block]:
    claim, bare = weakening.claim, weakening.bare
    yield _headline(weakening)
    yield from [linear.ON_Z3] * (claim.is_real and bool(weakening.sets))
    yield from cut_short(weakening.stopped)
    for number, found in enumerate(weakening.sets, 1):
        yield from section(f"Set {number}", _set_lines(found))
    if any(found.counterexamples for found in weakening.sets):
        yield from ("", COMPACT_LEGEND)
    if weakening.counterexample:
        yield from example_lines(claim, weakening.counterexample, "Counterexample", "The conclusion fails where")
    lines = [line for assumption in claim.assumptions for line in wrapped(claim.text(assumption), "may assume  ")]
    lines += wrapped(claim.text(bare.conclusion), "shows       ")
    yield Section(f"Claim about all {subject_text(claim)}", tuple(lines), is_scope=True)
    yield from setting_lines(claim, with_rivals=False)


def _set_json(found: MinimalSet) -> Json:
    return {
        "assumptions": list(found.assumptions),
        "conclusion": found.claim.text(found.claim.conclusion),
        "scope": scope_json(found.claim),
        "largest": found.largest,
        "counterexamples": [
            {"without": assumption, **example_json(example)}
            for assumption, example in zip(found.assumptions, found.counterexamples)
        ],
    }


@json_of.register
def weakening_json(weakening: Weakening) -> Json:
    claim = weakening.claim
    return {
        "id": claim.name,
        "verdict": weakening.verdict,
        **claim_json(claim),
        "scope": scope_json(claim, with_rivals=False),
        "sets": list(map(_set_json, weakening.sets)),
        "listed_all": weakening.listed_all,
        "counterexample": weakening.counterexample and example_json(weakening.counterexample),
        "rests_on_z3": claim.is_real and bool(weakening.sets),
        "stopped": weakening.stopped,
    }


@lines_of.register
def _(weakenings: Weakenings) -> Iterator[Block]:
    for number, weakening in enumerate(weakenings.weakenings):
        yield from [""] * bool(number) + [f"== {weakening.claim.name} =="]
        yield from weakening_lines(weakening)


@json_of.register
def _(weakenings: Weakenings) -> Json:
    claims = list(map(weakening_json, weakenings.weakenings))
    worst = next(claim for claim in claims if claim["verdict"] == weakenings.verdict)
    return worst | {"claims": claims, "stopped": weakenings.stopped}
