"""The default model: what the evidence chooses, and what is said of the mGG and of a misfit."""

import math
import warnings
from pathlib import Path

import numpy as np
import pytest

import caronfox as cf
from caronfox.inference.checkpoint import Checkpoint
from caronfox.inference.choice import choose
from caronfox.inference.network import arrange

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
BUMPY = cf.Blend(
    [GG(sigma=0.7, tau=1, eta=60), cf.resize(GG(sigma=-50, tau=900, eta=1), nodes=1500)]
)
SHORT = {"seed": 1, "draws": 32, "chains": 2, "threads": 1}


def chosen(measure, edges):
    graph = cf.generate(cf.resize(measure, edges=edges), seed=1)
    return choose(arrange(graph, np.empty(0, int)), cf.Model("auto"), 1).start.space.model.name


@pytest.fixture(scope="module")
def bumpy():
    return cf.generate(BUMPY, seed=1)


@pytest.fixture(scope="module")
def far_off(bumpy):
    with warnings.catch_warnings(action="ignore"):
        return cf.fit(bumpy, model="mgg", **SHORT)


@pytest.mark.parametrize("edges", [1e3, 5e4])
@pytest.mark.parametrize(("beta", "c"), [(0.01, 0.002), (1, 0.002), (0.05, 0.05), (1, 1)])
def test_the_mgg_is_chosen_for_its_own_graphs(beta, c, edges):
    assert chosen(MGG(beta=beta, c=c, eta=1), edges) == "mgg"


@pytest.mark.parametrize("sigma", [-1, 0.4, 0.7])
def test_the_gg_is_chosen_for_its_own_graphs(sigma):
    assert chosen(GG(sigma=sigma, tau=2, eta=1), 2e4) == "gg"


def test_a_chosen_family_gives_the_draws_of_a_named_one():
    graph = cf.generate(MGG(beta=1, c=1, eta=200), seed=1)
    auto, named = cf.fit(graph, **SHORT), cf.fit(graph, model="mgg", **SHORT)
    assert (auto.model, named.choice) == (named.model, None)
    assert np.array_equal(auto.draws["c"], named.draws["c"])
    assert "the evidence chose the mGG" in auto._repr_html_()


def test_the_bayes_factor_and_the_ks_are_those_of_full_fits():
    """Few of the graph's links repeat, as `log_evidence` is noisy where many do."""
    graph = cf.generate(GG(sigma=0.7, tau=10, eta=300), seed=1)
    fits = [
        cf.fit(graph, model=cf.Model("blend", components=name), **SHORT | {"draws": 128})
        for name in ("mgg", "gg")
    ]
    said = cf.fit(graph, **SHORT).choice["mgg"]
    gap = fits[0].log_evidence - fits[1].log_evidence
    assert gap < -5
    # The least gap that Kass and Raftery think worth a mention is a factor of 3.
    assert said["log_bayes_factor"] == pytest.approx(gap, abs=math.log(3))
    assert said["ks"] == pytest.approx(fits[0].nearness()["ks"], abs=1 / math.sqrt(graph.n_nodes))


def test_each_side_has_its_own_choice():
    pair = cf.TwoMode(MGG(beta=1, c=0.5, eta=400), GG(sigma=-2, tau=10, eta=1e5))
    fit = cf.fit(cf.generate(pair, seed=1), two_mode=True, **SHORT)
    assert [side.name for side in fit.model.sides] == ["mgg", "gg"]
    assert max(fit.choice[name]["log_bayes_factor"] for name in ("mgg", "gg")) < 0


def test_every_command_says_how_the_mgg_fared(bumpy, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("caronfox.prediction.forecast._DRAWS", 8)
    cf.write_graph(bumpy, "g.txt")
    found = cli("fit", "g.txt", "--seed=1", "--draws=16", "--out=fit.nc", "--json").json
    assert (found["model"], found["choice"]) == ("blend", cf.load_fit("fit.nc").choice)
    assert found["choice"]["mgg"]["ks"] > 0.1 > found["choice"]["blend"]["ks"]
    words = f"the mGG is {-found['choice']['mgg']['log_bayes_factor']:,.0f} behind (ks 0."
    assert words in cli("forecast", "fit.nc", "--scale=2").out
    assert words in cli("report", "fit.nc", "--graphs=5", "--out=page.html").out
    assert words in Path("page.html").read_text(encoding="utf-8")
    assert "the mGG is" in cli("check", "g.txt", "--seed=1", "--graphs=2").out


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "auto"),
        ({"priors": {"beta": "gamma:2,1"}, "fixed": {"c": 1}}, "mgg"),
        ({"fixed": {"eta": 1}}, "mgg"),
        ({"priors": {"1-sigma": "gamma:2,1"}}, "gg"),
        ({"fixed": {"sigma": 0, "tail": 2}}, "pgg"),
        ({"components": 2}, "blend"),
    ],
)
def test_settings_imply_a_model(settings, name):
    assert cf.Model("auto", **settings).name == name


def test_a_resumed_fit_keeps_its_choice(bumpy, tmp_path, monkeypatch):
    def save_and_die(self, run, now=False, save=Checkpoint.save):
        save(self, run, now=True)
        raise SystemError

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_die)
        with pytest.raises(SystemError):
            cf.fit(bumpy, out=tmp_path / "fit.nc", **SHORT)
    resumed = cf.fit(bumpy, out=tmp_path / "fit.nc", resume=True, **SHORT)
    whole = cf.fit(bumpy, **SHORT)
    assert resumed.choice == whole.choice
    assert np.array_equal(resumed.draws["w_star"], whole.draws["w_star"])


@pytest.mark.parametrize(
    "use",
    [
        lambda fit: fit.measure(),
        lambda fit: fit.draw_measure(),
        lambda fit: fit.generate(),
        lambda fit: fit.grow(scale=1.1),
        lambda fit: fit.redraw(),
        lambda fit: fit.forecast(scale=2),
        lambda fit: fit.edge_probability(0, 1),
        lambda fit: fit.share("model.json"),
    ],
)
def test_a_far_off_fit_says_so_once_whenever_it_is_used(far_off, use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("caronfox.prediction.forecast._DRAWS", 8)
    far_off.save("fit.nc")
    with pytest.warns(cf.CaronFoxWarning) as caught:
        use(cf.load_fit("fit.nc"))
    assert sum("far from the graph" in str(item.message) for item in caught) == 1
