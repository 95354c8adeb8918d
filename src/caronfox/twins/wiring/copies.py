"""A twin as copies, each wired alone, and the bridges between them.

The bridges are drawn once, as pairs (u, v) of the profile's nodes, each with a random shift s.
Each then joins u in every copy c to v in copy c + s. So a copy's edges are a pure function of the
seed and its number, and no edge can repeat. A copy's giant is one piece without the bridges, and
one shift is 1, which makes all the giants one piece.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox._core.workers import Workers
from caronfox.errors import CaronFoxError
from caronfox.graph import index_type
from caronfox.sampling.shuffle import shuffle_ids
from caronfox.twins.profile.profile import BRIDGE, Profile
from caronfox.twins.wiring.directions import as_arcs, orient
from caronfox.twins.wiring.draft import Draft
from caronfox.twins.wiring.resizing import by_standing, evenly, resized
from caronfox.twins.wiring.seating import Seating, seat
from caronfox.twins.wiring.tightening import COPY_SLACK
from caronfox.twins.wiring.wirer import Wirer

Degrees = Callable[[int], list[Ints]]
"""Takes a seed, and draws the rising degrees of each side."""


class Copy(NamedTuple):
    """One copy's edges, in the twin's ids. Node `ids[v]` is of the profile's kind `kind[v]`."""

    edges: Ints
    ids: Ints
    kind: Ints


def _draw_bridges(profile: Profile, seed: int) -> Ints:
    """Distinct pairs of nodes, with side 0 first. The first pair is in the giant."""
    bridges = replace(profile, cliques=profile.cliques.of_sizes(BRIDGE, BRIDGE))
    draft = Draft.empty(bridges.cliques.ends(profile.n_nodes))
    seat(seeds.stream(seed, "bridges"), Seating.of(bridges), draft)
    pairs = draft.edges()
    side, giant = profile.of_nodes(profile.kinds.side), profile.of_nodes(profile.kinds.giant)
    pairs = np.where(side[pairs[:, :1]] == 1, pairs[:, ::-1], pairs)
    return pairs[np.argsort(~giant[pairs].all(axis=1), kind="stable")]


def _extra_bridge(profile: Profile) -> Ints:
    """For a giant that can spare no edge: its first nodes, which gain one.

    There is none if the graph is mostly other pieces, as its copies then need not hold together.
    """
    giant = profile.of_nodes(profile.kinds.giant)
    each = 1 if profile.two_mode else 2
    pair = np.concatenate([nodes[giant[nodes]][:each] for nodes in profile.sides()], dtype=np.int32)
    return pair[None] if len(pair) == 2 and giant.mean() > 1 / 2 else np.empty((0, 2), np.int32)


def _sizes(degrees: Degrees, seed: int) -> list[int]:
    return [len(own) for own in degrees(seed)]


