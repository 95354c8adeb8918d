"""How well overlapping communities predict links: `python -m studies.overlapping FOLDER`.

FOLDER holds the real graphs. Names after it pick some of the rows.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np

import caronfox as cf
from caronfox.graph import by_side
from studies.tables import header, row

FILES = {
    "facebook107": "graphs/facebook107.edges",
    "email_eu": "tables/email_eu.txt.gz",
    "polblogs": "graphs/polblogs.gml",
    "USairport": "graphs/USairport_2010.txt",
    "cora": "graphs/cora_citation.txt.gz",
    "twitch": "tables/twitch_edges.csv.gz",
    "ca-CondMat": "graphs/ca-CondMat.txt.gz",
    "CollegeMsg": "graphs/CollegeMsg.txt.gz",
    "power": "graphs/power.gml",
    "higgs-reply": "graphs/higgs-reply_network.edgelist.gz",
    "marvel": "graphs/marvel-bimodal-edges.csv.gz",
}
TWO_MODE = {"marvel"}
NO_COMMUNITIES = {"mGG draw": cf.MixedGeneralizedGamma(beta=1, c=1, eta=250)}
LEAST_EDGES = 100  # A bin of this many has an error of a tenth.
PAIRS = 1_000_000  # The sum over all pairs is estimated from this many.


def summed_chances(fit: cf.Fit) -> float:
    """The sum of `edge_probability` over all pairs, as a share of the edges."""
    graph, rng = fit.graph, np.random.default_rng(1)
    sides = by_side(graph, np.arange(graph.n_nodes))
    labels, odds = [], np.ones(PAIRS)
    for nodes in sides[0], sides[-1]:
        chances = graph.degrees[nodes] / graph.degrees[nodes].sum()
        picked = rng.choice(len(nodes), PAIRS, p=chances)
        labels.append(graph.labels[nodes[picked]])
        odds *= chances[picked]
    return np.mean(fit.edge_probability(*labels) / odds) * len(sides) / 2 / graph.n_edges


def found_to_expected(checks: list) -> str:
    """Its range over the tenfold bins of chance with enough hidden edges, found or expected."""
    predicted, observed, edges = np.hstack([check.calibration["communities"] for check in checks])
    seen = observed > 0
    bins = (-np.log10(predicted[seen])).astype(int)
    found, expected = (
        np.bincount(bins, edges[seen] * r) for r in (1, predicted[seen] / observed[seen])
    )
    enough = np.maximum(found, expected) >= LEAST_EDGES
    ratios = found[enough] / expected[enough]
    return f"{ratios.min():.2f} to {ratios.max():.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m studies.overlapping")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=[*FILES, *NO_COMMUNITIES])
    parser.add_argument("--splits", type=int, default=3, help="how many to average over")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    scores = "AUC", "without", "Resource allocation", "Log score", "without"
    header("Graph", *scores, "Found / expected", "Sum / edges")
    for name in given.names:
        if name in FILES:
            sided = {"two_mode": True} if name in TWO_MODE else {}
            graph = cf.read_graph(given.folder / FILES[name], directed=False, **sided)
        else:
            graph = cf.generate(NO_COMMUNITIES[name], seed=1)
        options = {"two_mode": name in TWO_MODE, "threads": given.threads}
        checks = [cf.check_links(graph, seed=seed, **options) for seed in range(given.splits)]
        aucs, logs = (
            np.mean([list(getattr(check, score).values()) for check in checks], axis=0)
            for score in ("auc", "log_score")
        )
        shown = [*(f"{auc:.3f}" for auc in aucs), ""][:3]
        total = f"{summed_chances(checks[0].fit):.2f}"
        row(name, *shown, *(f"{log:.2f}" for log in logs), found_to_expected(checks), total)


if __name__ == "__main__":
    main()
