"""`check` and `observe` on measurement models, and the encodings of the properties, against brute force."""

import random
from itertools import combinations, product
from math import comb

import pytest
from conftest import cases, sized
from oracles import brute

import causalsat
from causalsat.engine.budget import Budget
from causalsat.engine.quantifiers import FormulaSpace
from causalsat.engine.search import Search
from causalsat.engine.space import ModelClass
from causalsat.measurement.properties import Inspection, is_complete
from causalsat.measurement.worlds import worlds_of
from causalsat_encodings.boolean.circuit import FALSE, TRUE
from causalsat_encodings.boolean.relations import at_most, certain, spells
from causalsat_encodings.graphs.records import GraphCircuit
from causalsat_encodings.logic.binders import new_variable
from causalsat_encodings.logic.sorts import MODEL
from causalsat_encodings.measurement.circuit import ModelCircuit
from causalsat_encodings.measurement.definitions import PROPERTIES
from causalsat_encodings.measurement.language import SymbolicModel

FIGURES = cases("figures")


def as_sets(subsets):
    return {frozenset(int(x[1:]) - 1 for x in subset) for subset in subsets}


def sample():
    rng = random.Random(0)
    small = [model for sizes in product((1, 2, 3), (1, 2, 3)) for model in brute.models(*sizes)]
    larger = [brute.random_model(rng, rng.randrange(3, 6), rng.randrange(5, 7), rng.random() / 2) for _ in range(150)]
    return small + larger + rng.sample(brute.visible_models(4), 150)


@pytest.mark.parametrize("case", FIGURES, ids=lambda case: case["figure"])
def test_figures(case):
    model = causalsat.load(case["model"])
    answer = causalsat.check(model).to_json()
    further = {"has_fractured_subset": bool(case["fractured_subsets"]), "distinct_children": True}
    assert answer["properties"] == case["properties"] | further
    for key in ("maximal_valid_subsets", "replaceable_subsets", "imaginary_subsets", "fractured_subsets"):
        assert answer[key] == case[key]
    for target, world in zip(("none", *model.latents), worlds_of(model)):
        environment = next(one for one in causalsat.observe(model).environments if one.graph == world.graph)
        assert list(map(list, environment.cliques())) == case["cliques_by_target"][target]
    assert causalsat.solve(causalsat.observe(model), count=True).count == case["maximal_models_with_these_cliques"]
    family = brute.Model.of(model).family()
    every = brute.maximal_valid_subsets(family)
    printed = {s for s in every if brute.is_complete([t for t in every if not t <= s], family)}
    assert printed == as_sets(case["fractured_as_printed"])


def test_the_completion_of_figure_1():
    assert causalsat.check(FIGURES[0]["model"]).maximal_completion == causalsat.load(FIGURES[1]["model"])


def test_check_agrees_with_the_definitions():
    for model in sample():
        answer, family = causalsat.check(model.real(), limit="all"), model.family()
        assert answer.properties == {name: holds(model) for name, holds in brute.PROPERTIES.items()}, model
        every = brute.maximal_valid_subsets(family)
        assert as_sets(answer.maximal_valid_subsets) == every
        assert as_sets(answer.replaceable_subsets) == {s for s in every if any(s < t for t in every)}
        assert as_sets(answer.imaginary_subsets) == brute.imaginary_subsets(model, family)
        assert as_sets(answer.fractured_subsets) == brute.fractured_subsets(family)
        shown = as_sets(answer.fracturing_collection)
        assert brute.is_complete(shown, family)
        assert not any(subset <= member for subset in as_sets(answer.fractured_subsets) for member in shown)
        if len(every) <= 9:
            sizes = ({frozenset(c) for c in combinations(every, k) if brute.is_complete(c, family)} for k in range(10))
            assert {frozenset(as_sets(one)) for one in answer.smallest_complete_collections} == next(
                filter(None, sizes)
            )
        if answer.maximal_completion:
            completion = brute.Model.of(answer.maximal_completion)
            assert brute.maximal(completion)
            assert completion.family() == family
            assert completion.edges >= model.edges
            assert all(more >= own for more, own in zip(completion.children, model.children))


def test_the_direct_check_of_collections_rejects_incomplete_ones():
    for model in sample()[::7]:
        seen = Inspection(model.real())
        for collection in combinations(seen.family.maximal_valid_subsets()[:6], 3):
            expected = brute.is_complete(as_sets(map(seen.named, collection)), model.family())
            assert is_complete(collection, seen.family) == expected


