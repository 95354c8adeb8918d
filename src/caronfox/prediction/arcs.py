"""Between a directed graph's arcs and its linked pairs, for which forecasts are made."""

import numpy as np

from caronfox._core.types import Floats
from caronfox.inference.posterior import Posterior
from caronfox.models.expectations import expect
from caronfox.models.wiring import sides_of

_DRAWS = 16  # The posterior draws at which the ratio is worked out.


def arcs_a_pair(posterior: Posterior, scale: float) -> Floats:
    """At a few draws, a directed model's expected arcs over its measure's expected edges."""
    ratios = []
    for draw in np.linspace(0, posterior.n_draws - 1, _DRAWS, dtype=int):
        model = posterior.measure_at(draw)
        (measure,) = sides_of(model)
        arcs, pairs = (expect(own.scaled(scale), max_degree=1).edges for own in (model, measure))
        ratios.append(np.divide(arcs, pairs))
    return np.array(ratios)


def pairs_for(posterior: Posterior, arcs: float, scale: float, fresh: bool) -> float:
    """The linked pairs of a graph with this many arcs, which is at about this scale."""
    ratio = float(np.median(arcs_a_pair(posterior, scale)))
    if fresh:
        return arcs / ratio
    added, pairs = arcs - posterior.graph.n_edges, posterior.undirected.graph.n_edges
    if added < 0:
        return min(arcs / ratio, pairs - 1)  # Fewer than the graph has, so that it is a new one.
    return pairs + added / ratio


def arcs_for(posterior: Posterior, pairs: Floats, scale: float, fresh: bool) -> Floats:
    """The arcs of graphs at this scale that have these numbers of linked pairs."""
    held_arcs = 0 if fresh else posterior.graph.n_edges
    held_pairs = 0 if fresh else posterior.undirected.graph.n_edges
    ratios = np.resize(arcs_a_pair(posterior, scale), len(pairs))
    return np.asarray(np.rint((pairs - held_pairs) * ratios) + held_arcs)
