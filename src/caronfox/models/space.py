"""The coordinates that the samplers move in, and the prior on them.

Each free parameter of shape has its link's coordinate. In place of η stands log Ψ(u₀), with
u₀ = 2√edges: about the log of the number of nodes. That straightens the posterior's thin ridge,
and its Jacobian from log η is 1. Every method takes a batch of points, one to a row.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Floats
from caronfox.errors import CaronFoxError
from caronfox.measures import FAMILIES
from caronfox.measures.base import Family, Parameter, guess_of, unit_terms_of
from caronfox.measures.blend import Blend
from caronfox.measures.terms import Terms, log_sum
from caronfox.models.links import LINKS, Link
from caronfox.models.model import SIZES, Model, suffix_of
from caronfox.models.wiring import AnyMeasure
from caronfox.priors import LogNormal, LogUniform, Prior, log_bounds_of, log_density_of

_BLEND_MASS = LogNormal(3.0, 3.0)  # Proper, so that a component which is not needed stays put.
_SIZE = LINKS["log"]
_MARGIN = 0.3  # How far inside a prior's bounds a guess is put, in logs.
_LEAST_SIGMA = -1e6  # Below it, rounding in log η swamps the likelihood, so every prior ends here.


class Free(NamedTuple):
    """A free parameter in a batch: its prior, and the log of the number that the prior is on."""

    name: str
    prior: Prior
    log_value: Floats
    link: Link


class Unpacked(NamedTuple):
    """One component at a batch of points."""

    values: dict[str, Array]
    terms: Terms
    free: list[Free]
    log_jacobian: Floats


def _default_prior(parameter: Parameter, in_blend: bool) -> Prior:
    if in_blend and parameter.typical:
        return LogNormal(*parameter.typical)
    return LogUniform(*parameter.bounds)


def _inside(log_value: float, prior: Prior, top: float = math.inf) -> float:
    low, high = log_bounds_of(prior)
    high = min(high, top)
    margin = min(_MARGIN, (high - low) / 4)
    return min(max(log_value, low + margin), high - margin)


class Component:
    """One family within a model: its fixed values, its priors and its columns."""

    def __init__(self, model: Model, position: int, family: type[Family]) -> None:
        self.family, self.suffix = family, suffix_of(model, position)
        self.fixed: dict[str, float] = {}
        self.reported: list[str] = []
        self.chosen: list[str] = []  # The parameters whose priors the user gave.
        self.free: list[tuple[Parameter, Prior]] = []
        for parameter in family.shape:
            _, prior, value = self._setting(model, [parameter.name], LINKS[parameter.link])
            if prior is not None or value is not None or parameter.default is None:
                self.reported.append(parameter.name)
            value = parameter.default if value is None else value
            if prior is None and value is not None:
                self.fixed[parameter.name] = value
            else:
                self.free.append((parameter, prior or _default_prior(parameter, bool(self.suffix))))
        self.size, self.size_prior, value = self._setting(model, SIZES, _SIZE)
        if value is not None and self.size != "log_eta" and value <= 0:
            raise CaronFoxError(f"{self.size} must be above 0, not {value:g}")
        self.log_size = value if value is None or self.size == "log_eta" else math.log(value)
        if self.suffix and self.size_prior is None and value is None:
            self.size, self.size_prior = "mass", _BLEND_MASS
        self.names = [parameter.name for parameter, _ in self.free]
        if self.log_size is None:
            self.names.append("log_eta")

    def _setting(
        self, model: Model, names: Sequence[str], link: Link
    ) -> tuple[str, Prior | None, float | None]:
        """Which of `names` the user has set, with its prior or its value."""
        for suffix in (self.suffix, ""):
            keys = {name + suffix: name for name in names}
            keys |= {link.key_of_x(key): name for key, name in keys.items()}
            given = [key for key in keys if key in model.priors | model.fixed]
            if len(given) > 1:
                raise CaronFoxError(f"set only one of {' and '.join(given)}")
            if given:
                key, name = given[0], keys[given[0]]
                if key in model.fixed:
                    return name, None, model.fixed[key]
                self.chosen.append(name)
                prior = model.priors[key]
                return name, link.prior_on_x(prior) if key == name + suffix else prior, None
        return names[0], None, None

    def _log_unit_size(self, unit: Terms) -> Array | float:
        return log_sum(unit.log_mean_by_term()) if self.size == "mass" else 0.0

    @np.errstate(all="ignore")
    def unpack(self, x: Floats, u: float) -> Unpacked:
        """The parameters, the terms, the free parameters and the links' log Jacobian."""
        values = {name: np.full(len(x), value) for name, value in self.fixed.items()}
        free, jacobian = [], np.zeros(len(x))
        for (parameter, prior), column in zip(self.free, x.T, strict=False):
            link = LINKS[parameter.link]
            if parameter.link == "logit":
                jacobian -= np.logaddexp(0, column)
                column = -np.logaddexp(0, -column)
            values[parameter.name] = link.from_log(column)
            free.append(Free(parameter.name + self.suffix, prior, column, link))
        unit = unit_terms_of(self.family, values)
        if self.log_size is not None:
            log_eta = np.full(len(x), self.log_size) - self._log_unit_size(unit)
        else:
            log_eta = x[:, -1] - unit.log_psi(u)
            if self.size_prior:
                log_size = log_eta + self._log_unit_size(unit)
                free.append(Free(self.size + self.suffix, self.size_prior, log_size, _SIZE))
        return Unpacked(values | {"log_eta": log_eta}, unit.scaled(log_eta), free, jacobian)

    @np.errstate(all="ignore")
    def evaluate(self, x: Floats, u: float, barrier: bool) -> tuple[Terms, Floats]:
        """The terms and the log prior density, which is not finite outside the model."""
        _, terms, free, log_prior = self.unpack(x, u)
        log_prior += 0 * terms.log_eta.sum(axis=1)  # NaN survives a product with 0.
        for _, prior, log_value, _ in free:
            log_prior += log_density_of(prior, log_value)
            low, high = log_bounds_of(prior)
            for bound, room in (low, log_value - low), (high, high - log_value):
                if math.isfinite(bound):
                    log_prior += np.log(room) if barrier else np.where(room > 0, 0, np.nan)
        return terms, log_prior

    def guess(self, index: float, rate: float, log_psi: float, u: float) -> Floats:
        """A point with prior mass that resembles a GG with this σ and τ."""
        wanted = guess_of(self.family, index, rate) | self.fixed
        point = []
        for parameter, prior in self.free:
            value = wanted[parameter.name]
            if parameter.link == "logit":
                share = math.exp(_inside(math.log(value), prior, top=0.0))
                point.append(math.log(share / (1 - share)) if share < 1 else math.nan)
            else:
                log_value = math.log(value if parameter.link == "log" else abs(value - 1))
                point.append(_inside(log_value, prior))
        if self.log_size is None:
            point.append(log_psi)
            if self.size_prior:
                log_size = self.unpack(np.array([point]), u).free[-1].log_value[0]
                point[-1] += _inside(log_size, self.size_prior) - log_size
        return np.array(point)

    def point(self, values: Mapping[str, Floats], u: float) -> Floats:
        """The coordinates of a batch of parameters, as `Space.values` names them."""
        log_eta = values[f"log_eta{self.suffix}"]
        x = np.zeros((len(log_eta), len(self.names)))
        for (parameter, _), column in zip(self.free, x.T, strict=False):
            own = values[parameter.name + self.suffix]
            column[:] = LINKS[parameter.link].to_log(own)
            if parameter.link == "logit":
                column -= np.log1p(-own)
        if self.log_size is None:  # The last coordinate moves one for one with log η.
            x[:, -1] = log_eta - self.unpack(x, u).values["log_eta"]
        return x

    def measure(self, values: Mapping[str, float]) -> Family:
        own = {name: values[name + self.suffix] for name in (*self.reported, "log_eta")}
        return self.family(**self.fixed | own, eta=None)


