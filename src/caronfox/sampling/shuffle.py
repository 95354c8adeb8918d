"""A random order of ids that needs no table, so that any worker can apply it to any of them.

An id is *scrambled* by a few rounds, each one-to-one on the fewest bits that hold all ids. If the
result is too large to be an id, it is scrambled again. That walk comes back in range, after under
two steps on average. Unfinished shards rely on the order that a seed gives, so it may not change.
"""

from collections.abc import Sequence

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints

_ROUNDS = 4  # Each adds a key, multiplies by an odd number, and folds the high bits into the low.
_BATCH = 2048  # So many ids are scrambled side by side, within the processor's first cache.
_NARROW = 2**32  # Fewer ids than this are scrambled in 32 bits, which SIMD multiplies.
_NarrowKeys = tuple[tuple[np.uint32, ...], ...]


def permutation_keys(rng: np.random.Generator) -> Array:
    """Picks one order for `permuted`: what each round adds, and what it multiplies by."""
    return rng.integers(2**64, size=(_ROUNDS, 2), dtype=np.uint64) | np.array([0, 1], np.uint64)


@inline
def width_of(count: int) -> int:
    """The bits that hold the numbers below `count`."""
    width = 1
    while 1 << width < count:
        width += 1
    return width


@inline
def permuted(number: int, count: int, width: int, keys: Array) -> int:
    """The place of a number below `count` in the order of `keys`. `width` is `width_of(count)`."""
    mask, fold = np.uint64((1 << width) - 1), np.uint64((width + 1) // 2)
    x = np.uint64(number)
    while True:
        for step in range(_ROUNDS):
            x = (x + keys[step, 0]) * keys[step, 1] & mask
            x ^= x >> fold
        if x < np.uint64(count):
            return int(np.int64(x))


@kernel
def _permute_wide(ids: Ints, first: int, count: int, keys: Array) -> None:
    width = width_of(count)
    for i in range(len(ids)):
        if first <= ids[i] < first + count:
            ids[i] = first + permuted(ids[i] - first, count, width, keys)


@inline
def _scrambled(x: np.uint32, width: int, keys: _NarrowKeys) -> np.uint32:
    """One step of `permuted`. The casts, and the bound on `fold`, keep it all in 32 bits."""
    mask, fold = np.uint32((1 << width) - 1), np.uint32((width + 1) // 2 & 31)
    for step in range(_ROUNDS):
        x = np.uint32(np.uint32(np.uint32(x + keys[step][0]) * keys[step][1]) & mask)
        x = np.uint32(x ^ np.uint32(x >> fold))
    return x


@kernel
def _permute_narrow(
    ids: Ints, first: int, count: int, keys: _NarrowKeys, x: Array, places: Array
) -> None:
    """As `_permute_wide`, with no branch that depends on an id. `x` and `places` are scratch."""
    width, limit = width_of(count), np.uint32(count)
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        for i in range(len(batch)):
            number = np.uint32(batch[i] - first)
            new, ours = _scrambled(number, width, keys), number < limit
            x[i] = new if ours else np.uint32(0)
            batch[i] = np.uint32(first + (new if ours else number))
        walking = np.uint64(0)
        for i in range(len(batch)):
            new = x[i]
            x[walking], places[walking] = new, i
            walking += np.uint64(new >= limit)
        while walking:
            for k in range(walking):
                x[k] = _scrambled(x[k], width, keys)
            left = np.uint64(0)
            for k in range(walking):
                new, place = x[k], places[k]
                batch[place], x[left], places[left] = first + new, new, place
                left += np.uint64(new >= limit)
            walking = left


def shuffle_ids(ids: Ints, side_sizes: Sequence[int], seed: int) -> Ints:
    """Permute a contiguous array of ids in place, each within its side, and return it."""
    rng, first, flat = seeds.generator(seed, "shuffled ids"), 0, ids.ravel(order="K")
    for count in map(int, side_sizes):
        keys = permutation_keys(rng)
        if sum(side_sizes) < _NARROW:
            # As a tuple, the keys are known not to be among the arrays that are written to.
            narrow = tuple(map(tuple, keys.astype(np.uint32)))
            _permute_narrow(flat, first, count, narrow, *np.empty((2, _BATCH), np.uint32))
        else:
            _permute_wide(flat, first, count, keys)
        first += count
    return ids
