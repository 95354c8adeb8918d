"""The moves on the links, with the nodes' shares integrated out.

Each end of node i picks a community by i's shares, which are Dirichlet(α), and the ends in each
community are paired at random. Let i have m_i ends, n_ik of them in k, and let L_k of the L links
be in k. Then one more link between i and j, in k, has the rate

    2 w_i w_j · (n_ik + α_k) / (m_i + Σα) · (n_jk + α_k) / (m_j + Σα) · (L + h) / (L_k + h)

as 2L ends can be paired in (2L − 1)!! ways, which makes h = 1/2. With two modes the ways are L!,
and h = 1. The ratios are the shares θ_ik and θ_jk, and 1 / π_k, as the other links estimate them.
"""

from typing import Any, NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel, vector
from caronfox._core.random import uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.models.wiring import ONE_MODE

_INDEX: Any = np.uint64  # Numba tests no index of this type for being negative.
_BLOCK = 8  # One instruction takes this many float32.
_FETCHED = 64  # This many pairs' counts fit in the nearest cache.
_COUNTS_A_LINE = 16  # A line of the cache holds this many float32.


class Tally(NamedTuple):
    """What the links add up to."""

    counts: Array
    """n, by [node, community]. It is float32, as eight of those take one instruction."""
    ends: Ints
    """m."""
    sizes: Floats
    """L_k + h for each community, and last L + h."""
    inverse: Array
    """1 / (L_k + h), as float32."""

    @classmethod
    def empty(cls, nodes: int, communities: int, two_mode: bool) -> "Tally":
        """That of no link."""
        sizes = np.full(communities + 1, 1.0 if two_mode else 0.5)
        counts = np.zeros((nodes, communities), np.float32)
        return cls(counts, np.zeros(nodes, np.int64), sizes, (1 / sizes[:-1]).astype(np.float32))


class Links(NamedTuple):
    """The multigraph. Pair p has `repeats[p]` links, whose `communities` follow those of p − 1."""

    pairs: Ints
    """The graph's edges, and then each node with itself if loops are unobserved."""
    edges: int
    """How many of the pairs are edges, which must keep a link."""
    repeats: Ints
    communities: Array


@inline
def _add(tally: Tally, i: int, j: int, k: int, change: int) -> None:
    """Count one link more, or one fewer."""
    tally.counts[i, k] += np.float32(change)
    tally.counts[j, k] += np.float32(change)
    tally.ends[i] += change
    tally.ends[j] += change
    tally.sizes[k] += change
    tally.sizes[len(tally.inverse)] += change
    tally.inverse[k] = 1 / tally.sizes[k]


@kernel
def add_up(links: Links, tally: Tally) -> None:
    """Add all the links to `tally`."""
    link = 0
    for p in range(len(links.pairs)):
        for _ in range(links.repeats[p]):
            _add(tally, links.pairs[p, 0], links.pairs[p, 1], links.communities[link], 1)
            link += 1


@inline
def _odds(tally: Tally, alpha: Array, i: int, j: int, k: int) -> Any:
    """Those of community k, for one more link between i and j."""
    first_end = np.float32(i == j)  # A loop's second end sees its first.
    left, right = tally.counts[i, k] + alpha[k], tally.counts[j, k] + alpha[k] + first_end
    return left * right * tally.inverse[k]


@vector
def _fill_odds(tally: Tally, alpha: Array, i: int, j: int, odds: Array) -> float:
    """Fill in each community's `_odds`, and return their sum."""
    total = 0.0
    for k in range(len(odds)):
        odds[k] = _odds(tally, alpha, i, j, k)
        total += odds[k]
    return total


@inline
def _change(tally: Tally, alpha: Array, i: int, j: int, k: int, change: int, odds: Array) -> float:
    """`_add`, and bring the pair's `odds` up to date. Returns what their sum gains."""
    _add(tally, i, j, k, change)
    before, odds[k] = np.float64(odds[k]), _odds(tally, alpha, i, j, k)
    return float(odds[k] - before)


@vector
def _pick(rng: Array, odds: Array, total: float, likeliest: int) -> Any:
    """A community, by its odds. The likeliest is tried first, and the others a block at a time."""
    left = uniform(rng) * total - odds[likeliest]
    if left <= 0:
        return likeliest
    kept, odds[likeliest] = odds[likeliest], 0
    k, stop = _INDEX(0), _INDEX(len(odds))
    while k + _INDEX(_BLOCK) < stop:
        block = np.float32(0)
        for step in range(_BLOCK):
            block += odds[k + _INDEX(step)]
        if block >= left:
            break
        left, k = left - block, k + _INDEX(_BLOCK)
    while k < stop and odds[k] < left:
        left, k = left - odds[k], k + _INDEX(1)
    odds[likeliest] = kept
    return k if k < stop else likeliest  # Rounding may leave a little over.


