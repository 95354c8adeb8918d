"""Figure 1: one small graph as a point process and as a graph, and the graphex behind it."""

import itertools
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.sparse.csgraph import shortest_path

from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph
from caronfox.measures.mgg import MixedGeneralizedGamma
from caronfox.paper.setting import Numbers, Setting
from caronfox.paper.style import BLUE, RED, finish, page
from caronfox.sampling.generate import generate

MEASURE = MixedGeneralizedGamma(beta=0.3, c=0.5, eta=12)
EARLY = 0.6
"""The t of the part G_t that is drawn in red."""
_READABLE_NODES = range(25, 36)
_LEAST_EARLY_EDGES = 8
_STARTS, _STEPS = 12, 150  # The layout is the best of so many runs, of so many steps.
_GRAPHEX_END, _GRAPHEX_CELLS = 6, 120  # Along each axis.


def _is_readable(graph: Graph) -> bool:
    return graph.n_nodes in _READABLE_NODES and graph.until(EARLY).n_edges >= _LEAST_EARLY_EDGES


def measure(setting: Setting) -> Numbers:
    """The first draw that is of a size to read, and has something to show at t = `EARLY`."""
    seeds = (setting.seed_for("figure 1", attempt) for attempt in itertools.count())
    graphs = (
        generate(MEASURE, seed=seed, weights=True, locations=True, shuffle=False) for seed in seeds
    )
    graph = next(filter(_is_readable, graphs))
    return {
        "measure": repr(MEASURE),
        "edges": graph.edges.tolist(),
        "weights": np.asarray(graph.weights).tolist(),
        "locations": np.asarray(graph.locations).tolist(),
        "early_nodes": graph.until(EARLY).labels.tolist(),
    }


def layout(edges: Ints, nodes: int) -> Floats:
    """Places in the plane whose distances are near those in the graph, by stress majorization."""
    adjacency = np.zeros((nodes, nodes))
    adjacency[edges[:, 0], edges[:, 1]] = 1
    hops = shortest_path(adjacency, directed=False, unweighted=True)
    # Separate pieces, and the far ends of one, are drawn only so far apart, to fill the panel.
    hops = np.minimum(hops, 0.6 * hops[np.isfinite(hops)].max() + 1.5)
    pull = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    solve = np.linalg.pinv(np.diag(pull.sum(axis=1)) - pull)

    def relax(start: int) -> tuple[float, Floats]:
        """The stress and the places that a run from this seed ends at."""
        places = np.random.default_rng(start).normal(size=(nodes, 2))
        for _ in range(_STEPS):
            apart = np.linalg.norm(places[:, None] - places, axis=2)
            push = pull * hops / np.maximum(apart, 1e-9)
            places = solve @ (np.diag(push.sum(axis=1)) - push) @ places
        return float((pull * (apart - hops) ** 2).sum()), places

    _, best = min(map(relax, range(_STARTS)), key=itemgetter(0))
    return best


def _graphex(ax: Axes, figure: Figure) -> None:
    x = np.linspace(0, _GRAPHEX_END, _GRAPHEX_CELLS + 1)
    middles = (x[1:] + x[:-1]) / 2
    off_diagonal = np.nextafter(middles, np.inf)  # On the diagonal, W is the chance of a loop.
    chance = MEASURE.graphex(middles[:, None], off_diagonal)
    extent = 0, _GRAPHEX_END, 0, _GRAPHEX_END
    image = ax.imshow(chance, "Blues", origin="lower", extent=extent, vmin=0, vmax=1)
    image.set_interpolation("bilinear")
    ax.set_aspect("auto")
    figure.colorbar(image, ax=ax, label="chance of an edge")
    finish(ax, "(c) The graphex $W(x, y)$", "$x$", "$y$")
    ax.grid(False)


class _Drawn(NamedTuple):
    """The graph, with a colour for each node and each edge."""

    edges: Ints
    weights: Floats
    locations: Floats
    node_colours: Array
    edge_colours: Array

    @classmethod
    def of(cls, numbers: Numbers) -> "_Drawn":
        edges, weights = np.array(numbers["edges"]), np.array(numbers["weights"])
        early = np.isin(np.arange(len(weights)), numbers["early_nodes"])
        colours = np.where(early, RED, BLUE), np.where(early[edges].all(axis=1), RED, BLUE)
        return cls(edges, weights, np.array(numbers["locations"]), *colours)


def _point_process(stems: Axes, points: Axes, graph: _Drawn) -> None:
    stems.vlines(graph.locations, 0, graph.weights, list(graph.node_colours), lw=1)
    stems.scatter(graph.locations, graph.weights, 9, graph.node_colours, clip_on=False, zorder=3)
    stems.set_ylim(0, None)
    finish(stems, "(a) Weights, and edges as points", "", "$w_i$")
    points.fill_between([0, EARLY], 0, EARLY, color=RED, alpha=0.08, lw=0)
    first, second = graph.locations[graph.edges].T
    for x, y in (first, second), (second, first):
        points.scatter(x, y, 14, graph.edge_colours, lw=0, clip_on=False, zorder=3)
    points.set(xlim=(0, 1), ylim=(0, 1))
    finish(points, "", r"location $\theta_i$", r"location $\theta_j$")


def _network(ax: Axes, graph: _Drawn) -> None:
    places = layout(graph.edges, len(graph.weights))
    lines = list(places[graph.edges])
    ax.add_collection(LineCollection(lines, colors=graph.edge_colours, lw=1, alpha=0.6))
    areas = 22 + 260 * graph.weights / graph.weights.max()
    ax.scatter(places[:, 0], places[:, 1], areas, graph.node_colours, edgecolors="white", zorder=3)
    finish(ax, f"(b) The graph $G_1$, with $G_{{{EARLY}}}$ in red", "", "")
    ax.set_aspect("equal", "datalim")
    ax.set(xticks=[], yticks=[], xlabel="a node's area grows with its weight", frame_on=False)


def draw(numbers: Numbers) -> Figure:
    """The weights over the point process, the graph, and W(x, y)."""
    graph = _Drawn.of(numbers)
    name = f"β = {MEASURE.beta:g}, c = {MEASURE.c:g}, η = {MEASURE.eta:g}"
    size = f"{len(graph.weights)} nodes, {len(graph.edges)} edges"
    figure = page(f"Figure 1. One simulated mGG graph ({name}): {size}", width=12, height=4.6)
    grid = figure.add_gridspec(1, 3, width_ratios=[1, 1.1, 1.25])
    left, middle, right = (figure.add_subfigure(grid[k]) for k in range(3))
    stems, points = left.subplots(2, sharex=True, height_ratios=[1, 4])
    _point_process(stems, points, graph)
    _network(middle.subplots(), graph)
    _graphex(right.subplots(), figure)
    return figure
