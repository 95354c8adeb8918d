"""`Gluing`: a network at K times its edges is K twins of it, glued at their nodes.

`spans` says how many of the twin's nodes a model node becomes, `layout` how many copies that takes,
and `runs` which of them share a node.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.sorting import order_by
from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import index_type
from caronfox.structure.triangles import count_triangles, up_lists
from caronfox.twins.growth.groups import Mixer, dressed, groups
from caronfox.twins.growth.layout import Layout, Layouts
from caronfox.twins.growth.links import Sets
from caronfox.twins.growth.plan import (
    MOST_WIRINGS,
    NodePart,
    Part,
    Plan,
    Setting,
    Wiring,
    copy_seed,
)
from caronfox.twins.growth.runs import FIRST_ID, glue
from caronfox.twins.growth.spans import by_law
from caronfox.twins.growth.stated_nodes import with_nodes
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.wirer import Wirer

_PART_WEIGHT = _PART_NODES = 2**17
_LINK_BYTES = 64  # For each pair of each wiring, while they are sorted.
_MIXED_USES = 4  # In how many ways each wiring is mixed, if one way gives too few distinct pairs.
_MEASURED = 2  # The wirings in which each node's clustering is measured.
_SHORT = 0.99  # Runs that hold less than this share of the edges that are due are too few,
_MORE_RUNS = 1.2  # and are made this many times as many.


def _closed(n_nodes: int, wiring: Wiring) -> Floats:
    """The square of each node's local clustering."""
    later, lists = up_lists(wiring.pairs, n_nodes)
    (_, triangles), earlier = count_triangles(lists), lists.above
    degree = np.diff(lists.start) + np.bincount(earlier, minlength=n_nodes)
    linked = np.bincount(later, triangles, n_nodes) + np.bincount(earlier, triangles, n_nodes)
    return np.asarray((linked / np.maximum(degree * (degree - 1.0), 1)) ** 2)


def _mixed(mixer: Mixer, task: tuple[Wiring, int]) -> Wiring:
    return mixer.mix(*task)


class _GluedPlan(Plan):
    def __init__(
        self,
        profile: Profile,
        wirings: list[Wiring],
        sets: Sets,
        layout: Layout,
        model: Ints,
        setting: Setting,
    ) -> None:
        """Node v of the layout stands for the model node `model[v]`."""
        side = profile.of_nodes(profile.kinds.side)[model]
        sizes = [int(layout.n_ids[side == own].sum()) for own in range(1 + profile.two_mode)]
        super().__init__(profile, sizes, setting)
        self.wirings, self._ways = wirings, np.concatenate([wiring.ways for wiring in wirings])
        self._gluer, self._links = layout.gluer, sets.links
        by_id = order_by(side)
        self._first_ids, self._model = layout.gluer.nodes[by_id, FIRST_ID], model[by_id]
        self._n_ids = layout.n_ids[by_id]
        self.n_copies = layout.gluer.orders.shape[1] + 1
        # A part has whole pairs of model nodes, and about `_PART_WEIGHT` in all their copies.
        uses = (self.n_copies - 1) / layout.gluer.wirings
        firsts = sets.start[sets.every(max(_PART_WEIGHT / uses, 1))]
        self._starts, self.n_parts = np.append(firsts, sets.start[-1]), len(firsts)
        self.part_pairs = math.ceil(sets.start[-1] * uses / self.n_parts)
        cuts = (
            np.searchsorted(self._first_ids, np.arange(0, self.n_nodes, _PART_NODES), "right") - 1
        )
        self._node_starts = np.append(np.unique(cuts), len(model))
        self.n_node_parts = len(self._node_starts) - 1

    def part(self, number: int) -> Part:
        """All copies of some pairs of model nodes."""
        links = self._links.at(slice(*self._starts[number : number + 2]))
        (pairs, source, copy), _ = glue(self._gluer, links, index_type(self.n_nodes))
        ways = self._ways.take(source) if self.profile.directed else np.zeros(len(source), np.int8)
        return Part(self._final(pairs), ways, source, copy)

    def node_part(self, number: int) -> NodePart:
        """The runs of some model nodes."""
        nodes = slice(*self._node_starts[number : number + 2])
        model = np.repeat(self._model[nodes], self._n_ids[nodes])
        ids = self._first_ids[nodes.start] + np.arange(len(model))
        return NodePart(self._final(ids), model, 0)


@dataclass(frozen=True)
class Gluing:
    """`times` > 1 times the edges, by the Caron-Fox law, and with `nodes` if that is set."""

    times: float
    nodes: int | None = None
    is_exact = True

    def _glued(
        self, profile: Profile, wirings: list[Wiring], closed: Floats, setting: Setting
    ) -> _GluedPlan | None:
        """The plan with these wirings, unless the stated nodes have no room for the edges."""
        rng, times = seeds.generator(setting.seed, "spans"), self.times
        runs = by_law(rng, profile, times, closed)
        split, model = wirings, np.arange(profile.n_nodes)
        if self.nodes is not None:
            split, runs, model = with_nodes(rng, wirings, runs, int(times), self.nodes)
        side = profile.of_nodes(profile.kinds.side)[model]
        due = times * float(np.mean([wiring.weights.sum() for wiring in wirings]))
        sets = Sets.of(split)
        while True:
            layout = Layouts(split, sets, runs, side, times, setting.seed).nearest(due)
            if layout.size >= _SHORT * due - 1 or (runs.number >= math.ceil(times)).all():
                return _GluedPlan(profile, wirings, sets, layout, model, setting)
            if self.nodes is not None:
                return None
            runs = runs._replace(number=np.minimum(_MORE_RUNS * runs.number, math.ceil(times)))

    def plan(self, profile: Profile, setting: Setting) -> Plan:
        """Wire the profile a few times, and work out how the copies are glued.

        Leaves mix across communities. If few nodes must hold many edges, so that their
        communities overflow, nodes of ever higher degree do, in more ways. At last all do, and
        none stands alone.
        """
        count = min(MOST_WIRINGS, math.ceil(self.times))
        wiring_seeds = [copy_seed(setting.seed, copy) for copy in range(count)]
        drawn = list(setting.pool.map(Wiring.draw, Wirer(profile), wiring_seeds))
        group = groups(profile, drawn)
        classes = [*range(profile.kinds.degree_class.max() + 1), None]
        for top_class, uses in [(0, 1), *((own, _MIXED_USES) for own in classes)]:
            links = uses * count * profile.n_edges
            memory.require(_LINK_BYTES * links, "gluing this graph", "ask for copies instead")
            tasks = [(own, copy_seed(setting.seed, at)) for at, own in enumerate(uses * drawn)]
            mixer = Mixer(profile, group, top_class)
            wirings = [drawn[0], *setting.pool.map(_mixed, mixer, tasks[1:])]
            if setting.dress:
                wirings = dressed(wirings, profile, setting.dress)
            closed = np.mean([*setting.pool.map(_closed, profile.n_nodes, wirings[:_MEASURED])], 0)
            if plan := self._glued(profile, wirings, closed * (top_class is not None), setting):
                return plan
        raise CaronFoxError(
            f"{self.nodes:,} nodes are too few: a twin of this graph would be too dense to hold "
            f"{self.times:,.4g} times its edges"
        )

    def record(self) -> dict[str, Any]:
        """As in `Growth`."""
        return {"growth": "gluing", "times": self.times, "nodes": self.nodes}

    def __str__(self) -> str:
        return f"by gluing, at {self.times:,.4g} times the size, so its degrees have grown too"
