"""Ticks, labels and legends. All the ticks of an axis are written in one way."""

import math
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from caronfox.fits.display import words

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Keywords that keep Matplotlib from reading a user's text as mathematics."""

_ROUND_STEPS = [1, 2, 5, 10]
_LINEAR_INTERVALS = 5  # The most between the ticks of a linear axis,
_NARROW_INTERVALS = 6  # and of a logarithmic one that spans less than a factor of ten.
_LOG_TICKS = 8  # The most on a wider one,
_SUBDIVIDED_SPAN = 150  # which has ticks at 2 and 5 too, if it spans less than this factor.
_LEAST_PERCENT = 1e-6  # An axis that goes lower would have too many zeros in percent.
_GRID_GREY = "0.92"


def _tick_text(value: float, axis: Axis, shares: bool) -> str:
    """The form depends on the axis's range when it is drawn, and not on the value."""
    low, high = sorted(axis.get_view_interval())
    if value <= 0:  # A locator may offer such a tick, outside the range.
        return ""
    if shares and low >= _LEAST_PERCENT:
        return words.percent(value)
    if not shares and low >= words.PLAIN_FROM and high < words.PLAIN_BELOW:
        return words.compact(value)
    return words.with_power(math.log(value))


def log_ticks(axis: Axis, *, shares: bool = False) -> None:
    """Tick a logarithmic axis of numbers or of `shares`, once its limits are settled."""
    low, high = axis.get_view_interval()
    if high < 10 * low:
        axis.set_major_locator(MaxNLocator(_NARROW_INTERVALS, steps=_ROUND_STEPS))
    else:
        multiples = (1, 2, 5) if high < _SUBDIVIDED_SPAN * low else (1,)
        axis.set_major_locator(LogLocator(subs=multiples, numticks=_LOG_TICKS))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick_text(value, axis, shares)))
    axis.set_minor_formatter(NullFormatter())


def linear_ticks(axis: Axis, *, whole: bool = False) -> None:
    """Tick a linear axis at a few round numbers."""
    least = 1 if whole else 2  # One draw leaves room for only one whole number.
    axis.set_major_locator(
        MaxNLocator(_LINEAR_INTERVALS, steps=_ROUND_STEPS, integer=whole, min_n_ticks=least)
    )


def percent_ticks(axis: Axis) -> None:
    """Write the ticks of a linear axis of shares."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.3g}%"))


def legend(ax: Axes, place: Literal["best", "lower left", "upper left"] = "best") -> None:
    """Name what has a label. What was drawn twice, beside two models, is named once."""
    distinct = {}
    for handle, name in zip(*ax.get_legend_handles_labels(), strict=True):
        colour = str(handle.get_color()) if hasattr(handle, "get_color") else None
        distinct[name, colour] = handle
    if distinct:
        ax.legend(handles=list(distinct.values()), frameon=False, loc=place, fontsize="small")


def finish(ax: Axes, x: str, y: str) -> Axes:
    """Name the axes, and give them the look that all the plots share."""
    ax.set_xlabel(x, **AS_TYPED)
    ax.set_ylabel(y, **AS_TYPED)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=_GRID_GREY)
    ax.set_axisbelow(True)
    return ax
