"""A user's formula: text as `identify` prints it or as a paper does, LaTeX, or a tree.

formula = factor+ ("/" factor)*
factor  = "P" "(" names ["|" ["do(" names ")"] names] ")"  |  "sum_" names formula  |  "(" formula ")"  |  "1"

A sum runs to the end of its bracket. While a formula is read, x' is a further variable, a copy of x.
"""

import json
import re

from causalsat.core.errors import InputError
from causalsat.effects.formulas import (
    ONE,
    Formula,
    Probability,
    Sum,
    factored,
    flattened,
    free_in,
    probability,
    product,
    raised,
    ratio,
    sum_over,
)
from causalsat.effects.notation import PLAIN_NAME
from causalsat.formats.located import Located
from causalsat.formats.variables import Variables
from causalsat_encodings.boolean.bitsets import bitset_of, first, lowest, members

MAX_DEPTH, MAX_LENGTH = 60, 1_000_000
_QUOTED = r'"(?:\\.|[^"\\])*"'
_CLOSING = {"(": r"\)", "[": r"\]", "{": r"\}"}
# LaTeX, and other ways to write the same.
_SPELLINGS = {
    r"\\(?:mathrm|textrm|text|mathit|operatorname|mathbb)\{((?:\\.|\{.\}|[^{}])*)\}": r"\1",
    r"\\(?:left|right|[bB]igg?[lr]?|cdot|times)\b|\\[,;:! ]|[$·\N{MULTIPLICATION SIGN}]": " ",
    r"\\mid\b|\\vert\b|\N{DIVIDES}": "|",
    r"\^\{\\prime\}|\^\\prime|[\N{PRIME}\N{RIGHT SINGLE QUOTATION MARK}]": "'",
    r"(?<!sum)(?<![Σ∑])_\{(\w+)\}": r"_\1",
    r"\^\{\*\}|\^\*": "'",
    r"(?<=[\w'])\s*(?:\\in\b|∈)\s*(?:\\mathcal\{\w+\}|\w+)": "",
    r"(?<=\w)\s*=\s*[^\W\d]\w*(?='*\s*[,|)])": "",  # X = x
    r"\\([_#%&])|\{([-'])\}": r"\1\2",
}


def _probability(on: int, given: int, do: int) -> Formula:
    if not on or on & given or on & do or given & do:
        raise InputError("a probability needs a variable, and can name each only once")
    return probability(on, given, do)


