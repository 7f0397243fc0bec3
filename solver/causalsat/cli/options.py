"""Options that several commands share. Each one's `dest` is the name of a parameter in the Python API."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, _ActionsContainer
from typing import Any

from causalsat.api.inputs import Limit

GRAPH_FORMATS = ["dagitty", "tetrad", "dot", "gml", "graphml", "edges", "matrix", "lavaan"]
_SPLITTING = ("by", "target_column", "intervened", "control", "family")
LAYOUT = ("columns", "drop", *_SPLITTING, "adjust", "batch", "missing", "real", "sheet")
READING = ("format", "convention", *LAYOUT)
_FILES = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f", "fish": "(__fish_complete_path)"}


def limit(text: str) -> Limit:
    if text != "all" and not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError(f"expected a whole number or 'all', not {text!r}")
    return "all" if text == "all" else int(text)


def targets(text: str) -> tuple[str, list[str]]:
    table, equals, names = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"expected TABLE=VARIABLE, not {text!r}")
    return table, [name.strip() for name in names.split(",") if name.strip()]


def path(parser: _ActionsContainer, *names: str, **settings: Any) -> None:
    parser.add_argument(*names, **settings).complete = _FILES  # type: ignore[attr-defined]


def graph_files(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("for other tools' graph files")
    group.add_argument("--format", choices=GRAPH_FORMATS, help="default: told from the extension or the first lines")
    group.add_argument(
        "--convention",
        choices=["rows", "columns", "lingam", "gcastle", "pcalg", "pcalg-pag", "causal-learn"],
        help="of an adjacency matrix: which are the causes, or whose it is",
    )


def evidence(parser: ArgumentParser, what: str) -> None:
    path(parser, "source", nargs="+", metavar="FILE", help=f"{what}, or tables; - is standard input")
    table_layout(parser)


def table_layout(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("for tables without a document").add_argument
    add("--columns", nargs="+", metavar="NAME", help="use only these")
    add("--drop", nargs="+", metavar="NAME", help="leave these out")
    add("--by", metavar="COLUMN", help="it names each row's environment (default: environment)")
    add("--target-column", metavar="COLUMN", help="it names each row's targets (default: intervened)")
    add("--intervened", type=targets, nargs="+", action="extend", metavar="TABLE=X,Y", help="a table's targets")
    add("--control", nargs="+", action="extend", metavar="LABEL", help="it marks rows or a table with no intervention")
    add("--adjust", nargs="+", action="extend", metavar="COLUMN", help="take out this batch's or covariate's effect")
    add("--batch", nargs="+", action="extend", metavar="COLUMN", help="as --adjust, and its numbers are labels")
    add("--family", choices=["measurement", "linear"], help="default: linear if targets are named")
    add("--missing", nargs="+", action="extend", metavar="[COLUMN=]VALUE", help="it stands for a missing value")
    add("--real", nargs="+", action="extend", metavar="[COLUMN=]VALUE", help="it is a real value, though it looks odd")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that has several")


def tests(parser: ArgumentParser) -> _ActionsContainer:
    group = parser.add_argument_group("for data")
    group.add_argument("--test", choices=["rank", "chatterjee"], help="for clique families (default rank)")
    group.add_argument("--level", type=float, help="of the tests (default 0.01)")
    group.add_argument("--max-given", type=int, metavar="N", help="the most given variables in a statement")
    return group


def assumptions(parser: ArgumentParser) -> None:
    parser.add_argument("--assume", action="append", metavar="NAME", help='NAME, "not NAME" or NAME=VALUE')
    knowledge(parser)


def max_latents(parser: _ActionsContainer) -> None:
    parser.add_argument("--max-latents", type=int, metavar="N", help="consider only models with at most N latents")


def knowledge(parser: _ActionsContainer) -> None:
    path(parser, "--knowledge", metavar="FILE", help="tiers and required and forbidden edges, in Tetrad's format")


def design(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the interventions (default: none, and a hard one on each latent or variable)")
    path(group, "--experiments", metavar="FILE", help="a document that lists them")
    group.add_argument("--interventions", choices=["hard", "soft", "either"], help="make all of this kind")
    group.add_argument("--max-targets", type=int, metavar="N", help="make all with up to N targets")
    group.add_argument("--shifts", action="store_true", help="of a measurement model: see which variables shift")


def listing(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("--list", dest="limit", type=limit, metavar="N|all", help=f"how many {what}")


def scope(parser: ArgumentParser) -> None:
    parser.add_argument("--latents", "--nodes", type=int, metavar="N", help="the most latents, or nodes of a graph")
    parser.add_argument("--targets", type=int, metavar="N", help="the most sets in a family of targets")
    parser.add_argument("--observed", type=int, metavar="N", help="the most observed variables (default: any number)")


def claim_screen(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the screen of a measurement model").add_argument
    add("--interventions", choices=["hard", "soft", "either"], help="their kind (default hard)")
    add("--max-targets", type=int, metavar="N", help="each set of up to N latents is intervened on (default 1)")
    add("--shifts", action=BooleanOptionalAction, help="it is seen which variables shift (default no)")


def pictures(parser: ArgumentParser) -> None:
    path(parser, "--picture", metavar="PATH", help="also draw the answer, as .svg, .pdf, .png, .tikz or .tex")
    path(parser, "--report", metavar="PATH", help="also save it as one HTML page")


def workers(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("for long runs")
    group.add_argument("--jobs", type=int, metavar="N", help="use N local processes")
    group.add_argument("--scheduler", metavar="ADDRESS", help="use the workers of this Dask scheduler")
    path(group, "--checkpoint", metavar="PATH", help="keep finished work here, and resume from it")
