"""From an order to each item's place in it."""

import numpy as np

from caronfox._core.types import Ints


def places_in(order: Ints, dtype: type | np.dtype = np.int32) -> Ints:
    """The inverse of a permutation: item `order[k]` has the place k."""
    places = np.empty(len(order), dtype)
    places[order] = np.arange(len(order), dtype=dtype)
    return places
