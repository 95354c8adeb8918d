"""How much memory and disk a run takes, and how it stays within them.

Sizes come from the plan, which takes milliseconds, so a refusal comes before any real work.
"""

import math
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from caronfox._core import memory
from caronfox._core.memory import size_text
from caronfox.errors import TooLargeError
from caronfox.io.shards.files import GROUP_EDGES
from caronfox.io.shards.folder import Folder
from caronfox.sampling.exact.blocks import LinkTable
from caronfox.sampling.exact.plan import Plan
from caronfox.sampling.exact.tiles import Tile

BUDGET = 1.4e9
"""Bytes for the layout and the running tasks. Libraries and freed heaps share the rest of 2 GB."""
MAX_THREADS = 16
"""Each thread keeps some of what it has freed, and these few already outrun a disk."""
MAX_LINKS = 2.5e11
"""Here the layout, a square table of the blocks, and one task fill the budget."""
TYPICAL_BYTES_PER_LINK = 6.0

_THREAD = 8e7  # The address space of a thread's stack and heap, which `ulimit -v` counts.

_changed = threading.Condition()
_reserved = 0


def most_threads(wanted: int) -> int:
    """As many of the `wanted` threads as there is memory to keep busy."""
    return max(1, min(wanted, MAX_THREADS, int(memory.available() / (4 * _THREAD))))


def spare(threads: int) -> float:
    """The bytes that this process can give to the tasks of these threads."""
    return 0.8 * memory.available() - threads * _THREAD


@contextmanager
def reserve(size: int, budget: float) -> Iterator[None]:
    """Wait until the tasks of this process leave `size` bytes of `budget`, or none is running."""
    global _reserved
    with _changed:
        _changed.wait_for(lambda: not _reserved or _reserved + size <= budget)
        _reserved += size
    try:
        yield
    finally:
        with _changed:
            _reserved -= size
            _changed.notify_all()


def _with_slack(size: float) -> int:
    """Counts of atoms and hits are random, and a task has small arrays too."""
    return int(1.02 * size) + 2**21


class Needs:
    """The bytes needed for a graph of this plan, with about this many links."""

    def __init__(self, plan: Plan, links: float) -> None:
        self._plan, self._links = plan, links
        known = len(plan.known) / plan.blocks
        self._heavy = known + float(plan.rest.psi(plan.span))
        self._atoms = known + float(plan.rest.psi(plan.horizon))
        self.budget = BUDGET - 8 * plan.blocks**2
        """What the layout leaves for tasks."""

    def weighing(self, block: int) -> int:
        """Memory to find a block's mass."""
        return _with_slack(32 * self._heavy)

    def block(self, ends: float) -> int:
        """Memory to draw a block of this many link ends."""
        hits = ends * self._plan.horizon / (2 * math.sqrt(max(self._links, 1)))
        # The shuffled hits are freed before the ends are packed.
        drawing = 4 * max(hits, ends) + 4 * ends + 4 * self._atoms + 16 * self._heavy
        return _with_slack(max(drawing, 8 * self._atoms + 32 * self._heavy))

    def hub_ends(self) -> float:
        """The link ends in the block with the heaviest atom, at the least."""
        mass = math.sqrt(self._links)
        heaviest = float(self._plan.known[:: self._plan.blocks].sum())
        return 2 * mass * max(heaviest, mass / self._plan.blocks)

    def tile(self, layout: LinkTable, tile: Tile) -> int:
        """Memory to merge a tile and write it."""
        rows, columns = tile.rows, tile.columns
        counts = np.diff(layout.offsets[rows.start : rows.stop, columns.start : columns.stop + 1])
        ends = counts.sum() * (1 if rows == columns else 2)
        # Beside the ends: a packed segment, then the table of one pair, then one row group.
        segment = 4 * max(counts.sum(axis=0).max(), counts.sum(axis=1).max())
        pair = counts.max()
        if rows == columns:
            pair = max(np.triu(counts, 1).max(), counts.diagonal().max() // 2)
        table = 16 << int(pair * 0.75 + 1).bit_length()
        return _with_slack(4 * ends + max(segment, table, 48 * GROUP_EDGES) + 128 * counts.size)

    def disk(self, format: str, edges: float) -> tuple[float, float]:
        """The size of the shards and of the spill, a little high, if `edges` are expected."""
        bits = math.ceil(math.log2(self._atoms + 2))
        nodes = self._atoms * self._plan.blocks
        edges = min(self._links, 1.2 * edges)
        per_id = math.log10(nodes + 10) + 1.2 if format == "text" else (bits + 1.5) / 8
        return 2 * edges * per_id, 2 * self._links * bits / 8


def require_memory(size: float, budget: float, graph: str, *, here: bool) -> None:
    """Refuse a task of `size` bytes that is over the budget or, if it runs `here`, the machine."""
    if size > budget:
        raise TooLargeError(
            f"{graph} has too large a hub to stream: it cannot be cut up, and needs "
            f"{size_text(size)} of memory at once; lower the size, or raise beta or tau"
        )
    if here:
        memory.require(size, f"streaming {graph}", "free some memory")


def require_disk(out: Folder, spill: Folder, sizes: tuple[float, float], graph: str) -> None:
    """Refuse unless the disks have room for `sizes` more bytes of shards and of spill."""
    disks = [out.disk(), spill.disk()]
    needed: Counter[int] = Counter()
    for disk, size in zip(disks, sizes, strict=True):
        if disk:
            needed[disk[0]] += int(max(0, size))
    for disk, folder, flag in zip(disks, (out, spill), ("--out", "--spill"), strict=True):
        if disk and needed[disk[0]] > disk[1]:
            both = len(needed) == 1 and all(disks) and sizes[1] > 0
            spilled = f", {size_text(sizes[1])} of it for the spill (see --spill)" if both else ""
            raise TooLargeError(
                f"{graph} needs about {size_text(needed[disk[0]])} of disk at {folder.shown}"
                f"{spilled}, and {size_text(disk[1])} is free; lower the size, or put {flag} on "
                "a larger disk"
            )
