"""The first, serial step of generation: fix the blocks and the horizon.

The heaviest atoms are drawn in stages until they pin the total mass W down. That takes a bounded
number of atoms, whatever the size of the graph. They alone choose the horizon T, by which every
block has all the hits it needs, but for the tiny chance that `_horizon` derives.

Each mode of a two-mode graph, and each role of a directed one, is a *side*, with its own blocks.
Its horizon is set by the mass that its ends meet.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox.measures.base import terms_of
from caronfox.models.directed import Directed, Part, roles_of, tie_rates
from caronfox.models.wiring import ONE_MODE, TWO_MODE, AnyMeasure, Wiring, sides_of, wiring_of
from caronfox.sampling.exact.atoms import discover_part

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
    """One measure or role, cut into blocks.

    The k-th of them holds the atoms `known[k :: len(blocks)]`, and an independent draw of `rest`.
    """

    blocks: range
    mass: float
    """A lower bound on the total mass, and a close one in a large graph."""
    horizon: float
    known: Floats
    rest: Part
    span: float
    """The atoms of `rest` that would be hit within this time are drawn one by one."""


@dataclass(frozen=True)
class Plan:
    """The sides. Blocks are numbered through all of them, in order."""

    seed: int
    wiring: Wiring
    sides: tuple[Side, ...]
    affinity: Floats
    """The wiring's rate between sides s and t is multiplied by `affinity[s, t]`."""
    ties: Floats | None
    """For a directed graph, `tie_rates`, which add up to `affinity`."""

    @property
    def blocks(self) -> int:
        """The number of blocks."""
        return self.sides[-1].blocks.stop

    def side_of(self, block: int) -> Side:
        """The side that a block belongs to."""
        return self.sides[int(self.side_by_block[block])]

    @cached_property
    def side_by_block(self) -> Ints:
        """The index in `sides` of each block."""
        return np.repeat(np.arange(len(self.sides)), [len(side.blocks) for side in self.sides])

    def links(self, mass: Floats) -> float:
        """The expected links between blocks of these masses."""
        masses = [float(mass[side.blocks].sum()) for side in self.sides]
        return sum(_ends(self.wiring, self.affinity, masses)) / 2

    def meeting(self) -> tuple[range, range]:
        """Every link joins a block of the first range to one of the second."""
        if self.wiring == TWO_MODE:
            return self.sides[0].blocks, self.sides[1].blocks
        return range(self.blocks), range(self.blocks)

    def nodes_by_side(self, first_node: Array) -> list[int] | None:
        """How many nodes each of two modes has, if block a's start at `first_node[a]`."""
        spans = [first_node[[side.blocks.start, side.blocks.stop]] for side in self.sides]
        return [int(stop - start) for start, stop in spans] if self.wiring == TWO_MODE else None


def _least_mass(part: Part) -> float:
    """A lower bound on the total mass, from P(R < κ₁ − x) ≤ exp(−x² / 2κ₂)."""
    terms = part.terms.tilted(part.starts)
    with np.errstate(over="ignore", invalid="ignore"):
        means = np.exp(np.minimum(terms.log_mean_by_term(), 600))
        variance = part.total((means * (1 - terms.sigma) / terms.rate).sum(axis=1))
        spread = np.sqrt(2 * _LOG_ODDS * variance)
    return float(np.fmax(0.0, part.total(means.sum(axis=1)) - spread))


class _Exponents(NamedTuple):
    """A range of slopes λ, and for each −Ψ(−λ) of all the atoms past each of a part's starts."""

    slopes: Floats
    values: Floats


_ByTime = Callable[[float], _Exponents]


def _exponents(part: Part, time: float) -> _Exponents:
    """Those of the atoms that are not hit by `time`."""
    rest = part.tilted(time)
    slopes = rest.terms.rate.min() * 0.5 ** np.arange(1, 40)
    with np.errstate(over="ignore", invalid="ignore"):
        values = rest.terms.tilted(rest.starts - slopes[:, None]).psi(slopes[:, None])
    return _Exponents(slopes, values)


def _shared_exponents(parts: Sequence[Part]) -> list[_ByTime]:
    """Each part's `_exponents`. Roles of one measure share them, as their stages end together."""
    first = parts[0]
    if all(part.terms is first.terms and part.starts is first.starts for part in parts):
        return [cache(partial(_exponents, first))] * len(parts)
    return [partial(_exponents, part) for part in parts]


