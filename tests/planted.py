"""Graphs with overlapping communities, drawn pair by pair from the model's formula."""

import numpy as np

import caronfox as cf
from caronfox.graph import Graph, with_edges


def planted(measure, communities, concentration, seed):
    """A graph on the atoms of one draw of `measure`, and its nodes' true shares."""
    atoms, rng = cf.generate(measure, seed=seed, weights=True), np.random.default_rng(seed)
    shares = rng.dirichlet(np.full(communities, concentration / communities), atoms.n_nodes)
    parts = atoms.weights[:, None] * shares
    rates = 2 * (parts / (parts.sum(axis=0) / parts.sum())) @ parts.T
    if atoms.sides is None:
        rates = np.triu(rates, 1)
    else:
        rates *= atoms.sides[:, None] < atoms.sides
    edges = np.argwhere(rng.random(rates.shape) < -np.expm1(-rates))
    graph = with_edges(Graph(edges, atoms.n_nodes, sides=atoms.sides), np.ones(len(edges), bool))
    return graph, shares[graph.labels]
