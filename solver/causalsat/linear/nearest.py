"""The mixed graphs that overrule the least weight of statements."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain
from math import inf
from random import Random

from causalsat.core.errors import InputError
from causalsat.engine.annealing import Scale, Weights, anneal, descend
from causalsat.engine.budget import Budget
from causalsat.engine.fitting import Fitting, Margin, Nearest
from causalsat.engine.optimum import Advice, Optimum
from causalsat.engine.search import Search
from causalsat.linear.solving import LinearAnswer, solve
from causalsat.mixed.clauses import search_by_clauses
from causalsat.mixed.evidence import HARD, CovarianceMatrix, Experiments, StatedPremise, premise_weight
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.space import GraphSpace, obeys
from causalsat_encodings.boolean.bitsets import members, union, wide_bitset
from causalsat_encodings.boolean.circuit import Assignment
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature, bidirected, possible_edges

STEPS_PER_EDGE = 40
RESTARTS = 4
MAX_WORK = 6 * 10**9
WORK_PER_STEP = 100  # of the solver
EFFORT = 300_000_000
EFFORT_AT_FIRST = 10_000_000
# The size of a problem is its statements times the square of its variables.
SMALL = 400_000
MAX_SIZE_FOR_CLAUSES = 1_500_000
MAX_OVERRULED = 20  # for a proof to be tried of a problem that is not small
TRUSTED = 3  # statements of a core


class _Costs:
    """The weight that a graph overrules, computed directly. A graph is a bitset over `edges`."""

    def __init__(self, space: GraphSpace) -> None:
        self.space, self.edges, lanes = space, list(space.edges), space.lanes
        self.scale = Scale(premise_weight(premise) for premises in space.stated.values() for premise in premises)
        self._position, self._width = {lane: i for i, lane in enumerate(lanes.lanes)}, len(lanes.lanes)
        # The experiments with known targets count as one. Each of the others has weights for each target.
        groups: dict[int | None, dict[int | None, Counter[int]]] = {}
        for k, premise, intervened, place in self._places():
            key, target = (k, intervened) if len(space.targets[k]) > 1 else (None, None)
            groups.setdefault(key, {}).setdefault(target, Counter())[place] += self.scale(premise_weight(premise))
        self._groups = {
            key: {target: Weights(weights) for target, weights in options.items()} for key, options in groups.items()
        }
        self._everything = wide_bitset(range(self._width * space.size), self._width * space.size)
        self._allowed = bool(space.evidence.assumptions.restrictions or list(space.evidence.background()))
        self.of = lru_cache(maxsize=1 << 16)(self._of)

    def _places(self) -> Iterator[tuple[int, StatedPremise, int, int]]:
        """Each statement with its experiment, its targets and its place in `_outcome`."""
        faithful = self.space.evidence.assumptions.faithfulness == "full"
        for (question, independent), premises in self.space.stated.items():
            if faithful or not independent:
                place = (question[3] + independent * self.space.size) * self._width + self._position[question[:3]]
                yield from ((premise[0] or 0, premise, question[0], place) for premise in premises)

    def graph(self, state: int) -> Adjacency:
        return Adjacency.of(self.space.size, map(self.edges.__getitem__, members(state)))

    def _outcome(self, state: int) -> int:
        """A graph's answers to all the questions, as one bitset: the separations, followed by the connections."""
        connected = union(
            lanes << y * self._width for y, lanes in enumerate(self.space.lanes.connected(self.graph(state)))
        )
        return connected << self._width * self.space.size | connected ^ self._everything

    def _of(self, state: int) -> float:
        if self._allowed and not obeys(self.graph(state), self.space.evidence):
            return inf
        outcome = self._outcome(state)
        return sum(min(weights.of(outcome) for weights in options.values()) for options in self._groups.values())

    def overruled(self, state: int) -> list[StatedPremise]:
        outcome = self._outcome(state)
        chosen = {
            k: min(options, key=lambda target: options[target].of(outcome)) for k, options in self._groups.items()
        }
        digits = bin(outcome)[:1:-1].ljust(2 * self._width * self.space.size)
        broken = (
            premise
            for k, premise, intervened, place in self._places()
            if digits[place] == "1" and chosen.get(k, intervened) == intervened
        )
        return sorted(set(broken), key=lambda premise: (-premise_weight(premise), repr(premise)))


