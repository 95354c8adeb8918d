"""The limits that Linux's control groups put on this process, as in a container or a Slurm job.

Groups nest, and the limit of each one from the process's own up to the root holds. Versions 1 and
2 of the interface differ in the names of their files, and one machine may use both.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

ROOT = Path("/")

_MEMORY_FILES = (
    # The limit, the use, and the prefix in memory.stat of the counts that include inner groups.
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_CACHES = ("active_file", "inactive_file", "slab_reclaimable")  # In use, but freed on demand.
_QUOTA_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(errors="replace").splitlines()
    except OSError:
        return []


def _groups(controller: str) -> Iterator[Path]:
    """The folders of the groups that hold this process, as far up as they are mounted."""
    own = {}
    for line in _lines(ROOT / "proc/self/cgroup"):
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    for line in _lines(ROOT / "proc/self/mountinfo"):
        _, _, _, top, place, *_, kind, _, options = line.split(" ")
        if kind in own and (kind == "cgroup2" or controller in options.split(",")):
            inner = own[kind].relative_to(top) if own[kind].is_relative_to(top) else PurePosixPath()
            yield from (ROOT / place.lstrip("/") / group for group in (inner, *inner.parents))


def free_memory() -> float:
    """The bytes left in the fullest group, whose other processes count too."""
    free = math.inf
    for group in _groups("memory"):
        counts = dict(line.split() for line in _lines(group / "memory.stat"))
        for limit_file, use_file, prefix in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # It is of the other version, or says "max".
                limit, used = (int((group / name).read_text()) for name in (limit_file, use_file))
                cached = sum(int(counts.get(prefix + name, 0)) for name in _CACHES)
                free = min(free, limit - max(0, used - cached))
    return free


def processors() -> float:
    """The least quota of processor time, in processors. joblib reads only the outermost."""
    least = math.inf
    for group in _groups("cpu"):
        for names in _QUOTA_FILES:
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
                if quota > 0:  # Version 1 has −1 for no limit.
                    least = min(least, quota / period)
    return least
