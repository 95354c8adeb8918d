"""`Fit`: a posterior, and what can be done with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats, Ints, StrPath
from caronfox._core.words import nodes_and_edges
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph
from caronfox.inference import diagnostics
from caronfox.measures.base import Measure, terms_of
from caronfox.models.expectations import resize
from caronfox.models.model import Model
from caronfox.models.space import Space
from caronfox.sampling.generate import generate

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from caronfox.prediction.forecast import Forecast


@dataclass(frozen=True)
class NodeWeights:
    """Every node's posterior `mean` and `sd`, and the (chain, draw, node) `draws` of `tracked`."""

    mean: Floats
    sd: Floats
    tracked: Ints
    draws: Floats


def _statistics(draws: Floats, ranked_as: Floats) -> dict[str, float]:
    with np.errstate(all="ignore"):
        median, low, high = np.quantile(draws, [0.5, 0.025, 0.975])
        scale = np.abs(draws).max() or 1.0
        mean, sd = scale * (draws / scale).mean(), scale * (draws / scale).std()
    found = {"median": median, "q025": low, "q975": high, "mean": mean, "sd": sd}
    return {
        name: math.inf if math.isnan(value) else float(value) for name, value in found.items()
    } | {
        "rhat": diagnostics.rhat(ranked_as),
        "ess_bulk": diagnostics.ess_bulk(ranked_as),
        "ess_tail": diagnostics.ess_tail(ranked_as),
    }


