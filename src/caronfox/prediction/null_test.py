"""`test`: a statistic of the fitted graph, against its values on redrawn graphs."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import seeds, validate
from caronfox._core.progress import progress_bar
from caronfox._core.types import Floats
from caronfox._core.workers import workers
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.graph import Graph
from caronfox.inference.posterior import Posterior, interval
from caronfox.prediction.redraw import Redraws

Statistic = Callable[[Graph], float]

_ALTERNATIVES = ("two-sided", "greater", "less")


@dataclass(frozen=True, eq=False)
class NullTest:
    """The result of `Fit.test`. `plots.null` draws it.

    Attributes:
        observed: The statistic of the fitted graph.
        draws: That of each redrawn graph.
        alternative: "two-sided", or the way in which `observed` was suspected to differ.
        name: The name of the statistic's function.
        seed: Gives the same draws again.
    """

    observed: float
    draws: Floats
    alternative: str
    name: str
    seed: int

    @property
    def p_value(self) -> float:
        """The share of graphs as far out as the fitted one, with itself. Two sides double it."""
        greater, less = (
            (1 + int(np.count_nonzero(as_far))) / (1 + len(self.draws))
            for as_far in (self.draws >= self.observed, self.draws <= self.observed)
        )
        both = min(2 * greater, 2 * less, 1.0)
        return {"two-sided": both, "greater": greater, "less": less}[self.alternative]

    def __repr__(self) -> str:
        null = "{median:,.6g} ({q025:,.6g} to {q975:,.6g})".format(**interval(self.draws))
        return (
            f"<NullTest of {self.name}: {self.observed:,.6g} observed, against {null} in "
            f"{len(self.draws)} redrawn graphs; p = {self.p_value:.2g}, {self.alternative}>"
        )


def _measured(statistic: Statistic, graph: Graph, which: str) -> float:
    value: Any = statistic(graph)
    try:
        number = math.nan if isinstance(value, str) or np.ndim(value) else float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        shown = repr(value) if np.isscalar(value) else type(value).__name__
        raise CaronFoxError(f"the statistic must give one finite number; {which} gave {shown}")
    return number


def null_test(
    posterior: Posterior,
    statistic: Statistic,
    *,
    graphs: int,
    alternative: str,
    seed: int,
    threads: int | None,
    progress: bool,
) -> NullTest:
    """See `Fit.test`."""
    if not callable(statistic):
        raise CaronFoxError(
            "statistic must be a function from a Graph to a number, such as "
            "lambda graph: graph.to_igraph().transitivity_undirected()"
        )
    if alternative not in _ALTERNATIVES:
        raise CaronFoxError(f"alternative must be two-sided, greater or less, not {alternative}")
    graphs = validate.count("graphs", graphs)

    def measure(redraws: Redraws, own_seed: int) -> float:
        return _measured(statistic, redraws.draw(own_seed), f"redraw(seed={own_seed})")

    own_seeds = [seeds.child(seed, "null graph", index) for index in range(graphs)]
    draws: list[float] = []
    with workers(threads) as pool, progress_bar(progress) as report:
        observed = _measured(statistic, posterior.graph, "the fitted graph")
        for value in pool.map(measure, Redraws(posterior, min(pool.count, graphs)), own_seeds):
            draws.append(value)
            report("redrawn graphs", len(draws), graphs)
    if not posterior.converged:
        text = "the fit has not converged, so do not rely on the p-value"
        warnings.warn(text, CaronFoxWarning, stacklevel=3)
    name = getattr(statistic, "__name__", "")
    name = name if name.isidentifier() else "statistic"  # A lambda has no name of its own.
    return NullTest(observed, np.array(draws), alternative, name, seed)
