"""All maximal models of a family of dependency graphs, with any number of latents.

In a maximal model each latent's children are a maximal valid subset (Proposition 4.1), and no two latents have the
same (Lemma C.1). So a latent is named by its children: the search has no symmetry and needs no bound.

Graph 0 is the observational one, and each other graph has one latent with parents as its target. An edge p -> v is then
no choice at all: by maximality it is there exactly when it hides, that is, when in every world but v's own whatever is
connected to p is connected to v. Such edges make no cycle and connect only joined latents. The rest is in `subsets`.
"""

from collections.abc import Callable
from functools import cached_property

from causalsat_encodings.boolean.bitsets import first, in_order, members, union
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment, Circuit, constant, memoized
from causalsat_encodings.boolean.relations import Pair, Table, at_most, table
from causalsat_encodings.graphs.interventions import Intervention
from causalsat_encodings.graphs.records import GraphCircuit
from causalsat_encodings.measurement.circuit import Cut, ModelCircuit, Regime
from causalsat_encodings.measurement.graphs import GraphFamily, union_of
from causalsat_encodings.measurement.roles import SOURCE, possible_roles
from causalsat_encodings.measurement.subsets import LatentSubsets


class Candidates(LatentSubsets):
    def __init__(self, circuit: Circuit, family: GraphFamily) -> None:
        certain, roles = possible_roles(family)
        super().__init__(circuit, family, in_order(roles), certain)
        self.environments = range(1, len(family.graphs))
        self._may_be_source = [SOURCE in roles[subset] for subset in self.subsets]
        # For each candidate, the environments that it could be the target of.
        self.targets = [
            {e: circuit.input() for e in roles[subset] if e != SOURCE and self.parted_only_in(c)[e]}
            for c, subset in enumerate(self.subsets)
        ]

    @memoized
    def parted_only_in(self, c: int) -> list[int]:
        """For each graph, the candidates that it alone separates from c. A target's parents are among them."""
        once = twice = 0
        for joined in self.joined(c):
            twice |= once & ~joined
            once |= ~joined
        return [first(len(self.subsets)) & ~joined & ~twice for joined in self.joined(c)]

    def base(self) -> int:
        circuit, family = self.circuit, self.family
        rules = [constant(family.graphs[0] == union_of(family.graphs))]
        for subset in family.non_replaceable_subsets:
            rules.append(at_most(circuit, 1, (self.chosen[c] for c in members(self.inside(subset)))))
        for e in self.environments:
            options = [targets[e] for targets in self.targets if e in targets]
            rules += [circuit.any(options), at_most(circuit, 1, options)]
        for c, targets in enumerate(self.targets):
            rules.append(at_most(circuit, 1, targets.values()))
            if not self._may_be_source[c]:
                rules.append(circuit.implies(self.chosen[c], circuit.any(targets.values())))
            for e, target in targets.items():
                has_parent = self.some_chosen(self.parted_only_in(c)[e])
                rules.append(circuit.implies(target, circuit.both(self.chosen[c], has_parent)))
        return circuit.all(rules + [self.some_chosen(around) for around in self.around])

    @memoized
    def _exposing(self, e: int, p: int, v: int) -> int:
        """The candidates that would show an edge p -> v, where e is the environment of v."""
        return union(of_p & ~of_v for f, (of_p, of_v) in enumerate(zip(self.joined(p), self.joined(v))) if f != e)

    @memoized
    def _parents_if_target(self, e: int, v: int) -> Table[int]:
        return table(
            (p, self.circuit.both(self.chosen[p], -self.some_chosen(self._exposing(e, p, v))))
            for p in members(self.parted_only_in(v)[e])
        )

    @memoized
    def parents(self, v: int) -> Table[int]:
        return table(
            (p, self.circuit.both(target, parent))
            for e, target in self.targets[v].items()
            for p, parent in self._parents_if_target(e, v).items()
        )

    def inherits(self, e: int, child: int, other: int) -> int:
        circuit, joined = self.circuit, self.joined(other)[e]
        return circuit.any(
            circuit.both(
                target, circuit.any(edge for p, edge in self._parents_if_target(f, child).items() if joined >> p & 1)
            )
            for f, target in self.targets[child].items()
            if f != e
        )

    def latent_graph(self, assignment: Assignment) -> dict[int, int]:
        """Each chosen candidate's parents."""
        latents = assignment.bitset(self.chosen)
        environment = {v: e for v in members(latents) for e, target in self.targets[v].items() if assignment[target]}
        parents = dict.fromkeys(members(latents), 0)
        for v, e in environment.items():
            possible = members(self.parted_only_in(v)[e] & latents)
            parents[v] = union(1 << p for p in possible if not self._exposing(e, p, v) & latents)
        return parents

    def broken_lemmas(self, assignment: Assignment) -> list[tuple[str | int, ...]]:
        latents = assignment.bitset(self.chosen)
        return [("excludes", *pair) for pair in self.addable(latents)] + (
            [("covers", *gap) for gap in self.uncovered(latents)]
            or [("explains", *pair) for pair in self.unexplained(self.latent_graph(assignment))]
        )


class _CandidateGraph(GraphCircuit):
    """The latent graph in one environment, whose dependency graph shows which latents are connected.

    Its edges, which are built only if they are asked for, are right only for the observational one.
    """

    def __init__(self, candidates: LatentSubsets, environment: int) -> None:
        self.circuit, self.nodes, self.confounders = candidates.circuit, table(enumerate(candidates.chosen)), Table()
        self._candidates, self._environment = candidates, environment

    @cached_property
    def edges(self) -> Table[Pair]:  # type: ignore[override]
        assert not self._environment
        return table(((u, v), edge) for v in self.nodes for u, edge in self._candidates.parents(v).items())

    def edge(self, u: int, v: int) -> int:
        return self._candidates.parents(v).get(u, FALSE)

    def connected(self, u: int, v: int, given: Table[int]) -> int:
        assert not given
        return constant(self._candidates.joined(v)[self._environment] >> u & 1)


class CandidateModel(ModelCircuit):
    """The chosen candidates as a model that the named properties can speak of. Its targets are the environments.

    If graph 0 need not be the observational one, the latent `graph` must be given.
    """

    def __init__(self, candidates: LatentSubsets, graph: GraphCircuit | None = None) -> None:
        size = candidates.family.size
        rows = [
            [chosen if subset >> x & 1 else FALSE for x in range(size)]
            for subset, chosen in zip(candidates.subsets, candidates.chosen)
        ]
        worlds = {Regime(): TRUE} | {
            Regime(Intervention(1 << e)): TRUE for e in range(1, len(candidates.family.graphs))
        }
        super().__init__(graph or _CandidateGraph(candidates, 0), [TRUE] * size, rows, worlds)
        self._candidates = candidates

    def substituted(self, circuit: Circuit, value: Callable[[int], int]) -> ModelCircuit:
        model = super().substituted(circuit, value)
        return ModelCircuit(model.graph, model.exists, model.rows)

    @memoized
    def graph_under(self, cut: Cut) -> GraphCircuit:
        return _CandidateGraph(self._candidates, min(dict(cut))) if cut else self.graph

    def dependent_under(self, cut: Cut, x: int, y: int) -> int:
        return constant(self._candidates.family.graphs[min(dict(cut), default=0)][x] >> y & 1)
