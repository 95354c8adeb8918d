"""A stated number of nodes, which the small nodes meet while the hubs keep to the law.

Each model node's runs are multiplied by exp(tilt / √degree). For fewer nodes, more copies of a
small node are one. For more, fewer are, and then a node is split, and its edges are dealt out.
Either opens a closed neighbourhood, so nodes that mostly stand alone are tilted less.
"""

import math

import numpy as np

from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.twins.growth.plan import Wiring
from caronfox.twins.growth.spans import Runs, rounded

_SPARED = 0.9  # Of the tilt, for a node that always stands alone. At 1, it could not give way.
_HALVINGS = 50  # Of the range in which the tilt lies.


def _tilted(runs: Runs, degree: Ints, copies: int, nodes: int) -> Floats:
    """Counts that add up to `nodes`: from one for a model node to one for each of its ends."""
    least, most = np.ones(len(degree)), copies * degree.astype(float)
    if not least.sum() <= nodes <= most.sum():
        raise CaronFoxError(
            f"with this many edges, a twin of this graph can have from {least.sum():,.0f} to "
            f"{most.sum():,.0f} nodes, not {nodes:,}"
        )
    smallness = (1 - _SPARED * runs.alone) / np.sqrt(degree)
    logs = np.log([runs.number, least, most])

    def counts(tilt: float) -> Floats:
        return np.asarray(np.exp(np.clip(logs[0] + tilt * smallness, logs[1], logs[2])))

    high = math.log(2 * most.max()) / smallness.min()
    low = -high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if counts(middle).sum() < nodes else (low, middle)
    return counts(high)


def _split(rng: np.random.Generator, wiring: Wiring, shares: Ints) -> Wiring:
    """The wiring in which node v is `shares[v]` nodes, among which its ends are dealt in turn."""
    ends = wiring.pairs.ravel()
    order = np.lexsort((rng.random(len(ends)), ends))
    ends_of_shares = np.empty_like(ends)
    first_share = np.cumsum(shares) - shares
    ends_of_shares[order] = first_share[ends[order]] + np.arange(len(ends)) % shares[ends[order]]
    return wiring._replace(pairs=ends_of_shares.reshape(-1, 2))


def with_nodes(
    rng: np.random.Generator, wirings: list[Wiring], runs: Runs, copies: int, nodes: int
) -> tuple[list[Wiring], Runs, Ints]:
    """Wirings and runs that make `nodes` in so many whole copies, and each one's model node."""
    degrees = [np.bincount(wiring.pairs.ravel(), minlength=len(runs.number)) for wiring in wirings]
    degree = np.min(degrees, axis=0)
    count = rounded(_tilted(runs, degree, copies, nodes), np.argsort(-degree, kind="stable"))
    alone = runs.alone * np.minimum(count / runs.number, 1)
    shares = -(-count // copies)
    model = np.repeat(np.arange(len(shares)), shares)
    # A node's runs are dealt among its shares too.
    count = (count[model] + np.arange(len(model)) % shares[model]) // shares[model]
    split = [_split(rng, wiring, shares) for wiring in wirings]
    return split, Runs(count.astype(float), alone[model]), model
