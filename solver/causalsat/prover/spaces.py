"""The counterexamples to a claim that have one exact size, as a search space."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from causalsat.core.errors import confirm
from causalsat.engine.budget import Budget
from causalsat.engine.minisat import QuickRefuter
from causalsat.engine.optimum import minimise
from causalsat.engine.quantifiers import FormulaSpace
from causalsat.engine.search import Search
from causalsat.prover.claim import Claim
from causalsat.prover.instances import Instance
from causalsat.prover.scopes import Size, any_values, in_order
from causalsat.prover.values import Checks
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment
from causalsat_encodings.boolean.relations import certain, spells
from causalsat_encodings.logic import sorts
from causalsat_encodings.logic.expressions import Variable
from causalsat_encodings.logic.grounding import Bindings, literals_in
from causalsat_encodings.logic.quantifiers import for_some
from causalsat_encodings.measurement.circuit import Model

TIDYING_EFFORT = 10_000_000

Case = tuple[int, ...]


def _compact(model: Model) -> Model:
    """With its observed variables numbered from 0."""
    place = {x: k for k, x in enumerate(sorted(model.observed))}
    return model._replace(
        observed=frozenset(place.values()), measures=frozenset((h, place[x]) for h, x in model.measures)
    )


class Counterexamples(FormulaSpace[Instance]):
    """In a `case`, the first parameters that are nodes have these values. Other nodes are sets with one member."""

    def __init__(self, claim: Claim, size: Size, case: Case, budget: Budget, *, twins: bool = False) -> None:
        super().__init__(budget, Checks(size.nodes[0], claim.scope.size, budget))
        budget.report(f"{claim.name}: size {size}")
        self.claim, self.size = claim, size
        self._values, self.constraints["scope"] = any_values(claim, size, self.circuit, twins=twins)
        self._nodes, self._models = claim.of_sort(sorts.NODE), claim.of_sort(sorts.MODEL)
        self.grounder.is_one_sided = not self._models
        self._sets = {node: Variable(node.label, sorts.set_of(node.sort)) for node in self._nodes[len(case) :]}
        self._negation = for_some(self._sets, claim.negation.parts)
        self.take_up(case)
        self.recipe = Counterexamples, (claim, size, case)
        self.identity = list(dict.fromkeys(self._edges() + self._literals_of(claim.parameters)))

    def take_up(self, case: Case) -> None:
        """Turn to another case of as many nodes, with the gates that are built.

        A case is left empty if it is the very literal of its mirror image, as it is where the claim is symmetric.
        """
        self.case = case
        self._values.update((node, certain([v])) for node, v in zip(self._nodes, case))
        literal, mirror = self._literal_of(case), tuple(sorted(case))
        is_repeated = mirror != case and not self.grounder.has_deferred and self._literal_of(mirror) == literal
        self.constraints["order"] = in_order(self.claim, self._values, self.circuit)
        self.constraints["claim"] = FALSE if is_repeated else literal

    def _literal_of(self, case: Case) -> int:
        bindings = Bindings((self._sets.get(parameter, parameter), value) for parameter, value in self._values.items())
        return self._negation.literal(self.grounder, bindings | dict(zip(self._nodes, case)))

    @cached_property
    def _refuter(self) -> QuickRefuter:
        return QuickRefuter(self.circuit, self.budget)

    def is_plainly_empty(self) -> bool:
        """Whether it folds to false, or is a case that the solver which all cases share soon finds empty."""
        literals = list(self.constraints.values())
        if FALSE in literals:
            return True
        return bool(self.case) and not self.grounder.has_deferred and self._refuter.refutes(literals)

    def backward_edges(self) -> list[int]:
        """Those of other DAGs that run against the ordered graph: out of early nodes first, and the shortest first."""
        if self.case or self._models:
            return []
        graphs = (self._values[graph] for graph in self.claim.structures if graph.sort.name in ("dag", "admg"))
        return [
            graph.edges[u, v]
            for graph in graphs
            for u in graph.nodes
            for v in reversed(range(u))
            if (u, v) in graph.edges
        ]

    def _edges(self) -> list[int]:
        """The directed ones. Those into later nodes come first, because they divide an ordered graph most evenly."""
        graphs = (
            self._values[structure].graph if structure in self._models else self._values[structure]
            for structure in self.claim.structures
        )
        return [
            graph.edges[edge] for graph in graphs for edge in sorted(graph.edges, key=lambda edge: edge[::-1])[::-1]
        ]

    def _literals_of(self, parameters: Sequence[Variable]) -> list[int]:
        literals = literals_in({parameter: self._values[parameter] for parameter in parameters})
        return [literal for literal in literals if abs(literal) != TRUE]

    def decoded(self, assignment: Assignment) -> Instance:
        values = {parameter: value.concrete(assignment.__getitem__) for parameter, value in self._values.items()}
        values.update({node: min(values[node]) for node in self._nodes})
        values.update({model: _compact(values[model]) for model in self._models})
        return Instance(self.claim, self.size, tuple(values.values()))

    def checked(self, instance: Instance) -> Instance:
        confirm(self.claim.negation.evaluate(self.evaluation, instance.bindings), "a model is no counterexample")
        return instance

    def costs(self) -> list[list[int]]:
        """Literals to keep few, in order of importance: observed variables, and then edges and members."""
        models = [self._values[model] for model in self._models]
        children = [edge for model in models for h in model.graph.nodes for edge in model.children(h).values()]
        others = self._literals_of(
            [parameter for parameter in self.claim.parameters if parameter not in self._nodes + self._models]
        )
        return [*(list(model.exists) for model in models[:1]), list(dict.fromkeys(self._edges() + children + others))]

    def unlisted(self, search: Search[Instance], forms: set[object], *assumed: int) -> Iterator[tuple[Instance, int]]:
        """One for each canonical form not yet among these, with its number of labellings. None is found again."""
        while (assignment := search.find(*assumed)) is not None:
            form, labellings = (instance := self.decoded(assignment)).canonical()
            if form not in forms:
                forms.add(form)
                yield self.checked(instance), labellings
            search.require(-spells(self.circuit, self.identity, assignment.bitset(self.identity)))

    def smallest_first(self, search: Search[Instance]) -> Iterator[Instance]:
        """All that it holds, without isomorphic repeats."""

        def fewest(literals: list[int], assumed: int) -> int:
            least = minimise(search, ((literal, 1) for literal in literals), assumed)
            return least.attained if least else FALSE

        forms: set[object] = set()
        while search.find() is not None:
            attained, (*sizes, edges) = TRUE, self.costs()
            for literals in sizes:
                attained = fewest(literals, attained)
            with self.budget.effort(TIDYING_EFFORT):
                attained = fewest(edges, attained)
            yield from (instance for instance, _ in self.unlisted(search, forms, attained))
