"""From bytes in any encoding to blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from caronfox.errors import ReadError
from caronfox.io.content.stream import Content

MAX_LINE = 2**20

Blocks = Iterator[tuple[int, bytes]]
"""Blocks of whole lines, in UTF-8 and ended by "\\n", each with the number of its first line."""

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Other Latin code pages are left out: on a list of names, chardet confuses them with Windows-1252.
_ENCODINGS = (*_WIDE, "utf-8", "cp1252", "cp1251", "cp932", "gb18030", "cp949")
_FIRST_WORD = re.compile(r"[A-Za-z]{0,20}[^\0-\x7f][A-Za-z\x80-\U0010ffff]{0,20}")


def _detect(sample: bytes) -> str:
    import chardet

    found = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False
    )
    return found["encoding"] or "cp1252"


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if the file is in either. No other text has a zero byte."""
    return encoding if 0 in head and (encoding := _detect(head)) in _WIDE else None


def encoding_name(encoding: str) -> str:
    """An encoding's name as people know it."""
    return encoding.upper().replace("CP125", "Windows-125")


def transcoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Text in `encoding`, as UTF-8."""
    try:
        yield from map(str.encode, codecs.iterdecode(chunks, encoding))
    except UnicodeError as error:
        cause = getattr(error, "reason", error)
        raise ReadError(f"it is not {encoding} text ({cause}); check --encoding") from error


def _whole_lines(chunks: Iterator[bytes], longest: int) -> Blocks:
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
            line += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            rest = b""
        rest += chunk[end:]


def _first_misfit(line: int, block: bytes, encoding: str) -> int | None:
    """The number of the first line that is not text in `encoding`."""
    try:
        block.decode(encoding)
    except UnicodeDecodeError as error:
        return line + block.count(b"\n", 0, error.start)
    return None


def _guess_note(block: bytes, encoding: str) -> str:
    """The encoding's name. Any but UTF-8 may be wrong, so a word shows how it reads."""
    word = encoding != "utf-8" and _FIRST_WORD.search(block.decode(encoding, "replace"))
    doubt = f" (a guess; if {word[0]!r} is garbled, pass --encoding)" if word else ""
    return encoding_name(encoding) + doubt


def _recoded(blocks: Blocks, content: Content) -> Blocks:
    """Blocks of an unknown encoding, which the first one that is not ASCII settles.

    A mix with UTF-8 is refused, because one name would then be two nodes.
    """
    cure = "save the file in one encoding, or name it with --encoding"
    encoding = not_utf8 = None
    for line, block in blocks:
        if block.isascii():
            yield line, block
            continue
        if encoding is None:
            # chardet weighs only the start of what it is given.
            encoding = _detect(block.split(b"\n", (_first_misfit(0, block, "ascii") or 0))[-1])
            content.notes.append(_guess_note(block, encoding))
        if encoding != "utf-8":
            not_utf8 = not_utf8 or _first_misfit(line, block, "utf-8")
            for number, text in enumerate(block.split(b"\n"), line):
                if not text.isascii() and not _first_misfit(number, text, "utf-8"):
                    raise ReadError(f"line {not_utf8} is not UTF-8, and line {number} is; {cure}")
        if misfit := _first_misfit(line, block, encoding):
            raise ReadError(f"line {misfit} is not {encoding_name(encoding)} text; {cure}")
        yield line, block.decode(encoding).encode()


def text_blocks(content: Content, encoding: str | None, longest: int = MAX_LINE) -> Blocks:
    """The text of a file. Unless it is ASCII, its encoding is added to `content.notes`."""
    if encoding := encoding or wide_encoding(content.head):
        content.notes.append(encoding_name(encoding))
        blocks = _whole_lines(transcoded(content.chunks, encoding), longest)
    else:
        blocks = _recoded(_whole_lines(content.chunks, longest), content)
    for line, block in blocks:
        yield line, block.removeprefix(codecs.BOM_UTF8) if line == 1 else block


def lines(blocks: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, str]]:
    """Each line of some blocks, with its number."""
    for line, block in blocks:
        yield from enumerate(block.decode().split("\n")[:-1], line)


def from_line(blocks: Blocks, start: int) -> Blocks:
    """`blocks` without the lines before line `start`."""
    for line, block in blocks:
        if line >= start:
            yield line, block
        elif block.count(b"\n") > start - line:
            yield start, block.split(b"\n", start - line)[-1]
