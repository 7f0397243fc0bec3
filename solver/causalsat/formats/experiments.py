"""The document `experiments`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, cast

from causalsat.core.intervals import Rounded, margin_of, stands_for
from causalsat.core.names import Names, in_natural_order, names_in, require_distinct, unknown
from causalsat.core.numbers import plain
from causalsat.core.reportable import Document, Json
from causalsat.dag.knowledge import Knowledge
from causalsat.formats.dag import KNOWLEDGE_KEYS, read_knowledge, write_knowledge
from causalsat.formats.documents import READERS, write
from causalsat.formats.located import Located, items_of, keyword
from causalsat.formats.syntax import Parsed
from causalsat.mixed.evidence import (
    FAITHFULNESS,
    HARD,
    CovarianceMatrix,
    Experiment,
    ExperimentalEffect,
    Experiments,
    LinearAssumptions,
    Statement,
)
from causalsat.mixed.options import Options
from causalsat_encodings.boolean.bitsets import bitset_of, first
from causalsat_encodings.graphs.interventions import Intervention

if TYPE_CHECKING:
    from causalsat.data.table import DataTable

_CONFOUNDED_KEYS = ("require_confounded", "forbid_confounded")
_EXPERIMENT_KEYS = (
    "name",
    "intervened",
    "soft",
    "observed",
    "effects",
    "independent",
    "dependent",
    "covariance",
    "data",
)
_NOT_SOFT = {
    "effects": "a single target's effects are the same if it is hard, so list them in an experiment without `soft`",
    "covariance": "it may have changed the model's numbers, so give the independences and dependences instead",
    "data": "leave `soft` out, since tests on a table decide whether its targets kept their causes",
}
_DECIMAL = re.compile(r"[-+]?[0-9]*[.eE][-+0-9eE]*")
_LARGEST = 10**100  # of a rounded number, so that floats can bound it


class _ExperimentsReader:
    def __init__(self, variables: Names, exact: bool) -> None:
        self.variables, self.exact = variables, exact
        self.index = {name: i for i, name in enumerate(variables)}
        self.tables: dict[int, DataTable] = {}  # by the position of the experiment

    def bitset(self, entry: Located) -> int:
        return bitset_of(map(self.index.__getitem__, entry.among(self.index, "variable")))

    def measured(self, entry: Located, experiment: Experiment) -> int:
        if (name := entry.name()) not in self.index:
            raise entry.error(unknown("variable", name, self.index))
        if not experiment.measured >> self.index[name] & 1:
            raise entry.error(f"{name!r} is hidden in this experiment: it is neither intervened on nor observed")
        return self.index[name]

    def stated(self, entry: Located) -> Fraction:
        """A number with no sampling error. Whole numbers and fractions are exact; a decimal may have been rounded."""
        value, text = entry.rational(), str(entry.value).replace(" ", "").replace("\N{MINUS SIGN}", "-")
        if self.exact or not _DECIMAL.fullmatch(text):
            return value
        if abs(value := Rounded(text)) + value.margin > _LARGEST or value.margin < 1 / _LARGEST:
            raise entry.error("a rounded number must have its digits between 1e-100 and 1e100")
        return value

    def design(self, fields: Mapping[str, Located], entry: Located) -> Experiment:
        targets = fields.get("intervened", Located(None, entry.origin))
        unknown_target = isinstance(targets.value, str) and keyword(targets.value) == "unknown"
        intervened = 0 if unknown_target else self.bitset(targets)
        observed = self.bitset(fields["observed"]) if "observed" in fields else first(len(self.index)) & ~intervened
        if both := names_in(intervened & observed, self.variables):
            raise fields["observed"].error(
                f"{both[0]!r} is both intervened on and observed; list it as intervened only"
            )
        name = fields["name"].name() if "name" in fields else ""
        if "soft" not in fields or not fields["soft"].truth():
            return Experiment(unknown_target, intervened, observed, name)
        if not intervened:
            raise fields["soft"].error("a soft intervention needs the names of its targets under `intervened`")
        for key, advice in _NOT_SOFT.items():
            if key in fields:
                raise fields[key].error(f"a soft intervention takes no `{key}`: {advice}")
        return Experiment.making(Intervention(intervened, hard=False), observed, name)

    def effect(self, entry: Located, experiment: Experiment) -> ExperimentalEffect:
        parts = entry.parts(3, 4, "[cause, effect, 1/2]")
        cause, effect = (self.measured(part, experiment) for part in parts[:2])
        if experiment.unknown_target:
            raise entry.error("an effect needs a known target, but `intervened` is unknown")
        if not experiment.intervened >> cause & 1 or not experiment.observed >> effect & 1:
            raise entry.error("an effect runs from a variable that is intervened on to one that is observed")
        if parts[3:] and (error := parts[3].rational(least=0)):
            return ExperimentalEffect(cause, effect, parts[2].rational(), error)
        return ExperimentalEffect(cause, effect, self.stated(parts[2]))

    def statement(self, entry: Located, experiment: Experiment, independent: bool) -> Statement:
        parts = entry.parts(2, 4, "[x, y, [given, ...]]")
        x, y = sorted(self.measured(part, experiment) for part in parts[:2])
        if parts[2:]:
            parts[2].names("variable")
        given = bitset_of(self.measured(part, experiment) for part in (parts[2].items() if parts[2:] else ()))
        if twice := names_in(1 << x & 1 << y | given & (1 << x | 1 << y), self.variables):
            raise entry.error(f"{twice[0]!r} stands twice in a statement of independence")
        return Statement(x, y, given, independent, parts[3].rational(least=0) if parts[3:] else HARD)

    def statements(self, listed: Located, experiment: Experiment, independent: bool) -> Iterator[Statement]:
        """The statements in a list. There can be very many, so those in the plainest form take a short cut."""
        bit = {name: 1 << v for name, v in self.index.items() if experiment.measured >> v & 1}
        for i, value in enumerate(listed.value if listed.is_list else listed.items()):
            try:
                x, y, names = cast(Parsed, value)
                a, b, given = bit[x], bit[y], sum(map(bit.__getitem__, names))
                if type(value) is type(names) is list and (a | b | given).bit_count() == len(names) + 2:
                    yield Statement(
                        (a if a < b else b).bit_length() - 1, (b if a < b else a).bit_length() - 1, given, independent
                    )
                    continue
            except KeyError, TypeError, ValueError:
                pass
            yield self.statement(Located(value, listed.origin, (*listed.path, i)), experiment, independent)

    def covariance(self, entry: Located, experiment: Experiment) -> CovarianceMatrix:
        from causalsat.linear.matrices import positive_order
        from causalsat.mixed.gaussian import enclosed

        fields = entry.fields("variables", "matrix", optional=["samples"])
        names = fields["variables"].names("variable")
        order = [self.measured(part, experiment) for part in fields["variables"].items()]
        samples = fields["samples"].whole(len(order) + 2) if "samples" in fields else 0
        rows = [
            [part.rational() if samples else self.stated(part) for part in row.items()]
            for row in fields["matrix"].items()
        ]
        if not order or [len(row) for row in rows] not in ([len(order)] * len(order), list(range(1, len(order) + 1))):
            raise fields["matrix"].error(f"expected {len(order)} rows of {len(order)} numbers, or their lower triangle")
        if missing := names_in(experiment.intervened & ~bitset_of(order), self.variables):
            raise fields["variables"].error(f"{missing[0]!r} is intervened on, so the covariance must include it")
        for i, row in enumerate(rows):
            for j, value in enumerate(row):
                pair = f"{names[i]!r} and {names[j]!r}"
                if i == j and value <= 0:
                    raise fields["matrix"].error(f"the variance of {names[i]!r} must be positive")
                noise = bool(samples) * abs(rows[i][i] * rows[j][j]) / 10**12 if j > i else 0
                if j > i and (value - rows[j][i]) ** 2 > max(noise, margin_of(value) ** 2):
                    raise fields["matrix"].error(f"the matrix is not symmetric: it has two numbers for {pair}")
                if (
                    i != j
                    and not stands_for(value, 0)
                    and not samples
                    and experiment.intervened >> order[i] & experiment.intervened >> order[j] & 1
                ):
                    raise fields["matrix"].error(f"{pair} are randomised independently, so their exact covariance is 0")
        places = sorted(range(len(order)), key=order.__getitem__)
        matrix = tuple(tuple(rows[max(i, j)][min(i, j)] for j in places) for i in places)
        if (good := positive_order([list(map(enclosed, row)) for row in matrix])) < len(order):
            among = ", ".join(names[i] for i in places[: good + 1])
            raise fields["matrix"].error(f"the covariance is not positive definite, already among {among}")
        return CovarianceMatrix(tuple(sorted(order)), matrix, samples)

    def experiment(self, entry: Located) -> Experiment:
        fields = entry.fields(optional=_EXPERIMENT_KEYS)
        design = self.design(fields, entry)
        if "data" in fields:
            from causalsat.formats.table_references import table_at

            if "covariance" in fields:
                raise entry.error("give `data` or `covariance`, not both")
            table = self.tables[int(entry.path[-1])] = table_at(
                fields["data"], names_in(design.measured, self.variables)
            )
            if "observed" not in fields:
                absent = (x for x in self.variables if x.casefold() not in map(str.casefold, table.columns))
                design = replace(design, observed=design.observed & ~bitset_of(map(self.index.__getitem__, absent)))
        statements = [
            statement
            for key in ("independent", "dependent")
            if key in fields
            for statement in self.statements(fields[key], design, key == "independent")
        ]
        return replace(
            design,
            effects=tuple(sorted(self.effect(part, design) for part in items_of(fields, "effects"))),
            statements=tuple(sorted(set(statements))),
            covariance=self.covariance(fields["covariance"], design) if "covariance" in fields else CovarianceMatrix(),
        )

    def options(self, entry: Located) -> Options:
        fields = entry.fields(optional=["intervene", "observe", "max_intervened", "max_observed", "costs"])
        costs = fields["costs"].fields(optional=["experiment", "intervene", "observe"]) if "costs" in fields else {}

        def groups(key: str) -> tuple[int, ...] | None:
            nested = any(part.is_list for part in items_of(fields, key))
            return (
                tuple(sorted(map(self.bitset, fields[key].items() if nested else [fields[key]])))
                if key in fields
                else None
            )

        def prices(key: str) -> tuple[tuple[int, Fraction], ...]:
            if key in costs and not isinstance(costs[key].value, Mapping):
                return tuple((v, costs[key].rational(least=0)) for v in self.index.values())
            named = costs[key].by_name() if key in costs else {}
            for name in named.keys() - self.index.keys():
                raise named[name].error(unknown("variable", name, self.index))
            return tuple(sorted((self.index[name], price.rational(least=0)) for name, price in named.items()))

        most = (fields[key].whole(1) if key in fields else None for key in ("max_intervened", "max_observed"))
        each = costs["experiment"].rational(least=0) if "experiment" in costs else Fraction(1)
        return Options(
            groups("intervene"), groups("observe"), next(most), next(most), each, prices("intervene"), prices("observe")
        )


def _read_assumptions(entry: Located) -> LinearAssumptions:
    stated = entry.fields(optional=list(vars(LinearAssumptions())))
    return LinearAssumptions().updated(
        {
            name: setting.word(FAITHFULNESS, name)
            if name == "faithfulness"
            else setting.whole(0)
            if name == "max_degree"
            else setting.truth()
            for name, setting in stated.items()
        }
    )


def read_experiments(document: Located) -> Document:
    fields = document.fields(
        "kind", "variables", "experiments", optional=["assume", *KNOWLEDGE_KEYS, *_CONFOUNDED_KEYS, "plan", "exact"]
    )
    exact = "exact" in fields and fields["exact"].truth()
    reader = _ExperimentsReader(in_natural_order(fields["variables"].names("variable")), exact)
    if not reader.variables:
        raise fields["variables"].error("there must be at least one variable")
    empty = Experiments(reader.variables, ())
    experiments = tuple(map(reader.experiment, fields["experiments"].items()))
    with fields["experiments"].blamed():
        require_distinct("experiment name", [experiment.name for experiment in experiments if experiment.name])
    confounded = {key.removesuffix("_confounded"): fields[key] for key in _CONFOUNDED_KEYS if key in fields}
    evidence = replace(
        empty,
        experiments=tuple(experiment for k, experiment in enumerate(experiments) if k not in reader.tables),
        assumptions=_read_assumptions(fields["assume"]) if "assume" in fields else empty.assumptions,
        knowledge=read_knowledge(fields, reader.index),
        confounded=read_knowledge(confounded, reader.index) if confounded else Knowledge(),
        options=reader.options(fields["plan"]) if "plan" in fields else empty.options,
    )
    if not reader.tables:
        return evidence
    from causalsat.data.study import LinearStudy
    from causalsat.data.table import with_shared_codes

    tables = with_shared_codes(list(reader.tables.values()))
    return LinearStudy(evidence, tuple(zip((experiments[k] for k in reader.tables), tables)))


def write_design(experiment: Experiment, variables: Names) -> Json:
    targets, hard = experiment.intervention
    return {
        **({"name": experiment.name} if experiment.name else {}),
        "intervened": "unknown" if experiment.unknown_target else list(names_in(targets, variables)),
        **({} if hard else {"soft": True}),
        "observed": list(names_in(experiment.observed & ~targets, variables)),
    }


def write_statement(statement: Statement, variables: Names) -> list[object]:
    x, y, given, _, weight = statement
    return [variables[x], variables[y], list(names_in(given, variables)), *([] if weight == HARD else [plain(weight)])]


def write_effect(effect: ExperimentalEffect, variables: Names) -> list[object]:
    numbers = [plain(effect.value), plain(effect.error)] if effect.error else [str(effect.value)]
    return [variables[effect.cause], variables[effect.effect], *numbers]


def _write_experiment(experiment: Experiment, variables: Names) -> Json:
    covariance = experiment.covariance
    shown = {
        "effects": [write_effect(effect, variables) for effect in experiment.effects],
        "independent": [
            write_statement(statement, variables) for statement in experiment.statements if statement.independent
        ],
        "dependent": [
            write_statement(statement, variables) for statement in experiment.statements if not statement.independent
        ],
        "covariance": covariance.matrix
        and {
            "variables": [variables[v] for v in covariance.variables],
            "matrix": [list(map(plain if covariance.samples else str, row)) for row in covariance.matrix],
            **({"samples": covariance.samples} if covariance.samples else {}),
        },
    }
    return write_design(experiment, variables) | {key: value for key, value in shown.items() if value}


def _write_options(options: Options, variables: Names) -> Json:
    def groups(sets: tuple[int, ...] | None) -> list[list[str]] | None:
        return None if sets is None else [list(names_in(group, variables)) for group in sets]

    prices = {"intervene": options.intervening, "observe": options.observing}
    costs = {key: {variables[v]: plain(price) for v, price in listed} for key, listed in prices.items() if listed}
    written = {
        "intervene": groups(options.intervene),
        "observe": groups(options.observe),
        "max_intervened": options.max_intervened,
        "max_observed": options.max_observed,
        "costs": {"experiment": plain(options.experiment), **costs},
    }
    return {key: value for key, value in written.items() if value is not None}


@write.register
def write_experiments(evidence: Experiments) -> Json:
    default = vars(LinearAssumptions())
    assumed = {name: value for name, value in vars(evidence.assumptions).items() if value != default[name]}
    return {
        "kind": "experiments",
        "variables": list(evidence.variables),
        **({"assume": assumed} if assumed else {}),
        **write_knowledge(evidence.knowledge),
        **{f"{key}_confounded": pairs for key, pairs in write_knowledge(evidence.confounded).items()},
        **({"plan": _write_options(evidence.options, evidence.variables)} if evidence.options != Options() else {}),
        "experiments": [_write_experiment(experiment, evidence.variables) for experiment in evidence.experiments],
    }


READERS["experiments"] = read_experiments
