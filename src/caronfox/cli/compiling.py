"""A second core for the compiling that a first fit has to do."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def compiling_ahead(threads: int | None) -> Iterator[None]:
    """If the block compiles anything, have another process compile the rest of a fit meanwhile.

    The block never waits for that process, and compiles for itself whatever it does not find.
    """
    from caronfox._core.jit import on_compiling
    from caronfox._core.workers import thread_count

    started: list[subprocess.Popen[bytes]] = []

    def start(cached: bool) -> None:
        if cached and not started and thread_count(threads) > 1:
            command = [sys.executable, "-P", "-m", "caronfox.inference.rehearsal"]
            quiet = subprocess.DEVNULL
            started.append(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet))

    try:
        with on_compiling(start):
            yield
    finally:
        for process in started:
            process.kill()
            process.wait()
