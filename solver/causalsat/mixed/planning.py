"""A plan of further experiments, and the cheapest one that completes the pair condition.

The pair (x, y) is satisfied by an experiment that intervenes on x and observes y.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations, product

from causalsat.core.errors import confirm
from causalsat.core.names import Edge
from causalsat.core.reportable import Reportable
from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.mixed.evidence import Experiment, Experiments
from causalsat.mixed.options import Design, Options
from causalsat.mixed.slots import Slots
from causalsat_encodings.boolean.bitsets import bitset_of, members
from causalsat_encodings.boolean.relations import ascending

Pair = tuple[int, int]
EFFORT = 60_000_000
OUT_OF_EFFORT = "the default effort was spent; --timeout allows more"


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


def _greedy(pairs: list[Pair], options: Options, size: int, budget: Budget) -> Iterator[Design]:
    """A greedy plan. Each experiment takes on more targets for as long as that satisfies more pairs for the money."""
    while pairs:
        causes = [0] * size
        for x, y in pairs:
            causes[y] |= 1 << x

        def completed(intervened: int) -> tuple[Fraction, Design]:
            budget.check()
            gains, observed = [(column & intervened).bit_count() for column in causes], 0
            for y in sorted(range(size), key=lambda y: -gains[y]):
                if gains[y] and options.allows(intervened, observed | 1 << y):
                    observed |= 1 << y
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
        circuit, nodes = self.circuit, range(size)
        for x, y in pairs:
            self.constraints[x, y] = circuit.any(circuit.both(slot[0][x], slot[1][y]) for slot in self.slots)
        # Read as one number, slot by slot and variable by variable, the best of the equivalent plans meets both orders.
        columns = [[literal for slot in reversed(self.slots) for literal in (slot[1][v], slot[0][v])] for v in nodes]
        for v in budget.take(nodes, None):
            if (u := next((u for u in reversed(range(v)) if _alike(u, v, pairs, options)), None)) is not None:
                self.constraints["variables", v] = ascending(circuit, [columns[v], columns[u]])


def _alike(u: int, v: int, pairs: list[Pair], options: Options) -> bool:
    swap = {u: v, v: u}
    groups = (*(options.intervene or ()), *(options.observe or ()))
    touched = {(x, y) for x, y in pairs if x in swap or y in swap}
    return (
        {(swap.get(x, x), swap.get(y, y)) for x, y in touched} == touched
        and all(group >> u & 1 == group >> v & 1 for group in groups)
        and all(dict(prices).get(u, 0) == dict(prices).get(v, 0) for prices in (options.intervening, options.observing))
    )


def plan(evidence: Experiments, budget: Budget) -> Plan:
    options, size, cost = evidence.options, len(evidence.variables), evidence.options.total
    pairs = [(x, y) for x, y in missing_pairs(evidence) if options.allows(1 << x, 1 << y)]
    best, optimal = one_at_a_time(pairs, options), not pairs
    with budget.guard(), budget.effort(EFFORT if budget.timeout is None else float("inf")):
        best = min(
            best,
            _trimmed(list(_greedy(pairs, options, size, budget)), pairs),
            key=lambda designs: (cost(designs), len(designs)),
        )
        cheapest = min((options.cost(1 << x, 1 << y) for x, y in pairs), default=0)
        slots = min(len(pairs), cost(best) // cheapest) if cheapest else len(pairs)
        space = _Plans(pairs, options, size, slots, budget)
        best, optimal = _trimmed(space.cheapest(Search(space)) or (), pairs), True
    confirm(all(options.allows(*design) for design in best), "a planned experiment is not allowed")
    confirm(not _unmet(pairs, best), "a plan misses a pair")
    stopped = budget.stopped or (None if optimal else OUT_OF_EFFORT)
    return Plan(evidence, experiments_of(best), optimal, cost(best if optimal else ()), stopped)
