"""A fitted graph's nodes, in few enough groups for a forecast to sum over."""

from typing import NamedTuple

import numpy as np
from scipy import special

from caronfox._core.types import Array, Floats, Ints

SLICES = 8
"""A group's law of weights is cut into this many equally likely slices."""
_GROUPS_AN_OCTAVE = 8
GROUP_SPAN = 1.1
"""No degree in a group is over this many times the group's: it is above 2^(1/8)."""
_LEAST_VARIANCE = 1e-12  # Relative to the squared mean. Any less is rounding.


class Seen(NamedTuple):
    """Observed nodes, in groups of like degree on one side."""

    degrees: Floats
    counts: Floats
    weights: Floats
    """(groups, slices): the mean weight within each slice."""
    sides: Ints

    @classmethod
    def none(cls) -> "Seen":
        """No node."""
        return cls(np.empty(0), np.empty(0), np.empty((0, SLICES)), np.empty(0, np.int64))

    @classmethod
    def of(cls, degrees: Ints, mean: Floats, sd: Floats, sides: Array | int = 0) -> "Seen":
        """From each node's degree and moments. A group has the gamma law that matches them."""
        levels = (_GROUPS_AN_OCTAVE * np.log2(degrees)).astype(int)
        keys, group = np.unique(2 * levels + sides, return_inverse=True)
        counts = np.bincount(group)
        degree, first, second = (
            np.bincount(group, values) / counts for values in (degrees, mean, mean**2 + sd**2)
        )
        variance = np.maximum(second - first**2, _LEAST_VARIANCE * first**2)
        shape = (first**2 / variance)[:, None]
        cuts = special.gammaincinv(shape, np.linspace(0, 1, SLICES + 1))
        shares_of_mass = np.diff(special.gammainc(shape + 1, cuts))
        weights = first[:, None] * shares_of_mass * SLICES
        return cls(np.floor(degree), counts.astype(float), weights, keys % 2)
