"""`check` with a `Fit`, `compare` with `Model`s, and generators as seeds."""

import math

import numpy as np
import pytest

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
TRUTH = cf.GeneralizedGamma(sigma=0.5, tau=10, eta=80)
WRONG = cf.Model("gg", fixed={"sigma": -3})


@pytest.fixture(scope="module")
def graph():
    # In this order hubs are at one end of their edges, which gives `of_kind` telling directions.
    return cf.generate(TRUTH, seed=1, shuffle=False)


@pytest.fixture
def short_chains(monkeypatch):
    for length in "WHOLE", "SAMPLE":
        monkeypatch.setattr(f"caronfox.checks.compare.{length}", {"chains": 1, "draws": 16})
    monkeypatch.setattr("caronfox.checks.compare._GRAPHS", (3, 3))


def of_kind(kind, graph):
    if kind == "two_mode":
        return cf.generate(cf.TwoMode(TRUTH, TRUTH), seed=1)
    return cf.Graph(graph.edges, graph.n_nodes, directed=kind == "directed")


@pytest.mark.parametrize("kind", ["plain", "two_mode", "directed"])
def test_check_takes_a_fits_model_and_settings(graph, kind):
    family = "pgg" if kind == "plain" else "gg"
    graph, model = of_kind(kind, graph), cf.Model(family, priors={"tau": "gamma:2,2"})
    fit = cf.fit(graph, model=model, two_mode=kind == "two_mode", chains=2, draws=24, seed=7)
    check = cf.check(fit, graphs=3)
    settings = check.fit.settings
    assert (check.fit.model, check.seed) == (fit.model, 7)
    assert (settings["chains"], settings["draws"]) == (2, 24)
    assert bool(check.prediction.by_side) == (kind == "two_mode")
    assert bool(check.prediction.by_direction) == (kind == "directed")


def test_a_fit_may_be_saved_or_stand_as_the_model(graph, tmp_path):
    fit = cf.fit(graph, model="gg", chains=1, draws=16, seed=7, out=tmp_path / "fit.nc")
    check = cf.check(fit, graphs=3)
    assert cf.check(tmp_path / "fit.nc", graphs=3).ks == check.ks
    assert cf.check(graph, model=fit, graphs=3).ks == check.ks
    with pytest.raises(cf.CaronFoxError, match="has its model already"):
        cf.check(fit, model="mgg")


@pytest.mark.parametrize(
    "size",
    [
        {"fixed": {"eta": 80}},
        {"fixed": {"log_eta": math.log(80)}},
        {"priors": {"eta": "uniform:79,81"}},
    ],
)
def test_a_fits_size_is_scaled_to_the_sample(graph, size):
    fit = cf.fit(graph, model=cf.Model("gg", **size), chains=1, draws=16, seed=1)
    assert cf.check(fit, p=0.25, graphs=2).fit.draws["eta"] == pytest.approx(20, abs=0.25)


def test_compare_takes_models(graph, short_chains):
    result = cf.compare(graph, models=[WRONG, "gg", cf.Model("pgg")], splits=2, seed=1)
    wrong = "Model('gg', fixed={'sigma': -3.0})"
    assert list(result.models) == [wrong, "Model('gg')", "pgg"]
    assert result.fits[wrong].model == WRONG
    assert result.best != wrong
    assert result.sigma["median"] == np.median(result.fits["Model('gg')"].draws["sigma"])


@pytest.mark.parametrize("kind", ["two_mode", "directed"])
def test_compare_by_side_and_by_direction(graph, kind, short_chains):
    models = {"wrong": WRONG, "free": "gg"}
    result = cf.compare(of_kind(kind, graph), models=models, splits=2, seed=1, **{kind: True})
    assert result.best == "free"
    assert result.fits["free"].graph.directed == (kind == "directed")
    assert ("sigma_side1" in result.fits["free"].draws) == math.isnan(result.log_ratio)


@pytest.mark.parametrize("models", ["gg", WRONG, ["gg"], ["gg", cf.Model("gg")], []])
def test_compare_needs_two_models(graph, models):
    with pytest.raises(cf.CaronFoxError, match="two or more"):
        cf.compare(graph, models=models)


def test_a_generator_is_a_seed(graph, tmp_path):
    cf.write_graph(graph, tmp_path / "g.txt")
    fit = cf.fit(graph, model="gg", draws=8, chains=1, seed=1)

    def shards(seed):
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        cf.generate_shards(TRUTH, out, seed=seed)
        return cf.read_graph(out).edges

    uses = [
        lambda seed: cf.generate(TRUTH, seed=seed).edges,
        shards,
        lambda seed: cf.barabasi_albert(50, 2, seed=seed).edges,
        lambda seed: cf.size_biased(TRUTH, 5, seed=seed).weights,
        lambda seed: TRUTH.draw_total_mass(seed=seed),
        lambda seed: TRUTH.draw_tilted(1, 1, seed=seed),
        lambda seed: cf.read_graph(tmp_path / "g.txt", sample=0.5, seed=seed).edges,
        lambda seed: cf.split(graph, seed=seed)[0].edges,
        lambda seed: cf.twin(graph, seed=seed).edges,
        lambda seed: cf.fit(graph, model="gg", draws=4, chains=1, seed=seed).draws["tau"],
        lambda seed: fit.generate(seed=seed).edges,
        lambda seed: cf.check(fit, graphs=2, seed=seed).prediction.edges,
    ]
    for use in uses:
        rng = np.random.default_rng(1)
        first, second = use(rng), use(rng)
        assert np.array_equal(use(np.random.default_rng(1)), first)
        assert not np.array_equal(first, second)
    part, _ = cf.split(graph, seed=np.random.default_rng(1))
    assert np.array_equal(cf.split(graph, seed=part.info["split"]["seed"])[0].edges, part.edges)
