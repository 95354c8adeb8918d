"""`Sample`: a network at K ≤ 1 times its edges is a p-sample of one twin, with p about √K.

Nodes are taken evenly from every range of degrees, the top hub first, until their edges are as
many as are due. So a hub's degree is about p times its own, and never jumps with the seed. A
graph that keeps its degrees, such as one in space, is cut down to a region instead.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import seeds
from caronfox._core.order import places_in
from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.twins.growth.groups import dressed
from caronfox.twins.growth.plan import NodePart, Part, Plan, Setting, Wiring, copy_seed
from caronfox.twins.growth.region import evenly_by_degree, first_pairs, outwards
from caronfox.twins.growth.spans import Runs
from caronfox.twins.growth.stated_nodes import with_nodes
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.wirer import Wirer

_MOST_FAVOUR = 8.0  # At this power of the degree, a sample is of the highest degrees alone.
_HALVINGS = 16  # Of the range in which the power for a stated number of nodes lies.


class _SamplePlan(Plan):
    def __init__(
        self, profile: Profile, whole: Wiring, part: Part, model: Ints, setting: Setting
    ) -> None:
        """Node v of the `part` stands for the model node `model[v]`."""
        side = profile.of_nodes(profile.kinds.side)[model]
        super().__init__(profile, np.bincount(side).tolist(), setting)
        self.wirings, self._part, self._model = [whole], part, model
        self._ids = self._final(places_in(np.argsort(side, kind="stable")))
        self.n_parts = self.n_node_parts = self.n_copies = 1
        self.part_pairs = len(part.pairs)

    def part(self, number: int) -> Part:
        """All the pairs."""
        return self._part._replace(pairs=self._ids[self._part.pairs])

    def node_part(self, number: int) -> NodePart:
        """All the nodes."""
        return NodePart(self._ids, self._model, 0)


@dataclass(frozen=True)
class Sample:
    """`times` ≤ 1 times the edges, with `nodes` if that is set. Given a `reason`, a region."""

    times: float
    nodes: int | None = None
    reason: str = ""
    is_exact = True

    def _denser(self, wiring: Wiring, arrival: Floats, degree: Ints, nodes: int) -> Floats:
        """The arrivals with high degrees sooner, by the least that leaves at most `nodes`."""
        low, high, due = 0.0, _MOST_FAVOUR, self.times * wiring.weights.sum()
        for _ in range(_HALVINGS):
            power = (low + high) / 2
            kept = wiring.pairs[first_pairs(wiring, arrival / degree**power, due)]
            low, high = (power, high) if len(np.unique(kept)) > nodes else (low, power)
        return np.asarray(arrival / degree**high)

    def _kept(self, wiring: Wiring, profile: Profile, seed: int) -> Ints:
        """The places of the pairs that are kept."""
        degree, rng = profile.nodes.degree, seeds.generator(seed, "region")
        arrival = outwards(rng, wiring, profile) if self.reason else evenly_by_degree(degree)
        if self.nodes is not None:
            arrival = self._denser(wiring, arrival, degree, self.nodes)
        kept = first_pairs(wiring, arrival, self.times * wiring.weights.sum())
        if not len(kept):
            raise CaronFoxError(f"at {self.times:g} times its size, this graph has no edge")
        return kept

    def plan(self, profile: Profile, setting: Setting) -> Plan:
        """Wire the profile once, and take some of its nodes."""
        whole = Wiring.draw(Wirer(profile), copy_seed(setting.seed, 0))
        if setting.dress:
            (whole,) = dressed([whole], profile, setting.dress)
        kept = self._kept(whole, profile, setting.seed)
        model, pairs = np.unique(whole.pairs[kept], return_inverse=True)
        sample = whole.at(kept)._replace(pairs=pairs.reshape(-1, 2))
        if self.nodes is not None:
            rng, ones = seeds.generator(setting.seed, "splitting"), np.ones(len(model))
            runs = Runs(ones, ones)
            (sample,), _, split = with_nodes(rng, [sample], runs, 1, self.nodes)
            model = model[split]
        part = Part(sample.pairs, sample.ways, kept, np.zeros_like(kept))
        return _SamplePlan(profile, whole, part, model, setting)

    def record(self) -> dict[str, Any]:
        """As in `Growth`."""
        return {"growth": "sample", "times": self.times, "nodes": self.nodes}

    def __str__(self) -> str:
        size = f"at {self.times:.4g} times the size"
        return (
            f"as a region, {size}, as {self.reason}"
            if self.reason
            else f"as a sample of nodes, {size}"
        )
