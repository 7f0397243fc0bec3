"""A test of fit, in words and as JSON."""

from collections.abc import Iterator
from typing import Any

from causalsat.data.fit import Fit
from causalsat.report.prose import section, table
from causalsat.values.names import plural


def _p_text(p: float) -> str:
    return f"p = {p:.2g}" if p > 1e-300 else "p < 1e-300"


def fit_sentence(fit: Fit, subject: str) -> str:
    """`subject` is in lower case, as in "the model"."""
    if fit.p is None:
        return f"{subject[0].upper()}{subject[1:]} implies nothing that these data can test."
    verb = "reject" if fit.is_rejected else "do not reject"
    return f"The data {verb} {subject} ({_p_text(fit.p)}, over {plural(fit.tested, 'implication')})."


def failure_lines(fit: Fit) -> Iterator[str]:
    return section("The implications that fail worst", table((one.text, _p_text(one.p)) for one in fit.failures))


def fit_json(fit: Fit) -> dict[str, Any]:
    worst = [{"text": one.text, "p": one.p} for one in fit.worst]
    return {"p": fit.p, "rejected": fit.is_rejected, "tested": fit.tested, "worst": worst}
