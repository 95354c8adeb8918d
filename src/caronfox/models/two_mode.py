"""`TwoMode`: a measure for each side of a two-mode graph (Caron, 2012)."""

from typing import Any, Self, TypeAlias

from caronfox._core import validate
from caronfox.errors import CaronFoxError
from caronfox.measures.base import Measure

Scale: TypeAlias = float | tuple[float, float]
"""A factor for η: one for the whole graph or, with two modes, one for each side."""


def side_scales(scale: Scale) -> tuple[float, float]:
    """The factor of each of two sides."""
    factors = scale if isinstance(scale, tuple | list) else (scale, scale)
    if len(factors) != 2:
        raise CaronFoxError(f"scale must be one number, or one for each side, not {scale}")
    return validate.positive("scale", factors[0]), validate.positive("scale", factors[1])


class TwoMode:
    """Two kinds of node, such as users and items, with edges only between the kinds.

    A node of weight w on side 0 and one of weight v on side 1 share Poisson(2 w v) links. It
    stands in for a measure in `generate`, `generate_shards`, `expect` and `resize`.

    Attributes:
        sides: The measures of side 0 and side 1.
    """

    name = "two-mode"

    def __init__(self, first: Measure, second: Measure) -> None:
        if not (isinstance(first, Measure) and isinstance(second, Measure)):
            raise CaronFoxError("TwoMode takes two measures, one for each side")
        self.sides = (first, second)

    @property
    def parameters(self) -> dict[str, Any]:
        """Under `sides`, each one's `model` and parameters."""
        return {"sides": [{"model": side.name, **side.parameters} for side in self.sides]}

    def scaled(self, factor: Scale) -> Self:
        """The same with each η multiplied by `factor`. `(2, 1)` doubles side 0 alone."""
        pairs = zip(self.sides, side_scales(factor), strict=True)
        return type(self)(*(side.scaled(own) for side, own in pairs))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TwoMode) and other.sides == self.sides

    def __hash__(self) -> int:
        return hash(self.sides)

    def __repr__(self) -> str:
        return f"TwoMode({self.sides[0]}, {self.sides[1]})"
