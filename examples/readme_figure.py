"""The README's picture: a network beside its twin, a larger twin and a twin of its degrees alone.

Usage: python examples/readme_figure.py email-Enron.txt.gz docs/images/twin.png --name email-Enron

email-Enron is from SNAP (Klimt and Yang, CEAS 2004; Leskovec, Lang, Dasgupta and Mahoney, 2009).
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

import caronfox as cf
from caronfox.structure.statistics import measure_structure

PANELS = {
    "Degrees": "share with that degree or more",
    "Triangles": "share of neighbours' pairs linked",
    "Who links to whom": "mean degree of the neighbours",
}


def draw(axes, graph, name, **style):
    """One graph's line in each panel."""
    degrees, counts = np.unique(graph.degrees, return_counts=True)
    label = f"{name}\n{graph.n_nodes:,} nodes, {graph.n_edges:,} edges"
    axes[0].loglog(degrees, counts[::-1].cumsum()[::-1] / graph.n_nodes, label=label, **style)
    curves = measure_structure(graph, seed=1, quick=True).by_degree
    filled = np.isfinite(curves.degree)
    axes[1].semilogx(curves.degree[filled], curves.clustering[filled], **style)
    axes[2].loglog(curves.degree[filled], curves.neighbours[filled], **style)


def main(edges: Path, out: Path, name: str, times: float) -> None:
    graph = cf.read_graph(edges)
    figure = Figure(figsize=(11, 4), layout="constrained")
    axes = figure.subplots(1, len(PANELS))
    draw(axes, graph, name, color="#d1492e", linewidth=6, alpha=0.45)
    draw(axes, cf.twin(graph, seed=1), "its twin", color="#1f6fb2")
    larger = cf.twin(graph, times=times, seed=1)
    draw(axes, larger, f"its twin, {times:g} times as large", color="#0b2f4f", linestyle="--")
    plain = cf.fit(graph, model="blend", seed=1).generate(seed=1)
    draw(axes, plain, "a twin of the degrees alone", color="0.5", linestyle=":", linewidth=2)
    for ax, (title, meaning) in zip(axes, PANELS.items(), strict=True):
        ax.set(title=title, xlabel="degree", ylabel=meaning)
        ax.xaxis.set_major_formatter("{x:,g}")
        ax.spines[["top", "right"]].set_visible(False)
    axes[2].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes[2].yaxis.set(major_formatter="{x:,g}", minor_formatter="")
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
    figure.savefig(out, dpi=120)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("edges", type=Path, help="the network")
    parser.add_argument("out", type=Path, help="the picture")
    parser.add_argument("--name", default="the network", help="its name in the legend")
    parser.add_argument("--times", type=float, default=10, help="the size of the larger twin")
    main(**vars(parser.parse_args()))
