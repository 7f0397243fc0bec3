"""The cases of one size of a claim, and how they are searched: in turn, on workers, or from a checkpoint.

Each choice of the outermost nodes is a problem of its own, in which constants fold. No answer depends on who solved it.
"""

from collections.abc import Generator, Sequence
from functools import cached_property, partial
from itertools import product
from typing import cast

from causalsat.engine.budget import Budget
from causalsat.engine.execution import current_execution, kept, resumed, spread
from causalsat.engine.proofs import Lemmas, as_lemmas
from causalsat.engine.search import Search
from causalsat.prover.claim import Claim
from causalsat.prover.instances import Instance
from causalsat.prover.scopes import NODES_IN_A_CASE, Size
from causalsat.prover.spaces import Case, Counterexamples
from causalsat_encodings.logic import sorts

LEAST_NODES_FOR_CASES = 6
LEAST_NODES_FOR_INDUCTION = 10  # it pays for claims that are easy enough to get so far, and slows the others
LEAST_GATES_FOR_CUBES = 20_000
LEAST_WORKERS_FOR_CUBES = 3  # one has the whole search, and all cubes together are more than twice that work

Searching = tuple[Counterexamples, Search[Instance]]


def choices(claim: Claim, size: Size) -> list[Case]:
    """The cases into which a size is divided. Those with late nodes come first, since they take the longest."""
    nodes = size.nodes[0]
    fixed = min(len(claim.of_sort(sorts.NODE)), NODES_IN_A_CASE) if nodes >= LEAST_NODES_FOR_CASES else 0
    return list(product(reversed(range(nodes)), repeat=fixed))


def _has_model(search: Search[Instance], cube: Sequence[int] = ()) -> bool:
    """On many nodes, the backward edges are ruled out first, one by one: an induction along the order of the nodes."""
    space = cast(Counterexamples, search.space)
    for edge in space.backward_edges() if space.size.nodes[0] >= LEAST_NODES_FOR_INDUCTION and not cube else ():
        if search.find(edge) is not None:
            return True
        search.require(-edge)
    return search.find(*cube) is not None


class Cases:
    """The counterexamples of one size. Its cases share their gates, unless one of them may need lemmas."""

    def __init__(self, claim: Claim, size: Size, budget: Budget) -> None:
        self.claim, self.size, self.budget = claim, size, budget
        self._last: Counterexamples | None = None
        self._found: Searching | None = None

    @cached_property
    def _whole(self) -> Counterexamples:
        return Counterexamples(self.claim, self.size, (), self.budget)

    def _space(self, case: Case) -> Counterexamples:
        if not case:
            return self._whole
        if self._last is None or self._last.grounder.has_deferred:
            self._last = Counterexamples(self.claim, self.size, case, self.budget)
        else:
            self._last.take_up(case)
        return self._last

    def lemmas(self, case: Case) -> Lemmas | None:
        """Those that it takes to show that this case is empty, or None if it is not."""
        if (space := self._space(case)).is_plainly_empty():
            return ()
        if not _has_model(search := Search(space)):
            return tuple(search.lemmas)
        self._found = space, search
        return None

    def first(self) -> Searching | None:
        """A search of the first case that has a counterexample."""
        return next((self._found for case in choices(self.claim, self.size) if self.lemmas(case) is None), None)

    def whole(self) -> Searching:
        """A search of the whole size, which has a counterexample. It is the same however that was found out."""
        if not self._found or self._found[0].case:
            self.lemmas(())
        assert self._found
        return self._found

    def refutations(self, *, is_long: bool) -> list[Lemmas | None] | None:
        """For each case its lemmas, or None if it was split into cubes. None instead if there is a counterexample.

        Workers are used once the run `is_long`, or if it has a checkpoint, from which a long run resumes at once.
        """
        every, found = choices(self.claim, self.size), dict[int, Lemmas | None]()
        if every == [()] and (depth := self._depth_of_cubes()):
            from causalsat.engine.cubes import is_empty

            return [None] if is_empty(self._whole, depth, _has_model) else None

        def run(left: list[int]) -> Generator[tuple[int, Lemmas | None]]:
            workers, checkpoint, _ = current_execution()
            if workers and len(left) > 1 and (is_long or checkpoint):
                task = partial(_on_worker, repr((self.claim, self.size)), self.claim, self.size)
                return spread(task, [every[k] for k in left], self.budget)
            return ((position, self.lemmas(every[k])) for position, k in enumerate(left))

        for k, lemmas in resumed((self.claim, self.size), len(every), run, self.budget):
            if lemmas is None:
                return None
            found[k] = as_lemmas(lemmas)
        return [found[k] for k in range(len(every))]

    def _depth_of_cubes(self) -> int:
        """One solver is the fastest on few cores, so a search is split only for a checkpoint or for many workers."""
        workers, checkpoint, may_split = current_execution()
        if not may_split or not (checkpoint or (workers and workers.at_most >= LEAST_WORKERS_FOR_CUBES)):
            return 0
        gates = len(self._whole.circuit.operands)
        return max(5, gates.bit_length() - 10) if gates >= LEAST_GATES_FOR_CUBES else 0


def _on_worker(name: str, claim: Claim, size: Size, case: Case, budget: Budget) -> Lemmas | None:
    with kept(name, partial(Cases, claim, size, budget)) as cases:
        return cases.lemmas(case)
