"""`Overlap`: what a fit of overlapping communities leaves. `overlapping` has the sampler.

A draw is the multigraph: how many links each pair has, and each link's community. That takes about
two bytes an edge, and all else follows from it. If node i has m_i ends, n_ik of them in community
k, its shares are Dirichlet(α + n_i).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph
from caronfox.inference import diagnostics

COMMUNITY = np.uint8
"""The type of a community's number."""
MOST_COMMUNITIES = 256
_AGREEING = 1.1  # Under this R-hat, chains as short as the communities' cannot be told apart.


def link_pairs(graph: Graph) -> Ints:
    """The pairs that can have links: the edges, and then any unobserved loops.

    Edges are in order of their node of lower degree. The other, which a sweep must then jump to, is
    mostly one of few busy nodes, and so in the cache. Saved fits rely on this order.
    """
    turned = np.diff(graph.degrees[graph.edges]) < 0
    edges = np.where(turned, graph.edges[:, ::-1], graph.edges)
    edges = edges[np.lexsort(edges.T[::-1])]
    if graph.loops or graph.sides is not None:
        return edges
    nodes = np.arange(graph.n_nodes, dtype=edges.dtype)
    return np.concatenate([edges, np.column_stack([nodes, nodes])])


class Draw(NamedTuple):
    """One draw of the multigraph, and of α."""

    links: Ints
    """(links, 2): their nodes."""
    communities: Array
    alpha: Floats

    def counts(self, n_nodes: int) -> Any:
        """n, as a `csr_array` by [node, community]."""
        from scipy.sparse import csr_array

        cells = self.links.ravel(), np.repeat(self.communities, 2).astype(self.links.dtype)
        shape = n_nodes, len(self.alpha)
        return csr_array((np.ones(self.links.size, np.float32), cells), shape=shape)


@dataclass(frozen=True, eq=False)
class Overlap:
    """Draws of the communities, chain by chain. Their labels are not matched.

    Attributes:
        pairs: The graph's `link_pairs`.
        repeats: By [draw, pair], the number of links.
        communities: Those of all the links, draw by draw and pair by pair.
        alpha: By [draw, community].
        mean: Each node's posterior mean weight, which allows for the links that communities hide.
        sd: Its posterior sd.
        traces: By name, the (chains, rounds) of figures that ignore the labels.
    """

    pairs: Ints
    repeats: Array
    communities: Array
    alpha: Floats
    mean: Floats
    sd: Floats
    traces: dict[str, Floats]

    @cached_property
    def _starts(self) -> Ints:
        """Where each draw begins in `communities`."""
        return np.append(0, self.repeats.sum(axis=1, dtype=np.int64).cumsum())

    @cached_property
    def rhat(self) -> float:
        """The worst of the traces'. A constant, or a trace too short to have one, has NaN."""
        rhats = map(diagnostics.rhat, self.traces.values())
        return max((rhat for rhat in rhats if rhat > 0), default=float("nan"))

    @property
    def mixed(self) -> bool:
        """Whether the chains agree."""
        return self.rhat <= _AGREEING

    def __len__(self) -> int:
        return len(self.alpha)

    def __getitem__(self, draw: int) -> Draw:
        links = np.repeat(self.pairs, self.repeats[draw], axis=0)
        communities = self.communities[self._starts[draw] : self._starts[draw + 1]]
        return Draw(links, communities, self.alpha[draw])

    def __iter__(self) -> Iterator[Draw]:
        return map(self.__getitem__, range(len(self)))
