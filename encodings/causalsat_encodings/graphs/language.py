"""What a formula can say of a graph. Each word is defined by relations, but for separation, which is primitive."""

from collections.abc import Callable
from typing import cast

from causalsat_encodings.graphs import records
from causalsat_encodings.graphs.domains import GRAPHS
from causalsat_encodings.graphs.separation import DSeparated, SigmaSeparated
from causalsat_encodings.logic.binders import SetOf
from causalsat_encodings.logic.expressions import Expression
from causalsat_encodings.logic.naming import built_in
from causalsat_encodings.logic.relations import Reachable
from causalsat_encodings.logic.sets import NoPairs
from causalsat_encodings.logic.sorts import ADMG, DAG, FAMILY, MIXED, ClaimError, Sort, world_of
from causalsat_encodings.logic.terms import (
    Body,
    Domain,
    Formula,
    Node,
    NodeSet,
    Relation,
    SetLike,
    Symbolic,
    Term,
    binding,
    expression_of,
    labels_of,
    relation,
    set_in,
    subsets,
    symbolic,
)

NO_PAIRS = Relation(NoPairs())


def _graph(kind: Sort, nodes: SetLike, edges: Relation, confounders: Relation) -> SymbolicGraph:
    made = records.GraphOn(set_in(nodes), edges.expression, confounders.expression, kind=kind)
    return cast(SymbolicGraph, symbolic(made))


def _reachable(steps: Relation, starts: SetLike) -> NodeSet:
    return NodeSet(Reachable(steps.expression, set_in(starts)))


class SymbolicGraph(Symbolic):
    """A graph, or something that has one. Its words take a node wherever they take a set."""

    @property
    def record(self) -> Expression:
        """The graph itself."""
        return self.expression

    @property
    def kind(self) -> Sort:
        return self.record.sort.owned_by(None)

    @property
    @built_in
    def nodes(self) -> NodeSet:
        return NodeSet(records.NodesOf(self.record))

    @property
    @built_in
    def edges(self) -> Relation:
        """u -> v."""
        return Relation(records.EdgesOf(self.record))

    @property
    @built_in
    def confounders(self) -> Relation:
        """u <-> v."""
        return Relation(records.ConfoundersOf(self.record))

    @property
    @built_in
    def skeleton(self) -> Relation:
        """An edge of any type joins u and v."""
        return self.edges | self.edges.transpose() | self.confounders

    @property
    @built_in
    def sources(self) -> NodeSet:
        return self.nodes - self.edges.image(self.nodes)

    @built_in
    def edge(self, u: Term, v: Term) -> Formula:
        return self.edges(u, v)

    @built_in
    def confounded(self, u: Term, v: Term) -> Formula:
        return self.confounders(u, v)

    @built_in
    def adjacent(self, u: Term, v: Term) -> Formula:
        return self.skeleton(u, v)

    @built_in
    def equals(self, other: SymbolicGraph) -> Formula:
        return (
            self.nodes.equals(other.nodes) & self.edges.equals(other.edges) & self.confounders.equals(other.confounders)
        )

    @built_in
    def parents(self, nodes: SetLike) -> NodeSet:
        return self.edges.transpose().image(nodes)

    @built_in
    def children(self, nodes: SetLike) -> Domain[Term]:
        return self._children(nodes)

    def _children(self, nodes: SetLike) -> Domain[Term]:
        return self.edges.image(nodes)

    @built_in
    def ancestors(self, nodes: SetLike) -> NodeSet:
        """The nodes themselves, and those with a directed path to one."""
        return _reachable(self.edges.transpose(), nodes)

    @built_in
    def descendants(self, nodes: SetLike) -> NodeSet:
        """The nodes themselves, and those with a directed path from one."""
        return _reachable(self.edges, nodes)

    @built_in
    def district(self, nodes: SetLike) -> NodeSet:
        """The nodes themselves, and those that confounded edges join to one."""
        return _reachable(self.confounders, nodes)

    @built_in
    def path(self, u: Term, v: Term, avoiding: SetLike | None = None) -> Formula:
        """A directed path of one or more edges leads from u to v, and no node on it after u is among those avoided."""
        return self.do(avoiding).edges.closure()(u, v)

    def separated(
        self, a: SetLike, b: SetLike, given: SetLike | None = None, intervened: SetLike | None = None
    ) -> Formula:
        """Each node of a is d-separated from each of b. A node is not separated from itself, nor if it is given."""
        return (self if intervened is None else self.do(intervened))._separated(a, b, given)

    @built_in
    def _separated(self, a: SetLike, b: SetLike, given: SetLike | None) -> Formula:
        return Formula(DSeparated(self.record, *map(set_in, (a, b, given))))

    @built_in
    def sigma_separated(self, a: SetLike, b: SetLike, given: SetLike | None = None) -> Formula:
        return Formula(SigmaSeparated(self.record, *map(set_in, (a, b, given))))

    @built_in
    def connected(self, u: Term, v: Term) -> Formula:
        """They are d-connected given nothing, or equal."""
        return ~self.separated(u, v)

    @built_in
    def connections(self, v: Term) -> NodeSet:
        return self.nodes.where(lambda u: self.connected(u, v))

    @built_in
    def do(self, targets: SetLike | None) -> SymbolicWorld:
        """The graph without the arrowheads at the targets."""
        return self._under(targets)

    def _under(self, targets: SetLike | None) -> SymbolicWorld:
        return SymbolicWorld(records.Under(self.record, set_in(targets)))

    @property
    @built_in
    def observational(self) -> SymbolicWorld:
        return self._under(None)

    @property
    def worlds(self) -> Domain[SymbolicWorld]:
        """The graph under no intervention, and under an intervention on each node."""
        return Domain(records.Worlds(self.record if self.record is self.expression else self.as_graph.expression))

    @property
    @built_in
    def as_graph(self) -> SymbolicGraph:
        """The bare graph of a world or a model."""
        return cast(SymbolicGraph, symbolic(self.record))

    @built_in
    def cut_out_of(self, nodes: SetLike) -> SymbolicGraph:
        """The graph without the directed edges that leave these nodes."""
        return _graph(self.kind, self.nodes, self.edges.between(self.nodes - nodes, self.nodes), self.confounders)

    @built_in
    def induced(self, nodes: SetLike) -> SymbolicGraph:
        return _graph(self.kind, self.nodes & nodes, self.edges, self.confounders)

    @built_in
    def projected(self, nodes: SetLike) -> SymbolicGraph:
        """The latent projection: a path whose inner nodes are all hidden, and are no colliders, becomes an edge."""
        down = self.edges.between(self.nodes - nodes, self.nodes).closure()
        arcs = self.confounders | self.confounders.join(down)
        confounders = arcs | down.transpose().join(down | arcs)
        kind = MIXED if self.kind == MIXED else ADMG
        return _graph(kind, self.nodes & nodes, self.edges | self.edges.join(down), confounders)

    @built_in
    def augmented(self, family: TargetFamily) -> SymbolicGraph:
        """The graph with an added node for each set of targets, which is a parent of its members."""
        return _graph(self.kind, self.nodes | family.nodes, self.edges | family.edges, self.confounders)

    @property
    def rewirings(self) -> Domain[SymbolicGraph]:
        """Every graph of the same kind on the same nodes."""
        return Domain(GRAPHS[self.kind.name](self.nodes.expression))


