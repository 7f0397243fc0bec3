"""Long searches on one core and on two. The proof at 9 latents takes minutes: give it --timeout 900."""

from benchmarks.harness import header, row
from benchmarks.proofs import THEOREM

GRAPHS = {
    "kind": "experiments",
    "variables": list("abcde"),
    "experiments": [],
    "assume": {"confounding": False, "acyclic": True},
}


def run(bench):
    header("job", "one process", "two workers", "ratio")
    jobs = {"counting the DAGs on 5 nodes": ["solve", bench.save(GRAPHS), "--count"], "`audit`": ["audit"]}
    for title, command in (jobs | {"Theorem 4.4 to 8 latents": [*THEOREM, "--latents", 8]}).items():
        one, two = (bench.causalsat(*command, "--jobs", number) for number in (1, 2))
        assert not (one.finished and two.finished) or one.output == two.output
        row(title, one, two, two.against(one))
    row("Theorem 4.4 to 9 latents", "", longest := bench.causalsat(*THEOREM, "--latents", 9, "--jobs", 2), "")
    assert not longest.finished or longest.json["verdict"] == "holds"
