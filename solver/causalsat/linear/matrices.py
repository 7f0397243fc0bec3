"""What a linear model predicts, computed directly in exact arithmetic."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from math import lcm

from sympy import QQ, sympify
from sympy.polys.constructor import construct_domain
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from causalsat.core.intervals import Interval
from causalsat.core.numbers import Number, from_sympy
from causalsat.linear.model import LinearModel
from causalsat.mixed.gaussian import Gaussian, rational
from causalsat_encodings.algebra.polynomials import Domain, Scalar
from causalsat_encodings.boolean.bitsets import bitset_of, members
from causalsat_encodings.boolean.circuit import Tick, TooLargeError, memoized
from causalsat_encodings.mixed.graphs import CONFOUNDED, DIRECTED, Adjacency, Feature

Rows = Sequence[Sequence[Scalar]]
MAX_LOOP = 22
SMALL_LOOP = 6
PRIME = 2**31 - 1


def in_one_field(numbers: Iterable[Number]) -> tuple[Domain, list[Scalar]]:
    """A sympy field that holds these numbers, and the numbers as its elements."""
    numbers = list(numbers)
    if all(isinstance(value, Fraction | int) for value in numbers):
        return QQ, list(map(rational, numbers))
    field, elements = construct_domain(list(map(sympify, numbers)), extension=True, field=True)
    return field, elements


def as_number(field: Domain, element: Scalar) -> Number:
    if field is QQ:
        return Fraction(int(element.numerator), int(element.denominator))
    return from_sympy(field.to_sympy(element))


def matrix(rows: Rows, field: Domain = QQ) -> DomainMatrix:
    return DomainMatrix([list(row) for row in rows], (len(rows), len(rows[0])), field).to_dense()


def _without_first(rows: Rows) -> Rows:
    """The Schur complement of the first entry."""
    top = [entry / rows[0][0] for entry in rows[0][1:]]
    return [[entry - row[0] * other for entry, other in zip(row[1:], top)] for row in rows[1:]]


def positive_order(rows: Rows, field: Domain = QQ) -> int:
    """How many leading principal minors in a row are positive. If all are, a symmetric matrix is positive definite.

    Of intervals: how many may be.
    """
    order = 0
    while rows and (pivot.high if isinstance(pivot := rows[0][0], Interval) else as_number(field, pivot)) > 0:
        rows, order = _without_first(rows), order + 1
    return order


def zero_minor(rows: Rows, nodes: Sequence[int], tick: Tick) -> int:
    """A set of nodes whose principal minor is zero, or 0 if there is none."""
    tick()
    for i, node in enumerate(nodes):
        if not rows[i][i]:
            return 1 << node
        if found := zero_minor(_without_first([row[i:] for row in rows[i:]]), nodes[i + 1 :], tick):
            return found | 1 << node
    return 0


def _has_no_zero_minor(rows: Rows) -> bool:
    """A quick proof that no principal minor of a rational matrix is zero, if there is one.

    None is zero modulo a prime. Or, if there are too many for that, the variables can be scaled so that the diagonal
    outweighs the rest of each row (Ostrowski, 1937).
    """
    if len(rows) > MAX_LOOP:
        comparison = [[abs(x) if i == j else -abs(x) for j, x in enumerate(row)] for i, row in enumerate(rows)]
        return positive_order(comparison) == len(rows)
    import numpy as np

    whole = ((row, lcm(*(int(x.denominator) for x in row))) for row in rows)
    # A multiple of the Schur complement for each subset of the variables so far.
    rests = np.array([[[int(x * scale) % PRIME for x in row] for row, scale in whole]], dtype=np.int64)
    for _ in rows:
        pivots, others = rests[:, :1, :1], rests[:, 1:, 1:]
        if not pivots.all():
            return False
        rests = np.concatenate([others, (others * pivots - rests[:, 1:, :1] * rests[:, :1, 1:]) % PRIME])
    return True


class Matrices:
    """A linear model as matrices over a `field`: `system` is I - B, and `errors` is the error covariance."""

    def __init__(self, model: LinearModel, tick: Tick = lambda: None) -> None:
        self.model, self._tick, self.nodes = model, tick, range(len(model.variables))
        numbers = model.numbers | {Feature(CONFOUNDED, v, v): model.variances.get(x, 1) for x, v in model.index.items()}
        self.field, elements = in_one_field(numbers.values())
        self._identity = [[self.field(int(u == v)) for u in self.nodes] for v in self.nodes]
        self.system, self.errors = ([list(row) for row in self._identity] for _ in range(2))
        for (kind, u, v), value in zip(numbers, elements):
            if kind == DIRECTED:
                self.system[v][u] = -value
            else:
                self.errors[u][v] = self.errors[v][u] = value

    @cached_property
    def positive_order(self) -> int:
        if self.field is QQ and all(sum(map(abs, row)) < 2 * row[v] for v, row in enumerate(self.errors)):
            return len(self.nodes)  # the diagonal outweighs the rest of each row
        return positive_order(self.errors, self.field)

    @cached_property
    def unstable_set(self) -> int:
        """Variables that have no equilibrium when all others are held, or 0 if the model is weakly stable.

        A principal minor of I - B is the product of those within each loop, and none is zero where the diagonal
        outweighs the rest of each row.
        """
        graph: Adjacency = self.model.graph
        for loop in sorted({graph.below(v, 0) & graph.above(v, 0) for v in self.nodes}):
            nodes = list(members(loop))
            rows = [[self.system[v][u] for u in nodes] for v in nodes]
            if all(sum(abs(as_number(self.field, entry)) for entry in row) < 2 for row in rows):
                continue
            if self.field is QQ and len(nodes) > SMALL_LOOP and _has_no_zero_minor(rows):
                continue
            if len(nodes) > MAX_LOOP:
                raise TooLargeError(f"weak stability cannot be checked in a strong loop of over {MAX_LOOP} variables")
            if found := zero_minor(rows, nodes, self._tick):
                return found
        return 0

    def _manipulated(self, intervened: int) -> DomainMatrix:
        self._tick()
        return matrix([(self._identity if intervened >> v & 1 else self.system)[v] for v in self.nodes], self.field)

    def determinant(self, intervened: int) -> Number:
        return as_number(self.field, self._manipulated(intervened).det())

    @memoized
    def responses(self, intervened: int) -> Rows:
        """The inverse of I - B under an intervention.

        Entry (v, u) is how far v moves when the error of u is raised by 1, or u itself if it is intervened on.
        """
        return list(self._manipulated(intervened).inv().to_list())

    def effect(self, intervened: int, cause: int, effect: int) -> Number:
        return as_number(self.field, self.responses(intervened)[effect][cause])

    def covariance(self, variances: Mapping[int, Fraction], measured: int) -> Gaussian:
        """The covariance of the measured variables, in the experiment that gives these variances to its targets."""

        def error(u: int, v: int) -> Scalar:
            if u in variances or v in variances:
                return self.field.convert(rational(variances[u] if u == v else 0))
            return self.errors[u][v]

        nodes, responses = list(members(measured)), self.responses(bitset_of(variances))
        errors = matrix([[error(u, v) for u in self.nodes] for v in self.nodes], self.field)
        spread = matrix([responses[v] for v in nodes], self.field)
        rows = (spread * errors * spread.transpose()).to_list()
        return Gaussian(
            {(nodes[i], nodes[j]): rows[i][j] for i, j in combinations_with_replacement(range(len(nodes)), 2)}
        )

    @memoized
    def value(self, feature: Feature) -> Number:
        kind, u, v = feature
        if kind in (DIRECTED, CONFOUNDED):
            return as_number(self.field, -self.system[v][u] if kind == DIRECTED else self.errors[u][v])
        with suppress(DMNonInvertibleMatrixError):
            if (passive := self.responses(0))[u][u]:  # one inverse then serves for all total effects
                return as_number(self.field, passive[v][u] / passive[u][u])
        return self.effect(1 << u, u, v)
