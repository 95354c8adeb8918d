"""Items that are sorted by group, so that each group is one run of them."""

import numpy as np

from caronfox._core.types import Ints


def runs(start: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The items of the chosen runs, one run after another, and the place in `chosen` of each.

    Run k holds the items from `start[k]` to `start[k + 1]`.
    """
    first, sizes = start[chosen], start[chosen + 1] - start[chosen]
    place = np.repeat(np.arange(len(chosen)), sizes)
    return np.arange(len(place)) + (first - (np.cumsum(sizes) - sizes))[place], place


def starts(group: Ints, count: int) -> Ints:
    """Where each group's run begins, once the items are sorted by group, and then their number."""
    return np.concatenate([[0], np.cumsum(np.bincount(group, minlength=count))])
