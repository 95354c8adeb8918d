"""Priors for `Model`. Each is a law on a positive number; for `sigma`, that number is 1 − σ."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError

__all__ = ["Gamma", "LogNormal", "LogUniform", "Uniform"]


class Prior(ABC):
    """A law on a positive number x. Samplers read it by `log_density_of` and `log_bounds_of`."""

    @abstractmethod
    def _log_density(self, log_x: Floats) -> Floats | float:
        """See `log_density_of`."""

    @property
    def _log_bounds(self) -> tuple[float, float]:
        return -math.inf, math.inf

    def _store(self, **fields: float) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)


@dataclass(frozen=True)
class Gamma(Prior):
    """Density ∝ x^(shape − 1) e^(−rate x)."""

    shape: float
    rate: float

    def __post_init__(self) -> None:
        self._store(
            shape=validate.positive("a gamma prior's shape", self.shape),
            rate=validate.positive("a gamma prior's rate", self.rate),
        )

    def _log_density(self, log_x: Floats) -> Floats:
        log_x = log_x + math.log(self.rate)
        return self.shape * log_x - np.exp(log_x) - math.lgamma(self.shape)


@dataclass(frozen=True)
class LogNormal(Prior):
    """log x is normal, with this `mean` and `sd`."""

    mean: float
    sd: float

    def __post_init__(self) -> None:
        self._store(
            mean=validate.real("a log-normal prior's mean", self.mean),
            sd=validate.positive("a log-normal prior's sd", self.sd),
        )

    def _log_density(self, log_x: Floats) -> Floats:
        return -(((log_x - self.mean) / self.sd) ** 2) / 2 - math.log(self.sd * math.tau**0.5)


@dataclass(frozen=True)
class _Bounded(Prior):
    low: float
    high: float

    def __post_init__(self) -> None:
        self._store(
            low=validate.real("a prior's lower bound", self.low),
            high=validate.real("a prior's upper bound", self.high),
        )
        if not 0 <= self.low < self.high:
            raise CaronFoxError(f"a prior needs 0 <= low < high, not {self.low} and {self.high}")

    @property
    def _log_bounds(self) -> tuple[float, float]:
        return math.log(self.low) if self.low else -math.inf, math.log(self.high)


class LogUniform(_Bounded):
    """Density ∝ 1/x, from `low` to `high`."""

    def __post_init__(self) -> None:
        validate.positive("a log-uniform prior's lower bound", self.low)
        super().__post_init__()

    def _log_density(self, log_x: Floats) -> float:
        return -math.log(math.log(self.high) - math.log(self.low))


class Uniform(_Bounded):
    """Constant density from `low` to `high`."""

    def _log_density(self, log_x: Floats) -> Floats:
        return log_x - math.log(self.high - self.low)


_BY_NAME: dict[str, type[Prior]] = {
    kind.__name__.lower(): kind for kind in (Gamma, LogNormal, LogUniform, Uniform)
}


def log_density_of(prior: Prior, log_x: Floats) -> Floats | float:
    """The log density of log x, within its bounds."""
    return prior._log_density(log_x)


def log_bounds_of(prior: Prior) -> tuple[float, float]:
    """The least and the greatest log x, which may be infinite."""
    return prior._log_bounds


def prior_from(text: str) -> Prior:
    """A prior from text such as "gamma:2,1"."""
    name, _, numbers = text.partition(":")
    kind = _BY_NAME.get(name.strip().lower().replace("-", "").replace("_", ""))
    if kind is None or numbers.count(",") != 1:
        raise CaronFoxError(
            f"cannot read the prior {text!r}; write gamma:SHAPE,RATE, lognormal:MEAN,SD, "
            "loguniform:LOW,HIGH or uniform:LOW,HIGH"
        )
    return kind(*numbers.split(","))


def text_of(prior: Prior) -> str:
    """The text that `prior_from` reads."""
    return f"{type(prior).__name__.lower()}:{','.join(map(repr, vars(prior).values()))}"
