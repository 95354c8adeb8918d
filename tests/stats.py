"""Assertions whose tolerances come from the Monte Carlo error."""

import numpy as np

Z = 4.5
"""A true claim is further than this many standard errors from its estimate 7 times in a million."""

LEVEL = 1e-4
"""The p-value under which a test of a whole law fails."""


def z_score(samples, expected):
    """How many standard errors the mean of independent samples is from `expected`."""
    samples = np.asarray(samples, float)
    return (samples.mean(axis=0) - expected) / samples.std(axis=0, ddof=1) * len(samples) ** 0.5


def z_between(first, second):
    """How many standard errors the means of two independent samples are apart."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    variance = first.var(axis=0, ddof=1) / len(first) + second.var(axis=0, ddof=1) / len(second)
    return (first.mean(axis=0) - second.mean(axis=0)) / np.sqrt(variance)


def assert_within_error(z):
    assert np.all(np.abs(z) < Z), f"z-scores {np.round(z, 1)}"


def assert_rejected(z):
    """For negative controls: a wrong law must fail `assert_within_error`."""
    assert np.any(np.abs(z) > Z), f"z-scores {np.round(z, 1)}"
