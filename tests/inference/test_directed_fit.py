from pathlib import Path

import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.graph import reciprocity, skeleton
from caronfox.models.directed import mean_shares

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")

TRUTH = cf.Directed(
    cf.GeneralizedGamma(sigma=0.3, tau=10, eta=300),
    shares=[[0.85, 0.05, 0.1], [0.05, 0.9, 0.05], [0.2, 0.2, 0.6]],
    mix=[[0.2, 0.55, 0.25], [0.6, 0.15, 0.25]],
    times=[19.78],  # Here ō = n̄, as in any graph, where each arc has one end of each kind.
)
QUICK = {"model": "gg", "chains": 2, "draws": 32, "threads": 1}


@pytest.fixture(scope="module")
def graph():
    return cf.generate(TRUTH, seed=1)


@pytest.fixture(scope="module")
def fit(graph):
    return cf.fit(graph, seed=1, **QUICK)


@pytest.fixture
def file(graph, tmp_path):
    cf.write_graph(graph, tmp_path / "arcs.txt")
    return tmp_path / "arcs.txt"


def moments(model):
    """The mean shares, and their mean squares, of light, middling and heavy nodes."""
    past = np.exp(-np.outer([0.02, 0.07, 0.2], [0, *model.times, np.inf]))
    return (-np.diff(past) @ model.mix @ np.hstack([model.shares, model.shares**2])).ravel()


def test_known_shares_are_recovered():
    assert np.ptp(mean_shares(TRUTH)[:2]) < 1e-3
    found = []
    for seed in range(30):
        fit = cf.fit(cf.generate(TRUTH, seed=seed), seed=seed, **QUICK)
        found.append(np.mean([moments(fit.draw_measure(seed=s)) for s in range(20)], axis=0))
    assert_within_error(z_score(found, moments(TRUTH)))
    assert np.abs(np.mean(found, axis=0) - moments(TRUTH)).max() < 0.03
    reversed_arcs = cf.Directed(
        TRUTH.measure, shares=TRUTH.shares[:, [1, 0, 2]], mix=TRUTH.mix, times=TRUTH.times
    )
    assert_rejected(z_score(found, moments(reversed_arcs)))
    assert_rejected(z_score(found, moments(cf.Directed(TRUTH.measure, shares=TRUTH.shares))))


def test_the_measure_is_that_of_the_linked_pairs(graph, fit):
    plain = cf.fit(graph, directed=False, seed=1, **QUICK)
    assert plain.graph.n_edges == skeleton(graph).n_edges
    assert plain.measure() == fit.measure().measure
    assert "mutual_share" in fit.summary().index
    assert "mutual_share" not in plain.summary().index


@pytest.mark.parametrize(
    ("pairs", "returned"),
    [([(1, 2)], 0), ([(1, 2), (2, 1)], 1), ([(0, i) for i in range(1, 9)], 0)],
)
def test_a_kind_of_tie_that_the_graph_lacks_is_never_drawn(pairs, returned):
    shares = cf.fit(pairs, directed=True, seed=1, **QUICK).draw_measure(seed=1).shares
    assert np.all(shares[:, 2] == returned)


def test_saved_fits(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    again = cf.load_fit(tmp_path / "fit.nc")
    assert again.graph.directed
    assert again.draw_measure(seed=4) == fit.draw_measure(seed=4)
    assert np.array_equal(again.generate(seed=2).edges, fit.generate(seed=2).edges)
    assert fit.to_datatree()["role_data/shares"].dims == ("role_draw", "role", "tie")


def test_the_fixture_opens():
    old = cf.load_fit(Path(__file__).parents[1] / "fixtures" / "fit-v2-directed.nc")
    assert (old.graph.n_edges, reciprocity(old.graph)) == (4, 0.5)
    assert old.measure().shares.shape == (7, 3)


def test_a_cluster_gives_the_same_draws(graph, fit, cluster):
    far = cf.fit(graph, seed=1, scheduler=cluster, **QUICK | {"threads": None})
    assert far.draw_measure(seed=3) == fit.draw_measure(seed=3)


def test_forecasts_count_arcs(graph, fit):
    assert fit.forecast(scale=1).edges["median"] == graph.n_edges
    for fresh in False, True:
        edges = fit.forecast(scale=3, fresh=fresh).edges
        assert edges["q025"] < cf.expect(fit.measure().scaled(3)).edges < edges["q975"]
    again = fit.forecast(edges=round(edges["median"]))
    assert again.edges["median"] == round(edges["median"])
    assert again.scale == pytest.approx(3, rel=0.05)


def test_split_keeps_directions(graph, file):
    train, _ = cf.split(file, seed=1)
    assert np.array_equal(skeleton(train).edges, cf.split(file, directed=False, seed=1)[0].edges)
    assert set(map(tuple, train.labels[train.edges])) <= set(map(tuple, graph.edges))


def test_commands(cli, file, tmp_path):
    saved, twin, page = (tmp_path / name for name in ("fit.nc", "twin.txt", "page.html"))
    flags = "--directed", "--model=gg", "--seed=1"
    found = cli("fit", file, *flags, "--draws=32", "--out", saved, "--json").json
    assert found["directed"]
    assert 0 < found["parameters"]["mutual_share"]["median"] < 1
    assert "arcs" in cli("generate", "--from", saved, "--out", twin).out
    assert cf.read_graph(twin).info["declares_directed"]
    assert "reciprocity" in cli("expect", "--from", saved).out
    assert "arcs" in cli("forecast", saved, "--scale=2").out
    found = cli("check", file, *flags, "--p=0.5", "--graphs=8", "--json").json
    assert found["ks"] == max(found["ks_in"], found["ks_out"]) < 0.1
    assert cli("report", saved, "--graphs=5", "--out", page).status == 0
    assert "Highest in-degree" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flag", "words"),
    [("--method=hmc", "undirected"), ("--loops", "no loops"), ("--two-mode", "directed")],
)
def test_refusals(cli, file, flag, words):
    result = cli("fit", file, "--directed", flag)
    assert result.status == 2
    assert words in result.err.splitlines()[-1]


def test_a_resumed_fit_has_the_same_roles(graph, fit, tmp_path, monkeypatch):
    def full_disk(*_):
        raise cf.CaronFoxError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(cf.Fit, "save", full_disk)
        with pytest.raises(cf.CaronFoxError, match="--resume"):
            cf.fit(graph, seed=1, out=tmp_path / "fit.nc", **QUICK)
    resumed = cf.fit(graph, out=tmp_path / "fit.nc", resume=True, **QUICK)
    assert resumed.draw_measure(seed=3) == fit.draw_measure(seed=3)
