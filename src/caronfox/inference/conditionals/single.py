"""The chance that an edge is one link, with no call or branch, so that a loop over it uses SIMD."""

import numpy as np

from caronfox._core.jit import vector
from caronfox._core.types import Floats

_HIGHEST_RATE = 37.0  # Over this, the chance is lost beside the rate.
_DEPTH = 30  # Up to there, the continued fraction is exact to rounding with this many levels.
_COEFFICIENTS = _DEPTH // 2 + 1


def _convergent() -> tuple[Floats, Floats]:
    """Lambert's h coth h = 1 + h² / (3 + h² / (5 + …)), as two polynomials in h², lowest first."""
    above, below = np.zeros((2, _COEFFICIENTS))
    above[0], below[0] = 2 * _DEPTH + 1, 1
    for level in reversed(range(_DEPTH)):
        above, below = (2 * level + 1) * above + np.roll(below, 1), above
    return above, below


_ABOVE, _BELOW = (tuple(own.tolist()) for own in _convergent())


@vector
def _polynomial(coefficients: tuple[float, ...], t: float) -> float:
    """By Horner's rule on the even and the odd powers apart, as the two can then overlap."""
    even, odd = coefficients[_COEFFICIENTS - 2], coefficients[_COEFFICIENTS - 1]
    for n in range(_COEFFICIENTS - 4, -1, -2):
        even, odd = even * (t * t) + coefficients[n], odd * (t * t) + coefficients[n + 1]
    return even + t * odd


@vector
def single_chance(rate: float) -> float:
    """x / (e^x − 1), which is the chance that a Poisson count of rate x is 1, if it is not 0.

    With h = x / 2, it is h coth h − h. So its error is about that of rounding x.
    """
    h = min(rate, _HIGHEST_RATE) / 2
    return _polynomial(_ABOVE, h * h) / _polynomial(_BELOW, h * h) - h
