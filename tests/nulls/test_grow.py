import math
from pathlib import Path

import numpy as np
import pytest
from stats import Z, assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.prediction.grow import with_newcomers

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
FIXTURES = Path(__file__).parents[1] / "fixtures"
SAVED = sorted(FIXTURES.glob("fit-*.nc"))
QUICK = {"chains": 1, "draws": 16, "seed": 1, "threads": 1}


def assert_contains(larger, graph):
    nodes, edges = graph.n_nodes, graph.n_edges
    assert np.array_equal(larger.labels[:nodes], graph.labels)
    assert np.array_equal(larger.edges[:edges], graph.edges)
    assert (larger.directed, larger.loops) == (graph.directed, graph.loops)
    assert larger.degrees.min() >= 1
    newcomers = larger.labels[nodes:].tolist()
    assert len(set(newcomers) - set(graph.labels.tolist())) == len(newcomers)
    added = larger.edges[edges:]
    assert (added.max(axis=1) >= nodes).all()
    assert len(np.unique(added if graph.directed else np.sort(added), axis=0)) == len(added)
    if graph.sides is not None:
        assert np.array_equal(larger.sides[:nodes], graph.sides)
        assert (larger.sides[added] == [0, 1]).all()


def neighbours(graph):
    """Each node's number of them. Its degree counts a mutual neighbour twice."""
    return np.bincount(np.unique(np.sort(graph.edges), axis=0).ravel())


def test_growing_a_p_sample_gives_the_law_of_the_whole():
    """With the parameters known, and so exactly. Growing 15% too far is the control."""
    measure, p = cf.GeneralizedGamma(sigma=0.5, tau=1, eta=30), 0.4
    model = cf.Model("gg", fixed={"sigma": 0.5, "tau": 1, "eta": 30 * p})

    def figures(graph, part):
        """Of the whole, and of what became of the part's leaves and of its top hub."""
        own = graph.degrees[np.searchsorted(graph.labels, part.labels)]
        degrees, was = graph.degrees, part.degrees
        whole = graph.n_nodes, graph.n_edges, np.sum(degrees == 1), np.sum(degrees > 9)
        return np.array([*whole, degrees.max(), own[was == 1].sum(), own[was.argmax()]])

    right, wrong = [], []
    for seed in range(80):
        whole = cf.generate(measure, seed=seed, loops=True, locations=True, threads=1)
        part = whole.until(p)
        fit, truth = cf.fit(part, model=model, **QUICK), figures(whole, part)
        for gaps, scale in (right, 1 / p), (wrong, 1.15 / p):
            gaps.append(figures(fit.grow(scale=scale, seed=seed, threads=1), part) - truth)
    assert_within_error(z_score(right, 0))
    assert_rejected(z_score(wrong, 0))


def test_grown_graphs_have_the_forecasts_quantiles(fit, monkeypatch):
    draws, graphs = 32, 30 if fit.graph.directed else 60
    monkeypatch.setattr("caronfox.prediction.forecast._DRAWS", draws)
    scale = 2 if fit.graph.sides is None else (3, 1.5)
    grown = [fit.grow(scale=scale, seed=seed, threads=1) for seed in range(graphs)]
    assert_contains(grown[0], fit.graph)
    nodes, edges = np.array([(graph.n_nodes, graph.n_edges) for graph in grown]).T

    def agrees(row, values):
        for key, level in ("q025", 0.025), ("median", 0.5), ("q975", 0.975):
            error = Z * math.sqrt(level * (1 - level) * (1 / graphs + 1 / draws))
            if abs(np.mean(values < row[key]) - level) > error:
                return False
        return True

    forecast = fit.forecast(scale=scale)
    assert agrees(forecast.nodes, nodes)
    assert agrees(forecast.edges, edges)
    for side, own in enumerate(getattr(forecast, "by_side", [])):
        assert agrees(own["nodes"], np.array([np.sum(graph.sides == side) for graph in grown]))
    assert not agrees(forecast.nodes, 1.15 * nodes)


