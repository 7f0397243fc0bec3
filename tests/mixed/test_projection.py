import random
from itertools import combinations

import pytest
from oracles.projection import by_paths, graph_numbered

from causalsat.core.errors import InputError
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.projection import projected, projection
from causalsat.mixed.separation import questions, separated
from causalsat_encodings.mixed.graphs import SeparationQuery


def small_cases():
    """Every graph on 3 nodes, and sparse random ones on up to 7, each with its hidden nodes."""
    for number in range(2**9):
        yield from (("abc", *graph_numbered("abc", number), hidden) for hidden in ("", "b", "ac", "abc"))
    rng = random.Random(0)
    for _ in range(600):
        nodes, number = "abcdefg"[: rng.randint(4, 7)], rng.getrandbits(63) & rng.getrandbits(63)
        number &= rng.choice([-1, rng.getrandbits(63)])
        yield nodes, *graph_numbered(nodes, number), rng.sample(nodes, rng.randint(1, 3))


def test_the_projection_has_an_edge_for_each_path():
    for nodes, directed, confounded, hidden in small_cases():
        found = projection(MixedGraph(nodes, directed, confounded), hidden)
        expected = MixedGraph(set(nodes) - set(hidden), *by_paths(nodes, directed, confounded, hidden))
        assert (found.nodes, found.edges, found.confounded) == (expected.nodes, expected.edges, expected.confounded)
        in_place = MixedGraph(nodes, found.edges, found.confounded).graph
        assert (
            projected(MixedGraph(nodes, directed, confounded).graph, sum(1 << nodes.index(h) for h in hidden))
            == in_place
        )


def test_the_projection_keeps_the_separations_of_the_observed_under_intervention_too():
    for nodes, directed, confounded, hidden in small_cases():
        whole = MixedGraph(nodes, directed, confounded)
        part = projection(whole, hidden)
        # With the observed nodes first, both graphs number them alike.
        name = {v: f"{int(v in hidden)}{v}" for v in nodes}
        renamed = ([(name[u], name[v]) for u, v in edges] for edges in (directed, confounded))
        size = len(part.nodes)
        asked = [SeparationQuery(do, x, given, y) for x, y, given in questions(2**size - 1, 2) for do in (0, 1)]
        assert separated(part.graph, asked) == separated(MixedGraph(name.values(), *renamed).graph, asked)


def test_long_hidden_chains_and_cycles():
    hidden = [f"h{i}" for i in range(3000)]
    edges = [*zip(hidden, hidden[1:] + hidden[:1]), ("x", "h7"), ("h5", "x"), ("h6", "y"), ("h0", "z")]
    found = projection(MixedGraph([*hidden, *"xyz"], edges), hidden)
    assert found == MixedGraph("xyz", [("x", "y"), ("x", "z")], combinations("xyz", 2))


def test_a_projection_past_the_limit_is_refused():
    observed = [f"x{i}" for i in range(2001)]
    with pytest.raises(InputError, match="limit of 2,000,000 edges"):
        projection(MixedGraph(["h", *observed], [("h", x) for x in observed]), ["h"])
