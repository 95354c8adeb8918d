"""The proposal for the parameters: Student's t, bent to follow the posterior.

Along the posterior's principal axes, from the widest down, each coordinate is a polynomial in the
wider ones plus noise. That follows a thin curved ridge, and the density stays exact.

A blend's ridge is most sharply curved where its components trade nodes, since the data fix the
sum of their sizes and the coordinates are their logs. No polynomial follows that far enough, so
the proposal works in *straight* coordinates, in which that sum is linear.
"""

import math
from collections.abc import Callable
from functools import cache
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.collapsed.regression import Regressions
from caronfox.measures.terms import log_sum

# The noise is nearly Gaussian, with a wide, heavy-tailed part so that no chain sticks in a tail.
_SHARES, _FREEDOM, _WIDTHS = np.array([0.88, 0.12]), np.array([30.0, 4.0]), np.array([1.03, 1.25])
_SQUARED, _CUBED, _SCALED = 7, 4, 3  # How many of the widest axes enter in each way.
_TRUSTED = 4.0  # Beyond this many sds, the polynomials' higher terms stop growing.
_MEMORY = 0.6  # The least that a sample counts for, once a newer one follows it.
_PRIOR_POINTS = 30  # The spread's slopes are shrunk to 0 as if by this many points,
_STEEPEST = 0.4  # and are no steeper than this, in logs for each sd.

_MOST_ROUNDS = 24  # Of `explore`,
_POINTS_PER_AXIS = 60  # each of this many points,
_STRETCH = 1.5  # spread this much further along the wider half of the axes,
_LEAST_WIDE, _MOST_WIDE = 2, 5  # or along this many at least and at most.
_STEADY = 1.05  # It ends once the widest axis has grown by less than this in three rounds,
_EFFICIENT = 0.65  # and the points count for this share of what the stretch would allow.
_NARROWING = 0.4  # A round with too few good points cuts the widest axes to this share.

NO_SIZES: Ints = np.zeros(0, np.int64)


@cache
def monomials_of(dimension: int, squared: int = _SQUARED, cubed: int = _CUBED) -> Ints:
    """Rows of up to three axes, padded with −1, in rising order of their last axis."""
    rows = [(-1, -1, -1), *((-1, -1, i) for i in range(dimension))]
    rows += [(-1, *pair) for pair in combinations_with_replacement(range(squared), 2)]
    rows += [(i, j, k) for i, j, k in combinations_with_replacement(range(cubed), 3)]
    return np.array(sorted((row for row in rows if row[2] < dimension), key=lambda row: row[2]))


def _features(z: Floats, monomials: Ints) -> Floats:
    """(points, monomials), with each monomial's values together in memory."""
    padded = np.ones((z.shape[1] + 1, len(z)))
    padded[:-1] = z.T
    tame, features = np.clip(padded, -_TRUSTED, _TRUSTED), np.empty((len(monomials), len(z)))
    for feature, (first, second, last) in zip(features, monomials.tolist(), strict=True):
        np.multiply(tame[first] * tame[second], padded[last], out=feature)
    return features.T


def _sheared(x: Floats, sizes: Ints, sign: int) -> Floats:
    """To straight coordinates, where the `sizes` average the log of their sum, or back for −1.

    They all move by one amount, which depends only on their differences. So the Jacobian is 1.
    """
    if len(sizes) < 2:
        return x
    logs, moved = x[:, sizes], x.copy()
    moved[:, sizes] += sign * (log_sum(logs) - logs.mean(axis=1))[:, None]
    return moved


def _log_noise(noise: Floats) -> Floats:
    dimension, half = noise.shape[1], _FREEDOM / 2
    constant = np.array([math.lgamma(h + dimension / 2) - math.lgamma(h) for h in half])
    constant += np.log(_SHARES) - dimension * np.log(_WIDTHS * np.sqrt(half))
    distance = (noise**2).sum(axis=1, keepdims=True) / (_FREEDOM * _WIDTHS**2)
    return np.asarray(np.logaddexp(*(constant - (half + dimension / 2) * np.log1p(distance)).T))


class Points(NamedTuple):
    """Points, and the logs of the proposal's density and of |∂x/∂noise|, up to constants."""

    x: Floats
    log_density: Floats
    log_jacobian: Floats


