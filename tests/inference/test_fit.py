import csv
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from stats import assert_within_error

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.inference import advice, diagnostics

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")


@pytest.fixture(scope="module")
def graph():
    return cf.generate(MGG(beta=1, c=1, eta=400), seed=1, weights=True)


@pytest.fixture(scope="module")
def fit(graph):
    return cf.fit(graph, model="mgg", seed=1)


def sds_from(draws, truth):
    return (truth - draws.mean()) / draws.std()


@pytest.mark.long
def test_reference_posteriors(shared):
    fits = {}
    with (shared / "reference/posteriors.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        key, name = (row["file"], row["model"]), row["parameter"]
        if key not in fits:
            path = shared / "data/graphs" / row["file"]
            fits[key] = cf.fit(path, model=row["model"], directed=False, seed=1)
        found = fits[key].draws
        draws = found[name] if name in found else np.log(found[name.removeprefix("log_")])
        assert fits[key].converged, key
        # That graph's top hub has degree 1,207. In draws of either model it is about 60.
        expected = ["far from the graph in top hub:"] if "higgs" in row["file"] else []
        assert len(fits[key].warnings) == len(expected), key
        assert all(words in text for words, text in zip(expected, fits[key].warnings, strict=True))
        assert abs(draws.mean() - float(row["mean"])) < 0.5 * float(row["sd"]), row
        assert draws.std() == pytest.approx(float(row["sd"]), rel=0.25), row


def test_defaults_converge_on_the_truth(fit):
    table = fit.summary()
    assert fit.converged
    assert not fit.warnings
    watched = table.loc[["beta", "c", "eta", "log_eta", "links", "largest_weight"]]
    assert (watched.rhat <= 1.01).all()
    assert (watched.ess_bulk >= 400).all()
    truth = {"beta": 1, "c": 1, "eta": 400}
    assert_within_error([sds_from(np.log(fit.draws[k]), np.log(v)) for k, v in truth.items()])
    assert (fit.draws["w_star"] > 0).all()


def test_sociability_agrees_with_the_truth_and_the_tracked_draws(graph, fit):
    table = fit.sociability()
    assert list(table) == ["label", "degree", "mean", "sd"]
    errors = (graph.weights - table["mean"]) / table["sd"]
    assert np.mean(errors**2) == pytest.approx(1, abs=4.5 * np.std(errors**2) / len(errors) ** 0.5)
    draws = fit.weight_draws()
    assert list(table.degree[draws.columns]) == sorted(graph.degrees)[::-1][:20]
    for label in draws:
        own = draws[label].to_numpy().reshape(4, -1)
        error = own.std() / diagnostics.ess_bulk(own) ** 0.5
        assert_within_error((own.mean() - table["mean"][label]) / error)


def test_chosen_nodes_are_tracked():
    fit = cf.fit([("a", "b"), ("b", "c"), ("c", "d")], track=["d", "a", "d"], draws=5, seed=1)
    assert list(fit.weight_draws().columns) == ["d", "a"]
    assert fit.weight_draws().shape == (20, 2)
    with pytest.raises(ValueError, match="no node 'z'"):
        cf.fit([("a", "b")], track=["z"])


@pytest.mark.parametrize("model", ["mgg", "blend"])
def test_threads_do_not_change_the_draws(graph, model):
    one, two = (cf.fit(graph, model=model, seed=2, draws=40, threads=n) for n in (1, 2))
    assert all(np.array_equal(one.draws[name], two.draws[name]) for name in one.draws)
    assert one.sociability().equals(two.sociability())
    assert one.draws["w_star"].shape == (4, 40)
    assert len(np.unique(one.draws["w_star"])) == 160


def test_blas_threads_do_not_change_the_draws():
    code = (
        "import caronfox as cf;"
        "g = cf.generate(cf.GeneralizedGamma(sigma=0.5, tau=1, eta=100), seed=1);"
        "f = cf.fit(g, model=cf.Model('blend', components=3), seed=1, draws=16);"
        "print(f.draws['w_star'].tolist())"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-Wignore", "-c", code], env=os.environ | {"OPENBLAS_NUM_THREADS": n}
        )
        for n in "12"
    }
    assert len(outputs) == 1


def test_a_cluster_gives_the_same_draws(graph, cluster):
    here, there = (
        cf.fit(graph, model="mgg", seed=3, draws=40, scheduler=s) for s in (None, cluster)
    )
    assert all(np.array_equal(here.draws[name], there.draws[name]) for name in here.draws)


@pytest.mark.parametrize(
    "fixed", [{"c": 1}, {"eta": 400}, {"beta": 0}, {"beta": 1, "c": 1, "log_eta": 6}]
)
def test_fixed_parameters(graph, fixed):
    fit = cf.fit(graph, model=cf.Model("mgg", fixed=fixed), seed=1)
    assert fit.converged
    for name, value in fixed.items():
        assert fit.draws[name] == pytest.approx(value)


@pytest.mark.parametrize(
    ("prior", "low", "high"),
    [
        (cf.priors.Gamma(1e6, 5e5), 1.99, 2.01),
        ("lognormal:-1,0.001", 0.365, 0.371),
        (cf.priors.LogUniform(5, 6), 5, 6),
    ],
)
def test_strong_priors_prevail(graph, prior, low, high):
    fit = cf.fit(graph, model=cf.Model("mgg", priors={"beta": prior}), seed=1)
    assert fit.converged
    assert low < fit.draws["beta"].min() < fit.draws["beta"].max() < high


