"""Rank-normalised R-hat and effective sample sizes (Vehtari and others, 2021).

They are tested against ArviZ, whose import alone takes longer than a small fit. Every function
takes (chains, draws), and gives NaN for too few draws or for draws that are all the same.
"""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from caronfox._core.types import Array, Floats

MOST_RHAT = 1.01
LEAST_ESS = 400


def _halves(draws: Array) -> Array:
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]])


@lru_cache(maxsize=4)
def _scores(size: int) -> Floats:
    """The normal scores of the ranks 1, 1.5, 2, …, `size`."""
    quantile = NormalDist().inv_cdf
    return np.array([quantile((k / 2 - 3 / 8) / (size + 1 / 4)) for k in range(2, 2 * size + 1)])


def _normalised(draws: Array) -> Floats:
    _, inverse, ties = np.unique(draws, return_inverse=True, return_counts=True)
    return _scores(draws.size)[2 * np.cumsum(ties) - ties - 1][inverse].reshape(draws.shape)


def _usable(draws: Array) -> bool:
    return draws.shape[1] >= 4 and not np.isnan(draws).any() and bool(draws.min() < draws.max())


def _plain_rhat(draws: Floats) -> float:
    within = draws.var(axis=1, ddof=1).mean()
    if within < 1e-20:
        return math.inf if np.ptp(draws) else 1.0
    return math.sqrt(1 - 1 / draws.shape[1] + draws.mean(axis=1).var(ddof=1) / within)


def _plain_ess(draws: Floats) -> float:
    """With Geyer's initial monotone sequence of sums of pairs of autocorrelations."""
    length = draws.shape[1]
    if not np.ptp(draws):
        return float(draws.size)
    spectrum = np.fft.rfft(draws - draws.mean(axis=1, keepdims=True), 2 * length)
    covariance = np.fft.irfft(np.abs(spectrum) ** 2)[:, :length].mean(axis=0) / length
    total = covariance[0] + draws.mean(axis=1).var(ddof=1)
    correlation = 1 - (covariance[0] * length / (length - 1) - covariance) / total
    correlation[0] = 1
    pairs = correlation[: 2 * max(1, (length - 1) // 2)].reshape(-1, 2).sum(axis=1)
    end = int(np.argmax(np.append(pairs[:-1], 0) <= 0))
    time = 2 * np.minimum.accumulate(pairs[:end]).sum() - 1 + max(correlation[2 * end], 0)
    return float(draws.size / max(time, 1 / math.log10(draws.size)))


def rhat(draws: Array) -> float:
    """The larger of the split R-hats of the ranks and of the ranks of the absolute deviations."""
    if not _usable(draws):
        return math.nan
    halves = _halves(draws)
    folded = np.abs(halves - np.median(halves))
    return max(_plain_rhat(_normalised(halves)), _plain_rhat(_normalised(folded)))


def ess_bulk(draws: Array) -> float:
    """The effective sample size of the ranks."""
    return _plain_ess(_normalised(_halves(draws))) if _usable(draws) else math.nan


def ess_tail(draws: Array) -> float:
    """The smaller of the effective sample sizes of the 5% and 95% quantiles."""
    if not _usable(draws):
        return math.nan
    return min(_plain_ess(1.0 * _halves(draws <= q)) for q in np.quantile(draws, [0.05, 0.95]))


def has_converged(draws: Array) -> bool:
    """Whether R-hat and bulk ESS meet their thresholds. NaN, as from a stuck chain, does not."""
    return rhat(draws) <= MOST_RHAT and ess_bulk(draws) >= LEAST_ESS
