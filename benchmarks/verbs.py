"""Every verb, on a usual input and on a far larger one: as a command, and as a call once the imports are done."""

import causalsat
from benchmarks.coefficients import random_problem
from benchmarks.harness import header, row
from benchmarks.measurement import random_maximal_model
from benchmarks.structure import evidence, random_case
from causalsat.linear.numeric import with_random_numbers

CALL = """
import sys, time
from causalsat.cli import _call
from causalsat.cli.commands import parser
for _ in range(2):
    given = vars(parser().parse_args(sys.argv[1:]))
    start = time.perf_counter()
    _call(given.pop("command"), given, None)
print(time.perf_counter() - start)
"""


def commands(bench, large):
    rng, latents, nodes = bench.rng, 40 if large else 4, 50 if large else 5
    model, case = random_maximal_model(rng, latents, 3 * latents), random_case(rng, nodes)
    files = {
        "model": model.to_json(),
        "families": causalsat.observe(model).to_json(),
        "linear": with_random_numbers(causalsat.load(case["model"]), rng).to_json(),
        "design": {"kind": "experiments", "variables": case["model"]["variables"], "experiments": case["experiments"]},
        "statements": evidence(random_case(rng, 12 if large else 5)),
        "numbers": random_problem(rng, 10 if large else 4)[1].to_json(),
    }
    path = {name: bench.save(document, f"{name}.json") for name, document in files.items()}
    table, proof, rows = bench.scratch / "table.csv", bench.scratch / "proof.zip", 20_000 if large else 2_000
    small = bench.save(random_maximal_model(rng, 3, 8).to_json(), "small.json")
    claim = ["--assume", "maximal", "--show", "subset_condition", "--latents", 6 if large else 3]
    return {
        "`solve` clique families (4; 40 latents)": ["solve", path["families"]],
        "`check` a measurement model": ["check", path["model"]],
        "`observe` it": ["observe", path["model"]],
        "`compare` it": ["compare", path["model"], path["model"]],
        "`convert` it to dagitty": ["convert", path["model"], "--to", "dagitty"],
        "`draw` it": ["draw", path["model"]],
        "`solve` statements (5; 12 variables)": ["solve", path["statements"]],
        "`why` on them": ["why", path["statements"], "v0", "v1"],
        "`solve` covariances (4; 10 variables)": ["solve", path["numbers"]],
        "`check` a linear model (5; 50 variables)": ["check", path["linear"], "--experiments", path["design"]],
        "`observe` it, given nothing": ["observe", path["linear"], "--experiments", path["design"], "--max-given", 0],
        "`plan --pairs` for it": ["plan", path["design"], "--pairs"],
        "`simulate` (2,000; 20,000 rows)": ["simulate", small, "--rows", rows, "--out", table],
        "`solve` that table": ["solve", table],
        "`prove` and certify (3; 6 latents)": ["prove", *claim, "--certificate", proof],
        "`recheck` it": ["recheck", proof],
    }


def run(bench):
    results = {}
    for large in False, True:
        for title, command in commands(bench, large).items():
            whole, call = bench.process(*bench.program, *command), bench.python(CALL, *command)
            results.setdefault(title, []).extend([whole, f"{float(call.output):.3f} s" if call.finished else call])
    header("verb", "usual: command", "call", "large: command", "call")
    for title, cells in results.items():
        row(title, *cells)
