"""Theorem 4.4 for any number of observed variables, beside a rough encoding of that one theorem."""

from benchmarks.harness import header, row

THEOREM = ["prove", "--assume", "maximal", "--assume", "single_source", "--show", "not has_imaginary_subset"]
YARDSTICK = "import sys; from yardsticks.rough_proof import holds; assert holds(int(sys.argv[1]))"


def run(bench):
    header("latents", "causalsat, all sizes up to it", "yardstick, that size only", "ratio")
    for latents in (6, 7, 8):
        ours, peer = bench.causalsat(*THEOREM, "--latents", latents), bench.yardstick(YARDSTICK, latents)
        assert not ours.finished or ours.json["verdict"] == "holds"
        row(latents, ours, peer, ours.against(peer))
    row("`audit`", bench.causalsat("audit"), "", "")
    print()
    header("latents", "`prove --certificate`", "size", "`recheck`", "as a share of proving")
    for latents in (6, 7):
        path = bench.scratch / "proof.zip"
        proving = bench.causalsat(*THEOREM, "--latents", latents, "--certificate", path)
        checking = bench.causalsat("recheck", path)
        assert checking.json["verdict"] == "valid"
        size = f"{path.stat().st_size / 2**20:.1f} MB"
        row(latents, proving, size, checking, f"{checking.seconds / proving.seconds:.2f}")
