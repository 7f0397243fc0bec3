"""The search spaces for the models that fit clique families in the paper's setting, and their direct check."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, permutations, product
from random import Random

from causalsat.core.errors import confirm
from causalsat.dag.isolated import isolated_class, isolated_class_size, isolated_samples, source_trees
from causalsat.engine.budget import Budget
from causalsat.engine.quantifiers import WITNESS, FormulaSpace
from causalsat.engine.space import Fact, ModelClass, Reason
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.explaining import Choice
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.properties import Inspection
from causalsat.measurement.worlds import ConcreteWorld, worlds_of
from causalsat_encodings.boolean.bitsets import bitset_of, in_order, members
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment, Tick
from causalsat_encodings.boolean.relations import at_most, disjunctions, spells
from causalsat_encodings.logic.binders import new_variable
from causalsat_encodings.logic.sorts import MODEL
from causalsat_encodings.measurement.bounded import BoundedModel, Slots
from causalsat_encodings.measurement.candidates import CandidateModel, Candidates
from causalsat_encodings.measurement.circuit import ModelCircuit
from causalsat_encodings.measurement.definitions import PROPERTIES
from causalsat_encodings.measurement.graphs import GraphFamily
from causalsat_encodings.measurement.language import SymbolicModel
from causalsat_encodings.measurement.screens import ScreenCandidates

BASE = "base"
_MODEL = new_variable("m", MODEL)


def _usable_worlds(model: MeasurementModel, evidence: CliqueFamilies, tick: Tick) -> list[ConcreteWorld]:
    assumptions, graphs, worlds = evidence.assumptions, set(evidence.graphs), worlds_of(model, tick)
    if not assumptions.complete_targets:
        worlds = [world for world in worlds if world.graph in graphs]
        if assumptions.properties.get("visible_separations"):
            worlds = [world for world in worlds if Inspection(model, [world]).holds("visible_separations")]
    return worlds


def fits(model: MeasurementModel, evidence: CliqueFamilies, tick: Tick = lambda: None) -> bool:
    """The direct check in the paper's setting: the model gives exactly these graphs, and meets the assumptions."""
    assumptions, graphs = evidence.assumptions, set(evidence.graphs)
    properties, worlds = assumptions.properties, _usable_worlds(model, evidence, tick)
    if properties.get("maximal") and properties.get("visible_separations"):
        del properties["visible_separations"]  # it is part of being maximal
    seen = Inspection(model, worlds, tick)
    return (
        model.observed == evidence.observed
        and all(model.rows)
        and len(model.latents) <= (assumptions.max_latents or len(model.latents))
        and {world.graph for world in worlds} == graphs
        and all(seen.holds(name) == value for name, value in properties.items())
    )


def relabelled(
    rows: Sequence[int], parents: Sequence[int] | Mapping[int, int], order: Sequence[int]
) -> tuple[list[int], list[int]]:
    position = {h: i for i, h in enumerate(order)}
    return [rows[h] for h in order], [bitset_of(position[u] for u in members(parents[h])) for h in order]


def labellings(model: MeasurementModel, rows: Sequence[int]) -> Iterator[tuple[list[int], list[int]]]:
    """Each order of the model's latents that lists their children as `rows` does, after the parent sets in it."""
    ties = ([h for h, children in enumerate(model.rows) if children == row] for row, _ in groupby(rows))
    for groups in product(*map(permutations, ties)):
        yield relabelled(model.rows, model.parent_sets, order := list(chain(*groups)))[1], order


def canonical(model: MeasurementModel) -> MeasurementModel:
    """The one model that stands for all that differ from this one only in the names of their latents."""
    rows = in_order(model.rows)
    return MeasurementModel.from_bitsets(model.observed, rows, min(labellings(model, rows))[0])


def facts_of(model: MeasurementModel) -> set[Fact]:
    """The children of each latent, and those of the two ends of each edge."""
    rows = dict(zip(model.latents, model.rows))
    return {*((row,) for row in model.rows), *((rows[u], rows[v]) for u, v in model.latent_edges)}


