"""The formula of an identifiable effect, by the algorithm of Tian and Pearl (2002).

The c-factor Q[S] is the distribution of S when all else is held. Q[A] is a marginal of Q[T] if A is ancestral in T, and
Q[T] is a product of conditionals of Q[A] if T is a district of A. These two steps peel each district of the outcomes'
causes out of the data.
"""

from collections.abc import Iterator, Sequence

from causalsat.effects.adjustment import adjustment_formula, minimal_adjustment_set
from causalsat.effects.formulas import ONE, Formula, Probability, probability, product, ratio, terms_in
from causalsat.effects.graphs import ancestors, descendants, district, districts
from causalsat.effects.hedges import causes, exchanged, hull
from causalsat.effects.simplifying import Simplifier
from causalsat.effects.steps import Adjustment, Separation, no_arrow, no_confounding
from causalsat.mixed.evidence import Experiment
from causalsat.mixed.projection import projected
from causalsat_encodings.boolean.bitsets import first, image
from causalsat_encodings.boolean.circuit import memoized
from causalsat_encodings.mixed.graphs import Adjacency


class Derivation(Simplifier):
    """Formulas in one graph. A frame is a set of nodes; the derivation works in the projection on it."""

    @property
    def _nodes(self) -> int:
        return first(len(self.graph.parents))

    @memoized
    def _on(self, frame: int) -> Adjacency:
        return projected(self.graph, self._nodes & ~frame) if self._nodes & ~frame else self.graph

    def _ancestral(self, frame: int, nodes: int, within: int) -> int:
        if (found := self._above(nodes) & frame) & ~within:
            found = ancestors(self._on(frame), nodes, within)
        self.steps.append(no_arrow(within & ~found, found, frame))
        return found

    def _runs(self, frame: int, part: int, whole: int) -> Iterator[tuple[int, int]]:
        """A district of the whole, as few runs of a topological order, each with all that comes before it."""
        self.steps.append(no_confounding(part, whole & ~part, frame))
        graph, later = self._on(frame), whole
        while part & later:
            start = descendants(graph, part & later, later)
            later = descendants(graph, start & ~part, start)
            self.steps += (no_arrow(rest, whole & ~rest, frame) for rest in (start, later))
            yield start & ~later, whole & ~start

    def _peeled(self, frame: int, nodes: int, experiment: Experiment) -> Formula:
        """Q of a set that is its own hull in the graph that the experiment leaves."""
        graph, above = self._on(frame), self._ancestral(frame, nodes, frame & ~experiment.intervened)
        runs = self._runs(frame, part := district(graph, nodes, above), above)
        factor = product(*(self.chain(Probability(run, before, experiment.intervened)) for run, before in runs))
        while part != nodes:
            above = self._ancestral(frame, nodes, part)
            whole = self.summed(part & ~above, factor)
            factor, part = ONE, district(graph, nodes, above)
            for run, before in self._runs(frame, part, above):
                earlier = self.summed(above & ~before, whole) if before else ONE
                factor = product(factor, ratio(self.summed(above & ~before & ~run, whole), earlier))
        return factor

    def _c_factor(self, nodes: int, experiments: Sequence[Experiment], frame: int) -> Formula | None:
        """Q of a district, from the first experiment that shows it and its parents, and in which it has no hedge."""
        for experiment in experiments:
            held, shown = experiment.intervened, experiment.measured & frame
            is_shown = not nodes & ~experiment.observed and not image(self._on(frame | held).parents, nodes) & ~shown
            if is_shown and hull(self._on(shown | held), nodes, ~held) == nodes:
                self.steps.append(no_arrow(~shown, nodes, frame | held))
                return self._peeled(shown | held, nodes, experiment)
        return None

    def by_districts(self, effect: Probability, experiments: Sequence[Experiment], frame: int) -> Formula | None:
        graph, factors = self._on(frame), []
        on, given, do = moved = exchanged(graph, effect)
        if cut := do & ~effect.do:
            self.steps.append(Separation(on, cut, effect.do | given, effect.do, cut))
        above = causes(graph, moved)
        self.steps.append(no_arrow(~above & ~do, above, frame))
        for part in districts(graph, above):
            self.steps.append(no_confounding(part, above & ~part, frame))
            if (factor := self._c_factor(part, experiments, frame)) is None:
                return None
            factors.append(factor)
        joint = self.summed(above & ~on & ~given, product(*factors))
        return self.condensed(ratio(joint, self.summed(on, joint)) if given else joint)

    def by_inspection(self, effect: Probability, observed: int) -> Formula | None:
        """The formula from passive data on these variables, if the intervention changes nothing, or by adjustment."""
        on, given, do = effect
        if not descendants(self.graph, do) & (on | given) and not (on | given) & ~observed:
            self.steps.append(Separation(do, on | given, 0, do))
            return probability(on, given)
        if effect.free & ~observed or (nodes := minimal_adjustment_set(self.graph, effect, observed)) is None:
            return None
        self.steps.append(Adjustment(effect, nodes))
        return adjustment_formula(effect, nodes)

    def formula(self, effect: Probability, experiments: Sequence[Experiment]) -> Formula | None:
        """A short formula for the effect. None if none was found; if nothing is hidden, there is none."""
        for passive in experiments:
            if not passive.intervened and (found := self.by_inspection(effect, passive.observed)) is not None:
                return found
        frames = [self._nodes]
        if len(experiments) > 1 or experiments[0].measured != self._nodes:
            frames += [effect.free, *(experiment.measured | effect.free for experiment in experiments)]
        formulas = (self.by_districts(effect, experiments, frame) for frame in dict.fromkeys(frames))
        return min((found for found in formulas if found is not None), key=terms_in, default=None)
