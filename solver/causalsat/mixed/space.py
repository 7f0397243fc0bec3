"""The mixed graphs that fit some experiments, as a search space.

Each candidate graph is tested directly, and a statement that it breaks becomes a lemma on one walk or one cut. There
are exponentially many of those, so a lane that is often broken gets its closure: a lemma on all its walks at once.
A dependence needs a d-connection in any case. An independence needs a d-separation under full faithfulness, and
otherwise at most what the rules conclude from it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice, permutations, product

from causalsat.core.errors import confirm
from causalsat.core.intervals import margin_of
from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass, Reason, Space
from causalsat.mixed.evidence import (
    COVARIANCE,
    HARD,
    Experiment,
    Experiments,
    Said,
    StatedPremise,
    premise_weight,
)
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.separation import Lanes, questions
from causalsat_encodings.boolean.bitsets import bitset_of, first, members, union
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment, Circuit, memoized
from causalsat_encodings.boolean.relations import acyclic, at_most, certain
from causalsat_encodings.graphs.connections import OpenWalks
from causalsat_encodings.mixed.connections import walks_under
from causalsat_encodings.mixed.graphs import (
    CONFOUNDED,
    DIRECTED,
    TOTAL,
    Adjacency,
    Feature,
    SeparationQuery,
    bidirected,
    possible_edges,
    possible_totals,
)
from causalsat_encodings.mixed.rules import Inference, Stated, inferences
from causalsat_encodings.mixed.walks import Lane, WalkLemmas, shortest_walk, tight_cut

LEMMAS_PER_NODE = 2
TROUBLES_BEFORE_CLOSURE = 5
CLOSURES_PER_NODE = 4
MANY_NODES = 6  # with fewer, there are too few walks for a closure to pay
EDGES_IN_CLOSURES = 100_000


def _statements(experiment: Experiment, faithful: bool) -> Iterator[tuple[Said, int, int, int, bool]]:
    """The statements that an experiment makes or implies, as (what was said, x, y, given, independent).

    An effect is zero exactly if its two variables are independent. Rounded numbers state only what holds of all numbers
    that round to them.
    """
    yield from ((statement, *statement[:4]) for statement in experiment.statements)
    for effect in experiment.effects:
        if not effect.error and (abs(effect.value) > margin_of(effect.value) or not margin_of(effect.value)):
            yield effect, min(effect.cause, effect.effect), max(effect.cause, effect.effect), 0, not effect.value
    if experiment.covariance.matrix and not experiment.covariance.samples:
        from causalsat.mixed.gaussian import Gaussian

        gaussian = Gaussian.of(experiment.covariance)
        for x, y, given in questions(bitset_of(experiment.covariance.variables), None if faithful else 0):
            if (independent := gaussian.independent(x, y, given)) is not None:
                yield COVARIANCE, x, y, given, independent


def _descendants(u: int) -> Lane:
    """The lane whose walks lead to the descendants of u: once intervened on, it is d-connected to no others."""
    return 1 << u, u, 0


def _path_question(total: Feature) -> SeparationQuery:
    """The question whose answer is no exactly if a total effect has a directed path."""
    return SeparationQuery(*_descendants(total.u), total.v)


def obeys(graph: Adjacency, evidence: Experiments) -> bool:
    """Whether a graph meets the assumptions and the background knowledge, checked directly."""
    assumed, nodes = evidence.assumptions, range(len(graph.parents))
    return (
        (not assumed.acyclic or graph.is_acyclic())
        and (assumed.confounding or not any(graph.spouses))
        and (assumed.max_degree is None or max(map(graph.degree, nodes)) <= assumed.max_degree)
        and all(graph.has(rule.edge) == rule.present for rule in evidence.background())
    )


class GraphSpace(Space[MixedGraph]):
    """The graphs that fit the evidence.

    If `switchable`, each premise is a constraint of its own. `used` gathers the premises that anything rests on.
    Spaces that are to be searched together share a `circuit`.
    """

    def __init__(
        self, evidence: Experiments, budget: Budget, *, switchable: bool = False, circuit: Circuit | None = None
    ) -> None:
        super().__init__(budget)
        self.circuit = circuit or self.circuit
        self.evidence, self.size, self.switchable = evidence, len(evidence.variables), switchable
        self.used: dict[StatedPremise, None] = {}
        self._last: tuple[Assignment, Adjacency] | None = None
        self.targets = [self._choice(experiment.targets) for experiment in evidence.experiments]
        self._read_statements()
        impossible = () if switchable else self._impossible()
        self.edges = {edge: self.circuit.input() for edge in possible_edges(self.size) if edge not in impossible}
        self.walks = WalkLemmas(self.circuit, self.size, self.edges)
        # An input each that, when true, demands a directed path or the lack of one.
        self.paths = {
            self.circuit.input(): (total, there) for total in possible_totals(self.size) for there in (True, False)
        }
        self._path_goals = {demand: literal for literal, demand in self.paths.items()}
        self.preferred += [*self.edges.values(), *(-literal for literal in self.paths)]
        self._assume()
        # Inputs for closures. Made later, they would bring the solver a variable for each lemma before them.
        self._room = min(CLOSURES_PER_NODE * self.size, EDGES_IN_CLOSURES // (len(self.edges) + 1))
        self._room *= self.size >= MANY_NODES and not evidence.is_soft
        spare = [self.circuit.input() for _ in range(2 * self.size * self._room)]
        self._supply = chain(spare, iter(self.circuit.input, None))
        self._troubles: Counter[Lane] = Counter()
        self.identity = list(self.edges.values())
        self.recipe = (GraphSpace, (evidence,)) if type(self) is GraphSpace and not evidence.is_soft else None

    def _choice(self, options: list[int]) -> dict[int, int]:
        literals = [self.circuit.input() for _ in options] if len(options) > 1 else [TRUE]
        exactly_one = self.circuit.both(self.circuit.any(literals), at_most(self.circuit, 1, literals))
        self.constraints["target", len(self.constraints)] = exactly_one
        return dict(zip(options, literals))

    def _read_statements(self) -> None:
        faithfulness = self.evidence.assumptions.faithfulness
        self.stated: dict[Stated, list[StatedPremise]] = {}
        for k, experiment in enumerate(self.evidence.experiments):
            for said, x, y, given, independent in self.budget.take(
                _statements(experiment, faithfulness != "none"), None
            ):
                for intervened in self.targets[k]:
                    self.stated.setdefault(((intervened, x, given, y), independent), []).append((k, said))  # type: ignore[arg-type]
        self.lanes = Lanes(
            self.size, self.stated if faithfulness == "full" else [stated for stated in self.stated if not stated[1]]
        )

    def _impossible(self) -> Collection[Feature]:
        """Edges that are forbidden, or that would alone connect two independent variables."""
        forbidden = (rule for rule in self.evidence.background() if not rule.present)
        reasons: dict[Feature, StatedPremise] = {rule.edge: (None, rule) for rule in forbidden}
        if self.evidence.assumptions.faithfulness == "full":
            certain = {
                (question[0], question[1], question[3]): premise
                for (question, independent), premises in self.stated.items()
                for premise in (premises if independent else ())
                if premise_weight(premise) == HARD and len(self.targets[premise[0] or 0]) == 1
            }
            for (intervened, x, y), premise in certain.items():
                for edge in Feature(DIRECTED, x, y), Feature(DIRECTED, y, x), bidirected(x, y):
                    if not intervened & (1 << edge.v | (edge.type == CONFOUNDED) << edge.u):
                        reasons.setdefault(edge, premise)
        self.used |= dict.fromkeys(reasons.values())
        return reasons

    def edge(self, edge: Feature) -> int:
        return self.edges.get(edge, FALSE)

    def _assume(self) -> None:
        circuit, nodes = self.circuit, range(self.size)
        for rule in self.evidence.background():
            self.constraints[None, rule] = self.edge(rule.edge) * (1 if rule.present else -1)
        for name, value in self.evidence.assumptions.restrictions.items():
            if name == "acyclic":
                relation = [{u: e for u in nodes if (e := self.edge(Feature(DIRECTED, u, v))) != FALSE} for v in nodes]
                literal = acyclic(circuit, relation)
            elif name == "confounding":
                literal = -circuit.any(e for edge, e in self.edges.items() if edge.type == CONFOUNDED)
            else:
                at = ([e for edge, e in self.edges.items() if v in edge[1:]] for v in nodes)
                literal = circuit.all(at_most(circuit, value, incident) for incident in at)
            self.constraints[None, name] = literal
        if self.switchable:
            for k, experiment in enumerate(self.evidence.experiments):
                for said in chain[Said](experiment.statements, experiment.numbers):
                    self.constraints[k, said] = self.holds((k, said))
                    self.preferred.append(-self.holds((k, said)))

    @memoized
    def holds(self, premise: StatedPremise) -> int:
        return TRUE if premise_weight(premise) == HARD and not self.switchable else self.circuit.input()

    def in_force(self, premise: StatedPremise, intervened: int) -> int:
        return self.circuit.both(self.holds(premise), self.targets[premise[0] or 0][intervened])

    @memoized
    def _binding(self, stated: Stated) -> int:
        return self.circuit.any(self.in_force(premise, stated[0][0]) for premise in self.stated[stated])

    def _rely_on(self, stated: Stated) -> int:
        self.used |= dict.fromkeys(self.stated[stated])
        return self._binding(stated)

    @memoized
    def _walks_under(self, intervened: int) -> OpenWalks:
        return walks_under(self.circuit, self.edges, intervened)

    def connected(self, question: SeparationQuery, order: Iterable[int] | None = None) -> int:
        """The literal that x and y are d-connected. Questions share gates as far as they agree along the `order`."""
        blocking = certain(members(question.given))
        walks = self._walks_under(question.intervened).through(order or range(self.size), blocking, blocking)
        return walks.connected(question.x, question.y)

    def all_statements(self) -> Iterator[int]:
        """Each statement as one circuit, in place of its lemmas. That is faster where few edges can be ruled out."""
        faithful = self.evidence.assumptions.faithfulness == "full"
        seen = {
            key: experiment.measured
            for experiment, targets in zip(self.evidence.experiments, self.targets)
            for key in targets
        }
        for stated in self.stated:
            question, independent = SeparationQuery(*stated[0]), stated[1]
            if faithful or not independent:
                hidden_first = sorted(range(self.size), key=lambda v: seen[question.intervened] >> v & 1)
                connected = self.connected(question, hidden_first)
                yield self.circuit.implies(self._binding(stated), -connected if independent else connected)

    @cached_property
    def inferences(self) -> list[Inference]:
        wanted = self.evidence.assumptions.faithfulness == "rules"
        return list(self.budget.take(inferences(self.size, self.stated), None)) if wanted else []

    def goal(self, feature: Feature, present: bool) -> int:
        """A literal that, when assumed, asks for a model that has this feature, or lacks it."""
        return (
            self.path_goal(feature, present) if feature.type == TOTAL else self.edge(feature) * (1 if present else -1)
        )

    def path_goal(self, total: Feature, there: bool) -> int:
        return self._path_goals[total, there]

    def graph(self, assignment: Assignment) -> Adjacency:
        if not self._last or self._last[0] is not assignment:
            edges = (edge for edge, literal in self.edges.items() if assignment[literal])
            self._last = assignment, Adjacency.of(self.size, edges)
        return self._last[1]

    @staticmethod
    @lru_cache(maxsize=1024)
    def _below(graph: Adjacency, u: int) -> int:
        return graph.below(u, 0)

    def meets(self, assignment: Assignment, goal: int) -> bool:
        if goal in self.paths:
            total, there = self.paths[goal]
            return self._below(self.graph(assignment), total.u) >> total.v & 1 == there
        return assignment[goal]

    def _argument(self, graph: Adjacency, question: SeparationQuery, independent: bool) -> Reason:
        return shortest_walk(graph, question) if independent else tight_cut(graph, self.walks.possible, question)

    def _refutes(self, question: SeparationQuery, independent: bool, argument: Reason) -> list[int]:
        """The literals that all hold where a walk connects two independent variables, or a cut parts dependent ones."""
        if independent:
            return self.walks.connecting(question, argument)
        return [-edge for edge in self.walks.leaving(question, (argument[0], argument[1]))]

    def _closure(self, lane: Lane) -> int:
        """The lemma on all the walks of a lane, with everything that is stated or demanded of where they lead."""
        (intervened, x, given), circuit = lane, self.circuit
        closed, connected = self.walks.closure(lane, self._supply)
        leads_to = [connected.get(y, FALSE) for y in range(self.size)]
        parts = [closed]
        for y in members(first(self.size) & ~given & ~(1 << x)):
            for ends, independent in product(((x, y), (y, x)), (False, True)):
                stated = SeparationQuery(intervened, ends[0], given, ends[1]), independent
                if stated in self.stated and (not independent or self.evidence.assumptions.faithfulness == "full"):
                    parts.append(circuit.implies(self._rely_on(stated), -leads_to[y] if independent else leads_to[y]))
        if lane == _descendants(x):
            for y in members(first(self.size) & ~(1 << x)):
                parts.append(circuit.implies(self.path_goal(Feature(TOTAL, x, y), False), -leads_to[y]))
                parts.append(circuit.implies(self.path_goal(Feature(TOTAL, x, y), True), leads_to[y]))
            parts += [-circuit.all((self._rely_on(s), leads_to[u], -leads_to[v])) for u, v, s in self._stated_paths]
        return circuit.all(parts)

    @cached_property
    def _stated_paths(self) -> list[tuple[int, int, Stated]]:
        """The ends of the directed paths that dependences show, with nothing given, from an intervened variable."""
        marginal = (stated for stated in self.stated if not stated[1] and not stated[0][2])
        return [
            (u, v, stated) for stated in marginal for u, v in permutations(stated[0][1::2]) if stated[0][0] >> u & 1
        ]

    def _closures(self, troubled: Iterable[Lane]) -> Iterator[Reason]:
        """The closures of the lanes that were often in trouble, while there is room. Descendants always have it."""
        for lane in dict.fromkeys(troubled):
            self._troubles[lane] += 1
            has_room = self._room > 0 or (lane == _descendants(lane[1]) and self.size >= MANY_NODES)
            if self._troubles[lane] == TROUBLES_BEFORE_CLOSURE and has_room:
                self._room -= 1
                yield "closure", lane

    def broken_statements(self, assignment: Assignment) -> Iterator[Iterator[Stated]]:
        """The statements in force that the graph breaks, grouped by their variable y."""
        chosen = (key for options in self.targets for key, literal in options.items() if assignment[literal])
        lanes = self.lanes
        current = union(lanes.under.get(key, 0) for key in chosen)
        for y, independent, wrong in lanes.broken(self.graph(assignment)):
            yield (
                stated for stated in lanes.stated(y, independent, wrong & current) if assignment[self._binding(stated)]
            )

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        graph = self.graph(assignment)
        troubled: list[Lane] = []
        for stated in chain.from_iterable(
            islice(group, LEMMAS_PER_NODE) for group in self.broken_statements(assignment)
        ):
            yield "statement", stated, self._argument(graph, *stated)
            (intervened, x, given, y), independent = stated
            ends = (x,) if independent else (v for v in (x, y) if intervened >> v & 1)
            troubled += [(intervened, v, given) for v in ends]
        demanded = assignment.true_among(range(min(self.paths, default=2), max(self.paths, default=1) + 1))
        for total, there in map(self.paths.__getitem__, demanded):
            if is_broken := graph.has(total) != there:
                yield "path", *total[1:], there, self._argument(graph, _path_question(total), not there)
            if is_broken or troubled:
                troubled.append(_descendants(total.u))
        yield from self._closures(troubled)
        yield from islice(self._broken_rules(assignment), LEMMAS_PER_NODE * self.size**2)

    def _broken_rules(self, assignment: Assignment) -> Iterator[Reason]:
        graph = self.graph(assignment)
        below = {
            key: graph.below(*key)
            for key in {(p.start, p.avoided) for inference in self.inferences for p in inference.paths}
        }
        for number, (_, premises, paths) in enumerate(self.inferences):
            there = all(below[start, avoided] >> end & 1 for start, end, avoided in paths)
            if there and all(assignment[self._binding(premise)] for premise in premises):
                yield "rule", number, tuple(graph.path(*path) for path in paths)

    def lemma(self, reason: Reason) -> int:
        """The lemma for a reason, once it is checked that its statement was made and is assumed to bind the graph."""
        match reason:
            case ("statement", (question, independent), argument):
                if reason[1] not in self.stated:
                    raise ValueError("a lemma rests on something that the evidence does not state")
                if independent and self.evidence.assumptions.faithfulness != "full":
                    raise ValueError("only under full faithfulness is an independence a d-separation")
                parts = [self._rely_on(reason[1]), *self._refutes(SeparationQuery(*question), independent, argument)]
            case ("path", u, v, there, argument):
                total = Feature(TOTAL, u, v)
                parts = [self._path_goals[total, there], *self._refutes(_path_question(total), not there, argument)]
            case ("closure", (intervened, x, given)):
                if not 0 <= x < self.size or given >> x & 1 or (intervened | given) >> self.size:
                    raise ValueError("a lemma is about a question that cannot be asked")
                return self._closure((intervened, x, given))
            case ("rule", number, routes):
                _, premises, paths = self.inferences[number]
                there = (self.walks.along(nodes, *path) for nodes, path in zip(routes, paths, strict=True))
                parts = [*map(self._rely_on, premises), *there]
            case _:
                raise LookupError(reason)
        return -self.circuit.all(parts)

    def models_of(self, assignment: Assignment) -> ModelClass[MixedGraph]:
        graph = self.graph(assignment)
        confirm(self.switchable or obeys(graph, self.evidence), "a graph breaks an assumption")
        return ModelClass(MixedGraph.named(self.evidence.variables, graph))

    @memoized
    def literals_of(self, graph: Adjacency) -> list[int]:
        """Literals that all hold exactly if this is the graph."""
        return [self.edge(edge) for edge in graph.edges()] + [
            -e for edge, e in self.edges.items() if not graph.has(edge)
        ]

    def identity_of(self, model: MixedGraph) -> int:
        return bitset_of(i for i, edge in enumerate(self.edges) if model.graph.has(edge))

    def stands_for(self, model: MixedGraph) -> int:
        return self.circuit.all(self.literals_of(model.graph))

    def class_of(self, model: MixedGraph) -> ModelClass[MixedGraph]:
        fits = model.variables == self.evidence.variables and obeys(model.graph, self.evidence)
        confirm(fits and self._checker.find(*self.literals_of(model.graph)), "a model does not fit the evidence")
        return ModelClass(model)

    @cached_property
    def _checker(self) -> Search[MixedGraph]:
        """A search for the unknown targets of a given graph. What it finds passes the direct test of each statement."""
        return Search(self)
