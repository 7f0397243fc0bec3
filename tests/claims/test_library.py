"""Each definition of the library agrees with one that lists paths: on all small graphs, and on some larger ones."""

import random
import subprocess
import sys
from functools import cache
from itertools import combinations, permutations, product
from math import prod

import by_paths
import pytest
from by_paths import Graph, both_ways
from conftest import ROOT
from oracles.brute import dag_shapes, dags, subsets

import causalsat
from causalsat import claims
from causalsat.claims import ALWAYS, SymbolicDag, SymbolicMixedGraph, claim
from causalsat.prover.claim import parameters_of
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.terms import symbolic

# The parameters of each definition. "3 sets" are disjoint, and a "knowledge" graph lies between a DAG and its pattern.
DEFINITIONS = {
    "mixed": "ancestral acyclification moral_graph chordal",
    "mixed, set": "strong_component c_component",
    "mixed, node, node": "edge_reversed",
    "mixed, node, node, node": "unshielded_collider",
    "mixed, set, set, set": "intercepts",
    "admg": "maximal_ancestral",
    "admg, admg": "same_unshielded_colliders",
    "admg, set": "mag_of hedge_hull",
    "admg, node, node": "discriminating_path",
    "admg, node, node, set": "inducing_path",
    "admg, 2 sets": "causal_nodes forbidden_nodes proper_back_door_graph has_hedge identifiable_effect",
    "admg, 2 sets, set, set": "hedge",
    "admg, 3 sets": "adjustment_criterion back_door_criterion front_door_criterion",
    "admg, 4 sets": "do_rule_1 do_rule_2 do_rule_3",
    "dag": "pattern essential_graph",
    "dag, family": "conservative",
    "dag, any dag, family": "interventionally_equivalent",
    "partial": "directed_edges undirected_edges v_structure_edges strongly_protected chain_graph essential "
    "meek_rule_1 meek_rule_2 meek_rule_3 meek_rule_4",
    "partial, relation": "oriented",
    "any dag, partial": "consistent_extension",
    "knowledge": "meek_closure",
}
KINDS = {name: kinds.split(", ") for kinds, names in DEFINITIONS.items() for name in names.split()}
DECLARED = {"node": "Node", "set": "NodeSet", "relation": "Relation", "family": "TargetFamily", "admg": "SymbolicAdmg"}
DECLARED |= dict.fromkeys(["dag", "any dag"], "SymbolicDag")
DECLARED |= dict.fromkeys(["mixed", "partial", "knowledge"], "SymbolicMixedGraph")


@cache
def values(kind, size):
    """Each is a tuple of arguments. Where it loses nothing, graphs that differ only in names are left out."""
    nodes = frozenset(range(size))
    if kind.endswith("sets"):
        places = product(range(int(kind[0]) + 1), repeat=size)
        return [tuple(frozenset(v for v in nodes if own[v] == k) for k in range(int(kind[0]))) for own in places]
    shapes = [Graph(nodes, edges) for edges, _ in dag_shapes(size)]
    arcs = list(map(both_ways, subsets(combinations(nodes, 2))))
    every = {
        "node": lambda: nodes,
        "set": lambda: subsets(nodes),
        "relation": lambda: subsets(permutations(nodes, 2)),
        "family": lambda: (Graph(frozenset([-1, -2]), edges) for edges in subsets(product([-1, -2], nodes))),
        "dag": lambda: shapes,
        "any dag": lambda: (Graph(nodes, edges) for edges in dags(size)),
        "admg": lambda: (g._replace(confounders=own) for g in shapes for own in arcs),
        "partial": lambda: (Graph(nodes, edges) for edges in subsets(permutations(nodes, 2))),
        "mixed": lambda: (p._replace(confounders=own) for (p,) in values("partial", size) for own in arcs),
        "knowledge": lambda: {by_paths.oriented(by_paths.pattern(g), own) for g in shapes for own in subsets(g.edges)},
    }
    return [(value,) for value in every[kind]()]


def agreeing_results(name, size, most):
    """On all arguments, or on so many at random if there are more."""
    declared = [DECLARED.get(own, "NodeSet") for own in KINDS[name] for _ in values(own, 1)[0]]
    variables = parameters_of((f"p{k}", kind) for k, kind in enumerate(declared))
    expression, evaluation = getattr(claims, name)(*map(symbolic, variables)).expression, Evaluation(size)
    each, choice = [values(kind, size) for kind in KINDS[name]], random.Random(0).choice
    for parts in product(*each) if prod(map(len, each)) <= most else (map(choice, each) for _ in range(most)):
        arguments = sum(parts, ())
        result = expression.evaluate(evaluation, dict(zip(variables, arguments)))
        assert result == getattr(by_paths, name)(*arguments), arguments
        yield result


@pytest.mark.parametrize("name", KINDS)
def test_a_definition_agrees_with_brute_force(name):
    results = {*agreeing_results(name, 3, 3_100), *agreeing_results(name, 4, 4_096 if name == "meek_rule_4" else 600)}
    assert len(results) > 1


def test_the_manual_lists_every_definition():
    page = (ROOT / "docs/catalogue.md").read_text()
    assert [name for name in KINDS if f"`{name}(" not in page] == []


def test_unlabelled_dags():
    """OEIS A003087."""

    @claim(nodes=6)
    def any_dag(g: SymbolicDag):
        return ALWAYS

    assert causalsat.find(any_dag, count=True).counts == (1, 2, 6, 31, 302, 5_984)


def test_essential_graphs():
    """OEIS A007984, and the same up to isomorphism."""

    @claim(nodes=5)
    def essential(p: SymbolicMixedGraph):
        return claims.essential(p)

    assert causalsat.find(essential, labelled=True).counts == (1, 2, 11, 185, 8_782)
    assert causalsat.find(essential, nodes=4, count=True).counts == (1, 2, 5, 20)


def test_a_new_process_knows_the_words_of_a_certificate(tmp_path):
    @claim(nodes=3)
    def extends(g: SymbolicDag):
        return claims.consistent_extension(g, claims.essential_graph(g)) & claims.maximal_ancestral(g)

    causalsat.prove(extends, certificate=tmp_path / "proof.json")
    assert subprocess.run([sys.executable, "-m", "causalsat", "recheck", tmp_path / "proof.json"]).returncode == 0
