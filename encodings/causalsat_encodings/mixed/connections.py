"""Many d-connections in a mixed graph whose edges are literals, as clauses with one variable for each kind of walk.

As in `graphs.connections`, the nodes are let into the walks one at a time. Here the given nodes are known, so each step
is a few short clauses and needs no gates. An end is a tail, a head or either, and a node that is not given is asked
only for a tail or either: a solver that learns of a connection then need not find out its marks.
"""

from collections.abc import Iterable, Iterator, Mapping

from causalsat_encodings.boolean.circuit import FALSE, Circuit, Clause
from causalsat_encodings.graphs.connections import EITHER, HEAD, TAIL, End
from causalsat_encodings.mixed.graphs import DIRECTED, Feature, SeparationQuery, bidirected


class _Walks:
    """The open walks of one edge, under an intervention. `through` gives those with one more inner node."""

    def __init__(self, formula: Connections, intervened: int) -> None:
        self.formula, self.intervened = formula, intervened
        self._longer: dict[tuple[int, int], _Walks] = {}
        self._known: dict[tuple[End, End], int] = {}

    def through(self, z: int, is_given: int) -> _Walks:
        if (z, is_given) not in self._longer:
            self._longer[z, is_given] = _Longer(self, z, is_given)
        return self._longer[z, is_given]

    def between(self, start: End, end: End) -> int:
        ends = (start, end) if start < end else (end, start)
        if (literal := self._known.get(ends)) is None:
            literal = self._known[ends] = self._define(*ends)
        return literal

    def _define(self, start: End, end: End) -> int:
        (u, at_u), (v, at_v) = start, end
        into_u, into_v = (mark != TAIL and not self.intervened >> node & 1 for node, mark in (start, end))
        edges = (
            (Feature(DIRECTED, u, v), at_u != HEAD and into_v),
            (Feature(DIRECTED, v, u), into_u and at_v != HEAD),
            (bidirected(u, v), into_u and into_v),
        )
        return self.formula.any(self.formula.edges.get(edge, FALSE) for edge, fits in edges if fits)


class _Longer(_Walks):
    """The shorter walks, and those that also pass through z."""

    def __init__(self, shorter: _Walks, z: int, is_given: int) -> None:
        super().__init__(shorter.formula, shorter.intervened)
        self._before, self._z, self._is_given = shorter.between, z, is_given

    def _define(self, start: End, end: End) -> int:
        before, z = self._before, self._z
        if z in (start[0], end[0]):
            return before(start, end)
        if self._is_given:
            return self.formula.collider(before(start, end), before(start, (z, HEAD)), before((z, HEAD), end))
        tail, either = (z, TAIL), (z, EITHER)
        halves = before(start, either), before(either, end), before(start, tail), before(tail, end)
        return self.formula.passage(before(start, end), *halves, before(tail, tail))


class Connections:
    """Literals for d-connections. They are inputs of the circuit, to which the `clauses` give their meaning."""

    def __init__(self, circuit: Circuit, edges: Mapping[Feature, int]) -> None:
        self.edges, self._circuit = edges, circuit
        self.clauses: list[Clause] = []
        self._walks: dict[int, _Walks] = {}
        self._defined: dict[tuple[object, ...], int] = {}
        self._asked: dict[tuple[int, int, int], dict[int, int]] = {}  # by intervened, x and given, and then by y

    def connected(self, question: SeparationQuery, order: Iterable[int]) -> int:
        """The literal that x and y are d-connected. Questions share clauses as far as they agree along the `order`."""
        intervened, x, given, y = question
        walks = self._walks.get(intervened) or self._walks.setdefault(intervened, _Walks(self, intervened))
        for z in order:
            walks = walks.through(z, given >> z & 1)
        literal = walks.between((x, EITHER), (y, EITHER))
        for u, v in (x, y), (y, x):
            self._asked.setdefault((intervened, u, given), {})[v] = literal
        return literal

    def any(self, literals: Iterable[int]) -> int:
        ways = [literal for literal in literals if literal != FALSE]
        if len(ways) < 2:
            return ways[0] if ways else FALSE
        if not (walk := self._defined.get(key := ("any", *ways))):
            walk = self._defined[key] = self._circuit.input()
            self.clauses += [(-walk, *ways), *((walk, -way) for way in ways)]
        return walk

    def collider(self, shorter: int, first: int, second: int) -> int:
        """There is a shorter walk, or two halves that meet head to head."""
        if FALSE in (first, second):
            return shorter
        if not (walk := self._defined.get(key := ("collider", shorter, first, second))):
            walk = self._defined[key] = self._circuit.input()
            self.clauses += (walk, -shorter), (walk, -first, -second)
            self.clauses += (-walk, shorter, first), (-walk, shorter, second)
        return walk

    def passage(self, shorter: int, first: int, second: int, first_tail: int, second_tail: int, loop: int) -> int:
        """There is a shorter walk, or two halves that meet at a tail: one's own, or that of a loop between them."""
        if FALSE in (first, second) or first_tail == second_tail == loop == FALSE:
            return shorter
        if not (walk := self._defined.get(key := ("passage", shorter, first, second, first_tail, second_tail, loop))):
            walk = self._defined[key] = self._circuit.input()
            self.clauses += (
                (walk, -shorter),
                (walk, -first_tail, -second),
                (walk, -first, -second_tail),
                (walk, -first, -second, -loop),
                (-walk, shorter, first),
                (-walk, shorter, second),
                (-walk, shorter, first_tail, second_tail, loop),
            )
        return walk

    def axioms(self) -> Iterator[Clause]:
        """Laws of d-separation, for the questions asked. The `clauses` imply them, but a solver is slow to see that."""
        asked = self._asked
        for (intervened, x, given), row in asked.items():
            self._circuit.tick()
            beyond = {z: asked.get((intervened, x, given | 1 << z), {}) for z in row}
            for z, xz in row.items():
                from_z = asked[intervened, z, given]
                for y, xy_z in beyond[z].items():
                    if (xy := row.get(y)) and (xz_y := beyond[y].get(z)):
                        yield xy, xz_y, -xz  # contraction
                        yield xy, xz_y, -xy_z
                        yield xy, xz, -xy_z  # composition
                        yield xy_z, xz_y, -xy  # intersection
                        if x < y and y in from_z:
                            yield xy, xy_z, -xz, -from_z[y]  # weak transitivity
