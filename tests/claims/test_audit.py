"""The audit finds the known errata by itself, and nothing else."""

import json
from dataclasses import replace

import pytest
from conftest import sized

import causalsat
from causalsat.claims.catalogue import CLASSICS, by_topic, catalogue

# Each false statement, with the latents and observed variables (or nodes) of its smallest counterexample.
ERRATA = {
    "ja/lemma-E.5": (5, 5),
    "ja/algorithm-1": (5, 5),
    "ja/algorithm-2": (5, 5),
    "ja/lemma-F.8": (3,),
    "ja/lemma-F.9": (3,),
    "ja/theorem-3.4a": (3, 3),
    "ja/theorem-5.1": (3, 3),
    "ja/lemma-4.6": (4, 5),
    "ja/remark-4.1": (5, 6),
    "ja/theorem-3.4a/all-rivals": (4, 6),
    "ja/theorem-4.3/all-rivals": (4, 6),
    "ja/theorem-4.8/all-rivals": (3, 6),
    "ja/theorem-4.8/edges-only": (1, 1),
    "ja/theorem-D.9/edges-only": (1, 1),
    "ja/theorem-D.9/default-fractured": (3, 4),
    "ja/lemma-D.16/maximal-cliques": (4, 5),
    "ja/example-12": (3, 4),
    "ja/example-12/default-fractured": (3, 4),
    "ja/example-9": (5, 7),
    "heh/theorem-1/weak-stability": (4,),
    "heh/theorem-1/error-covariance": (2,),
    "heh/rule-4/cancellation": (3,),
    "screens/soft-shifts/no-pure-children": (1, 2),
    "screens/soft-shifts/two-targets": (3, 3),
    "slips/hedge-criterion": (3,),
    "slips/hedge-nodes": (3,),
    "slips/sequential-adjustment": (4,),
    "slips/minimal-sequential-adjustment": (4,),
    "falsehoods/three-meek-rules": (4,),
    "falsehoods/unshielded-colliders": (4,),
    "falsehoods/all-non-descendants": (3,),
    "falsehoods/local-markov-with-cycles": (3,),
    "falsehoods/tian-for-one-outcome": (4,),
    "falsehoods/back-door-is-complete": (3,),
}
# True statements whose largest size takes seconds.
SLOW = {
    *(f"ja/theorem-{number}" for number in ("3.4a/repaired", "3.4b", "4.8", "5.3", "D.8", "E.1", "F.2", "F.7")),
    *(f"ja/{name}/repaired" for name in ("remark-4.1", "lemma-4.6", "theorem-5.1")),
    *("ja/corollary-4.7", "ja/corollary-4.7/default-fractured", "heh/theorem-2", "heh/completeness"),
    *("equivalence/mags", "equivalence/covered-reversal", "slips/minimal-sequential-adjustment/repaired"),
}
CLAIMS = catalogue()


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_verdict(claim):
    proof = causalsat.prove(claim, nodes=claim.scope.size - sized(claim.name in SLOW, 0))
    assert proof.verdict == ("refuted" if claim.name in ERRATA else "holds")
    if proof.counterexample:
        model = proof.counterexample[0]
        size = tuple(len(getattr(model, key)) for key in ("latents", "observed", "nodes") if hasattr(model, key))
        assert size == ERRATA[claim.name]
    assert (proof.unmet, proof.perhaps_unmet) == ((), ())
    assert claim.summary in " ".join(str(proof).split())


def test_every_erratum_is_in_the_catalogue():
    assert ERRATA.keys() | SLOW <= {claim.name for claim in CLAIMS}


@pytest.mark.parametrize("topic", CLASSICS)
def test_a_classic_has_a_source_and_an_id_in_its_topic(topic):
    assert {(claim.name.partition("/")[0], bool(claim.source)) for claim in by_topic()[topic]} == {(topic, True)}


@pytest.mark.parametrize(
    "claim",
    [own for topic in CLASSICS for own in by_topic()[topic] if own.name not in ERRATA and topic != "screens"],
    ids=lambda claim: claim.name,
)
def test_a_classic_has_a_certificate(claim, tmp_path):
    causalsat.prove(claim, nodes=3, certificate=tmp_path / "proof.json")
    assert causalsat.recheck(tmp_path / "proof.json").verdict == "valid"


def test_a_topic_picks_its_statements():
    proofs = causalsat.audit("falsehoods").proofs
    assert [(proof.claim, proof.verdict) for proof in proofs] == [(own, "refuted") for own in by_topic()["falsehoods"]]


def test_the_command(run):
    code, out, _ = run("audit", "ja/lemma-E.5", "ja/lemma-D.1", "--json")
    answer = json.loads(out)
    assert code == 0
    assert [(one["id"], one["verdict"]) for one in answer["claims"]] == [
        ("ja/lemma-E.5", "refuted"),
        ("ja/lemma-E.5/repaired", "holds"),
    ]
    assert answer["omitted"][0]["id"] == "ja/lemma-D.1"
    assert "did you mean 'ja/lemma-E.5'" in run("audit", "ja/lemma-E5")[2]
    code, out, _ = run("audit", "--timeout", 0.5)
    assert code == 3
    assert "smallest counterexample" in out


def test_a_model_that_the_paper_may_exclude_does_not_refute_it():
    """z3 takes half a minute to find the model at 4 nodes, so here the premise is dropped and 3 are enough."""
    (theorem,) = (one for one in CLAIMS if one.name == "heh/theorem-1")
    bare = replace(theorem, assumptions=())
    assert causalsat.prove(replace(bare, departure=None)).verdict == "refuted"
    proof = causalsat.prove(bare)
    assert (proof.verdict, proof.counterexample) == ("unknown", ())
    assert "the paper may exclude" in str(proof)
    assert proof.to_json()["departure"]["formula"] == "stronger"


def test_every_premise_that_stands_for_assumption_1_is_marked():
    (lemma,) = (one for one in CLAIMS if one.name == "heh/lemma-1")
    having = [one for one in CLAIMS if lemma.assumptions[0].shape in [own.shape for own in one.assumptions]]
    assert [one.departure.formula for one in having] == ["stronger"] * 4
