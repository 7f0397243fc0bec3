"""The verbs on a discrete model, which is a witness. Only its graph is of use to them."""

from typing import NoReturn

from causalsat.api import families
from causalsat.core.errors import WrongKindError
from causalsat.effects.discrete import DiscreteModel


def refuse(model: DiscreteModel, /, *_: object, **__: object) -> NoReturn:
    raise WrongKindError(model.kind, "`identify` and `draw` take one, and `convert --no-numbers` gives its graph")


families.as_graph.register(refuse)
families.check.register(refuse)
families.compare.register(refuse)
