"""Atomic outputs that are compressed if their name says so."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from caronfox._core.atomic import atomic_path
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError

_GZIP_LEVEL, _XZ_LEVEL = 4, 2  # Low levels, which favour speed.
_ZIP_PERMISSIONS = 0o644 << 16  # rw-r--r--, where zip keeps a Unix mode.
_PACKED = (".gz", ".bz2", ".xz", ".zip")
# Text under one of these names would mislead both people and programs.
_NOT_WRITTEN = (
    *(".gml", ".net", ".gexf", ".dot", ".json", ".xlsx", ".xls", ".ods", ".nc", ".h5", ".npy"),
    *(".npz", ".pkl", ".feather", ".arrow", ".zst", ".tar", ".tgz", ".7z", ".graphml", ".mtx"),
)


def format_of(path: StrPath, formats: Mapping[str, str], default: str) -> str:
    """The format that `formats` gives for the extension of `path`, less that of any archive."""
    name = Path(Path(path).name.lower())
    extension = Path(name.stem).suffix if name.suffix in _PACKED else name.suffix
    if extension in _NOT_WRITTEN and extension not in formats:
        raise CaronFoxError(
            f"cannot write {path}: {extension} is not written; use one of {', '.join(formats)}"
        )
    return formats.get(extension, default)


@contextmanager
def packed_output(path: StrPath) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` if the block ends well. It records no time."""
    with atomic_path(path) as scratch, ExitStack() as stack:
        file: Any = stack.enter_context(scratch.open("wb"))
        match Path(path).suffix.lower():
            case ".gz":
                file = stack.enter_context(gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0))
            case ".bz2":
                file = stack.enter_context(bz2.BZ2File(file, "wb"))
            case ".xz":
                file = stack.enter_context(lzma.LZMAFile(file, "wb", preset=_XZ_LEVEL))
            case ".zip":
                member = zipfile.ZipInfo(Path(path).stem)
                member.compress_type = zipfile.ZIP_DEFLATED
                member.external_attr = _ZIP_PERMISSIONS
                archive = stack.enter_context(zipfile.ZipFile(file, "w"))
                file = stack.enter_context(archive.open(member, "w", force_zip64=True))
        yield file
