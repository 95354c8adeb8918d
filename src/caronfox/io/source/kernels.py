"""The compiled loops that hash labels. Each fills arrays that its caller owns."""

import numpy as np

from caronfox._core.jit import inline, loop
from caronfox._core.types import Array, Ints

_ONE = np.uint64(1)
_SPLITMIX_STEP = np.uint64(0x9E3779B97F4A7C15)


@inline
def _mix(value: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@loop
def sample_pairs(left: Ints, right: Ints, keys: Array, limit: np.uint64, kept: Ints) -> int:
    """List in `kept` the rows whose two labels both hash below `limit`, and count them."""
    left_key, right_key = keys[0], keys[1]
    count = 0
    for row in range(len(left)):
        one = _mix(np.uint64(left[row]) * _SPLITMIX_STEP + left_key)
        two = _mix(np.uint64(right[row]) * _SPLITMIX_STEP + right_key)
        kept[count] = row
        count += int(max(one, two) < limit)
    return count


@loop
def hash_texts(data: Array, offsets: Ints, hashes: Ints) -> None:
    """A hash of each run of bytes between two `offsets`."""
    for i in range(len(hashes)):
        value = _SPLITMIX_STEP
        for at in range(offsets[i], offsets[i + 1]):
            value = (value ^ np.uint64(data[np.uint64(at)])) * _SPLITMIX_STEP
            value ^= value >> np.uint64(32)
        hashes[i] = np.int64(value)


@loop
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
