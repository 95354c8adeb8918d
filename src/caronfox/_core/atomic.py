"""Outputs that appear whole or not at all."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from caronfox._core.lock import FOLDER_LOCK, Lock, try_lock
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError

SCRATCH = r"\.caronfox-[0-9a-f]{16}\.part"
"""The names of files that are still being written."""
_STANDARD_INPUT = 0
_NAMES_OF_SHARDS = "part-", "_"  # How the files of a folder of shards begin.


def _scratch(path: Path) -> Path:
    return path.with_name(f".caronfox-{secrets.token_hex(8)}.part")


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A scratch path, which takes the place of `target` if the block ends well, or else is gone."""
    scratch = scratch or _scratch(target)
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    """Wait until the file would outlast a power cut."""
    with path.open("rb+" if os.name == "nt" else "rb") as file:
        os.fsync(file.fileno())


def flush_names(folder: Path) -> None:
    """Wait until a folder's renames would outlast a power cut, where the system offers that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def cause(error: OSError) -> str:
    """Why a file operation failed, in a few words."""
    return error.strerror or str(error) or type(error).__name__


def _is_read(target: Path, source: str) -> bool:
    """Whether writing `target` would change what is read from `source`."""
    if source == "-":
        return target.is_file() and os.path.samestat(os.fstat(_STANDARD_INPUT), target.stat())
    place = Path(os.path.realpath(source.removeprefix("file://")))
    if place == target or not place.exists():
        return place == target
    if not place.is_dir():
        return target.exists() and place.samefile(target)
    # Every file in a folder of parts is a part. In one of shards, other names are passed over.
    starts = _NAMES_OF_SHARDS if (place / "_manifest.json").exists() else ("",)
    if target.is_relative_to(place):
        return target.name.startswith(starts)
    files = (path for path in place.rglob("*") if path.name.startswith(starts) and path.exists())
    return target.exists() and any(map(target.samefile, files))  # A part may be a link.


def refuse_inputs(path: StrPath, *inputs: object) -> None:
    """Refuse an output that is one of `inputs`, or a part of one. "-" is standard input."""
    target = Path(os.path.realpath(path))
    for source in (os.fsdecode(item) for item in inputs if isinstance(item, str | os.PathLike)):
        if _is_read(target, source):
            inside = Path(source).is_dir() and Path(source).resolve() != target
            what = f"in the input {source}" if inside else "the input or another output"
            raise CaronFoxError(f"cannot write {path}: it is {what}; choose another name")


def check_output(path: StrPath, *inputs: object) -> None:
    """Refuse an output that cannot be written, or that `refuse_inputs` refuses."""
    target = Path(os.path.realpath(path))
    try:
        refuse_inputs(path, *inputs)
        if target.is_dir():
            raise CaronFoxError(f"cannot write {path}: it is a folder")
        if target.exists():
            if not target.is_file():
                raise CaronFoxError(f"cannot write {path}: it is not a regular file")
            if not os.access(target, os.W_OK):
                raise CaronFoxError(f"cannot write {path}: it is read-only")
        if not target.parent.is_dir():
            raise CaronFoxError(f"cannot write {path}: there is no folder {Path(path).parent}")
        probe = _scratch(target)
        probe.touch(exist_ok=False)
        probe.unlink(missing_ok=True)
    except OSError as error:
        raise CaronFoxError(f"cannot write {path}: {cause(error)}") from error


def check_page(path: StrPath, *inputs: object) -> None:
    """`check_output` for an HTML page."""
    check_output(path, *inputs)
    if Path(path).suffix.lower() not in ("", ".html", ".htm"):
        raise CaronFoxError(f"cannot write {path}: a report's name must end in .html")


def _lock_of(scratch: Path) -> Path:
    return scratch.with_suffix(".writing")


def _clear_abandoned(folder: Path) -> None:
    """Delete the scratch files that killed runs left. A living run holds the lock of its own."""
    if (folder / FOLDER_LOCK).exists():  # Its run's workers write with no locks, and it clears up.
        return
    for scratch in folder.glob(".caronfox-*.part"):
        if re.fullmatch(SCRATCH, scratch.name):
            with suppress(OSError), try_lock(_lock_of(scratch)) as lock:
                if lock is Lock.HELD:
                    scratch.unlink()


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """`replacing` for a user's output: checked first, then flushed, with the old file's mode."""
    check_output(path)
    target = Path(os.path.realpath(path))
    try:
        _clear_abandoned(target.parent)
        scratch = _scratch(target)
        with try_lock(_lock_of(scratch)), replacing(target, scratch):
            yield scratch
            flush_to_disk(scratch)
            if target.exists():
                scratch.chmod(target.stat().st_mode)
        flush_names(target.parent)
    except OSError as error:
        # HDF5 and Arrow put whole paragraphs in `strerror`.
        why = os.strerror(error.errno) if error.errno else cause(error)
        raise CaronFoxError(f"cannot write {path}: {why}") from error
