"""From a path to bytes, unpacked, and from bytes to lines of UTF-8."""

import bz2
import codecs
import gzip
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from caronfox._types import StrPath
from caronfox.errors import ReadError

CHUNK = 2**20
MAX_LINE = 2**20
MAX_RATIO = 200
"""An archive may unpack to this many times its size, plus `FREE_BYTES`."""
FREE_BYTES = 2**26
_MAX_LAYERS = 3

_PACKED = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bzip2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zip": re.compile(rb"PK(\x03\x04|\x05\x06)"),
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DAMAGE = (OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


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


@dataclass
class Content:
    """A file's bytes, unpacked.

    Attributes:
        head: The first megabyte.
        chunks: All the bytes, the head included.
        notes: The kinds of archive, and later the encoding, for the summary.
        file: The file itself, if it is not packed and can be read in any order.
    """

    head: bytes
    chunks: Iterator[bytes]
    notes: list[str]
    file: IO[bytes] | None


@contextmanager
def spooled(chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """A stream as a temporary file, for the formats whose index is at their end."""
    with tempfile.TemporaryFile() as file:
        for chunk in chunks:
            if shutil.disk_usage(tempfile.gettempdir()).free < 16 * CHUNK:
                raise ReadError("there is no room for a temporary copy; unpack it to a file first")
            file.write(chunk)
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
                    file = file or stack.enter_context(spooled(iter(stream.read, b"")))
                    zipped = file.seek(0, 2)
                    stream = _Peeked(_only_member(file, stack))
                else:
                    unpack: Any = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}[kind]
                    stream = _Peeked(stack.enter_context(unpack(stream)))
        if not stream.head:
            raise ReadError("the file is empty")

        def chunks() -> Iterator[bytes]:
            with _explained(layers):
                while chunk := stream.read():
                    if stream.taken > FREE_BYTES + MAX_RATIO * (zipped or outer.taken):
                        raise ReadError(
                            f"the archive unpacks to over {MAX_RATIO} times its size, which is "
                            "the limit; if you trust it, unpack it first"
                        )
                    yield chunk

        yield Content(stream.head, chunks(), list(layers), None if layers else file)


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if a byte-order mark or the places of the zero bytes say so."""
    for mark, name in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return name
    even, odd = head[0:512:2], head[1:512:2]
    for high, low, name in (odd, even, "utf-16-le"), (even, odd, "utf-16-be"):
        if 2 * high.count(0) > len(high) and 8 * low.count(0) < len(low):
            return name
    return None


def _transcoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for chunk in chunks:
            yield decoder.decode(chunk).encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        cause = getattr(error, "reason", error)
        raise ReadError(f"it is not {encoding} text ({cause}); check --encoding") from error


def _whole_lines(chunks: Iterator[bytes], longest: int) -> Iterator[tuple[int, bytes]]:
    line, rest, after_return = 1, b"", False
    for chunk in chain(chunks, [None]):
        if chunk is None:
            rest, chunk = rest.removesuffix(b"\x1a"), b"\n"  # DOS marks the end of a file so.
            if not rest:
                return
        elif after_return:
            chunk = chunk.removeprefix(b"\n")
        after_return = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if (zero := chunk.find(0)) >= 0:
            line += chunk.count(b"\n", 0, zero)
            raise ReadError(f"line {line} has a zero byte: the file is damaged, or is not text")
        end = chunk.rfind(b"\n") + 1
        if len(rest) + (chunk.find(b"\n") if end else len(chunk)) > longest:
            raise ReadError(f"line {line} is longer than the limit of {longest // 2**20} MB")
        if end:
            yield line, rest + chunk[:end]
            line += chunk.count(b"\n")
            rest = b""
        rest += chunk[end:]


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def text_blocks(
    content: Content, encoding: str | None, longest: int = MAX_LINE
) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, in UTF-8 and ended by "\\n", each with the number of its first line.

    Text that is not Unicode is taken for Windows-1252. A mix of the two is refused, because one
    name would then be two nodes.
    """
    chunks = content.chunks
    if encoding := encoding or wide_encoding(content.head):
        content.notes.append(encoding.upper())
        chunks = _transcoded(chunks, encoding)
    unicode = True if content.head.startswith(codecs.BOM_UTF8) else None
    for line, block in _whole_lines(chunks, longest):
        if not encoding and not block.isascii():
            if unicode is not False and _is_utf8(block):
                unicode = True
            else:
                for number, text in enumerate(block.split(b"\n"), line):
                    if text.isascii():
                        continue
                    if unicode is None and not (unicode := _is_utf8(text)):
                        content.notes.append("Windows-1252")
                    if _is_utf8(text) != unicode:
                        raise ReadError(
                            f"line {number} is {'not ' * unicode}UTF-8, unlike the text before "
                            "it; save the file in one encoding, or name it with --encoding"
                        )
                try:
                    block = block.decode("cp1252").encode()
                except UnicodeDecodeError as error:
                    line += block.count(b"\n", 0, error.start)
                    raise ReadError(
                        f"line {line} is neither UTF-8 nor Windows-1252; if the file is text, "
                        "name its encoding with --encoding"
                    ) from error
        yield line, block.removeprefix(codecs.BOM_UTF8) if line == 1 else block
