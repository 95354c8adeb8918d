"""Which measures a model has, and how their ends meet.

A measure says how many link ends each node has. A wiring says whose ends they meet, and at what
rate. The generators, the expectations, the link counts and the predictions all read it here.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError
from caronfox.measures.base import Measure
from caronfox.models.directed import Directed
from caronfox.models.two_mode import Scale, TwoMode

AnyMeasure: TypeAlias = Measure | TwoMode | Directed
"""What a graph is drawn from: a measure, or an object that stands in for one."""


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


ONE_MODE = Wiring(partners=(0,), pair=2.0, loop=1.0)
"""Caron and Fox's: one measure, with links from i to j and from j to i each at the rate w_i w_j."""
TWO_MODE = Wiring(partners=(1, 0), pair=2.0, loop=0.0)
"""A measure for each side, whose ends meet only those of the other. Pairs link as with one mode."""


def wiring_of(measure: AnyMeasure) -> Wiring:
    """How its ends meet."""
    return TWO_MODE if isinstance(measure, TwoMode) else ONE_MODE


def sides_of(measure: AnyMeasure) -> tuple[Measure, ...]:
    """Its measures, one for each of the wiring's `partners`."""
    if isinstance(measure, Directed):
        return (measure.measure,)
    return measure.sides if isinstance(measure, TwoMode) else (measure,)


def scaled(measure: AnyMeasure, scale: Scale) -> AnyMeasure:
    """`measure.scaled`, for a scale that the user gave."""
    if isinstance(measure, TwoMode):
        return measure.scaled(scale)
    if isinstance(scale, tuple | list):
        raise CaronFoxError("a scale for each side needs a two-mode model; give one number")
    return measure.scaled(scale)


def require_wired(measure: object, *, loops: bool) -> None:
    """Refuse what no graph can be drawn from, and loops where there can be none."""
    if not isinstance(measure, AnyMeasure):
        raise CaronFoxError(
            "expected a measure, such as MixedGeneralizedGamma(beta=1, c=1, eta=100), "
            f"not {type(measure).__name__}"
        )
    if loops and not isinstance(measure, Measure):
        raise CaronFoxError(f"a {measure.name} graph has no loops; leave that option out")


def require_measure(measure: object) -> Measure:
    """Refuse all but a plain measure, as the size-biased method does."""
    require_wired(measure, loops=False)
    if not isinstance(measure, Measure):
        raise CaronFoxError(
            f"the size-biased method takes one plain measure, not a {type(measure).__name__}"
        )
    return measure
