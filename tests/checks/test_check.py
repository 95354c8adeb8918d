import copy

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from stats import Z, assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.prediction.predictive import Prediction, posterior_measures, predict

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")


@pytest.fixture(scope="module")
def graph():
    return cf.generate(cf.GeneralizedGamma(sigma=0.5, tau=5, eta=300), seed=1)


@pytest.fixture(scope="module")
def result(graph):
    return cf.check(graph, model="gg", p=0.3, graphs=100, seed=1, threads=1)


def test_ks_and_tail_counts_against_plain_lists():
    first, second, seen = [1, 1, 2, 100_000], [1, 3, 3, 3], [1, 2, 2, 5, 7]
    counts = np.array([[2, 1, 0, 1], [1, 0, 3, 0]])
    drawn = Prediction(np.array([4, 4]), np.array([0, 0]), np.array([1, 2, 3, 100_000]), counts)
    assert drawn.ks(seen) == pytest.approx(stats.ks_2samp(first + second, seen).statistic)
    assert drawn.at_least([1, 3, 4, 10**6]).tolist() == [[4, 1, 1, 0], [4, 3, 0, 0]]


def test_graphs_come_from_distinct_draws_at_the_size_of_the_complement(result):
    measures = posterior_measures(posterior_of(result.fit), 100, result.seed)
    assert len(set(measures)) > 80
    sizes = np.c_[result.prediction.nodes, result.prediction.edges]
    for scale, judge in (0.7 / 0.3, assert_within_error), (1 / 0.3, assert_rejected):
        expected = [cf.expect(measure.scaled(scale), max_degree=1) for measure in measures]
        judge(z_score(sizes - [(e.nodes, e.edges) for e in expected], 0))


def test_the_true_model_predicts_the_held_out_graph(graph, result):
    train, test = cf.split(graph, p=0.3, seed=1)
    assert np.array_equal(result.train.labels, train.labels)
    assert np.array_equal(result.test.labels, test.labels)
    drawn = result.prediction
    for values, seen in (drawn.nodes, test.n_nodes), (drawn.edges, test.n_edges):
        assert abs(values.mean() - seen) < Z * values.std()
    shares = drawn.degree_counts.cumsum(axis=1) / drawn.nodes[:, None]
    noise = Z * shares.std(axis=0).max()
    assert result.ks < noise
    wrong = cf.Model("gg", fixed={"sigma": -1})
    assert cf.check(graph, model=wrong, p=0.3, graphs=10, seed=1, threads=1).ks > noise


def test_the_result_is_the_same_on_any_workers(graph, result, cluster):
    for where in {"threads": 3}, {"scheduler": cluster}:
        again = cf.check(graph, model="gg", p=0.3, graphs=100, seed=1, **where)
        assert np.array_equal(again.prediction.degree_counts, result.prediction.degree_counts)
        assert again.ks == result.ks


def test_empty_graphs_are_counted(result):
    drawn = predict(posterior_of(result.fit), scale=1e-12, graphs=5, seed=1)
    assert drawn.nodes.tolist() == drawn.edges.tolist() == [0] * 5
    assert drawn.ks(result.test.degrees) == 1
    assert not drawn.at_least([1, 2]).any()


def test_graphs_that_are_too_large_are_left_out_with_a_warning(result):
    wild = copy.deepcopy(result.fit)
    wild.draws["log_eta"][0] += 10
    with pytest.warns(cf.CaronFoxWarning, match="too large to draw"):
        drawn = predict(posterior_of(wild), graphs=40, seed=1)
    assert 0 < drawn.too_large == 40 - len(drawn.nodes)
    wild.draws["log_eta"] += 10
    with pytest.raises(cf.TooLargeError, match="every graph"):
        predict(posterior_of(wild), graphs=5, seed=1)


@pytest.mark.parametrize("edges", [[(1, 2)], nx.star_graph(200)], ids=["one edge", "star"])
def test_a_graph_that_cannot_be_split(edges):
    with pytest.raises(cf.CaronFoxError, match="has no edge at p"):
        cf.check(edges, seed=1)


def test_command(graph, cli, tmp_path):
    cf.write_graph(graph, path := tmp_path / "g.txt")
    flags = "--model", "gg", "--p", 0.3, "--seed", 1, "--graphs", 20, "--threads", 1
    found = cli("check", path, *flags, "--json").json
    same = cf.check(path, model="gg", p=0.3, seed=1, graphs=20, threads=1)
    assert (found["p"], found["ks"]) == (0.3, same.ks)
    assert found["train"] == {"nodes": same.train.n_nodes, "edges": same.train.n_edges}
    assert found["test"] == {"nodes": same.test.n_nodes, "edges": same.test.n_edges}
    assert found["predicted"]["edges"]["median"] == np.median(same.prediction.edges)
    assert set(found["predicted"]["nodes"]) == {"median", "q025", "q975"}
    assert "Kolmogorov" in cli("check", path, *flags, "--plot", tmp_path / "check.png").out
    assert (tmp_path / "check.png").read_bytes().startswith(b"\x89PNG")
    refused = cli("check", tmp_path / "absent.txt", "--plot", tmp_path / "check.doc")
    assert refused.status == 2
    assert "must end in" in refused.err