def test_each_node_gains_by_its_own_weight_in_any_block(fit, monkeypatch):
    monkeypatch.setattr("caronfox.sampling.exact.plan.BLOCK_ENDS", 500)
    graph, larger = fit.graph, fit.grow(scale=12, seed=1, weights=True, threads=3)
    assert_contains(larger, graph)
    assert np.array_equal(larger.edges, fit.grow(scale=12, seed=1, threads=1).edges)
    assert np.array_equal(larger.weights[: graph.n_nodes], fit.redraw(seed=1, weights=True).weights)
    gained = neighbours(larger)[: graph.n_nodes] - neighbours(graph)
    assert np.corrcoef(gained, larger.weights[: graph.n_nodes])[0, 1] > 0.95
    if graph.directed:  # Senders go on sending.
        hubs = np.flatnonzero(graph.degrees > 15)
        before, after = ((own.out_degrees / own.degrees)[hubs] for own in (graph, larger))
        assert np.corrcoef(before, after)[0, 1] > 0.9


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_saved_fits_redraw_and_grow_from_the_command(path, cli, tmp_path):
    fit, out = cf.load_fit(path), tmp_path / "out.parquet"
    again, larger = fit.redraw(seed=1), fit.grow(scale=3, seed=1)
    assert np.array_equal(again.labels, fit.graph.labels)
    assert_contains(larger, fit.graph)
    assert larger.n_edges > fit.graph.n_edges == fit.grow(scale=1).n_edges
    for flags, graph in (["--redraw"], again), (["--grow", "--scale", 3], larger):
        result = cli("generate", "--from", path, *flags, "--seed", 1, "--out", out, "--json")
        assert result.json == {"nodes": graph.n_nodes, "edges": graph.n_edges, "seed": 1}
        read = cf.read_graph(out, directed=graph.directed)
        assert rows(read) == rows(graph)


def rows(graph):
    ordered = graph.directed or graph.sides is not None
    return {(tuple if ordered else frozenset)(row) for row in graph.labels[graph.edges].tolist()}


def test_a_fit_to_a_sample_grows_to_the_whole_at_scale_1(tmp_path):
    whole = cf.generate(cf.GeneralizedGamma(sigma=0.3, tau=20, eta=900), seed=1)
    cf.write_graph(whole, tmp_path / "whole.txt")
    part = cf.read_graph(tmp_path / "whole.txt", sample=0.5, seed=1)
    fit = cf.fit(part, model="gg", **QUICK)
    edges = [fit.grow(scale=1, seed=seed).n_edges for seed in range(20)]
    assert abs(whole.n_edges - np.mean(edges)) < Z * np.std(edges) < part.n_edges * 2
    assert fit.grow(scale=0.5).n_edges == part.n_edges
    again = fit.redraw(seed=1)
    assert (again.n_nodes, again.info["sample"]) == (part.n_nodes, 0.5)
    assert abs(again.n_edges - part.n_edges) < Z * math.sqrt(2 * part.n_edges)
    with pytest.raises(cf.CaronFoxError, match=r"at least 0\.5, the share"):
        fit.grow(scale=0.4)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (np.array([7, -3]), [7, -3, 8, 9]),
        (np.array([2**63 - 2]), [str(2**63 - 2), "new-1", "new-2"]),
        (np.array(["new-2", "a"], object), ["new-2", "a", "new-new-1", "new-new-2"]),
    ],
)
def test_newcomers_labels_are_new(labels, expected):
    assert with_newcomers(labels, 2).tolist() == expected


def test_bad_scales_are_refused():
    fit = cf.load_fit(FIXTURES / "fit-v1.nc")
    for scale, message in (0.5, "at least 1"), ((2, 1), "two-mode"), (math.nan, "finite"):
        with pytest.raises(cf.CaronFoxError, match=message):
            fit.grow(scale=scale)
    for scale in 1e7, 1e300:
        with pytest.raises(cf.TooLargeError, match="lower the scale, or forecast"):
            fit.grow(scale=scale)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--redraw --beta 1 --c 1 --eta 9", "needs a saved fit"),
        ("--redraw --from shared-v1.json", "is a shared model"),
        ("--grow --from fit-v1.nc", "needs --scale"),
        ("--grow --redraw --from fit-v1.nc", "only one of"),
        ("--redraw --from fit-v1.nc --scale 2", "does not take --scale"),
        ("--grow --from fit-v1.nc --scale 2 --shuffle --times 3", "take --shuffle and --times"),
        ("--redraw --from fit-v1.nc --out OUT/", "needs a file as --out"),
    ],
)
def test_the_command_refuses_what_does_not_go_together(flags, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    flags += "" if "--out" in flags else " --out OUT.txt"
    result = cli("generate", *(flag.replace("OUT", str(tmp_path / "g")) for flag in flags.split()))
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert message in result.err


def test_a_forecast_says_what_it_is_of(cli, monkeypatch):
    monkeypatch.setattr("caronfox.prediction.forecast._DRAWS", 4)
    path, words = FIXTURES / "fit-v1.nc", "random sample of the same population, not of next year"
    assert f"a larger {words}" in repr(cf.load_fit(path).forecast(scale=2))
    assert f"a larger {words}" in cli("forecast", path, "--scale", 2).out
    assert f"another {words}" in cli("forecast", path, "--scale", 0.5).out


def test_lone_pairs_grow_though_their_weights_underflow():
    graph = cf.as_graph(np.arange(200).reshape(-1, 2))
    fit = cf.fit(graph, model=cf.Model("gg", fixed={"sigma": 1 - 1e-7}), **QUICK)
    assert not fit.redraw(seed=1, weights=True).weights.any()
    assert_contains(fit.grow(scale=2, seed=1), graph)
