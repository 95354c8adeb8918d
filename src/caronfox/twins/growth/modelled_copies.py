"""`ModelledCopies`: linked copies, each with the degrees of a new draw from a measure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import by_side, skeleton
from caronfox.models.records import as_record
from caronfox.models.wiring import AnyMeasure
from caronfox.prediction.predictive import Drawer
from caronfox.twins.growth.bridges import draw_bridges
from caronfox.twins.growth.plan import (
    WIRING_BYTES,
    NodePart,
    Part,
    Plan,
    Setting,
    Wiring,
    copy_seed,
)
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.resizing import by_standing, evenly, resized
from caronfox.twins.wiring.wirer import Wirer

_OBSERVED = "take the observed degrees instead"


@dataclass(frozen=True)
class Degrees:
    """Draws the degrees of a measure whose graphs have about `edges` edges."""

    measure: AnyMeasure
    edges: int

    def draw(self, seed: int) -> list[Ints]:
        """The rising degrees of each side."""
        graph = Drawer.near(self.edges, loops=False).draw(self.measure, seed)
        if graph is None:
            raise CaronFoxError(f"some of this model's graphs are far too large; {_OBSERVED}")
        if not graph.n_edges:
            raise CaronFoxError(f"some of this model's graphs have no edge; {_OBSERVED}")
        return list(map(np.sort, by_side(graph, skeleton(graph).degrees.astype(np.int64))))

    def sizes(self, seed: int) -> list[int]:
        """The nodes of each side."""
        return list(map(len, self.draw(seed)))


class _ModelledPlan(Plan):
    """A part for each copy.

    The profile is shrunk to the smallest copy's size, so that every copy has a node for each end
    of a bridge. A node's *standing* is its place among the rising degrees of its side.
    """

    def __init__(self, profile: Profile, count: int, degrees: Degrees, setting: Setting) -> None:
        seed, self._degrees = setting.seed, degrees
        copy_seeds = [copy_seed(seed, copy) for copy in range(count)]
        self._sizes = sizes = np.array(list(setting.pool.map(Degrees.sizes, degrees, copy_seeds)))
        rng = seeds.generator(seed, "smallest")
        smallest = zip(degrees.draw(copy_seeds[0]), sizes.min(axis=0), strict=True)
        thinned = [side[evenly(rng, len(side), size)] for side, size in smallest]
        profile = resized(rng, profile, *by_standing(rng, profile, thinned))
        super().__init__(profile, sizes.sum(axis=0).tolist(), setting)
        self.wirings, self._bridges = [], draw_bridges(profile, count, seed)
        self.n_parts = self.n_node_parts = self.n_copies = count
        self.part_pairs, self.part_bytes = profile.n_edges, WIRING_BYTES * profile.n_edges

        # The ids of side 0 come first, and within a side those of copy 0.
        self._first_id = (np.cumsum(sizes.T) - sizes.T.ravel()).reshape(-1, count).T
        self._side = profile.of_nodes(profile.kinds.side)
        self._rising = [
            nodes[np.argsort(profile.nodes.degree[nodes], kind="stable")]
            for nodes in profile.sides()
        ]
        self._standing = np.empty(profile.n_nodes, np.int64)
        for nodes in self._rising:
            self._standing[nodes] = np.arange(len(nodes))

    def _ids(self, copies: Ints | int, nodes: Ints) -> Ints:
        """The ids that have the standing of these model nodes, in these copies."""
        side = self._side[nodes]
        side_size = np.bincount(self._side)[side]
        standing = -(-self._standing[nodes] * self._sizes[copies, side] // side_size)  # Rounded up.
        return np.asarray(self._first_id[copies, side] + standing)

    def _nodes(self, copy: int) -> tuple[Ints, Ints]:
        """A copy's ids, by side and standing, and the model node of each."""
        ids, model = [], []
        for first, size, rising in zip(
            self._first_id[copy], self._sizes[copy], self._rising, strict=True
        ):
            ids.append(first + np.arange(size))
            model.append(rising[np.arange(size) * len(rising) // size])
        return np.concatenate(ids), np.concatenate(model)

    def part(self, number: int) -> Part:
        """One copy, with the bridges that start in it."""
        seed = copy_seed(self._seed, number)
        bridges = self._bridges
        ids, model = self._nodes(number)
        bridge_ends = (ids == self._ids(number, model)) * bridges.ends[model]
        degree = np.maximum(np.concatenate(self._degrees.draw(seed)) - bridge_ends, 1)
        order = np.argsort(model, kind="stable")
        profile = resized(
            seeds.generator(seed, "resizing"), bridges.inner, model[order], degree[order]
        )
        inner = Wiring.draw(Wirer(profile, bridge_ends[order]), seed)

        leaving = bridges.leaving(number, self.n_parts)
        near, far = bridges.wiring.pairs[leaving].T
        far_copy = (number + bridges.shifts[leaving]) % self.n_parts
        ends = np.column_stack([self._ids(number, near), self._ids(far_copy, far)])
        pairs = self._final(np.vstack([ids[order][inner.pairs], ends]))
        ways = np.concatenate([inner.ways, bridges.wiring.ways[leaving]])
        return Part(pairs, ways, np.arange(len(pairs)), np.full(len(pairs), number))

    def node_part(self, number: int) -> NodePart:
        """The nodes of one copy."""
        ids, model = self._nodes(number)
        return NodePart(self._final(ids), model, number)


@dataclass(frozen=True)
class ModelledCopies:
    """`times` copies, whose degrees are independent draws from `measure`."""

    times: int
    measure: AnyMeasure
    is_exact = False

    def plan(self, profile: Profile, setting: Setting) -> Plan:
        """Count each copy's nodes, and draw the bridges."""
        if setting.dress:
            raise CaronFoxError(f"copies with the model's degrees cannot hold rows; {_OBSERVED}")
        return _ModelledPlan(profile, self.times, Degrees(self.measure, profile.n_edges), setting)

    def record(self) -> dict[str, Any]:
        """As in `Growth`."""
        return as_record(self.measure) | {"growth": "copies", "times": self.times}

    def __str__(self) -> str:
        return f"as {self.times:,} linked copies, each with new degrees from the model"
