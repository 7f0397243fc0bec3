"""Whether edges keep clear of nodes, and where a label is clear of everything. Points and sizes are complex numbers."""

from collections.abc import Sequence
from math import comb

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]


def along(curve: Sequence[complex]) -> Points:
    """Points on a Bézier spline, at most 3 points apart."""
    pieces = []
    for start in range(0, len(curve) - 1, 3):
        controls = curve[start : start + 4]
        t = np.linspace(0, 1, int(abs(np.diff(controls)).max()) + 2)
        pieces.append(sum(comb(3, j) * t**j * (1 - t) ** (3 - j) * point for j, point in enumerate(controls)))
    return np.hstack(pieces)


def count_inside(points: Points, middle: complex, size: complex) -> int:
    """How many of the points lie in a box."""
    offsets = points - middle
    return int(np.count_nonzero((abs(offsets.real) < size.real / 2) & (abs(offsets.imag) < size.imag / 2)))


def label_place(
    size: complex, proposed: complex | None, curve: Points, lines: Points, boxes: Sequence[tuple[complex, complex]]
) -> complex:
    """The proposed place, or else the one beside its edge's `curve` that the fewest `lines` and `boxes` cross.

    The points of the lines are sorted from left to right.
    """
    middles, sizes = np.array(boxes).T

    def crossings(at: complex) -> int:
        offsets, reach = middles - at, (sizes + size) / 2
        overlaps = np.count_nonzero((abs(offsets.real) < reach.real) & (abs(offsets.imag) < reach.imag))
        left, right = np.searchsorted(lines, [at - size, at + size])
        return count_inside(lines[left:right], at, size) + 100 * int(overlaps)

    if proposed is not None and not crossings(proposed):
        return proposed
    places = []
    for share in sorted(np.linspace(0.1, 0.9, 17), key=lambda share: abs(share - 0.5)):
        k = int(share * len(curve))
        normal = 1j * np.exp(1j * np.angle(curve[min(k + 2, len(curve) - 1)] - curve[max(k - 2, 0)]))
        distance = (abs(normal.real) * size.real + abs(normal.imag) * size.imag) / 2 + 1.5
        places += [curve[k] + distance * normal, curve[k] - distance * normal]
    return complex(min(places, key=crossings))
