"""What would prove a latent that only some models have. No intervention can be aimed at it, but one may hit it."""

from dataclasses import dataclass, replace

from causalsat.core.names import Names
from causalsat.engine.search import Search
from causalsat.measurement.diagnosis import EFFORT, PER_CHECK
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.inquiry import Feature, Inquiry
from causalsat.measurement.screens import space_for
from causalsat.measurement.worlds import Worlds
from causalsat_encodings.graphs.interventions import HARD, NO_INTERVENTION, Intervention

PER_PAIR = 100  # the effort of encoding an edge between two possible latents


@dataclass(frozen=True)
class Lead:
    """With this further environment, every model that fits has the latent. In it, the `lost` pairs are independent.

    It is what one model predicts of an intervention of this `kind` on the latent.
    """

    latent: Feature
    kind: str
    environment: ExactEnvironment
    lost: tuple[Names, ...]


def _is_settled(evidence: CliqueFamilies, row: int, inquiry: Inquiry) -> bool:
    with inquiry.budget.effort(EFFORT // 4, PER_CHECK):
        inquiry.budget.spend(PER_PAIR * len(inquiry.space.possible_latents) ** 2)
        search = Search(space := space_for(evidence, inquiry.budget))
        return row in space.possible_latents and any(search.classes()) and not search.find(-space.has_latent(row))
    return False


def lead_to(row: int, kind: str, inquiry: Inquiry) -> Lead | None:
    """The latent must be open, and the assumptions must allow this kind and make latents closed subsets."""
    evidence, (model, _) = inquiry.evidence, inquiry.status((row,))[1]
    worlds, observed = Worlds(model), evidence.observed
    world = worlds.under(Intervention(1 << model.rows.index(row), kind == HARD), shifts=True)
    environment = ExactEnvironment(observed, world.graph, shifted=world.shifted)
    assumptions = evidence.assumptions.updated(evidence.assumptions.in_force())
    if not _is_settled(CliqueFamilies.of([*evidence.environments, environment], assumptions), row, inquiry):
        return None
    lost = tuple(a & ~b for a, b in zip(worlds.under(NO_INTERVENTION).graph, world.graph))
    return Lead(inquiry.feature((row,)), kind, environment, tuple(replace(environment, graph=lost).edges))
