"""An instance of a claim: a direct value for each of its parameters."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from causalsat.prover.claim import Claim, kind_of
from causalsat.prover.isomorphism import Canonical, Fact, Vertex, canonical
from causalsat.prover.scopes import Size
from causalsat_encodings.graphs.records import Graph
from causalsat_encodings.logic import sorts
from causalsat_encodings.logic.grounding import Bindings, Value
from causalsat_encodings.logic.relations import Pairs
from causalsat_encodings.measurement.circuit import Model

Tuples = Iterator[tuple[str, tuple[int, ...]]]
_OBSERVED = "observed"


def _of_relation(relation: Pairs) -> Tuples:
    return (("->", pair) for pair in relation)


def _of_graph(graph: Graph) -> Tuples:
    yield from _of_relation(graph.edges)
    yield from (("<->", pair) for pair in graph.confounders)


_TUPLES: Mapping[sorts.Sort, Callable[[Value], Tuples]] = {
    **dict.fromkeys((sorts.DAG, sorts.ADMG, sorts.MIXED, sorts.FAMILY), _of_graph),
    sorts.MODEL: lambda model: _of_graph(model.graph),
    sorts.NODE: lambda node: iter([("is", (node,))]),
    sorts.NODES: lambda nodes: (("has", (node,)) for node in nodes),
    sorts.RELATION: _of_relation,
}


class Instance(NamedTuple):
    claim: Claim
    size: Size
    values: tuple[Value, ...]

    @property
    def bindings(self) -> Bindings:
        return dict(zip(self.claim.parameters, self.values))

    @property
    def _models(self) -> list[Model]:
        return [self.bindings[parameter] for parameter in self.claim.of_sort(sorts.MODEL)]

    @property
    def observed(self) -> frozenset[int]:
        return next((model.observed for model in self._models), frozenset())

    def canonical(self) -> Canonical:
        """The same for instances that differ only in names."""

        def vertex(node: int, owner: int | None) -> Vertex:
            return "added" if node < 0 else f"nodes {owners.index(owner)}", node

        owners = list(dict.fromkeys(parameter.sort.owner for parameter in self.claim.parameters))
        vertices = [vertex(v, owner) for owner, nodes in zip(owners, self.size.nodes) for v in range(nodes)]
        vertices += [vertex(~k, None) for k in range(self.size.targets)] + [(_OBSERVED, x) for x in self.observed]
        facts: list[Fact] = [
            (f"{place} {name}", tuple(vertex(node, parameter.sort.owner) for node in nodes))
            for place, (parameter, value) in enumerate(zip(self.claim.parameters, self.values))
            for name, nodes in _TUPLES[kind_of(parameter).sort](value)
        ]
        for owner, model in zip(owners, self._models):
            facts += (("measures", (vertex(h, owner), (_OBSERVED, x))) for h, x in model.measures)
        return canonical(vertices, frozenset(facts))