class Proposal(NamedTuple):
    """In straight coordinates, x = centre + axes z.

    There z_i = shifts[i] · features + exp(scales[i] · (1, z)) noise_i, with one feature to each
    of the `monomials`. `sizes` lists the coordinates that are the logs of components' sizes.
    """

    centre: Floats
    axes: Floats
    shifts: Floats
    scales: Floats
    monomials: Ints
    sizes: Ints

    def place(self, noise: Floats) -> Points:
        """The points that this noise leads to."""
        count, size = noise.shape
        # Those monomials whose last axis is i lie from ends[i] to ends[i + 1].
        ends = np.searchsorted(self.monomials[:, 2], np.arange(size + 1))
        z, log_scales = np.empty((2, size, count))
        features, tame = np.ones((len(self.monomials), count)), np.ones((size + 1, count))
        for i, (known, stop) in enumerate(pairwise(ends)):
            slope = np.einsum("j,jn->n", self.scales[i, 1 : i + 1], tame[:i])
            log_scales[i] = self.scales[i, 0] + slope
            shift = np.einsum("f,fn->n", self.shifts[i, :known], features[:known])
            z[i] = shift + np.exp(log_scales[i]) * noise[:, i]
            tame[i] = np.minimum(np.maximum(z[i], -_TRUSTED), _TRUSTED)
            first, second, _ = self.monomials[known:stop].T
            features[known:stop] = tame[first] * tame[second] * z[i]
        x = _sheared(self.centre + np.einsum("ij,jn->ni", self.axes, z), self.sizes, -1)
        log_jacobian = log_scales.sum(axis=0)
        return Points(x, _log_noise(noise) - log_jacobian, log_jacobian)

    def noise_of(self, x: Floats) -> Floats:
        """The inverse of `place`."""
        straight = _sheared(x, self.sizes, 1)
        z = np.einsum("ij,nj->ni", np.linalg.inv(self.axes), straight - self.centre)
        shift = np.einsum("nf,if->ni", _features(z, self.monomials), self.shifts)
        slope = np.einsum("nj,ij->ni", np.clip(z, -_TRUSTED, _TRUSTED), self.scales[:, 1:])
        return np.asarray((z - shift) * np.exp(-self.scales[:, 0] - slope))

    def draw_noise(self, rng: np.random.Generator, size: int) -> Floats:
        """`size` rows for `place`."""
        part = (rng.random(size) < _SHARES[1]).astype(int)
        stretch = _WIDTHS[part] * np.sqrt(_FREEDOM[part] / rng.chisquare(_FREEDOM[part]))
        return np.asarray(rng.standard_normal((size, len(self.centre))) * stretch[:, None])


def _gaussian(centre: Floats, covariance: Floats, sizes: Ints) -> Proposal:
    """The proposal for a posterior that is Gaussian in straight coordinates."""
    size = len(centre)
    variances, directions = np.linalg.eigh(covariance)
    axes = (directions * np.sqrt(np.maximum(variances, 1e-14 * variances.max(initial=0))))[:, ::-1]
    monomials = monomials_of(size)
    shifts, scales = np.zeros((size, len(monomials))), np.zeros((size, size + 1))
    return Proposal(centre, axes.copy(), shifts, scales, monomials, sizes)


def around(mode: Floats, covariance: Floats, sizes: Ints = NO_SIZES) -> Proposal:
    """The proposal for Laplace's approximation."""
    slopes = np.eye(len(mode))  # Those of the straight coordinates, at the mode.
    if len(sizes):
        slopes[np.ix_(sizes, sizes)] += np.exp(mode[sizes] - log_sum(mode[sizes])) - 1 / len(sizes)
    return _gaussian(_sheared(mode[None], sizes, 1)[0], slopes @ covariance @ slopes.T, sizes)


class Sample(NamedTuple):
    """Points from the posterior, with weights that sum to their effective number."""

    x: Floats
    weights: Floats

    @classmethod
    def weighted(cls, x: Floats, odds: Array) -> "Sample":
        """The points with weights in proportion to `odds`."""
        kept = odds > 1e-3 * odds.mean()
        return cls(x[kept], odds[kept] * odds.sum() / (odds**2).sum())

    def followed_by(self, newer: "Sample") -> "Sample":
        """Both samples, with this one counting for less, but losing no more than `newer` adds."""
        memory = max(_MEMORY, 1 - newer.weights.sum() / max(self.weights.sum(), 1))
        kept = self.weights > 0.01
        x = np.concatenate([self.x[kept], newer.x])
        return Sample(x, np.concatenate([memory * self.weights[kept], newer.weights]))


