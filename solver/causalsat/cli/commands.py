"""The commands. Each calls the function of the same name in the API, with the options that were given."""

import json
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path

import causalsat
from causalsat.api.exports import File
from causalsat.cli import options
from causalsat.cli.options import path
from causalsat.formats.files import write_whole

Declaration = Callable[[ArgumentParser], None]
COMMANDS: dict[str, tuple[Declaration, Callable[..., object], str]] = {}
MODEL = "a model in any format, or - for standard input"


def command(run: Callable[..., object], example: str) -> Callable[[Declaration], Declaration]:
    """Declare a command that calls `run`. The function's name is the command's, and its docstring is the help."""

    def register(declare: Declaration) -> Declaration:
        COMMANDS[declare.__name__] = declare, run, example
        return declare

    return register


@command(causalsat.identify, "examples/front-door.dagitty --do smoking --on cancer")
def identify(arguments: ArgumentParser) -> None:
    """Is this effect identifiable? By which formula, or why not?"""
    path(arguments, "source", metavar="FILE", help="a diagram in any format, or a document of experiments")
    for option, meaning in (
        ("--do", "the variables that are set (default: those marked exposure)"),
        ("--on", "the outcomes (default: those marked outcome)"),
        ("--given", "the variables to condition on"),
    ):
        arguments.add_argument(option, nargs="+", action="extend", metavar="NAME", help=meaning)
    path(arguments, "--experiments", metavar="FILE", help="a document that lists those with data (default: passive)")
    path(arguments, "--formula", metavar="TEXT|FILE", help="check this estimand: as text, LaTeX or an expression")
    arguments.add_argument("--adjust", nargs="*", action="extend", metavar="NAME", help="check this adjustment set")
    arguments.add_argument("--linear", action="store_true", help="assume a linear model, which may have cycles")
    arguments.add_argument("--direct", action="store_true", help="with --linear: the coefficient, not the total effect")
    options.assumptions(arguments)
    options.pictures(arguments)
    options.graph_files(arguments)


@command(causalsat.solve, "examples/example-10.yaml --list all")
def solve(arguments: ArgumentParser) -> None:
    """Which models fit the evidence? Is there exactly one? What do all of them share?"""
    options.evidence(arguments, "a document")
    options.listing(arguments, "models to list (default 10)")
    arguments.add_argument("--count", action="store_true", help="count all the models, and the share with each edge")
    arguments.add_argument("--sample", type=int, metavar="N", help="count them, and draw N uniformly")
    arguments.add_argument("--seed", type=int, help="for the samples, or the resamples (default 0)")
    options.assumptions(arguments)
    options.max_latents(arguments)
    path(arguments, "--certificate", metavar="PATH", help="save a proof that there are no other models")
    options.pictures(arguments)
    options.workers(arguments)
    data = options.tests(arguments)
    data.add_argument("--negligible", type=float, metavar="SIZE", help="that absent rules out (default 0.2 deviations)")
    data.add_argument("--penalty", type=float, metavar="WEIGHT", help="for each latent")
    data.add_argument("--effort", type=float, metavar="FACTOR", help="how hard to look for the best fit (default 1)")
    data.add_argument("--margins", action="store_true", help="also find what it would cost to reverse each edge")
    data.add_argument("--bootstrap", type=int, metavar="N", help="count each edge in N resamples")


@command(causalsat.why, "examples/chain.yaml x z")
def why(arguments: ArgumentParser) -> None:
    """Why is this edge or latent settled, or which two models disagree on it?"""
    options.evidence(arguments, "a document")
    arguments.add_argument("cause", help="a variable; or a latent, by its name or by its children, as in X1,X2")
    arguments.add_argument("effect", nargs="?", help="leave it out to ask about the latent itself")
    options.max_latents(arguments)
    arguments.add_argument("--confounded", action="store_true", help="ask about a hidden common cause of the two")
    options.assumptions(arguments)
    path(arguments, "--certificate", metavar="PATH", help="save a proof that the opposite is impossible")
    options.pictures(arguments)


@command(causalsat.plan, "examples/chain.yaml --confounded x y")
def plan(arguments: ArgumentParser) -> None:
    """Which experiments would settle what is open?"""
    options.evidence(arguments, "a document")
    goal = arguments.add_argument_group("what to settle (default: every open edge)")
    goal.add_argument("--edge", nargs=2, metavar=("X", "Y"), help="whether X acts on Y directly")
    goal.add_argument("--confounded", nargs=2, metavar=("X", "Y"), help="whether they have a hidden common cause")
    goal.add_argument("--effect", nargs=2, metavar=("X", "Y"), help="whether X has a total effect on Y")
    goal.add_argument("--values", action="store_true", help="the number too, and not only whether it is zero")
    goal.add_argument("--pairs", action="store_true", help="complete the pair condition instead, whatever was found")
    arguments.add_argument("--budget", metavar="COST", help="say whether a plan costs at most this")
    options.assumptions(arguments)
    arguments.add_argument("--max-intervened", type=int, metavar="N", help="the most variables to intervene on at once")
    arguments.add_argument("--max-observed", type=int, metavar="N", help="the most other variables to measure at once")
    latents = arguments.add_argument_group("for clique families")
    latents.add_argument("--intervention", choices=["hard", "soft", "either"], help="the kind (default: as assumed)")
    options.max_latents(latents)


