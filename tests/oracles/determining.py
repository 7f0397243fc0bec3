"""Whether experiments determine a number, by the rank of the Jacobian. It knows nothing of the planner's rules.

If a formula gives the number from the experiments' results, its gradient lies in the span of theirs. That holds at
every model, so the models here have small numbers, which often vanish or cancel.
"""

from itertools import combinations, permutations

import numpy as np

from oracles.brute import subsets

STEP = 1e-30  # a complex step, which differentiates without cancellation


def all_features(size):
    kinds = ("directed", permutations), ("confounded", combinations), ("total", permutations)
    return [(kind, *pair) for kind, pairs in kinds for pair in pairs(range(size), 2)]


def matrices(size, numbers):
    b, errors = np.zeros((2, size, size), complex)
    for (kind, u, v), number in numbers.items():
        if kind == "directed":
            b[v, u] = number
        else:
            errors[u, v] = errors[v, u] = number
    return b, errors


def random_numbers(rng, size, possible, present):
    """A weakly stable model, as a number for each possible edge and each variance."""
    while True:
        numbers = {edge: rng.choice([-1, 1, 2] if edge in present else [-1, 0, 0, 1, 2]) for edge in possible}
        numbers |= {("confounded", v, v): 2 * size + rng.randrange(2) for v in range(size)}
        rest = np.eye(size) - matrices(size, numbers)[0]
        if all(abs(np.linalg.det(rest[np.ix_(kept, kept)])) > 0.5 for kept in map(list, subsets(range(size))) if kept):
            return numbers


def determined(size, numbers, known, effects, covariances):
    """The features that cannot change, to first order, unless a `known` edge or a result of some experiment does."""
    features, identity = all_features(size), np.eye(size)
    b, errors = map(np.array, zip(*(matrices(size, numbers | {key: numbers[key] + STEP * 1j}) for key in numbers)))

    def spread(intervened):
        return np.linalg.inv(identity - b * [[v not in intervened] for v in range(size)])

    def covariance(intervened):
        free = np.diag([float(v not in intervened) for v in range(size)])
        return spread(intervened) @ (free @ errors @ free + identity - free) @ spread(intervened).mT

    def value(kind, u, v):
        return (spread([u]) if kind == "total" else b if kind == "directed" else errors)[:, v, u]

    results = [np.zeros(len(numbers)), *(value(*edge) for edge in known)]
    results += [row for j, u in effects for row in spread(j)[:, u][:, :, j].reshape(len(numbers), -1).T]
    results += [row for j, u in covariances for row in covariance(j)[:, j + u][:, :, j + u].reshape(len(numbers), -1).T]
    _, singular, directions = np.linalg.svd(np.imag(results) / STEP)
    unseen = directions[(singular > 1e-9).sum() :]
    return {feature for feature in features if (abs(unseen @ value(*feature).imag / STEP) < 1e-5).all()}
