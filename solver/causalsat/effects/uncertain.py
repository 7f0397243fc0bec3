"""`identify` when the graph is known only by evidence (after Hyttinen, Eberhardt and Järvisalo 2015).

A formula derived in one graph holds wherever its steps do, so the solver is asked for a graph that breaks one. Likewise
an obstacle rules out every graph that has it. Neither search lists the graphs.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from causalsat.core.errors import confirm
from causalsat.core.names import Names, names_in, plural
from causalsat.effects.adjustment import adjustment_formula, minimal_adjustment_set
from causalsat.effects.checking import FormulaCheck, checks, proof_of
from causalsat.effects.derivation import Derivation
from causalsat.effects.discrete import DiscreteModel
from causalsat.effects.formulas import Formula, terms_in
from causalsat.effects.hedges import hedges_for, is_identifiable
from causalsat.effects.identifying import EffectAnswer, Identification, identify
from causalsat.effects.obstacles import obstacle
from causalsat.effects.premises import Premises
from causalsat.effects.question import Question
from causalsat.effects.reversals import chain_model, reversals
from causalsat.effects.rivals import Rivals, as_rivals
from causalsat.effects.steps import Adjustment, Step
from causalsat.engine.budget import Budget
from causalsat.engine.conflict import minimal_subset
from causalsat.engine.search import Search
from causalsat.mixed.evidence import Experiments
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.boolean.bitsets import bitset_of, members, union
from causalsat_encodings.mixed.graphs import Adjacency

MOST_CANDIDATES = 30


@dataclass(frozen=True, kw_only=True)
class EvidenceIdentification(EffectAnswer):
    """The answer of `identify` on evidence. The `cases` are the answers in some graphs that fit, which show why.

    If the `rivals` are given, they are models of the two cases. The user's formula fails in the `counterexample`.
    """

    evidence: Experiments = field(repr=False)
    cases: tuple[Identification, ...] = field(default=(), repr=False)
    rivals: Rivals | None = field(default=None, repr=False)
    adjustment: Names | None = None
    counterexample: MixedGraph | None = field(default=None, repr=False)
    stopped: str | None = None

    @property
    def graphs(self) -> tuple[MixedGraph, ...]:
        return tuple(case.graph for case in self.cases)

    @property
    def hedge(self) -> tuple[Names, Names] | None:
        """That of the graph in which the effect is not identifiable."""
        return self.cases[-1].hedge if self.cases else None

    @property
    def models(self) -> tuple[DiscreteModel, ...]:
        """Two that agree on the data and differ on the effect."""
        return self.rivals[:2] if self.rivals else self.cases[-1].models if self.cases else ()


class _Graphs:
    """The acyclic graphs that fit the evidence, and what is asked of them for one effect."""

    def __init__(self, evidence: Experiments, question: Question, budget: Budget) -> None:
        self.question, self.budget, self.size = question, budget, len(question.names)
        self.space = GraphSpace(evidence, budget)
        self.search, self.circuit = Search(self.space), self.space.circuit
        self.premises = Premises(self.circuit, self.size, self.space.edges)

    def one(self, *assumed: int) -> Adjacency | None:
        assignment = self.search.find(*assumed)
        return None if assignment is None else self.space.models_of(assignment).first.graph

    def case(self, graph: Adjacency) -> Identification:
        answer = identify(MixedGraph.named(self.question.names, graph), self.question, self.budget)
        self.budget.check()
        return replace(answer, is_to_be_repaired=False)

    def _cover(self, uncovered: int, graph: Adjacency, steps: Iterable[Step] | None) -> None:
        """Pass over the graphs of which the steps are true or, without steps, the subgraphs of this one."""
        lacking = (-literal for edge, literal in self.space.edges.items() if not graph.has(edge))
        covered = self.circuit.all(lacking) if steps is None else self.premises.hold(steps)
        self.search.require(self.circuit.implies(uncovered, -covered))

    def _uncovered(self, switch: int) -> Iterator[Adjacency]:
        """Graphs with many edges, as a formula for one holds in its subgraphs. Each must be covered before the next."""
        seen = set[Adjacency]()
        self.search.prefer(self.space.edges.values())
        while graph := self.one(switch):
            confirm(graph not in seen, "the steps of a derivation are false of its own graph")
            seen.add(graph)
            self.budget.report(f"{plural(len(seen), 'kind')} of graph")
            yield graph
        self.search.require(-switch)

    def kinds(self) -> Iterator[tuple[Adjacency, Formula | None]]:
        """Graphs with their formulas, one of which holds in each graph that fits. They end at a graph without one."""
        for graph in self._uncovered(switch := self.circuit.input()):
            derivation = Derivation(graph, self.budget.check, self.question.shows)
            yield graph, (formula := derivation.formula(self.question.effect, self.question.experiments))
            if formula is None:
                return
            self._cover(switch, graph, derivation.steps)

    def unproved(self, formula: Formula) -> Iterator[Adjacency]:
        """Graphs in which the formula is not shown to give the effect. Every other such graph is a subgraph of one."""
        for graph in self._uncovered(switch := self.circuit.input()):
            if (steps := proof_of(formula, graph, self.question, self.budget.check)) is None:
                yield graph
            self._cover(switch, graph, steps)

    def without_hedge(self) -> Adjacency | None:
        effect, targets, switch = self.question.effect, self.question.targets, self.circuit.input()
        self.search.prefer(-literal for literal in self.space.edges.values())
        while (graph := self.one(switch)) and (hedges := hedges_for(graph, effect, targets, self.budget.check)):
            edges = obstacle(graph, effect, hedges)
            confirm(not is_identifiable(Adjacency.of(self.size, edges), effect, targets), "an obstacle is none")
            self.search.require(self.circuit.implies(switch, -self.circuit.all(map(self.space.edge, edges))))
            self.budget.report("looking for a graph without a hedge")
        return graph

    def rival_of(self, graph: Adjacency) -> tuple[Adjacency, Rivals] | None:
        """Another graph, and a model of each that agree on the data and differ on the effect."""
        for edges, turned in reversals(graph, self.question.effect):
            if other := self.one(*map(self.space.edge, sorted(turned))):
                first, second = (chain_model(self.question.names, own, edges) for own in (edges, turned))
                if rivals := as_rivals(first, second, self.question, self.budget.check):
                    return other, rivals
        return None

    def adjustment_set(self, graphs: Collection[Adjacency]) -> int | None:
        """A set that is valid in all, and from which no node can be dropped, if one is made of these graphs' own."""
        effect = self.question.effect

        def is_valid(nodes: Iterable[int]) -> bool:
            return not self.one(-self.premises.hold([Adjustment(effect, bitset_of(nodes))]))

        for observed in self.question.observed_with_effect:
            found = [minimal_adjustment_set(graph, effect, observed) for graph in graphs]
            if len(sets := [nodes for nodes in found if nodes is not None]) == len(found):
                for nodes in islice(dict.fromkeys([union(sets), *sets]), MOST_CANDIDATES):
                    if is_valid(members(nodes)):
                        return bitset_of(minimal_subset(members(nodes), is_valid))
        return None

    def _candidates(self, graph: Adjacency) -> dict[Formula, Adjacency]:
        """Its formulas, from all the data and from each experiment alone, each with the graph."""
        if not graph.is_acyclic():
            return {}
        derivation, experiments = Derivation(graph, self.budget.check, self.question.shows), self.question.experiments
        found = (
            derivation.formula(self.question.effect, data) for data in dict.fromkeys([experiments, *zip(experiments)])
        )
        return {formula: graph for formula in found if formula is not None}

    def common_formula(self, graphs: Iterable[Adjacency]) -> Formula | None:
        """A formula that holds in all. It is sought in these graphs, in those where it fails, and in their unions."""
        candidates = {formula: graph for graph in graphs for formula in self._candidates(graph)}
        tried = set[Formula]()
        while len(tried) < MOST_CANDIDATES and (untried := [formula for formula in candidates if formula not in tried]):
            tried.add(formula := min(untried, key=terms_in))
            if not (failing := next(self.unproved(formula), None)):
                return formula
            joined = Adjacency.of(self.size, [*candidates[formula].edges(), *failing.edges()])
            candidates = self._candidates(joined) | self._candidates(failing) | candidates
        return None


