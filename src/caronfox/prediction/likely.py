"""`likely_links`: each node's likeliest missing edges, without going through all the pairs.

Averaged over the draws, the rate of a pair is an inner product of two sparse rows. So a node looks
only at the strongest partners in each of its own columns. Those with the largest sums make a
shortlist, whose chances are then worked out in full.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from caronfox._core import memory, validate
from caronfox._core.jit import kernel
from caronfox._core.types import Array, Floats, Ints
from caronfox._core.workers import workers
from caronfox.errors import CaronFoxError
from caronfox.graph import find_nodes, label_columns
from caronfox.inference.posterior import Posterior
from caronfox.prediction.links import Chances, chances_of

if TYPE_CHECKING:
    import pandas as pd

_SHORTLIST, _SPARE = 3, 20  # It has this many times the links that are asked for, and so many more.
_DEPTH = 3  # A column is read to this many times the shortlist, and past the node's neighbours.
_CHUNK_PAIRS = 2**16  # About how many shortlisted pairs one task has.
_BYTES_A_ROW = 96  # Of the result: its five columns, in pieces and joined.


class _Sparse(NamedTuple):
    """The arrays of a CSR or CSC matrix."""

    starts: Ints
    places: Ints
    values: Array

    @classmethod
    def of(cls, matrix: Any) -> "_Sparse":
        starts, places = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
        return cls(starts, places, matrix.data.astype(np.float32, copy=False))


class _Search(NamedTuple):
    """The rate of i and j is in proportion to Σ_c `rows[i, c]` · `columns[j, c]`."""

    rows: _Sparse
    columns: _Sparse
    """Each is sorted, with its largest value first."""
    neighbours: _Sparse


def _factors(chances: Chances) -> tuple[Any, Any]:
    """The matrices of `_Search`. Two dense columns hold the part that comes from α."""
    from scipy.sparse import csr_array, hstack

    pulls, found = chances.pulls.mean[:, None].astype(np.float32), chances.affinities
    if found is None:
        return csr_array(np.ones_like(pulls)), csr_array(pulls)
    shape = len(pulls), len(found.draw_of)
    own = csr_array((found.own, found.columns, found.starts), shape=shape)
    dense = np.column_stack([found.rest.mean(axis=1), found.cross.sum(axis=1)])
    rows, columns = (hstack([own, csr_array(d)], format="csr") for d in (dense, dense[:, ::-1]))
    columns.data *= np.repeat(pulls, np.diff(columns.indptr))
    return rows, columns


def _strongest_first(matrix: Any, partners: Array) -> _Sparse:
    """The columns of a matrix, with only the rows where `partners` is true."""
    matrix = matrix.tocsc()
    matrix.data *= partners[matrix.indices]
    matrix.eliminate_zeros()
    columns = _Sparse.of(matrix)
    for span in map(slice, columns.starts[:-1], columns.starts[1:]):
        order = np.argsort(-columns.values[span], kind="stable")
        columns.places[span], columns.values[span] = (own[span][order] for own in columns[1:])
    return columns


@kernel
def _shortlist(
    search: _Search, nodes: Ints, sums: Floats, met: Ints, best: Floats, out: Ints
) -> None:
    """Fill each node's row of `out`, as far as it has partners. `sums` is zero between nodes."""
    rows, columns, neighbours = search
    for at in range(len(nodes)):
        i, count = nodes[at], 0
        first, stop = neighbours.starts[i], neighbours.starts[i + 1]
        depth = _DEPTH * len(best) + stop - first
        for cell in range(rows.starts[i], rows.starts[i + 1]):
            start, end = columns.starts[rows.places[cell]], columns.starts[rows.places[cell] + 1]
            for other in range(np.uint64(start), np.uint64(min(end, start + depth))):
                j = np.uint64(columns.places[other])
                met[count] = j
                count += sums[j] == 0  # Arithmetic, as a branch here is a coin toss.
                sums[j] += np.float64(rows.values[cell]) * columns.values[other]
        sums[i] = 0
        for cell in range(first, stop):
            sums[neighbours.places[cell]] = 0
        best[:] = 0
        for place in range(count):
            rank, total = len(best), sums[met[place]]
            sums[met[place]] = 0
            while rank and best[rank - 1] < total:
                rank -= 1
                if rank + 1 < len(best):
                    best[rank + 1], out[at, rank + 1] = best[rank], out[at, rank]
                best[rank], out[at, rank] = total, met[place]


def _best(shared: tuple[_Search, Chances, int], nodes: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    """For each of the nodes' likeliest links: its node, its rank, its partner and its chance."""
    search, chances, top = shared
    n_nodes = len(chances.pulls.mean)
    partners = np.full((len(nodes), min(_SHORTLIST * top + _SPARE, n_nodes)), -1)
    work = np.zeros(n_nodes), np.empty(n_nodes + 1, np.int64), np.empty(partners.shape[1])
    _shortlist(search, nodes, *work, partners)
    found, listed = np.full(partners.shape, -1.0), partners >= 0
    found[listed] = chances.of(np.stack([nodes[listed.nonzero()[0]], partners[listed]]))
    order = np.argsort(-found, axis=1, kind="stable")[:, :top]
    partners, found = (np.take_along_axis(own, order, 1) for own in (partners, found))
    rows, ranks = np.nonzero(partners >= 0)
    return nodes[rows], ranks + 1, partners[rows, ranks], found[rows, ranks]


def likely_links(
    posterior: Posterior, top: int, labels: Any, threads: int | None
) -> "pd.DataFrame":
    """See `Fit.likely_links`."""
    import pandas as pd

    graph = posterior.graph
    if graph.directed:
        raise CaronFoxError("likely links are of pairs, not arcs; fit with overlapping communities")
    top, nodes = min(validate.count("top", top), graph.n_nodes), np.arange(graph.n_nodes)
    if labels is not None:
        nodes = np.unique(find_nodes(graph, labels, side=0))
    size = _BYTES_A_ROW * top * len(nodes)
    memory.require(size, f"listing {top * len(nodes):,} links", "ask for fewer, or of fewer nodes")
    chances, neighbours = chances_of(posterior), _Sparse.of(graph.to_scipy())
    rows, columns = _factors(chances)
    everyone = np.ones(graph.n_nodes, bool)
    meetings: list[tuple[Array, Array]] = [(everyone, everyone)]
    if posterior.two_mode:
        first = np.asarray(graph.sides == 0)
        meetings = [(first, ~first), (~first, first)]
    pieces: list[tuple[Ints, Ints, Ints, Floats]] = []
    with workers(threads) as pool:
        for seekers, partners in meetings:
            search = _Search(_Sparse.of(rows), _strongest_first(columns, partners), neighbours)
            own = nodes[seekers[nodes]]
            tasks = 1 + len(own) * (_SHORTLIST * top + _SPARE) // _CHUNK_PAIRS
            pieces += pool.map(_best, (search, chances, top), np.array_split(own, tasks))
    node, rank, partner, chance = map(np.concatenate, zip(*pieces, strict=True))
    named = {name: values[node] for name, values in label_columns(graph).items()}
    return pd.DataFrame(
        named | {"partner": graph.labels[partner], "probability": chance, "rank": rank}
    )
