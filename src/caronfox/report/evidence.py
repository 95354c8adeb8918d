"""The figures behind the report and the plots: what was seen, beside what the fit implies."""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.progress import Report, silent
from caronfox._core.types import Floats, Ints
from caronfox._core.workers import Workers
from caronfox.errors import CaronFoxError
from caronfox.fits.twin import wish_for
from caronfox.graph import Graph
from caronfox.inference.posterior import Posterior
from caronfox.models.expectations import expect
from caronfox.models.wiring import AnyMeasure
from caronfox.prediction.predictive import Drawer, Prediction, posterior_measures, predict
from caronfox.prediction.regroup import with_communities
from caronfox.structure.statistics import Measured, measure_structure
from caronfox.twins.recipe import Recipe
from caronfox.twins.twin import Twin

_CURVES = 20  # The posterior draws in the plot of growth.
# Graphs are drawn until they hold about so many edges in all, within these limits.
_DRAW_EDGES, _LEAST_DRAWS, _MOST_DRAWS = 20_000_000, 10, 200
_STRUCTURE_EDGES, _LEAST_STRUCTURES, _MOST_STRUCTURES = 2_000_000, 3, 40
_MOST_WIRED = 10  # Structured twins take longer to draw, and differ less.
# Communities are sought in as many of those as hold about so many edges, and at least in one.
_COMMUNITY_EDGES = 300_000
MOST_COMMUNITY_EDGES = 2_000_000
"""Communities are not sought in a larger graph, where that would take most of a report's time."""


