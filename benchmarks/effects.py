"""`identify`: agreement with y0, speed beside y0 and ananke, and answers from evidence."""

import statistics
import sys
import time
from collections import Counter
from itertools import batched, combinations, product

import causalsat
from benchmarks.harness import ROOT, header, row

sys.path.append(str(ROOT / "tests"))
from oracles import effects as oracle
from oracles.brute import subsets

# Each program prints a verdict, or null after an error, and a time for each problem. Graphs are not timed.
LOOP = """
import contextlib, json, sys, time
sys.setrecursionlimit(100_000)
results = []
for names, edges, confounded, effect in json.load(open(sys.argv[1])):
    graph = build(names, list(map(tuple, edges)), list(map(tuple, confounded)))
    start = time.perf_counter()
    found = None
    with contextlib.redirect_stdout(None), contextlib.suppress(*ERRORS):
        found = answer(graph, **effect) is not None
    results.append((found, time.perf_counter() - start))
print(json.dumps(results))
"""
OURS = """
import causalsat
ERRORS = ()
build = causalsat.MixedGraph
def answer(graph, do, on, given):
    return causalsat.identify(graph, do, on, given).formula
answer(build("xy", ["xy"]), "x", "y", [])
"""
Y0 = """
from y0.algorithm.identify import identify_outcomes
from y0.dsl import Variable
from y0.graph import NxMixedGraph
from networkx import NetworkXError
ERRORS = NetworkXError, KeyError  # y0 loses some nodes without edges
def build(names, edges, confounded):
    return NxMixedGraph.from_str_edges(names, edges, confounded)
def answer(graph, do, on, given):
    found = identify_outcomes(graph, *({*map(Variable, names)} or None for names in (do, on, given)))
    return None if found is None else found.to_text()
"""
ANANKE = """
from ananke.graphs import ADMG as build
from ananke.identification import OneLineID
ERRORS = ()
def answer(graph, do, on, given):
    query = OneLineID(graph, do, on)
    return query.functional() if query.id() else None
"""


def _saved(bench, problems):
    documents = ((oracle.document_of(names, edges), effect) for names, edges, effect in problems)
    return bench.save([(d["variables"], d["edges"], d["confounded"], effect) for d, effect in documents])


def _small_problems():
    """Every diagram on up to 4 nodes, up to the order of its nodes, with every joint effect."""
    for size in 2, 3, 4:
        names = [f"v{k}" for k in range(size)]
        possible = [(kind, *pair) for kind in ("directed", "confounded") for pair in combinations(names, 2)]
        for edges, roles in product(map(frozenset, subsets(possible)), product(["do", "on", None], repeat=size)):
            effect = {key: [v for v, role in zip(names, roles) if role == key] for key in ("do", "on", "given")}
            if effect["do"] and effect["on"]:
                yield names, edges, effect


def _random_problem(rng, size, *, conditional=True):
    density = rng.uniform(2, 5) / max(size, 6), rng.uniform(0.5, 2.5) / max(size, 6)
    names, edges = oracle.random_diagram(rng, size, *density)
    return names, edges, oracle.random_effect(rng, names, edges, conditional)


def _causal_problem(rng, size):
    """One cause, and an outcome that it has a path to."""
    while True:
        names, edges, _ = _random_problem(rng, size)
        graph = causalsat.load(oracle.document_of(names, edges))
        x = rng.randrange(size)
        if below := [v for v in range(size) if v != x and graph.graph.below(x, 0) >> v & 1]:
            return names, edges, {"do": [graph.nodes[x]], "on": [graph.nodes[rng.choice(below)]], "given": []}


def _agreement(bench):
    """Each answer that differs from y0's is checked by enumeration, and so is a sample of the small ones."""
    header("diagrams", "questions", "identified", "beside y0", "checked by enumeration")
    random = [_random_problem(bench.rng, bench.rng.randint(5, 12)) for _ in range(2000)]
    for title, problems in ("all on up to 4 nodes", list(_small_problems())), ("random, 5 to 12 nodes", random):
        answers = [causalsat.identify(oracle.document_of(*problem[:2]), **problem[2]) for problem in problems]
        ours, theirs = [answer.verdict == "identified" for answer in answers], []
        for part in batched(problems, 20_000, strict=False):
            peer = bench.peer("y0", Y0 + LOOP, _saved(bench, part))
            theirs += [found for found, _ in peer.json] if peer else []
        beside = ["crash y0" if b is None else "agree" if a == b else "differ" for a, b in zip(ours, theirs)]
        sizes = [len(names) + sum(edge[0] == "confounded" for edge in edges) for names, edges, _ in problems]
        small = [k for k, size in enumerate(sizes) if size <= 11]
        chosen = {*bench.rng.sample(small, min(len(small), 1000)), *(k for k, b in enumerate(beside) if b == "differ")}
        for k in sorted(chosen):
            (names, edges, _), answer = problems[k], answers[k].to_json()
            if ours[k]:
                oracle.check_formula(answer, oracle.random_model(bench.rng, names, edges))
            else:
                oracle.check_rivals(answer, edges, edges)
        row(title, f"{len(problems):,}", f"{sum(ours):,}", _verdicts(beside), f"{len(chosen):,}")


def _speed(bench):
    header("nodes", "questions", "identified", "causalsat", "y0", "ananke", "times the faster peer's speed")
    for size, count in (6, 200), (50, 50), (500, 10):
        path = _saved(bench, [_causal_problem(bench.rng, size) for _ in range(count)])
        runs = [bench.python(OURS + LOOP, path), bench.peer("y0", Y0 + LOOP, path)]
        runs.append(bench.peer("ananke", ANANKE + LOOP, path))
        totals = [run and (sum(t for _, t in run.json) if run.finished else run.seconds) / count for run in runs]
        cells = [run and f"{'' if run.finished else 'over '}{1000 * t:,.2f} ms" for run, t in zip(runs, totals)]
        best = min(filter(None, totals[1:]), default=None)
        row(size, count, sum(found for found, _ in runs[0].json), *cells, best and f"{best / totals[0]:.1f}")


def _verdicts(answers):
    return ", ".join(f"{n:,} {verdict}" for verdict, n in Counter(answers).most_common())


def _listing(bench):
    header("variables", "answers that agree with listing every graph")
    for size, count in (3, 500), (4, 100):
        row(size, _verdicts(oracle.compare_with_listing(bench.rng, size) for _ in range(count)))


def _reach(bench):
    header("variables", "answers from evidence", "median", "slowest")
    for size in 6, 10, 14, 18:
        runs = []
        for _ in range(20):
            evidence, edges = oracle.random_evidence(bench.rng, size)
            effect = oracle.random_effect(bench.rng, evidence["variables"], edges)
            start = time.perf_counter()
            runs.append((causalsat.identify(evidence, **effect, timeout=60), time.perf_counter() - start))
        times = [seconds for _, seconds in runs]
        verdicts = _verdicts("stopped" if answer.stopped else answer.verdict for answer, _ in runs)
        row(size, verdicts, f"{statistics.median(times):.2f} s", f"{max(times):.1f} s")


def run(bench):
    for table in _speed, _agreement, _listing, _reach:
        table(bench)
        print()
