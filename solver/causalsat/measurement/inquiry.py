"""What `why` and `plan` start from: the answer of `solve`, and a search for further models among those that fit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from causalsat.core.errors import InputError, confirm
from causalsat.core.names import Names, braces, fresh_names, names_in, require_known, unknown
from causalsat.engine.backbone import Status
from causalsat.engine.budget import Budget
from causalsat.engine.search import Search
from causalsat.measurement.evidence import CliqueFamilies
from causalsat.measurement.explaining import Choice
from causalsat.measurement.model import MeasurementModel
from causalsat.measurement.screens import space_for
from causalsat.measurement.solving import Hit, hits_of, solve
from causalsat_encodings.boolean.bitsets import bitset_of, intersection, is_subset
from causalsat_encodings.boolean.circuit import FALSE

Fact = tuple[int, ...]  # the children of a latent, or those of the two ends of an edge


@dataclass(frozen=True)
class Feature:
    """A latent, or an edge between two. It has the name and the children of each."""

    latents: Names
    children: tuple[Names, ...]

    def __str__(self) -> str:
        return " -> ".join(self.latents)


@dataclass(frozen=True)
class Example:
    """A model, and the interventions with which it passed the direct check."""

    model: MeasurementModel
    hits: tuple[Hit, ...]


def has(model: MeasurementModel, fact: Fact) -> bool:
    if len(fact) == 1:
        return fact[0] in model.rows
    rows, index = model.rows, model.graph.index
    return any((rows[index[u]], rows[index[v]]) == fact for u, v in model.latent_edges)


class Inquiry:
    """A latent is known by its children, and is called as `solve` calls it."""

    def __init__(self, evidence: CliqueFamilies, budget: Budget) -> None:
        evidence.assumptions.require_solvable()
        self.evidence, self.budget, self.observed = evidence, budget, evidence.observed
        self.space = space_for(evidence, budget)
        self.search = Search(self.space)
        self.answer = solve(evidence, budget, limit=10, count=False, search=self.search)
        self.names = {self.bitset(latent.children): latent.name for latent in self.answer.latents}
        self.latents: dict[int, Status] = {self.bitset(own.children): own.status for own in self.answer.latents}

    def bitset(self, variables: Names) -> int:
        return bitset_of(map(self.observed.index, variables))

    def latent(self, text: str) -> int:
        """The children of the latent with this name; or of the one whose children, or own children, the text lists."""
        rows = {name: row for row, name in self.names.items()}
        if text in rows:
            return rows[text]
        parts = [text] if text in self.observed else map(str.strip, text.strip("{}").split(","))
        if not (listed := tuple(filter(None, parts))) or (listed == (text,) and text not in self.observed):
            raise InputError(unknown("latent or observed variable", text, [*rows, *self.observed]))
        require_known("observed variable", listed, self.observed)
        owners = [latent.children for latent in self.answer.latents if {*latent.own_children} == {*listed}]
        is_known = self.bitset(listed) in self.names
        return self.bitset(owners[0] if len(owners) == 1 and not is_known else listed)

    def edge(self, cause: str, effect: str) -> Fact:
        """That between two latents."""
        if effect in self.observed:
            raise InputError(f"{effect} is observed; write `{effect},` for the latent of which it is the only child")
        if (ends := (self.latent(cause), self.latent(effect)))[0] == ends[1]:
            raise InputError(f"an edge joins two latents, but {cause} and {effect} are the same")
        return ends

    def feature(self, fact: Fact) -> Feature:
        children = tuple(names_in(row, self.observed) for row in fact)
        return Feature(tuple(self.names.get(row) or braces(own) for row, own in zip(fact, children)), children)

    def literal(self, fact: Fact) -> int:
        """That a model has it. The latents must be among those that `is_possible` admits."""
        return self.space.has_latent(*fact) if len(fact) == 1 else self.space.has_edge(*fact)

    def is_possible(self, row: int) -> bool:
        """False only if no model has a latent with these children."""
        return row in self.latents or not self.evidence.assumptions.latents_are_subsets

    def find(self, *assumed: int) -> MeasurementModel | None:
        assignment = self.search.find(*assumed)
        return None if assignment is None else self.space.models_of(assignment).first

    def status(self, fact: Fact) -> tuple[Status, list[MeasurementModel]]:
        """With a model that has it and one that lacks it, as far as there are any."""
        literal = self.literal(fact) if all(map(self.is_possible, fact)) else FALSE
        found = {holds: model for holds in (True, False) if (model := self.find(literal if holds else -literal))}
        confirm(found and all(has(found[holds], fact) == holds for holds in found), "a model is not what was asked for")
        return "open" if len(found) == 2 else "present" if True in found else "absent", list(found.values())

    def example(self, model: MeasurementModel, choice: Choice, rows: Iterable[int] | None = None) -> Example:
        """The `rows` may give other children to the latents of `solve`."""
        unused = dict(zip(rows or self.names, self.names.values()))
        fresh = (name for name in fresh_names("H", self.observed) if name not in self.names.values())
        names = {h: unused.pop(row, "") or next(fresh) for h, row in zip(model.latents, model.rows)}
        return Example(model.renamed(names), tuple(hits_of(choice, model, self.evidence, names)))

    def is_redundant(self, row: int) -> bool:
        """Whether it is an open latent inside a settled one, with just the children that some others share."""
        around = [other for other in self.latents if other != row and is_subset(row, other)]
        is_inside = any(self.latents[other] == "present" for other in around)
        return self.latents[row] == "open" and is_inside and intersection(around) == row

    @cached_property
    def open_facts(self) -> list[Fact]:
        """The open edges between latents of every model, and then the open latents."""

        def edges() -> Iterator[Fact]:
            for link in self.answer.links:
                ends = tuple(map(self.latent, link.latents))
                yield from (own for own, way in ((ends, link.forward), (ends[::-1], link.backward)) if way == "open")

        return [*edges(), *((row,) for row, status in self.latents.items() if status == "open")]
