"""Swaps that give the small nodes the clustering that the wiring left them short of.

Small nodes are wired last, when few of the free ends are next to each other, and in a scaled
population they have no cliques to make up for that. So a node v looks two steps away, through its
neighbour x, for a node w. It gives up a neighbour y that x does not have, to a neighbour z of w
that is like v: the edges (v, y) and (z, w) become (v, w) and (z, y). That keeps every degree, and
the edges between each two degree classes. A swap is made unless it lowers the sum of the nodes'
local clustering.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Floats, Ints
from caronfox.sampling.wiring.draft import Draft, below, clash, link, neighbour, unlink
from caronfox.sampling.wiring.resizing import evenly
from caronfox.sampling.wiring.urns import NOBODY
from caronfox.structure.profile import Profile

_LARGEST = 15  # A larger node gains too little from one triangle to be worth a try.
_LOOKS = 4  # How many of w's neighbours are tried for one that is like v.
_PROBES = 2**16  # So many pairs of neighbours give the mean clustering to within an sd of 0.002.
# A round has a try for each end of a small node. One that adds less to the mean is the last.
_LEAST_GAIN = 0.0005


class _Nodes(NamedTuple):
    """One entry for each node."""

    worth: Floats
    """What one triangle adds to its local clustering."""
    like: Ints
    """The same for nodes that may swap neighbours."""


@inline
def _degree(draft: Draft, v: int) -> int:
    return int(draft.ups[v] + draft.downs[v])


@inline
def _one_neighbour(rng: Array, draft: Draft, v: int) -> int:
    return neighbour(draft, v, below(rng, _degree(draft, v)))


@inline
def _two_neighbours(rng: Array, draft: Draft, v: int) -> tuple[int, int]:
    degree = _degree(draft, v)
    first = below(rng, degree)
    second = (first + 1 + below(rng, degree - 1)) % degree
    return neighbour(draft, v, first), neighbour(draft, v, second)


@kernel
def _linked_share(rng: Array, draft: Draft, probed: Ints) -> float:
    """The mean local clustering of the `probed` nodes, each judged by one random pair."""
    linked = 0
    for v in probed:
        x, y = _two_neighbours(rng, draft, v)
        linked += clash(draft, x, y)
    return linked / len(probed)


@kernel
def _gain(draft: Draft, worth: Floats, v: int, old: int, new: int, rival: int) -> float:
    """The clustering that is gained as v leaves `old` for `new`, and `rival` goes the other way."""
    gain = 0.0
    for index in range(_degree(draft, v)):
        third = neighbour(draft, v, index)
        if third == old:
            continue
        if clash(draft, third, old):
            gain -= worth[v] + worth[third] + worth[old]
        if third != rival and clash(draft, third, new):
            gain += worth[v] + worth[third] + worth[new]
    return gain


@inline
def _like_neighbour(rng: Array, draft: Draft, like: Ints, w: int, v: int, x: int) -> int:
    """A neighbour of w that is like v, and is not x."""
    for _ in range(_LOOKS):
        z = _one_neighbour(rng, draft, w)
        if like[z] == like[v] and z != x:
            return z
    return NOBODY


@kernel
def _swap(rng: Array, draft: Draft, nodes: _Nodes, movers: Ints, needed: float) -> float:
    """Try a swap for each of the `movers` until `needed` is gained, and return the gain."""
    gained = 0.0
    for v in movers:
        x, y = _two_neighbours(rng, draft, v)
        if clash(draft, x, y):
            continue
        w = _one_neighbour(rng, draft, x)
        if clash(draft, v, w):
            continue
        z = _like_neighbour(rng, draft, nodes.like, w, v, x)
        if z == NOBODY or clash(draft, z, y):
            continue
        gain = _gain(draft, nodes.worth, v, y, w, z) + _gain(draft, nodes.worth, z, w, y, v)
        if gain >= 0:
            unlink(draft, v, y)
            unlink(draft, z, w)
            link(draft, v, w)
            link(draft, z, y)
            gained += gain
            if gained >= needed:
                break
    return gained


def tighten(rng: np.random.Generator, stream: Array, profile: Profile, draft: Draft) -> None:
    """Swap edges until the draft has the profile's mean clustering, or gains too slowly."""
    degree = draft.ups + draft.downs
    counted = np.flatnonzero(degree > 1)
    needed = float(profile.of_nodes(profile.kinds.clustering)[counted].sum())
    if not needed:
        return
    needed -= len(counted) * _linked_share(
        stream, draft, counted[evenly(rng, len(counted), _PROBES)]
    )
    like = np.frexp(degree)[1]
    for arcs in profile.nodes.arcs.T:  # A node with no out end cannot stand in for one that has.
        like = 2 * like + (arcs > 0)
    nodes = _Nodes(2 / np.maximum(degree * (degree - 1.0), 2), like)
    small = counted[degree[counted] <= _LARGEST]
    movers, gained = np.repeat(small, degree[small]), np.inf
    while needed > 0 and gained >= _LEAST_GAIN * len(counted):
        gained = _swap(stream, draft, nodes, movers, needed)
        needed -= gained
