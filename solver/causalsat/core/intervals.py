"""Decimals that may have been rounded, and arithmetic on the intervals that they stand for."""

from decimal import Decimal
from fractions import Fraction
from math import ceil, floor, inf, isnan, log10, nextafter
from typing import Self

from causalsat.core.numbers import Number

Bounds = tuple[float, float]

FLOAT_DIGITS = 15
FLOAT_NOISE = Fraction(1, 10**12)


class Rounded(Fraction):
    """A decimal as it was typed. The number meant is within `margin` of it, which is half a unit of its last digit.

    A decimal with as many digits as a float has comes from arithmetic on floats, so its last few digits are noise.
    """

    text: str
    margin: Fraction

    def __new__(cls, text: str) -> Self:
        self = super().__new__(cls, text)
        _, digits, exponent = Decimal(text).as_tuple()
        noise = FLOAT_NOISE * max(Fraction(1), abs(Fraction(self))) if len(digits) >= FLOAT_DIGITS else 0
        self.text, self.margin = text, max(Fraction(10) ** int(exponent) / 2, Fraction(noise))
        return self

    def __str__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[type[Rounded], tuple[str]]:
        return Rounded, (self.text,)

    def __deepcopy__(self, _: object) -> Self:
        return self

    @property
    def interval(self) -> Interval:
        return Interval(float(self - self.margin), float(self + self.margin))


def margin_of(value: Fraction) -> Fraction:
    return value.margin if isinstance(value, Rounded) else Fraction(0)


def stands_for(stated: Fraction, value: Number) -> bool:
    """Whether the value is the stated number, or rounds to it."""
    if not isinstance(stated, Rounded):
        return bool(value == stated)
    return bool(stated - stated.margin <= value) and bool(value <= stated + stated.margin)


class Interval:
    """The closed interval from the least to the greatest of some ends, rounded outwards to hold every exact result.

    It mixes with exact numbers. As a truth value it is true, since it is not known to be zero.
    """

    __slots__ = ("high", "low")

    def __init__(self, *ends: float) -> None:
        ends = (-inf, inf) if any(map(isnan, ends)) else ends
        self.low, self.high = nextafter(min(ends), -inf), nextafter(max(ends), inf)

    @property
    def is_finite(self) -> bool:
        return self.high - self.low < inf

    def outwards(self) -> Bounds:
        """Its two ends, rounded outwards at the third significant digit of its width."""
        unit = Fraction(10) ** (floor(log10(self.high - self.low)) - 2)
        low, high = (Fraction(end) / unit for end in (self.low, self.high))
        return float(floor(low) * unit), float(ceil(high) * unit)

    def __neg__(self) -> Interval:
        return Interval(-self.low, -self.high)

    def __add__(self, other: Number) -> Interval:
        other = as_interval(other)
        return Interval(self.low + other.low, self.high + other.high)

    def __mul__(self, other: Number) -> Number:
        if not other:
            return other
        other = as_interval(other)
        return Interval(self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __truediv__(self, other: Number) -> Number:
        return self * (1 / as_interval(other))

    def __rtruediv__(self, other: Number) -> Number:
        return (Interval(1 / self.low, 1 / self.high) if least_size(self) else Interval(-inf, inf)) * other


def as_interval(value: Number) -> Interval:
    return value if isinstance(value, Interval) else Interval(int(value.numerator) / int(value.denominator))


def least_size(value: Number) -> Number:
    """The least absolute value in an interval, or that of an exact number. It is 0 if the number may be."""
    return max(value.low, -value.high, 0) if isinstance(value, Interval) else abs(value)
