"""Joint posterior draws of all the weights, from what any saved fit holds.

A fit keeps every draw of the parameters, but of most weights only a mean and an sd. So take one
draw of the parameters, and run the sampler's other steps with those held: the link counts given
the weights, and the weights given the counts. The run starts from that draw's tracked weights and
the means of the others, and lasts several of the fit's own autocorrelation times.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.inference import diagnostics
from caronfox.inference.collapsed import hubs
from caronfox.inference.conditionals.counts import draw_degrees
from caronfox.inference.conditionals.saddle import ROOT_TOLERANCE, saddle, workspace
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import arrange
from caronfox.inference.posterior import Posterior
from caronfox.inference.start import tally
from caronfox.measures.base import terms_of
from caronfox.measures.terms import Terms
from caronfox.models.wiring import AnyMeasure, sides_of

_TIMES = 3  # A chain forgets all but e^−6 of its start in this many autocorrelation times.
_LEAST_SWEEPS, _MOST_SWEEPS = 12, 200


class JointDraw(NamedTuple):
    """One draw of the parameters, and of the weights of the graph's nodes to go with it."""

    measure: AnyMeasure
    """That of the fitted graph: for a p-sample, p times that of the whole."""
    weights: Floats
    ends: Ints
    """Each node's number of link ends, hidden ones included."""


def _sweeps(posterior: Posterior) -> int:
    """How long to run. The hidden links are what mixes slowly, and the more so the denser."""
    links = posterior.draws["links"]
    effective = diagnostics.ess_bulk(links)
    if math.isnan(effective):  # The fit has too few draws to tell, or no hidden link.
        return _LEAST_SWEEPS
    return min(max(math.ceil(_TIMES * links.size / effective), _LEAST_SWEEPS), _MOST_SWEEPS)


def conditional_given(terms: Terms, degrees: Ints) -> Conditional:
    histogram = tally(np.bincount(degrees))
    work = workspace(histogram, terms)
    if saddle(terms, histogram, ROOT_TOLERANCE, work)[1] == -math.inf:
        raise CaronFoxError(
            "this fit leaves the weights all but unbounded, as on a tiny or nearly complete "
            "graph, so they cannot be drawn again; fit it with proper priors"
        )
    return Conditional(terms, histogram, work)


class JointDraws:
    """Independent draws from one posterior. Several threads may draw at once."""

    def __init__(self, posterior: Posterior) -> None:
        graph, weights = posterior.undirected.graph, posterior.weights
        self._posterior, self._sweeps = posterior, _sweeps(posterior)
        network = arrange(graph, weights.tracked)
        side_of = np.zeros(graph.n_nodes, np.int8)
        if posterior.two_mode:
            assert graph.sides is not None
            network = network._replace(loops=True)  # There are none, so none is hidden.
            side_of = graph.sides[network.order]
        self._network, self._means = network, weights.mean[network.order]
        self._sides = [np.flatnonzero(side_of == side) for side in range(1 + posterior.two_mode)]
        typical = draw_degrees(seeds.stream(0, "typical links"), network, self._means)
        large = hubs.saturated(network, typical)
        self._hubs = [
            hubs.hubs_of(np.intersect1d(large, own), network.edges) for own in self._sides
        ]

    def draw(self, seed: int) -> JointDraw:
        """The draw for a seed, whose parameters are those that `pick_measure` gives for it."""
        posterior, network = self._posterior, self._network
        index = posterior.pick_draw(seed)
        measure = posterior.measure_at(index).scaled(posterior.sample)
        by_side = list(zip(map(terms_of, sides_of(measure)), self._sides, self._hubs, strict=True))
        rng, for_hubs = seeds.stream(seed, "joint draw"), seeds.generator(seed, "joint hubs")

        weights, tracked = self._means.copy(), posterior.weights.draws
        weights[: network.tracked] = tracked[divmod(index, tracked.shape[1])]
        ends = draw_degrees(rng, network, weights)
        for _ in range(self._sweeps):
            for terms, nodes, own_hubs in by_side:
                own_ends, drawn = ends[nodes], np.empty(len(nodes))
                conditional = conditional_given(terms, own_ends)
                mass = conditional.draw(rng, own_ends, None, drawn) + drawn.sum()
                weights[nodes] = drawn
                given = network, own_hubs, terms, network.degrees, conditional.coupling
                hubs.move(for_hubs, *given, mass, weights)
            ends = draw_degrees(rng, network, weights)
        return JointDraw(measure, network.in_graph_order(weights), network.in_graph_order(ends))
