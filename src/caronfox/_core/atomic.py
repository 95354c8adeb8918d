"""Outputs that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError


def _scratch(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")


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
        raise CaronFoxError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """A scratch path to write to, which takes the place of `path` if the block ends well."""
    check_output(path)
    target = Path(os.path.realpath(path))
    scratch = _scratch(target)
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise CaronFoxError(f"cannot write {path}: {cause}") from error
    finally:
        scratch.unlink(missing_ok=True)
