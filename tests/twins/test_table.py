"""The table of a twin's measures beside its graph's."""

import json
import math

import networkx as nx
import numpy as np
import pytest
from stats import assert_within_error
from structured import simple, teams

import caronfox as cf
from caronfox.graph import Graph, skeleton
from caronfox.structure.communities import communities_of
from caronfox.structure.statistics import measure_structure
from caronfox.twins.fidelity import sampled, table
from caronfox.twins.fidelity.table import compare


def titles(fidelity):
    return [row[0].removesuffix(" *") for row in fidelity.rows()]


def test_at_the_same_size_every_measure_should_hold():
    graph = teams()
    twin = cf.twin(graph, seed=1)
    fidelity = compare(graph, twin, way="gluing", seed=1)
    assert fidelity.changes_with_size == []
    assert ("edges", graph.n_edges, twin.n_edges) in fidelity.rows()
    assert "Kolmogorov" in fidelity.notes()[0]
    pair = json.loads(json.dumps(fidelity.record()))["fidelity"]["transitivity"]
    exact = [simple(one).transitivity_undirected() for one in (graph, twin)]
    assert [pair["real"], pair["twin"]] == pytest.approx(exact)


@pytest.mark.parametrize(
    ("way", "changing", "holding"),
    [
        ("gluing", "top degree", "modularity"),
        ("copies", "modularity", "top degree"),
        ("scale", "giant", "transitivity"),
    ],
)
def test_growth_is_not_shown_as_error(way, changing, holding):
    fidelity = compare(teams(groups=2), teams(), way=way, seed=1)
    listed = titles(fidelity)
    assert listed.index(changing) < listed.index("SHOULD HOLD") < listed.index(holding)
    assert any("Kolmogorov" in line for line in fidelity.notes()) == (way == "copies")


def test_a_long_path_has_its_modularity_and_its_distance(monkeypatch):
    monkeypatch.setattr(table, "_MOST_SEARCHED_EDGES", 0)
    path = cf.as_graph(nx.path_graph(40_000))
    twin = cf.twin(path, seed=1)
    fidelity = compare(path, twin, way="copies", seed=1, communities=communities_of(path, 1))
    for values in fidelity.real, fidelity.twin:
        assert values["modularity"] == pytest.approx(1 - 2 / math.sqrt(40_000), abs=0.002)
        assert values["distance"] == pytest.approx(40_000 / 3, rel=0.01)


def test_sampled_measures_are_unbiased(monkeypatch):
    monkeypatch.setattr(sampled, "_PATHS", 500)
    monkeypatch.setattr(sampled, "_EDGES", 5000)
    edges = teams().edges
    graph = Graph(np.vstack([edges, edges[::3, ::-1]]), edges.max() + 1, directed=True)
    graph.communities = communities_of(graph, 1)
    hosted = graph.communities[sampled._hosts(skeleton(graph))]
    exact = measure_structure(graph, seed=1, communities=hosted).values
    found = [sampled.sample_structure(graph, skeleton(graph), seed) for seed in range(50)]
    errors = np.array([[one[name] - exact[name] for name in sampled.ESTIMATED] for one in found])
    assert_within_error(errors.mean(axis=0) / errors.std(axis=0) * math.sqrt(len(errors)))
    for name in "giant", "reciprocity":
        assert found[0][name] == pytest.approx(exact[name])


def test_sampled_modularity_does_not_blame_a_twin_for_its_leaves_planted_communities():
    stars = np.column_stack([np.arange(3000) % 10, 10 + np.arange(3000)])
    graph = Graph(stars, 3010, communities=np.random.default_rng(1).permutation(3010))
    assert sampled.sample_structure(graph, graph, 1)["modularity"] == pytest.approx(0.9, abs=0.005)


def test_a_large_twin_is_sampled_and_the_table_says_so(monkeypatch):
    monkeypatch.setattr(table, "_MOST_WHOLE_EDGES", 0)
    fidelity = compare(teams(groups=2), teams(), way="gluing", seed=1)
    assert "clustering" in fidelity.estimated
    assert "distance" not in titles(fidelity)
    assert "sampled" in fidelity.notes()[-1]
