"""The log evidence, against sums and integrals that are done the slow way."""

import itertools
import math

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

import caronfox as cf
from caronfox.inference.conditionals.likelihood import log_likelihood
from caronfox.inference.start import tally
from caronfox.measures.base import terms_of

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
GG = cf.GeneralizedGamma
SHAPE = {"sigma": 0.3, "tau": 4.0}
MOST_LINKS = 6  # Of one pair, in the sums below. At this τ, more are too rare to count.


def summed(edges, measure, *, loops=False, sides=None):
    """log p(graph | measure), with every link count listed."""
    nodes = np.max(edges) + 1
    hidden = [] if loops or sides is not None else [(i, i) for i in range(nodes)]
    pairs = np.array([*edges, *hidden])
    ranges = [range(1, MOST_LINKS + 1)] * len(edges) + [range(3)] * len(hidden)
    counts = np.array(list(itertools.product(*ranges)))
    logs = (counts * math.log(2) * (pairs[:, 0] != pairs[:, 1]) - gammaln(counts + 1)).sum(axis=1)
    ends = np.array([np.bincount(pair, minlength=nodes) for pair in pairs])
    degrees, which = np.unique(counts @ ends, axis=0, return_inverse=True)
    groups = [slice(None)] if sides is None else [sides == 0, sides == 1]
    terms = terms_of(measure)
    own = [sum(log_likelihood(terms, tally(np.bincount(m[g]))) for g in groups) for m in degrees]
    return logsumexp(logs + np.array(own)[which])


@pytest.mark.parametrize("kind", ["plain", "loops", "two modes"])
def test_a_fixed_measure_gives_the_sum_over_the_link_counts(kind):
    edges = [(0, 1), (1, 2), *([(1, 1)] if kind == "loops" else [])]
    sides = np.array([0, 1, 0]) if kind == "two modes" else None
    graph = cf.Graph(np.array(edges), 3, loops=kind == "loops", sides=sides)
    model = cf.Model("gg", fixed=SHAPE | {"eta": 3})
    fit = cf.fit(graph, model=model, two_mode=kind == "two modes", seed=1, draws=100)
    exact = summed(edges, GG(**SHAPE, eta=3), loops=graph.loops, sides=sides)
    # 64 importance weights, whose logs have an sd of about 0.2 here, err by about 0.025.
    assert fit.log_evidence == pytest.approx(exact, abs=0.1)


def test_free_parameters_are_integrated_over_their_prior():
    """The prior on σ is cut at 1, which leaves 76% of it."""
    graph = cf.generate(GG(sigma=0.6, tau=20, eta=25), seed=1)
    fixed = {"tau": 20, "eta": 25}

    def evidence(**settings):
        return cf.fit(graph, model=cf.Model("gg", **settings), seed=1, draws=64).log_evidence

    grid = np.linspace(0.36, 0.68, 9)
    logs = np.array([evidence(fixed=fixed | {"sigma": sigma}) for sigma in grid])
    assert max(logs[0], logs[-1]) < logs.max() - 4
    density = -((grid - 0.3) ** 2) / 2 - math.log(math.tau**0.5 * 0.758)
    exact = logsumexp(logs + density) + math.log(grid[1] - grid[0])
    free = evidence(fixed=fixed, priors={"sigma": "scipy.norm:0.3,1"})
    assert free == pytest.approx(exact, abs=0.12)


def test_it_prefers_the_true_family_and_ignores_directions_and_files(tmp_path):
    graph = cf.generate(GG(sigma=-1, tau=10, eta=2000), seed=1)
    fits = {name: cf.fit(graph, model=name, seed=1, draws=100) for name in ("gg", "mgg", "pgg")}
    assert fits["gg"].log_evidence > fits["mgg"].log_evidence + 10
    assert abs(fits["gg"].log_evidence - fits["pgg"].log_evidence) < 10  # It holds the GG, nearly.
    fits["gg"].save(tmp_path / "fit.nc")
    assert cf.load_fit(tmp_path / "fit.nc").log_evidence == fits["gg"].log_evidence
    arcs = cf.Graph(graph.edges, graph.n_nodes, directed=True)
    directed = cf.fit(arcs, model="gg", seed=1, draws=100)
    assert directed.log_evidence == pytest.approx(fits["gg"].log_evidence, abs=1)
