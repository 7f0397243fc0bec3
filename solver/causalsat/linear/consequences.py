"""What effects and covariances imply for the numbers of a linear model, by exact arguments alone.

Every argument assumes weak stability, and records its causes: the sources and the demands that it rests on.
`Consequences` makes no equation of a rounded number; `Enclosures` argues from the interval that it stands for.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random
from typing import NamedTuple

from sympy import QQ
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from causalsat.core.intervals import Rounded
from causalsat.core.numbers import Number
from causalsat.engine.elimination import ContradictionError, Equation, IntervalSystem, System
from causalsat.linear.matrices import matrix
from causalsat.mixed.evidence import COVARIANCE, ExperimentalEffect, Experiments, StatedPremise, Statement
from causalsat.mixed.gaussian import enclosed, rational
from causalsat_encodings.algebra.polynomials import Polynomial, Scalar, determinant, dot, number
from causalsat_encodings.boolean.bitsets import bitset_of, first, members, reachable, union
from causalsat_encodings.boolean.circuit import Tick, memoized
from causalsat_encodings.linear.equations import Unknowns, Vector
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature, bidirected, possible_edges


class Source(NamedTuple):
    """Something that an experiment showed, and the variables that it intervened on."""

    premise: StatedPremise
    intervened: int

    @property
    def statement(self) -> Statement:
        """What it showed, which must be a statement."""
        assert isinstance(self.premise[1], Statement)
        return self.premise[1]


class Demand(NamedTuple):
    """The demand that a feature has this value or, if not `equal`, any other."""

    feature: Feature
    equal: bool
    value: Number = Fraction(0)


class Consequences:
    """The equations that some sources give on a model's unknowns, and what follows from them.

    `nearly` holds, for each rounded number, its source and the polynomial that must round to it.
    """

    def __init__(self, evidence: Experiments, sources: Sequence[Source], tick: Tick) -> None:
        self.evidence, self.sources, self.tick = evidence, sources, tick
        self.nodes = range(len(evidence.variables))
        self.keys: list[Source | Demand] = []
        self.nearly: list[tuple[Source, Polynomial, Rounded]] = []
        self.unknowns = unknowns = Unknowns(len(self.nodes))
        # Without faithfulness to see to it, an independence has to be written as an equation.
        unfaithful = evidence.assumptions.faithfulness != "full"
        self.independences = [
            source
            for source in sources
            if unfaithful and isinstance(said := source.premise[1], Statement) and said.independent
        ]
        numeric = [source for source in sources if not isinstance(source.premise[1], Statement)]
        self._covariances = [source for source in numeric if source.premise[1] == COVARIANCE]
        self.has_errors = bool(self._covariances or self.independences)
        self._interventions = sorted({source.intervened for source in numeric + self.independences})
        self._equations = [(p, 0) for intervened in self._interventions for p in unknowns.equilibrium(intervened)]
        for u, v in product(self.nodes if self.has_errors else (), repeat=2):
            unknowns.passive(u, v)
        self.essential = len(unknowns.meanings)  # the later unknowns only help to draw conclusions
        self._equations += [
            (p, 0) for v in self.nodes if 1 << v not in self._interventions for p in unknowns.equilibrium(1 << v)
        ]
        marginal = [source for source in self.independences if not source.statement.given]
        self._equations[:0] = [equation for source in numeric + marginal for equation in self._evidence(source)]

    @memoized
    def cause(self, key: Source | Demand) -> int:
        self.keys.append(key)
        return 1 << len(self.keys) - 1

    def _number(self, value: Fraction) -> Scalar:
        return rational(value)

    def rests_on_a_rounded_variance(self, causes: int) -> bool:
        """Whether a contradiction uses a target's rounded variance, which makes it no proof.

        A model is tried only with the variances that are printed for its targets.
        """
        sources = (key for i in members(causes) if isinstance(key := self.keys[i], Source))
        return any(
            isinstance(variance, Rounded)
            for (k, said), intervened in sources
            if not isinstance(said, ExperimentalEffect)
            for variance in self.evidence.experiments[k or 0].variances(intervened).values()
        )

    def _equals(self, source: Source, polynomial: Polynomial, value: Fraction) -> Iterator[Equation]:
        if isinstance(value, Rounded):
            self.nearly.append((source, polynomial, value))
        else:
            yield polynomial - number(rational(value)), self.cause(source)

    def _absent(self, edges: Iterable[Feature]) -> int:
        return union(self.cause(Demand(edge, True)) for edge in edges)

    def covariance(self, source: Source, u: int, v: int) -> Polynomial:
        variances = self.evidence.experiments[source.premise[0] or 0].variances(source.intervened)
        return self.unknowns.covariance({x: self._number(value) for x, value in variances.items()}, u, v)

    def dependence(self, source: Source, system: System) -> Equation:
        """A polynomial that is zero exactly if the two variables of a statement are independent."""
        x, y, given = source.statement[:3]
        rows = [
            [system.reduced(self.covariance(source, u, v)) for u in (x, *members(given))] for v in (y, *members(given))
        ]
        causes = union(causes for row in rows for _, causes in row)
        return determinant([[entry for entry, _ in row] for row in rows]), causes | self.cause(source)

    def _evidence(self, source: Source) -> Iterator[Equation]:
        (k, said), intervened = source
        measured = 0
        match said:
            case Statement(x=x, y=y):
                yield self.covariance(source, x, y), self.cause(source)
            case ExperimentalEffect(cause=cause, effect=effect, value=value):
                yield from self._equals(source, self.unknowns.response(intervened, cause)[effect], value)
                measured = 1 << effect
            case _:
                for u, v, value in self.evidence.experiments[k or 0].covariance.entries():
                    yield from self._equals(source, self.covariance(source, u, v), value)
                    measured |= 1 << v
        if intervened.bit_count() > 1:
            yield from (
                (p, 0) for v in members(measured & ~intervened) for p in self.unknowns.composition(intervened, v)
            )

    @memoized
    def root(self) -> System:
        """The system that the evidence alone gives.

        Like every system here, it raises ContradictionError instead if it has no solution.
        """
        return self._closed(System(self.tick).adding(self._equations), [], [])

    def misfits(self, graph: Adjacency, demands: Iterable[Demand]) -> Iterator[int]:
        """The causes of each conflict between a number that the evidence alone fixes, and the graph or a demand."""
        for demand in demands:
            if isinstance(demand.value, Fraction) and demand.feature.type != CONFOUNDED:
                difference, causes = self.root().reduced(*self.difference(demand))
                if not difference.unknowns and bool(difference) == demand.equal:
                    yield causes
        for edge, is_zero, causes in self._fixed_coefficients():
            if graph.has(edge) == is_zero:
                yield causes | self.cause(Demand(edge, not is_zero))

    @memoized
    def _fixed_coefficients(self) -> list[tuple[Feature, bool, int]]:
        edges = (edge for edge in possible_edges(len(self.nodes)) if edge.type == DIRECTED)
        values = ((edge, *self.root().reduced(self.unknowns.value(edge))) for edge in edges)
        fixed = ((edge, not value, causes) for edge, value, causes in values if not value.unknowns)
        return [fact for fact in fixed if not self.rests_on_a_rounded_variance(fact[2])]

    @memoized
    def within(self, graph: Adjacency, around: Adjacency | None) -> System:
        """The system for models with no edge outside the graph. Starting from a larger graph saves work, and causes."""
        absent = [
            edge for edge in possible_edges(len(self.nodes)) if not graph.has(edge) and (not around or around.has(edge))
        ]
        system = self.within(around, None) if around else self.root()
        if not absent:
            return system
        system = system.adding(self._zeros(edge for edge in absent if edge.type == DIRECTED))
        system = system.adding(self._unreached(graph))
        if self.has_errors:
            system = system.adding(self._zeros(edge for edge in absent if edge.type == CONFOUNDED))
        return self._closed(system, list(self._uncorrelated(graph, system)), [])

    def meeting(self, system: System, demands: Collection[Demand]) -> System:
        rational_ones = [
            demand for demand in demands if isinstance(demand.value, Fraction) and self.has_unknown(demand.feature)
        ]
        equal, unequal = (
            [self.difference(demand) for demand in rational_ones if demand.equal == side] for side in (True, False)
        )
        if equal or any(system.reduced(*quotient)[0] for quotient in system.quotients(unequal)):
            system = self._closed(system.adding(equal), [], unequal)
        for difference, causes in (system.reduced(*equation) for equation in unequal):
            if not difference:
                raise ContradictionError(causes)
        return system

    def has_unknown(self, feature: Feature) -> bool:
        return self.has_errors or feature.type != CONFOUNDED

    def difference(self, demand: Demand) -> Equation:
        return self.unknowns.value(demand.feature) - number(rational(demand.value)), self.cause(demand)

    def _zeros(self, edges: Iterable[Feature]) -> list[Equation]:
        return [self.difference(Demand(edge, True)) for edge in edges]

    def _unreached(self, graph: Adjacency) -> Iterator[Equation]:
        """The equations that an effect with no directed path is zero."""
        for intervened in sorted({*self._interventions, *(1 << v for v in self.nodes)}):
            for cause in members(intervened):
                reached = graph.below(cause, intervened)
                others = list(members(first(len(self.nodes)) & ~reached & ~intervened))
                cut = self._absent(Feature(DIRECTED, u, v) for u in members(reached) for v in others)
                yield from ((self.unknowns.response(intervened, cause)[v], cut) for v in others)

    def _uncorrelated(self, graph: Adjacency, system: System) -> Iterator[Equation]:
        """The equations that a variable is uncorrelated with an error that cannot reach it.

        That is an error which is neither its ancestors' nor confounded with theirs.
        """
        for intervened in sorted({0, *(source.intervened for source in self._covariances)}) if self.has_errors else ():
            free = first(len(self.nodes)) & ~intervened
            for a in members(free):
                above = graph.above(a, intervened)
                cut = self._absent(Feature(DIRECTED, u, v) for u in members(free & ~above) for v in members(above))
                for b in members(free & ~above):
                    if not graph.spouses[b] & above:
                        causes = cut | self._absent(bidirected(z, b) for z in members(above))
                        yield system.reduced(
                            self.unknowns.form(self.unknowns.residual(intervened, a), self.unknowns.rows[b]), causes
                        )

    def _closed(self, system: System, spare: list[Equation], nonzero: list[Equation]) -> System:
        """The system with all the linear equations that our arguments give.

        A spare one counts only once it is linear.
        """
        rows, columns = self.unknowns.rows, list(map(self.unknowns.totals, self.nodes))

        def arguments() -> Iterator[Iterable[Equation]]:
            spare[:] = [system.reduced(*equation) for equation in spare if equation[0]]
            yield [equation for equation in spare if equation[0].degree < 2]
            if system.remaining:
                yield system.quotients(nonzero)
                yield _spanned(system, columns, rows)
                yield _spanned(system, rows, columns)
                yield system.linear_combinations()

        while new := next(
            filter(None, ([equation for equation in found if system.reduced(*equation)[0]] for found in arguments())),
            None,
        ):
            system = system.adding(new)
        return system


class Enclosures(Consequences):
    """What holds for all numbers that round to those stated, by elimination in interval arithmetic."""

    def _number(self, value: Fraction) -> Scalar:
        return enclosed(value)

    def _equals(self, source: Source, polynomial: Polynomial, value: Fraction) -> Iterator[Equation]:
        yield polynomial - number(enclosed(value)), self.cause(source)

    @memoized
    def within(self, graph: Adjacency, around: Adjacency | None) -> System:
        """The system for models within the graph. The zeros come first, since intervals widen with each elimination."""
        absent = [edge for edge in possible_edges(len(self.nodes)) if not graph.has(edge) and self.has_unknown(edge)]
        system = IntervalSystem(self.tick).adding(self._zeros(edge for edge in absent if edge.type == DIRECTED))
        system = system.adding(self._unreached(graph)).adding(self._equations)
        system = system.adding(self._uncorrelated(graph, system))
        return system.adding(self._zeros(edge for edge in absent if edge.type == CONFOUNDED))

    def _closed(self, system: System, spare: list[Equation], nonzero: list[Equation]) -> System:
        return system


def _spanned(system: System, vectors: Sequence[Vector], duals: Sequence[Vector]) -> Iterator[Equation]:
    """Linear equations that follow because the rows of I - B and the vectors of total effects are dual bases.

    Vector i is orthogonal to dual j unless i = j. The linear equations confine each vector to a subspace. Where those
    of k vectors together span only k dimensions, the vectors span the same, so the other duals are orthogonal to it. A
    random choice from each subspace shows which sets these are, and what it shows is exact, however it was chosen.
    """
    reduced, rng = [[system.reduced(entry) for entry in vector] for vector in vectors], Random(0)
    forms = [[form for form, _ in vector] for vector in reduced]
    point = {
        x: QQ(rng.randrange(1, 10**4)) for x in sorted(frozenset[int]().union(*(p.unknowns for v in forms for p in v)))
    }
    chosen = [[form.at(point, QQ) for form in vector] for vector in forms]
    with suppress(DMNonInvertibleMatrixError):
        coordinates = [list(map(number, row)) for row in matrix(chosen).transpose().inv().to_list()]
        leans_on = tuple(bitset_of(j for j, row in enumerate(coordinates) if dot(row, vector)) for vector in forms)
        for i, vector in enumerate(chosen):
            closed = reachable(leans_on, 1 << i)
            causes = union(causes for j in members(closed) for _, causes in reduced[j])
            yield from ((dot(map(number, vector), dual), causes) for j, dual in enumerate(duals) if not closed >> j & 1)
