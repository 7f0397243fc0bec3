"""Answers as HTML: a fragment for a notebook, and a page that needs no other file."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from causalsat.core.errors import InputError
from causalsat.core.families import operation
from causalsat.core.reportable import Document, Reportable, Row, edge_rows, html_of, lines_of
from causalsat.core.sections import Paragraph, as_text, paragraphs, printable
from causalsat.engine.budget import Budget
from causalsat.report.pictures.output import rendered
from causalsat.report.pictures.scenes import scene_of

MAX_ROWS, MAX_MODELS = 200, 100
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem } h2 { font-size: 1.15rem; margin-top: 2rem }
pre { background: #f5f5f5; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere; font-size: .85rem }
figure { margin: 1rem 0 } svg { max-width: 100%; height: auto }
table { border-collapse: collapse } th, td { text-align: left; padding: .15rem .8rem; border-bottom: 1px solid #ddd }
button { font: inherit; padding: .2rem .8rem } summary { cursor: pointer }
"""
_SCRIPT = """
const pages = [...document.querySelectorAll(".model")];
let shown = 0;
function turn(step) {
  shown = (shown + step + pages.length) % pages.length;
  pages.forEach((page, i) => { page.hidden = i !== shown; });
}
if (pages.length > 1) {
  document.getElementById("pager").hidden = false;
  document.getElementById("previous").onclick = () => turn(-1);
  document.getElementById("next").onclick = () => turn(1);
  turn(0);
}
"""


def tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def figure(value: object, budget: Budget) -> str:
    """The value's picture, or the reason if it cannot be drawn, or not in time. Nothing if it has none."""
    svg = None
    with budget.guard():
        budget.check()
        try:
            scene = scene_of(value)
        except InputError:
            return ""
        try:
            svg = rendered(scene, "svg", budget.check).decode()
        except InputError as error:
            return tag("p", error)
    if svg is None:
        return tag("p", f"There is no picture, because {budget.stopped}.")
    return f'<figure role="img" aria-label="{escape(scene.caption or "a graph")}">{svg[svg.index("<svg") :]}</figure>'


def table(rows: Sequence[Row]) -> str:
    def cell(value: object) -> str:
        return "" if value is None else f"{value:.3g}" if isinstance(value, float) else printable(str(value))

    keys = [key for key in (rows[0] if rows else ()) if any(row[key] is not None for row in rows)]
    lines = [
        [tag("th", key) for key in keys],
        *([tag("td", cell(row[key])) for key in keys] for row in rows[:MAX_ROWS]),
    ]
    more = tag("p", f"... and {len(rows) - MAX_ROWS:,} more") * (len(rows) > MAX_ROWS)
    return f"<table>{''.join('<tr>' + ''.join(line) + '</tr>' for line in lines)}</table>{more}" * bool(rows)


def _edges(value: Reportable) -> str:
    return table([row for row in edge_rows(value) if row["status"] != "absent"])


def _folded(title: str, content: str) -> str:
    return f"<details>{tag('summary', title)}{content}</details>" * bool(content)


def _scope(report: Iterable[Paragraph]) -> str:
    return "".join(tag("pre", as_text([part])) for part in report if part.is_scope)


def summary(answer: Reportable, report: Sequence[Paragraph]) -> str:
    """An answer's opening, picture, edges and scope, with its whole text folded away. Without a picture, that text."""
    text = tag("pre", as_text(report))
    if not (drawn := figure(answer, Budget())):
        return text
    opening = "<br>".join(map(escape, report[0].lines))
    return f"<p>{opening}</p>{drawn}{_edges(answer)}{_scope(report)}{_folded('The whole answer', text)}"


@html_of.register
def _(answer: Reportable) -> str:
    return summary(answer, paragraphs(lines_of(answer)))


def _document(document: Document, budget: Budget) -> str:
    text, drawn = tag("pre", document), figure(document, budget)
    return drawn + _folded("The document", text) if drawn else text


@html_of.register
def _(document: Document) -> str:
    return _document(document, Budget())


def pager(pages: Iterable[tuple[str, str]]) -> Iterator[str]:
    yield '<p id="pager" hidden><button id="previous">Previous</button> <button id="next">Next</button></p>'
    yield from (f'<section class="model">{tag("h3", title)}{content}</section>' for title, content in pages)


@operation("pictures")
def models_in(answer: object) -> Sequence[Document]:
    """The models that an answer lists."""
    return ()


@operation("pictures")
def sections_of(answer: Reportable, budget: Budget) -> Iterator[str]:
    """The body of an answer's page."""
    report, models = answer.report(), models_in(answer)[:MAX_MODELS]
    verdict, *notes = report[0].lines or [""]
    yield tag("h1", verdict) + "".join(tag("p", note) for note in notes) + figure(answer, budget) + _edges(answer)
    yield tag("h2", "Assumptions") + _scope(report)
    if models:
        yield tag("h2", "Models")
        yield from pager(
            (f"Model {k} of {len(models)} shown", _document(model, budget)) for k, model in enumerate(models, 1)
        )
    yield tag("h2", "In full") + tag("pre", as_text(report))


def page(answer: Reportable, command: str, budget: Budget) -> str:
    from importlib.metadata import version

    sections = sections_of(answer, budget)
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>causalsat report</title><style>{_STYLE}</style></head><body>",
            *sections,
            (tag("h2", "To reproduce it") + tag("pre", printable(command))) * bool(command),
            tag("p", f"Made by causalsat {version('causalsat')}."),
            f"<script>{_SCRIPT}</script></body></html>\n",
        ]
    )
