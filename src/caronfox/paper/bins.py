"""Degree distributions in logarithmic bins: counted in a graph, and expected under a measure."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from caronfox._core.types import Floats, Ints
from caronfox.measures.base import Measure
from caronfox.models.expectations import expect

_DOUBLINGS = 16  # Of the degree, with two bins in each.
_HEAVIEST = 100  # The integral over weights stops here,
_LIGHTEST = 1e-12  # and starts at this times the t at which Ψ(t) = 1.

LIMITS: Ints = np.unique(np.rint(2 ** (np.arange(2 * _DOUBLINGS + 1) / 2)).astype(np.int64))
"""Bin k holds the degrees from `LIMITS[k]` up to, but without, `LIMITS[k + 1]`."""

CENTRES: Floats = np.sqrt(LIMITS[:-1] * (LIMITS[1:] - 1.0))
"""The geometric mean of each bin's least and greatest degree."""

LEAST_SHOWN = 5
"""A bin with fewer nodes than this is mostly noise, and is not plotted."""


def counted(degrees: Ints) -> Ints:
    """The number of nodes in each bin."""
    below = np.append(0, np.bincount(degrees, minlength=LIMITS[-1]).cumsum())
    return np.diff(below[LIMITS])


def expected(measure: Measure) -> Floats:
    """The expected number of nodes in each bin, for weights that die out by `_HEAVIEST`.

    A node of weight w has Poisson(Ψ(2w)) neighbours. Only degree 1 needs the care that `expect`
    takes over the smallest weights, and `expect` would be slow to go through every high degree.
    """
    step = 0.5 / math.sqrt(LIMITS[-1])  # In log w: half the relative sd of the highest degree.
    least = _LIGHTEST * measure.inverse_laplace_exponent(1.0)
    w = np.exp(np.arange(math.log(least), math.log(_HEAVIEST), step))
    atoms = measure.density(w) * w * step
    reaches_limit = special.pdtrc(LIMITS[1:, None] - 1, measure.laplace_exponent(2 * w))
    at_least = reaches_limit @ atoms
    return np.append(expect(measure, max_degree=1).degree_counts[1], -np.diff(at_least))


def per_degree(counts: ArrayLike) -> Floats:
    """Counts in bins as counts for each degree, with NaN for none so that a plot skips it."""
    values = np.asarray(counts, float)
    return np.asarray(np.where(values > 0, values, np.nan) / np.diff(LIMITS))
