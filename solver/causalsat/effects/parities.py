"""Models in which each bit is the parity of some others, flipped by noise. A variable's value spells its bits."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from causalsat.core.names import Names, fresh_names
from causalsat.effects.discrete import DiscreteModel, Mechanism, Row
from causalsat.effects.inference import require_small
from causalsat_encodings.mixed.graphs import Feature

EXACT, NOISY, FAIR = Fraction(0), Fraction(1, 10), Fraction(1, 2)
Owner = int | Feature  # a variable, or the hidden cause on a bidirected edge


class Bit(NamedTuple):
    owner: Owner
    role: Hashable = None


class Parity(NamedTuple):
    """The parity of the inputs, flipped with this probability."""

    flip: Fraction
    inputs: tuple[Bit, ...] = ()

    def adding(self, bit: Bit) -> Parity:
        return Parity(self.flip, (*self.inputs, bit))


def parity_model(names: Names, parities: Mapping[Bit, Parity]) -> DiscreteModel:
    """The model with these bits. A variable that has none is a fair coin."""
    bits: dict[Owner, list[Bit]] = {v: [] for v in range(len(names))}
    for bit in parities:
        bits.setdefault(bit.owner, []).append(bit)
    hidden = sorted(owner for owner in bits if isinstance(owner, Feature))
    named: dict[Owner, str] = dict(enumerate(names)) | dict(zip(hidden, fresh_names("U", names)))

    def row(own: list[Bit], others: Mapping[Bit, int]) -> Row:
        def chance(bit: Bit, value: Mapping[Bit, int]) -> Fraction:
            flip, inputs = parities[bit]
            return flip if sum(value[other] for other in (bit, *inputs)) % 2 else 1 - flip

        values = ({**others, **dict(zip(own, digits))} for digits in product((0, 1), repeat=len(own)))
        return tuple(Fraction(prod(chance(bit, value) for bit in own)) for value in values) if own else (FAIR, FAIR)

    def mechanism(v: int) -> Mechanism:
        read = {other.owner for bit in bits[v] for other in parities[bit].inputs} - {v}
        parents = [owner for owner in named if owner in read]
        inputs = [bit for parent in parents for bit in bits[parent] or [Bit(parent)]]
        require_small(2 ** (len(inputs) + len(bits[v])))
        rows = (row(bits[v], dict(zip(inputs, digits))) for digits in product((0, 1), repeat=len(inputs)))
        return Mechanism(tuple(map(named.__getitem__, parents)), tuple(rows))

    return DiscreteModel(
        {named[edge]: row(bits[edge], {}) for edge in hidden}, {name: mechanism(v) for v, name in enumerate(names)}
    )
