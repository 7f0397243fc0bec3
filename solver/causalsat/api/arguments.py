"""The check that the arguments of a call have their annotated types, so that none is misread, as "false" for true."""

import os
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable, Mapping
from functools import cache, wraps
from itertools import chain, repeat
from numbers import Real
from typing import Any

from causalsat.core.errors import InputError

Name = str | int  # a node of networkx may be a number
OneOrMore = Name | Iterable[Name]


def _is_a(*kinds: type) -> Callable[[object], bool]:
    return lambda value: isinstance(value, kinds) and not isinstance(value, bool)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, Mapping | bytes)


# By the first word of a type: what it is called, and its test. A value of any other type is checked where it is read.
_TYPES: Mapping[str, tuple[str, Callable[[object], bool]]] = {
    "None": ("None", lambda value: value is None),
    "bool": ("True or False", lambda value: isinstance(value, int) and value in (0, 1)),
    "int": ("a whole number", _is_a(int)),
    "Limit": ("a whole number or 'all'", _is_a(int, str)),
    "Location": ("a path", _is_a(str, os.PathLike)),
    "Mapping": ("a mapping", _is_a(Mapping)),
    **dict.fromkeys(["float", "Fraction"], ("a number", _is_a(Real))),
    **dict.fromkeys(["str", "Literal", "Kind", "Equivalence"], ("text", _is_a(str))),
    "Name": ("a name", _is_a(str, int)),
    "OneOrMore": ("one or more names", lambda value: _is_list(value) or _is_a(int)(value)),
    "Values": ("one or more values", lambda value: _is_list(value) or _is_a(Real)(value)),
    **dict.fromkeys(["Iterable", "Sequence", "Groups"], ("a list", _is_list)),
    **dict.fromkeys(["Progress", "Test"], ("a function", callable)),
}


@cache
def _types_of(function: Callable[..., object]) -> dict[str, list[tuple[str, Callable[[object], bool]]]]:
    annotations = get_annotations(function, format=Format.STRING)
    words = {name: [part.partition("[")[0] for part in text.split(" | ")] for name, text in annotations.items()}
    return {name: [_TYPES[word] for word in own] for name, own in words.items() if _TYPES.keys() >= {*own}}


def checked_argument(function: Callable[..., object], name: str, value: Any) -> Any:
    """The value, with a scalar of numpy as one of Python."""
    value = value.item() if getattr(value, "shape", None) == () else value
    if (types := _types_of(function).get(name)) and not any(test(value) for _, test in types):
        expected = " or ".join(dict.fromkeys(called for called, _ in types))
        raise InputError(f"`{name}` must be {expected}, not {value!r:.60}")
    return value


def type_checked[**Parameters, Answer](function: Callable[Parameters, Answer]) -> Callable[Parameters, Answer]:
    @wraps(function)
    def checking(*arguments: Parameters.args, **options: Parameters.kwargs) -> Answer:
        names = chain(function.__code__.co_varnames[: function.__code__.co_argcount], repeat(""))
        first: Any = [checked_argument(function, name, value) for name, value in zip(names, arguments)]
        others: Any = {name: checked_argument(function, name, value) for name, value in options.items()}
        return function(*first, **others)

    return checking
