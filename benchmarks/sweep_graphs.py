"""The cases of the sweep on mixed graphs and linear models: little, some and much evidence, sparse and dense."""

from itertools import combinations, pairwise, permutations

import causalsat

DAGS = {"acyclic": True, "confounding": False}


def names(size):
    return [f"v{i}" for i in range(size)]


def graph(rng, size, degree=1, *, acyclic=False, confounding=True):
    """`degree` edges for each node, and half as many confounders."""
    order = rng.sample(names(size), size)
    edges = rng.sample(list((combinations if acyclic else permutations)(order, 2)), degree * size)
    confounded = rng.sample(list(combinations(order, 2)), confounding * degree * size // 2)
    return {"kind": "linear-model", "variables": names(size), "edges": edges, "confounded": confounded}


def with_numbers(rng, model):
    """A stable model with this graph."""

    def numbered(pairs):
        most = max((sum(name in pair for pair in pairs) for name in model["variables"]), default=1)
        return [[*pair, f"{rng.choice((-1, 1)) * rng.randrange(30, 98)}/{100 * most}"] for pair in pairs]

    return model | {key: numbered(model[key]) for key in ("edges", "confounded")}


def evidence(size, experiments, **assume):
    return {"kind": "experiments", "variables": names(size), "assume": assume, "experiments": experiments}


def shown(rng, model, targets, keys, max_given=0, share=1, **assume):
    """A share of what a passive experiment and some single interventions show of a model, under these keys."""
    size = len(model["variables"])
    design = [{"intervened": chosen} for chosen in [[], *([name] for name in rng.sample(names(size), targets))]]
    results = causalsat.observe(model, experiments=evidence(size, design), max_given=max_given).to_json()

    def part(found):
        return [fact for fact in found if rng.random() < share] if isinstance(found, list) else found

    experiments = [
        {"intervened": result.get("intervened", [])} | {key: part(result[key]) for key in keys if key in result}
        for result in results["experiments"]
    ]
    return evidence(size, experiments, **assume)


def one_statement(rng, size, **assume):
    x, y, given = rng.sample(names(size), 3)
    return evidence(size, [{"independent": [[x, y, [given]]]}], **assume)


def one_effect(rng, size, **assume):
    x, y = rng.sample(names(size), 2)
    return evidence(size, [{"intervened": [x], "effects": [[x, y, "1/2"]]}], **assume)


def statements(rng, size, degree=1, max_given=2, share=1, **assume):
    model = graph(rng, size, degree, **{key: assume[key] for key in DAGS if key in assume})
    return shown(rng, model, 2, ("independent", "dependent"), max_given, share, **assume)


def numbers(rng, size, key, targets, degree=1, **assume):
    model = graph(rng, size, degree, **{key: assume[key] for key in DAGS if key in assume})
    return shown(rng, with_numbers(rng, model), targets, (key,), **assume)


def chain(size, confounded=()):
    return {"kind": "linear-model", "edges": list(pairwise(names(size))), "confounded": list(confounded)}


def _evidence(rng):
    for size in 10, 30:
        yield size, "one statement", one_statement(rng, size)
        yield size, "one statement, acyclic", one_statement(rng, size, acyclic=True)
        yield size, "a twentieth of the statements", statements(rng, size, max_given=1, share=0.05)
        yield size, "marginal statements", statements(rng, size, max_given=0)
        yield size, "statements, up to 2 given", statements(rng, size)
        yield size, "statements, up to 1 given, DAG", statements(rng, size, max_given=1, **DAGS)
    yield 10, "statements, dense", statements(rng, 10, 2)
    yield 10, "statements, by the rules", statements(rng, 10, faithfulness="rules")
    for size in 5, 10:
        yield size, "one statement, unfaithful", one_statement(rng, size, faithfulness="none")
        yield size, "statements, unfaithful", statements(rng, size, max_given=1, faithfulness="none")
    for size in 5, 10, 20:
        yield size, "one effect", one_effect(rng, size)
        yield size, "effects of two", numbers(rng, size, "effects", 2)
        yield size, "all effects", numbers(rng, size, "effects", size)
        yield size, "all effects, dense", numbers(rng, size, "effects", size, 2)
    for size in 5, 8:
        yield size, "one covariance", numbers(rng, size, "covariance", 0)
        yield size, "one covariance, DAG", numbers(rng, size, "covariance", 0, **DAGS)
        yield size, "three covariances", numbers(rng, size, "covariance", 2)
        yield size, "all covariances", numbers(rng, size, "covariance", size)


def cases(rng):
    """Each case as (verb, size, kind of input, document, further arguments)."""
    for size, kind, document in _evidence(rng):
        yield "solve", f"{size} variables", kind, document, []
        yield "why", f"{size} variables", kind, document, rng.sample(names(size), 2)
        yield "plan", f"{size} variables", kind, document, []
    for size in 10, 50:
        yield "plan", f"{size} variables", "pairs", one_effect(rng, size), ["--pairs"]
    for size in 10, 30, 100:
        for degree, kind in (1, "sparse"), (4, "dense"):
            model = graph(rng, size, degree)
            for label, document in (f"{kind} graph", model), (f"{kind} model", with_numbers(rng, model)):
                yield "observe", f"{size} variables", label, document, ["--max-given", "0"]
                yield "check", f"{size} variables", label, document, []
            dag = graph(rng, size, degree, acyclic=True)
            yield (
                "identify",
                f"{size} variables",
                f"{kind} graph",
                dag,
                ["--do", dag["edges"][0][0], "--on", dag["edges"][0][1]],
            )
            yield "identify", f"{size} variables", f"{kind} graph, linear", dag, ["--linear"]
    yield "observe", "1000 variables", "chain", chain(1000), ["--max-given", "0"]
    yield "identify", "2000 variables", "front door", chain(2000, [("v0", "v1999")]), ["--do", "v0", "--on", "v1999"]
