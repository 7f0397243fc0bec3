"""Refutations that others can check: a formula in DIMACS, and an LRAT proof that it has no model."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from causalsat.engine.budget import Budget
from causalsat.engine.sat import Sat
from causalsat.engine.space import Reason, Space
from causalsat_encodings.boolean.circuit import Clause, Clauses

Lemmas = tuple[Reason, ...]


def as_lemmas(data: Any) -> Any:
    """Lemmas that were kept as JSON, with their lists as tuples again."""
    return tuple(map(as_lemmas, data)) if isinstance(data, list) else data


@dataclass(frozen=True)
class Trace:
    """What a finished search leaves for a certificate: the lemmas used in each space, and the models to keep."""

    lemmas: tuple[Lemmas, ...]
    models: tuple[Any, ...]


def final_formula[ModelType](
    space: Space[ModelType], lemmas: Iterable[Reason], listed: Iterable[ModelType]
) -> list[Clause]:
    """The clauses that say "there is a model outside the classes listed". The space must be new."""
    literals = list(space.constraints.values())
    literals += [space.lemma(reason) for reason in space.budget.take(lemmas, None)]
    literals += [-space.stands_for(model) for model in listed]
    clauses = Clauses(space.circuit)
    return [clause for literal in literals for clause in clauses.requiring(literal)]


def dimacs(formula: Sequence[Clause]) -> bytes:
    variables = max(abs(literal) for clause in formula for literal in clause)
    clauses = "".join(f"{' '.join(map(str, clause))} 0\n" for clause in formula)
    return f"p cnf {variables} {len(formula)}\n{clauses}".encode()


def refutation(formula: Collection[Clause], budget: Budget) -> bytes | None:
    """A proof in LRAT, or None if the formula has a model.

    It comes from a new solver that is given all clauses at once: the proofs of incremental runs can fail checking.
    """
    sat = Sat(budget, with_proof=True)
    sat.add(formula)
    if sat.solve() is not None:
        return None
    lines = (line.partition(b" ") for line in budget.take(sat.proof(), None))
    return b"".join(_trimmed({number: step for number, _, step in lines if step[:1] != b"d"}, len(formula), budget))


def _trimmed(steps: dict[bytes, bytes], inputs: int, budget: Budget) -> Iterator[bytes]:
    """The steps that the empty clause rests on, renumbered so that the formula's clauses come first.

    The solver's numbers that are no step's are those of the formula's clauses, in order.
    """

    def split(step: bytes) -> tuple[bytes, list[bytes]]:
        literals, _, hints = (b" " + step).partition(b" 0 ")
        return literals, hints.split()[:-1]

    needed = {number for number, step in steps.items() if step.startswith(b"0 ")}
    for number in budget.take(reversed(steps), None):
        if number in needed:
            needed.update(split(steps[number])[1])
    numerals = (b"%d" % number for number in count(1))
    renumbered = dict(zip((old for old in numerals if old not in steps), (b"%d" % (k + 1) for k in range(inputs))))
    for number in budget.take((number for number in steps if number in needed), None):
        literals, hints = split(steps[number])
        renumbered[number] = b"%d" % (len(renumbered) + 1)
        yield b"%s%s 0 %s 0\n" % (renumbered[number], literals, b" ".join(map(renumbered.__getitem__, hints)))
