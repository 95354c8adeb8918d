"""Communities, by the Louvain method of scikit-network."""

import numpy as np

from caronfox._core.types import Ints


def find_communities(edges: Ints, n_nodes: int, seed: int) -> Ints:
    """Each node's community, from 0 for the largest. Every edge is listed once."""
    from scipy.sparse import csr_matrix
    from sknetwork.clustering import Louvain

    ones = np.ones(len(edges), np.float32)
    half = csr_matrix((ones, (edges[:, 0], edges[:, 1])), shape=(n_nodes, n_nodes))
    louvain = Louvain(
        modularity="newman",
        random_state=seed % 2**32,
        return_probs=False,
        return_aggregate=False,
    )
    return np.asarray(louvain.fit_predict(half + half.T), np.int32)


def merge_communities(edges: Ints, communities: Ints, seed: int) -> Ints:
    """The communities, with those as one that gain modularity by it. No node moves alone."""
    return find_communities(communities[edges], int(communities.max()) + 1, seed)[communities]
