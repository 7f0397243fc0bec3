"""A causal model with finitely many values, and exact probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from math import prod
from typing import NamedTuple

from causalsat.core.errors import InputError
from causalsat.core.names import Names, require_distinct, require_known
from causalsat.core.reportable import Document

Row = tuple[Fraction, ...]  # the probabilities of the values 0, 1, ...


class Mechanism(NamedTuple):
    """A variable's distribution: a row for each value of its parents, with the last parent varying fastest."""

    parents: Names
    table: tuple[Row, ...]


@dataclass(frozen=True)
class DiscreteModel(Document):
    """Independent `hidden` causes, each with its distribution, and a mechanism for each of the observed `variables`."""

    kind = "discrete-model"
    hidden: Mapping[str, Row]
    variables: Mapping[str, Mechanism]

    def __post_init__(self) -> None:
        require_distinct("variable", [*self.hidden, *self.variables])
        for name, (parents, table) in self.mechanisms.items():
            require_known("parent", parents, self.mechanisms)
            if not table or any(len(row) != len(table[0]) or sum(row) != 1 or min(row) < 0 for row in table):
                raise InputError(f"each row of {name!r} must have as many probabilities as the first, and sum to 1")
        for name, (parents, table) in self.variables.items():
            if len(table) != (rows := prod(map(self.size, parents))):
                raise InputError(f"{name!r} needs a row for each value of its parents: {rows:,}, not {len(table):,}")
        try:
            TopologicalSorter({name: parents for name, (parents, _) in self.variables.items()}).prepare()
        except CycleError as error:
            raise InputError(f"the parents form a cycle: {' -> '.join(error.args[1])}") from None

    @cached_property
    def mechanisms(self) -> Mapping[str, Mechanism]:
        """Those of the hidden causes too."""
        return {name: Mechanism((), (row,)) for name, row in self.hidden.items()} | dict(self.variables)

    def size(self, name: str) -> int:
        """The number of a variable's values."""
        return len(self.mechanisms[name].table[0])
