"""`Model`: what to fit."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from caronfox._core import validate
from caronfox.errors import CaronFoxError
from caronfox.measures import FAMILIES
from caronfox.priors import _format, _parse, _Prior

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


class Model:
    """A family with its priors and fixed parameters.

    In a blend, `tau` stands for every component's τ, and `tau_2` for that of the second alone.

    Args:
        name: "mgg", "gg" or "blend".
        priors: By parameter, a prior from `caronfox.priors`, or text such as "gamma:2,1". One on
            `sigma` applies to 1 − σ. One on `s_min` or `s_max` has that bound inferred. One on
            `mass`, the expected total weight, takes the place of one on `eta`.
        fixed: By parameter, a value to hold it at.
        components: For a blend, a number of GG components, or a list of families such as
            `["mgg", "gg"]`. By default the fit chooses a number of GG components.
    """

    def __init__(
        self,
        name: str = "mgg",
        *,
        priors: Mapping[str, _Prior | str] | None = None,
        fixed: Mapping[str, float] | None = None,
        components: int | Sequence[str] | None = None,
    ) -> None:
        if name not in (*FAMILIES, "blend"):
            raise CaronFoxError(f"model must be {', '.join(FAMILIES)} or blend, not {name}")
        if components is not None and name != "blend":
            raise CaronFoxError("components are for the model blend only")
        self.name = name
        self.components = _families(components) if name == "blend" else (name,)
        self.priors = {
            key: prior if isinstance(prior, _Prior) else _parse(str(prior))
            for key, prior in (priors or {}).items()
        }
        self.fixed = {key: validate.real(key, value) for key, value in (fixed or {}).items()}
        self._check_names()

    def _check_names(self) -> None:
        known = {
            own + suffix
            for position, family in enumerate(self.components or ["gg"])
            for own in (*(parameter.name for parameter in FAMILIES[family].shape), *SIZES)
            for suffix in {"", self._suffix(position) if self.components else ""}
        }
        for key in (*self.priors, *self.fixed):
            if key not in known:
                listed = ", ".join(sorted(known))
                raise CaronFoxError(f"this model has no parameter {key}; it has {listed}")
            if key in self.priors and key in self.fixed:
                raise CaronFoxError(f"{key} cannot both be fixed and have a prior")
        if any(key.startswith("log_eta") for key in self.priors):
            raise CaronFoxError("put the prior on eta; a log-normal one is normal in log_eta")

    def _suffix(self, position: int) -> str:
        return f"_{position + 1}" if self.name == "blend" else ""

    def _record(self) -> dict[str, Any]:
        """The keyword arguments that make this model again, as JSON values."""
        listed = list(self.components) if self.components and self.name == "blend" else None
        priors = {key: _format(prior) for key, prior in self.priors.items()}
        return {"name": self.name, "priors": priors, "fixed": self.fixed, "components": listed}

    def _first(self, families: tuple[str, ...], count: int) -> "Model":
        """This model with the first `count` of `families` as its components."""
        smaller = copy.copy(self)
        smaller.components = families[:count]
        return smaller

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other._record() == self._record()

    def __repr__(self) -> str:
        given = "".join(f", {k}={v!r}" for k, v in self._record().items() if v and k != "name")
        return f"Model({self.name!r}{given})"


def record_of(model: Model) -> dict[str, Any]:
    """The keyword arguments that make a model again, as JSON values."""
    return model._record()


def as_model(model: str | Model) -> Model:
    """The model of that name, or the model itself."""
    return model if isinstance(model, Model) else Model(model)
