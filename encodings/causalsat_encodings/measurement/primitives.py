"""The primitive words about measurement models."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import permutations, product
from operator import attrgetter
from typing import ClassVar

from causalsat_encodings.boolean.bitsets import members
from causalsat_encodings.boolean.circuit import Circuit, Supply, constant
from causalsat_encodings.boolean.relations import Pair, Table, certain, table
from causalsat_encodings.graphs.interventions import SINGLE_HARD, SOFT, Intervention
from causalsat_encodings.graphs.records import Graph, GraphCircuit
from causalsat_encodings.graphs.separation import DSeparated
from causalsat_encodings.logic.evaluation import Evaluation
from causalsat_encodings.logic.expressions import Constant, Primitive
from causalsat_encodings.logic.grounding import Bindings, Ground, Grounder, Guess, Unbounded
from causalsat_encodings.logic.printing import Names, Text
from causalsat_encodings.logic.relations import Closure, Image, Nodes, Pairs, Transpose
from causalsat_encodings.logic.sets import Subsets
from causalsat_encodings.logic.sorts import (
    COLLECTION,
    DAG,
    MODEL,
    NODE,
    NODES,
    OBSERVED,
    VARIABLES,
    ClaimError,
    Sort,
    set_of,
    world_of,
)
from causalsat_encodings.measurement.circuit import EnvironmentCircuit, Model, ModelCircuit, ModelWorld, Regime

ENVIRONMENT = world_of(MODEL)


class Numbered(Constant):
    """The observed variable X1, X2, ... at a position. It means something only where there are that many."""

    name, sees_twins = "observed variable", "it calls observed variables by number"

    @classmethod
    def of(cls, argument: object) -> Numbered:
        if type(argument) is not int or argument < 0:
            raise ClaimError(f"{argument!r} is not the position of a variable")
        return cls(OBSERVED, argument)

    def compile(self, grounder: Grounder, polarity: int) -> Ground:
        return lambda _: self.argument

    def evaluate(self, evaluation: Evaluation, bindings: Bindings) -> int:
        return int(self.argument)

    def text(self, names: Names) -> Text:
        return Text(f"X{int(self.argument) + 1}")


class Blind(Primitive):
    """A word that gives twins the same answer."""

    sees_twins: ClassVar[str | None] = None


class Observed(Blind):
    name, takes, gives, template = "observed", (MODEL,), VARIABLES, "{0}.observed"
    meaning = attrgetter("observed")

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> Table[int]:
        return model.observed()


class Children(Blind):
    name, takes, gives, template = "children", (MODEL, NODES), VARIABLES, "{0}.children({1})"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit, latents: Table[int]) -> Table[int]:
        measures = table(
            ((h, x), edge) for h in latents if h in model.graph.nodes for x, edge in model.children(h).items()
        )
        return Image.encode(circuit, measures, latents)

    @staticmethod
    def meaning(model: Model, latents: Nodes) -> Nodes:
        return Image.meaning(model.measures, latents)


class Causes(Blind):
    name, takes, gives, template = "causes", (MODEL, OBSERVED), NODES, "{0}.causes({1})"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit, x: int) -> Table[int]:
        return model.causes(x)

    @staticmethod
    def meaning(model: Model, x: int) -> Nodes:
        return frozenset(h for h, child in model.measures if child == x)


class Unintervened(Blind):
    name, takes, gives, template = "unintervened", (MODEL,), ENVIRONMENT, "{0}.observational"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> EnvironmentCircuit:
        return model.under(Regime(shifts=model.screen.shifts))

    @staticmethod
    def meaning(model: Model) -> ModelWorld:
        return ModelWorld(model, frozenset(), frozenset(), model.screen.shifts)


class Intervened(Blind):
    name, takes, gives, template = "intervened", (MODEL, NODE), ENVIRONMENT, "{0}.do({1})"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit, h: int) -> EnvironmentCircuit:
        return model.under(Regime(Intervention(1 << h), model.screen.shifts))

    @staticmethod
    def meaning(model: Model, h: int) -> ModelWorld:
        return ModelWorld(model, frozenset([h]), frozenset([h]), model.screen.shifts)


class IntervenedOn(Blind):
    """The model under an intervention with some targets, which cuts off the second set of latents."""

    name, takes, gives = "intervened on", (MODEL, NODES, NODES), ENVIRONMENT
    template = "{0}.shift({1}).do({2})"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit, targets: Table[int], cut: Table[int]) -> EnvironmentCircuit:
        return EnvironmentCircuit(model, targets, cut, model.screen.shifts)

    @staticmethod
    def meaning(model: Model, targets: Nodes, cut: Nodes) -> ModelWorld:
        return ModelWorld(model, targets, cut, model.screen.shifts)


class Environments(Blind):
    name, takes, gives, template = "environments", (MODEL,), set_of(ENVIRONMENT), "{0}.worlds"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> Table[EnvironmentCircuit]:
        return table((model.under(regime), made) for regime, made in model.worlds.items())

    @staticmethod
    def meaning(model: Model) -> Sequence[ModelWorld]:
        latents, screen = sorted(model.graph.nodes), model.screen

        def among(places: int) -> Nodes:
            return frozenset(latents[k] for k in members(places))

        every = screen.interventions(len(latents))
        return [ModelWorld(model, among(made.targets), among(made.cut), screen.shifts) for made in every]


class IsClassic(Blind):
    """The screen is that of Jiang and Aragam: hard interventions on single latents, with no shifts seen."""

    name, takes, template, is_cheap = "is classic", (MODEL,), "the screen of {0} is the paper's", True

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> int:
        return constant(model.screen == SINGLE_HARD)

    @staticmethod
    def meaning(model: Model) -> bool:
        return model.screen == SINGLE_HARD


class CutsEachLatent(Blind):
    """Each latent is the only target of a hard intervention among the worlds."""

    name, takes, template = "cuts each latent", (MODEL,), "{0}.cuts_each_latent"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> int:
        return model.cuts_each_latent

    @staticmethod
    def meaning(model: Model) -> bool:
        return model.screen.kind != SOFT


class CutOff(Blind):
    name, takes, gives, template, is_cheap = "cut off", (ENVIRONMENT,), NODES, "{0}.cut", True
    meaning = attrgetter("cut")

    @staticmethod
    def encode(circuit: Circuit, world: EnvironmentCircuit) -> Table[int]:
        return world.cut


class ShowsShifts(Blind):
    name, takes, template, is_cheap = "shows shifts", (ENVIRONMENT,), "{0}.shows_shifts", True
    meaning = attrgetter("shows_shifts")

    @staticmethod
    def encode(circuit: Circuit, world: EnvironmentCircuit) -> int:
        return constant(world.shows_shifts)


class Moved(Blind):
    name, takes, gives, template = "moved", (ENVIRONMENT,), NODES, "{0}.moved"

    @staticmethod
    def encode(circuit: Circuit, world: EnvironmentCircuit) -> Table[int]:
        return world.moved

    @staticmethod
    def meaning(world: ModelWorld) -> Nodes:
        graph = world.base.graph
        return graph.nodes & world.targets | Image.meaning(Closure.meaning(graph.edges), world.targets)


class Shifted(Blind):
    name, takes, gives, template = "shifted", (ENVIRONMENT,), VARIABLES, "{0}.shifted"

    @staticmethod
    def encode(circuit: Circuit, world: EnvironmentCircuit) -> Table[int]:
        return world.shifted

    @staticmethod
    def meaning(world: ModelWorld) -> Nodes:
        return Children.meaning(world.base, Moved.meaning(world))


class TransitiveClosure(Blind):
    name, takes, gives, template = "transitive closure", (MODEL,), MODEL, "{0}.transitive_closure"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> ModelCircuit:
        return model.transitive_closure

    @staticmethod
    def meaning(model: Model) -> Model:
        paths = Closure.meaning(model.graph.edges)
        inherited = {(g, x) for g, h in paths for parent, x in model.measures if parent == h}
        return model._replace(graph=Graph(model.graph.nodes, paths), measures=model.measures | inherited)


class LatentGraph(Blind):
    name, takes, gives, template = "latent graph", (ENVIRONMENT,), DAG, "{0}"

    @staticmethod
    def encode(circuit: Circuit, world: EnvironmentCircuit) -> GraphCircuit:
        return world.graph

    @staticmethod
    def meaning(world: ModelWorld) -> Graph:
        graph = world.base.graph
        return Graph(graph.nodes, frozenset((u, v) for u, v in graph.edges if v not in world.cut))


@lru_cache(1000)
def _latents_above(world: ModelWorld, x: int) -> Nodes:
    causes = Causes.meaning(world.base, x)
    return causes | Image.meaning(Transpose.meaning(Closure.meaning(LatentGraph.meaning(world).edges)), causes)


class Dependent(Blind):
    """The observed variables have a latent above them both."""

    name, takes, template = "dependent", (ENVIRONMENT, OBSERVED, OBSERVED), "{0}.dependent({1}, {2})"
    is_cheap = True

    @staticmethod
    def encode(circuit: Circuit, world: EnvironmentCircuit, x: int, y: int) -> int:
        return world.dependent(x, y)

    @staticmethod
    def meaning(world: ModelWorld, x: int, y: int) -> bool:
        return not _latents_above(world, x).isdisjoint(_latents_above(world, y))


class IndependentGiven(Primitive):
    """The observed variables are d-separated in the whole graph."""

    name, takes = "independent", (ENVIRONMENT, OBSERVED, OBSERVED, VARIABLES)
    template, sees_twins = "{0}.independent_given({1}, {2}, {3})", "it uses arbitrary sets of observed variables"

    @staticmethod
    def encode(circuit: Circuit, world: EnvironmentCircuit, x: int, y: int, given: Table[int]) -> int:
        return DSeparated.encode(circuit, world.whole, certain([~x]), certain([~y]), world.as_nodes(given))

    @staticmethod
    def meaning(world: ModelWorld, x: int, y: int, given: Nodes) -> bool:
        model, (nodes, edges, _) = world.base, LatentGraph.meaning(world)
        whole = Graph(nodes | {~z for z in model.observed}, edges | {(h, ~z) for h, z in model.measures})
        return DSeparated.meaning(whole, frozenset([~x]), frozenset([~y]), frozenset(~z for z in given))


class Blocks(Blind):
    """The sets of observed variables that never part twins."""

    name, takes, gives, template = "blocks", (MODEL,), set_of(VARIABLES), "{0}.blocks"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> Guess:
        return Guess(model.any_block)

    @staticmethod
    def meaning(model: Model) -> Iterator[Nodes]:
        causes = {x: Causes.meaning(model, x) for x in model.observed}
        first = {x: min(y for y in causes if causes[y] == latents) for x, latents in causes.items()}
        return (frozenset(x for x in first if first[x] in some) for some in Subsets.meaning(frozenset(first.values())))


class Collections(Blind):
    """Every choice of one block for each latent, as the pairs (h, x) with x in the block of h."""

    name, takes, gives, template = "collections", (MODEL,), set_of(COLLECTION), "{0}.collections"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> Guess:
        def make(supply: Supply) -> tuple[Table[Pair], int]:
            blocks = {h: model.any_block(partial(supply, h), there) for h, there in model.graph.nodes.items()}
            pairs = table(((h, x), there) for h, (block, _) in blocks.items() for x, there in block.items())
            return pairs, circuit.all(is_block for _, is_block in blocks.values())

        return Guess(make)

    @staticmethod
    def meaning(model: Model) -> Iterator[Pairs]:
        latents = sorted(model.graph.nodes)
        for choice in product(Blocks.meaning(model), repeat=len(latents)):
            yield frozenset((h, x) for h, block in zip(latents, choice) for x in block)


class MemberOf(Blind):
    name, takes, gives, template = "member", (COLLECTION, NODES), VARIABLES, "{0}.member({1})"
    encode, meaning = staticmethod(Image.encode), staticmethod(Image.meaning)


class Renamings(Blind):
    """The second model's latent graph on the first's latents, in each way to pair off those with the same children."""

    name, takes, gives, template = "renamings", (MODEL, MODEL), set_of(DAG), "{0}.renamings({1})"

    def sort_of(self, found: Sequence[Sort]) -> Sort:
        return super().sort_of([*found[:1], *(sort.owned_by(None) for sort in found[1:])])

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit, other: ModelCircuit) -> Table[GraphCircuit]:
        return model.renamings(other)

    @staticmethod
    def meaning(model: Model, other: Model) -> Iterator[Graph]:
        latents = model.graph.nodes
        for order in permutations(sorted(other.graph.nodes)) if len(other.graph.nodes) == len(latents) else ():
            new = dict(zip(order, sorted(latents)))
            if {(new[h], x) for h, x in other.measures} == model.measures:
                yield Graph(latents, frozenset((new[u], new[v]) for u, v in other.graph.edges))


class Rivals(Blind):
    """Models on the same observed variables, up to the names of their latents.

    Directly, only those with the same evidence are listed, which is all that a formula asks of them. That takes
    a search, so the meaning comes with the evaluation's checks.
    """

    takes, gives = (MODEL,), set_of(MODEL)

    @staticmethod
    def meaning(model: Model, *_: object) -> Iterator[Model]:
        raise ClaimError("rivals cannot be listed here")


class BoundedRivals(Rivals):
    """Those with as many latents as the scope allows."""

    name, template = "bounded rivals", "the rivals of {0}"
    sees_twins = "its rivals need not be maximal, and may give different parents to variables that share theirs"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> Guess:
        return Guess(lambda supply: model.any_rival(supply, model.rival_bound))


def _keeping_twins(model: ModelCircuit, latents: int) -> Guess:
    def make(supply: Supply) -> tuple[ModelCircuit, int]:
        rival, is_model = model.any_rival(supply, latents)
        return rival, model.circuit.all([is_model, *map(model.keeps_twins, rival.rows)])

    return Guess(make)


class SmallRivals(Rivals):
    """Those with no more latents, which treat the model's twins alike."""

    name, template = "small rivals", "the rivals of {0} with no more latents"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> Guess:
        return _keeping_twins(model, len(model.rows))


class TwinKeepingRivals(Rivals):
    """Those with as many latents as the scope allows, which treat the model's twins alike."""

    name, template = "twin-keeping rivals", "the rivals of {0} that keep its twins"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> Guess:
        return _keeping_twins(model, model.rival_bound)


class LargeRivals(Rivals):
    """The maximal ones with more latents."""

    name, template = "large rivals", "the rivals of {0} with more latents"

    @staticmethod
    def encode(circuit: Circuit, model: ModelCircuit) -> Guess:
        if model.screen != SINGLE_HARD:
            raise ClaimError("under this screen, rivals with any number of latents cannot be listed")
        return Unbounded()
