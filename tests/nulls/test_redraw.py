from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats
from stats import LEVEL, Z, assert_rejected, assert_within_error, z_between

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.graph import reciprocity
from caronfox.inference.joint_draw import JointDraws
from caronfox.prediction.null_test import NullTest

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
QUICK = {"model": "gg", "chains": 1, "draws": 32, "seed": 1, "threads": 1}


def triangles(graph):
    matrix = graph.to_scipy()
    return (matrix @ matrix * matrix).sum() / 6


def leaves(graph):
    return np.count_nonzero(graph.degrees == 1)


def test_joint_draws_have_the_law_of_the_samplers_own():
    """Where hubs hide many links, and with no tracked weight to start from."""
    graph = cf.generate(cf.GeneralizedGamma(sigma=0.4, tau=0.5, eta=14), seed=3)
    full = posterior_of(cf.fit(graph, **QUICK | {"draws": 3200, "track": graph.n_nodes}))
    weights = full.weights
    untracked = replace(weights, tracked=weights.tracked[:0], draws=weights.draws[..., :0])
    joint = JointDraws(replace(full, weights=untracked))
    drawn = np.array([joint.draw(seed).weights for seed in range(200)])[:, weights.tracked]
    mean, sd = weights.mean[weights.tracked], weights.sd[weights.tracked]
    is_leaf = graph.degrees[weights.tracked] == 1

    def figures(w):
        """The first two moments of some hubs' weights, of the leaves' and of the total."""
        gaps = w - mean
        parts = np.column_stack([gaps[:, :3], gaps[:, is_leaf].sum(axis=1), gaps.sum(axis=1)])
        return np.hstack([parts, parts**2])

    batches = figures(weights.draws[0]).reshape(40, 80, -1).mean(axis=1)
    assert_within_error(z_between(figures(drawn), batches))
    # Independent weights miss that the leaves' all move with σ, though each has its mean and sd.
    apart = np.random.default_rng(1).gamma((mean / sd) ** 2, sd**2 / mean, (2000, len(mean)))
    assert_rejected(z_between(figures(apart), batches))


def test_a_redrawn_graph_has_the_same_nodes_and_new_links(fit):
    graph, again = fit.graph, fit.redraw(seed=1, weights=True)
    assert np.array_equal(again.labels, graph.labels)
    assert np.array_equal(again.sides, graph.sides)
    assert again.directed == graph.directed
    assert again.degrees.min() >= 1
    assert len(np.unique(again.edges, axis=0)) == again.n_edges
    assert (again.edges[:, 0] != again.edges[:, 1]).all()
    if graph.sides is not None:
        assert (again.sides[again.edges] == [0, 1]).all()
    assert graph.to_scipy().multiply(again.to_scipy()).sum() < graph.to_scipy().sum() / 2
    for name in "in_degrees", "out_degrees":
        assert np.corrcoef(getattr(graph, name), getattr(again, name))[0, 1] > 0.8
    assert np.corrcoef(again.weights, again.degrees)[0, 1] > 0.8
    assert np.array_equal(fit.redraw(seed=1).edges, again.edges)
    assert not np.array_equal(fit.redraw(seed=2).edges, again.edges)


def test_a_graph_of_the_model_is_like_its_redrawn_ones(fit):
    figures = [leaves, lambda graph: graph.n_edges, lambda graph: graph.degrees.max()]
    figures += [reciprocity] if fit.graph.directed else []
    graphs = [fit.redraw(seed=seed) for seed in range(30)]
    for figure in figures:
        drawn = list(map(figure, graphs))
        assert abs(figure(fit.graph) - np.mean(drawn)) < Z * np.std(drawn)


def test_under_the_model_it_rejects_no_more_often_than_it_should():
    """`studies.nulls` does this at length. Graphs whose triangles were closed are the control."""
    measure, level, worlds = cf.GeneralizedGamma(sigma=0.3, tau=5, eta=60), 0.1, 25

    def rejects(graph, seed):
        options = {"graphs": 9, "alternative": "greater", "seed": seed, "threads": 1}
        return cf.fit(graph, **QUICK).test(triangles, **options).p_value <= level

    def too_many(rejected):
        return stats.binom.sf(sum(rejected) - 1, len(rejected), level) < LEVEL

    assert not too_many([rejects(cf.generate(measure, seed=s), s) for s in range(worlds)])
    assert too_many([rejects(nx.powerlaw_cluster_graph(200, 2, 0.5, s), s) for s in range(5)])


def test_it_finds_the_triangles_of_the_airports(shared):
    fit = cf.fit(shared / "data/graphs/USairport_2010.txt", **QUICK)
    result = fit.test(triangles, graphs=5, seed=1)
    assert result.observed == 245_172
    assert result.observed > result.draws.mean() + 10 * result.draws.std()


def test_the_result_is_the_same_on_any_number_of_threads(fit):
    one, three = (fit.test(leaves, graphs=7, seed=5, threads=count) for count in (1, 3))
    assert np.array_equal(one.draws, three.draws)
    assert (one.observed, one.draws.shape, one.seed) == (leaves(fit.graph), (7,), 5)
    assert len(set(one.draws)) > 1


