"""The exact value of a formula in a discrete model, by variable elimination."""

from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from math import prod
from operator import mul, sub, truediv
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from causalsat.core.names import Names, in_natural_order, names_in
from causalsat.effects.discrete import DiscreteModel
from causalsat.effects.formulas import Factor, Formula, Probability
from causalsat_encodings.boolean.circuit import Tick, TooLargeError, memoized

MAX_ENTRIES = 2**18
Array = np.ndarray[Any, np.dtype[np.object_]]


def require_small(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise TooLargeError(f"a table of probabilities would have more than {MAX_ENTRIES:,} entries")


class Table(NamedTuple):
    """A rational function of some variables, with an axis for each."""

    variables: Names
    values: Array

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.variables, self.values.shape))

    def _spread(self, variables: Names) -> Array:
        order, sizes = [self.variables.index(v) for v in variables if v in self.variables], self.sizes
        return self.values.transpose(order).reshape([sizes.get(v, 1) for v in variables])

    def combined(self, other: Table, operation: Callable[[Array, Array], Array]) -> Table:
        sizes = self.sizes | other.sizes
        require_small(prod(sizes.values()))
        variables = tuple(sizes)
        return Table(variables, np.asarray(operation(self._spread(variables), other._spread(variables)), object))

    def summed(self, over: Collection[str]) -> Table:
        axes = tuple(k for k, v in enumerate(self.variables) if v in over)
        return Table(tuple(v for v in self.variables if v not in over), np.asarray(self.values.sum(axes), object))

    def where(self, point: Mapping[str, int]) -> Table:
        values = self.values[tuple(point.get(v, slice(None)) for v in self.variables)]
        return Table(tuple(v for v in self.variables if v not in point), np.asarray(values, object))

    def at(self, point: Mapping[str, int]) -> Fraction:
        value = self.values[tuple(point[v] for v in self.variables)]
        return Fraction(int(value.p), int(value.q))


class Difference(NamedTuple):
    """Values of some variables at which two functions differ, and the two results."""

    at: Mapping[str, int]
    first: Fraction
    second: Fraction


def difference(first: Table, second: Table) -> Difference | None:
    """The first place where two functions differ the most; None if they are equal."""
    variables, gaps = first.combined(second, sub)
    place = np.unravel_index(np.argmax(abs(gaps)), gaps.shape)
    point = dict(zip(variables, map(int, place)))
    ordered = {v: point[v] for v in in_natural_order(point)}
    return Difference(ordered, first.at(point), second.at(point)) if gaps[place] else None


def _constant(value: int) -> Table:
    return Table((), np.asarray(fmpq(value), object))


def _product(tables: Iterable[Table]) -> Table:
    return reduce(lambda a, b: a.combined(b, mul), tables, _constant(1))


class Inference:
    """Probabilities in a positive model, whose observed variables have these places in a formula's bitsets."""

    def __init__(self, model: DiscreteModel, names: Names, tick: Tick) -> None:
        self.model, self.names, self.tick = model, names, tick

    @memoized
    def _mechanism(self, name: str) -> Table:
        parents, rows = self.model.mechanisms[name]
        values = np.array([[fmpq(p.numerator, p.denominator) for p in row] for row in rows], object)
        variables = *parents, name
        sizes = {v: size for v in variables if (size := self.model.size(v)) > 1}
        return Table(tuple(sizes), values.reshape(list(sizes.values())))

    def _eliminated(self, over: Iterable[str], tables: list[Table]) -> Table:
        """The sum of a product. The variable whose tables have the fewest entries together goes first."""

        def entries(v: str) -> int:
            return prod({u: n for table in tables if v in table.variables for u, n in table.sizes.items()}.values())

        pending = sorted(over)
        while pending:
            self.tick()
            pending.remove(v := min(pending, key=entries))
            inside = [table for table in tables if v in table.variables]
            total = _product(inside).summed([v]) if inside else _constant(self.model.size(v))
            tables = [table for table in tables if v not in table.variables] + [total]
        return _product(tables)

    @memoized
    def _joint(self, on: int, do: int) -> Table:
        kept, held = set(names_in(on, self.names)), set(names_in(do, self.names))
        above = list(names_in(on, self.names))
        for v in above:
            above += [u for u in self.model.mechanisms[v].parents if u not in held and u not in above]
        return self._eliminated(set(above) - kept, list(map(self._mechanism, above)))

    @memoized
    def of(self, factor: Factor) -> Table:
        if isinstance(factor, Probability):
            joint = self._joint(factor.on | factor.given, factor.do)
            return joint.combined(joint.summed(names_in(factor.on, self.names)), truediv) if factor.given else joint
        return self.value(factor.of, factor.over)

    def value(self, formula: Formula, over: int = 0) -> Table:
        """The formula, summed over these variables."""
        powers = ((self.of(factor), power) for factor, power in formula)
        tables = [Table(table.variables, np.asarray(table.values**power, object)) for table, power in powers]
        return self._eliminated(names_in(over, self.names), tables)
