import itertools

import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf

MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=100)


@pytest.mark.parametrize("loops", [False, True])
def test_the_graph_at_t_has_eta_times_t(loops):
    graphs = [cf.generate(MEASURE, seed=seed, locations=True, loops=loops) for seed in range(300)]

    def scores(parts, scale):
        seen = [[g.n_nodes, g.n_edges, np.sum(g.degrees == 1)] for g in parts]
        found = cf.expect(MEASURE.scaled(scale), loops=loops)
        return z_score(seen, [found.nodes, found.edges, found.degree_counts[1]])

    for t in (0.1, 0.6):
        parts = [graph.until(t) for graph in graphs]
        assert_within_error(scores(parts, t))
        assert_rejected(scores(parts, t**0.5))


def test_one_draw_gives_nested_graphs():
    graph = cf.generate(MEASURE, seed=1, locations=True, weights=True)
    parts = [graph.until(t) for t in (0, 0.3, 0.7, 1)]
    edges = [set(map(tuple, part.labels[part.edges])) for part in parts]
    assert not edges[0]
    assert all(early < late for early, late in itertools.pairwise(edges))
    assert edges[1] == {(i, j) for i, j in graph.edges if graph.locations[[i, j]].max() <= 0.3}
    assert np.array_equal(parts[-1].edges, graph.edges)
    assert np.array_equal(parts[1].weights, graph.weights[parts[1].labels])
    assert np.array_equal(parts[2].until(0.3).labels, parts[1].labels)


def test_bad_input():
    with pytest.raises(cf.CaronFoxError, match="locations=True"):
        cf.generate(MEASURE, seed=1).until(0.5)
    with pytest.raises(cf.CaronFoxError, match="from 0 to 1"):
        cf.generate(MEASURE, seed=1, locations=True).until(2)
