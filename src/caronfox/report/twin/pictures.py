"""The plots of the twin's page: its degrees, and its activity through time."""

import numpy as np
from matplotlib.axes import Axes

from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph, degrees_by_kind
from caronfox.report import axes
from caronfox.report.drawing import MODEL, SEEN, Style
from caronfox.report.files import image
from caronfox.report.twin import bins
from caronfox.report.twin.columns import Pair

_HEIGHT, _WIDE = 2.6, 9.6  # In inches.
_PERIODS = 120  # The most in the plot of activity.
_LEAST_ROWS = 50  # The plots of fewer would show single rows.
_ROOM = 1.25  # Around a plot's lines, as a factor.
_HOUR, _DAY, _WEEK = 3600, 86_400, 604_800
_DAYS = "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"
_FIRST_WEEKDAY = 3  # 1970 began on a Thursday.
_LOOKS: dict[str, Style] = {
    "real": {"color": SEEN, "linewidth": 2.5},
    "twin": {"color": MODEL, "linewidth": 1.3},
}
_YEARS = -6.2e10, 2.5e11  # The seconds from 1970 to about the years 1 and 9999, as axes have them.


def _degrees(ax: Axes, degrees: dict[str, Ints], name: str) -> Axes:
    """The share of nodes of each degree or more, at powers of √2, so that no hub's own is shown."""
    for label, own in degrees.items():
        own = np.sort(own[own > 0])
        at = np.unique(np.rint(2 ** np.arange(0, np.log2(own[-1]) + 0.5, 0.5)))
        at = at[at <= own[-1]]
        ax.loglog(at, 1 - np.searchsorted(own, at) / len(own), ".-", label=label, **_LOOKS[label])
    ax.set_xlim(left=1 / _ROOM)
    ax.set_ylim(top=_ROOM)
    axes.log_ticks(ax.xaxis)
    axes.log_ticks(ax.yaxis, shares=True)
    axes.legend(ax, "lower left")
    return axes.finish(ax, name, "share with that or more")


def degrees(real: Graph | None, twin: Graph) -> list[str]:
    """A plot for each side or direction."""
    graphs = {"real": real, "twin": twin}
    found = {label: degrees_by_kind(own) for label, own in graphs.items() if own is not None}
    titles = {"out": "out-degree", "in": "in-degree", "degree": "degree (number of neighbours)"}
    return [
        image(
            _degrees,
            {label: own[name] for label, own in found.items() if name in own},
            titles.get(name, f"degree, on {name}"),
            height=_HEIGHT,
        )
        for name in found["twin"]
    ]


def _steps(ax: Axes, edges: Array, times: list[Floats], name: str) -> Axes:
    """The shares of the real rows and of the twin's. An axis with no name is that of weekdays."""
    for (label, look), own in zip(_LOOKS.items(), times, strict=True):
        ax.stairs(bins.shares(edges, own)[1:-1], edges, baseline=None, label=label, **look)
    ax.set_ylim(0, _ROOM * ax.dataLim.y1 or 1)
    if not name:
        ax.set_xticks(edges[:-1] + 0.5, _DAYS)
    elif edges.dtype.kind != "M":
        ax.xaxis.set_major_formatter("{x:,.12g}")
    axes.percent_ticks(ax.yaxis)
    ax.legend(frameon=False, loc="upper left", fontsize="small", ncols=2)
    return axes.finish(ax, name, "share of the rows")


def activity(clock: Pair) -> dict[str, str]:
    """Plots of the rows by "period", and by "hour" and "weekday" where the times tell those."""
    *times, is_dated = clock.amounts
    times = [own[np.isfinite(own)] for own in times]
    if min(map(len, times)) < _LEAST_ROWS:
        return {}
    real, found = times[0], {}
    is_dated &= _YEARS[0] < float(np.median(real)) < _YEARS[1]
    edges = (bins.calendar_edges if is_dated else bins.even_edges)(real, _PERIODS)
    if len(edges) > 2:
        edges = edges.astype("M8[s]") if is_dated else edges
        found["period"] = image(_steps, edges, times, "time", height=_HEIGHT, width=_WIDE)
    if is_dated and np.ptp(real) > _DAY and (real % _DAY).any():
        hours = [own % _DAY / _HOUR for own in times]
        found["hour"] = image(_steps, np.arange(25.0), hours, "hour of the day", height=_HEIGHT)
    if is_dated and np.ptp(real) > _WEEK:
        days = [(own // _DAY + _FIRST_WEEKDAY) % len(_DAYS) for own in times]
        found["weekday"] = image(_steps, np.arange(len(_DAYS) + 1.0), days, "", height=_HEIGHT)
    return found
