"""Packages that the default install leaves out."""

from importlib import import_module
from typing import Any

from causalsat.values.errors import InputError

_REQUIREMENTS = {"pygraphviz": "pygraphviz>=2", "distributed": "dask[distributed]"}


def extra(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        command = f'pip install "{_REQUIREMENTS[module]}"'
        raise InputError(
            f"{purpose} needs {module}, from the extra causalsat[all]. Install it with: {command}"
        ) from None
