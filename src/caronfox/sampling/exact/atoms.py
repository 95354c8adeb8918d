"""Drawing the atoms of a measure, and their hits.

An atom of weight w is hit at the times of a Poisson process of rate w. Hits in time order are
independent draws from w/W, so they serve as the ends of links.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.random import gamma, poisson, uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.measures.terms import NEAR_ZERO, Terms
from caronfox.models.directed import Part

_NEVER = 1e-18  # Classes of atoms are left out once all that remain expect fewer than this.


@kernel
def _fill_weights(rng: Array, terms: Terms, spans: Floats, counts: Ints, out: Floats) -> None:
    """An atom first hit at time t has z = r + t with z^σ uniform, and w ~ Gamma(1 − σ, z).

    Term j has `counts[c, j]` atoms in stretch c.
    """
    i = 0
    for c in range(len(spans)):
        for j in range(len(terms.sigma)):
            sigma, rate = terms.sigma[j], terms.rate[c, j]
            if abs(sigma) < NEAR_ZERO:
                sigma = NEAR_ZERO
            spread = math.expm1(-abs(sigma) * math.log1p(spans[c] / rate))
            larger = rate + spans[c] if sigma > 0 else rate
            for _ in range(counts[c, j]):
                z = larger * math.exp(math.log1p(uniform(rng) * spread) / sigma)
                out[i] = gamma(rng, 1 - sigma) / z
                i += 1


@kernel
def _fill_poisson(rng: Array, means: Floats, out: Ints) -> None:
    for i in range(len(means)):
        out[i] = poisson(rng, means[i])


def draw_poisson(rng: Array, means: Floats) -> Ints:
    """One Poisson draw for each mean."""
    out = np.empty(len(means), np.int64)
    _fill_poisson(rng, means, out)
    return out


def discover_part(rng: Array, part: Part, span: float) -> list[Floats]:
    """The weights of the atoms hit within `span`. The others have `part.tilted(span)`."""
    terms, spans = part.stretches(span)
    means = np.exp(terms.log_psi_by_term(spans))
    counts = draw_poisson(rng, means.ravel()).reshape(means.shape)
    weights = np.empty(counts.sum())
    _fill_weights(rng, terms, spans, counts, weights)
    return [weights]


class Classes(NamedTuple):
    """Atoms in bulk: `size[i]` atoms of term `term[i]` have `hits[i]` hits each."""

    term: Ints
    hits: Ints
    size: Ints
    mass: Floats
    """The total weight of these atoms, by term."""


@kernel
def _fill_classes(rng: Array, terms: Terms, horizon: float, atoms: Floats, out: Classes) -> int:
    """Fill `out` and return the number of classes, or −1 if it is too short."""
    used = 0
    for j in range(len(terms.sigma)):
        sigma, z = terms.sigma[j], terms.rate[j] + horizon
        p = horizon / z
        log_mean = terms.log_eta[j] + sigma * math.log(z) + math.log(p)
        m, shape, more = 1, 0.0, atoms[j] > _NEVER
        while more:
            mean = math.exp(log_mean)
            count = poisson(rng, mean)
            if count:
                if used == len(out.term):
                    return -1
                out.term[used], out.hits[used], out.size[used] = j, m, count
                used += 1
                shape += count * (m - sigma)
            ratio = p * (m - sigma) / (m + 1)
            more = mean >= _NEVER * (1 - max(p, ratio))
            log_mean += math.log(ratio)
            m += 1
        out.mass[j] = gamma(rng, shape) / z if shape else 0.0
    return used


def draw_classes(rng: Array, terms: Terms, horizon: float) -> Classes:
    """All atoms hit by `horizon`, without a draw for each.

    A term has Poisson(T^m κ(m, T) / m!) atoms with m hits by time T. Each of their weights is
    Gamma(m − σ, r + T), so the sum of all of them is one gamma variate.
    """
    expected = np.exp(terms.log_psi_by_term(horizon))
    room = 4096  # If it is too little, the same draws are made again with more.
    while True:
        trial = rng.copy()
        term, hits, count = np.empty((3, room), np.int64)
        mass = np.empty_like(expected)
        used = _fill_classes(trial, terms, horizon, expected, Classes(term, hits, count, mass))
        if used >= 0:
            rng[:] = trial
            return Classes(term[:used], hits[:used], count[:used], mass)
        room *= 4


def split_mass(rng: np.random.Generator, terms: Terms, classes: Classes) -> Floats:
    """The weight of each atom of `classes`: a Dirichlet share of its term's mass."""
    term = np.repeat(classes.term, classes.size)
    shape = np.repeat(classes.hits, classes.size) - terms.sigma[term]
    logs = np.log(rng.standard_gamma(shape + 1)) - rng.standard_exponential(len(shape)) / shape
    top = np.full(len(classes.mass), -np.inf)
    np.maximum.at(top, term, logs)
    share = np.exp(logs - top[term])
    return np.asarray(share * classes.mass[term] / np.bincount(term, share)[term])
