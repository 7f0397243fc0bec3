"""The documents `measurement-model` and `clique-families`."""

from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from itertools import combinations, pairwise
from math import inf
from typing import TYPE_CHECKING

from causalsat.core.names import Names, in_natural_order, lists, names_in
from causalsat.core.numbers import plain
from causalsat.core.reportable import Document, Json
from causalsat.formats.documents import READERS, write
from causalsat.formats.located import Located, items_of, keyword
from causalsat.measurement.assumptions import NAMES, Assumptions, Setting
from causalsat.measurement.evidence import CliqueFamilies, ExactEnvironment
from causalsat.measurement.model import MeasurementModel, require_few_observed
from causalsat.measurement.weighted import Pair, WeightedEnvironment, WeightedFamilies
from causalsat_encodings.boolean.bitsets import bitset_of, lowest
from causalsat_encodings.graphs.interventions import KINDS
from causalsat_encodings.measurement.graphs import graph_of

if TYPE_CHECKING:
    from causalsat.data.table import DataTable

_SOFT_KEYS = ("dependent", "independent", "data")


def read_model(document: Located) -> MeasurementModel:
    fields = document.fields("kind", "children", optional=["latent_edges"])
    children = {latent: entry.names("child") for latent, entry in fields["children"].by_name().items()}
    fields["children"].require_one_spelling(children.values(), "under one latent")
    with fields["children"].blamed():
        model = MeasurementModel(children)
    if "latent_edges" not in fields:
        return model
    with fields["latent_edges"].blamed():
        return MeasurementModel(children, [edge.pair(children, "latent") for edge in fields["latent_edges"].items()])


@write.register
def write_model(model: MeasurementModel) -> Json:
    return {
        "kind": "measurement-model",
        "latent_edges": list(map(list, model.latent_edges)),
        "children": {latent: list(children) for latent, children in model.children.items()},
    }


def read_setting(name: str, entry: Located) -> Setting:
    if name in ("interventions", "max_targets"):
        return entry.word(KINDS, "kind of intervention") if name == "interventions" else entry.whole(1)
    is_any = isinstance(entry.value, str) and keyword(entry.value) == "any"
    return "any" if is_any else entry.truth("true, false or any")


def read_assumptions(fields: dict[str, Located]) -> Assumptions:
    stated = fields["assume"].fields(optional=NAMES) if "assume" in fields else {}
    bound = fields["max_latents"].whole(1) if "max_latents" in fields else None
    return Assumptions({name: read_setting(name, entry) for name, entry in stated.items()}, bound)


def _read_cliques(
    fields: dict[str, Located], environment: Located, known: Collection[str] | None
) -> list[Collection[str]]:
    if "cliques" not in fields and "edges" not in fields:
        raise environment.error("an environment needs `cliques`, `edges`, `data` or weighted statements")
    cliques, edges = (items_of(fields, key) for key in ("cliques", "edges"))
    return [
        *(clique.names("variable") if known is None else clique.among(known, "variable") for clique in cliques),
        *(edge.pair(known, "variable") for edge in edges),
    ]


def _is_control(fields: dict[str, Located]) -> bool:
    return "control" in fields and fields["control"].truth()


def _read_shifts(fields: dict[str, Located], known: Collection[str]) -> list[str] | None:
    if "shifted" not in fields:
        return None
    if fields["shifted"].value is None:
        raise fields["shifted"].error("write [] if nothing shifted, or leave the key out if that is not known")
    shifted = fields["shifted"].among(known, "variable")
    if shifted and _is_control(fields):
        raise fields["shifted"].error(f"a control has no intervention, so {shifted[0]} cannot have shifted in it")
    return shifted


def _require_one_control(environments: list[ExactEnvironment], entries: list[Located]) -> None:
    """Refuse controls that differ."""
    controls = [(own, entry) for own, entry in zip(environments, entries) if own.control]
    for (one, _), (other, entry) in pairwise(controls):
        for x, (a, b) in enumerate(zip(one.graph, other.graph)):
            if a != b:
                y = lowest(a ^ b)
                here, there = ("dependent", "independent") if b >> y & 1 else ("independent", "dependent")
                raise entry.error(
                    f"two controls differ: {one.observed[x]} and {one.observed[y]} are {here} "
                    f"in {other.name or 'this one'}, and {there} in {one.name or 'the one before'}"
                )