class Copies:
    """`count` copies of a profile: with its own degrees, or each with a draw of `degrees`.

    A copy may be `slack` short of the profile's mean clustering.
    """

    BYTES_AN_EDGE = 160
    """The memory that wiring takes for each edge of one copy, with its nodes, at the most."""

    def __init__(
        self,
        profile: Profile,
        count: int,
        degrees: Degrees | None,
        *,
        seed: int,
        shuffle: bool,
        pool: Workers,
        slack: float = COPY_SLACK,
    ) -> None:
        self.count, self._degrees, self._seed, self._shuffle = count, degrees, seed, shuffle
        if degrees is None:
            sizes = np.tile([len(nodes) for nodes in profile.sides()], (count, 1))
        else:
            sizes = np.array(list(pool.map(_sizes, degrees, map(self._seed_of, range(count)))))
            profile = self._smallest(profile, degrees(self._seed_of(0)), sizes.min(axis=0))
        self.profile, self._sizes, self._slack = profile, sizes, slack
        self.side_sizes: list[int] = sizes.sum(axis=0).tolist()
        self.n_nodes = sum(self.side_sizes)
        # The ids of side 0 come first, and within a side those of copy 0.
        self._first_id = (np.cumsum(sizes.T) - sizes.T.ravel()).reshape(-1, count).T
        self._side = profile.of_nodes(profile.kinds.side)
        self._standing = np.empty(profile.n_nodes, np.int64)
        for nodes in profile.sides():
            rising = nodes[np.argsort(profile.nodes.degree[nodes], kind="stable")]
            self._standing[rising] = np.arange(len(nodes))
        self._set_bridges_aside()
        self._wirer = Wirer(self._inner, self._bridge_ends, slack) if degrees is None else None

    def _seed_of(self, copy: int) -> int:
        return seeds.child(self._seed, "copy", copy)

    def _smallest(self, profile: Profile, degrees: list[Ints], sizes: Ints) -> Profile:
        """The profile at the least of the copies' sizes, so that each has a node for all of its."""
        if sizes.sum() < 2 or not sizes.all():
            raise CaronFoxError(
                "some of this model's graphs have no edge; take the observed degrees instead"
            )
        rng = seeds.generator(self._seed, "smallest")
        degrees = [own[evenly(rng, len(own), n)] for own, n in zip(degrees, sizes, strict=True)]
        return resized(rng, profile, *by_standing(rng, profile, degrees))

    def _set_bridges_aside(self) -> None:
        """Draw the bridges between copies, and leave the rest of the profile in `_inner`."""
        profile, rng = self.profile, seeds.generator(self._seed, "shifts")
        pairs, cliques = np.empty((0, 2), np.int32), profile.cliques
        if self.count > 1:
            pairs, cliques = (
                _draw_bridges(profile, self._seed),
                cliques.of_sizes(BRIDGE + 1, np.inf),
            )
        self._bridge_ends = np.bincount(pairs.ravel(), minlength=profile.n_nodes)
        in_giant = profile.of_nodes(profile.kinds.giant)[pairs[:1]]
        self._extra = 0  # The bridges that the graph has not. They stand first.
        if self.count > 1 and not (in_giant.size and in_giant.all()):
            extra = _extra_bridge(profile)
            pairs, self._extra = np.vstack([extra, pairs]), len(extra)
        nodes = profile.nodes._replace(degree=profile.nodes.degree - self._bridge_ends)
        self._ways = np.zeros(len(pairs), np.int8)
        if profile.directed:
            self._ways, arcs = orient(seeds.stream(self._seed, "ways"), pairs, nodes.arcs)
            nodes = nodes._replace(arcs=np.maximum(arcs, 0))
        self._bridges, self._inner = pairs, replace(profile, nodes=nodes, cliques=cliques)
        self._shifts = rng.integers(1, max(self.count, 2), len(pairs))
        self._shifts[:1] = 1

    def _ids(self, copies: Ints | int, nodes: Ints) -> Ints:
        """The ids of the profile's nodes in these copies: of those of the same standing there."""
        side = self._side[nodes]
        own = np.bincount(self._side)[side]
        standing = -(-self._standing[nodes] * self._sizes[copies, side] // own)  # Rounded up.
        return np.asarray(self._first_id[copies, side] + standing)

    def _drawn(self, copy: int, degrees: list[Ints]) -> tuple[Wirer, Ints]:
        """The wirer of a copy with these degrees, and its nodes' ids."""
        first, patterns = self._first_id[copy], []
        ids = np.concatenate([first[s] + np.arange(len(own)) for s, own in enumerate(degrees)])
        for nodes, own in zip(self.profile.sides(), degrees, strict=True):
            rising = nodes[np.argsort(self._standing[nodes])]
            patterns.append(rising[np.arange(len(own)) * len(nodes) // len(own)])
        pattern = np.concatenate(patterns)
        bridge_ends = (ids == self._ids(copy, pattern)) * self._bridge_ends[pattern]
        degree = np.maximum(np.concatenate(degrees) - bridge_ends, 1)
        order = np.argsort(pattern, kind="stable")
        rng = seeds.generator(self._seed_of(copy), "resizing")
        inner = resized(rng, self._inner, pattern[order], degree[order])
        return Wirer(inner, bridge_ends[order], self._slack), ids[order]

    def _final(self, ids: Array) -> Ints:
        """Ids in the twin's own type and order."""
        ids = np.ascontiguousarray(ids, index_type(self.n_nodes))
        return shuffle_ids(ids, self.side_sizes, self._seed) if self._shuffle else ids

    def copy(self, copy: int) -> Copy:
        """Wire one copy, with the bridges that start in it."""
        seed = self._seed_of(copy)
        if self._wirer:
            wirer, ids = self._wirer, self._ids(copy, np.arange(self.profile.n_nodes))
        else:
            assert self._degrees
            wirer, ids = self._drawn(copy, self._degrees(seed))
        inner, ids, nodes = wirer.wire(seed), self._final(ids), wirer.profile.nodes
        # An extra bridge need not lead from the last copy to the first, so a tree stays one.
        own = slice(self._extra if copy == self.count - 1 else 0, None)
        near, far = self._bridges[own].T
        ends = self._ids(copy, near), self._ids((copy + self._shifts[own]) % self.count, far)
        edges = np.vstack([ids[inner], self._final(np.column_stack(ends))])
        if self.profile.directed:
            ways, _ = orient(seeds.stream(seed, "ways"), inner, nodes.arcs)
            edges = as_arcs(edges, np.concatenate([ways, self._ways[own]]))
        else:
            edges = np.column_stack([np.minimum(*edges.T), np.maximum(*edges.T)])
        return Copy(edges, ids, nodes.kind)
