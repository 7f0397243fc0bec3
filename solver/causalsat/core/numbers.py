"""Exact numbers as text. A number is a Fraction or, if it is irrational, a real algebraic number of sympy."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, cast

from causalsat.core.errors import InputError

Number = Any  # sympy has no types. In exact arithmetic, a number may also be an element of its fields, or an interval
MAX_LENGTH = 4000
_RATIONAL = re.compile(r"[-+]?([0-9]+/[0-9]+|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?)")
_SURD = re.compile(r"(?:([-+]?[0-9/]+)(?=[-+]))?([-+]?)(?:([0-9/]+)\*)?sqrt\(([0-9]{1,30})\)")
_ROOT = re.compile(r"root\(([0-9]{1,2});((?:-?[0-9]+,){1,16}-?[0-9]+)\)")


def real_root(coefficients: list[int], position: int) -> Number:
    """A real root, counting from 1 for the least, of the polynomial with these coefficients, the leading one first."""
    from sympy import CRootOf, Poly, Symbol

    return from_sympy(CRootOf(Poly(coefficients, Symbol("x")), position - 1, radicals=True))


def as_root(value: Number) -> tuple[list[int], int]:
    """The inverse of `real_root` for an irrational number."""
    from sympy import Symbol, minimal_polynomial

    polynomial = minimal_polynomial(value, Symbol("x"), polys=True)
    distances = [abs((root - value).evalf(60, chop=True)) for root in polynomial.real_roots()]
    return list(map(int, polynomial.all_coeffs())), distances.index(min(distances)) + 1


def from_sympy(value: Number) -> Number:
    return Fraction(int(value.p), int(value.q)) if value.is_Rational else value


def parse_number(typed: str) -> Number:
    text = typed.replace(" ", "").replace("\N{MINUS SIGN}", "-")
    if len(text) > MAX_LENGTH:
        raise InputError(f"a number may have at most {MAX_LENGTH:,} characters")
    try:
        if _RATIONAL.fullmatch(text):
            return Fraction(text)
        if surd := _SURD.fullmatch(text):
            from sympy import sqrt

            factor = Fraction(surd[2] + (surd[3] or "1"))
            return from_sympy(sqrt(int(surd[4])) * factor + Fraction(surd[1] or 0))
        if root := _ROOT.fullmatch(text):
            coefficients, position = list(map(int, root[2].split(","))), int(root[1])
            if position and any(coefficients[:-1]):
                value = real_root(coefficients, position)
                if isinstance(value, Fraction) or value.is_real:
                    return value
    except ZeroDivisionError, ValueError, IndexError, NotImplementedError:
        pass
    raise InputError(f"expected a number, such as 0.25 or 1/3, found {typed[:60]!r}")


def number_text(value: Number) -> str:
    """A number as text: `1/3`, `1/2 - 3*sqrt(5)`, or `root(1; 1, 0, 0, -2)` for the least real root of x^3 - 2."""
    if isinstance(value, Fraction | int):
        return str(value)
    coefficients, position = as_root(value)
    if len(coefficients) > 3:
        return f"root({position}; {', '.join(map(str, coefficients))})"
    from sympy import sqrt

    a, b, c = coefficients
    factor, surd = (sqrt(b * b - 4 * a * c) / (2 * a)).as_coeff_Mul()
    size = f"{factor}*{surd}" if factor != 1 else str(surd)
    sign = "-" if position == 1 else "+"
    return f"{Fraction(-b, 2 * a)} {sign} {size}" if b else f"{sign}{size}".lstrip("+")


def approximate(value: Number, digits: int) -> str:
    """A number as text with so many significant digits, even if it is too large or too small for a float."""
    if not value or 1e-300 < abs(value) < 1e300:
        return f"{float(value):.{digits}g}"
    from sympy import N

    return f"{Decimal(str(N(value, digits))).normalize():g}"


def plain(value: Fraction | float) -> str | int | float:
    """A rational number for a document: a JSON number where that is exact, and otherwise text."""
    value = Fraction(value)
    if value.denominator == 1:
        return value.numerator
    return float(value) if abs(value) < 10**15 and Fraction(str(float(value))) == value else str(value)


def are_equal(a: Number, b: Number) -> bool:
    """Whether two numbers are equal. Two irrational ones may be, though sympy writes them differently."""
    return bool(a == b or (not isinstance(a, Fraction | int) and a.equals(b)))


def is_symbolic(value: object) -> bool:
    """Whether it is an algebraic number of sympy, told without importing sympy."""
    module = type(value).__module__  # without flint, sympy.external has the elements of QQ
    return (
        module.startswith("sympy.")
        and not module.startswith("sympy.external")
        and bool(cast(Number, value).is_algebraic)
    )
