"""Estimates of the coefficients that the design of the experiments identifies, with no use of faithfulness."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from random import Random
from typing import NamedTuple

import numpy as np

from causalsat.data.table import Floats
from causalsat.linear.consequences import Consequences, Source
from causalsat.linear.evidence import Covariance, Effect, Experiment, Experiments
from causalsat.linear.matrices import Matrices
from causalsat.linear.model import LinearModel
from causalsat_encodings.circuit import Tick
from causalsat_encodings.linear.graphs import DIRECTED, Feature

MAX_VARIABLES = 40
Z = 1.959964


class Interval(NamedTuple):
    """With 95% confidence, by the normal approximation."""

    value: float
    error: float

    @property
    def ends(self) -> tuple[float, float]:
        return self.value - Z * self.error, self.value + Z * self.error


def identified(evidence: Experiments, tick: Tick) -> list[Feature]:
    """Those that the same effects would determine exactly, in a model with every edge and random numbers."""
    rng, names = Random(0), evidence.variables
    numbers = {pair: Fraction(rng.randrange(1, 10**6), 10**6 * len(names)) for pair in permutations(names, 2)}
    generic = Matrices(LinearModel(names, numbers), tick)
    experiments = tuple(Experiment(False, one.intervened, one.observed) for one in evidence.experiments)
    sources = [
        Source((None, Effect(u, v, generic.effect(one.intervened, u, v))), one.intervened)
        for one in evidence.experiments
        for u, v, _, _ in one.effects
    ]
    known = Consequences(replace(evidence, experiments=experiments), sources, tick)
    return [edge for edge in generic.model.numbers if not known.root().reduced(known.unknowns.value(edge))[0].unknowns]


def _correlations(experiment: Experiment) -> Floats:
    """Among the errors of its effects: that of the residuals times that of the slopes, if a covariance shows them."""
    covariance: Covariance = experiment.covariance
    if not covariance.samples or not all({u, v} <= set(covariance.variables) for u, v, _, _ in experiment.effects):
        return np.eye(len(experiment.effects))
    whole, at = np.array(covariance.matrix, dtype=float), covariance.variables.index
    held = [i for i, v in enumerate(covariance.variables) if experiment.intervened >> v & 1]
    inverse = np.linalg.inv(whole[np.ix_(held, held)])
    residual = whole - whole[:, held] @ inverse @ whole[held]
    causes, effects = (
        [held.index(at(one.cause)) for one in experiment.effects],
        [at(one.effect) for one in experiment.effects],
    )
    joint = inverse[np.ix_(causes, causes)] * residual[np.ix_(effects, effects)]
    return np.asarray(joint / np.sqrt(np.outer(joint.diagonal(), joint.diagonal())))


def estimates(evidence: Experiments, tick: Tick) -> Iterator[tuple[Feature, Interval]]:
    """The B whose effects are nearest to those measured, in standard errors. Nothing if that search does not settle."""
    from scipy.linalg import block_diag
    from scipy.optimize import least_squares

    size, experiments = len(evidence.variables), [one for one in evidence.experiments if one.effects]
    if not experiments or size > MAX_VARIABLES or not (wanted := identified(evidence, tick)):
        return
    effects = [effect for one in experiments for effect in one.effects]
    measured, errors = (np.array([float(one[i]) for one in effects]) for i in (2, 3))
    errors = np.where(errors > 0, errors, errors[errors > 0].min(initial=1) / 1000)
    off = ~np.eye(size, dtype=bool)

    def predicted(point: Floats) -> tuple[Floats, Floats]:
        """The effects, and how they change with the coefficients."""
        tick()
        b, values, slopes = np.zeros((size, size)), [], []
        b[off] = point
        for one in experiments:
            free = np.array([not one.intervened >> v & 1 for v in range(size)])
            responses = np.linalg.pinv(np.eye(size) - free[:, None] * b)
            values += [responses[v, u] for u, v, _, _ in one.effects]
            slopes += [np.outer(responses[v] * free, responses[:, u])[off] for u, v, _, _ in one.effects]
        return (np.array(values) - measured) / errors, np.array(slopes) / errors[:, None]

    start = np.random.default_rng(0).normal(size=off.sum()) / 1000
    fit = least_squares(
        lambda point: predicted(point)[0], start, lambda point: predicted(point)[1], x_scale="jac", max_nfev=200
    )
    if fit.status > 0:
        lengths = np.linalg.norm(fit.jac, axis=0)
        lengths[lengths < 1e-12 * lengths.max()] = np.inf
        gains = np.linalg.pinv(fit.jac / lengths, rcond=1e-10) / lengths[:, None]
        variances = ((gains @ block_diag(*map(_correlations, experiments))) * gains).sum(axis=1)
        for (v, u), value, variance in zip(np.argwhere(off).tolist(), fit.x, variances):
            if (edge := Feature(DIRECTED, u, v)) in wanted:
                yield edge, Interval(float(value), float(np.sqrt(variance)))
