"""How much memory and disk the exact generator takes.

Sizes come from the plan, which takes milliseconds, so a refusal comes before any real work.
"""

import math

import numpy as np

from caronfox.io.shards.files import GROUP_EDGES
from caronfox.sampling.exact.blocks import LinkTable
from caronfox.sampling.exact.plan import Plan, Side
from caronfox.sampling.exact.tiles import Tile
from caronfox.streaming.room import BUDGET

TYPICAL_BYTES_PER_LINK = 6.0
"""Of the shards, and again of the spill, for a graph too large to plan."""

# Bytes at a task's peak.
_INDEX = 4  # For a link end, a hit, or an atom's number.
_FLOAT = 8
_HEAVY_WEIGHED, _HEAVY_KEPT = 4 * _FLOAT, 2 * _FLOAT  # For a heavy atom, while and once drawn.
_PAIR = 128  # For a pair of blocks, in the arrays that describe a tile.
_GROUP = 48 * GROUP_EDGES  # For two row groups of 64-bit ids, and their encoding.

_SLACK_FACTOR, _SLACK_BYTES = 1.02, 2**21
_EDGES_OVER_EXPECTED = 1.2
_TEXT_BYTES_OVER_LOG = 1.2  # An id's separator, and its digits beyond log10 of the nodes.
_DELTA_BITS_OVER_ID = 1.5  # A difference's sign, and its share of the headers.


def _with_slack(size: float) -> int:
    """Counts of atoms and hits are random, and a task has small arrays too."""
    return int(_SLACK_FACTOR * size) + _SLACK_BYTES


def _atoms_in_block(side: Side, time: float) -> float:
    return len(side.known) / len(side.blocks) + side.rest.hit(time)


class Needs:
    """The bytes needed for a graph of this plan, with about this many links.

    A block is taken to be as demanding as those of any side.
    """

    def __init__(self, plan: Plan, links: float) -> None:
        self._plan, self._links = plan, links
        self._heavy = max(_atoms_in_block(side, side.span) for side in plan.sides)
        self._atoms = max(_atoms_in_block(side, side.horizon) for side in plan.sides)
        hits = sum(side.horizon * side.mass for side in plan.sides)
        self._hits_per_end = hits / max(2 * links, 1)
        self._rows = 1 if plan.ties is None else 2
        """The most rows that an edge takes."""
        self.budget = BUDGET - np.int64().nbytes * plan.blocks**2
        """What the table leaves for tasks."""

    def weighing(self, block: int) -> int:
        """Memory to find a block's mass."""
        return _with_slack(_HEAVY_WEIGHED * self._heavy)

    def block(self, ends: float) -> int:
        """Memory to draw a block of this many link ends."""
        hits = ends * self._hits_per_end
        # The shuffled hits are freed before the ends are packed.
        drawing = _INDEX * (max(hits, ends) + ends + self._atoms) + _HEAVY_KEPT * self._heavy
        return _with_slack(max(drawing, _FLOAT * self._atoms + _HEAVY_WEIGHED * self._heavy))

    def tile(self, table: LinkTable, tile: Tile) -> int:
        """Memory to merge a tile and write it."""
        rows, columns = tile.rows, tile.columns
        counts = np.diff(table.offsets[rows.start : rows.stop, columns.start : columns.stop + 1])
        ends = counts.sum() * (1 if rows == columns else 2)
        # Beside the ends: a packed segment, then the slots of one pair, then one row group.
        segment = _INDEX * max(counts.sum(axis=0).max(), counts.sum(axis=1).max())
        pair = counts.max()
        if rows == columns:
            pair = max(np.triu(counts, 1).max(), counts.diagonal().max() // 2)
        slots = np.uint64().nbytes * 2 ** (int(pair * 0.75 + 1).bit_length() + 1)  # As in `merge`.
        ties = 0 if self._plan.ties is None else ends  # A byte an edge, twice while counted.
        beside = max(segment, slots, ties + self._rows * _GROUP)
        return _with_slack(_INDEX * ends + beside + _PAIR * counts.size)

    def disk(self, format: str, edges: float, *, shuffle: bool) -> tuple[float, float]:
        """The size of the shards and of the spill, a little high, if `edges` are expected."""
        bits = math.ceil(math.log2(self._atoms + 2))
        nodes = self._atoms * self._plan.blocks
        edges = min(self._rows * self._links, _EDGES_OVER_EXPECTED * edges)
        if format == "text":
            per_id = math.log10(nodes + 10) + _TEXT_BYTES_OVER_LOG
        else:
            # Neighbours in a column are of one block, unless the ids are shuffled.
            per_id = ((math.log2(nodes + 2) if shuffle else bits) + _DELTA_BITS_OVER_ID) / 8
        return 2 * edges * per_id, 2 * self._links * bits / 8
