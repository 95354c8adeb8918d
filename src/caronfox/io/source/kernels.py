"""The compiled loops of reading and writing. Each fills arrays that its caller owns."""

# Numba compiles two comparisons faster, and to faster code, than `in` on a tuple.
# ruff: noqa: SIM109

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints

_TAB, _NEWLINE, _SPACE, _QUOTE, _HASH, _PERCENT, _MINUS, _ZERO, _BRACE = b'\t\n "#%-0{'
_ONE, _TEN = np.uint64(1), np.uint64(10)
_INT64_MAX = np.uint64(2**63 - 1)
_POWERS = 10 ** np.arange(20, dtype=np.uint64)

LONGEST_LINE = 42
"""The most bytes that `format_pairs` writes for one edge."""


@inline
def _at(text: Array, i: int) -> int:
    """`text[i]`, without the test for a negative index."""
    return np.int64(text[np.uint64(i)])  # type: ignore[return-value]


@kernel
def parse_pairs(
    text: Array, delimiter: int, first: int, second: int, width: int, comments: bool, out: Ints
) -> int:
    """Parse lines whose fields `first` and `second` are plain integers, into two rows of `out`.

    `text` ends with a newline, and a space as `delimiter` means any run of blanks. Every line has
    `width` fields, or any number if that is 0. Returns the number of edges, or -1 at anything
    unusual, which is left to the general parser to read or to explain.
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
                if i == start or i - start > 19 or value > _INT64_MAX:
                    return -1
                if leading == _ZERO and (negative or i - start > 1):
                    return -1
                label = -np.int64(value) if negative else np.int64(value)
                out[_ONE if field == second else np.uint64(0), np.uint64(rows)] = label
            elif byte == _BRACE or byte > 127:
                return -1
            else:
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


@inline
def _mix(value: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def sample_pairs(left: Ints, right: Ints, keys: Array, limit: np.uint64, kept: Ints) -> int:
    """List in `kept` the rows whose two labels both hash below `limit`, and count them."""
    step = np.uint64(0x9E3779B97F4A7C15)
    left_key, right_key = keys[0], keys[1]
    count = 0
    for row in range(len(left)):
        one = _mix(np.uint64(left[row]) * step + left_key)
        two = _mix(np.uint64(right[row]) * step + right_key)
        kept[count] = row
        count += int(max(one, two) < limit)
    return count


@kernel
def intern(ids: Ints, table: Ints, distinct: Ints, count: int, codes: Ints) -> int:
    """Give each of `ids` its place in `distinct`, adding those that are new. Returns the count.

    `table` is a hash table of (id, place + 1) rows, with room to spare and a power of two long.
    """
    mask = np.uint64(len(table) - 1)
    for i in range(len(ids)):
        label = ids[i]
        slot = _mix(np.uint64(label)) & mask
        while table[slot, 1] and table[slot, 0] != label:
            slot = (slot + _ONE) & mask
        if not table[slot, 1]:
            distinct[count] = table[slot, 0] = label
            count += 1
            table[slot, 1] = count
        codes[i] = table[slot, 1] - 1
    return count


@kernel
def format_pairs(ends: Ints, delimiter: int, out: Array) -> int:
    """Write the integers `ends` as text, two to a line. Returns the number of bytes."""
    end = 0
    for i in range(len(ends)):
        value = np.uint64(ends[i])
        if ends[i] < 0:
            out[end] = _MINUS
            end += 1
            value = ~value + _ONE
        digits = 1
        while value >= _POWERS[digits]:
            digits += 1
        at = np.uint64(end + digits)
        end += digits + 1
        out[at] = _NEWLINE if i & 1 else delimiter
        for _ in range(digits):
            at -= _ONE
            rest = value // _TEN
            out[at] = value - rest * _TEN + np.uint64(_ZERO)
            value = rest
    return end
