"""Spill files, in which each block's link ends wait for the tiles that need them.

A file is a row of 64-bit words: the block's number of nodes, then one segment for each strip of
partners. A segment is its ends, packed into as few bits as that number allows, and a checksum.
The files are never flushed to the disk. One that a crash has torn fails its checksums, and is
drawn again.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox.errors import CaronFoxError
from caronfox.io.shards.folder import Folder
from caronfox.sampling.exact.blocks import LinkTable, fill_ends
from caronfox.sampling.exact.tiles import Tile, segments
from caronfox.streaming.exact.bits import pack, unpack

_LEAST = -1  # The end of a dropped loop, at an atom that has no other.
_WORD = 8  # Bytes
_MIXER = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio, which spreads a number over all bits.


def _bits(nodes: int) -> int:
    return max(1, nodes.bit_length())


def _checksum(words: Array, nodes: int, block: int, strip: int) -> int:
    """The sum of the words, moved by where they belong, so that zeros or a stray segment fail."""
    place = ((nodes << 32) + (block << 16) + strip + 1) * _MIXER
    return (int(words.sum()) + place) % 2**64


class Spill:
    """The spill files of one table, whose strips of blocks start at `cuts`."""

    def __init__(self, folder: Folder, table: LinkTable, tiles: Sequence[Tile]) -> None:
        self.folder = folder
        self.table = table
        self._cuts = [*sorted({strip.start for tile in tiles for strip in tile}), table.plan.blocks]

    def _places(self, block: int, nodes: int) -> list[int]:
        """The byte at which each segment starts, and then the size of the file."""
        packed = np.diff(self.table.offsets[block, self._cuts]) * _bits(nodes) // 64 + 1
        words = [1, *(packed + 1)]  # The number of nodes, then each segment with its checksum.
        return [_WORD * int(stop) for stop in np.cumsum(words)]

    def _segment(self, block: int, nodes: int, strip: int) -> Array | None:
        start, stop = self._places(block, nodes)[strip : strip + 2]
        data = self.folder.read(f"block-{block}.bin", start, stop)
        if len(data) != stop - start:
            return None
        words = np.frombuffer(data, np.uint64)
        return words if int(words[-1]) == _checksum(words[:-1], nodes, block, strip) else None

    def check(self, block: int) -> int | None:
        """The block's number of nodes if its file is whole, and else None."""
        strips = range(len(self._cuts) - 1)
        with suppress(OSError):  # It is missing, or a store refuses to read past its end.
            nodes = int.from_bytes(self.folder.read(f"block-{block}.bin", 0, _WORD), "little")
            if nodes <= np.iinfo(np.int32).max and all(
                self._segment(block, nodes, strip) is not None for strip in strips
            ):
                return nodes
        return None

    def write(self, block: int) -> int:
        """Draw the block and spill it. Returns its number of nodes."""
        ends = np.empty(self.table.ends[block], np.int32)
        nodes, _ = fill_ends(self.table, block, ends)
        cuts, places = self.table.offsets[block, self._cuts], self._places(block, nodes)
        with self.folder.create(f"block-{block}.bin") as file:
            file.write(nodes.to_bytes(_WORD, "little"))
            for strip, (start, stop) in enumerate(pairwise(cuts)):
                words = np.empty((places[strip + 1] - places[strip]) // _WORD, np.uint64)
                pack(ends[start:stop], _LEAST, np.uint64(_bits(nodes)), words)
                words[-1] = _checksum(words[:-1], nodes, block, strip)
                file.write(words.view(np.uint8).data)
        return nodes

    def gather(self, tile: Tile, first_node: Ints) -> tuple[Ints, Ints]:
        """The `ends` and the `origin` that `merge` needs for a tile."""
        needed = segments(self.table, tile)
        ends = np.empty(sum(stop - start for _, start, stop in needed), np.int32)
        origin, filled = np.zeros(self.table.plan.blocks, np.int64), 0
        for block, start, stop in needed:
            nodes = int(first_node[block + 1] - first_node[block])
            partners = tile.columns if block in tile.rows else tile.rows
            try:
                words = self._segment(block, nodes, self._cuts.index(partners.start))
            except FileNotFoundError:
                words = None
            if words is None:
                raise CaronFoxError(
                    f"the spill file {self.folder.shown}/block-{block}.bin was changed or removed "
                    "during the run; run the same command again to resume"
                )
            unpack(words, _LEAST, np.uint64(_bits(nodes)), ends[filled : filled + stop - start])
            origin[block] = filled - start
            filled += stop - start
        return ends, origin
