"""The language's direct values as users see them, and the words that other code of ours checks directly."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from causalsat.core.names import Edge, Names
from causalsat.core.numbers import Number
from causalsat.dag.isolated import isolated_equivalent
from causalsat.dag.model import Dag
from causalsat.effects.formulas import Probability
from causalsat.effects.hedges import is_identifiable
from causalsat.engine.budget import Budget
from causalsat.linear.model import LinearModel
from causalsat.measurement.assumptions import Assumptions
from causalsat.measurement.evidence import CliqueFamilies, observe
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.properties import WITNESSES, Inspection
from causalsat.measurement.worlds import worlds_of
from causalsat.mixed.model import MixedGraph
from causalsat.prover.rivals import rivals_of
from causalsat_encodings.boolean.bitsets import bitset_of, first, members
from causalsat_encodings.graphs.interventions import SINGLE_HARD
from causalsat_encodings.graphs.records import Graph
from causalsat_encodings.logic.definitions import Definition
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.relations import Image, Nodes, Pairs
from causalsat_encodings.logic.sorts import DAG, Sort
from causalsat_encodings.measurement.circuit import Model
from causalsat_encodings.measurement.primitives import (
    LargeRivals,
    Rivals,
    SmallRivals,
)
from causalsat_encodings.mixed.graphs import DIRECTED, Feature, bidirected

if TYPE_CHECKING:
    from causalsat.linear.matrices import Matrices

Structure = Dag | MixedGraph | MeasurementModel


def name_of(member: int, sort: Sort) -> str:
    """Nodes are V1, V2, ..., latents H1, ..., observed variables X1, ..., and the added nodes of a family F1, ..."""
    letter = "X" if sort.base == "observed" else "H" if sort.owner else "V"
    return f"F{-member}" if member < 0 else f"{letter}{member + 1}"


def _place(member: int) -> tuple[bool, int]:
    return member < 0, abs(member)


def names_of(members: Iterable[int], sort: Sort) -> Names:
    return tuple(name_of(member, sort) for member in sorted(members, key=_place))


def pairs_of(pairs: Pairs, sort: Sort) -> tuple[Edge, ...]:
    return tuple((name_of(u, sort), name_of(v, sort)) for u, v in sorted(pairs, key=lambda pair: [*map(_place, pair)]))


def as_dag(graph: Graph, sort: Sort) -> Dag:
    return Dag(names_of(graph.nodes, sort), pairs_of(graph.edges, sort))


def as_mixed_graph(graph: Graph, sort: Sort) -> MixedGraph:
    confounded = pairs_of(frozenset((u, v) for u, v in graph.confounders if u < v), sort)
    return MixedGraph(names_of(graph.nodes, sort), pairs_of(graph.edges, sort), confounded)


def as_effect(graph: Graph, sets: Iterable[int | Nodes], sort: Sort) -> tuple[MixedGraph, Probability]:
    """The arguments of `identified` as a diagram, and an effect of disjoint sets of its nodes."""
    diagram = as_mixed_graph(graph, sort)
    on, do, given = (frozenset([nodes]) if isinstance(nodes, int) else nodes for nodes in sets)

    def placed(nodes: Nodes) -> int:
        return bitset_of(diagram.index[name] for name in names_of(nodes & graph.nodes, sort))

    return diagram, Probability(placed(on - do - given), placed(given - do), placed(do))


def _is_identified(graph: Graph, *sets: int | Nodes) -> bool:
    diagram, effect = as_effect(graph, sets, DAG)
    return is_identifiable(diagram.graph, effect, targets=[0])


@lru_cache(100)
def as_measurement_model(model: Model) -> MeasurementModel:
    children = {h: Image.meaning(model.measures, frozenset([h])) for h in model.graph.nodes}
    edges = ((f"H{u + 1}", f"H{v + 1}") for u, v in model.graph.edges)
    return MeasurementModel({f"H{h + 1}": (f"X{x + 1}" for x in variables) for h, variables in children.items()}, edges)


def _as_value(model: MeasurementModel) -> Model:
    """Its observed variables are called X1, X2, ..."""
    place, numbers = model.graph.index, {x: int(x[1:]) - 1 for x in model.observed}
    graph = Graph(frozenset(place.values()), frozenset((place[u], place[v]) for u, v in model.latent_edges))
    measures = frozenset((place[h], numbers[x]) for h, children in model.children.items() for x in children)
    return Model(graph, frozenset(numbers.values()), measures)


class ExactLinear:
    """The direct value of a linear model."""

    def __init__(self, model: LinearModel) -> None:
        self.model = model

    @cached_property
    def graph(self) -> Graph:
        place = self.model.index
        edges, arcs = ([(place[u], place[v]) for u, v in pairs] for pairs in (self.model.edges, self.model.confounded))
        return Graph(frozenset(place.values()), frozenset(edges), frozenset(arcs + [arc[::-1] for arc in arcs]))

    @cached_property
    def matrices(self) -> Matrices:
        from causalsat.linear.matrices import Matrices

        return Matrices(self.model)

    def coefficient(self, u: int, v: int) -> Number:
        return self.matrices.value(Feature(DIRECTED, u, v))

    def error_covariance(self, u: int, v: int) -> Number:
        return self.matrices.value(bidirected(u, v))

    def determinant(self, intervened: int) -> Number:
        return self.matrices.determinant(intervened)

    def effect(self, u: int, v: int, intervened: int) -> Number:
        return self.matrices.effect(intervened, u, v)

    def covariance(self, u: int, v: int, intervened: int) -> Number:
        from causalsat.linear.matrices import as_number

        variances = dict.fromkeys(members(intervened), Fraction(1))
        entries = self.matrices.covariance(variances, first(len(self.model.variables))).entries
        return as_number(self.matrices.field, entries[min(u, v), max(u, v)])


# For each sort of structure, its document.
DOCUMENTS: Mapping[str, Callable[..., Structure]] = {
    "dag": as_dag,
    "admg": as_mixed_graph,
    "mixed": as_mixed_graph,
    "linear": lambda value, _: value.model,
    "model": lambda value, _: as_measurement_model(value),
}


class Checks(Evaluation):
    """An evaluation in which named properties are checked by code that shares nothing with their formulas.

    Under the paper's screen, a model's small and large rivals are those that `solve` finds for its evidence. Other
    rivals come from a search with up to `rival_bound` latents, and the formula that asked for one then checks it.
    """

    def __init__(self, nodes: int, rival_bound: int, budget: Budget) -> None:
        def holds(name: str) -> Callable[[Model], bool]:
            return lambda m: self.inspection(m).holds(name)

        def inspection(m: Model) -> Inspection:
            model = as_measurement_model(m)
            return Inspection(model, worlds_of(model, budget.check, m.screen), budget.check)

        def evidence(m: Model) -> set[object]:
            return {(world.graph, world.shifted) for world in self.inspection(m).worlds}

        def same_class(a: Model, b: Model) -> bool:
            from causalsat.measurement.comparing import matching_latents

            return matching_latents(as_measurement_model(a), as_measurement_model(b)) is not None

        def rivals(kind: type[Rivals], m: Model, wanted: Definition | None = None) -> Iterator[Model]:
            from causalsat.measurement.solving import models

            if {h for h, _ in m.measures} != m.graph.nodes or {x for _, x in m.measures} != m.observed:
                return iter(())
            if m.screen != SINGLE_HARD or kind not in (SmallRivals, LargeRivals):
                return rivals_of(m, kind, wanted, rival_bound, self, budget)
            least, most = (1, len(m.graph.nodes)) if kind is SmallRivals else (len(m.graph.nodes) + 1, None)
            seen = CliqueFamilies(observe(as_measurement_model(m)).environments, Assumptions({}, most))
            return (_as_value(rival) for rival in models(seen, budget) if len(rival.latents) >= least)

        checks: dict[str, Callable[..., object]] = {
            **{name: holds(name) for name in WITNESSES},
            "isolated_equivalent": lambda g, h: (
                g.nodes == h.nodes and isolated_equivalent(as_dag(g, DAG), as_dag(h, DAG))
            ),
            "identified": _is_identified,
            "same_evidence": lambda a, b: evidence(a) == evidence(b),
            "same_class": same_class,
            **{kind.name: partial(rivals, kind) for kind in Rivals.__subclasses__()},
        }
        super().__init__(nodes, budget.check, checks)
        self.inspection = lru_cache(100)(inspection)
