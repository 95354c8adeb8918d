"""Outputs that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError

SCRATCH = r"\.caronfox-[0-9a-f]{16}\.part"
"""The names of files that are still being written."""


def _scratch(path: Path) -> Path:
    return path.with_name(f".caronfox-{secrets.token_hex(8)}.part")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A scratch path, which takes the place of `target` if the block ends well, or else is gone."""
    scratch = _scratch(target)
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


def check_output(path: StrPath, *inputs: object) -> None:
    """Refuse an output that cannot be written, or that is one of `inputs`."""
    target = Path(os.path.realpath(path))
    paths = [Path(os.path.realpath(item)) for item in inputs if isinstance(item, str | os.PathLike)]
    try:
        if any(
            p == target or (p.exists() and target.exists() and p.samefile(target)) for p in paths
        ):
            raise CaronFoxError(
                f"cannot write {path}: it is the input or another output; choose another name"
            )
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
        probe.unlink()
    except OSError as error:
        raise CaronFoxError(f"cannot write {path}: {cause(error)}") from error


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """`replacing` for a user's output: checked first, then flushed, with the old file's mode."""
    check_output(path)
    target = Path(os.path.realpath(path))
    try:
        with replacing(target) as scratch:
            yield scratch
            flush_to_disk(scratch)
            if target.exists():
                scratch.chmod(target.stat().st_mode)
        flush_names(target.parent)
    except OSError as error:
        # HDF5 and Arrow put whole paragraphs in `strerror`.
        why = os.strerror(error.errno) if error.errno else cause(error)
        raise CaronFoxError(f"cannot write {path}: {why}") from error
