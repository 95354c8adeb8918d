"""The independence proposal: a mixture of Student's t laws, fitted to the warm-up's draws."""

import math
from typing import NamedTuple

import numpy as np

from caronfox._types import Floats
from caronfox.measures.terms import log_sum

_MOST_CLUSTERS = 6
_NEAR_GAUSSIAN = 25.0
_HEAVY_TAILED = 4.0
_WIDE_SHARE = 0.12  # One wide, heavy-tailed component keeps a chain from sticking in a tail.


class Mixture(NamedTuple):
    """Component k is `means[k] + roots[k] @ t`, where t has `freedom[k]` degrees of freedom."""

    shares: Floats
    means: Floats
    roots: Floats
    freedom: Floats

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        """`size` points."""
        k = np.searchsorted(np.cumsum(self.shares[:-1]), rng.random(size))
        steps = rng.standard_normal((size, self.means.shape[1]))
        steps *= np.sqrt(self.freedom[k] / rng.chisquare(self.freedom[k]))[:, None]
        return np.asarray(self.means[k] + np.einsum("nij,nj->ni", self.roots[k], steps))

    def log_terms(self, x: Floats) -> Floats:
        """(points, components): the log of each component's share times its density."""
        dimension, half = x.shape[1], self.freedom / 2
        steps = np.einsum("kij,nkj->nki", np.linalg.inv(self.roots), x[:, None] - self.means)
        constant = np.array([math.lgamma(h + dimension / 2) - math.lgamma(h) for h in half])
        constant += np.log(self.shares) - dimension / 2 * np.log(half)
        constant -= np.log(np.diagonal(self.roots, axis1=1, axis2=2)).sum(axis=1)
        distance = np.einsum("nki,nki->nk", steps, steps) / self.freedom
        return np.asarray(constant - (half + dimension / 2) * np.log1p(distance))

    def log_density(self, x: Floats) -> Floats:
        """The log density, up to a constant."""
        return log_sum(self.log_terms(x))


def _root(covariance: Floats) -> Floats:
    ridge = 1e-10 * np.diagonal(covariance, axis1=-2, axis2=-1)[..., None] + 1e-18
    return np.asarray(np.linalg.cholesky(covariance + ridge * np.eye(covariance.shape[-1])))


def _guarded(shares: Floats, means: Floats, covariances: Floats) -> Mixture:
    centre = np.einsum("k,ki->i", shares, means)
    apart = np.einsum("ki,kj->kij", means - centre, means - centre)
    overall = np.einsum("k,kij->ij", shares, covariances + apart)
    return Mixture(
        np.append((1 - _WIDE_SHARE) * shares, _WIDE_SHARE),
        np.vstack([means, centre]),
        _root(np.concatenate([1.05 * covariances, [1.5 * overall]])),
        np.append(np.full(len(shares), _NEAR_GAUSSIAN), _HEAVY_TAILED),
    )


def around(mean: Floats, covariance: Floats) -> Mixture:
    """The proposal for a nearly Gaussian posterior."""
    return _guarded(np.ones(1), mean[None], covariance[None])


def _clusters(
    x: Floats, weights: Floats, count: int, prior: Floats
) -> tuple[Floats, Floats, Floats]:
    """Gaussian clusters by EM, from slices along the longest axis, shrunk towards `prior`."""
    dimension = x.shape[1]
    along = np.einsum("ni,i->n", x, np.linalg.eigh(prior)[1][:, -1])
    slices = np.argsort(np.argsort(along)) * count // len(x)
    members = np.eye(count)[slices] * weights[:, None]
    for _ in range(12 if count > 1 else 1):
        sizes = members.sum(axis=0) + 1e-9
        means = np.einsum("nk,ni->ki", members, x) / sizes[:, None]
        apart = (x[:, None] - means) * np.sqrt(members)[..., None]
        scatter = np.array([np.einsum("ni,nj->ij", a, a) for a in apart.swapaxes(0, 1)])
        target = prior if count == 1 else scatter.sum(axis=0) / sizes.sum()
        covariances = (scatter + dimension * target) / (sizes + dimension)[:, None, None]
        shares = sizes / sizes.sum()
        freedom = np.full(count, _NEAR_GAUSSIAN)
        terms = Mixture(shares, means, _root(covariances), freedom).log_terms(x)
        members = np.exp(terms - log_sum(terms)[:, None]) * weights[:, None]
    return shares, means, covariances


def fitted(draws: Floats, previous: Mixture) -> Mixture:
    """The proposal for a posterior with these draws, among which a stuck chain repeats itself."""
    x, repeats = np.unique(draws, axis=0, return_counts=True)
    effective = repeats.sum() ** 2 / (repeats**2).sum()
    dimension = x.shape[1]
    count = int(np.clip(effective // (12 * dimension), 1, _MOST_CLUSTERS))
    prior = np.einsum("ij,kj->ik", previous.roots[-1], previous.roots[-1]) / 1.5
    return _guarded(*_clusters(x, repeats * effective / repeats.sum(), count, prior))
