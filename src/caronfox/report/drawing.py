"""Drawing on Matplotlib axes, from figures that have been worked out already.

A `style` holds Matplotlib's keywords, by their full names, for the lines that show the model.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from caronfox._core.types import Array, Floats, Ints
from caronfox.fits.display import words
from caronfox.prediction.null_test import NullTest
from caronfox.prediction.predictive import Prediction
from caronfox.report import axes
from caronfox.report.evidence import TopNode
from caronfox.structure.statistics import ByDegree

Style = dict[str, Any]

SEEN, MODEL = "#d1492e", "#1f6fb2"
_PALETTE = (MODEL, "#e69f00", "#009e73", "#cc79a7")  # For chains, and for models on one axis.
_OVER_MODEL = 3  # The z-order of what was observed. Matplotlib's lines have 2.
_DOTS: Style = {"marker": "o", "markersize": 4, "linestyle": ""}
_CURVE: Style = {"marker": ".", "markersize": 3, "linewidth": 1.5}
_BAND = 0.025, 0.975
_DEGREE = "degree (number of neighbours)"

_BINS_AN_OCTAVE = 2  # Of the degree distribution,
_POINTS_AN_OCTAVE = 16  # and of its survival curve.
_LEFT, _TOP = 0.85, 1.5  # Just beyond a degree of 1, and a share of 1.
_LEAST_RIGHT = 10  # An axis of degrees reaches this far,
_ROOM_RIGHT = 1.3  # or this factor beyond the highest.
_ROOM_UNDER_SEEN, _ROOM_UNDER_BAND = 4, 2  # The factors down from the least shares to the floor.
_OUT_OF_SIGHT = 0.1  # A share of 0 has no place on a log axis, and is put at this times the floor.
_LEAST_CLUSTERING = 0.01  # An axis of clustering reaches at least this high.

_MOST_TRACE_POINTS = 600
_FEW_TRACE_POINTS = 30  # Fewer than this are marked with dots.
_LOG_TRACE_SPAN = 30  # Draws that span this factor get a log axis.
_LABEL_LENGTH = 22
_ROOM_OVER_BARS = 1.25  # For the legend.
_ROUNDING = 1e-12  # Values that differ by less than this share get one bar.


def _next_colour(ax: Axes) -> str:
    """The first colour that no line on these axes has, so that each model gets its own."""
    taken = [line.get_color() for line in ax.lines if isinstance(line.get_color(), str)]
    return next((colour for colour in _PALETTE if colour not in taken), MODEL)


def _mean_and_band(ax: Axes, x: Array, mean: Floats, band: Floats, name: str, style: Style) -> None:
    """A line, and its 95% range in the same colour. A `label` in `style` replaces `name`."""
    defaults: Style = {"color": _next_colour(ax), "label": f"{name}, on average"}
    (line,) = ax.plot(x, mean, **defaults | style)
    name = style.get("label", name)
    label = f"{name}, 95% range" if name else None
    low, high = band
    ax.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0, label=label)


def _limits(degrees: Ints, prediction: Prediction | None, per_octave: int) -> Ints:
    """Whole numbers from 1 to beyond the highest degree, about evenly spaced in logs."""
    top = max(degrees.max(), 0 if prediction is None else prediction.degrees.max(initial=0))
    steps = np.arange(math.ceil(per_octave * math.log2(top + 1)) + 1)
    return np.unique(np.rint(2 ** (steps / per_octave)).astype(np.int64))


def _shares_from(limits: Ints, degrees: Ints, prediction: Prediction | None) -> Floats:
    """The share of nodes with each degree or more: a row for `degrees`, and one for each graph."""
    below = np.append(0, np.bincount(degrees, minlength=limits[-1]).cumsum())
    counts = (len(degrees) - below[limits])[None]
    if prediction is not None:
        counts = np.vstack([counts, prediction.at_least(limits)[prediction.nodes > 0]])
    return np.asarray(counts / counts[:, :1])


def _shares_by_degree(ax: Axes, x: Array, rows: Floats, seen_style: Style, style: Style) -> None:
    """The first row as observed, over the mean and the 95% range of the others."""
    seen, drawn = rows[0], rows[1:]
    present = seen > 0
    floor = seen[present].min() / _ROOM_UNDER_SEEN
    right = max(_LEAST_RIGHT, _ROOM_RIGHT * x[present].max())
    if ax.has_data() and ax.get_yscale() == "log":  # Keep an earlier plot in view.
        floor, right = min(floor, ax.get_ylim()[0]), max(right, ax.get_xlim()[1])
    ax.set(xscale="log", yscale="log")
    ax.plot(x[present], seen[present], color=SEEN, zorder=_OVER_MODEL, **seen_style)
    if len(drawn):
        band = np.quantile(drawn, _BAND, axis=0)
        _, high = band
        floor = min(floor, high[high > 0].min() / _ROOM_UNDER_BAND)
        right = max(right, _ROOM_RIGHT * x[high > 0].max())
        least = _OUT_OF_SIGHT * floor
        mean = drawn.mean(axis=0)
        _mean_and_band(ax, x, np.maximum(mean, least), np.maximum(band, least), "model", style)
    ax.set(xlim=(_LEFT, right), ylim=(floor, _TOP))
    axes.log_ticks(ax.xaxis)
    axes.log_ticks(ax.yaxis, shares=True)
    axes.legend(ax, "lower left")


def degrees(ax: Axes, seen: Ints, prediction: Prediction | None, name: str, **style: Any) -> Axes:
    """The share of nodes of each degree, in bins that widen by √2."""
    limits = _limits(seen, prediction, _BINS_AN_OCTAVE)
    shares = -np.diff(_shares_from(limits, seen, prediction)) / np.diff(limits)
    firsts, lasts = limits[:-1], limits[1:] - 1.0
    _shares_by_degree(ax, np.sqrt(firsts * lasts), shares, _DOTS | {"label": name}, style)
    return axes.finish(ax, _DEGREE, "share of nodes with that degree")


def survival(ax: Axes, seen: Ints, prediction: Prediction | None, name: str, **style: Any) -> Axes:
    """The share of nodes of each degree or more."""
    limits = np.union1d(_limits(seen, prediction, _POINTS_AN_OCTAVE), [seen.max()])
    shares = _shares_from(limits, seen, prediction)
    _shares_by_degree(ax, limits, shares, _CURVE | {"label": name}, style)
    return axes.finish(ax, _DEGREE, "share with that degree or more")


def _by_degree(ax: Axes, seen: ByDegree, draws: Sequence[ByDegree], field: str) -> None:
    """One field of the network's over the draws' mean and 95% range, where most draws have it."""
    ax.set_xscale("log")
    observed = getattr(seen, field)
    ax.plot(seen.degree, observed, color=SEEN, zorder=_OVER_MODEL, label="observed", **_DOTS)
    if draws:
        places = np.array([draw.degree for draw in draws])
        values = np.array([getattr(draw, field) for draw in draws])
        common = np.isfinite(values).mean(axis=0) >= 0.5
        if common.any():
            x, mean = np.nanmean(places[:, common], axis=0), np.nanmean(values[:, common], axis=0)
            band = np.nanquantile(values[:, common], _BAND, axis=0)
            _mean_and_band(ax, x, mean, band, "draws", {})
    ax.set_xlim(_LEFT, max(_LEAST_RIGHT, _ROOM_RIGHT * ax.dataLim.x1))
    axes.log_ticks(ax.xaxis)
    axes.legend(ax)


def clustering(ax: Axes, seen: ByDegree, draws: Sequence[ByDegree]) -> Axes:
    """The mean clustering of the nodes of each degree."""
    _by_degree(ax, seen, draws, "clustering")
    _, top = ax.get_ylim()
    ax.set_ylim(0, max(_LEAST_CLUSTERING, top))
    axes.percent_ticks(ax.yaxis)
    return axes.finish(ax, _DEGREE, "pairs of neighbours that are linked")


def neighbour_degrees(ax: Axes, seen: ByDegree, draws: Sequence[ByDegree]) -> Axes:
    """The mean degree of the neighbours of the nodes of each degree."""
    ax.set_yscale("log")
    _by_degree(ax, seen, draws, "neighbours")
    axes.log_ticks(ax.yaxis)
    return axes.finish(ax, _DEGREE, "mean degree of the neighbours")


def _growth_curve(sizes: Floats) -> tuple[Floats, Floats]:
    nodes, edges = sizes.T
    return nodes, 2 * edges / nodes


def growth(ax: Axes, seen: Floats, expected: Floats, **style: Any) -> Axes:
    """Mean degree against nodes, from (nodes, edges) along the last axis of each array."""
    ax.set(xscale="log", yscale="log")
    whole, samples = _growth_curve(seen[-1:]), _growth_curve(seen)
    ax.plot(*whole, "o", color=SEEN, markersize=7, zorder=_OVER_MODEL + 1, label="observed")
    ax.plot(*samples, "--", color=SEEN, zorder=_OVER_MODEL, label="its random samples")
    style = {"color": _next_colour(ax), "linewidth": 1} | style
    # The first line is darker, since it stands in the legend for all.
    first: Style = {"alpha": 0.8, "label": "model, a line for each draw"} | style
    later: Style = {"alpha": 0.25} | style | {"label": None}
    for draw, sizes in enumerate(expected):
        ax.plot(*_growth_curve(sizes), **(first if draw == 0 else later))
    axes.log_ticks(ax.xaxis)
    axes.log_ticks(ax.yaxis)
    axes.legend(ax, "upper left")
    return axes.finish(ax, "nodes", "mean degree")


def trace(ax: Axes, draws: Floats, name: str, **style: Any) -> Axes:
    """Each chain's draws in order, on a log scale if they span a wide range."""
    length = draws.shape[1]
    shown = np.arange(0, length, math.ceil(length / _MOST_TRACE_POINTS))
    marker = "." if len(shown) < _FEW_TRACE_POINTS else ""
    style = {"linewidth": 0.6, "alpha": 0.8, "marker": marker} | style
    for chain, row in enumerate(draws):
        own: Style = {"color": _PALETTE[chain % len(_PALETTE)]} | style
        ax.plot(shown + 1, row[shown], **(own if chain == 0 else own | {"label": None}))
    low, high = ax.dataLim.intervaly
    if 0 < low < high / _LOG_TRACE_SPAN:
        ax.set_yscale("log")
        axes.log_ticks(ax.yaxis)
    else:
        ax.set_yscale("linear")
        ax.ticklabel_format(axis="y", useOffset=False, useMathText=False)
    axes.linear_ticks(ax.xaxis, whole=True)
    axes.legend(ax)
    return axes.finish(ax, "draw", name)


