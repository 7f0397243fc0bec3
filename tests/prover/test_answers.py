"""What a referee reads: the author's definitions and variables, open paths, and warnings of unmet premises."""

import json

import pytest
from conftest import ROOT

import causalsat
from causalsat.claims import (
    ALL_NODES,
    NEVER,
    ClaimError,
    Node,
    NodeSet,
    Relation,
    SymbolicAdmg,
    SymbolicDag,
    SymbolicLinearModel,
    SymbolicMixedGraph,
    TargetFamily,
    all_of,
    claim,
    count,
    definition,
    exists,
    for_all,
    identifiable,
    isolated_equivalent,
    least_set,
    markov_equivalent,
    maximal,
    node_sets,
    only,
    pure_children,
    same_separations,
)
from causalsat.report.pictures.scenes import MARKED, scene_of
from causalsat_encodings.boolean import circuit

FAULTS = ROOT / "tests/cases/faults"


def test_only_the_authors_variables_are_named():
    (proof,) = causalsat.prove(FAULTS / "phantom-witness.py").proofs
    assert [witness.name for witness in proof.counterexamples[0].witnesses] == ["z", "u", "v"]
    assert "g.separated(u, v, {}) implies (u in z or v in z or" in str(proof)


def test_a_scope_is_not_refused_on_a_guess():
    (proof,) = causalsat.prove(FAULTS / "not-too-large.py", nodes=7).proofs
    assert (proof.verdict, proof.searched) == ("holds", 7)


def test_numbers_that_a_premise_fixes_are_put_in():
    assert causalsat.prove(FAULTS / "tetrad.py").verdict == "holds"


def test_a_fixed_number_is_in_the_counterexample():
    @claim(nodes=3)
    def halves(m: SymbolicLinearModel, x: Node, y: Node, j: NodeSet):
        all_halves = for_all(m.nodes, lambda u, v: (u == v) | (2 * m.coefficient(u, v) == 1))
        return (all_halves & (x != y) & ~j.has(y)).implies(2 * m.effect(x, y, j) == 1)

    example = causalsat.prove(halves).counterexamples[0]
    assert (len(example.nodes), set(map(str, example.models[0].edges.values()))) == (3, {"1/2"})
    assert [witness.name for witness in example.witnesses] == ["x", "y", "j"]


def test_a_real_limit_ends_the_search_and_says_how_far_it_got(monkeypatch):
    monkeypatch.setattr(circuit, "MAX_GATES", 2000)
    (proof,) = causalsat.prove(FAULTS / "not-too-large.py", nodes=10**9).proofs
    assert (proof.verdict, "gates" in proof.stopped, proof.searched in range(5, 20)) == ("unknown", True, True)


@definition
def blocks_back_doors(g, x, y, z):
    return g.cut_out_of(x).separated(x, y, z)


@claim
def parents_always_adjust(g: SymbolicAdmg, x: Node, y: Node):
    return ((x != y) & ~g.edge(y, x)).implies(blocks_back_doors(g, x, y, g.parents(x)))


def test_the_open_path_is_in_the_text_the_json_and_the_picture():
    proof = causalsat.prove(parents_always_adjust)
    (path,) = proof.to_json()["counterexamples"][0]["open_paths"]
    assert (path["graph"], path["arrows"], path["given"]) == ("g.cut_out_of(x)", ["<->"], [])
    assert f"the path {' <-> '.join(path['nodes'])} is open in g.cut_out_of(x), given nothing" in str(proof)
    whole, cut = scene_of(proof).panels
    assert [link.style == MARKED for link in (*whole.links, *cut.links)] == [False, True]


def test_a_path_is_shown_inside_a_built_in_word_without_its_variables():
    @claim
    def interventions_change_nothing(g: SymbolicDag, x: Node):
        return same_separations(g, g.do(x))

    (example,) = causalsat.prove(interventions_change_nothing).counterexamples
    assert [witness.name for witness in example.witnesses] == ["x"]
    assert [(str(path), path.where) for path in example.open_paths] == [("V1 -> V2", "g")]


