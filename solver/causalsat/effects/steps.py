"""The steps of a derivation: what it takes from the graph. Its formula holds in any graph of which they are true."""

from typing import NamedTuple

from causalsat.effects.formulas import Probability


class Separation(NamedTuple):
    """a and b are d-separated, without the arrowheads at the `intervened` and the edges out of the `cut`."""

    a: int
    b: int
    given: int
    intervened: int
    cut: int = 0


class Adjustment(NamedTuple):
    """The set is a valid adjustment set for the effect."""

    effect: Probability
    nodes: int


Step = Separation | Adjustment


def no_arrow(starts: int, ends: int, frame: int) -> Separation:
    """In the projection on the frame, no directed edge leads from the first set to the second."""
    return Separation(starts & frame, ends, 0, frame & ~ends, ends)


def no_confounding(a: int, b: int, frame: int) -> Separation:
    """In the projection on the frame, no bidirected edge joins the two sets."""
    return Separation(a, b, 0, 0, frame)
