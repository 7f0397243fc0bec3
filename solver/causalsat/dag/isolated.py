"""The isolated equivalence class of a DAG, in closed form.

An edge u -> v is isolated if u has no parent and v has no other. The class is all that reversing such edges, one after
another, can reach. From each source grow a tree by adding the nodes whose only parent is in the tree. A reversal moves
one tree's root along one of its edges and leaves every tree's nodes as they were. So the class is every independent
choice of a root for each tree.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

from causalsat.dag.model import Dag
from causalsat.values.names import Edge, Names


def isolated_edges(dag: Dag) -> tuple[Edge, ...]:
    return tuple((u, v) for u, v in dag.edges if not dag.parents[u] and dag.parents[v] == (u,))


def source_trees(dag: Dag) -> list[Names]:
    """The nodes of each tree, its source first."""
    trees = [[source] for source in dag.sources]
    for tree in trees:
        for node in tree:
            tree += [child for child in dag.children[node] if len(dag.parents[child]) == 1]
    return list(map(tuple, trees))


def isolated_class_size(dag: Dag) -> int:
    return prod(map(len, source_trees(dag)))


def reversals_to(dag: Dag, roots: Iterable[str]) -> list[Edge]:
    """The isolated edges to reverse, in order, to make these nodes the roots of their trees."""
    upwards = []
    for node in roots:
        while dag.parents[node]:
            upwards.append((dag.parents[node][0], node))
            node = dag.parents[node][0]
    return upwards[::-1]


def isolated_class(dag: Dag) -> Iterator[Dag]:
    """Every member, the DAG itself first."""
    for roots in product(*source_trees(dag)):
        yield dag.reversing(reversals_to(dag, roots))
