"""Is this coefficient determined? Random queries, beside the same question put straight to z3."""

import time
from fractions import Fraction
from itertools import combinations, permutations
from statistics import median

import causalsat
from benchmarks.harness import header, row
from causalsat.engine.budget import Budget, UndecidedError
from causalsat.engine.smt import Condition, solution
from causalsat.linear.inquiry import why
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.algebra.polynomials import ONE, number
from causalsat_encodings.linear.equations import Unknowns
from causalsat_encodings.mixed.graphs import DIRECTED, Feature

LIMIT = 20
QUERIES = 8


def random_problem(rng, size):
    names = [f"v{i}" for i in range(size)]

    def some(pairs, many):
        return {
            pair: Fraction(rng.choice([-1, 1]) * rng.randrange(700, 4800), 10007)
            for pair in rng.sample(list(pairs), many)
        }

    model = causalsat.LinearModel(names, some(permutations(names, 2), size), some(combinations(names, 2), size // 3))
    experiments = []
    for _ in range(rng.randrange(2, size + 1)):
        measured = rng.sample(names, size - rng.randrange(size // 3 + 1))
        cut = min(rng.choice([0, 1, 1, 1, 2]), len(measured) - 1)
        experiments.append({"intervened": measured[:cut], "observed": measured[cut:]})
    return model, causalsat.observe(
        model, experiments={"kind": "experiments", "variables": names, "experiments": experiments}
    )


def direct(evidence, edge):
    """One model, then another with a different coefficient. It leaves out covariances and stability, to z3's gain."""
    unknowns, equations = Unknowns(len(evidence.variables)), []
    experiments = {experiment.intervened for experiment in evidence.experiments}
    for design in evidence.experiments:
        equations += [unknowns.response(design.intervened, u)[v] - number(value) for u, v, value, _ in design.effects]
    for paths in {inference.paths for inference in GraphSpace(evidence, Budget()).inferences}:
        product = ONE
        for start, end, avoided in paths:
            experiments.add(avoided | 1 << start)
            product *= unknowns.response(avoided | 1 << start, start)[end]
        equations.append(product)
    conditions = [Condition(p) for p in equations + [p for held in experiments for p in unknowns.equilibrium(held)]]
    start, value = time.perf_counter(), unknowns.value(edge)
    found = solution(conditions, Budget(), LIMIT).get(min(value.unknowns), 0)
    solution([*conditions, Condition(value, "distinct", found)], Budget(), LIMIT - (time.perf_counter() - start))


def timed(query):
    start = time.perf_counter()
    try:
        return None if query() is False else time.perf_counter() - start
    except UndecidedError:
        return None


def run(bench):
    header("variables", "faithfulness", f"causalsat: answered of {QUERIES}", "median", "slowest", "direct z3: answered")
    for size in range(3, 9):
        for faithfulness in "none", "rules", "full":
            ours, theirs = [], []
            for _ in range(QUERIES):
                model, shown = random_problem(bench.rng, size)
                evidence = causalsat.load(shown.to_json() | {"assume": {"faithfulness": faithfulness}})
                pair = bench.rng.choice([*model.edges, *bench.rng.sample(list(permutations(model.variables, 2)), size)])
                edge = Feature(DIRECTED, *map(model.index.get, pair))

                def query():
                    finding = why(evidence, edge, Budget(LIMIT), reasons=False).finding
                    assert finding.value in (None, model.edges.get(pair, 0))
                    return finding.determined is not None

                ours.append(timed(query))
                theirs += [timed(lambda: direct(evidence, edge))] if faithfulness != "full" else []
            times = list(filter(None, ours))
            answered = len(list(filter(None, theirs))) if theirs else ""
            row(size, faithfulness, len(times), f"{median(times):.2f} s", f"{max(times):.2f} s", answered)
