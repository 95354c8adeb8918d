"""A twin of the same size keeps what is plainly true of its graph, with no flag."""

import json

import networkx as nx
import numpy as np
import pytest
from structured import simple

import caronfox as cf
from caronfox.structure.acyclic import levels
from caronfox.structure.communities import communities_of
from caronfox.structure.forest import two_colours
from caronfox.twins.profile import records
from caronfox.twins.profile.anonymous import anonymous
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.wiring.wirer import Wirer


def forward(graph):
    return nx.DiGraph((min(edge), max(edge)) for edge in graph.edges)


def citations(papers):
    """Each paper cites five earlier ones, and those that are much cited most."""
    return forward(nx.barabasi_albert_graph(papers, 5, seed=1)).reverse()


def few_items():
    rng = np.random.default_rng(1)
    bought = rng.random((900, 6)) < [0.95, 0.7, 0.5, 0.3, 0.1, 0.05]
    return nx.Graph((np.argwhere(bought) + np.array([6, 0])).tolist())


def in_layers():
    """Acyclic and bipartite, though most nodes both send and receive."""
    rng = np.random.default_rng(1)
    return nx.DiGraph(
        (v, 40 * (v // 40 + 1) + int(w)) for v in range(200) for w in rng.integers(40, size=2)
    )


def road_map():
    """A spanning tree of a grid, and a few more of its edges."""
    rng, grid = np.random.default_rng(1), nx.grid_2d_graph(20, 120)
    nx.set_edge_attributes(grid, dict(zip(grid.edges, rng.random(9999), strict=False)), "weight")
    roads = nx.minimum_spanning_tree(grid)
    roads.add_edges_from(edge for edge in grid.edges if rng.random() < 0.15)
    return nx.Graph(roads.edges)


GRAPHS = {
    "clubs": nx.disjoint_union_all([nx.karate_club_graph()] * 6),
    "unlike pieces": nx.disjoint_union_all(
        [nx.barabasi_albert_graph(size, 2, seed=size) for size in (150, 140, 30)]
        + [nx.path_graph(2), nx.cycle_graph(7), nx.star_graph(9), nx.complete_graph(4)]
    ),
    "forest": nx.disjoint_union_all([nx.random_labeled_tree(n, seed=n) for n in (200, 90, 9)]),
    "women": nx.davis_southern_women_graph(),
    "few items": few_items(),
    "layers": in_layers(),
    "citations": citations(400),
    "dense and acyclic": forward(nx.gnp_random_graph(60, 0.6, seed=1)),
    "replies": nx.gnp_random_graph(30, 0.3, seed=1, directed=True),
    "dense": nx.gnp_random_graph(80, 0.9, seed=1),
    "core and fringe": nx.Graph((u, v) for u in range(90) for v in range(u) if u + 2 * v < 110),
    "grid": nx.grid_2d_graph(25, 25),
    "roads": road_map(),
}


def truths(graph):
    made = simple(graph)
    pieces = made.as_undirected().decompose()
    return {
        "pieces": sorted(sorted(piece.degree()) for piece in pieces),
        "edges": graph.n_edges,
        "bipartite": made.is_bipartite(),
        "acyclic": made.is_dag(),
    }


def graph_of(name):
    return cf.as_graph(GRAPHS[name], directed=GRAPHS[name].is_directed())


@pytest.mark.parametrize("name", GRAPHS)
def test_every_piece_keeps_its_degrees_and_no_cycle_of_a_new_sort_appears(name):
    graph = graph_of(name)
    for seed in range(3):
        assert truths(cf.twin(graph, seed=seed)) == truths(graph)


@pytest.mark.parametrize("name", GRAPHS)
def test_the_truths_come_back_from_json(name):
    graph = graph_of(name)
    profile = profile_of(graph, communities_of(graph, 1), two_mode=False)
    back = records.from_record(json.loads(json.dumps(records.as_record(profile))))
    for fact in "bipartite", "acyclic", "forest", "in_space", "has_bands", "n_arcs":
        assert getattr(back, fact) == getattr(profile, fact)
    assert np.array_equal(Wirer(back).wire(1), Wirer(anonymous(profile)).wire(1))


def test_a_graph_with_no_triangle_gains_next_to_none():
    made = nx.barabasi_albert_graph(300, 2, seed=1)
    for u, v in list(made.edges):
        if set(made[u]) & set(made[v]):
            made.remove_edge(u, v)
    assert simple(cf.twin(made, seed=1)).transitivity_avglocal_undirected() < 0.005


def test_papers_keep_their_five_citations():
    twin = cf.twin(citations(2000), seed=1)
    assert np.mean(twin.out_degrees == 5) > 0.99


@pytest.mark.parametrize(
    ("made", "least"),
    [
        (road_map(), 0.8),
        (nx.grid_2d_graph(50, 50), 0.6),
        (nx.triangular_lattice_graph(25, 50), 0.6),
    ],
    ids=["roads", "grid", "lattice"],
)
def test_a_graph_in_space_keeps_most_of_its_distances(made, least):
    """A square's mean distance along its diagonal is 0.7 of the whole, and the twin keeps that."""
    graph = cf.as_graph(made)
    twin, real = simple(cf.twin(graph, seed=1)), simple(graph)
    assert least < twin.average_path_length() / real.average_path_length() < 1.2
    assert not twin.isomorphic_bliss(real)


def test_colours_and_levels_are_found_just_where_they_exist():
    for seed in range(60):
        graph = nx.gnm_random_graph(25, 25, seed=seed, directed=True)
        arcs = np.array(graph.edges, np.int32)
        colour, level = two_colours(arcs, 25), levels(arcs, 25)
        assert (colour is not None) == nx.is_bipartite(graph)
        assert (level is not None) == nx.is_directed_acyclic_graph(graph)
        assert colour is None or np.diff(colour[arcs]).all()
        assert level is None or (np.diff(level[arcs]) > 0).all()


def test_the_hard_graphs_keep_their_truths(shared):
    directed = "link-pedigree", "price_dag", "iscas89", "ratbrain"
    for path in sorted((shared / "data/hard").glob("*.txt*")):
        graph = cf.read_graph(path, directed=path.name.startswith(directed))
        assert truths(cf.twin(graph, seed=1)) == truths(graph), path.name
