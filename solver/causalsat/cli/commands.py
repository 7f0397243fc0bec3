"""The commands and their options. Each calls the function of the same name in the API."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from typing import Any

from causalsat.api.claims import audit, prove, recheck
from causalsat.api.data import simulate
from causalsat.api.evidence import plan, solve, why
from causalsat.api.graphs import check, compare, observe
from causalsat.api.inputs import Limit, load
from causalsat.values.shown import Shown


def limit(text: str) -> Limit:
    if text != "all" and not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError(f"expected a whole number or 'all', not {text!r}")
    return "all" if text == "all" else int(text)


def setting(text: str) -> tuple[str, Any]:
    """NAME, "not NAME" or NAME=VALUE."""
    name, equals, value = (part.strip() for part in text.lower().partition("="))
    if not equals:
        name, value = (name[4:].strip(), "false") if name.startswith("not ") else (name, "true")
    return name.replace("-", "_"), {"true": True, "false": False}.get(value, int(value) if value.isdecimal() else value)


def targets(text: str) -> tuple[str, list[str]]:
    table, equals, names = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"expected TABLE=VARIABLE, not {text!r}")
    return table, [name.strip() for name in names.split(",") if name.strip()]


def _loaded(a: Namespace) -> Any:
    layout = {key: getattr(a, key) for key in ("columns", "drop", "by", "target_column", "family")}
    if len(a.files) == 1 and not a.intervened and not any(layout.values()):
        return a.files[0]
    return load(a.files, intervened=dict(a.intervened), **layout)


def _tests(a: Namespace) -> dict[str, Any]:
    return {"test": a.test, "level": a.level, "max_given": a.max_given}


def _limits(arguments: Namespace) -> dict[str, Any]:
    return {"timeout": arguments.timeout, "progress": arguments.progress}


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="causalsat",
        description="A checker for causal identifiability.",
        epilog="Exit codes: 0 answered, 1 refuted or rejected, 2 bad input, 3 a limit ended the work.",
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, question: str, example: str, run: Callable[[Namespace], Shown]) -> ArgumentParser:
        one = commands.add_parser(
            name,
            help=question,
            description=question,
            epilog=f"example:\n  causalsat {name} {example}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        one.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
        one.add_argument("--timeout", type=float, metavar="SECONDS", help="stop then, and print what is established")
        one.set_defaults(run=run)
        return one

    def assume(one: ArgumentParser) -> None:
        forms = 'NAME, "not NAME" or NAME=VALUE'
        one.add_argument("--assume", type=setting, action="append", default=[], metavar="NAME", help=forms)

    def design(one: ArgumentParser) -> None:
        default = "default: no intervention, and one on each variable"
        one.add_argument(
            "--experiments", metavar="FILE", help=f"for a linear model: a document that lists them ({default})"
        )

    def files(one: ArgumentParser, what: str) -> None:
        one.add_argument("files", nargs="+", metavar="FILE", help=f"{what}, or tables; - is standard input")
        group = one.add_argument_group("for tables without a document")
        group.add_argument("--columns", nargs="+", default=[], metavar="NAME", help="use only these")
        group.add_argument("--drop", nargs="+", default=[], metavar="NAME", help="leave these out")
        group.add_argument("--by", metavar="COLUMN", help="it names each row's environment (default: environment)")
        group.add_argument(
            "--target-column", metavar="COLUMN", help="it names each row's targets (default: intervened)"
        )
        group.add_argument(
            "--intervened",
            type=targets,
            nargs="+",
            action="extend",
            default=[],
            metavar="TABLE=X,Y",
            help="a table's targets",
        )
        group.add_argument("--family", choices=["measurement", "linear"], help="default: linear if targets are named")

    def tests(one: ArgumentParser) -> Any:
        group = one.add_argument_group("for data")
        group.add_argument("--test", choices=["rank", "chatterjee"], help="for clique families (default rank)")
        group.add_argument("--level", type=float, default=0.01, help="of the tests (default 0.01)")
        group.add_argument("--max-given", type=int, metavar="N", help="the most given variables in a statement")
        return group

    one = command(
        "solve",
        "Which models fit the evidence? Is there exactly one? What do all of them share?",
        "examples/example-10.yaml --list all",
        lambda a: solve(
            _loaded(a),
            **_tests(a),
            **{key: getattr(a, key) for key in ("penalty", "effort", "bootstrap", "seed")},
            assume=dict(a.assume),
            max_latents=a.max_latents,
            limit=a.list,
            count=a.count,
            certificate=a.certificate,
            **_limits(a),
        ),
    )
    files(one, "a document")
    data = tests(one)
    data.add_argument("--penalty", type=float, metavar="WEIGHT", help="for each latent")
    data.add_argument("--effort", type=float, default=1, metavar="FACTOR", help="how hard to look for the best fit")
    data.add_argument("--bootstrap", type=int, default=0, metavar="N", help="count each edge in N resamples")
    data.add_argument("--seed", type=int, default=0, help="for the resamples (default 0)")
    one.add_argument("--list", type=limit, default=10, metavar="N|all", help="how many models to list (default 10)")
    one.add_argument("--count", action="store_true", help="count all the models")
    assume(one)
    one.add_argument("--certificate", metavar="PATH", help="save a proof that there are no other models")
    one.add_argument("--max-latents", type=int, metavar="N", help="consider only models with at most N latents")

    one = command(
        "why",
        "Why is this edge settled, or which two models disagree on it?",
        "examples/chain.yaml x z",
        lambda a: why(
            a.evidence,
            a.cause,
            a.effect,
            confounded=a.confounded,
            assume=dict(a.assume),
            certificate=a.certificate,
            **_limits(a),
        ),
    )
    one.add_argument("evidence", help="a document of experiments, or - for standard input")
    one.add_argument("cause")
    one.add_argument("effect")
    one.add_argument("--confounded", action="store_true", help="ask about a hidden common cause of the two")
    assume(one)
    one.add_argument("--certificate", metavar="PATH", help="save a proof that the opposite is impossible")

    one = command(
        "plan",
        "Which experiments would settle what is open?",
        "examples/chain.yaml --max-intervened 1",
        lambda a: plan(_loaded(a), max_intervened=a.max_intervened, max_observed=a.max_observed, **_limits(a)),
    )
    files(one, "a document of experiments")
    one.add_argument("--max-intervened", type=int, metavar="N", help="the most variables to intervene on at once")
    one.add_argument("--max-observed", type=int, metavar="N", help="the most other variables to measure at once")

    one = command(
        "check",
        "Which definitions and assumptions hold of this model?",
        "examples/figures/figure-1.yaml",
        lambda a: check(
            a.model,
            experiments=a.experiments,
            limit=a.list,
            equivalence=a.equivalence,
            require=a.require,
            forbid=a.forbid,
            tiers=a.tier,
            count=a.count,
            sample=a.sample,
            seed=a.seed,
            **_limits(a),
        ),
    )
    one.add_argument("model", help="a document, or - for standard input")
    one.add_argument("--list", type=limit, metavar="N|all", help="how many members, or smallest collections, to list")
    design(one)
    dag = one.add_argument_group("for a DAG")
    dag.add_argument(
        "--class",
        dest="equivalence",
        choices=["isolated", "markov"],
        default="isolated",
        help="the class to list, narrow or sample (default isolated)",
    )
    dag.add_argument(
        "--require", nargs=2, action="append", default=[], metavar=("A", "B"), help="members must have A -> B"
    )
    dag.add_argument(
        "--forbid", nargs=2, action="append", default=[], metavar=("A", "B"), help="members must lack A -> B"
    )
    dag.add_argument(
        "--tier",
        nargs="+",
        action="append",
        default=[],
        metavar="NODE",
        help="one tier; no edge runs to an earlier one",
    )
    dag.add_argument("--count", action="store_true", help="count the members that those leave")
    dag.add_argument("--sample", type=int, default=0, metavar="N", help="draw N members uniformly")
    dag.add_argument("--seed", type=int, default=0, help="for the samples (default 0)")

    one = command(
        "compare",
        "Can the experiments tell these two models apart, and which one does?",
        "examples/figures/figure-11a.yaml examples/figures/figure-11b.yaml",
        lambda a: compare(a.first, a.second, experiments=a.experiments, timeout=a.timeout),
    )
    one.add_argument("first", help="a model, or - for standard input")
    one.add_argument("second", help="a model of the same kind")
    design(one)

    one = command(
        "observe",
        "What evidence would this model give? Prints a document that solve reads.",
        "examples/figures/figure-1.yaml | causalsat solve -",
        lambda a: observe(_loaded(a), experiments=a.experiments, **_tests(a), timeout=a.timeout),
    )
    files(one, "a model")
    design(one)
    tests(one)

    one = command(
        "simulate",
        "Sample data from a model, as a table that solve reads.",
        "examples/figures/figure-1.yaml --rows 5000 | causalsat solve -",
        lambda a: simulate(
            a.model,
            rows=a.rows,
            equations=a.equations,
            experiments=a.experiments,
            seed=a.seed,
            out=a.out,
            timeout=a.timeout,
        ),
    )
    one.add_argument("model", help="a model, or - for standard input")
    one.add_argument("--rows", type=int, default=1000, metavar="N", help="for each environment (default 1000)")
    one.add_argument("--equations", choices=["linear", "quadratic"], default="linear", help="of a measurement model")
    design(one)
    one.add_argument("--seed", type=int, default=0, help="default 0")
    one.add_argument("-o", "--out", metavar="PATH", help="save the table there instead of printing it")

    def scope(one: ArgumentParser) -> None:
        one.add_argument("--latents", "--nodes", type=int, metavar="N", help="the most latents, or nodes of a graph")
        one.add_argument("--observed", type=int, metavar="N", help="the most observed variables (default: any number)")

    one = command(
        "prove",
        "Does this claim hold in this scope? If not, what is the smallest counterexample?",
        '--assume maximal --assume single_source --show "not has_imaginary_subset" --latents 6',
        lambda a: prove(
            a.claims,
            assume=a.assume,
            show=a.show,
            latents=a.latents,
            observed=a.observed,
            limit=a.list,
            unneeded=a.unneeded,
            save=a.save,
            certificate=a.certificate,
            **_limits(a),
        ),
    )
    one.add_argument("claims", nargs="?", help="a Python file of claims, which is run")
    one.add_argument("--assume", action="append", default=[], metavar="NAME", help='a property, or "not NAME"')
    one.add_argument("--show", metavar="NAME", help='the conclusion: a property, or "not NAME"')
    scope(one)
    one.add_argument("--list", type=limit, default=1, metavar="N|all", help="how many counterexamples to list")
    one.add_argument("--unneeded", action="store_true", help="find assumptions that the claim can do without")
    one.add_argument("--save", metavar="PATH", help="save the counterexample as a model document")
    one.add_argument("--certificate", metavar="PATH", help="save a proof, if the claim holds")

    one = command(
        "audit",
        "Which statements of the papers hold?",
        "ja/lemma-E.5",
        lambda a: audit(a.only, latents=a.latents, observed=a.observed, **_limits(a)),
    )
    one.add_argument("only", nargs="*", metavar="ID", help="statements to check, with their repairs (default: all)")
    scope(one)

    one = command("recheck", "Is this saved proof valid?", "proof.zip", lambda a: recheck(a.bundle, **_limits(a)))
    one.add_argument("bundle", metavar="certificate", help="a file that --certificate wrote")
    return root
