"""A formula as a line of text."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from causalsat_encodings.formula import Tree, label_of

Labels = Mapping[Any, str]


def _term(term: Any, labels: Labels) -> str:
    return "none" if term is None else f"X{term + 1}" if isinstance(term, int) else labels.get(term) or label_of(term)


def _call(word: Tree, labels: Labels) -> str:
    return f"{word[0]}({', '.join(_term(term, labels) for term in word[1:])})"


def _negated(tree: Tree) -> Tree:
    return tree[1] if tree[0] == "not" else ("not", tree)


def _quantified(word: str, binders: Tree, body: Tree, labels: Labels) -> str:
    inner, ranges = dict(labels), []
    for variable, domain in binders:
        options = (label_of(variable) + "'" * primes for primes in count())
        inner[variable] = next(label for label in options if label not in inner.values())
        ranges.append(f"{inner[variable]} in {_call(domain, inner)}")
    return f"{word} {', '.join(ranges)}: {formula_text(body, inner)}"


def _operand(tree: Tree, labels: Labels) -> str:
    simple = not {tree[0], _negated(tree)[0]} & {"and", "some", "zero", "positive"}
    return formula_text(tree, labels) if simple else f"({formula_text(tree, labels)})"


def _factor(tree: Tree, labels: Labels) -> str:
    return f"({formula_text(tree, labels)})" if tree[0] == "+" else formula_text(tree, labels)


def formula_text(tree: Tree, labels: Labels) -> str:
    match tree:
        case ("and", *parts):
            return " and ".join(_operand(part, labels) for part in parts) or "true"
        case ("not", ("and", *parts)):
            return " or ".join(_operand(_negated(part), labels) for part in parts) or "false"
        case ("some", k, binders, body):
            return _quantified("some" if k == 1 else f"at least {k}", binders, body, labels)
        case ("not", ("some", 1, binders, body)):
            return _quantified("all", binders, _negated(body), labels)
        case ("not", ("some", k, binders, body)):
            return _quantified(f"at most {k - 1}", binders, body, labels)
        case ("not", part):
            return f"not {_operand(part, labels)}"
        case ("in", term, domain):
            return f"{_term(term, labels)} in {_call(domain, labels)}"
        case ("same", left, right):
            return f"{_term(left, labels)} = {_term(right, labels)}"
        case ("zero" | "positive" as sign, quantity):
            return f"{formula_text(quantity, labels)} {'=' if sign == 'zero' else '>'} 0"
        case ("number", text):
            return str(text)
        case ("+", left, ("*", ("number", "-1"), right)):
            return f"{formula_text(left, labels)} - {_factor(right, labels)}"
        case ("+" | "*" as operator, *parts):
            return f" {operator} ".join((formula_text if operator == "+" else _factor)(part, labels) for part in parts)
        case ("sum", binders, body):
            return f"({_quantified('sum over', binders, body, labels)})"
    return _call(tree[1:], labels)
