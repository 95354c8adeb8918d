import numpy as np
import pytest
from scipy import integrate, stats
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.prediction.links import Pulls, any_link
from caronfox.prediction.redraw import Redraws

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")


@pytest.fixture(scope="module", params=[False, True], ids=["no loops", "loops"])
def fit(request):
    measure = cf.MixedGeneralizedGamma(beta=1, c=1, eta=25)
    graph = cf.generate(measure, seed=2, loops=request.param)
    return cf.fit(graph, model="mgg", seed=1, chains=2, draws=400, threads=1)


@pytest.mark.parametrize(("mean", "shape"), [(1e-4, 0.05), (0.01, 0.4), (0.05, 2), (1, 1e4)])
def test_pulls_against_adaptive_quadrature(mean, shape):
    """Among 400 like nodes. In a posterior, u w has a scale of about 1 or less, as it has here."""
    pulls = Pulls.of(np.full(400, mean), np.full(400, mean / shape**0.5), None)
    u = 2 * pulls.mean.sum()

    def given(level, power):
        w = max(stats.gamma.ppf(level, shape, scale=mean / shape), 1e-100)
        return w**power / -np.expm1(-u * w)

    exact = [integrate.quad(given, 0, 1, (power,), epsrel=1e-5)[0] for power in (1, 2)]
    assert [pulls.mean[0], pulls.paired[0]] == pytest.approx(exact, rel=5e-3)


def test_the_chance_of_any_link_is_that_of_each_named_law():
    laws = [stats.binom(1, 0.3), stats.binom(4, 0.9), stats.poisson(2), stats.nbinom(0.5, 0.2)]
    mean, variance = np.array([law.stats() for law in laws]).T
    found = any_link(mean, (variance - mean) / mean**2)
    assert found == pytest.approx([law.sf(0) for law in laws])


def test_against_redrawn_graphs(fit):
    """The edges between each two classes of degree, and the loops."""
    graph = fit.graph
    classes = np.eye(4)[np.digitize(graph.degrees, [2, 4, 16])]

    def counts(table):
        between = (classes.T @ table @ classes)[np.triu_indices(4)]
        return np.append(between, table.trace()) if graph.loops else between

    redraws = Redraws(posterior_of(fit))
    drawn = [counts(redraws.draw(seed).to_scipy().toarray()) for seed in range(100)]
    table = fit.edge_probability(graph.labels[:, None], graph.labels)
    assert_within_error(z_score(drawn, counts(table)))
    mean = fit.sociability()["mean"].to_numpy()
    assert_rejected(z_score(drawn, counts(-np.expm1(-2 * np.outer(mean, mean)))))


@pytest.mark.parametrize("two_mode", [False, True])
def test_the_chances_of_a_graph_of_leaves_add_up_to_its_edges(two_mode):
    measure = cf.GeneralizedGamma(sigma=0.85, tau=5, eta=15)
    graph = cf.generate(cf.TwoMode(measure, measure.scaled(2)) if two_mode else measure, seed=1)
    fit = cf.fit(graph, model="gg", two_mode=two_mode, chains=1, draws=64, seed=1)
    total = fit.edge_probability(graph.labels[:, None], graph.labels).sum() / 2
    assert np.mean(graph.degrees == 1) > 0.8
    assert abs(total - graph.n_edges) < graph.n_edges**0.5


def test_shapes_symmetry_and_the_diagonal(fit):
    labels = fit.graph.labels[:60]
    table = fit.edge_probability(labels[:, None], labels)
    assert table.shape == (60, 60)
    assert np.array_equal(table, table.T)
    assert ((table >= 0) & (table <= 1)).all()
    assert (table.diagonal() > 0).all() if fit.graph.loops else not table.diagonal().any()
    one = fit.edge_probability(3, "7")
    assert type(one) is float
    assert one == table[3, 7]
    assert fit.edge_probability([], []).shape == (0,)
    with pytest.raises(cf.CaronFoxError, match="no node 'absent'"):
        fit.edge_probability("absent", 1)
    with pytest.raises(cf.CaronFoxError, match="matching shapes"):
        fit.edge_probability([1, 2], [3, 4, 5])
