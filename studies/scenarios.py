"""Models with proper priors that give graphs of a few hundred nodes, and draws from them.

The draws use NumPy alone, so that they also check the library's prior densities.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

import caronfox as cf
from caronfox._core.workers import workers
from caronfox.measures import FAMILIES
from caronfox.measures.base import Family, Measure
from caronfox.models.two_mode_space import TwoModeModel
from caronfox.priors import Gamma, LogNormal, LogUniform, Uniform
from caronfox.sampling.exact.blocks import draw_table

SEEDS = 2**53
"""Seeds are drawn from below this."""


class Scenario(NamedTuple):
    """A model, and whether loops are data."""

    title: str
    model: cf.Model
    loops: bool = False


_MGG_BY_ETA = {"beta": LogNormal(-1, 0.7), "c": LogUniform(0.2, 0.4), "eta": Gamma(40, 0.4)}
_MGG_BY_MASS = {"beta": LogNormal(-1, 1), "c": LogNormal(-1.5, 1), "mass": Gamma(40, 2)}
_GG_BY_ETA = {"1-sigma": Uniform(0.3, 1.1), "tau": Gamma(16, 4), "eta": LogNormal(4.1, 0.2)}
_GG_BY_MASS = {"1-sigma": LogNormal(-0.3, 0.6), "tau": LogNormal(1.6, 0.6), "mass": Gamma(50, 2)}
_BLEND = {"1-sigma": LogNormal(0, 0.8), "tau": LogNormal(2, 1), "mass": LogNormal(2.4, 0.25)}
_PGG = _GG_BY_MASS | {"tau": LogNormal(2.5, 0.6), "tail-1": LogNormal(0.3, 0.3)}
_RANGE = {"s_min": Uniform(0, 1), "s_max": Uniform(0, 1)}
_TWO_MODES = TwoModeModel(
    cf.Model("mgg", priors=_MGG_BY_MASS | {"mass": Gamma(30, 2)}),
    cf.Model("gg", priors=_GG_BY_MASS | {"mass": Gamma(30, 2)}),
)

SCENARIOS = {
    "mgg": Scenario("mGG", cf.Model("mgg", priors=_MGG_BY_MASS)),
    "mgg-loops": Scenario("mGG, loops", cf.Model("mgg", priors=_MGG_BY_ETA), loops=True),
    "gg": Scenario("GG", cf.Model("gg", priors=_GG_BY_MASS)),
    "gg-loops": Scenario("GG, loops", cf.Model("gg", priors=_GG_BY_ETA), loops=True),
    "blend": Scenario("Two GGs", cf.Model("blend", components=2, priors=_BLEND)),
    "range": Scenario("mGG, s range", cf.Model("mgg", priors=_MGG_BY_MASS | _RANGE)),
    "pgg": Scenario("pGG", cf.Model("pgg", priors=_PGG)),
    "two-mode": Scenario("Two modes: mGG and GG", _TWO_MODES),
}


def draw_prior(rng: np.random.Generator, prior: Any) -> float:
    """One draw of the number that the prior is on."""
    match prior:
        case Gamma(shape, rate):
            return rng.gamma(shape) / rate
        case LogNormal(mean, sd):
            return rng.lognormal(mean, sd)
        case LogUniform(low, high):
            return low * (high / low) ** rng.random()
        case Uniform(low, high):
            return rng.uniform(low, high)
    raise TypeError(prior)


def _draw_component(rng: np.random.Generator, family: type[Family], model: cf.Model) -> Family:
    while True:
        values = {name: draw_prior(rng, prior) for name, prior in model.priors.items()}
        if "1-sigma" in values:
            values["sigma"] = 1 - values.pop("1-sigma")
        if "tail-1" in values:
            values["tail"] = 1 + values.pop("tail-1")
        values |= model.fixed
        if values.get("s_min", 0) < values.get("s_max", 1):
            break
    if "mass" not in values:
        return family(**values)
    log_mass = math.log(values.pop("mass"))
    return family(**values, log_eta=log_mass - family(**values, eta=1).log_tilted_moment(1, 0))


def draw_measure(rng: np.random.Generator, model: cf.Model) -> Measure:
    """A measure from the priors. The components of a blend share them."""
    parts = [_draw_component(rng, FAMILIES[name], model) for name in model.components]
    return cf.Blend(parts) if model.name == "blend" else parts[0]


def draw_tied(rng: np.random.Generator, model: TwoModeModel) -> tuple[cf.TwoMode, int]:
    """Two measures, and a seed for their graph, from a prior with the factor exp(−(W − V)²).

    W and V are the total masses that `generate` draws from that seed.
    """
    while True:
        pair = cf.TwoMode(*(draw_measure(rng, side) for side in model.sides))
        seed = int(rng.integers(SEEDS))
        with workers(1) as pool:
            table = draw_table(pair, seed, loops=False, admit=lambda _: None, pool=pool, keep=True)
        first, second = (sum(table.atoms[b].mass for b in side.blocks) for side in table.plan.sides)
        if (first - second) ** 2 < rng.exponential():  # With the chance exp(−(W − V)²).
            return pair, seed


def measure_of(model: cf.Model, values: Mapping[str, float]) -> Measure:
    """The measure with these parameters, which are named as in a fit."""
    parts = []
    for position, name in enumerate(model.components):
        suffix = f"_{position + 1}" if model.name == "blend" else ""
        names = [*(parameter.name for parameter in FAMILIES[name].shape), "log_eta"]
        given = {key: values[key + suffix] for key in names if key + suffix in values}
        parts.append(FAMILIES[name](**given))
    return cf.Blend(parts) if model.name == "blend" else parts[0]
