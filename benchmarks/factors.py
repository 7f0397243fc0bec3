"""Correlated factors with pure items and an intervention on each: what is settled, and how often is that wrong?"""

import os
import sys
import time
from collections import Counter
from importlib import import_module

import networkx as nx
import numpy as np
from scipy.stats import ttest_ind

import causalsat
from benchmarks.harness import header, row

RUNS = int(os.environ.get("RUNS", "100"))


def factors_of(coefficients, table):
    """A column's first letter names its factor."""
    return {tuple(x for x in table if x[0] == chr(65 + j)): j for j in range(len(coefficients))}


def recovery(coefficients, table, groups, edges):
    """Whether some groups of items are the factors, and whether edges between groups also give the factors' order."""
    factors = factors_of(coefficients, table)
    has_items, truth = set(groups) == set(factors), nx.DiGraph(np.argwhere(coefficients.T).tolist())
    order = nx.transitive_closure(nx.DiGraph([(factors[a], factors[b]) for a, b in edges if has_items]))
    has_order = has_items and set(order.edges) == set(nx.transitive_closure(truth).edges)
    return Counter(items=has_items, order=has_order, wrong=len(set(groups) - set(factors)))


def shift_tests(table):
    """Welch's t and p for each treatment and item, against the control."""
    parts = {name: part.drop(columns="environment") for name, part in table.groupby("environment")}
    control = parts.pop("control")
    tests = [ttest_ind(part, control, equal_var=False) for part in parts.values()]
    return control.columns, np.array([test.statistic for test in tests]), np.array([test.pvalue for test in tests])


def by_patterns(table):
    """Items that the same treatments shift are a factor, and it is above those that more treatments shift."""
    items, _, p = shift_tests(table)
    patterns = [frozenset(np.flatnonzero(column)) for column in (p < 0.01 / p.size).T]
    groups = {own: tuple(x for x, pattern in zip(items, patterns) if pattern == own) for own in patterns}
    return groups.values(), [(groups[a], groups[b]) for a in groups for b in groups if a < b]


def by_largest_shift(table):
    """An item belongs to the treatment that shifts it most, whose factor is above each other that it shifts."""
    items, t, p = shift_tests(table)
    owners, shifted = abs(t).argmax(axis=0), p < 0.01 / p.size
    groups = {e: tuple(items[owners == e]) for e in set(owners)}
    return groups.values(), [
        (groups[a], groups[b]) for a in groups for b in groups if a != b and shifted[a, owners == b].any()
    ]


def tally(coefficients, table, **layout):
    factors = factors_of(coefficients, table)
    start = time.process_time()
    answer = causalsat.solve(causalsat.load(table, **layout), limit=1)
    seconds = time.process_time() - start
    settled = {latent.name: factors.get(latent.children) for latent in answer.latents if latent.status == "present"}
    found = Counter(factors=len(factors), settled=len(settled), wrong=list(settled.values()).count(None))
    found["guessed"] = len(factors.keys() & set(answer.models[0].children.values()))
    found["rejected"] = answer.test_of_fit.is_rejected or answer.settled.is_contradictory
    found["edges"] = (coefficients != 0).sum()
    children = {latent.name: latent.children for latent in answer.latents if latent.name in settled}
    ways = [(link.latents, link.forward) for link in answer.links] + [
        (link.latents[::-1], link.backward) for link in answer.links
    ]
    edges = [tuple(map(children.get, ends)) for ends, status in ways if status == "present"]
    found |= recovery(coefficients, table, children.values(), edges)
    listed = {link.latents: link for link in answer.links}
    right = [name for name, j in settled.items() if j is not None]
    for a, b in ((a, b) for i, a in enumerate(right) for b in right[i + 1 :]):
        forward, backward = coefficients[settled[b], settled[a]] != 0, coefficients[settled[a], settled[b]] != 0
        link = listed.get((a, b))
        statuses = (link.adjacent, link.forward, link.backward) if link else ("absent",) * 3
        found[statuses[0]] += 1
        truths = forward or backward, forward, backward
        for status, truth in zip(statuses[1:], truths[1:]):
            found[f"edges {status}"] += 1
            found[f"wrongly {status}"] += status == ("absent" if truth else "present")
        found["wrong links"] += any(
            status == ("absent" if truth else "present") for status, truth in zip(statuses, truths)
        )
    return found, seconds


def with_a_control(bench, lab):
    """The counts of runs with all items and the order right, and of wrong statuses, beside two methods by t-tests."""
    columns = {
        "items": "own items",
        "order": "and the order",
        "settled": "latents present",
        "wrong": "wrong",
        "edges present": "edges present",
        "wrongly present": "wrong",
        "edges absent": "edges absent",
        "wrongly absent": "wrong",
        "rejected": "fits rejected",
    }
    peers = {by_patterns: "by patterns", by_largest_shift: "by the largest shift"}
    header(
        "interventions",
        "rows",
        "runs",
        *columns.values(),
        *(f"{name}: order, wrong factors" for name in peers.values()),
    )
    designs = [("shift", 0, 2000), ("shift", 1, 2000), ("hard", 0, 2000), ("shift", 0, 1000), ("shift", 0, 10_000)]
    for kind, missed, rows in designs:
        total, others = Counter(), {peer: Counter() for peer in peers}
        for _ in range(RUNS):
            latents, items = bench.rng.randint(2, 6), bench.rng.randint(3, 5)
            coefficients, table = lab.factor_table(latents, items, rows, kind, bench.rng.randrange(10**9))
            table = table[table.environment != f"treatment {missed * bench.rng.randint(1, latents)}"]
            total += tally(coefficients, table, control="control")[0]
            for peer in peers:
                others[peer] += recovery(coefficients, table, *peer(table))
        cells = (f"{found['order']}, {found['wrong']}" for found in others.values())
        row(kind + ", one missed" * missed, rows, RUNS, *map(total.__getitem__, columns), *cells)


def run(bench):
    if not (bench.shared / "yardsticks").is_dir():
        return
    sys.dont_write_bytecode = True
    sys.path.append(str(bench.shared / "yardsticks"))
    lab = import_module("lab")
    with_a_control(bench, lab)
    columns = {
        "factors": "factors",
        "settled": "settled",
        "wrong": "of them wrong",
        "guessed": "right in the guess",
        "edges": "edges",
        "present": "links present",
        "absent": "links absent",
        "wrong links": "links wrong",
        "rejected": "fits rejected",
    }
    header("rows", *columns.values(), "most CPU, to 20 items")
    for rows in 100, 300, 500, 1000, 3000, 10_000:
        total, slowest = Counter(), 0
        for _ in range(RUNS):
            latents, items = bench.rng.randint(2, 6), bench.rng.randint(3, 5)
            found, seconds = tally(*lab.factor_table(latents, items, rows, "hard", bench.rng.randrange(10**9)))
            total, slowest = total + found, max(slowest, seconds * (latents * items <= 20))
        row(rows, *map(total.__getitem__, columns), f"{slowest:.1f} s")
