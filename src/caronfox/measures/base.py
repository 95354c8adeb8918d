"""What every measure can do, worked out from its terms."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from caronfox._core import seeds, validate
from caronfox._core.types import Array, Floats
from caronfox.errors import CaronFoxError
from caronfox.measures.terms import NEAR_ZERO, REACH, Terms

_LOG_TIMES = 690.0  # Ψ is inverted among times within e^±this, which leaves a float some room.
_LEAST = math.ulp(0.0)  # The least positive float.
_LOG_MOST = 709  # The exp of anything under this is finite.
_DERIVED = (  # What follows from a measure's terms.
    "density",
    "tail_intensity",
    "inverse_tail_intensity",
    "graphex",
    "laplace_exponent",
    "inverse_laplace_exponent",
    "log_tilted_moment",
    "draw_tilted",
    "draw_total_mass",
)


def _array(name: str, values: ArrayLike, least: float) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "iufc" or not np.all(np.isfinite(array) & (array.real >= least)):
        raise CaronFoxError(f"{name} must be finite and at least {least:.3g}")
    return np.asarray(array + 0.0)


def _reals(name: str, values: ArrayLike, least: float) -> Array:
    if np.iscomplexobj(array := _array(name, values, least)):
        raise CaronFoxError(f"{name} must be real")
    return array


class Measure(ABC):
    """A Lévy measure ρ: the intensity of the nodes' weights. Methods broadcast over arrays."""

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        """Refuse a subclass whose mathematics would be ignored, as algorithms read only terms."""
        if changed := [name for name in _DERIVED if getattr(cls, name) is not vars(Measure)[name]]:
            raise CaronFoxError(
                f"{cls.__name__} overrides {' and '.join(changed)}, which generate, expect and fit "
                "would ignore: they see a measure only as a sum of generalized gamma terms. Add "
                "measures up with Blend, or add a family: a subclass of Family that gives its "
                "terms, in one new file of caronfox/measures (see docs/development.md)"
            )

    @abstractmethod
    def _terms(self, reach: float = REACH) -> Terms:
        """The measure as a sum of terms, exact for w/c, t c and β within e^±reach."""

    @property
    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """The parameters by name, as JSON values."""

    @abstractmethod
    def scaled(self, factor: float) -> Self:
        """The same measure with η multiplied by `factor`."""

    def density(self, w: ArrayLike) -> Array:
        """ρ(w)."""
        w = _array("w", w, _LEAST)
        with np.errstate(over="ignore"):
            return np.exp(terms_at(self, w).log_density(w))[()]

    def tail_intensity(self, w: ArrayLike) -> Array:
        """ρ̄(w), the integral of ρ from w > 0 up: the expected number of weights over w."""
        from caronfox.measures.tail import tail

        w = _reals("w", w, _LEAST)
        return tail(terms_at(self, w), w)[()]

    def inverse_tail_intensity(self, x: ArrayLike) -> Array:
        """The w with ρ̄(w) = x. It is 0 where ρ̄, being bounded, never reaches x."""
        from caronfox.measures.tail import LOG_RANGE, inverse_tail

        return inverse_tail(self._terms(REACH + LOG_RANGE), _reals("x", x, 0))[()]

    def graphex(self, x: ArrayLike, y: ArrayLike) -> Array:
        """W(x, y) = 1 − exp(−2 ρ̄⁻¹(x) ρ̄⁻¹(y)), without the 2 where x = y.

        It is the chance of an edge between two points of a unit-rate Poisson process on (0, ∞).
        """
        from caronfox.measures.tail import LOG_RANGE, graphex

        x, y = _reals("x", x, 0), _reals("y", y, 0)
        try:
            np.broadcast_shapes(x.shape, y.shape)
        except ValueError:
            raise CaronFoxError(f"x and y do not broadcast: {x.shape} and {y.shape}") from None
        return graphex(self._terms(REACH + LOG_RANGE), x, y)[()]

    def laplace_exponent(self, t: ArrayLike) -> Array:
        """Ψ(t) = ∫ (1 − e^(−tw)) ρ(dw), for real or complex t with Re t ≥ 0."""
        t = _array("t", t, 0)
        terms = terms_at(self, t)
        if not np.iscomplexobj(t):
            return terms.psi(t)[()]
        from scipy import special

        sigma = np.where(terms.sigma == 0, NEAR_ZERO, terms.sigma)
        with np.errstate(all="ignore"):
            growth = special.expm1(sigma * special.log1p(t[..., None] / terms.rate))
            tilted = np.exp(terms.log_eta + sigma * np.log(terms.rate)) * growth
            stable = np.exp(terms.log_eta) * t[..., None] ** sigma
        return np.asarray((np.where(terms.rate > 0, tilted, stable) / sigma).sum(axis=-1))[()]

    def inverse_laplace_exponent(self, y: ArrayLike) -> Array:
        """The t with Ψ(t) = y. It is infinite where Ψ, being bounded, never reaches y."""
        from scipy.optimize.elementwise import find_root

        y = _array("y", y, 0)
        terms = self._terms(REACH + _LOG_TIMES)
        found = find_root(
            lambda log_t, log_y: terms.log_psi(np.exp(log_t)) - log_y,
            (-_LOG_TIMES, _LOG_TIMES),
            args=(np.log(np.maximum(y, _LEAST)),),
        )
        outside = np.where(y > terms.psi(1.0), np.inf, 0.0)
        return np.where(found.success & (y > 0), np.exp(found.x), outside)[()]

    def log_tilted_moment(self, m: ArrayLike, t: ArrayLike) -> Array:
        """log κ(m, t) = log ∫ w^m e^(−tw) ρ(dw), for m ≥ 1 and real or complex t."""
        t = _array("t", t, 0)
        return terms_at(self, t).log_kappa(_array("m", m, 1), t)[()]

    def draw_tilted(self, m: float, t: float, *, size: int = 1, seed: seeds.Seed = None) -> Floats:
        """Weights from the density ∝ w^m e^(−tw) ρ(w), for m ≥ 1."""
        terms = terms_at(self, _array("t", t, 0))
        logs = terms.log_kappa_by_term(_array("m", m, 1), t)
        if not np.isfinite(logs).all():
            raise CaronFoxError("t must be above 0 for a measure with no exponential tail")
        rng = seeds.generator(seeds.resolve(seed), "tilted")
        odds = np.exp(logs - logs.max())
        j = rng.choice(len(odds), validate.count("size", size), p=odds / odds.sum())
        return np.asarray(rng.gamma(m - terms.sigma[j]) / (terms.rate[j] + t))

    def draw_total_mass(self, *, t: float = 0, size: int = 1, seed: seeds.Seed = None) -> Floats:
        """Exact draws of the sum of all weights, under the measure e^(−tw) ρ(dw)."""
        from caronfox.measures.mass import fill_total_mass

        out = np.empty(validate.count("size", size))
        terms = terms_at(self, _array("t", t, 0)).tilted(t)
        fill_total_mass(seeds.stream(seeds.resolve(seed), "mass"), terms, out)
        return out

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.parameters == self.parameters

    def __hash__(self) -> int:
        return hash(repr(self))


