"""Graphs with communities: deal each node's ends to the communities, and pair them within each.

`redraw` does this to the fitted nodes, and `generate` to those of a draw from the measure. A new
node takes after a fitted one, its *donor*: its shares are a draw from the donor's posterior.
"""

from typing import Any, NamedTuple

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.jit import inline, kernel
from caronfox._core.random import uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph, by_side, node_arrays
from caronfox.inference.overlap import COMMUNITY, Draw, Overlap
from caronfox.inference.posterior import Posterior
from caronfox.sampling.relink import merged_edges

_BALANCING_PASSES = 8
_BYTES_PER_LINK = 112  # Its two ends in int64, while they are shuffled, sorted and merged.
_BYTES_PER_NODE = 64


class _Urn(NamedTuple):
    """Node i's ends in one draw have the `communities` from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    communities: Array
    running_alpha: Floats

    @classmethod
    def of(cls, draw: Draw) -> "_Urn":
        nodes = draw.links.ravel()
        communities = draw.communities[np.argsort(nodes, kind="stable") // 2]
        return cls(np.append(0, np.bincount(nodes).cumsum()), communities, draw.alpha.cumsum())


@inline
def _deal_node(rng: Array, urn: _Urn, donor: int, out: Array) -> None:
    """Pólya's urn: each end copies one of the donor's, or an earlier one, or else goes by α."""
    start, given = urn.starts[donor], urn.starts[donor + 1] - urn.starts[donor]
    for end in range(len(out)):
        ball = uniform(rng) * (given + end + urn.running_alpha[-1])
        if ball < given:
            out[end] = urn.communities[start + int(ball)]
        elif ball < given + end:
            out[end] = out[int(ball) - given]
        else:
            k = 0
            while k + 1 < len(urn.running_alpha) and urn.running_alpha[k] < ball - given - end:
                k += 1
            out[end] = k


@kernel
def _deal(rng: Array, urn: _Urn, donors: Ints, starts: Ints, out: Array) -> None:
    for node in range(len(donors)):
        _deal_node(rng, urn, donors[node], out[starts[node] : starts[node + 1]])


@inline
def _count(surplus: Ints, communities: Array, sign: int) -> int:
    """Add ends to the surplus of side 0 over side 1. Returns what Σ |surplus| gains."""
    gain = 0
    for k in communities:
        gain += abs(surplus[k] + sign) - abs(surplus[k])
        surplus[k] += sign
    return gain


@kernel
def _balance(
    rng: Array,
    urn: _Urn,
    donors: Ints,
    starts: Ints,
    signs: Ints,
    work: tuple[Ints, Array],
    out: Array,
) -> None:
    """Deal nodes again, and keep what leaves each community's two sides no further from equal."""
    surplus, spare = work
    for node in range(len(donors)):
        _count(surplus, out[starts[node] : starts[node + 1]], signs[node])
    for _ in range(_BALANCING_PASSES * len(donors)):
        node = int(uniform(rng) * len(donors))
        old, sign = out[starts[node] : starts[node + 1]], signs[node]
        new = spare[: len(old)]
        _deal_node(rng, urn, donors[node], new)
        if _count(surplus, old, -sign) + _count(surplus, new, sign) > 0:
            _count(surplus, new, -sign)
            _count(surplus, old, sign)
        else:
            for end in range(len(old)):
                old[end] = new[end]


def _open_loops(links: Ints, n_nodes: int) -> None:
    """Give an edge to each node that has only loops, by trading an end with the next link."""
    is_loop, linked = links[:, 0] == links[:, 1], np.zeros(n_nodes, bool)
    linked[links[~is_loop]] = True
    for at in np.flatnonzero(is_loop & ~linked[links[:, 0]]):
        node, following = links[at, 0], (at + 1) % len(links)
        if not linked[node] and node not in links[following]:
            links[at, 1], links[following, 0] = links[following, 0], node
            linked[links[[at, following]]] = True


