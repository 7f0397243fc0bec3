"""`plan`, `why` and the conflicts of a screen, against every model with up to 3 latents."""

from itertools import permutations, product

import causalsat
from oracles import screens


def numbers(names):
    return frozenset(int(x[1:]) - 1 for x in names)


def text(children):
    return "".join(f"X{x + 1}," for x in children)


def fact_of(feature):
    return tuple(map(numbers, feature.children))


def facts_in(model):
    return {(own,) for own in model.children} | {(model.children[u], model.children[v]) for u, v in model.edges}


def random_case(rng, observed):
    """Evidence with assumptions of any kind, and its document."""
    kind, most, complete = rng.choice(list(screens.KINDS)), rng.choice([1, 1, 2]), rng.random() < 0.4
    while not screens.world(model := rng.choice(screens.small_models(observed)), screens.NONE)[2]:
        pass
    evidence = screens.random_screen(rng, model, kind, most, shifts=rng.choice([0, 0.6, 1]), complete=complete)
    if rng.random() < 0.2:
        kind, most, evidence = "hard", 1, [screens.Seen(graph, None) for graph in {seen.graph: 0 for seen in evidence}]
    assume = {"complete_targets": complete, "interventions": kind, "max_targets": most}
    assume["maximal"] = rng.choice([True, True, True, "any"])
    return evidence, screens.document(evidence, assume, max_latents=3)


def fitting(evidence, assume, observed):
    return [model for model in screens.small_models(observed) if screens.choices(model, evidence, assume)]


def outcome(model, rows, kind):
    (target,) = (h for h in model.latents if model.children[h] in rows)
    return screens.world(model, (frozenset([target]), kind))[:2]


def shows(seen, reading):
    variables = tuple(numbers(reading.variables))
    return (variables in seen[0] if len(variables) == 2 else variables[0] in seen[1]) == reading.holds


def settles(models, rows, kind, fact):
    sides = {(outcome(model, rows, kind), fact in facts_in(model)) for model in models}
    return len(sides) == len({seen for seen, _ in sides})


def compare_plan(plan, models):
    """What the plan claims must be true of these models, which are all that fit."""
    assert (plan.verdict == "inconsistent") == (not models)
    assert plan.edge or (plan.verdict == "settled") == (len({model.shape() for model in models}) == 1)
    goal = set(map(fact_of, plan.goal))
    assert all({fact in facts_in(model) for model in models} == {True, False} for fact in goal)
    for step in plan.steps:
        rows = {fact_of(target)[0] for target in step.targets}
        for kind in screens.KINDS[step.kind]:
            assert all(settles(models, rows, kind, fact_of(feature)) for feature in step.settles)
            groups = [
                [model for model in models if all(shows(outcome(model, rows, kind), one) for one in own.readings)]
                for own in step.outcomes
            ]
            assert len(groups) > 1 and all(groups) and sum(map(len, groups)) == len(models)
            for own, group in zip(step.outcomes, groups):
                facts = list(map(facts_in, group))
                assert all(fact_of(feature) in set.intersection(*facts) for feature in own.present)
                assert set(map(fact_of, own.present)) >= goal & set.intersection(*facts)
                assert all(fact_of(feature) not in set.union(*facts) for feature in own.absent)
                assert set(map(fact_of, own.absent)) >= goal - set.union(*facts)
    left = set(map(fact_of, plan.beyond_reach))
    assert left == goal - {fact_of(feature) for step in plan.steps for feature in step.settles}
    targets = (
        [row for row in models[0].children if all(own.children.count(row) == 1 for own in models)] if models else []
    )
    for row, kind in product(targets, screens.KINDS[plan.kind]):
        assert not any(settles(models, {row}, kind, fact) for fact in left)
        assert plan.verdict != "beyond-reach" or len({outcome(model, {row}, kind) for model in models}) == 1
    return plan.verdict


def compare_plans_at_random(rng, observed):
    """The verdicts of the plan for all that is open, and of that for one edge."""
    evidence, document = random_case(rng, observed)
    plan = causalsat.plan(document, intervention=rng.choice([None, "hard", "soft", "either"]))
    models = fitting(evidence, plan.assumptions, observed)
    verdicts = [compare_plan(plan, models)]
    if models and (edges := list(permutations(dict.fromkeys(rng.choice(models).children), 2))):
        plan = causalsat.plan(document, edge=list(map(text, edge := rng.choice(edges))))
        assert plan.status == status_of(edge, models)
        verdicts.append(compare_plan(plan, models))
    return verdicts


def status_of(fact, models):
    values = {fact in facts_in(model) for model in models}
    return "open" if len(values) == 2 else "present" if True in values else "absent"
