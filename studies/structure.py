"""Structured twins beside ReCoN's, measured by igraph: `python -m studies.structure DATA_FOLDER`.

Each error is that of one twin against the whole real graph. It is relative for the measures in
`RELATIVE`, and otherwise a difference. `ks` and `copied` are given as they are.
"""

import argparse
import itertools
import random
import warnings
from collections.abc import Callable
from pathlib import Path

import igraph
import networkit
import numpy as np
from scipy.stats import ks_2samp

import caronfox as cf
from benchmarks.twins import recon, to_networkit
from studies.tables import header, row

MAIN = (
    "email-Enron.txt.gz",
    "as-22july06.gml.gz",
    "polblogs.gml",
    "facebook107.edges",
    "power.gml",
    "ca-CondMat.txt.gz",
    "cora_citation.txt.gz",
)
"""The graphs whose median errors are given."""
OTHERS = (
    "CollegeMsg.txt.gz",
    "USairport_2010.txt",
    "JDK_dependency.txt.gz",
    "soc-gplus.txt.gz",
    "higgs-reply_network.edgelist.gz",
    "ia-email-EU.mtx",
    "sx-mathoverflow.txt.gz",
    "marvel-bimodal-edges.csv.gz",
    "out.moreno_crime_crime",
    "quaker-edges.csv",
    "bahamas.txt.gz",
    "douban.txt.gz",
    "Cannes2013.txt.gz",
)
MEASURES = "transitivity", "clustering", "assortativity", "modularity", "giant", "core", "distance"
COLUMNS = "ks", *MEASURES, "nodes", "edges", "copied"
RELATIVE = {"core", "distance", "nodes", "edges"}
SOURCES = 400  # Distances are measured from so many nodes.
LEAST_TELLING_DEGREE = 6  # With fewer neighbours, their degrees often match by chance.
SAMPLE = 0.4
FROM_SAMPLE = f"`--scale {1 / SAMPLE:g}` from a p = {SAMPLE} sample"
NO_SAMPLE = {"power.gml"}  # A p-sample of a power grid falls to pieces.


def _recon(graph: cf.Graph, times: int, seed: int) -> igraph.Graph:
    networkit.setNumberOfThreads(1)  # On more, a seed does not fix its communities.
    made = recon(to_networkit(graph), times, seed)
    return igraph.Graph(made.numberOfNodes(), list(made.iterEdges())).simplify()


def _ours(graph: cf.Graph, times: int, seed: int) -> igraph.Graph:
    return cf.twin(graph, copies=times, seed=seed).to_igraph()


def _from_sample(graph: cf.Graph, _: int, seed: int) -> igraph.Graph:
    sample = cf.split(graph, p=SAMPLE, seed=seed)[0]
    return cf.twin(sample, scale=1 / SAMPLE, seed=seed).to_igraph()


METHODS: dict[str, tuple[Callable[[cf.Graph, int, int], igraph.Graph], int]] = {
    "`twin`": (_ours, 1),
    "`--copies 4`": (_ours, 4),
    FROM_SAMPLE: (_from_sample, 1),
    "ReCoN": (_recon, 1),
    "ReCoN, 4 times": (_recon, 4),
}
"""How each twin is made, and how many times the real graph's size it should have."""


def measure(graph: igraph.Graph, seed: int) -> dict[str, float]:
    """The size of a graph, and each of `MEASURES`."""
    rng = random.Random(seed)
    igraph.set_random_number_generator(rng)
    giant = graph.connected_components().giant()
    sources = rng.sample(range(giant.vcount()), min(SOURCES, giant.vcount()))
    communities = graph.community_leiden("modularity", n_iterations=2)
    return {
        "transitivity": graph.transitivity_undirected(),
        "clustering": graph.transitivity_avglocal_undirected(),
        "assortativity": graph.assortativity_degree(),
        "modularity": graph.modularity(communities),
        "giant": giant.vcount() / graph.vcount(),
        "core": max(graph.coreness()),
        "distance": np.mean(1 / np.array(giant.closeness(sources))),
        "nodes": graph.vcount(),
        "edges": graph.ecount(),
    }


def _signatures(graph: igraph.Graph) -> list[tuple[int, ...]]:
    degrees = graph.degree()
    telling = (around for around in graph.get_adjlist() if len(around) >= LEAST_TELLING_DEGREE)
    return [tuple(sorted(degrees[node] for node in around)) for around in telling]


def copied(real: igraph.Graph, twin: igraph.Graph) -> float:
    """The share of the twin's nodes whose neighbours have just the degrees of some real node's."""
    known, found = set(_signatures(real)), _signatures(twin)
    return sum(signature in known for signature in found) / max(1, len(found))


def errors(path: Path, seed: int, methods: list[str]) -> dict[str, dict[str, float]]:
    """For each method, the signed error in each of `COLUMNS`."""
    graph = cf.read_graph(path, directed=False)
    real = graph.to_igraph()
    truth, found = measure(real, seed), {}
    for method in methods:
        make, times = METHODS[method]
        if method == FROM_SAMPLE and path.name in NO_SAMPLE:
            continue
        try:
            twin = make(graph, times, seed)
        except (cf.CaronFoxError, RuntimeError) as error:  # NetworKit refuses with the second.
            warnings.warn(f"{method} gave no twin of {path.name}: {error}", stacklevel=1)
            found[method] = dict.fromkeys(COLUMNS, np.nan)
            continue
        due = truth | {size: times * truth[size] for size in ("nodes", "edges")}
        found[method] = {
            name: value / due[name] - 1 if name in RELATIVE else value - due[name]
            for name, value in measure(twin, seed).items()
        }
        found[method]["ks"] = ks_2samp(real.degree(), twin.degree(), method="asymp").statistic
        found[method]["copied"] = copied(real, twin)
    return found


def _heading(title: str, *first: str) -> None:
    print(f"\n## {title}\n")
    header(*first, *COLUMNS)


def _cells(values: dict[str, float]) -> list[str]:
    return [format(values[name], ".1%" if name in RELATIVE else ".3f") for name in COLUMNS]


def tables(title: str, paths: list[Path], seeds: list[int], methods: list[str]) -> None:
    """Print each graph's errors as they come, and then their medians."""
    _heading(f"{title}: signed errors", "Graph", "Seed", "Twin")
    rows: dict[str, list[dict[str, float]]] = {method: [] for method in methods}
    for path, seed in itertools.product(paths, seeds):
        for method, found in errors(path, seed, methods).items():
            row(path.name, seed, method, *_cells(found))
            rows[method].append(found)
    _heading(f"{title}: median absolute errors", "Twin", "Twins")
    for method, found in rows.items():
        if made := [own for own in found if np.isfinite(own["ks"])]:
            medians = {name: np.nanmedian([abs(own[name]) for own in made]) for name in COLUMNS}
            row(method, len(made), *_cells(medians))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="*", help="only these files of the folder")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--twins", nargs="+", default=[""], help="only those with these words")
    given = parser.parse_args()
    methods = [method for method in METHODS if any(word in method for word in given.twins)]
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    groups = {"Main graphs": MAIN, "Other graphs": OTHERS}
    for title, files in ({"Chosen graphs": given.files} if given.files else groups).items():
        tables(title, [given.folder / file for file in files], given.seeds, methods)


if __name__ == "__main__":
    main()
