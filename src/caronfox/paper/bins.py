"""Degree distributions in logarithmic bins: counted in a graph, and expected under a measure."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from caronfox._core.types import Floats, Ints
from caronfox.measures.base import Measure
from caronfox.models.expectations import expect

LIMITS: Ints = np.unique(np.rint(2 ** (np.arange(33) / 2)).astype(np.int64))
"""Bin k holds the degrees from `LIMITS[k]` up to, but without, `LIMITS[k + 1]`."""

CENTRES: Floats = np.sqrt(LIMITS[:-1] * (LIMITS[1:] - 1.0))


def counted(degrees: Ints) -> Ints:
    """The number of nodes in each bin."""
    below = np.append(0, np.bincount(degrees, minlength=LIMITS[-1]).cumsum())
    return np.diff(below[LIMITS])


def expected(measure: Measure) -> Floats:
    """The expected number of nodes in each bin, for weights that die out by 100.

    A node of weight w has Poisson(Ψ(2w)) neighbours. Only degree 1 needs the care that `expect`
    takes over the smallest weights, and `expect` would be slow to go through every high degree.
    """
    step = 0.5 / math.sqrt(LIMITS[-1])
    least = 1e-12 * measure.inverse_laplace_exponent(1.0)
    w = np.exp(np.arange(math.log(least), math.log(100), step))
    reached = special.pdtrc(LIMITS[1:, None] - 1, measure.laplace_exponent(2 * w))
    at_least = reached @ (measure.density(w) * w * step)
    return np.append(expect(measure, max_degree=1).degree_counts[1], -np.diff(at_least))


def per_degree(counts: ArrayLike) -> Floats:
    """Counts in bins as counts for each degree, with NaN for none so that a plot skips it."""
    values = np.asarray(counts, float)
    return np.asarray(np.where(values > 0, values, np.nan) / np.diff(LIMITS))
