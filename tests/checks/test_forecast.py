import math
import warnings
from dataclasses import asdict

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from stats import LEVEL, Z

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.prediction import forecast as module
from caronfox.prediction.predictive import predict

MEASURE = cf.GeneralizedGamma(sigma=0.5, tau=5, eta=200)


@pytest.fixture(autouse=True)
def fewer_draws(monkeypatch):
    monkeypatch.setattr(module, "_DRAWS", 48)


@pytest.fixture(scope="module")
def fit():
    return cf.fit(cf.generate(MEASURE, seed=1), model="gg", seed=1, threads=1)


def figures(result):
    return [result.nodes, result.edges, result.mean_degree, *result.degrees]


def width(row):
    return row["q975"] - row["q025"]


def test_a_fresh_forecast_has_the_quantiles_of_simulated_graphs(fit, monkeypatch):
    monkeypatch.setattr(module, "_DRAWS", 256)
    result, drawn = (
        fit.forecast(scale=1.5, fresh=True),
        predict(posterior_of(fit), scale=1.5, graphs=800, seed=2),
    )
    ranges = [drawn.at_least([row["min"], row["max"] + 1]) @ [1, -1] for row in result.degrees]
    simulated = [drawn.nodes, drawn.edges, 2 * drawn.edges / drawn.nodes, *ranges]

    def agrees(row, values):
        for key, level in ("q025", 0.025), ("median", 0.5), ("q975", 0.975):
            error = Z * math.sqrt(level * (1 - level) * (1 / 800 + 1 / 256))
            if not np.mean(values < row[key]) - error < level < np.mean(values <= row[key]) + error:
                return False
        return True

    assert all(map(agrees, figures(result), simulated))
    assert not agrees(fit.forecast(scale=1.4, fresh=True).edges, drawn.edges)


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
@pytest.mark.long
def test_forecasts_from_p_samples_are_calibrated(monkeypatch):
    """The errors, in units of each interval's width, must be standard normal."""
    monkeypatch.setattr(module, "_DRAWS", 32)
    errors, given_size = {False: [], True: []}, []
    for seed in range(24):
        whole = cf.generate(MEASURE, seed=100 + seed, threads=1)
        train, _ = cf.split(whole, p=0.8, seed=seed)
        fitted = cf.fit(train, model="gg", seed=seed, chains=1, draws=32, threads=1)
        truth = [whole.n_nodes, whole.n_edges, 2 * whole.n_edges / whole.n_nodes]
        truth += [np.sum(whole.degrees == 1), np.sum(whole.degrees == 2)]
        for fresh, found in errors.items():
            rows = figures(fitted.forecast(sampled=0.8, fresh=fresh))
            pairs = zip(truth, rows, strict=False)
            found.append([(value - row["median"]) / width(row) * 3.92 for value, row in pairs])
        edges, nodes = fitted.forecast(nodes=truth[0]).edges, fitted.forecast(edges=truth[1]).nodes
        pairs = zip(truth, (nodes, edges), strict=False)
        given_size.append([(value - row["median"]) / width(row) * 3.92 for value, row in pairs])

    def p_values(z):
        law, total = stats.chi2(len(z)), np.square(z).sum(axis=0)
        return 2 * np.minimum(law.cdf(total), law.sf(total))

    assert p_values(errors[False]).min() > LEVEL
    assert p_values(given_size).min() > LEVEL
    # To forget that the whole graph contains the sample makes the intervals too wide.
    assert p_values(errors[True]).min() < LEVEL


def test_with_no_growth_the_forecast_is_the_graph(fit):
    result, graph = fit.forecast(scale=1), fit.graph
    assert not result.fresh
    assert set(result.nodes.values()) == {graph.n_nodes}
    assert set(result.edges.values()) == {graph.n_edges}
    for row in result.degrees:
        inside = (graph.degrees >= row["min"]) & (graph.degrees <= row["max"])
        assert row["q025"] == row["q975"] == inside.sum()
    assert fit.forecast(nodes=graph.n_nodes) == result


def test_a_smaller_graph_is_fresh(fit):
    result = fit.forecast(scale=0.5)
    assert result.fresh
    assert result == fit.forecast(scale=0.5, fresh=True)
    assert fit.forecast(edges=100).fresh