def test_several_numbers_are_each_tested_as_if_alone(fit):
    def edges(graph):
        return graph.n_edges

    options = {"graphs": 5, "seed": 5, "threads": 1}
    named = fit.test(lambda graph: {"leaves": leaves(graph), "edges": edges(graph)}, **options)
    listed = fit.test(lambda graph: np.array([leaves(graph), edges(graph)]), **options)
    alone = [fit.test(statistic, **options) for statistic in (leaves, edges)]
    assert list(map(repr, named)) == list(map(repr, alone))
    assert np.array_equal(named["edges"].draws, alone[1].draws)
    assert np.array_equal(listed.draws, named.draws)
    assert listed.p_value.tolist() == [own.p_value for own in alone]
    with pytest.raises(cf.CaronFoxError, match="no number 'nodes'"):
        named["nodes"]


@pytest.mark.parametrize(
    ("observed", "expected"),
    [(10, (0.2, 0.1, 1)), (2, (0.6, 0.9, 0.3)), (5, (1, 0.6, 0.6))],
)
def test_the_p_value_counts_ties_and_the_graph_itself(observed, expected):
    for alternative, p_value in zip(("two-sided", "greater", "less"), expected, strict=True):
        result = NullTest(observed, np.arange(1.0, 10), alternative, "leaves", 0)
        assert result.p_value == pytest.approx(p_value)
        assert f"p = {p_value:g}, {alternative}" in repr(result)


@pytest.mark.parametrize("draws", [[3.0] * 5, [1.0, 2.0, 2.0], [0.1, 0.25, 0.3], [1e5, 2e5]])
def test_the_plot_shows_every_draw_and_the_observed_value(draws):
    result = NullTest(3.0, np.array(draws), "two-sided", "leaves", 0)
    ax = cf.plots.null(result, Figure().add_subplot(), c="black")
    bars, observed = ax.lines
    assert (bars.get_ydata()[1:-1:2].sum(), bars.get_color()) == (len(draws), "black")
    assert ax.get_xlim()[0] < observed.get_xdata()[0] == 3 < ax.get_xlim()[1]
    assert ax.get_xlabel() == "leaves"
    with pytest.raises(cf.CaronFoxError, match=r"result of fit\.test"):
        cf.plots.null(draws)


def test_draws_that_differ_by_rounding_share_a_bar():
    result = NullTest(0.3, np.array([0.3, 0.1 + 0.2] * 5), "two-sided", "share", 0)
    bars, _ = cf.plots.null(result, Figure().add_subplot()).lines
    assert bars.get_ydata().max() == 10


def test_bad_input_is_named():
    fit = cf.fit(nx.karate_club_graph(), **QUICK)
    for statistic, options, message in [
        ("triangles", {}, "must be a function"),
        (lambda graph: graph.edges, {}, "finite numbers; the fitted graph gave ndarray"),
        (lambda graph: [1] * (2 + (graph is fit.graph)), {}, "gave 2, which are not .* 3"),
        (lambda graph: 1 if graph is fit.graph else np.nan, {}, r"redraw\(seed=\d+\) gave nan"),
        (leaves, {"graphs": 0}, "graphs must be"),
        (leaves, {"alternative": "more"}, "alternative must be"),
    ]:
        with pytest.raises(cf.CaronFoxError, match=message):
            fit.test(statistic, **options)
    with pytest.warns(cf.CaronFoxWarning, match="do not rely on the p-value"):
        fit.test(leaves, graphs=1)
    draws = fit.draws | {"links": fit.draws["links"] * 1e13}
    fit = cf.Fit(replace(posterior_of(fit), draws=draws))
    with pytest.raises(cf.TooLargeError, match=r"redrawing .* links"):
        fit.redraw()


def test_the_chances_of_arcs_add_up_to_the_arcs():
    """Between senders and receivers, in the graph and in redrawn ones."""
    model = cf.Directed(
        cf.GeneralizedGamma(sigma=-8, tau=40, eta=8 * 150 * 40.0**8),
        shares=[[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]],
    )
    fit = cf.fit(cf.generate(model, seed=1), **QUICK)
    graph = fit.graph
    table = fit.edge_probability(graph.labels[:, None], graph.labels)
    assert not table.diagonal().any()
    assert fit.edge_probability(3, 7) == table[3, 7]
    sends = graph.out_degrees > graph.in_degrees
    blocks = [np.ix_(rows, columns) for rows in (sends, ~sends) for columns in (sends, ~sends)]
    arcs = [fit.redraw(seed=seed).to_scipy().toarray() for seed in range(6)]
    counts = np.array([[own[block].sum() for block in blocks] for own in arcs]).mean(axis=0)
    observed = np.array([graph.to_scipy().toarray()[block].sum() for block in blocks])
    for found in counts, observed:  # Arcs are near enough independent, so counts are Poisson.
        expected = np.array([table[block].sum() for block in blocks])
        assert_within_error((found - expected) / np.sqrt(expected))
    backwards = np.array([table.T[block].sum() for block in blocks])
    assert_rejected((observed - backwards) / np.sqrt(backwards))
