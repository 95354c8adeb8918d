"""Each compiled step of learning and wiring, against a slow and obvious one."""

import itertools
import json

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from stats import LEVEL
from structured import teams

from caronfox._core.sorting import order_by, sums_between
from caronfox._core.workers import workers
from caronfox.graph import Graph
from caronfox.sampling.shuffle import shuffle_ids
from caronfox.structure.communities import communities_of, merge_communities
from caronfox.structure.forest import span
from caronfox.structure.triangles import UpLists, count_triangles, pack_cliques
from caronfox.twins.profile import records
from caronfox.twins.profile.anonymous import anonymous
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.wiring.resizing import resized
from caronfox.twins.wiring.uniform import uniform
from caronfox.twins.wiring.wirer import Wirer


def up_lists(graph):
    edges = sorted((max(edge), min(edge)) for edge in graph.edges)
    later, earlier = np.array(edges, np.int32).T.copy()
    return edges, UpLists(np.searchsorted(later, np.arange(len(graph) + 1)), earlier)


@pytest.mark.parametrize("density", [0.08, 0.3, 0.9])
def test_triangles_and_cliques_are_the_graphs_own(density):
    graph = nx.gnp_random_graph(40, density, seed=1)
    edges, lists = up_lists(graph)
    by_node, support = count_triangles(lists)
    assert support.tolist() == [len(set(graph[u]) & set(graph[v])) for u, v in edges]
    earlier = [graph.subgraph(u for u in graph[v] if u < v) for v in graph]
    assert by_node.tolist() == [own.number_of_edges() for own in earlier]

    used = np.zeros(len(edges), bool)
    sizes, members = pack_cliques(lists, support, used)
    cliques = np.split(members, np.cumsum(sizes))[:-1]
    pairs = [pair for clique in cliques for pair in itertools.combinations(clique.tolist(), 2)]
    assert sorted(pairs) == list(itertools.compress(edges, used))
    of_edge = dict(zip(edges, support, strict=True))
    for clique in cliques:
        own = [of_edge[pair] for pair in itertools.combinations(clique.tolist(), 2)]
        assert np.mean(own) <= 2 * (len(clique) - 2)


def test_threads_count_the_same_triangles():
    _, lists = up_lists(nx.gnm_random_graph(500, 9000, seed=1))
    with workers(3) as pool:
        assert all(map(np.array_equal, count_triangles(lists, pool), count_triangles(lists)))


@pytest.mark.parametrize("widest", [3, 2**40])
def test_packed_keys_sort_as_numpys_do(widest):
    keys = np.random.default_rng(1).integers(-2, 2, (4, 1000)) * np.c_[[1, widest, widest, 7]]
    assert np.array_equal(order_by(*keys), np.lexsort(keys[::-1]))


def test_an_empty_run_sums_to_nothing():
    assert sums_between(np.arange(5), np.array([0, 0, 2, 2, 5, 5])).tolist() == [0, 1, 0, 9, 0]


def test_lone_cliques_are_found_whole():
    graph = nx.disjoint_union_all(nx.complete_graph(size) for size in (3, 5, 9))
    edges, lists = up_lists(graph)
    sizes, _ = pack_cliques(lists, count_triangles(lists)[1], np.zeros(len(edges), bool))
    assert sorted(sizes) == [3, 5, 9]


def test_a_forest_has_the_pieces_and_no_spare_edge():
    graph = nx.gnm_random_graph(200, 170, seed=1)
    edges = np.array(graph.edges, np.int32)
    piece, spare = span(edges, 200)
    assert piece.tolist() == [min(nx.node_connected_component(graph, v)) for v in graph]
    assert np.array_equal(span(edges[~spare], 200)[0], piece)
    assert nx.is_forest(nx.Graph(edges[~spare].tolist()))


def test_a_profile_counts_every_edge_once_and_comes_back_from_json():
    graph = teams()
    profile = profile_of(graph, communities_of(graph, 1), two_mode=False)
    nodes, sizes = profile.nodes, profile.cliques.size
    assert sorted(nodes.degree) == sorted(graph.degrees)
    assert np.array_equal(nodes.up + nodes.down + profile.cliques.ends(len(nodes.up)), nodes.degree)
    assert profile.table.edges.sum() + (sizes * (sizes - 1) // 2).sum() == graph.n_edges
    back = records.from_record(json.loads(json.dumps(records.as_record(profile))))
    assert np.array_equal(Wirer(back).wire(1), Wirer(anonymous(profile)).wire(1))


def test_each_node_knows_the_real_one_that_it_takes_after():
    plain = teams()
    edges = np.vstack([[(0, 0), (1, 1)], plain.edges + 1])  # Node 0 has only a loop.
    graph = Graph(edges, plain.n_nodes + 1, loops=True)
    learnt = profile_of(graph, communities_of(graph, 1), two_mode=False)
    degrees_only = profile_of(graph, None, two_mode=False)
    pattern = np.repeat(np.arange(learnt.n_nodes), 2)
    doubled = resized(np.random.default_rng(1), learnt, pattern, learnt.nodes.degree[pattern])
    for profile in learnt, degrees_only, uniform(degrees_only, 1), doubled:
        assert set(profile.origin) == set(range(1, graph.n_nodes))
        assert np.array_equal(plain.degrees[profile.origin - 1], profile.nodes.degree)
    assert records.from_record(records.as_record(learnt)).origin is None


@pytest.mark.parametrize("sizes", [[1], [2], [3, 70], [1024], [1025, 1]])
def test_shuffled_ids_are_a_permutation_of_each_side(sizes):
    ids = shuffle_ids(np.arange(sum(sizes)), sizes, seed=1)
    assert sorted(ids) == list(range(sum(sizes)))
    assert ids[: sizes[0]].max() == sizes[0] - 1


def test_a_run_of_ids_is_spread_evenly():
    ids = shuffle_ids(np.arange(5000), [10**6], seed=1)
    for cells in ids * 16 // 10**6, ids % 16:
        assert stats.chisquare(np.bincount(cells)).pvalue > LEVEL


def test_merging_joins_the_halves_of_each_community():
    caves = np.array(nx.connected_caveman_graph(5, 12).edges)
    merged = merge_communities(caves, np.arange(60) // 6, seed=1).reshape(5, 12)
    assert (merged == merged[:, :1]).all()
    assert len(np.unique(merged)) == 5
