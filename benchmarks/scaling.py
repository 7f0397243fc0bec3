"""Time against size, beside the peers. With matplotlib installed, it redraws docs/scaling.svg."""

from importlib.util import find_spec

import causalsat
from benchmarks import measurement, structure
from benchmarks.harness import ROOT, header, row


def _measurement(bench, latents):
    model = measurement.random_maximal_model(bench.rng, latents, 3 * latents)
    ours = bench.causalsat("solve", bench.save(causalsat.observe(model).to_json()), "--count", "--list", 0)
    peer = bench.yardstick(measurement.YARDSTICK, bench.save(model.to_json())) if latents <= 30 else None
    return {"causalsat": ours, "yardstick": peer}


def _structure(bench, nodes):
    path = bench.save(structure.evidence(structure.random_case(bench.rng, nodes)))
    return {
        "causalsat": bench.causalsat("solve", path, "--list", 0),
        "clingo": bench.clingo(path) if nodes <= 12 else None,
    }


def run(bench):
    panels = {
        "latents, with 3 observed variables each": {size: _measurement(bench, size) for size in (5, 10, 20, 30, 40)},
        "nodes of a mixed graph, with all statements": {
            size: _structure(bench, size) for size in (6, 8, 10, 12, 14, 16)
        },
    }
    header("size", "causalsat", "peer")
    for title, sizes in panels.items():
        for size, runs in sizes.items():
            row(f"{size} {title.split()[0].strip(',')}", *runs.values())
    if find_spec("matplotlib"):
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        figure = Figure(figsize=(8, 3), layout="constrained")
        for axes, (title, sizes) in zip(figure.subplots(1, 2), panels.items()):
            for name, style in zip(next(iter(sizes.values())), ("ko-", "ks--")):
                points = [
                    (size, runs[name].seconds) for size, runs in sizes.items() if runs[name] and runs[name].finished
                ]
                axes.semilogy(*zip(*points), style, label=name)
            axes.set(xlabel=title, ylabel="seconds, whole process")
            axes.legend(frameon=False)
        with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):
            figure.savefig(ROOT / "docs/scaling.svg", metadata={"Date": None, "Creator": None})
