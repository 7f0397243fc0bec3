"""A test of fit, in words and as JSON."""

from collections.abc import Iterator

from causalsat.core.names import plural
from causalsat.core.projectable import projected_out
from causalsat.core.reportable import Json
from causalsat.core.sections import Block, Section
from causalsat.data.fit import DataCheck, Fit
from causalsat.report import json_of, lines_of
from causalsat.report.prose import section, shortened, table

WARNING = "This is an estimate, not a proof: it is only as good as the tests and weights."


def _p_text(p: float) -> str:
    return f"p = {p:.2g}" if p > 1e-300 else "p < 1e-300"


def fit_sentence(fit: Fit, subject: str) -> str:
    """Whether the data reject the `subject`, which is in lower case, as in "the model"."""
    if fit.p is None:
        return f"{subject[0].upper()}{subject[1:]} implies nothing that these data can test."
    verb = "reject" if fit.is_rejected else "do not reject"
    return f"The data {verb} {subject} ({_p_text(fit.p)}, over {plural(fit.tested, 'implication')})."


def failure_lines(fit: Fit, most: int | None = None) -> Iterator[Block]:
    return section("The implications that fail worst", table((text, _p_text(p)) for p, text in fit.failures[:most]))


def fit_json(fit: Fit) -> Json:
    worst = [{"text": implication.text, "p": implication.p} for implication in fit.worst]
    return {"p": fit.p, "rejected": fit.is_rejected, "tested": fit.tested, "worst": worst}


@lines_of.register
def check_lines(answer: DataCheck) -> Iterator[Block]:
    fit = answer.fit
    yield fit_sentence(fit, "the model")
    yield from failure_lines(fit)
    if answer.verdict == "not rejected":
        yield "That does not make it right: other graphs imply the same, and an edge too many is never rejected."
        if projected_out(answer.model):
            yield "Only its projection on the observed nodes was tested, which may fit where the diagram does not."
        yield from section(
            "The nearest to failing", table((implication.text, _p_text(implication.p)) for implication in fit.worst[:3])
        )
    yield from section("Notes", shortened(answer.notes, 8))
    yield Section(f"Scope: {answer.scope}.", is_scope=True)
    yield f"The level is {fit.level:g}, for all implications together."


@json_of.register
def check_json(answer: DataCheck) -> Json:
    found = {"verdict": answer.verdict, "fit": fit_json(answer.fit), "level": answer.fit.level}
    return found | {"scope": {"text": answer.scope}, "notes": list(answer.notes)}
