"""Graphs from the posterior predictive distribution, reduced to their counts."""

import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from caronfox._core import seeds, validate
from caronfox._core.progress import Report, silent
from caronfox._core.types import Ints
from caronfox._core.workers import Workers, workers
from caronfox.errors import CaronFoxWarning, TooLargeError
from caronfox.graph import Graph, Kind, degrees_by_kind
from caronfox.inference.conditionals.saddle import Histogram
from caronfox.inference.posterior import Posterior
from caronfox.inference.start import tally
from caronfox.models.wiring import AnyMeasure
from caronfox.sampling.exact.blocks import plan_attempt
from caronfox.sampling.generate import generate

_MOST_EXCESS = 50  # A draw is too large with this many times more links than edges are due,
_CHEAP_LINKS = 5e5  # unless it has no more than this many, which are quick to draw.


@dataclass(frozen=True)
class Prediction:
    """The counts of many graphs, each from its own posterior draw.

    Attributes:
        nodes: Each graph's number of nodes.
        edges: Each graph's number of edges.
        degrees: The degrees that occur in any of the graphs, in rising order.
        degree_counts: (graphs, degrees): graph g has `degree_counts[g, k]` nodes of `degrees[k]`.
        too_large: How many more graphs were left out, as far too large to draw.
        by_side: For two modes, the same for the nodes of each side alone.
        by_direction: For a directed graph, the same for its out-degrees and for its in-degrees.
    """

    nodes: Ints
    edges: Ints
    degrees: Ints
    degree_counts: Ints
    too_large: int = 0
    by_side: tuple["Prediction", ...] = ()
    by_direction: tuple["Prediction", ...] = ()

    def at_least(self, degrees: ArrayLike) -> Ints:
        """(graphs, degrees): how many nodes have each of these degrees or a higher one."""
        below = np.pad(self.degree_counts.cumsum(axis=1), ((0, 0), (1, 0)))
        places = np.searchsorted(self.degrees, np.atleast_1d(degrees))
        return np.asarray(below[:, -1:] - below[:, places])

    def ks(self, observed_degrees: ArrayLike) -> float:
        """The Kolmogorov-Smirnov distance from all the graphs' degrees, pooled, to one a node."""
        seen = np.bincount(np.asarray(observed_degrees, np.int64))
        if not (self.nodes.any() and seen.any()):
            return float(self.nodes.any() or seen.any())
        gap = np.zeros(max(len(seen), self.degrees[-1] + 1))
        gap[: len(seen)] = seen / seen.sum()
        gap[self.degrees] -= self.degree_counts.sum(axis=0) / self.nodes.sum()
        return min(1.0, float(np.abs(gap.cumsum()).max()))

    def __repr__(self) -> str:
        size = f"{np.median(self.nodes):,.0f} nodes and {np.median(self.edges):,.0f} edges"
        return f"<Prediction of {len(self.nodes)} graphs, with a median of {size}>"


class Drawer(NamedTuple):
    """Draws graphs like a fitted one, but none that is far larger than it should be."""

    loops: bool
    most_links: float

    @classmethod
    def of(cls, posterior: Posterior, scale: float) -> "Drawer":
        """For measures of this posterior, scaled by `scale`."""
        relative = scale / posterior.sample
        graph = posterior.graph
        return cls.near(graph.n_edges * relative * relative, loops=bool(graph.loops))

    @classmethod
    def near(cls, edges: float, *, loops: bool) -> "Drawer":
        """For measures that should give about this many edges."""
        return cls(loops, max(_MOST_EXCESS * edges, _CHEAP_LINKS))

    def draw(self, measure: AnyMeasure, seed: int) -> Graph | None:
        """One graph, or None if it is too large."""

        def admit(links: float) -> None:
            if not links <= self.most_links:  # NaN is refused too.
                raise TooLargeError

        try:
            plan_attempt(measure, seed, 0, admit)
            return generate(measure, seed=seed, loops=self.loops, threads=1, shuffle=False)
        except TooLargeError:
            return None


def _views(graph: Graph) -> list[Ints]:
    """The out- and in-degrees of a directed graph, or the degrees of each of two sides."""
    return [] if graph.kind is Kind.PLAIN else [*degrees_by_kind(graph).values()]


