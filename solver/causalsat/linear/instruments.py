"""Regressions and conditional instruments: an effect as a ratio of two partial covariances.

The graph proposes a formula, and it is kept only if it gives the effect in the generic model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import nmod_mat

from causalsat.engine.budget import Budget
from causalsat.linear.generic import PRIME, GenericModel, at_work, between
from causalsat.mixed.evidence import Experiment
from causalsat_encodings.boolean.bitsets import image, members, reachable
from causalsat_encodings.mixed.graphs import Adjacency


@dataclass(frozen=True)
class Instrument:
    """In this experiment, the effect of x on y is cov(z, y | given) / cov(z, x | given). In a regression, z is x."""

    experiment: Experiment
    x: int
    y: int
    z: int
    given: int

    def gives(self, effect: int, model: GenericModel) -> bool:
        """Whether the ratio is defined in the model, and has this value."""
        moments, given = model.under(self.experiment), list(members(self.given))
        above, below = (
            int(nmod_mat([[moments.covariance(u, v) for v in (*given, end)] for u in (*given, self.z)], PRIME).det())
            for end in (self.y, self.x)
        )
        return below != 0 and above == effect * below % PRIME


def _cut(graph: Adjacency, working: int, x: int, targets: int) -> Adjacency:
    """The graph with arrowheads only at the working nodes, and without the edges from x to the targets."""
    kept = [working >> v & 1 for v in range(len(graph.parents))]
    return Adjacency(
        tuple(row & working & ~(targets * (u == x)) for u, row in enumerate(graph.children)),
        tuple(kept[v] * row & ~((targets >> v & 1) << x) for v, row in enumerate(graph.parents)),
        tuple(kept[v] * row & working for v, row in enumerate(graph.spouses)),
    )


def _nearest_separator(graph: Adjacency, y: int, z: int, allowed: int) -> int | None:
    """The minimal set of allowed nodes nearest to y that d-separates it from z, if any set of them does."""
    ancestors = reachable(graph.parents, 1 << y | 1 << z)

    def reached_from(start: int, blocking: int) -> int:
        """What paths in the moral graph of the ancestors reach, which may end at a blocking node but not pass it."""
        reached = new = 1 << start
        while new:
            colliders = reachable(graph.spouses, new | image(graph.children, new) & ancestors, ~ancestors)
            new = (colliders | image(graph.parents, colliders)) & ~reached
            reached |= new
            new &= ~blocking
        return reached

    near = reached_from(y, allowed)
    return None if near >> z & 1 else reached_from(z, near & allowed) & near & allowed


def find_instrument(
    graph: Adjacency,
    model: GenericModel,
    experiments: Sequence[Experiment],
    effect: tuple[int, int, int],
    candidates: int,
    budget: Budget,
) -> Instrument | None:
    """An instrument among the candidates for the effect of x on y with some nodes held. The nearest to x come first."""
    x, y, held = effect
    for experiment in experiments:
        working = at_work(graph, experiment)
        if not (experiment.measured >> x & experiment.observed >> y & 1):
            continue
        mediators = between(graph, x, y, held)
        cut = _cut(graph, working, x, mediators)
        allowed = experiment.measured & ~reachable(cut.children, mediators, held | 1 << x)
        near = 1 << x | cut.parents[x] | cut.spouses[x]
        for z in sorted(members(candidates & allowed), key=lambda z: not near >> z & 1):
            budget.check()
            if (given := _nearest_separator(cut, y, z, allowed & ~(1 << x | 1 << z))) is not None:
                found = Instrument(experiment, x, y, z, given)
                if found.gives(model.effect(x, y, held), model):
                    return found
    return None
