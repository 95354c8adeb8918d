"""Tiles: rectangles of block pairs, whose links are merged into edges together.

A link can repeat only within its own pair of blocks, so tiles are independent. The graph is the
edges of all tiles, in order.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.types import Array, Ints
from caronfox.sampling.exact.blocks import LinkTable

_TILES = 32  # A graph is cut into about this many tiles,
TILE_LINKS = (2**17, 2**23)  # unless their links would fall outside this range.
_GOLDEN = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio, for Fibonacci hashing.


class Tile(NamedTuple):
    """The pairs (a, b) with a in `rows`, b in `columns` and a ≤ b."""

    rows: range
    columns: range


def _strips(blocks: range, wanted: float) -> list[range]:
    size = len(blocks)
    count = min(size, max(1, math.ceil(wanted)))
    return [blocks[size * i // count : size * (i + 1) // count] for i in range(count)]


def tiles(table: LinkTable) -> list[Tile]:
    """The tiles of a graph, which depend on its table alone."""
    count = table.links / np.clip(table.links / _TILES, *TILE_LINKS)
    first, second = table.plan.meeting()
    if first == second:
        strips = _strips(first, math.sqrt(2 * count))
        return [Tile(rows, columns) for i, rows in enumerate(strips) for columns in strips[i:]]
    # A square grid, unless large hubs leave one side too few blocks for it.
    down = _strips(first, max(math.sqrt(count), count / len(second)))
    return [Tile(rows, columns) for rows in down for columns in _strips(second, count / len(down))]


def segments(table: LinkTable, tile: Tile) -> list[tuple[int, int, int]]:
    """What a tile needs: for each of its blocks, (block, start, stop) within the block's ends."""
    partners = dict.fromkeys(tile.rows, tile.columns) | dict.fromkeys(tile.columns, tile.rows)
    return [
        (block, int(table.offsets[block, other.start]), int(table.offsets[block, other.stop]))
        for block, other in partners.items()
    ]


class Merged(NamedTuple):
    """Pair p has `size[p]` edges, whose ends start at `left[p]` and at `right[p]`."""

    a: Ints
    b: Ints
    left: Ints
    right: Ints
    size: Ints


@kernel
def _merge(ends: Ints, pairs: Merged, loops: bool, slots: Array) -> None:
    """Move each pair's distinct edges to the front of its segments, and count them."""
    for p in range(len(pairs.a)):
        links, within = pairs.size[p], pairs.a[p] == pairs.b[p]
        left, right = ends[pairs.left[p] :], ends[pairs.right[p] :]
        size, shift = 2, 63
        while size < 4 * links and size < len(slots):
            size, shift = 2 * size, shift - 1
        for slot in range(size):
            slots[slot] = 0
        kept = 0
        for link in range(links):
            i, j = left[link], right[link]
            if within:
                if i == j and not loops:
                    continue
                i, j = min(i, j), max(i, j)
            key = np.uint64((np.int64(i) << 32) + j + 1)
            place = (key * np.uint64(_GOLDEN)) >> np.uint64(shift)
            while slots[place] != 0 and slots[place] != key:
                place = (place + np.uint64(1)) & np.uint64(size - 1)
            if slots[place] == 0:
                slots[place] = key
                left[np.uint64(kept)], right[np.uint64(kept)] = i, j
                kept += 1
        pairs.size[p] = kept


def merge(table: LinkTable, tile: Tile, ends: Ints, origin: Ints) -> Merged:
    """Drop the tile's repeats and unwanted loops, in place.

    End k of block a is at `ends[origin[a] + k]`. Only the tile's `segments` have to be there.
    """
    a, b = (x.ravel() for x in np.meshgrid(tile.rows, tile.columns, indexing="ij"))
    a, b = a[a <= b], b[a <= b]
    length = table.offsets[a, b + 1] - table.offsets[a, b]
    count = np.where(a == b, length // 2, length)  # A block's own segment holds both ends.
    left = origin[a] + table.offsets[a, b]
    right = np.where(a == b, left + count, origin[b] + table.offsets[b, a])
    pairs = Merged(a, b, left, right, count)
    # A hash table whose size is a power of 2, and which is at most two thirds full.
    slots = np.empty(2 << int(count.max() * 0.75 + 1).bit_length(), np.uint64)
    _merge(ends, pairs, table.loops, slots)
    return pairs


@kernel
def write_edges(ends: Ints, pairs: Merged, first_node: Ints, out: Ints) -> None:
    """Write the `pairs.size.sum()` edges to `out`. Block a's nodes start at `first_node[a]`."""
    done = 0
    for p in range(len(pairs.a)):
        left, right, rows = ends[pairs.left[p] :], ends[pairs.right[p] :], out[done:]
        first_left, first_right = first_node[pairs.a[p]], first_node[pairs.b[p]]
        for e in range(pairs.size[p]):
            rows[e, 0] = first_left + left[e]
            rows[e, 1] = first_right + right[e]
        done += pairs.size[p]
