"""Columns of events that one end decides, such as a product's description."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.types import Floats, Ints
from caronfox.twins.columns.column import Column, taken
from caronfox.twins.columns.runs import starts

_LEAST_REPEATS = 10  # Rows of nodes that have had one before, without which nothing can be told.
_RARELY = 0.1  # A node's rows differ at most this share as often as any two rows do.
_TIED = 0.1  # Two numbers whose ranks correlate so much must come from one row.
_OFTEN = 0.5  # The same, for a column that only leans on a node.


class Follower(NamedTuple):
    """A column as a trait of the nodes at one end.

    Attributes:
        end: 0 for the source, and 1 for the target.
        column: Each node's usual value, and then the values of rows that have no node there.
        unowned: For each real row with no node at that end, its place in the `column`.
    """

    end: int
    column: Column
    unowned: Ints

    def rows_of(self, patterns: Ints, events: Column) -> Ints:
        """Where these real nodes' values are. One that is never at this end has another's."""
        seen = np.flatnonzero(np.bincount(events.holders[:, self.end] + 1)[1:])
        return np.asarray(seen[np.searchsorted(seen, patterns) % len(seen)])


def _usual(column: Column, end: int, n_nodes: int) -> tuple[Ints, float]:
    """The code of each node's most frequent value, and how often a later row has another."""
    nodes = column.holders[:, end].astype(np.int64)
    known = (nodes >= 0) & (column.codes >= 0)
    counted = pc.value_counts(nodes[known] << 32 | column.codes[known])
    keys, counts = (counted.field(name).to_numpy() for name in ("values", "counts"))
    best = np.full(n_nodes, -1, np.int64)
    np.maximum.at(best, keys >> 32, counts << 32 | keys & 0xFFFFFFFF)
    seen = best >= 0
    repeats = known.sum() - seen.sum()
    differing = (known.sum() - (best[seen] >> 32).sum()) / max(repeats, 1)
    return np.where(seen, best & 0xFFFFFFFF, -1), differing if repeats >= _LEAST_REPEATS else 1.0


def follower_of(column: Column, n_nodes: int) -> Follower | None:
    """The column as a trait of nodes, if one end decides nearly all its values."""
    if not 1 < len(column.distinct) <= 2 * n_nodes:
        return None
    found = [_usual(column, end, n_nodes) for end in (0, 1)]
    end = int(found[1][1] < found[0][1])
    codes, differing = found[end]
    if differing > _RARELY * (1 - column.counts.max() / column.n_values):
        return None
    ownerless = column.holders[:, end] < 0
    others, place = np.unique(column.codes[ownerless], return_inverse=True)
    unowned = np.full(len(ownerless), -1, np.int32)
    unowned[ownerless] = n_nodes + place
    holders = np.append(np.arange(n_nodes), np.full(len(others), -1))[:, None]
    values = taken(column.distinct, np.append(codes, others))
    return Follower(end, Column(column.name, values, holders, column.side), unowned)


def _leaning_end(column: Column, n_nodes: int) -> int | None:
    """The end whose nodes each have a few values of their own, as a product has its prices."""
    differing = [_usual(column, end, n_nodes)[1] for end in (0, 1)]
    is_leaning = min(differing) < _OFTEN * (1 - column.counts.max() / column.n_values)
    return int(np.argmin(differing)) if is_leaning else None


def explained(values: Floats, nodes: Ints) -> float:
    """The share of the variance of some rows' values that their nodes account for."""
    values, nodes = values[nodes >= 0], nodes[nodes >= 0]
    counts = np.bincount(nodes)
    apart = values - (np.bincount(nodes, values) / np.maximum(counts, 1))[nodes]
    spare = len(values) - np.count_nonzero(counts)
    if not spare or not np.ptp(values):
        return 0.0
    return float(max(0.0, 1 - (apart**2).sum() / spare / values.var()))


def leaning_ends(
    numbers: list[Column], followers: list[tuple[Column, int]], n_nodes: int
) -> dict[str, int]:
    """The end by which some of the `numbers` are drawn.

    A total goes with the price that it is tied to, be that one of them or one of the `followers`.
    """
    leaders = [(own, end) for own in numbers if (end := _leaning_end(own, n_nodes)) is not None]
    found = {own.name: end for own, end in leaders}
    for leader, end in (leaders := leaders + followers):
        for own in numbers:
            may_tie = own.name not in found and np.ptp(own.ranks) and np.ptp(leader.ranks)
            if may_tie and abs(np.corrcoef(leader.ranks, own.ranks)[0, 1]) > _TIED:
                found[own.name] = end
                leaders.append((own, end))
    return found


def leaned(columns: list[Column], end: int, rows: Ints, nodes: Ints, pattern: Ints) -> Ints:
    """For model rows, real ones of the patterns of these model nodes, whose values they take.

    A node's lowest row becomes its pattern's lowest, and so on up, in that one of the columns that
    is most a habit of the other end. Rows that lack an id stay.
    """
    column = max(columns, key=lambda own: explained(own.ranks, own.holders[:, 1 - end]))
    holders, rank = column.holders, (column.ranks * 2**31).astype(np.int64)
    is_link = (holders >= 0).all(axis=1) & (holders[:, 0] != holders[:, 1]) & (column.codes >= 0)

    def by_node(rows: Ints, nodes: Ints, n_nodes: int) -> tuple[Ints, Ints]:
        links = np.flatnonzero(is_link[rows])
        order = np.argsort(nodes[links].astype(np.int64) << 32 | rank[rows[links]], kind="stable")
        return links[order], starts(nodes[links], n_nodes)

    n_real = max(holders.max(), pattern.max()) + 1
    real, real_start = by_node(np.arange(len(rank)), holders[:, end], n_real)
    own, start = by_node(rows, nodes, len(pattern))
    node = nodes[own]
    share = (np.arange(len(own)) - start[node] + 0.5) / np.diff(start)[node]
    count, rows = np.diff(real_start)[pattern[node]], rows.copy()
    place = real_start[pattern[node]] + (share * count).astype(np.int64)
    rows[own[count > 0]] = real[place[count > 0]]
    return rows


def agree(one: pa.Array, other: pa.Array) -> bool:
    """Whether two traits of the same nodes are one, as a station's name is at both ends."""
    if one.type != other.type or pa.types.is_nested(one.type) or pa.types.is_null(one.type):
        return False
    equal = pc.equal(one, other)
    both = len(equal) - equal.null_count
    n_values = len(one.filter(equal).unique())
    is_varied = n_values > both / 2  # Two flags may be much alike by chance, but not wholly.
    return bool(n_values > 1 and equal.true_count >= (1 - _RARELY * is_varied) * both)
