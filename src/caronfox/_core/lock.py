"""One run at a time for each output."""

import errno
import hashlib
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum, auto
from pathlib import Path

from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError, CaronFoxWarning

FOLDER_LOCK = ".caronfox.lock"
"""The file that a run holds in the folder that it writes."""
_ENOTSUPP = 524  # The kernel's own code, which Cray's file systems pass on.
_NO_LOCKS = errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS, _ENOTSUPP


class Lock(Enum):
    """What came of trying for a lock."""

    HELD = auto()
    TAKEN = auto()
    """Another run has it."""
    UNSUPPORTED = auto()
    """The file system has no locks, as NFS without its lock service."""


def in_use(shown: StrPath) -> CaronFoxError:
    """The refusal of a second run."""
    return CaronFoxError(
        f"another run is writing to {shown}; wait for it to end, or choose another output"
    )


@contextmanager
def try_lock(path: Path) -> Iterator[Lock]:
    """Try for the system's lock on a hidden file. It ends with the process, however that dies."""
    import filelock

    lock, state = filelock.FileLock(path, blocking=False), Lock.HELD
    try:
        lock.acquire()
    except filelock.Timeout:
        state = Lock.TAKEN
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        state = Lock.UNSUPPORTED
    try:
        yield state
    finally:
        if state is not Lock.TAKEN:
            # Removed while it is held: filelock turns away whoever then locks the nameless file.
            with suppress(OSError):
                path.unlink()
            lock.release()


@contextmanager
def _holding(path: Path, shown: StrPath) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            state = stack.enter_context(try_lock(path))
        except OSError as error:
            raise CaronFoxError(f"cannot write to {shown}: {error.strerror}") from error
        if state is Lock.TAKEN:
            raise in_use(shown)
        if state is Lock.UNSUPPORTED:
            text = f"the file system of {shown} has no locks, so let only one run write to it"
            warnings.warn(text, CaronFoxWarning, stacklevel=2)
        yield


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
        stack.enter_context(_holding(path / FOLDER_LOCK, shown))
        yield
