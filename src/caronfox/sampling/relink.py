"""New links among given nodes, on the condition that every node has an edge.

Each node has a weight for each kind of end, and a `Meeting` says which kinds pair up. Given the
nodes' numbers of ends, the pairing is uniform. So only those numbers feel the condition, and they
come from a Gibbs sampler:

1. Put each node's m ends at uniform places in (0, 1). Its last one is at x ~ Beta(m, 1).
2. Keep that end. The node's others are unconditioned, and fall on it in proportion to w x.

With Λ = Σ w x and n kept ends of a kind, L links have the odds (cΛΛ′)^L L! / ((L − n)! (L − n′)!)
between two kinds, and (cΛ²/2)^L (2L)! / (L! (2L − n)!) within one, where c is the meeting's rate.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlogy

from caronfox._core.types import Array, Floats, Ints
from caronfox.errors import CaronFoxError

ROUNDS = 10  # Each leaves under a third of the dependence on the start.
_SPREADS = 20  # L has an sd under √(2L), so its odds are nil beyond this many times √L.
_MOST_TRIES = 1000  # A pairing leaves some node with only loops less often than not.


class Meeting(NamedTuple):
    """Ends of the kinds `left` and `right` with weights w and v have Poisson(`rate` · w v) links.

    Within one kind, a node's loops come at half that rate.
    """

    left: int
    right: int
    rate: float


def _draw_link_count(rng: np.random.Generator, meeting: Meeting, kept: Ints, mass: Floats) -> int:
    """L, given the number of `kept` ends and the `mass` Λ of each kind."""
    left, right, rate = meeting
    within = left == right
    free = rate * mass[left] * mass[right] / (2 if within else 1)  # E L, if no end were kept.
    a, b = (kept[left] / 2, kept[left] / 2) if within else (kept[left], kept[right])
    half_sum = (a + b + free) / 2
    mode = half_sum + math.sqrt(max(half_sum**2 - a * b, 0))  # It solves (L − a)(L − b) = free L.
    reach = _SPREADS * (math.sqrt(mode) + 1)
    links = np.arange(math.ceil(max(a, b, mode - reach)), math.ceil(mode + reach))
    if within:
        others = 2 * links - kept[left]
        logs = xlogy(links, rate / 2) + gammaln(2 * links + 1) - gammaln(links + 1)
        logs += xlogy(others, mass[left]) - gammaln(others + 1)
    else:
        logs = xlogy(links, rate) + gammaln(links + 1)
        for kind in left, right:
            others = links - kept[kind]
            logs += xlogy(others, mass[kind]) - gammaln(others + 1)
    return int(links[np.argmax(logs + rng.gumbel(size=len(links)))])


def _draw_ends(
    rng: np.random.Generator, weights: Floats, meetings: Sequence[Meeting], ends: Ints
) -> Ints:
    """One round of the Gibbs sampler. `weights` and `ends` are by [kind, node]."""
    running = ends.cumsum(axis=0)
    total = running[-1]
    last_kind = (rng.random(len(total)) * total >= running[:-1]).sum(axis=0)
    odds = weights * rng.random(len(total)) ** (1 / total)
    drawn: Ints = (last_kind == np.arange(len(ends))[:, None]).astype(np.int64)
    kept, mass = drawn.sum(axis=1), odds.sum(axis=1)
    for meeting in meetings:
        links = _draw_link_count(rng, meeting, kept, mass)
        within = meeting.left == meeting.right
        for kind in sorted({meeting.left, meeting.right}):
            if others := links * (2 if within else 1) - kept[kind]:
                drawn[kind] += rng.multinomial(others, odds[kind] / mass[kind])
    return drawn


def _pair(rng: np.random.Generator, meeting: Meeting, ends: Ints) -> Ints:
    """(links, 2): a uniform pairing of a meeting's ends."""
    nodes = np.arange(ends.shape[1])
    right = rng.permutation(np.repeat(nodes, ends[meeting.right]))
    if meeting.left == meeting.right:
        return right.reshape(-1, 2)
    return np.column_stack([np.repeat(nodes, ends[meeting.left]), right])


def relink(
    rng: np.random.Generator, weights: Floats, meetings: Sequence[Meeting], ends: Ints, loops: bool
) -> list[Ints]:
    """Each meeting's links, as rows of (left node, right node), with their repeats.

    `weights` is by [kind, node], and so is `ends`, which are those of any graph to start from.
    Without `loops`, those are dropped, and do not count as a node's edge.
    """
    for _ in range(ROUNDS - 1):
        ends = _draw_ends(rng, weights, meetings, ends)
    for _ in range(_MOST_TRIES):
        ends = _draw_ends(rng, weights, meetings, ends)
        links = [_pair(rng, meeting, ends) for meeting in meetings]
        if not loops:
            links = [own[own[:, 0] != own[:, 1]] for own in links]
        linked = np.zeros(ends.shape[1], bool)
        for own in links:
            linked[own] = True
        if linked.all():
            return links
    raise CaronFoxError("no draw of the links gave every node an edge; the graph is too small")


def _pair_keys(links: Ints, n_nodes: int) -> Array:
    """A number for each link, which is the same for all the links of one pair."""
    first, second = links.T
    return np.asarray(np.minimum(first, second) * n_nodes + np.maximum(first, second))


def merged_edges(links: Ints, n_nodes: int) -> Ints:
    """The linked pairs, in order, with the smaller node first."""
    keys = np.sort(_pair_keys(links, n_nodes))
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], n_nodes))


def merged_arcs(rng: np.random.Generator, one_way: Ints, mutual: Ints, n_nodes: int) -> Ints:
    """The arcs of the linked pairs, each of which is tied as a random one of its links is."""
    links = np.concatenate([one_way, mutual])
    order = rng.permutation(len(links))
    chosen = order[np.unique(_pair_keys(links, n_nodes)[order], return_index=True)[1]]
    return np.concatenate([links[chosen], links[chosen[chosen >= len(one_way)], ::-1]])
