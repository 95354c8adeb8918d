"""The first, serial step of generation: fix the blocks and the horizon.

The heaviest atoms are drawn in stages until they pin the total mass W down. That takes a bounded
number of atoms, whatever the size of the graph. They alone choose the horizon T, by which every
block has all the hits it needs, but for the tiny chance that `_horizon` derives.

With two modes, each side has its own blocks and horizon, which the other side's mass sets.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats
from caronfox.measures.base import terms_of
from caronfox.measures.terms import Terms
from caronfox.models.wiring import ONE_MODE, AnyMeasure, Wiring, sides_of, wiring_of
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
_NO_EDGE = 1e-12  # A graph that expects fewer links than this is taken to have none.
_MOST_DELAY = 1.25  # Cutting into blocks may lengthen the horizon by this factor.


@dataclass(frozen=True)
class Side:
    """One measure, cut into blocks.

    The k-th of them holds the atoms `known[k :: len(blocks)]`, and an independent draw of `rest`.
    """

    blocks: range
    mass: float
    """A lower bound on the total mass, and a close one in a large graph."""
    horizon: float
    known: Floats
    rest: Terms
    span: float
    """The atoms of `rest` that would be hit within this time are drawn one by one."""


@dataclass(frozen=True)
class Plan:
    """A side for each measure. Blocks are numbered through all of them, in order."""

    seed: int
    wiring: Wiring
    sides: tuple[Side, ...]

    @property
    def blocks(self) -> int:
        """The number of blocks."""
        return self.sides[-1].blocks.stop

    def side_of(self, block: int) -> Side:
        """The side that a block belongs to."""
        return next(side for side in self.sides if block in side.blocks)

    def meetings(self) -> list[tuple[range, range]]:
        """The blocks of each two sides whose ends meet, the earlier side first."""
        pairs = enumerate(self.wiring.partners)
        return [(self.sides[s].blocks, self.sides[t].blocks) for s, t in pairs if s <= t]

    def nodes_by_side(self, first_node: Array) -> list[int] | None:
        """How many nodes each of two sides has, if block a's start at `first_node[a]`."""
        spans = [first_node[[side.blocks.start, side.blocks.stop]] for side in self.sides]
        return [int(stop - start) for start, stop in spans] if len(spans) > 1 else None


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


def _horizon(most: float, least_in_block: float, wiring: Wiring = ONE_MODE) -> float:
    """A time T by which a block has more hits H than it needs ends N.

    Let its partners have the mass W ≤ M = `most`, and the block V ≥ m = `least_in_block`. H is
    Poisson(TV). With one mode, N is twice a Poisson(V²) plus a Poisson(2V(W − V)). For any θ > 0,
    Chernoff's bound is then

        log P(N > H) ≤ V (M (e^2θ − 1) − T (1 − e^−θ)).

    With y² = Mm, this T has Tm = 2y² + 30y + 40: the mean of N, room for its spread, and room for
    a block with few ends. At the best θ the bound is under −37 for every y, and tends to −75.
    M and each block's m can also fail, so a graph of B blocks falls short with a probability under
    (B + 1) · 1e-13. It is then drawn again.

    With two modes, N is Poisson(VW), Tm = y² + 30y + 40, and the bound −V (√T − √M)² is under −40.
    """
    if least_in_block == 0:
        return math.inf
    mean = wiring.pair * most
    return mean + 30 * math.sqrt(most / least_in_block) + 40 / least_in_block


def _block_count(links: float, sides: int) -> int:
    """How many blocks each side would best have."""
    ends = 2 * links
    return max(1, int(min(ends / BLOCK_ENDS, max(MANY_BLOCKS, ends / LARGE_BLOCK_ENDS))) // sides)


class _Survey:
    """The atoms of one measure that are hit by `time`, and the bounds that they put on its mass."""

    def __init__(self, terms: Terms, admit: Admit) -> None:
        self._terms, self._span = terms, 1.0
        while terms.psi(self._span) > _FIRST_ATOMS:
            self._span /= 16
            if self._span < 1e-40:  # That many atoms are heavier than 1e40.
                admit(math.inf)
        self.known: Floats = np.empty(0)
        self.time, self.least, self.most = 0.0, 0.0, math.inf

    def advance(self, rng: Array) -> None:
        """Run one more stage."""
        fresh = discover(rng, self._terms.tilted(self.time), self._span)
        self.known = np.concatenate([self.known, fresh])
        self.time += self._span
        self._span = 3 * self.time
        rest = self._terms.tilted(self.time)
        with np.errstate(over="ignore"):
            found = float(self.known.sum())
        self.least, self.most = found + _least_mass(rest), found + _most_mass(rest)

    def settled(self, partner: "_Survey", wiring: Wiring) -> bool:
        """Whether another stage would be of no use."""
        alone = _horizon(partner.most, self.least, wiring)
        return self.most <= _PINNED * self.least or self.time >= HEAVY_SHARE * alone

    def cut(self, partner: "_Survey", wiring: Wiring, first: int, blocks: int) -> Side:
        """The measure in `blocks` blocks from `first` on, or in fewer if it has large hubs."""
        known, rest = np.sort(self.known)[::-1].copy(), self._terms.tilted(self.time)
        alone = _horizon(partner.most, self.least, wiring)
        while True:
            share = rest.scaled(-math.log(blocks))
            lightest = float(known[blocks - 1 :: blocks].sum()) + _least_mass(share)
            horizon = _horizon(partner.most, lightest, wiring)
            if blocks == 1 or horizon <= _MOST_DELAY * alone:
                span = max(0.0, HEAVY_SHARE * horizon - self.time)
                return Side(range(first, first + blocks), self.least, horizon, known, share, span)
            blocks //= 2


def make_plan(measure: AnyMeasure, seed: int, admit: Admit) -> Plan | None:
    """The plan for one graph, or None if its mass is too small for any edge."""
    rng, wiring = seeds.stream(seed, "plan"), wiring_of(measure)
    surveys = [_Survey(terms_of(side), admit) for side in sides_of(measure)]
    pairs = [(surveys[s], surveys[t]) for s, t in enumerate(wiring.partners)]
    while unsettled := [own for own, partner in pairs if not own.settled(partner, wiring)]:
        for survey in unsettled:
            survey.advance(rng)
        links = wiring.links(*(survey.least for survey in surveys))
        admit(links)
        if wiring.links(*(survey.most for survey in surveys)) < _NO_EDGE:
            return None
    sides: list[Side] = []
    for own, partner in pairs:
        first = sides[-1].blocks.stop if sides else 0
        sides.append(own.cut(partner, wiring, first, _block_count(links, len(pairs))))
    return Plan(seed, wiring, tuple(sides))