def _read_pairs(fields: dict[str, Located], known: Collection[str] | None) -> Iterator[tuple[str, str, bool, Fraction]]:
    for key in "dependent", "independent":
        for entry in items_of(fields, key):
            x, y, weight = entry.parts(3, 3, "[x, y, weight]")
            pair = Located([x.value, y.value], entry.origin, entry.path).pair(known, "variable")
            yield *pair, key == "dependent", weight.rational(least=0)


def _table(place: Located, wanted: Collection[str] | None) -> DataTable:
    from causalsat.formats.table_references import table_at

    return table_at(place, wanted)


def _read_weighted(
    fields: dict[str, Located], parts: list[tuple[dict[str, Located], Located]], declared: Collection[str] | None
) -> Document:
    """Evidence with weights or tables. The statements of an environment of cliques or edges cannot be overruled."""
    for part, entry in parts:
        if part.keys() >= {"data", "shifted"}:
            raise part["shifted"].error("the shifts of a table are tested; mark the control with `control: true`")
        if sum(bool(part.keys() & keys) for keys in ({"data"}, {"cliques", "edges"}, {"dependent", "independent"})) > 1:
            raise entry.error("an environment has one of these: data; cliques and edges; weighted statements")
    tables = [(part, _table(part["data"], declared)) for part, _ in parts if "data" in part]
    soft = [
        (part, list(_read_pairs(part, declared))) for part, _ in parts if part.keys() & {"dependent", "independent"}
    ]
    hard = [(part, _read_cliques(part, entry, declared)) for part, entry in parts if not part.keys() & set(_SOFT_KEYS)]
    named = [{x for pair in stated for x in pair[:2]} for _, stated in soft] + [
        set[str]().union(*cliques) for _, cliques in hard
    ]
    if declared is None:
        fields["environments"].require_one_spelling(named, "under `observed`", symbols=True)
    observed = in_natural_order(declared or set[str]().union(*named, *(table.columns for _, table in tables)))
    if not observed:
        raise fields["environments"].error("no observed variable is named")
    require_few_observed(len(observed))
    index = {x: i for i, x in enumerate(observed)}

    def name_of(part: dict[str, Located]) -> str:
        return part["name"].name() if "name" in part else ""

    def environment(part: dict[str, Located], pairs: Iterable[Pair]) -> WeightedEnvironment:
        shifted = _read_shifts(part, index)
        moved = None if shifted is None or _is_control(part) else bitset_of(map(index.__getitem__, shifted))
        return WeightedEnvironment(tuple(sorted(pairs)), name_of(part), _is_control(part), moved)

    def environments() -> Iterator[WeightedEnvironment]:
        for part, statements in soft:
            pairs = (Pair(min(index[x], index[y]), max(index[x], index[y]), d, w) for x, y, d, w in statements)
            yield environment(part, pairs)
        for part, cliques in hard:
            graph = graph_of([sum(1 << index[x] for x in clique) for clique in cliques], len(observed))
            pairs = (Pair(x, y, bool(graph[x] >> y & 1), inf) for x, y in combinations(range(len(observed)), 2))
            yield environment(part, pairs)

    penalty = fields["penalty"].rational(least=0) if "penalty" in fields else None
    evidence = WeightedFamilies(observed, tuple(environments()), read_assumptions(fields), penalty)
    if not tables:
        return evidence
    from causalsat.data.study import MeasurementStudy

    names = [name_of(part) or table.name for part, table in tables]
    controls = tuple(name for name, (part, _) in zip(names, tables) if _is_control(part))
    for name, (part, _) in zip(names, tables):
        if name in controls and not _is_control(part):
            raise part["data"].error(f"the environment name {name!r} is repeated")
    return MeasurementStudy(evidence, tuple(zip(names, (table for _, table in tables))), controls)