def terms_of(measure: Measure, reach: float = REACH) -> Terms:
    """A measure as the algorithms see it. It is no method, so that it is no public name."""
    return measure._terms(reach)


def terms_at(measure: Measure, scales: Array) -> Terms:
    """The terms, exact as far out as these weights or times."""
    logs = np.abs(np.log(np.abs(scales[scales != 0])))
    return terms_of(measure, REACH + logs.max(initial=0.0))


class Mixing(NamedTuple):
    """For a family that is a mean of s c^s GG(s) over a range of s: its parameters' names."""

    low: str
    high: str
    scale: str


class Parameter(NamedTuple):
    """One of a family's parameters other than η, and what a fit needs to know about it."""

    name: str
    link: Literal["log", "log1m", "logm1", "logit"]
    """Its coordinate in the sampler: log x, log(1 − x), log(x − 1) or log(x / (1 − x))."""
    bounds: tuple[float, float]
    """The range of the default prior, on x, or on 1 − x for "log1m" and x − 1 for "logm1"."""
    typical: tuple[float, float] | None = None
    """The mean and sd of its log under the proper prior that blends use."""
    default: float | None = None
    """If set, the value that it keeps unless it is given a prior."""
    help: str = ""
    """What the command line says of its flag."""
    meaning: str = ""
    """What the report and the notebook say of it, in plain sentences. By default, `help`."""


class Family(Measure):
    """A measure with named parameters and a size η. A subclass is all that a new family needs."""

    shape: ClassVar[tuple[Parameter, ...]]
    _title: ClassVar[str] = ""  # What the report calls it, if not its `name`.
    _mixing: ClassVar[Mixing | None] = None

    def __init__(self, eta: float | None, log_eta: float | None) -> None:
        if (eta is None) == (log_eta is None):
            raise CaronFoxError("give one of eta and log_eta")
        if eta is None:
            self.log_eta = validate.real("log_eta", log_eta)
            self.eta = math.exp(self.log_eta) if self.log_eta < _LOG_MOST else math.inf
        else:
            self.eta = validate.positive("eta", eta)
            self.log_eta = math.log(self.eta)

    @staticmethod
    @abstractmethod
    def _unit_terms(values: Mapping[str, Array], reach: float = REACH) -> Terms:
        """The terms at η = 1, for arrays of parameters. Outside the family, log η_j is NaN."""

    @staticmethod
    @abstractmethod
    def _guess(index: float, rate: float) -> dict[str, float]:
        """Parameters that resemble a GG with this σ and τ: a place to start a fit."""

    @property
    def _shape_values(self) -> dict[str, float]:
        return {parameter.name: getattr(self, parameter.name) for parameter in self.shape}

    def _terms(self, reach: float = REACH) -> Terms:
        values = {name: np.array(value) for name, value in self._shape_values.items()}
        return self._unit_terms(values, reach).scaled(self.log_eta)

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters by name. η is given as `log_eta`, which cannot overflow."""
        return {**self._shape_values, "log_eta": self.log_eta}

    def scaled(self, factor: float) -> Self:
        """The same measure with η multiplied by `factor`."""
        log_eta = self.log_eta + math.log(validate.positive("scale", factor))
        return type(self)(**self._shape_values, eta=None, log_eta=log_eta)

    def __repr__(self) -> str:
        size = {"eta": self.eta} if 0 < self.eta < math.inf else {"log_eta": self.log_eta}
        listed = ", ".join(f"{k}={v:.10g}" for k, v in (self._shape_values | size).items())
        return f"{type(self).__name__}({listed})"


def unit_terms_of(family: type[Family], values: Mapping[str, Array]) -> Terms:
    """A family's terms at η = 1, for arrays of parameters."""
    return family._unit_terms(values)


def guess_of(family: type[Family], index: float, rate: float) -> dict[str, float]:
    """A family's parameters that resemble a GG with this σ and τ."""
    return family._guess(index, rate)


def title_of(family: type[Family]) -> str:
    """A family's name in full."""
    return family._title or family.name


def mixing_of(family: type[Family]) -> Mixing | None:
    """How a family mixes over the index, if it does."""
    return family._mixing
