"""A Parquet writer for two columns of ids, and nothing else.

Runs of edges stay within one pair of blocks, so the differences between ids need far fewer bits
than the ids, and Parquet's DELTA_BINARY_PACKED encoding nearly halves the file. Arrow's encoder
for it takes half as long as drawing the graph does, hence this one. Arrow still does the reading.

The numbers in the structures below are the field ids of the format's `parquet.thrift`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints
from caronfox._version import __version__
from caronfox.io.shards.bits import pack

COLUMNS = ("source", "target")
_MAGIC = b"PAR1"
_TYPES = {"int32": 1, "int64": 2}
_DATA_PAGE = _REQUIRED = _UNCOMPRESSED = 0
_RLE, _DELTA_BINARY_PACKED = 3, 5
_BLOCK, _PARTS = 128, 4  # Differences come in blocks, each of so many miniblocks.
_PART = _BLOCK // _PARTS


class _Value(NamedTuple):
    """A value in Thrift's compact protocol."""

    type: int
    data: bytes


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _i32(number: int) -> _Value:
    return _Value(5, _varint(2 * number))


def _i64(number: int) -> _Value:
    return _Value(6, _varint(2 * number))


def _text(text: str) -> _Value:
    return _Value(8, _varint(len(text)) + text.encode())


def _list(*items: _Value) -> _Value:
    head = bytes([min(len(items), 15) << 4 | (items[0].type if items else 12)])
    size = _varint(len(items)) if len(items) >= 15 else b""
    return _Value(9, b"".join([head, size, *(item.data for item in items)]))


def _struct(fields: dict[int, _Value]) -> _Value:
    data, last = b"", 0
    for field, value in fields.items():
        data += bytes([(field - last) << 4 | value.type]) + value.data
        last = field
    return _Value(12, data + b"\0")


@inline
def _put_signed(number: int, out: Array, at: int) -> int:
    rest = 2 * number if number >= 0 else -2 * number - 1
    while rest >= 128:
        out[at] = rest & 127 | 128
        at, rest = at + 1, rest >> 7
    out[at] = rest
    return at + 1


@kernel
def _encode(ids: Ints, steps: Ints, words: Array, word_bytes: Array, out: Array) -> int:
    """Write the first id, then the blocks of differences. Returns the number of bytes.

    `steps` and `words` are scratch for one block, and `word_bytes` is a view of `words`.
    """
    at = _put_signed(np.int64(ids[0]), out, 0)  # type: ignore[arg-type]
    for start in range(1, len(ids), _BLOCK):
        before, block = ids[start - 1 :], ids[start : start + _BLOCK]
        least = most = np.int64(block[0]) - before[0]
        for i in range(len(block)):
            step = steps[i] = np.int64(block[i]) - before[i]
            least, most = min(least, step), max(most, step)
        for i in range(len(block), _BLOCK):
            steps[i] = least
        bits = 0
        while (most - least) >> bits:
            bits += 1
        at = _put_signed(least, out, at)
        parts = (len(block) + _PART - 1) // _PART
        for part in range(_PARTS):
            out[at + part] = bits if part < parts else 0
        pack(steps, least, np.uint64(bits), words)
        body = out[at + _PARTS : at + _PARTS + parts * bits * _PART // 8]
        for i in range(len(body)):
            body[i] = word_bytes[i]
        at += _PARTS + len(body)
    return at


def _page(ids: Ints) -> tuple[bytes, memoryview]:
    """The head and the body of one page, of ids from 0 to 2^61."""
    words = np.empty(_BLOCK + 1, "<u8")
    out = np.empty((len(ids) // _BLOCK + 2) * (ids.itemsize * _BLOCK + 16), np.uint8)
    size = _encode(ids, np.empty(_BLOCK, np.int64), words, words.view(np.uint8), out)
    counts = _varint(_BLOCK) + _varint(_PARTS) + _varint(len(ids))
    total = _i32(len(counts) + size)
    values = {1: _i32(len(ids)), 2: _i32(_DELTA_BINARY_PACKED), 3: _i32(_RLE), 4: _i32(_RLE)}
    header = _struct({1: _i32(_DATA_PAGE), 2: total, 3: total, 5: _struct(values)})
    return header.data + counts, out[:size].data


def parquet_bytes(groups: Iterable[Ints], id_type: str) -> Iterator[bytes | memoryview]:
    """The pieces of a file with one row group for each (n, 2) array, none of which is empty."""
    yield _MAGIC
    kind, offset, rows, row_groups = _i32(_TYPES[id_type]), len(_MAGIC), 0, []
    for edges in groups:
        chunks, first = [], offset
        for name, ids in zip(COLUMNS, edges.T, strict=True):
            head, body = _page(np.ascontiguousarray(ids, id_type))
            yield from (head, body)
            size = len(head) + len(body)
            column = {
                1: kind,
                2: _list(_i32(_DELTA_BINARY_PACKED)),
                3: _list(_text(name)),
                4: _i32(_UNCOMPRESSED),
                5: _i64(len(ids)),
                6: _i64(size),
                7: _i64(size),
                9: _i64(offset),
            }
            chunks.append(_struct({2: _i64(0), 3: _struct(column)}))
            offset += size
        rows += len(edges)
        row_groups.append(
            _struct({1: _list(*chunks), 2: _i64(offset - first), 3: _i64(len(edges))})
        )
    root = _struct({4: _text("schema"), 5: _i32(len(COLUMNS))})
    schema = _list(root, *(_struct({1: kind, 3: _i32(_REQUIRED), 4: _text(n)}) for n in COLUMNS))
    writer = _text(f"caronfox version {__version__}")
    footer = _struct({1: _i32(2), 2: schema, 3: _i64(rows), 4: _list(*row_groups), 6: writer}).data
    yield footer + len(footer).to_bytes(4, "little") + _MAGIC
