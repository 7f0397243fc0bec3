"""The search spaces for the models that fit a screen, each with a choice of targets; and which space serves when."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from causalsat.core.errors import confirm
from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.explaining import Choice, fits_with
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.spaces import (
    BASE,
    BoundedModels,
    FitSpace,
    MaximalModels,
    SlotModels,
    SubsetModels,
    canonical,
    decoded,
    labellings,
    relabelled,
)
from causalsat_encodings.boolean.bitsets import bitset_of, image, in_order
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment, constant
from causalsat_encodings.boolean.relations import at_most, spells, table
from causalsat_encodings.graphs.records import GraphCircuit
from causalsat_encodings.measurement.bounded import BoundedScreen
from causalsat_encodings.measurement.candidates import CandidateModel
from causalsat_encodings.measurement.circuit import ModelCircuit
from causalsat_encodings.measurement.graphs import GraphFamily
from causalsat_encodings.measurement.screens import ScreenCandidates

MANY_CANDIDATES = 200  # most of them are then sources that a model may have or lack, whatever else it has


class _Choosing(FitSpace):
    """Models that come with an intervention for each environment. Each is a class of its own."""

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        super().__init__(evidence, budget)
        self._choices: dict[MeasurementModel, Choice] = {}

    def _with(self, model: MeasurementModel, choice: Choice, nodes: Sequence[int]) -> ModelClass[MeasurementModel]:
        """The model, checked with a choice that calls its latents by these nodes."""
        bits = {node: 1 << h for h, node in enumerate(nodes)}
        choice = [made._replace(targets=image(bits, made.targets)) for made in choice]
        confirm(fits_with(choice, model, self.evidence, self.budget.check), "a model does not fit the evidence")
        self._choices.setdefault(model, choice)
        return ModelClass(model)

    def choice_of(self, model: MeasurementModel) -> Choice:
        return self._choices[model]

    @cached_property
    def _checker(self) -> Search[MeasurementModel]:
        return Search(self)

    def class_of(self, model: MeasurementModel) -> ModelClass[MeasurementModel]:
        """The solver chooses the targets, which then pass the direct check."""
        assignment = self._checker.find(self.stands_for(model))
        confirm(
            assignment and self.models_of(assignment).first == canonical(model), "a model does not fit the evidence"
        )
        return ModelClass(model)


class MaximalScreenModels(_Choosing, SubsetModels):
    """The maximal models with distinct children, with any number of latents."""

    is_loose = True
    _candidates: ScreenCandidates

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        super().__init__(evidence, budget)
        assumptions, properties = evidence.assumptions, evidence.assumptions.properties
        complete, nested = assumptions.complete_targets, not properties.get("subset_condition")
        self._candidates = candidates = ScreenCandidates(
            self.circuit, evidence.outcomes, assumptions.screen, complete=complete, nested=nested
        )
        self._index = {subset: c for c, subset in enumerate(candidates.subsets)}
        self.constraints[BASE] = candidates.base()
        targets = (target for own in candidates.targets for target in own.values())
        self.preferred = [-literal for literal in (*candidates.chosen, *targets) if literal != TRUE]
        if assumptions.max_latents:
            self.constraints["max_latents"] = at_most(self.circuit, assumptions.max_latents, candidates.chosen)
        for name, value in properties.items():
            if name == "subset_condition":
                self.constraints[name] = candidates.has_nested_latents() * (-1 if value else 1)
            elif name in ("maximal", "visible_separations", "distinct_children"):
                self.constraints[name] = constant(value)
            else:
                self._assume(name, value)

    @cached_property
    def model(self) -> ModelCircuit:  # type: ignore[override]
        candidates = self._candidates
        return CandidateModel(
            candidates, GraphCircuit(self.circuit, table(enumerate(candidates.chosen)), candidates.edges)
        )

    def models_of(self, assignment: Assignment) -> ModelClass[MeasurementModel]:
        parents = self._candidates.latent_graph(assignment)
        rows, parent_sets = relabelled(self._candidates.subsets, parents, nodes := list(parents))
        model = MeasurementModel.from_bitsets(self.evidence.observed, rows, parent_sets)
        return self._with(model, self._candidates.choice(assignment), nodes)

    def stands_for(self, model: MeasurementModel) -> int:
        nodes, edges = [self._index[row] for row in model.rows], self._candidates.edges
        into = (
            spells(self.circuit, (edges.get((p, v), FALSE) for p in nodes), parents)
            for v, parents in zip(nodes, model.parent_sets)
        )
        return self.circuit.all([spells(self.circuit, self._candidates.chosen, bitset_of(nodes)), *into])

    def has_edge(self, cause: int, effect: int) -> int:
        return self._candidates.edges.get((self._index[cause], self._index[effect]), FALSE)

    def hits(self, e: int) -> Mapping[int, int]:
        return self._candidates.targets[e]

    def is_hard(self, e: int) -> int:
        return self._candidates.hard[e]


class BoundedScreenModels(_Choosing, SlotModels):
    """The models with at most so many latents, under any assumptions.

    A dependence's label is (environment, x, y), and a shift's is (environment, x).
    """

    def __init__(self, evidence: CliqueFamilies, budget: Budget, latents: int) -> None:
        super().__init__(evidence, budget)
        assumptions, properties = evidence.assumptions, evidence.assumptions.properties
        self._bounded = screen = BoundedScreen(self.circuit, latents, evidence.outcomes, assumptions.screen)
        self.model = screen.model
        self.constraints[BASE] = screen.base
        self.constraints.update([*screen.statements(evidence.graphs), *screen.shifts(evidence.outcomes)])
        if assumptions.complete_targets:
            is_visible = self._has(screen.witnessed, "visible_separations") if assumptions.is_visible else TRUE
            self.constraints["complete_targets"] = self.circuit.both(screen.is_complete, is_visible)
        for name, value in properties.items():
            self._assume(name, value)

    def models_of(self, assignment: Assignment) -> ModelClass[MeasurementModel]:
        model = decoded(self.model, assignment, self.evidence.observed)
        parents, order = min(labellings(model, rows := in_order(model.rows)))
        choice = [next(own.intervention for own in made if assignment[made[own]]) for made in self._bounded.source]
        return self._with(MeasurementModel.from_bitsets(model.observed, rows, parents), choice, order)

    def is_hard(self, e: int) -> int:
        return self.circuit.any(made for own, made in self._bounded.source[e].items() if own.intervention.hard)


def space_for(evidence: CliqueFamilies, budget: Budget) -> FitSpace:
    """The space of all models that fit, up to `max_latents` if that is given."""
    assumptions = evidence.assumptions
    if assumptions.latents_are_subsets:
        budget.report("finding the subsets that may be a latent's children")
        space = (MaximalScreenModels if assumptions.rest_on_a_choice else MaximalModels)(evidence, budget)
        space.is_loose |= len(space.possible_latents) > MANY_CANDIDATES
        budget.report(f"looking for a model, with {len(space.possible_latents):,} possible latents")
        return space
    bounds = [assumptions.max_latents] if assumptions.max_latents else []
    if assumptions.bound_is_implied:
        # Some world visibly separates any two latents, so no two lie in the same non-replaceable subset.
        bounds.append(len(GraphFamily(evidence.graphs, budget.check).non_replaceable_subsets))
    return (BoundedScreenModels if assumptions.rest_on_a_choice else BoundedModels)(evidence, budget, min(bounds))
