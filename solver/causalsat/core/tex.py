"""Users' text in LaTeX."""

import re
import unicodedata

from causalsat.core.sections import printable

_TEX = {c: "\\" + c for c in "#$%&_{}"} | {c: rf"{{\ttfamily\char{ord(c)}}}" for c in '\\^~"`'} | {
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "-": "{-}", "'": "{'}",
}  # fmt: skip
_CAPITALS = "ΓΔΘΛΞΠΣΦΨΩ"  # those that TeX has a name for


def as_tex(text: str) -> str:
    """LaTeX that prints this text, in text mode."""

    def character(c: str) -> str:
        greek = re.fullmatch(
            "GREEK (SMALL|CAPITAL) LETTER ([A-Z]+)", unicodedata.name(c, "").replace("LAMDA", "LAMBDA")
        )
        if greek and greek[1] == "SMALL" and greek[2] != "OMICRON":
            return f"$\\{greek[2].lower()}$"
        return f"$\\{greek[2].title()}$" if greek and c in _CAPITALS else _TEX.get(c, c)

    return "".join(map(character, printable(text)))
