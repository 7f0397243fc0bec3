"""Expressions as text: the names of variables, and where brackets go."""

from collections.abc import Hashable, Mapping
from enum import IntEnum
from itertools import count
from typing import NamedTuple


class Level(IntEnum):
    """How tightly a text holds together."""

    CONNECTIVE = 0
    NEGATION = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    ATOM = 5


class Text(NamedTuple):
    words: str
    level: Level = Level.ATOM

    def within(self, level: Level) -> str:
        """As an operand of an operator of this level."""
        return self.words if self.level > level else f"({self.words})"

    def __str__(self) -> str:
        return self.words


Names = Mapping[Hashable, Text]


def filled(template: str, level: Level, parts: list[Text]) -> Text:
    """Of a call such as "{0}.parents({1})", only what stands before the dot can need brackets."""
    if level < Level.ATOM:
        return Text(template.format(*(part.within(level) for part in parts)), level)
    first = [part.within(Level.PRODUCT) if template[:4] in ("{0}.", "{0}(") else part for part in parts[:1]]
    return parts[0] if template == "{0}" else Text(template.format(*first, *parts[1:]))


def naming(names: Names, labels: Mapping[Hashable, str]) -> Names:
    """With a name for each of these as well: its label, with primes if that is taken."""
    extended = dict(names)
    for key, label in labels.items():
        options = (Text(label + "'" * primes) for primes in count())
        extended[key] = next(option for option in options if option not in extended.values())
    return extended
