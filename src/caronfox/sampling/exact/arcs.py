"""From a directed graph's merged edges to its arcs.

All nodes of a block have one role. So the edges of a pair of blocks are tied independently, with
the odds of their roles' `tie_rates`.
"""

from typing import cast

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import kernel
from caronfox._core.random import uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import IN, MUTUAL, OUT
from caronfox.sampling.exact.plan import Plan
from caronfox.sampling.exact.tiles import Merged


@kernel
def _fill_ties(rng: Array, sizes: Ints, rates: Floats, out: Array) -> None:
    done = 0
    for p in range(len(sizes)):
        ties = out[done : done + sizes[p]]
        to_out = rates[p, OUT]
        to_in = to_out + rates[p, IN]
        total = to_in + rates[p, MUTUAL]
        for e in range(len(ties)):
            u = uniform(rng) * total
            ties[e] = int(u > to_out) + int(u > to_in)  # OUT, IN and MUTUAL are 0, 1 and 2.
        done += sizes[p]


def draw_ties(plan: Plan, pairs: Merged) -> Array:
    """How the left node of each of a tile's edges is tied to the right one."""
    rng = seeds.stream(plan.seed, "ties", int(pairs.a[0]), int(pairs.b[0]))
    role, ties = plan.side_by_block, np.empty(pairs.size.sum(), np.int8)
    _fill_ties(rng, pairs.size, cast(Floats, plan.ties)[role[pairs.a], role[pairs.b]], ties)
    return ties


def count_arcs(ties: Array) -> int:
    """The number of rows that these ties take."""
    return len(ties) + int(np.count_nonzero(ties == MUTUAL))


@kernel
def write_arcs(ends: Ints, pairs: Merged, first_node: Ints, ties: Array, out: Ints) -> None:
    """As `write_edges`, for `count_arcs(ties)` rows. A mutual pair's two stand together."""
    done, row = 0, np.uint64(0)
    for p in range(len(pairs.a)):
        left, right, own = ends[pairs.left[p] :], ends[pairs.right[p] :], ties[done:]
        first_left, first_right = first_node[pairs.a[p]], first_node[pairs.b[p]]
        for e in range(pairs.size[p]):
            i, j = first_left + left[e], first_right + right[e]
            # A tie cannot be predicted, so there is no branch on it. The returning arc is always
            # written, and is then overwritten unless the tie is mutual.
            out[row, 0], out[row, 1] = j, i
            row += np.uint64(own[e] == MUTUAL)
            swap = (j - i) * (own[e] == IN)
            out[row, 0], out[row, 1] = i + swap, j - swap
            row += np.uint64(1)
        done += pairs.size[p]
