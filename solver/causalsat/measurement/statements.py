"""The single statements that clique families make, and the bounded search in which each can be left out.

A dependence's label is (environment, x, y), a shift's is (environment, x), and an assumption's is its name.
"""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from causalsat.core.independence import Independence
from causalsat.engine.budget import Budget
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.screens import BoundedScreenModels
from causalsat.measurement.spaces import BASE, BoundedModels, FitSpace

Label = tuple[int, ...]


class Shift(NamedTuple):
    x: str
    shifted: bool


Statement = tuple[ExactEnvironment, Independence | Shift]


def statements_in(labels: Collection[Hashable], evidence: CliqueFamilies) -> tuple[Statement, ...]:
    def statement(e: int, x: int, y: int | None = None) -> Statement:
        environment, observed = evidence.environments[e], evidence.observed
        if y is None:
            return environment, Shift(observed[x], bool((environment.shifted or 0) >> x & 1))
        return environment, Independence(observed[x], observed[y], (), not environment.graph[x] >> y & 1)

    return tuple(statement(*label) for label in sorted(label for label in labels if isinstance(label, tuple)))


def assumptions_in(labels: Collection[Hashable], evidence: CliqueFamilies) -> dict[str, bool]:
    return {name: bool(value) for name, value in evidence.assumptions.in_force().items() if name in labels}


def bounded_space(evidence: CliqueFamilies, budget: Budget, latents: int) -> FitSpace:
    return (BoundedScreenModels if evidence.assumptions.rest_on_a_choice else BoundedModels)(evidence, budget, latents)


def droppable(space: FitSpace) -> list[Hashable]:
    """The labels that a conflict may do without, assumptions first. Visible separations stay if they are assumed."""
    assumptions = space.evidence.assumptions
    fixed = {BASE, *(("visible_separations",) if assumptions.properties.get("visible_separations") else ())}
    return sorted((label for label in space.constraints if label not in fixed), key=lambda own: isinstance(own, tuple))
