"""One fit to a graph of Flickr's size with a hub of 50,000. It takes several minutes."""

from collections.abc import Iterator

import caronfox as cf
from benchmarks.hubs import in_passes
from benchmarks.tools import Settings, warm_up

FLICKR_SIZED_WITH_HUBS = cf.GeneralizedGamma(sigma=0.675, tau=0.13, eta=2520)
"""About Flickr's numbers of nodes and edges, with a top degree near 50,000."""


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results."""
    warm_up()
    graph = cf.generate(FLICKR_SIZED_WITH_HUBS.scaled(0.1 if settings.quick else 1), seed=1)
    size = f"{graph.n_nodes:,} nodes and {graph.n_edges:,} edges"
    yield in_passes(f"{size}, with a hub of {graph.degrees.max():,}", graph, 1)
