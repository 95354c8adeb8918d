"""The likelihood ratio of two fits to one graph.

The collapsed likelihood L is that of a multigraph, whose link counts q the graph hides and each
model imputes in its own way. The factor that ties q to the graph is the same for all models, so
with Δ(q) = log L_A(q) − log L_B(q), Jensen's inequality brackets the ratio on the graph itself:

    E[Δ(q) | graph, B]  ≤  log p(graph | A) / p(graph | B)  ≤  E[Δ(q) | graph, A]
"""

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array
from caronfox.inference.conditionals.counts import draw_degrees
from caronfox.inference.conditionals.likelihood import log_likelihood
from caronfox.inference.conditionals.saddle import ROOT_TOLERANCE, Histogram, saddle, workspace
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import Network, arrange
from caronfox.inference.posterior import Posterior
from caronfox.inference.start import tally
from caronfox.measures.base import terms_of
from caronfox.measures.terms import Terms
from caronfox.models.wiring import sides_of

_BURN_IN, _SWEEPS = 4, 16  # Gibbs sweeps to discard, and then to average Δ over.


def _imputed(posterior: Posterior, terms: Terms, network: Network, rng: Array) -> list[Histogram]:
    """Multigraph degrees given the graph and `terms`, by Gibbs sampling from the mean weights."""
    weights, found = posterior.weights.mean[network.order], []
    for _ in range(_BURN_IN + _SWEEPS):
        degrees = draw_degrees(rng, network, weights)
        found.append(histogram := tally(np.bincount(degrees)))
        work = workspace(histogram, terms)
        if saddle(terms, histogram, ROOT_TOLERANCE, work)[0] > -np.inf:
            Conditional(terms, histogram, work).draw(rng, degrees, None, weights)
    return found[_BURN_IN:]


def log_likelihood_ratio(first: Posterior, second: Posterior) -> tuple[float, float]:
    """Bounds on log p(graph | first) − log p(graph | second), each at its central measure."""
    network = arrange(first.graph, np.empty(0, np.int64))
    pair = second, first
    lower, upper = (
        terms_of(sides_of(posterior.central_measure())[0].scaled(posterior.sample))
        for posterior in pair
    )
    means = []
    for posterior, terms in zip(pair, (lower, upper), strict=True):
        rng = seeds.stream(posterior.settings["seed"], "likelihood ratio", posterior.model.name)
        histograms = _imputed(posterior, terms, network, rng)
        gaps = [log_likelihood(upper, h) - log_likelihood(lower, h) for h in histograms]
        means.append(sum(gaps) / len(gaps))
    return min(means), max(means)
