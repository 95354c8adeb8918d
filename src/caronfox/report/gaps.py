"""The network beside its draws, figure by figure, and whether each gap matters."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array
from caronfox.fits.display import words
from caronfox.graph import Graph
from caronfox.prediction.predictive import Prediction, side_by_side, view_names
from caronfox.report.evidence import largest_degrees
from caronfox.structure.statistics import Measured
from caronfox.twins.fidelity.table import Fidelity


class Gap(NamedTuple):
    """One figure as text. `fault` completes "the draws have…", and is empty if the gap is small."""

    name: str
    meaning: str
    seen: str
    model: str
    range: str
    fault: str
    consequence: str


class _Figure(NamedTuple):
    """A gap matters if it is outside the draws' range, and over both `difference` and `ratio`."""

    name: str
    meaning: str
    unit: str
    too_low: str
    too_high: str
    consequence: str = ""
    difference: float = 0.0
    ratio: float | None = None


_TRIANGLES = (
    "This matters for finding communities, recommending links, counting small patterns, and "
    "anything that spreads through close circles."
)
_DIRECTIONS = "This matters for whatever follows the arcs, such as a crawl or PageRank."
_SIZES = (
    _Figure("Nodes", "", "count", "too few nodes", "too many nodes", ratio=1.1),
    _Figure("Edges", "", "count", "too few edges", "too many edges", ratio=1.1),
    _Figure("Highest degree", "", "count", "too small a top hub", "too large a top hub", ratio=1.5),
)
_STRUCTURE = {
    "transitivity": _Figure(
        "Clustering, overall",
        "Of all pairs with a neighbour in common, the share that are linked (transitivity).",
        "share",
        "too few triangles",
        "too many triangles",
        _TRIANGLES,
        difference=0.005,
        ratio=1.5,
    ),
    "clustering": _Figure(
        "Clustering, per node",
        "The same among one node's neighbours, averaged over the nodes with two or more.",
        "share",
        "too few triangles",
        "too many triangles",
        _TRIANGLES,
        difference=0.005,
        ratio=1.5,
    ),
    "assortativity": _Figure(
        "Assortativity",
        "From −1, where hubs link to small nodes, to 1, where like links to like.",
        "decimal",
        "too few links between nodes of like degree",
        "too many links between nodes of like degree",
        "This matters for how fast things spread, and for what happens when hubs fail.",
        difference=0.1,
    ),
    "modularity": _Figure(
        "Modularity",
        "From 0 to 1: how cleanly the network splits into communities. Chance alone gives some.",
        "decimal",
        "too little community structure",
        "too much community structure",
        "This matters for partitioning, for caching, and for how far things spread.",
        difference=0.1,
    ),
    "giant": _Figure(
        "Largest component",
        "The share of the nodes that are in the largest connected piece.",
        "share",
        "too small a largest piece",
        "too large a largest piece",
        "This matters for who can reach whom.",
        difference=0.05,
    ),
    "core": _Figure(
        "Densest core",
        "The greatest k for which some nodes each have k neighbours among themselves.",
        "count",
        "too thin a core",
        "too dense a core",
        "This matters for finding cliques and other dense groups.",
        difference=1,
        ratio=1.5,
    ),
    "distance": _Figure(
        "Mean distance",
        "The number of steps between two nodes of the largest piece, on average.",
        "decimal",
        "too short paths",
        "too long paths",
        "This matters for searches, for routing, and for how fast things spread.",
        ratio=1.2,
    ),
    "reciprocity": _Figure(
        "Reciprocity",
        "The share of the arcs that are returned.",
        "share",
        "too few mutual links",
        "too many mutual links",
        _DIRECTIONS,
        difference=0.05,
    ),
    "strong": _Figure(
        "Largest strong component",
        "The share of the nodes in the largest piece where arcs lead from each node to all others.",
        "share",
        "too small a strong component",
        "too large a strong component",
        _DIRECTIONS,
        difference=0.05,
    ),
}


def _text(value: float, unit: str) -> str:
    if math.isnan(value) or unit == "share":
        return words.percent(value)
    return words.number(round(value, 2 if unit == "decimal" else 0) + 0.0)


