"""The environments that the labels of some tables mark out, and the targets of each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from causalsat.core.errors import InputError
from causalsat.core.names import Names, plural, require_distinct, require_known, unknown
from causalsat.data.table import DataTable, listing
from causalsat.formats.columns import label, labels_of
from causalsat.formats.loading import in_file
from causalsat.formats.table_layout import Frames, Layout, chosen
from causalsat.formats.targets import near_miss, targets_in

MAX_ENVIRONMENTS = 1000


@dataclass(frozen=True)
class TablePart:
    """One environment of a file. `label` is its name there, or else the file's. `targets` is None if nothing says."""

    source: str
    table: DataTable
    label: str
    targets: Names | None = None


def _split(
    frame: pd.DataFrame, name: str, layout: Layout, leaving: Collection[str]
) -> Iterator[tuple[TablePart, str | None]]:
    """Each environment, with its cell in the column of targets if there is one."""
    by, targets = layout.keys(frame)
    keys = list(dict.fromkeys(filter(None, (by, targets))))
    with in_file(name):
        require_known("column", keys, list(frame.columns))
    whole = chosen(frame, name, layout, [*keys, *leaving])
    if not keys:
        yield TablePart(name, whole, name if name in whole.columns else Path(name.removesuffix(".gz")).stem), None
        return
    with in_file(name):
        labels = pd.DataFrame({key: labels_of(frame[key], whole.columns, layout.declared) for key in keys})
        if by and by != targets and (unnamed := (labels[by] == "").to_numpy()).any():
            raise InputError(f"row {frame.index[unnamed][0]}: the column {by!r} is empty")
        if (groups := labels.groupby(keys)).ngroups > MAX_ENVIRONMENTS:
            raise InputError(f"the column {keys[0]!r} names more than the limit of {MAX_ENVIRONMENTS:,} environments")
    repeated = Counter(key[0] for key, _ in groups)
    for key, rows in groups:
        title = " ".join(map(str, key if repeated[key[0]] > 1 else key[:1])).strip() or "passive"
        table = replace(whole, name=title, values=whole.values.take(rows.index, axis=1))
        if table.columns and table.rows == 1 and not table.filled:
            raise InputError(f"{name}, row {frame.index[rows.index[0]]}: {title[:60]!r} has no values; remove it")
        yield TablePart(name, table, str(key[0])), str(key[-1]) if targets else None


def parts_of(frames: Frames, layout: Layout, leaving: Collection[str]) -> list[TablePart]:
    """The environments of all the frames, with distinct names, and with the targets that the user gives them."""
    stems, controls = Counter(Path(source).name for source, _ in frames), layout.controls
    parts: list[TablePart] = []
    named: dict[str, list[int]] = defaultdict(list)
    labels: set[str] = set()
    for source, frame in frames:
        short, columns = Path(source).name if stems[Path(source).name] == 1 else source, set(frame.columns)
        for part, cell in _split(frame, source, layout, leaving):
            local = part.table.name
            title = short if local == source else local if len(frames) == 1 else f"{short}: {local}"
            for name in (names := {title, local, *([Path(source).stem] if local == source else [])}):
                named[name].append(len(parts))
            names |= {part.label, *([source, short] if frames[1:] else []), *([cell] if cell else [])}
            labels |= names
            targets = () if names & set(controls) else None if cell is None else targets_in(cell, columns, controls)
            parts.append(replace(part, table=replace(part.table, name=title), targets=targets))
    require_distinct("table", [part.table.name for part in parts])
    require_known("control", controls, sorted(labels))
    for key, given in layout.intervened.items():
        require_known("table", [name := label(key)], sorted(named))
        if len(meant := [k for k in named[name] if parts[k].table.name == name] or named[name]) > 1:
            raise InputError(
                f"{name!r} may mean {' or '.join(repr(parts[k].table.name) for k in meant[:2])}; name it so"
            )
        if given and {name, parts[meant[0]].table.name, parts[meant[0]].label} & set(controls):
            raise InputError(f"{name!r} is called a control, but is given targets")
        parts[meant[0]] = replace(parts[meant[0]], targets=(given,) if isinstance(given, str) else tuple(given))
    return parts


def with_labels_as_targets(parts: Sequence[TablePart], columns: Collection[str], layout: Layout) -> list[TablePart]:
    """The parts, with each that has no targets yet taken as an experiment on what its label names."""
    return [
        replace(part, targets=targets_in(part.label, columns, layout.controls)) if part.targets is None else part
        for part in parts
    ]


def with_measured_targets(
    parts: Sequence[TablePart], variables: Names, layout: Layout
) -> tuple[list[TablePart], list[str]]:
    """The experiments whose targets are all variables, and a note on the others, which need controls to be named."""
    unmeasured: dict[str, None] = {}
    for part in parts:
        for target in (x for x in part.targets or () if x not in variables and x not in unmeasured):
            with in_file(part.source):
                if not layout.control:
                    raise InputError(f"{unknown('target', target, variables)} (--control names the label of controls)")
                if target not in map(label, layout.real) and (column := near_miss(target, variables)):
                    raise InputError(
                        f"unknown target {target!r}; did you mean {column!r}? If it was not measured, say so with "
                        "--real, and if it marks controls, with --control"
                    )
            unmeasured[target] = None
    kept = [part for part in parts if unmeasured.keys().isdisjoint(part.targets or ())]
    if not unmeasured:
        return kept, []
    names = listing(list(unmeasured))
    if not any(part.targets for part in kept):
        raise InputError(f"no experiment has only measured targets: there is no variable for {names}")
    rows = sum(part.table.rows for part in parts) - sum(part.table.rows for part in kept)
    return kept, [f"set aside {plural(rows, 'row')} with a target that was not measured: {names}"]
