"""From a path to bytes, unpacked."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from caronfox._core.types import StrPath
from caronfox.errors import ReadError

CHUNK = 2**20
MAX_RATIO = 200
"""An archive may unpack to this many times its size, plus `FREE_BYTES`."""
FREE_BYTES = 2**26
_MAX_LAYERS = 3
_SIP = 2**13
_XZ_MEMORY = 2**30
_SPARE_DISK = 16 * CHUNK
_MOST_HELD_CHUNKS = 2 * FREE_BYTES // CHUNK

NPZ = rb"PK\x03\x04.{26}\w+\.npy"
"""The start of a zip archive of NumPy arrays, which is a format and not a packing."""

_PACKED = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bzip2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zip": re.compile(rb"(?s)(?!%s)PK(\x03\x04|\x05\x06)" % NPZ),
}
_DAMAGE = (OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class EmptyFileError(ReadError):
    """There is no byte, or none once it is unpacked."""


class _Peeked:
    """A stream whose first bytes have been looked at, and that counts what is taken from it."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self.head: bytes = file.read(CHUNK)
        self.taken = 0

    def read(self, size: int = CHUNK) -> bytes:
        data = self.head[self.taken : self.taken + size]
        if len(data) < size:
            data += self._file.read(size - len(data))
        self.taken += len(data)
        return data


class _Streams:
    """Unpacks streams laid end to end, by sips, so that what it has taken is known closely.

    `bz2.open` and `lzma.open` stop without a word at a later stream whose start is damaged.
    """

    def __init__(self, packed: _Peeked, start: Callable[[], Any]) -> None:
        self._packed, self._start = packed, start
        self._unpacker = start()
        self._ended = False

    def read(self, size: int) -> bytes:
        out = bytearray()
        while len(out) < size and not self._ended:
            data = b""
            if self._unpacker.eof:
                data = self._unpacker.unused_data.lstrip(b"\0")
                while not data and (padded := self._packed.read(_SIP)):
                    data = padded.lstrip(b"\0")
                self._unpacker, self._ended = self._start(), not data
            elif self._unpacker.needs_input and not (data := self._packed.read(_SIP)):
                raise EOFError
            out += self._unpacker.decompress(data, size - len(out))
        return bytes(out)


_UNPACKERS: dict[str, Callable[[Any], Any]] = {
    "gzip": gzip.open,
    "bzip2": lambda packed: _Streams(packed, bz2.BZ2Decompressor),
    "xz": lambda packed: _Streams(packed, lambda: lzma.LZMADecompressor(memlimit=_XZ_MEMORY)),
}


@dataclass
class Content:
    """A file's bytes, unpacked.

    Attributes:
        head: The first megabyte.
        chunks: All the bytes, the head included.
        notes: The kinds of archive, and later the encoding, for the summary.
        extension: That of the file's name, in small letters and less an archive's.
        seekable: Gives the bytes as a file that can be read in any order, in place of `chunks`.
    """

    head: bytes
    chunks: Iterator[bytes]
    notes: list[str]
    extension: str
    seekable: Callable[[], IO[bytes]]


@contextmanager
def _spooled(chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """A stream as a temporary file, for the formats whose index is at their end."""
    with tempfile.TemporaryFile() as file:
        for chunk in chunks:
            if shutil.disk_usage(tempfile.gettempdir()).free < _SPARE_DISK:
                raise ReadError("there is no room for a temporary copy; unpack it to a file first")
            file.write(chunk)
        file.flush()
        yield file


def _only_member(file: IO[bytes], stack: ExitStack) -> IO[bytes]:
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
        names = archive.namelist()
        if "[Content_Types].xml" in names or "mimetype" in names:
            raise ReadError("it is a spreadsheet or a document; save the edges as CSV")
        names = [name for name in names if not re.search(r"^__MACOSX/|/$|\.DS_Store$", name)]
        # Publishers put a read-me beside the graph.
        if len(names) > 1:
            names = [n for n in names if not re.search(r"(?i)(^|/)(readme|licen[sc]e)[^/]*$", n)]
        if len(names) != 1:
            listed = f" ({', '.join(names[:4])}); unpack the one to read" if names else ""
            raise ReadError(f"the zip archive holds {len(names)} files{listed}")
        return stack.enter_context(archive.open(names[0]))
    except ReadError:
        raise
    except (RuntimeError, ValueError) as error:  # A password, or an unknown method.
        raise ReadError(f"the zip archive cannot be opened: {error}") from error


@contextmanager
def _explained(layers: list[str]) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise ReadError(f"the {layers[-1]} archive ends early; fetch or copy it again") from error
    except _DAMAGE as error:
        if layers:
            raise ReadError(f"the {layers[-1]} archive is damaged or cut off ({error})") from error
        raise ReadError(getattr(error, "strerror", None) or str(error)) from error


def _open(path: StrPath, stack: ExitStack) -> IO[bytes]:
    if str(path) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise ReadError("nothing is piped in")
        return sys.stdin.buffer
    try:
        return stack.enter_context(Path(path).expanduser().open("rb"))
    except FileNotFoundError:
        hint = "; download it first" if re.match(r"\w+://", str(path)) else ""
        raise ReadError(f"there is no such file{hint}") from None
    except IsADirectoryError:
        raise ReadError("it is a folder, not a file") from None
    except (ValueError, RuntimeError) as error:
        raise ReadError(f"it is not a file name: {error}") from None


@contextmanager
def open_content(path: StrPath) -> Iterator[Content]:
    """The content of a file, or of standard input for "-". Archives are known by their bytes."""
    layers: list[str] = []
    with ExitStack() as stack:
        with _explained(layers):
            raw = _open(path, stack)
            file = raw if raw.seekable() and raw.tell() == 0 else None
            stream = outer = _Peeked(raw)
            zipped = 0
            while kind := next((k for k, magic in _PACKED.items() if magic.match(stream.head)), ""):
                if len(layers) == _MAX_LAYERS or (layers and kind == "zip"):
                    raise ReadError("it is an archive inside an archive; unpack it first")
                layers.append(kind)
                if kind == "zip":
                    file = file or stack.enter_context(_spooled(iter(stream.read, b"")))
                    zipped = file.seek(0, os.SEEK_END)
                    stream = _Peeked(_only_member(file, stack))
                else:
                    stream = _Peeked(_UNPACKERS[kind](stream))
        if not stream.head:
            raise EmptyFileError("the file is empty")

        def chunks() -> Iterator[bytes]:
            # While the ratio is too high, nothing is handed on: parsing would delay the refusal.
            held: list[bytes] = []
            with _explained(layers):
                while chunk := stream.read():
                    held.append(chunk)
                    excess = stream.taken - MAX_RATIO * (zipped or outer.taken)
                    if excess > FREE_BYTES:
                        raise ReadError(
                            f"the archive unpacks to over {MAX_RATIO} times its size, which is "
                            "the limit; if you trust it, unpack it first"
                        )
                    if excess <= 0 or len(held) > _MOST_HELD_CHUNKS:
                        yield from held
                        held.clear()
            yield from held

        def seekable() -> IO[bytes]:
            return file if file and not layers else stack.enter_context(_spooled(chunks()))

        name = re.sub(r"\.(gz|bz2|xz|zip)$", "", str(path).lower())
        yield Content(stream.head, chunks(), list(layers), Path(name).suffix, seekable)
