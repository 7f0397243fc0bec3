"""Discrete models by enumeration, to check the JSON of `identify`. It shares no code with causalsat."""

from collections import Counter
from copy import copy
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, product
from math import prod

import networkx as nx

import causalsat
from oracles import mixed


class Model:
    """That of a `discrete-model` document."""

    def __init__(self, document):
        self.observed = list(document["variables"])
        parts = {name: {"parents": [], "table": [row]} for name, row in document["hidden"].items()}
        parts |= document["variables"]
        self.parents = {name: part["parents"] for name, part in parts.items()}
        self.values = {name: range(len(part["table"][0])) for name, part in parts.items()}
        self.rows = {
            name: dict(
                zip(self.points(part["parents"]), [list(map(Fraction, row)) for row in part["table"]], strict=True)
            )
            for name, part in parts.items()
        }
        assert all(sum(row) == 1 and min(row) >= 0 for rows in self.rows.values() for row in rows.values())
        self.order = list(nx.topological_sort(nx.DiGraph(self.parents).reverse()))
        self.joint, self.marginal = cache(self.joint), cache(self.marginal)

    def points(self, names):
        return product(*(self.values[name] for name in names))

    def edges(self):
        hidden = ([v for v in self.observed if u in self.parents[v]] for u in self.parents if u not in self.observed)
        directed = {("directed", u, v) for v in self.observed for u in self.parents[v] if u in self.observed}
        return directed | {("confounded", *sorted(pair)) for children in hidden for pair in combinations(children, 2)}

    def joint(self, held):
        worlds = [(dict(held), Fraction(1))]
        for v in self.order:
            if v not in dict(held):
                rows = ((world, p, self.rows[v][tuple(world[u] for u in self.parents[v])]) for world, p in worlds)
                worlds = [(world | {v: k}, p * q) for world, p, row in rows for k, q in enumerate(row) if q]
        return worlds

    def marginal(self, names, held):
        total = Counter()
        for world, p in self.joint(held):
            total[tuple(world[name] for name in names)] += p
        return total

    def value(self, expression, at):
        def chance(names):
            held = tuple((name, at[name]) for name in expression["do"])
            return self.marginal(tuple(names), held)[tuple(at[name] for name in names)]

        if "sum" in expression:
            points = (dict(zip(expression["sum"], point)) for point in self.points(expression["sum"]))
            return sum(self.value(expression["of"], at | point) for point in points)
        if "product" in expression:
            return prod(self.value(part, at) for part in expression["product"])
        if "ratio" in expression:
            return self.value(expression["ratio"][0], at) / self.value(expression["ratio"][1], at)
        return chance(expression["p"] + expression["given"]) / chance(expression["given"])


def random_model(rng, names, edges):
    def row():
        p = Fraction(rng.randrange(1, 10007), 10007)
        return [p, 1 - p]

    hidden = {f"{u}+{v}": (u, v) for kind, u, v in sorted(edges) if kind == "confounded"}
    parents = {
        v: [u for u in names if ("directed", u, v) in edges] + [u for u, pair in hidden.items() if v in pair]
        for v in names
    }
    variables = {v: {"parents": own, "table": [row() for _ in range(2 ** len(own))]} for v, own in parents.items()}
    return Model({"hidden": {name: row() for name in hidden}, "variables": variables})


def effect_in(answer):
    return {"p": answer["effect"]["on"], "given": answer["effect"]["given"], "do": answer["effect"]["do"]}


def terms(expression):
    if "p" in expression:
        return [expression]
    parts = expression.get("product", expression.get("ratio", [expression.get("of")]))
    return [term for part in parts for term in terms(part)]


def adjusted(answer, nodes):
    on, given, do = (answer["effect"][key] for key in ("on", "given", "do"))
    factors = [{"p": on, "given": [*do, *given, *nodes], "do": []}, {"p": list(nodes), "given": given, "do": []}]
    return {"sum": list(nodes), "of": {"product": factors}}


def gives_effect(expression, answer, model):
    points = (dict(zip(model.observed, point)) for point in model.points(model.observed))
    return all(model.value(expression, at) == model.value(effect_in(answer), at) for at in points)


