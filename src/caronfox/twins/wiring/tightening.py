"""Swaps that give the small nodes their clustering, where the wiring left them short or over.

In a swap, two like nodes v and z trade neighbours: the edges (v, y) and (z, w) become (v, w) and
(z, y). That keeps every degree, and the edges between each two degree classes.

Small nodes are wired last, when few of the free ends are next to each other. So to *tighten*, v
looks two steps away, through its neighbour x, for w, and gives up a y that x does not have. To
*loosen*, it gives up a y that x has, to any z of its own kind. A swap is made unless it moves the
sum of the nodes' local clustering the wrong way.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.draft import Draft, below, clash, link, neighbour, unlink
from caronfox.twins.wiring.resizing import evenly
from caronfox.twins.wiring.urns import NOBODY

COPY_SLACK = 0.075
"""Swaps can take longer than all the wiring, so a copy gets them only if it is this far short."""

_MOST_EXCESS = 0.015  # Loosening is quick, and is done past this: four times the probes' error.

# A node is worth a try up to this degree, or to this many times the median if that is more.
_SMALL, _SMALL_IN_MEDIANS = 15, 2
_LOOKS = 4  # How many of w's neighbours are tried for one that is like v.
_PROBES = 2**14  # So many pairs of neighbours give the mean clustering to within an sd of 0.004.
_PROBES_A_NODE = 64  # A tiny graph has no more than this for each node.
# A round that adds less than this to the mean clustering is the last: outside the slack, or in it.
_LEAST_GAIN, _EASY_GAIN = 0.0005, 0.005


class _Nodes(NamedTuple):
    """One entry for each node."""

    worth: Floats
    """What one triangle adds to its local clustering."""
    like: Ints
    """The same for nodes that may swap neighbours."""
    kind: Ints
    first_node: Ints
    """Kind k has the nodes from `first_node[k]` to `first_node[k + 1]`."""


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
def _clustering(rng: Array, draft: Draft, worth: Floats, probed: Ints) -> float:
    """The mean local clustering of the `probed` nodes, each judged by one random pair."""
    total = 0.0
    for v in probed:
        degree = _degree(draft, v)
        if degree > 1:
            x, y = _two_neighbours(rng, draft, v)
            total += clash(draft, x, y) * worth[v] * degree * (degree - 1) / 2
    return total / len(probed)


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


@inline
def _keeps_directions(place: Ints, v: int, y: int, z: int, w: int) -> bool:
    """Whether v and z are both before y and w, or both after them, if the nodes have places."""
    if not len(place):
        return True
    before = max(place[v], place[z]) < min(place[y], place[w])
    return bool(before or min(place[v], place[z]) > max(place[y], place[w]))


@inline
def _trade(
    rng: Array, draft: Draft, nodes: _Nodes, v: int, x: int, loosening: bool
) -> tuple[int, int]:
    """The z that v may swap with, or `NOBODY`, and the w that it would get."""
    if not loosening:
        w = _one_neighbour(rng, draft, x)
        return NOBODY if clash(draft, v, w) else _like_neighbour(rng, draft, nodes.like, w, v, x), w
    first, stop = nodes.first_node[nodes.kind[v]], nodes.first_node[nodes.kind[v] + 1]
    z = first + below(rng, stop - first)
    w = _one_neighbour(rng, draft, z) if _degree(draft, z) else v
    return NOBODY if clash(draft, v, w) else z, w


@kernel
def _swap(rng: Array, draft: Draft, nodes: _Nodes, movers: Ints, needed: float) -> float:
    """Try a swap for each of the `movers` until `needed` is gained, and return the gain.

    Both are below 0 for loosening.
    """
    gained, loosening = 0.0, needed < 0
    for v in movers:
        x, y = _two_neighbours(rng, draft, v)
        if clash(draft, x, y) != loosening:
            continue
        z, w = _trade(rng, draft, nodes, v, x, loosening)
        if z == NOBODY or clash(draft, z, y) or not _keeps_directions(draft.place, v, y, z, w):
            continue
        gain = _gain(draft, nodes.worth, v, y, w, z) + _gain(draft, nodes.worth, z, w, y, v)
        if (gain < 0) == loosening:
            unlink(draft, v, y)
            unlink(draft, z, w)
            link(draft, v, w)
            link(draft, z, y)
            gained += gain
            if abs(gained) >= abs(needed):
                break
    return gained


class Tightener:
    """Tightens the drafts of a profile, whose nodes have `outside` more edges in the twin.

    A draft that is no more than `slack` short of the mean clustering, and hardly over, is left.
    """

    def __init__(self, profile: Profile, outside: Ints, slack: float) -> None:
        degree = profile.nodes.degree + outside
        self._counted, self._slack = np.flatnonzero(degree > 1), slack
        due = profile.of_nodes(profile.kinds.clustering).take(self._counted)
        self._due = None if profile.bipartite or not len(due) else float(due.mean())
        self._degree, self._arcs = degree, profile.nodes.arcs
        self._kind, self._has_bands = profile.nodes.kind.astype(np.int32), profile.has_bands
        self._first_node = profile.first_nodes

    @cached_property
    def _nodes(self) -> _Nodes:
        like = np.frexp(self._degree)[1]
        for arcs in self._arcs.T:  # A node with no out end cannot stand in for one that has.
            like = 2 * like + (arcs > 0)
        if self._has_bands:  # A swap between two cells would make a short cut.
            like = self._kind
        worth = 2 / np.maximum(self._degree * (self._degree - 1.0), 2)
        return _Nodes(worth, like, self._kind, self._first_node)

    def _movers(self, draft: Draft) -> Ints:
        """One round's tries: each small node, once for each of its ends."""
        ends, degree = (draft.ups + draft.downs)[self._counted], self._degree[self._counted]
        small = degree <= max(_SMALL, _SMALL_IN_MEDIANS * np.median(degree))
        return np.repeat(self._counted, np.where(small & (ends > 1), ends, 0))

    def tighten(self, rng: np.random.Generator, stream: Array, draft: Draft) -> None:
        """Swap edges until the draft has the clustering that is due, or gains too slowly."""
        if self._due is None:
            return
        count = len(self._counted)
        probed = self._counted[evenly(rng, count, min(_PROBES, _PROBES_A_NODE * count))]
        short = self._due - _clustering(stream, draft, self._nodes.worth, probed)
        if short < 0 and not self._due:  # A graph with no triangle should have none in its twin.
            short = -np.inf
        slack = self._slack if short > 0 and not self._has_bands else _MOST_EXCESS
        if abs(short) <= slack:
            return
        movers, way, gained = self._movers(draft), np.sign(short), np.inf
        while way * short > 0 and gained >= (_LEAST_GAIN if way * short > slack else _EASY_GAIN):
            gained = abs(_swap(stream, draft, self._nodes, movers, short * count)) / count
            short -= way * gained
