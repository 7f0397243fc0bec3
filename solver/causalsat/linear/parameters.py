"""Exact linear models with a given graph, or the reason that there is none.

Elimination decides most cases. Then rational models are guessed. z3 comes last, and is given weak stability, positive
definiteness and the other inequalities one at a time, as its solutions break them.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations_with_replacement
from math import ceil, log10
from random import Random
from typing import NamedTuple

import numpy as np
from sympy import QQ

from causalsat.core.errors import confirm
from causalsat.core.intervals import stands_for
from causalsat.core.numbers import Number
from causalsat.engine.budget import Budget, UndecidedError
from causalsat.engine.elimination import ContradictionError, Equation, System
from causalsat.engine.rational_solutions import Floats, rational_solution, real_solution
from causalsat.engine.smt import Condition, solution
from causalsat.linear.consequences import Consequences, Demand, Enclosures, Source
from causalsat.linear.fitting import fitted, with_random_numbers
from causalsat.linear.matrices import Matrices, as_number, in_one_field
from causalsat.linear.model import LinearModel
from causalsat.mixed.evidence import ExperimentalEffect, Statement
from causalsat.mixed.gaussian import Gaussian, rational
from causalsat.mixed.model import MixedGraph
from causalsat_encodings.algebra.polynomials import Domain, Polynomial, Scalar, determinant, dot, number
from causalsat_encodings.boolean.bitsets import first, members, union
from causalsat_encodings.boolean.circuit import TooLargeError
from causalsat_encodings.linear.equations import UnknownBlock
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature, possible_edges

ATTEMPTS = 8
FEW_VARIABLES = 6
EFFORT_PER_GRAPH = 30  # for each triple of variables
EFFORT_PER_NEWTON_STEP = 2  # for each pair of pairs of variables
MARGINS = (0.05, 0.05, 0.01, 0.01, 1e-3, 1e-3, 1e-5, 1e-5)
SHARES = (0.5, 0.7, 0.9, 0.99, 0.3, 0.8, 0.95, 0.999)  # of its margin, by which a guess may miss a rounded number


class Clash(NamedTuple):
    """Sources and demands that cannot all hold. `by` is "algebra" or "z3", or None if that is only suspected."""

    keys: tuple[Source | Demand, ...]
    by: str | None


class _RefutedError(ContradictionError):
    """z3 found no solution."""


def meets(model: Matrices, demand: Demand) -> bool:
    value = model.value(demand.feature)
    if not isinstance(value, Fraction) and not isinstance(demand.value, Fraction):
        return (len(set(in_one_field([value, demand.value])[1])) == 1) == demand.equal
    return bool(value == demand.value) == demand.equal


def broken_sources(model: Matrices, known: Consequences) -> Iterator[Source]:
    """The sources that a model fails to reproduce, checked directly.

    The model must be weakly stable, with a positive definite error covariance.
    """
    experiments = known.evidence.experiments

    @cache
    def gaussian(k: int, intervened: int) -> Gaussian:
        return model.covariance(experiments[k].variances(intervened), experiments[k].measured)

    for source in known.sources:
        (k, said), intervened = source
        match said:
            case ExperimentalEffect(cause=cause, effect=effect, value=value):
                fits = stands_for(value, model.effect(intervened, cause, effect))
            case Statement(x=x, y=y, given=given, independent=independent):
                fits = gaussian(k or 0, intervened).independent(x, y, given) == independent
            case _:
                entries, shown = gaussian(k or 0, intervened).entries, experiments[k or 0].covariance.entries()
                fits = all(stands_for(value, as_number(model.field, entries[u, v])) for u, v, value in shown)
        if not fits:
            yield source


class Realiser:
    """The search for numbers that make a graph reproduce the sources. `models` holds all found so far.

    `around` has every edge that is likely to be asked for.
    """

    def __init__(self, known: Consequences, around: Adjacency, budget: Budget) -> None:
        self.known, self.around, self.budget = known, around, budget
        self.tick = known.tick
        self.models: list[Matrices] = []
        self._rng = Random(0)
        self.enclosures = Enclosures(known.evidence, known.sources, self.tick) if known.nearly else None

    def examine(self, graph: Adjacency, demands: Collection[Demand], seconds: float) -> Iterator[Matrices | Clash]:
        """Models that meet the demands, until one has just this graph; or else, at last, clashes."""
        wanted = [*demands, *(Demand(edge, False) for edge in graph.edges())]
        absent = [Demand(edge, True) for edge in possible_edges(len(graph.parents)) if not graph.has(edge)]
        suspects: list[Demand] = []
        if enclosures := self.enclosures:
            try:
                enclosures.meeting(enclosures.within(graph, None), wanted)
            except ContradictionError as error:
                yield Clash(tuple(enclosures.keys[i] for i in members(error.causes)), "algebra")
                return
        try:
            if clashes := [self._clash(causes, "algebra") for causes in self.known.misfits(graph, demands)]:
                yield from clashes
                return
            self.budget.spend(EFFORT_PER_GRAPH * len(graph.parents) ** 3)
            yield from self._fitted(graph)
            nested = all(map(self.around.has, graph.edges()))
            system = self.known.meeting(self.known.within(graph, self.around if nested else None), wanted)
            for model in self._guesses(system, graph, ATTEMPTS if seconds else 2):
                if self.keep(model):
                    unmet = [demand for demand in wanted if not meets(model, demand)]
                    suspects = [demand for demand in suspects if demand in unmet] or unmet
                    yield model
            yield self._by_z3(system, graph, wanted, suspects[:1], seconds)
            confirm(False, "a model with the graph that was asked for was passed over")
        except ContradictionError as error:
            yield self._clash(error.causes, "z3" if isinstance(error, _RefutedError) else "algebra")
        except UndecidedError, TooLargeError:
            yield Clash((*absent, *(suspects[:1] or demands)), None)

    def _clash(self, causes: int, by: str) -> Clash:
        keys = tuple(self.known.keys[i] for i in members(causes))
        return Clash(keys, None if self.known.rests_on_a_rounded_variance(causes) else by)

    def _fitted(self, graph: Adjacency) -> Iterator[Matrices]:
        """A model for effects that leave nonlinear equations. On few variables, Newton gives rounder numbers."""
        known = self.known
        if not known.has_errors and len(known.nodes) > FEW_VARIABLES and known.root().remaining:
            start = with_random_numbers(MixedGraph.named(known.evidence.variables, graph), self._rng)
            coefficients = fitted(Matrices(start, self.tick), known.sources)
            with suppress(TooLargeError):
                if coefficients is not None and self.keep(model := self.dressed(coefficients, graph)):
                    yield model

    def keep(self, model: Matrices) -> bool:
        valid = model.positive_order == len(model.nodes) and not model.unstable_set
        if valid := valid and next(broken_sources(model, self.known), None) is None:
            self.models.append(model)
        return valid

    def dressed(self, coefficients: Mapping[Feature, Number], graph: Adjacency) -> Matrices:
        """A model with these coefficients, unit error variances, and small random error covariances."""
        scale = 100 * max(row.bit_count() + 1 for row in graph.spouses)
        errors = {e: Fraction(self._rng.randrange(30, 100), scale) for e in graph.edges() if e.type == CONFOUNDED}
        return Matrices(LinearModel.of(self.known.evidence.variables, {**coefficients, **errors}), self.budget.check)

    def _model_at(self, point: Mapping[int, Scalar], field: Domain, graph: Adjacency) -> Matrices | None:
        features = [*graph.edges(), *(Feature(CONFOUNDED, v, v) for v in self.known.nodes)]
        numbers = {
            feature: as_number(field, self.known.unknowns.value(feature).at(point, field))
            for feature in filter(self.known.has_unknown, features)
        }
        if not self.known.has_errors:
            return self.dressed(numbers, graph)
        if any(feature.u == feature.v and not value > 0 for feature, value in numbers.items()):
            return None
        return Matrices(LinearModel.of(self.known.evidence.variables, numbers), self.budget.check)

    def _newton_step(self) -> None:
        self.budget.check()
        self.budget.spend(EFFORT_PER_NEWTON_STEP * len(self.known.nodes) ** 4)

    def _guesses(self, system: System, graph: Adjacency, attempts: int) -> Iterator[Matrices]:
        known, tick = self.known, self.tick
        alike = [model for model in self.models if model.model.graph.parents == graph.parents]
        if alike and not known.has_errors:
            yield self.dressed({e: value for e, value in alike[-1].model.numbers.items() if e.type == DIRECTED}, graph)
        blocks: dict[UnknownBlock, list[int]] = {}
        for x, (block, _) in enumerate(known.unknowns.meanings):
            if block != ("root",) and (known.has_errors or block != ("passive",)):
                blocks.setdefault(block, []).append(x)
        failures = 0
        digits = max((ceil(log10(1 + abs(value) / value.margin)) for *_, value in known.nearly), default=0)
        for attempt in range(attempts):
            narrowed = self._with_known_covariances(system, attempt)
            start = self._start(graph, attempt)
            equations = [p for p, _ in narrowed.remaining] + self._positive_definite(narrowed, MARGINS[attempt])
            misses = ((narrowed.reduced(p - number(rational(x)))[0], x.margin) for _, p, x in known.nearly)
            nearly = [(miss, SHARES[attempt] * float(margin)) for miss, margin in misses if miss.unknowns]
            if not (real := real_solution(equations, start, self._newton_step, nearly)):
                if (failures := failures + 1) == ATTEMPTS // 2 > attempt - 1:
                    return
            elif (
                point := rational_solution(narrowed, list(blocks.values()), real, attempt, digits, self._rng, tick)
            ) is not None:
                yield from filter(None, [self._model_at(point, QQ, graph)])

    def _with_known_covariances(self, system: System, attempt: int) -> System:
        """The system with the covariances of a known model fixed, which keeps every independence.

        By Section C of the paper, any B with the effects of a known model has its covariances too, with the right
        errors. It is tried first where independences are equations that nothing else sees to.
        """
        known, unknowns = self.known, self.known.unknowns
        rational_models = [model for model in self.models if model.field is QQ]
        if (
            attempt in (2, 3, 7)
            or not rational_models
            or not any(source.statement.given for source in known.independences)
        ):
            return system
        model = rational_models[0] if attempt < 2 else self._rng.choice(rational_models)
        passive = model.covariance({}, first(len(known.nodes))).entries
        equations = [unknowns.passive(u, v) - number(value) for (u, v), value in passive.items()]
        for k, intervened in sorted({(source.premise[0] or 0, source.intervened) for source in known.independences}):
            for cause in members(intervened):
                for v in members(known.evidence.experiments[k].measured):
                    equations.append(
                        unknowns.response(intervened, cause)[v] - number(model.responses(intervened)[v][cause])
                    )
        try:
            return system.adding((equation, 0) for equation in equations)
        except ContradictionError:
            return system

    @cached_property
    def _variances(self) -> list[float]:
        shown = [
            (u, float(x))
            for experiment in self.known.evidence.experiments
            for u, v, x in experiment.covariance.entries()
            if u == v
        ]
        return [max((x for u, x in shown if u == v), default=1.0) for v in self.known.nodes]

    def _positive_definite(self, system: System, margin: float) -> list[Polynomial]:
        unknowns, nodes = self.known.unknowns, self.known.nodes
        pairs = list(combinations_with_replacement(nodes, 2)) if self.known.has_errors else []
        entries = [system.reduced(unknowns.passive(u, v))[0] for u, v in pairs]
        if not any(entry.unknowns for entry in entries):
            return []
        roots = [[unknowns.root(u, v) for v in nodes] for u in nodes]
        floor = number(rational(Fraction(margin * min(self._variances))))
        return [entry - dot(roots[u], roots[v]) - floor.times(int(u == v)) for (u, v), entry in zip(pairs, entries)]

    def _start(self, graph: Adjacency, attempt: int) -> dict[int, float]:
        """A start for the numerical search: a random model with this graph, at times near one that is known."""
        rng, size, unknowns = self._rng, len(self.known.nodes), self.known.unknowns
        near = rng.choice(self.models) if self.models and attempt % 4 < 2 else None
        rows = np.eye(size)
        for edge in graph.edges():
            if edge.type == DIRECTED:
                fresh = rng.choice((-1, 1)) * rng.uniform(0.3, 1) / (graph.parents[edge.v].bit_count() + 0.1)
                rows[edge.v, edge.u] = -(float(near.value(edge)) + fresh / 3 if near else fresh)
        totals = np.linalg.pinv(rows)
        passive = totals @ np.diag(self._variances) @ totals.T
        if near and self.known.has_errors:
            for (u, v), value in near.covariance({}, first(size)).entries.items():
                passive[u, v] = passive[v, u] = float(as_number(near.field, value))
        tables: dict[UnknownBlock, Floats] = {("passive",): passive, **{("row", v): -row for v, row in enumerate(rows)}}
        tables["root",] = np.linalg.cholesky(0.9 * passive + 1e-6 * passive.trace() * np.eye(size))
        for u, v in combinations_with_replacement(range(size), 2):
            unknowns.root(v, u)
        for block, _ in unknowns.meanings:
            if block not in tables:
                intervened, cause = map(int, block[1:])
                held = np.array([intervened >> v & 1 for v in range(size)], dtype=bool)
                tables[block] = np.linalg.pinv(np.where(held[:, None], np.eye(size), rows))[:, cause]
        return {
            x: float(tables[block][place]) or rng.uniform(0.1, 0.5)
            for x, (block, place) in enumerate(unknowns.meanings)
        }

    def _by_z3(
        self, system: System, graph: Adjacency, wanted: Sequence[Demand], suspects: list[Demand], seconds: float
    ) -> Matrices:
        known = self.known
        conditions: dict[Hashable, tuple[Condition, int]] = {
            demand: self._demanded(demand, system) for demand in suspects if known.has_unknown(demand.feature)
        }
        needed = {x for demand in wanted if demand.equal for x in known.unknowns.value(demand.feature).unknowns}
        while True:
            helpers = bool(needed) or any(
                max(c.polynomial.unknowns, default=0) >= known.essential for c, _ in conditions.values()
            )
            equations = [
                (Condition(p), causes) for p, causes in system.remaining if helpers or max(p.unknowns) < known.essential
            ]
            every = [*conditions.values(), *equations]
            if not seconds:
                raise UndecidedError
            values = solution([condition for condition, _ in every], self.budget, seconds) if every else {}
            if values is None:
                raise _RefutedError(union(causes for _, causes in every))
            free = [x for x in range(len(known.unknowns.meanings)) if x not in system.solved]
            field, elements = in_one_field(values.get(x, Fraction(self._rng.randrange(1, 100), 101)) for x in free)
            point = dict(zip(free, elements))
            point |= {x: form.at(point, field) for x, form in system.solved.items()}
            model = self._model_at(point, field, graph)
            broken = dict(self._broken(model, system, wanted, point, field))
            if model and not broken and self.keep(model):
                return model
            if broken.keys() <= conditions.keys():
                raise UndecidedError
            conditions |= broken
            for condition, causes in broken.values():
                if not condition.polynomial.unknowns and isinstance(condition.value, Fraction | int):
                    raise ContradictionError(causes)

    def _demanded(self, demand: Demand, system: System) -> tuple[Condition, int]:
        value, causes = system.reduced(self.known.unknowns.value(demand.feature), self.known.cause(demand))
        return Condition(value, "=" if demand.equal else "distinct", demand.value), causes

    def _broken(
        self,
        model: Matrices | None,
        system: System,
        wanted: Sequence[Demand],
        point: Mapping[int, Scalar],
        field: Domain,
    ) -> Iterator[tuple[Hashable, tuple[Condition, int]]]:
        """Conditions on every model that this one does not meet, each with a name."""
        known, unknowns = self.known, self.known.unknowns

        def minor(entry: Callable[[int, int], Polynomial], nodes: Sequence[int]) -> Equation:
            rows = [[system.reduced(entry(u, v)) for u in nodes] for v in nodes]
            return determinant([[p for p, _ in row] for row in rows]), union(c for row in rows for _, c in row)

        if model and model.unstable_set:
            polynomial, causes = minor(lambda u, v: unknowns.rows[v][u], list(members(model.unstable_set)))
            yield ("stable", model.unstable_set), (Condition(polynomial, "distinct"), causes)
        elif not model or model.positive_order < len(known.nodes):
            for order in known.nodes:
                polynomial, causes = minor(unknowns.passive, range(order + 1))
                if not as_number(field, polynomial.at(point, field)) > 0:
                    yield ("positive", order), (Condition(polynomial, ">"), causes)
                    return
            polynomial, causes = minor(lambda u, v: unknowns.rows[v][u], known.nodes)
            yield ("stable", first(len(known.nodes))), (Condition(polynomial, "distinct"), causes)
        elif source := next(broken_sources(model, known), None):
            if not isinstance(statement := source.premise[1], Statement):
                yield from self._out_of_range(system, point, field)
                return
            polynomial, causes = known.dependence(source, system)
            yield source, (Condition(polynomial, "=" if statement.independent else "distinct"), causes)
        else:
            yield from ((demand, self._demanded(demand, system)) for demand in wanted if not meets(model, demand))

    def _out_of_range(
        self, system: System, point: Mapping[int, Scalar], field: Domain
    ) -> Iterator[tuple[Hashable, tuple[Condition, int]]]:
        """The bounds that rounded numbers set, where this point passes them."""
        for place, (source, polynomial, stated) in enumerate(self.known.nearly):
            reduced, causes = system.reduced(polynomial, self.known.cause(source))
            value = as_number(field, reduced.at(point, field))
            if not stands_for(stated, value):
                relation, sign = ("<=", 1) if value > stated else (">=", -1)
                yield (place, relation), (Condition(reduced, relation, stated + sign * stated.margin), causes)
