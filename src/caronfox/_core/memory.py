"""How much memory is free, so that work too large is refused before it allocates."""

from contextlib import suppress
from pathlib import Path

from caronfox.errors import TooLargeError

_ALWAYS_FREE = 64 * 2**20  # So little is granted without asking the system.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available() -> float:
    """Bytes that this process can still take, within its container's and its own limits."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    free = [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free.append(int(Path(path).read_text()) - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(limit - used.vms)
    return float(max(0, min(free)))


def size_text(size: float) -> str:
    """A number of bytes, as people write it."""
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if size >= scale:
            return f"{size / scale:.3g} {unit}"
    return f"{size / 1e3:.3g} kB"


def require(size: float, what: str, advice: str) -> None:
    """Refuse `what`, with `advice`, unless `size` bytes are free."""
    if not size <= _ALWAYS_FREE and not size <= (free := available()):
        raise TooLargeError(
            f"{what} needs about {size_text(size)} of memory, "
            f"and {size_text(free)} is free; {advice}"
        )
