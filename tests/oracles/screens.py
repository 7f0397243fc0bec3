"""Measurement models under any interventions, by the definitions. It shares no code with causalsat."""

from functools import cache
from itertools import product
from typing import NamedTuple

import causalsat
from oracles import brute

NONE = frozenset(), "hard"
KINDS = {"hard": ["hard"], "soft": ["soft"], "either": ["hard", "soft"]}


class Seen(NamedTuple):
    graph: frozenset
    shifted: frozenset | None
    control: bool = False


@cache
def world(model, made):
    """The dependent pairs, the shifted variables, and whether separations are visible."""
    targets, kind = made
    edges = [(u, v) for u, v in model.edges if kind == "soft" or v not in targets]
    above, own = [brute.ancestors(edges, h) for h in model.latents], model.children
    pairs = {(g, h): set(product(own[g], own[h])) for g, h in product(model.latents, repeat=2)}
    graph = frozenset().union(*(pairs[g, h] for g, h in pairs if above[g] & above[h]))
    shifted = frozenset().union(*(own[h] for h in model.latents if above[h] & targets))
    return graph, shifted, all(above[g] & above[h] or not pairs[g, h] <= graph for g, h in pairs)


@cache
def interventions(size, kind, most):
    return [NONE, *((t, own) for t in brute.subsets(range(size)) if 0 < len(t) <= most for own in KINDS[kind])]


def explains(model, made, seen):
    graph, shifted, _ = world(model, made)
    return graph == seen.graph and seen.shifted in (None, shifted) and not (seen.control and made[0])


@cache
def unseen_edges(model, made, shows_shifts):
    """The edges that could be added without changing what this intervention shows, by their positions."""
    shown = slice(2 if shows_shifts else 1)
    others = enumerate(brute.one_edge_more(model))
    return frozenset(k for k, more in others if world(more, made)[shown] == world(model, made)[shown])


def has(name, model, choice, evidence):
    if name == "visible_separations":
        return all(world(model, made)[2] for made in choice)
    if name == "maximal":
        unseen = (unseen_edges(model, made, seen.shifted is not None) for made, seen in zip(choice, evidence))
        return has("visible_separations", model, choice, evidence) and not frozenset.intersection(*unseen)
    family = frozenset(seen.graph for seen in evidence)
    if name == "has_imaginary_subset":
        return bool(brute.imaginary_subsets(model, family))
    return bool(brute.fractured_subsets(family)) if name == "has_fractured_subset" else brute.PROPERTIES[name](model)


@cache
def explanations(model, seen, kind, most, is_visible):
    allowed = interventions(len(model.latents), kind, most)
    return [made for made in allowed if explains(model, made, seen) and (world(model, made)[2] or not is_visible)]


def choices(model, evidence, assume):
    """Each choice of interventions with which the model fits. `assume` has all that is in force."""
    wanted = {name: value for name, value in assume.items() if name in brute.PROPERTIES and value is not None}
    of_a_choice = {name: wanted.pop(name) for name in ("maximal", "visible_separations") if name in wanted}
    screen = assume.get("interventions", "hard"), assume.get("max_targets", 1), any(of_a_choice.values())
    options = [explanations(model, seen, *screen) for seen in evidence]
    used, alone = {targets for own in options for targets, _ in own}, map(frozenset, [(), *zip(model.latents)])
    if not all(options) or (assume["complete_targets"] and not used.issuperset(alone)):
        return []
    if any(has(name, model, None, evidence) != value for name, value in wanted.items()):
        return []
    return [
        c for c in product(*options) if all(has(name, model, c, evidence) == of_a_choice[name] for name in of_a_choice)
    ]


def fits(model, evidence, assume):
    """With no property but visible separations."""
    return bool(choices(model, evidence, assume | {"maximal": None, "visible_separations": True}))


def random_screen(rng, model, kind, most, *, shifts, complete):
    """What some interventions show. The first is a control, if there is one."""
    possible = interventions(len(model.latents), kind, most)
    alone = [(frozenset([h]), rng.choice(KINDS[kind])) for h in model.latents if complete or rng.random() < 0.6]
    made = alone + rng.sample(possible, min(len(possible), rng.randint(not alone, 2)))
    evidence = [Seen(world(model, NONE)[0], None, rng.random() < 0.8)] * (complete or rng.random() < 0.85)
    evidence += [Seen(world(model, one)[0], world(model, one)[1] if rng.random() < shifts else None) for one in made]
    return list(dict.fromkeys(evidence))