@command(causalsat.check, "examples/figures/figure-1.yaml")
def check(arguments: ArgumentParser) -> None:
    """Which definitions and assumptions hold of this model? Does it fit these data?"""
    path(arguments, "source", metavar="MODEL", help=MODEL)
    path(arguments, "--data", nargs="+", metavar="TABLE", help="test whether the model fits these tables")
    arguments.add_argument("--level", type=float, help="of that test (default 0.01)")
    options.listing(arguments, "members, or smallest collections, to list")
    options.design(arguments)
    dag = arguments.add_argument_group("for a DAG")
    classes = "the class to list, narrow or sample (default isolated)"
    dag.add_argument("--class", dest="equivalence", choices=["isolated", "markov"], help=classes)
    dag.add_argument("--require", nargs=2, action="append", metavar=("A", "B"), help="members must have A -> B")
    dag.add_argument("--forbid", nargs=2, action="append", metavar=("A", "B"), help="members must lack A -> B")
    dag.add_argument(
        "--tier", dest="tiers", nargs="+", action="append", metavar="NODE", help="no edge runs to an earlier one"
    )
    options.knowledge(dag)
    dag.add_argument("--count", action="store_true", help="count the members that those leave")
    dag.add_argument("--sample", type=int, metavar="N", help="draw N members uniformly")
    dag.add_argument("--seed", type=int, help="for the samples (default 0)")
    options.table_layout(arguments)
    options.graph_files(arguments)


@command(causalsat.compare, "examples/figures/figure-11a.yaml examples/figures/figure-11b.yaml")
def compare(arguments: ArgumentParser) -> None:
    """Can the experiments tell these two models apart, and which one does?"""
    path(arguments, "source", metavar="FIRST", help=MODEL)
    path(arguments, "second", metavar="SECOND", help="a model of the same kind")
    options.design(arguments)
    options.graph_files(arguments)


@command(causalsat.observe, "examples/figures/figure-1.yaml | causalsat solve -")
def observe(arguments: ArgumentParser) -> None:
    """What evidence would this model give, or do these tables give? Prints a document that solve reads."""
    options.evidence(arguments, "a model")
    options.design(arguments)
    options.tests(arguments)
    options.graph_files(arguments)


@command(causalsat.simulate, "examples/figures/figure-1.yaml --rows 5000 | causalsat solve -")
def simulate(arguments: ArgumentParser) -> None:
    """Sample data from a model, as a table that solve reads."""
    path(arguments, "source", metavar="MODEL", help=MODEL)
    arguments.add_argument("--rows", type=int, metavar="N", help="for each environment (default 1000)")
    arguments.add_argument(
        "--equations", choices=["linear", "quadratic"], help="of a measurement model (default linear)"
    )
    options.design(arguments)
    arguments.add_argument("--seed", type=int, help="default 0")
    path(arguments, "-o", "--out", metavar="PATH", help="save the table there instead of printing it")
    options.graph_files(arguments)


@command(causalsat.prove, '--assume maximal --assume single_source --show "not has_imaginary_subset" --latents 6')
def prove(arguments: ArgumentParser) -> None:
    """Does this claim hold in this scope? If not, what is the smallest counterexample?"""
    path(arguments, "claims", nargs="?", help="a Python file of claims, which is run")
    arguments.add_argument("--assume", action="append", metavar="NAME", help='a property, or "not NAME"')
    arguments.add_argument("--show", metavar="NAME", help='the conclusion: a property, or "not NAME"')
    options.scope(arguments)
    options.claim_screen(arguments)
    options.listing(arguments, "counterexamples to list (default 1)")
    arguments.add_argument("--unneeded", action="store_true", help="find assumptions that the claim can do without")
    path(arguments, "--save", metavar="PATH", help="save the counterexample as a model document")
    path(arguments, "--certificate", metavar="PATH", help="save a proof, if the claim holds")
    options.workers(arguments)
    options.pictures(arguments)


@command(causalsat.find, "--assume maximal --assume has_imaginary_subset --list 1")
def find(arguments: ArgumentParser) -> None:
    """Which models satisfy this formula? The smallest come first."""
    path(arguments, "claims", nargs="?", help="a Python file of formulas marked @claim, which is run")
    arguments.add_argument("--assume", action="append", metavar="NAME", help='a property, or "not NAME"')
    options.scope(arguments)
    options.claim_screen(arguments)
    options.listing(arguments, "models to list (default 10, or none with --count)")
    arguments.add_argument("--count", action="store_true", help="count them at each size, up to isomorphism")
    arguments.add_argument("--labelled", action="store_true", help="count them with their names")
    options.pictures(arguments)