def _rows(ax: Axes, nodes: Sequence[TopNode]) -> Ints:
    """Label a row for each node, the first at the top. A node that has a row already keeps it."""
    names = [tick.get_text() for tick in ax.get_yticklabels()] if ax.yaxis_inverted() else []
    unused = dict(enumerate(names))
    rows = []
    for node in nodes:
        name = words.label(node.label, _LABEL_LENGTH)
        row = next((row for row, own in unused.items() if own == name), len(names))
        if unused.pop(row, None) is None:
            names.append(name)
        rows.append(row)
    ax.set_yticks(range(len(names)), names, **axes.AS_TYPED)
    margin = 0.6  # In rows.
    ax.set_ylim(len(names) - 1 + margin, -margin)
    return np.array(rows)


def top_nodes(ax: Axes, nodes: Sequence[TopNode], **style: Any) -> Axes:
    """A dot and an interval for each node."""
    rows = _rows(ax, nodes)
    style = _DOTS | {"color": _next_colour(ax)} | style
    lows, highs = [node.low for node in nodes], [node.high for node in nodes]
    ax.hlines(rows, lows, highs, color=style["color"], alpha=0.6, linewidth=2)
    ax.plot([node.mean for node in nodes], rows, **style)
    ax.autoscale(axis="x")
    ax.set_xlim(left=0)
    axes.linear_ticks(ax.xaxis)
    axes.legend(ax)
    return axes.finish(ax, "weight, with its 95% interval", "")