class FitSpace(FormulaSpace[MeasurementModel]):
    """Models that fit some evidence. A latent is known by its children. An assumption's label is its name."""

    model: ModelCircuit

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        super().__init__(budget)
        self.evidence = evidence

    def _has(self, model: ModelCircuit, name: str, value: bool = True) -> int:
        formula = PROPERTIES[name](SymbolicModel(_MODEL))
        return (formula if value else ~formula).expression.literal(self.grounder, {_MODEL: model})

    def _assume(self, name: str, value: bool) -> None:
        self.constraints[name] = self._has(self.model, name, value)

    def _checked(self, model: MeasurementModel) -> MeasurementModel:
        confirm(fits(model, self.evidence, self.budget.check), "a model does not fit the evidence")
        return model

    @property
    def possible_latents(self) -> Sequence[int]:
        """Children that some latent may have, as far as they can be listed beforehand."""
        return ()

    def places(self, children: int) -> dict[int, int]:
        """The nodes of `model` that may be a latent with these children, each with the literal that it is."""
        raise NotImplementedError

    def hits(self, e: int) -> Mapping[int, int]:
        """The nodes of `model` that environment e may have hit, each with the literal that it did.

        One that would change nothing in what was seen may be left out.
        """
        raise NotImplementedError

    def is_hard(self, e: int) -> int:
        return TRUE

    def choice_of(self, model: MeasurementModel) -> Choice:
        """An intervention for each environment with which a model of this space passed its direct check."""
        worlds = _usable_worlds(model, self.evidence, lambda: None)
        made = {world.graph: world.intervention for world in reversed(worlds)}
        return [made[graph] for graph in self.evidence.graphs]

    def tally(self, found: ModelClass[MeasurementModel]) -> Mapping[Fact, int]:
        return Counter(fact for model in found for fact in facts_of(model))

    def has_hit(self, e: int, children: int) -> int:
        hits = self.hits(e)
        return self.circuit.any(
            self.circuit.both(there, hits.get(h, FALSE)) for h, there in self.places(children).items()
        )

    def hits_at_most(self, e: int, number: int) -> int:
        """Environment e hit at most so many latents."""
        is_allowed = number >= self.evidence.assumptions.screen.max_targets
        return TRUE if is_allowed else at_most(self.circuit, number, self.hits(e).values())

    def has_latent(self, children: int) -> int:
        return self.circuit.any(self.places(children).values())

    def has_edge(self, cause: int, effect: int) -> int:
        return self.circuit.any(
            self.circuit.all([is_cause, is_effect, self.model.edge(u, v)])
            for u, is_cause in self.places(cause).items()
            for v, is_effect in self.places(effect).items()
        )


class SubsetModels(FitSpace):
    """Maximal models, whose latents are chosen among closed subsets. `_index` has the place of each subset."""

    _candidates: Candidates | ScreenCandidates
    _index: Mapping[int, int]

    @property
    def candidates(self) -> Candidates | ScreenCandidates:
        return self._candidates

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        yield from self._candidates.broken_lemmas(assignment) or super().broken_lemmas(assignment)

    def lemma(self, reason: Reason) -> int:
        return super().lemma(reason) if reason[0] == WITNESS else self._candidates.lemma(*reason)

    @property
    def possible_latents(self) -> Sequence[int]:
        return self._candidates.subsets

    def places(self, children: int) -> dict[int, int]:
        c = self._index[children]
        return {c: self._candidates.chosen[c]}


