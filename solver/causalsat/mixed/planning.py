"""A plan of further experiments, and the cheapest one that completes the pair condition.

The pair (x, y) is satisfied by an experiment that intervenes on x and observes y.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, count, permutations, product
from math import comb, inf

from causalsat.core.errors import confirm
from causalsat.core.names import Edge
from causalsat.core.reportable import Reportable
from causalsat.engine.budget import OUT_OF_EFFORT, Budget
from causalsat.engine.search import Search
from causalsat.mixed.evidence import Experiment, Experiments
from causalsat.mixed.options import Design, Options
from causalsat.mixed.slots import Slots, count_gates
from causalsat_encodings.boolean.bitsets import bitset_of, first, members
from causalsat_encodings.boolean.relations import ascending

Pair = tuple[int, int]
EFFORT = 60_000_000
EFFORT_PER_VARIABLE = 3


@dataclass(frozen=True)
class Plan(Reportable):
    """A plan. For the pair condition, its `experiments` satisfy the `missing` pairs but the `unreachable`.

    If `optimal`, no cheaper ones do. In any case none that cost less than `least` do.
    """

    evidence: Experiments = field(repr=False)
    experiments: tuple[Experiment, ...]
    optimal: bool
    least: Fraction = Fraction(0)
    stopped: str | None = None
    budget: Fraction | None = None

    @property
    def cost(self) -> Fraction:
        return self.evidence.options.total((e.intervened, e.observed) for e in self.experiments)

    @property
    def within_budget(self) -> bool | None:
        """Whether some plan keeps to the budget. None if there is no budget, or if that was not decided."""
        if self.budget is None or self.least <= self.budget < self.cost:
            return None
        return self.cost <= self.budget

    @property
    def missing(self) -> tuple[Edge, ...]:
        names = self.evidence.variables
        return tuple((names[x], names[y]) for x, y in missing_pairs(self.evidence))

    @property
    def unreachable(self) -> tuple[Edge, ...]:
        names, allows = self.evidence.variables, self.evidence.options.allows
        return tuple((names[x], names[y]) for x, y in missing_pairs(self.evidence) if not allows(1 << x, 1 << y))


def experiments_of(plan: Iterable[Design]) -> tuple[Experiment, ...]:
    return tuple(Experiment(False, *design) for design in sorted(plan))


def _unmet(pairs: Iterable[Pair], designs: Iterable[Design]) -> list[Pair]:
    seen: dict[int, int] = defaultdict(int)
    for intervened, observed in designs:
        for x in members(intervened):
            seen[x] |= observed
    return [(x, y) for x, y in pairs if not seen[x] >> y & 1]


def missing_pairs(evidence: Experiments) -> list[Pair]:
    designs = ((experiment.intervened, experiment.observed) for experiment in evidence.experiments)
    return _unmet(permutations(range(len(evidence.variables)), 2), designs)


def one_at_a_time(pairs: list[Pair], options: Options) -> list[Design]:
    """A plan for sorted pairs that are each allowed, which intervenes on one variable at a time."""
    designs: list[Design] = []
    for x, y in pairs:
        if designs and designs[-1][0] == 1 << x and options.allows(1 << x, designs[-1][1] | 1 << y):
            designs[-1] = 1 << x, designs[-1][1] | 1 << y
        else:
            designs.append((1 << x, 1 << y))
    return designs


def separating(variables: int) -> list[int]:
    """The fewest sets such that, for any two variables in either order, one has the first only (Sperner's theorem)."""
    number = next(k for k in count(1) if comb(k, k // 2) >= variables.bit_count())
    codes = list(zip(members(variables), combinations(range(number), number // 2)))
    return [bitset_of(v for v, code in codes if k in code) for k in range(number)]


def _mutual(pairs: Collection[Pair], size: int) -> int:
    """A large set of variables of which every pair is missing, in both orders."""
    wanted, neighbours, chosen = set(pairs), [0] * size, 0
    for x, y in pairs:
        neighbours[x] |= ((y, x) in wanted) << y
    for v in sorted(range(size), key=lambda v: -neighbours[v].bit_count()):
        chosen |= (not chosen & ~neighbours[v]) << v
    return chosen


def _greedy(pairs: list[Pair], options: Options, size: int, budget: Budget) -> Iterator[Design]:
    """A greedy plan. Each experiment takes on more targets for as long as that satisfies more pairs for the money."""
    while pairs:
        causes = [0] * size
        for x, y in pairs:
            causes[y] |= 1 << x

        def completed(intervened: int) -> tuple[Fraction, Design]:
            budget.check()
            budget.spend(EFFORT_PER_VARIABLE * size)
            gains = [(column & intervened).bit_count() for column in causes]
            useful = [y for y in range(size) if gains[y] and not intervened >> y & 1]
            if not options.allows(intervened, observed := bitset_of(useful)):
                observed = 0
                for y in sorted(useful, key=lambda y: -gains[y]):
                    observed |= options.allows(intervened, observed | 1 << y) << y
            gain = sum(map(gains.__getitem__, members(observed)))
            return gain / (options.cost(intervened, observed) + Fraction(1, 10**9)), (intervened, observed)

        best: tuple[Fraction, Design] = Fraction(0), (0, 0)
        while (wider := max(completed(best[1][0] | 1 << x) for x in range(size)))[0] > best[0]:
            best = wider
        yield best[1]
        pairs = _unmet(pairs, [best[1]])


def _trimmed(designs: Iterable[Design], pairs: Collection[Pair]) -> list[Design]:
    """The experiments without the variables that satisfy no missing pair."""
    wanted = set(pairs)
    served = (wanted.intersection(product(members(intervened), members(observed))) for intervened, observed in designs)
    return sorted((bitset_of(x for x, _ in useful), bitset_of(y for _, y in useful)) for useful in served if useful)


class _Plans(Slots):
    """The plans that satisfy the pairs. To break symmetry, variables that nothing tells apart are sorted."""

    def __init__(self, pairs: list[Pair], options: Options, size: int, slots: int, budget: Budget) -> None:
        super().__init__(options, size, slots, budget, (bitset_of(x for x, _ in pairs), bitset_of(y for _, y in pairs)))
        count_gates(self)
        circuit, nodes = self.circuit, range(size)
        effects, causes = [0] * size, [0] * size
        for x, y in pairs:
            effects[x], causes[y] = effects[x] | 1 << y, causes[y] | 1 << x
        for x, y in pairs:
            self.constraints[x, y] = circuit.any(circuit.both(slot[0][x], slot[1][y]) for slot in self.slots)
        # Read as one number, slot by slot and variable by variable, the best of the equivalent plans meets both orders.
        columns = [[literal for slot in reversed(self.slots) for literal in (slot[1][v], slot[0][v])] for v in nodes]
        for v in budget.take(nodes, None):
            if (
                u := next((u for u in reversed(range(v)) if _alike(u, v, (effects, causes), options)), None)
            ) is not None:
                self.constraints["variables", v] = ascending(circuit, [columns[v], columns[u]])


def _alike(u: int, v: int, pairs: tuple[list[int], list[int]], options: Options) -> bool:
    """Whether two variables can be swapped. The pairs are given from each end."""
    groups = (*(options.intervene or ()), *(options.observe or ()))
    return (
        all(not (rows[u] ^ rows[v]) & ~(1 << u | 1 << v) and rows[u] >> v & 1 == rows[v] >> u & 1 for rows in pairs)
        and all(group >> u & 1 == group >> v & 1 for group in groups)
        and all(dict(prices).get(u, 0) == dict(prices).get(v, 0) for prices in (options.intervening, options.observing))
    )


def plan(evidence: Experiments, budget: Budget) -> Plan:
    options, size, cost = evidence.options, len(evidence.variables), evidence.options.total
    pairs = [(x, y) for x, y in missing_pairs(evidence) if options.allows(1 << x, 1 << y)]
    cheapest = min((options.cost(1 << x, 1 << y) for x, y in pairs), default=Fraction(0))
    least = cheapest * len(separating(_mutual(pairs, size)))

    def rank(designs: list[Design]) -> tuple[Fraction, int]:
        return cost(designs), len(designs)

    best = one_at_a_time(pairs, options)
    halves = _trimmed(((half, first(size) & ~half) for half in separating(first(size))), pairs)
    if all(options.allows(*design) for design in halves):
        best = min(best, halves, key=rank)
    with budget.guard(), budget.effort(EFFORT if budget.timeout is None else inf):
        if least < cost(best):
            budget.report(f"the cheapest plan costs from {least} to {cost(best)}")
            best = min(best, _trimmed(list(_greedy(pairs, options, size, budget)), pairs), key=rank)
        if least < cost(best):
            budget.report(f"the cheapest plan costs from {least} to {cost(best)}")
            slots = min(len(pairs), cost(best) // cheapest) if cheapest else len(pairs)
            space = _Plans(pairs, options, size, slots, budget)
            best = _trimmed(space.cheapest(Search(space)) or (), pairs)
            least = cost(best)
    optimal = least == cost(best)
    confirm(all(options.allows(*design) for design in best), "a planned experiment is not allowed")
    confirm(not _unmet(pairs, best), "a plan misses a pair")
    stopped = budget.stopped or (None if optimal else OUT_OF_EFFORT)
    return Plan(evidence, experiments_of(best), optimal, least, stopped)
