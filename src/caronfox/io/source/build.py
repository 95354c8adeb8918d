"""The one way from labels to a `Graph`.

Each format, table and library's graph is a `Source`: it yields batches of label pairs, and knows
nothing of graphs. `build` samples each batch as it comes, numbers the nodes in the order of their
labels, sets loops aside, merges repeats and sorts the edges. So one graph gives one `Graph`,
whatever its format and the order of its rows, and a sample takes memory only for what it keeps.
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Literal, NamedTuple, TypeAlias

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.order import places_in
from caronfox._core.types import Array, Ints
from caronfox._core.words import nodes_and_edges, plural
from caronfox.errors import ReadError, TooLargeError
from caronfox.graph import Graph
from caronfox.io.source import labels as _labels
from caronfox.io.source.ids import LABEL_BYTES, Ids, Space
from caronfox.io.source.labels import ADVICE, Labels

Batch: TypeAlias = tuple[Labels, Labels]
"""The two ends of some edges, of one length. A source does not change a batch after yielding it."""

WHERE_TELLING: Final = "where telling"
Directions: TypeAlias = bool | Literal["where telling"] | None
"""Whether to keep directions. None keeps those that are declared, and `WHERE_TELLING` those that
tell something: they are declared, named or partly mutual, and some pair goes only one way."""

BATCH_ROWS = 2**17
_ROWS_BETWEEN_CHECKS = 2**20
_KEY_BYTES = 8  # An edge is sorted as one int64, with an end in each half.


class Nodes(NamedTuple):
    """The nodes that a source declares, with a way to get each one's attributes."""

    labels: Labels
    sides: Array | None
    attributes: Callable[[], Sequence[Mapping[Any, object]]]


class Numbered(NamedTuple):
    """Every id of a source, and the ends of its rows as indices, or -1, in parts."""

    labels: Array
    sides: Array | None
    lefts: list[Ints]
    rights: list[Ints]

    def ends(self, most_rows: float = math.inf) -> Ints:
        """The ends of the first rows, or of all, as one (rows, 2) array."""
        sizes = np.cumsum([len(part) for part in self.lefts])
        parts = slice(int(np.searchsorted(sizes, most_rows)) + 1)
        ends = np.column_stack([np.concatenate(own[parts]) for own in (self.lefts, self.rights)])
        return ends[: int(min(most_rows, len(ends)))]


@dataclass
class Source:
    """Label pairs, and what is known of them. Most of that is read after the last batch.

    Attributes:
        batches: The edges. Batches of integers and of text may be mixed.
        notes: Phrases for the summary that say what was understood, starting with the format.
        bipartite: Whether the two ends come from separate spaces of ids.
        nodes: How many nodes are declared, with or without an edge, if that is known.
        directed: Whether the pairs are declared to be arcs, or edges; None if nothing is said.
        returns: Where arcs and edges are mixed, the edges again, reversed.
        names_directed: Whether the names of the ends speak of a direction, as from and to do.
        may_be_bipartite: Whether to number the two ends apart, and let `mend` join them or not.
        mend: Given the one or two spaces of ids, gives them without missing or misspelt ones.
        check: Looks over the numbered ids, and may refuse them or warn.
    """

    batches: Iterable[Batch]
    notes: list[str] = field(default_factory=list)
    bipartite: bool = False
    nodes: int | None = None
    directed: bool | None = None
    returns: Iterable[Batch] = ()
    known: Nodes | None = None
    names_directed: bool = False
    may_be_bipartite: bool = False
    mend: Callable[[list[Space]], list[Space]] = list
    check: Callable[[Numbered], None] | None = None


def zeros_note(count: int) -> list[str]:
    """What the summary says of the rows that weigh nothing, if there are any."""
    return [f"{plural(count, 'row')} of weight 0 left out"] if count else []


