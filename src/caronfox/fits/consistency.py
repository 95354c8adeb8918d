"""What every whole fit satisfies: the test for damage in a saved one that has no checksum."""

import math
import sys
from collections.abc import Iterator

import numpy as np

from caronfox.inference.posterior import Posterior
from caronfox.measures.base import terms_of
from caronfox.models.wiring import sides_of

_LEAST_NORMAL = sys.float_info.min  # Under this, a float has too few digits to compare.
_LATE = 1e20  # Ψ at this time counts the atoms whose weights are far from underflow.
_MOST_UNSEEN = 100  # With more of those expected, the chance of none is under e^−100.


def _graph_facts(posterior: Posterior) -> Iterator[bool]:
    graph = posterior.graph
    yield bool(0 <= graph.edges.min() <= graph.edges.max() < graph.n_nodes)
    yield bool(graph.degrees.min() > 0)
    first, second = graph.edges.astype(np.int64).T
    yield bool(graph.loops or (first != second).all())
    yield len(np.unique(first * graph.n_nodes + second)) == graph.n_edges
    sides = np.zeros(graph.n_nodes) if graph.sides is None else graph.sides
    yield len(set(zip(sides.tolist(), graph.labels.tolist(), strict=True))) == graph.n_nodes
    yield graph.sides is None or bool((sides[first] != sides[second]).all())


def _may_hide_nothing(posterior: Posterior, draw: int) -> bool:
    """Whether this draw expects so few unseen atoms that their mass may well be 0."""
    terms = terms_of(sides_of(posterior.undirected.measure_at(draw))[0].scaled(posterior.sample))
    seen_by = 2 * math.sqrt(posterior.draws["links"].flat[draw])
    return not terms.tilted(seen_by).psi(_LATE) > _MOST_UNSEEN


def _draw_facts(posterior: Posterior) -> Iterator[bool]:
    draws, weights = posterior.draws, posterior.weights
    for name, values in draws.items():
        if name.startswith("eta"):
            yield np.allclose(values, np.exp(draws[f"log_{name}"]), rtol=1e-12, atol=_LEAST_NORMAL)
        else:
            yield bool(np.isfinite(values).all())
        if name.startswith(("log_nodes", "log_degree")):
            yield bool(values.all())
    for part in posterior.space.components:  # A free parameter is never exactly 0.
        yield all(draws[name + part.suffix].all() for name in part.names)
    yield bool((draws["links"] >= posterior.graph.n_edges).all() and (draws["w_star"] >= 0).all())
    yield bool((weights.mean > 0).all() and np.isfinite(weights.mean).all())
    # Only the sds of hmc come from its draws, which may all be equal in a very short run.
    yield bool((weights.sd > 0).all() or posterior.settings["method"] == "hmc")
    yield bool(np.isfinite(weights.sd).all())
    yield all(_may_hide_nothing(posterior, int(d)) for d in np.flatnonzero(draws["w_star"] == 0))
    # Only the weight of a node with one link can underflow to 0.
    yield bool((draws["largest_weight"] > 0).all() or posterior.graph.degrees.max() == 1)
    yield bool((weights.draws[..., posterior.graph.degrees[weights.tracked] > 1] > 0).all())
    yield bool((weights.draws >= 0).all() and np.isfinite(weights.draws).all())


def is_consistent(posterior: Posterior) -> bool:
    """Whether the parts of a fit agree. It finds lost sectors, but not one number slightly off."""
    with np.errstate(all="ignore"):
        return all(_graph_facts(posterior)) and all(_draw_facts(posterior))
