"""The share of the models that have something."""

from fractions import Fraction

NO_PROBABILITY = "A share counts each {} that fits once. It is not the probability of being true."


def share_text(share: Fraction) -> str:
    """A percentage that is never rounded to none or all, and the exact fraction if that is short."""
    percent = f"{float(share):.1%}"
    percent = {"0.0%": "under 0.1%", "100.0%": "over 99.9%"}.get(percent, percent) if 0 < share < 1 else percent
    return f"{percent} ({share})" if share.denominator < 10**12 else percent


def share_json(share: Fraction | None) -> str | None:
    return None if share is None else str(share)
