"""Every verb on fresh inputs, as a command and as a call, to find cases that are far slower than their neighbours.

A module of cases has `cases(rng)`, which yields (verb, size, kind of input, document or None, further arguments).
Neighbours have the same verb, family and size. One case runs on each core.
"""

import os
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from statistics import median
from typing import NamedTuple

from benchmarks import sweep_graphs, sweep_latents
from benchmarks.harness import header, row

MODULES = sweep_latents, sweep_graphs
SEEDS, LIMIT, CLIFF = 3, 20, 10
ENDINGS = {"2": "bad input", "3": "a limit", "4": "a crash"}
FAMILIES = {None: "claims", "clique-families": "latents", "measurement-model": "latents", "dag": "DAGs"}
# The command as it is, which prints only its exit code and the time of the API's function, less that of any imports.
TIMED = """
import os, sys
from importlib import _bootstrap
from time import perf_counter
from causalsat import cli

spent, running = {"call": 0, "import": 0}, []

def timed(function, what):
    def run(*arguments):
        running.append(what)
        start = perf_counter()
        try:
            return function(*arguments)
        finally:
            if running in (["call"], ["call", "import"]):
                spent[what] += perf_counter() - start
            running.pop()
    return run

def main(main=cli.main, out=os.dup(1)):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.write(out, f"{main()} {spent['call'] - spent['import']}".encode())
    return 0

cli._call, _bootstrap._find_and_load = timed(cli._call, "call"), timed(_bootstrap._find_and_load, "import")
cli.main, cli.complain = main, lambda message: print(message, file=sys.stderr)
cli.program()
"""


class Timing(NamedTuple):
    command: float
    call: float
    ending: str | None  # unless it was a full answer


def _timing(bench, number, verb, document, arguments):
    """Documents among the arguments are saved too. `recheck` gets the certificate of `solve`."""
    given = enumerate([document, *arguments] if document else arguments)
    words = [bench.save(word, f"{number}-{k}.json") if isinstance(word, dict) else word for k, word in given]
    if verb == "recheck":
        proof = bench.scratch / f"{number}.zip"
        bench.causalsat("solve", *words, "--certificate", proof)
        words = [proof]
    run = bench.python(TIMED, verb, *words, "--timeout", LIMIT)
    if not run.finished:
        return Timing(run.seconds, run.seconds, "no end")
    code, call = run.output.split()
    return Timing(run.seconds, float(call), ENDINGS.get(code))


def _timings(bench):
    """By verb, family and size, and then by kind. A kind that reaches the limit gets no further seed."""
    found = defaultdict(lambda: defaultdict(list))

    def measure(number, case):
        verb, size, kind, document, arguments = case
        neighbours = verb, FAMILIES.get(document and document["kind"], "graphs"), size
        if all(word in " ".join([*neighbours, kind]) for word in bench.only):
            earlier = found[neighbours][kind]
            if all(timing.command < LIMIT for timing in earlier):
                earlier.append(_timing(bench, number, verb, document, arguments))

    for _ in range(SEEDS):
        cases = [case for module in MODULES for case in module.cases(bench.rng)]
        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            list(pool.map(measure, range(len(cases)), cases))
    return dict(sorted(found.items(), key=lambda pair: (*pair[0][:2], len(pair[0][2]), pair[0][2])))


def _shown(found):
    """For each verb and family, the size with the most kinds of input, and the largest."""
    for _, group in groupby(found, key=lambda neighbours: neighbours[:2]):
        sizes = list(group)
        yield from {max(sizes, key=lambda neighbours: len(found[neighbours])), sizes[-1]}


def run(bench):
    found, outliers = _timings(replace(bench, timeout=1.5 * LIMIT)), []
    shown = set(_shown(found))
    header("verb", "family", "size", "command", "call", "slowest kind", "ratio")
    for neighbours, kinds in found.items():
        timings = [timing for own in kinds.values() for timing in own]
        command, call = median(own.command for own in timings), median(own.call for own in timings)
        ratio, slowest = max((median(timing.command for timing in own) / command, kind) for kind, own in kinds.items())
        if neighbours in shown or bench.only:
            row(*neighbours, f"{command:.2f} s", f"{call:.3f} s", slowest, f"{ratio:.1f}")
        for kind, own in sorted(kinds.items()):
            worst, endings = max(timing.command for timing in own), Counter(x.ending for x in own if x.ending)
            if worst > CLIFF * command or endings:
                notes = "".join(f"; {ending} in {count} of {len(own)}" for ending, count in endings.items())
                outliers.append(f"- {', '.join(neighbours)}, {kind}: {worst:.1f} s, {worst / command:.0f} times{notes}")
    print(f"\nAt any size, the cases over {CLIFF} times the median of their neighbours, or without a full answer:\n")
    print("\n".join(outliers) or "none")
