"""What a formula can say of a measurement model. `circuit.ModelCircuit` gives each word its meaning."""

from __future__ import annotations

from typing import Literal

from causalsat_encodings.dag.language import SymbolicGraph, World
from causalsat_encodings.formula import Domain, Formula, Term, atom, domain, of_sort

OBSERVED = "an observed variable"
SUBSET = "a set of observed variables"


def _observed(variable: str) -> Term:
    return Term(OBSERVED, variable)


class Subset(Domain[Term], Term):
    """A variable that stands for a set of observed variables."""

    def __init__(self, variable: str) -> None:
        Term.__init__(self, SUBSET, variable)
        Domain.__init__(self, ("members", variable), _observed)


class Environment(World["SymbolicModel"]):
    """A measurement model under one intervention on a latent, or under none."""

    def dependent(self, x: Term, y: Term) -> Formula:
        """The observed variables are d-connected given nothing: they are joined in the dependency graph, or equal."""
        return atom("dependent", self.graph, self, of_sort(OBSERVED, x), of_sort(OBSERVED, y))

    def independent_given(self, x: Term, y: Term, given: Subset) -> Formula:
        """The observed variables are d-separated. That is false if they are equal or if either is among those given."""
        return atom(
            "independent_given", self.graph, self, of_sort(OBSERVED, x), of_sort(OBSERVED, y), of_sort(SUBSET, given)
        )


class Collection(Term):
    """A variable that stands for a set of observed variables for each latent of a model. Some may be empty."""

    def __init__(self, model: SymbolicModel, variable: str) -> None:
        super().__init__("a collection", variable)
        self._model = model

    def member(self, h: Term) -> Domain[Term]:
        return domain("member", _observed, self, self._model.node(h))


def numbered(number: int) -> Term:
    """The observed variable X1, X2, ... with this number. It means something only where there are that many."""
    return Term(OBSERVED, number - 1)


class SymbolicModel(SymbolicGraph):
    """Any measurement model. The models of one claim share their observed variables, but not their latents."""

    def __init__(self, variable: str) -> None:
        super().__init__("a measurement model", variable, "a latent", owner=variable)

    @property
    def latents(self) -> Domain[Term]:
        return self.nodes

    @property
    def observed(self) -> Domain[Term]:
        return domain("observed", _observed, self)

    @property
    def worlds(self) -> Domain[Environment]:
        """The model under no intervention, and under an intervention on each latent."""
        return domain("targets", lambda variable: Environment(self, variable), self)

    @property
    def observational(self) -> Environment:
        return Environment(self, None)

    def do(self, h: Term) -> Environment:
        return Environment(self, self.node(h).variable)

    def children(self, h: Term) -> Domain[Term]:
        """The observed children of a latent."""
        return domain("children", _observed, self, self.node(h))

    def causes(self, x: Term) -> Domain[Term]:
        """The latent parents of an observed variable."""
        return self.node_domain("causes", of_sort(OBSERVED, x))

    def measures(self, h: Term, x: Term) -> Formula:
        """There is an edge from the latent h to the observed variable x."""
        return self.causes(x).has(h)

    @property
    def subsets(self) -> Domain[Subset]:
        """Every set of observed variables."""
        return domain("subsets", Subset, self)

    @property
    def blocks(self) -> Domain[Subset]:
        """The sets of observed variables that never part twins, which are variables with the same parents."""
        return domain("blocks", Subset, self)

    @property
    def collections(self) -> Domain[Collection]:
        """Every choice of one block for each latent."""
        return domain("collections", lambda variable: Collection(self, variable), self)

    def rivals(self, kind: Literal["bounded_rivals", "small_rivals", "large_rivals"]) -> Domain[SymbolicModel]:
        """Other models on the same observed variables. `rivals.determined` says which each kind holds."""
        return domain(kind, SymbolicModel, self)

    def renamings(self, other: SymbolicModel) -> Domain[SymbolicGraph]:
        """The other's latent graph on this model's latents, in each way to pair off latents with the same children."""
        return domain("renamings", self.sibling, self, of_sort(self.sort, other))
