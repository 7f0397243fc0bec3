"""The interventions of a screen, if there are few enough to go through."""

from itertools import islice

from causalsat.core.errors import InputError
from causalsat_encodings.graphs.interventions import Intervention, Screen

MAX_INTERVENTIONS = 10_000


def interventions_of(screen: Screen, nodes: int) -> list[Intervention]:
    found = list(islice(screen.interventions(nodes), MAX_INTERVENTIONS + 1))
    if len(found) > MAX_INTERVENTIONS:
        raise InputError(
            f"up to {screen.max_targets} targets among {nodes:,} make more than the limit of "
            f"{MAX_INTERVENTIONS:,} interventions"
        )
    return found
