"""How like real directed networks their twins are: `python -m studies.directed DATA_FOLDER`.

The table "model" pools twins of a fitted blend. The table "structure" measures single structured
twins with igraph, and gives their errors as `studies.structure` does, with directions set aside.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp, spearmanr

import caronfox as cf
from caronfox.graph import reciprocity, skeleton
from studies.structure import FROM_SAMPLE, MEASURES, RELATIVE, SAMPLE, measure
from studies.tables import header, row

GRAPHS = {
    "higgs-reply": "higgs-reply_network.edgelist.gz",
    "CollegeMsg": "CollegeMsg.txt.gz",
    "sx-mathoverflow": "sx-mathoverflow.txt.gz",
    "USairport": "USairport_2010.txt",
    "polblogs": "polblogs.gml",
}
SEED = 1


def _from_sample(graph: cf.Graph) -> cf.Graph:
    sample, _ = cf.split(graph, p=SAMPLE, seed=SEED)
    return cf.twin(sample, scale=1 / SAMPLE, seed=SEED)


STRUCTURED: dict[str, Callable[[cf.Graph], cf.Graph]] = {
    "`twin`": lambda graph: cf.twin(graph, seed=SEED),
    "`--times 4`": lambda graph: cf.twin(graph, times=4, seed=SEED),
    FROM_SAMPLE: _from_sample,
}


def _ks(graph: cf.Graph, twins: list[cf.Graph], degrees: str) -> float:
    """The distance of the twins' pooled degrees from the graph's. `degrees` names an attribute."""
    pooled = np.concatenate([getattr(twin, degrees) for twin in twins])
    return ks_2samp(getattr(graph, degrees), pooled, method="asymp").statistic


def _correlation(graph: cf.Graph) -> float:
    return spearmanr(graph.in_degrees, graph.out_degrees).statistic


def _strong(graph: cf.Graph) -> float:
    """The share of the nodes in the largest strongly connected component."""
    return max(graph.to_igraph().connected_components("strong").sizes()) / graph.n_nodes


def _beside(figure: Callable[[cf.Graph], float], graph: cf.Graph, twins: list[cf.Graph]) -> str:
    return f"{np.mean([figure(twin) for twin in twins]):.3f} for {figure(graph):.3f}"


def _by_direction(graph: cf.Graph, twins: list[cf.Graph]) -> list[str]:
    distances = (_ks(graph, twins, degrees) for degrees in ("in_degrees", "out_degrees"))
    return [*(f"{ks:.3f}" for ks in distances), _beside(reciprocity, graph, twins)]


def model_table(graphs: dict[str, cf.Graph], count: int) -> None:
    """A row for each graph, which pools `count` twins of a blend."""
    header("Graph", "Undirected ks", "In ks", "Out ks", "Reciprocity", "Rank correlation", "Arcs")
    for name, graph in graphs.items():
        fit = cf.fit(graph, model="blend", seed=SEED)
        models = [fit.draw_measure(seed=seed) for seed in range(count)]
        twins = [cf.generate(model, seed=seed) for seed, model in enumerate(models)]
        plain = [cf.generate(model.measure, seed=seed) for seed, model in enumerate(models)]
        arcs = np.mean([twin.n_edges for twin in twins])
        row(
            name,
            f"{_ks(skeleton(graph), plain, 'degrees'):.3f}",
            *_by_direction(graph, twins),
            _beside(_correlation, graph, twins),
            f"{arcs / graph.n_edges - 1:+.1%}",
        )


def _errors(real: cf.Graph, truth: dict[str, float], twin: cf.Graph) -> dict[str, float]:
    """The signed errors of an undirected twin, where `truth` measures the real graph."""
    found = measure(twin.to_igraph(), SEED)
    errors = {"ks": _ks(real, [twin], "degrees")}
    for name in MEASURES:
        gap = found[name] - truth[name]
        errors[name] = gap / truth[name] if name in RELATIVE else gap
    return errors


def _cells(errors: dict[str, float]) -> list[str]:
    return [format(error, ".1%" if name in RELATIVE else ".3f") for name, error in errors.items()]


def structure_tables(graphs: dict[str, cf.Graph]) -> None:
    """A row for each structured twin of each graph, and then the median absolute errors."""
    header("Graph", "Twin", "ks", *MEASURES, "In ks", "Out ks", "Reciprocity", "Strong component")
    by_method: dict[str, list[dict[str, float]]] = {method: [] for method in STRUCTURED}
    for name, graph in graphs.items():
        real = skeleton(graph)
        truth = measure(real.to_igraph(), SEED)
        for method, make in STRUCTURED.items():
            twin = make(graph)
            errors = _errors(real, truth, skeleton(twin))
            by_method[method].append(errors)
            directed = *_by_direction(graph, [twin]), _beside(_strong, graph, [twin])
            row(name, method, *_cells(errors), *directed)
    print()
    header("Twin", "ks", *MEASURES)
    for method, found in by_method.items():
        medians = {name: np.median([abs(own[name]) for own in found]) for name in found[0]}
        row(method, *_cells(medians))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("model", "structure"), help="make only this table")
    parser.add_argument("--twins", type=int, default=60, help="how many twins of a blend to pool")
    options = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    graphs = {
        name: cf.read_graph(options.folder / file, directed=True) for name, file in GRAPHS.items()
    }
    if options.only != "structure":
        model_table(graphs, options.twins)
        print()
    if options.only != "model":
        structure_tables(graphs)


if __name__ == "__main__":
    main()
