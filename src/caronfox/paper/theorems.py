"""Theorems 1 and 2, as exact expectations at sizes that no simulation reaches.

Let M = η c ψ′(β) be the mean mass. A light node of weight w has Poisson(2Mw) neighbours, so

    N ~ Ψ(2M) ~ C η² / log η,    with C = 2 c² ψ′(β),
    N_j ~ (2M)^j κ(j, 2M) / j! ~ C η² / (j (j−1) log² η),    for j ≥ 2.

The expected edges are exactly e η², with e their number at η = 1. As log N ~ 2 log η, the ratio
E / (N log N) tends to e / 2C. The paper's t is η.
"""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from caronfox.measures.mgg import MixedGeneralizedGamma
from caronfox.models.expectations import expect
from caronfox.paper.setting import LARGEST_ETA, Numbers, Setting, papers_mgg
from caronfox.paper.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, finish, page

# The degrees j that are followed, each with its colour, and the log₁₀ η at which they are.
_COLOURS = {1: GREY, 2: BLUE, 3: RED, 4: GREEN, 5: ORANGE, 10: PURPLE}
_POWERS = (2, 2.2, 2.4, 2.7, 3, 3.4, 3.8, 4.3, 5, 6, 7, 8, 10, 12, 15, 20, 26, 35, 50, 80, 140)
_AXIS_FROM, _AXIS_TO = 1.8, 150  # In log₁₀ η.


def constants(measure: MixedGeneralizedGamma) -> tuple[float, float]:
    """Theorem 2's C, and the limit of E / (N log N), for β > 0 and indices from 0 to 1."""
    unit = measure.scaled(1 / measure.eta)
    constant = 2 * measure.c * math.exp(unit.log_tilted_moment(1, 0))
    return constant, expect(unit).edges / (2 * constant)


def measure(setting: Setting) -> Numbers:
    """Each theorem's ratios at each η. Nothing here is random, or large enough to cut down."""
    constant, limit = constants(papers_mgg(1))
    eta = 10.0 ** np.array(_POWERS)
    found = [expect(papers_mgg(value)) for value in eta]
    nodes, edges = np.array([[one.nodes, one.edges] for one in found]).T
    counts = {j: np.array([one.degree_counts[j] for one in found]) for j in _COLOURS}
    leading = constant * eta**2 / np.log(eta)
    claimed = {j: leading / (j * (j - 1) * np.log(eta)) if j > 1 else leading for j in counts}
    return {
        "log10_eta": list(_POWERS),
        "constant": constant,
        "edge_ratio": (edges / (nodes * np.log(nodes))).tolist(),
        "edge_ratio_limit": limit,
        "share_of_degree_1": (counts[1] / nodes).tolist(),
        "share_beyond_degree_1": {
            str(j): (counts[j] / (nodes - counts[1])).tolist() for j in counts if j > 1
        },
        "count_over_claim": {str(j): (counts[j] / claimed[j]).tolist() for j in counts},
    }


def _finish(ax: Axes, title: str, y: str, legend: str | None) -> None:
    ax.axvspan(_AXIS_FROM, math.log10(LARGEST_ETA), color="0.9", alpha=0.6, lw=0, zorder=0)
    ticks = [2, 5, 10, 20, 50, 140]
    ax.set(xscale="log", xlim=(_AXIS_FROM, _AXIS_TO))
    ax.set_xticks(ticks, [f"$10^{{{power}}}$" for power in ticks])
    ax.set_xticks([], minor=True)
    finish(ax, title, "η", y, legend=legend)


def _edge_ratio(ax: Axes, numbers: Numbers) -> None:
    limit = numbers["edge_ratio_limit"]
    ax.plot(numbers["log10_eta"], numbers["edge_ratio"], color=BLUE, label="exact")
    ax.axhline(limit, color=BLUE, ls="--", lw=1, label=f"limit, {limit:.4f}")
    _finish(ax, "(a) Theorem 1", r"$E\ /\ (N \log N)$", "upper right")


def _shares(ax: Axes, numbers: Numbers) -> None:
    products = {j: j * (j - 1) for j in _COLOURS if j > 1}
    for j, product in products.items():
        colour = _COLOURS[j]
        ax.plot(numbers["log10_eta"], numbers["share_beyond_degree_1"][str(j)], color=colour)
        ax.axhline(1 / product, color=colour, ls="--", lw=1)
        ax.text(_POWERS[-1], 1.1 / product, f"$j$ = {j}", color=colour, ha="right")
    ax.set_ylim(0.009, 0.7)
    ax.set_yscale("log")
    ax.set_yticks([1 / k for k in products.values()], [f"1/{k}" for k in products.values()])
    ax.set_yticks([], minor=True)
    _finish(ax, r"(b) Theorem 2: shares tend to $1/(j(j-1))$", r"$N_j\ /\ (N - N_1)$", None)


def _counts(ax: Axes, numbers: Numbers) -> None:
    for j, colour in _COLOURS.items():
        ratios = numbers["count_over_claim"][str(j)]
        ax.plot(numbers["log10_eta"], ratios, color=colour, label=f"$j$ = {j}")
    ax.axhline(1, color=GREY, ls="--", lw=1)
    title = f"(c) Theorem 2: counts, with $C$ = {numbers['constant']:.3g}"
    _finish(ax, title, "$N_j$ / the theorem's formula", "upper right")


def draw(numbers: Numbers) -> Figure:
    """Each ratio against η, on an axis of log log η, with its limit."""
    figure = page(
        "Theorems 1 and 2. Exact expectations of the mGG with β = c = 1, and their limits\n"
        "The limits are dashed. The grey band holds the sizes of the paper's Figure 2",
        width=12,
        height=4.4,
    )
    for panel, ax in zip((_edge_ratio, _shares, _counts), figure.subplots(1, 3), strict=True):
        panel(ax, numbers)
    return figure
