import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ks_2samp
from stats import Z, assert_within_error, z_score

import caronfox as cf
from caronfox.fits import fitting
from caronfox.fits.sources import load_recipe
from caronfox.inference.checkpoint import Checkpoint

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
GG = cf.GeneralizedGamma
PAIR = cf.TwoMode(GG(sigma=0.5, tau=4, eta=80), GG(sigma=-0.5, tau=1, eta=40))
SHORT = {"two_mode": True, "model": "gg", "chains": 2, "draws": 48, "seed": 1}
FIXTURE = Path(__file__).parents[1] / "fixtures" / "fit-v2-two-mode.nc"


@pytest.fixture(scope="module")
def graph():
    return cf.generate(PAIR, seed=1, weights=True)


@pytest.fixture(scope="module")
def fit(graph):
    return cf.fit(graph, model="gg", two_mode=True, seed=1)


@pytest.fixture
def quick_forecasts(monkeypatch):
    monkeypatch.setattr("caronfox.prediction.forecast._DRAWS", 32)


def same_draws(first, second):
    return all(np.array_equal(draws, second.draws[name]) for name, draws in first.draws.items())


def sds_from_expected_edges(fit, measure):
    """How many posterior sds the log of a measure's expected edges lies from the fit's."""
    logs = np.log([cf.expect(fit.draw_measure(seed=seed)).edges for seed in range(50)])
    return (np.log(cf.expect(measure).edges) - logs.mean()) / logs.std()


def test_each_side_gets_its_own_measure(fit):
    assert (fit.converged, fit.warnings) == (True, [])
    table = fit.summary()
    for name, truth in ("sigma_side0", 0.5), ("sigma_side1", -0.5):
        mean, sd = table.loc[name, ["mean", "sd"]]
        assert abs(mean - truth) < 3 * sd < abs(truth)  # So the sides are told apart.
    assert abs(sds_from_expected_edges(fit, PAIR)) < 3
    draw = fit.generate(scale=(2, 1), seed=1)
    assert np.all(draw.sides[draw.edges] == [0, 1])


def test_sociability_matches_the_draws_and_the_sides_weigh_alike(fit):
    table, draws = fit.sociability().set_index("label"), fit.weight_draws()
    assert_within_error(z_score(draws[::4], table.loc[draws.columns, "mean"].to_numpy()))
    masses = table.groupby("side")["mean"].sum()
    masses += [fit.draws[f"w_star_side{side}"].mean() for side in (0, 1)]
    assert masses[0] == pytest.approx(masses[1], rel=0.02)


def test_edges_are_possible_only_across_the_sides(fit, graph):
    left, right = (graph.labels[graph.sides == side] for side in (0, 1))
    assert not fit.edge_probability(right[:, None], right).any()
    # Given the weights, a count of edges is a sum of coin tosses, whose variance is under its mean.
    expected = fit.edge_probability(left[::10, None], right).sum()
    seen = graph.degrees[graph.sides == 0][::10].sum()
    assert_within_error((seen - expected) / np.sqrt(expected))
    assert (seen - expected / 2) / np.sqrt(expected / 2) > Z


def test_threads_a_cluster_and_a_resume_give_the_same_draws(graph, cluster, tmp_path, monkeypatch):
    options = SHORT | {"model": ("blend", "mgg")}
    whole = cf.fit(graph, threads=1, **options)
    assert same_draws(whole, cf.fit(graph, scheduler=cluster, **options))

    def save_and_stop(self, run, now=False):
        if run.window == 3 and run.length:
            save(self, run, now=True)
            raise InterruptedError

    save = Checkpoint.save
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):  # noqa: PT012
        patch.setattr(Checkpoint, "save", save_and_stop)
        patch.setattr("caronfox.inference.driver._ROUND_SECONDS", 0)
        cf.fit(graph, out=tmp_path / "fit.nc", **options)
    with pytest.raises(cf.CaronFoxError, match="another model"):
        cf.fit(graph, out=tmp_path / "fit.nc", resume=True, **SHORT | {"two_mode": False})
    monkeypatch.delattr(fitting.Driver, "begin")
    assert same_draws(whole, cf.fit(graph, out=tmp_path / "fit.nc", resume=True, **options))


def test_a_sample_reports_eta_for_the_whole(tmp_path):
    whole = cf.generate(PAIR.scaled(6), seed=1)
    cf.write_graph(whole, tmp_path / "edges.txt")
    fit = cf.fit(cf.read_graph(tmp_path / "edges.txt", sample=0.3, seed=1), **SHORT)
    assert abs(sds_from_expected_edges(fit, PAIR.scaled(6))) < 3
    assert abs(sds_from_expected_edges(fit, PAIR.scaled(6 * 0.3))) > Z  # The sample's own.


