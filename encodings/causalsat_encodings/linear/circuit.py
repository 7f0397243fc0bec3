"""A linear model whose numbers are unknowns, for formulas about it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import combinations_with_replacement, permutations

from causalsat_encodings.algebra.polynomials import ONE, ZERO, Polynomial, determinant, dot, unknown
from causalsat_encodings.algebra.ratios import Ratio, Signs
from causalsat_encodings.boolean.bitsets import first, members
from causalsat_encodings.boolean.circuit import memoized
from causalsat_encodings.boolean.relations import Pair, Table, certain, table
from causalsat_encodings.graphs.records import GraphCircuit


class _Support(GraphCircuit):
    """The graph of a linear model. Its error covariances are looked at only if its confounders are."""

    def __init__(self, model: LinearCircuit, signs: Signs, size: int) -> None:
        self.circuit, self.nodes, self._model, self._signs = signs.circuit, certain(range(size)), model, signs
        self.edges = table((pair, -signs.is_zero(model.coefficient(*pair))) for pair in permutations(self.nodes, 2))

    @cached_property
    def confounders(self) -> Table[Pair]:  # type: ignore[override]
        pairs = permutations(self.nodes, 2)
        return table((pair, -self._signs.is_zero(self._model.error_covariance(*pair))) for pair in pairs)


class LinearCircuit:
    """Its unknowns take their numbers from `supply`. Those that are `known` stand for their values."""

    def __init__(self, signs: Signs, size: int, supply: Iterator[int], known: Mapping[int, Polynomial]) -> None:
        self._signs, self._known = signs, known
        self._nodes = nodes = range(size)
        self.coefficients = {pair: next(supply) for pair in permutations(nodes, 2)}
        self.errors = {pair: next(supply) for pair in combinations_with_replacement(nodes, 2)}
        self.uses_errors = False

    @cached_property
    def graph(self) -> GraphCircuit:
        return _Support(self, self._signs, len(self._nodes))

    def _number(self, x: int) -> Ratio:
        return Ratio(self._known[x] if x in self._known else unknown(x))

    def coefficient(self, u: int, v: int) -> Ratio:
        return Ratio(ZERO) if u == v else self._number(self.coefficients[u, v])

    def error_covariance(self, u: int, v: int) -> Ratio:
        self.uses_errors = True
        return self._number(self.errors[min(u, v), max(u, v)])

    def leading_minors(self) -> Iterator[Polynomial]:
        """Of the error covariance."""
        for order in self._nodes:
            yield determinant(
                [[self.error_covariance(u, v).numerator for u in range(order + 1)] for v in range(order + 1)]
            )

    @memoized
    def _minor(self, intervened: int, row: int | None, column: int | None) -> Polynomial:
        """Of I - B with the intervened variables cut off from their causes, less a row and a column."""

        def entry(u: int, v: int) -> Polynomial:
            return ONE if u == v else ZERO if intervened >> v & 1 else -self.coefficient(u, v).numerator

        return determinant([[entry(u, v) for u in self._nodes if u != column] for v in self._nodes if v != row])

    def determinant(self, intervened: int) -> Ratio:
        return Ratio(self._minor(intervened, None, None))

    def _response(self, intervened: int, u: int, v: int) -> Polynomial:
        """Times the determinant, by Cramer's rule."""
        return self._minor(intervened, u, v).times((-1) ** (u + v))

    def effect(self, u: int, v: int, intervened: int) -> Ratio:
        intervened |= 1 << u
        return Ratio(self._response(intervened, u, v), (self._minor(intervened, None, None),))

    @memoized
    def covariance(self, u: int, v: int, intervened: int) -> Ratio:
        free, held = list(members(first(len(self._nodes)) & ~intervened)), list(members(intervened))
        left, right = ([self._response(intervened, a, end) for a in free + held] for end in (u, v))
        spread = [dot((self.error_covariance(a, b).numerator for b in free), right) for a in free] + right[len(free) :]
        return Ratio(dot(left, spread), (self._minor(intervened, None, None),) * 2)
