"""Random variates for compiled code.

`rng` is the four-word state of an SFC64 generator, from `seeds.stream`. It is inlined into the
hot loops, where a NumPy `Generator` would cost an indirect call per variate. The coefficients
within each method are those of the paper that it names.
"""

import math
from typing import Any

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Floats

_U = np.uint64
_TAIL = 3.6541528853610088  # Where the base of the normal's 256-layer ziggurat ends,
_EXP_TAIL = 7.69711747013104972  # and that of the exponential's.
_LARGE_MEAN = 10  # From here on Hörmann's method holds, and beats a search.
_STIRLING_FROM = 1e4  # From this count on, one term of Stirling's series is exact to rounding.


def _ziggurat(tail: float, tail_area: float, power: int) -> tuple[Floats, Floats]:
    """Widths and heights of 256 layers of equal area under exp(−x^power / power)."""
    height = math.exp(-(tail**power) / power)
    area = tail * height + tail_area
    widths = [area / height, tail]
    for _ in range(254):
        height += area / widths[-1]
        widths.append((-power * math.log(height)) ** (1 / power))
    edges = np.array([*widths, 0.0])
    return edges, np.exp(-(edges**power) / power)


_WIDTH, _HEIGHT = _ziggurat(_TAIL, math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2)), 2)
_EXP_WIDTH, _EXP_HEIGHT = _ziggurat(_EXP_TAIL, math.exp(-_EXP_TAIL), 1)


@inline
def bits(rng: Array) -> Any:
    """64 random bits."""
    a, b, c, counter = rng[0], rng[1], rng[2], rng[3]
    result = a + b + counter
    rng[0] = b ^ (b >> _U(11))
    rng[1] = c + (c << _U(3))
    rng[2] = ((c << _U(24)) | (c >> _U(40))) + result
    rng[3] = counter + _U(1)
    return result


@inline
def uniform(rng: Array) -> float:
    """Uniform on (0, 1), ends excluded."""
    return float((np.int64(bits(rng) >> _U(12)) + 0.5) * 2.0**-52)


@inline
def exponential(rng: Array) -> float:
    """Exponential with rate 1, by Marsaglia and Tsang's ziggurat. It is never 0."""
    while True:
        word = bits(rng)
        layer = word & _U(255)
        x = float((np.int64(word >> _U(12)) + 0.5) * 2.0**-52 * _EXP_WIDTH[layer])
        if x < _EXP_WIDTH[layer + _U(1)]:
            return x
        if layer == 0:
            return _EXP_TAIL - math.log(uniform(rng))
        low, high = _EXP_HEIGHT[layer], _EXP_HEIGHT[layer + _U(1)]
        if low + uniform(rng) * (high - low) < math.exp(-x):
            return x


@kernel
def _normal_outside_core(rng: Array, layer: int, x: float) -> float:
    """The ziggurat's rare cases: a draw from the tail, or x if under the curve, or else NaN."""
    if layer > 0:
        y = _HEIGHT[layer] + uniform(rng) * (_HEIGHT[layer + 1] - _HEIGHT[layer])
        return x if y < math.exp(-x * x / 2) else math.nan
    while True:
        beyond = exponential(rng) / _TAIL
        if 2 * exponential(rng) > beyond * beyond:
            return math.copysign(_TAIL + beyond, x)


@inline
def normal(rng: Array) -> float:
    """Standard normal, by Marsaglia and Tsang's ziggurat."""
    while True:
        word = np.int64(bits(rng))
        layer = int(word & 255)
        x = float((word >> 11) * 2.0**-52 * _WIDTH[layer])
        if abs(x) < _WIDTH[layer + 1]:
            return x
        x = _normal_outside_core(rng, layer, x)
        if not math.isnan(x):
            return x


@inline
def _gamma_above_one(rng: Array, shape: float) -> float:
    """Marsaglia and Tsang's (2000) cubed normal."""
    d = shape - 1 / 3
    spread = 1 / math.sqrt(9 * d)
    while True:
        x = normal(rng)
        v = 1 + spread * x
        if v > 0:
            v = v * v * v
            u = uniform(rng)
            x *= x
            if u < 1 - 0.0331 * x * x or math.log(u) < x / 2 + d * (1 - v + math.log(v)):
                return d * v


@inline
def gamma(rng: Array, shape: float) -> float:
    """Gamma with rate 1. A small shape can underflow to 0."""
    small = shape < 1
    draw = _gamma_above_one(rng, shape + 1 if small else shape)
    return draw * math.exp(-exponential(rng) / shape) if small else draw


@kernel
def log_gamma(rng: Array, shape: float) -> float:
    """The log of a gamma variate, which never underflows."""
    return math.log(gamma(rng, shape + 1)) - exponential(rng) / shape


@kernel
def _poisson_large(rng: Array, mean: float) -> int:
    """Hörmann's (1993) transformed rejection, for a mean of 10 or more."""
    b = 0.931 + 2.53 * math.sqrt(mean)
    a = 0.02483 * b - 0.059
    while True:
        u, v = uniform(rng) - 0.5, uniform(rng)
        edge = 0.5 - abs(u)
        k = np.floor((2 * a / edge + b) * u + mean + 0.43)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return int(k)
        if k < 0:
            continue
        if k < _STIRLING_FROM:
            log_mass = k * math.log(mean) - mean - math.lgamma(k + 1)
        else:  # Stirling's series, in a form that does not cancel at a huge mean.
            log_mass = k * math.log1p((mean - k) / k) + (k - mean)
            log_mass -= math.log(2 * math.pi * k) / 2 + 1 / (12 * k)
        if math.log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / edge**2 + b)) <= log_mass:
            return int(k)


@inline
def _search_poisson(u: float, mean: float, k: int, mass: float) -> int:
    """Invert a Poisson law from `k` upwards, where `mass` is the probability of `k`."""
    while u > mass > 0:
        u -= mass
        k += 1
        mass *= mean / k
    return k


@kernel
def poisson(rng: Array, mean: float) -> int:
    """Poisson."""
    if mean >= _LARGE_MEAN:
        return _poisson_large(rng, mean)
    u = uniform(rng)
    return 0 if u < 1 - mean else _search_poisson(u, mean, 0, math.exp(-mean))


@kernel
def positive_poisson(rng: Array, mean: float, u: float) -> int:
    """Poisson given that it is at least 1. It is 1 whenever the uniform `u` is over mean / 2."""
    if u >= mean / 2:
        return 1
    if mean < _LARGE_MEAN:
        return _search_poisson(1 - u, mean, 1, mean / math.expm1(mean))
    while True:
        k = _poisson_large(rng, mean)
        if k > 0:
            return k
