"""`plan`, `why` and conflicts on clique families."""

from random import Random

import pytest
from oracles import screen_advice

import causalsat

PAIR = [[["a", "b"]], [["a"], ["b"]]]


def test_plans_are_true_of_all_models():
    rng = Random(0)
    verdicts = {verdict for _ in range(25) for verdict in screen_advice.compare_plans_at_random(rng, 3)}
    assert verdicts >= {"planned", "settled", "beyond-reach"}


def test_a_known_target_gives_an_isolated_edge_its_direction():
    (step,) = causalsat.plan(PAIR, edge=["H1", "H2"]).to_json()["steps"]
    assert step["children"] == ["a"]
    assert [(own["readings"], [edge["latents"] for edge in own["present"]]) for own in step["outcomes"]] == [
        ([{"variable": "b", "shifted": True}], [["H1", "H2"]]),
        ([{"variable": "b", "shifted": False}], [["H2", "H1"]]),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": True}, "takes only --edge"),
        ({"budget": 3}, "only for experiments"),
        ({"intervention": "firm"}, "hard, soft or either"),
        ({"edge": ["H1", "H9"]}, "unknown latent"),
        ({"edge": ["H1", "b"]}, "b is observed"),
        ({"edge": ["H1", "a,"]}, "are the same"),
    ],
)
def test_bad_plans_are_refused(options, message):
    with pytest.raises(causalsat.InputError, match=message):
        causalsat.plan(PAIR, **options)


def test_reasons_are_sound_and_minimal():
    rng = Random(1)
    found = {own for _ in range(16) for own in screen_advice.compare_why_at_random(rng, 3)}
    assert found >= {"open", "ByAnchor", "ByClosure", "ByEnvironments", "ByStatements", "ByAssumptions"}


def test_conflicts_are_sound_and_minimal():
    rng = Random(1)
    found = {own for _ in range(40) for own in screen_advice.compare_diagnosis_at_random(rng, 3)}
    assert found >= {"control", "soft", "targets", "minimal: True", "complete_targets", "interventions"}
