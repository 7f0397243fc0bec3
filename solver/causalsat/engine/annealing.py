"""Local search: simulated annealing and steepest descent. It finds good solutions, and proves nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from math import inf, lcm, log
from random import Random

from causalsat_encodings.boolean.bitsets import wide_bitset
from causalsat_encodings.boolean.circuit import Tick


class Scale:
    """A common unit that makes weights whole numbers. An infinite one becomes `hard`, more than all others together."""

    def __init__(self, weights: Iterable[Fraction | float], typical: Iterable[Fraction | float] | None = None) -> None:
        finite = [weight for weight in weights if isinstance(weight, Fraction)]
        self.unit = lcm(*{weight.denominator for weight in finite})
        usual = sorted(self(weight) for weight in typical or finite if isinstance(weight, Fraction))
        self.typical = usual[len(usual) // 2] if usual else 1
        self.hard = sum(map(self, finite)) + 1

    def __call__(self, weight: Fraction | float) -> int:
        return weight.numerator * self.unit // weight.denominator if isinstance(weight, Fraction) else self.hard


class Weights:
    """A weight for each position of a bitset, held one binary digit at a time so that their sums are quick."""

    def __init__(self, weights: Mapping[int, int]) -> None:
        size, digits = max(weights, default=0) + 1, max(weights.values(), default=0).bit_length()
        self._planes = [
            wide_bitset((i for i, weight in weights.items() if weight >> d & 1), size) for d in range(digits)
        ]

    def of(self, bitset: int) -> int:
        return sum((bitset & plane).bit_count() << digit for digit, plane in enumerate(self._planes))


def anneal[State](
    state: State,
    neighbour: Callable[[State, Random], State | None],
    cost: Callable[[State], float],
    heat: float,
    steps: int,
    rng: Random,
    tick: Tick,
    allowed: Callable[[State], bool] = lambda _: True,
) -> Iterator[tuple[float, State]]:
    """Simulated annealing. It yields each allowed state that is cheaper than all before it, with its cost.

    At first a step that costs `heat` is often taken, and at last only one that costs a hundredth of that.
    """
    best = current = cost(state) if allowed(state) else inf
    if best < inf:
        yield best, state
    for step in range(steps):
        tick()
        if (other := neighbour(state, rng)) is not None:
            tolerated = current - heat * 0.01 ** (step / steps) * log(1 - rng.random())
            if (price := cost(other)) <= tolerated and ((is_allowed := allowed(other)) or current == inf):
                state, current = other, price if is_allowed else inf
                if current < best:
                    yield (best := current), state


def descend[State](
    state: State, neighbours: Callable[[State], Iterable[State]], cost: Callable[[State], float], tick: Tick
) -> tuple[float, State]:
    """Steepest descent: the cost and the state that are reached by moving to the best neighbour while that gains."""
    current = cost(state)
    while True:
        tick()
        price, other = min(
            ((cost(near), near) for near in neighbours(state)), key=lambda priced: priced[0], default=(inf, state)
        )
        if price >= current:
            return current, state
        current, state = price, other
