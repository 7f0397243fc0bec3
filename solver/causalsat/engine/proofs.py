"""Refutations that others can check: a formula in DIMACS, and a DRAT proof that it has no model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from causalsat.engine.budget import Budget
from causalsat.engine.sat import Sat
from causalsat.engine.space import Model, Reason, Space
from causalsat.values.errors import confirm
from causalsat_encodings.circuit import Clause, Clauses


@dataclass(frozen=True)
class Trace:
    """What a finished search leaves for a certificate: the lemmas used in each space, and the models to keep."""

    lemmas: tuple[tuple[Reason, ...], ...]
    models: tuple[Any, ...]


def final_formula(space: Space[Model], lemmas: Iterable[Reason], listed: Iterable[Model]) -> list[Clause]:
    """Clauses that say "there is a model outside the classes listed". The space must be new."""
    literals = [*space.constraints.values(), *map(space.lemma, lemmas), *(-space.stands_for(model) for model in listed)]
    clauses = Clauses(space.circuit)
    return [clause for literal in literals for clause in clauses.requiring(literal)]


def dimacs(formula: Sequence[Clause]) -> str:
    variables = max(abs(literal) for clause in formula for literal in clause)
    return f"p cnf {variables} {len(formula)}\n" + "".join(f"{' '.join(map(str, clause))} 0\n" for clause in formula)


def refutation(formula: Sequence[Clause], space: Space[Any]) -> str:
    """From a new solver that is given all clauses at once: the proofs of incremental runs can fail checking."""
    sat = Sat(space.budget, with_proof=True)
    sat.add(formula)
    confirm(sat.solve() is None, "the formula of a finished search has a model")
    steps = sat.proof()
    return "".join(f"{step}\n" for step in (steps if steps[-1:] == ["0"] else [*steps, "0"]))


def fault_in(formula: str, proof: str, budget: Budget) -> str | None:
    """Why the proof does not refute the formula; None if it does. The checker shares no code with the solver."""
    from dratify import DRATChecker, parse_dimacs, parse_proof

    if proof.rstrip().rpartition("\n")[2].strip() != "0":
        return "it does not end with the empty clause"
    try:
        clauses, steps = parse_dimacs(formula), parse_proof(proof)
    except ValueError as error:
        return str(error)
    # The checker's memory grows with the largest variable, so that must be in proportion to the text.
    if max(clauses.nvars, *(literal >> 1 for _, clause in steps for literal in clause), 0) > 2**20 + len(formula):
        return "it uses a variable far beyond those of the formula"
    result = DRATChecker(clauses).check(budget.take(steps, None))
    return None if result.ok and result.reached_empty else str(result.reason)
