"""The formulas of the named properties against their direct checks, under any interventions."""

import random
from itertools import combinations

import pytest

from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.properties import Inspection, maximal_completion
from causalsat.measurement.worlds import Worlds
from causalsat_encodings.boolean.circuit import TRUE, Assignment, Circuit, constant
from causalsat_encodings.boolean.relations import certain
from causalsat_encodings.graphs.interventions import Intervention
from causalsat_encodings.graphs.records import GraphCircuit
from causalsat_encodings.logic.binders import new_variable
from causalsat_encodings.logic.grounding import EXACT, Grounder
from causalsat_encodings.logic.sorts import MODEL
from causalsat_encodings.measurement.circuit import ModelCircuit, Regime
from causalsat_encodings.measurement.definitions import PROPERTIES
from causalsat_encodings.measurement.language import SymbolicModel


def inspections(rng):
    """A model under a few regimes, and a maximal one around it."""
    latents, observed = rng.randint(2, 4), rng.randint(2, 6)
    columns = [rng.choice([1 << rng.randrange(latents), rng.randrange(1, 1 << latents)]) for _ in range(observed)]
    children = {f"H{h}": [f"X{x}" for x in range(observed) if columns[x] >> h & 1] or ["X0"] for h in range(latents)}
    model = MeasurementModel(children, [edge for edge in combinations(children, 2) if rng.random() < 0.5])
    made = [Intervention(rng.randrange(1 << latents), rng.random() < 0.6) for _ in range(rng.randint(1, 4))]
    made += [Intervention(1 << h) for h in range(latents)] * (rng.random() < 0.2)
    regimes = [Regime(one, rng.random() < 0.6) for one in made]
    seen = Inspection(model, [Worlds(model).under(one, shifts=shifts) for one, shifts in regimes])
    yield regimes, seen
    if completed := maximal_completion(seen):
        yield regimes, seen.of(completed)


@pytest.mark.parametrize("name", ["visible_separations", "maximal"])
def test_a_property_is_about_the_worlds_that_were_made(name):
    rng, m, truths = random.Random(name), new_variable("m", MODEL), []
    formula = PROPERTIES[name](SymbolicModel(m)).expression
    for regimes, seen in (case for _ in range(250) for case in inspections(rng)):
        model, circuit = seen.model, Circuit()
        edges = certain((model.graph.index[u], model.graph.index[v]) for u, v in model.latent_edges)
        rows = [[constant(row >> x & 1) for x in range(len(model.observed))] for row in model.rows]
        unmade = {Regime(Intervention(1 << h), True): circuit.input() for h in range(len(rows))}
        worlds = unmade | {regime: -circuit.input() for regime in regimes}
        value = ModelCircuit(
            GraphCircuit(circuit, certain(range(len(rows))), edges), [TRUE] * len(rows[0]), rows, worlds
        )
        truths.append(Assignment(circuit, [])[formula.literal(Grounder(circuit), {m: value}, EXACT)])
        assert truths[-1] == seen.holds(name), (model, regimes)
    assert 50 < sum(truths) < len(truths) - 20
