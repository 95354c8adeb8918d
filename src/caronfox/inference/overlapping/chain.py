"""One chain on the links, their communities, α and the weights, with the measure held fixed.

Given each node's number of ends, the weights have the law that they have without communities. So
the plain sampler's exact draw serves, for every family.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.joint_draw import conditional_given
from caronfox.inference.overlap import COMMUNITY, link_pairs
from caronfox.inference.overlapping import moves
from caronfox.inference.posterior import Posterior
from caronfox.inference.sampler import Arrays
from caronfox.measures.base import terms_of
from caronfox.measures.terms import Terms
from caronfox.models.wiring import ONE_MODE, sides_of

SWEEPS_A_ROUND = 4
TRACES = ("log_affinity", "all_links", "concentration", "effective_communities")
"""What each round records. None depends on which community has which label."""

# Σα is Gamma(2, rate 0.1): from nodes that keep to one community, to no communities at all. Each
# α_k has an equal part of the shape, so with many to choose from, those not needed fade away.
PRIOR_SHAPE, PRIOR_RATE = 2.0, 0.1
_FIRST_CONCENTRATION = 2.0  # Σα while communities first form. Much less would freeze them early.
_LEAST_ALPHA = 1e-9  # The square of this is well within float32, and no end will ever pick it.
_TINY = 1e-300


class Side(NamedTuple):
    """Some nodes, and the measure of their weights."""

    nodes: Ints
    terms: Terms


def central_sides(posterior: Posterior) -> list[Side]:
    """The graph's one or two sides, under the posterior's central measure."""
    measures = sides_of(posterior.central_measure().scaled(posterior.sample))
    graph = posterior.graph
    side_of = np.zeros(graph.n_nodes) if graph.sides is None else graph.sides
    return [Side(np.flatnonzero(side_of == s), terms_of(own)) for s, own in enumerate(measures)]


def draw_weights(rng: Array, sides: list[Side], ends: Ints) -> Floats:
    """All the weights, given each node's number of ends."""
    weights = np.empty(len(ends))
    for nodes, terms in sides:
        drawn = np.empty(len(nodes))
        conditional_given(terms, ends[nodes]).draw(rng, ends[nodes], None, drawn)
        weights[nodes] = drawn
    return weights


def _weight_moments(sides: list[Side], ends: Ints) -> Floats:
    """By node, E w and E w² given the ends."""
    moments = np.empty((len(ends), 2))
    for nodes, terms in sides:
        sums = np.zeros((len(nodes), 2))
        conditional_given(terms, ends[nodes]).add_moments(ends[nodes], sums)
        moments[nodes] = sums
    return moments


def draw_alpha(rng: Array, numpy_rng: np.random.Generator, tally: moves.Tally, old: Array) -> Array:
    """A Gibbs step, by the auxiliary variables of Escobar and West (1995) and Teh et al. (2006)."""
    visits = np.zeros(len(old))
    moves.count_first_visits(rng, tally.counts, old, visits)
    fractions = numpy_rng.beta(old.sum(), tally.ends[tally.ends > 0])
    rate = PRIOR_RATE - np.log(np.maximum(fractions, _TINY)).sum()
    alpha = numpy_rng.gamma(PRIOR_SHAPE / len(old) + visits) / rate
    return np.asarray(np.maximum(alpha, _LEAST_ALPHA), np.float32)


def swept(
    rng: Array, links: moves.Links, tally: moves.Tally, alpha: Array, weights: Floats | None
) -> moves.Links:
    """The links after one sweep. Without `weights`, none is added or dropped."""
    room = 0 if weights is None else moves.most_new_links(links.pairs, weights)
    out, odds = np.empty(len(links.communities) + room, COMMUNITY), np.empty_like(alpha)
    count = moves.sweep(
        rng, links, tally, alpha, np.empty(0) if weights is None else weights, odds, out
    )
    return links._replace(communities=out[:count])


def _sum_x_log_x(values: Array) -> float:
    values = values[values > 1].astype(float)
    return float((values * np.log(values)).sum())


def _figures(links: moves.Links, tally: moves.Tally, alpha: Array) -> list[float]:
    """`TRACES`. A link's affinity is θ_ik θ_jk / π_k, as the counts alone give it."""
    total = len(links.communities)
    entropy = np.log(total) - _sum_x_log_x(np.bincount(links.communities)) / total
    purity = (_sum_x_log_x(tally.counts) - _sum_x_log_x(tally.ends)) / total
    return [purity + entropy, total, float(alpha.sum()), np.exp(entropy)]


class Chain:
    """Starts and moves states, which are plain arrays by name. Threads may share it."""

    def __init__(self, posterior: Posterior, communities: int) -> None:
        self.pairs, self._edges = link_pairs(posterior.graph), posterior.graph.n_edges
        self._sides, self._means = central_sides(posterior), posterior.weights.mean
        self._communities = communities

    def start(self, seed: int) -> Arrays:
        """About as many links as the plain fit has, each in a random community."""
        rng, (first, second) = seeds.generator(seed), self.pairs.T
        rates = np.where(first == second, ONE_MODE.loop, ONE_MODE.pair)
        repeats = rng.poisson(rates * self._means[first] * self._means[second]).astype(np.int32)
        repeats[: self._edges] = np.maximum(repeats[: self._edges], 1)
        alpha = np.full(self._communities, _FIRST_CONCENTRATION / self._communities, np.float32)
        communities = rng.integers(self._communities, size=repeats.sum(), dtype=COMMUNITY)
        return {"repeats": repeats, "communities": communities, "alpha": alpha}

    def advance(
        self, state: Arrays, seed: int, rounds: int, *, forming: bool, kept: bool
    ) -> Arrays:
        """The state after some rounds. If it is `kept`, with a `trace` and the weights' `moments`.

        While communities are `forming`, only the links' communities move.
        """
        rng, numpy_rng = seeds.stream(seed, "links"), seeds.generator(seed, "alpha")
        links = moves.Links(self.pairs, self._edges, state["repeats"].copy(), state["communities"])
        tally = moves.Tally.empty(len(self._means), self._communities, len(self._sides) == 2)
        moves.add_up(links, tally)
        alpha, trace = state["alpha"], []
        for _ in range(rounds):
            weights = None if forming else draw_weights(rng, self._sides, tally.ends)
            for sweep in range(SWEEPS_A_ROUND):
                # Hidden links mix faster than communities, so they move in every other sweep.
                links = swept(rng, links, tally, alpha, weights if sweep % 2 else None)
            alpha = alpha if forming else draw_alpha(rng, numpy_rng, tally, alpha)
            if kept:
                trace.append(_figures(links, tally, alpha))
        state = {"repeats": links.repeats, "communities": links.communities, "alpha": alpha}
        if kept:
            state |= {"trace": np.array(trace), "moments": _weight_moments(self._sides, tally.ends)}
        return state
