"""What truncation does: graphs from the first size-biased weights, beside an exact one."""

import warnings

import numpy as np
from matplotlib.figure import Figure

from caronfox._core.progress import progress_bar
from caronfox.errors import CaronFoxWarning
from caronfox.graph import Graph
from caronfox.models.expectations import expect
from caronfox.paper import bins
from caronfox.paper.setting import Numbers, Setting, papers_mgg
from caronfox.paper.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, finish, page
from caronfox.sampling.generate import generate

_LINES = {
    "nodes": ("nodes", "o", "-"),
    "edges": ("edges", "s", "-"),
    "degree_2": ("nodes of degree 2", "^", "-"),
    "edges_among_atoms": ("edges, if the mass left is dropped", "s", ":"),
}


def _counts(graph: Graph) -> Numbers:
    binned = bins.counted(graph.degrees).tolist()
    size = {"nodes": graph.n_nodes, "edges": graph.n_edges}
    return size | {"degree_2": binned[1], "in_bins": binned}


def measure(setting: Setting) -> Numbers:
    """One graph for each number of atoms. They share a seed, and so their first weights."""
    eta, powers = (600, range(2, 6)) if setting.quick else (6000, range(4, 8))
    mgg, seed = papers_mgg(eta), setting.seed_for("truncation")
    truncated = []
    with progress_bar(setting.progress) as report:
        for done, atoms in enumerate(10**power for power in powers):
            report("truncation", done, len(powers))
            with warnings.catch_warnings(record=True) as said:
                warnings.simplefilter("always", CaronFoxWarning)
                graph = generate(mgg, method="size-biased", atoms=atoms, seed=seed, weights=True)
            among = int((np.asarray(graph.weights) > 0)[graph.edges].all(axis=1).sum())
            extra = {"edges_among_atoms": among, "warnings": [str(one.message) for one in said]}
            truncated.append({"atoms": atoms} | _counts(graph) | extra)
    found = expect(mgg, max_degree=2)
    expected = {"nodes": found.nodes, "edges": found.edges, "degree_2": found.degree_counts[2]}
    return {
        "eta": eta,
        "bins": bins.LIMITS.tolist(),
        "expected": expected | {"in_bins": bins.expected(mgg).tolist()},
        "exact": _counts(generate(mgg, seed=seed, threads=setting.threads)),
        "size_biased": truncated,
    }


def draw(numbers: Numbers) -> Figure:
    """The degrees for each number of atoms, and the counts over their expectations."""
    figure = page(
        f"Truncation. Size-biased and exact graphs of the mGG with β = c = 1, "
        f"η = {numbers['eta']:,}: one simulated graph each",
        11,
        4.6,
    )
    degrees, counts = figure.subplots(1, 2)
    expected, exact, truncated = numbers["expected"], numbers["exact"], numbers["size_biased"]
    powers = [round(np.log10(graph["atoms"])) for graph in truncated]
    shown = np.array(expected["in_bins"]) >= 5
    x = bins.CENTRES[shown]
    for graph, power, colour in zip(truncated, powers, (ORANGE, RED, PURPLE, BLUE), strict=True):
        y = bins.per_degree(graph["in_bins"])[shown]
        degrees.loglog(x, y, ".-", ms=4, lw=1.2, color=colour, label=f"$10^{power}$ atoms")
    y = bins.per_degree(exact["in_bins"])[shown]
    degrees.loglog(x, y, "o", ms=6, mfc="none", color="black", label="exact method")
    y = bins.per_degree(expected["in_bins"])[shown]
    degrees.loglog(x, y, "--", lw=1, color="black", label="expectation")
    finish(degrees, "(a) Degrees", "degree", "nodes with that degree", legend="upper right")

    counts.axhline(1, color="black", ls="--", lw=1)
    for (name, (label, marker, line)), colour in zip(
        _LINES.items(), (GREY, GREEN, RED, GREEN), strict=True
    ):
        whole = expected[name.removesuffix("_among_atoms")]
        look = {"color": colour, "marker": marker, "ms": 5.5, "mfc": colour if line == "-" else "w"}
        counts.plot(powers, [g[name] / whole for g in truncated], ls=line, label=label, **look)
        if name in exact:
            counts.plot(powers[-1] + 1, exact[name] / whole, **look)
    counts.set_xticks([*powers, powers[-1] + 1], [*(f"$10^{k}$" for k in powers), "exact"])
    counts.set_ylim(-0.04, None)
    finish(counts, "(b) Counts", "atoms", "count / its expectation", legend="upper right")
    return figure
