"""Why a formula has its truth value on an instance: the values of its author's variables, and the open paths."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import singledispatch
from typing import NamedTuple

from causalsat.core.names import Edge, Names, braces
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.properties import WITNESSES
from causalsat.mixed.model import MixedGraph
from causalsat.prover.claim import kind_of
from causalsat.prover.effects import Effect, effects_in
from causalsat.prover.instances import Instance
from causalsat.prover.values import DOCUMENTS, Checks, Structure, as_mixed_graph, name_of, names_of, pairs_of
from causalsat_encodings.graphs.records import Graph, World
from causalsat_encodings.graphs.separation import Separation
from causalsat_encodings.logic import printing, sorts
from causalsat_encodings.logic.connectives import Connective, Implies, Junction, Not, Or
from causalsat_encodings.logic.definitions import Call
from causalsat_encodings.logic.expressions import Expression
from causalsat_encodings.logic.grounding import Bindings, Value
from causalsat_encodings.logic.quantifiers import Quantifier
from causalsat_encodings.logic.relations import Image, Nodes, Pairs
from causalsat_encodings.logic.sorts import Sort
from causalsat_encodings.measurement.circuit import ModelWorld
from causalsat_encodings.measurement.rivals import Determined

Plain = str | Names | tuple[Edge, ...] | tuple[Names, ...] | Mapping[str, object] | None


class Witness(NamedTuple):
    """The value of one of the author's variables, or what the check of a named property found.

    `text` says it in a line, and `nodes` are those that it names.
    """

    name: str
    value: Plain | Structure
    text: str
    nodes: Names = ()


class OpenPath(NamedTuple):
    """A path that the given nodes leave open in a `graph`, which the author calls `where`."""

    nodes: Names
    arrows: tuple[str, ...]
    given: Names
    where: str
    graph: MixedGraph
    adjective: str = "open"

    def __str__(self) -> str:
        return "".join(f"{node} {arrow} " for node, arrow in zip(self.nodes, self.arrows)) + self.nodes[-1]


@dataclass(frozen=True)
class Example:
    """Values for a claim's parameters: its graphs and `models`, and the others as the first of its `witnesses`.

    `effects` are those of which the claim asks there whether they are `identified`.
    """

    nodes: Names
    models: tuple[Structure, ...]
    witnesses: tuple[Witness, ...] = ()
    open_paths: tuple[OpenPath, ...] = ()
    effects: tuple[Effect, ...] = ()

    @property
    def with_rivals(self) -> tuple[Structure, ...]:
        return *self.models, *(
            witness.value for witness in self.witnesses if isinstance(witness.value, MeasurementModel)
        )


def _member(label: str, member: int, sort: Sort) -> Witness:
    return Witness(label, name := name_of(member, sort), f"{label} = {name}", (name,))


def _set(label: str, members: Nodes, sort: Sort) -> Witness:
    return Witness(label, names := names_of(members, sort), f"{label} = {braces(names)}", names)


def _pair(label: str, pair: tuple[int, int], sort: Sort) -> Witness:
    (names,) = pairs_of(frozenset([pair]), sort)
    return Witness(label, names, f"{label} = ({', '.join(names)})", names)


def _relation(label: str, pairs: Pairs, sort: Sort) -> Witness:
    named = pairs_of(pairs, sort)
    return Witness(label, named, f"{label} = {braces([f'({u}, {v})' for u, v in named])}")


def _world(label: str, world: World | ModelWorld, sort: Sort) -> Witness:
    """Its value is the name of its only target, or the names of several."""
    names = names_of(world.targets, sort)
    kind = "soft " * (isinstance(world, ModelWorld) and not world.cut)
    text = f"the {kind}intervention on {', '.join(names)}" if names else "no intervention"
    return Witness(label, names[0] if len(names) == 1 else names or None, f"{label} = {text}", names)


def _family(label: str, family: Graph, sort: Sort) -> Witness:
    added = sorted(family.nodes, reverse=True)
    targets = {name_of(f, sort): names_of(Image.meaning(family.edges, frozenset([f])), sort) for f in added}
    listed = ", ".join(f"{f}: {braces(members)}" for f, members in targets.items())
    return Witness(label, targets, f"{label} = [{listed}]")


def _collection(label: str, pairs: Pairs, sort: Sort) -> Witness:
    blocks = (Image.meaning(pairs, frozenset([h])) for h in range(max(pairs, default=(0,))[0] + 1))
    named = tuple(names_of(block, sorts.OBSERVED) for block in blocks)
    return Witness(label, named, f"{label} = {' '.join(map(braces, named))}")


def _graph(label: str, graph: Graph, sort: Sort) -> Witness:
    text = f"{label} = the graph with {as_mixed_graph(graph, sort).edges_text()}"
    return Witness(label, DOCUMENTS[sort.name](graph, sort), text)


def _rival(label: str, model: Value, sort: Sort) -> Witness:
    return Witness(label, DOCUMENTS[sort.name](model, sort), "the rival gives the same evidence")


_WITNESSES: Mapping[Sort, Callable[[str, Value, Sort], Witness]] = {
    **dict.fromkeys((sorts.NODE, sorts.OBSERVED), _member),
    **dict.fromkeys((sorts.NODES, sorts.VARIABLES), _set),
    **dict.fromkeys((sorts.DAG, sorts.ADMG, sorts.MIXED), _graph),
    **dict.fromkeys(map(sorts.world_of, (sorts.DAG, sorts.ADMG, sorts.MIXED, sorts.MODEL)), _world),
    sorts.PAIR: _pair,
    sorts.RELATION: _relation,
    sorts.FAMILY: _family,
    sorts.COLLECTION: _collection,
    sorts.MODEL: _rival,
}


def _witness(label: str, value: Value, sort: Sort) -> Witness:
    return _WITNESSES[sort.owned_by(None)](label, value, sort)


def _names_in(details: object) -> Iterator[str]:
    if isinstance(details, str):
        yield details
    elif isinstance(details, list | tuple):
        yield from (name for part in details for name in _names_in(part))


class _Place(NamedTuple):
    """Within a formula: the values and the names of the variables there, whether its author wrote that part,
    and the call of their definition that it lies in."""

    checks: Checks
    bindings: Bindings
    names: printing.Names
    is_authors: bool = True
    call: str = ""

    def holds(self, formula: Expression) -> bool:
        return bool(formula.evaluate(self.checks, self.bindings))


Found = Iterator[Witness | OpenPath]


@singledispatch
def _reasons(formula: Expression, place: _Place) -> Found:
    """For its truth value, whichever that is."""
    return iter(())


@_reasons.register
def _(formula: Connective, place: _Place) -> Found:
    for part in formula.parts:
        yield from _reasons(part, place)


@_reasons.register
def _(formula: Junction, place: _Place) -> Found:
    """A part that decides it alone, or else all."""
    deciding = next(([part] for part in formula.parts if place.holds(part) != (formula.sign > 0)), formula.parts)
    for part in deciding:
        yield from _reasons(part, place)


@_reasons.register
def _(formula: Implies, place: _Place) -> Found:
    premise, conclusion = formula.parts
    return _reasons(Or(Not(premise), conclusion), place)


@_reasons.register
def _(formula: Quantifier, place: _Place) -> Found:
    if (chosen := next(formula.witnesses(place.checks, place.bindings), None)) is not None:
        (variable,) = formula.bound
        names = printing.naming(place.names, {variable: variable.label})
        if place.is_authors and variable.label != "_":
            witness = _witness(str(names[variable]), chosen[variable], variable.sort)
            yield witness._replace(text=f"{witness.text}, in {place.call}") if place.call else witness
        yield from _reasons(formula.body, place._replace(bindings=chosen, names=names))


@_reasons.register
def _(formula: Determined, place: _Place) -> Found:
    return _reasons(formula.search, place)


@_reasons.register
def _(formula: Call, place: _Place) -> Found:
    definition, values = formula.definition, [part.evaluate(place.checks, place.bindings) for part in formula.parts]
    if definition.is_built_in and definition.name in WITNESSES:
        if found := place.checks.inspection(values[0]).witness(definition.name):
            yield Witness(
                definition.name,
                {"reason": found.reason, **found.details},
                found.reason,
                tuple(_names_in(list(found.details.values()))),
            )
    elif not (definition.is_built_in and definition.name in place.checks.checks):
        names = formula.inner_names(place.names)
        is_authors = place.is_authors and not definition.is_built_in
        yield from _reasons(
            definition.body,
            _Place(place.checks, definition.bindings(values), names, is_authors, str(formula.text(place.names))),
        )


@_reasons.register
def _(formula: Separation, place: _Place) -> Found:
    graph, a, b, given = (part.evaluate(place.checks, place.bindings) for part in formula.parts)
    sort, where = formula.parts[0].sort, str(formula.parts[0].free[0].text(place.names))
    if (path := formula.open_path(graph, a, b, given)) and path.arrows:
        nodes = tuple(name_of(node, sort) for node in path.nodes)
        yield OpenPath(nodes, path.arrows, names_of(given, sort), where, as_mixed_graph(graph, sort), formula.adjective)
    elif a and b and (overlap := names_of(a & b | (a | b) & given, sort)):
        text = f"{overlap[0]} is in two of the three sets of a separation in {where}"
        yield Witness("separation", overlap[0], text, overlap[:1])


def models_of(instance: Instance) -> tuple[Structure, ...]:
    """Its graphs and models, as documents."""
    bindings = instance.bindings
    return tuple(DOCUMENTS[own.sort.name](bindings[own], own.sort) for own in instance.claim.structures)


def explained(instance: Instance, formula: Expression, checks: Checks) -> Example:
    """The instance, and why the formula is true of it, or false."""
    claim, bindings = instance.claim, instance.bindings
    others = [
        _witness(parameter.label, bindings[parameter], parameter.sort)
        for parameter in claim.parameters
        if not kind_of(parameter).is_structure
    ]
    found = list(_reasons(formula, _Place(checks, bindings, claim.glossary.names)))
    paths = {(path.nodes, path.arrows, path.given, path.where): path for path in found if isinstance(path, OpenPath)}
    witnesses = {witness.text: witness for witness in found if isinstance(witness, Witness)}
    return Example(
        names_of(range(instance.size.nodes[0]), claim.parameters[0].sort),
        models_of(instance),
        (*others, *witnesses.values()),
        tuple(paths.values()),
        effects_in(instance, checks),
    )