def check_formula(answer, model):
    """The formula uses only the data, and it and the adjustment set give the effect at all values."""
    for term in terms(answer["expression"]):
        assert any(
            term["do"] == e["intervened"] and {*term["p"], *term["given"]} <= set(e["observed"])
            for e in answer["experiments"]
        )
    assert gives_effect(answer["expression"], answer, model)
    assert answer["adjustment"] is None or gives_effect(adjusted(answer, answer["adjustment"]), answer, model)


def check_rivals(answer, first_edges, second_edges):
    """The two models are of these graphs, agree on positive data, and differ on the effect as is said."""
    first, second = map(Model, answer["models"])
    assert first.edges() <= first_edges and second.edges() <= second_edges and first.values.keys() >= {*second.observed}
    for experiment in answer["experiments"]:
        seen = tuple(experiment["observed"])
        for point in first.points(experiment["intervened"]):
            held = tuple(zip(experiment["intervened"], point))
            assert first.marginal(seen, held) == second.marginal(seen, held)
            assert all(first.marginal(seen, held)[values] for values in first.points(seen))
    found = answer["difference"]
    at = dict.fromkeys(first.observed, 0) | found["at"]
    values = [model.value(effect_in(answer), at) for model in (first, second)]
    assert values == [Fraction(found["first"]), Fraction(found["second"])] and values[0] != values[1]


def check_under_selection(rng, answer, names, edges, selected):
    def selected_part(model):
        worlds = [(world, p) for world, p in model.joint(()) if world[selected] == 1]
        part = copy(model)
        part.joint = lambda _: [(world, p / sum(q for _, q in worlds)) for world, p in worlds]
        part.marginal = partial(Model.marginal, part)
        return part

    if answer["verdict"] == "identified":
        model, at = random_model(rng, names, edges), {name: rng.randrange(2) for name in names}
        assert selected_part(model).value(answer["expression"], at) == model.value(effect_in(answer), at)
    elif answer["verdict"] == "not-identified":
        models, at = list(map(Model, answer["models"])), dict.fromkeys(names, 0) | answer["difference"]["at"]
        first, second = (selected_part(model).marginal(tuple(names), ()) for model in models)
        assert first == second and all(model.edges() <= edges for model in models)
        assert len({model.value(effect_in(answer), at) for model in models}) == 2


def check_failure(answer, expression, edges):
    model, found = Model(answer["check"]["model"]), answer["check"]["difference"]
    at = dict.fromkeys(model.observed, 0) | found["at"]
    assert model.edges() <= edges
    assert Fraction(found["formula"]) == model.value(expression, at) != model.value(effect_in(answer), at)


def random_diagram(rng, size, directed=0.5, confounded=0.3):
    names = [f"v{k:02}" for k in range(size)]
    edges = {("directed", *pair) for pair in combinations(rng.sample(names, size), 2) if rng.random() < directed}
    return names, frozenset(edges | {("confounded", *p) for p in combinations(names, 2) if rng.random() < confounded})


def random_effect(rng, names, edges, conditional=True):
    """Mostly one whose causes come before its outcomes."""
    graph = nx.DiGraph([edge[1:] for edge in sorted(edges) if edge[0] == "directed"])
    graph.add_nodes_from(names)
    order = list(nx.topological_sort(graph)) if rng.random() < 0.9 else rng.sample(names, len(names))
    x, y = sorted(rng.sample(range(len(names)), 2))
    effect = {"do": [order[x]], "on": [order[y]], "given": []}
    for name in order[:x] + order[x + 1 : y] + order[y + 1 :]:
        if rng.random() < min(0.4, 2 / len(names)):
            effect[rng.choice(["do", "on", *["given"] * 2 * conditional])].append(name)
    return effect


def random_experiments(rng, names, hiding):
    def experiment(targets):
        seen = [v for v in names if v not in targets and not (hiding and rng.random() < 0.2)]
        return {"intervened": targets, "observed": seen or [next(v for v in names if v not in targets)]}

    listed = [experiment(rng.sample(names, rng.randint(0, 2))) for _ in range(rng.randint(1, 3))]
    return {"kind": "experiments", "variables": names, "experiments": listed}


