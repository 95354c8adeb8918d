"""What communities do to the rate of a pair's links: they multiply it by Σ_k θ_ik θ_jk / π_k.

In one draw, E θ_ik = (n_ik + α_k) / (m_i + Σα): a sparse part from the node's own ends, and a part
in proportion to α. So a pair costs only as much as the communities that its nodes have ends in.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core import memory
from caronfox._core.jit import kernel
from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.overlap import Overlap

_BYTES_A_CELL = 24  # Its value and its column, in three copies while the draws are joined.


class Affinities(NamedTuple):
    """The draws side by side, as a sparse matrix by [node, draw · K + community], in CSR form.

    The affinity of i and j is Σ_k own_ik own_jk + cross_i rest_j + cross_j rest_i.
    """

    starts: Ints
    columns: Ints
    own: Array
    """n_ik / (m_i + Σα) / √π_k."""
    rest: Array
    """1 / (m_i + Σα), by [node, draw]."""
    cross: Array
    """Σ_k (n_ik + α_k / 2) α_k / π_k / (m_i + Σα), by [node, draw]."""
    draw_of: Ints
    """Each column's draw."""

    @classmethod
    def of(cls, overlap: Overlap, pulls: Floats) -> "Affinities":
        """With each π_k weighted by the nodes' `pulls`, so that a node keeps its expected ends."""
        from scipy.sparse import hstack

        rests, crosses = np.empty((2, len(pulls), len(overlap)), np.float32)
        blocks = []
        for index, draw in enumerate(overlap):
            own, alpha = draw.counts(len(pulls)), draw.alpha
            if not index:
                size = _BYTES_A_CELL * own.nnz * len(overlap)
                memory.require(size, "predicting from the communities", "fit fewer chains")
            rest = 1 / (own.sum(axis=1) + alpha.sum())
            sizes = (own.T @ (pulls * rest) + alpha * (pulls * rest).sum()) / pulls.sum()
            rests[:, index] = rest
            crosses[:, index] = rest * (own @ (alpha / sizes) + (alpha**2 / sizes).sum() / 2)
            own.data *= np.repeat(rest, np.diff(own.indptr)) / np.sqrt(sizes)[own.indices]
            blocks.append(own)
        joined = hstack(blocks, format="csr")
        draw_of = np.repeat(np.arange(len(overlap)), overlap.alpha.shape[1])
        return cls(joined.indptr, joined.indices, joined.data, rests, crosses, draw_of)

    def between(self, pairs: Ints) -> Floats:
        """By [pair, draw], for the columns of `pairs`."""
        out = np.zeros((pairs.shape[1], self.rest.shape[1]))
        _fill(self, np.ascontiguousarray(pairs.T, np.int64), np.zeros(len(self.draw_of)), out)
        return out


@kernel
def _fill(affinities: Affinities, pairs: Ints, row: Floats, out: Floats) -> None:
    """`row` holds the first node's `own` in full, and is zero between pairs."""
    starts, columns, own, rest, cross, draw_of = affinities
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        for draw in range(out.shape[1]):
            out[p, draw] = cross[i, draw] * rest[j, draw] + cross[j, draw] * rest[i, draw]
        if p == 0 or pairs[p - 1, 0] != i:
            for cell in range(starts[i], starts[i + 1]):
                row[columns[cell]] = own[cell]
        for cell in range(starts[j], starts[j + 1]):
            out[p, draw_of[columns[cell]]] += row[columns[cell]] * own[cell]
        if p + 1 == len(pairs) or pairs[p + 1, 0] != i:
            for cell in range(starts[i], starts[i + 1]):
                row[columns[cell]] = 0
