"""The documents `measurement-model` and `clique-families`."""

from collections.abc import Collection
from typing import Any

from causalsat.formats.entry import Entry, items_of, keyword
from causalsat.measurement.assumptions import NAMES, Assumptions, Setting
from causalsat.measurement.evidence import CliqueFamilies, Environment
from causalsat.measurement.model import MeasurementModel, require_few_observed
from causalsat.values.names import in_natural_order, lists
from causalsat_encodings.measurement.graphs import graph_of


def read_model(document: Entry) -> MeasurementModel:
    fields = document.fields("kind", "children", optional=["latent_edges"])
    children = {latent: own.names("child") for latent, own in fields["children"].by_name().items()}
    with fields["children"].blamed():
        model = MeasurementModel(children)
    if "latent_edges" not in fields:
        return model
    with fields["latent_edges"].blamed():
        return MeasurementModel(children, [edge.pair(children, "latent") for edge in fields["latent_edges"].items()])


def write_model(model: MeasurementModel) -> dict[str, Any]:
    return {
        "kind": "measurement-model",
        "latent_edges": list(map(list, model.latent_edges)),
        "children": {latent: list(own) for latent, own in model.children.items()},
    }


def read_setting(entry: Entry) -> Setting:
    is_any = isinstance(entry.value, str) and keyword(entry.value) == "any"
    return "any" if is_any else entry.truth("true, false or any")


def read_assumptions(fields: dict[str, Entry]) -> Assumptions:
    stated = fields["assume"].fields(optional=NAMES) if "assume" in fields else {}
    bound = fields["max_latents"].whole(1) if "max_latents" in fields else None
    return Assumptions({name: read_setting(entry) for name, entry in stated.items()}, bound)


def _read_cliques(fields: dict[str, Entry], environment: Entry, known: Collection[str] | None) -> list[Collection[str]]:
    if "cliques" not in fields and "edges" not in fields:
        raise environment.error("an environment needs `cliques` or `edges`")
    cliques, edges = (items_of(fields, key) for key in ("cliques", "edges"))
    return [
        *(clique.names("variable") if known is None else clique.among(known, "variable") for clique in cliques),
        *(edge.pair(known, "variable") for edge in edges),
    ]


def _require_one_spelling(named: list[set[str]], place: Entry) -> None:
    """Names that differ only in letter case or spacing, and never meet in one environment, are probably one name."""
    spellings: dict[str, str] = {}
    for name in sorted(set().union(*named)):
        other = spellings.setdefault(name.strip().casefold(), name)
        if other != name and not any(name in names and other in names for names in named):
            raise place.error(
                f"{other!r} and {name!r} look like one variable; spell it one way, or list both under `observed`"
            )


def read_families(document: Entry) -> CliqueFamilies:
    fields = document.fields("kind", "environments", optional=["observed", "assume", "max_latents"])
    declared = dict.fromkeys(fields["observed"].names("variable")) if "observed" in fields else None
    entries = fields["environments"].items()
    parts = [entry.fields(optional=["name", "cliques", "edges"]) for entry in entries]
    cliques = [_read_cliques(part, entry, declared) for part, entry in zip(parts, entries)]
    if not entries:
        raise fields["environments"].error("there must be at least one environment")
    named: list[set[str]] = [set().union(*own) for own in cliques]
    if declared is None:
        _require_one_spelling(named, fields["environments"])
    observed = in_natural_order(set().union(*named) if declared is None else declared)
    if not observed:
        raise document.error("no observed variable is named")
    with document.blamed():
        require_few_observed(len(observed))
    bit = {x: 1 << i for i, x in enumerate(observed)}
    environments: list[Environment] = []
    by_name: dict[str | None, Environment] = {}
    for part, own in zip(parts, cliques):
        graph = graph_of([sum(map(bit.__getitem__, clique)) for clique in own], len(observed))
        environments.append(Environment(observed, graph, part["name"].name() if "name" in part else None))
        if "name" in part and by_name.setdefault(environments[-1].name, environments[-1]) != environments[-1]:
            raise part["name"].error(f"the environment name {environments[-1].name!r} is repeated")
    return CliqueFamilies.of(environments, read_assumptions(fields))


def write_environment(environment: Environment) -> dict[str, Any]:
    cliques = environment.cliques()
    named = {"name": environment.name} if environment.name else {}
    return {**named, **({"cliques": lists(cliques)} if cliques else {"edges": lists(environment.edges)})}


def write_families(evidence: CliqueFamilies) -> dict[str, Any]:
    assumptions = evidence.assumptions
    return {
        "kind": "clique-families",
        "observed": list(evidence.observed),
        "environments": list(map(write_environment, evidence.environments)),
        **({"assume": dict(assumptions.stated)} if assumptions.stated else {}),
        **({"max_latents": assumptions.max_latents} if assumptions.max_latents else {}),
    }
