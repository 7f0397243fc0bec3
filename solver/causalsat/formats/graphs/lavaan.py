"""The structural part of lavaan's syntax: `=~`, `~` and `~~`.

Labels, start values, intercepts and constraints are passed over. A fixed 0 means no edge. Other fixed numbers are kept
only in a model without latents, since beside latents they set scales.
"""

import re

from causalsat.formats.graphs.diagram import Diagram
from causalsat.values.errors import InputError

_NAME = r"[^\W\d][\w.]*"
_FORMULA = re.compile(r"(.+?)(=~|~~|<~|~\*~|~|:=|==|<|>|\|)(.+)")
_NUMBER = re.compile(r"-?[0-9]*\.?[0-9]+(/[0-9]+)?")


def _formulas(text: str) -> list[str]:
    """One goes on over the next line unless that has an operator of its own."""
    formulas: list[list[str]] = []
    for line in text.strip().strip("'\"").splitlines():
        for part in filter(None, ("".join(one.split()) for one in re.split("[#!]", line)[0].split(";"))):
            if formulas and not re.search("[~<>|]|[:=]=|^(group|level):", re.sub(r'"[^"]*"', "", part)):
                formulas[-1].append(part)
            else:
                formulas.append([part])
    return list(map("".join, formulas))


def read(text: str) -> Diagram:
    diagram = Diagram()
    for formula in _formulas(text):
        if not (parts := _FORMULA.fullmatch(formula)) or parts[2] == "<~":
            raise InputError(f"expected a formula with =~, ~ or ~~, found {formula[:60]!r}")
        left, operator, right = parts.groups()
        terms = [term.rpartition("*") for term in re.sub(r"\([^()]*\)", "()", right).split("+")]
        for owner, (modifiers, _, name) in (
            (a, b) for a in left.split("+") for b in terms if operator in ("=~", "~", "~~")
        ):
            name = name.rpartition("?")[2]
            if wrong := [
                one for one in (owner, name) if not re.fullmatch(_NAME, one) and (one is owner or one not in ("0", "1"))
            ]:
                raise InputError(f"in {formula[:60]!r}: {wrong[0]!r} is not the name of a variable")
            number = next((one for one in modifiers.split("*") if _NUMBER.fullmatch(one)), None)
            diagram.node(owner, latent=operator == "=~", variance=number if (operator, name) == ("~~", owner) else None)
            if name not in ("0", "1") and (operator, name) != ("~~", owner):
                diagram.edge(owner, {"=~": "->", "~": "<-", "~~": "<->"}[operator], name, number)
    return diagram.without_numbers() if any(diagram.nodes.values()) else diagram


def write(diagram: Diagram) -> str:
    latent, terms = diagram.nodes, dict[tuple[str, str], list[str]]()
    for u, mark, v, number in diagram.edges():
        owner, operator, other = (
            (u, "~~", v) if mark == "<->" else (u, "=~", v) if latent[u] > latent[v] else (v, "~", u)
        )
        terms.setdefault((owner, operator), []).append(f"{number}*{other}" if number else other)
    joined = {end for edge in (*diagram.directed, *diagram.confounded) for end in edge}
    for name, is_latent, variance in diagram.names():
        if is_latent:
            terms.setdefault((name, "=~"), ["0"])
        if variance or name not in joined:
            terms.setdefault((name, "~~"), []).append(f"{variance}*{name}" if variance else name)
    return "".join(
        f"{owner} {operator} {' + '.join(own)}\n"
        for (owner, operator), own in sorted(terms.items(), key=lambda one: one[0][1])
    )
