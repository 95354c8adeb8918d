"""The one way from labels to a `Graph`.

Each format, and each library's graph, is a `Source`: it yields batches of label pairs, and knows
nothing of graphs. `build` samples each batch as it comes, sets loops aside, numbers the nodes in
the order of their labels, merges repeats and sorts the edges. So one graph gives one `Graph`,
whatever its format and the order of its rows, and a sample takes memory only for what it keeps.

To add a format, write a function that returns a `Source`. To read many files as one graph, chain
the batches of their sources.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Final, Literal, NamedTuple, TypeAlias

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.types import Array, Ints
from caronfox._core.words import nodes_and_edges, plural
from caronfox.errors import ReadError, TooLargeError
from caronfox.graph import Graph
from caronfox.io.source import labels as _labels
from caronfox.io.source.ids import LABEL_BYTES, Ids
from caronfox.io.source.labels import ADVICE, Labels

Batch: TypeAlias = tuple[Labels, Labels]
"""The two ends of some edges: int32 or int64 arrays, or text in lists or in Arrow, of one length.

A source does not change a batch after yielding it.
"""

AS_DECLARED: Final = "as declared"
Directions: TypeAlias = bool | Literal["as declared"]
"""Whether to keep directions. `AS_DECLARED` keeps them if the source says that it has them."""

BATCH_ROWS = 2**17
_ROWS_BETWEEN_CHECKS = 2**20
_KEY_BYTES = 8  # An edge is sorted as one int64, with an end in each half.
_APART = (
    "; no id is in both columns: if they are two kinds of node, read them with --bipartite, "
    "or fit them with --two-mode"
)


class Columns(NamedTuple):
    """Where a table's ids are: at which places among how many (0 for any), and their names."""

    places: tuple[int, int]
    width: int
    names: tuple[str, ...] | None


@dataclass
class Source:
    """Label pairs, and what is known of them. `notes` and `nodes` are read after the last batch.

    Attributes:
        batches: The edges. Batches of integers and of text may be mixed.
        notes: Phrases for the summary that say what was understood, starting with the format.
        bipartite: Whether the two ends come from separate spaces of ids.
        nodes: How many nodes are declared, with or without an edge, if that is known.
        check: Looks over the finished graph, and may warn.
        directed: Whether the pairs are declared to be arcs, or edges; None if nothing is said.
        returns: Where arcs and edges are mixed, the edges again, reversed. They are read only
            if directions are kept.
        table: Whether the ends are two columns of a table, which may be two sides unsaid.
        columns: Those columns, for a file that may be one part of a table.
    """

    batches: Iterable[Batch]
    notes: list[str] = field(default_factory=list)
    bipartite: bool = False
    nodes: int | None = None
    check: Callable[[Graph], None] | None = None
    directed: bool | None = None
    returns: Iterable[Batch] = ()
    table: bool = False
    columns: Columns | None = None


