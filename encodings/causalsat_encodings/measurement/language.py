"""What a formula can say of a measurement model. `circuit.ModelCircuit` gives each word its meaning."""

from __future__ import annotations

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