class Fit:
    """The posterior of a model given a graph. Get one from `fit` or `load_fit`.

    Attributes:
        graph: The graph that was fitted.
        model: The `Model`, with a blend's components as chosen.
        draws: By name, the (chains, draws) of the parameters, of the unseen mass `w_star`, and
            of whatever else convergence is judged on.
        converged: Whether all that is monitored has R-hat ≤ 1.01 and bulk ESS ≥ 400.
        warnings: What was said about the fit when it was made.
        settings: How it was made: `seed`, `method`, `chains`, `draws`, `sample` and more.
    """

    def __init__(
        self,
        graph: Graph,
        model: Model,
        draws: dict[str, Floats],
        weights: NodeWeights,
        converged: bool,
        warnings: Sequence[str],
        settings: dict[str, Any],
    ) -> None:
        self.graph, self.model, self.draws, self._weights = graph, model, draws, weights
        self.converged, self.warnings, self.settings = converged, list(warnings), settings
        self._space = Space(model, graph.n_edges)

    @property
    def _parameter_names(self) -> list[str]:
        return [
            name + component.suffix
            for component in self._space.components
            for name in (*component.reported, "eta", "log_eta")
        ]

    @cached_property
    def _table(self) -> dict[str, dict[str, float]]:
        # η may overflow, so its diagnostics are those of its log.
        return {
            name: _statistics(draws, self.draws.get(f"log_{name}", draws))
            for name, draws in self.draws.items()
        }

    def summary(self) -> "pd.DataFrame":
        """For each of `draws`: median, q025, q975, mean, sd, rhat, ess_bulk and ess_tail."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._table, orient="index")

    def sociability(self) -> "pd.DataFrame":
        """For each node: its label, its degree, and its weight's posterior mean and sd."""
        import pandas as pd

        side = {} if self.graph.sides is None else {"side": self.graph.sides}
        known = {"label": self.graph.labels, **side, "degree": self.graph.degrees}
        return pd.DataFrame(known | {"mean": self._weights.mean, "sd": self._weights.sd})

    def weight_draws(self) -> "pd.DataFrame":
        """Every draw of the tracked nodes' weights: a row to a draw, a column to a label."""
        import pandas as pd

        chains, draws, _ = self._weights.draws.shape
        index = pd.MultiIndex.from_product([range(chains), range(draws)], names=["chain", "draw"])
        labels = self.graph.labels[self._weights.tracked]
        return pd.DataFrame(self._weights.draws.reshape(chains * draws, -1), index, labels)

    def _measure_at(self, draw: int) -> Measure:
        return self._space.measure({name: d.flat[draw] for name, d in self.draws.items()})

    def measure(self) -> Measure:
        """A point estimate: the draw nearest to the middle of the posterior.

        Parameters trade off along a curved ridge, so their separate medians can lie off it.
        """
        size = self.draws["w_star"].size
        draws = np.arange(0, size, max(1, size // 1000))
        times = self._space.u / self.settings["sample"] * np.array([1e-3, 1e-2, 0.1, 1, 10])
        curves = np.array([terms_of(self._measure_at(int(i))).log_psi(times) for i in draws])
        apart = (curves - np.median(curves, axis=0)) / (curves.std(axis=0) + 1e-300)
        slopes = np.diff(curves)
        bent = (slopes - np.median(slopes, axis=0)) / (slopes.std(axis=0) + 1e-12)
        return self._measure_at(int(draws[(np.hstack([apart, bent]) ** 2).sum(axis=1).argmin()]))

    def draw_measure(self, *, seed: int | None = None) -> Measure:
        """The measure at one posterior draw, picked at random."""
        rng = seeds.generator(seeds.resolve(seed), "posterior draw")
        return self._measure_at(int(rng.integers(self.draws["w_star"].size)))

    def generate(
        self,
        *,
        scale: float | None = None,
        nodes: float | None = None,
        edges: float | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> Graph:
        """A graph like the fitted one, from the measure that `draw_measure` picks for `seed`.

        Args:
            scale: Multiply η by this. Edges grow as its square.
            nodes: In place of `scale`, the expected number of nodes.
            edges: In place of `scale`, the expected number of edges.
            seed: Fixes the graph.
            **options: Those of `caronfox.generate`.
        """
        if sum(size is not None for size in (scale, nodes, edges)) > 1:
            raise CaronFoxError("give only one of scale, nodes and edges")
        seed, loops = seeds.resolve(seed), options.pop("loops", False)
        measure = self.draw_measure(seed=seed)
        if scale is not None:
            measure = measure.scaled(scale)
        elif nodes is not None or edges is not None:
            measure = resize(measure, nodes=nodes, edges=edges, loops=loops)
        return generate(measure, seed=seed, loops=loops, **options)

    def forecast(
        self,
        *,
        scale: float | None = None,
        sampled: float | None = None,
        nodes: float | None = None,
        edges: float | None = None,
        fresh: bool = False,
    ) -> "Forecast":
        """The nodes, edges, mean degree and degree distribution at another size, however large.

        The forecast graph contains the fitted one, unless it is smaller or `fresh` is set. The
        95% intervals cover the parameters and the chance in one graph, but not a wrong model.

        Args:
            scale: Multiply η by this. Edges grow as its square.
            sampled: The fitted graph is a p-sample with this p; forecast the whole.
            nodes: Forecast the graph when it has this many nodes.
            edges: Forecast the graph when it has this many edges.
            fresh: Forecast a new graph, such as `generate` draws.
        """
        from caronfox.prediction.forecast import forecast, wanted_size

        return forecast(self, *wanted_size(scale, sampled, nodes, edges), fresh)

    def edge_probability(self, u: Any, v: Any) -> Any:
        """The posterior mean of 1 − exp(−2 w_u w_v), for two labels or for arrays that broadcast.

        It is the chance of an edge if the links were drawn again among the same nodes. The weights
        are taken as independent gammas with their posterior means and sds. For u = v it is the
        chance of a loop, or 0 if loops are not part of the data.
        """
        from caronfox.prediction.links import edge_probability

        return edge_probability(self, u, v)

    def save(self, path: StrPath) -> None:
        """Write one netCDF file, which `load_fit` and ArviZ open."""
        from caronfox.fits.saved import save_fit

        save_fit(self, path)

    def to_datatree(self) -> "xr.DataTree":
        """The contents of the saved file, for ArviZ."""
        from caronfox.fits.saved import as_datatree

        return as_datatree(self)

    def _repr_html_(self) -> str:
        from caronfox.report.html import render

        return render("notebook.html", self)

    def __repr__(self) -> str:
        state = "converged" if self.converged else "not converged"
        size = nodes_and_edges(self.graph.n_nodes, self.graph.n_edges)
        return f"<Fit of {self.model.name} to {size}, {state}>"
