"""Priors for `Model`, which also takes SciPy's frozen distributions.

Each is the law of what its key in the model names. Every prior is saved as text.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError

__all__ = ["Gamma", "LogNormal", "LogUniform", "Uniform"]

_SCIPY = "scipy."  # In text, what comes before the name of one of SciPy's distributions.


class Prior(ABC):
    """A law on a positive number x. Samplers read it by `log_density_of` and `log_bounds_of`."""

    @abstractmethod
    def _log_density(self, log_x: Floats) -> Floats | float:
        """See `log_density_of`."""

    def _as_scipy(self) -> "_SciPy":
        """The same law, for draws and for its density at any real number."""
        raise NotImplementedError

    @property
    def _support(self) -> tuple[float, float]:
        return 0.0, math.inf

    @property
    def _text(self) -> str:
        return f"{type(self).__name__.lower()}:{','.join(map(repr, vars(self).values()))}"

    @property
    def _words(self) -> str:
        return _call(type(self).__name__, vars(self))

    def _draw(self, rng: np.random.Generator, size: int) -> Floats:
        law = self._as_scipy()
        return np.asarray(_in_scipy(law.name).rvs(*law.numbers, size=size, random_state=rng))

    def _store(self, **fields: float) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)


def _call(name: str, arguments: dict[str, float]) -> str:
    return f"{name}({', '.join(f'{key}={value:g}' for key, value in arguments.items())})"


def _in_scipy(name: str) -> Any:
    """SciPy's continuous distribution of this name, or None."""
    from scipy import stats

    found = getattr(stats, name, None)
    return found if isinstance(found, stats.rv_continuous) else None


def _argument_names(distribution: Any) -> list[str]:
    return [*(distribution.shapes or "").replace(",", " ").split(), "loc", "scale"]


@dataclass(frozen=True)
class _SciPy(Prior):
    """One of SciPy's distributions, by its name and its arguments, so that it needs no pickle."""

    name: str
    numbers: tuple[float, ...]

    @classmethod
    def of(cls, name: str, *positional: Any, **named: Any) -> "_SciPy":
        """From the arguments that would freeze it."""
        if (distribution := _in_scipy(name)) is None:
            raise CaronFoxError(f"scipy.stats has no continuous distribution named {name}")
        names = _argument_names(distribution)
        given = {"loc": 0, "scale": 1} | dict(zip(names, positional, strict=False)) | named
        if len(positional) > len(names) or set(given) != set(names):
            raise CaronFoxError(
                f"SciPy's {name} takes {', '.join(names)}; the last two are optional"
            )
        # An infinite argument may be right, as for the ends of a `truncnorm`.
        try:
            law = cls(name, tuple(float(given[key]) for key in names))
        except (TypeError, ValueError):
            raise CaronFoxError(f"each argument of the prior {name} must be one number") from None
        with np.errstate(invalid="ignore"):
            low, high = law._support
        if not low < high:
            raise CaronFoxError(f"SciPy does not allow the arguments of {law._words}")
        return law

    def _log_pdf(self, x: Floats) -> Floats:
        return np.asarray(_in_scipy(self.name).logpdf(x, *self.numbers))

    def _log_density(self, log_x: Floats) -> Floats:
        return self._log_pdf(np.exp(log_x)) + log_x

    def _as_scipy(self) -> "_SciPy":
        return self

    @property
    def _support(self) -> tuple[float, float]:
        low, high = _in_scipy(self.name).support(*self.numbers)
        return float(low), float(high)

    @property
    def _text(self) -> str:
        return f"{_SCIPY}{self.name}:{','.join(map(repr, self.numbers))}"

    @property
    def _words(self) -> str:
        names = _argument_names(_in_scipy(self.name))
        return _call(_SCIPY + self.name, dict(zip(names, self.numbers, strict=True)))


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

    def _as_scipy(self) -> _SciPy:
        return _SciPy("gamma", (self.shape, 0, 1 / self.rate))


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

    def _as_scipy(self) -> _SciPy:
        return _SciPy("lognorm", (self.sd, 0, math.exp(self.mean)))


@dataclass(frozen=True)
class _Bounded(Prior):
    low: float
    high: float

    def __post_init__(self) -> None:
        self._store(
            low=validate.real("a prior's lower bound", self.low),
            high=validate.real("a prior's upper bound", self.high),
        )
        if not self.low < self.high:
            raise CaronFoxError(f"a prior needs low < high, not {self.low} and {self.high}")

    @property
    def _support(self) -> tuple[float, float]:
        return self.low, self.high