def community_edges(seed: int, graph: Graph, ends: Ints, draw: Draw, donors: Ints) -> Ints:
    """New edges among the graph's nodes, which have these numbers of `ends`.

    An end that is left over in its community meets one of the next.
    """
    rng, stream = seeds.generator(seed, "pairing"), seeds.stream(seed, "dealing")
    urn, starts = _Urn.of(draw), np.append(0, ends.cumsum())
    communities = np.empty(starts[-1], COMMUNITY)
    _deal(stream, urn, donors, starts, communities)
    if graph.sides is not None:
        work = np.zeros(len(draw.alpha), np.int64), np.empty(ends.max(), COMMUNITY)
        _balance(stream, urn, donors, starts, 1 - 2 * graph.sides.astype(int), work, communities)
    order = rng.permutation(len(communities))
    order = order[np.argsort(communities[order], kind="stable")]
    nodes = np.repeat(np.arange(graph.n_nodes), ends)[order]
    if graph.sides is not None:
        first, second = (nodes[graph.sides[nodes] == side] for side in (0, 1))
        keys = np.unique(first * graph.n_nodes + second)
        return np.column_stack(np.divmod(keys, graph.n_nodes))
    links = nodes.reshape(-1, 2)
    if not graph.loops:
        _open_loops(links, graph.n_nodes)
        links = links[links[:, 0] != links[:, 1]]
    return merged_edges(links, graph.n_nodes)


def pick(overlap: Overlap, seed: int) -> Draw:
    """The draw of the communities that a seed picks."""
    return overlap[int(seeds.generator(seed, "draw of communities").integers(len(overlap)))]


def _donors(rng: np.random.Generator, degrees: Ints, fitted: Ints) -> Ints:
    """For each node, the fitted one that has the same share of all the ends below it.

    The law of the weight at a random end is the same at every scale, so this matches weights.
    """
    new, old = (np.lexsort([rng.random(len(own)), own]) for own in (degrees, fitted))
    levels = (degrees[new].cumsum() - degrees[new] * rng.random(len(new))) / degrees.sum()
    donors = np.empty_like(new)
    donors[new] = old[np.searchsorted(fitted[old].cumsum() / fitted.sum(), levels)]
    return donors


def with_communities(posterior: Posterior, graph: Graph, seed: int) -> Graph:
    """A draw from the fit's measure, with its nodes linked again within the fit's communities.

    The measure was fitted to edges. So each node gets as many ends for each edge as its donor has,
    which makes up for the links that repeat within communities.
    """
    assert posterior.overlap
    if not graph.n_edges:
        return graph
    fitted, draw = posterior.graph, pick(posterior.overlap, seed)
    hidden = round(graph.n_edges * (len(draw.links) / fitted.n_edges - 1))
    size = _BYTES_PER_LINK * (graph.n_edges + hidden) + _BYTES_PER_NODE * graph.n_nodes
    memory.require(size, f"a graph of {graph.n_edges:.3g} edges in communities", "lower its size")
    rng = seeds.generator(seed, "donors")
    repeated = np.bincount(draw.links.ravel()) / fitted.degrees - 1
    donors, ends = np.empty(graph.n_nodes, np.int64), graph.degrees.astype(np.int64)
    sides = [by_side(own, np.arange(own.n_nodes)) for own in (graph, fitted)]
    for new, old in zip(*sides, strict=True):
        donors[new] = old[_donors(rng, ends[new], fitted.degrees[old])]
        odds = ends[new] * np.maximum(repeated[donors[new]], np.finfo(float).eps)
        ends[new] += rng.multinomial(2 * hidden // len(sides[0]), odds / odds.sum())
    edges = community_edges(seed, graph, ends, draw, donors)
    info = graph.info | {"generator": graph.info.get("generator", {}) | {"overlapping": True}}
    arrays: dict[str, Any] = node_arrays(graph)
    return Graph(edges, graph.n_nodes, loops=graph.loops, info=info, **arrays)
