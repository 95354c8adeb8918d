"""How a blend chooses its components, and keeps them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import caronfox as cf
from caronfox.inference import start
from caronfox.inference.driver import Driver

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
GG, PGG = cf.GeneralizedGamma, cf.ParetoGeneralizedGamma
FIXTURES = Path(__file__).parents[1] / "fixtures"
SHORT = {"seed": 1, "draws": 32, "chains": 2, "threads": 1}


@pytest.fixture(scope="module")
def tailed():
    return cf.generate(cf.resize(PGG(sigma=-0.5, tau=150, tail=1.7, eta=1), nodes=20_000), seed=1)


def test_a_small_component_of_a_large_graph_is_found():
    """It adds little evidence for each node, and much in all."""
    bulk = cf.resize(GG(sigma=0.3, tau=300, eta=1), nodes=100_000)
    hubs = GG(sigma=-5, tau=60, log_eta=np.log(5 * 15) + 5 * np.log(60))  # About 15 of them.
    graph = cf.generate(cf.Blend([bulk, hubs]), seed=1)
    assert len(cf.fit(graph, model="blend", **SHORT).model.components) == 2


def test_coarse_degrees_keep_the_nodes_the_low_degrees_and_nearly_the_links():
    degrees = np.random.default_rng(1).zipf(1.6, 100_000).clip(max=20_000)
    fine = start.tally(np.bincount(degrees))
    coarse = start.coarsened(fine)
    assert len(coarse.degrees) < len(fine.degrees) / 5
    assert coarse.counts.sum() == len(degrees)
    assert np.array_equal(coarse.counts[:9], fine.counts[:9])
    # Each run is off by at most half of its width, and the widths add up to the whole range.
    assert abs(coarse.degrees @ coarse.counts - degrees.sum()) <= degrees.max() / 2
    assert np.array_equal(start.coarsened(start.tally(np.bincount([7, 7]))), [[7], [2]])


def test_a_pareto_tail_is_chosen_and_saved(tailed, tmp_path):
    fit = cf.fit(tailed, model="blend", out=tmp_path / "fit.nc", **SHORT)
    assert fit.model.components[-1] == "pgg"
    assert cf.load_fit(tmp_path / "fit.nc").measure() == fit.measure()


def test_a_forecast_under_a_pareto_tail_agrees_with_twins(tailed):
    fit = cf.fit(tailed, model="pgg", **SHORT)
    said = fit.forecast(scale=0.3).edges
    drawn = np.array([fit.generate(scale=0.3, seed=seed).n_edges for seed in range(200)])
    assert 0.3 < np.mean(drawn < said["median"]) < 0.7
    assert np.mean((said["q025"] < drawn) & (drawn < said["q975"])) > 0.88


def test_a_saved_pgg_fit_opens():
    fit = cf.load_fit(FIXTURES / "fit-v2-pgg.nc")
    assert [type(part) for part in fit.measure().components] == [GG, PGG]
    assert fit.generate(seed=1).n_edges > 0


def choose_otherwise(monkeypatch):
    def four(network, model, first, seed, tail):
        return start.find_start(network, cf.Model("blend", components=4), seed)

    monkeypatch.setattr("caronfox.inference.choice._blended", four)


def test_a_resumed_fit_keeps_its_components(tailed, tmp_path, monkeypatch):
    whole, rounds = cf.fit(tailed, model="blend", **SHORT), Driver.rounds

    def one_round(*arguments):
        yield next(rounds(*arguments))

    with monkeypatch.context() as patch:
        patch.setattr("caronfox.inference.checkpoint._SECONDS", 0)
        patch.setattr(Driver, "rounds", one_round)
        with pytest.raises(KeyboardInterrupt):
            cf.fit(tailed, model="blend", out=tmp_path / "fit.nc", **SHORT)
    choose_otherwise(monkeypatch)
    resumed = cf.fit(tailed, model="blend", out=tmp_path / "fit.nc", resume=True, **SHORT)
    assert resumed.model == whole.model
    assert np.array_equal(resumed.draws["w_star"], whole.draws["w_star"])


def test_a_released_checkpoint_keeps_its_components(tmp_path, monkeypatch):
    checkpoint = tmp_path / "fit.nc.checkpoint"
    shutil.copy(FIXTURES / "checkpoint-v1-blend.nc.checkpoint", checkpoint)
    with np.load(checkpoint) as archive:
        count = len(archive["state.0.x"]) // 3
    choose_otherwise(monkeypatch)
    options = {"draws": 64, "chains": 2, "track": 2, "out": tmp_path / "fit.nc", "resume": True}
    fit = cf.fit(FIXTURES / "checkpoint-v1-edges.txt", model="blend", **options)
    assert fit.model.components == ("gg",) * count
