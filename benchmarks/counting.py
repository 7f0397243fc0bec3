"""`solve --count` without listing: DAGs against PySDD, independent copies of Example 10, and a few statements."""

from benchmarks.harness import header, row

# A graph is acyclic if every non-empty set of nodes has one with no parent in the set. `closure` says that no node
# reaches itself, by Warshall's algorithm. The faster of the two is reported.
PYSDD = """
import sys
from functools import reduce
from itertools import combinations, permutations, product
from operator import and_, or_
from pysdd.sdd import SddManager, Vtree

nodes, formula = range(int(sys.argv[1])), sys.argv[2]
pairs = list(permutations(nodes, 2))
manager = SddManager.from_vtree(Vtree(len(pairs), vtree_type="right" if formula == "closure" else "balanced"))
edge = {pair: manager.literal(i) for i, pair in enumerate(pairs, 1)}
if formula == "closure":
    reach = edge | {(v, v): manager.false() for v in nodes}
    for via in nodes:
        for u, v in product(nodes[via + 1 :], repeat=2):
            reach[u, v] |= reach[u, via] & reach[via, v]
    conditions = (~reach[v, v] for v in nodes)
else:
    sets = (some for size in nodes[1:] for some in combinations(nodes, size + 1))
    conditions = (reduce(or_, (reduce(and_, (~edge[v, u] for u in some if u != v)) for v in some)) for some in sets)
print(reduce(and_, conditions).global_model_count())
"""
RUNS = 5
EXAMPLE_10 = [(1, 4, 5), (2, 5, 6), (3, 4, 6), (4, 5, 6)]


def graphs(size, experiments=(), **assume):
    return {"kind": "experiments", "variables": list("abcdefgh"[:size]), "experiments": experiments, "assume": assume}


def copies(number):
    cliques = [[f"X{x}_{copy}" for x in clique] for copy in range(number) for clique in EXAMPLE_10]
    return {"kind": "clique-families", "environments": [{"cliques": cliques}]}


def statements(rng, size):
    """An independence and two dependences, on different pairs, each with up to two given."""
    names, said = "abcdefgh"[:size], {}
    while len(said) < 3:
        x, y, *given = rng.sample(names, rng.randint(2, 4))
        said[frozenset([x, y])] = [x, y, given]
    independent, *dependent = said.values()
    return [{"independent": [independent], "dependent": dependent}]


def middle(results):
    """Of several runs, each with its result, the one of median time."""
    return sorted(results, key=lambda result: result[0].seconds)[RUNS // 2]


def run(bench):
    def counted(document):
        ours = bench.causalsat("solve", bench.save(document), "--count")
        return ours, ours.json["count"] if ours.finished else None

    header("DAGs on", "count", "causalsat", "PySDD", "times faster")
    for size in 6, 7:
        ours, count = middle(counted(graphs(size, acyclic=True, confounding=False)) for _ in range(RUNS))
        tried = ([bench.peer("pysdd", PYSDD, size, formula) for _ in range(RUNS)] for formula in ("closure", "sets"))
        peers = [middle((run, None) for run in runs)[0] for runs in tried if all(runs)]
        assert all(int(peer.output) == count for peer in peers if peer.finished and ours.finished)
        best = min(peers, key=lambda peer: peer.seconds, default=None)
        row(f"{size} nodes", count, ours, best, ours.against(best))
    print()
    header("copies of Example 10", "count", "causalsat", "times one copy")
    runs = {number: counted(copies(number)) for number in (1, 25, 50)}
    for number, (ours, count) in runs.items():
        assert count in (None, 2**number)
        row(number, count, ours, f"{ours.seconds / runs[1][0].seconds:.1f}")
    print()
    header("three statements on", "count", "causalsat")
    for size in 6, 7:
        for name, is_dag in ("DAGs", True), ("mixed graphs with cycles", False):
            ours, count = counted(graphs(size, statements(bench.rng, size), acyclic=is_dag, confounding=not is_dag))
            row(f"{size} variables, {name}", count, ours)
