"""Brute force on plans: every graph that fits some statements, and every set of experiments."""

from fractions import Fraction
from functools import cache
from itertools import combinations, permutations

import networkx as nx

import causalsat
from causalsat.linear.determining import Equations, SymbolicEquations
from causalsat_encodings.boolean.circuit import TRUE, Circuit
from causalsat_encodings.mixed.graphs import Adjacency, Feature
from oracles import determining, mixed
from oracles.brute import subsets

KEYS = {"directed": "edge", "confounded": "confounded", "total": "effect"}


def random_problem(rng, size, free=9):
    """A document of statements in which at most so many edges are not forbidden, and what to settle."""
    names = [f"v{i}" for i in range(size)]
    assume = {"acyclic": rng.random() < 0.5, "confounding": rng.random() < 0.6}
    allowed = rng.sample(mixed.all_edges(names), rng.randrange(free - 3, free + 1))
    forbidden = [edge for edge in mixed.all_edges(names) if edge not in allowed]
    document = {"kind": "experiments", "variables": names, "assume": assume, "experiments": []}
    for key, kind in ("forbid", "directed"), ("forbid_confounded", "confounded"):
        document[key] = [[u, v] for other, u, v in forbidden if other == kind]
    truth = rng.choice(graphs_of(document))
    document["require"] = [[u, v] for kind, u, v in sorted(truth) if kind == "directed" and rng.random() < 0.3]
    for intervened, observed in rng.sample(designs_of(names), rng.randrange(3)):
        experiment = {
            "intervened": sorted(intervened),
            "observed": sorted(observed),
            "independent": [],
            "dependent": [],
        }
        for (x, y, given), apart in shown(truth, intervened, observed):
            if rng.random() < 0.8:
                experiment["independent" if apart else "dependent"].append([x, y, sorted(given)])
        document["experiments"].append(experiment)
    prices = {x: rng.choice([0, 1, 1, 3]) for x in names}
    document["plan"] = {
        "intervene": [rng.sample(names, rng.randrange(1, size + 1)) for _ in range(2)],
        **rng.choice([{}, {}, {"max_observed": 1}, {"max_observed": 2}]),
        "costs": {"experiment": rng.choice([0, 1, 2, 2]), "intervene": prices, "observe": rng.choice([0, 0, 1])},
    }
    totals = [("total", *pair) for pair in permutations(names, 2)]
    return document, rng.choice([None, rng.choice(allowed), rng.choice(allowed), rng.choice(totals)])


def graphs_of(document):
    forbidden = [("directed", *pair) for pair in document["forbid"]]
    forbidden += [("confounded", *pair) for pair in document["forbid_confounded"]]
    free = [edge for edge in mixed.all_edges(document["variables"]) if edge not in forbidden]
    return [graph for graph in map(frozenset, subsets(free)) if mixed.fits(graph, document)]


def designs_of(names):
    parts = list(map(frozenset, subsets(names)))
    return [(j, u) for j in parts for u in parts if u and not j & u and len(j | u) > 1]


@cache
def shown(graph, intervened, observed):
    measured = sorted(intervened | observed)
    asked = [(x, y, frozenset(s)) for x, y in combinations(measured, 2) for s in subsets(sorted({*measured} - {x, y}))]
    return tuple((question, mixed.separated(graph, intervened, *question)) for question in asked)


@cache
def below(graph, x, intervened=frozenset()):
    digraph = mixed.digraph(graph, intervened)
    return {x} | (nx.descendants(digraph, x) if x in digraph else set())


def has(graph, feature):
    return feature[2] in below(graph, feature[1]) if feature[0] == "total" else feature in graph


def by_equations(possible, present, plan, feature):
    """The rules of docs/plans.md, where no coefficient is known."""

    @cache
    def parents(y):
        return {u for kind, u, v in possible if kind == "directed" and v == y}

    def moves_only(z, j, x, y):
        return parents(y) & below(possible, z, j) == {x}

    def is_regression(j, u, y):
        errors = {y}.union(*(edge[1:] for edge in possible if edge[0] == "confounded" and y in edge)) - j
        return parents(y) <= j | u and not any(parents(y) & below(possible, v, j) for v in errors)

    @cache
    def is_isolated(x, y):
        return any(
            (x in j and moves_only(x, j, x, y))
            or any(
                x in u and ("directed", z, x) in present and moves_only(z, j, z, x) and moves_only(z, j, x, y)
                for z in j
            )
            or is_regression(j, u, y)
            for j, u in plan
            if y in u
        )

    def way(x, y):
        return {v for v in below(possible, x) - {x} if y in below(possible, v, frozenset([x]))}

    def shows_total(x, y):
        return any(x in j and y in u and not j & way(x, y) for j, u in plan)

    def shows_passive(*pair):
        return any({*pair} <= u.difference(*(below(possible, t) for t in j)) for j, u in plan)

    @cache
    def is_traced(x, y):
        return any(
            x in j and y in u and all(parents(y) & below(possible, t, j) <= j | u for t in j) for j, u in plan
        ) or all(shows_total(x, v) for v in {y, *parents(y)} & below(possible, x) - {x})

    def is_fixed(x, y):
        return is_isolated(x, y) or all(is_isolated(p, y) or is_traced(p, y) for p in parents(y))

    kind, x, y = feature
    if kind == "directed":
        return is_fixed(x, y)
    if kind == "confounded":
        return any(
            {x, y} <= u and all(p in j or (p in u and is_fixed(p, v)) for v in (x, y) for p in parents(v))
            for j, u in plan
        ) or (
            all(is_fixed(p, v) for v in (x, y) for p in parents(v))
            and all(shows_passive(p, q) for p in {x, *parents(x)} for q in {y, *parents(y)})
        )
    return shows_total(x, y) or all(is_fixed(p, v) for v in way(x, y) for p in parents(v) & {x, *way(x, y)})


