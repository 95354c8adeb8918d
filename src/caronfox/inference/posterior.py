"""`Posterior`: the data that a fit leaves. Everything that is predicted or shown comes from it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph, skeleton
from caronfox.inference import diagnostics
from caronfox.inference.nearness import Nearness, nearness
from caronfox.inference.overlap import Overlap
from caronfox.inference.roles import Roles
from caronfox.measures.base import terms_of
from caronfox.models.directed import mean_shares
from caronfox.models.model import Model
from caronfox.models.space import Space
from caronfox.models.two_mode import TwoMode
from caronfox.models.two_mode_space import space_of
from caronfox.models.wiring import AnyMeasure, sides_of

SHARES = ("out_share", "in_share", "mutual_share")
"""A directed fit's shares of all the mass. Unlike the roles', they do not depend on any label."""
_CANDIDATES = 1000  # The central measure is picked from about this many draws.
_NEARNESS_DRAWS = 16  # Nearness is averaged over this many, each of which takes milliseconds.
_PROBES = np.array([1e-3, 1e-2, 0.1, 1, 10])  # Times u₀: Ψ there spans the hubs to the leaves.


@dataclass(frozen=True)
class NodeWeights:
    """Every node's posterior `mean` and `sd`, and the (chain, draw, node) `draws` of `tracked`."""

    mean: Floats
    sd: Floats
    tracked: Ints
    draws: Floats


def interval(values: Floats | Ints) -> dict[str, float]:
    """The median and the central 95% interval."""
    median, low, high = np.quantile(values, [0.5, 0.025, 0.975]).tolist()
    return {"median": median, "q025": low, "q975": high}


def _statistics(draws: Floats, ranked_as: Floats) -> dict[str, float]:
    with np.errstate(all="ignore"):
        unit = np.abs(draws).max() or 1.0  # In this unit, squares cannot overflow.
        found = interval(draws)
        found |= {"mean": unit * (draws / unit).mean(), "sd": unit * (draws / unit).std()}
    # A NaN here is the difference of two draws that overflowed.
    found = {name: math.inf if math.isnan(value) else float(value) for name, value in found.items()}
    return found | {
        "rhat": diagnostics.rhat(ranked_as),
        "ess_bulk": diagnostics.ess_bulk(ranked_as),
        "ess_tail": diagnostics.ess_tail(ranked_as),
    }


def _from_middle(values: Floats, least_sd: float) -> Floats:
    """Each column's distances from its median, in sds."""
    return np.asarray((values - np.median(values, axis=0)) / (values.std(axis=0) + least_sd))


@dataclass(frozen=True, eq=False)
class Posterior:
    """The draws of a model given a graph. `Fit` describes the fields that users see."""

    graph: Graph
    model: Model
    draws: dict[str, Floats]
    weights: NodeWeights
    converged: bool
    warnings: list[str]
    settings: dict[str, Any]
    communities: Ints | None = None
    """Each node's community, if the fit has structure. The rest of that follows from the graph."""
    roles: Roles | None = None
    """For a directed graph. All else is then fitted to its `skeleton`."""
    choice: dict[str, Any] | None = None
    """How each candidate fared, if the evidence chose the model."""
    overlap: Overlap | None = None
    """The overlapping communities, if the fit has them. All else is fitted without them."""

    @cached_property
    def undirected(self) -> "Posterior":
        """The fit with any directions set aside."""
        return replace(self, graph=skeleton(self.graph), roles=None) if self.roles else self

    @property
    def n_draws(self) -> int:
        """The number of draws, over all chains."""
        return self.draws["w_star"].size

    @property
    def sample(self) -> float:
        """The p with which the graph was sampled. The draws of η are for the whole."""
        return float(self.settings["sample"])

    @property
    def two_mode(self) -> bool:
        """Whether the model has a measure for each side of the graph."""
        return self.model.name == TwoMode.name

    @cached_property
    def space(self) -> Space:
        """The model's components and coordinates."""
        return space_of(self.model, self.undirected.graph.n_edges)

    @property
    def parameter_names(self) -> list[str]:
        """Those of `draws` that are parameters of the measure."""
        return [
            name + component.suffix
            for component in self.space.components
            for name in (*component.reported, "eta", "log_eta")
        ]

    @cached_property
    def table(self) -> dict[str, dict[str, float]]:
        """The statistics of each of `draws`. η may overflow, so its diagnostics are its log's."""
        traces = self.overlap.traces if self.overlap else {}
        return {
            name: _statistics(draws, self.draws.get(f"log_{name}", draws))
            for name, draws in (self.draws | self.share_draws | traces).items()
        }

    @cached_property
    def share_draws(self) -> dict[str, Floats]:
        """The (1, draws) of each of `SHARES`, if the fit has roles, from their own chain."""
        if not self.roles:
            return {}
        draws, plain = range(len(self.roles.shares)), self.undirected
        measures = (sides_of(plain.measure_at(draw % self.n_draws))[0] for draw in draws)
        shares = np.array(list(map(mean_shares, map(self.roles.on, measures, draws))))
        return dict(zip(SHARES, shares.T[:, None], strict=True))

    @cached_property
    def nearness(self) -> Nearness | None:
        """How near draws are to the graph, without directions. None if they are beyond a float."""
        draws = np.linspace(0, self.n_draws - 1, _NEARNESS_DRAWS).astype(int)
        measures = [self.measure_at(int(draw)).scaled(self.sample) for draw in draws]
        try:
            return nearness(skeleton(self.graph), measures)
        except CaronFoxError:
            return None

    def measure_at(self, draw: int) -> AnyMeasure:
        """The measure at one of the `n_draws` draws, which are numbered chain by chain."""
        found = self.space.measure({name: values.flat[draw] for name, values in self.draws.items()})
        return self.roles.on(sides_of(found)[0], draw) if self.roles else found

    def pick_measure(self, seed: int | None) -> AnyMeasure:
        """The measure at the draw that a seed picks, or else the central one."""
        return self.central_measure() if seed is None else self.measure_at(self.pick_draw(seed))

    def pick_draw(self, seed: int) -> int:
        """Which of the `n_draws` draws a seed picks."""
        return int(seeds.generator(seed, "posterior draw").integers(self.n_draws))

    def central_measure(self) -> AnyMeasure:
        """The measure whose curve of log Ψ is nearest to the median, in height and in slope."""
        draws = range(0, self.n_draws, max(1, self.n_draws // _CANDIDATES))
        times = self.space.u / self.sample * _PROBES
        measures = (sides_of(self.undirected.measure_at(draw)) for draw in draws)
        curves = np.array([[terms_of(side).log_psi(times) for side in own] for own in measures])
        heights = _from_middle(curves, least_sd=1e-300)
        # The slopes of a fixed shape differ by rounding.
        slopes = _from_middle(np.diff(curves), least_sd=1e-12)
        distances = (np.dstack([heights, slopes]) ** 2).sum(axis=(1, 2))
        return self.measure_at(draws[distances.argmin()])
