"""How much memory is free, so that work too large is refused before it allocates."""

from caronfox._core import cgroups
from caronfox.errors import TooLargeError

_ALWAYS_FREE = 64 * 2**20  # So little is granted without asking the system.
_PAST_ANY_MACHINE = 1e18  # Bytes. A figure beyond it tells nothing, and may be infinite.


def available() -> float:
    """Bytes that this process can still take, within its own limits and its control groups'."""
    import psutil

    process = psutil.Process()
    free = [psutil.virtual_memory().available, cgroups.free_memory()]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(limit - process.memory_info().vms)
    return float(max(0, min(free)))


def size_text(size: float) -> str:
    """A number of bytes, as people write it."""
    for unit, scale in (("PB", 1e15), ("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if size >= scale * 0.9995:  # From there on, three digits round up to the next unit.
            return f"{size / scale:.3g} {unit}"
    return f"{size / 1e3:.3g} kB"


def need_text(size: float, resource: str) -> str:
    """How much memory or disk is needed, for a refusal."""
    if size < _PAST_ANY_MACHINE:
        return f"about {size_text(size)} of {resource}"
    return f"over a million TB of {resource}"


def require(size: float, what: str, advice: str) -> None:
    """Refuse `what`, with `advice`, unless `size` bytes are free."""
    if not size <= _ALWAYS_FREE and not size <= (free := available()):
        raise TooLargeError(
            f"{what} needs {need_text(size, 'memory')}, and {size_text(free)} is free; {advice}"
        )
