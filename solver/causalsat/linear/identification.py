"""`identify --linear`: for generic numbers on a known graph, how many values of an effect fit the covariances?

The methods come in order of cost: a regression; the rank of the Jacobian, which tells finitely many values from
infinitely many; conditional instruments; the half-trek criterion; and a Gröbner basis, which counts the values.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from math import inf

from causalsat.core.errors import InputError
from causalsat.core.names import Names, names_in
from causalsat.core.reportable import Reportable
from causalsat.engine.budget import Budget, ticking
from causalsat.linear.components import factors
from causalsat.linear.fibre import Fibre
from causalsat.linear.generic import GenericModel, Tangents, between, edges_into
from causalsat.linear.half_treks import HalfTrekSystem, find_system
from causalsat.linear.instruments import Instrument, find_instrument
from causalsat.mixed.evidence import Experiment
from causalsat.mixed.model import MixedGraph
from causalsat_encodings.boolean.bitsets import first, union
from causalsat_encodings.boolean.circuit import TooLargeError
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature

ONE, FINITE, INFINITE, AT_MOST_FINITE, UNKNOWN = "one", "finite", "infinite", "at-most-finite", "unknown"
EFFORT = 6 * 10**8  # the steps that Gröbner bases may take, unless a time limit is set
MAX_NODES = 1000  # a product of matrices cannot be stopped, and takes seconds at this size

Step = Instrument | HalfTrekSystem


@dataclass(frozen=True)
class EffectFinding:
    """How many values of one effect fit. `number` counts complex values too, and FINITE means more than one.

    `method` is "no-path", "instruments", "rank" or "groebner". The `steps` compute the effect, or else the coefficients
    on its paths, in order. If the answers for the projection and for the diagram are not known to agree, `solutions` is
    UNKNOWN, and `apart` holds the two.
    """

    question: Feature
    solutions: str = UNKNOWN
    number: int | None = None
    method: str | None = None
    steps: tuple[Step, ...] = ()
    apart: tuple[EffectFinding, ...] = ()


@dataclass(frozen=True)
class LinearIdentification(Reportable):
    """The answer of `identify --linear`. `latents` were projected out, and `held` is a bitset of the graph's nodes."""

    graph: MixedGraph
    experiments: tuple[Experiment, ...] = field(repr=False)
    findings: tuple[EffectFinding, ...]
    held: int = 0
    latents: Names = ()
    stopped: str | None = None

    @property
    def solutions(self) -> str:
        """How many values the effects have together."""
        found = {finding.solutions for finding in self.findings}
        return next((kind for kind in (INFINITE, UNKNOWN, FINITE, AT_MOST_FINITE) if kind in found), ONE)

    @property
    def verdict(self) -> str:
        if any(finding.solutions in (FINITE, INFINITE) for finding in self.findings):
            return "not-identified"
        return "identified" if self.solutions == ONE else "unknown"

    def held_for(self, question: Feature) -> Names:
        """The variables that are held while the cause of a total effect moves."""
        return () if question.type == DIRECTED else names_in(self.held & ~(1 << question.u), self.graph.nodes)


