"""A pooled profile settles no link between hubs, and still fits together."""

import itertools
from collections import Counter

import numpy as np
import pytest
from structured import teams

import caronfox as cf
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.profile.pooling import CROWD, pooled
from caronfox.twins.profile.records import as_record, from_record

HEAVY = cf.GeneralizedGamma(sigma=0.3, tau=0.5, eta=30)
GRAPHS = {
    "teams": lambda: teams(groups=4),
    "rich club": lambda: cf.generate(HEAVY, seed=1),
    "directed": lambda: cf.as_graph(teams(groups=3).edges[::-1], directed=True),
    "acyclic": lambda: cf.as_graph(np.sort(teams(groups=3).edges), directed=True),
    "two-mode": lambda: cf.generate(cf.TwoMode(HEAVY, HEAVY), seed=1),
}


def learnt(graph):
    return profile_of(graph, communities_of(graph, 1), two_mode=graph.sides is not None)


def read_off(record):
    """In a record's largest piece: the kinds of one node, and the settled links of hubs."""
    kinds = record["pieces"][0]["kinds"]
    size, crowd = [sum(row[0] for row in kind["nodes"]) for kind in kinds], Counter()
    edges = Counter()
    for number, kind in enumerate(kinds):
        for count, degree, *_ in kind["nodes"]:
            crowd[kind["colour"], degree] += count
        for other, count in zip(kind["up"][::2], kind["up"][1::2], strict=True):
            edges[other, number] += count
        for count, *others in kind["cliques"]:
            for pair in itertools.combinations(sorted([number, *others]), 2):
                edges[pair] += count
    rare = [any(crowd[k["colour"], row[1]] < CROWD / 2 for row in k["nodes"]) for k in kinds]
    settled = sum(
        count
        for (a, b), count in edges.items()
        if rare[a] and rare[b] and count == size[a] * (size[b] if a != b else (size[a] - 1) / 2)
    )
    return size.count(1), settled


@pytest.mark.parametrize("name", GRAPHS)
def test_no_kind_is_one_node_and_no_link_of_hubs_is_settled(name):
    own = learnt(GRAPHS[name]())
    assert read_off(as_record(own))[1] > 0
    assert read_off(as_record(pooled(own))) == (0, 0)


def assert_fits(profile, own):
    nodes, (later, earlier, edges) = profile.nodes, profile.table
    for ends, kind in (nodes.up, later), (nodes.down, earlier):
        assert np.array_equal(
            np.bincount(nodes.kind, ends), np.bincount(kind, edges, len(profile.kinds.side))
        )
    assert (profile.n_nodes, profile.n_edges, profile.n_arcs) == (
        own.n_nodes,
        own.n_edges,
        own.n_arcs,
    )
    assert sorted(profile.cliques.size) == sorted(own.cliques.size)
    assert np.array_equal(np.bincount(profile.pieces()), np.bincount(own.pieces()))
    assert from_record(as_record(profile)).n_edges == own.n_edges  # It checks all other counts.


@pytest.mark.parametrize("name", GRAPHS)
def test_the_counts_still_fit_and_the_top_hub_is_not_alone(name):
    own = learnt(GRAPHS[name]())
    profile = pooled(own)
    assert_fits(profile, own)
    second, first = np.sort(profile.nodes.degree)[-2:]
    assert first - second <= 1
    assert profile.origin is None


def test_any_small_graph_is_pooled():
    rng = np.random.default_rng(1)
    for _ in range(150):
        pairs = rng.integers(rng.integers(2, 14), size=(rng.integers(1, 60), 2))
        own = learnt(cf.as_graph([(0, 1), *pairs.tolist()], directed=bool(rng.integers(2))))
        assert_fits(pooled(own), own)