def read_families(document: Located) -> Document:
    fields = document.fields("kind", "environments", optional=["observed", "assume", "max_latents", "penalty"])
    declared = dict.fromkeys(fields["observed"].names("variable")) if "observed" in fields else None
    entries = fields["environments"].items()
    parts = [
        entry.fields(optional=["name", "cliques", "edges", "control", "shifted", *_SOFT_KEYS]) for entry in entries
    ]
    if any(key in part for part in parts for key in _SOFT_KEYS):
        return _read_weighted(fields, list(zip(parts, entries)), declared)
    if "penalty" in fields:
        raise fields["penalty"].error("a penalty is only for weighted statements and data")
    cliques = [_read_cliques(part, entry, declared) for part, entry in zip(parts, entries)]
    if not entries:
        raise fields["environments"].error("there must be at least one environment")
    named: list[set[str]] = [set().union(*groups) for groups in cliques]
    if declared is None:
        fields["environments"].require_one_spelling(named, "under `observed`", symbols=True)
    observed = in_natural_order(set().union(*named) if declared is None else declared)
    if not observed:
        raise document.error("no observed variable is named")
    with document.blamed():
        require_few_observed(len(observed))
    bit = {x: 1 << i for i, x in enumerate(observed)}
    environments: list[ExactEnvironment] = []
    by_name: dict[str | None, ExactEnvironment] = {}
    for part, groups in zip(parts, cliques):
        shifted = _read_shifts(part, bit)
        graph = graph_of([sum(map(bit.__getitem__, clique)) for clique in groups], len(observed))
        name = part["name"].name() if "name" in part else None
        moved = None if shifted is None else sum(map(bit.__getitem__, shifted))
        environments.append(ExactEnvironment(observed, graph, name, _is_control(part), moved))
        if "name" in part and by_name.setdefault(environments[-1].name, environments[-1]) != environments[-1]:
            raise part["name"].error(f"the environment name {environments[-1].name!r} is repeated")
    _require_one_control(environments, entries)
    return CliqueFamilies.of(environments, read_assumptions(fields))


def _with_design(environment: ExactEnvironment | WeightedEnvironment, observed: Names, graph: Json) -> Json:
    named = {"name": environment.name} if environment.name else {}
    shifts = {} if environment.shifted is None else {"shifted": list(names_in(environment.shifted, observed))}
    return {**named, **({"control": True} if environment.control else {}), **graph, **shifts}


def write_environment(environment: ExactEnvironment) -> Json:
    cliques = environment.cliques()
    graph = {"cliques": lists(cliques)} if cliques else {"edges": lists(environment.edges)}
    return _with_design(environment, environment.observed, graph)


def _write_weighted(environment: WeightedEnvironment, observed: Names) -> Json:
    def pairs(dependent: bool) -> list[list[object]]:
        chosen = (pair for pair in environment.pairs if pair.dependent == dependent)
        return [[observed[x], observed[y], *([] if weight == inf else [plain(weight)])] for x, y, _, weight in chosen]

    is_hard = any(pair.weight == inf for pair in environment.pairs)
    graph = {"edges": pairs(True)} if is_hard else {"dependent": pairs(True), "independent": pairs(False)}
    return _with_design(environment, observed, graph)


def _write_families(observed: Names, environments: list[Json], assumptions: Assumptions) -> Json:
    return {
        "kind": "clique-families",
        "observed": list(observed),
        "environments": environments,
        **({"assume": dict(assumptions.stated)} if assumptions.stated else {}),
        **({"max_latents": assumptions.max_latents} if assumptions.max_latents else {}),
    }


@write.register
def write_families(evidence: CliqueFamilies) -> Json:
    """In a screen the answer gives each name its targets, so environments that showed the same are all written."""
    environments = [
        write_environment(own) | alias
        for own in evidence.environments
        for alias in ({}, *({"name": name} for name in own.aliases if not evidence.assumptions.is_classic))
    ]
    return _write_families(evidence.observed, environments, evidence.assumptions)


@write.register
def write_weighted_families(evidence: WeightedFamilies) -> Json:
    environments = [_write_weighted(environment, evidence.observed) for environment in evidence.environments]
    penalty = {} if evidence.penalty is None else {"penalty": plain(evidence.penalty)}
    return _write_families(evidence.observed, environments, evidence.assumptions) | penalty


READERS["measurement-model"] = read_model
READERS["clique-families"] = read_families
