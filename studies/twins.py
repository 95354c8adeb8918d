"""How like real networks their generated twins are: `python -m studies.twins DATA_FOLDER`."""

import argparse
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.prediction.predictive import Prediction, predict
from caronfox.report.evidence import largest_degrees

GRAPHS = {
    "marvel": "marvel-bimodal-edges.csv.gz",
    "as-22july06": "as-22july06.gml.gz",
    "ca-CondMat": "ca-CondMat.txt.gz",
    "cora": "cora_citation.txt.gz",
    "soc-gplus": "soc-gplus.txt.gz",
    "sx-mathoverflow": "sx-mathoverflow.txt.gz",
    "ia-email-EU": "ia-email-EU.mtx",
    "email-Enron": "email-Enron.txt.gz",
    "higgs-reply": "higgs-reply_network.edgelist.gz",
    "Douban": "douban.txt.gz",
    "bahamas": "bahamas.txt.gz",
    "Cannes2013": "Cannes2013.txt.gz",
}
COLUMNS = [
    "Graph",
    "mGG",
    "GG",
    "Blend",
    "One twin",
    "Components",
    "Time",
    "Top hub",
    "In twins",
    "Edges",
]


def _single_ks(twins: Prediction, graph: cf.Graph) -> float:
    """The mean distance of one twin from the graph."""
    rows = (slice(i, i + 1) for i in range(len(twins.nodes)))
    alone = (
        Prediction(twins.nodes[i], twins.edges[i], twins.degrees, twins.degree_counts[i])
        for i in rows
    )
    return float(np.mean([twin.ks(graph.degrees) for twin in alone]))


def _row(graph: cf.Graph) -> list[str]:
    cells, seconds = [], {}
    for model in ("mgg", "gg", "blend"):
        began = time.process_time()
        fit = cf.fit(graph, model=model, seed=1)
        seconds[model] = time.process_time() - began
        twins = predict(posterior_of(fit), graphs=200, seed=1)
        cells.append(f"{twins.ks(graph.degrees):.3f}")
    counts = Counter(fit.model.components)
    low, high = np.quantile(largest_degrees(twins), [0.025, 0.975])
    least, middle, most = np.quantile(twins.edges / graph.n_edges, [0.025, 0.5, 0.975])
    return [
        *cells,
        f"{_single_ks(twins, graph):.3f}",
        " + ".join(f"{count} {name}" for name, count in counts.items()),
        f"{seconds['blend'] / seconds['mgg']:.0f}" + ("" if fit.converged else ", not converged"),
        f"{graph.degrees.max():,}",
        f"{low:,.0f} to {high:,.0f}",
        f"{middle:.0%} ({least:.0%} to {most:.0%})",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    small = cf.generate(cf.GeneralizedGamma(sigma=0.3, tau=5, eta=200), seed=1)
    cf.fit(small, seed=1, draws=16)  # So that no timed fit compiles.
    print("|", " | ".join(COLUMNS), "|")
    print("|" + " --- |" * len(COLUMNS))
    for name, file in GRAPHS.items():
        print("|", " | ".join([name, *_row(cf.read_graph(folder / file))]), "|", flush=True)


if __name__ == "__main__":
    main()
