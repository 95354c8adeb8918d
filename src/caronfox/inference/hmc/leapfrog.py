"""Step 1 of the paper's Algorithm 1: Hamiltonian Monte Carlo on the weights and their indices.

The target is the density ∏ w^(m−1−s) s c^s e^(−rw) / Γ(1−s) · exp(−W²), with W = Σw + w*. A node
moves in log w and in the logit of s's place in its range; a range of one point leaves log w alone.

A leaf, with m = 1, has a log w whose left tail is 1/(1−s) long, which no one step size can serve.
So a trajectory splits its weight as zw = G exp(−E/(1−s)), with G − zw a fresh exponential, and
moves in log G and log E. Those are nearly log-gamma with shapes 2 − s and 1, whatever s is.
"""

import math
from typing import NamedTuple

from caronfox._core.jit import inline, kernel
from caronfox._core.random import exponential, normal
from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.conditionals.saddle import lgamma

COORDINATES = 3
"""A node's log zw or log G, its log E, and its logit."""


class Target(NamedTuple):
    """What a trajectory holds fixed."""

    degrees: Ints
    low: float
    high: float
    log_c: float
    rate: float
    unseen: float
    u: float
    """Any number near 2W that does not depend on the weights. It sets the scale z = r + u."""


@inline
def _is_split(target: Target, i: int) -> bool:
    return bool(target.degrees[i] == 1 and target.high > 0)


@inline
def _index(target: Target, logit: float) -> tuple[float, float, float, float]:
    """s and 1 − s, each to full precision, and the shares of the range below and above s."""
    if target.low == target.high:
        return target.low, 1 - target.low, 0.5, 0.5
    odds, width = math.exp(logit), target.high - target.low
    above = 1 / (1 + odds)
    return target.low + width * odds * above, 1 - target.high + width * above, odds * above, above


@inline
def _digamma_of_one_plus(a: float) -> float:
    """Good to 2e-4 on [0, 1]. An error in the force costs only acceptance."""
    # −γ + Σ a / (k (k + a)): three terms, and a rational fit to the others.
    head = 1 / (1 + a) + 1 / (4 + 2 * a) + 1 / (9 + 3 * a)
    return a * (head + 0.283823 / (1 + 0.135292 * a)) - 0.5772157


@kernel
def split(rng: Array, target: Target, log_weights: Floats, logits: Floats, q: Floats) -> None:
    """Fill the (nodes, 3) positions `q`."""
    log_z = math.log(target.rate + target.u)
    for i in range(len(q)):
        q[i, 0], q[i, 1], q[i, 2] = log_weights[i] + log_z, 0.0, logits[i]
        if _is_split(target, i):
            fresh = exponential(rng)
            ratio = math.log(fresh) - q[i, 0]
            excess = max(ratio, 0.0) + math.log1p(math.exp(-abs(ratio)))
            rest = _index(target, logits[i])[1]
            q[i, 0] = math.log(math.exp(q[i, 0]) + fresh)
            q[i, 1] = math.log(rest * excess)


@kernel
def join(target: Target, q: Floats, log_weights: Floats, logits: Floats) -> None:
    """The inverse of `split`."""
    log_z = math.log(target.rate + target.u)
    for i in range(len(q)):
        log_weights[i], logits[i] = q[i, 0] - log_z, q[i, 2]
        if _is_split(target, i):
            log_weights[i] -= math.exp(q[i, 1]) / _index(target, q[i, 2])[1]


@kernel
def log_density(target: Target, q: Floats) -> float:
    """The log density of the positions, up to a constant."""
    z = target.rate + target.u
    total, mass, tilt = 0.0, 0.0, math.log(z) + target.log_c
    for i in range(len(q)):
        s, rest, below, above = _index(target, q[i, 2])
        size, factor = math.exp(q[i, 0]), s * below * above
        total += (target.degrees[i] - s) * q[i, 0] - size
        if _is_split(target, i):
            depth = math.exp(q[i, 1])
            total += q[i, 0] + q[i, 1] - depth
            mass += size * math.exp(-depth / rest)
        else:
            factor *= rest
            mass += size
        if target.low < target.high:
            total += s * tilt + math.log(factor) - lgamma(1 + rest)
    return total - (mass / z + target.unseen - target.u / 2) ** 2