def compare(document, target):
    """Assert that the plan settles all that any does, and that no cheaper one would. Returns the plan."""
    names, options, graphs = document["variables"], document["plan"], graphs_of(document)
    possible, present, costs = frozenset.union(*graphs), frozenset.intersection(*graphs), options["costs"]
    features = [f for f in ([target] if target else mixed.all_edges(names)) if len({has(g, f) for g in graphs}) > 1]
    prices = {
        (j, u): Fraction(costs["experiment"] + sum(map(costs["intervene"].get, j)) + costs["observe"] * len(u))
        for j, u in designs_of(names)
        if any(j <= set(group) for group in options["intervene"]) and len(u) <= options.get("max_observed", len(names))
    }
    outcomes = {design: [hash(shown(graph, *design)) for graph in graphs] for design in prices}
    values = {feature: [has(graph, feature) for graph in graphs] for feature in features}

    def settles(plan, feature):
        seen = set(zip(values[feature], *map(outcomes.get, plan)))
        return len(seen) == len({row[1:] for row in seen}) or by_equations(possible, present, plan, feature)

    def is_possible(plan, rest, money):
        rest = [design for design in rest if prices[design] < money]
        if money <= 0 or not all(settles(plan + rest, feature) for feature in reachable):
            return False
        return all(settles(plan, feature) for feature in reachable) or any(
            is_possible([*plan, design], rest[k + 1 :], money - prices[design]) for k, design in enumerate(rest)
        )

    reachable = [feature for feature in features if settles(list(prices), feature)]
    answer = causalsat.plan(document, **({KEYS[target[0]]: target[1:]} if target else {}))
    found = answer.to_json()
    plan = [(frozenset(e["intervened"]), frozenset(e["observed"])) for e in found["experiments"]]
    listed = {
        key: [(f["type"], f["from"], f["to"]) for f in found[key]] for key in ("settles", "determines", "beyond_reach")
    }
    assert listed["settles"] == reachable
    assert listed["beyond_reach"] == [feature for feature in features if feature not in reachable]
    assert listed["determines"] == [feature for feature in features if by_equations(possible, present, plan, feature)]
    assert all(settles(plan, feature) for feature in reachable)
    assert (answer.cost, answer.optimal) == (sum(map(prices.get, plan)), True)
    assert not is_possible([], sorted(prices, key=lambda design: -prices[design]), answer.cost)
    return answer


def compare_rules(rng, size):
    """Assert that all that the rules determine in a random situation is determined.

    Returns how many numbers that were not given the rules determine, and how many the Jacobian does.
    """
    features, density = [Feature(*feature) for feature in determining.all_features(size)], rng.uniform(0.2, 0.9)
    possible = [f for f in features if f.type != "total" and rng.random() < density]
    present = [edge for edge in possible if rng.random() < 0.4]
    known = [edge for edge in present if edge.type == "directed" and rng.random() < 0.4]
    roles = (rng.choices("juh", [rng.choice([0, 1, 2]), 4, rng.randrange(3)], k=size) for _ in range(rng.randrange(9)))
    effects = [[[v for v in range(size) if row[v] == role] for role in "ju"] for row in roles]
    covariances = [design for design in effects if rng.random() < 0.7]
    equations = Equations(
        Adjacency.of(size, possible),
        Adjacency.of(size, present),
        Adjacency.of(size, set(possible) - set(known)).parents,
        *(tuple(tuple(sum(1 << v for v in side) for side in d) for d in ds) for ds in (effects, covariances)),
    )
    claimed, symbolic = equations.determined(features), SymbolicEquations(Circuit(), equations, ())
    assert claimed == {feature for feature in features if symbolic.determined(feature) == TRUE}
    models = (determining.random_numbers(rng, size, possible, present) for _ in range(3))
    true = set.intersection(*(determining.determined(size, model, known, effects, covariances) for model in models))
    assert claimed <= true
    asked = {f for f in features if f not in known and equations.possible.has(f)}
    return len(claimed & asked), len(true & asked)
