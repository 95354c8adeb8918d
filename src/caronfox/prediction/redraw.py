"""`redraw`: the fitted graph's own nodes, with new links.

Take the weights, and which atoms have an edge, as the unknowns. A redrawn graph is then a
posterior predictive draw, and under the model it is exchangeable with the fitted graph.
Communities leave the nodes' numbers of ends as they are, and change only whose ends meet.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox._version import __version__
from caronfox.graph import IN, MUTUAL, OUT, Graph, arc_counts
from caronfox.inference.joint_draw import JointDraw, JointDraws
from caronfox.inference.overlapping.chain import central_sides, draw_weights
from caronfox.inference.posterior import Posterior
from caronfox.inference.roles import draw_node_roles
from caronfox.models.directed import Directed
from caronfox.models.wiring import ONE_MODE, TWO_MODE
from caronfox.prediction import regroup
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
        self._linked: Callable[[int], tuple[Ints, Floats]]
        if posterior.overlap:
            self._sides, self._linked = central_sides(posterior), self._in_communities
        else:
            self._joint, self._linked = JointDraws(posterior), self._by_weights_alone
        self._arc_counts = arc_counts(self._graph) if self._graph.directed else None

    def _require_memory(self, links: float) -> None:
        advice = "use fewer threads" if self._at_once > 1 else "fit a p-sample of the graph"
        size = (_BYTES_PER_LINK * links + node_bytes(self._graph)) * self._at_once
        memory.require(size, f"redrawing {links:.3g} links, repeats included,", advice)

    def _links(self, rng: np.random.Generator, weights: Floats, ends: Ints, loops: bool) -> Ints:
        graph = self._graph
        if graph.sides is None:
            kinds, meeting = np.ones((1, graph.n_nodes), bool), Meeting(0, 0, ONE_MODE.pair)
        else:
            rate = TWO_MODE.pair if self._posterior.two_mode else ONE_MODE.pair / SIDE_SHARE
            kinds, meeting = graph.sides == np.arange(2)[:, None], Meeting(0, 1, rate)
        return relink(rng, kinds * weights, [meeting], kinds * ends, loops)[0]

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

    def _by_weights_alone(self, seed: int) -> tuple[Ints, Floats]:
        """The edges, and the weights that they come from."""
        graph, drawn = self._graph, self._joint.draw(seed)
        self._require_memory(float(drawn.ends.sum()) / 2)
        rng = seeds.generator(seed, "redrawn links")
        if self._arc_counts is not None:
            return self._arcs(rng, drawn, self._arc_counts), drawn.weights
        links = self._links(rng, drawn.weights, drawn.ends, graph.loops)
        edges = merged_edges(links, graph.n_nodes)
        return edges if graph.sides is None else side_first(edges, graph.sides), drawn.weights

    def _in_communities(self, seed: int) -> tuple[Ints, Floats]:
        """The same, with weights and shares from one draw of the communities."""
        assert self._posterior.overlap
        graph, drawn = self._graph, regroup.pick(self._posterior.overlap, seed)
        ends = np.bincount(drawn.links.ravel())
        weights = draw_weights(seeds.stream(seed, "redrawn weights"), self._sides, ends)
        links = self._links(seeds.generator(seed, "redrawn links"), weights, ends, loops=True)
        ends, nodes = np.bincount(links.ravel()), np.arange(graph.n_nodes)
        return regroup.community_edges(seed, graph, ends, drawn, nodes), weights

    def draw(self, seed: int, *, weights: bool = False) -> Graph:
        """See `Fit.redraw`."""
        graph, (edges, drawn_weights) = self._graph, self._linked(seed)
        info = record(self._posterior, "redraw", seed)
        if self._posterior.sample < 1:  # It is a p-sample, as the fitted graph is.
            info["sample"] = self._posterior.sample
        return Graph(
            edges,
            graph.n_nodes,
            labels=graph.labels.copy(),
            directed=graph.directed,
            loops=graph.loops,
            sides=None if graph.sides is None else graph.sides.copy(),
            weights=drawn_weights if weights else None,
            info=info,
        )
