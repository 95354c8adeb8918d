"""Draws of a graph's counts from their moments alone, so that no graph need be drawn."""

import math

import numpy as np

from caronfox._core.types import Floats

GRAPHS = 32
"""How many graphs' counts are drawn for each set of moments."""
_LEAST_MEAN = 1e-100  # Stands for a mean of 0, where it divides. Its square is still a float.
_TINY = 1e-300  # Likewise for a product of sds.
_MOST_EXACT = 1e12  # A count with a larger mean has no Poisson noise to speak of.
_LEAST_EXCESS = 1e-9  # A negative binomial with this variance over its mean's is a Poisson.
_LEAST_CHANCE = 1e-3  # And so is a binomial with this chance of success.
_ROUNDING = 1e-12  # A mean within this share of a whole number needs no further trial.


def draw_sizes(rng: np.random.Generator, mean: Floats, covariance: Floats) -> Floats:
    """(2, graphs): log-normal edges and nodes with these moments."""
    size = np.maximum(mean, _LEAST_MEAN)
    of_logs = np.log1p(np.maximum(covariance / np.outer(size, size), 0))
    sd = np.sqrt(of_logs.diagonal())[:, None]
    correlation = min(of_logs[0, 1] / max(float(sd.prod()), _TINY), 1.0)
    z = rng.normal(size=(2, GRAPHS))
    z[1] = correlation * z[0] + math.sqrt(1 - correlation * correlation) * z[1]
    return np.asarray(np.rint(mean[:, None] * np.exp(sd * z - sd * sd / 2)))


def _negative_binomial(rng: np.random.Generator, mean: Floats, excess: Floats) -> Floats:
    """Poisson counts with gamma rates, whose variance is (1 + `excess`) times their mean."""
    excess = np.maximum(excess, _LEAST_EXCESS)
    rates = rng.gamma(mean / excess, excess, (GRAPHS, len(mean)))
    exact = rng.poisson(np.minimum(rates, _MOST_EXACT))
    return np.where(rates < _MOST_EXACT, exact, np.rint(rates))


def _binomial(rng: np.random.Generator, mean: Floats, chance: Floats) -> Floats:
    """Counts whose variance is about (1 − `chance`) times their mean."""
    mean = np.minimum(mean, _MOST_EXACT)
    fewest = np.ceil(mean * (1 - _ROUNDING))
    trials = np.maximum(fewest, np.rint(mean / np.maximum(chance, _LEAST_CHANCE)))
    chance = np.minimum(mean / trials, 1)
    return np.asarray(rng.binomial(trials.astype(np.int64), chance, (GRAPHS, len(mean))))


def draw_counts(rng: np.random.Generator, mean: Floats, variance: Floats) -> Floats:
    """(graphs, counts): whole numbers with these moments, binomial or negative binomial."""
    mean = np.maximum(mean, _LEAST_MEAN)
    excess = np.maximum(variance, 0) / mean - 1
    wide, narrow = _negative_binomial(rng, mean, excess), _binomial(rng, mean, -excess)
    return np.where((excess > 0) | (mean > _MOST_EXACT), wide, narrow)
