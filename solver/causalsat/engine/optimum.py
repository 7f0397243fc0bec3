"""The models of least cost: weighted MaxSAT by OLL (Morgado, Dodaro and Marques-Silva, 2014).

A soft literal costs its weight when it is false. A core is a set of soft literals that cannot all be true. Each core
raises the lower bound by its least weight, and is relaxed: a new soft literal says that at most one of it is false.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from causalsat.engine.conflict import shrunk_core
from causalsat.engine.search import Search
from causalsat_encodings.boolean.relations import at_most


@dataclass(frozen=True)
class Optimum:
    """The least cost, and a literal that some extension of a model makes true exactly if the model has that cost."""

    cost: int
    attained: int


Bound = tuple[tuple[int, ...], int]  # of these literals, at most so many are true


class _SoftLiterals:
    """The soft literals with the weights that they have left, and the lower bound that the cores so far prove."""

    def __init__(self, costs: Iterable[tuple[int, int]]) -> None:
        self.weights: Counter[int] = Counter()
        self.lower_bound = 0
        self.postponed: list[tuple[Bound, int]] = []  # relaxations that are not yet soft literals, with their weights
        self._switches: dict[Bound, int] = {}
        self._bounds: dict[int, Bound] = {}
        for literal, weight in costs:
            self.weights[-literal] += weight
        self.weights = +self.weights

    def relax(self, core: list[int]) -> None:
        """Move the core's least weight to the lower bound, and let one of its literals be false at no further cost."""
        weight = min(self.weights[literal] for literal in core)
        self.lower_bound += weight
        for literal in core:
            self.weights[literal] -= weight
            if not self.weights[literal]:
                del self.weights[literal]
            if literal in self._bounds:
                failures, most = self._bounds[literal]
                self.postponed.append(((failures, most + 1), weight))
        self.postponed.append(((tuple(-literal for literal in core), 1), weight))

    def add_postponed[ModelType](self, search: Search[ModelType]) -> None:
        """Give each postponed relaxation its cardinality constraint and its soft literal."""
        for bound, weight in self.postponed:
            failures, most = bound
            if most < len(failures):
                if bound not in self._switches:
                    self._switches[bound] = search.switch(at_most(search.circuit, most, failures))
                    self._bounds[self._switches[bound]] = bound
                self.weights[self._switches[bound]] += weight
        self.postponed = []


def _exhaust[ModelType](
    search: Search[ModelType], soft: _SoftLiterals, literal: int, falsified: Collection[int], assumed: Sequence[int]
) -> bool:
    """Relax the cores in which this literal is the only falsified one, trying the heaviest soft literals first.

    True if that settles it: it has no weight left, or a better model makes it true.
    """
    weights = soft.weights
    level = weights[literal]
    while literal in weights:
        heavy = (other for other in weights if weights[other] >= level and other not in falsified)
        kept = sorted(heavy, key=weights.__getitem__)[::-1]
        if search.find(*assumed, literal, *kept) is None:
            core = [other for other in kept if other in search.core]
            soft.relax([literal, *shrunk_core(search, [*assumed, literal], core)])
            level = min(level, weights[literal])
        elif len(kept) + len(falsified) < len(weights):
            level //= 2
        else:
            return not soft.postponed
    return True


def minimise[ModelType](
    search: Search[ModelType], costs: Iterable[tuple[int, int]], *assumed: int, start: Iterable[int] = ()
) -> Optimum | None:
    """The least total weight of true literals, or None if there is no model. `start` may describe a good model.

    The best model so far makes all soft literals true but the `falsified` ones. A core with just one of those wastes no
    weight, since the model meets its relaxation. Relaxations wait while other cores remain, which keeps cores small.
    """
    soft, start = _SoftLiterals(costs), list(start)
    if (assignment := search.find(*assumed, *start) or (search.find(*assumed) if start else None)) is None:
        return None
    falsified = dict.fromkeys(literal for literal, _ in soft.weights.most_common() if not assignment[literal])
    while falsified:
        for literal in list(falsified):
            search.budget.report(f"proving the best fit: {len(falsified):,} to go")
            if _exhaust(search, soft, literal, falsified, assumed):
                del falsified[literal]
        soft.add_postponed(search)
    return Optimum(soft.lower_bound, search.circuit.all([*assumed, *soft.weights]))
