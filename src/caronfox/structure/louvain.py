"""The Louvain method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008).

Each node in turn moves to the neighbouring community where modularity gains most. The communities
then become the nodes of a smaller graph, until no node moves. Weights are whole numbers and no sum
of fractions is reordered, so the result is the same on any processor and any number of threads.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints
from caronfox._core.workers import Workers

# A level with more ends than this is large. Its nodes choose in batches, shared among threads.
_LARGE = 2**21
_BATCHES = 64  # The nodes of one batch do not see each other's moves, so it is a small share.
# The moves at a level end with a sweep that gains less modularity: usually, or if it is large.
_LEAST_GAIN, _LEAST_GAIN_IF_LARGE = 1e-3, 1e-2
_GAIN_UNITS = 1024  # Gains are summed in so many whole parts of an end, so in any order.


class Level(NamedTuple):
    """Node v has the `neighbours` from `start[v]` to `start[v + 1]`, which may repeat."""

    start: Ints
    neighbours: Ints
    weight: Ints
    """The edges that each entry stands for. It is empty if each stands for one."""
    volume: Ints
    """The ends that each node stands for, with those of the edges inside it."""


class _Tally(NamedTuple):
    """One thread's room to count edges by community. It is all zeros between two counts."""

    edges: Ints
    met: Ints
    """The communities that have any."""


class _Sweep(NamedTuple):
    community: Ints
    volume: Ints
    """That of each community."""
    choice: Ints
    """Where each node is about to move."""
    due: Array
    """The nodes to look at in this sweep."""
    due_next: Array


@inline
def _count(level: Level, community: Ints, v: int, tally: _Tally, met: int) -> int:
    """Add v's edges to a tally that has `met` so many communities, and return how many it has."""
    weighted = len(level.weight) > 0
    for e in range(level.start[v], level.start[v + 1]):
        other = np.uint32(community[np.uint32(level.neighbours[e])])
        tally.met[met] = other
        met += tally.edges[other] == 0
        tally.edges[other] += level.weight[e] if weighted else 1
    return met


@inline
def _move(level: Level, sweep: _Sweep, v: int) -> None:
    sweep.volume[sweep.community[v]] -= level.volume[v]
    sweep.community[v] = sweep.choice[v]
    sweep.volume[sweep.community[v]] += level.volume[v]


@kernel
def _choose(
    level: Level, sweep: _Sweep, tally: _Tally, first: int, stop: int, ends: int, at_once: bool
) -> int:
    """Let these nodes choose, and move too if `at_once`. Returns the gain."""
    gained = 0
    for v in range(first, stop):
        if not sweep.due[v]:
            continue
        met = _count(level, sweep.community, v, tally, 0)
        home, share = sweep.community[v], level.volume[v] / ends
        staying = tally.edges[home] - share * (sweep.volume[home] - level.volume[v])
        best, top = home, staying
        for other in tally.met[:met]:
            edges, tally.edges[other] = tally.edges[other], 0
            if edges > top:  # Most are ruled out without a look at their volume.
                merit = edges - share * sweep.volume[other]
                if merit > top:
                    best, top = other, merit
        if best == home:
            continue
        sweep.choice[v] = best
        gained += int(2 * _GAIN_UNITS * (top - staying))
        for other in level.neighbours[level.start[v] : level.start[v + 1]]:
            sweep.due_next[np.uint32(other)] = True
        if at_once:
            _move(level, sweep, v)
    return gained


@kernel
def _move_all(level: Level, sweep: _Sweep, first: int, stop: int) -> None:
    for v in range(first, stop):
        if sweep.choice[v] != sweep.community[v]:
            _move(level, sweep, v)


@kernel
def _group(community: Ints, place: Ints, members: Ints) -> None:
    for v in range(len(community)):
        members[place[community[v]]] = v
        place[community[v]] += 1


@kernel
def _join(level: Level, community: Ints, members: Ints, tally: _Tally, out: Level) -> int:
    """List the neighbours of the communities of these sorted `members`. Returns the entries."""
    entries = met = 0
    for i in range(len(members)):
        home = community[members[i]]
        met = _count(level, community, members[i], tally, met)
        if i + 1 < len(members) and community[members[i + 1]] == home:
            continue
        for other in tally.met[:met]:
            if other != home:
                out.neighbours[entries], out.weight[entries] = other, tally.edges[other]
                out.start[home + 1] += 1
                entries += 1
            tally.edges[other] = 0
        met = 0
    return entries


