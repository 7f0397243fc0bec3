"""From a Python function to a definition, which formulas then mention by name."""

from annotationlib import Format
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, wraps
from inspect import signature
from typing import cast

from causalsat_encodings.logic.definitions import Call, Definition
from causalsat_encodings.logic.expressions import Expression, Variable
from causalsat_encodings.logic.sorts import ClaimError, Sort
from causalsat_encodings.logic.terms import Domain, Symbolic, expression_of, set_in, symbolic

_BUILT_IN: dict[str, Callable[..., Call]] = {}


class _UnfitError(ClaimError):
    def __init__(self, name: str, sorts: Sequence[Sort]) -> None:
        super().__init__(f"{name} cannot take {' and '.join(map(str, sorts)) or 'nothing'}")


def built_in_call(name: str, *arguments: Expression) -> Call:
    if name not in _BUILT_IN:
        raise ClaimError(f"{name!r} is not a word of the language")
    return _BUILT_IN[name](*arguments)


def built_in[**Arguments, Result: Symbolic](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function or method a word of the language. Certificates hold its name, so that must never change.

    Its parameters are nodes, sets, relations and graphs, and None stands for no nodes.
    """
    name, parameters = function.__name__.lstrip("_"), signature(function, annotation_format=Format.FORWARDREF)
    labels = list(parameters.parameters)
    places = [f"{{{k}}}" for k in range(len(labels))]
    if labels[0] != "self":
        template = f"{name}({', '.join(places)})"
    else:
        template = f"{{0}}.{name}" + f"({', '.join(places[1:])})" * (len(labels) > 1)

    @lru_cache(1000)  # each measurement model has sorts of its own
    def for_sorts(*sorts: Sort) -> Definition:
        variables = list(map(Variable, labels, sorts))
        try:
            body = cast(Callable[..., Symbolic], function)(*map(symbolic, variables))
        except AttributeError, _UnfitError:
            raise _UnfitError(name, sorts) from None
        return Definition(name, variables, body.expression, template)

    def call(*arguments: Expression) -> Call:
        if len(arguments) != len(labels) or not all(argument.sort.is_value for argument in arguments):
            raise _UnfitError(name, [argument.sort for argument in arguments])
        return Call(for_sorts(*(argument.sort for argument in arguments)), *arguments)

    @wraps(function)
    def mention(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        (given := parameters.bind(*arguments, **keywords)).apply_defaults()
        parts = (set_in(None) if value is None else expression_of(value) for value in given.args)
        return cast(Result, symbolic(call(*parts)))

    if _BUILT_IN.setdefault(name, call) is not call:
        raise ClaimError(f"there is a word called {name!r} already")
    return mention


def definition[**Arguments, Result: Symbolic](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Name a function of nodes, sets, relations and graphs. Answers and certificates then show it by its name.

    Variables that it takes from around it become further parameters. A call with other arguments is written out.
    """
    name, parameters = function.__name__, signature(function, annotation_format=Format.FORWARDREF)
    known: dict[Hashable, Definition] = {}
    if not name.isidentifier():
        raise ClaimError("a definition needs a name, so write it with `def`")

    def called(labels: Sequence[str], arguments: Sequence[Expression]) -> Symbolic | None:
        variables = [Variable(label, argument.sort) for label, argument in zip(labels, arguments)]
        result = cast(Callable[..., object], function)(*map(symbolic, variables))
        if not isinstance(result, Symbolic) or (isinstance(result, Domain) and not result.is_value):
            return None
        body = result.expression
        captured = [variable for variable in body.free if variable not in variables]
        variables += captured
        key = body.shape, tuple(map(variables.index, body.free)), tuple(variable.sort for variable in variables)
        return symbolic(Call(known.setdefault(key, Definition(name, variables, body)), *arguments, *captured))

    @wraps(function)
    def mention(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        (given := parameters.bind(*arguments, **keywords)).apply_defaults()
        values = given.args
        is_named = len(values) == len(parameters.parameters) and all(map(_is_value, values))
        call = called(list(parameters.parameters), list(map(expression_of, values))) if is_named else None
        return function(*arguments, **keywords) if call is None else cast(Result, call)

    return mention


def _is_value(argument: object) -> bool:
    return isinstance(argument, Symbolic) and argument.is_value
