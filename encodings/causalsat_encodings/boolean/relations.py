"""Sets, counting, order and reachability on circuits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit

Pair = tuple[int, int]
Rows = Mapping[int, Mapping[int, int]]  # a relation: for each u, the literal of each pair (u, v)


class Table[Member](dict[Member, int]):
    """A set whose membership is symbolic: each possible member, with the literal "it is a member".

    A table of pairs is a relation. A table is never changed once it is made, and is hashed by identity.
    """

    __hash__ = object.__hash__  # type: ignore[assignment]

    @cached_property
    def rows(self: Table[Pair]) -> Rows:
        rows: dict[int, dict[int, int]] = {}
        for (u, v), literal in self.items():
            rows.setdefault(u, {})[v] = literal
        return rows

    def substituted(self, circuit: Circuit, value: Callable[[int], int]) -> Table[Member]:
        """The same set in another circuit, with each literal replaced by its value."""
        return table((member, value(literal)) for member, literal in self.items())

    def concrete(self, truth: Callable[[int], bool]) -> frozenset[Member]:
        """The members whose literals are true."""
        return frozenset(member for member, literal in self.items() if truth(literal))


EMPTY: Table[int] = Table()


def table[Member](entries: Iterable[tuple[Member, int]]) -> Table[Member]:
    return Table({member: literal for member, literal in entries if literal != FALSE})


def disjunctions[Member](circuit: Circuit, entries: Iterable[tuple[Member, int]]) -> Table[Member]:
    """The set that has a member if any of its entries is true."""
    ways: dict[Member, list[int]] = {}
    for member, literal in entries:
        ways.setdefault(member, []).append(literal)
    return table((member, circuit.any(own)) for member, own in ways.items())


def certain[Member](members: Iterable[Member]) -> Table[Member]:
    return Table(dict.fromkeys(members, TRUE))


def tally(circuit: Circuit, literals: Iterable[int], up_to: int) -> list[int]:
    """For k = 0, ..., up_to, the literal "at least k of these are true"."""
    reached = [TRUE] + [FALSE] * up_to
    for literal in literals:
        reached[1:] = [circuit.either(more, circuit.both(fewer, literal)) for fewer, more in pairwise(reached)]
    return reached


def at_least(circuit: Circuit, k: int, literals: Iterable[int]) -> int:
    literals = list(literals)
    k -= literals.count(TRUE)
    unknown = [literal for literal in literals if abs(literal) != TRUE]
    if k <= 0 or k > len(unknown):
        return TRUE if k <= 0 else FALSE
    return circuit.any(unknown) if k == 1 else tally(circuit, unknown, k)[k]


def at_most(circuit: Circuit, k: int, literals: Iterable[int]) -> int:
    return -at_least(circuit, k + 1, literals)


def equal(circuit: Circuit, left: Iterable[int], right: Iterable[int]) -> int:
    return circuit.all(map(circuit.iff, left, right))


def spells(circuit: Circuit, literals: Iterable[int], bitset: int) -> int:
    """The true literals are exactly those at the positions in the bitset."""
    return circuit.all(literal if bitset >> i & 1 else -literal for i, literal in enumerate(literals))


def ascending(circuit: Circuit, rows: Iterable[Sequence[int]], *, strictly: bool = False) -> int:
    """The rows, read as binary numbers with the lowest bit first, are sorted."""

    def precedes(left: Sequence[int], right: Sequence[int]) -> int:
        result = FALSE if strictly else TRUE
        for a, b in zip(left, right):
            result = circuit.both(circuit.implies(a, b), circuit.either(circuit.both(-a, b), result))
        return result

    return circuit.all(precedes(left, right) for left, right in pairwise(rows))


def transitive_closure(circuit: Circuit, relation: Rows) -> dict[int, dict[int, int]]:
    """Warshall's algorithm: the nodes that one or more steps lead to."""
    reach = {u: dict(relation[u]) for u in sorted(relation)}
    for via, onward in reach.items():
        circuit.tick()
        for start, row in reach.items():
            if start != via and via in row:
                for end, step in onward.items():
                    if end != via:
                        row[end] = circuit.either(row.get(end, FALSE), circuit.both(row[via], step))
    return reach


def reachable(circuit: Circuit, relation: Table[Pair], starts: Table[int]) -> Table[int]:
    """The starts, and the nodes that steps lead to from them, by Gaussian elimination and back substitution."""
    nodes = sorted({node for pair in relation for node in pair})
    steps, reached = {u: dict(relation.rows.get(u, {})) for u in nodes}, dict(starts)

    def extend(row: dict[int, int], via: int, ends: Iterable[int]) -> None:
        for end in ends if via in row else ():
            row[end] = circuit.either(row.get(end, FALSE), circuit.both(row[via], steps[via][end]))

    for place, via in enumerate(nodes):
        circuit.tick()
        later = [end for end in steps[via] if end > via]
        extend(reached, via, later)
        for start in nodes[place + 1 :]:
            extend(steps[start], via, (end for end in later if end != start))
    for via in reversed(nodes):
        extend(reached, via, (end for end in steps[via] if end < via))
    return table(reached.items())


def closed_superset(circuit: Circuit, relation: Table[Pair], starts: Table[int]) -> Table[int]:
    """What is `reachable`, and perhaps more: a set that inputs choose if it is closed under steps, or else all nodes.

    Where all steps go one way, or nothing is in doubt, the exact circuit is no larger.
    """
    if len({u < v for u, v in relation}) < 2 or {*relation.values(), *starts.values()} == {TRUE}:
        return reachable(circuit, relation, starts)
    chosen = {v: circuit.input() for v in sorted({v for _, v in relation})}
    found = disjunctions(circuit, [*starts.items(), *chosen.items()])
    is_open = circuit.any([circuit.all([found.get(u, FALSE), step, -found[v]]) for (u, v), step in relation.items()])
    return table((v, circuit.either(is_found, is_open if v in chosen else FALSE)) for v, is_found in found.items())


def acyclic(circuit: Circuit, relation: Iterable[Mapping[int, int]] | Rows) -> int:
    rows = relation if isinstance(relation, Mapping) else dict(enumerate(relation))
    return circuit.all(-row.get(node, FALSE) for node, row in transitive_closure(circuit, rows).items())
