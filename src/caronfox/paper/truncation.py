"""What truncation does: graphs from the first size-biased weights, beside an exact one."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from caronfox._core.progress import progress_bar
from caronfox._core.types import Floats
from caronfox.errors import CaronFoxWarning
from caronfox.graph import Graph
from caronfox.measures.base import Measure
from caronfox.models.expectations import expect
from caronfox.paper import bins
from caronfox.paper.setting import LARGEST_ETA, Numbers, Setting, papers_mgg
from caronfox.paper.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, finish, page
from caronfox.sampling.generate import generate


class _Line(NamedTuple):
    """How one count is plotted, over the expectation of the count named `whole`."""

    whole: str
    label: str
    colour: str
    marker: str
    dotted: bool = False


_LINES = {
    "nodes": _Line("nodes", "nodes", GREY, "o"),
    "edges": _Line("edges", "edges", GREEN, "s"),
    "degree_2": _Line("degree_2", "nodes of degree 2", RED, "^"),
    "edges_among_atoms": _Line(
        "edges", "edges, if the mass left is dropped", GREEN, "s", dotted=True
    ),
}


def _counts(graph: Graph) -> Numbers:
    binned = bins.counted(graph.degrees).tolist()
    size = {"nodes": graph.n_nodes, "edges": graph.n_edges}
    return size | {"degree_2": binned[1], "in_bins": binned}


def _truncated(measure: Measure, atoms: int, seed: int) -> Numbers:
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always", CaronFoxWarning)
        graph = generate(measure, method="size-biased", atoms=atoms, seed=seed, weights=True)
    is_atom = np.asarray(graph.weights) > 0  # The others stand for the mass that is left.
    return {
        "atoms": atoms,
        **_counts(graph),
        "edges_among_atoms": int(is_atom[graph.edges].all(axis=1).sum()),
        "warnings": [str(warning.message) for warning in said],
    }


def measure(setting: Setting) -> Numbers:
    """One graph for each number of atoms. They share a seed, and so their first weights."""
    eta, powers = (600, range(2, 6)) if setting.quick else (LARGEST_ETA, range(4, 8))
    mgg, seed = papers_mgg(eta), setting.seed_for("truncation")
    truncated = []
    with progress_bar(setting.progress) as report:
        for done, power in enumerate(powers):
            report("truncation", done, len(powers))
            truncated.append(_truncated(mgg, 10**power, seed))
    found = expect(mgg, max_degree=2)
    expected = {"nodes": found.nodes, "edges": found.edges, "degree_2": found.degree_counts[2]}
    return {
        "eta": eta,
        "bins": bins.LIMITS.tolist(),
        "expected": expected | {"in_bins": bins.expected(mgg).tolist()},
        "exact": _counts(generate(mgg, seed=seed, threads=setting.threads)),
        "size_biased": truncated,
    }


def _degrees(ax: Axes, numbers: Numbers, powers: list[int]) -> None:
    shown = np.array(numbers["expected"]["in_bins"]) >= bins.LEAST_SHOWN

    def points(counts: Numbers) -> tuple[Floats, Floats]:
        return bins.CENTRES[shown], bins.per_degree(counts["in_bins"])[shown]

    colours = ORANGE, RED, PURPLE, BLUE
    for graph, power, colour in zip(numbers["size_biased"], powers, colours, strict=True):
        ax.loglog(*points(graph), ".-", ms=4, lw=1.2, color=colour, label=f"$10^{power}$ atoms")
    ax.loglog(*points(numbers["exact"]), "o", ms=6, mfc="none", color="black", label="exact method")
    ax.loglog(*points(numbers["expected"]), "--", lw=1, color="black", label="expectation")
    finish(ax, "(a) Degrees", "degree", "nodes with that degree", legend="upper right")


def _ratios(ax: Axes, numbers: Numbers, powers: list[int]) -> None:
    exact, exact_at = numbers["exact"], powers[-1] + 1
    ax.axhline(1, color="black", ls="--", lw=1)
    for name, line in _LINES.items():
        whole = numbers["expected"][line.whole]
        style, fill = (":", "white") if line.dotted else ("-", line.colour)
        look: dict[str, Any] = {"color": line.colour, "marker": line.marker, "ms": 5.5, "mfc": fill}
        ratios = [graph[name] / whole for graph in numbers["size_biased"]]
        ax.plot(powers, ratios, ls=style, label=line.label, **look)
        if name in exact:
            ax.plot(exact_at, exact[name] / whole, **look)
    ax.set_xticks([*powers, exact_at], [*(f"$10^{power}$" for power in powers), "exact"])
    ax.set_ylim(-0.04, None)
    finish(ax, "(b) Counts", "atoms", "count / its expectation", legend="upper right")


def draw(numbers: Numbers) -> Figure:
    """The degrees for each number of atoms, and the counts over their expectations."""
    figure = page(
        f"Truncation. Size-biased and exact graphs of the mGG with β = c = 1, "
        f"η = {numbers['eta']:,}: one simulated graph each",
        width=11,
        height=4.6,
    )
    powers = [round(np.log10(graph["atoms"])) for graph in numbers["size_biased"]]
    left, right = figure.subplots(1, 2)
    _degrees(left, numbers, powers)
    _ratios(right, numbers, powers)
    return figure
