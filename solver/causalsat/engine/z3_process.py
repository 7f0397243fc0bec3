"""One SMT-LIB query, for a child process. z3 can overrun its own time limit, so it runs where it can be killed."""

import faulthandler
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from z3 import ExprRef

Reply = bool | str | tuple[list[int], int]  # a truth value, a fraction, or a polynomial and the position of its root


def answer(query: str, tactic: str, seconds: float) -> tuple[str, str | dict[str, Reply]]:
    """z3's answer to a query: "sat" with the values, "unsat", "unknown", or "unloadable" with the cause."""
    try:
        import z3
    except Exception as error:  # without its shared library, z3 raises an exception of its own
        return "unloadable", str(error)

    def value(term: ExprRef) -> Reply:
        if z3.is_bool(term):
            return bool(z3.is_true(term))
        if z3.is_algebraic_value(term):
            return [int(c.as_string()) for c in term.poly()][::-1], term.index()
        return str(term.as_string())

    sys.set_int_max_str_digits(0)
    faulthandler.dump_traceback_later(min(seconds, 1e6) + 1, exit=True)  # in case the parent is gone
    solver = z3.Then("simplify", tactic).solver()
    solver.from_string(query)
    outcome = solver.check()
    model = solver.model() if outcome == z3.sat else ()
    return str(outcome), {name.name(): value(model[name]) for name in model if not name.arity()}