def _without_formula(
    graphs: _Graphs, answer: EvidenceIdentification, graph: Adjacency, identifying: Adjacency | None
) -> Iterator[EvidenceIdentification]:
    """The answer if one graph has no formula. Another that has one may be known."""
    yield replace(answer, cases=(bad := graphs.case(graph),))
    if bad.verdict == "not-identified":
        if not (other := identifying or graphs.without_hedge()):
            yield replace(answer, verdict="not-identified", cases=(bad,))
        elif (good := graphs.case(other)).verdict == "identified":
            yield replace(answer, verdict="open", cases=(good, bad))


def _with_formulas(
    graphs: _Graphs, answer: EvidenceIdentification, kinds: dict[Formula, Adjacency]
) -> Iterator[EvidenceIdentification]:
    """The answer if one of these formulas holds in each graph."""
    yield replace(answer, cases=tuple(map(graphs.case, islice(kinds.values(), 2))))
    names, effect = answer.question.names, answer.question.effect
    nodes = graphs.adjustment_set(kinds.values())
    common = next(iter(kinds)) if len(kinds) == 1 else graphs.common_formula(kinds.values())
    adjusted = None if nodes is None else adjustment_formula(effect, nodes)
    if formulas := [formula for formula in (common, adjusted) if formula is not None]:
        adjustment = None if nodes is None else names_in(nodes, names)
        yield replace(answer, verdict="identified", estimand=min(formulas, key=terms_in), adjustment=adjustment)


