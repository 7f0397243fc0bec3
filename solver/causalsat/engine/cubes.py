"""Cube and conquer. A cube fixes a few literals of a space, and the cubes together hold each class of models once.

The cubes depend on the space alone, and results are put in a fixed order, so no answer depends on who solved which.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial

from causalsat.engine.budget import Budget
from causalsat.engine.execution import current_execution, kept, resumed
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass, Recipe, Space
from causalsat_encodings.boolean.bitsets import bitset_of

type Conquest[ModelType, Result] = Callable[[Search[ModelType], list[int]], Result]  # a query on one cube


def _signed(literals: list[int], bitset: int) -> list[int]:
    return [literal if bitset >> i & 1 else -literal for i, literal in enumerate(literals)]


class _Conqueror[ModelType]:
    """A solver of cubes. It keeps what it has learnt from one cube to the next, until old cubes weigh it down."""

    def __init__(self, recipe: Recipe, budget: Budget, search: Search[ModelType] | None = None) -> None:
        self._recipe, self._budget, self._search = recipe, budget, search
        self._most_gates = self._allowance()

    def _allowance(self) -> int:
        return 2 * len(self._search.circuit.operands) + 500 if self._search else 0

    def __call__[Result](self, conquer: Conquest[ModelType, Result], places: list[int], cube: int) -> Result:
        if not self._search or len(self._search.circuit.operands) > self._most_gates:
            make, arguments = self._recipe
            self._search = Search(make(*arguments, self._budget))
            self._most_gates = self._allowance()
        return conquer(self._search, _signed([self._search.space.identity[place] for place in places], cube))


def _on_worker[ModelType, Result](
    job: tuple[str, Recipe, Conquest[ModelType, Result], list[int], int], budget: Budget
) -> Result:
    name, recipe, conquer, places, cube = job
    with kept(name, partial(_Conqueror[ModelType], recipe, budget)) as conqueror:
        return conqueror(conquer, places, cube)


def _raced[Result](ended: Generator[tuple[int, Result]], cubes: int) -> Generator[tuple[int, Result]]:
    """The results of the cubes, given those of the whole space and then of each cube. The whole speaks for all."""
    left = set(range(cubes))
    with closing(ended):
        while left:
            position, result = next(ended)
            decided = {position - 1} if position else set(left)
            left -= decided
            yield from ((cube, result) for cube in decided)


def results[ModelType, Result](
    space: Space[ModelType],
    search: Search[ModelType] | None,
    conquer: Conquest[ModelType, Result],
    places: list[int],
    *,
    races: bool = False,
) -> Iterator[Result]:
    """The result of a query on each cube, from the checkpoint, the workers or this process.

    The cubes fix the literals at these places in the space's identity. If the whole space `races` them, it has the
    first worker.
    """
    from causalsat.engine.checkpoint import digest

    assert space.recipe
    recipe, (workers, checkpoint, _) = space.recipe, current_execution()
    name = digest(recipe[1] if checkpoint or workers else None)

    def conquered(cubes: list[int]) -> Generator[tuple[int, Result]]:
        if workers:
            jobs = [(name, recipe, conquer, places, cube) for cube in cubes]
            if races:
                return _raced(
                    workers.results(_on_worker, [(name, recipe, conquer, [], 0), *jobs], space.budget), len(jobs)
                )
            return workers.results(_on_worker, jobs, space.budget)
        conqueror = _Conqueror(recipe, space.budget, search or Search(space))
        return ((i, conqueror(conquer, places, cube)) for i, cube in enumerate(cubes))

    work = name, conquer.__name__, places, len(space.identity)
    return (result for _, result in resumed(work, 1 << len(places), conquered, space.budget))


def _identities[ModelType](search: Search[ModelType], cube: list[int]) -> list[list[int]]:
    identity = search.space.identity
    return [
        [i for i, literal in enumerate(identity) if assignment[literal]] for assignment, _ in search.assignments(*cube)
    ]


def is_empty[ModelType](space: Space[ModelType], depth: int, has_model: Conquest[ModelType, bool]) -> bool:
    """Whether the space has no model, decided by cubes on the first `depth` literals of its identity.

    Cubes lose what one solver would have learnt, so where there are workers, one of them searches the whole space.
    """
    return not any(results(space, None, has_model, list(range(min(depth, len(space.identity)))), races=True))


def every_class[ModelType](search: Search[ModelType], places: list[int]) -> Iterator[ModelClass[ModelType]]:
    """The classes of models in all the cubes. Each is found again here, and so passes the direct check here."""
    for identity in sorted(
        identity for found in results(search.space, search, _identities, places) for identity in found
    ):
        yield next(search.classes(*_signed(search.space.identity, bitset_of(identity))))