def document_of(names, edges):
    pairs = {kind: [[u, v] for own, u, v in sorted(edges) if own == kind] for kind in ("directed", "confounded")}
    return {"kind": "linear-model", "variables": names, "edges": pairs["directed"], "confounded": pairs["confounded"]}


def edges_in(document):
    keys = {"edges": "directed", "confounded": "confounded"}
    return frozenset((kind, *edge[:2]) for key, kind in keys.items() for edge in document.get(key, ()))


@cache
def acyclic_graphs(names):
    directed = [edge for edge in mixed.all_edges(names) if edge[0] == "directed"]
    dags = [set(own) for own in mixed.subsets(directed) if nx.is_directed_acyclic_graph(nx.DiGraph(e[1:] for e in own))]
    confounders = list(mixed.subsets([edge for edge in mixed.all_edges(names) if edge[0] == "confounded"]))
    return [frozenset(dag.union(own)) for dag in dags for own in confounders]


def random_evidence(rng, size):
    """Some or all of what a random graph shows, passively and perhaps in experiments, with some knowledge."""
    is_sufficient, share = rng.random() < 0.4, rng.choice([1, 1, 0.7, 0.4])
    names, edges = random_diagram(rng, size, min(0.5, 2.5 / size), 0 if is_sufficient else min(0.2, 1 / size))

    def experiment(targets):
        shown = {"independent": [], "dependent": []}
        for x, y in combinations(names, 2):
            others = [v for v in names if v not in (x, y)]
            for given in (given for most in range(3) for given in combinations(others, most)):
                if rng.random() < share:
                    apart = mixed.separated(edges, frozenset(targets), x, y, frozenset(given))
                    shown["independent" if apart else "dependent"].append([x, y, list(given)])
        return {"intervened": targets, "observed": [v for v in names if v not in targets], **shown}

    targets = [[], *([v] for v in rng.sample(names, rng.choice([0, 0, 1, 2])))]
    evidence = {
        "kind": "experiments",
        "variables": names,
        "assume": {"acyclic": True, "confounding": not is_sufficient},
        "experiments": list(map(experiment, targets)),
        "require": [[u, v] for kind, u, v in sorted(edges) if kind == "directed" and rng.random() < 0.15],
    }
    return evidence, edges


def compare_with_listing(rng, size):
    """The verdict on random evidence, which must agree with the verdicts on a list of all graphs that fit."""
    evidence, truth = random_evidence(rng, size)
    names = evidence["variables"]
    effect = random_effect(rng, names, truth)
    design = random_experiments(rng, names, hiding=False) if rng.random() < 0.2 else None

    def verdict_in(edges):
        return causalsat.identify(document_of(names, edges), **effect, experiments=design).verdict

    answer = causalsat.identify(evidence, **effect, experiments=design).to_json()
    fitting = [edges for edges in acyclic_graphs(tuple(names)) if mixed.fits(edges, evidence)]
    members, possible = set(fitting), mixed.all_edges(names)
    maximal = [edges for edges in fitting if not any(edges | {e} in members for e in possible if e not in edges)]
    shown = [edges_in(case["graph"]) for case in answer["graphs"]]
    assert set(shown) <= set(fitting) and bool(fitting) == (answer["verdict"] != "inconsistent")
    if answer["verdict"] == "identified":
        for edges in maximal:
            check_formula(answer, random_model(rng, names, edges))
    elif answer["verdict"] == "not-identified":
        assert all(verdict_in(edges) == "not-identified" for edges in fitting)
    elif answer["verdict"] == "open" and answer["hedge"]:
        assert list(map(verdict_in, shown)) == ["identified", "not-identified"]
    elif answer["verdict"] == "open":
        check_rivals(answer, *shown)
    elif answer["verdict"] == "unknown":
        assert all(verdict_in(edges) == "identified" for edges in maximal)
    return answer["verdict"]