class _Parser:
    def __init__(self, text: str, variables: Variables) -> None:
        self._text, self._variables, self._at = text, variables, 0

    def skip(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(rf"\s*(?:{pattern})").match(self._text, self._at):
            self._at = match.end()
        return match

    def sees(self, pattern: str) -> bool:
        return bool(self.skip(f"(?={pattern})"))

    def take(self, pattern: str, what: str) -> re.Match[str]:
        if not (match := self.skip(pattern)):
            rest = self._text[self._at :].strip()[:30]
            raise InputError(f"expected {what}, found {repr(rest) if rest else 'the end'}")
        return match

    def variable(self, spelling: str = r"""[^,|(){}\[\]'"]+""") -> int:
        typed, primes = self.take(rf"({_QUOTED}|{spelling})('{{0,9}})", "a variable").groups()
        name = json.loads(typed) if typed[0] == '"' else typed.strip()
        return 1 << self._variables.place(name, loosely=True) + len(primes) * len(self._variables.index)

    def variables(self, closing: str) -> int:
        found = 0 if self.sees(closing) else self.variable()
        while self.skip(","):
            found |= self.variable()
        self.take(closing, "a comma, or the end of the list")
        return found

    def probability(self) -> Formula:
        on, given, do = self.variables(r"\||(?=\))"), 0, 0
        while not self.skip(r"\)"):
            if self.skip(r"(?i:do)\s*\("):
                do |= self.variables(r"\)")
            else:
                given |= self.variable()
            self.take(r",|(?=\))", "a comma, or )")
        return _probability(on, given, do)

    def group(self, depth: int) -> Formula:
        closing = _CLOSING[self.take(r"([(\[{])", "P(...), a sum or a bracket")[1]]
        formula = self.formula(depth + 1)
        self.take(closing, closing[1:])
        return formula

    def factor(self, depth: int) -> Formula:
        if self.skip(r"\\?[Pp]r?\s*\("):
            return self.probability()
        if self.skip(r"(?:\\?[Ss]um|Σ|∑)\s*_?"):
            opening = self.skip("([{(])")
            over = self.variables(_CLOSING[opening[1]]) if opening else self.variable(PLAIN_NAME)
            return sum_over(over, self.formula(depth + 1))
        if self.skip(r"\\d?frac"):
            return ratio(self.group(depth), self.group(depth))
        return ONE if self.skip(r"1(?!\d)") else self.group(depth)

    def formula(self, depth: int) -> Formula:
        if depth > MAX_DEPTH:
            raise InputError(f"it is nested more than {MAX_DEPTH} levels deep")
        factors = [self.factor(depth)]
        while not self.sees(r"[/)\]}]|\Z"):
            self.skip(r"\*")
            factors.append(self.factor(depth))
        while self.skip("/"):
            factors.append(raised(self.factor(depth), -1))
        if not self.sees(r"[)\]}]|\Z"):
            raise InputError("a / b c can be read in two ways; put the divisor, or the whole fraction, in brackets")
        return product(*factors)


def _unprimed(formula: Formula, size: int) -> Formula:
    """The formula in which each copy of a variable hides it. A sum is rearranged if it would hide one that it needs."""

    def original(nodes: int) -> int:
        return bitset_of(v % size for v in members(nodes))

    def hides(over: int, of: Formula) -> bool:
        return bool(original(over) & original(free_in(of) & ~over)) or original(over).bit_count() < over.bit_count()

    def of_factor(factor: Probability | Sum) -> Formula:
        if isinstance(factor, Probability):
            return _probability(*map(original, factor))
        over, of = factor.over, factor.of
        if hides(over, of):
            over, of = flattened(over, of)
            over, of = over & first(size), factored(over & ~first(size), of)
            if not over and any(isinstance(inner, Sum) and hides(inner.over, inner.of) for inner, _ in of):
                raise InputError("a variable and its primed copy cannot be parted; give each a sum of its own")
            if hides(over, of):
                raise InputError("a variable is summed over outside its primed copy's sum; swap the two names")
        return sum_over(original(over), _unprimed(of, size))

    return product(*(raised(of_factor(factor), power) for factor, power in formula))


def _plain(text: str) -> str:
    """The text with one spelling for each sign. What stands in quotes is kept."""
    parts = re.split(f"({_QUOTED})", text)
    for pattern, replacement in _SPELLINGS.items():
        parts[::2] = [re.sub(pattern, replacement, part) for part in parts[::2]]
    return "".join(parts).strip().removesuffix(".")


def from_text(text: str, variables: Variables, effect: Probability) -> Formula | int:
    """The formula, which may follow the effect and `=`; or the nodes of an adjustment set, written as `{a, b}`."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"it has more than the limit of {MAX_LENGTH:,} characters")
    if not (text := _plain(text)).strip():
        raise InputError("it is empty; the empty adjustment set is written {}")
    parser, names = _Parser(text, variables), list(variables.index)
    if re.search(r"\bE\s*[\[(]|=\s*[0-9]", re.sub(_QUOTED, "", text)):
        raise InputError("write it with probabilities P(...) at any values, and not with expectations or fixed values")
    if "(" not in re.sub(_QUOTED, "", text) and text != "1":
        opening = parser.skip(r"([{\[])")
        return parser.variables(rf"{_CLOSING[opening[1]] if opening else ''}\s*\Z") & first(len(names))
    if parser.sees(rf'(?:{_QUOTED}|[^"()])*\((?:[^()]|\([^()]*\))*\)\s*='):
        if parser.factor(0) != probability(*effect):
            raise InputError("its left side is not the effect that is asked about")
        parser.take("=", "=")
    formula = parser.formula(0)
    parser.take(r"\Z", "the end")
    if unbound := free_in(formula) >> len(names):
        raise InputError(f"{names[lowest(unbound) % len(names)]!r} has a prime, but no sum runs over that copy of it")
    return _unprimed(formula, len(names))


def _bitset(names: Located, variables: Variables) -> int:
    with names.blamed():
        return variables.bitset(names.names("variable"))


def from_tree(entry: Located, variables: Variables) -> Formula:
    """The formula that an `expression` describes."""
    if len(entry.path) > 2 * MAX_DEPTH:
        raise InputError(f"it is nested more than {MAX_DEPTH} levels deep")
    keys = entry.fields(optional=["p", "given", "do", "sum", "of", "product", "ratio"])
    if "sum" in keys or "of" in keys:
        keys = entry.fields("sum", "of")
        return sum_over(_bitset(keys["sum"], variables), from_tree(keys["of"], variables))
    if "product" in keys:
        return product(*(from_tree(part, variables) for part in entry.fields("product")["product"].items()))
    if "ratio" in keys:
        parts = entry.fields("ratio")["ratio"].parts(2, 2, "[numerator, denominator]")
        return ratio(*(from_tree(part, variables) for part in parts))
    keys = entry.fields("p", optional=["given", "do"])
    with entry.blamed():
        return _probability(*(_bitset(keys[key], variables) if key in keys else 0 for key in ("p", "given", "do")))