def _pieces(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Batches that fit in the processor's cache, with each end as integers or packed."""
    for batch in batches:
        for start in range(0, len(batch[0]), BATCH_ROWS):
            left, right = (_labels.compact(end[start : start + BATCH_ROWS]) for end in batch)
            yield left, right


def _number(source: Source, sampler: _labels.Sampler | None, apart: bool) -> tuple[Numbered, int]:
    """The source's rows and then its `returns`, and how many of the parts are rows."""
    first = Ids()
    second = Ids() if apart else first
    rows = checked = n_parts = 0
    for returning in False, True:
        for batch in _pieces(source.returns if returning else source.batches):
            left, right = sampler(*batch) if sampler else batch
            if len(left):
                first.add(left)
                second.add(right)
                rows += len(left)
                n_parts += not returning
            if rows - checked >= _ROWS_BETWEEN_CHECKS:
                checked = rows
                # What is still to come: a sort key for each row, and the nodes' labels.
                needed = 2 * _KEY_BYTES * rows + LABEL_BYTES * first.n_texts
                memory.require(needed, f"a graph of {rows:,} edges or more", ADVICE)
    if not rows:
        raise ReadError("the sample has no edge; raise --sample" if sampler else "there is no edge")
    memory.require(_KEY_BYTES * rows, f"sorting {rows:,} edges", ADVICE)
    spaces = source.mend([first.number(), second.number()] if apart else [first.number()])
    if sum(len(space.labels) for space in spaces) >= 2**31:
        raise TooLargeError(f"the graph has more than 2^31 nodes; {ADVICE}")
    if len(spaces) == 1:
        labels, parts = spaces[0]
        return Numbered(labels, None, parts[::2], parts[1::2]), n_parts
    (labels, lefts), (others, rights) = spaces
    for part in rights:
        np.add(part, len(labels), out=part, where=part >= 0)
    sides = np.repeat(np.array([0, 1], np.int8), [len(labels), len(others)])
    return Numbered(_labels.chained(labels, others), sides, lefts, rights), n_parts


def _distinct_edges(lefts: list[Ints], rights: list[Ints], directed: bool, loops: bool) -> Ints:
    """The sorted, distinct arcs, or edges with the smaller end first. Empties the lists."""
    keys = np.empty(sum(map(len, lefts)), np.int64)
    end = 0
    while lefts:
        left, right = lefts.pop(), rights.pop()
        part = keys[end : end + len(left)]
        np.left_shift(left if directed else np.minimum(left, right), 32, out=part, dtype=np.int64)
        part |= right if directed else np.maximum(left, right)
        if not loops:
            part[left == right] = -1
        end += len(left)
    keys.sort()
    keys = keys[np.searchsorted(keys, 0) :]  # That of a row with a missing id is negative too.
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


def _edges(
    source: Source, lefts: list[Ints], rights: list[Ints], directed: Directions, loops: bool
) -> tuple[Ints, bool]:
    """The edges or the arcs, and whether they are arcs."""
    if directed != WHERE_TELLING:
        return _distinct_edges(lefts, rights, bool(directed), loops), bool(directed)
    arcs = _distinct_edges(lefts, rights, True, loops)
    edges = _distinct_edges([arcs[:, 0]], [arcs[:, 1]], False, loops)
    mutual = len(arcs) - len(edges)
    one_way = np.count_nonzero(edges[:, 0] != edges[:, 1]) - mutual
    telling = bool(one_way and (source.directed or source.names_directed or mutual))
    return arcs if telling else edges, telling


def _linked_first(ids: Numbered, edges: Ints, directed: bool) -> tuple[Ints, Array, Ints]:
    """An order of the nodes that starts with those in `edges`; their labels; and the new edges."""
    used = np.zeros(len(ids.labels), bool)
    used[edges] = True
    if used.all():
        return np.arange(len(used)), ids.labels, edges
    order = np.argsort(~used, kind="stable")
    labels = ids.labels[used]
    if labels.dtype == object and (numbers := _labels.integers(labels.tolist())) is not None:
        # Every label of text has gone, and so the others sort as numbers.
        by_value = np.lexsort([numbers] if ids.sides is None else [numbers, ids.sides[used]])
        order[: len(labels)] = order[by_value]
        left, right = places_in(order)[edges.T]
        return order, numbers[by_value], _distinct_edges([left], [right], directed, True)
    return order, labels, places_in(order).astype(np.int32).take(edges)


def set_aside(graph: Graph) -> str:
    """What of its source is not in a graph, in words."""
    info, lost = graph.info, []
    if "declares_directed" in info and not graph.directed:
        lost.append("directions")
    if "missing_dropped" in info:
        lost.append(f"{plural(info['missing_dropped'], 'row')} with a missing id")
    if not graph.loops:
        lost.append(plural(info["self_loops_dropped"], "loop"))
    lost.append(plural(info["duplicates_merged"], "repeat"))
    return f"{', '.join(lost)} and {plural(info['isolated_dropped'], 'isolated node')}"


def _summary(graph: Graph, notes: list[str]) -> str:
    info = graph.info
    understood = ", ".join([*notes, *(["two-mode"] if graph.sides is not None else [])])
    sample = f"a sample of {info['sample']:g} has " if "sample" in info else ""
    size = nodes_and_edges(graph.n_nodes, graph.n_edges, graph.directed)
    return f"{info['source']}: {understood}; {sample}{size}; set aside {set_aside(graph)}"


def build(
    source: Source,
    name: str,
    *,
    loops: bool = False,
    directed: Directions = None,
    sample: float | None = None,
    seed: seeds.Seed = None,
    rows: list[Numbered] | None = None,
    most_rows: float = math.inf,
) -> Graph:
    """The graph of `source`, which the summary calls `name`. Its errors leave the name out.

    The source's own rows, up to `most_rows`, are appended to `rows`, if it is given. There the
    graph's nodes have their indices, and the ids that have no edge follow them.
    """
    info: dict[str, Any] = {"source": name}
    insists = directed != WHERE_TELLING and bool(directed)
    if source.bipartite and insists:
        raise ReadError(
            "it is two-mode, and so cannot be directed; leave out --directed, or, if its two "
            "ends share one space of ids, pass --no-two-mode"
        )
    sampler = None
    if sample is not None and validate.real("sample", sample) != 1:
        info |= {"sample": validate.share("sample", sample), "sample_seed": seeds.resolve(seed)}
        sampler = _labels.Sampler(info["sample"], info["sample_seed"], bipartite=source.bipartite)
    apart = source.bipartite or (source.may_be_bipartite and not insists)
    ids, n_parts = _number(source, sampler, apart)
    if source.check:
        source.check(ids)
    lefts, rights = ids.lefts, ids.rights
    returns = lefts[n_parts:], rights[n_parts:]
    del lefts[n_parts:], rights[n_parts:]
    ends = None if rows is None else ids.ends(most_rows)
    n_rows, missing, looped = sum(map(len, lefts)), 0, 0
    for left, right in zip(lefts, rights, strict=True):
        whole = np.minimum(left, right) >= 0
        missing += len(left) - int(np.count_nonzero(whole))
        looped += 0 if loops else int(np.count_nonzero(whole & (left == right)))

    if source.directed and ids.sides is None:
        info["declares_directed"] = True
    if ids.sides is not None or (source.directed is False and not insists):
        directed = False
    elif directed is None:
        directed = bool(source.directed)
    if directed and source.directed is False:
        returns = rights[:], lefts[:]
        source.notes.append("undirected, so every edge is taken both ways")
    lefts += returns[0]
    rights += returns[1]
    edges, directed = _edges(source, lefts, rights, directed, loops)
    if not len(edges):
        cause = "only loops; --loops keeps them" if looped else "as every row lacks an id"
        raise ReadError(f"there is no edge, {cause}")

    order, labels, edges = _linked_first(ids, edges, directed)
    sides = None if ids.sides is None else ids.sides[order]
    nodes = len(order) if sampler else max(len(order), source.nodes or 0)
    arcs_added = directed * sum(np.count_nonzero(a != b) for a, b in zip(*returns, strict=True))
    info |= {"missing_dropped": missing} if missing else {}
    info |= {
        "self_loops_dropped": looped,
        "duplicates_merged": int(n_rows - missing - looped + arcs_added - len(edges)),
        "isolated_dropped": nodes - len(labels),
    }
    own = None if sides is None else sides[: len(labels)]
    graph = Graph(
        edges, len(labels), labels=labels, directed=directed, loops=loops, sides=own, info=info
    )
    graph.info["summary"] = _summary(graph, source.notes)
    if rows is not None and ends is not None:
        left, right = np.append(places_in(order), -1).astype(np.int32)[ends.T]
        rows.append(Numbered(ids.labels[order], sides, [left], [right]))
    return graph
