"""The search spaces for the models that fit clique families, and the direct check on what they find."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby, islice, permutations, product

from causalsat.core.errors import confirm
from causalsat.dag.isolated import isolated_class, isolated_class_size
from causalsat.engine.budget import Budget
from causalsat.engine.quantifiers import WITNESS, FormulaSpace
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass, Reason
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.explaining import Choice, fits_with
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.properties import Inspection
from causalsat.measurement.worlds import ConcreteWorld, worlds_of
from causalsat_encodings.boolean.bitsets import bitset_of, image, in_order, members
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment, Tick, constant
from causalsat_encodings.boolean.relations import at_most, spells
from causalsat_encodings.logic.binders import new_variable
from causalsat_encodings.logic.sorts import MODEL
from causalsat_encodings.measurement.bounded import BoundedModel
from causalsat_encodings.measurement.candidates import CandidateModel, Candidates
from causalsat_encodings.measurement.circuit import ModelCircuit
from causalsat_encodings.measurement.definitions import PROPERTIES
from causalsat_encodings.measurement.graphs import GraphFamily
from causalsat_encodings.measurement.language import SymbolicModel
from causalsat_encodings.measurement.screens import Outcome, ScreenCandidates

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


def labellings(model: MeasurementModel, rows: Sequence[int]) -> Iterator[list[int]]:
    """The model's parent sets in each order of its latents that lists their children as `rows` does."""
    ties = ([h for h, children in enumerate(model.rows) if children == row] for row, _ in groupby(rows))
    for order in product(*map(permutations, ties)):
        yield relabelled(model.rows, model.parent_sets, list(chain(*order)))[1]


def canonical(model: MeasurementModel) -> MeasurementModel:
    """The one model that stands for all that differ from this one only in the names of their latents."""
    rows = in_order(model.rows)
    return MeasurementModel.from_bitsets(model.observed, rows, min(labellings(model, rows)))


class FitSpace(FormulaSpace[MeasurementModel]):
    """Models that fit some evidence. A latent is known by its children. An assumption's label is its name."""

    model: ModelCircuit

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        super().__init__(budget)
        self.evidence = evidence

    def _assume(self, name: str, value: bool) -> None:
        formula = PROPERTIES[name](SymbolicModel(_MODEL))
        self.constraints[name] = (formula if value else ~formula).expression.literal(
            self.grounder, {_MODEL: self.model}
        )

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

    def has_hit(self, e: int, children: int) -> int:
        hits = self.hits(e)
        return self.circuit.any(
            self.circuit.both(there, hits.get(h, FALSE)) for h, there in self.places(children).items()
        )

    def hits_only(self, e: int, latents: Iterable[int]) -> int:
        places = [self.places(children) for children in latents]
        return self.circuit.all(
            self.circuit.any([-hit, *(own.get(h, FALSE) for own in places)]) for h, hit in self.hits(e).items()
        )

    def has_latent(self, children: int) -> int:
        return self.circuit.any(self.places(children).values())

    def has_edge(self, cause: int, effect: int) -> int:
        return self.circuit.any(
            self.circuit.all([is_cause, is_effect, self.model.edge(u, v)])
            for u, is_cause in self.places(cause).items()
            for v, is_effect in self.places(effect).items()
        )


class MaximalModels(FitSpace):
    """The maximal models, with any number of latents.

    The models with the same latents are exactly one isolated equivalence class. The edges follow from the targets. The
    pairs of latents that only one environment separates all hold its target, so the target is in doubt only where
    there is one such pair, an only parent and its child. Giving that environment to the parent moves the parent's own
    environment to its only parent in turn, and so on up to a source: that is a re-rooting.
    """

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

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        yield from self._candidates.broken_lemmas(assignment) or super().broken_lemmas(assignment)

    def lemma(self, reason: Reason) -> int:
        return super().lemma(reason) if reason[0] == WITNESS else self._candidates.lemma(*reason)

    def models_of(self, assignment: Assignment) -> ModelClass[MeasurementModel]:
        parents = self._candidates.latent_graph(assignment)
        rows, parent_sets = relabelled(self._candidates.subsets, parents, list(parents))
        return self.class_of(MeasurementModel.from_bitsets(self.evidence.observed, rows, parent_sets))

    def class_of(self, model: MeasurementModel) -> ModelClass[MeasurementModel]:
        def others() -> Iterator[MeasurementModel]:
            for graph in islice(isolated_class(model.graph), 1, None):
                yield self._checked(MeasurementModel(model.children, graph.edges))

        return ModelClass(self._checked(model), isolated_class_size(model.graph), others)

    def stands_for(self, model: MeasurementModel) -> int:
        return spells(self.circuit, self.identity, self.identity_of(model))

    def identity_of(self, model: MeasurementModel) -> int:
        return bitset_of(self._index[row] for row in model.rows)

    @property
    def possible_latents(self) -> Sequence[int]:
        return self._candidates.subsets

    def places(self, children: int) -> dict[int, int]:
        c = self._index[children]
        return {c: self._candidates.chosen[c]}

    def hits(self, e: int) -> Mapping[int, int]:
        return {c: targets[e] for c, targets in enumerate(self._candidates.targets) if e in targets}