def _bins(values: Floats) -> Floats:
    """About √n bins. For counts, each holds as many whole numbers as the next."""
    count = math.ceil(math.sqrt(len(values)))
    if (values % 1).any():
        if np.ptp(values) <= _ROUNDING * np.abs(values).max():
            return np.asarray(values[0] + np.array([-1, 1]) * abs(values[0]) / 2)
        return np.histogram_bin_edges(values, count)
    width = math.ceil((np.ptp(values) + 1) / count)
    return np.asarray(values.min() - 1 / 2 + width * np.arange(np.ptp(values) // width + 2))


def null(ax: Axes, test: NullTest, **style: Any) -> Axes:
    """A histogram of a test's draws, with a line at the observed value."""
    counts, bins = np.histogram(test.draws, _bins(test.draws))
    name = f"{len(test.draws)} redrawn graphs, p = {test.p_value:.2g}"
    x, y = np.repeat(bins, 2), np.pad(np.repeat(counts, 2), 1)
    style = {"color": _next_colour(ax), "label": name} | style
    (line,) = ax.plot(x, y, **style)
    ax.fill_between(x, y, color=line.get_color(), alpha=0.2, linewidth=0)
    ax.axvline(test.observed, color=SEEN, zorder=_OVER_MODEL, label="observed")
    ax.set_ylim(0, _ROOM_OVER_BARS * ax.dataLim.y1)
    axes.linear_ticks(ax.xaxis)
    ax.xaxis.set_major_formatter("{x:,.10g}")
    axes.linear_ticks(ax.yaxis, whole=True)
    axes.legend(ax)
    return axes.finish(ax, test.name, "graphs")