@command(causalsat.weaken, "--show model_identifiable --shifts --latents 3 --observed 5")
def weaken(arguments: ArgumentParser) -> None:
    """Which minimal sets of these assumptions give this conclusion, and why is each one needed?"""
    path(arguments, "claims", nargs="?", help="a Python file of claims, which is run")
    arguments.add_argument("--assume", action="append", metavar="NAME", help='a property, or "not NAME" (default: all)')
    arguments.add_argument("--show", metavar="NAME", help='the conclusion: a property, or "not NAME"')
    options.scope(arguments)
    options.claim_screen(arguments)


@command(causalsat.audit, "ja/lemma-E.5")
def audit(arguments: ArgumentParser) -> None:
    """Which published statements hold?"""
    arguments.add_argument(
        "only", nargs="*", metavar="ID", help="topics, or statements with their repairs (default: all)"
    )
    options.scope(arguments)
    options.pictures(arguments)
    options.workers(arguments)


@command(causalsat.recheck, "proof.zip")
def recheck(arguments: ArgumentParser) -> None:
    """Is this saved proof valid?"""
    path(arguments, "source", metavar="CERTIFICATE", help="a file that --certificate wrote")


@command(causalsat.convert, "examples/sprinkler.yaml --to dagitty")
def convert(arguments: ArgumentParser) -> None:
    """Write a model in another format; by default, as our own document."""
    path(arguments, "source", metavar="MODEL", help=MODEL)
    path(arguments, "target", nargs="?", metavar="OUT", help="where to save it; its extension gives the format")
    path(arguments, "-o", "--out", metavar="PATH", help="the same as OUT")
    arguments.add_argument("--to", choices=["yaml", "json", *options.GRAPH_FORMATS], help="the format to write")
    arguments.add_argument(
        "--no-numbers", dest="numbers", action="store_false", help="leave out coefficients and variances"
    )
    options.graph_files(arguments)


@command(causalsat.draw, "examples/figures/figure-1.yaml -o figure.svg")
def draw(arguments: ArgumentParser) -> None:
    """Draw a model, the dependency graphs of clique families, or how two models differ."""
    path(arguments, "source", metavar="FILE", help="a model in any format, or evidence")
    path(arguments, "second", nargs="?", metavar="OTHER", help="a model to set beside it")
    arguments.add_argument(
        "--answer", action="store_true", help="solve the evidence, and draw what is settled and open"
    )
    path(arguments, "-o", "--out", metavar="PATH", help="where to save it; its extension gives the format")
    arguments.add_argument("--to", choices=["svg", "pdf", "png", "tikz", "tex"], help="the format (default svg)")
    options.graph_files(arguments)


def _schema() -> File:
    text = (Path(__file__).parents[1] / "formats/schema.json").read_text()
    return File("json", json.dumps(json.loads(text), indent=2).encode())


@command(_schema, "> causalsat.schema.json")
def schema(arguments: ArgumentParser) -> None:
    """Print the JSON Schema of our documents, for an editor to check them with."""


def _completion(shell: str) -> File:
    import shtab

    return File(shell, shtab.complete(parser(), shell).encode())


@command(_completion, "bash > causalsat.bash")
def completion(arguments: ArgumentParser) -> None:
    """Print a script that completes commands and options in a shell."""
    arguments.add_argument("shell", choices=["bash", "zsh", "tcsh"])


class _CommandLine(ArgumentParser):
    def print_help(self, file: object = None) -> None:
        """Print the help, and report a failure to write it, which argparse itself passes over."""
        write_whole("-", self.format_help())


def parser(only: str | None = None) -> ArgumentParser:
    """The parser of the command line. With a command named, only that one gets its options, which saves time."""
    root = _CommandLine(
        prog="causalsat",
        description="A checker for causal identifiability. `causalsat COMMAND --help` has an example of each command.",
        epilog="Exit codes: 0 answered, 1 refuted or rejected, 2 bad input, 3 a limit ended the work, 4 a crash.",
    )
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (declare, run, example) in COMMANDS.items():
        if only not in COMMANDS or only == name:
            arguments = commands.add_parser(
                name,
                help=declare.__doc__,
                description=declare.__doc__,
                epilog=f"example:\n  causalsat {name} {example}",
                formatter_class=RawDescriptionHelpFormatter,
                argument_default=SUPPRESS,
            )
            arguments.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
            arguments.add_argument(
                "--timeout", type=float, metavar="SECONDS", help="stop then, and print what is established"
            )
            arguments.set_defaults(run=run)
            declare(arguments)
    return root