class MaximalModels(SubsetModels):
    """The maximal models, with any number of latents.

    The models with the same latents are exactly one isolated equivalence class. The edges follow from the targets. The
    pairs of latents that only one environment separates all hold its target, so the target is in doubt only where
    there is one such pair, an only parent and its child. Giving that environment to the parent moves the parent's own
    environment to its only parent in turn, and so on up to a source: that is a re-rooting.
    """

    _candidates: Candidates

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        super().__init__(evidence, budget)
        self._candidates = candidates = Candidates(self.circuit, GraphFamily(evidence.graphs, budget.check))
        self._index = {subset: c for c, subset in enumerate(candidates.subsets)}
        self.model = CandidateModel(candidates)
        self.recipe, self.identity = (MaximalModels, (evidence,)), list(candidates.chosen)
        self.constraints[BASE] = candidates.base()
        self.preferred = [-chosen for chosen in candidates.chosen if chosen != TRUE]
        if evidence.assumptions.max_latents:
            self.constraints["max_latents"] = at_most(self.circuit, evidence.assumptions.max_latents, candidates.chosen)
        for name, value in evidence.assumptions.properties.items():
            if name not in ("maximal", "visible_separations", "subset_condition", "distinct_children"):
                self._assume(name, value)
            elif not value:  # all four hold of every model here
                self.constraints[name] = FALSE

    def models_of(self, assignment: Assignment) -> ModelClass[MeasurementModel]:
        parents = self._candidates.latent_graph(assignment)
        rows, parent_sets = relabelled(self._candidates.subsets, parents, list(parents))
        return self.class_of(MeasurementModel.from_bitsets(self.evidence.observed, rows, parent_sets))

    def class_of(self, model: MeasurementModel) -> ModelClass[MeasurementModel]:
        def others() -> Iterator[MeasurementModel]:
            for graph in islice(isolated_class(model.graph), 1, None):
                yield self._checked(MeasurementModel(model.children, graph.edges))

        return ModelClass(self._checked(model), isolated_class_size(model.graph), others)

    def tally(self, found: ModelClass[MeasurementModel]) -> Mapping[Fact, int]:
        """Each node of a source's tree is its root equally often. An edge is turned if the root lies below it."""
        model, having = found.first, dict.fromkeys(facts_of(found.first), found.size)
        rows = dict(zip(model.latents, model.rows))
        for tree in source_trees(model.graph):
            below = dict.fromkeys(tree, 1)
            for child in reversed(tree[1:]):
                (parent,) = model.graph.parents[child]
                below[parent] += below[child]
                having[rows[child], rows[parent]] = turned = found.size // len(tree) * below[child]
                having[rows[parent], rows[child]] -= turned
        return having

    def draw(self, found: ModelClass[MeasurementModel], rng: Random) -> MeasurementModel:
        graph = next(isolated_samples(found.first.graph, rng))
        return self._checked(MeasurementModel(found.first.children, graph.edges))

    def stands_for(self, model: MeasurementModel) -> int:
        return spells(self.circuit, self.identity, self.identity_of(model))

    def identity_of(self, model: MeasurementModel) -> int:
        return bitset_of(self._index[row] for row in model.rows)

    def hits(self, e: int) -> Mapping[int, int]:
        return {c: targets[e] for c, targets in enumerate(self._candidates.targets) if e in targets}


class SlotModels(FitSpace):
    """Models with a slot for each latent, whose classes `_members` gives."""

    _bounded: Slots

    def _members(self, model: MeasurementModel) -> list[MeasurementModel]:
        return [model]

    def stands_for(self, model: MeasurementModel) -> int:
        rows = sorted(model.rows, reverse=True)
        return self.circuit.any(
            self._bounded.holds_exactly(rows, parents)
            for member in self._members(model)
            for parents, _ in labellings(member, rows)
        )

    def places(self, children: int) -> dict[int, int]:
        return {slot: spells(self.circuit, row, children) for slot, row in enumerate(self.model.rows)}

    def hits(self, e: int) -> Mapping[int, int]:
        source = self._bounded.source[e]
        return disjunctions(
            self.circuit, ((h, made) for own, made in source.items() for h in members(own.intervention.targets))
        )


class BoundedModels(SlotModels):
    """The models with at most so many latents, under any assumptions. A statement's label is (environment, x, y).

    With `spare`, there is one more environment, of which nothing is known.
    """

    def __init__(self, evidence: CliqueFamilies, budget: Budget, latents: int, *, spare: bool = False) -> None:
        super().__init__(evidence, budget)
        assumptions, environments = evidence.assumptions, len(evidence.environments) + spare
        self._bounded = BoundedModel(
            self.circuit, latents, len(evidence.observed), environments, complete=assumptions.complete_targets
        )
        self.model = self._bounded.model
        self.constraints[BASE] = self._bounded.base
        self.constraints.update(self._bounded.statements(evidence.graphs))
        for name, value in assumptions.properties.items():
            self._assume(name, value)

    def _members(self, model: MeasurementModel) -> list[MeasurementModel]:
        members = (MeasurementModel(model.children, graph.edges) for graph in isolated_class(model.graph))
        return list(dict.fromkeys(map(canonical, members)))

    def models_of(self, assignment: Assignment) -> ModelClass[MeasurementModel]:
        return self.class_of(decoded(self.model, assignment, self.evidence.observed))

    def class_of(self, model: MeasurementModel) -> ModelClass[MeasurementModel]:
        found = self._members(model)
        return ModelClass(self._checked(found[0]), len(found), lambda: map(self._checked, found[1:]))


def decoded(model: ModelCircuit, assignment: Assignment, observed: tuple[str, ...]) -> MeasurementModel:
    """The model that an assignment makes of the circuit, with these names for the observed variables that exist."""
    latents = [h for h, there in enumerate(model.present) if assignment[there]]
    variables = [x for x, there in enumerate(model.exists) if assignment[there]]
    rows = [assignment.bitset(model.rows[h][x] for x in variables) for h in latents]
    parents = [assignment.bitset(model.edge(u, v) for u in latents) for v in latents]
    return MeasurementModel.from_bitsets(observed, rows, parents)