class ScreenModels(FitSpace):
    """The maximal models with distinct children, with any number of latents, under any interventions."""

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        super().__init__(evidence, budget)
        assumptions, properties = evidence.assumptions, evidence.assumptions.properties
        outcomes = [Outcome(own.graph, own.shifted, own.control) for own in evidence.environments]
        nested = not properties.get("subset_condition")
        self._candidates = candidates = ScreenCandidates(
            self.circuit, outcomes, assumptions.screen, complete=assumptions.complete_targets, nested=nested
        )
        self._index = {subset: c for c, subset in enumerate(candidates.subsets)}
        self._choices: dict[MeasurementModel, Choice] = {}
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

    def broken_lemmas(self, assignment: Assignment) -> Iterator[Reason]:
        yield from self._candidates.broken_lemmas(assignment) or super().broken_lemmas(assignment)

    def lemma(self, reason: Reason) -> int:
        return super().lemma(reason) if reason[0] == WITNESS else self._candidates.lemma(*reason)

    def models_of(self, assignment: Assignment) -> ModelClass[MeasurementModel]:
        parents = self._candidates.latent_graph(assignment)
        rows, parent_sets = relabelled(self._candidates.subsets, parents, list(parents))
        model = MeasurementModel.from_bitsets(self.evidence.observed, rows, parent_sets)
        bits = {c: 1 << h for h, c in enumerate(parents)}
        choice = [made._replace(targets=image(bits, made.targets)) for made in self._candidates.choice(assignment)]
        confirm(fits_with(choice, model, self.evidence, self.budget.check), "a model does not fit the evidence")
        self._choices.setdefault(model, choice)
        return ModelClass(model)

    def choice_of(self, model: MeasurementModel) -> Choice:
        return self._choices[model]

    def class_of(self, model: MeasurementModel) -> ModelClass[MeasurementModel]:
        return _with_some_choice(self._checker, model)

    @cached_property
    def _checker(self) -> Search[MeasurementModel]:
        return Search(self)

    def stands_for(self, model: MeasurementModel) -> int:
        places, edges = [self._index[row] for row in model.rows], self._candidates.edges
        into = (
            spells(self.circuit, (edges.get((p, v), FALSE) for p in places), parents)
            for v, parents in zip(places, model.parent_sets)
        )
        return self.circuit.all([spells(self.circuit, self._candidates.chosen, bitset_of(places)), *into])

    @property
    def possible_latents(self) -> Sequence[int]:
        return self._candidates.subsets

    def places(self, children: int) -> dict[int, int]:
        c = self._index[children]
        return {c: self._candidates.chosen[c]}

    def has_edge(self, cause: int, effect: int) -> int:
        return self._candidates.edges.get((self._index[cause], self._index[effect]), FALSE)

    def hits(self, e: int) -> Mapping[int, int]:
        return self._candidates.targets[e]

    def is_hard(self, e: int) -> int:
        return self._candidates.hard[e]


def _with_some_choice(search: Search[MeasurementModel], model: MeasurementModel) -> ModelClass[MeasurementModel]:
    """The class of a model from elsewhere. The solver chooses its targets, which then pass the direct check."""
    assignment = search.find(search.space.stands_for(model))
    confirm(
        assignment and search.space.models_of(assignment).first == canonical(model), "a model does not fit the evidence"
    )
    return ModelClass(model)


class BoundedModels(FitSpace):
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

    def stands_for(self, model: MeasurementModel) -> int:
        rows = sorted(model.rows, reverse=True)
        return self.circuit.any(
            self._bounded.holds_exactly(rows, parents)
            for member in self._members(model)
            for parents in labellings(member, rows)
        )

    def places(self, children: int) -> dict[int, int]:
        return {slot: spells(self.circuit, row, children) for slot, row in enumerate(self.model.rows)}

    def hits(self, e: int) -> Mapping[int, int]:
        return {h: made for h, made in self._bounded.source[e].items() if h is not None}


def space_for(evidence: CliqueFamilies, budget: Budget) -> FitSpace:
    """The space of all models that fit, up to `max_latents` if that is given."""
    assumptions = evidence.assumptions
    if assumptions.latents_are_subsets:
        is_of_the_paper = assumptions.is_classic and assumptions.complete_targets
        return (MaximalModels if is_of_the_paper else ScreenModels)(evidence, budget)
    bounds = [assumptions.max_latents] if assumptions.max_latents else []
    if assumptions.bound_is_implied:
        # Some world visibly separates any two latents, so no two lie in the same non-replaceable subset.
        bounds.append(len(GraphFamily(evidence.graphs, budget.check).non_replaceable_subsets))
    return BoundedModels(evidence, budget, min(bounds))


def decoded(model: ModelCircuit, assignment: Assignment, observed: tuple[str, ...]) -> MeasurementModel:
    """The model that an assignment makes of the circuit, with these names for the observed variables that exist."""
    latents = [h for h, there in enumerate(model.present) if assignment[there]]
    variables = [x for x, there in enumerate(model.exists) if assignment[there]]
    rows = [assignment.bitset(model.rows[h][x] for x in variables) for h in latents]
    parents = [assignment.bitset(model.edge(u, v) for u in latents) for v in latents]
    return MeasurementModel.from_bitsets(observed, rows, parents)
