"""How like real networks their generated twins are: `python -m studies.twins DATA_FOLDER`."""

import argparse
import warnings
from pathlib import Path

import numpy as np

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.prediction.predictive import Prediction, predict

GRAPHS = {
    "Douban": "douban.txt.gz",
    "Cannes2013": "Cannes2013.txt.gz",
    "higgs-reply": "higgs-reply_network.edgelist.gz",
    "ia-email-EU": "ia-email-EU.mtx",
    "sx-mathoverflow": "sx-mathoverflow.txt.gz",
    "email-Enron": "email-Enron.txt.gz",
    "as-22july06": "as-22july06.gml.gz",
}


def _single_ks(twins: Prediction, graph: cf.Graph) -> float:
    """The mean distance of one twin from the graph."""
    rows = (slice(i, i + 1) for i in range(len(twins.nodes)))
    alone = (
        Prediction(twins.nodes[i], twins.edges[i], twins.degrees, twins.degree_counts[i])
        for i in rows
    )
    return float(np.mean([twin.ks(graph.degrees) for twin in alone]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    print("| Graph | mGG | GG | Blend | Components | Converged | One twin | Nodes | Edges |")
    print("|" + " --- |" * 9)
    for name, file in GRAPHS.items():
        graph, cells = cf.read_graph(folder / file), [name]
        for model in ("mgg", "gg", "blend"):
            fit = cf.fit(graph, model=model, seed=1)
            twins = predict(posterior_of(fit), graphs=200, seed=1)
            cells.append(f"{twins.ks(graph.degrees):.3f}")
        cells += [str(len(fit.model.components)), "yes" if fit.converged else "no"]
        cells.append(f"{_single_ks(twins, graph):.3f}")
        for counts, seen in ((twins.nodes, graph.n_nodes), (twins.edges, graph.n_edges)):
            cells.append(f"{counts.mean() / seen - 1:+.1%} ± {counts.std() / seen:.1%}")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
