"""Selection bias: the data are of the units in which each selected variable is 1. The tests here are not complete.

A formula survives selection if none of its probabilities depends on a selected variable. An effect does not if an
outcome has a directed path to one: selection can then undo a change in the outcome's own distribution.
"""

from fractions import Fraction
from itertools import pairwise

from causalsat.core.names import Names
from causalsat.effects.discrete import DiscreteModel, Mechanism, Row
from causalsat.effects.formulas import Formula, Probability, probabilities_in
from causalsat.effects.graphs import forest, route
from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.mixed.graphs import Adjacency
from causalsat_encodings.mixed.walks import connections

_FAIR: Row = Fraction(1, 2), Fraction(1, 2)
_COPY: tuple[Row, ...] = (Fraction(9, 10), Fraction(1, 10)), (Fraction(1, 10), Fraction(9, 10))


def survives(formula: Formula, graph: Adjacency, selected: int) -> bool:
    return not any(connections(graph, p.on, p.given) & selected for p in probabilities_in(formula))


def selecting_path(graph: Adjacency, effect: Probability, selected: int) -> list[int]:
    """A shortest directed path from an outcome to a selected variable, past none that is given or held; or none."""
    down = forest(graph.parents, selected, ~effect.do & ~effect.given)
    return min([route(down, y) for y in members(effect.on) if y in down], key=len, default=[])


def _selecting(names: Names, path: list[int], chances: Row) -> DiscreteModel:
    """The model that selects with these chances at the path's end, and whose selected units show a symmetric chain."""
    mechanisms = {name: Mechanism((), (_FAIR,)) for name in names}
    mechanisms[names[path[-1]]] = Mechanism((names[path[-2]],), tuple((1 - p, p) for p in chances))
    weights = [1 / p for p in chances]

    def weighted(row: Row) -> Row:
        return tuple(p * w / total(row) for p, w in zip(row, weights))

    def total(row: Row) -> Fraction:
        return Fraction(sum(p * w for p, w in zip(row, weights)))

    for u, v in reversed(list(pairwise(path[:-1]))):
        mechanisms[names[v]] = Mechanism((names[u],), tuple(map(weighted, _COPY)))
        weights = list(map(total, _COPY))
    return DiscreteModel({}, mechanisms | {names[path[0]]: Mechanism((), (weighted(_FAIR),))})


def selecting_models(names: Names, path: list[int]) -> tuple[DiscreteModel, DiscreteModel]:
    """Two models that agree on the selected units. Only the second selects by the outcome."""
    return _selecting(names, path, _FAIR), _selecting(names, path, (Fraction(1, 4), Fraction(3, 4)))
