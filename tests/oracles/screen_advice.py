"""`plan`, `why` and the conflicts of a screen, against every model with up to 3 latents."""

from itertools import permutations, product

import causalsat
from oracles import brute, screens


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
    for lead in plan.leads:
        pairs = [tuple(numbers([x, y])) for x, y in lead.environment.edges] + [(x, x) for x in range(observed)]
        graph = frozenset(pairs) | {pair[::-1] for pair in pairs}
        left = fitting(
            [*evidence, screens.Seen(graph, numbers(lead.environment.shifted_names))], plan.assumptions, observed
        )
        assert left and status_of(fact_of(lead.latent), left) == "present"
        verdicts.append("lead")
    if models and (edges := list(permutations(dict.fromkeys(rng.choice(models).children), 2))):
        plan = causalsat.plan(document, edge=list(map(text, edge := rng.choice(edges))))
        assert plan.status == status_of(edge, models)
        verdicts.append(compare_plan(plan, models))
    return verdicts


def status_of(fact, models):
    values = {fact in facts_in(model) for model in models}
    return "open" if len(values) == 2 else "present" if True in values else "absent"


def place_of(environment):
    return int(environment.name[1:])


def is_so(seen, said):
    graph, shifted, _ = seen
    if hasattr(said, "shifted"):
        return (numbers([said.x]) <= shifted) == said.shifted
    return (tuple(numbers([said.x, said.y])) in graph) != said.independent


def allowed(model, seen, assume):
    made = screens.interventions(len(model.latents), assume.get("interventions", "hard"), assume.get("max_targets", 1))
    return [screens.NONE] if seen.control else made


def can_hold(model, evidence, assume, statements, assumed):
    """Whether the model can show some environments with these statements, under the assumptions that stay."""
    fixed = {key: assume[key] for key in ("interventions", "max_targets", "visible_separations") if key in assume}
    is_classic = "interventions" not in assume and (assume["complete_targets"] or "maximal" not in assume)
    assume = fixed | {"complete_targets": is_classic and assume["complete_targets"]} | dict(assumed)
    options = []
    for k, seen in enumerate(evidence):
        worlds = {screens.world(model, made) for made in allowed(model, seen, assume)}
        said = [own for where, own in statements if place_of(where) == k]
        kept = [world for world in worlds if world[2] and all(is_so(world, own) for own in said)]
        options.append({seen._replace(graph=own[0], shifted=None if seen.shifted is None else own[1]) for own in kept})
    return any(screens.choices(model, list(shown), assume) for shown in product(*options))


def compare_conflict(models, evidence, assume, statements, assumed, minimal):
    """None of the models has all of it; and some model has all but any one part, if that is claimed."""

    def some_have(statements, assumed):
        return any(can_hold(model, evidence, assume, statements, assumed) for model in models)

    assert not some_have(statements, assumed)
    for left_out in (*statements, *assumed) if minimal else ():
        rest = [own for own in statements if own is not left_out]
        assert some_have(rest, {name: assumed[name] for name in assumed if name != left_out})


def compare_diagnosis_at_random(rng, observed):
    """The rule that a screen breaks after one change, or whether its conflict is minimal; nothing if a model fits."""
    evidence, document = random_case(rng, observed)
    k, (x, y) = rng.randrange(len(evidence)), rng.sample(range(observed), 2)
    if evidence[k].shifted is not None and rng.random() < 0.5:
        evidence[k] = evidence[k]._replace(shifted=evidence[k].shifted ^ {x})
    elif rng.random() < 0.7:
        evidence[k] = evidence[k]._replace(graph=evidence[k].graph ^ {(x, y), (y, x)})
    evidence = list(dict.fromkeys(evidence))
    assume = document["assume"] | {"complete_targets": rng.random() < 0.5}
    answer = causalsat.solve(document := screens.document(evidence, assume, max_latents=3))
    if not (found := answer.diagnosis):
        return []
    pool = screens.small_models(observed)
    if found.statements is not None:
        compare_conflict(pool, evidence, answer.assumptions, found.statements, found.assumptions, found.minimal)
    for remedy in map(dict, found.remedies):
        bound = remedy.pop("max_latents", 3)
        relaxed = causalsat.solve(document, assume=remedy, max_latents=bound, limit=1)
        assert screens.choices(brute.Model.of(relaxed.models[0]), evidence, relaxed.assumptions)
    return [found.rule or f"minimal: {found.minimal}", *(name for remedy in found.remedies for name in remedy)]


