"""How like real networks their generated twins are: `python -m studies.twins DATA_FOLDER`."""

import argparse
import time
import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.prediction.predictive import Prediction, predict
from caronfox.report.evidence import largest_degrees
from studies.tables import header, row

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
TWINS = 200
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
    distances = []
    for index in range(len(twins.nodes)):
        one = slice(index, index + 1)
        twin = Prediction(
            twins.nodes[one], twins.edges[one], twins.degrees, twins.degree_counts[one]
        )
        distances.append(twin.ks(graph.degrees))
    return float(np.mean(distances))


class _Trial(NamedTuple):
    """One model's fit, the CPU time that it took, and its twins."""

    fit: cf.Fit
    seconds: float
    twins: Prediction


def _try(graph: cf.Graph, model: str) -> _Trial:
    began = time.process_time()
    fit = cf.fit(graph, model=model, seed=1)
    seconds = time.process_time() - began
    return _Trial(fit, seconds, predict(posterior_of(fit), graphs=TWINS, seed=1))


def _row(graph: cf.Graph) -> list[str]:
    """Each model's pooled ks, and then the blend's other figures. Its time is over the mGG's."""
    mgg, gg, blend = (_try(graph, model) for model in ("mgg", "gg", "blend"))
    counts = Counter(blend.fit.model.components)
    low, high = np.quantile(largest_degrees(blend.twins), [0.025, 0.975])
    least, middle, most = np.quantile(blend.twins.edges / graph.n_edges, [0.025, 0.5, 0.975])
    return [
        *(f"{trial.twins.ks(graph.degrees):.3f}" for trial in (mgg, gg, blend)),
        f"{_single_ks(blend.twins, graph):.3f}",
        " + ".join(f"{count} {name}" for name, count in counts.items()),
        f"{blend.seconds / mgg.seconds:.0f}" + ("" if blend.fit.converged else ", not converged"),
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
    header(*COLUMNS)
    for name, file in GRAPHS.items():
        row(name, *_row(cf.read_graph(folder / file)))


if __name__ == "__main__":
    main()
