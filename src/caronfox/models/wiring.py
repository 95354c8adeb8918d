"""Which measures a model has, and how their ends meet.

A measure says how many link ends each node has. A wiring says whose ends they meet, and at what
rate. The generators, the expectations, the link counts and the predictions all read it here.
"""

from typing import Any, NamedTuple

import numpy as np

from caronfox._core.types import Floats


class Wiring(NamedTuple):
    """Partners share Poisson(`pair` · w v) links, and a node has Poisson(`loop` · w²) loops.

    Compiled code can read the fields, but cannot call the methods.
    """

    partners: tuple[int, ...]
    """The model has one measure for each entry. The ends of measure s meet `partners[s]`'s."""
    pair: float
    loop: float

    def rate(self, w: Any, v: Any) -> Any:
        """The expected links between two nodes, or two sets of nodes, of these weights."""
        return self.pair * w * v

    def loop_rate(self, w: Any) -> Any:
        """The expected links within a node, or within a set of nodes, of this weight."""
        return self.loop * w * w

    def chance(self, w: Floats, v: Floats) -> Floats:
        """The probability of an edge between each of `w`, by row, and each of `v`, by column."""
        return np.asarray(-np.expm1(-self.rate(w.reshape(-1, 1), v)))

    def links(self, *masses: float) -> float:
        """The expected links of a graph whose measures have these total masses."""
        sides = zip(masses, self.partners, strict=True)
        return float(sum(self.rate(mass, masses[partner]) for mass, partner in sides) / 2)


ONE_MODE = Wiring(partners=(0,), pair=2.0, loop=1.0)
"""Caron and Fox's: one measure, with links from i to j and from j to i each at the rate w_i w_j."""
