"""All measurement models with given numbers of latents, as circuits that share their observed variables."""

from collections.abc import Callable, Sequence
from itertools import product

from causalsat_encodings.boolean.circuit import Circuit, constant
from causalsat_encodings.boolean.relations import ascending, certain
from causalsat_encodings.graphs.domains import Dags, interchangeable, some_prefix
from causalsat_encodings.graphs.interventions import Screen
from causalsat_encodings.measurement.circuit import ModelCircuit

Rows = Sequence[Sequence[int]]


def _models(
    circuit: Circuit, exists: Sequence[int], rows: Sequence[Rows], rival_bound: int, screen: Screen
) -> tuple[list[ModelCircuit], int]:
    """No claim can pair off the latents of two models except by their children, so each is ordered by itself."""
    graphs = [Dags.unlabelled(circuit, circuit.input, certain(range(len(own)))) for own in rows]
    models = [ModelCircuit(graph, exists, own, None, rival_bound, screen) for (graph, _), own in zip(graphs, rows)]
    return models, circuit.all([*(is_ordered for _, is_ordered in graphs), *(model.well_formed() for model in models)])


def _no_swap_improves(models: Sequence[ModelCircuit], compared: Callable[[int, int], Rows]) -> int:
    """Where swapping latents h and h + 1 of model i leaves its graph as it is, the two rows `compared(i, h)` ascend.

    Each caller compares in one fixed lexicographic order of all its literals, the same that it sorts anything else by.
    So of the models that differ only in names, the best in that order meets every such condition at once.
    """
    circuit = models[0].circuit
    return circuit.all(
        circuit.implies(interchangeable(model.graph, h, h + 1), ascending(circuit, compared(i, h)))
        for i, model in enumerate(models)
        for h in range(len(model.rows) - 1)
    )


def by_parent_sets(
    circuit: Circuit, latents: Sequence[int], rival_bound: int, screen: Screen
) -> tuple[list[ModelCircuit], int]:
    """The models without twins: one literal says whether some variable has exactly these parents in each model.

    For a formula that is blind to twins, they stand for the models with any number of observed variables.
    """
    kinds = list(product(*(range(1, 1 << size) for size in latents)))
    rows = [[[constant(kind[i] >> h & 1) for kind in kinds] for h in range(size)] for i, size in enumerate(latents)]
    exists = {kind: circuit.input() for kind in kinds}
    models, well_formed = _models(circuit, list(exists.values()), rows, rival_bound, screen)

    def before_and_after(i: int, h: int) -> list[list[int]]:
        swap = 3 << h
        moved = [kind for kind in reversed(kinds) if kind[i] & swap == 1 << h]
        return [
            [exists[kind] for kind in moved],
            [exists[(*kind[:i], kind[i] ^ swap, *kind[i + 1 :])] for kind in moved],
        ]

    return models, circuit.both(well_formed, _no_swap_improves(models, before_and_after))


def by_columns(
    circuit: Circuit,
    latents: Sequence[int],
    rival_bound: int,
    screen: Screen,
    observed: int,
    *,
    unnamed: bool,
    twins: bool,
) -> tuple[list[ModelCircuit], int]:
    """The models with at most so many observed variables, sorted by their parents unless a formula numbers them."""
    exists = list(some_prefix(circuit, circuit.input, observed).values())
    rows = [[[circuit.both(there, circuit.input()) for there in exists] for _ in range(size)] for size in latents]
    models, well_formed = _models(circuit, exists, rows, rival_bound, screen)
    columns = list(zip(*(row for own in rows for row in own)))
    sorted_rows = _no_swap_improves(models, lambda i, h: [rows[i][h][::-1], rows[i][h + 1][::-1]])
    sorted_columns = (
        circuit.implies(exists[x], ascending(circuit, [columns[x], columns[x - 1]], strictly=not twins))
        for x in range(1, observed if unnamed else 0)
    )
    return models, circuit.all([well_formed, sorted_rows, *sorted_columns])
