"""The decorator of every verb. It checks the arguments and the time limit, and keeps outputs from replacing inputs."""

from collections.abc import Callable
from functools import wraps

from causalsat.api.arguments import checked_argument, type_checked
from causalsat.core.errors import InputError
from causalsat.engine.deadline import time_limit
from causalsat.formats.reservations import reservations

MAX_NUMBER = 10**15


def verb[**Parameters, Answer](function: Callable[Parameters, Answer]) -> Callable[Parameters, Answer]:
    checked = type_checked(function)

    @wraps(function)
    def guarded(*arguments: Parameters.args, **options: Parameters.kwargs) -> Answer:
        for name, value in options.items():
            if name != "seed" and isinstance(value, int) and value > MAX_NUMBER:
                what = "the number to list, unless it is 'all'," if name == "limit" else f"`{name}`"
                raise InputError(f"{what} may be at most {MAX_NUMBER:,}")
        timeout = checked_argument(function, "timeout", options.get("timeout"))
        try:
            with reservations(), time_limit(timeout):
                return checked(*arguments, **options)
        except OverflowError as error:
            if "float" not in str(error):
                raise
            raise InputError("a number is too large for floating point, which ends at 1e308; rescale it") from error

    return guarded
