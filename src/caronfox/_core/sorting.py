"""Sorting by whole numbers. NumPy sorts plain words many times faster than it finds their order."""

import numpy as np

from caronfox._core.types import Array, Ints

_WORD_BITS = 63


def order_by(*keys: Array) -> Ints:
    """The stable order by the first of these whole-number keys, then by the second, and so on.

    As many keys as fit share one word with each item's place, and the words are sorted.
    """
    count = len(keys[0])
    order, place_bits, pending = np.arange(count), count.bit_length(), list(keys) * (count > 1)
    for turn in range(len(keys)):
        words, used = np.arange(count), place_bits
        while pending:
            least = int(pending[-1].min())
            bits = (int(pending[-1].max()) - least).bit_length()
            if used + bits > _WORD_BITS:
                break
            key = pending.pop()
            if bits:
                digits = np.subtract(key[order] if turn else key, least, dtype=np.int64)
                words |= np.left_shift(digits, used, out=digits)
            used += bits
        words.sort()
        words &= (1 << place_bits) - 1
        order = order[words] if turn else words
        if not pending:
            return order
    raise OverflowError("a key does not fit in one word with its place")


def sorted_pairs(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Pairs of numbers from 0 to 2³¹, by the first and then by the second."""
    words = np.left_shift(first, 32, dtype=np.int64)
    words |= second
    words.sort()
    return (words >> 32).astype(np.int32), words.astype(np.int32)


def numbered_pairs(first: Ints, second: Ints) -> Ints:
    """Each such pair's place among the distinct ones, in that order."""
    words = np.left_shift(first, 32, dtype=np.int64) | second
    return np.unique(words, return_inverse=True)[1].astype(np.int32)


def run_starts(*keys: Array) -> Array:
    """Whether each item differs from the one before it in some key."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def sums_between(values: Array, starts: Ints) -> Array:
    """The sum of the values from each of these rising places to the next. The last is the end."""
    sums, some = np.zeros(len(starts) - 1, np.result_type(values, np.int64)), np.diff(starts) > 0
    sums[some] = np.add.reduceat(values, starts[:-1][some], dtype=sums.dtype)
    return sums
