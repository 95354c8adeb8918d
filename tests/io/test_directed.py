"""Directions, through every reader, writer and adapter."""

import numpy as np
import pytest

import caronfox as cf
from caronfox.graph import arc_counts, skeleton

ARCS = [(1, 2), (2, 1), (3, 1), (3, 4)]
MIXED = {(1, 2), (2, 1), (3, 1)}
GML = "graph [ %s node [id 1] node [id 2] edge [source 2 target 1] ]"
GRAPHML = """<graphml><graph edgedefault="directed"><edge source="3" target="1"/>
<edge source="1" target="2" directed="false"/></graph></graphml>"""
NESTED = """<graphml><graph edgedefault="directed"><node id="3"><graph edgedefault="undirected">
<node id="1"/><node id="2"/><edge source="1" target="2"/></graph></node>
<edge source="3" target="1"/></graph></graphml>"""
BANNER = "%%MatrixMarket matrix coordinate pattern "
ONE_WAY, BOTH_WAYS = {(2, 1)}, {(1, 2), (2, 1)}


def arcs(graph):
    assert graph.directed
    return set(map(tuple, graph.labels[graph.edges].tolist()))


def test_counts_match_the_adjacency_matrix():
    pairs = np.random.default_rng(1).integers(30, size=(300, 2))
    graph = cf.as_graph(pairs, directed=True, loops=True)
    assert arcs(graph) == set(map(tuple, pairs.tolist()))
    matrix = graph.to_scipy().toarray() > 0
    kinds = matrix & ~matrix.T, ~matrix & matrix.T, matrix & matrix.T
    assert np.array_equal(arc_counts(graph).T, [kind.sum(1) for kind in kinds])
    assert np.array_equal(graph.out_degrees, matrix.sum(1))
    assert np.array_equal(graph.in_degrees, matrix.sum(0))
    assert np.array_equal(graph.degrees, graph.in_degrees + graph.out_degrees)
    assert np.array_equal(skeleton(graph).edges, cf.as_graph(pairs, loops=True).edges)


@pytest.mark.parametrize("extension", ["txt", "csv", "tsv", "mtx", "graphml", "parquet"])
def test_written_arcs_come_back(tmp_path, extension):
    path = tmp_path / f"graph.{extension}"
    cf.write_graph(cf.as_graph(ARCS, directed=True), path)
    assert arcs(cf.read_graph(path, directed=True)) == set(ARCS)
    plain = cf.read_graph(path, directed=False)
    assert (plain.directed, plain.n_edges) == (False, 3)
    assert cf.read_graph(path).directed == (extension not in ("csv", "tsv"))


@pytest.mark.parametrize(
    ("text", "declared", "expected"),
    [
        ("2 1\n", False, ONE_WAY),
        ("# directed by Jane Campion\n2 1\n", False, ONE_WAY),
        ("# Directed graph (each unordered pair of nodes is saved once): a\n2 1\n", True, ONE_WAY),
        ("# Undirected graph: a.txt\n2 1\n", False, BOTH_WAYS),
        ("% asym unweighted\n2 1\n", True, ONE_WAY),
        ("% sym unweighted\n2 1\n", False, BOTH_WAYS),
        (BANNER + "general\n2 2 1\n2 1\n", False, ONE_WAY),
        (BANNER + "general\n% kind: directed weighted graph\n2 2 1\n2 1\n", True, ONE_WAY),
        (BANNER + "symmetric\n2 2 1\n2 1\n", False, BOTH_WAYS),
        (GML % "directed 1", True, ONE_WAY),
        (GML % "directed 0", False, BOTH_WAYS),
        (GML % "", False, BOTH_WAYS),
        ("Source,Target,Type\n2,1,Directed\n", True, ONE_WAY),
        ("Source,Target,Type\n2,1,Undirected\n", False, BOTH_WAYS),
        ("Source,Target,Type\n3,1,Directed\n1,2,Undirected\n", True, MIXED),
        ("Source,Target,Type\n2,1,friend\n", False, ONE_WAY),
        (NESTED, True, MIXED),
        (GRAPHML, True, MIXED),
        ("*Vertices 3\n*Arcs\n3 1\n*Edges\n1 2\n", True, MIXED),
        ("*Vertices 2\n*Edges\n2 1\n", False, BOTH_WAYS),
        ("*Vertices 2\n*Matrix\n0 0\n1 0\n", False, ONE_WAY),
    ],
)
def test_declarations(tmp_path, text, declared, expected):
    (path := tmp_path / "graph").write_text(text)
    assert arcs(cf.read_graph(path, directed=True)) == expected
    assert cf.read_graph(path).directed == declared
    plain = cf.read_graph(path, directed=False)
    assert not plain.directed
    assert plain.info["duplicates_merged"] == 0
    assert (
        ("declares_directed" in plain.info)
        == ("set aside directions" in plain.info["summary"])
        == declared
    )


@pytest.mark.parametrize("library", ["networkx", "igraph", "networkit", "scipy"])
def test_other_libraries(library):
    module = pytest.importorskip(library)
    graph = cf.as_graph(np.subtract(ARCS, 1), directed=True)
    if library == "networkit":
        other = module.Graph(4, directed=True)
        for arc in graph.edges.tolist():
            other.addEdge(*arc)
    else:
        other = getattr(graph, f"to_{library}")()
    assert arcs(cf.as_graph(other, directed=True)) == arcs(graph)
    assert cf.as_graph(other, directed=False).n_edges == 3
    assert cf.as_graph(other).directed == (library != "scipy")


def test_a_graph_can_lose_directions_but_not_gain_them():
    graph = cf.as_graph(ARCS, directed=True)
    assert cf.as_graph(graph) is graph
    plain = cf.as_graph(graph, directed=False)
    assert np.array_equal(plain.edges, cf.as_graph(ARCS).edges)
    with pytest.raises(cf.CaronFoxError, match="directed=True"):
        cf.as_graph(plain, directed=True)
    assert np.array_equal(plain.in_degrees, plain.degrees)


def test_the_command(cli, tmp_path):
    (path := tmp_path / "graph.txt").write_text("1 2\n2 1\n3 1\n3 4\n")
    found = cli("describe", path, "--directed", "--json").json
    assert (found["edges"], found["reciprocity"], found["max_in_degree"]) == (4, 0.5, 2)
    assert found["out_degree_counts"] == {"0": 1, "1": 2, "2": 1}
    assert "reciprocity" in cli("describe", path, "--directed").out
    assert "cannot be directed" in cli("describe", path, "--directed", "--bipartite").err
