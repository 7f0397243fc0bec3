"""What a formula can say of a mixed graph and of a linear model. `circuit` gives each word its meaning."""

from collections.abc import Callable

from causalsat_encodings.dag.language import SymbolicGraph, node_set_sort, node_sets, with_set
from causalsat_encodings.formula import NEVER, Domain, Formula, Term, atom, for_all, of_sort
from causalsat_encodings.quantities import Quantity, quantity


class SymbolicMixedGraph(SymbolicGraph):
    """Any graph of directed and confounded edges, cycles included. All those of one claim have the same nodes."""

    def __init__(self, variable: str) -> None:
        super().__init__("a mixed graph", variable, "a node", owner="")

    def confounded(self, u: Term, v: Term) -> Formula:
        return self.node_domain("spouses", self.node(v)).has(u)

    def _with(self, nodes: Domain[Term] | None, body: Callable[[Term], Formula]) -> Formula:
        return with_set(self, self.nodes.where(lambda _: NEVER) if nodes is None else nodes, body)

    def path(self, u: Term, v: Term, avoiding: Domain[Term] | None = None) -> Formula:
        """A directed path of one or more edges leads from u to v, and no node on it after u is among those avoided."""
        return self._with(avoiding, lambda k: atom("path", self, self.node(u), self.node(v), k))

    def separated(
        self, u: Term, v: Term, given: Domain[Term] | None = None, intervened: Domain[Term] | None = None
    ) -> Formula:
        """The nodes are d-separated in that experiment. That is false if they are equal or if either is given."""
        ends = self.node(u), self.node(v)
        return self._with(given, lambda c: self._with(intervened, lambda j: atom("separated_under", self, *ends, c, j)))


class SymbolicLinearModel(SymbolicGraph):
    """Any x = Bx + e with zero diagonal and a positive definite error covariance, stable or not.

    An experiment is a set from `node_sets`, whose members get independent values of variance 1.
    """

    def __init__(self, variable: str) -> None:
        super().__init__("a linear model", variable, "a node", owner="")

    def _in(self, name: str, intervened: Term, *nodes: Term) -> Quantity:
        return quantity(name, self, *map(self.node, nodes), of_sort(node_set_sort(self), intervened))

    def coefficient(self, u: Term, v: Term) -> Quantity:
        """The direct effect of u on v."""
        return quantity("coefficient", self, self.node(u), self.node(v))

    def error_covariance(self, u: Term, v: Term) -> Quantity:
        return quantity("error_covariance", self, self.node(u), self.node(v))

    def effect(self, u: Term, v: Term, intervened: Term) -> Quantity:
        """t(u ~> v || intervened and u). It is 1 if u is v, and undefined if that experiment has no equilibrium."""
        return self._in("effect", intervened, u, v)

    def covariance(self, u: Term, v: Term, intervened: Term) -> Quantity:
        return self._in("covariance", intervened, u, v)

    def has_equilibrium(self, intervened: Term) -> Formula:
        return self._in("determinant", intervened) != 0

    def parents(self, v: Term) -> Domain[Term]:
        return self.nodes.where(lambda u: self.coefficient(u, v) != 0)


def weakly_stable(m: SymbolicLinearModel) -> Formula:
    return for_all(node_sets(m), lambda j: m.has_equilibrium(j))
