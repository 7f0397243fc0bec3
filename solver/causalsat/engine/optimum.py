"""The models of least cost: weighted MaxSAT by OLL (Morgado, Dodaro and Marques-Silva, 2014).

A soft literal costs its weight when it is false. A core is a set of soft literals that cannot all be true. Each core
raises the lower bound by its least weight, and is relaxed: a new soft literal says that at most one of it is false.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from causalsat.engine.conflict import shrunk_core
from causalsat.engine.search import Search
from causalsat_encodings.boolean.circuit import Assignment
from causalsat_encodings.boolean.relations import at_most


@dataclass(frozen=True)
class Optimum:
    """The least cost, and a literal that some extension of a model makes true exactly if the model has that cost."""

    cost: int
    attained: int


class Advice(NamedTuple):
    """What a caller knows that may shorten the search. None of it can change the optimum.

    `better` sees each model that turns up. If it then knows a cheaper model than any before, it gives the soft literals
    that are true there. Soft literals whose `places` differ in few bits are likely to share a core, and the nearest few
    in a core are `trusted` to be needed.
    """

    better: Callable[[Assignment], list[int] | None] = lambda _: None
    places: Mapping[int, int] = {}
    trusted: int = 0


NO_ADVICE = Advice()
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


class _Proof[ModelType]:
    """An attempt to prove that a model is the best. It makes all soft literals true but the `falsified` ones.

    A core with just one of those wastes no weight, since the model meets its relaxation. Relaxations wait while other
    cores remain, which keeps cores small.
    """

    def __init__(
        self, search: Search[ModelType], soft: _SoftLiterals, best: Assignment, assumed: Sequence[int], advice: Advice
    ) -> None:
        self.search, self.soft, self.assumed, self.advice = search, soft, assumed, advice
        self.falsified = dict.fromkeys(literal for literal, _ in soft.weights.most_common() if not best[literal])
        self.better: list[int] | None = None  # it describes a model that refutes the attempt

    def reuse(self, cores: Iterable[list[int]]) -> None:
        """Relax those cores of earlier attempts that waste no weight."""
        for core in cores:
            if all(map(self.soft.weights.get, core)) and sum(literal in self.falsified for literal in core) == 1:
                self.soft.relax(core)

    def cores(self) -> Iterator[list[int]]:
        """Relax cores until the lower bound is the optimum, or the advice has a `better` model."""
        while self.falsified:
            for literal in list(self.falsified):
                self.search.budget.report(f"proving the best fit: {len(self.falsified):,} to go")
                yield from self._exhaust(literal)
                if self.better is not None:
                    return
            self.soft.add_postponed(self.search)

    def _exhaust(self, literal: int) -> Iterator[list[int]]:
        """Relax the cores in which this literal is the only falsified one, trying the heaviest soft literals first.

        That settles it if it has no weight left, or if a model makes it true as well as all that are not falsified.
        """
        search, weights, falsified = self.search, self.soft.weights, self.falsified
        level = weights[literal]
        while literal in weights:
            kept = self._nearest_first(literal, (k for k, w in weights.items() if w >= level and k not in falsified))
            if (model := search.find(*self.assumed, literal, *kept)) is None:
                blamed, trusted = [other for other in kept if other in search.core], self.advice.trusted
                core = [literal, *blamed[:trusted]]
                core += shrunk_core(search, [*self.assumed, *core], blamed[trusted:])
                self.soft.relax(core)
                yield core
                level = min(level, weights[literal])
            elif (better := self.advice.better(model)) is not None:
                self.better = better
                return
            elif len(kept) < sum(other not in falsified for other in weights):
                level //= 2
            elif self.soft.postponed:
                return
            else:
                break
        del falsified[literal]

    def _nearest_first(self, literal: int, others: Iterable[int]) -> list[int]:
        """A solver blames the first assumptions that conflict, so this order makes cores small."""
        heaviest_first = sorted(others, key=self.soft.weights.__getitem__)[::-1]
        if (here := (places := self.advice.places).get(literal)) is None:
            return heaviest_first
        return sorted(heaviest_first, key=lambda other: (places[other] ^ here).bit_count() if other in places else inf)


def minimise[ModelType](
    search: Search[ModelType],
    costs: Iterable[tuple[int, int]],
    *assumed: int,
    start: Iterable[int] = (),
    advice: Advice = NO_ADVICE,
) -> Optimum | None:
    """The least total weight of true literals, or None if there is no model. `start` may describe a good model."""
    costs, start = list(costs), list(start)
    cores: list[list[int]] = []
    while best := search.find(*assumed, *start) or (search.find(*assumed) if start else None):
        proof = _Proof(search, soft := _SoftLiterals(costs), best, assumed, advice)
        proof.reuse(cores)
        cores += proof.cores()
        if proof.better is None:
            return Optimum(soft.lower_bound, search.circuit.all([*assumed, *soft.weights]))
        start = proof.better
    return None
