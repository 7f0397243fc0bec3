"""The definitions taken literally, on sets, with no code shared with the product. Slow, and meant to be."""

from functools import cache
from itertools import chain, combinations, permutations, product
from typing import NamedTuple

from causalsat import MeasurementModel


def subsets(items):
    items = list(items)
    return [frozenset(c) for k in range(len(items) + 1) for c in combinations(items, k)]


def ancestors(edges, node):
    return frozenset({node}.union(*(ancestors(edges, u) for u, v in edges if v == node)))


def is_acyclic(edges):
    edges = set(edges)
    while free := {(u, v) for u, v in edges if all(w != u for _, w in edges)}:
        edges -= free
    return not edges


@cache
def dags(size):
    """Every labelled DAG, as a frozenset of edges."""
    options = [[(), ((u, v),), ((v, u),)] for u, v in combinations(range(size), 2)]
    return [edges for choice in product(*options) if is_acyclic(edges := frozenset(chain(*choice)))]


def moved(edges, order):
    return frozenset((order[u], order[v]) for u, v in edges)


@cache
def dag_shapes(size):
    """One DAG of each shape, with its number of automorphisms."""
    shapes, seen = [], set()
    for edges in dags(size):
        if edges not in seen:
            images = [moved(edges, order) for order in permutations(range(size))]
            seen.update(images)
            shapes.append((edges, images.count(edges)))
    return shapes


def isolated_class(edges):
    found, pending = {edges}, [edges]
    for graph in pending:
        for u, v in graph:
            if {edge for edge in graph if edge[1] in (u, v)} == {(u, v)}:
                other = graph - {(u, v)} | {(v, u)}
                if other not in found:
                    found.add(other)
                    pending.append(other)
    return found


@cache
def connections(size, edges, target):
    cut = [(u, v) for u, v in edges if v != target]
    above = [ancestors(cut, h) for h in range(size)]
    return frozenset((g, h) for g in range(size) for h in range(size) if above[g] & above[h])


class Model(NamedTuple):
    children: tuple[frozenset, ...]
    edges: frozenset

    @classmethod
    def parse(cls, text):
        """`1>2 | 12 23` is H1 -> H2, with the children {X1, X2} and {X2, X3}."""
        edges, children = (part.split() for part in text.split("|"))
        return cls(
            tuple(frozenset(int(x) - 1 for x in own) for own in children),
            frozenset((int(edge[0]) - 1, int(edge[2]) - 1) for edge in edges),
        )

    @classmethod
    def of(cls, model):
        index = {h: i for i, h in enumerate(model.latents)}
        children = tuple(frozenset(int(x[1:]) - 1 for x in own) for own in model.children.values())
        return cls(children, frozenset((index[u], index[v]) for u, v in model.latent_edges))

    def real(self):
        children = {f"H{h + 1}": [f"X{x + 1}" for x in own] for h, own in enumerate(self.children)}
        return MeasurementModel(children, [(f"H{u + 1}", f"H{v + 1}") for u, v in self.edges])

    @property
    def latents(self):
        return range(len(self.children))

    @property
    def observed(self):
        return frozenset().union(*self.children)

    @property
    def targets(self):
        return [None, *self.latents]

    def connected(self, target):
        return connections(len(self.children), self.edges, target)

    def graph(self, target):
        """The dependent ordered pairs, each variable with itself included."""
        own = self.children
        return frozenset(pair for g, h in self.connected(target) for pair in product(own[g], own[h]))

    def family(self):
        return frozenset(map(self.graph, self.targets))

    def shape(self):
        """Equal for models that differ only in the names of their latents."""
        rows = sorted(map(sorted, self.children))
        orders = (
            order
            for order in permutations(self.latents)
            if all(sorted(own) == rows[order[h]] for h, own in enumerate(self.children))
        )
        return tuple(map(tuple, rows)), min(tuple(sorted(moved(self.edges, order))) for order in orders)

    def class_shape(self):
        return min(Model(self.children, edges).shape() for edges in isolated_class(self.edges))


def visible_under(model, target):
    graph, connected = model.graph(target), model.connected(target)
    return all(
        (g, h) in connected or not set(product(model.children[g], model.children[h])) <= graph
        for g, h in combinations(model.latents, 2)
    )


def visible_separations(model):
    return all(visible_under(model, target) for target in model.targets)


def one_edge_more(model):
    for edge in permutations(model.latents, 2):
        if edge not in model.edges and is_acyclic(model.edges | {edge}):
            yield Model(model.children, model.edges | {edge})
    for h in model.latents:
        for x in model.observed - model.children[h]:
            yield Model(tuple(own | {x} if g == h else own for g, own in enumerate(model.children)), model.edges)


def maximal(model):
    family = model.family()
    return visible_separations(model) and not any(
        other.family() == family and visible_separations(other) for other in one_edge_more(model)
    )


