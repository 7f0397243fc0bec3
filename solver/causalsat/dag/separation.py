"""d-separation in a DAG, under an intervention or under none, computed directly."""

from collections.abc import Collection

from causalsat.core.errors import InputError
from causalsat.core.independence import Independence
from causalsat.core.names import require_known
from causalsat.dag.model import Dag


def d_connected(dag: Dag, x: str, given: Collection[str], target: str | None) -> set[str]:
    """The nodes that x reaches by a walk whose colliders are exactly the given nodes on it."""
    given = set(given)
    reached = {(x, False)}
    pending = list(reached)
    for node, by_head in pending:
        steps = []
        if node not in given:
            steps += [(child, True) for child in dag.children[node] if child != target]
        if by_head == (node in given) and node != target:
            steps += [(parent, False) for parent in dag.parents[node]]
        pending += [step for step in steps if step not in reached]
        reached.update(steps)
    return {node for node, _ in reached} - given


def require_question(nodes: Collection[str], x: str, y: str, given: Collection[str], target: str | None) -> None:
    require_known("node", [x, y, *given, *([] if target is None else [target])], nodes)
    if x == y or x in given or y in given:
        raise InputError(f"{y if y in given else x!r} stands twice in a statement of independence")


def separated(dag: Dag, x: str, y: str, given: Collection[str] = (), target: str | None = None) -> bool:
    """Whether `given` d-separates x from y once the target, if any, has lost its incoming edges."""
    require_question(dag.index, x, y, given, target)
    return y not in d_connected(dag, x, given, target)


def holds(statement: Independence, dag: Dag, target: str | None) -> bool:
    return separated(dag, statement.x, statement.y, statement.given, target) == statement.independent
