import numpy as np
import pytest
from scipy import integrate, stats
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.prediction.links import _chance

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")


@pytest.fixture(scope="module", params=[False, True], ids=["no loops", "loops"])
def fit(request):
    measure = cf.MixedGeneralizedGamma(beta=1, c=1, eta=25)
    graph = cf.generate(measure, seed=2, loops=request.param)
    return cf.fit(graph, seed=1, track=graph.n_nodes, chains=2, draws=1600, threads=1)


@pytest.mark.parametrize(
    ("mean", "shape"),
    [((1e-4, 1e-5), (0.3, 0.05)), ((0.5, 0.7), (2, 0.4)), ((3, 2), (1, 1)), ((1, 0.3), (1e4, 50))],
)
def test_the_rule_against_adaptive_quadrature(mean, shape):
    def given(level):
        w = stats.gamma.ppf(level, shape[1], scale=mean[1] / shape[1])
        return -np.expm1(-shape[0] * np.log1p(2 * w * mean[0] / shape[0]))

    exact = integrate.quad(given, 0, 1, epsabs=0, epsrel=1e-6)[0]
    found = _chance(np.array(mean)[:, None], np.array(shape)[:, None], np.array([False]))
    assert found[0] == pytest.approx(exact, rel=1e-4)


def test_against_full_draws(fit):
    draws = fit.weight_draws()
    labels = draws.columns[[0, 1, 2, 3, 5, 8, 13, 21, 50, -1]].to_numpy()
    i, j = np.triu_indices(len(labels), 0 if fit.graph.loops else 1)
    w = draws[labels].to_numpy()
    chances = -np.expm1(-np.where(i == j, 1, 2) * w[:, i] * w[:, j])
    # Batch means are near enough independent, and near enough normal unless the draws are skewed.
    usable = chances.std(axis=0) < 3 * np.minimum(chances.mean(axis=0), 1 - chances.mean(axis=0))
    batches = chances[:, usable].reshape(50, 64, -1).mean(axis=1)
    assert usable.sum() > 25
    assert_within_error(z_score(batches, fit.edge_probability(labels[i], labels[j])[usable]))
    mean = fit.sociability().set_index("label")["mean"][labels].to_numpy()
    plug_in = -np.expm1(-np.where(i == j, 1, 2) * mean[i] * mean[j])
    assert_rejected(z_score(batches, plug_in[usable]))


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