class LogUniform(_Bounded):
    """Density ∝ 1/x, from `low` to `high`."""

    def __post_init__(self) -> None:
        validate.positive("a log-uniform prior's lower bound", self.low)
        super().__post_init__()

    def _log_density(self, log_x: Floats) -> float:
        return -math.log(math.log(self.high) - math.log(self.low))

    def _as_scipy(self) -> _SciPy:
        return _SciPy("loguniform", (self.low, self.high, 0, 1))


class Uniform(_Bounded):
    """Constant density from `low` to `high`."""

    def _log_density(self, log_x: Floats) -> Floats:
        return log_x - math.log(self.high - self.low)

    def _as_scipy(self) -> _SciPy:
        return _SciPy("uniform", (self.low, self.high - self.low))


@dataclass(frozen=True)
class Distance(Prior):
    """The law of x, where 1 + `sign` x has the law `original`. Samplers see σ's prior so."""

    original: Prior
    sign: int

    def _log_density(self, log_x: Floats) -> Floats:
        return self.original._as_scipy()._log_pdf(1 + self.sign * np.exp(log_x)) + log_x

    @property
    def _support(self) -> tuple[float, float]:
        low, high = sorted(self.sign * (end - 1) for end in self.original._support)
        return low, high

    @property
    def _words(self) -> str:
        return self.original._words

    def _draw(self, rng: np.random.Generator, size: int) -> Floats:
        return self.sign * (self.original._draw(rng, size) - 1)


_BY_NAME: dict[str, type[Prior]] = {
    kind.__name__.lower(): kind for kind in (Gamma, LogNormal, LogUniform, Uniform)
}


def log_density_of(prior: Prior, log_x: Floats) -> Floats | float:
    """The log density of log x, within its bounds."""
    return prior._log_density(log_x)


def support_of(prior: Prior) -> tuple[float, float]:
    """The least and the greatest x of the law as it was given. What lies below 0 goes unused."""
    return prior._support


def log_bounds_of(prior: Prior) -> tuple[float, float]:
    """The least and the greatest log x, which may be infinite."""
    low, high = (math.log(end) if end > 0 else -math.inf for end in prior._support)
    return low, high


def draw_logs(prior: Prior, rng: np.random.Generator, size: int) -> Floats:
    """Draws of log x, which are not finite where x is not positive."""
    with np.errstate(all="ignore"):
        return np.log(prior._draw(rng, size))


def scaled_prior(prior: Prior, factor: float) -> Prior:
    """The law of `factor` times x."""
    law: _SciPy = prior._as_scipy()
    *shapes, loc, scale = law.numbers
    return _SciPy(law.name, (*shapes, loc * factor, scale * factor))


def _from_text(text: str) -> Prior:
    name, _, rest = text.partition(":")
    name = name.strip().lower()
    if name.startswith(_SCIPY):
        return _SciPy.of(name.removeprefix(_SCIPY), *(rest.split(",") if rest else ()))
    kind = _BY_NAME.get(name.replace("-", "").replace("_", ""))
    if kind is None or rest.count(",") != 1:
        raise CaronFoxError(
            f"cannot read the prior {text!r}; write gamma:SHAPE,RATE, lognormal:MEAN,SD, "
            "loguniform:LOW,HIGH, uniform:LOW,HIGH or scipy.NAME:ARGUMENTS"
        )
    return kind(*rest.split(","))


def as_prior(given: Any) -> Prior:
    """A prior, from itself, from text such as "gamma:2,1", or from a frozen SciPy distribution."""
    if isinstance(given, Prior):
        return given
    if isinstance(given, str):
        return _from_text(given)
    distribution = getattr(given, "dist", None)
    name = str(getattr(distribution, "name", ""))
    own = _in_scipy(name)
    if own is None or type(distribution) is not type(own):
        raise CaronFoxError(
            f"cannot take a {type(given).__name__} as a prior; give one from caronfox.priors, or a "
            "frozen continuous distribution that scipy.stats has by name, such as "
            "scipy.stats.gamma(2): a fit saves its priors by their names and arguments"
        )
    return _SciPy.of(name, *given.args, **given.kwds)


def text_of(prior: Prior) -> str:
    """The text that `as_prior` reads."""
    return prior._text


def words_of(prior: Prior) -> str:
    """The law with its arguments named, such as "Gamma(shape=2, rate=1)"."""
    return prior._words
