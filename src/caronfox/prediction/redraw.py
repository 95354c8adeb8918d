"""`redraw`: the fitted graph's own nodes, with new links.

Take the weights, and which atoms have an edge, as the unknowns. A redrawn graph is then a
posterior predictive draw, and under the model it is exchangeable with the fitted graph.
"""

from typing import Any

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox._version import __version__
from caronfox.graph import IN, MUTUAL, OUT, Graph, arc_counts
from caronfox.inference.joint_draw import JointDraw, JointDraws
from caronfox.inference.posterior import Posterior
from caronfox.inference.roles import draw_node_roles
from caronfox.models.directed import Directed
from caronfox.models.wiring import ONE_MODE, TWO_MODE
from caronfox.sampling.relink import Meeting, merged_arcs, merged_edges, relink

_BYTES_PER_LINK = 96  # Its two ends in int64, while they are shuffled, sorted and merged.
_BYTES_PER_NODE = 128  # A dozen or so arrays, in the Gibbs runs.
_BYTES_FOR_ROLES = 640  # More for each node of a directed graph: its odds by stretch and by role.
SIDE_SHARE = 0.5
"""A one-mode fit of a bipartite graph keeps its sides, each as this share of the measure.

A node then meets only that share of the mass, at a rate that is higher to match.
"""


def record(posterior: Posterior, method: str, seed: int, **more: Any) -> dict[str, Any]:
    """The `info` of a graph that is made from the fitted one."""
    how = {"method": method, **more, "model": posterior.model.name}
    return {"generator": how | {"seed": seed, "version": __version__}}


def node_bytes(graph: Graph) -> int:
    """The memory that a draw of the nodes' weights and roles takes."""
    return graph.n_nodes * (_BYTES_PER_NODE + (_BYTES_FOR_ROLES if graph.directed else 0))


def side_first(edges: Ints, sides: Array) -> Ints:
    """The edges of a bipartite graph, each turned to have side 0 first."""
    return np.where(sides[edges[:, :1]] == 0, edges, edges[:, ::-1])


class Redraws:
    """Redrawn graphs of one posterior. Up to `at_once` threads may draw at the same time."""

    def __init__(self, posterior: Posterior, at_once: int = 1) -> None:
        self._posterior, self._graph, self._at_once = posterior, posterior.graph, at_once
        self._require_memory(float(np.median(posterior.draws["links"])))
        self._joint = JointDraws(posterior)
        self._arc_counts = arc_counts(self._graph) if self._graph.directed else None

    def _require_memory(self, links: float) -> None:
        advice = "use fewer threads" if self._at_once > 1 else "fit a p-sample of the graph"
        size = (_BYTES_PER_LINK * links + node_bytes(self._graph)) * self._at_once
        memory.require(size, f"redrawing {links:.3g} links, repeats included,", advice)

    def _edges(self, rng: np.random.Generator, drawn: JointDraw) -> Ints:
        graph = self._graph
        if graph.sides is None:
            kinds, meeting = np.ones((1, graph.n_nodes), bool), Meeting(0, 0, ONE_MODE.pair)
        else:
            rate = TWO_MODE.pair if self._posterior.two_mode else ONE_MODE.pair / SIDE_SHARE
            kinds, meeting = graph.sides == np.arange(2)[:, None], Meeting(0, 1, rate)
        (links,) = relink(rng, kinds * drawn.weights, [meeting], kinds * drawn.ends, graph.loops)
        edges = merged_edges(links, graph.n_nodes)
        return edges if graph.sides is None else side_first(edges, graph.sides)

    def _arcs(self, rng: np.random.Generator, drawn: JointDraw, counts: Ints) -> Ints:
        model = drawn.measure
        assert isinstance(model, Directed)
        shares: Floats = model.shares[draw_node_roles(rng, model, drawn.weights, counts)].T
        # The weights were fitted without directions. For each node to keep its expected links,
        # ō, n̄ and r̄ have to be the shares among these very nodes.
        mean = (shares * drawn.ends).sum(axis=1) / drawn.ends.sum()
        norms = np.sqrt(mean[OUT] * mean[IN]), mean[MUTUAL]
        one_way, mutual = (ONE_MODE.pair / norm if norm else 0.0 for norm in norms)
        meetings = [Meeting(OUT, IN, one_way), Meeting(MUTUAL, MUTUAL, mutual)]
        links = relink(rng, shares * drawn.weights, meetings, counts.T, loops=False)
        return merged_arcs(rng, links[0], links[1], self._graph.n_nodes)

    def draw(self, seed: int, *, weights: bool = False) -> Graph:
        """See `Fit.redraw`."""
        graph, drawn = self._graph, self._joint.draw(seed)
        self._require_memory(float(drawn.ends.sum()) / 2)
        rng, counts = seeds.generator(seed, "redrawn links"), self._arc_counts
        info = record(self._posterior, "redraw", seed)
        if self._posterior.sample < 1:  # It is a p-sample, as the fitted graph is.
            info["sample"] = self._posterior.sample
        return Graph(
            self._edges(rng, drawn) if counts is None else self._arcs(rng, drawn, counts),
            graph.n_nodes,
            labels=graph.labels.copy(),
            directed=graph.directed,
            loops=graph.loops,
            sides=None if graph.sides is None else graph.sides.copy(),
            weights=drawn.weights if weights else None,
            info=info,
        )