def _cuts(start: Ints, first: int, stop: int, parts: int) -> list[tuple[int, int]]:
    """The lists from `first` to `stop`, in runs with about as many entries each."""
    inner = np.searchsorted(
        start, np.linspace(start[first], start[stop], parts + 1)[1:-1].astype(int)
    )
    return list(pairwise([first, *np.clip(inner, first, stop).tolist(), stop]))


class Louvain:
    """A search in a graph of up to `n_nodes` nodes."""

    def __init__(self, n_nodes: int, pool: Workers) -> None:
        self._pool = pool
        self._tallies = [_Tally(*np.zeros((2, n_nodes + 1), np.int32)) for _ in range(pool.count)]

    def _sweep_in_batches(self, level: Level, sweep: _Sweep, ends: int) -> int:
        def choose(_: None, task: tuple[_Tally, tuple[int, int]]) -> int:
            return _choose(level, sweep, task[0], *task[1], ends, False)

        gained = 0
        for batch in _cuts(level.start, 0, len(level.volume), _BATCHES):
            tasks = zip(self._tallies, _cuts(level.start, *batch, self._pool.count), strict=True)
            gained += sum(self._pool.map(choose, None, tasks))
            _move_all(level, sweep, *batch)
        return gained

    def _settle(self, level: Level, community: Ints) -> None:
        """Move nodes between communities, in place, for as long as that gains enough."""
        n_nodes, ends, large = len(community), int(level.volume.sum()), level.start[-1] > _LARGE
        volume = np.bincount(community, level.volume).astype(np.int64)
        least = _GAIN_UNITS * ends * (_LEAST_GAIN_IF_LARGE if large else _LEAST_GAIN)
        due, choice, gained = np.ones(n_nodes, bool), community.copy(), np.inf
        while gained >= least:
            sweep = _Sweep(community, volume, choice, due, np.zeros(n_nodes, bool))
            if large:
                gained = self._sweep_in_batches(level, sweep, ends)
            else:
                gained = _choose(level, sweep, self._tallies[0], 0, n_nodes, ends, True)
            due = sweep.due_next

    def _coarser(self, level: Level, community: Ints) -> Level:
        """The level whose nodes are these communities."""
        sizes = np.bincount(community)
        first, members = np.concatenate([[0], np.cumsum(sizes)]), np.empty_like(community)
        _group(community, first.copy(), members)
        volume = np.bincount(community, level.volume).astype(np.int64)
        lengths = np.zeros(len(sizes) + 1, np.int64)

        def join(_: None, task: tuple[_Tally, tuple[int, int]]) -> Ints:
            tally, (low, high) = task
            lists = np.empty((2, level.start[-1]), np.int32)  # Only what is written takes memory.
            out = Level(lengths, lists[0], lists[1], volume)
            return lists[
                :, : _join(level, community, members[first[low] : first[high]], tally, out)
            ]

        entries = np.concatenate([[0], np.cumsum(np.bincount(community, np.diff(level.start)))])
        parts = self._pool.count if level.start[-1] > _LARGE else 1
        tasks = zip(self._tallies, _cuts(entries, 0, len(sizes), parts), strict=False)
        neighbours, weight = np.hstack(list(self._pool.map(join, None, tasks)))
        return Level(np.cumsum(lengths), neighbours, weight, volume)

    def search(self, level: Level, *, polish: bool, start: Ints | None = None) -> Ints:
        """Each node's community, beginning with those of `start`, or with each node alone.

        To `polish` is to let each level's nodes move again, once the levels above have merged.
        """
        community = np.arange(len(level.volume), dtype=np.int32) if start is None else start.copy()
        self._settle(level, community)
        used = np.bincount(community) > 0
        if used.sum() == len(community):
            return community
        community = (np.cumsum(used, dtype=np.int32) - 1)[community]
        community = self.search(self._coarser(level, community), polish=polish)[community]
        if polish:
            self._settle(level, community)
        return community