def _pieces(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Batches that fit in the processor's cache, with both ends as integers or both as text."""
    for left, right in batches:
        for start in range(0, len(left), BATCH_ROWS):
            ends = left[start : start + BATCH_ROWS], right[start : start + BATCH_ROWS]
            one, two = (_labels.integers(end) if isinstance(end, list) else end for end in ends)
            if isinstance(one, np.ndarray) and isinstance(two, np.ndarray):
                yield one, two
            else:
                yield _labels.packed(ends[0]), _labels.packed(ends[1])


def _without_loops(left: Labels, right: Labels, looped: Ids) -> Batch:
    same = _labels.same(left, right)
    if not same.any():
        return left, right
    looped.add(_labels.take(left, np.flatnonzero(same)))
    rows = np.flatnonzero(~same)
    return _labels.take(left, rows), _labels.take(right, rows)


def _distinct_edges(lefts: list[Ints], rights: list[Ints], offset: int, directed: bool) -> Ints:
    """The sorted, distinct arcs, or edges with the smaller end first. Empties the lists."""
    keys = np.empty(sum(map(len, lefts)), np.int64)
    end = 0
    while lefts:
        left, right = lefts.pop(), rights.pop() + offset
        part = keys[end : end + len(left)]
        np.left_shift(left if directed else np.minimum(left, right), 32, out=part, dtype=np.int64)
        part |= right if directed else np.maximum(left, right)
        end += len(left)
    keys.sort()
    # The edges take the place of the keys, which are as wide.
    edges = keys.view(np.int32).reshape(-1, 2)
    end, previous = 0, -1
    high = int(sys.byteorder == "little")
    for start in range(0, len(keys), BATCH_ROWS):
        part = keys[start : start + BATCH_ROWS]
        fresh = part[np.diff(part, prepend=previous) != 0].view(np.int32).reshape(-1, 2)
        previous = int(part[-1])
        edges[end : end + len(fresh), 0] = fresh[:, high]
        edges[end : end + len(fresh), 1] = fresh[:, 1 - high]
        end += len(fresh)
    worth_freeing = end <= 0.9 * len(keys)
    return edges[:end].copy() if worth_freeing else edges[:end]


def _share_no_node(lefts: list[Ints], rights: list[Ints], nodes: int) -> bool:
    """Whether no node is in both columns, and each column has several."""
    in_left, in_right = np.zeros((2, nodes), bool)
    for left, right in zip(lefts, rights, strict=True):
        in_left[left] = in_right[right] = True
        if in_right[left].any() or in_left[right].any():
            return False
    return min(int(in_left.sum()), int(in_right.sum())) > 1


def _count_absent(labels: Array, among: Array) -> int:
    """How many of the distinct `labels` are not in the sorted array `among`."""
    if not len(labels):
        return 0
    if labels.dtype == among.dtype:
        places = np.minimum(np.searchsorted(among, labels), len(among) - 1)
        return int(np.count_nonzero(among[places] != labels))
    return len(set(map(str, labels.tolist())).difference(map(str, among.tolist())))


def _arcs(source: Source) -> Iterator[Batch]:
    """The pairs as arcs. An edge that is declared to have no direction goes both ways."""
    if source.bipartite:
        raise ReadError(
            "it is bipartite, and so cannot be directed; leave out --directed, or, if its two "
            "ends share one space of ids, pass --no-bipartite"
        )
    for left, right in source.batches:
        yield left, right
        if source.directed is False:
            yield right, left
    yield from source.returns
    if source.directed is False:
        source.notes.append("undirected, so every edge is taken both ways")


def _summary(graph: Graph, notes: list[str]) -> str:
    info = graph.info
    understood = ", ".join([*notes, *(["bipartite"] if graph.sides is not None else [])])
    sample = f"a sample of {info['sample']:g} has " if "sample" in info else ""
    loops = "" if graph.loops else f"{plural(info['self_loops_dropped'], 'loop')}, "
    size = nodes_and_edges(graph.n_nodes, graph.n_edges, graph.directed)
    lost = "declares_directed" in info and not graph.directed
    return (
        f"{info['source']}: {understood}; {sample}{size}; set aside "
        f"{'directions (--directed keeps them), ' if lost else ''}{loops}"
        f"{plural(info['duplicates_merged'], 'repeat')} and "
        f"{plural(info['isolated_dropped'], 'isolated node')}"
    )


def build(
    source: Source,
    name: str,
    *,
    loops: bool = False,
    directed: Directions = False,
    sample: float | None = None,
    seed: seeds.Seed = None,
) -> Graph:
    """The graph of `source`, which the summary calls `name`. Its errors leave the name out."""
    info: dict[str, Any] = {"source": name}
    if source.directed and not source.bipartite:
        info["declares_directed"] = True
    directed = "declares_directed" in info if directed == AS_DECLARED else bool(directed)
    batches: Iterable[Batch] = _pieces(_arcs(source) if directed else source.batches)
    if sample is not None and validate.real("sample", sample) != 1:
        info |= {"sample": validate.share("sample", sample), "sample_seed": seeds.resolve(seed)}
        keep = _labels.Sampler(info["sample"], info["sample_seed"], bipartite=source.bipartite)
        batches = (keep(*batch) for batch in batches)

    first, looped = Ids(), Ids()
    second = Ids() if source.bipartite else first
    rows = dropped = checked = 0
    for left, right in batches:
        if not loops and not source.bipartite:
            dropped += len(left)
            left, right = _without_loops(left, right, looped)
            dropped -= len(left)
        if len(left):
            first.add(left)
            second.add(right)
            rows += len(left)
        if rows + dropped - checked >= _ROWS_BETWEEN_CHECKS:
            checked = rows + dropped
            # What is still to come: a sort key for each row, and the nodes' labels.
            needed = 2 * _KEY_BYTES * checked + LABEL_BYTES * first.n_texts
            memory.require(needed, f"a graph of {checked:,} edges or more", ADVICE)
    if not rows:
        if "sample" in info:
            raise ReadError(f"a sample of {sample:g} has no edge; raise --sample")
        hint = ", only loops; --loops keeps them" if dropped else ""
        raise ReadError(f"there is no edge{hint}")

    labels, lefts = first.number()
    sides, offset, apart = None, 0, False
    if source.bipartite:
        others, rights = second.number()
        offset = len(labels)
        sides = np.repeat(np.array([0, 1], np.int8), [offset, len(others)])
        if labels.dtype == others.dtype:
            labels = np.concatenate([labels, others])
        else:
            labels = np.array([*map(str, labels.tolist() + others.tolist())], dtype=object)
    else:
        lefts, rights = lefts[::2], lefts[1::2]
        apart = source.table and "sample" not in info and _share_no_node(lefts, rights, len(labels))
    if len(labels) >= 2**31:
        raise TooLargeError(f"the graph has more than 2^31 nodes; {ADVICE}")
    memory.require(_KEY_BYTES * rows, f"sorting {rows:,} edges", ADVICE)
    edges = _distinct_edges(lefts, rights, offset, directed)

    isolated = _count_absent(looped.number()[0], labels)
    if source.nodes is not None and "sample" not in info:
        isolated = max(isolated, source.nodes - len(labels))
    info |= {
        "self_loops_dropped": dropped,
        "duplicates_merged": rows - len(edges),
        "isolated_dropped": isolated,
    }
    graph = Graph(
        edges, len(labels), labels=labels, directed=directed, loops=loops, sides=sides, info=info
    )
    graph.info["summary"] = _summary(graph, source.notes) + (_APART if apart else "")
    if source.check:
        source.check(graph)
    return graph
