"""The rivals of one measurement model under its screen, found by a search of their own."""

from collections.abc import Iterator

from causalsat.engine.budget import Budget
from causalsat.engine.quantifiers import FormulaSpace
from causalsat.engine.search import Search
from causalsat_encodings.boolean.relations import spells
from causalsat_encodings.logic.binders import new_variable
from causalsat_encodings.logic.definitions import Definition
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.grounding import literals_in
from causalsat_encodings.logic.sorts import MODEL
from causalsat_encodings.measurement.circuit import Model, ModelCircuit
from causalsat_encodings.measurement.language import SymbolicModel
from causalsat_encodings.measurement.primitives import Rivals
from causalsat_encodings.measurement.rivals import same_evidence

_PAIR = [new_variable(label, MODEL) for label in ("m", "rival")]
_SAME_EVIDENCE = Definition("", _PAIR, same_evidence(*map(SymbolicModel, _PAIR)).expression)


def rivals_of(
    model: Model, kind: type[Rivals], wanted: Definition | None, bound: int, checks: Evaluation, budget: Budget
) -> Iterator[Model]:
    """Those of a kind with the model's evidence, the fewest latents first. `wanted` is a formula of the two."""
    space = FormulaSpace[Model](budget, checks)
    circuit, own = space.circuit, ModelCircuit.of(space.circuit, model, bound)
    rival, space.constraints["rival"] = kind.encode(circuit, own).make(circuit.input)
    space.preferred = [-variable for variable, operands in enumerate(circuit.operands) if variable > 1 and not operands]
    for condition in filter(None, (_SAME_EVIDENCE, wanted)):
        space.constraints[condition] = condition.body.literal(space.grounder, condition.bindings([own, rival]))
    search, literals = Search(space), literals_in({"rival": rival})
    for latents in range(1, len(rival.present) + 1):
        no_more = circuit.all(-there for there in rival.present[latents:])
        while (assignment := search.find(no_more)) is not None:
            yield rival.concrete(assignment.__getitem__)
            search.require(-spells(circuit, literals, assignment.bitset(literals)))