def _count_degrees(drawer: Drawer, task: tuple[AnyMeasure, int]) -> list[Histogram] | None:
    """One graph's degrees, and then its `_views`. None if it is too large."""
    graph = drawer.draw(*task)
    if graph is None:
        return None
    return [tally(np.bincount(degrees)) for degrees in (graph.degrees, *_views(graph))]


def _pooled(drawn: Sequence[Histogram], ends_an_edge: int, too_large: int) -> Prediction:
    degrees = np.unique(np.concatenate([own for own, _ in drawn]))
    counts = np.zeros((len(drawn), len(degrees)), np.int64)
    for row, (own, number) in zip(counts, drawn, strict=True):
        row[np.searchsorted(degrees, own)] = number
    edges = counts @ degrees // ends_an_edge
    return Prediction(counts.sum(axis=1), edges, degrees, counts, too_large)


def side_by_side(graph: Graph, prediction: Prediction) -> list[tuple[Ints, Prediction]]:
    """A graph's degrees beside their prediction: by side or by direction, if that has them."""
    found = list(zip(_views(graph), prediction.by_side or prediction.by_direction, strict=False))
    return found or [(graph.degrees, prediction)]


def view_names(prediction: Prediction) -> tuple[str, ...]:
    """What each of `side_by_side` shows."""
    if prediction.by_direction:
        return "out-degree", "in-degree"
    return ("side 0", "side 1") if prediction.by_side else ("",)


def posterior_measures(posterior: Posterior, count: int, seed: int) -> list[AnyMeasure]:
    """The measures at `count` draws, in random order. None repeats until all have been used."""
    order = seeds.generator(seed, "predictive draws").permutation(posterior.n_draws)
    return [posterior.measure_at(int(draw)) for draw in np.resize(order, count)]


def predict(
    posterior: Posterior,
    *,
    scale: float = 1.0,
    graphs: int = 200,
    seed: int | None = None,
    pool: Workers | None = None,
    report: Report = silent,
) -> Prediction:
    """Draw graphs from the posterior predictive distribution, and count their nodes by degree.

    Args:
        posterior: What to draw from.
        scale: Multiply the reported η by this. The fitted graph is at `fit.settings["sample"]`.
        graphs: How many to draw.
        seed: Fixes the result, on any number of workers.
        pool: Where to draw them; by default, on one thread for each core.
        report: Told of the progress.

    Raises:
        TooLargeError: If every graph is too large to draw.
    """
    scale, graphs = validate.positive("scale", scale), validate.count("graphs", graphs)
    seed = seeds.resolve(seed)
    measures = [measure.scaled(scale) for measure in posterior_measures(posterior, graphs, seed)]
    return count_graphs(posterior, measures, scale, seed, pool, report)


def count_graphs(
    posterior: Posterior,
    measures: Sequence[AnyMeasure],
    scale: float,
    seed: int,
    pool: Workers | None,
    report: Report = silent,
) -> Prediction:
    """Draw a graph from each measure. They should be about the size of the fit's at `scale`."""
    tasks = [
        (measure, seeds.child(seed, "predictive graph", index))
        for index, measure in enumerate(measures)
    ]
    graphs, drawn = len(tasks), []
    with workers() if pool is None else nullcontext(pool) as running:
        results = running.map(_count_degrees, Drawer.of(posterior, scale), tasks)
        for done, result in enumerate(results, 1):
            report("predictive graphs", done, graphs)
            if result is not None:
                drawn.append(result)
    if not drawn:
        raise TooLargeError(
            f"every graph that the {posterior.model.name} fit predicts is too large to draw: "
            "the fitted graph is too small or too dense to bound the weights, or memory is short"
        )
    if left_out := graphs - len(drawn):
        warnings.warn(
            f"{left_out} of the {graphs} predictive graphs were too large to draw and are left "
            "out, so the upper ends of the intervals are too low",
            CaronFoxWarning,
            stacklevel=3,
        )
    degrees, *views = zip(*drawn, strict=True)
    whole, parts = _pooled(degrees, 2, left_out), tuple(_pooled(own, 1, left_out) for own in views)
    return replace(whole, by_direction=parts) if posterior.roles else replace(whole, by_side=parts)
