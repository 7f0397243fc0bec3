"""`observe`, `check`, `compare` and `simulate` on measurement models under any interventions, against brute force."""

import json
import random
from itertools import combinations, product

import numpy as np
import pytest
from oracles import brute

import causalsat
from causalsat.report.pictures.scenes import MARKED, scene_of

CHAIN = brute.Model.parse("1>2 2>3 | 12 34 56").real()
SCREENS = list(product(("hard", "soft", "either"), (1, 2), (False, True)))


def all_of(model, kind, most):
    kinds = {"hard": [True], "soft": [False], "either": [True, False]}[kind]
    targets = [own for own in brute.subsets(model.latents) if 0 < len(own) <= most]
    return [(frozenset(), True), *product(targets, kinds)]


def connected(model, targets, hard):
    kept = [(u, v) for u, v in model.edges if not (hard and v in targets)]
    above = [brute.ancestors(kept, h) for h in model.latents]
    return [(g, h) for g, h in product(model.latents, repeat=2) if above[g] & above[h]]


def shown(model, made, shifts):
    """The dependent pairs, and the variables below a target if those are seen."""
    own = model.children
    below = (own[h] for h in model.latents if brute.ancestors(model.edges, h) & made[0])
    graph = frozenset(pair for g, h in connected(model, *made) for pair in product(own[g], own[h]))
    return graph, frozenset().union(*below) if shifts else None


def is_visible(model, design):
    return all(
        not set(product(model.children[g], model.children[h])) <= shown(model, made, False)[0]
        for made in design
        for g, h in set(combinations(model.latents, 2)).difference(connected(model, *made))
    )


def shows_the_same(model, other, design, shifts):
    return all(shown(model, made, shifts) == shown(other, made, shifts) for made in design)


def is_maximal(model, design, shifts):
    larger = brute.one_edge_more(model)
    return is_visible(model, design) and not any(shows_the_same(model, other, design, shifts) for other in larger)


def listing(latents, design):
    experiments = [
        {"name": f"e{k}", "intervened": [f"H{h + 1}" for h in targets], "soft": not hard}
        for k, (targets, hard) in enumerate(design)
    ]
    return {"kind": "experiments", "variables": [f"H{h + 1}" for h in range(latents)], "experiments": experiments}


def random_case(rng, latents=None, observed=None):
    """A model, the options of a verb, and the interventions that they stand for."""
    model = brute.random_model(rng, latents or rng.randint(1, 4), observed or rng.randint(3, 6), rng.random() / 2)
    kind, most, shifts = rng.choice(SCREENS[1:])
    design = all_of(model, kind, most)
    if rng.random() < 0.5:
        return model, {"interventions": kind, "max_targets": most, "shifts": shifts}, design
    design = [made for made in design if rng.random() < 0.6 or (shifts and not made[0])] or design
    return model, {"experiments": listing(len(model.latents), design), "shifts": shifts}, design


def numbers(names):
    return frozenset(int(name[1:]) - 1 for name in names)


def check_agrees(model, options, design):
    shifts, answer = options["shifts"], causalsat.check(model.real(), **options)
    family = frozenset(shown(model, made, False)[0] for made in design)
    assert answer.properties["visible_separations"] == is_visible(model, design)
    assert answer.properties["maximal"] == is_maximal(model, design, shifts)
    assert set(map(numbers, answer.maximal_valid_subsets)) == set(brute.maximal_valid_subsets(family))
    assert answer.properties["has_imaginary_subset"] == bool(brute.imaginary_subsets(model, family))
    assert (answer.maximal_completion is not None) == is_visible(model, design)
    if answer.maximal_completion:
        completion = brute.Model.of(answer.maximal_completion)
        assert set(model.real().edges) <= set(answer.maximal_completion.edges)
        assert shows_the_same(model, completion, design, shifts)
        assert is_maximal(completion, design, shifts)
    return answer.properties["maximal"], answer.properties["visible_separations"]


def test_check():
    rng = random.Random(0)
    assert len({check_agrees(*random_case(rng)) for _ in range(250)}) == 3


def test_a_completion_gives_children_to_a_latent_without_any():
    model = brute.Model((frozenset({0}), frozenset({1}), frozenset()), frozenset({(0, 1), (1, 2)}))
    check_agrees(model, {"interventions": "soft", "shifts": False}, all_of(model, "soft", 1))


def test_observe():
    rng = random.Random(1)
    for _ in range(100):
        model, options, design = random_case(rng)
        evidence = causalsat.observe(model.real(), **options)
        document = evidence.to_json()
        assert causalsat.load(document).to_json() == document
        found = [
            (
                frozenset(pair for clique in own["cliques"] for pair in product(numbers(clique), repeat=2)),
                numbers(own.get("shifted", ())) if options["shifts"] else None,
                own.get("control", False),
            )
            for own in document["environments"]
        ]
        expected = [(*shown(model, made, options["shifts"]), not made[0]) for made in design]
        assert (set(found), len(found)) == (set(expected), len(expected))
        assumptions, targets = evidence.assumptions, {made[0] for made in design}
        assert assumptions.complete_targets == targets.issuperset(made[0] for made in all_of(model, "hard", 1))
        assert set(design) <= set(all_of(model, *assumptions.screen[:2]))
        assumptions.require_solvable()