def test_a_certificate_shows_the_authors_definitions(tmp_path):
    @claim(nodes=6)
    def parents_adjust(g: SymbolicAdmg, x: Node, y: Node):
        @definition
        def unconfounded(v):
            return g.district(v).equals(only(v))

        return ((x != y) & ~g.edge(y, x) & unconfounded(x)).implies(blocks_back_doors(g, x, y, g.parents(x)))

    recheck = causalsat.recheck(causalsat.prove(parents_adjust, certificate=tmp_path / "proof.zip").certificate)
    problem = recheck.to_json()["problem"]
    assert recheck.verdict == "valid"
    assert problem["assumptions"] == ["x != y", "not g.edge(y, x)", "unconfounded(x, g)"]
    assert problem["conclusion"] == "blocks_back_doors(g, x, y, g.parents(x))"
    assert set(problem["definitions"]) == {
        "unconfounded(v, g) := g.district(v).equals(v)",
        "blocks_back_doors(g, x, y, z) := g.cut_out_of(x).separated(x, y, z)",
    }


def test_different_definitions_never_share_a_name():
    def with_at_least(k):
        @definition
        def isolated(g):
            return count(g.edges) >= k

        return isolated

    @claim
    def both(g: SymbolicDag, x: Node, y: Node):
        own = (with_at_least(3)(g) & with_at_least(3)(g)).implies(with_at_least(2)(g))
        return own | causalsat.claims.isolated(g, x, y)

    assert both.text(both.conclusion) == "((isolated'(g) and isolated'(g)) implies isolated''(g)) or isolated(g, x, y)"
    assert len(both.glossary.texts) == 2


def test_a_definition_is_read_anew_at_each_call():
    @definition
    def large(g):
        return count(g.nodes) >= least

    sizes = []
    for least in 2, 3:  # noqa: B007
        sizes.append(len(causalsat.find(claim(lambda g: large(g)), limit=1).models[0][0].latents))
    assert sizes == [2, 3]


def test_rivals_see_through_a_definition():
    @definition
    def hypothesis(m):
        return maximal(m) & pure_children(m)

    @definition
    def theorem(m):
        return identifiable(m, lambda rival: hypothesis(rival))

    proof = causalsat.prove(claim(latents=3)(lambda m: hypothesis(m).implies(theorem(m))), unneeded=True)
    assert (proof.verdict, proof.to_json()["scope"]["rival_latents"], proof.unneeded) == ("holds", "any", ())


@definition
def if_cyclic(g, x):
    return g.path(x, x).implies(NEVER)


@pytest.mark.parametrize(
    ("conclusion", "unmet"),
    [
        (
            lambda g: for_all(g.nodes, lambda u, v: (g.edge(u, v) & g.edge(v, u)).implies(NEVER)),
            "g.edge(u, v) and g.edge(v, u)",
        ),
        (
            lambda g: for_all(g.nodes, lambda u: for_all(g.parents(u) & g.children(u), lambda v: NEVER)),
            "v in g.parents(u) & g.children(u)",
        ),
        (lambda g: for_all(g.nodes, lambda u, v: g.edge(u, v).implies(g.edge(v, u).implies(NEVER))), "g.edge(v, u)"),
        (lambda g: for_all(g.nodes, lambda v: if_cyclic(g, v)), "g.path(v, v, {})"),
        (lambda g: g.nodes.where(lambda v: g.edge(v, v).implies(NEVER)).equals(g.nodes), "g.edge(v, v)"),
        (lambda g: least_set(g.nodes, lambda s, v: g.edge(v, v).implies(s.has(v))).equals(g.nodes), "g.edge(v, v)"),
        (lambda g: for_all(node_sets(g), lambda z: (count(z) > 4).implies(NEVER)), "count(z) > 4"),
        (lambda g: for_all(node_sets(g), lambda z: (count(z) > 3).implies(z.equals(g.nodes))), None),
    ],
)
def test_a_premise_that_nothing_meets(conclusion, unmet):
    conclusion.__annotations__ = {"g": SymbolicDag}
    proof = causalsat.prove(claim(conclusion))
    assert (proof.verdict, proof.to_json()["unmet_premises"]) == ("holds", [unmet] * bool(unmet))
    assert ("Warning" in str(proof)) == bool(unmet)


def test_a_premise_is_read_under_the_assumptions(tmp_path):
    @claim
    def without_edges(g: SymbolicDag):
        return g.edges.is_empty().implies(for_all(g.nodes, lambda u, v: g.adjacent(u, v).implies(NEVER)))

    proof = causalsat.prove(without_edges, certificate=tmp_path / "proof.zip")
    assert proof.unmet == causalsat.recheck(proof.certificate).unmet == ("g.adjacent(u, v)",)