def _verdicts(graphs: _Graphs, answer: EvidenceIdentification) -> Iterable[EvidenceIdentification]:
    """The answer, each time that more is known."""
    kinds: dict[Formula, Adjacency] = {}
    for graph, formula in graphs.kinds():
        if formula is None:
            return _without_formula(graphs, answer, graph, next(iter(kinds.values()), None))
        if found := graphs.rival_of(graph):
            return [replace(answer, verdict="open", cases=(graphs.case(graph), graphs.case(found[0])), rivals=found[1])]
        kinds.setdefault(formula, graph)
    return _with_formulas(graphs, answer, kinds) if kinds else [replace(answer, verdict="inconsistent")]


def _checked(graphs: _Graphs, check: FormulaCheck) -> tuple[FormulaCheck, Adjacency | None]:
    """The verdict on a formula in all graphs that fit, with one in which it is wrong."""
    doubtful = []
    for graph in graphs.unproved(check.formula):
        *_, found = checks(graph, graphs.question, check, graphs.budget)
        if found.verdict == "wrong":
            return found, graph
        doubtful.append(found)
    return min(doubtful, key=lambda found: found.trials, default=check._replace(verdict="right")), None


def identify_from(
    evidence: Experiments, question: Question, budget: Budget, check: FormulaCheck | None = None
) -> EvidenceIdentification:
    """The answer for all acyclic graphs that fit the independences and dependences in exact evidence."""
    evidence = replace(evidence, assumptions=replace(evidence.assumptions, acyclic=True))
    answer = EvidenceIdentification(question, "unknown", check=check, evidence=evidence)
    with budget.guard():
        graphs = _Graphs(evidence, question, budget)
        for known in _verdicts(graphs, answer):
            answer = known
        if check and answer.verdict != "inconsistent":
            check, graph = _checked(graphs, check)
            answer = replace(answer, check=check, counterexample=graph and MixedGraph.named(question.names, graph))
        for case in answer.cases:
            case.explain()
    return replace(answer, stopped=budget.stopped)
