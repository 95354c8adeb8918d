"""Whether `test` and `grow` are right under the model: `python -m studies.nulls`.

With `--airports FILE`, it sets that graph's triangles against each null model instead.
"""

import argparse
import random
import warnings
from pathlib import Path

import numpy as np

import caronfox as cf
from caronfox.graph import reciprocity, skeleton
from caronfox.prediction.null_test import NullTest
from studies.tables import header, row

GG = cf.GeneralizedGamma(sigma=0.3, tau=4, eta=100)
TRUTHS = {
    "mGG": ("mgg", cf.MixedGeneralizedGamma(beta=3, c=1, eta=110)),
    "GG": ("gg", GG),
    "Dense GG": ("gg", cf.GeneralizedGamma(sigma=-0.5, tau=1, eta=40)),
    "Two-mode": ("gg", cf.TwoMode(GG, cf.GeneralizedGamma(sigma=-0.5, tau=8, eta=850))),
    "Directed": (
        "gg",
        cf.Directed(
            GG, shares=[[0.9, 0, 0.1], [0.1, 0.7, 0.2]], mix=[[0.2, 0.8], [0.8, 0.2]], times=[10]
        ),
    ),
}
GRAPHS, LEVEL = 39, 0.05  # So few graphs can just give a two-sided p-value of that level.
SAMPLE = 0.5
SWAPS_AN_EDGE = 20


def triangles(graph: cf.Graph) -> float:
    matrix = skeleton(graph).to_scipy()
    return (matrix @ matrix * matrix).sum() / 6


def squares(graph: cf.Graph) -> float:
    matrix = skeleton(graph).to_scipy()
    shared = matrix @ matrix
    shared.setdiag(0)
    return (shared.data * (shared.data - 1)).sum() / 8


def assortativity(graph: cf.Graph) -> float:
    ends = graph.degrees[graph.edges]
    return np.corrcoef(ends.ravel(), ends[:, ::-1].ravel())[0, 1]


STATISTICS = {
    "Triangles": lambda graph: triangles(graph) if graph.sides is None else None,
    "Squares": squares,
    "Assortativity": assortativity,
    "Edges": lambda graph: graph.n_edges,
    "Leaves": lambda graph: np.count_nonzero(graph.degrees == 1),
    "Top degree": lambda graph: graph.degrees.max(),
    "Reciprocity": lambda graph: reciprocity(graph) if graph.directed else None,
}


def _fit(graph: cf.Graph, model: str, seed: int) -> cf.Fit:
    two_mode = graph.sides is not None
    return cf.fit(graph, model=model, two_mode=two_mode, chains=1, draws=64, seed=seed, threads=1)


def _measure(graph: cf.Graph) -> list[float | None]:
    return [statistic(graph) for statistic in STATISTICS.values()]


def rejections(worlds: int) -> None:
    """How many graphs of the model each statistic rejects."""
    header("Truth", *STATISTICS)
    for name, (model, truth) in TRUTHS.items():
        rejected = np.zeros(len(STATISTICS), int)
        for seed in range(worlds):
            fit = _fit(cf.generate(truth, seed=seed, threads=1), model, seed)
            graphs = [fit.graph, *(fit.redraw(seed=seed * GRAPHS + k) for k in range(GRAPHS))]
            values = np.array(list(map(_measure, graphs)), float).T
            tests = (NullTest(own[0], own[1:], "two-sided", "", seed) for own in values)
            rejected += [test.p_value <= LEVEL for test in tests]
        row(name, *np.where(np.isnan(values[:, 0]), "", rejected.astype(str)))


def growth(worlds: int) -> None:
    """How often the whole graph is above one grown from its p-sample. Ties count half."""
    header("Truth", "Nodes", *STATISTICS)
    for name, (model, truth) in TRUTHS.items():
        signs = []
        for seed in range(worlds):
            whole = cf.generate(truth.scaled(1 / SAMPLE), seed=seed, locations=True, threads=1)
            grown = _fit(whole.until(SAMPLE), model, seed).grow(scale=1 / SAMPLE, seed=seed)
            real, made = np.array([[own.n_nodes, *_measure(own)] for own in (whole, grown)], float)
            signs.append(np.sign(real - made))
        shares = (np.mean(signs, axis=0) + 1) / 2
        row(name, *("" if np.isnan(share) else f"{share:.0%}" for share in shares))


def airports(path: Path, graphs: int) -> None:
    """A real graph's triangles, under each null model."""
    fit = cf.fit(path, model="blend", seed=1)
    random.seed(1)  # igraph draws from Python's generator.
    rewired, swapped = fit.graph.to_igraph(), []
    for _ in range(graphs):
        rewired.rewire(SWAPS_AN_EDGE * fit.graph.n_edges)
        swapped.append(triangles(cf.as_graph(rewired)))
    nulls = {
        "redraw": fit.test(triangles, graphs=graphs, seed=1).draws,
        "generate": [triangles(fit.generate(seed=seed)) for seed in range(graphs)],
        "rewiring": swapped,
    }
    observed = triangles(fit.graph)
    header(f"Null ({observed:,.0f} observed)", "Median", "95% range", "p")
    for name, draws in nulls.items():
        low, median, high = np.quantile(draws, [0.025, 0.5, 0.975])
        p_value = NullTest(observed, np.array(draws), "two-sided", "", 1).p_value
        row(name, f"{median:,.0f}", f"{low:,.0f} to {high:,.0f}", f"{p_value:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=100)
    parser.add_argument("--airports", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    if options.airports:
        airports(options.airports, graphs=200)
    else:
        growth(2 * options.worlds)
        print()
        rejections(options.worlds)


if __name__ == "__main__":
    main()
