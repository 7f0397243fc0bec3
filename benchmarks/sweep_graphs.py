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
    """Each body of evidence as (verbs, size, kind of input, document)."""
    yield "solve why", 10, "one statement", one_statement(rng, 10)
    yield "solve", 10, "one statement, acyclic", one_statement(rng, 10, acyclic=True)
    yield "solve why", 10, "marginal statements", statements(rng, 10, max_given=0)
    yield "solve why", 10, "statements", statements(rng, 10)
    yield "solve", 10, "statements, dense", statements(rng, 10, 2)
    yield "solve plan", 10, "statements, DAG", statements(rng, 10, max_given=1, **DAGS)
    yield "solve", 10, "statements, by the rules", statements(rng, 10, max_given=1, faithfulness="rules")
    yield "solve why", 10, "one effect", one_effect(rng, 10)
    yield "solve why", 10, "effects of two", numbers(rng, 10, "effects", 2)
    yield "solve plan", 10, "all effects, dense", numbers(rng, 10, "effects", 10, 2)
    yield "solve why plan", 5, "one statement, unfaithful", one_statement(rng, 5, faithfulness="none")
    yield "solve why plan", 5, "one effect", one_effect(rng, 5)
    yield "solve", 5, "one covariance, DAG", numbers(rng, 5, "covariance", 0, **DAGS)
    yield "solve why plan", 5, "three covariances", numbers(rng, 5, "covariance", 2)
    yield "solve", 5, "all covariances", numbers(rng, 5, "covariance", 5)
    yield "solve why", 30, "one statement", one_statement(rng, 30)
    yield "solve", 30, "one effect", one_effect(rng, 30)
    yield "solve", 30, "statements, DAG", statements(rng, 30, max_given=1, **DAGS)


def cases(rng):
    """Each case as (verb, size, kind of input, document, further arguments)."""
    for verbs, size, kind, document in _evidence(rng):
        for verb in verbs.split():
            yield verb, f"{size} variables", kind, document, rng.sample(names(size), 2) if verb == "why" else []
    yield "plan", "200 variables", "pairs", one_effect(rng, 200), ["--pairs"]
    for degree, kind in (1, "sparse"), (4, "dense"):
        model, dag = graph(rng, 30, degree), graph(rng, 30, degree, acyclic=True)
        cause, effect = dag["edges"][0]
        yield "observe", "30 variables", f"{kind} graph", model, ["--max-given", "0"]
        yield "check", "30 variables", f"{kind} model", with_numbers(rng, model), []
        yield "identify", "30 variables", f"{kind} graph", dag, ["--do", cause, "--on", effect]
        yield "identify", "30 variables", f"{kind} graph, linear", dag, ["--linear"]
    yield "observe", "30 variables", "sparse model", with_numbers(rng, graph(rng, 30)), ["--max-given", "0"]
    yield "check", "100 variables", "sparse graph", graph(rng, 100), []
    yield "identify", "500 variables", "front door", chain(500, [("v0", "v499")]), ["--do", "v0", "--on", "v499"]
