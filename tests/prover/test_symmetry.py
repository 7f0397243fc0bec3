"""Symmetry breaking, mirrored cases and one-sided circuits lose no counterexample, and add none."""

import random
from itertools import combinations, permutations

import pytest
from conftest import ROOT
from pysat.solvers import Cadical195

import causalsat
from causalsat.claims import Node, NodeSet, SymbolicAdmg, SymbolicDag, SymbolicMixedGraph, claim, count
from causalsat.engine.budget import Budget
from causalsat.formats.claims import read_claims
from causalsat.prover.cases import choices
from causalsat.prover.scopes import Size
from causalsat.prover.spaces import Counterexamples
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Circuit, Clauses
from causalsat_encodings.boolean.relations import certain, table
from causalsat_encodings.graphs.domains import Admgs, MixedGraphs
from causalsat_encodings.graphs.records import GraphCircuit
from causalsat_encodings.graphs.separation import DSeparated
from causalsat_encodings.logic.grounding import ASSERTED, concrete
from causalsat_encodings.logic.relations import Reachable


@pytest.mark.parametrize("kind", [Admgs, MixedGraphs])
def test_every_coloured_graph_has_a_sorted_renaming(kind):
    rng, nodes, circuit = random.Random(0), range(5), Circuit()
    for _ in range(150):
        density, pairs = rng.random(), (permutations if kind.has_cycles else combinations)(nodes, 2)
        edges = [pair for pair in pairs if rng.random() < density]
        colours = [rng.sample(nodes, rng.randrange(4)) for _ in range(rng.randrange(3))]

        def is_sorted(name):
            renamed = certain((name[u], name[v]) for u, v in edges)
            own = [certain(name[v] for v in members) for members in colours]
            is_ordered = kind.has_cycles or all(u < v for u, v in renamed)
            return is_ordered and kind.is_sorted(GraphCircuit(circuit, certain(nodes), renamed), own) == TRUE

        assert any(map(is_sorted, permutations(nodes))), (edges, colours)


@pytest.mark.parametrize("seed", range(6))
def test_a_one_sided_circuit_can_be_exact_and_never_errs_on_the_other_side(seed):
    rng, circuit, nodes = random.Random(seed), Circuit(), certain(range(5))
    graph, _ = MixedGraphs.any(circuit, circuit.input, nodes)
    a, b, given = (table((v, circuit.input()) for v in nodes) for _ in range(3))
    inputs = {*graph.edges.values(), *graph.confounders.values(), *a.values(), *b.values(), *given.values()}
    assert DSeparated.one_sided[0] == ASSERTED != Reachable.one_sided[0]
    separated = DSeparated.one_sided[1](circuit, graph, a, b, given)
    reached = Reachable.one_sided[1](circuit, graph.edges, a)
    clauses = Clauses(circuit)
    with Cadical195(
        bootstrap_with=[*clauses.requiring(TRUE), *clauses.defining([separated, *(-own for own in reached.values())])]
    ) as solver:
        for _ in range(300):
            true = {TRUE} | {literal for literal in sorted(inputs) if rng.random() < 0.22}
            assumed = [literal if literal in true else -literal for literal in inputs]
            direct = [concrete(value, true.__contains__) for value in (graph, a, b, given)]
            assert solver.solve([*assumed, separated]) == DSeparated.meaning(*direct)
            expected = Reachable.meaning(direct[0].edges, direct[1])
            assert solver.solve([*assumed, *(-reached[v] for v in nodes if v not in expected)])
            assert not any(solver.solve([*assumed, -reached[v]]) for v in expected)


def test_only_symmetric_claims_lose_their_mirrored_cases():
    size, left = Size((6,)), {}
    for own in read_claims(ROOT / "examples/theorems.py"):
        spaces = (Counterexamples(own, size, case, Budget()) for case in choices(own, size))
        left[own.name] = {space.case for space in spaces if space.constraints["claim"] != FALSE}
    assert left["verma_pearl"] >= set(combinations(range(6), 2))
    assert not any(x > y for name in ("verma_pearl", "moralisation", "projection") for x, y in left[name])
    assert left["tian"] >= {(5, 4), (4, 5)}


@pytest.mark.parametrize("kind", [SymbolicDag, SymbolicAdmg, SymbolicMixedGraph])
@pytest.mark.parametrize("backwards", [False, True])
def test_a_counterexample_that_only_the_cases_of_six_nodes_hold(kind, backwards):
    @claim(nodes=6)
    def few(g: kind, x: Node, y: Node, z: NodeSet):
        top, bottom = (y, x) if backwards else (x, y)
        between = g.children(top) & g.parents(bottom) & z
        return ~(g.edge(top, bottom) & (count(between - top - bottom) >= 4))

    proof = causalsat.prove(few)
    assert (proof.verdict, proof.searched, len(proof.counterexample[0].edges)) == ("refuted", 5, 9)
