"""The protocol behind every measure: a finite sum of generalized gamma terms.

    ρ(w) = Σ_j η_j w^(−1−σ_j) e^(−r_j w) / Γ(1−σ_j)

The GG is one term, and a blend is its components' terms in a row. The mGG is an integral of such
terms over σ, which Gauss-Legendre quadrature turns into a sum that is exact to rounding. The
generator and the samplers see only `Terms`, and so serve every family.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Floats, Ints

REACH = 100.0
"""By default, terms stand for their measure at scales from e^−REACH to e^REACH of its own."""
NEAR_ZERO = 1e-100
"""Stands in for σ = 0, where a formula such as (z^σ − 1) / σ has only a limit."""


def log_sum(logs: Array) -> Array:
    """log Σ exp over the last axis, for real or complex logs."""
    if logs.shape[-1] == 1:
        return logs[..., 0]
    top = np.clip(logs.real.max(axis=-1), -1e300, 1e300)
    with np.errstate(divide="ignore"):
        return np.asarray(top + np.log(np.exp(logs - top[..., None]).sum(axis=-1)))


class Terms(NamedTuple):
    """log η_j, σ_j and r_j along the last axis. Leading axes hold a batch of measures.

    Terms `starts[p]` to `starts[p + 1]` form a part: they share one rate, and their σ lie within
    1 of each other.
    """

    log_eta: Floats
    sigma: Floats
    rate: Floats
    starts: Ints

    @classmethod
    def part(cls, log_eta: Array, sigma: Array, rate: Array) -> "Terms":
        """One part, with `sigma` and `rate` broadcast to the shape of `log_eta`."""
        zero: Array = np.zeros(log_eta.shape)
        log_eta, sigma, rate = (values + zero for values in (log_eta, sigma, rate))
        return cls(log_eta, sigma, rate, np.array([0, zero.shape[-1]]))

    @classmethod
    def join(cls, pieces: Sequence["Terms"]) -> "Terms":
        """The sum of the measures."""
        if len(pieces) == 1:
            return pieces[0]
        starts = [0]
        for piece in pieces:
            starts.extend(starts[-1] + piece.starts[1:])
        log_eta, sigma, rate, _ = (np.hstack(arrays) for arrays in zip(*pieces, strict=True))
        return cls(log_eta, sigma, rate, np.array(starts))

    def summed(self, count: int) -> "Terms":
        """The batch in which every `count` measures in a row are added up into one."""
        if count == 1:
            return self
        rows, size = self.sigma.shape
        log_eta, sigma, rate = (own.reshape(rows // count, count * size) for own in self[:3])
        starts = (size * np.arange(count)[:, None] + self.starts[:-1]).ravel()
        return Terms(log_eta, sigma, rate, np.append(starts, count * size))

    def at(self, index: int) -> "Terms":
        """One measure of a batch."""
        return Terms(self.log_eta[index], self.sigma[index], self.rate[index], self.starts)

    def scaled(self, log_factor: float | Floats) -> "Terms":
        """The measure times exp(`log_factor`)."""
        return self._replace(log_eta=self.log_eta + np.asarray(log_factor)[..., None])

    def tilted(self, t: float | Floats) -> "Terms":
        """e^(−tw) ρ(dw): the atoms that are not hit by time t."""
        return self._replace(rate=self.rate + np.asarray(t)[..., None])

    def log_psi_by_term(self, t: float | Array) -> Array:
        """Each term's log Ψ(t) = log η ((r + t)^σ − r^σ) / σ, for real t ≥ 0."""
        t = np.asarray(t)[..., None]
        size = np.maximum(np.abs(self.sigma), NEAR_ZERO)
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            growth = np.where(t > 0, np.log1p(t / self.rate), 0.0)
            larger = self.sigma * np.log(self.rate + np.where(self.sigma > 0, t, 0.0))
            ratio = np.where(size * growth < 1e-17, growth, -np.expm1(-size * growth) / size)
            return np.asarray(self.log_eta + larger + np.log(ratio))

    def log_psi(self, t: float | Array) -> Array:
        """log Ψ(t), for real t ≥ 0."""
        return log_sum(self.log_psi_by_term(t))

    def psi(self, t: float | Array) -> Array:
        """The Laplace exponent Ψ(t) = ∫ (1 − e^(−tw)) ρ(dw), for real t ≥ 0."""
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(self.log_psi(t)))

    def log_mean_by_term(self) -> Array:
        """Each term's log κ(1, 0) = log η r^(σ−1): the log of its expected mass."""
        with np.errstate(divide="ignore"):
            return np.asarray(self.log_eta + (self.sigma - 1) * np.log(self.rate))

    def log_kappa_by_term(self, m: float | Array, t: complex | Array) -> Array:
        """Each term's log κ(m, t) = log η Γ(m−σ)/Γ(1−σ) (r + t)^(σ−m), for m ≥ 1."""
        from scipy.special import gammaln

        shape = np.asarray(m)[..., None] - self.sigma
        with np.errstate(divide="ignore"):
            decay = shape * np.log(self.rate + np.asarray(t)[..., None])
        return np.asarray(self.log_eta + gammaln(shape) - gammaln(1 - self.sigma) - decay)

    def log_kappa(self, m: float | Array, t: complex | Array) -> Array:
        """The log of the tilted moment κ(m, t) = ∫ w^m e^(−tw) ρ(dw)."""
        return log_sum(self.log_kappa_by_term(m, t))

    def log_density(self, w: float | Array) -> Array:
        """log ρ(w)."""
        from scipy.special import gammaln

        w = np.asarray(w)[..., None]
        power = (1 + self.sigma) * np.log(w)
        return log_sum(self.log_eta - power - self.rate * w - gammaln(1 - self.sigma))
