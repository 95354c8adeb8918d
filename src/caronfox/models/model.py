"""`Model`: what to fit."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any

from caronfox._core import validate
from caronfox.errors import CaronFoxError
from caronfox.measures import FAMILIES
from caronfox.models.links import LINKS
from caronfox.priors import Itself, Prior, Uniform, as_prior, scaled_prior, support_of, text_of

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


def _check_support(key: str, prior: Prior) -> None:
    """Refuse a prior that reaches below 0 where that shows a misunderstanding."""
    if support_of(prior)[0] >= 0:
        return
    for family in FAMILIES.values():
        for parameter in family.shape:
            link = LINKS[parameter.link]
            if link.sign and parameter.name in (key, key.rpartition("_")[0]):
                raise CaronFoxError(
                    f"a prior on {key} applies to {link.subject.format(key)}, which is positive, "
                    f"and this one reaches below 0; for {key} itself, write "
                    f"itself:{text_of(prior)}, or wrap it in priors.Itself"
                )
    if isinstance(prior, Uniform):
        raise CaronFoxError(f"a prior on {key} needs 0 <= low < high, not {text_of(prior)}")


class Model:
    """A family with its priors and fixed parameters.

    In a blend, `tau` stands for every component's τ, and `tau_2` for that of the second alone.

    Args:
        name: "mgg", "gg", "pgg" or "blend".
        priors: By parameter, a prior from `caronfox.priors`, a frozen SciPy distribution, or text
            such as "gamma:2,1". One on `sigma` applies to 1 − σ, and one on `tail` to a − 1,
            unless it is wrapped in `priors.Itself`. One on `s_min` or `s_max` has that bound
            inferred. One on `mass`, the expected total weight, replaces one on `eta`.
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
        if name not in (*FAMILIES, "blend"):
            raise CaronFoxError(f"model must be {', '.join(FAMILIES)} or blend, not {name}")
        if components is not None and name != "blend":
            raise CaronFoxError("components are for the model blend only")
        self.name = name
        self.components = _families(components) if name == "blend" else (name,)
        self.priors = {key: as_prior(prior) for key, prior in (priors or {}).items()}
        self.fixed = {key: validate.real(key, value) for key, value in (fixed or {}).items()}
        self._check_names()
        for key, prior in self.priors.items():
            if not isinstance(prior, Itself):
                _check_support(key, prior)

    def _check_names(self) -> None:
        known = {
            own + suffix
            for position, family in enumerate(self.components or ["gg"])
            for own in (*(parameter.name for parameter in FAMILIES[family].shape), *SIZES)
            for suffix in {"", suffix_of(self, position) if self.components else ""}
        }
        for key in (*self.priors, *self.fixed):
            if key not in known:
                listed = ", ".join(sorted(known))
                raise CaronFoxError(f"this model has no parameter {key}; it has {listed}")
            if key in self.priors and key in self.fixed:
                raise CaronFoxError(f"{key} cannot both be fixed and have a prior")
        if any(key.startswith("log_eta") for key in self.priors):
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
