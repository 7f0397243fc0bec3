"""`recheck` accepts what we write, and rejects every way of cheating that we could think of."""

import copy
import hashlib
import json
import zipfile
from itertools import islice

import pytest
from conftest import ROOT

import causalsat
from causalsat.certificates.problems import ENCODING
from causalsat.claims.catalogue import catalogue

EXAMPLE_10 = ROOT / "examples/example-10.yaml"
CLAIMS = {claim.name: claim for claim in catalogue()}
THEOREM = {"assume": ["maximal", "single_source"], "show": "not has_imaginary_subset"}
MAKERS = {
    "holds": lambda path: causalsat.prove(**THEOREM, latents=4, certificate=path),
    "denials": lambda path: causalsat.prove(CLAIMS["ja/theorem-3.4a/repaired"], latents=3, certificate=path),
    "questions": lambda path: causalsat.prove(CLAIMS["ja/example-10"], latents=3, certificate=path),
    "dags": lambda path: causalsat.prove(CLAIMS["ja/theorem-F.7"], latents=3, certificate=path),
    "all models": lambda path: causalsat.solve(EXAMPLE_10, certificate=path),
    "classes": lambda path: causalsat.solve(
        causalsat.observe(ROOT / "examples/figures/figure-12.yaml"), certificate=path
    ),
    "unique": lambda path: causalsat.solve(EXAMPLE_10, assume={"has_imaginary_subset": False}, certificate=path),
    "inconsistent": lambda path: causalsat.solve([[[1], [2, 3]], [[1, 2], [3]]], certificate=path),
    "bounded": lambda path: causalsat.solve(
        causalsat.observe(ROOT / "examples/figures/figure-1.yaml"), assume={"maximal": "any"}, certificate=path
    ),
}
# The formulas that this encoding gives for the released certificates. If they change, raise ENCODING and replace this.
FINGERPRINT = 5, "ef301994bc6e161c"


def files_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def made(tmp_path):
    def make(name):
        MAKERS[name](tmp_path / "made.zip")
        files = files_of(tmp_path / "made.zip")
        return files, json.loads(files["certificate.json"])

    return make


@pytest.fixture
def rechecked(tmp_path, run):
    def recheck(files, manifest=None):
        with zipfile.ZipFile(tmp_path / "changed.zip", "w") as archive:
            for name, text in (files | ({"certificate.json": json.dumps(manifest)} if manifest else {})).items():
                archive.writestr(name, text)
        code, out, _ = run("recheck", tmp_path / "changed.zip", "--json")
        answer = json.loads(out)
        assert code == {"valid": 0, "rejected": 1, "proof-only": 3}[answer["verdict"]]
        return answer["reason"] or answer["verdict"]

    return recheck


@pytest.mark.parametrize("name", MAKERS)
def test_a_certificate_is_valid(name, tmp_path):
    answer = MAKERS[name](tmp_path / "proof.zip")
    recheck = causalsat.recheck(answer.certificate)
    assert (recheck.verdict, recheck.certified, recheck.count) == (
        "valid",
        answer.verdict,
        getattr(answer, "count", None),
    )
    assert "Scope" in str(recheck)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/released").glob("*.zip")), ids=lambda path: path.stem)
def test_certificates_of_earlier_releases_open(path):
    """They are valid if their problem still encodes to their formulas, and their claims mean what they meant."""
    manifest, recheck = json.loads(files_of(path)["certificate.json"]), causalsat.recheck(path)
    assert recheck.verdict in ("valid", "proof-only")
    assert recheck.verdict == "valid" or manifest["encoding"] != ENCODING
    assert "Scope" in str(recheck)
    if "claim" in manifest["problem"]:
        assert causalsat.prove(recheck.subject).verdict == "holds"


def test_every_word_that_a_certificate_may_hold_is_still_known():
    from causalsat_encodings.logic.expressions import OPERATORS
    from causalsat_encodings.logic.naming import _BUILT_IN

    words = json.loads((ROOT / "tests/released/words-3.json").read_text())
    assert (set(words["operators"]) - set(OPERATORS), set(words["definitions"]) - set(_BUILT_IN)) == (set(), set())