def _least_sample(dimension: int) -> int:
    """The effective number of points that a fit needs."""
    return 3 * dimension + 3


def fitted(sample: Sample, previous: Proposal) -> Proposal:
    """The proposal for a posterior with this sample, or `previous` if the sample is too small."""
    x, weights = sample
    count, size = weights.sum(), x.shape[1]
    if count < _least_sample(size):
        return previous
    straight = _sheared(x, previous.sizes, 1)
    centre = np.einsum("n,ni->i", weights, straight) / count
    offsets = np.ascontiguousarray((straight - centre).T)
    covariance = np.einsum("in,jn->ij", offsets * weights, offsets) / count
    proposal = _gaussian(centre, covariance, previous.sizes)
    z, monomials = np.einsum("ij,jn->in", np.linalg.inv(proposal.axes), offsets), proposal.monomials
    features, tame = _features(z.T, monomials), np.clip(z[:_SCALED], -_TRUSTED, _TRUSTED)
    regressions = Regressions(features, weights, (monomials[:, 1] >= 0).astype(float))
    for i in range(size):
        used = int(np.searchsorted(monomials[:, 2], i))
        proposal.shifts[i, :used], variance = regressions.solve(z[i], used)
        shift = np.einsum("nf,f->n", features[:, :used], proposal.shifts[i, :used])
        squares = (z[i] - shift) ** 2 + 1e-12
        # One Fisher scoring step for how the spread changes along the widest axes.
        wide = tame[:i]
        mean_square = (weights * squares).sum() / count
        score = np.einsum("n,jn->j", weights * (squares / mean_square - 1), wide)
        slopes = np.clip(score / (2 * (count + _PRIOR_POINTS)), -_STEEPEST, _STEEPEST)
        levelling = np.exp(-2 * np.einsum("jn,j->n", wide, slopes))
        rescaled = (weights * squares * levelling).sum() / count
        proposal.scales[i, 0] = math.log(rescaled * variance / mean_square) / 2
        proposal.scales[i, 1 : 1 + len(slopes)] = slopes
    return proposal


def _narrowed(proposal: Proposal) -> Proposal:
    lengths = np.linalg.norm(proposal.axes, axis=0)
    return proposal._replace(axes=proposal.axes * np.minimum(1, _NARROWING * lengths[0] / lengths))


def explore(
    log_posterior: Callable[[Floats], Floats], proposal: Proposal, rng: np.random.Generator
) -> tuple[Proposal, Sample]:
    """Bend a proposal to a posterior by rounds of importance sampling."""
    size = len(proposal.centre)
    sample = Sample(np.empty((0, size)), np.empty(0))
    lengths: list[float] = []
    wide = int(np.clip(size // 2, _LEAST_WIDE, _MOST_WIDE))
    # The effective share of the points, were the posterior Gaussian and the proposal right.
    best_share = (math.sqrt(2 * _STRETCH**2 - 1) / _STRETCH**2) ** wide
    for _ in range(_MOST_ROUNDS if size else 0):
        # A ridge shows only as far as it is followed, so reach further along the widest axes.
        scales = proposal.scales.copy()
        scales[:wide, 0] += math.log(_STRETCH)
        points = proposal._replace(scales=scales).place(
            proposal.draw_noise(rng, _POINTS_PER_AXIS * size)
        )
        logs = log_posterior(points.x) - points.log_density
        if not np.isfinite(logs.max()):
            break
        # Capping the largest weights keeps one lucky point from drawing the proposal to itself.
        cap = np.sort(logs[np.isfinite(logs)])[::-1][: math.isqrt(len(logs)) // 2].min()
        newer = Sample.weighted(points.x, np.exp(np.minimum(logs - cap, 0)))
        if not lengths and newer.weights.sum() < _least_sample(size):
            # Straight axes leave a curved ridge, so begin on a shorter stretch of it.
            proposal = _narrowed(proposal)
            continue
        sample = sample.followed_by(newer)
        proposal = fitted(sample, proposal)
        lengths.append(float(np.linalg.norm(proposal.axes[:, 0])))
        steady = len(lengths) > 3 and lengths[-1] < _STEADY * min(lengths[-4:-1])
        if steady and newer.weights.sum() > _EFFICIENT * best_share * len(logs):
            break
    return proposal, sample
