"""What the default model chooses for simulated graphs, and how near it comes to real ones.

python -m studies.choice [--graphs 20] [--data FOLDER]
"""

import argparse
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.graph import Graph
from caronfox.inference.choice import choose
from caronfox.inference.network import arrange
from caronfox.prediction.predictive import Prediction, predict
from caronfox.report.evidence import largest_degrees
from studies.regimes import CASES, SEEDS_A_CASE, log_uniform
from studies.tables import header, row

GRAPHS = {
    "facebook107": "facebook107.edges",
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
DRAWS = 200
EDGES = 1e3, 1e5  # The expected edges of a simulated graph are log-uniform in this range.
MODELS = "mgg", "gg", "blend"


def _taken(case: int, index: int) -> str:
    seed = SEEDS_A_CASE * case + index
    rng = np.random.default_rng(seed)
    measure = cf.resize(CASES[case].draw(rng), edges=log_uniform(rng, *EDGES))
    network = arrange(cf.generate(measure, seed=seed), np.empty(0, np.int64))
    return choose(network, cf.Model("auto"), seed).start.space.model.name


def simulated(graphs: int) -> None:
    """Count the models that are taken for this many graphs of each case."""
    header("Truth", "mGG", "GG", "Blend")
    for case, (title, _, _) in enumerate(CASES):
        taken = Counter(_taken(case, index) for index in range(graphs))
        row(title, *(taken[name] for name in MODELS))


def _single_ks(draws: Prediction, graph: Graph) -> float:
    """The mean distance of one draw from the graph."""
    singles = (
        Prediction(draws.nodes[[g]], draws.edges[[g]], draws.degrees, draws.degree_counts[[g]])
        for g in range(len(draws.nodes))
    )
    return float(np.mean([single.ks(graph.degrees) for single in singles]))


def real(data: Path) -> None:
    """For each real graph, how the mGG and the GG fared, and the draws of the model taken."""
    header("Graph", "mGG", "GG", "Taken", "Pooled", "One draw", "Top hub", "In draws", "Edges")
    for name, file in GRAPHS.items():
        graph = cf.read_graph(data / file, directed=False)
        fit = cf.fit(graph, seed=1)
        draws = predict(posterior_of(fit), graphs=DRAWS, seed=1)
        taken = " + ".join(f"{n} {family}" for family, n in Counter(fit.model.components).items())
        low, high = np.quantile(largest_degrees(draws), [0.025, 0.975])
        least, middle, most = np.quantile(draws.edges / graph.n_edges, [0.025, 0.5, 0.975])
        row(
            name,
            *(f"{fit.choice[family]['ks']:.3f}" for family in ("mgg", "gg")),
            taken + ("" if fit.converged else ", not converged"),
            f"{draws.ks(graph.degrees):.3f}",
            f"{_single_ks(draws, graph):.3f}",
            f"{graph.degrees.max():,}",
            f"{low:,.0f} to {high:,.0f}",
            f"{middle:.0%} ({least:.0%} to {most:.0%})",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=20, help="simulated graphs for each row")
    parser.add_argument("--data", type=Path, help="the folder of the real graphs")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    if arguments.graphs:
        simulated(arguments.graphs)
    if arguments.data:
        print()
        real(arguments.data)


if __name__ == "__main__":
    main()
