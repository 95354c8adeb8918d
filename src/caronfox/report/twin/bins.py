"""Bins for numbers and times. Their edges are round, so that none gives a real value away."""

import math
from itertools import pairwise

import numpy as np
import pyarrow as pa
from matplotlib.ticker import MaxNLocator

from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.columns.column import CROWD, Column

_TAIL = 0.01  # This share of the values at each end, and at least a crowd, sets no edge.
_SKEWED = 8  # Bins widen if the values reach this many times their median.
_ROUND = 1, 2, 5
_PERIODS = "m", "10m", "h", "6h", "D", "W", "M", "3M", "Y", "5Y", "10Y", "50Y", "1000Y"  # NumPy's.
_TO_MONDAY = np.timedelta64(4, "D")  # NumPy's weeks begin on a Thursday.


def _bulk(values: Floats) -> Floats:
    """The least, the middle and the greatest of the values that are in neither tail."""
    tail = min(max(_TAIL, CROWD / len(values)), 0.5)
    return np.asarray(np.quantile(values, [tail, 0.5, 1 - tail], method="nearest"))


def even_edges(values: Floats, most: int) -> Floats:
    """Up to about `most` round numbers, evenly spaced over the bulk of the values."""
    low, _, high = _bulk(values)
    if low == high:
        return np.empty(0)
    locator = MaxNLocator(most, steps=[*_ROUND, 10], integer=not (values % 1).any())
    return np.array([float(f"{edge:.12g}") for edge in locator.tick_values(low, high)])


def round_edges(values: Floats, most: int) -> Floats:
    """The same or, for values with a long tail, such as 1, 2, 5, 10 and 20."""
    low, middle, high = _bulk(values)
    if middle <= 0 or high < _SKEWED * max(middle, -low):
        return even_edges(values, most)
    least = low if low > 0 else _bulk(values[values > 0])[0]
    powers = range(math.floor(math.log10(least)), math.floor(math.log10(high)) + 1)
    edges = np.array([float(f"{lead}e{power}") for power in powers for lead in _ROUND])
    if len(edges) > most + len(_ROUND):
        edges = edges[:: len(_ROUND) * math.ceil(len(powers) / most)]
    return edges.compress((least < edges) & (edges <= high))


def calendar_edges(seconds: Floats, most: int) -> Array:
    """The starts of up to `most` hours, weeks or the like, each longer than the times' own unit."""
    low, _, high = _bulk(seconds).astype("M8[s]")
    some = seconds[:: len(seconds) // 1000 + 1].astype("M8[s]")
    for period in _PERIODS:
        first, last = (own.astype(f"M8[{period}]") for own in (low, high))
        if (last - first).astype(int) < most and (some.astype(first.dtype) != some).any():
            break
    edges = np.arange(first, last + 2)
    return np.append(edges[0] - 1, edges) + _TO_MONDAY if period == "W" else edges


def as_seconds(edges: Array) -> Floats:
    """Edges as numbers, which for times count from 1970."""
    return (edges.astype("M8[s]") if edges.dtype.kind == "M" else edges).astype(float)


def crowded(edges: Array, values: Floats, holders: Ints) -> Array:
    """The edges that are left when bins are joined until a crowd of nodes has values in each."""
    while len(edges):
        place = np.searchsorted(as_seconds(edges), values, side="right")
        binned = Column("", pa.array(~place), holders)  # 0 and 1 would pass as no and yes.
        thin = np.setdiff1d(np.arange(len(edges) + 1), ~np.asarray(binned.distinct)[binned.common])
        if not len(thin):
            break
        edges = np.delete(edges, np.minimum(thin, len(edges) - 1))
    return edges


def shares(edges: Array, values: Floats) -> Floats:
    """The share of the values before the first edge, and from each edge on to the next."""
    place = np.searchsorted(as_seconds(edges), values, side="right")
    return np.bincount(place, minlength=len(edges) + 1) / max(len(values), 1)


def names(edges: Array, whole: bool) -> list[str]:
    """Those of the bins of `shares`. Bins of `whole` numbers are named by those that they hold."""
    if edges.dtype.kind == "M":
        starts = [f"{own}:00" if own.dtype in ("M8[h]", "M8[6h]") else str(own) for own in edges]
        starts = [own.replace("T", " ") for own in starts]
        return [f"before {starts[0]}", *(f"from {own}" for own in starts)]

    def said(value: float) -> str:
        return f"{value + 0.0:,.12g}".replace("-", "−")

    ranges = [(said(low), said(high - whole)) for low, high in pairwise(edges)]
    inner = [low if low == high else f"{low} to {high}" for low, high in ranges]
    return [f"under {said(edges[0])}", *inner, f"{said(edges[-1])} or more"]