def test_solve_finds_a_maximal_model_in_what_it_shows():
    rng, solved = random.Random(3), 0
    while solved < 40:
        model, options, _ = random_case(rng, 3, 4)
        full = causalsat.check(model.real(), **options).maximal_completion
        if full and all(full.rows) and len(set(full.rows)) == 3:
            found = causalsat.models(causalsat.observe(full, **options).to_json())
            assert brute.Model.of(full).shape() in {brute.Model.of(own).shape() for own in found}
            solved += 1


def compare_agrees(first, second, options, design):
    shifts, answer = options["shifts"], causalsat.compare(first.real(), second.real(), **options)
    sides = {"first": (first, second), "second": (second, first)}

    def explanations(other, made):
        return all_of(other, *answer.design.screen[:2]) if made[0] else [made]

    def intervention(named):
        return numbers(named.targets), named.hard

    assert answer.equivalent == all(
        any(shown(model, made, shifts) == shown(other, rival, shifts) for rival in explanations(other, made))
        for model, other in sides.values()
        for made in design
    )
    if found := answer.separating:
        (model, other), made = sides[found.model], intervention(found.environment)

        def holds(graph, shifted):
            return all((tuple(numbers([s.x, s.y])) not in graph) == s.independent for s in found.statements) and all(
                (numbers([x]) <= shifted) == value for x, value in found.shifts.items()
            )

        assert made in design
        assert holds(*shown(model, made, shifts))
        assert not any(holds(*shown(other, rival, shifts)) for rival in explanations(other, made))
    for alike in answer.lookalikes:
        model, other = sides[alike.model]
        made, rival = intervention(alike.environment), intervention(alike.explanation)
        assert shown(model, made, shifts) == shown(other, rival, shifts) != shown(other, made, shifts)
    assert str(answer).startswith("Equivalent under" if answer.equivalent else "Not equivalent under")
    assert json.loads(json.dumps(answer.to_json()))["equivalent"] == answer.equivalent
    return answer.equivalent, bool(answer.lookalikes)


def random_rival(rng, model):
    return model._replace(edges=rng.choice(brute.dags(len(model.latents))))


def test_compare():
    rng = random.Random(2)
    cases = (random_case(rng, 3, 4) for _ in range(300))
    assert len({compare_agrees(model, random_rival(rng, model), *rest) for model, *rest in cases}) == 3


def test_shifts_orient_an_isolated_edge():
    pair = [brute.Model.parse(f"{edge} | 1 2").real() for edge in ("1>2", "2>1")]
    assert causalsat.compare(*pair).kind == "isolated-equivalent"
    assert causalsat.compare(*pair, max_targets=2).equivalent
    assert causalsat.compare(*pair, shifts=True).separating.shifts


def test_the_defaults_are_a_hard_intervention_on_each_latent():
    for verb in causalsat.observe, causalsat.check, causalsat.simulate:
        assert str(verb(CHAIN)) == str(verb(CHAIN, interventions="hard", max_targets=1))
    assert list(dict.fromkeys(causalsat.simulate(CHAIN, rows=1).to_frame().environment))[:2] == ["do()", "do(H1)"]


def test_samples_shift_and_depend_as_the_graph_says():
    model = brute.Model.of(CHAIN)
    control, *tables = causalsat.simulate(CHAIN, interventions="either", max_targets=2, rows=4000).tables
    assert (control.name, len(tables)) == ("control", 12)
    for table in tables:
        kind, targets = table.name.removesuffix(")").split("(")
        graph, shifted = shown(model, (numbers(targets.split(", ")), kind == "do"), True)
        assert set(zip(*np.nonzero(abs(np.corrcoef(table.values)) > 0.07))) == graph
        gaps = (table.values.mean(axis=1) - control.values.mean(axis=1)) / control.values.std(axis=1)
        assert set(np.flatnonzero(abs(gaps) > 0.1)) == shifted


def test_samples_are_read_with_their_control(tmp_path):
    causalsat.simulate(CHAIN, interventions="either", max_targets=2, rows=30, out=tmp_path / "screen.csv")
    study = causalsat.load(tmp_path / "screen.csv", control="control")
    assert (study.kind, len(study.tables)) == ("clique-families", 13)


def test_shifts_bring_a_control():
    evidence = causalsat.observe(CHAIN, experiments=listing(3, [({1}, False)]), shifts=True)
    panels = scene_of(evidence).panels
    marked = {panel.title: [node.name for node in panel.nodes if node.style == MARKED] for panel in panels}
    assert marked == {"control": [], "e0": ["X3", "X4", "X5", "X6"]}


def one(**experiment):
    return {"experiments": {"kind": "experiments", "variables": ["H1", "X1"], "experiments": [experiment]}}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"interventions": "gentle"}, "kind of intervention"),
        ({"max_targets": 0}, "max_targets"),
        (one(intervened=["X1"]), "only latents"),
        (one(intervened=["H1"], observed=[]), "'X1' is hidden"),
        (one(intervened="unknown"), "must be known"),
        (one(intervened=["H1"], name="control") | {"shifts": True}, "'control' is repeated"),
        (one() | {"max_targets": 2}, "takes no --interventions"),
        ({"experiments": listing(4, [({3}, True)])}, "unknown variable 'H4'"),
        ({"experiments": listing(3, [])}, "empty"),
    ],
)
def test_bad_designs(options, message):
    with pytest.raises(causalsat.InputError, match=message):
        causalsat.observe(CHAIN, **options)


def test_too_many_interventions():
    wide = causalsat.MeasurementModel({f"H{h}": [f"X{h}"] for h in range(40)})
    with pytest.raises(causalsat.InputError, match="limit of 10,000 interventions"):
        causalsat.check(wide, max_targets=20)
