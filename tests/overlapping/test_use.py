"""Saving, resuming, the commands, the page and bad input."""

import signal
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.inference.checkpoint import Checkpoint
from caronfox.inference.overlapping.chain import TRACES

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
QUICK = {"model": "gg", "chains": 2, "draws": 32, "seed": 1, "overlapping": 2}
FLAGS = ("--model", "gg", "--seed", 1, "--threads", 1)


@pytest.fixture(scope="module")
def graph():
    """Two groups, and a node with a foot in each, whose label is markup."""
    groups = nx.planted_partition_graph(2, 40, 0.4, 0.01, seed=1)
    groups.add_edges_from(("<b>between", node) for node in range(0, 80, 3))
    return cf.as_graph(nx.relabel_nodes(groups, str))


@pytest.fixture(scope="module")
def fit(graph):
    return cf.fit(graph, threads=1, **QUICK)


def same_draws(first, second):
    one, other = posterior_of(first).overlap, posterior_of(second).overlap
    names = "pairs", "repeats", "communities", "alpha", "mean", "sd"
    arrays = all(np.array_equal(getattr(one, name), getattr(other, name)) for name in names)
    return arrays and first.summary().equals(second.summary())


def test_a_saved_fit_is_whole_and_opens_in_arviz(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    assert same_draws(fit, cf.load_fit(tmp_path / "fit.nc"))
    assert fit.summary().loc["concentration", "rhat"] > 0
    arviz = pytest.importorskip("arviz")
    for data in arviz.from_netcdf(tmp_path / "fit.nc"), fit.to_arviz():
        assert arviz.summary(data, var_names="sigma")["r_hat"].notna().all()
        assert data["overlapping"]["concentration"].dims == ("chain", "draw")


def test_threads_and_a_cluster_give_the_same_draws(graph, fit, cluster):
    assert same_draws(fit, cf.fit(graph, threads=2, **QUICK))
    assert same_draws(fit, cf.fit(graph, scheduler=cluster, **QUICK))


@pytest.mark.parametrize("segment", [5, 15])
def test_ctrl_c_keeps_the_draws_and_a_resume_gives_the_same(
    graph, fit, tmp_path, monkeypatch, segment
):
    save, out = Checkpoint.save, tmp_path / "fit.nc"

    def save_and_interrupt(self, run, *, now=False):
        if run.states[0].get("overlap_segments") == segment:
            signal.raise_signal(signal.SIGINT)
        save(self, run, now=now)

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_interrupt)
        stopped = cf.fit(graph, out=out, **QUICK)
    assert stopped.settings["interrupted"]
    # The next segment ends first, and twelve are the warm-up.
    assert len(posterior_of(cf.load_fit(out)).overlap or ()) == 2 * max(segment + 1 - 12, 0)
    with pytest.raises(cf.CaronFoxError, match="another overlapping"):
        cf.fit(graph, out=out, resume=True, **QUICK | {"overlapping": 3})
    assert same_draws(fit, cf.fit(graph, out=out, resume=True, **QUICK))
    assert list(tmp_path.glob("*.checkpoint")) == []


def test_a_grown_twin_has_structure_and_shards_do_not_drop_the_communities(fit, cli, tmp_path):
    assert fit.generate(times=2, seed=1).communities is not None
    fit.save(tmp_path / "fit.nc")
    refused = cli("generate", "--from", tmp_path / "fit.nc", "--out", f"{tmp_path}/shards/")
    assert (refused.status, "drawn in memory" in refused.err) == (2, True)


def test_chains_that_have_not_mixed_are_shown(fit):
    posterior, noise = posterior_of(fit), np.random.default_rng(1).normal(size=(2, 200))
    for gap, mixed in (0, True), (3, False):
        overlap = replace(posterior.overlap, traces=dict.fromkeys(TRACES, noise + np.c_[[0, gap]]))
        shown = cf.Fit(replace(posterior, overlap=overlap))
        assert ("not mixed" not in repr(shown)) == ("not mixed" not in shown._repr_html_()) == mixed


def test_a_directed_graph_is_fitted_on_its_pairs_and_says_so():
    arcs = cf.as_graph(nx.gnp_random_graph(60, 0.1, seed=1, directed=True), directed=True)
    with pytest.warns(cf.CaronFoxWarning, match=f"{arcs.n_edges} arcs were fitted as .* pairs"):
        fit = cf.fit(arcs, **QUICK)
    assert not fit.graph.directed
    assert "arcs" not in arcs.info


def test_the_page_shows_the_node_between_the_communities(fit, tmp_path):
    cf.write_report(fit, tmp_path / "page.html", graphs=10, threads=1)
    page = (tmp_path / "page.html").read_text()
    assert "<b>between" not in page
    assert "&lt;b&gt;between" in page.split("lie between them")[1].split("</tr>")[1]


def test_the_commands(cli, graph, tmp_path):
    edges, saved, nodes, likely = (tmp_path / name for name in ("e.csv", "f.nc", "n.csv", "l.csv"))
    cf.write_graph(graph, edges)
    fitted = cli("fit", edges, "--n-communities", 2, "--memberships", nodes, "--out", saved, *FLAGS)
    assert "overlapping communities" in fitted.out
    assert list(pd.read_csv(nodes)) == ["label", "community", "share_0", "share_1", "sd_0", "sd_1"]
    assert cli("links", saved, "--top", 3, "--out", likely).status == 0
    assert pd.read_csv(likely)["rank"].tolist() == [1, 2, 3] * graph.n_nodes
    assert len(cli("links", saved, "--node", 7, "--top", 2, "--json").json["links"]) == 2
    assert len(cli("links", saved).out.splitlines()) == 21
    assert cli("links", saved, "--out", saved).status == 2
    plot = tmp_path / "calibration.png"
    auc = cli("check", edges, "--hold-out", 0.2, "--plot", plot, "--json", *FLAGS).json["auc"]
    assert auc["communities"] > auc["weights"]
    assert plot.stat().st_size


def test_bad_input_is_named(graph):
    for count, message in (1, "at least 2"), (2.5, "whole number"), (257, "at most 256"):
        with pytest.raises(cf.CaronFoxError, match=message):
            cf.fit(graph, overlapping=count)
    plain = cf.fit(graph, **QUICK | {"overlapping": False})
    with pytest.raises(cf.CaronFoxError, match="no overlapping communities"):
        plain.memberships()
    with pytest.raises(cf.CaronFoxError, match="top must be"):
        plain.likely_links(top=0)
    with pytest.raises(cf.CaronFoxError, match="hold_out must be"):
        cf.check_links(graph, hold_out=1)
    with pytest.raises(cf.CaronFoxError, match="no hidden edge"):
        cf.check_links(nx.star_graph(30), seed=1)
