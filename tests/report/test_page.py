import copy
import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import networkx as nx
import numpy as np
import pytest

import caronfox as cf
from caronfox.fits.display import words
from caronfox.fits.fit import posterior_of
from caronfox.prediction.predictive import Prediction
from caronfox.report import gaps
from caronfox.report.evidence import twin_structure
from caronfox.structure.statistics import Measured

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")


@pytest.fixture
def text_of(parse, tmp_path):
    def call(fit):
        cf.write_report(fit, tmp_path / "page.html", graphs=20, threads=1)
        text = parse((tmp_path / "page.html").read_text(encoding="utf-8")).text
        assert not re.search(r"\b(nan|inf|infinite)\b", text)
        return text

    return call


def test_every_route_writes_the_same_page_and_a_right_model_passes(fit, cli, parse, tmp_path):
    fit.save(tmp_path / "fit.nc")
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black"}):
        cf.write_report(tmp_path / "fit.nc", tmp_path / "a.html", graphs=40, threads=2)
    arguments = "--out", tmp_path / "b.html", "--graphs", 40, "--threads", 1, "--json"
    result = cli("report", tmp_path / "fit.nc", *arguments)
    page = (tmp_path / "a.html").read_bytes()
    assert page == (tmp_path / "b.html").read_bytes()
    assert result.json["verdict"].startswith("The model matches this network's degrees")
    assert (result.json["degrees"], result.json["seed"]) == ("match", 1)
    text = parse(page.decode()).text
    assert f"ks = {result.json['ks']:.2g}" in text
    assert text.index(result.json["verdict"]) < text.index("Degrees:")
    assert "None of these gaps is both large and beyond chance" in text
    assert f"Nodes {fit.graph.n_nodes:,} " in text  # A flag would stand between these.
    assert f"Edges {fit.graph.n_edges:,} " in text
    assert f" 10 {words.compact(fit.forecast(scale=10).nodes['median'])} " in text


def test_a_graph_is_fitted_first_and_a_wrong_model_fails(cli, parse, tmp_path):
    ring = nx.watts_strogatz_graph(600, 6, 0.05, seed=1)
    nx.write_edgelist(ring, tmp_path / "ring.txt", data=False)
    arguments = "--model", "gg", "--fix", "sigma=-2", "--seed", 1, "--graphs", 20
    result = cli("report", tmp_path / "ring.txt", "--out", tmp_path / "ring.html", *arguments)
    assert result.out.startswith("The model does not fit this network's degrees.\n")
    text = parse((tmp_path / "ring.html").read_text(encoding="utf-8")).text
    assert "too few triangles. This matters for finding communities" in text
    assert "--model blend" in text
    assert "use caronfox twin , and its --report" in text
    assert "−2 fixed" in text
    assert "a rough guide at best" in text


def test_a_fit_with_structure_is_compared_with_structured_twins(cli, parse, tmp_path):
    caves = nx.relaxed_caveman_graph(40, 8, 0.1, seed=1)
    nx.write_edgelist(caves, tmp_path / "caves.txt", data=False)
    arguments = "--structure", "--model", "gg", "--fix", "sigma=-2", "--seed", 1, "--graphs", 5
    cli("report", tmp_path / "caves.txt", "--out", tmp_path / "caves.html", *arguments)
    text = parse((tmp_path / "caves.html").read_text(encoding="utf-8")).text
    assert "That structure is a point estimate" in text
    for absent in "no communities", "too few triangles", "too little community", "--structure":
        assert absent not in text


def test_the_twin_that_is_judged_is_the_one_that_twin_makes(quiet_fit, text_of):
    fit = quiet_fit(nx.relaxed_caveman_graph(40, 8, 0.1, seed=1), draws=30)
    made = cf.describe(cf.twin(fit, seed=1), structure=True)["structure"]
    assert twin_structure(posterior_of(fit), 1).values["clustering"] == made["clustering"]
    text = text_of(fit)
    assert f" {words.percent(made['clustering'])} Assortativity" in text
    assert "The draws have too few triangles" in text
    assert "with seed 1. It has no large gap" in text


def test_labels_and_file_names_stay_text(odd_page, odd_labels, parse):
    page = parse(odd_page.read_text(encoding="utf-8"))
    for text in *odd_labels[:5], "bell\\x07", "<img src=x>$&.tsv":
        assert text in page.text
    assert not {"script", "b", "link", "a"} & {tag for tag, _ in page.tags}
    drawn = {text for svg in page.images for text in ElementTree.fromstring(svg).itertext()}
    assert set(odd_labels[1:5]) <= drawn


def test_an_unconverged_fit_says_so_first(odd_fit, odd_page, parse):
    text = parse(odd_page.read_text(encoding="utf-8")).text
    assert text.index("The fit has not converged") < text.index("ks =")
    assert odd_fit.warnings[-1][1:] in text
    assert "Did the computation converge? No." in text


