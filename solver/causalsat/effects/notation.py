"""A formula as text, as LaTeX and as a tree. A summed variable that would hide another gets a prime."""

import json
import re
from collections.abc import Mapping

from causalsat.core.names import Names, names_in
from causalsat.core.reportable import Json
from causalsat.core.tex import as_tex
from causalsat.effects.formulas import Factor, Formula, Probability, Sum, free_in
from causalsat_encodings.boolean.bitsets import members

PLAIN_NAME = r"\w+(?:\.\w+)*"
Primes = Mapping[int, int]  # for each variable in sight, the number of its primes


def _place(factor: Factor) -> tuple[int, ...]:
    if isinstance(factor, Sum):
        return 1, factor.terms, factor.free, factor.over
    return 0, -(factor.given | factor.do).bit_count(), *factor


def _sides(formula: Formula) -> tuple[list[Factor], list[Factor]]:
    """The factors above the line and below it: effects before their causes, and sums last."""
    ordered = sorted(formula, key=lambda power: _place(power[0]))
    above = [factor for factor, power in ordered for _ in range(power)]
    return above, [factor for factor, power in ordered for _ in range(-power)]


class Text:
    """Formulas on these variables as plain text, which `--formula` reads. The `leading` ones come first in a list."""

    BAR, DO, OPENING, CLOSING = " | ", "do", "[", "]"

    def __init__(self, names: Names, leading: int = 0) -> None:
        self.names, self.leading = names, leading

    def name(self, name: str) -> str:
        return name if re.fullmatch(PLAIN_NAME, name) else json.dumps(name, ensure_ascii=False)

    def sum_sign(self, variables: list[str]) -> str:
        is_bare = len(variables) == 1 and variables[0][0] != '"'
        return f"sum_{variables[0]}" if is_bare else f"sum_{{{', '.join(variables)}}}"

    def fraction(self, above: list[Factor], below: list[Factor], primes: Primes) -> str:
        divisor = self.product(below, primes)
        is_plain = len(below) == 1 and isinstance(below[0], Probability)
        return f"{self.product(above, primes, is_last=False)} / {divisor if is_plain else f'[{divisor}]'}"

    def variables(self, nodes: int, primes: Primes) -> list[str]:
        ordered = *members(nodes & self.leading), *members(nodes & ~self.leading)
        return [self.name(self.names[v]) + "'" * primes.get(v, 0) for v in ordered]

    def probability(self, p: Probability, primes: Primes) -> str:
        conditions = [f"{self.DO}({', '.join(self.variables(p.do, primes))})"] if p.do else []
        conditions += self.variables(p.given, primes)
        return f"P({', '.join(self.variables(p.on, primes))}{self.BAR * bool(conditions)}{', '.join(conditions)})"

    def product(self, factors: list[Factor], primes: Primes, *, is_last: bool = True) -> str:
        """A sum runs on to the end, so it is put in brackets unless nothing follows."""
        texts = []
        for k, factor in enumerate(factors, 1):
            if isinstance(factor, Probability):
                texts.append(self.probability(factor, primes))
                continue
            inner = {**primes, **{v: primes.get(v, -1) + 1 for v in members(factor.over)}}
            text = f"{self.sum_sign(self.variables(factor.over, inner))} {self.formula(factor.of, inner)}"
            texts.append(text if is_last and k == len(factors) else self.OPENING + text + self.CLOSING)
        return " ".join(texts) or "1"

    def formula(self, formula: Formula, primes: Primes) -> str:
        above, below = _sides(formula)
        return self.fraction(above, below, primes) if below else self.product(above, primes)

    def __call__(self, formula: Formula, in_sight: int = 0) -> str:
        return self.formula(formula, dict.fromkeys(members(free_in(formula) | in_sight), 0))


class Latex(Text):
    """Formulas for LaTeX's maths mode. They need no package."""

    BAR, DO, OPENING, CLOSING = r" \mid ", r"\mathrm{do}", r"\left[", r"\right]"

    def name(self, name: str) -> str:
        if letter := re.fullmatch("([A-Za-z])([0-9]*)", name):
            return f"{letter[1]}_{{{letter[2]}}}" if letter[2] else name
        return rf"\textrm{{{as_tex(name)}}}"

    def sum_sign(self, variables: list[str]) -> str:
        return rf"\sum_{{{', '.join(variables)}}}"

    def fraction(self, above: list[Factor], below: list[Factor], primes: Primes) -> str:
        return rf"\frac{{{self.product(above, primes)}}}{{{self.product(below, primes)}}}"


def tree(formula: Formula, names: Names) -> Json:
    """The formula for programs, as nested dicts."""

    def of_factor(factor: Factor) -> Json:
        if isinstance(factor, Sum):
            return {"sum": list(names_in(factor.over, names)), "of": tree(factor.of, names)}
        return {key: list(names_in(nodes, names)) for key, nodes in zip(("p", "given", "do"), factor)}

    def of_product(factors: list[Factor]) -> Json:
        return of_factor(factors[0]) if len(factors) == 1 else {"product": list(map(of_factor, factors))}

    above, below = _sides(formula)
    return {"ratio": [of_product(above), of_product(below)]} if below else of_product(above)
