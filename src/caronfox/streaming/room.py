"""The memory and the disk that a run may take, and the refusal of one that needs more."""

from caronfox._core import memory
from caronfox._core.memory import need_text, size_text
from caronfox.errors import TooLargeError
from caronfox.io.shards.folder import Folder

BUDGET = 1.4e9
"""Bytes for the tasks and what they share. Libraries and freed heaps share the rest of 2 GB."""
MAX_THREADS = 16
"""Each thread keeps some of what it has freed, and these few already outrun a disk."""

_THREAD = 8e7  # The address space of a thread's stack and heap, which `ulimit -v` counts.
_BUSY_THREAD = 4 * _THREAD  # With room for its tasks.
_USABLE_SHARE = 0.8  # Of the free memory.


def most_threads(wanted: int) -> int:
    """As many of the `wanted` threads as there is memory to keep busy."""
    return max(1, min(wanted, MAX_THREADS, int(memory.available() / _BUSY_THREAD)))


def spare(threads: int) -> float:
    """The bytes that this process can give to the tasks of these threads."""
    return _USABLE_SHARE * memory.available() - threads * _THREAD


def require_memory(size: float, budget: float, graph: str, *, here: bool) -> None:
    """Refuse a task of `size` bytes that is over the budget or, if it runs `here`, the machine."""
    if size > budget:
        raise TooLargeError(
            f"{graph} has too large a hub to stream: it cannot be cut up, and needs "
            f"{need_text(size, 'memory')} at once; lower the size, or raise beta or tau"
        )
    if here:
        memory.require(size, f"streaming {graph}", "free some memory")


def require_disk(out: Folder, spill: Folder, sizes: tuple[float, float], graph: str) -> None:
    """Refuse unless the disks have room for `sizes` more bytes of shards and of spill."""
    out_disk, spill_disk = out.disk(), spill.disk()
    shard_bytes, spill_bytes = (max(0, size) for size in sizes)
    remark = ""
    if out_disk and spill_disk and out_disk.device == spill_disk.device and spill_bytes:
        shard_bytes += spill_bytes
        remark = f", {size_text(spill_bytes)} of it for the spill (see --spill)"
    for folder, disk, needed, flag in (
        (out, out_disk, shard_bytes, "--out"),
        (spill, spill_disk, spill_bytes, "--spill"),
    ):
        if disk and needed > disk.free:
            raise TooLargeError(
                f"{graph} needs {need_text(needed, 'disk')} at {folder.shown}{remark}, and "
                f"{size_text(disk.free)} is free; lower the size, or put {flag} on a larger disk"
            )
