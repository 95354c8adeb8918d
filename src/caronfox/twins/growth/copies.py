"""`Copies`: K graphs with the profile's own degrees, each wired alone, and linked by bridges.

A graph in space, or a forest, also grows this way. K then need not be whole, and one more copy is
cut down to a region.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Ints
from caronfox.twins.growth.bridges import draw_bridges
from caronfox.twins.growth.groups import dressed
from caronfox.twins.growth.plan import (
    MOST_WIRINGS,
    WIRING_BYTES,
    NodePart,
    Part,
    Plan,
    Setting,
    Wiring,
    copy_seed,
)
from caronfox.twins.growth.region import first_pairs, outwards
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.tightening import COPY_SLACK
from caronfox.twins.wiring.wirer import Wirer


class _Region(NamedTuple):
    """Some pairs of a wiring, and their model nodes. A pair with one end outside links it up."""

    kept: Ints
    nodes: Ints

    @classmethod
    def of(cls, wiring: Wiring, profile: Profile, share: float, seed: int) -> "_Region":
        arrival = outwards(seeds.generator(seed, "region"), wiring, profile)
        kept = first_pairs(wiring, arrival, share * wiring.weights.sum() - 1)
        inside = np.zeros(profile.n_nodes, bool)
        inside[wiring.pairs[kept]] = True
        giant = profile.of_nodes(profile.kinds.giant)[wiring.pairs[:, 0]]
        link = np.flatnonzero(giant & (inside[wiring.pairs].sum(axis=1) == 1))[:1]
        return cls(np.concatenate([kept, link]), np.flatnonzero(inside))


class CopiesPlan(Plan):
    """A part for each copy. A copy may be `slack` short of the profile's mean clustering."""

    def __init__(
        self, profile: Profile, times: float, setting: Setting, slack: float = COPY_SLACK
    ) -> None:
        self._whole, seed = int(times), setting.seed
        self._bridges = draw_bridges(profile, self._whole, seed)
        self._wirer = Wirer(self._bridges.inner, self._bridges.ends, slack)
        # The wirings that whole copies take in turn, if any are kept, and then the region's.
        self._reused = min(self._whole, MOST_WIRINGS) if setting.dress else 0
        wiring_seeds = [copy_seed(seed, copy) for copy in range(self._reused)]
        inner = setting.pool.map(Wiring.draw, self._wirer, wiring_seeds)
        self.wirings = [Wiring.joined([self._bridges.wiring, wiring]) for wiring in inner]
        if times % 1:
            self.wirings.append(Wiring.draw(Wirer(profile), copy_seed(seed, self._whole)))
        if setting.dress:
            far_ends = self._bridges.wiring.pairs[:, 1]  # They must be the same in every wiring.
            self.wirings = dressed(self.wirings, profile, setting.dress, far_ends)
        self._first_source = np.cumsum([0, *(len(wiring.pairs) for wiring in self.wirings)])
        none = np.empty(0, np.int64)
        self._region = _Region(none, none)
        if times % 1:
            self._region = _Region.of(self.wirings[-1], profile, times % 1, seed)

        # A side's ids are those of its copies, one after another, and then those of its region.
        self._first_id, self._stride, self._region_id = np.zeros((3, profile.n_nodes), np.int64)
        sizes: list[int] = []
        for nodes in profile.sides():
            self._first_id[nodes] = sum(sizes) + np.arange(len(nodes))
            self._stride[nodes] = len(nodes)
            self._region_id[nodes] = self._first_id[nodes]
            inside, copied = np.intersect1d(nodes, self._region.nodes), self._whole * len(nodes)
            self._region_id[inside] = sum(sizes) + copied + np.arange(len(inside))
            sizes.append(copied + len(inside))
        super().__init__(profile, sizes, setting)
        self.n_parts = self._whole + bool(len(self._region.kept))
        self.n_node_parts = self.n_copies = self.n_parts
        self.part_pairs, self.part_bytes = profile.n_edges, WIRING_BYTES * profile.n_edges

    def _ids(self, copies: Ints | int, nodes: Ints) -> Ints:
        return np.asarray(self._first_id[nodes] + copies * self._stride[nodes])

    def _region_part(self) -> Part:
        kept = self._region.kept
        pairs, ways, _ = self.wirings[-1].at(kept)
        source, copy = self._first_source[-2] + kept, np.full(len(kept), self._whole)
        return Part(self._final(self._region_id[pairs]), ways, source, copy)

    def part(self, number: int) -> Part:
        """One copy, with the bridges that start in it."""
        if number == self._whole:
            return self._region_part()
        bridges, n_bridges = self._bridges, len(self._bridges.shifts)
        far_copy, far_node = (number + bridges.shifts) % self._whole, bridges.wiring.pairs[:, 1]
        if self._reused:
            wiring = self.wirings[number % self._reused]
            first_source = self._first_source[number % self._reused]
        else:
            inner = Wiring.draw(self._wirer, copy_seed(self._seed, number))
            wiring, first_source = Wiring.joined([bridges.wiring, inner]), 0
        pairs = self._final(self._ids(number, np.arange(self.profile.n_nodes)))[wiring.pairs]
        pairs[:n_bridges, 1] = self._final(self._ids(far_copy, far_node))
        source, ways = first_source + np.arange(len(pairs)), wiring.ways
        far = np.append(far_copy, np.full(len(pairs) - n_bridges, number)) if self._reused else None
        if not (leaving := bridges.leaving(number, self._whole)).all():
            absent = np.flatnonzero(~leaving)
            pairs, ways, source = (np.delete(own, absent, 0) for own in (pairs, ways, source))
            far = None if far is None else np.delete(far, absent)
        return Part(pairs, ways, source, np.full(len(source), number), far)

    def node_part(self, number: int) -> NodePart:
        """The nodes of one copy."""
        if number == self._whole:
            nodes = self._region.nodes
            return NodePart(self._final(self._region_id[nodes]), nodes, number)
        nodes = np.arange(self.profile.n_nodes)
        return NodePart(self._final(self._ids(number, nodes)), nodes, number)


@dataclass(frozen=True)
class Copies:
    """`times` ≥ 1 copies. `reason` says why they stand for growth, if they were not asked for."""

    times: float
    reason: str = ""
    is_exact = True

    def plan(self, profile: Profile, setting: Setting) -> Plan:
        """Draw the bridges. Each copy is wired when its part is made."""
        return CopiesPlan(profile, self.times, setting)

    def record(self) -> dict[str, Any]:
        """As in `Growth`."""
        return {"growth": "copies", "times": self.times}

    def __str__(self) -> str:
        if self.times == 1:
            return "at the graph's own size"
        how = f"as {self.times:,.4g} linked copies, each with the graph's own degrees"
        return f"{how}, as {self.reason}" if self.reason else how
