"""How far `log_evidence` errs on real graphs: `python -m studies.evidence GRAPH...`.

The measure is fixed at each fit's central draw, which leaves the hard part: the sum over the link
counts. The reference does that sum by thermodynamic integration. With a factor t on each hidden
link, the sum is the collapsed likelihood of the plain degrees at t = 0, and the slope of its log is
the mean number of hidden links over t.
"""

import math
import sys
import warnings
from pathlib import Path

import numpy as np

import caronfox as cf
from caronfox._core import seeds
from caronfox.inference.conditionals.counts import draw_degrees
from caronfox.inference.conditionals.likelihood import log_likelihood
from caronfox.inference.conditionals.saddle import ROOT_TOLERANCE, saddle, workspace
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import arrange
from caronfox.inference.start import tally
from caronfox.measures.base import terms_of

POINTS, WARM_UP, SWEEPS, BATCHES = 8, 50, 1500, 10


def integrated(graph, measure):
    """log p(graph | measure), and its standard error."""
    network, terms = arrange(graph, np.empty(0, np.int64)), terms_of(measure)
    degrees, weights = network.degrees.astype(np.int64), np.empty(graph.n_nodes)
    total = log_likelihood(terms, tally(np.bincount(degrees))) + graph.n_edges * math.log(2)
    rng, variance = seeds.stream(1, "integration"), 0.0
    points, shares = np.polynomial.legendre.leggauss(POINTS)
    for t, share in zip((points + 1) / 2, shares / 2, strict=True):
        slopes = []
        for _ in range(WARM_UP + SWEEPS):
            histogram = tally(np.bincount(degrees))
            work = workspace(histogram, terms)
            saddle(terms, histogram, ROOT_TOLERANCE, work)
            Conditional(terms, histogram, work).draw(rng, degrees, None, weights)
            degrees = draw_degrees(rng, network, math.sqrt(t) * weights)
            slopes.append((degrees.sum() / 2 - graph.n_edges) / t)
        means = np.reshape(slopes[WARM_UP:], (BATCHES, -1)).mean(axis=1)
        total += share * means.mean()
        variance += share**2 * means.var(ddof=1) / BATCHES
    return total, math.sqrt(variance)


def main(paths):
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    print("| Graph | Model | Repeated links | Estimate − reference | sd over seeds |")
    print("| --- | --- | --- | --- | --- |")
    for path in paths:
        graph = cf.read_graph(path)
        for family in "mgg", "gg":
            fit = cf.fit(graph, model=family, seed=1, draws=100)
            model = cf.Model(family, fixed=fit.measure().parameters)
            found = [cf.fit(graph, model=model, seed=s, draws=100).log_evidence for s in range(4)]
            reference, error = integrated(graph, fit.measure())
            repeated = 1 - graph.n_edges / fit.draws["links"].mean()
            print(
                f"| {Path(path).name} | {family} | {repeated:.0%} | "
                f"{np.mean(found) - reference:.1f} ± {error:.1f} | {np.std(found, ddof=1):.1f} |"
            )


if __name__ == "__main__":
    main(sys.argv[1:])
