"""The README's picture: a network's degrees, beside a twin's and a larger twin's.

Usage: python examples/readme_figure.py douban.txt.gz docs/images/twin.png --name Douban

Douban is soc-douban in the Network Repository (Rossi and Ahmed, AAAI 2015).
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import caronfox as cf


def draw(ax, graph, name, **style):
    """The number of nodes with each degree or more."""
    degrees, counts = np.unique(graph.degrees, return_counts=True)
    label = f"{name}: {graph.n_nodes:,} nodes, {graph.n_edges:,} edges"
    ax.loglog(degrees, counts[::-1].cumsum()[::-1], label=label, **style)


def main(edges: Path, out: Path, name: str, scale: float) -> None:
    fit = cf.fit(edges, model="blend", seed=1, progress=True)
    figure = Figure(figsize=(7, 4), layout="constrained")
    ax = figure.add_subplot(xlabel="degree", ylabel="nodes with that degree or more")
    draw(ax, fit.graph, name, color="#d1492e", linewidth=4, alpha=0.6)
    draw(ax, fit.generate(seed=2), "its twin", color="#1f6fb2")
    larger = fit.generate(scale=scale, seed=2)
    draw(ax, larger, f"twin at scale {scale:g}", color="#1f6fb2", linestyle="--")
    ax.legend(frameon=False, loc="lower left")
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(out, dpi=120)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("edges", type=Path, help="the network")
    parser.add_argument("out", type=Path, help="the picture")
    parser.add_argument("--name", default="the network", help="its name in the legend")
    parser.add_argument("--scale", type=float, default=5, help="the scale of the larger twin")
    main(**vars(parser.parse_args()))
