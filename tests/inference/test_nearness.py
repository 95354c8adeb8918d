"""What a fit says of its draws, against graphs that are drawn."""

import warnings

import numpy as np
import pytest
from stats import assert_within_error, z_score

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.inference.nearness import expected_repeats
from caronfox.prediction.predictive import predict
from caronfox.report.evidence import largest_degrees

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
GG = cf.GeneralizedGamma
SPARSE = GG(sigma=0.4, tau=10, eta=600)


def fitted(graph, model="gg"):
    return cf.fit(graph, model=model, seed=1, draws=64, threads=1)


def said(fit, words):
    return [text for text in fit.warnings if words in text]


def test_a_right_model_is_near_and_not_warned_of(cli, tmp_path):
    cf.write_graph(cf.generate(SPARSE, seed=1), path := tmp_path / "g.txt")
    arguments = "fit", path, "--model", "gg", "--seed", 1, "--out", tmp_path / "fit.nc"
    result, fit = cli(*arguments, "--json").json, cf.load_fit(tmp_path / "fit.nc")
    assert result["warnings"] == []
    assert result["nearness"] == fit.nearness()
    assert result["nearness"]["edges"]["real"] == fit.graph.n_edges
    assert f"and ks {fit.nearness()['ks']:.3f}" in cli(*arguments).out


def test_a_wrong_model_is_as_far_as_its_twins_and_says_what_to_try():
    bump = cf.resize(GG(sigma=-50, tau=900, eta=1), nodes=1500)
    graph = cf.generate(cf.Blend([GG(sigma=0.7, tau=1, eta=60), bump]), seed=1)
    fit = fitted(graph)
    twins, near = predict(posterior_of(fit), graphs=200, seed=1), fit.nearness()
    assert near["ks"] == pytest.approx(twins.ks(graph.degrees), abs=0.01)
    drawn = {"nodes": twins.nodes, "edges": twins.edges, "max_degree": largest_degrees(twins)}
    for name, values in drawn.items():
        low, high = np.quantile(values, [0.25, 0.75])
        assert low <= near[name]["twin"] <= high
    assert "--model blend" in said(fit, "far from the graph in degrees")[0]


def test_a_hub_out_of_reach_is_warned_of():
    graph = cf.generate(GG(sigma=0.4, tau=100, eta=4000), seed=1)
    spokes = [(graph.n_nodes, node) for node in range(0, graph.n_nodes, 20)]
    assert said(fitted(np.vstack([graph.edges, spokes])), "far from the graph in top hub")


def test_no_hub_has_more_neighbours_than_there_are_nodes():
    near = fitted(np.column_stack(np.triu_indices(40, 1))).nearness()
    assert near["max_degree"]["twin"] < near["nodes"]["twin"]


def test_repeats_against_a_draw_for_each_pair():
    rng = np.random.default_rng(1)
    weights = rng.lognormal(-2, 1.2, 200)
    rates = np.triu(2 * np.outer(weights, weights), 1)
    drawn = [
        np.maximum(rng.poisson(rates) - 1, 0).sum() + rng.poisson(weights**2).sum()
        for _ in range(100)
    ]
    assert_within_error(z_score(drawn, expected_repeats(weights)))


def hubs_that_avoid_each_other():
    rng = np.random.default_rng(1)
    return [(hub, 20 + leaf) for hub in range(20) for leaf in rng.choice(6000, 200, replace=False)]


def test_hubs_that_avoid_each_other_cost_the_edges_that_the_warning_says():
    fit = fitted(hubs_that_avoid_each_other(), "blend")
    (text,) = said(fit, "less than chance")
    lost = 1 - predict(posterior_of(fit), graphs=400, seed=1).edges / fit.graph.n_edges
    assert_within_error(z_score(lost, float(text.split("about ")[1].split("%")[0]) / 100))


def test_a_twin_warns_of_the_blends_edges_only_if_it_takes_the_blends_degrees():
    graph = cf.as_graph(np.array(hubs_that_avoid_each_other()))
    for degrees, warned in ("observed", False), ("model", True):
        with warnings.catch_warnings(record=True, action="always") as caught:
            cf.twin(graph, scale=1, degrees=degrees, seed=1)
        assert any("less than chance" in str(own.message) for own in caught) == warned
