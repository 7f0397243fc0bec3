"""The direct check that a model fits a screen, with a choice of an intervention for each environment."""

from collections.abc import Sequence

from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.properties import Inspection
from causalsat.measurement.worlds import ConcreteWorld, Worlds
from causalsat_encodings.boolean.circuit import Tick
from causalsat_encodings.graphs.interventions import Intervention

Choice = Sequence[Intervention]


def explains(world: ConcreteWorld, environment: ExactEnvironment) -> bool:
    """The world must show its shifts if the environment does."""
    is_allowed = not (environment.control and world.intervention.targets)
    return is_allowed and world.graph == environment.graph and environment.shifted in (None, world.shifted)


def _is_complete(worlds: Worlds, evidence: CliqueFamilies) -> bool:
    """Whether no intervention, and each latent alone, explains some environment; visibly, if that is assumed."""
    model, assumptions = worlds.model, evidence.assumptions

    def is_seen(made: Intervention) -> bool:
        world = worlds.under(made, shifts=True)
        return any(explains(world, environment) for environment in evidence.environments) and (
            not assumptions.is_visible or Inspection(model, [world]).holds("visible_separations")
        )

    alone = [0, *(1 << h for h in range(len(model.latents)))]
    return all(any(map(is_seen, assumptions.screen.on(targets))) for targets in alone)


def fits_with(choice: Choice, model: MeasurementModel, evidence: CliqueFamilies, tick: Tick = lambda: None) -> bool:
    """Whether these interventions explain the environments, and the model meets the assumptions under them."""
    assumptions, worlds = evidence.assumptions, Worlds(model, tick)
    pairs = list(zip(choice, evidence.environments, strict=True))
    chosen = [worlds.under(made, shifts=environment.shifted is not None) for made, environment in pairs]
    seen, screen, properties = Inspection(model, chosen, tick), assumptions.screen, assumptions.properties
    if properties.get("maximal") and properties.get("visible_separations"):
        del properties["visible_separations"]  # it is part of being maximal
    return (
        model.observed == evidence.observed
        and all(model.rows)
        and len(model.latents) <= (assumptions.max_latents or len(model.latents))
        and all(made.targets.bit_count() <= screen.max_targets and made in screen.on(made.targets) for made in choice)
        and all(map(explains, chosen, evidence.environments))
        and (not assumptions.complete_targets or _is_complete(worlds, evidence))
        and all(seen.holds(name) == value for name, value in properties.items())
    )
