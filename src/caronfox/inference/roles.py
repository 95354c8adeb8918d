"""The posterior of a directed graph's roles, given the fit of a measure to its linked pairs.

A node's numbers of out, in and mutual neighbours are taken as multinomial, with its role's shares.
Its clock has the law that its degree implies. Nodes with the same three numbers are alike, so a
step costs little on any graph. EM finds a mode, and a Gibbs sampler goes on from there. The
directions are not fed back into the measure.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox.measures.base import Measure
from caronfox.measures.terms import Terms
from caronfox.models.directed import Directed

_EM_STEPS, _WARM_UP, _DRAWS = 64, 32, 128
# The roles start at the corners of the simplex, the middles of its sides, and its centre.
_START = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]])
_START_BLUR = 0.1  # Added to each of those, so that any node can take any role.
_LIGHTEST = 0.5  # Stretches end where nodes that expect 1/2, 1, 2, 4... links ring on average.
_LEVELS = 6  # For their clocks, degrees are rounded to this many values in each doubling.
_MIX_PRIOR = 1 / len(_START)  # Of a Dirichlet law that lets a stretch do without most roles.
_LEAST_MIX = 1e-6  # Every role keeps this chance, as `Directed` takes no 0.
_TINY = 1e-300


class Roles(NamedTuple):
    """Draws of `Directed`'s `shares` and `mix`, along the first axis, and its `times`."""

    shares: Floats
    mix: Floats
    times: Floats

    def on(self, measure: Measure, draw: int) -> Directed:
        """The measure with these roles. There are few draws, so they are used in turn."""
        own = draw % len(self.shares)
        return Directed(measure, shares=self.shares[own], mix=self.mix[own], times=self.times)


class _Table:
    """The distinct rows of (out, in, mutual) neighbours, and each one's number of nodes."""

    def __init__(self, counts: Ints, measures: list[Terms], u: float, times: Floats) -> None:
        degrees = counts.sum(axis=1)
        order = np.lexsort([*counts.T[1:], degrees])
        starts = np.flatnonzero(np.diff(counts[order], axis=0, prepend=-1).any(axis=1))
        self._ends = counts[order[starts]].astype(float)
        self._nodes = np.diff(starts, append=len(order))
        levels = np.rint(_LEVELS * np.log2(degrees[order[starts]])) / _LEVELS
        distinct, self._first_of_degree, self._degree = np.unique(
            np.rint(2**levels), return_index=True, return_inverse=True
        )
        # The clock of a node with m links is past t with probability κ(m, u + t) / κ(m, u).
        probes = u + np.concatenate([[0.0], times])
        logs = np.array([terms.log_kappa(distinct[:, None], probes) for terms in measures])
        past = np.exp(logs - logs[..., :1]).mean(axis=0)
        self._stretch = np.maximum(-np.diff(past, append=0.0), 0)  # By [degree, stretch].

    def allocate(
        self, shares: Floats, mix: Floats, rng: np.random.Generator | None
    ) -> tuple[Floats, Floats]:
        """The ends by [role, kind] and the nodes by [stretch, role]: drawn, or else expected."""

        def split(number: Array, odds: Floats) -> Array:
            chances = odds / odds.sum(axis=-1, keepdims=True)
            return number[..., None] * chances if rng is None else rng.multinomial(number, chances)

        # Unlike a matrix product, `einsum` rounds alike on any number of threads.
        fits = np.einsum("nt,kt->kn", self._ends, np.log(np.maximum(shares, _TINY)))
        odds = self._stretch[:, None, :] * mix.T
        by_role = split(
            self._nodes, np.exp(fits - fits.max(axis=0)).T * odds.sum(axis=2)[self._degree]
        )
        by_stretch = split(np.add.reduceat(by_role, self._first_of_degree), odds)
        return np.einsum("nk,nt->kt", by_role, self._ends), by_stretch.sum(axis=0).T


def _normalised(rows: Floats, least: float = 0.0) -> Floats:
    rows = np.maximum(rows / np.maximum(rows.sum(axis=1, keepdims=True), _TINY), least)
    return np.asarray(rows / rows.sum(axis=1, keepdims=True))


def _shares_prior(counts: Ints) -> Floats:
    """Of a Dirichlet law worth one end. A kind of tie that the graph lacks is never drawn."""
    return np.asarray(counts.sum(axis=0) / counts.sum())


def prior_roles(counts: Ints, times: Floats, draws: int, rng: np.random.Generator) -> Roles:
    """Draws from the prior of a graph with these `arc_counts`."""
    shares = rng.dirichlet(_shares_prior(counts), (draws, len(_START)))
    mixes = rng.dirichlet(np.full(len(_START), _MIX_PRIOR), (draws, len(times) + 1))
    return Roles(shares, np.array([_normalised(mix, _LEAST_MIX) for mix in mixes]), times)


def draw_roles(counts: Ints, measures: list[Terms], links: float, seed: int) -> Roles:
    """From the graph's `arc_counts`, a few posterior draws of its measure, and its links."""
    u = 2 * math.sqrt(links)  # A node of weight w has about u w links.
    doublings = int(math.log2(counts.sum(axis=1).max() / _LIGHTEST))
    times = u / _LIGHTEST / 2.0 ** np.arange(doublings)[::-1]
    table = _Table(counts, measures, u, times)
    prior = _shares_prior(counts)

    shares = _normalised(_START + _START_BLUR)
    mix = _normalised(np.ones((len(times) + 1, len(shares))))
    for _ in range(_EM_STEPS):
        ends, nodes = table.allocate(shares, mix, None)
        shares, mix = _normalised(ends + prior), _normalised(nodes + _MIX_PRIOR)
    rng, drawn = seeds.generator(seed, "roles"), []
    for _ in range(_WARM_UP + _DRAWS):
        ends, nodes = table.allocate(shares, mix, rng)
        shares = _normalised(rng.standard_gamma(ends + prior))
        mix = _normalised(rng.standard_gamma(nodes + _MIX_PRIOR), _LEAST_MIX)
        drawn.append((shares, mix))
    all_shares, mixes = map(np.array, zip(*drawn[_WARM_UP:], strict=True))
    return Roles(all_shares, mixes, times)


def role_chances(model: Directed, weights: Floats, counts: Ints) -> Floats:
    """By [node, role], the chance of a role, given the node's weight and its `arc_counts`."""
    past = np.exp(-np.multiply.outer(weights, np.concatenate([[0.0], model.times])))
    by_clock = np.einsum("nc,ck->nk", -np.diff(past, append=0.0), model.mix)
    fits = np.einsum("nt,kt->nk", counts, np.log(np.maximum(model.shares, _TINY)))
    return _normalised(by_clock * np.exp(fits - fits.max(axis=1, keepdims=True)))


def draw_node_roles(
    rng: np.random.Generator, model: Directed, weights: Floats, counts: Ints
) -> Ints:
    """Each node's role, drawn with its `role_chances`."""
    below = role_chances(model, weights, counts).cumsum(axis=1)[:, :-1]
    return np.asarray((rng.random((len(weights), 1)) >= below).sum(axis=1))
