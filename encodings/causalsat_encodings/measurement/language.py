"""What a formula can say of a measurement model. The words of a graph are about its latents."""

from typing import cast

from causalsat_encodings.graphs.language import SymbolicGraph, SymbolicWorld
from causalsat_encodings.logic.expressions import Expression
from causalsat_encodings.logic.naming import built_in
from causalsat_encodings.logic.sorts import COLLECTION, MODEL
from causalsat_encodings.logic.terms import (
    NO_NODES,
    Domain,
    Formula,
    Node,
    NodeSet,
    SetLike,
    Symbolic,
    Term,
    expression_of,
    set_in,
    subsets,
)
from causalsat_encodings.measurement import primitives


class Environment(SymbolicWorld, sorts=[primitives.ENVIRONMENT]):
    """A measurement model under one intervention, or under none."""

    @property
    def graph(self) -> SymbolicModel:
        return cast(SymbolicModel, super().graph)

    @property
    def record(self) -> Expression:
        return primitives.LatentGraph(self.expression)

    @property
    def cut(self) -> NodeSet:
        """The latents that lose their parents: the targets of a hard intervention."""
        return NodeSet(primitives.CutOff(self.expression))

    @property
    def moved(self) -> NodeSet:
        """The latents at or below a target."""
        return NodeSet(primitives.Moved(self.expression))

    @property
    def shifted(self) -> Domain[Term]:
        """The observed variables below a target."""
        return Domain(primitives.Shifted(self.expression))

    @property
    def shows_shifts(self) -> Formula:
        """The evidence says which variables shifted."""
        return Formula(primitives.ShowsShifts(self.expression))

    def _under(self, targets: SetLike | None) -> SymbolicWorld:
        """The further targets are cut off. The world's own stay as hard or as soft as they were."""
        if targets is None:
            return self
        return Environment(
            primitives.IntervenedOn(self.graph.expression, set_in(self.targets | targets), set_in(self.cut | targets))
        )

    def __eq__(self, other: object) -> Formula:  # type: ignore[override]
        same_targets = super().__eq__(other)
        return same_targets & self.cut.equals(other.cut) if isinstance(other, Environment) else same_targets

    def dependent(self, x: Term, y: Term) -> Formula:
        """The observed variables are d-connected given nothing: they are joined in the dependency graph, or equal."""
        return Formula(primitives.Dependent(self.expression, expression_of(x), expression_of(y)))

    def independent_given(self, x: Term, y: Term, given: SetLike | None = None) -> Formula:
        """The observed variables are d-separated. That is false if they are equal or if either is among those given."""
        variables = set_in(self.graph.observed - self.graph.observed if given is None or given is NO_NODES else given)
        return Formula(primitives.IndependentGiven(self.expression, expression_of(x), expression_of(y), variables))


class SymbolicCollection(Symbolic, sorts=[COLLECTION]):
    """A set of observed variables for each latent of a model. Some may be empty."""

    def member(self, h: Term) -> Domain[Term]:
        return Domain(primitives.MemberOf(self.expression, set_in(h)))


def numbered(number: int) -> Term:
    """The observed variable X1, X2, ... with this number. It means something only where there are that many."""
    return Term(primitives.Numbered.of(number - 1))


class SymbolicModel(SymbolicGraph, sorts=[MODEL]):
    """Any measurement model. The models of one claim share their observed variables, but not their latents."""

    @property
    def record(self) -> Expression:
        return self._under(None).record

    @property
    @built_in
    def latents(self) -> NodeSet:
        return self.nodes

    @property
    def observed(self) -> Domain[Term]:
        return Domain(primitives.Observed(self.expression))

    @property
    def worlds(self) -> Domain[Environment]:
        """The model under no intervention, and under each of its screen: by default, a hard one on each latent."""
        return Domain(primitives.Environments(self.expression))

    @property
    def cuts_each_latent(self) -> Formula:
        """Each latent is the only target of a hard intervention among the worlds."""
        return Formula(primitives.CutsEachLatent(self.expression))

    @property
    def observational(self) -> Environment:
        return cast(Environment, super().observational)

    def do(self, targets: SetLike | None) -> Environment:
        """The model under a hard intervention, whether or not its screen has that."""
        return cast(Environment, super().do(targets))

    def _under(self, targets: SetLike | None) -> SymbolicWorld:
        if targets is None:
            return Environment(primitives.Unintervened(self.expression))
        if isinstance(targets, Node):
            return Environment(primitives.Intervened(self.expression, targets.expression))
        return Environment(primitives.IntervenedOn(self.expression, set_in(targets), set_in(targets)))

    @built_in
    def shift(self, targets: SetLike) -> Environment:
        """The model under a soft intervention, whether or not its screen has that."""
        return Environment(primitives.IntervenedOn(self.expression, set_in(targets), set_in(None)))

    @property
    def transitive_closure(self) -> SymbolicModel:
        """The model with an edge for each directed path, to a latent or to an observed variable."""
        return SymbolicModel(primitives.TransitiveClosure(self.expression))

    def _children(self, nodes: SetLike) -> Domain[Term]:
        """The observed ones."""
        return Domain(primitives.Children(self.expression, set_in(nodes)))

    def causes(self, x: Term) -> NodeSet:
        """The latent parents of an observed variable."""
        return NodeSet(primitives.Causes(self.expression, expression_of(x)))

    @built_in
    def measures(self, h: Term, x: Term) -> Formula:
        """There is an edge from the latent h to the observed variable x."""
        return self.causes(x).has(h)

    @property
    def subsets(self) -> Domain[Domain[Term]]:
        """Every set of observed variables."""
        return subsets(self.observed)

    @property
    def blocks(self) -> Domain[Domain[Term]]:
        """The sets of observed variables that never part twins, which are variables with the same parents."""
        return Domain(primitives.Blocks(self.expression))

    @property
    def collections(self) -> Domain[SymbolicCollection]:
        """Every choice of one block for each latent."""
        return Domain(primitives.Collections(self.expression))

    @property
    def small_rivals(self) -> Domain[SymbolicModel]:
        """The models with no more latents that treat this one's twins alike. Ask only of those with its evidence."""
        return Domain(primitives.SmallRivals(self.expression))

    def renamings(self, other: SymbolicModel) -> Domain[SymbolicGraph]:
        """The other's latent graph on this model's latents, in each way to pair off latents with the same children."""
        return Domain(primitives.Renamings(self.expression, expression_of(other)))
