"""Figure 1: one small graph as a point process and as a graph, and the graphex behind it."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.sparse.csgraph import shortest_path

from caronfox._core.types import Floats, Ints
from caronfox.measures.mgg import MixedGeneralizedGamma
from caronfox.paper.setting import Numbers, Setting
from caronfox.paper.style import BLUE, RED, finish, page
from caronfox.sampling.generate import generate

MEASURE = MixedGeneralizedGamma(beta=0.3, c=0.5, eta=12)
EARLY = 0.6


def measure(setting: Setting) -> Numbers:
    """The first draw that is of a size to read, and has something to show at t = `EARLY`."""
    seeds = (setting.seed_for("figure 1", attempt) for attempt in itertools.count())
    graphs = (generate(MEASURE, seed=seed, weights=True, locations=True) for seed in seeds)
    graph = next(g for g in graphs if 25 <= g.n_nodes <= 35 and g.until(EARLY).n_edges >= 8)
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
    hops = np.minimum(hops, 0.6 * hops[np.isfinite(hops)].max() + 1.5)
    pull = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    solve = np.linalg.pinv(np.diag(pull.sum(axis=1)) - pull)

    def relax(start: int) -> tuple[float, Floats]:
        places = np.random.default_rng(start).normal(size=(nodes, 2))
        for _ in range(150):
            apart = np.linalg.norm(places[:, None] - places, axis=2)
            push = pull * hops / np.maximum(apart, 1e-9)
            places = solve @ (np.diag(push.sum(axis=1)) - push) @ places
        return float((pull * (apart - hops) ** 2).sum()), places

    return min(map(relax, range(12)), key=lambda found: found[0])[1]


def _graphex(ax: Axes, figure: Figure) -> None:
    x = np.linspace(0, 6, 121)
    middles = (x[1:] + x[:-1]) / 2
    chance = MEASURE.graphex(middles[:, None], np.nextafter(middles, 7))  # Just off the diagonal.
    image = ax.imshow(chance, "Blues", origin="lower", extent=(0, 6, 0, 6), vmin=0, vmax=1)
    image.set_interpolation("bilinear")
    ax.set_aspect("auto")
    figure.colorbar(image, ax=ax, label="chance of an edge")
    finish(ax, "(c) The graphex $W(x, y)$", "$x$", "$y$")
    ax.grid(False)


def draw(numbers: Numbers) -> Figure:
    """The weights over the point process, the graph, and W(x, y)."""
    edges, weights, theta = (np.array(numbers[key]) for key in ("edges", "weights", "locations"))
    early = np.isin(np.arange(len(weights)), numbers["early_nodes"])
    node_colours = np.where(early, RED, BLUE)
    edge_colours = np.where(early[edges].all(axis=1), RED, BLUE)
    name = f"β = {MEASURE.beta:g}, c = {MEASURE.c:g}, η = {MEASURE.eta:g}"
    figure = page(
        f"Figure 1. One simulated mGG graph ({name}): {len(weights)} nodes, {len(edges)} edges",
        12,
        4.6,
    )
    grid = figure.add_gridspec(1, 3, width_ratios=[1, 1.1, 1.25])
    left, middle, right = (figure.add_subfigure(grid[k]) for k in range(3))
    stems, points = left.subplots(2, sharex=True, height_ratios=[1, 4])
    stems.vlines(theta, 0, weights, node_colours, lw=1)
    stems.scatter(theta, weights, 9, node_colours, clip_on=False, zorder=3)
    stems.set_ylim(0, None)
    finish(stems, "(a) Weights, and edges as points", "", "$w_i$")
    points.fill_between([0, EARLY], 0, EARLY, color=RED, alpha=0.08, lw=0)
    for a, b in theta[edges].T, theta[edges].T[::-1]:
        points.scatter(a, b, 14, edge_colours, lw=0, clip_on=False, zorder=3)
    points.set(xlim=(0, 1), ylim=(0, 1))
    finish(points, "", r"location $\theta_i$", r"location $\theta_j$")

    ax, places = middle.subplots(), layout(edges, len(weights))
    ax.add_collection(LineCollection(list(places[edges]), colors=edge_colours, lw=1, alpha=0.6))
    sizes = 22 + 260 * weights / weights.max()
    ax.scatter(places[:, 0], places[:, 1], sizes, node_colours, edgecolors="white", zorder=3)
    finish(ax, f"(b) The graph $G_1$, with $G_{{{EARLY}}}$ in red", "", "")
    ax.set_aspect("equal", "datalim")
    ax.set(xticks=[], yticks=[], xlabel="a node's area grows with its weight", frame_on=False)

    _graphex(right.subplots(), figure)
    return figure
