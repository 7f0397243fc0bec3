"""The clauses for d-connection, and the axioms beside them, against the definition."""

import random
from itertools import combinations

import pytest
from oracles import mixed
from pysat.solvers import MinisatGH

from causalsat_encodings.boolean.bitsets import members, subsets
from causalsat_encodings.boolean.circuit import TRUE, Circuit
from causalsat_encodings.mixed.connections import Connections
from causalsat_encodings.mixed.graphs import SeparationQuery, possible_edges


@pytest.mark.parametrize("seed", range(4))
def test_the_edges_decide_every_connection_and_break_no_axiom(seed):
    rng, circuit, size = random.Random(seed), Circuit(), 5
    edges = {edge: circuit.input() for edge in possible_edges(size) if rng.random() < 0.9}
    connections, order = Connections(circuit, edges), rng.sample(range(size), size)
    literals = {
        (question := SeparationQuery(intervened, x, given, y)): connections.connected(question, order)
        for intervened in (0, rng.randrange(1, 8))
        for x, y in combinations(range(size), 2)
        for given in subsets(31 ^ 1 << x ^ 1 << y)
    }
    axioms = list(connections.axioms())
    assert axioms
    with MinisatGH(bootstrap_with=[[TRUE], *connections.clauses]) as solver:
        for _ in range(15):
            graph = frozenset(rng.sample(list(edges), rng.randrange(2, 10)))
            true = set()
            for (intervened, x, given, y), literal in literals.items():
                separated = mixed.separated(graph, frozenset(members(intervened)), x, y, frozenset(members(given)))
                true.add(-literal if separated else literal)
            is_known, implied = solver.propagate([e if edge in graph else -e for edge, e in edges.items()])
            assert is_known
            assert true <= {TRUE, *implied}
            assert all(true.intersection(axiom) for axiom in axioms)
