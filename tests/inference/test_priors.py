"""Priors: what they are taken to mean, what is said about them, and how they are kept."""

import json

import h5py
import numpy as np
import pytest
from scipy import stats

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.inference.checkpoint import Checkpoint
from caronfox.models.prior_draws import draw_points
from caronfox.models.prior_words import prior_lines, priors_by_name
from caronfox.models.space import Space
from caronfox.priors import Gamma, LogNormal, LogUniform, Uniform

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
NEW_KINDS = cf.Model("gg", priors={"sigma": stats.norm(0, 0.5), "tau": stats.halfcauchy()})


@pytest.fixture(scope="module")
def graph():
    return cf.generate(cf.GeneralizedGamma(sigma=0.2, tau=1, eta=60), seed=1)


def named(key):
    return key.strip("1- ")


def space_with(key, prior, family="pgg"):
    """A space whose first coordinate is that of `key`, and is the only one but for the size's."""
    others = {"pgg": {"sigma": 0.2, "tau": 1, "tail": 2}, "mgg": {"beta": 1, "c": 1}}[family]
    fixed = {name: value for name, value in (others | {"eta": 1}).items() if name != named(key)}
    return Space(cf.Model(family, priors={key: prior}, fixed=fixed), 100)


@pytest.mark.parametrize(
    ("name", "prior", "law"),
    [
        ("1-sigma", "uniform:0,0.5", stats.uniform(0.5, 0.5)),
        ("1 - sigma", stats.uniform(0, 0.5), stats.uniform(0.5, 0.5)),
        ("sigma", "uniform:-1,0.5", stats.uniform(-1, 1.5)),
        ("sigma", stats.beta(2, b=5), stats.beta(2, 5)),
        ("sigma", stats.norm(0.5, 1), stats.truncnorm(-np.inf, 0.5, 0.5, 1)),
        ("tail-1", Gamma(2, 3), stats.gamma(2, loc=1, scale=1 / 3)),
        ("tail", LogUniform(1.5, 4), stats.loguniform(1.5, 4)),
        ("tau", LogNormal(1, 0.5), stats.lognorm(0.5, scale=np.e)),
        ("tau", "scipy.halfnorm:0,2", stats.halfnorm(scale=2)),
        ("eta", stats.gamma(3, scale=7), stats.gamma(3, scale=7)),
        ("s_max", stats.beta(3, 2), stats.beta(3, 2)),
    ],
)
def test_the_density_and_the_draws_are_those_of_the_law_meant(name, prior, law):
    space = space_with(name, prior, "mgg" if name == "s_max" else "pgg")

    def parameter(x):
        values = space.values(x)
        return np.exp(values["log_eta"]) if name == "eta" else values[named(name)]

    x = np.linspace(-12, 12, 12_001)[:, None]
    order = np.argsort(parameter(x))
    mass = np.exp(space.evaluate(x)[1][order]).cumsum()
    assert mass / mass[-1] == pytest.approx(law.cdf(parameter(x)[order]), abs=3e-3)
    drawn, inside = draw_points(space, np.random.default_rng(1), 2000)
    assert stats.kstest(parameter(drawn[inside]), law.cdf).pvalue > 1e-4
    assert stats.kstest(parameter(drawn[inside]) - law.std() / 2, law.cdf).pvalue < 1e-4
    assert space.points(space.values(drawn[inside])) == pytest.approx(drawn[inside], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "prior", "text"),
    [
        ("1-sigma", "uniform:0,0.5", "1 - sigma ~ Uniform(low=0, high=0.5), so 0.5 < sigma < 1"),
        ("sigma", "uniform:0,0.5", "sigma ~ Uniform(low=0, high=0.5)"),
        ("sigma", stats.norm(), "sigma ~ scipy.norm(loc=0, scale=1), cut to sigma < 1"),
        ("tail-1", "gamma:2,1", "tail - 1 ~ Gamma(shape=2, rate=1), so tail > 1"),
        ("tau", stats.norm(3), "tau ~ scipy.norm(loc=3, scale=1), cut to tau > 0"),
    ],
)
def test_a_prior_is_stated_as_understood(name, prior, text):
    assert priors_by_name(space_with(name, prior)) == {named(name): text}


def test_what_components_share_is_stated_once():
    model = cf.Model("blend", components=2, priors={"tau_2": "gamma:2,1"})
    assert prior_lines(Space(model, 100)) == [
        "each 1 - sigma ~ LogNormal(mean=0, sd=2), so sigma < 1",
        "tau_1 ~ LogNormal(mean=2, sd=3)",
        "tau_2 ~ Gamma(shape=2, rate=1)",
        "each mass ~ LogNormal(mean=3, sd=3)",
    ]


@pytest.mark.parametrize(
    ("family", "priors", "pressed"),
    [
        ("gg", {"1-sigma": "uniform:0,0.5"}, "sigma sits on a bound of its prior, at 0.5,"),
        ("gg", {"sigma": "uniform:-1,0"}, "sigma sits on a bound of its prior, at 0,"),
        ("gg", {"eta": stats.uniform(200, 100)}, "eta sits on a bound of its prior, at 200,"),
        ("pgg", {"tau": Uniform(0, 0.2)}, "tau sits on a bound of its prior, at 0.2,"),
        ("gg", {"sigma": "uniform:-0.5,0.6", "tau": Uniform(0, 1000)}, None),
    ],
)
def test_draws_that_press_on_a_bound_are_warned_of(graph, family, priors, pressed):
    fit = cf.fit(graph, model=cf.Model(family, priors=priors), seed=1, draws=100, chains=2)
    found = [text for text in fit.warnings if "so the bound" in text]
    assert [text[: len(pressed)] for text in found] == ([pressed] if pressed else [])


