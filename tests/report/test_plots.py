import dataclasses
import re

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import caronfox as cf
from caronfox.fits.display import words
from caronfox.fits.fit import posterior_of
from caronfox.prediction.predictive import Prediction
from caronfox.report import drawing, evidence
from caronfox.report.files import check_figure, save_figure


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_the_bins_hold_every_node_once(ax):
    degrees = np.repeat([1, 2, 4, 5, 8], [50, 20, 10, 10, 10])
    x, y = drawing.degrees(ax, degrees, None, "observed").lines[0].get_data()
    assert x == pytest.approx([1, 2, 20**0.5, 80**0.5])  # The last bins are 4 to 5, and 8 to 10.
    assert y == pytest.approx([0.5, 0.2, 0.2 / 2, 0.1 / 3])


def test_the_survival_curve_is_the_graphs_and_the_model_follows_it(fit, ax):
    assert cf.plots.survival(fit, ax, graphs=30) is ax
    (x, seen), (_, model) = (line.get_data() for line in ax.lines)
    assert seen == pytest.approx([(fit.graph.degrees >= degree).mean() for degree in x])
    assert x[-1] == fit.graph.degrees.max()
    assert model[:5] == pytest.approx(seen[:5], abs=0.03)


def test_a_check_shows_its_held_out_graph(graph, ax):
    check = cf.check(graph, model="gg", p=0.5, graphs=10, seed=1)
    assert cf.plots.degrees(check, ax).lines[0].get_ydata()[0] == pytest.approx(
        (check.test.degrees == 1).mean()
    )
    with pytest.raises(cf.CaronFoxError, match="holds its own graphs"):
        cf.plots.degrees(check, ax, graphs=5)


def test_growth_runs_through_the_graph_to_the_scale(fit, ax):
    point, _, *model = cf.plots.growth(fit, ax, scale=4).lines
    assert point.get_xdata() == pytest.approx([fit.graph.n_nodes])
    ends = [line.get_xdata()[-1] for line in model]
    assert np.median(ends) == pytest.approx(cf.expect(fit.measure().scaled(4)).nodes, rel=0.05)


def test_thinning_gives_the_mean_over_real_samples():
    graph = cf.generate(cf.GeneralizedGamma(sigma=0.2, tau=0.5, eta=15), seed=1, loops=True)
    samples = [cf.split(graph, p=0.3, seed=seed)[0] for seed in range(1000)]
    sizes = np.array([(sample.n_nodes, sample.n_edges) for sample in samples])
    miss = evidence.thinned(graph, np.array([0.3]))[0] - sizes.mean(axis=0)
    assert (np.abs(miss) < 4 * sizes.std(axis=0) / 1000**0.5).all()


