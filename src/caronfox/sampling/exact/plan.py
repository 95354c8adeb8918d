"""The first, serial step of generation: fix the blocks and the horizon.

The heaviest atoms are drawn in stages until they pin the total mass W down. That takes a bounded
number of atoms, whatever the size of the graph. They alone choose the horizon T, by which every
block has all the hits it needs, but for the tiny chance that `_horizon` derives.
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
_LOG_ODDS = 30.0  # Each bound on a mass fails with a probability under e^−30, or 1e-13.
_FIRST_ATOMS = 1000  # The first stage expects at most this many atoms.
_PINNED = 1.03  # The stages end once the bounds on the mass are within this ratio.
_NO_EDGE = 1e-6  # A graph of less mass than this has a link with a probability under 1e-12.
_MOST_DELAY = 1.25  # Cutting into blocks may lengthen the horizon by this factor.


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
    """A time T by which a block has more hits H than it needs ends N, under one-mode wiring.

    Let W ≤ M = `most`, and let the block's mass be V ≥ m = `least_in_block`. H is Poisson(TV), and
    N is twice a Poisson(V²) plus a Poisson(2V(W − V)). For any θ > 0, Chernoff's bound is then

        log P(N > H) ≤ V (M (e^2θ − 1) − T (1 − e^−θ)).

    With y² = Mm, this T has Tm = 2y² + 30y + 40: the mean of N, room for its spread, and room for
    a block with few ends. At the best θ the bound is under −37 for every y, and tends to −75.
    M and each block's m can also fail, so a graph of B blocks falls short with a probability under
    (B + 1) · 1e-13. It is then drawn again.
    """
    if least_in_block == 0:
        return math.inf
    mean = ONE_MODE.pair * most
    return mean + 30 * math.sqrt(most / least_in_block) + 40 / least_in_block


def _block_count(links: float) -> int:
    ends = 2 * links
    return max(1, int(min(ends / BLOCK_ENDS, max(MANY_BLOCKS, ends / LARGE_BLOCK_ENDS))))


def make_plan(terms: Terms, seed: int, admit: Admit) -> Plan | None:
    """The plan for one graph, or None if its mass is too small for any edge."""
    rng = seeds.stream(seed, "plan")
    known, time, span = np.empty(0), 0.0, 1.0
    while terms.psi(span) > _FIRST_ATOMS:
        span /= 16
        if span < 1e-40:  # That many atoms are heavier than 1e40.
            admit(math.inf)
    while True:
        known = np.concatenate([known, discover(rng, terms.tilted(time), span)])
        time += span
        rest = terms.tilted(time)
        with np.errstate(over="ignore"):
            found = float(known.sum())
        least, most = found + _least_mass(rest), found + _most_mass(rest)
        admit(ONE_MODE.links(least))
        if most < _NO_EDGE:
            return None
        alone = _horizon(most, least)
        if most <= _PINNED * least or time >= HEAVY_SHARE * alone:
            break
        span = 3 * time

    known = np.sort(known)[::-1].copy()
    blocks = _block_count(ONE_MODE.links(least))
    while True:
        share = rest.scaled(-math.log(blocks))
        horizon = _horizon(most, float(known[blocks - 1 :: blocks].sum()) + _least_mass(share))
        if blocks == 1 or horizon <= _MOST_DELAY * alone:
            return Plan(seed, blocks, horizon, known, share, max(0.0, HEAVY_SHARE * horizon - time))
        blocks //= 2
