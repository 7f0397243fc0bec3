"""A search for mixed graphs that has all its statements as clauses. Lemmas are slower where statements may be wrong."""

from itertools import chain

from causalsat.engine.minisat import MinisatSearch
from causalsat.engine.search import Search
from causalsat.mixed.model import MixedGraph
from causalsat.mixed.space import GraphSpace
from causalsat_encodings.boolean.circuit import TRUE
from causalsat_encodings.mixed.connections import Connections
from causalsat_encodings.mixed.graphs import SeparationQuery


def search_by_clauses(space: GraphSpace) -> Search[MixedGraph]:
    """The space still tests each graph directly."""
    connections, faithful = Connections(space.circuit, space.edges), space.evidence.assumptions.faithfulness == "full"
    hidden_first = {
        intervened: sorted(range(space.size), key=lambda v: experiment.measured >> v & 1)
        for experiment, targets in zip(space.evidence.experiments, space.targets)
        for intervened in targets
    }
    statements = []
    for (question, independent), premises in space.stated.items():
        if faithful or not independent:
            intervened = question[0]
            connected = connections.connected(SeparationQuery(*question), hidden_first[intervened])
            true = -connected if independent else connected
            statements += [(-space.holds(p), -space.targets[p[0] or 0][intervened], true) for p in premises]
    return MinisatSearch(space, chain([(TRUE,)], connections.clauses, connections.axioms(), statements))