def _gap(figure: _Figure, seen: float, drawn: Array) -> Gap:
    drawn = drawn[np.isfinite(drawn)]
    middle = low = high = math.nan
    if len(drawn):
        middle, low, high = np.quantile(drawn, [0.5, 0.025, 0.975]).tolist()
    matters = (seen < low or seen > high) and abs(seen - middle) > figure.difference
    if figure.ratio is not None:
        matters &= max(seen, middle) > figure.ratio * min(seen, middle)
    fault = (figure.too_low if middle < seen else figure.too_high) if matters else ""
    shown, model, first, last = (_text(value, figure.unit) for value in (seen, middle, low, high))
    spread = f"{first} to {last}" if first != last else ""
    return Gap(figure.name, figure.meaning, shown, model, spread, fault, figure.consequence)


def size_gaps(graph: Graph, prediction: Prediction) -> list[Gap]:
    """Nodes, edges and the highest degree. With two modes, each side has its own."""
    if prediction.by_side:
        nodes, edges, hub = _SIZES
        found = [_gap(edges, graph.n_edges, prediction.edges)]
        for side, (degrees, own) in enumerate(side_by_side(graph, prediction)):
            pair = (
                _gap(nodes, len(degrees), own.nodes),
                _gap(hub, degrees.max(), largest_degrees(own)),
            )
            found += [gap._replace(name=f"{gap.name}, side {side}") for gap in pair]
        return found
    if prediction.by_direction:
        nodes, edges, hub = _SIZES
        found = [_gap(nodes, graph.n_nodes, prediction.nodes)]
        found.append(_gap(edges._replace(name="Arcs"), graph.n_edges, prediction.edges))
        views = zip(view_names(prediction), side_by_side(graph, prediction), strict=True)
        return found + [
            _gap(hub._replace(name=f"Highest {view}"), degrees.max(), largest_degrees(own))
            for view, (degrees, own) in views
        ]
    seen = graph.n_nodes, graph.n_edges, int(graph.degrees.max())
    drawn = prediction.nodes, prediction.edges, largest_degrees(prediction)
    return list(map(_gap, _SIZES, seen, drawn))


def structure_gaps(seen: Measured, draws: Sequence[Measured]) -> list[Gap]:
    """One for each measure, with "≈" before the network's if that is an estimate."""
    found = []
    for name, value in seen.values.items():
        drawn = np.array([draw.values.get(name, math.nan) for draw in draws])
        gap = _gap(_STRUCTURE[name], value, drawn)
        found.append(gap._replace(seen=f"≈ {gap.seen}") if name in seen.estimated else gap)
    if len(faults(found[:2])) == 2:  # Too many by one kind of clustering, and too few by the other.
        found[:2] = [gap._replace(fault="triangles in the wrong places") for gap in found[:2]]
    return found


def twin_gaps(fidelity: Fidelity) -> list[Gap]:
    """One for each measure. One that should change with the twin's size is no fault."""
    nodes, edges, hub = _SIZES
    edges = edges._replace(name=f"{fidelity.kind.edge_word.capitalize()}s")
    figures, found = {"nodes": nodes, "edges": edges, "max_degree": hub} | _STRUCTURE, []
    for name, real in fidelity.real.items():
        twin = fidelity.twin[name]
        if fidelity.sampled and math.isnan(twin):
            continue
        if name == "max_degree":  # The exact one would tell of one node.
            real, twin = (float(f"{own:.2g}") for own in (real, twin))
        gap = _gap(figures[name], real, np.array([twin]))
        if name in (*fidelity.estimated, "max_degree"):
            gap = gap._replace(seen=f"≈ {gap.seen}", model=f"≈ {gap.model}")
        if name in fidelity.changes_with_size:
            gap = gap._replace(fault="", range="changes with size")
        found.append(gap)
    return found


def faults(gaps: Sequence[Gap]) -> list[str]:
    """The distinct faults, in order."""
    return list(dict.fromkeys(gap.fault for gap in gaps if gap.fault))
