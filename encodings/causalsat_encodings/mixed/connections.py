"""d-connection under interventions, in a mixed graph whose edges are literals."""

from collections.abc import Iterable, Iterator, Mapping

from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, Clause, memoized
from causalsat_encodings.graphs.connections import Joins, OpenWalks
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Feature, SeparationQuery


def walks_under(
    circuit: Circuit, edges: Mapping[Feature, int], intervened: int, joins: Joins | None = None
) -> OpenWalks:
    """The walks of one edge, once those into the intervened nodes are cut."""
    kept = [(kind, u, v, edge) for (kind, u, v), edge in edges.items() if not intervened >> v & 1]
    arrows = {(u, v): edge for kind, u, v, edge in kept if kind == DIRECTED}
    confounders = {(u, v): edge for kind, u, v, edge in kept if kind == CONFOUNDED and not intervened >> u & 1}
    return OpenWalks(circuit, arrows, confounders, joins)


class Connections(Joins):
    """Many d-connections, with one variable and no gates for each kind of walk.

    The variables are inputs of the circuit, to which the `clauses` give their meaning.
    """

    def __init__(self, circuit: Circuit, edges: Mapping[Feature, int]) -> None:
        super().__init__(circuit)
        self._edges = edges
        self.clauses: list[Clause] = []
        self._defined: dict[tuple[object, ...], int] = {}
        self._asked: dict[tuple[int, int, int], dict[int, int]] = {}  # by intervened, x and given, and then by y

    @memoized
    def _walks(self, intervened: int) -> OpenWalks:
        return walks_under(self.circuit, self._edges, intervened, self)

    def connected(self, question: SeparationQuery, order: Iterable[int]) -> int:
        """The literal that x and y are d-connected. Questions share clauses as far as they agree along the `order`."""
        intervened, x, given, y = question
        blocking = dict.fromkeys(members(given), TRUE)
        literal = self._walks(intervened).through(order, blocking, blocking).connected(x, y)
        for u, v in (x, y), (y, x):
            self._asked.setdefault((intervened, u, given), {})[v] = literal
        return literal

    def any(self, literals: Iterable[int]) -> int:
        ways = [literal for literal in literals if literal != FALSE]
        if len(ways) < 2:
            return ways[0] if ways else FALSE
        if not (walk := self._defined.get(key := ("any", *ways))):
            walk = self._defined[key] = self.circuit.input()
            self.clauses += [(-walk, *ways), *((walk, -way) for way in ways)]
        return walk

    def collider(self, shorter: int, first: int, second: int) -> int:
        if FALSE in (first, second):
            return shorter
        if not (walk := self._defined.get(key := ("collider", shorter, first, second))):
            walk = self._defined[key] = self.circuit.input()
            self.clauses += (walk, -shorter), (walk, -first, -second)
            self.clauses += (-walk, shorter, first), (-walk, shorter, second)
        return walk

    def passage(self, shorter: int, first: int, second: int, first_tail: int, second_tail: int, loop: int) -> int:
        if FALSE in (first, second) or first_tail == second_tail == loop == FALSE:
            return shorter
        if not (walk := self._defined.get(key := ("passage", shorter, first, second, first_tail, second_tail, loop))):
            walk = self._defined[key] = self.circuit.input()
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
            self.circuit.tick()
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
