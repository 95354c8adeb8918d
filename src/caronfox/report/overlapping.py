"""The page's section on overlapping communities, and the plot of a check of links."""

from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from caronfox._core.types import Floats
from caronfox.checks.links import LinkCheck
from caronfox.fits.display.overlapping import chains_in_words
from caronfox.inference.overlapping.memberships import Memberships, memberships, overlap_of
from caronfox.inference.posterior import Posterior
from caronfox.report import axes, drawing

_LISTED = 12  # The most communities in the table and in colour, and the most nodes between them.
_MEMBERS = 3  # The nodes by which a community is known.
_PLOTTED = 400  # The plot has this many bars.
_LEAST_SECOND = 0.1  # A node lies between communities if its second share is an sd above this.
_DOTTED: drawing.Style = {"marker": "o", "markersize": 4}
_REST = "0.85"  # The grey of all the other communities.


class Community(NamedTuple):
    """A row of the table. `size` is its share of the ends, and `nodes` have it as their main."""

    number: int
    colour: str
    size: float
    nodes: int
    members: list[Any]


class Between(NamedTuple):
    """A node, with the (community, mean, sd) of its two largest shares."""

    label: Any
    degree: int
    shares: list[tuple[int, float, float]]


def _colour(community: int) -> str:
    """Ten strong colours, and then their pale forms."""
    tens, place = divmod(community, 10)
    return matplotlib.colors.to_hex(matplotlib.colormaps["tab20"](2 * place + tens))


def _between(posterior: Posterior, found: Memberships) -> list[Between]:
    """The nodes that surely have the most edges in a second community."""
    if found.found < 2:
        return []
    graph, two = posterior.graph, np.argsort(-found.mean[:, : found.found], axis=1)[:, :2]
    mean, sd = (np.take_along_axis(own, two, 1) for own in (found.mean, found.sd))
    surely = (mean - sd).min(axis=1)
    nodes = np.argsort(-surely * graph.degrees * (surely > _LEAST_SECOND), kind="stable")[:_LISTED]
    return [
        Between(graph.labels[i], graph.degrees[i], list(zip(two[i], mean[i], sd[i], strict=True)))
        for i in nodes[surely[nodes] > _LEAST_SECOND]
    ]


def shares(ax: Axes, found: Memberships, weights: Floats) -> Axes:
    """Nodes as bars that their shares divide, by main community. They are picked by weight."""
    order = np.lexsort([-found.mean.max(axis=1), found.main])
    levels = (np.arange(_PLOTTED) + 0.5) / _PLOTTED
    nodes = order[np.searchsorted(weights[order].cumsum() / weights.sum(), levels)]
    coloured = found.mean[nodes, : min(found.found, _LISTED)].T
    colours = [*map(_colour, range(len(coloured))), _REST]
    ax.stackplot(levels, *coloured, 1 - coloured.sum(axis=0), colors=colours, step="mid", lw=0)
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[])
    axes.percent_ticks(ax.yaxis)
    return axes.finish(ax, "nodes, each as wide as its weight", "share in each community")


def section(posterior: Posterior, image: Any) -> dict[str, Any] | None:
    """What overlapping.html shows, if the fit has communities. `image` turns a plot into one."""
    if not posterior.overlap:
        return None
    overlap, found, labels = overlap_of(posterior), memberships(posterior), posterior.graph.labels
    counts = np.bincount(found.main, minlength=found.found)
    rows = []
    for k in range(min(found.found, _LISTED)):
        # The square prefers a node that belongs here to a hub that is everywhere.
        members = np.argsort(-overlap.mean * found.mean[:, k] ** 2, kind="stable")[:_MEMBERS]
        rows.append(Community(k, _colour(k), found.sizes[k], counts[k], list(labels[members])))
    return {
        "found": found.found,
        "communities": rows,
        "between": _between(posterior, found),
        "image": image(shares, found, overlap.mean),
        "chains": chains_in_words(overlap),
    }


def calibration(ax: Axes, check: LinkCheck, **style: Any) -> Axes:
    """How often hidden pairs are edges, against their chances, with two Poisson sds."""
    looks: dict[str, drawing.Style] = {
        "communities": {"color": drawing.MODEL, "label": "with communities"} | style,
        "weights": {"color": "0.6", "label": "without", "zorder": 1},
    }
    for name, (predicted, observed, edges) in check.calibration.items():
        errors = 2 * observed / np.sqrt(np.maximum(edges, 1))
        (line,) = ax.plot(predicted, observed, **_DOTTED | looks[name])
        ax.errorbar(predicted, observed, errors, fmt="none", color=line.get_color())
    least = min(own.predicted.min(initial=0.1) for own in check.calibration.values()) / 2
    ax.plot([least, 1], [least, 1], color=drawing.SEEN, linewidth=1, label="calibrated")
    ax.set(xscale="log", yscale="log", xlim=(least, 1), ylim=(least, 1))
    for axis in ax.xaxis, ax.yaxis:
        axes.log_ticks(axis, shares=True)
    axes.legend(ax, "upper left")
    return axes.finish(ax, "predicted chance of an edge", "share of hidden pairs that are edges")
