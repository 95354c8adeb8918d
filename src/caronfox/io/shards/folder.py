"""A folder on any file system that fsspec knows, and the few things that are done to it."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

from caronfox._core.atomic import flush_names, flush_to_disk, replacing
from caronfox._core.lock import locked_folder
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError

_URL = re.compile(r"[A-Za-z][\w+.-]+(://|::)")
_WEB = re.compile(r"(?i)(https?|ftp)://")


def _is_url(name: str) -> bool:
    return bool(_URL.match(name)) and not os.path.lexists(name)


def is_folder(path: object) -> bool:
    """Whether an input is to be read as a folder of shards."""
    if not isinstance(path, str | os.PathLike) or os.fspath(path) in ("", "-"):
        return False
    name = os.fsdecode(path)
    return os.path.isdir(name) or (_is_url(name) and not _WEB.match(name))  # noqa: PTH112


def names_folder(out: str) -> bool:
    """Whether an output is a folder: it is one, or has a final slash, a scheme or no extension."""
    if out in ("", "-"):
        return False
    if _is_url(out) or out.endswith(("/", os.sep)) or is_folder(out):
        return True
    return not Path(out).suffix and not os.path.lexists(out)


class StoreError(OSError):
    """A store could not be asked, which says nothing of its files."""


class Disk(NamedTuple):
    """A device, and its free bytes."""

    device: int
    free: int


@dataclass(frozen=True)
class Folder:
    """`path` on `fs`, which messages call `shown`. It can be sent to another process."""

    fs: Any
    path: str
    shown: str

    @classmethod
    def at(cls, place: StrPath) -> Self:
        """The folder at a path or a URL. It does not have to exist."""
        import fsspec

        if not isinstance(place, str | os.PathLike) or not (name := os.fsdecode(place)):
            raise CaronFoxError(f"a folder is named by a path or a URL, not {place!r}")
        if not _is_url(name):
            return cls(
                fsspec.filesystem("file"), Path(name).expanduser().resolve().as_posix(), name
            )
        if _WEB.match(name):
            raise CaronFoxError(f"{name} is on the web; use a path, or a store such as s3://")
        try:
            fs, path = fsspec.core.url_to_fs(name)
        except Exception as error:  # Each store's library has errors of its own.
            raise CaronFoxError(f"cannot open {name}: {error}") from error
        return cls(fs, path.rstrip("/"), name)

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.fs, self._inner(name), f"{self.shown.rstrip('/')}/{name}")

    def _inner(self, name: str) -> str:
        return f"{self.path}/{name}"

    @property
    def local(self) -> bool:
        """Whether the operating system's own calls reach it."""
        return "file" in self.fs.protocol and "local" in self.fs.protocol

    @property
    def _bucket(self) -> str | None:
        """Its bucket, if it is on an object store such as S3, Google's or Azure's."""
        return self.fs.split_path(self.path)[0] if hasattr(self.fs, "split_path") else None

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """Turn the errors of a store's own library, as for an outage, into `OSError`."""
        try:
            yield
        except (OSError, CaronFoxError, MemoryError):
            raise
        except Exception as error:
            if self.local:
                raise
            raise StoreError(str(error) or type(error).__name__) from error

    def require_bucket(self) -> None:
        """Refuse a bucket that does not exist. Keys for a part of one may not ask about it."""
        if self._bucket:
            try:
                with suppress(PermissionError), self._asking():
                    self.fs.info(self._bucket)
            except FileNotFoundError:
                raise CaronFoxError(
                    f"cannot write to {self.shown}: there is no bucket {self._bucket}; "
                    "check its name, or create it first"
                ) from None

    def locked(self) -> AbstractContextManager[None]:
        """Keep other runs out. A store has no lock that would end with a killed run."""
        return locked_folder(Path(self.path), self.shown) if self.local else nullcontext()

    def make(self) -> None:
        """Create it, with its parents. An object store has no folders, and would make a bucket."""
        if not self._bucket:
            with self._asking():
                self.fs.makedirs(self.path, exist_ok=True)

    def has(self, name: str) -> bool:
        """Whether it has an entry of this name."""
        with self._asking():
            return bool(self.fs.exists(self._inner(name)))

    def size(self, name: str) -> int:
        """The size of a file."""
        with self._asking():
            return int(self.fs.size(self._inner(name)))

    def sizes(self) -> dict[str, int]:
        """The size of each entry, by name."""
        self.fs.invalidate_cache()
        try:
            with self._asking():
                entries = self.fs.ls(self.path, detail=True)
        except FileNotFoundError:
            return {}
        sizes = {entry["name"].rstrip("/"): entry["size"] or 0 for entry in entries}
        return {path.rpartition("/")[2]: size for path, size in sizes.items() if path != self.path}

    def disk(self) -> Disk | None:
        """The disk that it is on, or would be on; None if unknown."""
        if not self.local:
            return None
        place = next(p for p in (Path(self.path), *Path(self.path).parents) if p.exists())
        return Disk(place.stat().st_dev, shutil.disk_usage(place).free)

    def read(self, name: str, start: int | None = None, stop: int | None = None) -> bytes:
        """A file's bytes, or a range of them."""
        with self._asking():
            return bytes(self.fs.cat_file(self._inner(name), start=start, end=stop))

    @contextmanager
    def create(self, name: str, *, lasting: bool = False) -> Iterator[IO[bytes]]:
        """A file to write, which on a disk takes its name only if the block ends well.

        Nothing waits for the disk, so after a power cut the file may be torn. A `lasting` file
        is at least sent on its way there, which leaves `sync` little to wait for.
        """
        if not self.local:
            with self._asking(), self.fs.open(self._inner(name), "wb") as file:
                yield file
            return
        with replacing(Path(self._inner(name))) as scratch, scratch.open("wb") as file:
            yield file
            if lasting and hasattr(os, "posix_fadvise"):
                file.flush()
                with suppress(OSError):
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def commit(self, name: str, text: str) -> None:
        """Write a small file that is whole or absent even after a power cut."""
        with self.create(name) as file:
            file.write(text.encode())
            if self.local:
                file.flush()
                os.fsync(file.fileno())
        self.sync([])

    def sync(self, names: Iterable[str]) -> None:
        """Wait until these files, and the names of all, are on the disk."""
        if self.local:
            for name in names:
                flush_to_disk(Path(self._inner(name)))
            flush_names(Path(self.path))

    def remove(self, pattern: str) -> None:
        """Delete the files whose whole names match, and no others."""

        def delete(name: str) -> None:
            with suppress(FileNotFoundError), self._asking():
                self.fs.rm_file(self._inner(name))

        # Freeing gigabytes takes a disk seconds, and a store takes a round trip for each file.
        with ThreadPoolExecutor(2 if self.local else 16) as pool:
            list(pool.map(delete, [name for name in self.sizes() if re.fullmatch(pattern, name)]))

    def remove_if_empty(self) -> None:
        """Delete the folder itself, unless something is in it."""
        if not self.sizes():
            with suppress(OSError), self._asking():
                self.fs.rmdir(self.path)
