"""Users' text in LaTeX."""

import re
import unicodedata

from causalsat.core.sections import printable

_TEX = {c: "\\" + c for c in "#$%&_{}"} | {c: rf"{{\ttfamily\char{ord(c)}}}" for c in '\\^~"`'} | {
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "-": "{-}", "'": "{'}",
}  # fmt: skip


def as_tex(text: str) -> str:
    """LaTeX that prints this text, in text mode."""

    def character(c: str) -> str:
        greek = re.fullmatch("GREEK SMALL LETTER ([A-Z]+)", unicodedata.name(c, ""))
        return (
            f"$\\{greek[1].lower().replace('lamda', 'lambda')}$" if greek and greek[1] != "OMICRON" else _TEX.get(c, c)
        )

    return "".join(map(character, printable(text)))