@dataclass(frozen=True, kw_only=True)
class NearestGraphs(Nearest):
    """The nearest fit to weighted experiments. `best` describes the graphs that fit best."""

    best: LinearAnswer
    overruled: tuple[StatedPremise, ...] = ()


def _place(question: tuple[int, int, int, int], size: int) -> int:
    """A bitset that is alike for questions about the same variables: the pair, all that are named, and the targets."""
    intervened, x, given, y = question
    pair = 1 << x | 1 << y
    return (intervened << size | pair | given) << size | pair


class _GraphFitting(Fitting[int]):
    """The search for the best graph, which is held as a bitset of edges."""

    progress = "the best fit so far overrules"

    def __init__(self, evidence: Experiments, budget: Budget, effort: float) -> None:
        if evidence.assumptions.faithfulness == "rules":
            raise InputError("weighted statements need the faithfulness `full` or `none`")
        self.space, self.effort = GraphSpace(evidence, budget), effort
        self.costs = _Costs(self.space)
        super().__init__(0, self.costs.of, self.costs.scale, budget)
        self.bits = {edge: 1 << i for i, edge in enumerate(self.costs.edges)}
        self._between = [
            [self.bits.get(edge, 0) for edge in (Feature(DIRECTED, u, v), Feature(DIRECTED, v, u), bidirected(u, v))]
            for _, u, v in self.bits
        ]
        self._rivals: dict[int, float] = {}
        self._work = (len(self.space.lanes.lanes) + 3000) * self.space.size  # of weighing one graph
        self._affordable = MAX_WORK // self._work
        self._size = len(self.space.stated) * self.space.size**2

    def _state_in(self, assignment: Assignment) -> int:
        return union(map(self.bits.__getitem__, self.space.graph(assignment).edges()))

    def _neighbour(self, state: int, rng: Random) -> int:
        """A random neighbour: an edge is added or removed, and often another removed, on the same pair or anywhere."""
        i, chance = rng.randrange(len(self.bits)), rng.random()
        if chance < 0.4 or not state:
            return state ^ 1 << i
        j = rng.choice(list(members(state)))
        return state ^ 1 << j | (rng.choice(self._between[j]) if chance < 0.8 else 1 << i)

    def begin(self) -> bool:
        """Take any graph that meets the hard evidence, and say whether there is one."""
        start = Search(self.space).find()
        return start is not None and self.offer(self._state_in(start))

    def search_locally(self) -> None:
        """Look for a good graph by annealing."""
        rng, heat = Random(0), self.scale.typical * max(1, len(self.space.stated) / self.space.size**2 / 3)
        for run in range(max(1, round(RESTARTS * self.effort)) if self.bits else 0):
            start_at = self.state if run % 2 or self.costs.of(0) >= self.scale.hard else 0
            steps = min(STEPS_PER_EDGE * len(self.bits), self._affordable // RESTARTS)
            for _, state in anneal(start_at, self._neighbour, self.costs.of, heat, steps, rng, self.budget.check):
                self.offer(state)

    @cached_property
    def _soft(self) -> dict[StatedPremise, int]:
        """For each statement with a weight, the literal that it is kept."""
        premises = chain.from_iterable(self.space.stated.values())
        return {premise: self.space.holds(premise) for premise in premises if premise_weight(premise) != HARD}

    @cached_property
    def search(self) -> Search[MixedGraph]:
        """It holds every graph that meets the hard evidence."""
        has_clauses = self._size <= MAX_SIZE_FOR_CLAUSES * self.effort
        search = search_by_clauses(self.space) if has_clauses else Search(self.space)
        search.prefer(-literal for literal in self._soft.values())
        return search

    def optimise(self) -> Optimum | None:
        """The proved optimum, if the effort is enough. Most small proofs are over sooner than a local search."""
        is_small = self._size <= SMALL * self.effort
        if is_small and (optimum := self._prove(EFFORT_AT_FIRST)):
            return optimum
        self.search_locally()
        self.find_rivals()
        is_near = len(self.costs.overruled(self.state)) <= MAX_OVERRULED * self.effort
        return self._prove(EFFORT) if is_small or is_near else None

    def _prove(self, steps: int) -> Optimum | None:
        with self.budget.effort(steps * self.effort):
            return self._least(self.state)
        return None

    def _kept_by(self, state: int) -> list[int]:
        overruled = set(self.costs.overruled(state))
        return [literal for premise, literal in self._soft.items() if premise not in overruled]

    def _least(self, start: int, pinned: Feature | None = None) -> Optimum | None:
        """The optimum of all graphs, or of those that agree with the start on a `pinned` edge."""
        space, least, failures = self.space, self.costs.of(start), 0
        free = [bit for edge, bit in self.bits.items() if edge != pinned]

        def neighbours(state: int) -> Iterator[int]:
            self.budget.spend(len(free) * self._work // WORK_PER_STEP)
            return (state ^ bit for bit in free)

        def better(model: Assignment) -> list[int] | None:
            """A model near the least cost may lead downhill to a better one. Each failure narrows what is near."""
            nonlocal least, failures
            if self.costs.of(state := self._state_in(model)) >= least + least // (1 + failures):
                return None
            cost, state = descend(state, neighbours, self.costs.of, self.budget.check)
            if cost >= least:
                failures += 1
                return None
            least, failures = cost, 0
            self.offer(state)
            return self._kept_by(state)

        prices = [(-literal, self.scale(premise_weight(premise))) for premise, literal in self._soft.items()]
        places = {
            self._soft[premise]: _place(question, space.size)
            for (question, _), premises in space.stated.items()
            for premise in premises
            if premise in self._soft
        }
        assumed = [space.goal(pinned, bool(start & self.bits[pinned]))] if pinned else []
        advice = Advice(better, places, TRUSTED)
        found = self.cheapest(self.search, prices, self._state_in, *assumed, start=self._kept_by(start), advice=advice)
        if found:
            self.offer(found[1])
        return found and found[0]

    def find_rivals(self) -> None:
        """Look for a good graph that differs from the best on each edge, while the effort lasts."""
        best, effort, rng, tick = self.state, self.effort, Random(0), self.budget.check
        enough = self.costs.of.cache_info().misses + self._affordable * effort
        for edge, pinned in sorted(self.bits.items(), key=lambda pair: not best & pair[1]):
            if self.costs.of.cache_info().misses > enough:
                break
            near = [bit for other, bit in self.bits.items() if other != edge and {other.u, other.v} & {edge.u, edge.v}]

            def differs(state: int) -> bool:
                return bool((state ^ best) & pinned)

            def step(state: int, rng: Random) -> int | None:
                return other if differs(other := self._neighbour(state, rng)) else None

            found = descend(best ^ pinned, lambda state: (state ^ bit for bit in near), self.costs.of, tick)
            found = min(
                [found, *anneal(found[1], step, self.costs.of, self.scale.typical, int(50 * effort), rng, tick)]
            )
            self.offer(found[1])
            self._rivals[found[1]] = found[0]
        self._rivals[best] = self.costs.of(best)

    def margins(self, *, is_proved: bool) -> dict[Hashable, Margin]:
        """The margin of each edge: from the rivals at first, and then, if the optimum `is_proved`, proved too."""
        with self.budget.guard():
            if not self._rivals:
                self.find_rivals()
        rivals = {
            edge: min(
                ((cost, rival) for rival, cost in self._rivals.items() if (rival ^ self.state) & bit),
                default=(inf, self.state ^ bit),
            )
            for edge, bit in self.bits.items()
        }
        margins: dict[Hashable, Margin] = {
            edge: self.margin(cost, exact=False) for edge, (cost, _) in rivals.items() if cost < self.scale.hard
        }
        with self.budget.guard(), self.budget.effort(EFFORT * self.effort / 40):
            for edge, (_, start) in rivals.items() if is_proved else ():
                if optimum := self._least(start, edge):
                    margins[edge] = self.margin(optimum.cost, exact=True)
        return margins


def _kept(evidence: Experiments, overruled: Iterable[StatedPremise]) -> Experiments:
    """The evidence without the overruled statements, and with the others made hard."""
    dropped = set(overruled)
    experiments = (
        replace(
            experiment,
            statements=tuple(
                s._replace(weight=HARD) for s in experiment.statements if s.weight and (k, s) not in dropped
            ),
        )
        for k, experiment in enumerate(evidence.experiments)
    )
    return replace(evidence, experiments=tuple(experiments))


def kept_statements(evidence: Experiments, overruled: Iterable[StatedPremise]) -> Experiments:
    """The statements that a fit keeps, as hard evidence about the graph alone."""
    kept = _kept(evidence, overruled)
    exact = (
        replace(
            experiment,
            effects=tuple(e for e in experiment.effects if not e.error),
            covariance=CovarianceMatrix() if experiment.covariance.samples else experiment.covariance,
        )
        for experiment in kept.experiments
    )
    return replace(kept, experiments=tuple(exact))


def best_graph(evidence: Experiments, budget: Budget, effort: float) -> Adjacency | None:
    """The best graph that local search finds, with no attempt at a proof."""
    fitting = _GraphFitting(evidence, budget, effort)
    if not fitting.begin():
        return None
    fitting.search_locally()
    return fitting.costs.graph(fitting.state)


def _from_hard_evidence(evidence: Experiments, budget: Budget) -> LinearAnswer:
    soft = [
        (k, s) for k, experiment in enumerate(evidence.experiments) for s in experiment.statements if s.weight != HARD
    ]
    return solve(_kept(evidence, soft), budget, limit=0, count=False, graphs_only=True)


def nearest(
    evidence: Experiments, budget: Budget, effort: float, *, limit: int | None, count: bool, margins: bool
) -> NearestGraphs:
    """The nearest fit to weighted experiments.

    If the optimum is not proved, `best` lists the graphs that overrule no more than the best one found, and its
    statuses rest on the hard evidence alone.
    """
    fitting, optimum, searched = None, None, False
    with budget.guard():
        fitting = _GraphFitting(evidence, budget, effort)
        is_found, searched = fitting.begin(), True
        optimum = fitting.optimise() if is_found else None
    if not fitting or fitting.cost == inf:
        return NearestGraphs(is_found=False, optimal=searched, best=_from_hard_evidence(evidence, budget))
    overruled, graph = tuple(fitting.costs.overruled(fitting.state)), fitting.costs.graph(fitting.state)
    found = fitting.margins(is_proved=bool(optimum)) if margins else {}
    if optimum:
        fitting.search.require(optimum.attained)
        best = solve(evidence, budget, limit=limit, count=count, graphs_only=True, search=fitting.search)
    else:
        best = solve(_kept(evidence, overruled), budget, limit=limit, count=count, graphs_only=True)
    for edge, finding in zip(possible_edges(len(evidence.variables)), best.edges):
        found |= {edge: Margin(Fraction(0), exact=bool(optimum))} if margins and finding.status == "open" else {}
    if not (is_optimal := bool(optimum) or not fitting.cost):
        hard = _from_hard_evidence(evidence, budget)
        best = replace(best, verdict=hard.verdict, edges=hard.edges)
    model = MixedGraph.named(evidence.variables, graph)
    best = replace(best, models=(model, *(other for other in best.models if other != model))[:limit], trace=None)
    cost = Fraction(int(fitting.cost), fitting.scale.unit)
    return NearestGraphs(optimal=is_optimal, cost=cost, margins=found, best=best, overruled=overruled)
