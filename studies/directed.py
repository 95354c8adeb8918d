"""How like real directed networks their twins are: `python -m studies.directed DATA_FOLDER`."""

import argparse
import warnings
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp, spearmanr

import caronfox as cf
from caronfox.graph import reciprocity

GRAPHS = {
    "higgs-reply": "higgs-reply_network.edgelist.gz",
    "CollegeMsg": "CollegeMsg.txt.gz",
    "sx-mathoverflow": "sx-mathoverflow.txt.gz",
    "USairport": "USairport_2010.txt",
    "polblogs": "polblogs.gml",
}


def _ks(graph: cf.Graph, twins: list[cf.Graph], name: str) -> str:
    pooled = np.concatenate([getattr(twin, name) for twin in twins])
    return f"{ks_2samp(getattr(graph, name), pooled, method='asymp').statistic:.3f}"


def _correlation(graph: cf.Graph) -> float:
    return spearmanr(graph.in_degrees, graph.out_degrees).statistic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--twins", type=int, default=60)
    options = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    print("| Graph | Undirected ks | In ks | Out ks | Reciprocity | Rank correlation | Arcs |")
    print("|" + " --- |" * 7)
    for name, file in GRAPHS.items():
        graph = cf.read_graph(options.folder / file, directed=True)
        fit = cf.fit(graph, model="blend", seed=1)
        models = [fit.draw_measure(seed=seed) for seed in range(options.twins)]
        twins = [cf.generate(model, seed=seed) for seed, model in enumerate(models)]
        plain = [cf.generate(model.measure, seed=seed) for seed, model in enumerate(models)]
        cells = [name, _ks(cf.as_graph(graph, directed=False), plain, "degrees")]
        cells += [_ks(graph, twins, "in_degrees"), _ks(graph, twins, "out_degrees")]
        for figure in reciprocity, _correlation:
            cells.append(f"{np.mean(list(map(figure, twins))):.3f} for {figure(graph):.3f}")
        cells.append(f"{np.mean([twin.n_edges for twin in twins]) / graph.n_edges - 1:+.1%}")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
