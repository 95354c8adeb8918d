"""Graphs with structure, and igraph's view of a twin."""

import itertools
import random

import igraph
import numpy as np

import caronfox as cf


def teams(seed=1, groups=8, people=150, papers=130):
    """Co-authors: cliques of unequally busy people, mostly from one group, and some loose ties."""
    rng, edges = np.random.default_rng(seed), []
    busy = 1 / np.arange(1, people + 1) ** 0.6
    for group in range(groups):
        for _ in range(papers):
            team = rng.choice(people, 2 + rng.poisson(1.2), replace=False, p=busy / busy.sum())
            edges += itertools.combinations(group * people + team, 2)
    edges += list(rng.integers(groups * people, size=(groups * people // 4, 2)))
    return cf.as_graph(np.array(edges))


def simple(graph):
    """The graph in igraph, once it is seen to have no loop, no repeat and no node without edges."""
    result = igraph.Graph(n=graph.n_nodes, edges=graph.edges.tolist(), directed=graph.directed)
    assert result.is_simple()
    assert min(result.degree()) > 0
    return result


def measures(graph):
    plain = simple(graph).as_undirected()
    igraph.set_random_number_generator(random.Random(1))
    communities = plain.community_leiden("modularity", n_iterations=2)
    igraph.set_random_number_generator(random)
    return {
        "transitivity": plain.transitivity_undirected(),
        "clustering": plain.transitivity_avglocal_undirected(),
        "assortativity": plain.assortativity_degree(),
        "modularity": communities.modularity,
        "giant": max(plain.connected_components().sizes()) / plain.vcount(),
    }


def copied(twin, graph):
    """The share of the twin's nodes of degree 6 or more with some real node's neighbour degrees."""

    def signatures(of):
        lists = simple(of).get_adjlist()
        return [tuple(np.sort(of.degrees[own])) for own in lists if len(own) >= 6]

    real = set(signatures(graph))
    return np.mean([signature in real for signature in signatures(twin)])


def edge_set(graph):
    return set(map(tuple, np.sort(graph.labels[graph.edges], axis=1).tolist()))