def draws(
    posterior: Posterior,
    graphs: int | None,
    seed: int,
    pool: Workers | None = None,
    report: Report = silent,
) -> Prediction:
    """Predictive graphs at the fitted graph's own scale: by default, fewer for a larger graph."""
    if graphs is None:
        graphs = min(_MOST_DRAWS, max(_LEAST_DRAWS, _DRAW_EDGES // posterior.graph.n_edges))
    scale = posterior.sample
    return predict(posterior, scale=scale, graphs=graphs, seed=seed, pool=pool, report=report)


def own_distances(prediction: Prediction) -> Floats:
    """The ks of each graph that is not empty against all the others: a right model's scores."""
    below = prediction.degree_counts[prediction.nodes > 0].cumsum(axis=1)
    if len(below) < 2:
        return np.empty(0)
    others = below.sum(axis=0) - below
    return np.asarray(np.abs(below / below[:, -1:] - others / others[:, -1:]).max(axis=1))


def largest_degrees(prediction: Prediction) -> Ints:
    """Each graph's highest degree."""
    return np.asarray(((prediction.degree_counts > 0) * prediction.degrees).max(axis=1, initial=0))


def structure_of(graph: Graph, communities: Ints | None, seed: int) -> Measured:
    """The structure of one graph. A large one is scored by its known `communities`, if any."""
    large = graph.n_edges > MOST_COMMUNITY_EDGES
    return measure_structure(
        graph, seed=seed, communities=communities if large else None, quick=large
    )


def _twin(recipe: Recipe, seed: int) -> Graph:
    """What `twin` makes of the fit with this seed."""
    return Twin(recipe, wish_for(), seed=seed, shuffle=True).graph(threads=1)


def twin_structure(posterior: Posterior, seed: int) -> Measured | None:
    """That of the fit's twin, to set beside draws that are no twins, unless it would cost much."""
    if posterior.communities is not None or posterior.graph.n_edges > MOST_COMMUNITY_EDGES:
        return None
    try:
        return measure_structure(_twin(Recipe.of(posterior), seed), seed=seed)
    except CaronFoxError:  # A graph of loops alone has no twin.
        return None


def draw_structures(
    posterior: Posterior, seed: int, pool: Workers, report: Report
) -> list[Measured]:
    """The structure of a few draws, less those that are far too large to draw.

    They are predictive graphs or, for a fit with structure, twins as `twin` makes them.
    """
    edges = posterior.graph.n_edges
    large = edges > MOST_COMMUNITY_EDGES
    count = min(_MOST_STRUCTURES, max(_LEAST_STRUCTURES, _STRUCTURE_EDGES // edges))
    thorough = 0 if large else max(1, _COMMUNITY_EDGES // edges)
    structured = posterior.communities is not None
    recipe = Recipe.of(posterior)
    if structured:
        count = min(count, _MOST_WIRED)
        recipe.profile(True)  # Learnt here, once for all the threads.

    def measured(source: Drawer, task: tuple[int, AnyMeasure]) -> Measured | None:
        index, measure = task
        own = seeds.child(seed, "structure", index)
        draw = (
            _twin(recipe, own) if structured else source.draw(measure.scaled(posterior.sample), own)
        )
        if draw is None:
            return None
        if posterior.overlap and not structured:
            draw = with_communities(posterior, draw, own)
        planted = draw.communities if large else None
        return measure_structure(draw, seed=own, communities=planted, quick=index >= thorough)

    found = []
    tasks = enumerate(posterior_measures(posterior, count, seed))
    for done, result in enumerate(
        pool.map(measured, Drawer.of(posterior, posterior.sample), tasks), 1
    ):
        report("structure of draws", done, count)
        found.append(result)
    return [result for result in found if result is not None]


def thinned(graph: Graph, shares: Floats) -> Floats:
    """(shares, 2): the exact expected nodes and edges of the graph's p-samples."""
    looped = graph.edges[graph.edges[:, 0] == graph.edges[:, 1], 0]
    counts = np.bincount(np.delete(graph.degrees, looped))
    (degrees,) = counts.nonzero()
    nodes = graph.n_nodes - (1 - shares[:, None]) ** degrees @ counts[degrees]
    edges = (graph.n_edges - len(looped)) * shares + len(looped)
    return np.column_stack([shares * nodes, shares * edges])


def expected_sizes(posterior: Posterior, scales: Floats, seed: int) -> Floats:
    """(draws, scales, 2): the expected nodes and edges, or NaN where a float cannot hold them."""
    sizes = np.full((_CURVES, len(scales), 2), np.nan)
    for row, measure in zip(sizes, posterior_measures(posterior, _CURVES, seed), strict=True):
        for cell, scale in zip(row, scales, strict=True):
            with contextlib.suppress(CaronFoxError):
                found = expect(measure.scaled(scale), max_degree=1, loops=posterior.graph.loops)
                if 0 < found.nodes < math.inf and 0 < found.edges < math.inf:
                    cell[:] = found.nodes, found.edges
    return sizes


def growth(posterior: Posterior, scale: float, seed: int) -> tuple[Floats, Floats]:
    """The sizes of the graph's p-samples, and the model's from the least of those to `scale`."""
    posterior = posterior.undirected
    # The least p-sample is expected to keep 10 edges, with p between 0.02 and 0.5.
    least = min(0.5, max(0.02, (10 / posterior.graph.n_edges) ** 0.5))
    scales = np.geomspace(min(least * posterior.sample, scale), max(posterior.sample, scale), 14)
    seen = thinned(posterior.graph, np.geomspace(least, 1, 20))
    return seen, expected_sizes(posterior, scales, seed)


class TopNode(NamedTuple):
    """A node, with its weight's posterior mean and 95% interval."""

    label: str
    degree: int
    mean: float
    low: float
    high: float


def top_nodes(posterior: Posterior, count: int) -> list[TopNode]:
    """The nodes of highest mean weight.

    The interval of one whose draws were not kept is that of a gamma law with its mean and sd.
    """
    from scipy.special import gammaincinv

    graph, weights, labels = posterior.graph, posterior.weights, posterior.graph.labels
    found = []
    for node in np.argsort(-weights.mean, kind="stable")[:count]:
        mean, sd = float(weights.mean[node]), float(weights.sd[node])
        low = high = mean
        if (kept := weights.tracked == node).any():
            low, high = np.quantile(weights.draws[..., kept], [0.025, 0.975])
        elif sd > 0:
            low, high = gammaincinv((mean / sd) ** 2, [0.025, 0.975]) * sd * (sd / mean)
        side = "" if graph.sides is None else f" (side {int(graph.sides[node])})"
        found.append(TopNode(f"{labels[node]}{side}", int(graph.degrees[node]), mean, low, high))
    return found