def test_each_twin_is_scored_against_the_others_only():
    counts = np.array([[4, 0], [0, 0], [2, 2], [2, 2]])
    twins = Prediction(counts.sum(axis=1), counts @ [1, 2] // 2, np.array([1, 2]), counts)
    assert evidence.own_distances(twins) == pytest.approx([0.5, 0.25, 0.25])


def test_untracked_nodes_get_nearly_the_intervals_of_tracked_ones(fit):
    tracked = posterior_of(fit)
    weights = dataclasses.replace(tracked.weights, tracked=np.full(20, -1))
    pair = tracked, dataclasses.replace(tracked, weights=weights)
    for exact, matched in zip(*(evidence.top_nodes(f, 5) for f in pair), strict=True):
        assert exact != matched
        assert matched[3:] == pytest.approx(exact[3:], abs=0.15 * (exact.high - exact.low))


def test_a_trace_has_a_line_for_each_chain_on_a_new_figure(fit):
    ax = cf.plots.trace(fit, name="sigma")
    pyplot.close(ax.figure)
    assert np.array_equal([line.get_ydata() for line in ax.lines], fit.draws["sigma"])


def test_labels_are_not_mathematics(odd_fit, odd_labels, ax):
    labels = cf.plots.top_nodes(odd_fit, ax, count=4).get_yticklabels()
    ax.figure.draw_without_rendering()
    assert odd_labels[2] in [label.get_text() for label in labels]


@pytest.mark.parametrize(
    ("plot", "options", "message"),
    [
        ("trace", {"name": "beta"}, "no draws of beta; it has sigma"),
        ("top_nodes", {"count": 0}, "count must be"),
        ("growth", {"scale": -1}, "scale must be above 0"),
        ("degrees", {"graphs": 0}, "graphs must be"),
        ("trace", {"ax": "left"}, "one Matplotlib Axes"),
    ],
)
def test_bad_options(fit, plot, options, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        getattr(cf.plots, plot)(fit, **options)


def test_a_graph_is_not_a_result(graph):
    with pytest.raises(cf.CaronFoxError, match="not Graph"):
        cf.plots.degrees(graph)


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_figures_are_saved_by_extension_and_repeatably(ax, tmp_path, name, start):
    save_figure(ax.figure, tmp_path / name)
    first = (tmp_path / name).read_bytes()
    save_figure(ax.figure, tmp_path / name)
    assert first.startswith(start)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [first]


@pytest.mark.parametrize(("name", "message"), [("a.txt", "must end in"), ("no/a.png", "no folder")])
def test_a_bad_figure_path_is_refused(ax, tmp_path, name, message):
    for attempt in check_figure, lambda path: save_figure(ax.figure, path):
        with pytest.raises(cf.CaronFoxError, match=message):
            attempt(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_numbers_in_words():
    values = 0, 0.012345, -2.5, 1234567.8, 3.21e-9, 9.999e20
    shown = ["0", "0.0123", "−2.5", "1,234,568", "3.21 × 10⁻⁹", "10²¹"]
    assert [*map(words.number, values)] == shown
    assert words.from_log(1000) == "1.97 × 10⁴³⁴"
    assert [*map(words.compact, (12, 999.9, 12345, 2.5e9))] == ["12", "1k", "12.3k", "2.5 × 10⁹"]


@pytest.mark.parametrize("plot", cf.plots.__all__)
def test_two_models_share_an_axis(fit, ax, plot):
    options = {"graphs": 5} if plot in ("degrees", "survival") else {}
    draw = getattr(cf.plots, plot)
    if plot == "null":
        fit = fit.test(lambda graph: graph.n_edges, graphs=5, seed=1, threads=1)
    if plot == "calibration":
        fit = cf.check_links(fit.graph, model="gg", overlapping=2, seed=1)
    draw(fit, ax, label="first", **options)
    draw(fit, ax, label="second", c="black", ls=":", lw=3, **options)
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert len(set(names)) == len(names)
    first, second = (
        next(own for own in ax.lines if own.get_label() == name) for name in ("first", "second")
    )
    assert (second.get_color(), second.get_linestyle(), second.get_linewidth()) == ("black", ":", 3)
    assert first.get_color() == drawing.MODEL
    with pytest.raises(cf.CaronFoxError, match="colour"):
        draw(fit, ax, colour="red")


def test_a_second_plot_keeps_the_first_in_view_and_on_its_rows(ax):
    drawing.survival(ax, np.repeat([1, 5000], [10**5, 1]), None, "large")
    drawing.survival(ax, np.array([1, 2]), None, "small")
    assert ax.get_xlim()[1] > 5000
    assert ax.get_ylim()[0] < 1e-5
    ax = Figure().add_subplot()
    for labels in "aab", "cba":
        drawing.top_nodes(ax, [evidence.TopNode(label, 1, 2, 1, 3) for label in labels])
    assert [tick.get_text() for tick in ax.get_yticklabels()] == list("aabc")
    assert list(ax.lines[1].get_ydata()) == [3, 2, 0]
    assert ax.lines[0].get_color() != ax.lines[1].get_color()


@pytest.mark.parametrize(("hub", "form"), [(20, r"[\d.]+%"), (10**6, "10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")])
def test_an_axis_writes_all_its_shares_in_one_way(ax, hub, form):
    drawing.degrees(ax, np.repeat([1, hub], [1000, 1]), None, "observed")
    low, high = ax.get_ylim()
    ticks = [tick for tick in ax.get_yticklabels() if low <= tick.get_position()[1] <= high]
    assert len(ticks) > 3
    assert all(re.fullmatch(form, tick.get_text()) for tick in ticks)
