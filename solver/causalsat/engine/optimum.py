"""The models of least cost, by the core-guided algorithm OLL (Morgado, Dodaro and Marques-Silva, 2014)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from causalsat.engine.search import Search
from causalsat_encodings.relations import at_most


@dataclass(frozen=True)
class Optimum:
    """The least cost, and a literal that some extension of a model makes true exactly if the model has that cost."""

    cost: int
    attained: int


def minimise(search: Search[Any], costs: Iterable[tuple[int, int]], *assumed: int) -> Optimum | None:
    """The least total weight of true literals, or None if there is no model.

    Each core shows that one of its wishes must be given up. That is paid for at once, and replaced by the wish that no
    more than one is.
    """
    wishes: dict[int, int] = {}
    next_best: dict[int, tuple[list[int], int]] = {}

    def tolerate(failures: list[int], k: int, weight: int) -> None:
        if k < len(failures):
            wish = search.switch(at_most(search.circuit, k, failures))
            wishes[wish], next_best[wish] = weight, (failures, k + 1)

    for literal, weight in costs:
        if weight:
            wishes[-literal] = wishes.get(-literal, 0) + weight
    paid = 0
    while search.find(*assumed, *wishes) is None:
        core = [wish for wish in wishes if wish in search.core]
        if not core:
            return None
        weight = min(wishes[wish] for wish in core)
        paid += weight
        for wish in core:
            wishes[wish] -= weight
            if not wishes[wish]:
                del wishes[wish]
            if wish in next_best:
                tolerate(*next_best[wish], weight)
        tolerate([-wish for wish in core], 1, weight)
    return Optimum(paid, search.circuit.all([*assumed, *wishes]))