class _Search:
    """The search for the `findings` in one generic model, whose graph is `graph` or has it as its projection.

    Instruments are sought in `graph`. The model's graph has the same nodes first, and then its latent ones.
    """

    def __init__(
        self,
        graph: Adjacency,
        model: GenericModel,
        experiments: Sequence[Experiment],
        questions: Sequence[Feature],
        held: int,
        budget: Budget,
    ) -> None:
        self.graph, self.model, self.experiments, self.held, self.budget = graph, model, experiments, held, budget
        self.variables = first(len(graph.parents))
        self.findings = {question: EffectFinding(question) for question in questions}
        self.known: dict[Feature, Step] = {}  # the identified edges, each after those that it uses
        self.free: Sequence[Feature] = ()  # the parameters that are coordinates on the fibre

    def effect(self, question: Feature) -> tuple[int, int, int]:
        """Its cause, its outcome and the nodes held. A coefficient is an effect with all other variables held."""
        kind, x, y = question
        return x, y, (self.variables if kind == DIRECTED else self.held) & ~(1 << y)

    def edges_on(self, question: Feature) -> list[Feature]:
        nodes = between(self.graph, *self.effect(question))
        return edges_into(self.graph, nodes, nodes | 1 << question.u)

    def factors_for(self, questions: Iterable[Feature]) -> tuple[Experiment, ...]:
        nodes = union(between(self.model.graph, *self.effect(question)) for question in questions)
        return factors(self.model.graph, nodes, self.experiments)

    @property
    def open(self) -> list[Feature]:
        return [
            question for question, finding in self.findings.items() if finding.solutions in (UNKNOWN, AT_MOST_FINITE)
        ]

    def settle(self, question: Feature, number: int, method: str, steps: Iterable[Step] = ()) -> None:
        self.findings[question] = EffectFinding(question, ONE if number == 1 else FINITE, number, method, tuple(steps))

    def instrument(self, question: Feature, candidates: int) -> Instrument | None:
        if isinstance(found := self.known.get(question), Instrument):
            return found
        found = find_instrument(
            self.graph, self.model, self.experiments, self.effect(question), candidates, self.budget
        )
        if found and question.type == DIRECTED:
            self.known[question] = found
        return found

    def try_criteria(self) -> None:
        """Settle what the methods that take polynomial time can."""
        for question in self.open:
            if not self.edges_on(question):
                self.settle(question, 1, "no-path")
            elif found := self.instrument(question, 1 << question.u):
                self.settle(question, 1, "instruments", [found])
        if not self.open:
            return
        tangents = Tangents(self.model, self.factors_for(self.open), self.budget)
        self.free = tangents.free
        for question in ticking(self.open, self.budget.check):
            is_free = tangents.move(self.model.gradient(*self.effect(question)))
            self.findings[question] = EffectFinding(question, INFINITE if is_free else AT_MOST_FINITE, method="rank")
        for question in self.open:
            if found := self.instrument(question, self.variables):
                self.settle(question, 1, "instruments", [found])
        if self.open:
            self.solve_edges(union(factor.observed for factor in self.factors_for(self.open)), tangents)
        for question in self.open:
            if all(edge in self.known for edge in self.edges_on(question)):
                self.settle(question, 1, "instruments", self.steps_to(self.edges_on(question)))

    def solve_edges(self, nodes: int, tangents: Tangents) -> None:
        """Identify what edges into these nodes regressions and half-treks can."""
        edges = [e for e in edges_into(self.graph, nodes) if not tangents.move(self.model.gradient(*self.effect(e)))]
        for edge in edges:
            self.instrument(edge, 1 << edge.u)
        before = -1
        while before < len(self.known):
            before = len(self.known)
            for v in sorted({edge.v for edge in edges if edge not in self.known}):
                if system := find_system(self.graph, self.model, self.experiments, v, self.known, self.budget):
                    self.known |= dict.fromkeys(edges_into(self.graph, 1 << v, system.solved), system)

    def steps_to(self, edges: Iterable[Feature]) -> Iterable[Step]:
        """The steps that these known edges need, in order."""
        needed = set(edges)
        for edge, step in reversed(self.known.items()):
            if edge in needed and isinstance(step, HalfTrekSystem):
                needed.update(step.uses)
        return dict.fromkeys(step for edge, step in self.known.items() if edge in needed)

    def count_values(self) -> None:
        """Settle the open questions by Gröbner bases, those with the fewest unknowns first."""
        plain = (edge for edge in self.known if between(self.model.graph, *self.effect(edge)) == 1 << edge.v)
        fixed = {*self.free, *plain}
        groups: dict[tuple[Experiment, ...], list[Feature]] = {}
        for question in ticking(self.open, self.budget.check):
            groups.setdefault(self.factors_for([question]), []).append(question)
        fibres: dict[Feature, Fibre] = {}
        for shown, questions in sorted(groups.items(), key=lambda group: sum(e.measured.bit_count() for e in group[0])):
            with suppress(TooLargeError):
                fibre = Fibre(self.model, shown, fixed, list(map(self.effect, questions)), self.budget)
                fibres |= dict.fromkeys(questions, fibre)
        for question in sorted(fibres, key=lambda question: fibres[question].size(self.effect(question))):
            with suppress(TooLargeError):
                self.settle(question, fibres[question].number_of_values(self.effect(question)), "groebner")


def _with_latents_last(diagram: MixedGraph, nodes: Names) -> Adjacency:
    index = {name: i for i, name in enumerate(dict.fromkeys((*nodes, *diagram.nodes)))}
    place = [index[name] for name in diagram.nodes]
    return Adjacency.of(len(place), (Feature(kind, place[u], place[v]) for kind, u, v in diagram.features))


def _is_its_projection(diagram: Adjacency, size: int) -> bool:
    """Whether each latent node, from `size` on, is no more than a bidirected edge, and adds no constraint."""
    return all(
        not (parents or spouses) and children.bit_count() <= 2
        for children, parents, spouses in list(zip(*diagram))[size:]
    )


def _agreed(projected: EffectFinding, own: EffectFinding) -> EffectFinding:
    """What holds both in the projection and in the diagram's own model."""
    if (projected.solutions, projected.number) == (own.solutions, own.number):
        return own
    if projected.solutions == own.solutions:
        return replace(own, number=None, apart=(projected, own))
    return EffectFinding(own.question, apart=(projected, own))


def identify(
    graph: MixedGraph,
    questions: Sequence[Feature],
    experiments: tuple[Experiment, ...],
    budget: Budget,
    *,
    held: int = 0,
    diagram: MixedGraph | None = None,
) -> LinearIdentification:
    """How many values each coefficient or total effect can have, given these experiments.

    A total effect is that with the other `held` variables held. `graph` is the projection of `diagram`, whose own model
    may be smaller and have another answer either way, so an answer stands only if it holds in both.
    """
    if (size := len((diagram or graph).nodes)) > MAX_NODES:
        raise InputError(f"{size:,} nodes are more than the limit of {MAX_NODES:,} for --linear")
    diagram = diagram or graph
    own = _with_latents_last(diagram, graph.nodes)
    graphs = [graph.graph] if _is_its_projection(own, len(graph.nodes)) else [graph.graph, own]
    searches = [_Search(graph.graph, GenericModel(each), experiments, questions, held, budget) for each in graphs]
    with budget.guard():
        for search in searches:
            search.try_criteria()
        for search in searches:
            with budget.effort(EFFORT / len(searches) if budget.timeout is None else inf):
                search.count_values()
    findings = tuple(reduce(_agreed, (search.findings[question] for search in searches)) for question in questions)
    latents = tuple(name for name in diagram.nodes if name not in graph.index)
    return LinearIdentification(graph, experiments, findings, held, latents, budget.stopped)