def _most_mass(part: Part, exponents: _Exponents) -> float:
    """An upper bound on the total mass, from P(R > r) ≤ exp(−Ψ(−λ) − λr)."""
    with np.errstate(over="ignore", invalid="ignore"):
        bounds = (part.total(exponents.values) + _LOG_ODDS) / exponents.slopes
    return float(np.fmin.reduce(bounds, initial=math.inf))  # NaN comes of two overflows.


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

    With two modes, N is Poisson(2VW), and the best bound, −V (√T − √(2M))², is under −40.
    """
    if least_in_block == 0:
        return math.inf
    mean = wiring.pair * most
    return mean + 30 * math.sqrt(most / least_in_block) + 40 / least_in_block


def _block_count(links: float, share: float) -> int:
    """How many blocks a side with this share of the ends would best have."""
    ends = 2 * links
    return max(1, int(share * min(ends / BLOCK_ENDS, max(MANY_BLOCKS, ends / LARGE_BLOCK_ENDS))))


class _Survey:
    """The atoms of one side that are hit by `time`, and the bounds that they put on its mass.

    `met` is an upper bound on the mass that the side's ends meet.
    """

    def __init__(
        self, part: Part, known: Floats, exponents: _ByTime, wiring: Wiring, admit: Admit
    ) -> None:
        self._part, self._exponents, self._wiring, self._span = part, exponents, wiring, 1.0
        while part.hit(self._span) > _FIRST_ATOMS:
            self._span /= 16
            if self._span < 1e-40:  # That many atoms are heavier than 1e40.
                admit(math.inf)
        self.known = known
        self.time, self.least, self.most, self.met = 0.0, 0.0, math.inf, math.inf

    def advance(self, rng: Array) -> None:
        """Run one more stage."""
        fresh = discover_part(rng, self._part.tilted(self.time), self._span)
        self.known = np.concatenate([self.known, *fresh])
        self.time += self._span
        self._span = 3 * self.time
        rest = self._part.tilted(self.time)
        with np.errstate(over="ignore"):
            found = float(self.known.sum())
        self.least = found + _least_mass(rest)
        self.most = found + _most_mass(rest, self._exponents(self.time))

    def _horizon(self, least_in_block: float) -> float:
        if self._wiring.rate(self.most, self.met) < _NO_EDGE:  # A role that no node has.
            return 0.0
        return _horizon(self.met, least_in_block, self._wiring)

    def settled(self) -> bool:
        """Whether another stage would be of no use."""
        pinned = self.most <= _PINNED * self.least
        return pinned or self.time >= HEAVY_SHARE * self._horizon(self.least)

    def cut(self, first: int, blocks: int) -> Side:
        """The side in `blocks` blocks from `first` on, or in fewer if it has large hubs."""
        known, rest = np.sort(self.known)[::-1].copy(), self._part.tilted(self.time)
        alone = self._horizon(self.least)
        while True:
            share = rest.scaled(-math.log(blocks))
            horizon = self._horizon(float(known[blocks - 1 :: blocks].sum()) + _least_mass(share))
            if blocks == 1 or horizon <= _MOST_DELAY * alone:
                span = max(float(rest.starts[-1]), HEAVY_SHARE * horizon - self.time)
                return Side(range(first, first + blocks), self.least, horizon, known, share, span)
            blocks //= 2


def _met(affinity: Floats, masses: Sequence[float]) -> list[float]:
    """The mass that each side's ends meet. Some of `masses` may be infinite."""
    with np.errstate(over="ignore"):
        return list(map(float, (affinity * np.where(affinity > 0, masses, 0.0)).sum(axis=1)))


def _ends(wiring: Wiring, affinity: Floats, masses: Sequence[float]) -> list[float]:
    """The expected link ends of each side."""
    return list(map(wiring.rate, masses, _met(affinity, masses)))


def plan_sides(
    parts: Sequence[Part],
    known: Sequence[Floats],
    wiring: Wiring,
    affinity: Floats,
    ties: Floats | None,
    seed: int,
    admit: Admit,
) -> Plan:
    """The plan in which side s has atoms of the weights `known[s]`, and a draw of `parts[s]`."""
    rng = seeds.stream(seed, "plan")
    by_side = zip(parts, known, _shared_exponents(parts), strict=True)
    surveys = [_Survey(part, own, exponents, wiring, admit) for part, own, exponents in by_side]
    while unsettled := [survey for survey in surveys if not survey.settled()]:
        for survey in unsettled:
            survey.advance(rng)
        most = [survey.most for survey in surveys]
        for survey, met in zip(surveys, _met(affinity, most), strict=True):
            survey.met = met
        ends = _ends(wiring, affinity, [survey.least for survey in surveys])
        admit(links := sum(ends) / 2)
    sides: list[Side] = []
    for survey, own in zip(surveys, ends, strict=True):
        first = sides[-1].blocks.stop if sides else 0
        sides.append(survey.cut(first, _block_count(links, own / sum(ends)) if links else 1))
    return Plan(seed, wiring, tuple(sides), affinity, ties)


def make_plan(measure: AnyMeasure, seed: int, admit: Admit) -> Plan | None:
    """The plan for one graph, or None if its mass is too small for any edge."""
    wiring = wiring_of(measure)
    if isinstance(measure, Directed):
        parts, ties = roles_of(measure, terms_of(measure.measure)), tie_rates(measure)
        affinity = ties.sum(axis=2)
    else:
        parts, ties = [Part.whole(terms_of(side)) for side in sides_of(measure)], None
        affinity = np.eye(len(parts))[list(wiring.partners)]
    plan = plan_sides(parts, [np.empty(0)] * len(parts), wiring, affinity, ties, seed, admit)
    return plan if any(side.horizon for side in plan.sides) else None
