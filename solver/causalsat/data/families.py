"""Tables of items, tested pair by pair into weighted clique families."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from causalsat.data import marginal
from causalsat.data.table import Table, repeats
from causalsat.data.testing import Testing, holm_threshold, weighed
from causalsat.engine.budget import ticking
from causalsat.measurement.weighted import Pair, WeightedEnvironment, WeightedFamilies
from causalsat_encodings.circuit import Tick


def weighted_families(
    base: WeightedFamilies, named: Sequence[tuple[str, Table]], testing: Testing, tick: Tick
) -> WeightedFamilies:
    tables = [table.taking(base.observed) for _, table in named]
    test = marginal.chatterjee if testing.test == "chatterjee" else testing.test
    results = [
        marginal.pair_by_pair(one, test, tick) if callable(test) else marginal.rank_test(one, tick) for one in tables
    ]
    known = [
        [(x, y, float(values[x, y])) for x, y in ticking(np.argwhere(np.triu(~np.isnan(values), 1)).tolist(), tick)]
        for values in results
    ]
    threshold = holm_threshold((value for own in known for _, _, value in own), testing.level)
    notes = [*repeats(tables), *(note for table in tables for note in table.notes())]
    for table, values in zip(tables, results):
        untested = [(table.columns[x], table.columns[y]) for x, y in np.argwhere(np.triu(np.isnan(values), 1))]
        if pairs := [f"{x} and {y}" for x, y in untested if x not in table.constant and y not in table.constant]:
            notes.append(
                f"too few rows of {table.name} have both, so nothing is known there of {'; '.join(pairs[:10])}"
            )
    environments = (
        WeightedEnvironment(tuple(Pair(x, y, *weighed(value, threshold)) for x, y, value in ticking(own, tick)), name)
        for (name, _), own in zip(named, known)
    )
    return replace(base, environments=(*base.environments, *environments), notes=(*base.notes, *sorted(notes)))