class Space:
    """The coordinates of a model whose components are known, for a graph with this many edges."""

    def __init__(self, model: Model, edges: int) -> None:
        assert model.components is not None
        self.model = model
        self.u = 2 * math.sqrt(edges)
        self.components = [
            Component(model, position, FAMILIES[family])
            for position, family in enumerate(model.components)
        ]
        ends = np.cumsum([0, *(len(component.names) for component in self.components)])
        self.columns = [slice(start, stop) for start, stop in itertools.pairwise(ends)]
        self.dimension = int(ends[-1])
        self._check_fixed()

    def _check_fixed(self) -> None:
        for component in self.components:
            typical = guess_of(component.family, 0.0, 1.0)
            defaults = {p.name: p.default for p in component.family.shape if p.default is not None}
            component.family(**typical | defaults | component.fixed, eta=1.0, log_eta=None)

    @cached_property
    def _runs(self) -> list[tuple[Component, int, slice]]:
        """Each run of components that are set alike: its first, its length and its columns."""

        def settings(position: int) -> object:
            own = self.components[position]
            return own.family, own.fixed, own.free, own.size, own.size_prior, own.log_size

        runs = (list(run) for _, run in itertools.groupby(range(len(self.columns)), settings))
        return [
            (
                self.components[run[0]],
                len(run),
                slice(self.columns[run[0]].start, self.columns[run[-1]].stop),
            )
            for run in runs
        ]

    def _unpacked(self, x: Floats) -> Iterator[Unpacked]:
        for component, columns in zip(self.components, self.columns, strict=True):
            yield component.unpack(x[:, columns], self.u)

    def evaluate(self, x: Floats, *, barrier: bool = False) -> tuple[Terms, Floats]:
        """The terms and the log prior density of each point, which is −∞ outside the model.

        `barrier` adds the log distance to each bound, which keeps a search for the mode inside.
        """
        pieces, log_prior = [], np.zeros(len(x))
        for component, count, columns in self._runs:
            # Alike components are stacked into one batch, as NumPy's time here goes by the call.
            stacked = x[:, columns].reshape(len(x) * count, len(component.names))
            terms, own = component.evaluate(stacked, self.u, barrier)
            pieces.append(terms.summed(count))
            with np.errstate(invalid="ignore"):
                log_prior += own.reshape(len(x), count).sum(axis=1)
        terms = Terms.join(pieces)
        inside = np.isfinite(log_prior) & (terms.sigma.min(axis=1) >= _LEAST_SIGMA)
        return terms, np.where(inside, log_prior, -np.inf)

    def free(self, x: Floats) -> list[Free]:
        """Every free parameter that has a proper prior."""
        return [item for _, _, free, _ in self._unpacked(x) for item in free]

    def values(self, x: Floats) -> dict[str, Floats]:
        """The parameters by name, as a fit reports them."""
        return {
            name + component.suffix: values[name]
            for component, (values, *_) in zip(self.components, self._unpacked(x), strict=True)
            for name in (*component.reported, "log_eta")
        }

    def points(self, values: Mapping[str, Floats]) -> Floats:
        """The inverse of `values`."""
        return np.hstack([component.point(values, self.u) for component in self.components])

    def monitored(self, x: Floats, max_degree: int) -> dict[str, Floats]:
        """What convergence is judged on: the free parameters, unless their labels can swap.

        For a blend it is the log of u₀^m κ(m, u₀) / m!, about the expected number of nodes of
        degree m, at m = 1, 2, 4, …, and of Ψ(u₀), about the expected number of all nodes.
        """
        if len(self.components) == 1:
            (only,) = self.components
            values = self.values(x)
            return {name + only.suffix: values[name + only.suffix] for name in only.names}
        if not self.dimension:
            return {}
        terms, _ = self.evaluate(x)
        return {"log_nodes": terms.log_psi(self.u)} | {
            f"log_degree_{m}": terms.log_kappa(m, self.u)
            + m * math.log(self.u)
            - math.lgamma(m + 1)
            for m in (2**k for k in range(int(max_degree).bit_length()))
        }

    def measure(self, values: Mapping[str, float]) -> AnyMeasure:
        """The measure with the parameters of one row of `values`."""
        parts = [component.measure(values) for component in self.components]
        return Blend(parts) if self.model.name == "blend" else parts[0]
