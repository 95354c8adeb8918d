"""The search for communities that large graphs get, against the usual one."""

import numpy as np

from caronfox.structure import communities

GROUPS, SIZE = 8, 40


def planted(rng):
    """Dense groups with a few edges between them, leaves, a lone pair, a star and a lone node."""
    core = GROUPS * SIZE
    group = np.arange(core) // SIZE
    linked = rng.random((core, core)) < np.where(group[:, None] == group, 0.5, 0.003)
    leaves = np.column_stack([rng.integers(core, size=500), core + np.arange(500)])
    pieces = core + 500 + np.array([(0, 1), (2, 3), (4, 2), (2, 5)])
    edges = np.concatenate([np.argwhere(np.triu(linked, 1)), leaves, pieces])
    n_nodes = edges.max() + 2
    return rng.permuted(rng.permutation(n_nodes)[edges], axis=1), n_nodes


def test_haste_finds_the_same_clear_communities(monkeypatch):
    edges, n_nodes = planted(np.random.default_rng(1))
    usual = communities.find_communities(edges, n_nodes, 1)
    monkeypatch.setattr(communities, "_LARGE", 0)
    hasty = communities.find_communities(edges, n_nodes, 1)
    assert len(set(zip(usual, hasty, strict=True))) == len(set(usual)) == GROUPS + 3
    assert np.array_equal(np.bincount(hasty), np.bincount(usual))