def test_worlds_are_told_apart_by_their_targets():
    @claim
    def none_but_its_own(g: SymbolicDag, x: Node):
        return ~g.worlds.where(lambda w: w.intervenes_on(x)).has(g.observational)

    @claim
    def handshakes(g: SymbolicDag):
        return count(g.skeleton) == 2 * count(g.edges)

    assert causalsat.prove([none_but_its_own, handshakes]).verdict == "holds"


def test_the_fewest_targets_come_first(run, saved):
    @claim(targets=3)
    def targets_are_alike(g: SymbolicDag, family: TargetFamily):
        return for_all(family, lambda s, t: s.equals(t))

    proof = causalsat.prove(targets_are_alike)
    assert sorted(proof.counterexamples[0].witnesses[0].value.values()) == [(), ("V1",)]
    assert "at most 3 sets of targets" in str(proof)
    assert causalsat.prove(targets_are_alike, targets=1).verdict == "holds"


def test_the_latents_of_a_model_as_parameters():
    @claim(latents=3)
    def ancestors_are_parents(m, h: Node, above: NodeSet):
        return (above.equals(m.ancestors(h) - h) & maximal(m)).implies(above.equals(m.parents(h)))

    assert [own.text for own in causalsat.prove(ancestors_are_parents).counterexamples[0].witnesses] == [
        "h = H3",
        "above = {H1, H2}",
    ]


def test_a_claim_with_no_graph():
    @claim
    def closure_adds_nothing(r: Relation):
        return r.closure().equals(r) | ~r.loops().within(ALL_NODES)

    assert "r = {(V1, V2), (V2, V1)}" in str(causalsat.prove(closure_adds_nothing))


def test_a_condition_means_what_it_did_where_it_was_written():
    @claim
    def same_parents(g: SymbolicDag, x: Node, y: Node):
        a, b = list(g.nodes.where(lambda v: g.edge(v, end)) for end in (x, y))  # noqa: C400
        return a.equals(b)

    @claim
    def no_children(g: SymbolicDag, x: Node):
        children = g.nodes.where(lambda v: g.edge(x, v))
        g = g.cut_out_of(x)
        return children.is_empty()

    @claim
    def no_large_sets(g: SymbolicDag):
        large = [node_sets(g).where(lambda z: count(z) >= k) for k in (2, 9)]
        return large[0].is_empty()

    assert [proof.verdict for proof in causalsat.prove([same_parents, no_children, no_large_sets]).proofs] == [
        "refuted"
    ] * 3


def test_a_part_of_a_family():
    @claim
    def all_are_empty(family: TargetFamily):
        return count(family.where(lambda s: s.is_empty())) == count(family)

    assert causalsat.prove(all_are_empty).verdict == "refuted"
    all_are_empty = lambda g, family: g.augmented(family.where(lambda s: NEVER)).edges.is_empty()  # noqa: E731
    all_are_empty.__annotations__ = {"g": SymbolicDag, "family": TargetFamily}
    with pytest.raises(ClaimError, match="no family itself"):
        claim(all_are_empty)


def test_ways_of_writing_that_agree():
    @claim
    def alike(g: SymbolicMixedGraph, x: Node, y: Node):
        return all_of(
            g.do(x).do(y) == g.do(x | y),
            for_all(g.edges, lambda u, v: g.adjacent(v, u)),
            count(g.edges, lambda u, v: u == x) == count(g.children(x)),
            count(g.nodes) * count(g.nodes) == count(g.nodes, lambda u, v: u == u),
        )

    assert causalsat.prove(alike).verdict == "holds"


def test_equivalent_graphs_have_the_same_nodes():
    @claim
    def with_a_part(g: SymbolicAdmg, s: NodeSet):
        return markov_equivalent(g, g.projected(s)).iff(s.equals(g.nodes))

    @claim
    def with_a_world(g: SymbolicDag, x: Node):
        return isolated_equivalent(g.do(x), g).iff(g.sources.has(x))

    assert causalsat.prove([with_a_part, with_a_world]).verdict == "holds"