@kernel
def fill_force(target: Target, q: Floats, force: Floats, pull: Floats) -> None:
    """The gradient of `log_density`. `pull` is scratch space, for the gradient of z Σw."""
    z, width = target.rate + target.u, target.high - target.low
    mass, tilt = 0.0, math.log(z) + target.log_c
    for i in range(len(q)):
        s, rest, below, above = _index(target, q[i, 2])
        size, slope = math.exp(q[i, 0]), width * below * above
        force[i, 0], force[i, 1], force[i, 2] = target.degrees[i] - s - size, 0.0, 0.0
        pull[i, 0], pull[i, 1], pull[i, 2] = size, 0.0, 0.0
        if width:
            by_index = tilt - q[i, 0] + 1 / s + _digamma_of_one_plus(rest)
            force[i, 2] = slope * by_index + above - below
        if _is_split(target, i):
            depth = math.exp(q[i, 1])
            force[i, 0] += 1
            force[i, 1] = 1 - depth
            pull[i, 0] *= math.exp(-min(depth / rest, 300.0))
            pull[i, 1] = -pull[i, 0] * depth / rest
            pull[i, 2] = pull[i, 1] * slope / rest
        else:
            force[i, 2] -= slope / rest
        mass += pull[i, 0]
    tension = 2 * (mass / z + target.unseen - target.u / 2) / z
    for i in range(len(q)):
        for k in range(COORDINATES):
            force[i, k] -= tension * pull[i, k]


@kernel
def trajectory(
    rng: Array, target: Target, step: float, leaps: int, masses: Floats, q: Floats, work: Floats
) -> tuple[float, tuple[float, float, float]]:
    """Move `q` along one trajectory, with `work` as (4, nodes, 3) scratch space.

    The masses are `masses` by coordinate, and for log w also the shape of its gamma law. Returns
    the log acceptance ratio, and the mean squared forces at the start, which estimate `masses`.
    """
    force, pull, momentum, mobility = work[0], work[1], work[2], work[3]
    fill_force(target, q, force, pull)
    gain, middle = -log_density(target, q), (target.low + target.high) / 2
    on_size = on_depth = on_index = leaves = 0.0  # The squared forces, summed by coordinate.
    for i in range(len(q)):
        shape, mobility[i, 1] = target.degrees[i] - middle, 0.0
        if _is_split(target, i):
            shape, mobility[i, 1] = 2 - middle, 1 / masses[1]
            leaves += 1
        mobility[i, 0] = 1 / (masses[0] * shape)
        mobility[i, 2] = 1 / masses[2] if target.low < target.high else 0.0
        on_size += force[i, 0] ** 2 / shape
        on_depth += force[i, 1] ** 2
        on_index += force[i, 2] ** 2
        for k in range(COORDINATES):
            momentum[i, k] = normal(rng) / math.sqrt(mobility[i, k]) if mobility[i, k] else 0.0
            gain += mobility[i, k] * momentum[i, k] ** 2 / 2
    for leap in range(leaps):
        kick = step if leap else step / 2
        for i in range(len(q)):
            for k in range(COORDINATES):
                momentum[i, k] += kick * force[i, k]
                q[i, k] += step * mobility[i, k] * momentum[i, k]
        fill_force(target, q, force, pull)
    for i in range(len(q)):
        for k in range(COORDINATES):
            gain -= mobility[i, k] * (momentum[i, k] + step / 2 * force[i, k]) ** 2 / 2
    gain += log_density(target, q)
    squares = on_size / len(q), on_depth / max(leaves, 1.0), on_index / len(q)
    return gain if math.isfinite(gain) else -math.inf, squares
