"""A list of edges, as a table with the columns from and to, and perhaps type and weight.

A row with no `to` is a node, whose type may be "latent" and whose weight is its error variance.
"""

from collections import Counter

from causalsat.formats.delimited import as_csv, rows_of
from causalsat.formats.graphs.diagram import Diagram
from causalsat.values.errors import InputError

ENDS = [
    ("from", "to"),
    ("source", "target"),
    ("cause", "effect"),
    ("parent", "child"),
    ("tail", "head"),
    ("node1", "node2"),
]
_WEIGHTS = ("weight", "coefficient", "value")
_TYPES = {"": "->", "directed": "->", "-->": "->", "confounded": "<->", "bidirected": "<->", "undirected": "--"}


def columns_of(header: list[str]) -> list[int | None] | None:
    """The places of from, to, type and weight, if this is such a header."""
    titles = [title.lower() for title in header]
    ends = next((pair for pair in ENDS if set(pair) <= set(titles)), None)
    weight = next((title for title in _WEIGHTS if title in titles), "")
    return (
        [titles.index(title) if title and title in titles else None for title in (*ends, "type", weight)]
        if ends
        else None
    )


def read(text: str) -> Diagram:
    rows = rows_of(text)
    start = next((i for i, (_, row) in enumerate(rows[:5]) if columns_of(row)), None)
    if start is not None:
        places, rows = columns_of(rows[start][1]) or [], rows[start + 1 :]
    else:
        has_marks = all(len(row) > 2 and row[1] in ("->", "-->", "<-", "<->", "--", "---") for _, row in rows)
        places = [0, 2, 1, 3] if has_marks else [0, 1, None, 2]
        uses = Counter(cell for _, row in rows for cell in row)
        if rows and (max(len(row) for _, row in rows) > 3 + has_marks or len(rows[0][1]) < 2):
            raise InputError("expected a list of edges, with the columns from and to, or a square matrix of numbers")
        if len(rows) > 1 and not has_marks and uses[rows[0][1][0]] == uses[rows[0][1][1]] == 1:
            raise InputError(f"line {rows[0][0]} may be a header or an edge; put the line `from,to` at the top")
    diagram = Diagram()
    for number, row in rows:
        u, v, kind, weight = ("" if place is None or place >= len(row) else row[place] for place in places)
        try:
            if not v and kind.lower() in ("", "latent"):
                diagram.node(u, latent=bool(kind), variance=weight or None)
            elif (mark := _TYPES.get(kind.lower(), kind)).strip("<->o@"):
                raise InputError(f"the type must be directed, confounded or latent, not {kind!r}")
            else:
                diagram.edge(u, mark, v, weight.replace(",", ".") if weight.count(",") == 1 else weight or None)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return diagram.without_numbers() if start is None and set(diagram.directed.values()) == {1} else diagram


def write(diagram: Diagram) -> str:
    joined = {end for edge in (*diagram.directed, *diagram.confounded) for end in edge}
    rows = [["from", "to", "type", "weight"]]
    rows += [
        [u, v, "directed" if mark == "->" else "confounded", number or ""] for u, mark, v, number in diagram.edges()
    ]
    rows += [
        [x, "", "latent" * latent, variance or ""]
        for x, latent, variance in diagram.names()
        if latent or variance or x not in joined
    ]
    width = 4 if diagram.has_numbers else 3 if diagram.confounded or any(diagram.nodes.values()) else 2
    return as_csv((row[:width] for row in rows), names=2)
