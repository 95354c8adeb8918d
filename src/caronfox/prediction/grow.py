"""`grow`: the fitted graph as part of a larger random sample, which is what `forecast` counts."""

import math
from functools import partial

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.types import Array, Floats
from caronfox._core.workers import workers
from caronfox.errors import CaronFoxError, TooLargeError
from caronfox.graph import Graph, arc_counts
from caronfox.inference.joint_draw import JointDraw, JointDraws
from caronfox.inference.posterior import Posterior
from caronfox.inference.roles import draw_node_roles
from caronfox.measures.base import terms_of
from caronfox.measures.terms import Terms
from caronfox.models.directed import Directed, Part, roles_of, tie_rates
from caronfox.models.two_mode import Scale, side_scales
from caronfox.models.wiring import scaled, sides_of
from caronfox.prediction.redraw import SIDE_SHARE, node_bytes, record, side_first
from caronfox.sampling.exact.growth import Grower, Growth, Kind, Mode
from caronfox.sampling.generate import HITS_PER_END, MAX_BLOCK_ENDS

_BYTES_PER_LINK = 80  # The generator's buffer, two copies of the edges, and the nodes' numbers.
_BYTES_FOR_WEIGHTS = 32  # More for each link, if they are asked for.
_BYTES_PER_TEXT_LABEL = 72  # A short `str`, and the pointer to it.
_LARGEST_LABEL = 2**63 - 1
_PREFIX = "new-"
_ADVICE = "lower the scale, or forecast its counts, which draws no graph"


def _gains(posterior: Posterior, scale: Scale) -> list[float]:
    """What each of the model's measures gains, as a multiple of that of the fitted graph."""
    measures = len(sides_of(scaled(posterior.measure_at(0), scale)))
    scales, least = side_scales(scale)[:measures], posterior.sample
    if min(scales) < least:
        why = "" if least == 1 else ", the share of the whole that was fitted"
        raise CaronFoxError(
            f"to grow a graph, scale must be at least {least:g}{why}; for a part of it, use split"
        )
    return [own / least - 1 for own in scales]


def _role(model: Directed, role: int, terms: Terms) -> Part:
    return roles_of(model, terms)[role]


def _half(terms: Terms) -> Part:
    return Part.whole(terms.scaled(math.log(SIDE_SHARE)))


def _grower(posterior: Posterior, drawn: JointDraw, gains: list[float], seed: int) -> Grower:
    graph, model, ties = posterior.graph, drawn.measure, None
    affinity: Floats
    if isinstance(model, Directed):
        rng = seeds.generator(seed, "roles of nodes")
        roles = draw_node_roles(rng, model, drawn.weights, arc_counts(graph))
        kinds = [
            Kind(0, partial(_role, model, role), np.flatnonzero(roles == role))
            for role in range(len(model.shares))
        ]
        ties = tie_rates(model)
        affinity = ties.sum(axis=2)
    elif graph.sides is None:
        kinds, affinity = [Kind(0, Part.whole, np.arange(graph.n_nodes))], np.ones((1, 1))
    else:
        nodes, affinity = [np.flatnonzero(graph.sides == side) for side in (0, 1)], 1 - np.eye(2)
        if posterior.two_mode:
            kinds = [Kind(side, Part.whole, own) for side, own in enumerate(nodes)]
        else:
            kinds, affinity = [Kind(0, _half, own) for own in nodes], affinity / SIDE_SHARE
    modes = list(map(Mode, map(terms_of, sides_of(model)), gains))
    return Grower(modes, kinds, drawn.weights, affinity, ties)


def with_newcomers(labels: Array, count: int) -> Array:
    """The labels, and `count` others: the next integers, or else "new-1", "new-2" and so on."""
    if labels.dtype != object and int(labels.max()) + count <= _LARGEST_LABEL:
        return np.concatenate([labels, int(labels.max()) + np.arange(1, count + 1)])
    memory.require(_BYTES_PER_TEXT_LABEL * count, f"labelling {count:.3g} newcomers", _ADVICE)
    texts, prefix = list(map(str, labels.tolist())), _PREFIX
    while any(text.startswith(prefix) for text in texts):
        prefix += _PREFIX
    return np.array(texts + [f"{prefix}{number}" for number in range(1, count + 1)], object)


def _joined(graph: Graph, growth: Growth, own_weights: Floats) -> Graph:
    """The graph's nodes and edges, in their order, and then the new ones."""
    newcomers, edges, sides, weights = len(growth.kinds), growth.edges, None, None
    if graph.sides is not None:
        sides = np.concatenate([graph.sides, growth.kinds.astype(graph.sides.dtype)])
        edges = side_first(edges, sides)
    if growth.weights is not None:
        weights = np.concatenate([own_weights, growth.weights])
    return Graph(
        np.concatenate([graph.edges, edges]),
        graph.n_nodes + newcomers,
        labels=with_newcomers(graph.labels, newcomers),
        directed=graph.directed,
        loops=graph.loops,
        sides=sides,
        weights=weights,
    )


def grow(
    posterior: Posterior, scale: Scale, seed: int, *, weights: bool, threads: int | None
) -> Graph:
    """See `Fit.grow`."""
    graph, gains = posterior.graph, _gains(posterior, scale)
    per_link = _BYTES_PER_LINK * (2 if graph.directed else 1)  # A link can give two arcs.
    per_link += _BYTES_FOR_WEIGHTS if weights else 0

    def admit(links: float) -> None:
        if not math.isfinite(links):
            raise TooLargeError(f"the grown graph is too large for any memory; {_ADVICE}")
        size = per_link * links + graph.edges.nbytes
        memory.require(size, f"growing the graph by {links:.3g} links or more", _ADVICE)

    memory.require(node_bytes(graph), "drawing the nodes' weights", "fit a p-sample of the graph")
    with workers(threads) as pool:
        drawn = JointDraws(posterior).draw(seed)
        grower = _grower(posterior, drawn, gains, seed)
        table = grower.table(seed, graph.loops, admit, pool)
        if HITS_PER_END * table.ends.max() > MAX_BLOCK_ENDS:
            raise TooLargeError(f"the grown graph has too large a hub; {_ADVICE}")
        grown = _joined(graph, grower.growth(table, pool, weights=weights), drawn.weights)
    scales = side_scales(scale)
    grown.info = record(posterior, "grow", seed, scale=scales if len(gains) == 2 else scales[0])
    return grown
