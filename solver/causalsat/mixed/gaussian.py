"""The independences that a covariance states, computed in exact or interval arithmetic."""

from collections.abc import Mapping
from fractions import Fraction

from sympy import QQ

from causalsat.core.intervals import Interval, Rounded, least_size
from causalsat.core.numbers import Number
from causalsat.mixed.evidence import CovarianceMatrix
from causalsat_encodings.boolean.circuit import memoized


def rational(value: Fraction | int) -> Number:
    return QQ(value.numerator, value.denominator)


def enclosed(value: Fraction) -> Number:
    """A stated number: itself if it is exact, and otherwise the interval that rounds to it."""
    return value.interval if isinstance(value, Rounded) else rational(value)


def is_zero(value: Number) -> bool | None:
    """Whether a number is zero; None for an interval that holds zero."""
    return None if isinstance(value, Interval) and not least_size(value) else not value


class Gaussian:
    """A covariance, from its entries (u, v) with u <= v. They may be intervals."""

    def __init__(self, entries: Mapping[tuple[int, int], Number]) -> None:
        self.entries = entries

    @classmethod
    def of(cls, covariance: CovarianceMatrix) -> Gaussian:
        return cls({(u, v): enclosed(value) for u, v, value in covariance.entries()})

    @memoized
    def given(self, nodes: int) -> Mapping[tuple[int, int], Number]:
        if not nodes:
            return self.entries
        last = nodes.bit_length() - 1
        before = self.given(nodes ^ 1 << last)
        shared = {u + v - last: value for (u, v), value in before.items() if last in (u, v)}
        variance = shared.pop(last)
        return {(u, v): before[u, v] - shared[u] * shared[v] / variance for u, v in before if last not in (u, v)}

    def independent(self, x: int, y: int, given: int) -> bool | None:
        return is_zero(self.given(given)[x, y])
