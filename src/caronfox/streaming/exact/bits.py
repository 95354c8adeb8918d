"""Integers packed into as few bits as they need, the first in the lowest bits of a word."""

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints

_ONE, _WORD = np.uint64(1), np.uint64(64)


@inline
def pack(values: Ints, least: int, bits: np.uint64, words: Array) -> None:
    """Store each value less `least` in under 64 `bits`, in `len(values) * bits // 64 + 1` words."""
    word = used = at = np.uint64(0)
    for i in range(len(values)):
        value = np.uint64(values[i] - least)
        word |= value << used
        used += bits
        if used >= _WORD:
            words[at] = word
            at += _ONE
            used -= _WORD
            word = value >> (bits - used)
    words[at] = word


@kernel
def unpack(words: Array, least: int, bits: np.uint64, values: Ints) -> None:
    """Undo `pack`."""
    mask = (_ONE << bits) - _ONE
    word, left, at = words[0], _WORD, _ONE
    for i in range(len(values)):
        value = word
        if left < bits:
            word = words[at]
            at += _ONE
            value |= word << left
            word >>= bits - left
            left += _WORD
        else:
            word >>= bits
        left -= bits
        values[i] = np.int64(value & mask) + least
