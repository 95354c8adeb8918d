"""The compiled parser, for lines whose two ids are plain integers."""

# Numba compiles two comparisons faster, and to faster code, than `in` on a tuple.
# ruff: noqa: SIM109

import numpy as np

from caronfox._core.jit import inline, loop
from caronfox._core.types import Array, Ints
from caronfox.io.table.headings import Pair

_TAB, _NEWLINE, _SPACE, _QUOTE, _HASH, _PERCENT, _MINUS, _ZERO, _BRACE = b'\t\n "#%-0{'
_POINT, _NINE = b".9"
_ONE, _TEN = np.uint64(1), np.uint64(10)
_INT64_MAX = np.uint64(2**63 - 1)
_INT64_DIGITS = 19
_LAST_ASCII = 127
_SHORTEST_LINE = len("1 2\n")


@inline
def _at(text: Array, i: int) -> int:
    """`text[i]`, without the test for a negative index."""
    return np.int64(text[np.uint64(i)])  # type: ignore[return-value]


@loop
def parse_pairs(
    text: Array,
    delimiter: int,
    first: int,
    second: int,
    width: int,
    comments: bool,
    out: Ints,
    weight: int = -1,
) -> int:
    """Parse lines whose fields `first` and `second` are plain integers, into two rows of `out`.

    `text` ends with a newline, and a space as `delimiter` means any run of blanks. Every line has
    `width` fields, or any number if that is 0. Returns the number of edges, or -1 at anything
    unusual, which is left to the general parser to read or to explain. So is a field
    `weight` that may be 0.
    """
    tab = _SPACE if delimiter == _TAB else _TAB  # Where it separates, a tab is not padding.
    other = _TAB if delimiter == _SPACE else delimiter
    last = first if first > second else second
    rows = field = i = 0
    while i < len(text):
        # Each turn takes one field, and the delimiter or newline after it.
        byte = _at(text, i)
        if byte == _SPACE or byte == tab:
            i += 1
            continue
        if byte == _NEWLINE and (not field or delimiter == _SPACE):
            field -= 1  # The line is empty, or ends with blanks.
        elif byte == _HASH or byte == _PERCENT:
            if field or not comments or _at(text, i + 1) > _SPACE:
                return -1
            while _at(text, i) != _NEWLINE:
                i += 1
            continue
        else:
            quoted = byte == _QUOTE
            if quoted:
                i += 1
                byte = _at(text, i)
            if field == first or field == second:
                negative = byte == _MINUS
                if negative:
                    i += 1
                    byte = _at(text, i)
                start, leading = i, byte
                value = np.uint64(0)
                while np.uint64(byte - _ZERO) < _TEN:
                    value = value * _TEN + np.uint64(byte - _ZERO)
                    i += 1
                    byte = _at(text, i)
                if i == start or i - start > _INT64_DIGITS or value > _INT64_MAX:
                    return -1
                if leading == _ZERO and (negative or i - start > 1):
                    return -1
                label = -np.int64(value) if negative else np.int64(value)
                out[_ONE if field == second else np.uint64(0), np.uint64(rows)] = label
            elif byte == _BRACE or byte > _LAST_ASCII:
                return -1
            else:
                if field == weight:
                    while byte == _ZERO or byte == _POINT or byte == _MINUS:
                        i += 1
                        byte = _at(text, i)
                    if not _ZERO < byte <= _NINE:
                        return -1
                stop, or_stop = (_QUOTE, _QUOTE) if quoted else (delimiter, other)
                while byte != stop and byte != or_stop and byte != _NEWLINE:
                    i += 1
                    byte = _at(text, i)
            if quoted:
                if byte != _QUOTE:
                    return -1
                i += 1
                byte = _at(text, i)
            if byte == delimiter or byte == other:
                field += 1
                i += 1
                continue
            while byte == _SPACE or byte == tab:
                i += 1
                byte = _at(text, i)
            if byte == delimiter:
                field += 1
                i += 1
                continue
            if byte != _NEWLINE:
                return -1
        if field >= 0:
            if field < last or (width and field + 1 != width):
                return -1
            rows += 1
        field = 0
        i += 1
    return rows


def parse_integers(
    block: bytes,
    delimiter: str,
    pair: Pair,
    width: int,
    *,
    comments: bool = True,
    weight: int | None = None,
) -> tuple[Ints, Ints] | None:
    """The edges in a block, or None unless every id is a plain integer and every row is regular."""
    out = np.empty((2, len(block) // _SHORTEST_LINE + 1), np.int64)
    text = np.frombuffer(block, np.uint8)
    rows = parse_pairs(
        text, ord(delimiter), *pair, width, comments, out, -1 if weight is None else weight
    )
    return None if rows < 0 else (out[0, :rows], out[1, :rows])
