"""A measurement model whose edges are literals. Its methods are the atoms and domains that formulas about it use."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from causalsat_encodings.circuit import FALSE, TRUE, Circuit, Supply, memoized
from causalsat_encodings.dag.circuit import DagCircuit, Target
from causalsat_encodings.grounding import Guess
from causalsat_encodings.relations import Table, equal, table


@dataclass(eq=False)
class SetCircuit:
    """A set of observed variables."""

    literals: Table

    def members(self) -> Table:
        return self.literals

    def substituted(self, _: Circuit, value: Callable[[int], int]) -> SetCircuit:
        return SetCircuit(table((x, value(literal)) for x, literal in self.literals.items()))


class ModelCircuit(DagCircuit):
    """Observed variable x exists if `observed[x]`, and then is a child of latent h if `rows[h][x]`.

    `targets` says which interventions were made; by default, all.
    """

    def __init__(
        self,
        graph: DagCircuit,
        observed: Sequence[int],
        rows: Sequence[Sequence[int]],
        targets: Mapping[Target, int] | None = None,
    ) -> None:
        super().__init__(graph.circuit, graph.present, graph.edges_into)
        self.exists = observed
        self.rows = rows
        self._targets = graph.targets() if targets is None else targets

    def substituted(self, circuit: Circuit, value: Callable[[int], int]) -> ModelCircuit:
        graph = DagCircuit(self.circuit, self.present, self.parents_under(None)).substituted(circuit, value)
        rows = [list(map(value, row)) for row in self.rows]
        targets = table((target, value(made)) for target, made in self.targets().items())
        return ModelCircuit(graph, list(map(value, self.exists)), rows, targets)

    def targets(self) -> Mapping[Target, int]:
        return self._targets

    @memoized
    def observed(self) -> Table:
        return table(enumerate(self.exists))

    @memoized
    def children(self, h: int) -> Table:
        return table(enumerate(map(self.circuit.both, self.exists, self.rows[h])))

    @memoized
    def causes(self, x: int) -> Table:
        return table((h, row[x]) for h, row in enumerate(self.rows))

    def column(self, x: int) -> list[int]:
        return [row[x] for row in self.rows]

    @memoized
    def _informed(self, target: Target, x: int) -> list[int]:
        """For each latent, whether it is connected to a parent of x."""
        circuit = self.circuit
        causes = [(edge, self.connections(target, g)) for g, edge in self.causes(x).items()]
        return [
            circuit.any([circuit.both(edge, connected.get(h, FALSE)) for edge, connected in causes])
            for h in range(len(self.rows))
        ]

    @memoized
    def dependent(self, target: Target, x: int, y: int) -> int:
        if x > y:
            return self.dependent(target, y, x)
        both, informed = self.circuit.both, self._informed(target, y)
        return self.circuit.any([both(edge, informed[h]) for h, edge in self.causes(x).items()])

    def well_formed(self) -> int:
        """Every latent has a child, and every observed variable has a parent."""
        circuit = self.circuit
        return circuit.all(
            [circuit.implies(there, circuit.any(self.children(h).values())) for h, there in self.nodes().items()]
            + [circuit.implies(there, circuit.any(self.causes(x).values())) for x, there in self.observed().items()]
        )

    @memoized
    def _twins(self) -> Mapping[tuple[int, int], int]:
        circuit, exists = self.circuit, self.exists
        return table(
            ((x, y), circuit.all([exists[x], exists[y], equal(circuit, self.column(x), self.column(y))]))
            for x, y in combinations(self.observed(), 2)
        )

    def keeps_twins(self, row: Sequence[int]) -> int:
        """The row, with a literal for each observed variable, treats twins alike."""
        circuit = self.circuit
        return circuit.all(circuit.implies(twin, circuit.iff(row[x], row[y])) for (x, y), twin in self._twins().items())

    def any_row(self, supply: Supply) -> list[int]:
        return [self.circuit.both(there, supply()) for there in self.exists]

    def subsets(self) -> Guess:
        return lambda supply: (SetCircuit(table(enumerate(self.any_row(supply)))), TRUE)

    def blocks(self) -> Guess:
        def guess(supply: Supply) -> tuple[SetCircuit, int]:
            row = self.any_row(supply)
            return SetCircuit(table(enumerate(row))), self.keeps_twins(row)

        return guess


def any_rows(graph: DagCircuit, supply: Supply, observed: int) -> list[list[int]]:
    """A literal for each edge from a latent that exists to an observed variable."""
    return [[graph.circuit.both(there, supply()) for _ in range(observed)] for there in graph.present]
