"""The model run forwards in plain NumPy, keeping all that a sampler treats as latent."""

from typing import NamedTuple

import numpy as np

import caronfox as cf
from caronfox.graph import Graph

HORIZON = 150.0
"""Each atom is hit at the rate of its weight. The earliest hits are the ends of the links."""


class World(NamedTuple):
    measure: object
    graph: Graph
    degrees: np.ndarray
    log_weights: np.ndarray
    indices: np.ndarray
    unseen: float


def _indices(rng, measure, size):
    """For an mGG, the indices of the atoms that are hit, from the density ∝ z₁^s − z₀^s."""
    start, stop = measure.beta, measure.beta + measure.c * HORIZON
    grid, found = np.linspace(measure.s_min, measure.s_max, 50), np.empty(0)
    bound = 1.1 * np.max(stop**grid - start**grid)
    while len(found) < size:
        s = rng.uniform(measure.s_min, measure.s_max, 5 * size)
        found = np.append(found, s[bound * rng.random(len(s)) < stop**s - start**s])
    return found[:size]


def _atoms(rng, measure):
    """The index, the first hit and the log weight of each atom that is hit by `HORIZON`."""
    if isinstance(measure, cf.Blend):
        return np.hstack([_atoms(rng, component) for component in measure.components])
    size = rng.poisson(measure.laplace_exponent(HORIZON))
    if isinstance(measure, cf.GeneralizedGamma):
        s, rate = np.full(size, measure.sigma), measure.tau
    else:
        s, rate = _indices(rng, measure, size), measure.beta / measure.c
    z = rate * (1 + rng.random(size) * ((1 + HORIZON / rate) ** s - 1)) ** (1 / s)
    log_weights = np.log(rng.gamma(2 - s) / z) - rng.exponential(size=size) / (1 - s)
    return np.array([s, z - rate, log_weights])


def simulate(rng, measure, loops):
    """A `World`, or None if it has fewer than two nodes.

    With loops unobserved, the samplers assume that no atom has only loops, so a world with such
    an atom is None too.
    """
    indices, first, log_weights = rng.permutation(_atoms(rng, measure), axis=1)
    weights = np.exp(log_weights)
    rest = measure.draw_total_mass(t=HORIZON, seed=int(rng.integers(2**53)))[0]
    links = rng.poisson((weights.sum() + rest) ** 2)
    again = np.repeat(np.arange(len(first)), rng.poisson(weights * (HORIZON - first)))
    times = np.append(first, rng.uniform(first[again], HORIZON))
    assert len(times) >= 2 * links, "the horizon is too near for this measure"
    ends = np.append(np.arange(len(first)), again)[np.argsort(times)[: 2 * links]]
    seen, ends, degrees = np.unique(rng.permutation(ends), return_inverse=True, return_counts=True)
    edges = np.unique(np.sort(ends.reshape(-1, 2)), axis=0)
    if not loops:
        edges = edges[edges[:, 0] != edges[:, 1]]
    if len(seen) < 2 or len(np.unique(edges)) < len(seen):
        return None
    unseen = rest + np.delete(weights, seen).sum()
    graph = Graph(edges, len(seen), loops=loops)
    return World(measure, graph, degrees, log_weights[seen], indices[seen], unseen)