def document(evidence, assume, **keys):
    def environment(k, seen):
        shifted = {} if seen.shifted is None else {"shifted": [f"X{x + 1}" for x in seen.shifted]}
        cliques = [[f"X{v + 1}" for v in {x, y}] for x, y in seen.graph if x <= y]
        return {"name": f"e{k}", "cliques": cliques, "control": seen.control, **shifted}

    return {
        "kind": "clique-families",
        "environments": list(map(environment, range(99), evidence)),
        "assume": assume,
        **keys,
    }


def compare(answer, evidence, pool):
    """The answer's models with up to 3 latents must be those of the pool that fit, and it must give their targets."""
    fitting = {model: own for model in pool if (own := choices(model, evidence, answer.assumptions))}
    listed = [brute.Model.of(model) for model in answer.models]
    shapes = [model.shape() for model in listed]
    assert answer.listed_all and len(set(shapes)) == len(shapes)
    assert {shape for shape in shapes if len(shape[0]) <= 3} == {model.shape() for model in fitting}
    places = [int(hit.names[0][1:]) for hit in answer.hits]
    shared = [None] * len(evidence)
    for model, real, shown in zip(listed, answer.models, answer.choices, strict=True):
        choice = {
            k: (frozenset(map(real.latents.index, hit.targets)), hit.kind or "hard") for k, hit in zip(places, shown)
        }
        every = choices(model, evidence, answer.assumptions)
        assert tuple(choice[k] for k in range(len(evidence))) in every
        for k, made in enumerate(zip(*every)):
            shared[k] = (shared[k] or set()) | {
                (frozenset(model.children[h] for h in t), len(t), kind) for t, kind in made
            }
    children = {latent.name: frozenset(int(x[1:]) - 1 for x in latent.children) for latent in answer.latents}
    for k, hit in zip(places, answer.hits):
        common, kinds = frozenset.intersection(*(own for own, _, _ in shared[k])), {kind for *_, kind in shared[k]}
        assert set(map(children.get, hit.targets)) == common
        assert hit.kind == (kinds.pop() if common and len(kinds) == 1 else None)
        is_exact = all(number == len(common) for _, number, _ in shared[k])
        assert hit.exact == is_exact if common else hit.exact <= is_exact


@cache
def small_models(observed):
    return [model for latents in (1, 2, 3) for model in brute.models(latents, observed)]


@cache
def _showing(observed, kind, most):
    """For each graph, with its shifts or with None, the small models that can show it."""
    index = {}
    for model in small_models(observed):
        for graph, shifted, _ in (world(model, made) for made in interventions(len(model.latents), kind, most)):
            index.setdefault((graph, shifted), set()).add(model)
            index.setdefault((graph, None), set()).add(model)
    return index


def compare_on(rng, model, kind, most, shifts, complete, maximal, **assume):
    """The verdict on a screen of a model, whose models with up to 3 latents must be those of brute force."""
    evidence = random_screen(rng, model, kind, most, shifts=shifts, complete=complete)
    assume |= {"complete_targets": complete, "interventions": kind, "max_targets": most, "maximal": maximal}
    return _compared(frozenset(evidence), len(model.observed), **assume)


@cache
def _compared(environments, observed, **assume):
    evidence = list(environments)
    is_bounded = assume["maximal"] is not True or assume.get("distinct_children", True) is not True
    answer = causalsat.solve(document(evidence, assume), limit="all", max_latents=3 if is_bounded else None)
    index = _showing(observed, assume["interventions"], assume["max_targets"])
    compare(answer, evidence, set.intersection(*(index[seen[:2]] for seen in evidence)))
    return answer.verdict


def compare_at_random(rng, observed, *settings, **assume):
    """Most models hide a separation, and then often nothing fits, so those are passed over."""
    model = next(model for model in iter(lambda: rng.choice(small_models(observed)), None) if world(model, NONE)[2])
    return compare_on(rng, model, *settings, **assume)
