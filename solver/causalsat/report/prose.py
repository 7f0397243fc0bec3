"""Pieces of text that several reports share."""

from collections.abc import Iterable, Iterator, Sequence

from causalsat.core.independence import Independence
from causalsat.core.names import Edge, plural
from causalsat.core.sections import Block, Section


def section(title: str, lines: Iterable[str], otherwise: str | None = None) -> Iterator[Block]:
    """A section with this title and these lines. With no lines it holds `otherwise`, or else is left out."""
    if body := tuple(lines) or ((otherwise,) if otherwise else ()):
        yield Section(title, body)


def scope(models: str, assumptions: Iterable[str]) -> Iterator[Block]:
    """The section that says which models an answer is about."""
    if lines := tuple(assumptions):
        yield Section(f"Scope: {models}. Assuming that", lines, is_scope=True)


def table(rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Rows with their columns aligned."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()


def shortened(lines: Iterable[str], most: int = 30) -> Iterator[str]:
    lines = list(lines)
    yield from lines[:most]
    if len(lines) > most:
        yield f"... and {len(lines) - most:,} more; --json has them all"


def listed(items: Iterable[object], most: int = 12) -> str:
    names = list(map(str, items))
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def arrow(edge: Edge) -> str:
    return f"{edge[0]} -> {edge[1]}"


def statement_line(statement: Independence) -> str:
    given = f" given {', '.join(statement.given)}" if statement.given else ""
    return f"{statement.x} and {statement.y} are {'independent' if statement.independent else 'dependent'}{given}"


def shift_line(variable: str, shifts: bool) -> str:
    return f"{variable} {'shifts' if shifts else 'does not shift'}"


def headline(verdict: str, count: int | None, at_least: int, noun: str = "model") -> str:
    if verdict == "inconsistent":
        return f"Inconsistent: no {noun} fits."
    if verdict == "unique":
        return f"Unique: exactly one {noun} fits."
    if verdict == "ambiguous":
        return f"Ambiguous: {'at least ' if count is None else ''}{plural(at_least, noun)} fit."
    if at_least:
        return f"Unknown: at least {plural(at_least, noun)} fits, and there may be others."
    return f"Unknown: no {noun} was found, and none was ruled out."


def cut_short(stopped: str | None) -> Iterator[str]:
    if stopped:
        yield f"The work ended early, because {stopped}. What stands here was established before that."


def certificate_lines(path: str | None) -> Iterator[str]:
    if path:
        yield from ("", f"A certificate is saved as {path}; `causalsat recheck` verifies it.")
