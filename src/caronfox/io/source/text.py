"""From bytes in any encoding to blocks of whole lines in UTF-8."""

import codecs
from collections.abc import Iterator
from itertools import chain

import numpy as np

from caronfox.errors import ReadError
from caronfox.io.source.stream import Content

MAX_LINE = 2**20
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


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


def transcoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Text in `encoding`, as UTF-8."""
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
            line += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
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
        chunks = transcoded(chunks, encoding)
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
                            f"line {number} is {'not ' * bool(unicode)}UTF-8, unlike the text "
                            "before it; save the file in one encoding, or pass --encoding"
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
