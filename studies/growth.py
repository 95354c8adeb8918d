"""The backtest: `python -m studies.growth FOLDER`, where each file is a network's history.

A file has a network's distinct edges in the order in which they appeared. Its first K-th is grown
K times, and held against the whole. igraph and METIS measure both, so nothing here rests on our own
measures. A cell is the factor, up or down, by which a twin is off: 1 is exact.
"""

import argparse
import random
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import igraph
import networkit
import numpy as np
import pandas as pd
import pymetis
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh

import caronfox as cf
from benchmarks.twins import recon, to_networkit
from studies.tables import header, row

MEASURES = (
    *("edges", "nodes", "top hub", "cut", "two hops", "three hops"),
    *("squares", "radius", "distance", "clustering", "modularity"),
)
PARTS = 16  # Into which METIS cuts a graph.
SAMPLE = 1500  # Nodes for the reach in two hops, and edges for the squares.
FAR_SAMPLE = 300  # Nodes for the reach in three hops, and for distances.


def _walks(matrix: csr_array, edges: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
    """The mean nodes at the end of a walk of two or three steps, and mean squares on an edge."""
    two = matrix[rng.permutation(matrix.shape[0])[:SAMPLE]] @ matrix
    three = two[:FAR_SAMPLE] @ matrix
    one, other = edges[rng.permutation(len(edges))[:SAMPLE]].T
    degree = np.diff(matrix.indptr)
    # Of the walks of three steps between an edge's ends, those that turn back make no square.
    walks = ((matrix[one] @ matrix) * matrix[other]).sum(axis=1)
    return {
        "two hops": two.nnz / two.shape[0],
        "three hops": three.nnz / three.shape[0],
        "squares": np.mean(walks - (degree[one] + degree[other] - 1)),
    }


def measure(edges: np.ndarray) -> dict[str, float]:
    """Each of `MEASURES`, for a simple graph."""
    rng = np.random.default_rng(0)
    igraph.set_random_number_generator(random.Random(0))
    edges = np.unique(edges, return_inverse=True)[1].reshape(-1, 2)
    graph = igraph.Graph(edges=edges)
    matrix = csr_array(graph.get_adjacency_sparse().astype(float))
    cut, _ = pymetis.part_graph(
        PARTS, pymetis.CSRAdjacency(matrix.indptr, matrix.indices), recursive=False
    )
    giant = graph.connected_components().giant()
    sources = rng.permutation(giant.vcount())[:FAR_SAMPLE].tolist()
    return _walks(matrix, edges, rng) | {
        "edges": graph.ecount(),
        "nodes": graph.vcount(),
        "top hub": graph.maxdegree(),
        "cut": cut / graph.ecount(),
        "radius": eigsh(matrix, 1, which="LA", tol=1e-3)[0][0],
        "distance": np.mean(1 / np.array(giant.closeness(sources))),
        "clustering": graph.transitivity_avglocal_undirected(),
        "modularity": graph.community_leiden("modularity", n_iterations=2).modularity,
    }


def _recon(early: cf.Graph, times: int, nodes: int, seed: int) -> np.ndarray:
    networkit.setNumberOfThreads(1)  # On more, a seed does not fix its communities.
    made = recon(to_networkit(early), times, seed)
    return np.array(igraph.Graph(edges=list(made.iterEdges())).simplify().get_edgelist())


METHODS: dict[str, Callable[[cf.Graph, int, int, int], np.ndarray]] = {
    "`--times`": lambda early, times, _, seed: cf.twin(early, times=times, seed=seed).edges,
    "with `--nodes`": lambda early, times, nodes, seed: (
        cf.twin(early, times=times, nodes=nodes, seed=seed).edges
    ),
    "`--copies`": lambda early, times, _, seed: cf.twin(early, copies=times, seed=seed).edges,
    "ReCoN": _recon,
}
"""Each takes the early graph, K, the nodes of the whole and a seed, and gives edges."""


def ratios(path: Path, times: int, seeds: list[int], methods: list[str]) -> list[dict]:
    """For each method and seed, each measure of the twin over that of the whole network."""
    history = pd.read_csv(path)
    two_mode = list(history) == ["side_0", "side_1"]
    with tempfile.TemporaryDirectory() as folder:
        history[: len(history) // times].to_csv(first := Path(folder, "early.csv"), index=False)
        early = cf.read_graph(first, bipartite=two_mode, directed=False)
    real, found = measure(history.to_numpy()), []
    for method in methods:
        for seed in seeds:
            try:
                twin = measure(METHODS[method](early, times, real["nodes"], seed))
            except (cf.CaronFoxError, RuntimeError) as error:  # NetworKit refuses with the second.
                print(f"{method} gave no twin of {path.name}: {error}")
                continue
            measured = {name: twin[name] / real[name] for name in MEASURES if real[name] > 0}
            found.append({"history": path.name.split(".")[0], "twin": method, **measured})
    return found


def _print(table: pd.DataFrame, *names: str) -> None:
    header(*names, *MEASURES)
    for key, values in table[list(MEASURES)].iterrows():
        row(*np.atleast_1d(key), *(f"{value:.2f}" for value in values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, default=8)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--ours", action="store_true", help="leave out copies and ReCoN")
    given = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    methods = list(METHODS)[: 2 if given.ours else None]
    found = pd.DataFrame(
        entry
        for path in sorted(given.folder.iterdir())
        for entry in ratios(path, given.times, given.seeds, methods)
    ).set_index(["twin", "history"])
    print("\n## Twin over real: the median of the seeds\n")
    _print(found.groupby(["twin", "history"], sort=False).median().sort_index(), "Twin", "History")
    print("\n## The median factor by which a twin is off\n")
    with np.errstate(divide="ignore"):
        _print(np.maximum(found, 1 / found).groupby("twin", sort=False).median(), "Twin")


if __name__ == "__main__":
    main()