def explains_parts(model, evidence, assume, parts):
    def explains(k, seen, made):
        graph, shifted, is_visible = screens.world(model, made)
        has_graph = (k, "dependences") not in parts or (is_visible and graph == seen.graph)
        return has_graph and ((k, "shifts") not in parts or shifted == seen.shifted)

    return all(any(explains(k, seen, made) for made in allowed(model, seen, assume)) for k, seen in enumerate(evidence))


def compare_reason(reason, answer, evidence, latents, observed):
    """`latents` has the status of each that `solve` lists."""
    pool, assume, fact = screens.small_models(observed), answer.assumptions, fact_of(answer.through or answer.feature)
    child = numbers([answer.child]) if answer.child and not answer.through else None
    match type(reason).__name__:
        case "ByStatements" if reason.max_latents is None:
            around = fact[0] | (child or set())
            rivals = [model for model in pool if any(around <= own for own in model.children)]
            compare_conflict(rivals, evidence, assume, reason.statements, {}, minimal=False)
        case "ByStatements":
            holds = fact in facts_in(next(iter(fitting(evidence, assume, observed))))
            rivals = [model for model in pool if (fact in facts_in(model)) != holds]
            compare_conflict(rivals, evidence, assume, *reason[:3])
        case "ByAnchor":
            anchor = numbers([reason.anchor])
            rivals = [model for model in pool if not any(anchor <= own <= fact[0] for own in model.children)]
            compare_conflict(rivals, evidence, assume, reason.statements, {}, minimal=False)
        case "ByEnvironments":
            rows = {own: own ^ child if child and own == fact[0] else own for own in latents}
            certain = [rows[own] for own in latents if latents[own] == "present"]
            rivals = [
                brute.Model((*certain, *more), edges)
                for more in map(tuple, brute.subsets(own for own in latents if latents[own] == "open"))
                if len(certain) + len(more) <= 4 and len(frozenset().union(*certain, *more)) == observed
                for edges in brute.dags(len(certain) + len(more))
            ]
            rivals = [own for own in rivals if child or (fact in facts_in(own)) != (answer.verdict == "present")]
            parts = {(place_of(hit.environment), part) for hit, part in reason.parts}
            assert reason.minimal and not any(explains_parts(model, evidence, assume, parts) for model in rivals)
            for part in parts if len(latents) <= 4 else ():
                assert any(explains_parts(model, evidence, assume, parts - {part}) for model in rivals)
        case "ByAssumptions":
            rival, every = brute.Model.of(reason.rival.model), set(product(range(99), ["dependences"]))
            every |= {(k, "shifts") for k, seen in enumerate(evidence) if seen.shifted is not None}
            assert explains_parts(rival, evidence, assume, every)
            assert (
                (fact[0] ^ child,) in facts_in(rival)
                if child
                else (fact in facts_in(rival)) != (answer.verdict == "present")
            )
    return type(reason).__name__


def compare_why_at_random(rng, observed):
    """The verdicts and the kinds of reason for a latent, an edge between two, and an edge to an observed variable."""
    evidence, document = random_case(rng, observed)
    solved = causalsat.solve(document)
    if not (models := fitting(evidence, solved.assumptions, observed)):
        return [causalsat.why(document, "X1").verdict]
    latents = {numbers(latent.children): latent.status for latent in solved.latents}
    rows = list(dict.fromkeys([*rng.choice(models).children, *rng.sample(brute.subsets(range(observed))[1:], 1)]))
    row, x, found = rng.choice(rows), rng.randrange(observed), []
    edges = list(permutations(rows[:-1], 2)) or list(permutations(rows, 2))
    for fact, child in [((row,), None), ((row,), x), *((edge, None) for edge in rng.sample(edges, bool(edges)))]:
        answer = causalsat.why(document, *map(text, fact), *([] if child is None else [f"X{x + 1}"]))
        status, other = status_of(fact, models), [own for own in models if fact not in facts_in(own)]
        if child is not None and x not in row:
            gives_way = status == "open" and any(row | {x} <= own for model in other for own in model.children)
            status = "open" if gives_way else "absent"
        assert answer.verdict == status and str(answer) and answer.to_json()
        shapes = {model.shape() for model in models}
        assert len({brute.Model.of(own.model).shape() for own in answer.examples} & shapes) == 2 * (status == "open")
        found += [status, *(compare_reason(own, answer, evidence, latents, observed) for own in answer.reasons)]
        found += ["no reason"] * (status != "open" and not answer.reasons)
    return found
