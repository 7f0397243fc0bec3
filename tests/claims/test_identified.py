"""The word `identified`: its circuit against the direct check, and what an answer shows against enumeration."""

import pickle
from collections import Counter
from functools import cache
from itertools import combinations, permutations, product
from random import Random

import pytest
from oracles import effects as oracle
from oracles.brute import dags, subsets

import causalsat
from causalsat.claims import (
    NO_NODES,
    ClaimError,
    Node,
    NodeSet,
    SymbolicAdmg,
    SymbolicDag,
    SymbolicLinearModel,
    SymbolicMixedGraph,
    TargetFamily,
    claim,
    count,
    definition,
    disjoint,
    do_rule_2,
    edge_reversed,
    exists,
    for_all,
    identifiable_effect,
    identified,
    least_set,
)
from causalsat.effects.formulas import Probability
from causalsat.effects.hedges import is_identifiable
from causalsat.engine.budget import Budget
from causalsat.prover.values import Checks
from causalsat_encodings.boolean.bitsets import bitset_of
from causalsat_encodings.boolean.circuit import TRUE, Assignment, Circuit
from causalsat_encodings.boolean.relations import certain, table
from causalsat_encodings.graphs.records import GraphOn
from causalsat_encodings.logic.grounding import EXACT, Grounder
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature, bidirected


@claim
def word(g: SymbolicAdmg, on: NodeSet, do: NodeSet, given: NodeSet):
    return identified(g, on, do, given)


@cache
def circuit_of(size):
    """The word, as a function of the edges and the sets. It evaluates one circuit, whose inputs they are."""
    circuit, nodes = Circuit(), range(size)
    members = [permutations(nodes, 2), combinations(nodes, 2), nodes, nodes, nodes]
    edges, arcs, *sets = inputs = [table((member, circuit.input()) for member in own) for own in members]
    graph = GraphOn.encode(circuit, certain(nodes), edges, arcs)
    literal = word.conclusion.literal(Grounder(circuit, size), dict(zip(word.parameters, [graph, *sets])), EXACT)

    def truth(*values):
        signed = (
            own[member] if member in value else -own[member] for own, value in zip(inputs, values) for member in own
        )
        return Assignment(circuit, [TRUE, *signed])[literal]

    return truth


def verdicts(size, edges, arcs, effects):
    """For each (on, do, given): the circuit, the prover's direct check and `is_identifiable` agree."""
    graph = GraphOn.meaning(frozenset(range(size)), frozenset(edges), frozenset(arcs))
    adjacency = Adjacency.of(size, [*(Feature(DIRECTED, *edge) for edge in edges), *(bidirected(*a) for a in arcs)])
    checks = Checks(size, size, Budget())
    for sets in effects:
        on, do, given = map(bitset_of, sets)
        expected = is_identifiable(adjacency, Probability(on & ~do & ~given, given & ~do, do), [0])
        assert circuit_of(size)(edges, arcs, *sets) == expected, (graph, sets)
        assert word.conclusion.evaluate(checks, dict(zip(word.parameters, [graph, *map(frozenset, sets)]))) == expected
        yield expected


def test_all_graphs_on_three_nodes():
    roles = [own for own in product(range(4), repeat=3) if 0 in own and 1 in own]
    effects = [[[v for v in range(3) if own[v] == role] for role in range(3)] for own in roles]
    graphs = list(product(dags(3), subsets(combinations(range(3), 2))))
    assert len(graphs) == 200
    assert {found for edges, arcs in graphs for found in verdicts(3, edges, arcs, effects)} == {True, False}


@pytest.mark.parametrize("size", [4, 5])
def test_random_graphs_with_conditional_and_overlapping_effects(size):
    rng, found = Random(size), Counter()
    for _ in range(40):
        names, edges = oracle.random_diagram(rng, size, 0.6, 0.4)
        directed, arcs = (
            [tuple(map(names.index, ends)) for own, *ends in sorted(edges) if own == kind]
            for kind in ("directed", "confounded")
        )
        asked = (oracle.random_effect(rng, names, edges) for _ in range(6))
        effects = [[list(map(names.index, effect[key])) for key in ("on", "do", "given")] for effect in asked]
        effects += [[rng.sample(range(size), rng.randrange(4)) for _ in range(3)] for _ in range(3)]
        found.update(verdicts(size, directed, arcs, effects))
    assert min(found[True], found[False]) > 50


def test_the_solver_finds_all_effects_of_either_kind():
    """Each model found has passed the direct check, so if the counts add up, none was missed."""

    def counted(sign):
        @claim(nodes=3)
        def effect(g: SymbolicAdmg, y: Node, x: Node, z: NodeSet):
            return disjoint(x, y, z) & sign(identified(g, y, x, z))

        return causalsat.find(effect, labelled=True).counts

    yes, no = counted(lambda word: word), counted(lambda word: ~word)
    assert (yes[1], no[1]) == (10, 2) and yes[2] + no[2] == 200 * 6 * 2


def checked(effect):
    """A formula or a pair of models that passes the oracle proves the verdict."""
    answer, edges = effect["answer"], oracle.edges_in(effect["graph"])
    if effect["identified"]:
        oracle.check_formula(answer, oracle.random_model(Random(0), effect["graph"]["variables"], edges))
    else:
        oracle.check_rivals(answer, edges, edges)
        assert set(answer["hedge"]["inner"]) < set(answer["hedge"]["outer"])
    return effect["identified"]


