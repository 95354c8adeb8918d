"""The first, serial step of generation: fix the blocks and the horizon.

The heaviest atoms are drawn in stages until they pin the total mass W down. That takes a bounded
number of atoms, whatever the size of the graph. They alone choose the horizon T, by which every
block has all the hits it needs, except with a probability under 1e-12.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats
from caronfox.measures.terms import Terms
from caronfox.models.wiring import ONE_MODE
from caronfox.sampling.exact.atoms import discover

Admit = Callable[[float], None]
"""Takes a lower bound on the number of links, and raises if that is too many."""

BLOCK_ENDS = 2**19  # A block of this many link ends is shuffled within the cache.
MANY_BLOCKS = 2**10  # From here on blocks grow instead, so that their pairs stay large,
LARGE_BLOCK_ENDS = 2**26  # until they reach this size.
HEAVY_SHARE = 1 / 16  # Atoms hit within this share of the horizon are drawn one by one.
_LOG_ODDS = 30.0  # Each bound on a mass fails with a probability under e^−30.


@dataclass(frozen=True)
class Plan:
    """Block a holds the atoms `known[a::blocks]`, and an independent draw of `rest`."""

    seed: int
    blocks: int
    horizon: float
    known: Floats
    rest: Terms
    span: float
    """The atoms of `rest` that would be hit within this time are drawn one by one."""


def _least_mass(terms: Terms) -> float:
    """A lower bound on the total mass, from P(R < κ₁ − x) ≤ exp(−x² / 2κ₂)."""
    with np.errstate(over="ignore"):
        means = np.exp(np.minimum(terms.log_mean_by_term(), 600))
        variance = (means * (1 - terms.sigma) / terms.rate).sum()
    return max(0.0, float(means.sum()) - math.sqrt(2 * _LOG_ODDS * variance))


def _most_mass(terms: Terms) -> float:
    """An upper bound on the total mass, from P(R > r) ≤ exp(−Ψ(−λ) − λr)."""
    slopes = terms.rate.min() * 0.5 ** np.arange(1, 40)
    with np.errstate(over="ignore"):
        return float(((terms.tilted(-slopes).psi(slopes) + _LOG_ODDS) / slopes).min())


def _horizon(most: float, least_in_block: float) -> float:
    if least_in_block == 0:
        return math.inf
    return 2 * most + 30 * math.sqrt(most / least_in_block) + 40 / least_in_block


def _block_count(links: float) -> int:
    ends = 2 * links
    return max(1, int(min(ends / BLOCK_ENDS, max(MANY_BLOCKS, ends / LARGE_BLOCK_ENDS))))


def make_plan(terms: Terms, seed: int, admit: Admit) -> Plan | None:
    """The plan for one graph, or None if its mass is under 1e-6, so that it has no edge."""
    rng = seeds.stream(seed, "plan")
    known, time, span = np.empty(0), 0.0, 1.0
    while terms.psi(span) > 1000:
        span /= 16
        if span < 1e-40:  # A thousand atoms are heavier than 1e40.
            admit(math.inf)
    while True:
        known = np.concatenate([known, discover(rng, terms.tilted(time), span)])
        time += span
        rest = terms.tilted(time)
        with np.errstate(over="ignore"):
            found = float(known.sum())
        least, most = found + _least_mass(rest), found + _most_mass(rest)
        admit(ONE_MODE.links(least))
        if most < 1e-6:
            return None
        alone = _horizon(most, least)
        if most <= 1.03 * least or time >= HEAVY_SHARE * alone:
            break
        span = 3 * time

    known = np.sort(known)[::-1].copy()
    blocks = _block_count(ONE_MODE.links(least))
    while True:
        share = rest.scaled(-math.log(blocks))
        horizon = _horizon(most, float(known[blocks - 1 :: blocks].sum()) + _least_mass(share))
        if blocks == 1 or horizon <= 1.25 * alone:
            return Plan(seed, blocks, horizon, known, share, max(0.0, HEAVY_SHARE * horizon - time))
        blocks //= 2
