"""Drawing on Matplotlib axes, from figures that have been worked out already."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from caronfox._core.types import Array, Floats, Ints
from caronfox.fits.display import words
from caronfox.prediction.predictive import Prediction
from caronfox.report.evidence import TopNode
from caronfox.structure.statistics import ByDegree

SEEN, MODEL = "#d1492e", "#1f6fb2"
_CHAINS = (MODEL, "#e69f00", "#009e73", "#cc79a7")
_AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
_MOST_TRACE_POINTS = 600
_STEPS = [1, 2, 5, 10]


def _share(value: float) -> str:
    return f"1 in {words.compact(round(1 / value))}" if 0 < value < 9e-4 else words.percent(value)


def _log_ticks(axis: Axis, text: Callable[[float], str]) -> None:
    low, high = axis.get_view_interval()
    if high < 10 * low:
        axis.set_major_locator(MaxNLocator(6, steps=_STEPS))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 150 * low else (1,), numticks=8))
    axis.set_major_formatter(FuncFormatter(lambda value, _: text(value)))
    axis.set_minor_formatter(NullFormatter())


def _finish(ax: Axes, x: str, y: str) -> Axes:
    ax.set_xlabel(x, **_AS_TYPED)
    ax.set_ylabel(y, **_AS_TYPED)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.92")
    ax.set_axisbelow(True)
    return ax


def _log_axes(ax: Axes, x: str, y: str, *, shares: bool, legend: str) -> Axes:
    """Label axes that are both logarithmic, once their limits are settled."""
    _log_ticks(ax.xaxis, words.compact)
    _log_ticks(ax.yaxis, _share if shares else words.compact)
    ax.legend(frameon=False, loc=legend, fontsize="small")  # type: ignore[call-overload]
    return _finish(ax, x, y)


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


def _beside(ax: Axes, x: Array, rows: Floats, name: str, **style: Any) -> None:
    """The first row as observed, over the mean and the 95% range of the others."""
    seen, drawn = rows[0], rows[1:]
    ax.set(xscale="log", yscale="log")
    ax.plot(x[seen > 0], seen[seen > 0], color=SEEN, label=name, zorder=3, **style)
    floor, right = seen[seen > 0].min() / 4, x[seen > 0].max()
    if len(drawn):
        low, high = np.quantile(drawn, [0.025, 0.975], axis=0)
        floor = min(floor, high[high > 0].min() / 2)
        right = max(right, x[high > 0].max())
        low, high, mean = (np.maximum(y, floor / 10) for y in (low, high, drawn.mean(axis=0)))
        ax.plot(x, mean, color=MODEL, label="model, on average")
        ax.fill_between(x, low, high, color=MODEL, alpha=0.2, lw=0, label="model, 95% range")
    ax.set(xlim=(0.85, max(10, 1.3 * right)), ylim=(floor, 1.5))


def degrees(ax: Axes, seen: Ints, prediction: Prediction | None, name: str) -> Axes:
    """The share of nodes of each degree, in bins that widen by √2."""
    limits = _limits(seen, prediction, 2)
    rows = -np.diff(_shares_from(limits, seen, prediction)) / np.diff(limits)
    _beside(ax, np.sqrt(limits[:-1] * (limits[1:] - 1.0)), rows, name, marker="o", ms=4, ls="")
    y = "share of nodes with that degree"
    return _log_axes(ax, "degree (number of neighbours)", y, shares=True, legend="lower left")


def survival(ax: Axes, seen: Ints, prediction: Prediction | None, name: str) -> Axes:
    """The share of nodes of each degree or more."""
    limits = np.union1d(_limits(seen, prediction, 16), [seen.max()])
    _beside(ax, limits, _shares_from(limits, seen, prediction), name, marker=".", ms=3, lw=1.5)
    y = "share with that degree or more"
    return _log_axes(ax, "degree (number of neighbours)", y, shares=True, legend="lower left")


def _by_degree(ax: Axes, seen: ByDegree, twins: Sequence[ByDegree], name: str) -> None:
    """One field of the network's over the twins' mean and 95% range, where most twins have it."""
    ax.set_xscale("log")
    ax.plot(seen.degree, getattr(seen, name), "o", color=SEEN, ms=4, zorder=3, label="observed")
    if twins:
        drawn = np.array([(twin.degree, getattr(twin, name)) for twin in twins])
        drawn = drawn[..., np.isfinite(drawn[:, 1]).mean(axis=0) >= 0.5]
        if drawn.size:
            x, mean = np.nanmean(drawn, axis=0)
            low, high = np.nanquantile(drawn[:, 1], [0.025, 0.975], axis=0)
            ax.plot(x, mean, color=MODEL, label="twins, on average")
            ax.fill_between(x, low, high, color=MODEL, alpha=0.2, lw=0, label="twins, 95% range")
    ax.set_xlim(0.85, max(10, 1.3 * ax.dataLim.x1))
    _log_ticks(ax.xaxis, words.compact)
    ax.legend(frameon=False, fontsize="small")


def clustering(ax: Axes, seen: ByDegree, twins: Sequence[ByDegree]) -> Axes:
    """The mean clustering of the nodes of each degree."""
    _by_degree(ax, seen, twins, "clustering")
    ax.set_ylim(0, max(0.01, ax.get_ylim()[1]))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.3g}%"))
    return _finish(ax, "degree (number of neighbours)", "pairs of neighbours that are linked")


def neighbour_degrees(ax: Axes, seen: ByDegree, twins: Sequence[ByDegree]) -> Axes:
    """The mean degree of the neighbours of the nodes of each degree."""
    ax.set_yscale("log")
    _by_degree(ax, seen, twins, "neighbours")
    _log_ticks(ax.yaxis, words.compact)
    return _finish(ax, "degree (number of neighbours)", "mean degree of the neighbours")


def growth(ax: Axes, seen: Floats, expected: Floats) -> Axes:
    """Mean degree against nodes, from (nodes, edges) along the last axis of each array."""
    ax.set(xscale="log", yscale="log")
    nodes, mean_degree = seen[:, 0], 2 * seen[:, 1] / seen[:, 0]
    ax.plot(nodes[-1], mean_degree[-1], "o", color=SEEN, ms=7, zorder=4, label="observed")
    ax.plot(nodes, mean_degree, "--", color=SEEN, zorder=3, label="its random samples")
    for position, (nodes, edges) in enumerate(expected.transpose(0, 2, 1)):
        name = None if position else "model, a line for each draw"
        alpha = 0.25 if position else 0.8
        ax.plot(nodes, 2 * edges / nodes, color=MODEL, lw=1, alpha=alpha, label=name)
    return _log_axes(ax, "nodes", "mean degree", shares=False, legend="upper left")


def trace(ax: Axes, draws: Floats, name: str) -> Axes:
    """Each chain's draws in order, on a log scale if they span a wide range."""
    shown = np.arange(0, draws.shape[1], math.ceil(draws.shape[1] / _MOST_TRACE_POINTS))
    marker = "." if len(shown) < 30 else ""
    for chain, row in enumerate(draws):
        colour = _CHAINS[chain % len(_CHAINS)]
        ax.plot(shown + 1, row[shown], color=colour, lw=0.6, alpha=0.8, marker=marker)
    if 0 < draws.min() < draws.max() / 30:
        ax.set_yscale("log")
        _log_ticks(ax.yaxis, words.compact)
    else:
        ax.ticklabel_format(axis="y", useOffset=False, useMathText=False)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=_STEPS, integer=True, min_n_ticks=1))
    return _finish(ax, "draw", name)


def top_nodes(ax: Axes, nodes: Sequence[TopNode]) -> Axes:
    """A dot and an interval for each node, the first at the top."""
    rows = np.arange(len(nodes))
    ax.hlines(rows, [n.low for n in nodes], [n.high for n in nodes], color=MODEL, alpha=0.6, lw=2)
    ax.plot([node.mean for node in nodes], rows, "o", color=MODEL, ms=4)
    ax.set_yticks(rows, [words.label(node.label, 22) for node in nodes], **_AS_TYPED)
    ax.set_ylim(len(nodes) - 0.4, -0.6)
    ax.set_xlim(left=0)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=_STEPS))
    return _finish(ax, "weight, with its 95% interval", "")
