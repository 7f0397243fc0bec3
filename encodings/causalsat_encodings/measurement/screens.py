"""All maximal models with distinct children that fit a screen, with any number of latents.

Each latent's children are a closed subset: a variable that lies in every neighbourhood and shift around them could be
one more child. An edge p -> v is cut exactly in the environments whose graphs part p from v; if there is none, p has
taken over the children of v. By maximality the edge is there whenever v is cut in just those environments and the edge
would show in no graph and no shift, unless it closes a cycle. That takes two targets of one hard intervention.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from causalsat_encodings.boolean.bitsets import (
    bitset_of,
    common_image,
    first,
    image,
    in_order,
    intersection,
    is_subset,
    lowest,
    members,
    reachable,
    transpose,
    union,
)
from causalsat_encodings.boolean.circuit import FALSE, TRUE, Assignment, Circuit, constant, memoized
from causalsat_encodings.boolean.relations import Table, at_least, at_most, table
from causalsat_encodings.graphs.interventions import EITHER, HARD, SOFT, Intervention, Screen
from causalsat_encodings.measurement.graphs import GraphFamily, Outcome
from causalsat_encodings.measurement.roles import sole_covers
from causalsat_encodings.measurement.subsets import LatentSubsets

Lemma = tuple[str | int, ...]


class Shapes(LatentSubsets):
    """Where each subset may be cut off, and which parents it may have, given the latents that are certain."""

    def __init__(
        self,
        circuit: Circuit,
        family: GraphFamily,
        outcomes: Sequence[Outcome],
        kind: str,
        subsets: Sequence[int],
        certain: Sequence[int],
    ) -> None:
        super().__init__(circuit, family, subsets, certain)
        self.outcomes, self.kind = outcomes, kind
        self.certain = bitset_of(c for c, chosen in enumerate(self.chosen) if chosen == TRUE)
        self.shifting = {e: self.inside(shifted) for e, (_, shifted, _) in enumerate(outcomes) if shifted is not None}

    @memoized
    def are_joined(self, e: int, latents: int) -> bool:
        return all(is_subset(latents, self.joined(c)[e]) for c in members(latents))

    def may_be_source_in(self, e: int, c: int) -> bool:
        """A source is joined only to its descendants, and they to each other."""
        return self.are_joined(e, self.joined(c)[e] & self.certain)

    @memoized
    def cuttable(self, c: int) -> int:
        """The environments that may be a hard intervention on c."""
        return bitset_of(
            e
            for e, joined in enumerate(self.joined(c) if self.kind != SOFT else ())
            if is_subset(joined & self.certain | 1 << c, self.shifting.get(e, -1))
            and not self.outcomes[e].control
            and self.may_be_source_in(e, c)
        )

    @memoized
    def possible_parents(self, v: int) -> dict[int, tuple[int, int]]:
        """Each with the environments that part it from v, and the candidates that would show its edge in another."""
        self.circuit.tick()
        joined, cuttable, found = self.joined(v), self.cuttable(v), {}
        always, around = intersection(joined), common_image(self.around, self.subsets[v])
        possible = intersection(own for e, own in enumerate(joined) if not cuttable >> e & 1) & (~always | around)
        for e, own in enumerate(joined):  # a certain latent would show the edge from any that it is joined to
            possible &= ~(own & union(self.joined(c)[e] for c in members(self.certain & ~own)))
        for p in members(possible & first(len(self.subsets)) & ~(1 << v)):
            showing = union(of_p & ~of_v for of_p, of_v in zip(self.joined(p), joined) if of_v >> p & 1)
            found[p] = bitset_of(e for e, own in enumerate(joined) if not own >> p & 1), showing
        return found

    @cached_property
    def _may_lose_parents(self) -> int:
        everyone = range(len(self.subsets))
        return bitset_of(v for v in everyone if any(parted for parted, _ in self.possible_parents(v).values()))

    def may_be_source(self, v: int) -> bool:
        """Whether it may be a source in some world, and each further child would show.

        If it has no parents at all, a child can show only by a shift, or by a descendant that is cut off somewhere.
        """
        is_cut = self._may_lose_parents >> v & 1
        witnesses = -1 if is_cut else self._may_lose_parents
        shifts = (self.outcomes[e].shifted or 0 for e, inside in self.shifting.items() if inside >> v & 1)
        always_along = intersection(shifts)
        return all(showing & witnesses or not always_along >> x & 1 for x, showing in self.showing(v).items()) and bool(
            is_cut or all(self.may_be_source_in(e, v) for e in range(len(self.outcomes)))
        )


def _possible_sources(known: Shapes, not_inside: Sequence[int]) -> set[int]:
    """The closed subsets that may be a source in some world, beside the latents that are known."""
    family, environments = known.family, range(len(known.outcomes))

    def may_be_source(e: int, subset: int) -> bool:
        joined = known.inside(common_image(family.graphs[e], subset))
        return known.are_joined(e, joined)

    def may_be_cut(e: int, subset: int) -> bool:
        joined = known.inside(common_image(family.graphs[e], subset))
        return is_subset(joined, known.shifting.get(e, -1)) and known.are_joined(e, joined)

    found = family.maximal_valid_subsets(not_inside, keep=lambda own: all(may_be_source(e, own) for e in environments))
    for e, (_, shifted, control) in enumerate(known.outcomes):
        if known.kind != SOFT and not control:
            found += family.maximal_valid_subsets(
                not_inside, -1 if shifted is None else shifted, partial(may_be_cut, e)
            )
    return set(found)


def possible_latents(
    family: GraphFamily, outcomes: Sequence[Outcome], kind: str, *, apart: bool, nested: bool
) -> tuple[list[int], list[int]]:
    """The subsets that may be a latent, and those that must. If `apart`, some graph parts any two latents.

    A latent that is a source in some world lies inside no other. Any other latent is the intersection of its parents,
    and of the shifts of the soft interventions on it. Only for those shifts can it be needed.
    """

    def shapes(subsets: Sequence[int]) -> Shapes:
        return Shapes(Circuit(family.tick), family, outcomes, kind, subsets, certain)

    def bounds() -> list[int]:
        return [common_image(family.always, latent) for latent in certain] if apart else certain

    certain = family.indispensable_subsets()
    subsets = in_order({*certain, *_possible_sources(shapes(certain), bounds())})
    covering = family if kind == HARD else GraphFamily(family.graphs)
    while True:
        known = shapes(subsets)
        possible = [own for c, own in enumerate(subsets) if known.certain >> c & 1 or known.may_be_source(c)]
        new = set(sole_covers(covering, possible)) - set(certain)
        if not new and len(possible) == len(subsets):
            break
        certain = [*certain, *new]
        outer = bounds()
        subsets = [own for own in possible if own in certain or not any(is_subset(own, bound) for bound in outer)]
    if nested and not apart:
        cuts = [*subsets, *(family.shifts if kind != HARD else ())]
        subsets = in_order({own for top in subsets for own in family.intersections(top, cuts)})
        family.require_few(len(subsets))
    return subsets, certain


class ScreenCandidates(Shapes):
    """A choice of latents, of their `edges`, and of the `targets` of each environment, which is `hard` or not.

    With `complete`, each latent alone explains some environment. Its world there has the graph of the chosen one, so
    the two interventions cut the same edges.
    """

    def __init__(
        self, circuit: Circuit, outcomes: Sequence[Outcome], screen: Screen, *, complete: bool, nested: bool
    ) -> None:
        shifts = [outcome.shifted for outcome in outcomes if outcome.shifted]
        family = GraphFamily([outcome.graph for outcome in outcomes], circuit.tick, shifts)

        apart = complete and screen.kind == HARD  # Lemma E.4
        subsets, certain = possible_latents(family, outcomes, screen.kind, apart=apart, nested=nested)
        super().__init__(circuit, family, outcomes, screen.kind, subsets, certain)
        self.screen, self.complete, everyone = screen, complete, range(len(self.subsets))
        self.edges = Table({(p, v): circuit.input() for v in everyone for p in self.possible_parents(v)})
        self._parents = [bitset_of(self.possible_parents(v)) for v in everyone]
        self._children = transpose(self._parents, len(everyone))
        # Without shifts, a soft intervention is as none.
        self.hard = [
            circuit.input() if screen.kind == EITHER and shifted else constant(screen.kind != SOFT)
            for _, shifted, _ in outcomes
        ]
        self.targets = [
            table((c, circuit.input()) for c in everyone if self._may_hit(e, c)) for e in range(len(outcomes))
        ]
        self._moved = {e: table((c, circuit.input()) for c in members(inside)) for e, inside in self.shifting.items()}
        self._leaks = {
            e: {c: circuit.input() for c in members(inside & reachable(self._parents, first(len(everyone)) & ~inside))}
            for e, inside in self.shifting.items()
        }
        self._alone = {e: table((c, circuit.input()) for c in moved if complete) for e, moved in self._moved.items()}

    def _may_hit(self, e: int, c: int) -> bool:
        return bool(self.cuttable(c) >> e & 1 or (self.kind != HARD and self.shifting.get(e, 0) >> c & 1))

    def _cut(self, e: int, c: int) -> int:
        return self.circuit.both(self.hard[e], self.targets[e].get(c, FALSE))

    @memoized
    def _is_cut_only_in(self, v: int, environments: int) -> int:
        cuts = (self._cut(e, v) * (1 if environments >> e & 1 else -1) for e in members(self.cuttable(v)))
        return self.circuit.all([self.chosen[v], *cuts])

    def _leak(self, e: int, c: int) -> int:
        """Some variable below c did not shift in this environment."""
        return self._leaks[e].get(c, FALSE) if self.shifting[e] >> c & 1 else TRUE

    @memoized
    def _hides(self, p: int, v: int) -> int:
        """The edge p -> v would show nowhere."""
        circuit, (parted, showing) = self.circuit, self.possible_parents(v)[p]
        shifts = (-circuit.both(moved[p], self._leak(e, v)) for e, moved in self._moved.items() if p in moved)
        return circuit.all([self.chosen[p], self._is_cut_only_in(v, parted), -self.some_chosen(showing), *shifts])

    @memoized
    def _cuts_two(self, e: int) -> int:
        return self.circuit.both(self.hard[e], at_least(self.circuit, 2, self.targets[e].values()))

    @memoized
    def _may_close_cycle(self, p: int, v: int) -> int:
        parted = self.possible_parents(v)[p][0]
        if not parted or self.screen.max_targets == 1 or not self._below(v) >> p & 1:
            return FALSE
        return self.circuit.all(map(self._cuts_two, members(parted)))

    @memoized
    def _below(self, v: int) -> int:
        return reachable(self._children, 1 << v)

    def _target_rules(self) -> Iterator[int]:
        circuit = self.circuit
        for e, targets in enumerate(self.targets):
            yield at_most(circuit, self.screen.max_targets, targets.values())
            for c, target in targets.items():
                yield circuit.implies(
                    target, circuit.both(self.chosen[c], TRUE if self.cuttable(c) >> e & 1 else -self.hard[e])
                )

    def _edge_rules(self) -> Iterator[int]:
        circuit = self.circuit
        for (p, v), edge in self.edges.items():
            yield circuit.implies(edge, self._hides(p, v))
            yield circuit.any([-self._hides(p, v), edge, self._may_close_cycle(p, v)])

    def _shift_rules(self) -> Iterator[int]:
        circuit, edges = self.circuit, self.edges
        for e, moved in self._moved.items():
            inside = self.shifting[e]
            for v, is_moved in moved.items():
                from_above = (circuit.both(edges[p, v], moved[p]) for p in members(self._parents[v] & inside))
                yield circuit.iff(is_moved, circuit.any([self.targets[e].get(v, FALSE), *from_above]))
            for v, leaks in self._leaks[e].items():
                ways = (circuit.both(edges[v, w], self._leak(e, w)) for w in members(self._children[v]))
                yield circuit.iff(leaks, circuit.any(ways))
            for holders in sorted({self.around[x] & inside for x in members(self.outcomes[e].shifted or 0)}):
                yield circuit.any(moved[c] for c in members(holders))

    def _completeness_rules(self) -> Iterator[int]:
        circuit, everyone = self.circuit, range(len(self.subsets))
        ways: list[list[int]] = [[] for _ in everyone]
        sources = [-circuit.any(self.parents(v).values()) for v in everyone]
        unmoved = []
        for e, (_, shifted, control) in enumerate(self.outcomes):
            cut_off = table((v, circuit.both(self._cut(e, v), -sources[v])) for v in self.targets[e])
            none, two = -circuit.any(cut_off.values()), at_least(circuit, 2, cut_off.values())
            unmoved += [] if shifted else [none]
            for v in () if control else everyone if shifted is None else self._alone[e]:
                by_cutting = circuit.both(cut_off.get(v, FALSE), -two)
                way = circuit.either(by_cutting, circuit.both(none, sources[v]) if self.kind == HARD else none)
                if shifted is not None:
                    yield circuit.implies(self._alone[e][v], circuit.all([way, self.chosen[v], -self._leak(e, v)]))
                ways[v].append(way if shifted is None else self._alone[e][v])
        yield circuit.any(unmoved)
        yield from (circuit.implies(chosen, circuit.any(own)) for chosen, own in zip(self.chosen, ways))

    def _common_lemmas(self) -> Iterator[int]:
        """Those on one latent, or on two of which one is certain. They rule out most candidates."""
        for v in range(len(self.subsets)):
            yield from (self.excludes(v, x) for x in self.showing(v))
            for u in members(self.certain & ~(1 << v)):
                of_u, of_v = self._parents[u], self._parents[v]
                around = {
                    (a & b & of_u, a & b & of_v): e
                    for e, (a, b) in enumerate(zip(self.joined(u), self.joined(v)))
                    if a >> v & 1
                }
                yield from (self.explains(e, u, v) for e in around.values())

    def base(self) -> int:
        rules = [*self._target_rules(), *self._edge_rules(), *self._shift_rules(), *map(self.some_chosen, self.around)]
        return self.circuit.all(
            [*rules, *self._common_lemmas(), *(self._completeness_rules() if self.complete else ())]
        )

    def has_nested_latents(self) -> int:
        inner = (self.some_chosen(self.inside(subset) & ~(1 << c)) for c, subset in enumerate(self.subsets))
        return self.circuit.any(map(self.circuit.both, self.chosen, inner))

    def parents(self, v: int) -> Table[int]:
        return table((p, self.edges[p, v]) for p in members(self._parents[v]))

    def inherits(self, e: int, child: int, other: int) -> int:
        return self._has_parent(child, self._parents[child] & self.joined(child)[e] & self.joined(other)[e])

    @memoized
    def _has_parent(self, v: int, among: int) -> int:
        return self.circuit.any([self.edges[p, v] for p in members(among)])

    def _would_shift(self, c: int, x: int) -> Iterator[int]:
        """The literals that c moved in an environment in which x did not."""
        return (
            moved[c] for e, moved in self._moved.items() if c in moved and not (self.outcomes[e].shifted or 0) >> x & 1
        )

    def excludes(self, c: int, x: int) -> int:
        return self.circuit.any([super().excludes(c, x), *self._would_shift(c, x)])

    def _leaves(self, start: int, goal: int, cut: int) -> int:
        """Some edge leaves the cut, as it must if the start has a descendant among the goal."""
        cut &= first(len(self.subsets))
        if not cut >> start & 1 or cut & goal:
            raise ValueError("the cut does not part a latent from its goal")
        return self.circuit.any([self.edges[u, v] for u in members(cut) for v in members(self._children[u] & ~cut)])

    def _tight_cut(self, below: int, goal: int) -> int:
        """These latents, and all candidates that could reach the goal only through them. So few edges can leave it."""
        return first(len(self.subsets)) & ~reachable(self._parents, goal, below)

    def closes(self, p: int, v: int, cut: int) -> int:
        """An edge p -> v that would show nowhere is there, or v lies above p."""
        return self.circuit.any([-self._hides(p, v), self.edges[p, v], self._leaves(v, 1 << p, cut)])

    def reaches(self, e: int, v: int, x: int, cut: int) -> int:
        """If v alone explains an environment in which x shifted, x lies below it."""
        if not (self.outcomes[e].shifted or 0) >> x & 1:
            return TRUE
        return self.circuit.implies(self._alone[e][v], self._leaves(v, self.around[x] & self.shifting[e], cut))

    def no_cycle(self, *nodes: int) -> int:
        return -self.circuit.all(self.edges[pair] for pair in pairwise([*nodes, nodes[0]]))

    @property
    def lemmas(self) -> dict[str, Callable[..., int]]:
        return super().lemmas | {"closes": self.closes, "reaches": self.reaches, "no cycle": self.no_cycle}

    def latent_graph(self, assignment: Assignment) -> dict[int, int]:
        """Each chosen candidate's parents."""
        latents = assignment.bitset(self.chosen)
        return {
            v: bitset_of(p for p in members(self._parents[v] & latents) if assignment[self.edges[p, v]])
            for v in members(latents)
        }

    def choice(self, assignment: Assignment) -> list[Intervention]:
        """Each environment's intervention on the candidates."""
        hit = (bitset_of(targets.concrete(assignment.__getitem__)) for targets in self.targets)
        return [Intervention(own, not own or assignment[hard]) for own, hard in zip(hit, self.hard)]

    def _broken_paths(self, assignment: Assignment, parents: Mapping[int, int]) -> Iterator[Lemma]:
        latents, size = bitset_of(parents), len(self.subsets)
        children = transpose([parents.get(v, 0) for v in range(size)], size)
        try:
            TopologicalSorter({v: members(own) for v, own in parents.items()}).prepare()
        except CycleError as error:
            yield "no cycle", *error.args[1][1:]
        for v, own in parents.items():
            for p in members(self._parents[v] & latents & ~own):
                is_missing = self._may_close_cycle(p, v) != FALSE and assignment[self._hides(p, v)]
                if is_missing and not (below := reachable(children, 1 << v)) >> p & 1:
                    yield "closes", p, v, self._tight_cut(below, 1 << p)
        for e, alone in self._alone.items():
            for v in sorted(alone.concrete(assignment.__getitem__)):
                below = reachable(children, 1 << v)
                if missed := (self.outcomes[e].shifted or 0) & ~image(self.subsets, below):
                    x = lowest(missed)
                    yield "reaches", e, v, x, self._tight_cut(below, self.around[x] & self.shifting[e])

    def broken_lemmas(self, assignment: Assignment) -> list[Lemma]:
        parents = self.latent_graph(assignment)
        return [
            *(("covers", *gap) for gap in self.uncovered(bitset_of(parents))),
            *(("explains", *pair) for pair in self.unexplained(parents)),
            *self._broken_paths(assignment, parents),
        ]
