"""The columns of a DataFrame as labels, numbers or categories, and the values in them that may mean `missing`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causalsat.core.errors import InputError
from causalsat.core.names import Names
from causalsat.data.table import DataTable, Floats
from causalsat.formats.cells import MISSING, NUMERAL, decimal_mark, is_number, spellings, with_point
from causalsat.formats.loading import in_file

type Column = pd.Series[Any]  # pandas lets a cell hold anything

MAX_CATEGORIES, MAX_BATCHES = 20, 1000
GLANCE = 200  # the cells that tell text from numbers
LEAST_VALUES = 5  # among fewer, no value stands out
_MAY_BE_CATEGORIES = {"none", "-"}  # as beside "mild", or beside "+"
NO_VARIABLE = "adjust for it with --batch, or leave it out with --drop"
_TRUTH = {"true": 1.0, "false": 0.0}
_RUNS = [
    float(digit * length + end)
    for length in range(1, 9)
    for digit, ends in (("9", ("9", "8", "7", "9.9", "9.99")), ("8", "8"), ("7", "7"))
    for end in ends
]
_CODES = frozenset([-9.0, *_RUNS, *(-run for run in _RUNS)])


def label(cell: Any) -> str:
    """A cell as text, as a spreadsheet would show it: 7.0 is 7, and midnight is no part of a date."""
    if isinstance(cell, str | bytes):
        return (cell if isinstance(cell, str) else cell.decode(errors="replace")).strip()
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def holds_text(column: Column) -> bool:
    """Whether most of its first values are no numbers."""
    if column.dtype.kind in "biuf":
        return False
    cells = [text for text in map(label, column.dropna().iloc[:GLANCE]) if text.casefold() not in MISSING]
    return 2 * sum(map(is_number, set(cells))) < len(set(cells))


def has_unit(text: str) -> bool:
    """Whether this is a number with a unit or a sign, such as 5 mg or <0.1."""
    return bool(re.fullmatch(r"\W{0,2}0\D*", NUMERAL.sub("0", text)))


def _key(text: str) -> str | float:
    """A declared value as it is looked up: a number if it can be one, and otherwise the text."""
    with suppress(ValueError):
        return float(text)
    return text


@dataclass(frozen=True)
class Declared:
    """The values that the user calls missing, and those called real. Each is VALUE, or COLUMN=VALUE for one column."""

    missing: Sequence[str | float] = ()
    real: Sequence[str | float] = ()

    def _entries(self) -> Iterator[tuple[str, str, bool]]:
        for is_missing, entries in (True, self.missing), (False, self.real):
            for column, _, value in (label(entry).rpartition("=") for entry in entries):
                yield column.strip(), value.strip(), is_missing

    @property
    def columns(self) -> list[str]:
        return [column for column, _, _ in self._entries() if column]

    def of(self, column: str) -> dict[str | float, bool]:
        """Whether each value is missing in this column. What is said of the column overrides what is said of all."""
        said: dict[str, dict[str | float, bool]] = {"": {}, column: {}}
        for named, value, is_missing in self._entries():
            if named in said and said[named].setdefault(_key(value), is_missing) != is_missing:
                raise InputError(f"{value} is called both missing and real")
        return said[""] | said[column]


def _question(column: str, value: str) -> str:
    return (
        f"say which with --missing {value} or --real {value}, or as {column}={value} for this column alone "
        "(`load` and `data:` take `missing` and `real`)"
    )


@dataclass(frozen=True)
class _Cells:
    """A column that is not numeric, as its distinct cells. A row's place among them is -1 if it is empty."""

    rows: pd.Index[int]
    places: NDArray[np.intp]
    texts: list[str]
    typed: dict[int, float]  # the cells that hold numbers rather than text

    @classmethod
    def of(cls, column: Column) -> _Cells:
        try:
            places, distinct = pd.factorize(column)
        except TypeError, NotImplementedError:
            raise InputError(f"the column {column.name!r} holds lists or the like; --drop leaves it out") from None
        cells = list(distinct.to_numpy()) if column.dtype.kind == "f" else distinct.tolist()  # float32 1.1 is 1.1
        typed = {
            k: float(cell) for k, cell in enumerate(cells) if type(cell) is not str and pd.api.types.is_float(cell)
        }
        texts = [cell.strip() if type(cell) is str else label(cell) for cell in cells]
        return cls(column.index, places, texts, typed)

    @cached_property
    def lines(self) -> str:
        """The cells that hold text, one to a line."""
        texts = ["" if k in self.typed else text for k, text in enumerate(self.texts)] if self.typed else self.texts
        joined = "\n".join(texts)
        return joined if joined.count("\n") < len(texts) else "\n".join(text.replace("\n", "\t") for text in texts)

    def error(self, k: int, cause: str) -> InputError:
        return InputError(f"row {self.rows[self.places == k][0]}: {self.texts[k][:60]!r} {cause}")


def labels_of(column: Column, distinct: Iterable[str], declared: Declared) -> NDArray[np.object_]:
    """Each row's label. Those in `distinct` are known to differ from any that look like them."""
    cells = _Cells.of(column)
    real = [label(value) for value, is_missing in declared.of(str(column.name)).items() if not is_missing]
    chosen = spellings(filter(None, cells.texts), {*distinct, *real}, "name one with --real")
    return np.take(np.array([*(chosen.get(text, "") for text in cells.texts), ""], dtype=np.object_), cells.places)


