"""Random numbers that are a function of what they are for, so any part can draw them alone."""

import numpy as np

from caronfox._core.types import Array, Floats

_ODD = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)  # Those of SplitMix64.


def hashed(secret: int, *keys: Array) -> Array:
    """64 random bits for each row of these arrays of integers."""
    state = np.full(len(keys[0]), secret, np.uint64)
    for key in keys:
        state += key.astype(np.uint64) * _ODD
        for shift, mixer in zip((30, 27), _MIXERS, strict=True):
            state ^= state >> np.uint64(shift)
            state *= mixer
        state ^= state >> np.uint64(31)
    return state


def signed(secret: int, *keys: Array) -> Floats:
    """Uniform on (−1, 1)."""
    return np.asarray(hashed(secret, *keys).view(np.int64) * 2.0**-63)


def permuted(secret: int, numbers: Array, count: int) -> Array:
    """The numbers' places in a random order of 0 to `count` − 1.

    Each step is one to one on the numbers of so many bits. Those that land past the count go again.
    """
    width = max(2, (count - 1).bit_length())
    mask, half = np.uint64(2**width - 1), np.uint64((width + 1) // 2)
    addends = hashed(secret, np.arange(3))
    places, waiting = numbers.astype(np.uint64), np.arange(len(numbers))
    while len(waiting):
        moved = places[waiting]
        for addend in addends:
            moved = (moved + addend) * _MIXERS[0] & mask
            moved ^= moved >> half
        places[waiting] = moved
        waiting = waiting[moved >= count]
    return places.astype(np.int64)