def test_a_proof_about_evidence_outlives_a_change_to_the_encoding_of_claims():
    assert causalsat.recheck(ROOT / "tests/released/certificate-2-models.zip").verdict == "valid"


def formulas_of(problem, lemmas=(), models=()):
    from causalsat.engine.budget import Budget
    from causalsat.engine.proofs import final_formula

    each = iter(lemmas)
    return (final_formula(space(Budget()), next(each, ()), models) for space in problem.spaces())


def test_a_change_of_encoding_raises_its_version():
    from causalsat.certificates.problems import problem_of
    from causalsat.engine.proofs import dimacs
    from causalsat.formats.claims import read_claims

    digest = hashlib.sha256()
    for path in sorted((ROOT / "tests/released").glob("certificate-1-*.zip")):
        for formula in formulas_of(problem_of(causalsat.recheck(path).subject)):
            digest.update(dimacs(formula))
    for claim in read_claims(ROOT / "examples/theorems.py"):
        for formula in islice(formulas_of(problem_of(claim)), 4, 8):
            digest.update(dimacs(formula))
    assert (ENCODING, digest.hexdigest()[:16]) == FINGERPRINT


def test_a_truncated_proof(made, rechecked):
    files, _ = made("holds")
    lines = files["proof-4.lrat"].splitlines(keepends=True)
    assert "empty clause" in rechecked(files | {"proof-4.lrat": "".join(lines[: len(lines) // 2])})
    assert "proof 4 is not valid" in rechecked(files | {"proof-4.lrat": "".join(lines[:3] + lines[-1:])})
    assert "empty clause" in rechecked(files | {"proof-1.lrat": ""})


@pytest.mark.parametrize(
    ("name", "reason"), [("wrong-certificate", "has a model"), ("edited-assumption", "full faithfulness")]
)
def test_forgeries_of_format_1(name, reason, rechecked):
    files = files_of(path := ROOT / f"tests/cases/faults/{name}.zip")
    assert causalsat.recheck(path).verdict != "valid"
    assert reason in rechecked(files, json.loads(files["certificate.json"]) | {"encoding": ENCODING})


def test_a_formula_of_format_1_cannot_exhaust_memory(rechecked):
    files = files_of(ROOT / "tests/released/certificate-1-classes.zip")
    assert "far beyond" in rechecked(files | {"formula-1.cnf": "p cnf 1 1\n999999999 0\n"})


def test_an_altered_formula(made, rechecked):
    files, _ = made("holds")
    assert "formula 4 is not" in rechecked(files | {"formula-4.cnf": "p cnf 1 2\n1 0\n-1 0\n", "proof-4.lrat": "0\n"})
    assert "formula 4 is not" in rechecked(files | {"formula-4.cnf": files["formula-4.cnf"] + "-1 0\n"})


def test_a_proof_of_another_problem(made, rechecked):
    files, manifest = made("holds")
    other, _ = made("denials")
    assert "proof 4 is not valid" in rechecked(files | {"proof-4.lrat": other["proof-3.lrat"]})
    claim = manifest["problem"]["claim"]
    weaker = claim | {"assumptions": claim["assumptions"][:1]}
    assert "is not what this problem" in rechecked(files, manifest | {"problem": {"claim": weaker}})
    wider = claim | {"scope": {"size": 5, "observed": None}}
    assert "part 5 of the scope has no proof" in rechecked(files, manifest | {"problem": {"claim": wider}})
    assert "has no proof" in rechecked(files, manifest | {"parts": []})


def test_a_list_with_a_model_left_out_or_put_in(made, rechecked):
    files, manifest = made("all models")
    first, second = manifest["models"]
    assert "does not follow" in rechecked(files, manifest | {"count": 1})
    assert "formula 1 is not" in rechecked(files, manifest | {"models": [first], "verdict": "unique", "count": 1})
    assert "listed twice" in rechecked(files, manifest | {"models": [first, second, first], "count": 3})
    wrong = first | {"latent_edges": [["H1", "H2"]]}
    assert "does not fit" in rechecked(files, manifest | {"models": [wrong, second]})


def test_forged_lemmas_and_claims(made, rechecked):
    files, manifest = made("classes")
    for lemma in (["explains", 0, -1, 3], ["covers", 99, 0, 0], ["__class__"], [], 7):
        assert "make no sense" in rechecked(files, manifest | {"parts": [{"lemmas": [lemma]}]})
    files, manifest = made("holds")
    claim = manifest["problem"]["claim"]
    m = claim["parameters"][0][0]
    for conclusion in (
        ["__init__", m],
        ["call", "exec", m],
        ["call", 0, m],
        ["call", "maximal"],
        ["nodes", m],
        [],
        "x",
        m,
    ):
        assert "make no sense" in rechecked(
            files, manifest | {"problem": {"claim": claim | {"conclusion": conclusion}}}
        )
    recursive = claim | {"conclusion": ["call", 0, m], "definitions": [["f", ["a#1"], ["call", 0, "a#1"]]]}
    assert "make no sense" in rechecked(files, manifest | {"problem": {"claim": recursive}})


def test_a_vacuous_claim_has_no_certificate(tmp_path):
    from causalsat.certificates.bundle import Bundle, Part, write_bundle
    from causalsat.certificates.problems import problem_of
    from causalsat.engine.budget import Budget
    from causalsat.engine.proofs import dimacs, refutation
    from causalsat.prover.claim import one_line_claim

    problem = problem_of(one_line_claim(["maximal", "not maximal"], "single_source"))
    formulas = formulas_of(problem)
    parts = [Part([], dimacs(formula), refutation(formula, Budget())) for formula in formulas]
    write_bundle(Bundle(ENCODING, "holds", problem.to_data(), [], None, parts), tmp_path / "proof.zip")
    assert causalsat.recheck(tmp_path / "proof.zip").reason == "nothing in scope meets the assumptions"


def test_another_version_of_the_encoding_is_reported_distinctly(made, rechecked):
    files, manifest = made("holds")
    assert rechecked(files, manifest | {"encoding": 0}) == "valid"
    other = {"formula-4.cnf": files["formula-3.cnf"], "proof-4.lrat": files["proof-3.lrat"]}
    assert rechecked(files | other, manifest | {"encoding": 0}) == "proof-only"
    assert "not valid" in rechecked(files | {"proof-4.lrat": "0\n"}, manifest | {"encoding": 0})


def test_files_that_are_no_certificates(made, rechecked, run, saved, tmp_path):
    files, _ = made("holds")
    del files["proof-2.lrat"]
    assert "damaged" in rechecked(files)
    assert run("recheck", saved((tmp_path / "made.zip").read_bytes()[:500]))[0] == 1
    assert run("recheck", EXAMPLE_10)[0] == 2


def test_nothing_is_written_without_a_proof(run, tmp_path):
    code, _, err = run("prove", "--show", "maximal", "--certificate", tmp_path / "proof.zip")
    assert (code, "no certificate was written" in err, list(tmp_path.iterdir())) == (1, True, [])
    assert run("solve", EXAMPLE_10, "--certificate", tmp_path / "absent/proof.zip")[0] == 2


EXPERIMENTS = {"kind": "experiments", "variables": list("xyz")}
EDITED = {
    "unknown target": EXPERIMENTS
    | {
        "require": [list("xy"), list("yx")],
        "experiments": [{"intervened": "unknown", "independent": [["x", "y", []]]}],
    },
    "rules": EXPERIMENTS
    | {
        "assume": {"faithfulness": "rules"},
        "require": [list("xy"), list("yz")],
        "experiments": [{"intervened": ["x"], "effects": [["x", "y", "1/2"], ["x", "z", 0]]}],
    },
    "graphs": EXPERIMENTS
    | {
        "assume": {"acyclic": True, "confounding": False},
        "experiments": [{"independent": [["x", "z", ["y"]]], "dependent": [["x", "y", []], ["y", "z", []]]}],
    },
    "maximal": EXAMPLE_10,
    "bounded": {
        "kind": "clique-families",
        "environments": [{"cliques": [list("xyz")]}, {"cliques": [list("xy"), list("yz")]}],
        "assume": {"maximal": "any"},
        "max_latents": 2,
    },
}
ADDITIONS = {
    "assume": [
        *({"faithfulness": mode} for mode in ("none", "rules", "full")),
        *({name: value} for name in ("acyclic", "confounding", "maximal", "pure_children") for value in (True, False)),
        {"complete_targets": False},
        {"max_degree": 1},
    ],
    "max_latents": [1, 3],
    "penalty": [1],
    "forbid": [[list("xy")]],
    "intervened": [["y"], "unknown"],
    "dependent": [[["x", "y", [], 1]], [["x", "y", 1]]],
}
REPLACEMENTS = [["x", "y", "z"], ["X1", "X4"], ["0", "0.0", "1/2"], [True, False], [1, 2, 3, 4]]
REPLACEMENTS += [["maximal", "single_source", "pure_children", "has_imaginary_subset", "has_isolated_edge"]]


def edits(data):
    """With one part left out, replaced or added."""
    if isinstance(data, dict):
        yield from (data | {key: value} for key, values in ADDITIONS.items() for value in values)
    elif isinstance(data, list):
        yield from ([*data, extra] for extra in (1, "z"))
    else:
        yield from (other for group in REPLACEMENTS if data in group for other in group if other != data)
        return
    for key in data if isinstance(data, dict) else range(len(data)):
        shorter = copy.copy(data)
        del shorter[key]
        yield shorter
        for part in edits(data[key]):
            changed = copy.copy(data)
            changed[key] = part
            yield changed


@pytest.mark.parametrize("name", [*EDITED, "claim"])
def test_an_edited_problem_is_valid_only_where_solving_it_agrees(name, tmp_path):
    """The forger does their best: they encode the edited problem with the old lemmas, and refute that if they can."""
    from dataclasses import replace

    from causalsat.certificates.bundle import Part, read_bundle, write_bundle
    from causalsat.certificates.problems import problem_of, subject_from_data
    from causalsat.engine.budget import Budget
    from causalsat.engine.proofs import dimacs, refutation

    path = tmp_path / "proof.zip"
    if name == "claim":
        causalsat.prove(**THEOREM, latents=3, certificate=path)
    else:
        causalsat.solve(EDITED[name], certificate=path)
    bundle, verdicts = read_bundle(path), set()

    def forged_parts(problem):
        problem, models = (
            problem_of(subject_from_data(problem, bundle.version)),
            list(map(causalsat.load, bundle.models)),
        )
        lemmas = [part.lemmas for part in bundle.parts]
        for formula, part in zip(formulas_of(problem, lemmas, models), bundle.parts):
            yield Part(part.lemmas, dimacs(formula), refutation(formula, Budget()))

    ((kind, stated),) = bundle.problem.items()
    for problem in ({kind: edited} for edited in edits(stated)):
        try:
            parts = list(forged_parts(problem))
        except Exception:
            parts = bundle.parts
        write_bundle(replace(bundle, problem=problem, parts=parts), path)
        recheck = causalsat.recheck(path)
        verdicts.add(recheck.verdict)
        if recheck.verdict == "valid":
            answer = causalsat.prove(recheck.subject) if name == "claim" else causalsat.solve(problem[kind], count=True)
            assert (answer.verdict, getattr(answer, "count", None)) == (recheck.certified, recheck.count), problem
    assert verdicts == {"valid", "rejected"}


def test_a_certificate_opens_no_other_file(made, rechecked):
    files, manifest = made("all models")
    problem = {"evidence": {"kind": "clique-families", "environments": [{"Data": "absent.csv"}]}}
    assert rechecked(files, manifest | {"problem": problem}) == "it refers to a table"