@pytest.mark.parametrize("scale", [1e-9, 1e3, 1e15])
def test_any_scale_gives_ordered_finite_figures(fit, scale):
    result = fit.forecast(scale=scale)
    for row in figures(result):
        assert 0 <= row["q025"] <= row["median"] <= row["q975"] < math.inf
    exact = cf.expect(fit.measure().scaled(scale))
    assert result.nodes["q025"] <= round(exact.nodes) <= result.nodes["q975"]
    assert result.edges["q025"] <= round(exact.edges) <= result.edges["q975"]
    total = sum(row["median"] for row in result.degrees)
    assert result.nodes["q025"] <= total <= result.nodes["q975"]


@pytest.mark.parametrize(("given", "other"), [("nodes", "edges"), ("edges", "nodes")])
def test_a_wanted_size_is_met_at_the_scale_that_gives_it(fit, given, other):
    by_scale = asdict(fit.forecast(scale=3))
    size = round(by_scale[given]["median"])
    by_size = asdict(fit.forecast(**{given: size}))
    assert set(by_size[given].values()) == {size}
    assert by_size["scale"] == pytest.approx(3, rel=0.02)
    assert by_size[other]["q025"] < by_scale[other]["median"] < by_size[other]["q975"]


def test_a_fit_of_a_sample_forecasts_the_whole_at_scale_one(tmp_path):
    cf.write_graph(whole := cf.generate(MEASURE.scaled(3), seed=3), tmp_path / "g.txt")
    sample = cf.read_graph(tmp_path / "g.txt", sample=0.4, seed=1)
    fitted = cf.fit(sample, model="gg", seed=1, threads=1)
    result = fitted.forecast(scale=1)
    assert abs(result.edges["median"] - whole.n_edges) < Z * width(result.edges) / 3.92
    assert fitted.forecast(scale=0.4).edges["median"] == sample.n_edges
    with pytest.raises(cf.CaronFoxError, match="already allows for its sample"):
        fitted.forecast(sampled=0.4)


@pytest.mark.parametrize(
    ("size", "message"),
    [
        ({}, "exactly one"),
        ({"scale": 2, "nodes": 10}, "exactly one"),
        ({"scale": 0}, "above 0"),
        ({"scale": math.nan}, "finite"),
        ({"sampled": 1.5}, "between 0 and 1"),
        ({"nodes": 1}, "at least 2"),
        ({"scale": 1e200}, "out of reach"),
    ],
)
def test_bad_sizes(fit, size, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        fit.forecast(**size)


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
@pytest.mark.parametrize(
    "graph",
    [nx.path_graph(2), nx.star_graph(100), nx.complete_graph(30)],
    ids=["one edge", "star", "complete"],
)
def test_odd_graphs_give_possible_figures(graph, monkeypatch):
    monkeypatch.setattr(module, "_DRAWS", 8)
    result = cf.fit(graph, model="mgg", seed=1, chains=1, draws=16).forecast(nodes=1000)
    assert result.edges["q025"] >= 500
    assert all(math.isfinite(value) for row in figures(result) for value in row.values())


def test_an_unconverged_fit_is_flagged(fit):
    with warnings.catch_warnings(action="ignore"):
        short = cf.fit(fit.graph, model="gg", seed=1, chains=1, draws=5)
    with pytest.warns(cf.CaronFoxWarning, match="not converged"):
        short.forecast(scale=2)


def test_command_takes_a_graph_or_its_saved_fit(fit, cli, tmp_path):
    cf.write_graph(fit.graph, graph := tmp_path / "g.txt")
    flags = "--model", "gg", "--seed", 4, "--threads", 1
    cli("fit", graph, *flags, "--out", saved := tmp_path / "g.nc")
    result = cli("forecast", saved, "--sampled", 0.25, "--json").json
    assert result == cli("forecast", graph, *flags, "--scale", 4, "--json").json
    assert set(result) == {"model", "choice", "seed", *asdict(fit.forecast(scale=1))}
    assert "mean degree" in cli("forecast", saved, "--edges", "1e40").out
    assert "takes no model" in cli("forecast", saved, "--scale", 2, "--model", "gg").err
    refused = cli("forecast", tmp_path / "absent.txt")
    assert refused.status == 2
    assert "exactly one" in refused.err
