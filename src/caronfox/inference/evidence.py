"""The log evidence, log p(graph | model), by importance sampling.

The graph hides its link counts q, which matter only through the multigraph degrees m. With the
collapsed likelihood L and the parameters φ,

    p(graph) = Σ_q ∏ 2^q_ij / q_ij! · Z(m),        Z(m) = ∫ L(φ, m) p(φ) dφ.

Counts are proposed from their law given the posterior mean weights a. The factorials then cancel,
and a draw has the importance weight

    Z(m) ∏_i a_i^(−m_i) · ∏_edges (exp(2 a_i a_j) − 1) · ∏_i exp(a_i²),

whose last product is there if loops are unobserved. Z is itself sampled, from a Student t that is
fitted to the posterior draws. The log of an unbiased estimate errs on the low side.
"""

import math
from weakref import WeakKeyDictionary

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats, Ints
from caronfox.inference.conditionals.counts import draw_degrees
from caronfox.inference.conditionals.saddle import approximate_log_posterior
from caronfox.inference.network import Network, arrange
from caronfox.inference.posterior import Posterior
from caronfox.inference.start import tally
from caronfox.measures.terms import log_sum
from caronfox.models.prior_draws import draw_points
from caronfox.models.space import Space
from caronfox.models.two_mode_space import TwoModeSpace
from caronfox.models.wiring import ONE_MODE

_COUNT_DRAWS = 64
_POINTS = 256  # Of the parameters, for each draw of the counts.
_FREEDOM = 5  # Of the Student t, whose tails have to be heavier than the posterior's.
_LEAST_VARIANCE = 1e-12  # Keeps the t proper when the chains have too few distinct draws.
_PRIOR_POINTS = 20_000  # These find the share of the prior that lies inside the model.
_EDGES_AT_ONCE = 2**20
_KNOWN: WeakKeyDictionary[Posterior, float] = WeakKeyDictionary()


def _log_mean(logs: Floats) -> float:
    return float(log_sum(logs)) - math.log(len(logs))


class _Integral:
    """log Z(m), for the model of one mode, or of one side."""

    def __init__(self, space: Space, draws: Floats, rng: np.random.Generator) -> None:
        from scipy.stats import multivariate_t

        self._space, self._rng, self._centre = space, rng, draws.mean(axis=0)
        spread = draws - self._centre
        covariance = np.einsum("ni,nj->ij", spread, spread) / len(draws)
        self._axes = np.linalg.cholesky(covariance + _LEAST_VARIANCE * np.eye(space.dimension))
        self._noise = multivariate_t(np.zeros(space.dimension or 1), df=_FREEDOM)
        _, inside = draw_points(space, rng, _PRIOR_POINTS)
        self._log_prior_mass = math.log(max(inside.sum(), 1) / _PRIOR_POINTS)

    def _points(self) -> tuple[Floats, Floats | float]:
        """Points, and the log density that they were drawn from."""
        if not self._space.dimension:
            return np.empty((1, 0)), 0.0
        noise = self._noise.rvs(_POINTS, random_state=self._rng).reshape(_POINTS, -1)
        log_density = self._noise.logpdf(noise) - np.log(self._axes.diagonal()).sum()
        return self._centre + np.einsum("ij,nj->ni", self._axes, noise), log_density

    def __call__(self, degrees: Ints) -> float:
        x, log_density = self._points()
        logs = approximate_log_posterior(*self._space.evaluate(x), tally(np.bincount(degrees)))
        return _log_mean(logs - log_density) - self._log_prior_mass


def _log_normaliser(network: Network, weights: Floats) -> float:
    """The log of the products in the importance weight that are the same for all counts."""
    total = 0.0 if network.loops else float(ONE_MODE.loop_rate(weights).sum())
    for start in range(0, len(network.edges), _EDGES_AT_ONCE):
        i, j = network.edges[start : start + _EDGES_AT_ONCE].T
        rates = np.where(i == j, ONE_MODE.loop, ONE_MODE.pair) * weights[i] * weights[j]
        total += float((rates + np.log(-np.expm1(-rates))).sum())
    return total


def _integrals(posterior: Posterior, rng: np.random.Generator) -> list[_Integral]:
    """One for each side. Given the counts, the sides are independent."""
    space = posterior.space
    values = {name: draws.ravel() for name, draws in posterior.draws.items()}
    for part in space.components:  # The reported η is that of the whole, and not of the sample.
        name = f"log_eta{part.suffix}"
        values[name] = values[name] + math.log(posterior.sample)
    x = space.points(values)
    if not isinstance(space, TwoModeSpace):
        return [_Integral(space, x, rng)]
    halves = np.hsplit(x, [space.sides[0].dimension])
    return [_Integral(side, own, rng) for side, own in zip(space.sides, halves, strict=True)]


def _estimate(posterior: Posterior) -> float:
    graph, seed = posterior.graph, posterior.settings["seed"]
    network, side_of = arrange(graph, np.empty(0, np.int64)), np.zeros(graph.n_nodes)
    if posterior.two_mode and graph.sides is not None:
        network, side_of = network._replace(loops=True), graph.sides[network.order]
    integrals = _integrals(posterior, seeds.generator(seed, "evidence"))
    weights, rng = posterior.weights.mean[network.order], seeds.stream(seed, "evidence counts")
    log_weights, logs = np.log(weights), np.empty(_COUNT_DRAWS)
    for draw in range(_COUNT_DRAWS):
        degrees = draw_degrees(rng, network, weights)
        log_z = sum(integral(degrees[side_of == side]) for side, integral in enumerate(integrals))
        logs[draw] = log_z - (degrees * log_weights).sum()
    return _log_mean(logs) + _log_normaliser(network, weights)


def log_evidence(posterior: Posterior) -> float:
    """log p(graph | model), without directions, up to a constant that is the graph's alone."""
    if posterior not in _KNOWN:
        _KNOWN[posterior] = _estimate(posterior.undirected)
    return _KNOWN[posterior]
