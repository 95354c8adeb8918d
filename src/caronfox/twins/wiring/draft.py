"""`Draft`: a simple graph that is being wired, with room for each node's degree."""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.random import uniform
from caronfox._core.types import Array, Ints
from caronfox.graph import IN, OUT


class Draft(NamedTuple):
    """Node v has the places from `start[v]` to `start[v + 1]` of `neighbours`.

    Its `ups[v]` earlier neighbours fill them from the left, and its `downs[v]` later ones from
    the right. Up lists are short even at a hub, so all searches go through them.
    """

    start: Ints
    ups: Ints
    downs: Ints
    neighbours: Ints
    place: Ints
    """If the graph is acyclic, each node's place in the order of the arcs. Otherwise empty."""
    arcs_left: Ints
    """Likewise, the arcs that each node still lacks: `OUT` to later places, and `IN`."""

    @classmethod
    def empty(cls, degrees: Ints, place: Ints | None = None, arcs: Ints | None = None) -> "Draft":
        """No edge yet. An acyclic graph's nodes have a `place`, and `arcs` as in `Nodes`."""
        start = np.concatenate([[0], np.cumsum(degrees, dtype=np.int64)])
        ups, downs = np.zeros((2, len(degrees)), np.int32)
        if place is None or arcs is None:
            place, arcs = np.empty(0, np.int32), np.empty((0, 2), np.int32)
        arcs_left = np.array(arcs[:, [OUT, IN]], np.int32, order="C")
        return cls(start, ups, downs, np.empty(start[-1], np.int32), place, arcs_left)

    def missing_ends(self, among: Ints | None = None) -> Ints:
        """Each node, of all or of these, once for every end that has no partner."""
        if among is None:
            among = np.flatnonzero(np.diff(self.start) != self.ups + self.downs).astype(np.int32)
        missing = self.start[among + 1] - self.start[among] - self.ups[among] - self.downs[among]
        return np.repeat(among, missing)

    def edges(self) -> Ints:
        """The edges, each from its later node."""
        edges = np.empty((self.ups.sum(), 2), np.int32)
        _list_edges(self, edges)
        return edges


@kernel
def _list_edges(draft: Draft, out: Ints) -> None:
    e = 0
    for v in range(len(draft.ups)):
        for place in range(draft.start[v], draft.start[v] + draft.ups[v]):
            out[e, 0], out[e, 1] = v, draft.neighbours[place]
            e += 1


@inline
def below(rng: Array, count: int) -> int:
    """Uniform on 0 to `count` − 1."""
    return int(uniform(rng) * count)


@inline
def clash(draft: Draft, u: int, v: int) -> bool:
    """Whether an edge between u and v would be a loop or a repeat."""
    later, earlier = max(u, v), min(u, v)
    for place in range(draft.start[later], draft.start[later] + draft.ups[later]):
        if draft.neighbours[place] == earlier:
            return True
    return u == v


@inline
def lacks(draft: Draft, v: int) -> int:
    """The ends of v that have no partner."""
    return int(draft.start[v + 1] - draft.start[v] - draft.ups[v] - draft.downs[v])


@inline
def fits(draft: Draft, u: int, v: int) -> bool:
    """False if the graph is acyclic, and either node has all its arcs of the way this would go."""
    if not len(draft.place):
        return True
    source, target = (u, v) if draft.place[u] < draft.place[v] else (v, u)
    return bool(draft.arcs_left[source, OUT] > 0 and draft.arcs_left[target, IN] > 0)


@inline
def _count_arc(draft: Draft, u: int, v: int, count: int) -> None:
    if len(draft.place):
        forward = draft.place[u] < draft.place[v]
        draft.arcs_left[u, OUT if forward else IN] -= count
        draft.arcs_left[v, IN if forward else OUT] -= count


@inline
def link(draft: Draft, u: int, v: int) -> None:
    """Add an edge. Both nodes must have room."""
    _count_arc(draft, u, v, 1)
    later, earlier = max(u, v), min(u, v)
    draft.neighbours[draft.start[later] + draft.ups[later]] = earlier
    draft.ups[later] += 1
    draft.downs[earlier] += 1
    draft.neighbours[draft.start[earlier + 1] - draft.downs[earlier]] = later


@inline
def _overwrite(neighbours: Ints, first: int, node: int, last_filled: int) -> None:
    while neighbours[first] != node:
        first += 1
    neighbours[first] = neighbours[last_filled]


@kernel
def unlink(draft: Draft, u: int, v: int) -> None:
    """Remove an edge that is there."""
    _count_arc(draft, u, v, -1)
    later, earlier = max(u, v), min(u, v)
    first = draft.start[later]
    _overwrite(draft.neighbours, first, earlier, first + draft.ups[later] - 1)
    first = draft.start[earlier + 1] - draft.downs[earlier]
    _overwrite(draft.neighbours, first, later, first)
    draft.ups[later] -= 1
    draft.downs[earlier] -= 1


@inline
def neighbour(draft: Draft, v: int, index: int) -> int:
    """One of the `ups[v] + downs[v]` neighbours of v."""
    if index < draft.ups[v]:
        return int(draft.neighbours[draft.start[v] + index])
    return int(draft.neighbours[draft.start[v + 1] - 1 - (index - draft.ups[v])])
