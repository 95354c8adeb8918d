"""How near a fit's draws are to its graph, from expected counts, with no graph drawn."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from caronfox._core.types import Floats
from caronfox.graph import Graph
from caronfox.models.typical import Typical, binned
from caronfox.models.wiring import ONE_MODE, AnyMeasure

_QUANTILES = 0.5, 0.025, 0.975
_EVERY_DEGREE = 40  # Degrees are compared one by one up to here,
_LOG_STEP = 0.2  # then at this step in logs,
_BEYOND = 100  # up to this many times the highest.
# Draws are far off beyond this ks, and beyond these factors in size and in the top hub.
_FAR_KS, _FAR_SIZE, _FAR_HUB = 0.1, 1.25, 4.0
_KS_95 = 1.36  # By chance, the ks of n values is below this over √n in 95% of samples.
CLOSE_KS = 0.02
"""A model within this ks follows the degrees closely."""


class Figure(NamedTuple):
    """The `real` value, the `draw`'s median, and the `low` and `high` ends of its range."""

    real: float
    draw: float
    low: float
    high: float

    @classmethod
    def among(cls, real: int, values: ArrayLike) -> "Figure":
        """With the median and the 95% range of `values`."""
        return cls(real, *np.quantile(np.asarray(values), _QUANTILES).tolist())

    def is_off(self, factor: float) -> bool:
        """Whether the real value is out of the range, and over `factor` from the median."""
        outside = not self.low <= self.real <= self.high
        return outside and max(self.real, self.draw) > factor * min(self.real, self.draw)


class Nearness(NamedTuple):
    """The ks distance between the degrees, and three sizes."""

    ks: float
    nodes: Figure
    edges: Figure
    max_degree: Figure

    def faults(self) -> list[str]:
        """Those of "degrees", "size" and "top hub" in which draws are far off, beyond chance."""
        far = {
            "degrees": self.ks > max(_FAR_KS, _KS_95 / math.sqrt(self.nodes.real)),
            "size": self.nodes.is_off(_FAR_SIZE) or self.edges.is_off(_FAR_SIZE),
            "top hub": self.max_degree.is_off(_FAR_HUB),
        }
        return [name for name, is_far in far.items() if is_far]

    def record(self) -> dict[str, Any]:
        """As JSON values: `ks`, and each size's `real` value and, under `twin`, the draw's."""
        sizes = zip(self._fields[1:], self[1:], strict=True)
        return {"ks": self.ks} | {k: {"real": v.real, "twin": round(v.draw)} for k, v in sizes}

    def __str__(self) -> str:
        return (
            f"a typical draw has {self.nodes.draw / self.nodes.real:.0%} of the nodes, "
            f"{self.edges.draw / self.edges.real:.0%} of the edges, a top hub of degree "
            f"{self.max_degree.draw:,.0f} for {self.max_degree.real:,}, and ks {self.ks:.3f}"
        )


def _top_hub(real: int, degrees: Floats, at_least: Floats, nodes: Figure) -> Figure:
    """With its 95% range. The number of nodes that reach a high degree is about Poisson.

    In a dense graph they reach it together, and that overstates it. So the nodes set a limit.
    """
    all_below = np.exp(-at_least).mean(axis=0)
    # That is the chance of a top degree under d, which is d − 1 or less.
    quantiles = np.exp(np.interp(_QUANTILES, all_below, np.log(degrees))) - 0.5
    other_nodes = np.maximum([nodes.draw, nodes.low, nodes.high], 2) - 1
    return Figure(real, *np.minimum(quantiles, other_nodes).round().tolist())


def nearness(graph: Graph, measures: Sequence[AnyMeasure]) -> Nearness:
    """Compare the graph with typical graphs of these posterior draws."""
    highest = int(graph.degrees.max())
    logs = np.arange(math.log(_EVERY_DEGREE), math.log(_BEYOND * highest), _LOG_STEP)
    degrees = np.concatenate([np.arange(1.0, _EVERY_DEGREE), np.exp(logs).round()])
    draws = list(map(Typical, measures))
    at_least = np.array([draw.at_least(degrees) for draw in draws])
    pooled = at_least.sum(axis=0)
    real = 1 - np.sort(graph.degrees).searchsorted(degrees.astype(np.int64)) / graph.n_nodes
    nodes = Figure.among(graph.n_nodes, [draw.nodes for draw in draws])
    return Nearness(
        float(np.abs(pooled / pooled[0] - real).max()) if pooled[0] > 0 else 1.0,
        nodes,
        Figure.among(graph.n_edges, [draw.edges for draw in draws]),
        _top_hub(highest, degrees, at_least, nodes),
    )


def expected_repeats(weights: Floats) -> float:
    """How many links among nodes of these weights are loops or repeats, under one-mode wiring."""
    weights = weights[weights > 0]
    means, counts = binned(weights, np.ones(len(weights)))
    pairs = np.outer(counts, counts) - np.diag(counts)
    repeats = ONE_MODE.rate(means[:, None], means) - ONE_MODE.chance(means, means)
    return float((pairs * repeats).sum() / 2 + ONE_MODE.loop_rate(weights).sum())