def test_each_side_has_its_priors_stated_and_judged():
    side = cf.GeneralizedGamma(sigma=0.2, tau=1, eta=60)
    models = cf.Model("gg", priors={"1-sigma": "uniform:0,0.5"}), NEW_KINDS
    graph = cf.generate(cf.TwoMode(side, side), seed=1)
    fit = cf.fit(graph, model=models, two_mode=True, seed=1, draws=100, chains=2)
    assert [text.split()[0] for text in fit.warnings if "so the bound" in text] == ["sigma_side0"]
    assert fit.priors["sigma_side1"].startswith("sigma_side1 ~ scipy.norm(loc=0, scale=0.5)")
    assert fit.priors["eta_side0"] == "log eta_side0 ~ flat, which is improper"


def test_new_kinds_survive_a_file_a_checkpoint_and_a_cluster(graph, tmp_path, cluster, monkeypatch):
    options = {"model": NEW_KINDS, "seed": 1, "draws": 48, "chains": 2, "out": tmp_path / "fit.nc"}
    fit = cf.fit(graph, **options)
    back = cf.load_fit(options["out"])
    assert (back.model, back.priors) == (NEW_KINDS, fit.priors)
    with h5py.File(options["out"]) as file:
        assert file.attrs["caronfox_format_version"] == 3
    assert np.array_equal(
        cf.fit(graph, **options, scheduler=cluster).draws["tau"], fit.draws["tau"]
    )

    def save_and_die(self, run, now=False, save=Checkpoint.save):
        save(self, run, now=True)
        raise SystemError

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_die)
        with pytest.raises(SystemError):
            cf.fit(graph, **options)
    other = cf.Model("gg", priors=NEW_KINDS.priors | {"tau": stats.halfcauchy(scale=2)})
    with pytest.raises(cf.CaronFoxError, match="another model"):
        cf.fit(graph, **options | {"model": other}, resume=True)
    assert np.array_equal(cf.fit(graph, **options, resume=True).draws["tau"], fit.draws["tau"])


class Flat(stats.rv_continuous):
    def _pdf(self, x):
        return 1.0


@pytest.mark.parametrize(
    ("priors", "cause"),
    [
        ({"tau": Flat(a=0, b=1, name="uniform")()}, "saves its priors by their names"),
        ({"tau": stats.poisson(3)}, "frozen continuous"),
        ({"tau": stats.gamma}, "frozen continuous"),
        ({"tau": 3.0}, "cannot take a float"),
        ({"tau": stats.gamma([1, 2])}, "must be one number"),
        ({"tau": stats.gamma(-1)}, "does not allow"),
        ({"tau": "scipy.gamma"}, "takes a, loc, scale"),
        ({"tau": "scipy.describe:1"}, "no continuous distribution"),
        ({"tau": "uniform:-2,-1"}, "leave no value"),
        ({"sigma": "gamma:2,1", "1-sigma": "gamma:2,1"}, "only one of sigma and 1-sigma"),
        ({"1-tau": "gamma:2,1"}, "no parameter 1-tau"),
        ({"sigma": "uniform:2,3"}, "leave no value"),
    ],
)
def test_bad_priors_are_refused(priors, cause):
    with pytest.raises(cf.CaronFoxError, match=cause):
        cf.fit([(0, 1), (1, 2)], model=cf.Model("gg", priors=priors))


def test_the_command_and_the_notebook_state_the_priors(graph, cli, tmp_path):
    cf.write_graph(graph, tmp_path / "g.txt")
    command = "fit", tmp_path / "g.txt", "--model=gg", "--prior=sigma=uniform:0,0.5", "--draws=50"
    run = cli(*command, "--seed=1", "--out", tmp_path / "fit.nc")
    fit = cf.load_fit(tmp_path / "fit.nc")
    assert all(f"prior: {text}\n" in run.out for text in fit.priors.values())
    assert 0 < fit.draws["sigma"].min() < fit.draws["sigma"].max() < 0.5
    other = cli(*command[:3], "--prior=1-sigma=uniform:0,0.5", "--draws=8", "--json").json
    assert other["parameters"]["sigma"]["q025"] > 0.5
    assert json.loads(cli(*command, "--json").out)["priors"] == fit.priors
    assert "sigma ~ Uniform(low=0, high=0.5)" in fit._repr_html_()


def test_a_blends_table_leads_with_its_sums_and_hides_what_overflows(graph, capsys):
    from caronfox.cli.fit_table import print_estimates

    model = cf.Model("blend", components=2, fixed={"sigma_2": -300, "tau_2": 300})
    print_estimates(posterior_of(cf.fit(graph, model=model, seed=1, draws=20, chains=2)))
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line]
    assert rows[1][0] == "nodes"
    assert float(rows[1][1]) == pytest.approx(graph.n_nodes, rel=0.15)
    names = [row[0] for row in rows]
    assert "log_eta_2" in names
    assert "eta_2" not in names
