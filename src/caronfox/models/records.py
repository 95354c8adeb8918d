"""Measures as JSON values, and back."""

from typing import Any

from caronfox.measures import FAMILIES
from caronfox.measures.blend import Blend
from caronfox.models.directed import Directed
from caronfox.models.two_mode import TwoMode
from caronfox.models.wiring import AnyMeasure


def as_record(measure: AnyMeasure) -> dict[str, Any]:
    """The measure's `model` and its parameters."""
    return {"model": measure.name, **measure.parameters}


def from_record(record: dict[str, Any]) -> Any:
    """The measure of which this is the record."""
    parameters = dict(record)
    name = parameters.pop("model")
    if name == TwoMode.name:
        return TwoMode(*map(from_record, parameters["sides"]))
    if name == Directed.name:
        return Directed(from_record(parameters.pop("measure")), **parameters)
    if name == Blend.name:
        return Blend(map(from_record, parameters["components"]))
    return FAMILIES[name](**parameters, eta=None)