def test_why_a_separation_fails():
    @claim
    def sigma_is_d(g: SymbolicMixedGraph, x: Node, y: Node, z: NodeSet):
        return g.separated(x, y, z).implies(g.sigma_separated(x, y, z))

    @claim
    def without_edges(g: SymbolicDag, x: Node, y: Node, z: NodeSet):
        return (g.edges.is_empty() & (x != y)).implies(g.separated(x, y, z))

    assert "is sigma-open in g, given" in str(causalsat.prove(sigma_is_d))
    assert "is in two of the three sets of a separation in g" in str(causalsat.prove(without_edges))


def test_a_hypothesis_that_no_rival_meets():
    def absurd(m):
        return identifiable(m, lambda rival: maximal(rival) & pure_children(rival) & ~pure_children(rival))

    (premise,) = causalsat.prove(claim(latents=2)(absurd)).unmet
    assert premise.startswith("maximal(rival) and")


def test_two_claims_in_a_file_cannot_share_a_name(run, saved):
    text = "from causalsat.claims import *\n" + "".join(f"@claim\ndef c(m): return {f}\n" for f in ("NEVER", "ALWAYS"))
    code, _, err = run("prove", saved(text, "claims.py"))
    assert (code, "two claims called 'c'" in err) == (2, True)


def test_cases_are_kept_and_spread(tmp_path):
    kept, alone = tmp_path / "kept.json", causalsat.prove(ROOT / "examples/theorems.py", nodes=6).to_json()
    assert causalsat.prove(ROOT / "examples/theorems.py", nodes=6, jobs=2, checkpoint=kept).to_json() == alone
    assert len(json.loads(kept.read_text())["done"]) == 6 * 5 + 5 * 36 + 1  # the small sizes, and the cases of 6 nodes

    @claim(nodes=7)
    def near(g: SymbolicDag, x: Node, y: Node):
        return ~g.path(x, y) | (count(g.ancestors(y)) <= 5)

    assert str(causalsat.prove(near, checkpoint=tmp_path / "other.json")) == str(causalsat.prove(near))


def deep(g):
    for _ in range(200):
        g = g.do(g.sources)
    return g.edges.is_empty()


def wide(g):
    edges = g.edges
    for _ in range(40):
        edges = edges.join(edges)
    return edges.is_empty()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (lambda g: least_set(g.nodes, lambda s, v: ~s.has(v)).is_empty(), "monotone"),
        (lambda g: least_set(g.nodes, lambda s, v: g.separated(v, g.sources, s)).is_empty(), "monotone"),
        (lambda g: least_set(g.nodes, lambda s, v: g.do(s).sources.has(v)).is_empty(), "monotone"),
        (lambda g: least_set(g.nodes, lambda v: v == v).is_empty(), "needs 2 parameters"),
        (lambda g: g.edge(g.nodes, g.nodes), "expected a node, got a set of nodes"),
        (lambda g: g.parents(g.edges).is_empty(), "expected a set of nodes, got a relation"),
        (lambda g: g.parents("V1").is_empty(), "got str"),
        (lambda g: g == g.do(g.nodes), "a.equals"),
        (lambda g: count(g.nodes) <= 1.5, "whole number"),
        (lambda g: exists(g, lambda v: NEVER), "expected a set, got a mixed graph"),
        (lambda g: g.nodes, "expected a formula, got a set of nodes"),
        (lambda g: maximal(g), "maximal cannot take a mixed graph"),
        (lambda g: all_of(g.edge(u, u) for u in g.nodes), "cannot be looped over"),
        (lambda g: exists(g.nodes, lambda v: v in g.nodes), "s.has"),
        (lambda g: exists(g.nodes, lambda v: g.parents({v}).is_empty()), "only"),
        (deep, "operators deep"),
        (wide, "in all"),
    ],
)
def test_mistakes_are_named(statement, message):
    statement.__annotations__ = {"g": SymbolicMixedGraph}
    with pytest.raises(ClaimError, match=message):
        claim(statement)


def test_the_six_theorems_at_small_sizes(run):
    code, out, _ = run("prove", ROOT / "examples/theorems.py", "--nodes", 6, "--json")
    assert (code, [(own["verdict"], own["unmet_premises"]) for own in json.loads(out)["claims"]]) == (
        0,
        [("holds", [])] * 6,
    )