def test_a_counterexample_has_a_formula_and_two_models():
    @claim
    def conditioning_is_harmless(g: SymbolicAdmg, x: Node, y: Node, z: NodeSet):
        return (disjoint(x, y, z) & identified(g, y, x)).implies(identified(g, y, x, given=z))

    proof = causalsat.prove(conditioning_is_harmless, limit=6)
    examples = proof.to_json()["counterexamples"]
    assert [list(map(checked, example["effects"])) for example in examples] == [[True, False]] * 6
    assert all(effect["graph"] == example["models"][0] for example in examples for effect in example["effects"])
    for words in "identified(g, y, x, {}) is true", "identified(g, y, x, z) is false", "A hedge", "Second model":
        assert str(proof).count(words) == 6
    assert str(pickle.loads(pickle.dumps(proof))) == str(proof)


def test_a_found_model_explains_a_derived_graph_within_a_definition():
    @definition
    def is_lost(g, x, hidden):
        return exists(g.nodes - hidden, lambda y: ~identified(g.projected(g.nodes - hidden), y, x))

    @claim
    def hiding_hurts(g: SymbolicDag, x: Node, h: Node):
        return is_lost(g, x, h)

    finding = causalsat.find(hiding_hurts, limit=1)
    ((effect,),) = (example["effects"] for example in finding.to_json()["examples"])
    assert not checked(effect) and len(effect["graph"]["variables"]) == 2
    assert "g.projected(g.nodes - h) is the graph with V2 -> V3, V2 <-> V3." in str(finding)


@pytest.mark.parametrize(
    "both_are_lost",
    [
        lambda ys, lost: for_all(ys, lost),
        lambda ys, lost: count(ys, lost) == 2,
        lambda ys, lost: ys.where(lost).equals(ys),
        lambda ys, lost: least_set(ys, lambda _, y: lost(y)).equals(ys),
    ],
)
def test_each_node_is_explained_where_no_one_decides(both_are_lost):
    @claim(nodes=3)
    def two_lost(g: SymbolicAdmg, x: Node):
        return (count(g.nodes) == 3) & both_are_lost(g.nodes - x, lambda y: ~identified(g, y, x))

    (example,) = causalsat.find(two_lost, limit=1).to_json()["examples"]
    assert list(map(checked, example["effects"])) == [False, False]


def test_added_nodes_keep_their_names():
    @claim(nodes=2, targets=1)
    def bow(g: SymbolicAdmg, family: TargetFamily, x: Node, y: Node):
        return (count(family.edges) == 2).implies(identified(g.augmented(family), y, x, family.nodes))

    (effect,) = causalsat.prove(bow).to_json()["counterexamples"][0]["effects"]
    assert not checked(effect) and effect["answer"]["effect"] == {"on": ["V2"], "given": ["F1"], "do": ["V1"]}


def test_an_effect_with_no_outcome_is_said_to_have_none():
    @claim
    def distinct(g: SymbolicAdmg, x: Node, y: Node):
        return identified(g, y, x).implies(x != y)

    proof = causalsat.prove(distinct)
    assert "No outcome is left" in str(proof)
    assert [(own["identified"], own["answer"]) for own in proof.to_json()["counterexamples"][0]["effects"]] == [
        (True, None)
    ]


@claim
def rule_2(g: SymbolicAdmg, x: NodeSet, y: NodeSet, z: NodeSet):
    return (disjoint(x, y, z) & do_rule_2(g, y, NO_NODES, x, z)).implies(identified(g, y, x, z))


@claim
def from_the_joint_effect(g: SymbolicAdmg, x: NodeSet, y: NodeSet, z: NodeSet):
    return identified(g, y | z, x).implies(identified(g, y, x, z))


@claim
def as_the_older_word(g: SymbolicAdmg, x: NodeSet, y: NodeSet):
    return identified(g, y, x).iff(identifiable_effect(g, x, y - x))


@claim
def nothing_hidden(g: SymbolicDag, x: NodeSet, y: NodeSet, z: NodeSet):
    return for_all(g.worlds, lambda w: identified(w, y, x, z))


@pytest.mark.parametrize(
    "truth", [rule_2, from_the_joint_effect, as_the_older_word, nothing_hidden], ids=lambda c: c.name
)
def test_a_truth_has_a_certificate(truth, tmp_path):
    assert causalsat.prove(truth).verdict == "holds"
    causalsat.prove(truth, nodes=3, certificate=tmp_path / "proof.zip")
    assert causalsat.recheck(tmp_path / "proof.zip").verdict == "valid"


def cyclic(g: SymbolicMixedGraph, x: Node):
    return identified(g, g.nodes, x)


def cyclic_world(g: SymbolicMixedGraph, x: Node):
    return identified(g.do(x), g.nodes, x)


def derived(g: SymbolicDag, x: Node, y: Node):
    return identified(edge_reversed(g, x, y), y, x)


def linear(m: SymbolicLinearModel, x: Node):
    return identified(m, m.nodes, x)


def latents(m, x: Node):
    return identified(m.observational, m.latents, x)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        *((own, "may have cycles") for own in (cyclic, cyclic_world, derived)),
        (linear, "not a linear model"),
        (latents, "observed nodes"),
    ],
)
def test_other_graphs_are_refused(statement, cause):
    with pytest.raises(ClaimError, match=cause):
        claim(statement)


def test_the_way_round_the_refusal():
    @claim(nodes=3)
    def reversed_edge(g: SymbolicAdmg, h: SymbolicAdmg, x: Node, y: Node):
        return (g.edge(x, y) & h.equals(edge_reversed(g, x, y))).implies(identified(h, y, x))

    assert causalsat.prove(reversed_edge).verdict == "holds"
