"""`Scale`: the population of which the graph is a random sample of nodes, wired in one piece."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import memory, seeds
from caronfox.errors import CaronFoxError
from caronfox.graph import by_side, skeleton
from caronfox.models.expectations import expect
from caronfox.models.records import as_record
from caronfox.models.wiring import AnyMeasure
from caronfox.sampling.generate import generate
from caronfox.twins.growth.anchoring import anchored
from caronfox.twins.growth.copies import CopiesPlan
from caronfox.twins.growth.plan import WIRING_BYTES, Plan, Setting
from caronfox.twins.growth.population import scaled
from caronfox.twins.profile.profile import Profile


@dataclass(frozen=True)
class Scale:
    """The population that `measure` stands for.

    Its degrees are those of a draw or, given the `scales` of the sides, the observed ones, grown.
    """

    times: float
    measure: AnyMeasure
    scales: list[float] | None
    is_exact = False

    @classmethod
    def of(cls, profile: Profile, measure: AnyMeasure, scales: list[float] | None) -> "Scale":
        """The way to that population. One that is past memory is refused."""
        edges = expect(measure, max_degree=1).edges
        if scales:
            edges = max(edges, math.prod(scales) * profile.n_edges)
        memory.require(
            WIRING_BYTES * edges,
            f"a structured twin of {edges:.3g} edges, which scale wires in one piece,",
            "lower the scale, or ask for times, which streams",
        )
        return cls(math.prod(scales) if scales else edges / profile.n_edges, measure, scales)

    def plan(self, profile: Profile, setting: Setting) -> Plan:
        """Draw the population's degrees, and give it the profile's structure."""
        graph = generate(self.measure, seed=setting.seed, threads=setting.pool.count, shuffle=False)
        if not graph.n_edges:
            raise CaronFoxError("this draw has no edge; raise the scale")
        degrees = list(map(np.sort, by_side(graph, skeleton(graph).degrees.astype(np.int64))))
        if self.scales:
            observed = [profile.nodes.degree[nodes] for nodes in profile.sides()]
            rng = seeds.generator(setting.seed, "anchoring")
            degrees = anchored(rng, observed, degrees, self.scales[: len(observed)])
        return CopiesPlan(scaled(profile, degrees, setting.seed), 1, setting, slack=0.0)

    def record(self) -> dict[str, Any]:
        """As in `Growth`."""
        return as_record(self.measure) | {"growth": "scale", "scales": self.scales}

    def __str__(self) -> str:
        return "as the population of which the graph is a random sample of nodes"
