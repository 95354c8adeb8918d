"""Figure 2: how mGG, GG and Barabási-Albert graphs grow, beside their exact expectations."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from caronfox._core.progress import Report, progress_bar
from caronfox._core.types import Floats
from caronfox.graph import Graph
from caronfox.measures.base import Measure
from caronfox.measures.gg import GeneralizedGamma
from caronfox.models.expectations import expect
from caronfox.paper import bins
from caronfox.paper.setting import LARGEST_ETA, Numbers, Setting, papers_mgg
from caronfox.paper.style import BLUE, GREEN, RED, finish, page
from caronfox.sampling.barabasi_albert import barabasi_albert
from caronfox.sampling.generate import generate

COUNTS = ("nodes", "edges", "degree_1")
_BODY_FROM, _BODY_TO = 10, 100  # The degrees over which the exponent is fitted.
_MEASURES: dict[str, Callable[[float], Measure]] = {
    "mgg": papers_mgg,
    "gg": lambda eta: GeneralizedGamma(sigma=0.5, tau=1, eta=eta),
}
_LOOKS = {
    "mgg": ("mGG, β = c = 1", BLUE, "o"),
    "gg": ("GG, σ = 0.5, τ = 1", RED, "s"),
    "barabasi_albert": ("Barabási–Albert, m = 1", GREEN, "^"),
}


class _Effort(NamedTuple):
    """How many `graphs` are drawn at each of how many `sizes`, and the range of their η."""

    largest_eta: float
    sizes: int
    graphs: int
    least_eta: float = 50


_QUICK = _Effort(largest_eta=800, sizes=5, graphs=5)
_FULL = _Effort(largest_eta=LARGEST_ETA, sizes=8, graphs=20)


def _log_slope(x: Floats, y: Floats) -> float:
    """The least-squares slope of log y on log x."""
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])


def _by_count(table: Floats) -> dict[str, list[float]]:
    return dict(zip(COUNTS, table.T.tolist(), strict=True))


def _simulate(
    name: str,
    makers: dict[float, Callable[..., Graph]],
    graphs: int,
    setting: Setting,
    report: Report,
) -> Numbers:
    """Mean counts at each η of `makers`, and the degrees at the last."""
    done, work = 0.0, graphs * sum(eta**2 for eta in makers)  # A graph's edges grow as η².
    counts = np.empty((len(makers), graphs, len(COUNTS)))
    binned = np.empty((graphs, len(bins.CENTRES)))
    for size, (eta, make) in enumerate(makers.items()):
        for index in range(graphs):
            graph = make(seed=setting.seed_for("figure 2", name, size, index))
            binned[index] = bins.counted(graph.degrees)
            counts[size, index] = graph.n_nodes, graph.n_edges, binned[index, 0]
            done += eta**2
            report(f"Figure 2, {name}", done, work)
    means, shares = counts.mean(axis=1), bins.per_degree(binned.mean(axis=0))
    body = (bins.CENTRES >= _BODY_FROM) & (bins.CENTRES <= _BODY_TO) & (shares > 0)
    nodes, edges, _ = means.T
    return {
        "mean": _by_count(means),
        "standard_error": _by_count(counts.std(axis=1, ddof=1) / graphs**0.5),
        "mean_in_bins": binned.mean(axis=0).tolist(),
        "edge_exponent": _log_slope(nodes, edges),
        "degree_exponent": -_log_slope(bins.CENTRES[body], shares[body]),
    }


def _exact(measures: list[Measure]) -> Numbers:
    found = [expect(measure, max_degree=1) for measure in measures]
    table = np.array([[one.nodes, one.edges, one.degree_counts[1]] for one in found])
    return {"exact": _by_count(table), "exact_in_bins": bins.expected(measures[-1]).tolist()}


def _attachment_limit(nodes: Floats) -> Numbers:
    """With m = 1, the share of degree k or more tends to 2 / (k (k + 1))."""
    in_bins = -np.diff(2 / (bins.LIMITS * (bins.LIMITS + 1.0)))
    table = np.column_stack([nodes, nodes - 1, nodes * in_bins[0]])
    return {"exact": _by_count(table), "exact_in_bins": (nodes[-1] * in_bins).tolist()}


def measure(setting: Setting) -> Numbers:
    """Graphs at each η. Those of Barabási and Albert have the mGG's expected numbers of nodes.

    `edge_exponent` is the slope of log edges on log nodes, and `degree_exponent` that of the
    degree distribution's body at the last η.
    """
    effort = _QUICK if setting.quick else _FULL
    etas = np.geomspace(effort.least_eta, effort.largest_eta, effort.sizes).round()
    graphs = effort.graphs
    models = {}
    with progress_bar(setting.progress) as report:
        makers: dict[float, Callable[..., Graph]]
        for name, family in _MEASURES.items():
            measures = [family(eta) for eta in etas]
            makers = {eta: partial(generate, family(eta), threads=setting.threads) for eta in etas}
            models[name] = _simulate(name, makers, graphs, setting, report) | _exact(measures)
        name, nodes = "barabasi_albert", np.round(models["mgg"]["exact"]["nodes"])
        makers = {eta: partial(barabasi_albert, n, 1) for eta, n in zip(etas, nodes, strict=True)}
        models[name] = _simulate(name, makers, graphs, setting, report) | _attachment_limit(nodes)
    return {"eta": etas.tolist(), "graphs": graphs, "bins": bins.LIMITS.tolist(), "models": models}


def draw(numbers: Numbers) -> Figure:
    """The paper's three panels, and the edges for each node, where the models differ most."""
    first, *_, last = numbers["eta"]
    figure = page(
        f"Figure 2. Simulated graphs for η from {first:,.0f} to {last:,.0f}\n"
        f"Markers: means of {numbers['graphs']} graphs. "
        "Lines: exact expectations (for Barabási–Albert, the limit law)",
        width=9.5,
        height=7.6,
    )
    degrees, growth, leaves, ratio = figure.subplots(2, 2).flat
    for name, model in numbers["models"].items():
        label, colour, marker = _LOOKS[name]
        shown = np.array(model["mean_in_bins"]) * numbers["graphs"] >= bins.LEAST_SHOWN
        markers = {"ls": "", "marker": marker, "ms": 5.5, "mfc": "none", "label": label}
        for kind, look in ("exact", {"lw": 1.1}), ("mean", markers):
            nodes, edges, degree_1 = (np.array(model[kind][count]) for count in COUNTS)
            shares = bins.per_degree(model[f"{kind}_in_bins"]) / nodes[-1]
            degrees.loglog(bins.CENTRES[shown], shares[shown], color=colour, **look)
            growth.loglog(nodes, edges, color=colour, **look)
            leaves.semilogx(nodes, degree_1 / nodes, color=colour, **look)
            ratio.loglog(nodes, edges / nodes, color=colour, **look)
    leaves.set_ylim(0.4, 1)
    ticks = [tick for tick in (1, 2, 5, 10, 20, 50) if tick < ratio.get_ylim()[1]]
    ratio.set_yticks(ticks, map(str, ticks))
    ratio.set_yticks([], minor=True)
    title = "(a) Degrees of the largest graphs"
    finish(degrees, title, "degree", "share of nodes with that degree", legend="lower left")
    finish(growth, "(b) Edges against nodes", "nodes", "edges")
    finish(leaves, "(c) Nodes of degree 1", "nodes", "share of nodes with degree 1")
    finish(ratio, "(d) Edges for each node", "nodes", "edges / nodes")
    return figure
