"""What a user knows beforehand about directed edges."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from causalsat.core.errors import InputError
from causalsat.core.names import Edge, Names


@dataclass(frozen=True, order=True)
class Rule:
    """One edge that is required or forbidden. `source` is "require", "forbid" or "tiers"."""

    source: str
    edge: Edge

    @property
    def present(self) -> bool:
        return self.source == "require"


@dataclass(frozen=True)
class Knowledge:
    """Background knowledge: edges that must and must not be there. No edge runs from a later tier to an earlier one."""

    require: tuple[Edge, ...] = ()
    forbid: tuple[Edge, ...] = ()
    tiers: tuple[Names, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.require or self.forbid or self.tiers)

    def joined(self, other: Knowledge) -> Knowledge:
        if self.tiers and other.tiers:
            raise InputError("tiers are given twice; keep one set")
        require, forbid = sorted({*self.require, *other.require}), sorted({*self.forbid, *other.forbid})
        return Knowledge(tuple(require), tuple(forbid), self.tiers or other.tiers)

    @cached_property
    def _tier_of(self) -> dict[str, int]:
        return {name: number for number, tier in enumerate(self.tiers) for name in tier}

    def rules(self, possible: Iterable[Edge]) -> Iterator[Rule]:
        """The knowledge as single rules. Those of the tiers are made only for the `possible` edges."""
        yield from (Rule("require", edge) for edge in self.require)
        yield from (Rule("forbid", edge) for edge in self.forbid)
        tier = self._tier_of
        yield from (Rule("tiers", (u, v)) for u, v in possible if u in tier and v in tier and tier[u] > tier[v])

    def allows(self, edges: Collection[Edge]) -> bool:
        present = set(edges)
        return all((rule.edge in present) == rule.present for rule in self.rules(edges))
