"""The sizes in a claim's scope, and all values of its parameters at one size, as circuits."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from itertools import product
from math import prod
from typing import NamedTuple

from causalsat.core.errors import InputError
from causalsat.prover.claim import Claim, kind_of
from causalsat_encodings.boolean.circuit import MAX_GATES, TRUE, Circuit, TooLargeError
from causalsat_encodings.boolean.relations import EMPTY, Table, at_most, certain, table
from causalsat_encodings.graphs.domains import GRAPHS, MixedGraphs
from causalsat_encodings.graphs.interventions import SINGLE_HARD
from causalsat_encodings.graphs.records import GraphCircuit
from causalsat_encodings.logic import sorts
from causalsat_encodings.logic.expressions import Variable
from causalsat_encodings.logic.grounding import Value
from causalsat_encodings.logic.sets import Difference, Union
from causalsat_encodings.measurement.scopes import by_columns, by_parent_sets
from causalsat_encodings.measurement.twins import numbered_variables, why_it_sees_twins

Values = dict[Variable, Value]
NODES_IN_A_CASE = 2


class Size(NamedTuple):
    """The number of nodes, or of latents in each measurement model, and of sets in each family of targets."""

    nodes: tuple[int, ...]
    targets: int = 0

    @property
    def rank(self) -> tuple[int, int, int]:
        """Sizes are searched in this order."""
        return max(self.nodes), sum(self.nodes), self.targets

    def __str__(self) -> str:
        return ", ".join(map(str, self.nodes))


def require_bounded(claim: Claim) -> None:
    """Raise InputError if the claim lacks a bound that it needs, or has a screen that it cannot use."""
    if claim.scope.screen != SINGLE_HARD and not claim.of_sort(sorts.MODEL):
        raise InputError(f"{claim.name}: only a claim about measurement models has a screen")
    if claim.scope.observed is None and (reason := why_it_sees_twins(claim.negation)):
        raise InputError(
            f"{claim.name}: this needs a bound on the observed variables, such as --observed 6, because {reason}"
        )
    if max(numbered_variables(claim.negation), default=-1) >= (claim.scope.observed or 1):
        raise InputError(f"{claim.name}: this is about more observed variables than the bound allows")


def sizes(claim: Claim) -> Iterator[Size]:
    """All in scope, the smallest first."""
    require_bounded(claim)
    for most in range(1, claim.scope.size + 1):
        every = product(range(1, most + 1), repeat=len(claim.of_sort(sorts.MODEL)) or 1)
        by_total: dict[int, list[tuple[int, ...]]] = {}
        for nodes in (nodes for nodes in every if most in nodes):
            by_total.setdefault(sum(nodes), []).append(nodes)
        for total in sorted(by_total):
            for targets in range(claim.scope.targets + 1 if claim.of_sort(sorts.FAMILY) else 1):
                yield from (Size(nodes, targets) for nodes in by_total[total])


def _measurement_models(claim: Claim, size: Size, circuit: Circuit, *, twins: bool) -> tuple[Values, int]:
    """With a literal for each possible set of parents, where that is the better encoding."""
    scope, twins = claim.scope, twins or bool(why_it_sees_twins(claim.negation))
    parent_sets = prod(2**latents - 1 for latents in size.nodes)
    if scope.observed is None or (parent_sets <= 5 * scope.observed and not twins):
        if parent_sets > MAX_GATES:
            raise TooLargeError(f"the formula needs more than {MAX_GATES:,} gates")
        models, in_scope = by_parent_sets(circuit, size.nodes, scope.size, scope.screen)
        in_scope = circuit.both(in_scope, at_most(circuit, scope.observed or parent_sets, models[0].exists))
    else:
        unnamed = not numbered_variables(claim.negation)
        models, in_scope = by_columns(
            circuit, size.nodes, scope.size, scope.screen, scope.observed, unnamed=unnamed, twins=twins
        )
    return dict(zip(claim.structures, models)), in_scope


def _ordered(claim: Claim) -> Variable | None:
    """A claim's graphs share their nodes, so only one may have them in order. An acyclic one gains the most."""
    graphs = (graph for graph in claim.structures if graph.sort.name in GRAPHS)
    return min(graphs, key=lambda graph: GRAPHS[graph.sort.name] is MixedGraphs, default=None)


def _graphs(claim: Claim, nodes: Table[int], circuit: Circuit) -> tuple[Values, int]:
    kinds, supply = {graph: GRAPHS[graph.sort.name] for graph in claim.structures}, circuit.input
    made = {
        graph: (kind.ordered(circuit, supply, nodes), TRUE)
        if graph is _ordered(claim)
        else kind.any(circuit, supply, nodes)
        for graph, kind in kinds.items()
    }
    return {graph: value for graph, (value, _) in made.items()}, circuit.all(is_one for _, is_one in made.values())


def _any_node(circuit: Circuit, nodes: Table[int], targets: int) -> tuple[Value, int]:
    """As a set with one member."""
    chosen, _ = _any_set(circuit, nodes, targets)
    return chosen, circuit.both(circuit.any(chosen.values()), at_most(circuit, 1, chosen.values()))


def _any_set(circuit: Circuit, nodes: Table[int], targets: int) -> tuple[Value, int]:
    return table((v, circuit.input()) for v in nodes), TRUE


def _any_relation(circuit: Circuit, nodes: Table[int], targets: int) -> tuple[Value, int]:
    return table((pair, circuit.input()) for pair in product(nodes, repeat=2)), TRUE


def _any_family(circuit: Circuit, nodes: Table[int], targets: int) -> tuple[Value, int]:
    """The added nodes are -1, -2, ..."""
    added = certain(range(-1, -1 - targets, -1))
    return GraphCircuit(circuit, added, table((pair, circuit.input()) for pair in product(added, nodes))), TRUE


_ANY: Mapping[sorts.Sort, Callable[[Circuit, Table[int], int], tuple[Value, int]]] = {
    sorts.NODE: _any_node,
    sorts.NODES: _any_set,
    sorts.RELATION: _any_relation,
    sorts.FAMILY: _any_family,
}


def any_values(claim: Claim, size: Size, circuit: Circuit, *, twins: bool = False) -> tuple[Values, int]:
    """A value for each parameter, and the literal "they are in scope". Some that differ only in names are left out.

    Unless `twins` are wanted, so are models with twins, if the claim is blind to those.
    """
    nodes = certain(range(size.nodes[0]))
    if claim.of_sort(sorts.MODEL):
        values, in_scope = _measurement_models(claim, size, circuit, twins=twins)
    else:
        values, in_scope = _graphs(claim, nodes, circuit)
    for parameter in claim.parameters:
        if parameter not in values:
            values[parameter], is_one = _ANY[kind_of(parameter).sort](circuit, nodes, size.targets)
            in_scope = circuit.both(in_scope, is_one)
    return {parameter: values[parameter] for parameter in claim.parameters}, in_scope


def in_order(claim: Claim, values: Values, circuit: Circuit) -> int:
    """A literal that some renaming of any values meets. It treats the nodes of a case alike, and has them come late."""
    if (graph := _ordered(claim)) is None:
        return TRUE
    nodes = [values[node] for node in claim.of_sort(sorts.NODE)]
    chosen = reduce(partial(Union.encode, circuit), nodes[:NODES_IN_A_CASE], EMPTY)
    others = [Difference.encode(circuit, values[graph].nodes, own) for own in (chosen, *nodes[NODES_IN_A_CASE:])]
    colours = others + [values[members] for members in claim.of_sort(sorts.NODES)]
    return GRAPHS[graph.sort.name].is_sorted(values[graph], colours)
