"""A graph as a file has it, before it is taken as a model of one family."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import singledispatch

from causalsat.core.errors import InputError
from causalsat.core.names import Edge, Names, in_natural_order, natural
from causalsat.core.numbers import Number, from_sympy, is_symbolic, number_text
from causalsat.core.reportable import Document
from causalsat.dag.model import Dag, sorted_edges
from causalsat.formats.located import Located, Origin
from causalsat.linear.model import LinearModel, as_linear
from causalsat.measurement.model import MeasurementModel
from causalsat.mixed.model import MAX_EDGES, MixedGraph
from causalsat.mixed.projection import projection

ROLES = EXPOSURE, OUTCOME, ADJUSTED = "exposure", "outcome", "adjusted"
SELECTED = "selected"  # a mark that only dagitty has, and only `identify` understands


def _exact(number: object) -> Number:
    return from_sympy(number) if is_symbolic(number) else Located(number, Origin()).number()


@dataclass
class Diagram:
    """Nodes, each latent or not, and edges with their numbers. A confounded pair is in natural order.

    `advice` says what to write in the file to be rid of confounding that it implies and does not state.
    `roles` holds pairs of a node and its role in a study. They say nothing of the model, and not every format has them.
    `zeros` holds the edges that were drawn with the number 0, which a model lacks.
    `has_unread_numbers` says that the file has numbers that the diagram lacks.
    """

    nodes: dict[str, bool] = field(default_factory=dict)
    directed: dict[Edge, Number | None] = field(default_factory=dict)
    confounded: dict[Edge, Number | None] = field(default_factory=dict)
    variances: dict[str, Number] = field(default_factory=dict)
    advice: str = field(default="", compare=False)
    roles: set[tuple[str, str]] = field(default_factory=set, compare=False)
    zeros: set[tuple[str, str, str]] = field(default_factory=set, compare=False)
    has_unread_numbers: bool = field(default=False, compare=False)

    def node(self, name: object, *, latent: bool = False, variance: object = None, roles: Iterable[str] = ()) -> str:
        text = name if type(name) is str and name in self.nodes else Located(name, Origin()).name()
        self.nodes[text] = latent or self.nodes.get(text, False)
        for role in roles:
            self.roles.add((text, role))
        if variance is not None and (value := _exact(variance)) != 1:
            self.variances[text] = value
        return text

    def edge(self, u: object, mark: str, v: object, number: object = None, *, is_drawn: bool = False) -> None:
        """Add an edge, whose mark is "->", "<-" or "<->". A number of 0 means no edge in the model."""
        u, v, value = self.node(u), self.node(v), None if number is None else _exact(number)
        if mark not in ("->", "<-", "<->"):
            kind = "a circle, as in a PAG" if "o" in mark or "@" in mark else "no direction, as in a CPDAG"
            raise InputError(
                f"the edge {u} {mark} {v} has {kind}. "
                "That stands for a class of graphs, which causalsat does not model; give one member"
            )
        if value == 0:
            self.zeros.update([(u, mark, v)] * (is_drawn and u != v))
            return
        if u == v:
            raise InputError(f"{u} {mark} {v} joins a node to itself, which no model here can hold")
        edges = self.confounded if mark == "<->" else self.directed
        turned = mark == "<-" or (mark == "<->" and natural(v) < natural(u))
        if edges.setdefault((v, u) if turned else (u, v), value) != value:
            raise InputError(f"{u} {mark} {v} stands twice, with different numbers")
        if len(edges) > MAX_EDGES:
            raise InputError(f"the graph has more than the limit of {MAX_EDGES:,} edges")

    def edges(self) -> Iterator[tuple[str, str, str, str | None]]:
        """Each edge, as (u, mark, v, its number as text)."""
        for mark, numbers in ("->", self.directed), ("<->", self.confounded):
            for u, v in sorted(numbers, key=lambda edge: (natural(edge[0]), natural(edge[1]))):
                yield u, mark, v, None if numbers[u, v] is None else number_text(numbers[u, v])

    def names(self) -> Iterator[tuple[str, bool, str | None]]:
        """Each node, as (name, latent, its error variance as text)."""
        for name in in_natural_order(self.nodes):
            yield name, self.nodes[name], number_text(self.variances[name]) if name in self.variances else None

    def roles_of(self, name: str) -> list[str]:
        return [role for role in ROLES if (name, role) in self.roles]

    def _with_role(self, wanted: str) -> Names:
        return in_natural_order(name for name, role in self.roles if role == wanted)

    @property
    def exposures(self) -> Names:
        return self._with_role(EXPOSURE)

    @property
    def outcomes(self) -> Names:
        return self._with_role(OUTCOME)

    @property
    def adjusted(self) -> Names:
        return self._with_role(ADJUSTED)

    @property
    def selected(self) -> Names:
        return self._with_role(SELECTED)

    def refuse_selection(self) -> None:
        if self.selected:
            raise InputError(
                f"{self.selected[0]} is marked selected, and only `identify` takes selection; "
                "remove the mark if the data are of the whole population"
            )

    @property
    def latents(self) -> Names:
        return in_natural_order([name for name, latent in self.nodes.items() if latent])

    def graph(self) -> MixedGraph:
        """The graph on all nodes, the latents among them, without numbers."""
        nodes = in_natural_order(self.nodes)
        index = {name: i for i, name in enumerate(nodes)}
        return MixedGraph.in_order(nodes, sorted_edges(self.directed, index), sorted_edges(self.confounded, index))

    def projection(self) -> MixedGraph:
        """The latent projection, without numbers. It may lack cycles that `graph` has."""
        return projection(self.graph(), self.latents) if any(self.nodes.values()) else self.graph()

    @property
    def has_numbers(self) -> bool:
        return bool(self.variances) or any(
            value is not None for value in (*self.directed.values(), *self.confounded.values())
        )

    def without_numbers(self) -> Diagram:
        directed, confounded = dict.fromkeys(self.directed), dict.fromkeys(self.confounded)
        return Diagram(self.nodes, directed, confounded, advice=self.advice, roles=self.roles)

    def as_drawn(self) -> Diagram:
        """The diagram without numbers, and so with the edges whose number was 0."""
        drawn = self.without_numbers()
        for u, mark, v in self.zeros:
            drawn.edge(u, mark, v)
        return drawn

    def parts(self) -> Iterator[tuple[str, Diagram]]:
        """Ever larger parts of it, each with words for what it adds, to find what a format cannot hold."""
        yield from (
            (f"the name {name!r}", Diagram({name: False, "zz": False}, {(name, "zz"): None}))
            for name in self.nodes
            if name != "zz"
        )
        plain = Diagram(dict.fromkeys(self.nodes, False), dict.fromkeys(self.directed))
        yield "these directed edges", plain
        yield (
            "confounding"
            + " beside a directed edge" * any({e, e[::-1]} & self.directed.keys() for e in self.confounded),
            replace(plain, confounded=dict.fromkeys(self.confounded)),
        )
        yield "these latent marks", self.without_numbers()
        yield "these numbers; --no-numbers leaves them out", self

    def model(self) -> Document:
        """A measurement model if it is one, and otherwise the simplest of a DAG, a mixed graph and a linear model.

        Those are on the observed nodes, and their notes name any latents that were projected out.
        """
        self.refuse_selection()
        if not (latents := self.latents):
            return _simplest(self._linear_model(), self.has_numbers)
        if len(latents) == len(self.nodes):
            raise InputError("every node is marked latent")
        if not (fault := next(self._measurement_faults(), None)):
            children: dict[str, list[str]] = {h: [] for h in latents}
            for u, v in self.directed:
                children[u] += [] if self.nodes[v] else [v]
            return MeasurementModel(children, [(u, v) for u, v in self.directed if self.nodes[v]])
        shown = ", ".join(latents[:20]) + f" and {len(latents) - 20:,} more" * (len(latents) > 20)
        what = f"the latent nodes {shown} were" if latents[1:] else f"the latent node {shown} was"
        left = "their exact marginal model" if self.has_numbers else "a graph that may allow more than the diagram does"
        notes = [f"{what} projected out, which leaves the observed nodes with {left}"]
        notes += [f"it is not a measurement model: {fault}", *[self.advice] * (self.advice not in ("", fault))]
        return _simplest(self._projected_model(), self.has_numbers).as_projection(latents, *notes)

    def _linear_model(self) -> LinearModel:
        return LinearModel(self.nodes, self.directed, self.confounded, self.variances)

    def _projected_model(self) -> LinearModel:
        graph, way_out = self.projection(), "`convert --no-numbers` leaves the numbers out"
        if self.has_unread_numbers:
            raise InputError(f"its latents cannot be projected out, since numbers beside them are not read; {way_out}")
        if not self.has_numbers:
            return as_linear(graph)
        if bare := next((f"{u} {mark} {v}" for u, mark, v, number in self.edges() if number is None), None):
            raise InputError(
                f"its latents cannot be projected out, since {bare} has no number; give it one, or {way_out}"
            )
        from causalsat.linear.marginal import marginal

        return marginal(self._linear_model(), self.latents)

    def _measurement_faults(self) -> Iterator[str]:
        """What keeps it from being a measurement model."""
        latent, graph, caused = self.nodes, self.graph(), {v for _, v in self.directed}
        yield from (f"{u!r} is not marked latent, yet it causes {v!r}" for u, v in graph.edges if not latent[u])
        yield from (
            f"{x!r} is not marked latent, yet it has no latent parent"
            for x in graph.nodes
            if not latent[x] and x not in caused
        )
        yield from [self.advice] * bool(self.advice)
        yield from (
            f"it has the confounding {u} <-> {v}; write a latent that causes both in its place"
            for u, v in graph.confounded
        )
        yield from ["it has numbers; `convert --no-numbers` leaves them out"] * self.has_numbers
        try:
            Dag(graph.nodes, graph.edges)
        except InputError as cycle:
            yield str(cycle)


def _simplest(model: LinearModel, has_numbers: bool) -> Dag | MixedGraph:
    if not model.confounded and not has_numbers:
        with suppress(InputError):  # a cycle
            return Dag(model.nodes, model.edges)
    return model.graph_if_unnumbered()


@singledispatch
def as_diagram(model: object) -> Diagram:
    """The graph of a model."""
    what = f"document of kind {model.kind}" if isinstance(model, Document) else type(model).__name__
    raise InputError(f"a graph file holds a model, not a {what}")


@as_diagram.register
def _(diagram: Diagram) -> Diagram:
    return diagram


@as_diagram.register
def _(dag: Dag) -> Diagram:
    return Diagram(dict.fromkeys(dag.nodes, False), dict.fromkeys(dag.edges))


@as_diagram.register
def _(graph: MixedGraph) -> Diagram:
    return Diagram(dict.fromkeys(graph.nodes, False), dict.fromkeys(graph.edges), dict.fromkeys(graph.confounded))


@as_diagram.register
def _(model: LinearModel) -> Diagram:
    return Diagram(dict.fromkeys(model.nodes, False), dict(model.edges), dict(model.confounded), dict(model.variances))


@as_diagram.register
def _(model: MeasurementModel) -> Diagram:
    nodes = dict.fromkeys(model.latents, True) | dict.fromkeys(model.observed, False)
    return Diagram(nodes, dict.fromkeys(model.edges))
