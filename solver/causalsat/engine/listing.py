"""How many models there are, the first few, what share of them has each fact, and uniform samples."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, islice
from random import Random
from typing import Literal, NamedTuple

from causalsat.core.errors import confirm
from causalsat.core.names import plural
from causalsat.engine.budget import Budget, UndecidedError, ticking
from causalsat.engine.execution import current_execution
from causalsat.engine.proofs import Trace
from causalsat.engine.search import Search
from causalsat.engine.space import Countable, Fact, ModelClass, Space
from causalsat_encodings.boolean.bitsets import members

Verdict = Literal["unique", "ambiguous", "inconsistent", "unknown"]
FIRST_FEW = 11
BEFORE_SPLITTING = 300
DEPTH = 7
# After so many classes, a decision diagram of so many nodes is tried. Either way may be far quicker than the other.
ATTEMPTS: tuple[tuple[int, int], ...] = ((32, 1 << 21), (1000, 1 << 24))


class Census(NamedTuple):
    """What a count is to come with: the share of each fact, and so many uniform samples."""

    samples: int = 0
    seed: int = 0
    countable: Countable | None = None


def _tally[ModelType](space: Space[ModelType], classes: Iterable[ModelClass[ModelType]]) -> Counter[Fact]:
    """How many models have each fact."""
    having: Counter[Fact] = Counter()
    for found in ticking(classes, space.budget.check):
        having.update(space.tally(found))
    return having


def _census_of_cube[ModelType](search: Search[ModelType], cube: list[int]) -> tuple[int, int, list[tuple[Fact, int]]]:
    classes = list(search.classes(*cube))
    return len(classes), sum(found.size for found in classes), sorted(_tally(search.space, classes).items())


@dataclass
class Listing[ModelType]:
    """The models found so far, and their count. It is true at every moment, so it can be reported after any stop."""

    limit: int | None
    classes: list[ModelClass[ModelType]] = field(default_factory=list)
    listed: list[list[ModelType]] = field(default_factory=list)  # by class
    number_of_classes: int = 0
    at_least: int = 0
    exhausted: bool = False
    trace: Trace | None = None
    shares: dict[Fact, Fraction] | None = None  # a fact that no model has may be left out
    samples: list[ModelType] = field(default_factory=list)
    _is_unbroken: bool = True  # whether all the work was one search, as a certificate needs

    def fill(
        self,
        search: Search[ModelType],
        *,
        count: bool,
        census: Census | None = None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        """List up to the limit: one model from each class first, then their other members.

        `meanwhile` runs as soon as the verdict is known, because a full list or count may take far longer.
        """
        classes, budget = search.classes(), search.budget
        with budget.guard(), suppress(UndecidedError):
            self._list(classes, FIRST_FEW, budget)
            meanwhile()
            self._list(classes, (self.limit or 0) + 1, budget)
            if count and census and self.limit is not None and current_execution().may_split:
                self._count_by_diagrams(search, classes, census)
            if (count or self.limit is None) and search.space.recipe and current_execution().may_split:
                self._list(classes, BEFORE_SPLITTING, budget)
                if not self.exhausted:
                    self._finish_by_cubes(search, keep=self.limit is None or bool(census and census.samples))
            elif count or self.limit is None:
                self._list(classes, None, budget)
            if self.exhausted and self._is_unbroken:
                self.trace = Trace((tuple(search.lemmas),), tuple(found.first for found in self.classes))
            others = ((listed, other) for listed, found in zip(self.listed, self.classes) for other in found.others())
            for listed, other in budget.take(others, self.limit and self.limit - len(self.listed)):
                listed.append(other)
            if count and census and self.shares is None and self.classes:
                self._take_census(search.space, census)

    def _list(self, classes: Iterator[ModelClass[ModelType]], wanted: int | None, budget: Budget) -> None:
        """Go on until there are so many classes, or all."""
        if not self.exhausted and (wanted is None or len(self.classes) < wanted):
            self._gather(islice(classes, wanted and wanted - len(self.classes)), budget)
            self.exhausted = len(self.classes) != wanted

    def _count_by_diagrams(
        self, search: Search[ModelType], classes: Iterator[ModelClass[ModelType]], census: Census
    ) -> None:
        for wanted, effort in ATTEMPTS if census.countable else ():
            self._list(classes, wanted, search.budget)
            if self.exhausted or not census.countable:
                return
            from causalsat.engine.counting import counts

            if found := counts(search, census.countable, census.samples, census.seed, effort):
                confirm(found.models >= self.at_least, "fewer models were counted than were listed")
                self.at_least, self.number_of_classes = found.models, found.classes
                self.shares, self.exhausted, self._is_unbroken = found.shares, True, False
                self.samples.extend(found.samples)

    def _finish_by_cubes(self, search: Search[ModelType], *, keep: bool) -> None:
        """Finish by cubes, on the literals that divide the classes so far most evenly. It may `keep` every class."""
        from causalsat.engine import cubes

        self._is_unbroken, space = False, search.space
        sample = [space.identity_of(found.first) for found in self.classes[:BEFORE_SPLITTING]]
        tally = Counter(place for identity in sample for place in members(identity))
        places = sorted(sorted(tally, key=lambda place: (abs(2 * tally[place] - len(sample)), place))[:DEPTH])
        if keep:
            known = {space.identity_of(found.first) for found in self.classes}
            self._gather(
                (found for found in cubes.every_class(search, places) if space.identity_of(found.first) not in known),
                search.budget,
            )
        else:
            classes = models = 0
            having: Counter[Fact] = Counter()
            for more_classes, more_models, facts in cubes.results(space, search, _census_of_cube, places):
                classes, models = classes + more_classes, models + more_models
                self.number_of_classes, self.at_least = max(self.number_of_classes, classes), max(self.at_least, models)
                having.update({tuple(fact): number for fact, number in facts})  # a checkpoint gives lists
            self.shares = {fact: Fraction(number, models) for fact, number in having.items()}
        self.exhausted = True

    def _take_census(self, space: Space[ModelType], census: Census) -> None:
        """The shares and the samples, from a list of all the classes."""
        self.shares = {fact: Fraction(number, self.at_least) for fact, number in _tally(space, self.classes).items()}
        rng, ends = Random(census.seed), list(accumulate(found.size for found in self.classes))
        for _ in ticking(range(census.samples), space.budget.check):
            self.samples.append(space.draw(self.classes[bisect(ends, rng.randrange(self.at_least))], rng))

    def share(self, fact: Fact) -> Fraction | None:
        """That of the models that have the fact, if a census was finished."""
        return None if self.shares is None else self.shares.get(fact, Fraction(0))

    def _gather(self, classes: Iterable[ModelClass[ModelType]], budget: Budget) -> None:
        for found in classes:
            self.classes.append(found)
            self.number_of_classes += 1
            self.at_least += found.size
            if self.limit is None or len(self.listed) < self.limit:
                self.listed.append([found.first])
            budget.report(f"{plural(self.at_least, 'model')} so far")

    @property
    def models(self) -> tuple[ModelType, ...]:
        return tuple(model for members in self.listed for model in members)

    @property
    def count(self) -> int | None:
        return self.at_least if self.exhausted else None

    @property
    def listed_all(self) -> bool:
        return sum(map(len, self.listed)) == self.count

    @property
    def verdict(self) -> Verdict:
        if self.at_least > 1:
            return "ambiguous"
        if not self.exhausted:
            return "unknown"
        return "unique" if self.at_least else "inconsistent"