@inline
def _plain_rate(weights: Floats, i: int, j: int) -> float:
    return float((ONE_MODE.loop if i == j else ONE_MODE.pair) * weights[i] * weights[j])


@inline
def _tries(rate: float) -> int:
    """How often to propose a link more or fewer. It must not depend on the links themselves."""
    return 1 + int(rate)


@kernel
def most_new_links(pairs: Ints, weights: Floats) -> int:
    """How many links one `sweep` can add."""
    total = 0
    for p in range(len(pairs)):
        total += _tries(_plain_rate(weights, pairs[p, 0], pairs[p, 1]))
    return total


@inline
def _fetch(tally: Tally, weights: Floats, pairs: Ints) -> float:
    """Bring these pairs' second nodes into the cache, all at once and not one after the other.

    The first nodes come in order. The sum means nothing, but must be stored, or nothing is read.
    """
    total = 0.0
    for p in range(len(pairs)):
        j = _INDEX(pairs[p, 1])
        own = tally.counts[j, -1] + tally.ends[j] + (weights[j] if len(weights) else 0.0)
        for k in range(0, tally.counts.shape[1], _COUNTS_A_LINE):
            own += tally.counts[j, _INDEX(k)]
        total += own
    return total


@kernel
def sweep(
    rng: Array, links: Links, tally: Tally, alpha: Array, weights: Floats, odds: Array, out: Array
) -> int:
    """Draw each link's community again, and add or drop hidden links by Metropolis steps.

    The links' new communities go to `out`, and their number is returned. With no `weights`, every
    pair keeps its number of links.
    """
    concentration, read, written = alpha.sum(), 0, 0
    for p in range(len(links.pairs)):
        if p % _FETCHED == 0:
            odds[0] = _fetch(tally, weights, links.pairs[p : min(p + _FETCHED, links.edges)])
        i, j, repeats = _INDEX(links.pairs[p, 0]), _INDEX(links.pairs[p, 1]), int(links.repeats[p])
        plain_rate = _plain_rate(weights, i, j) if len(weights) else 0.0
        # Most nodes are too light to have a loop. One that has none is tried with only this chance.
        tried = min(len(odds) * plain_rate, 1.0)
        if not repeats and (not tried or uniform(rng) >= tried):
            continue
        total, k = _fill_odds(tally, alpha, i, j, odds), _INDEX(0)
        for link in range(repeats):
            k = _INDEX(links.communities[read + link])
            total += _change(tally, alpha, i, j, k, -1, odds)
            out[written + link] = k = _pick(rng, odds, total, k)
            total += _change(tally, alpha, i, j, k, 1, odds)
        read += repeats

        for _ in range(_tries(plain_rate) if len(weights) else 0):
            adding = uniform(rng) < 0.5
            if not adding:
                if repeats == int(p < links.edges):
                    continue
                repeats -= 1
                k = _INDEX(out[written + repeats])
                total += _change(tally, alpha, i, j, k, -1, odds)
            # Whichever was proposed, the choice is now between these links and one more.
            ends = (tally.ends[i] + concentration) * (tally.ends[j] + concentration + (i == j))
            more = plain_rate * total * tally.sizes[len(odds)]
            as_many = ends * (repeats + 1 if repeats else tried)
            if uniform(rng) * as_many < more if adding else uniform(rng) * more > as_many:
                out[written + repeats] = k = _pick(rng, odds, total, k) if adding else k
                total += _change(tally, alpha, i, j, k, 1, odds)
                repeats += 1
        links.repeats[p] = repeats
        written += repeats
    return written


@kernel
def count_first_visits(rng: Array, counts: Array, alpha: Array, visits: Floats) -> None:
    """By community, draw how many ends came to it by α, and not after another of their node's."""
    for i in range(counts.shape[0]):
        for k in range(counts.shape[1]):
            if counts[i, k] > 0:
                visits[k] += 1
                for earlier in range(1, int(counts[i, k])):
                    visits[k] += uniform(rng) * (alpha[k] + earlier) < alpha[k]
