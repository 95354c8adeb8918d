"""A search for room for the last missing ends, where a graph is too dense for chance to find it.

A node u that lacks an end takes a new neighbour b. If b has no room, it gives up a neighbour, which
now lacks the end and goes on likewise, until a node is reached that lacks one too. Such an
alternating path exists whenever some simple graph has the degrees. The search is breadth first.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints
from caronfox.twins.wiring.draft import Draft, below, clash, lacks, link, neighbour, unlink
from caronfox.twins.wiring.urns import NOBODY

# A path fails if it uses a pair twice, and another start then helps. So many failures in a row mean
# that no graph has these degrees.
_MOST_FAILURES = 8


class _Search(NamedTuple):
    """Room for a search, with an entry for each node."""

    taken_by: Ints
    given_up_by: Ints
    next_to: Ints
    """The last node of the queue that was seen to have this one as a neighbour."""
    untaken: Ints
    queue: Ints


@inline
def _find(draft: Draft, nodes: Ints, pole: Ints, u: int, start: int, search: _Search) -> int:
    """The last node of a path from u, or `NOBODY`. The `nodes` are tried from `start` on."""
    untaken = 0
    for i in range(len(nodes)):
        v = nodes[(start + i) % len(nodes)]
        search.given_up_by[v] = search.next_to[v] = NOBODY
        if pole[u] * pole[v] < 1:
            search.untaken[untaken], untaken = v, untaken + 1
    search.queue[0], search.given_up_by[u], done, queued = u, u, 0, 1
    while done < queued and untaken:
        x, done, kept = search.queue[done], done + 1, 0
        for index in range(draft.ups[x] + draft.downs[x]):
            search.next_to[neighbour(draft, x, index)] = x
        for b in search.untaken[:untaken]:
            if b == x or search.next_to[b] == x or pole[x] * pole[b] > 0:
                search.untaken[kept], kept = b, kept + 1
                continue
            search.taken_by[b] = x
            if lacks(draft, b) > (b == u):
                return int(b)
            for index in range(draft.ups[b] + draft.downs[b]):
                a = neighbour(draft, b, index)
                if search.given_up_by[a] == NOBODY:
                    search.given_up_by[a], search.queue[queued], queued = b, a, queued + 1
        untaken = kept
    return NOBODY


@inline
def _follow(draft: Draft, u: int, b: int, search: _Search) -> bool:
    """Make the changes of the path, from its last node b back to u. Says whether all could be."""
    while not clash(draft, search.taken_by[b], b):
        x = search.taken_by[b]
        if x == u:
            link(draft, u, b)
            return True
        if not clash(draft, x, search.given_up_by[x]):
            break
        unlink(draft, x, search.given_up_by[x])
        link(draft, x, b)
        b = search.given_up_by[x]
    return False


@kernel
def _augment(rng: Array, draft: Draft, nodes: Ints, pole: Ints, search: _Search) -> None:
    failures = 0
    while failures < _MOST_FAILURES:
        u, missing, balance = NOBODY, 0, 0
        for v in nodes:
            if lacks(draft, v):
                missing += lacks(draft, v)
                balance += lacks(draft, v) * pole[v]
                u = v if below(rng, missing) < lacks(draft, v) else u
        if missing < 2 or abs(balance) == missing:  # No two ends may meet.
            return
        last = _find(draft, nodes, pole, u, below(rng, len(nodes)), search)
        failures = 0 if last != NOBODY and _follow(draft, u, last, search) else failures + 1


def augment(rng: Array, draft: Draft, lots: list[Ints], pole: Ints) -> None:
    """Give partners to the missing ends in each of these sets of nodes, from within it."""
    search = _Search._make(np.zeros((len(_Search._fields), len(pole)), np.int32))
    for nodes in lots:
        _augment(rng, draft, nodes, pole, search)
