"""Interventions on the nodes of any graph, and screens, which make all interventions of some kinds and sizes."""

from collections.abc import Iterator
from typing import NamedTuple

from causalsat_encodings.boolean.bitsets import first, subsets

HARD, SOFT, EITHER = KINDS = "hard", "soft", "either"


class Intervention(NamedTuple):
    """It moves a bitset of targets, and so all below them. A hard one also cuts the edges into its targets."""

    targets: int = 0
    hard: bool = True

    @property
    def cut(self) -> int:
        return self.targets if self.hard else 0


NO_INTERVENTION = Intervention()


class Screen(NamedTuple):
    """Interventions of a kind, on up to so many targets. With `shifts`, each shows which observed variables moved."""

    kind: str = HARD
    max_targets: int = 1
    shifts: bool = False

    def on(self, targets: int) -> list[Intervention]:
        """Those on exactly these targets."""
        if not targets:
            return [NO_INTERVENTION]
        return [Intervention(targets, kind == HARD) for kind in (HARD, SOFT) if self.kind in (kind, EITHER)]

    def interventions(self, nodes: int) -> Iterator[Intervention]:
        """All of them on so many nodes, the smallest first."""
        return (made for targets in subsets(first(nodes), self.max_targets) for made in self.on(targets))


SINGLE_HARD = Screen()
