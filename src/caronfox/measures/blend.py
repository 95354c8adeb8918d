"""Sums of measures."""

from collections.abc import Iterable
from typing import Any, Self

from caronfox.errors import CaronFoxError
from caronfox.measures.base import Family, Measure, terms_of
from caronfox.measures.terms import REACH, Terms


class Blend(Measure):
    """ρ = ρ₁ + ρ₂ + …, for `components` of any family."""

    name = "blend"

    def __init__(self, components: Iterable[Family]) -> None:
        self.components = tuple(components)
        if not self.components or not all(isinstance(c, Family) for c in self.components):
            raise CaronFoxError("a blend takes one or more GG, mGG or pGG measures")

    def _terms(self, reach: float = REACH) -> Terms:
        return Terms.join([terms_of(component, reach) for component in self.components])

    @property
    def parameters(self) -> dict[str, Any]:
        """Under `components`, each one's `model` and parameters."""
        return {"components": [{"model": c.name, **c.parameters} for c in self.components]}

    def scaled(self, factor: float) -> Self:
        """The same blend with every η multiplied by `factor`."""
        return type(self)(component.scaled(factor) for component in self.components)

    def __repr__(self) -> str:
        return f"Blend({list(self.components)})"
