"""A program that answers one SMT-LIB query. z3 can overrun its own time limit, so it runs where it can be killed."""

import faulthandler
import json
import sys
from typing import Any

import z3


def _value(term: Any) -> Any:
    if z3.is_bool(term):
        return z3.is_true(term)
    if z3.is_algebraic_value(term):
        return [[int(c.as_string()) for c in term.poly()][::-1], term.index()]
    return term.as_string()


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    faulthandler.dump_traceback_later(float(sys.argv[2]) + 1, exit=True)  # in case the parent is gone
    solver = z3.Then("simplify", sys.argv[1]).solver()
    solver.from_string(sys.stdin.read())
    outcome = solver.check()
    model = solver.model() if outcome == z3.sat else ()
    print(json.dumps([str(outcome), {name.name(): _value(model[name]) for name in model if not name.arity()}]))
