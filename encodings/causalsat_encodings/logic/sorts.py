"""Sorts: the types of the language's expressions."""

from collections.abc import Sequence
from typing import NamedTuple

SHARED = 0


class ClaimError(TypeError):
    """A formula is put together wrongly."""


class Sort(NamedTuple):
    """`of` is the sort of a set's members, or of the graph that a world is of.

    `owner` says whose nodes are meant: SHARED for those that the graphs of a claim have in common, a number of its own
    for the latents of each measurement model, and None if any will do.
    """

    name: str
    of: Sort | None = None
    owner: int | None = None

    @property
    def base(self) -> str:
        """The name of the innermost sort: "node", for a set of sets of nodes."""
        return self.of.base if self.of else self.name

    @property
    def member(self) -> Sort:
        if self.name != "set" or not self.of:
            raise ClaimError(f"expected a set, got {self}")
        return self.of.owned_by(self.owner)

    @property
    def is_value(self) -> bool:
        """It can be handed to a definition. Formulas, numbers, and sets of sets or of graphs cannot."""
        return self.name not in _UNOWNED[1:] and (self.name != "set" or self.member.name in _ANY_OF["member"])

    def owned_by(self, owner: int | None) -> Sort:
        return self._replace(owner=None if self.base in _UNOWNED else owner)

    def __str__(self) -> str:
        if self.name == "set":
            return "a relation" if self.member.name == "pair" else f"a set of {self.member.noun}s"
        return f"{'an' if self.noun[0] in 'aeoA' else 'a'} {self.noun}"

    @property
    def noun(self) -> str:
        return "latent" if self.name == "node" and self.owner else _NOUNS.get(self.name, self.name)


def set_of(sort: Sort) -> Sort:
    return Sort("set", sort._replace(owner=None), sort.owner)


def world_of(sort: Sort) -> Sort:
    return Sort("world", sort._replace(owner=None), sort.owner)


FORMULA, COUNT, QUANTITY = Sort("formula"), Sort("count"), Sort("quantity")
NODE, PAIR, OBSERVED = Sort("node"), Sort("pair"), Sort("observed")
NODES, RELATION, VARIABLES = set_of(NODE), set_of(PAIR), set_of(OBSERVED)
DAG, ADMG, MIXED, FAMILY = Sort("dag"), Sort("admg"), Sort("mixed"), Sort("family")
LINEAR, MODEL, COLLECTION = Sort("linear"), Sort("model"), Sort("collection")

# In a signature, each of these stands for one of several sorts: the same one wherever it occurs.
ELEMENT, MEMBER, GRAPH, EDGED, STRUCTURE = map(Sort, ("element", "member", "graph", "edged", "structure"))
_ANY_OF = {
    "element": ("node", "observed"),
    "member": ("node", "observed", "pair"),
    "graph": ("dag", "admg", "mixed"),
    "edged": ("dag", "admg", "mixed", "family"),
    "structure": ("dag", "admg", "mixed", "model"),
}
_UNOWNED = ("observed", "formula", "count", "quantity")
_NOUNS = {
    **dict.fromkeys(("element", "member"), "node"),
    **dict.fromkeys(("edged", "structure"), "graph"),
    "observed": "observed variable",
    "dag": "DAG",
    "admg": "ADMG",
    "mixed": "mixed graph",
    "family": "family of targets",
    "linear": "linear model",
    "model": "measurement model",
}


def _matches(wanted: Sort, found: Sort, chosen: dict[str, str]) -> bool:
    if wanted.name in _ANY_OF:
        return found.name in _ANY_OF[wanted.name] and chosen.setdefault(wanted.name, found.name) == found.name
    return wanted.name == found.name and not (wanted.of and found.of and not _matches(wanted.of, found.of, chosen))


def _instance(sort: Sort, chosen: dict[str, str]) -> Sort:
    return Sort(chosen.get(sort.name, sort.name), sort.of and _instance(sort.of, chosen))


def result_sort(takes: Sequence[Sort], gives: Sort, found: Sequence[Sort]) -> Sort:
    """The sort of an operator with this signature, on arguments of these sorts. They must have one owner."""
    if len(takes) != len(found):
        raise ClaimError(f"expected {len(takes)} arguments, got {len(found)}")
    chosen: dict[str, str] = {}
    owner = next((sort.owner for sort in found if sort.owner is not None), None)
    for wanted, sort in zip(takes, found):
        if not _matches(wanted, sort, chosen):
            raise ClaimError(f"expected {_instance(wanted, chosen).owned_by(owner)}, got {sort}")
        if sort.owner not in (owner, None):
            raise ClaimError(f"expected {sort.owned_by(owner)}, got {sort} of another model")
    return _instance(gives, chosen).owned_by(owner)
