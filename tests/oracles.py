"""Slow, obvious versions of the collapsed likelihood, from a measure's parameters alone."""

import numpy as np
from scipy import optimize, special

import caronfox as cf


def _pieces(measure):
    """(log η, σ, rate) of GG terms that sum to the measure, with 96 of them for an mGG."""
    if isinstance(measure, cf.Blend):
        return np.hstack([_pieces(component) for component in measure.components])
    if isinstance(measure, cf.GeneralizedGamma):
        return np.array([[measure.log_eta], [measure.sigma or 1e-30], [measure.tau]])
    nodes, weights = special.roots_sh_legendre(96)
    s = measure.s_min + (measure.s_max - measure.s_min) * nodes
    log_eta = measure.log_eta + np.log(weights * s) + s * np.log(measure.c)
    return np.array([log_eta, s, np.full(len(s), measure.beta / measure.c)])


def slow_log_likelihood(measure, degrees, counts):
    """log of 1/(2√π) ∫ exp(t²/4 − Ψ(t)) ∏ κ(m, t)^n dy, on a fine and wide grid."""
    log_eta, sigma, rate = _pieces(measure)
    shape = np.asarray(degrees)[:, None] - sigma
    constant = log_eta + special.gammaln(shape) - special.gammaln(1 - sigma)

    def exponent(t):
        growth = special.expm1(sigma * special.log1p(t / rate))
        psi = np.sum(np.exp(log_eta + sigma * np.log(rate)) * growth / sigma)
        logs = constant - shape * np.log(rate + t)
        top = logs.real.max(axis=1)
        return t * t / 4 - psi + counts @ (top + np.log(np.exp(logs - top[:, None]).sum(axis=1)))

    best = optimize.minimize_scalar(
        lambda log_u: exponent(np.exp(log_u)), bounds=(-5, 15), options={"xatol": 1e-9}
    )
    u = np.exp(best.x)
    step = min(0.1, (u + rate.min()) / 12)
    values = np.exp([exponent(u + 1j * y) - best.fun for y in np.arange(step, 12, step)])
    return best.fun + np.log((1 + 2 * values.real.sum()) * step / (2 * np.sqrt(np.pi)))


def slow_moment(measure, nodes, powers):
    """E ∏ w_i^power given the degrees of `nodes`: a ratio of likelihoods with raised degrees."""
    raised, plain = (np.unique(m, return_counts=True) for m in (np.add(nodes, powers), nodes))
    return np.exp(slow_log_likelihood(measure, *raised) - slow_log_likelihood(measure, *plain))
