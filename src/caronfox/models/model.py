"""`Model`: what to fit."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any

from caronfox._core import validate
from caronfox.errors import CaronFoxError
from caronfox.measures import FAMILIES
from caronfox.models.links import LINKS
from caronfox.priors import as_prior, scaled_prior, text_of

AUTO = "auto"
"""The name of the model that leaves the family to the evidence."""
SIZES = ("eta", "log_eta", "mass")
"""The names of a measure's size. `mass` is its expected total weight."""

_MOST_COMPONENTS = 8


def _families(components: int | Sequence[str] | None) -> tuple[str, ...] | None:
    if components is None:
        return None
    if isinstance(components, str):
        components = [name.strip() for name in components.split(",")]
    if not isinstance(components, Sequence):
        components = ["gg"] * min(validate.count("components", components), _MOST_COMPONENTS + 1)
    if not 1 <= len(components) <= _MOST_COMPONENTS or not set(components) <= set(FAMILIES):
        raise CaronFoxError(
            f"components must be a number up to {_MOST_COMPONENTS}, "
            f"or as many names out of {', '.join(FAMILIES)}"
        )
    return tuple(components)


def _keys(family: str, suffix: str = "") -> dict[str, str]:
    """The keys that a component's priors may have, each with the parameter that it settles."""
    names = [*(parameter.name for parameter in FAMILIES[family].shape), *SIZES]
    keys = {name + suffix: name + suffix for name in names}
    for parameter in FAMILIES[family].shape:
        keys[LINKS[parameter.link].key_of_x(parameter.name + suffix)] = parameter.name + suffix
    return keys


def _implied(keys: set[str], components: object) -> str:
    """What "auto" stands for, once these settings are given."""
    if components is not None:
        return "blend"
    if not keys:
        return AUTO
    return max(dict.fromkeys(["mgg", *FAMILIES]), key=lambda name: len(keys & _keys(name).keys()))


class Model:
    """A family with its priors and fixed parameters.

    In a blend, `tau` stands for every component's τ, and `tau_2` for that of the second alone.

    Args:
        name: "mgg", "gg", "pgg", "blend", or "auto" to choose by evidence. Settings leave "auto"
            no choice: `components` make it a blend, and priors or fixed values make it the first
            of those three families that has their parameters.
        priors: By parameter, a prior from `caronfox.priors`, a frozen SciPy distribution, or text
            such as "gamma:2,1". The keys "1-sigma" and "tail-1" take a prior on that difference.
            One on `s_min` or `s_max` has that bound inferred. One on `mass`, the expected total
            weight, replaces one on `eta`.
        fixed: By parameter, a value to hold it at.
        components: For a blend, a number of GG components, or a list of families such as
            `["mgg", "gg"]`. By default the fit chooses GG components, and perhaps a pGG.
    """

    def __init__(
        self,
        name: str = "mgg",
        *,
        priors: Mapping[str, Any] | None = None,
        fixed: Mapping[str, float] | None = None,
        components: int | Sequence[str] | None = None,
    ) -> None:
        if name not in (AUTO, *FAMILIES, "blend"):
            raise CaronFoxError(f"model must be {AUTO}, {', '.join(FAMILIES)} or blend, not {name}")
        self.priors = {key.replace(" ", ""): as_prior(law) for key, law in (priors or {}).items()}
        self.fixed = {key: validate.real(key, value) for key, value in (fixed or {}).items()}
        self.name = _implied({*self.priors, *self.fixed}, components) if name == AUTO else name
        if components is not None and self.name != "blend":
            raise CaronFoxError("components are for the model blend only")
        self.components = (self.name,) if self.name in FAMILIES else _families(components)
        self._check_names()

    def _check_names(self) -> None:
        known: dict[str, str] = {}
        for position, family in enumerate(self.components or ["gg"]):
            known |= _keys(family)
            known |= _keys(family, suffix_of(self, position) if self.components else "")
        names = set(known.values())
        if unknown := (self.priors.keys() - known.keys()) | (self.fixed.keys() - names):
            listed = ", ".join(sorted(names))
            raise CaronFoxError(f"this model has no parameter {min(unknown)}; it has {listed}")
        for key in self.priors:
            if known[key] in self.fixed:
                raise CaronFoxError(f"{known[key]} cannot both be fixed and have a prior")
            if key.startswith("log_eta"):
                raise CaronFoxError("put the prior on eta; a log-normal one is normal in log_eta")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and record_of(other) == record_of(self)

    def __repr__(self) -> str:
        given = "".join(f", {k}={v!r}" for k, v in record_of(self).items() if v and k != "name")
        return f"Model({self.name!r}{given})"


def suffix_of(model: Model, position: int) -> str:
    """What follows the names of the parameters of the component at this position."""
    return f"_{position + 1}" if model.name == "blend" else ""


def record_of(model: Model) -> dict[str, Any]:
    """The keyword arguments that make a model again, as JSON values."""
    listed = list(model.components) if model.components and model.name == "blend" else None
    priors = {key: text_of(prior) for key, prior in model.priors.items()}
    return {"name": model.name, "priors": priors, "fixed": model.fixed, "components": listed}


def upgraded(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record of a model from versions 1 and 2 of the saved formats, in today's terms.

    There a prior on `sigma` is on 1 − σ, and one on `tail` is on a − 1, unless its text begins
    with "itself:".
    """
    if "sides" in record:
        return {**record, "sides": [upgraded(side) for side in record["sides"]]}
    priors = {}
    for key, text in record["priors"].items():
        meant = {"sigma": f"1-{key}", "tail": f"{key}-1"}.get(key.partition("_")[0], key)
        priors[key if text.startswith("itself:") else meant] = text.removeprefix("itself:")
    return {**record, "priors": priors}


def with_components(model: Model, families: tuple[str, ...]) -> Model:
    """The model with these components. It may keep settings of components that it now lacks."""
    other = copy.copy(model)
    other.components = families
    return other


def for_sample(model: Model, p: float) -> Model:
    """The model of a p-sample: what the model says of a size now holds for p times that size."""
    other = copy.copy(model)
    other.priors = {
        key: scaled_prior(prior, p) if key.startswith(SIZES) else prior
        for key, prior in model.priors.items()
    }
    other.fixed = dict(model.fixed)
    for key, value in model.fixed.items():
        if key.startswith(SIZES):
            other.fixed[key] = value + math.log(p) if key.startswith("log_") else value * p
    return other


def as_model(model: str | Model) -> Model:
    """The model of that name, or the model itself."""
    return model if isinstance(model, Model) else Model(model)