class SymbolicDag(SymbolicGraph, sorts=[DAG]):
    """Any DAG. All the graphs of one claim have the same nodes."""


class SymbolicAdmg(SymbolicGraph, sorts=[ADMG]):
    """Any acyclic graph of directed and confounded edges."""


class SymbolicMixedGraph(SymbolicGraph, sorts=[MIXED]):
    """Any graph of directed and confounded edges, cycles included."""


class SymbolicWorld(SymbolicGraph, sorts=map(world_of, (DAG, ADMG, MIXED))):
    """A graph under an intervention. Two worlds are `==` if they have the same targets."""

    @property
    def graph(self) -> SymbolicGraph:
        """What is intervened on."""
        return cast(SymbolicGraph, symbolic(records.BaseOf(self.expression)))

    @property
    def targets(self) -> NodeSet:
        return NodeSet(records.TargetsOf(self.expression))

    @property
    def record(self) -> Expression:
        g = self.graph
        free = g.nodes - self.targets
        return _graph(g.kind, g.nodes, g.edges.between(g.nodes, free), g.confounders.between(free, free)).expression

    def _under(self, targets: SetLike | None) -> SymbolicWorld:
        return self if targets is None else self.graph._under(self.targets | targets)

    @built_in
    def intervenes_on(self, v: Term) -> Formula:
        return self.targets.has(v)

    def __eq__(self, other: object) -> Formula:  # type: ignore[override]
        return self.targets.equals(NodeSet(records.TargetsOf(expression_of(other))))


class TargetSets(Domain[NodeSet]):
    """The sets that a family has at some of its added nodes."""

    def __init__(self, family: TargetFamily, added: Expression) -> None:
        self._family, self._added = family, added

    @property
    def expression(self) -> Expression:  # type: ignore[override]
        raise ClaimError("a part of a family can be quantified over and counted, but is no family itself")

    @property
    def is_value(self) -> bool:
        return False

    @property
    def indices(self) -> Expression:
        return self._added

    def member(self, variable: Expression) -> NodeSet:
        return self._family.at(Node(variable))

    def where(self, condition: Body) -> TargetSets:
        return TargetSets(self._family, binding(SetOf, self, condition, labels_of(condition)))


class TargetFamily(Domain[NodeSet], sorts=[FAMILY]):
    """A list of sets of targets, which may be empty or repeat. Each has an added node, the same in every family."""

    @property
    def nodes(self) -> NodeSet:
        """The added nodes."""
        return NodeSet(records.NodesOf(self.expression))

    @property
    def edges(self) -> Relation:
        """From each added node to its targets."""
        return Relation(records.EdgesOf(self.expression))

    @built_in
    def at(self, added: SetLike) -> NodeSet:
        """The targets of an added node."""
        return self.edges.image(added)

    @property
    def indices(self) -> Expression:
        return self.nodes.expression

    def member(self, variable: Expression) -> NodeSet:
        return self.at(Node(variable))

    def where(self, condition: Body) -> TargetSets:
        return TargetSets(self, self.indices).where(condition)


def graph_on(nodes: SetLike, edge: Body | None = None, confounded: Body | None = None) -> SymbolicGraph:
    """The mixed graph with u -> v where `edge(u, v)`, and u <-> v where `confounded` holds either way round."""

    def pairs(body: Callable[..., Formula] | None) -> Relation:
        return NO_PAIRS if body is None else body if isinstance(body, Relation) else relation(nodes, body)

    return _graph(MIXED, nodes, pairs(edge), pairs(confounded))


def node_sets(graph: SymbolicGraph) -> Domain[NodeSet]:
    """Every set of the graph's nodes."""
    return subsets(graph.nodes)


@built_in
def acyclic(graph: SymbolicGraph | Relation) -> Formula:
    """There is no directed cycle."""
    return (graph if isinstance(graph, Relation) else graph.edges).closure().loops().is_empty()