def test_a_saved_fit_opens_whole(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    again = cf.load_fit(tmp_path / "fit.nc")
    assert (again.model, again.measure()) == (fit.model, fit.measure())
    assert same_draws(fit, again)
    fit.share(tmp_path / "model.json")
    assert load_recipe(tmp_path / "model.json").measure(None) == fit.measure()


def test_the_fixture_opens(tmp_path):
    import h5py

    with h5py.File(shutil.copy(FIXTURE, tmp_path)) as file:
        assert file.attrs["caronfox_format_version"] == 2
    fit = cf.load_fit(FIXTURE)
    first, second = fit.measure().sides
    assert (first.name, len(second.components)) == ("mgg", 2)
    assert fit.generate(seed=1).sides is not None


def test_the_columns_of_a_table_are_the_sides():
    pairs = np.array([[1, 1], [1, 2], [2, 1], [3, 1]])
    assert cf.fit(pairs, **SHORT).graph.sides.tolist() == [0, 0, 0, 1, 1]


def test_a_fresh_forecast_matches_draws(fit):
    scale = 0.5, 3
    forecast = fit.forecast(scale=scale, fresh=True)
    draws = [fit.generate(scale=scale, seed=seed, threads=1) for seed in range(200)]
    rows = [forecast.edges, *(side["nodes"] for side in forecast.by_side)]
    counts = np.array([[draw.n_edges, *np.bincount(draw.sides)] for draw in draws])
    for key, share in ("median", 0.5), ("q025", 0.025), ("q975", 0.975):
        below = (counts <= [row[key] for row in rows]).mean(axis=0)
        assert_within_error((below - share) / np.sqrt(share * (1 - share) / len(draws)))


@pytest.mark.usefixtures("quick_forecasts")
def test_more_users_for_the_same_items():
    whole = cf.generate(PAIR.scaled((8, 4)), seed=2)
    half = np.random.default_rng(1).random(whole.n_nodes) < 0.5
    seen = cf.fit(whole.edges[half[whole.edges[:, 0]]], **SHORT)
    forecast = seen.forecast(scale=(2, 1))
    rows = [forecast.edges, *(side["nodes"] for side in forecast.by_side)]
    for row, truth in zip(rows, [whole.n_edges, *np.bincount(whole.sides)], strict=True):
        width = row["q975"] - row["q025"]
        assert abs(row["median"] - truth) < width < 0.15 * truth


@pytest.mark.usefixtures("quick_forecasts")
def test_the_commands(cli, graph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    left, right = graph.edges.T
    np.savetxt("edges.txt", np.transpose([left, right - right.min()]), "%d")  # The ids overlap.
    model = "--two-mode", "--model", "gg", "--seed", 1, "--json"
    fitted = json.loads(cli("fit", "edges.txt", *model, "--out", "fit.nc").out)
    assert [side["nodes"] for side in fitted["sides"]] == np.bincount(graph.sides).tolist()
    edges = [
        json.loads(cli("expect", "--from", "fit.nc", "--scale", scale, "--json").out)["edges"]
        for scale in ("1", "3,1", "3")
    ]
    assert edges[1:] == pytest.approx([3 * edges[0], 9 * edges[0]])
    assert cli("generate", "--from", "fit.nc", "--scale", "2,1", "--out", "big/").status == 0
    assert cf.describe("big")["bipartite"]
    assert "side 1: nodes" in cli("forecast", "fit.nc", "--scale", "2,1").out
    checked = json.loads(cli("check", "edges.txt", *model, "--graphs", 20, "--plot", "a.svg").out)
    assert checked["ks"] == max(checked["ks_by_side"])
    cli("split", "edges.txt", "--two-mode", "--train", "train.txt", "--seed", 1)
    assert cf.read_graph("train.txt").sides is not None
    assert cli("report", "fit.nc", "--out", "page.html", "--graphs", 10).status == 0
    assert "Highest degree, side 1" in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("fit", "--two-mode", "--method", "hmc"), "one mode only"),
        (("fit", "--two-mode", "--loops"), "no loops"),
        (("fit", "--two-mode", "--no-bipartite"), "multiple times"),
        (("fit", "--model", "gg,gg", "--no-two-mode"), "has no sides"),
        (
            ("forecast", "--scale", "2,1", "--model", "gg", "--no-two-mode"),
            "needs a two-mode model",
        ),
        (("forecast", "--scale", "2,x"), "must be a finite number"),
    ],
)
def test_refusals(cli, graph, tmp_path, arguments, words):
    cf.write_graph(graph, tmp_path / "edges.txt")
    result = cli(arguments[0], tmp_path / "edges.txt", *arguments[1:])
    assert result.status == 2
    assert words in result.err


def test_a_graph_with_no_sides_is_refused():
    with pytest.raises(cf.CaronFoxError, match="has no sides"):
        cf.fit(cf.generate(PAIR.sides[0], seed=1), two_mode=True)


def test_a_blend_follows_each_side_of_a_real_graph(shared):
    path = shared / "data" / "graphs" / "marvel-bimodal-edges.csv.gz"
    fit = cf.fit(path, model="blend", two_mode=True, seed=1)
    draws = [fit.generate(seed=seed) for seed in range(100)]
    for side in 0, 1:
        pooled = np.concatenate([draw.degrees[draw.sides == side] for draw in draws])
        assert ks_2samp(fit.graph.degrees[fit.graph.sides == side], pooled).statistic <= 0.015
    assert not draws[0].to_igraph().list_triangles()
