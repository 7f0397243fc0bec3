"""How many models there are, and the first few."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from causalsat.core.names import plural
from causalsat.engine.budget import Budget, UndecidedError
from causalsat.engine.execution import current_execution
from causalsat.engine.proofs import Trace
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass
from causalsat_encodings.boolean.bitsets import members

Verdict = Literal["unique", "ambiguous", "inconsistent", "unknown"]
FIRST_FEW = 11
BEFORE_SPLITTING = 300
DEPTH = 7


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
    _is_split: bool = False

    def fill(self, search: Search[ModelType], *, count: bool, meanwhile: Callable[[], None] = lambda: None) -> None:
        """List up to the limit: one model from each class first, then their other members.

        `meanwhile` runs as soon as the verdict is known, because a full list or count may take far longer.
        """
        classes = search.classes()
        with search.budget.guard(), suppress(UndecidedError):
            self._gather(islice(classes, FIRST_FEW), search.budget)
            self.exhausted = len(self.classes) < FIRST_FEW
            meanwhile()
            wanted = None if count or self.limit is None else max(self.limit + 1, FIRST_FEW)
            if wanted is None and search.space.recipe and current_execution().may_split:
                self._gather(
                    islice(classes, max(BEFORE_SPLITTING, (self.limit or 0) + 1) - len(self.classes)), search.budget
                )
                if len(self.classes) >= BEFORE_SPLITTING:
                    self._finish_by_cubes(search)
                self.exhausted = True
            else:
                self._gather(islice(classes, wanted and wanted - len(self.classes)), search.budget)
                self.exhausted = len(self.classes) != wanted
            if self.exhausted and not self._is_split:
                self.trace = Trace((tuple(search.lemmas),), tuple(found.first for found in self.classes))
            others = ((listed, other) for listed, found in zip(self.listed, self.classes) for other in found.others())
            for listed, other in search.budget.take(others, self.limit and self.limit - len(self.listed)):
                listed.append(other)

    def _finish_by_cubes(self, search: Search[ModelType]) -> None:
        """Finish the list or the count by cubes, on the literals that divide the classes so far most evenly."""
        from causalsat.engine import cubes

        self._is_split, space = True, search.space
        sample = [space.identity_of(found.first) for found in self.classes[:BEFORE_SPLITTING]]
        tally = Counter(place for identity in sample for place in members(identity))
        places = sorted(sorted(tally, key=lambda place: (abs(2 * tally[place] - len(sample)), place))[:DEPTH])
        if self.limit is None:
            known = {space.identity_of(found.first) for found in self.classes}
            self._gather(
                (found for found in cubes.every_class(search, places) if space.identity_of(found.first) not in known),
                search.budget,
            )
            return
        classes = models = 0
        for more_classes, more_models in cubes.tallies(search, places):
            classes, models = classes + more_classes, models + more_models
            self.number_of_classes, self.at_least = max(self.number_of_classes, classes), max(self.at_least, models)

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
