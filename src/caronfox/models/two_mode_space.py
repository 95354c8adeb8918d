"""What to fit to a two-mode graph, and its coordinates: those of side 0, then those of side 1."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError
from caronfox.measures.base import Measure
from caronfox.models.model import Model, as_model, for_sample, record_of
from caronfox.models.space import Space
from caronfox.models.two_mode import TwoMode

SUFFIXES = ("_side0", "_side1")
"""What follows the names of each side's draws."""


class TwoModeModel(Model):
    """A `Model` for each side, in `sides`. The other attributes pool theirs."""

    def __init__(self, first: Model, second: Model) -> None:
        self.name, self.sides = TwoMode.name, (first, second)
        chosen = first.components and second.components
        self.components = (
            (*(first.components or ()), *(second.components or ())) if chosen else None
        )
        named = list(zip(SUFFIXES, self.sides, strict=True))
        self.priors = {key + end: prior for end, own in named for key, prior in own.priors.items()}
        self.fixed = {key + end: value for end, own in named for key, value in own.fixed.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TwoModeModel) and other.sides == self.sides

    def __repr__(self) -> str:
        return repr(self.sides)


def wanted_model(model: str | Model | Sequence[str | Model], two_mode: bool | None = None) -> Model:
    """The `Model` for a graph of one mode or two. If that is not known yet, a pair means two."""
    if isinstance(model, tuple | list):
        if len(model) != 2:
            raise CaronFoxError("give one model or, for a two-mode fit, one for each side")
        model = TwoModeModel(*map(as_model, model))
    wanted = as_model(model)  # type: ignore[arg-type]
    if not isinstance(wanted, TwoModeModel):
        return TwoModeModel(wanted, wanted) if two_mode else wanted
    if two_mode is False:
        raise CaronFoxError(
            "there is a model for each side, but the graph has no sides; give one model, or read "
            "the graph as two-mode"
        )
    return wanted


def side_models(model: Model) -> tuple[Model, ...]:
    """The model of each side, or else the model itself."""
    return model.sides if isinstance(model, TwoModeModel) else (model,)


def sample_model(model: Model, p: float) -> Model:
    """`for_sample`, for a model of either kind."""
    sides = [for_sample(own, p) for own in side_models(model)]
    return TwoModeModel(*sides) if isinstance(model, TwoModeModel) else sides[0]


def model_record(model: Model) -> dict[str, Any]:
    """A model of either kind as JSON values."""
    if isinstance(model, TwoModeModel):
        return {"name": model.name, "sides": [record_of(own) for own in model.sides]}
    return record_of(model)


def model_from(record: Mapping[str, Any]) -> Model:
    """The inverse of `model_record`."""
    return TwoModeModel(*map(model_from, record["sides"])) if "sides" in record else Model(**record)


def side_edges(edges: int) -> int:
    """The edges of a one-mode graph with as many link ends as one side of this many edges."""
    return (edges + 1) // 2


class TwoModeSpace(Space):
    """Each side's `Space`, with the side's suffix on every name.

    `highest` is each side's greatest degree, beyond which nothing is monitored.
    """

    def __init__(self, model: TwoModeModel, edges: int, highest: Sequence[int] = ()) -> None:
        self.model, self._highest = model, highest
        self.sides = [Space(own, side_edges(edges)) for own in model.sides]
        self.u, self.components, self.columns, self.dimension = self.sides[0].u, [], [], 0
        for suffix, side in zip(SUFFIXES, self.sides, strict=True):
            for component, own in zip(side.components, side.columns, strict=True):
                renamed = copy.copy(component)
                renamed.suffix += suffix
                self.components.append(renamed)
                self.columns.append(slice(self.dimension + own.start, self.dimension + own.stop))
            self.dimension += side.dimension

    def monitored(self, x: Floats, max_degree: int) -> dict[str, Floats]:
        """What each side would monitor alone."""
        columns = np.hsplit(x, [self.sides[0].dimension])
        highest = self._highest or (max_degree, max_degree)
        return {
            name + suffix: values
            for suffix, side, own, most in zip(SUFFIXES, self.sides, columns, highest, strict=True)
            for name, values in side.monitored(own, most).items()
        }

    def measure(self, values: Mapping[str, float]) -> TwoMode:
        """Both measures, with the parameters of one row of `values`."""
        first, second = (
            side.measure({name.removesuffix(suffix): value for name, value in values.items()})
            for suffix, side in zip(SUFFIXES, self.sides, strict=True)
        )
        return TwoMode(cast(Measure, first), cast(Measure, second))


def space_of(model: Model, edges: int) -> Space:
    """The coordinates of a model of either kind."""
    return TwoModeSpace(model, edges) if isinstance(model, TwoModeModel) else Space(model, edges)