def test_an_interrupted_fit_of_one_draw(graph, quiet_fit, text_of):
    fit = quiet_fit(graph, chains=1, draws=1, track=0)
    fit.settings["interrupted"] = True
    assert "--resume" in text_of(fit)


def test_a_sample_is_compared_at_its_own_scale(graph, quiet_fit, text_of):
    sample = copy.copy(graph)
    sample.info = {"sample": 0.25}
    text = text_of(quiet_fit(sample, draws=50))
    assert "kept each node with probability 0.25" in text
    low, high = re.search(r" Edges [\d,]+ [\d,]+ ([\d,]+) to ([\d,]+)", text).groups()
    assert int(low.replace(",", "")) < graph.n_edges < int(high.replace(",", ""))


def test_a_blend_of_a_bipartite_graph(quiet_fit, text_of):
    model = cf.Model("blend", components=2)
    text = text_of(quiet_fit(nx.davis_southern_women_graph(), model=model, draws=20))
    for expected in "a blend of 2 components", "tau_2", "log_nodes", "two sides", "(side 0)":
        assert expected in text
    assert "too many triangles" not in text  # Its draws keep the sides, and so have none.
    unsided = nx.Graph(nx.davis_southern_women_graph().edges)
    assert "too many triangles" in text_of(quiet_fit(unsided, model=model, draws=20))


def test_an_eta_that_overflows(quiet_fit, text_of):
    fit = quiet_fit(nx.cycle_graph(500), model=cf.Model("gg", fixed={"sigma": -400}), draws=20)
    assert np.isinf(fit.draws["eta"]).all()
    assert re.search("four times the edges. [^a-z]*10[⁰¹²³⁴⁵⁶⁷⁸⁹]{3}", text_of(fit))


def test_a_single_edge_proves_nothing(quiet_fit, text_of):
    text = text_of(quiet_fit([("a", "b")], draws=20))
    assert "too little evidence" in text
    assert "too uncertain to give a forecast" in text


def test_a_fit_whose_twins_are_too_large_to_draw(fit, text_of):
    draws = fit.draws | {"log_eta": fit.draws["log_eta"] + 30}
    huge = cf.Fit(replace(posterior_of(fit), draws=draws))
    assert "No draw could be made" in text_of(huge)


def test_a_gap_matters_only_if_it_is_large_and_beyond_chance():
    def measured(*values):
        names = "transitivity", "clustering", "assortativity", "giant"
        return Measured(dict(zip(names, values, strict=True)), [], None)

    twins = [measured(0.01, low, -0.01, 0.9) for low in (0.0, 0.02, 0.02, 0.5)]
    found = gaps.structure_gaps(measured(0.2, 0.2, 0.02, np.nan), twins)
    assert [gap.fault for gap in found] == ["too few triangles", "", "", ""]
    found = gaps.structure_gaps(measured(0.001, 0.9, -0.5, 0.9), twins)
    assert gaps.faults(found) == [
        "triangles in the wrong places",
        "too many links between nodes of like degree",
    ]


def test_a_hub_that_no_twin_comes_near_is_flagged():
    counts = np.array([[18, 1], [18, 2]])
    twins = Prediction(counts.sum(axis=1), counts @ [1, 10] // 2, np.array([1, 10]), counts)
    found = gaps.size_gaps(cf.as_graph(nx.star_graph(18)), twins)
    assert [gap.fault for gap in found] == ["", "", "too small a top hub"]


def test_a_fit_in_a_notebook(odd_fit, parse):
    shown = parse(odd_fit._repr_html_())
    assert "Not converged" in shown.text
    assert f"sigma {odd_fit.summary().loc['sigma', 'median']:.3g}" in shown.text
    assert "<img src=x>$&.tsv" in shown.text
    assert not shown.images


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.txt", "--out", "no/r.html"], "no folder"),
        (["absent.txt", "--out", "r.pdf"], "must end in .html"),
        (["absent.txt", "--out", "r.html", "--graphs", "2"], "at least 5"),
        (["absent.txt", "--out", "r.html"], "absent.txt"),
        (["fit.nc", "--out", "fit.nc"], "it is the input"),
        (["fit.nc", "--out", "r.html", "--model", "mgg"], "is a saved fit"),
        (["fit.nc", "--out", "r.html", "--seed", "-1"], "seed must be"),
    ],
)
def test_bad_input_gets_one_line(fit, cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    fit.save("fit.nc")
    result = cli("report", *arguments)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert message in result.err
    assert [path.name for path in tmp_path.iterdir()] == ["fit.nc"]


def test_a_fit_takes_no_other_model(fit, tmp_path):
    with pytest.raises(cf.CaronFoxError, match="has its model already"):
        cf.write_report(fit, tmp_path / "r.html", model="mgg")