def is_clique(subset, graph):
    return all(pair in graph for pair in combinations(subset, 2))


def cliques(graph):
    return [subset for subset in subsets({x for x, _ in graph}) if subset and is_clique(subset, graph)]


@cache
def maximal_valid_subsets(family):
    tops = [c for graph in family for own in [cliques(graph)] for c in own if not any(c < d for d in own)]
    valid = set.intersection(*(set(cliques(graph)) for graph in family))
    return {s for s in valid if not any(s < t and all(t <= top for top in tops if s <= top) for t in valid)}


def is_complete(collection, family):
    for graph in family:
        shattered = [c for c in cliques(graph) if frozenset().union(*(s for s in collection if s <= c)) == c]
        if {pair for clique in shattered for pair in product(clique, clique)} != graph:
            return False
    return True


def imaginary_subsets(model, family):
    return {s for s in maximal_valid_subsets(family) if not any(s <= own for own in model.children)}


@cache
def fractured_subsets(family):
    every = maximal_valid_subsets(family)
    return {s for s in every if is_complete([t for t in every if not s <= t], family)}


def active_paths(model, g, h):
    def extend(path, descending):
        if path[-1] == h:
            yield path
            return
        for u, v in model.edges:
            if u == path[-1] and v not in path:
                yield from extend([*path, v], True)
            if v == path[-1] and u not in path and not descending:
                yield from extend([*path, u], False)

    return list(extend([g], False))


def sparse(model):
    def paths(x, y):
        causes = [[h for h in model.latents if z in model.children[h]] for z in (x, y)]
        return [path for g, h in product(*causes) for path in active_paths(model, g, h)]

    for x, y in combinations(model.observed, 2):
        lengths = [len(path) > 1 for path in paths(x, y)]
        if lengths.count(True) > 1 or lengths.count(False) > 1:
            return False
    return all(
        (path[0], path[-1]) == (g, h)
        for x, y, z in permutations(model.observed, 3)
        for g, h in permutations(model.latents, 2)
        if {x, y} <= model.children[g] and {x, z} <= model.children[h]
        for path in paths(y, z)
    )


PROPERTIES = {
    "visible_separations": visible_separations,
    "maximal": maximal,
    "pure_children": lambda m: all(any(sum(x in c for c in m.children) == 1 for x in own) for own in m.children),
    "single_source": lambda m: len(set(m.latents) - {v for _, v in m.edges}) == 1,
    "subset_condition": lambda m: not any(a <= b for a, b in permutations(m.children, 2)),
    "distinct_children": lambda m: len(set(m.children)) == len(m.children),
    "sparse": sparse,
    "has_imaginary_subset": lambda m: bool(imaginary_subsets(m, m.family())),
    "has_fractured_subset": lambda m: bool(fractured_subsets(m.family())),
    "has_isolated_edge": lambda m: len(isolated_class(m.edges)) > 1,
}


def with_parent_sets(size, edges, columns):
    return Model(tuple(frozenset(x for x, own in enumerate(columns) if h in own) for h in range(size)), edges)


@cache
def models(latents, observed):
    """Every model with a child for each latent and a parent for each variable, once up to the names of latents."""
    found = {}
    for edges, _ in dag_shapes(latents):
        for columns in product(subsets(range(latents))[1:], repeat=observed):
            model = with_parent_sets(latents, edges, columns)
            if all(model.children):
                found.setdefault(model.shape(), model)
    return list(found.values())


@cache
def visible_models(observed):
    """Every model with visible separations on up to 4 variables, which allow at most 4 latents."""
    found = {}
    for latents in range(1, observed + 1):
        for children in combinations(subsets(range(observed))[1:], latents):
            if len(frozenset().union(*children)) == observed and not any(a <= b for a, b in permutations(children, 2)):
                for edges in dags(latents):
                    if visible_separations(model := Model(children, edges)):
                        found[model] = None
    return list(found)


def by_family(some_models):
    groups = {}
    for model in some_models:
        groups.setdefault(model.family(), []).append(model)
    return groups


def document(family):
    return {
        "kind": "clique-families",
        "observed": sorted({f"X{x + 1}" for graph in family for x, _ in graph}),
        "environments": [{"edges": [[f"X{x + 1}", f"X{y + 1}"] for x, y in graph if x < y]} for graph in family],
    }


def random_model(rng, latents, observed, density=0.4, pure=False):
    edges = frozenset(edge for edge in combinations(range(latents), 2) if rng.random() < density)
    columns = [
        {x} if x < latents and pure else {x if x < latents else rng.randrange(latents)} | extra_parents(rng, latents)
        for x in range(observed)
    ]
    return with_parent_sets(latents, edges, columns)


def extra_parents(rng, latents):
    return {rng.randrange(latents) for _ in range(rng.choice([0, 0, 1, 1, 2]))}
