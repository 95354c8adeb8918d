"""The network beside its twins, figure by figure, and whether each gap matters."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array
from caronfox.fits.display import words
from caronfox.graph import Graph
from caronfox.prediction.predictive import Prediction
from caronfox.report.evidence import largest_degrees
from caronfox.structure.statistics import Structure


class Gap(NamedTuple):
    """One figure as text. `fault` completes "the twins have…", and is empty if the gap is small."""

    name: str
    meaning: str
    seen: str
    model: str
    range: str
    fault: str
    consequence: str


class _Figure(NamedTuple):
    """A gap matters if it is outside the twins' range, and over both `difference` and `ratio`."""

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
_SIZES = (
    _Figure("Nodes", "", "count", "too few nodes", "too many nodes", ratio=1.1),
    _Figure("Edges", "", "count", "too few edges", "too many edges", ratio=1.1),
    _Figure("Highest degree", "", "count", "too small a top hub", "too large a top hub", ratio=1.5),
)
_STRUCTURE = (
    _Figure(
        "Clustering, overall",
        "Of all pairs with a neighbour in common, the share that are linked (transitivity).",
        "share",
        "too few triangles",
        "too many triangles",
        _TRIANGLES,
        difference=0.005,
        ratio=1.5,
    ),
    _Figure(
        "Clustering, per node",
        "The same among one node's neighbours, averaged over the nodes with two or more.",
        "share",
        "too few triangles",
        "too many triangles",
        _TRIANGLES,
        difference=0.005,
        ratio=1.5,
    ),
    _Figure(
        "Assortativity",
        "From −1, where hubs link to small nodes, to 1, where like links to like.",
        "correlation",
        "too few links between nodes of like degree",
        "too many links between nodes of like degree",
        "This matters for how fast things spread, and for what happens when hubs fail.",
        difference=0.1,
    ),
    _Figure(
        "Largest component",
        "The share of the nodes that are in the largest connected piece.",
        "share",
        "too small a connected core",
        "too large a connected core",
        "This matters for who can reach whom, and for the lengths of paths.",
        difference=0.05,
    ),
)


def _text(value: float, unit: str) -> str:
    if math.isnan(value) or unit == "share":
        return words.percent(value)
    return words.number(round(value, 2 if unit == "correlation" else 0) + 0.0)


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
    """Nodes, edges and the highest degree."""
    seen = graph.n_nodes, graph.n_edges, int(graph.degrees.max())
    drawn = prediction.nodes, prediction.edges, largest_degrees(prediction)
    return list(map(_gap, _SIZES, seen, drawn))


def structure_gaps(seen: Structure, twins: Sequence[Structure]) -> list[Gap]:
    """Clustering, assortativity and the largest component."""
    found = list(map(_gap, _STRUCTURE, seen, np.array(twins, float).reshape(-1, len(seen)).T))
    if len(faults(found[:2])) == 2:  # Too many by one kind of clustering, and too few by the other.
        found[:2] = [gap._replace(fault="triangles in the wrong places") for gap in found[:2]]
    return found


def faults(gaps: Sequence[Gap]) -> list[str]:
    """The distinct faults, in order."""
    return list(dict.fromkeys(gap.fault for gap in gaps if gap.fault))
