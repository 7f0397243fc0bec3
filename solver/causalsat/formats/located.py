"""A part of a parsed document that knows where it stands, so that every error can name its place."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import SupportsIndex

from causalsat.core.errors import InputError
from causalsat.core.names import Edge, require_distinct, unknown
from causalsat.core.numbers import Number, parse_number
from causalsat.formats.cells import folded, lookalikes
from causalsat.formats.syntax import Parsed, line_of

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class PlacedError(InputError):
    """An input error whose message already names the place."""


@dataclass(frozen=True)
class Origin:
    """The name and text of the file, if the document came from one."""

    name: str | None = None
    text: str | None = None


def is_frame(value: object) -> bool:
    """Whether this is a DataFrame, told without importing pandas."""
    return any(cls.__name__ == "DataFrame" for cls in type(value).__mro__)


def keyword(text: str) -> str:
    """Keys and fixed words are the same in any letter case, and with `-`, `_` or a space."""
    return text.strip().casefold().replace("-", "_").replace(" ", "_")


class Located:
    """A value in a parsed document, with the keys and positions that lead to it."""

    def __init__(self, value: Parsed, origin: Origin, path: tuple[str | int, ...] = ()) -> None:
        self.value = value
        self.origin = origin
        self.path = path

    def error(self, cause: str) -> PlacedError:
        line = line_of(self.origin.text, self.path) if self.origin.text and self.path else None
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path).removeprefix(".")
        place = ", ".join(part for part in (self.origin.name, line and f"line {line}", steps) if part)
        return PlacedError(f"{place}: {cause}" if place else cause)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A block whose input errors get this place, unless they have one."""
        try:
            yield
        except PlacedError:
            raise
        except InputError as error:
            raise self.error(str(error)) from None

    def expected(self, what: str) -> PlacedError:
        value = self.value
        found = "nothing" if value is None else "a mapping" if isinstance(value, Mapping) else None
        return self.error(f"expected {what}, found {found or ('a list' if self.is_list else repr(value)[:60])}")

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, Collection) and not isinstance(self.value, str | bytes | Mapping)

    def items(self) -> list[Located]:
        """The entries of a list. Nothing counts as an empty list."""
        if not self.is_list and self.value is not None:
            raise self.expected("a list")
        values = () if self.value is None else self.value
        return [Located(value, self.origin, (*self.path, i)) for i, value in enumerate(values)]

    def by_name(self) -> dict[str, Located]:
        """The entries of a mapping whose keys are the user's names."""
        if not isinstance(self.value, Mapping) and self.value is not None:
            raise self.expected("a mapping")
        pairs = [(Located(key, self.origin, self.path).name(), value) for key, value in (self.value or {}).items()]
        with self.blamed():
            require_distinct("key", [key for key, _ in pairs])
        return {key: Located(value, self.origin, (*self.path, key)) for key, value in pairs}

    def fields(self, *required: str, optional: Collection[str] = ()) -> dict[str, Located]:
        """The entries of a mapping with fixed keys."""
        fields: dict[str, Located] = {}
        for typed, entry in self.by_name().items():
            key = keyword(typed)
            if key not in required and key not in optional:
                raise entry.error(unknown("key", typed, [*required, *optional]))
            if key in fields:
                raise entry.error(f"the key {key!r} is repeated")
            fields[key] = entry
        for key in required:
            if key not in fields:
                raise self.error(f"the key {key!r} is missing")
        return fields

    def name(self) -> str:
        if isinstance(self.value, bool) or not isinstance(self.value, str | SupportsIndex):
            raise self.expected("a name")
        name = str(self.value)
        if not name.strip() or (not name.isascii() and any("\ud800" <= c <= "\udfff" for c in name)):
            raise self.error("a name must be text, and not blank")
        return name

    def names(self, what: str = "name") -> list[str]:
        """A list of distinct names."""
        if not self.is_list and self.value is not None:
            raise self.expected("a list of names, such as [a, b]")
        names = self.value if type(self.value) is list else None
        if names is None or not all(type(name) is str and name.isascii() and name.strip() for name in names):
            names = [item.name() for item in self.items()]
        if len(set(names)) < len(names):
            with self.blamed():
                require_distinct(what, names)
        return list(names)

    def among(self, known: Collection[str], what: str) -> list[str]:
        """A list of distinct names, all of them known."""
        names = self.names(what)
        for name in names:
            if name not in known:
                raise self.error(unknown(what, name, known))
        return names

    def pair(self, known: Collection[str] | None = None, what: str = "name") -> Edge:
        if not self.is_list or len(self.value) != 2:
            raise self.error("expected a pair of names, such as [a, b]")
        u, v = (item.name() for item in self.items())
        if u == v:
            raise self.error(f"{u!r} is joined to itself, which makes a cycle of one")
        if known is not None:
            self.among(known, what)
        return u, v

    def require_one_spelling(self, groups: Collection[Collection[str]], where: str, *, symbols: bool = False) -> None:
        """Refuse undeclared words that differ in little more than letter case and never meet in a group.

        With `symbols`, so are x1 and X1. `where` says where to list two that do differ.
        """
        names, spellings = set[str]().union(*groups), dict[str, str]()
        for name in sorted(names if symbols else lookalikes(names)):
            other = spellings.setdefault(folded(name), name)
            if other != name and not any(name in group and other in group for group in groups):
                raise self.error(
                    f"{other!r} and {name!r} look like one variable; spell it one way, or list both {where}"
                )

    def word(self, options: Collection[str], what: str) -> str:
        """One of some fixed words."""
        spellings = {keyword(option): option for option in options}
        typed = self.name()
        if keyword(typed) not in spellings:
            raise self.error(unknown(what, typed, options))
        return spellings[keyword(typed)]

    def truth(self, expected: str = "true or false") -> bool:
        if isinstance(self.value, bool):
            return self.value
        if not isinstance(self.value, str) or keyword(self.value) not in _TRUTH:
            raise self.expected(expected)
        return _TRUTH[keyword(self.value)]

    def whole(self, least: int) -> int:
        text = str(self.value).strip() if isinstance(self.value, str | int) else ""
        if not (text.isascii() and text.isdigit() and len(text) < 16 and int(text) >= least):
            raise self.expected(f"a whole number from {least}")
        return int(text)

    def number(self) -> Number:
        """An exact number. A float is the decimal that it prints as."""
        if isinstance(self.value, bool | Mapping) or self.is_list or self.value is None:
            raise self.expected("a number")
        if isinstance(self.value, str) and " " in self.value and re.search("[0-9] +[0-9]+/", self.value):
            raise self.expected("a number such as 3/2 or 1.5")
        with self.blamed():
            return parse_number(str(self.value))

    def rational(self, *, least: int | None = None) -> Fraction:
        if not isinstance(value := self.number(), Fraction) or (least is not None and value < least):
            raise self.expected("a fraction or a decimal" + ("" if least is None else f", at least {least}"))
        return value

    def parts(self, least: int, most: int, example: str) -> list[Located]:
        """The entries of a short list."""
        if not self.is_list or not least <= len(self.value) <= most:
            raise self.error(f"expected a list such as {example}")
        return self.items()


def items_of(fields: Mapping[str, Located], key: str) -> list[Located]:
    """The entries of a list whose key may be left out."""
    return fields[key].items() if key in fields else []
