"""The law of growth: how many nodes of the twin each model node becomes.

A Caron-Fox graph with K = X² times the edges is like K p-samples of itself, with p = 1/X, and an
atom is in X of them. With the rate λ, it has an edge in one with the chance 1 − e^(−λ), and in any
with the chance 1 − e^(−λX). So a node of the large graph stands, on average, in

    span = X (1 − e^(−λ)) / (1 − e^(−λX))

copies, and the K copies of a model node are K / span nodes of the twin. Given its degree d, a
node's rate is Gamma(d − σ, 1), where σ is the share of its side's nodes that have degree 1.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.sorting import order_by
from caronfox._core.types import Floats, Ints
from caronfox.twins.profile.profile import Profile

ANCHORS = 2
"""So many top hubs never stand alone. Their runs overlap, and hold all the copies together."""

_MOST_SIGMA = 0.99  # A side of nothing but leaves would have no rate at all.
_LEAST_RATE = 1e-12  # A draw may round to 0, where the span is 1 only in the limit.
_HALF = 0.499  # Rounds as 1/2 does, but sums of halves make no ties.


class Runs(NamedTuple):
    """For each model node, the expected number of the twin's nodes that stand for it."""

    number: Floats
    alone: Floats
    """The share of those that stand alone in one copy."""


def by_law(rng: np.random.Generator, profile: Profile, times: float, closed: Floats) -> Runs:
    """The runs at `times` times the edges.

    A node stands alone in a copy with the chance `closed`: a neighbourhood that is all linked,
    such as the authors of one paper, seldom comes again.
    """
    degree, sigma = profile.nodes.degree, np.empty(profile.n_nodes)
    for nodes in profile.sides():
        sigma[nodes] = min(np.mean(degree[nodes] == 1), _MOST_SIGMA)
    rate, scale = rng.standard_gamma(degree - sigma) + _LEAST_RATE, math.sqrt(times)
    span = scale * np.expm1(-rate) / np.expm1(-rate * scale)
    alone = times * closed
    alone[order_by(-degree)[:ANCHORS]] = 0
    count = alone + (times - alone) / span
    return Runs(count, alone / count)


def rounded(counts: Floats, order: Ints) -> Ints:
    """Whole numbers whose running sum, in this order, is the nearest to that of the counts."""
    whole = np.empty(len(counts), np.int64)
    whole[order] = np.diff(np.floor(np.cumsum(counts[order]) + _HALF), prepend=0)
    return whole
