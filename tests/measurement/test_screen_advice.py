"""`plan`, `why` and conflicts on clique families."""

import json
from random import Random

import pytest
from conftest import ROOT
from oracles import screen_advice

import causalsat
from causalsat.cli import main
from causalsat.engine.budget import OUT_OF_EFFORT

PAIR = [[["a", "b"]], [["a"], ["b"]]]


def screen(*environments, **assume):
    return {"kind": "clique-families", "environments": list(environments), "assume": assume}


def seen(name, cliques, shifted=None):
    """Each letter is a variable."""
    shifts = {} if shifted is None else {"shifted": list(shifted)}
    return {"name": name, "control": name == "control", "cliques": list(map(list, cliques.split())), **shifts}


NUDGED = screen(seen("control", "ab"), seen("drug", "ab", "b"), interventions="soft", complete_targets=False)


def test_plans_are_true_of_all_models():
    rng = Random(0)
    verdicts = {verdict for _ in range(14) for verdict in screen_advice.compare_plans_at_random(rng, 3)}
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
    found = {own for _ in range(9) for own in screen_advice.compare_why_at_random(rng, 3)}
    assert found >= {"open", "ByAnchor", "ByClosure", "ByEnvironments", "ByStatements"}


def test_conflicts_are_sound_and_minimal():
    rng = Random(1)
    found = {own for _ in range(30) for own in screen_advice.compare_diagnosis_at_random(rng, 3)}
    assert found >= {"control", "soft", "targets", "minimal: True", "interventions"}


def test_an_edge_that_only_maximality_adds_comes_with_a_model_without_it():
    (reason,) = causalsat.why(NUDGED, "a,b", "b").reasons
    assert reason.broken == {"maximal": True}
    assert dict(reason.rival.model.children) == {"H1": ("a",), "H2": ("b",)}
    assert "none has cut off H2" in str(causalsat.plan(NUDGED))


def test_a_hit_would_prove_an_open_latent():
    plan = causalsat.plan(ROOT / "examples/example-10.yaml")
    (lead,) = plan.to_json()["leads"]
    evidence = causalsat.load(ROOT / "examples/example-10.yaml").to_json()
    evidence["environments"].append(lead["environment"])
    assert plan.verdict == "beyond-reach"
    assert causalsat.why(evidence, ",".join(*lead["latent"]["children"])).verdict == "present"


@pytest.mark.parametrize(
    ("environments", "rule", "size", "remedy"),
    [
        ([seen("control", "a b"), seen("drug", "a b", "a")], "never hit", 1, {"complete_targets": False}),
        ([seen("one", "a b", "a"), seen("two", "a b", "b")], "always hit", 2, {"complete_targets": False}),
        ([seen("control", "ab c"), seen("drug", "a b c", "c")], "targets", 4, None),
        ([seen("control", "a b"), seen("drug", "ab")], "control", 2, None),
        ([seen("control", "a b"), seen("one", "a b"), seen("both", "a b", "ab")], "targets", 3, {"max_targets": 2}),
    ],
)
def test_quick_conflicts(environments, rule, size, remedy):
    found = causalsat.solve(screen(*environments)).diagnosis
    assert (found.rule, len(found.statements), found.minimal, found.max_latents) == (rule, size, True, None)
    assert list(found.remedies) == [remedy] * bool(remedy)


def test_the_command_takes_one_name_or_two(tmp_path, capsys):
    (path := tmp_path / "pair.json").write_text(json.dumps(causalsat.load(PAIR).to_json()))
    for words, verdict in (["H1"], "present"), (["a,", "b,"], "open"), (["H1", "--json", "b"], "absent"):
        assert main(["why", str(path), *words, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["verdict"] == verdict


def test_a_stop_claims_nothing():
    for answer in causalsat.why(PAIR, "H1", progress=interrupt), causalsat.plan(PAIR, progress=interrupt):
        assert (answer.verdict, answer.stopped) == ("unknown", "it was interrupted")
        assert "ended early" in str(answer)


def interrupt(message):
    raise KeyboardInterrupt


@pytest.mark.parametrize("evidence", [ROOT / "examples/example-10.yaml", NUDGED], ids=["complete", "screen"])
def test_the_default_effort_ends_a_search_with_nothing_false(evidence, monkeypatch):
    def statuses(answer):
        return {(latent.children, latent.status) for latent in answer.latents}

    whole, stops = causalsat.solve(evidence), set()
    latent = ",".join(whole.latents[-1].children) + ","
    status = causalsat.why(evidence, latent).verdict
    for effort in (int(1.5**power) for power in range(30)):
        monkeypatch.setattr("causalsat.api.families.measurement.EFFORT", effort)
        answer, why, plan = causalsat.solve(evidence), causalsat.why(evidence, latent), causalsat.plan(evidence)
        assert answer == whole or answer.stopped
        assert answer.verdict in ("unknown", whole.verdict)
        assert statuses(answer) <= statuses(whole)
        assert why.verdict in ("unknown", status)
        stops |= {(verb, own.stopped) for verb, own in enumerate([answer, why, plan])}
    assert stops == {(verb, stopped) for verb in range(3) for stopped in (None, OUT_OF_EFFORT)}


@pytest.mark.parametrize("options", [{"timeout": 600}, {"count": True}, {"limit": "all"}], ids=str)
def test_a_long_search_that_was_asked_for_has_no_default_effort(options, monkeypatch):
    monkeypatch.setattr("causalsat.api.families.measurement.EFFORT", 0)
    answer = causalsat.solve(ROOT / "examples/example-10.yaml", **options)
    assert (answer.count, answer.stopped) == (2, None)