def test_witnesses_are_true():
    for model in sample():
        witnesses = causalsat.check(model.real()).witnesses
        if "visible_separations" in witnesses:
            target = witnesses["visible_separations"].details["target"]
            assert not brute.visible_under(model, target and int(target[1:]) - 1)
        elif "maximal" in witnesses:
            edge = witnesses["maximal"].details["edge"]
            (larger,) = (one for one in brute.one_edge_more(model) if one.real().to_networkx().has_edge(*edge))
            assert larger.family() == model.family()


class OneGraph(FormulaSpace):
    """The models with this latent graph whose observed variables have some of these parent sets."""

    def __init__(self, latents, edges, columns, *, optional):
        super().__init__(Budget())
        self.present = [self.circuit.input() if optional else TRUE for _ in columns]
        graph = GraphCircuit(self.circuit, certain(range(latents)), certain(edges))
        rows = [[TRUE if h in column else FALSE for column in columns] for h in range(latents)]
        self.model = ModelCircuit(graph, self.present, rows)
        self.constraints["well formed"] = self.model.well_formed()

    def assume(self, name, value=True):
        formula = PROPERTIES[name](SymbolicModel(m := new_variable("m", MODEL)))
        self.constraints[name] = (formula if value else ~formula).expression.literal(self.grounder, {m: self.model})
        return self

    def models_of(self, assignment):
        return ModelClass(assignment.bitset(self.present))

    def stands_for(self, model):
        return spells(self.circuit, self.present, model)


@pytest.mark.parametrize("name", PROPERTIES)
def test_each_encoding_agrees_with_the_definition_assumed_and_negated(name):
    for model in sample()[:: sized(13, 5)]:
        columns = [{h for h in model.latents if x in model.children[h]} for x in sorted(model.observed)]
        for value in (True, False):
            space = OneGraph(len(model.children), model.edges, columns, optional=False).assume(name, value)
            assert (Search(space).find() is not None) == (brute.PROPERTIES[name](model) == value), model


CENSUS = {  # latents: for 2, 3, 4 and 5 observed variables, the models with visible separations, and the maximal ones
    2: {"visible_separations": [3, 18, 75, 270], "maximal": [3, 18, 75, 270]},
    3: {"visible_separations": [0, 25, 658, 9785], "maximal": [0, 25, 574, 7265]},
    4: {"visible_separations": [0, 0, 546, 50130], "maximal": [0, 0, 462, 32170]},
}


def census(latents, name):
    """Each latent graph with its automorphisms, and each set of up to 5 parent sets that has the property."""
    columns = brute.subsets(range(latents))[1:]
    for edges, automorphisms in brute.dag_shapes(latents):
        space = OneGraph(latents, edges, columns, optional=True).assume(name)
        for found in Search(space).classes(at_most(space.circuit, 5, space.present)):
            yield edges, automorphisms, [column for i, column in enumerate(columns) if found.first >> i & 1]


@pytest.mark.parametrize("latents", CENSUS)
@pytest.mark.parametrize("name", ["visible_separations", "maximal"])
def test_census(latents, name):
    totals = [0] * 4
    for edges, automorphisms, columns in census(latents, name):
        assert Inspection(brute.with_parent_sets(latents, edges, columns).real()).holds(name)
        for i, observed in enumerate(range(2, 6)):
            k = len(columns)
            onto = sum((-1) ** j * comb(k, j) * (k - j) ** observed for j in range(k + 1))
            totals[i] += onto * 24 // automorphisms
    assert totals == [24 * count for count in CENSUS[latents][name]]


def test_census_of_families_with_a_sample_solved():
    groups = {4: {}, 5: {}}
    for latents in (1, 2, 3, 4):
        for edges, _, columns in census(latents, "maximal"):
            for observed, families in groups.items():
                for spread in product(columns, repeat=observed):
                    if len(set(spread)) == len(columns):
                        model = brute.with_parent_sets(latents, edges, spread)
                        families.setdefault(model.family(), []).append(model)
    assert (len(groups[4]), len(groups[5])) == (586, 20221)
    for family in random.Random(0).sample(list(groups[5]), sized(100, 400)):
        found = causalsat.models(brute.document(family), max_latents=4)
        assert sorted(brute.Model.of(model).shape() for model in found) == sorted(
            {m.shape() for m in groups[5][family]}
        )
