"""Step 2 of the paper's Algorithm 1: the parameters and the unseen mass w*, jointly.

With S the sum of the nodes' weights, w*′ is proposed as the total mass of e^(−tw) ρ′(dw) at
t = 2S + 2w*. Its density, which has no closed form, then cancels from the log acceptance ratio

    log p(φ′) ∏ ρ′(w_i, s_i) − log p(φ) ∏ ρ(w_i, s_i) + w*² − w*′² + Ψ(t′; φ) − Ψ(t; φ′).
"""

import math

from caronfox._core.jit import kernel
from caronfox._core.random import exponential
from caronfox._core.types import Array, Floats
from caronfox.measures.mass import total_mass
from caronfox.measures.terms import NEAR_ZERO, Terms


@kernel
def _psi(pool: Terms, i: int, t: float) -> float:
    """Ψ(t) of measure i, whose terms share one rate."""
    rate = pool.rate[i, 0]
    growth, total = math.log1p(t / rate), 0.0
    for j in range(pool.sigma.shape[1]):
        sigma = pool.sigma[i, j]
        size = max(abs(sigma), NEAR_ZERO)
        larger = math.exp(pool.log_eta[i, j] + sigma * math.log(rate + t if sigma > 0 else rate))
        total -= larger * math.expm1(-size * growth) / size
    return total


@kernel
def update(
    rng: Array, pool: Terms, log_target: Floats, seen: float, unseen: float, rates: Floats
) -> tuple[int, float, int]:
    """From measure 0 of `pool`, try each of the others in turn.

    They and measure 0 must be exchangeable under the proposal. `log_target` is each one's
    log p(φ) ∏ ρ(w_i, s_i), and `rates` is scratch space for one measure's rates. Returns the
    measure reached, its w*, and the number of moves.
    """
    current = moves = 0
    for new in range(1, len(log_target)):
        t = 2 * (seen + unseen)
        gain = log_target[new] - log_target[current] - _psi(pool, new, t)
        if not math.isfinite(gain):
            continue
        for j in range(len(rates)):
            rates[j] = pool.rate[new, j] + t
        mass = total_mass(rng, Terms(pool.log_eta[new], pool.sigma[new], rates, pool.starts))
        gain += (unseen - mass) * (unseen + mass) + _psi(pool, current, 2 * (seen + mass))
        if gain > -exponential(rng):
            current, unseen, moves = new, mass, moves + 1
    return current, unseen, moves
