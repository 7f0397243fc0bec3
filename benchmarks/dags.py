"""`check` and `compare` on benchmark networks, and how the closed form grows with the number of edges."""

import csv
import time

import causalsat
from benchmarks.harness import header, row
from causalsat.dag.isolated import isolated_class_size, isolated_equivalent


def networks(bench):
    for path in sorted((bench.shared / "data/networks").glob("*.nodes.csv")):
        name = path.name.split(".")[0]
        nodes, edges = (
            list(csv.reader(file.read_text().splitlines()))[1:] for file in (path, path.with_name(f"{name}.edges.csv"))
        )
        yield name, causalsat.Dag((node for (node,) in nodes), map(tuple, edges))


def random_dag(rng, size):
    parents = ({rng.randrange(v) for _ in range(rng.choice([0, 1, 1, 1, 2, 4]))} for v in range(1, size))
    return causalsat.Dag(map(str, range(size)), ((str(u), str(v)) for v, own in enumerate(parents, 1) for u in own))


def digits(number):
    return number if number < 10**9 else f"{len(str(number))} digits"


def run(bench):
    header("network", "nodes", "edges", "Markov class", "isolated class", "`check`", "`compare`")
    for name, dag in [*networks(bench), ("random", random_dag(bench.rng, 10_000))]:
        (other,) = causalsat.check(dag, equivalence="markov", sample=1).samples
        first, second = bench.save(dag.to_json(), "a.json"), bench.save(other.to_json(), "b.json")
        check, compare = bench.causalsat("check", first), bench.causalsat("compare", first, second)
        sizes = (digits(check.json[f"{kind}_class_size"]) for kind in ("markov", "isolated"))
        row(name, len(dag.nodes), len(dag.edges), *sizes, check, compare)
    print()
    header("edges", "size of the class, µs an edge", "membership, µs an edge")
    for size in (1_000, 10_000, 100_000):
        dag = random_dag(bench.rng, size)
        (other,) = causalsat.check(dag, sample=1).samples
        times = []
        for job in (lambda: isolated_class_size(dag), lambda: isolated_equivalent(dag, other)):
            start = time.perf_counter()
            assert job()
            times.append(f"{(time.perf_counter() - start) * 1e6 / len(dag.edges):.1f}")
        row(len(dag.edges), *times)