def _batches(column: Column, declared: Declared) -> tuple[Floats, Names]:
    """Each row's code among the batches, which are labels."""
    labels, said = labels_of(column, (), declared), declared.of(str(column.name))

    def is_missing(text: str) -> bool:
        return said.get(_key(text), text.casefold() in MISSING - _MAY_BE_CATEGORIES)

    if len(batches := sorted(text for text in set(labels) if not is_missing(text))) > MAX_BATCHES:
        raise InputError(f"it names more than the limit of {MAX_BATCHES:,} batches")
    codes = pd.Index(batches).get_indexer(pd.Index(labels))
    return np.where(codes < 0, np.nan, codes), tuple(batches)


def _categories(cells: _Cells, column: str, words: list[int], said: dict[str | float, bool]) -> tuple[Floats, Names]:
    """A code for each distinct cell, and the categories. `words` are the places of the cells that are not missing."""
    texts = [cells.texts[k] for k in words]
    if len({NUMERAL.sub("0", text) for text in texts}) == 1 and has_unit(texts[0]):
        raise cells.error(words[0], "is not a plain number; remove its unit or sign, or --drop the column")
    if (kinds := len(set(texts))) > MAX_CATEGORIES:
        raise InputError(f"it holds {kinds:,} different texts, such as {texts[0][:60]!r}; {NO_VARIABLE}")
    for k, text in enumerate(cells.texts):
        if text.casefold() in _MAY_BE_CATEGORIES and text not in said:
            raise cells.error(k, f"may be a category or a missing value; {_question(column, text)}")
    chosen = spellings(texts, list(map(label, said)), "name one with --real")
    categories = tuple(sorted(set(chosen.values())))
    codes = np.full(len(cells.texts), np.nan)
    codes[words] = [categories.index(chosen[text]) for text in texts]
    return codes, categories


def _parsed(cells: _Cells, column: str, mark: str, said: dict[str | float, bool]) -> tuple[Floats, Names]:
    """Each row's number, or else its code among the categories."""
    plain = with_point(cells.lines, mark).split("\n") if cells.texts else []
    numbers = np.array(pd.to_numeric(np.array(plain, dtype=object), errors="coerce"), dtype=float)
    numbers[list(cells.typed)] = list(cells.typed.values())
    others = np.flatnonzero(np.isnan(numbers)).tolist()
    words = [k for k in others if not said.get(cells.texts[k], cells.texts[k].casefold() in MISSING)]
    numbers[np.isin(numbers, _missing_numbers(said))] = np.nan
    categories: Names = ()
    if all(cells.texts[k].casefold() in _TRUTH for k in words):
        numbers[words] = [_TRUTH[cells.texts[k].casefold()] for k in words]
    elif np.isnan(numbers).all():
        numbers, categories = _categories(cells, column, words, said)
    else:
        raise cells.error(words[0], "is not a number; if it stands for a missing value, name it with --missing")
    return np.append(numbers, np.nan)[cells.places], categories


def _missing_numbers(said: dict[str | float, bool]) -> list[float]:
    return [value for value, is_missing in said.items() if is_missing and isinstance(value, float)]


def _stray_code(values: Floats, real: Iterable[str | float]) -> float | None:
    """A value such as -99 or 9999 that lies far outside all the others."""
    codes = _CODES.difference(real)
    for code in codes.intersection((np.fmin.reduce(values), np.fmax.reduce(values))):
        rest = values[~np.isnan(values) & ~np.isin(values, list(codes))]
        if len(rest) >= LEAST_VALUES:
            low, high = rest.min(), rest.max()
            gap, is_repeated = max(low - code, code - high), np.count_nonzero(values == code) > 2
            if gap > max(abs(code) / 2, (1 if is_repeated else 2) * (high - low)) or (code <= -99 and low >= 0):
                return code
    return None


def _checked(values: Floats, column: Column, said: dict[str | float, bool]) -> Floats:
    missing = _missing_numbers(said)
    if column.dtype.name.lower() == "float32":  # it holds -999.9 only roughly
        for exact in (code for code in (*_CODES, *missing) if code % 1):
            values[values == float(np.float32(exact))] = exact
    if missing:
        values = np.where(np.isin(values, missing), np.nan, values)
    if np.isinf(values).any():
        raise InputError(f"row {column.index[np.isinf(values)][0]}: the value is infinite")
    if (code := _stray_code(values, said)) is not None:
        raise InputError(
            f"row {column.index[values == code][0]}: {label(code)} lies far outside the other values, "
            f"so it may be a code for a missing one; {_question(str(column.name), label(code))}"
        )
    return values


def measurements(frame: pd.DataFrame, name: str, declared: Declared, batches: Collection[str] = ()) -> DataTable:
    """All the columns of a frame, as numbers. Those in `batches` hold labels."""
    with in_file(name):
        texts = {
            str(title): _Cells.of(frame[title])
            for title, dtype in frame.dtypes.items()
            if dtype.kind not in "biuf" and title not in batches
        }
        mark = decimal_mark([cells.lines for cells in texts.values()])
    values, categories = np.empty(frame.shape[::-1]), dict[str, Names]()
    for i, title in enumerate(frame.columns):
        with in_file(f"{name}, column {title!r}"):
            column, said = frame[title], declared.of(title)
            if title in batches:
                values[i], categories[title] = _batches(column, declared)
            elif title in texts:
                values[i], categories[title] = _parsed(texts[title], title, mark, said)
            else:
                values[i] = column.to_numpy(float, na_value=np.nan)
            if not categories.get(title):
                values[i] = _checked(values[i], column, said)
    return DataTable(
        name, tuple(frame.columns), values, {title: labels for title, labels in categories.items() if labels}
    )
