"""Seeds. Every random stream is a pure function of the user's seed and a position."""

import secrets
import zlib
from typing import TypeAlias

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Array

_JSON_BITS = 53  # JSON's readers hold whole numbers of this many bits exactly.


Seed: TypeAlias = "int | np.random.Generator | None"
"""What a user may pass as `seed`."""


def resolve(seed: Seed) -> int:
    """The user's seed, or a new one that JSON can hold exactly. A generator gives one number."""
    if seed is None:
        return secrets.randbelow(2**_JSON_BITS)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**_JSON_BITS))
    return validate.count("seed", seed, least=0)


def _sequence(seed: int, position: tuple[int | str, ...]) -> np.random.SeedSequence:
    key = [zlib.crc32(part.encode()) if isinstance(part, str) else part for part in position]
    return np.random.SeedSequence(seed, spawn_key=key)


def generator(seed: int, *position: int | str) -> np.random.Generator:
    """A NumPy generator for one position, such as `("block", 3)`."""
    return np.random.Generator(np.random.SFC64(_sequence(seed, position)))


def stream(seed: int, *position: int | str) -> Array:
    """The same generator as a bare state, which the functions of `random` advance in place."""
    return np.array(np.random.SFC64(_sequence(seed, position)).state["state"]["state"])


def child(seed: int, *position: int | str) -> int:
    """A seed for a whole sub-task, such as one predictive graph."""
    return int(_sequence(seed, position).generate_state(1, np.uint64)[0]) >> (64 - _JSON_BITS)
