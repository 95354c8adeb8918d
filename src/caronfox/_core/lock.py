"""One run at a time for each output."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from caronfox._core.atomic import cause
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError


def in_use(shown: StrPath) -> CaronFoxError:
    """The refusal of a second run."""
    return CaronFoxError(
        f"another run is writing to {shown}; wait for it to end, or choose another output"
    )


@contextmanager
def _holding(path: Path, shown: StrPath) -> Iterator[None]:
    """The system's lock on a hidden file. It ends with the process, however that dies."""
    import filelock

    lock = filelock.FileLock(path, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise in_use(shown) from None
    except OSError as error:
        raise CaronFoxError(f"cannot write to {shown}: {cause(error)}") from error
    try:
        yield
    finally:
        # Removed while it is held: filelock turns away whoever then locks the nameless file.
        with suppress(OSError):
            path.unlink()
        lock.release()


@contextmanager
def locked_file(path: StrPath) -> Iterator[None]:
    """Keep other runs from a file, and from what is kept beside it under its name."""
    target = Path(os.path.realpath(path))
    tag = hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]  # The name may be too long.
    with _holding(target.with_name(f".caronfox-{tag}.lock"), path):
        yield


@contextmanager
def locked_folder(path: Path, shown: StrPath) -> Iterator[None]:
    """Keep other runs from a folder. One that is made for this and stays empty is removed."""

    def remove_if_empty(folder: Path) -> None:
        with suppress(OSError):
            folder.rmdir()

    with ExitStack() as stack:
        for folder in (*reversed(path.parents), path):
            if not os.path.lexists(folder):
                stack.callback(remove_if_empty, folder)
        stack.enter_context(_holding(path / ".caronfox.lock", shown))
        yield
