"""A measurement model as a value of the language: directly, and with a literal for each edge."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import combinations, permutations
from typing import NamedTuple

from causalsat_encodings.boolean.bitsets import bitset_of, members
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, Supply, constant, memoized
from causalsat_encodings.boolean.relations import EMPTY, Pair, Table, ascending, certain, equal, table
from causalsat_encodings.graphs.domains import Dags, same_parents, some_prefix
from causalsat_encodings.graphs.interventions import NO_INTERVENTION, SINGLE_HARD, Intervention, Screen
from causalsat_encodings.graphs.records import Graph, GraphCircuit, WorldCircuit

Cut = frozenset[tuple[int, int]]  # the latents that may lose their parents, each with the literal that it does


class Regime(NamedTuple):
    """An intervention, and whether it is seen which observed variables it shifts."""

    intervention: Intervention = NO_INTERVENTION
    shifts: bool = False


class Model(NamedTuple):
    """The direct value of a measurement model. `measures` holds (h, x) for each observed child x of a latent h."""

    graph: Graph
    observed: frozenset[int]
    measures: frozenset[Pair]
    screen: Screen = SINGLE_HARD


class ModelWorld(NamedTuple):
    """The direct value of a model under an intervention."""

    base: Model
    targets: frozenset[int]
    cut: frozenset[int]
    shows_shifts: bool


class EnvironmentCircuit(WorldCircuit):
    """A model under an intervention. The targets that are `cut` off lose their parents."""

    base: ModelCircuit

    def __init__(self, model: ModelCircuit, targets: Table[int], cut: Table[int], shows_shifts: bool) -> None:
        super().__init__(model, targets)
        self.cut, self.shows_shifts = cut, shows_shifts
        self._cut: Cut = frozenset(self.cut.items())
        self.dependent = partial(model.dependent_under, self._cut)

    @property
    def graph(self) -> GraphCircuit:
        return self.base.graph_under(self._cut)

    @cached_property
    def moved(self) -> Table[int]:
        """The latents at or below a target."""
        circuit, graph = self.base.circuit, self.base.graph
        return table(
            (h, circuit.any(circuit.both(hit, graph.ancestors[h].get(g, FALSE)) for g, hit in self.targets.items()))
            for h in graph.nodes
        )

    @cached_property
    def shifted(self) -> Table[int]:
        """Their children."""
        model, circuit = self.base, self.base.circuit
        return table(
            (x, circuit.any(circuit.both(moved, model.children(h).get(x, FALSE)) for h, moved in self.moved.items()))
            for x in model.observed()
        )

    @cached_property
    def whole(self) -> GraphCircuit:
        """The latent graph together with the observed variables. Variable x is its node ~x."""
        model, graph = self.base, self.graph
        edges = graph.edges | {(h, ~x): edge for h in graph.nodes for x, edge in model.children(h).items()}
        return GraphCircuit(model.circuit, Table(graph.nodes | self.as_nodes(model.observed())), Table(edges))

    @memoized
    def as_nodes(self, variables: Table[int]) -> Table[int]:
        return table((~x, there) for x, there in variables.items())

    def substituted(self, circuit: Circuit, value: Callable[[int], int]) -> EnvironmentCircuit:
        targets, cut = (latents.substituted(circuit, value) for latents in (self.targets, self.cut))
        return EnvironmentCircuit(self.base.substituted(circuit, value), targets, cut, self.shows_shifts)

    def concrete(self, truth: Callable[[int], bool]) -> ModelWorld:  # type: ignore[override]
        targets, cut = (latents.concrete(truth) for latents in (self.targets, self.cut))
        return ModelWorld(self.base.concrete(truth), targets, cut, self.shows_shifts)


class ModelCircuit:
    """Observed variable x exists if `observed[x]`, and then is a child of latent h if `rows[h][x]`.

    Its `worlds` are regimes, each with the literal that it was made, which must imply that its targets exist. By
    default they are all those of the screen. Its bounded rivals have up to `rival_bound` latents.
    """

    def __init__(
        self,
        graph: GraphCircuit,
        observed: Sequence[int],
        rows: Sequence[Sequence[int]],
        worlds: Mapping[Regime, int] | None = None,
        rival_bound: int = 1,
        screen: Screen = SINGLE_HARD,
    ) -> None:
        self.circuit, self.graph = graph.circuit, graph
        self.present = [graph.nodes.get(h, FALSE) for h in range(len(rows))]
        self.exists = observed
        self.rows = rows
        self.rival_bound, self.screen = rival_bound, screen
        self.worlds = all_regimes(graph, screen) if worlds is None else worlds

    @staticmethod
    def of(circuit: Circuit, model: Model, rival_bound: int) -> ModelCircuit:
        """One model, whose literals are all constants."""
        graph = GraphCircuit(circuit, certain(sorted(model.graph.nodes)), certain(sorted(model.graph.edges)))
        observed = range(max(model.observed, default=-1) + 1)
        rows = [[constant((h, x) in model.measures) for x in observed] for h in range(max(graph.nodes) + 1)]
        exists = [constant(x in model.observed) for x in observed]
        return ModelCircuit(graph, exists, rows, None, rival_bound, model.screen)

    def substituted(self, circuit: Circuit, value: Callable[[int], int]) -> ModelCircuit:
        rows = [list(map(value, row)) for row in self.rows]
        worlds = table((regime, value(made)) for regime, made in self.worlds.items())
        graph = self.graph.substituted(circuit, value)
        return ModelCircuit(graph, list(map(value, self.exists)), rows, worlds, self.rival_bound, self.screen)

    def concrete(self, truth: Callable[[int], bool]) -> Model:
        measures = frozenset((h, x) for h in self.graph.nodes for x in self.children(h).concrete(truth))
        return Model(self.graph.concrete(truth), self.observed().concrete(truth), measures, self.screen)

    def edge(self, u: int, v: int) -> int:
        return self.graph.edge(u, v)

    @memoized
    def under(self, regime: Regime) -> EnvironmentCircuit:
        made, shifts = regime
        return EnvironmentCircuit(self, certain(members(made.targets)), certain(members(made.cut)), shifts)

    def dependent(self, regime: Regime, x: int, y: int) -> int:
        return self.under(regime).dependent(x, y)

    def shifted(self, regime: Regime, x: int) -> int:
        """x lies below a target, whether or not that is seen."""
        return self.under(regime).shifted.get(x, FALSE)

    @cached_property
    def cuts_each_latent(self) -> int:
        """Each latent is the only target of some hard intervention."""
        circuit, worlds = self.circuit, self.worlds
        alone = {h: [Regime(Intervention(1 << h), shifts) for shifts in (False, True)] for h in self.graph.nodes}
        return circuit.all(
            circuit.implies(there, circuit.any(worlds.get(regime, FALSE) for regime in alone[h]))
            for h, there in self.graph.nodes.items()
        )

    @memoized
    def graph_under(self, cut: Cut) -> GraphCircuit:
        both, lost = self.circuit.both, dict(cut)
        edges = table(((u, v), both(edge, -lost.get(v, FALSE))) for (u, v), edge in self.graph.edges.items())
        return GraphCircuit(self.circuit, self.graph.nodes, edges)

    @memoized
    def _connections(self, cut: Cut, v: int) -> list[int]:
        return [self.graph_under(cut).connected(u, v, EMPTY) for u in range(len(self.rows))]

    @memoized
    def observed(self) -> Table[int]:
        return table(enumerate(self.exists))

    @memoized
    def children(self, h: int) -> Table[int]:
        return table(enumerate(map(self.circuit.both, self.exists, self.rows[h])))

    @memoized
    def causes(self, x: int) -> Table[int]:
        return table((h, row[x]) for h, row in enumerate(self.rows))

    @cached_property
    def _certain_causes(self) -> list[int]:
        return [
            bitset_of(h for h, edge in self.causes(x).items() if edge == TRUE == self.present[h])
            for x in range(len(self.exists))
        ]

    def column(self, x: int) -> list[int]:
        return [row[x] for row in self.rows]

    @memoized
    def _informed(self, cut: Cut, x: int) -> list[int]:
        """For each latent, whether it is connected to a parent of x."""
        circuit = self.circuit
        causes = [(edge, self._connections(cut, g)) for g, edge in self.causes(x).items()]
        return [
            circuit.any([circuit.both(edge, connected[h]) for edge, connected in causes]) for h in range(len(self.rows))
        ]

    @memoized
    def dependent_under(self, cut: Cut, x: int, y: int) -> int:
        if x > y:
            return self.dependent_under(cut, y, x)
        if self._certain_causes[x] & self._certain_causes[y]:
            return TRUE
        both, informed = self.circuit.both, self._informed(cut, y)
        return self.circuit.any([both(edge, informed[h]) for h, edge in self.causes(x).items()])

    @cached_property
    def transitive_closure(self) -> ModelCircuit:
        """The model with an edge for each directed path."""
        circuit, graph = self.circuit, self.graph
        edges = table(((g, h), path) for h in graph.nodes for g, path in graph.ancestors[h].items() if g != h)
        rows = [
            [self.shifted(Regime(Intervention(1 << h)), x) for x in range(len(self.exists))]
            for h in range(len(self.rows))
        ]
        closed = GraphCircuit(circuit, graph.nodes, edges)
        return ModelCircuit(closed, self.exists, rows, self.worlds, self.rival_bound, self.screen)

    def well_formed(self) -> int:
        """Every latent has a child, and every observed variable has a parent."""
        circuit = self.circuit
        return circuit.all(
            [circuit.implies(there, circuit.any(self.children(h).values())) for h, there in self.graph.nodes.items()]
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

    def any_block(self, supply: Supply, wanted: int = TRUE) -> tuple[Table[int], int]:
        """A set of observed variables, which is empty unless it is wanted, and the literal "it parts no twins"."""
        row = [self.circuit.all([there, wanted, supply(x)]) for x, there in enumerate(self.exists)]
        return table(enumerate(row)), self.keeps_twins(row)

    def any_rival(self, supply: Supply, latents: int) -> tuple[ModelCircuit, int]:
        """A model on the same observed variables with at most so many latents, up to their names."""
        graph, is_ordered = Dags.unlabelled(self.circuit, supply, some_prefix(self.circuit, supply, latents))
        rows = any_rows(graph, supply, latents, len(self.exists))
        ties_broken = (  # the graph's order leaves the choice among latents with the same parents open
            self.circuit.implies(same_parents(graph, h, h + 1), ascending(self.circuit, [rows[h + 1], rows[h]]))
            for h in range(latents - 1)
        )
        model = ModelCircuit(graph, self.exists, rows, None, self.rival_bound, self.screen)
        return model, self.circuit.all([is_ordered, model.well_formed(), *ties_broken])

    def renamings(self, other: ModelCircuit) -> Table[GraphCircuit]:
        """The other's latent graph on these latents, in each way to pair off latents with the same children."""
        circuit, size = self.circuit, min(len(self.rows), len(other.rows))
        no_more = circuit.all(-there for there in (*self.present[size:], *other.present[size:]))

        @cache
        def alike(g: int, h: int) -> int:
            own, others = (
                [model.children(k).get(x, FALSE) for x in self.observed()] for model, k in ((self, g), (other, h))
            )
            return equal(circuit, [self.present[g], *own], [other.present[h], *others])

        def renamed(order: Sequence[int]) -> GraphCircuit:
            edges = (((u, v), other.edge(order[u], order[v])) for u, v in permutations(range(size), 2))
            return GraphCircuit(circuit, self.graph.nodes, table(edges))

        orders = (
            (order, circuit.all([no_more, *map(alike, range(size), order)])) for order in permutations(range(size))
        )
        return table((renamed(order), is_pairing) for order, is_pairing in orders if is_pairing != FALSE)


def all_regimes(graph: GraphCircuit, screen: Screen = SINGLE_HARD) -> Table[Regime]:
    """Those of a screen, each with the literal that its targets exist."""
    return table(
        (Regime(made, screen.shifts), graph.circuit.all(graph.nodes.get(h, FALSE) for h in members(made.targets)))
        for made in screen.interventions(max(graph.nodes, default=-1) + 1)
    )


def any_rows(graph: GraphCircuit, supply: Supply, latents: int, observed: int) -> list[list[int]]:
    """A literal for each edge from a latent that exists to an observed variable."""
    return [
        [graph.circuit.both(graph.nodes.get(h, FALSE), supply("measures", h, x)) for x in range(observed)]
        for h in range(latents)
    ]
