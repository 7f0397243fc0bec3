"""The census of Foygel, Draisma and Drton (2012): unlabelled mixed graphs with at most n(n-1)/2 edges, by solutions."""

import time
from collections import Counter
from itertools import combinations, permutations

import causalsat
from benchmarks.harness import header, row
from causalsat.mixed.model import MixedGraph
from causalsat_encodings.mixed.graphs import DIRECTED, Adjacency, Feature, bidirected, possible_edges

KINDS = "one", "finite", "infinite"
EXPECTED = {  # by the number of nodes and whether the graph is acyclic, as computed with msolve
    (3, True): (17, 0, 5),
    (3, False): (2, 1, 3),
    (4, True): (343, 4, 368),
    (4, False): (239, 75, 404),
}


def unlabelled_graphs(size):
    def renamed(edge, order):
        u, v = order[edge.u], order[edge.v]
        return Feature(DIRECTED, u, v) if edge.type == DIRECTED else bidirected(u, v)

    seen, names = set(), tuple(f"x{v}" for v in range(size))
    for count in range(size * (size - 1) // 2 + 1):
        for edges in combinations(possible_edges(size), count):
            if frozenset(edges) not in seen:
                seen.update(frozenset(renamed(edge, order) for edge in edges) for order in permutations(range(size)))
                yield MixedGraph.named(names, Adjacency.of(size, edges))


def census(size):
    """The rows of the table for graphs of this size."""
    counts = Counter()
    for graph in unlabelled_graphs(size):
        counts[graph.graph.is_acyclic(), causalsat.identify(graph, linear=True).solutions] += 1
    return {(size, acyclic): tuple(counts[acyclic, kind] for kind in KINDS) for acyclic in (True, False)}


def run(bench):
    header(
        "nodes", "graphs", "one solution", "finitely many", "infinitely many", "as expected", "seconds for both rows"
    )
    for size in (3, 4):
        start = time.perf_counter()
        rows = census(size)
        seconds = f"{time.perf_counter() - start:.1f}"
        for key, counts in rows.items():
            row(size, "acyclic" if key[1] else "cyclic", *counts, "yes" if counts == EXPECTED[key] else "NO", seconds)
