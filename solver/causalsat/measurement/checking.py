"""`check` on a measurement model: its properties, and the subsets that decide whether it can be identified."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import inf

from causalsat.core.errors import confirm
from causalsat.core.names import Edge, Names
from causalsat.core.reportable import Reportable
from causalsat.dag.isolated import isolated_edges
from causalsat.engine.budget import Budget
from causalsat.engine.listing import Listing
from causalsat.engine.optimum import minimise
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass, Reason, Space
from causalsat.measurement.design import LatentDesign
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.properties import WITNESSES, Inspection, PropertyWitness, is_complete, maximal_completion
from causalsat_encodings.boolean.bitsets import in_order
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment
from causalsat_encodings.measurement.collections import CollectionCircuit
from causalsat_encodings.measurement.graphs import GraphFamily

Subsets = tuple[Names, ...]
EFFORT, PER_CHECK, PER_SUBSET = 40_000_000, 2_000, 1_000


@dataclass(frozen=True)
class MeasurementCheck(Reportable):
    """The answer of `check` on a measurement model. What a limit cut off is None, or absent from `properties`.

    `fracturing_collection` is a complete collection with no member that contains any of the fractured subsets.
    Without a `design`, the interventions are a hard one on each latent.
    """

    model: MeasurementModel
    isolated_edges: tuple[Edge, ...]
    properties: Mapping[str, bool] = field(default_factory=dict)
    witnesses: Mapping[str, PropertyWitness] = field(default_factory=dict)
    maximal_completion: MeasurementModel | None = None
    maximal_valid_subsets: Subsets | None = None
    replaceable_subsets: Subsets | None = None
    imaginary_subsets: Subsets | None = None
    fractured_subsets: Subsets | None = None
    fracturing_collection: Subsets | None = None
    smallest_complete_collections: tuple[Subsets, ...] | None = None
    listed_all_collections: bool = False
    stopped: str | None = None
    design: LatentDesign | None = None


class CompleteCollections(Space[tuple[int, ...]]):
    def __init__(self, family: GraphFamily, subsets: list[int], budget: Budget) -> None:
        super().__init__(budget)
        self.collection = CollectionCircuit(self.circuit, family, subsets, family.indispensable_subsets())
        self.preferred = [-chosen for chosen in self.collection.chosen if chosen != TRUE]

    def broken_lemmas(self, assignment: Assignment) -> list[tuple[int, int, int]]:
        return self.collection.uncovered(assignment.bitset(self.collection.chosen))

    def lemma(self, reason: Reason) -> int:
        return self.collection.covers(*reason)

    def choices(self) -> Iterator[tuple[int, int]]:
        return zip(self.collection.subsets, self.collection.chosen)

    def models_of(self, assignment: Assignment) -> ModelClass[tuple[int, ...]]:
        collection = tuple(subset for subset, chosen in self.choices() if assignment[chosen])
        confirm(is_complete(collection, self.collection.family), "a collection is not complete")
        return ModelClass(collection)

    def stands_for(self, model: tuple[int, ...]) -> int:
        return self.circuit.all(chosen if subset in model else -chosen for subset, chosen in self.choices())


def smallest_complete_collections(
    family: GraphFamily, subsets: list[int], start: Collection[int], budget: Budget, limit: int | None, effort: float
) -> Listing[tuple[int, ...]]:
    """As many as the effort allows, which may be none. The search goes down from `start`, a complete collection."""
    listing: Listing[tuple[int, ...]] = Listing(limit)
    budget.report("looking for the smallest complete collections")
    with budget.effort(effort, PER_CHECK):
        budget.spend(PER_SUBSET * len(subsets))
        search = Search(space := CompleteCollections(family, subsets, budget))
        optional = {subset: chosen for subset, chosen in space.choices() if chosen != TRUE}
        left_out = (-chosen for subset, chosen in optional.items() if subset not in start)
        smallest = minimise(search, ((chosen, 1) for chosen in optional.values()), start=left_out)
        search.require(smallest.attained if smallest else FALSE)
        listing.fill(search, count=False)
    return listing


def check(
    model: MeasurementModel, budget: Budget, *, limit: int | None, design: LatentDesign | None = None
) -> MeasurementCheck:
    """The smallest complete collections get a limited effort, unless there is no `limit` on their number."""
    result = MeasurementCheck(model, isolated_edges(model.graph), design=design)
    with budget.guard():
        worlds = list(design.worlds(model, budget.check).values()) if design else None
        seen = Inspection(model, worlds, budget.check)
        for name in WITNESSES:
            budget.report(f"checking {name}")
            witness = seen.witness(name)
            result = replace(
                result,
                properties={**result.properties, name: (witness is not None) == name.startswith("has_")},
                witnesses={**result.witnesses, name: witness} if witness else result.witnesses,
            )
        result = replace(result, maximal_completion=maximal_completion(seen))

        budget.report("listing the maximal valid subsets")
        family = seen.family
        subsets, tops = family.maximal_valid_subsets(), set(family.non_replaceable_subsets)
        finest = in_order(set(family.closures))
        confirm(is_complete(finest, family), "a collection is not complete")
        result = replace(
            result,
            maximal_valid_subsets=tuple(map(seen.named, subsets)),
            replaceable_subsets=tuple(seen.named(subset) for subset in subsets if subset not in tops),
            imaginary_subsets=tuple(map(seen.named, filter(seen.is_imaginary, subsets))),
            fractured_subsets=tuple(map(seen.named, filter(seen.is_fractured, subsets))),
            fracturing_collection=tuple(map(seen.named, finest)),
        )

        start = result.maximal_completion.rows if result.maximal_completion else finest
        effort = inf if limit is None else EFFORT
        if (smallest := smallest_complete_collections(family, subsets, start, budget, limit, effort)).at_least:
            found = tuple(tuple(map(seen.named, collection)) for collection in sorted(smallest.models))
            result = replace(result, smallest_complete_collections=found, listed_all_collections=smallest.listed_all)
    return replace(result, stopped=budget.stopped)
