"""Pairs of integers as lines of text, by a compiled loop."""

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.types import Array, Ints

_NEWLINE, _MINUS, _ZERO = b"\n-0"
_ONE, _TEN = np.uint64(1), np.uint64(10)
_POWERS = 10 ** np.arange(20, dtype=np.uint64)
_LONGEST_LINE = 2 * len(f"{-(2**63)} ")
_ROWS = 2**15  # Formatted at a time, so that their text stays in the processor's cache.


@kernel
def _format_pairs(ends: Ints, delimiter: int, out: Array) -> int:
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


def edge_bytes(edges: Ints, delimiter: str = " ") -> bytes:
    """(E, 2) integers of any width as text, one edge to a line."""
    out = np.empty(min(len(edges), _ROWS) * _LONGEST_LINE, np.uint8)
    parts = []
    for start in range(0, len(edges), _ROWS):
        ends = edges[start : start + _ROWS].astype(np.int64).ravel()
        parts.append(out[: _format_pairs(ends, ord(delimiter), out)].tobytes())
    return b"".join(parts)
