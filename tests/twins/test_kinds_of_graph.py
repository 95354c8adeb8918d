"""Twins keep directions and sides, from the file to shards and shared models."""

import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from folders import contents, flip_a_bit
from structured import edge_set, measures, simple, teams

import caronfox as cf
from caronfox.structure.statistics import degree_distance

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
WISHES = "--times=3", "--times=2.5 --degrees=model", "--times=2 --no-structure", "--scale=2"


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def follows():
    edges, rng = teams().edges, np.random.default_rng(1)
    arcs = np.vstack([edges, edges[rng.random(len(edges)) < 0.3, ::-1]])
    nx.write_gml(nx.DiGraph(arcs.tolist()), "follows.gml")
    return cf.read_graph("follows.gml", directed=True)


@pytest.fixture
def ratings():
    """Users who rate popular items, mostly of their own genre."""
    rng = np.random.default_rng(1)
    users = (600 * rng.random(2500) ** 2).astype(int)
    genres = np.where(rng.random(2500) < 0.9, users % 5, rng.integers(5, size=2500))
    items = 5 * (40 * rng.random(2500) ** 2).astype(int) + genres
    np.savetxt("ratings.txt", np.column_stack([users, items]), fmt="%d")
    return cf.read_graph("ratings.txt", bipartite=True)


def test_twin_keeps_the_directions_that_a_file_declares(cli, follows):
    result = cli("twin", "follows.gml", "--times=2", "--seed=1", "--out=shards/", "--json").json
    twin = cf.read_graph("shards", directed=True)
    assert edge_set(twin) == edge_set(cf.twin("follows.gml", times=2, seed=1))
    assert twin.n_edges == pytest.approx(2 * follows.n_edges, rel=0.01)
    strong = max(simple(twin).connected_components("strong").sizes()) / twin.n_nodes
    assert result["fidelity"]["strong"]["twin"] == pytest.approx(strong)
    assert result["ks_in"] == pytest.approx(degree_distance(follows.in_degrees, twin.in_degrees))
    plain = cli("twin", "follows.gml", "--no-directed", "--out=plain.txt", "--json").json
    assert plain["edges"] == teams().n_edges


def test_arcs_that_all_go_both_ways_are_edges():
    both = nx.karate_club_graph().to_directed()
    assert not cf.twin(both, seed=1).directed
    assert cf.twin(both, directed=True, seed=1).n_edges == both.number_of_edges()


def test_a_shared_directed_model_keeps_reciprocity_at_any_size(cli, follows):
    flags = "--directed --structure --model=gg --draws=32 --seed=1 --share=model.json"
    assert cli("fit", "follows.gml", *flags.split()).status == 0
    for wish in WISHES:
        assert cli(*f"generate --from=model.json {wish} --seed=1 --out=g.txt".split()).status == 0
        twin = simple(cf.read_graph("g.txt", directed=True))
        assert twin.reciprocity() == pytest.approx(simple(follows).reciprocity(), abs=0.03), wish


def test_a_two_mode_twin_keeps_each_sides_degrees_and_the_genres(cli, ratings):
    assert cli("twin", "ratings.txt", "--two-mode", "--seed=1", "--out=shards/").status == 0
    twin = cf.read_graph("shards")
    assert edge_set(twin) == edge_set(cf.twin("ratings.txt", two_mode=True, seed=1))
    for side in 0, 1:
        assert degree_distance(*(g.degrees[g.sides == side] for g in (twin, ratings))) < 0.005
    real, made = (measures(g)["modularity"] for g in (ratings, twin))
    assert made == pytest.approx(real, abs=0.0225)


@pytest.mark.usefixtures("ratings")
def test_the_table_of_communities_has_the_sides(cli):
    flags = "--two-mode --seed=1 --out=g.csv --communities=nodes.csv"
    assert "by side" in cli("twin", "ratings.txt", *flags.split()).out
    sides = pd.read_csv("nodes.csv", index_col="label")["side"]
    twin = cf.read_graph("g.csv", two_mode=True)
    assert np.array_equal(sides[twin.labels], twin.sides)


def test_a_shared_two_mode_model_keeps_its_sides_at_any_size(cli, ratings):
    flags = "--two-mode --structure --model=gg --draws=32 --seed=1 --share=model.json"
    assert cli("fit", "ratings.txt", *flags.split()).status == 0
    for number, wish in enumerate([*WISHES, "--scale=2,1"]):
        command = f"generate --from=model.json {wish} --seed=1 --format=text --out={number}/"
        assert cli(*command.split()).status == 0
        edges = np.vstack([np.loadtxt(part, int) for part in Path(str(number)).glob("part-*")])
        assert edges[:, 0].max() < edges[:, 1].min()
        simple(cf.read_graph(str(number)))


def test_two_modes_and_directions_do_not_go_together(cli, ratings):
    result = cli("twin", "ratings.txt", "--two-mode", "--directed", "--out=g.txt")
    assert (result.status, "direct" in result.err) == (2, True)


@pytest.mark.parametrize("option", [{"directed": False}, {"two_mode": True}])
def test_a_fit_cannot_be_asked_for_another_kind_of_twin(option):
    saved = Path(__file__).parents[1] / "fixtures" / "fit-v2-directed.nc"
    for source in saved, cf.load_fit(saved):
        with pytest.raises(cf.CaronFoxError, match="give the graph"):
            cf.twin(source, **option)


def test_a_shared_model_is_named_where_a_graph_or_a_fit_is_due(cli):
    shared = Path(__file__).parents[1] / "fixtures" / "shared-v1.json"
    for command in ("forecast", "--scale=2"), ("check",):
        result = cli(*command, shared)
        assert (result.status, "a shared model" in result.err) == (2, True)
    assert cli("twin", shared, "--times=2", "--out=g.txt").status == 0


@pytest.mark.parametrize("source", ["follows.gml", "ratings.txt --two-mode"])
@pytest.mark.usefixtures("follows", "ratings")
def test_a_cluster_writes_and_mends_the_same_shards(cli, cluster, source):
    command = f"twin {source} --times=2.5".split()
    assert cli(*command, "--seed=1", "--out=here/").status == 0
    shutil.copytree("here", "far")
    flip_a_bit(min(Path("far").glob("part-*")))
    assert "rebuilding 1" in cli(*command, "--out=far/", f"--scheduler={cluster}").err
    assert contents(Path("far")) == contents(Path("here"))