def test_the_s_range_is_inferred():
    graph = cf.generate(MGG(beta=0.01, c=0.01, eta=2e4, s_min=0.1, s_max=0.7), seed=1)
    priors = dict.fromkeys(["s_min", "s_max"], cf.priors.Uniform(0, 1))
    model = cf.Model("mgg", priors=priors)
    fit = cf.fit(graph, model=model, seed=1)
    assert fit.converged
    assert_within_error([sds_from(fit.draws["s_min"], 0.1), sds_from(fit.draws["s_max"], 0.7)])
    assert fit.draws["s_max"].std() < 0.15


def test_a_blend_finds_its_components():
    measure = cf.Blend([GG(sigma=0.6, tau=3, eta=300), GG(sigma=-20, tau=100, log_eta=102)])
    graph = cf.generate(measure, seed=1)
    fit = cf.fit(graph, model="blend", seed=1)
    assert fit.converged
    assert fit.model.components == ("gg", "gg")
    truth = measure.log_tilted_moment(4, posterior_of(fit).space.u) + np.log(
        posterior_of(fit).space.u ** 4 / 24
    )
    assert_within_error(sds_from(fit.draws["log_degree_4"], truth))
    alone = cf.generate(measure.components[0], seed=1)
    assert cf.fit(alone, model="blend", seed=1, draws=16).model.components == ("gg",)
    mixed = cf.fit(graph, model=cf.Model("blend", components=["mgg", "gg"]), seed=1, draws=16)
    assert [type(part) for part in mixed.measure().components] == [MGG, GG]


def test_a_sample_reports_eta_for_the_whole_graph(tmp_path):
    cf.write_graph(cf.generate(GG(sigma=0.3, tau=2, eta=2000), seed=1), tmp_path / "g.txt")
    fit = cf.fit(cf.read_graph(tmp_path / "g.txt", sample=0.1, seed=1), model="gg", seed=1)
    assert_within_error(sds_from(fit.draws["log_eta"], np.log(2000)))


def test_draws_scale(graph, fit):
    assert cf.expect(fit.measure()).nodes == pytest.approx(graph.n_nodes, rel=0.1)
    assert cf.expect(fit.draw_measure(seed=4).scaled(3)).edges == pytest.approx(
        9 * cf.expect(fit.draw_measure(seed=4)).edges
    )
    twin = cf.generate(fit.draw_measure(seed=4).scaled(3), seed=4)
    assert np.array_equal(fit.generate(scale=3, seed=4).edges, twin.edges)


AWKWARD = {
    "one edge": [(0, 1)],
    "star": [(0, i) for i in range(1, 200)],
    "complete": [(i, j) for i in range(40) for j in range(i)],
    "matching": [(2 * i, 2 * i + 1) for i in range(500)],
    "ring": [(i, (i + 1) % 500) for i in range(500)],
}


@pytest.mark.parametrize("model", ["mgg", "gg", "blend"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs_finish_with_a_warning(name, model):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", cf.CaronFoxWarning)
        fit = cf.fit(AWKWARD[name], model=model, seed=1, max_draws=200)
    assert [str(warning.message) for warning in caught] == fit.warnings
    assert any("pin" in text for text in fit.warnings)
    assert not np.isnan(fit.summary()[["median", "q025", "q975", "mean", "sd"]]).any(axis=None)
    assert np.isfinite(fit.sociability()[["mean", "sd"]]).all(axis=None)


@pytest.mark.parametrize("mean_degree", [0.5, 3, 100])
def test_equal_weights_are_not_too_even(mean_degree):
    pairs = np.argwhere(np.triu(np.random.default_rng(1).random((300, 300)) < mean_degree / 300, 1))
    assert not list(advice.about_graph(cf.as_graph(pairs)))


@pytest.mark.parametrize("file", ["polblogs.gml", "facebook107.edges", "power.gml"])
def test_the_mgg_warns_where_it_does_not_suit(shared, file):
    with pytest.warns(cf.CaronFoxWarning, match="do not pin the parameters down.*--model gg"):
        cf.fit(shared / "data/graphs" / file, model="mgg", directed=False, seed=1)


def test_a_short_fit_warns(graph):
    with pytest.warns(cf.CaronFoxWarning, match="not converged after 10 draws.*more --draws"):
        assert not cf.fit(graph, model="mgg", draws=10, seed=1).converged


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: {"model": "ggg"}, "model must be"),
        (lambda: {"method": "gibbs"}, "method must be"),
        (lambda: {"chains": 0}, "chains must be"),
        (lambda: {"seed": -1}, "seed must be"),
        (lambda: {"draws": 1e13}, "of memory"),
        (lambda: {"resume": True}, "resume needs"),
        (lambda: {"model": cf.Model("gg", fixed={"beta": 1})}, "no parameter beta"),
        (lambda: {"model": cf.Model("gg", fixed={"sigma": 2})}, "sigma must be below 1"),
        (lambda: {"model": cf.Model(fixed={"eta": -1})}, "eta must be above 0"),
        (lambda: {"model": cf.Model(fixed={"eta": 1, "log_eta": 0})}, "only one of"),
        (lambda: {"model": cf.Model(priors={"c": "cauchy:0,1"})}, "cannot read the prior"),
        (lambda: {"model": cf.Model(priors={"c": "gamma:-1,1"})}, "shape must be above 0"),
        (lambda: {"model": cf.Model(priors={"s_max": "uniform:2,3"})}, "leave no value"),
        (lambda: {"model": cf.Model("mgg", components=2)}, "blend only"),
    ],
)
def test_bad_options(make, cause):
    with pytest.raises(cf.CaronFoxError, match=cause):
        cf.fit([(0, 1), (1, 2)], **make())
