"""`test`: a statistic of the fitted graph, against its values on redrawn graphs."""

import math
import warnings
from collections.abc import Callable, Iterator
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

Statistic = Callable[[Graph], Any]

_ALTERNATIVES = ("two-sided", "greater", "less")


@dataclass(frozen=True, eq=False)
class NullTest:
    """The result of `Fit.test`. `plots.null` draws it.

    For a statistic of several numbers, `observed` and `p_value` are arrays, `draws` has a column
    for each, and `test[key]` is the test of one of them.

    Attributes:
        observed: The statistic of the fitted graph.
        draws: That of each redrawn graph.
        alternative: "two-sided", or the way in which `observed` was suspected to differ.
        name: The name of the statistic's function.
        seed: Gives the same draws again.
        keys: For several numbers: their keys in the statistic's dict, or else 0, 1, 2 and so on.
    """

    observed: Any
    draws: Floats
    alternative: str
    name: str
    seed: int
    keys: tuple[Any, ...] = ()

    @property
    def p_value(self) -> Any:
        """The share of graphs as far out as the fitted one, with itself. Two sides double it."""
        greater, less = (
            (1 + np.count_nonzero(as_far, axis=0)) / (1 + len(self.draws))
            for as_far in (self.draws >= self.observed, self.draws <= self.observed)
        )
        both = np.minimum(2 * np.minimum(greater, less), 1.0)
        found = {"two-sided": both, "greater": greater, "less": less}[self.alternative]
        return found if self.keys else float(found)

    def __getitem__(self, key: Any) -> "NullTest":
        if key not in self.keys:
            raise CaronFoxError(f"the statistic has no number {key!r}; its keys are {self.keys}")
        at, name = self.keys.index(key), key if isinstance(key, str) else f"{self.name}[{key}]"
        observed, draws = float(self.observed[at]), self.draws[:, at]
        return NullTest(observed, draws, self.alternative, name, self.seed)

    def __iter__(self) -> Iterator["NullTest"]:
        return (self[key] for key in self.keys) if self.keys else iter([self])

    def __repr__(self) -> str:
        if self.keys:
            return "\n".join(map(repr, self))
        null = "{median:,.6g} ({q025:,.6g} to {q975:,.6g})".format(**interval(self.draws))
        return (
            f"<NullTest of {self.name}: {self.observed:,.6g} observed, against {null} in "
            f"{len(self.draws)} redrawn graphs; p = {self.p_value:.2g}, {self.alternative}>"
        )


def _number(value: Any, which: str) -> float:
    try:
        number = math.nan if isinstance(value, str) or np.ndim(value) else float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        shown = repr(value) if np.isscalar(value) else type(value).__name__
        raise CaronFoxError(f"the statistic must give finite numbers; {which} gave {shown}")
    return number


def _measured(statistic: Statistic, graph: Graph, which: str) -> float | dict[Any, float]:
    """The statistic's one number, or its several by key."""
    value = statistic(graph)
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        value = dict(enumerate(value))
    if hasattr(value, "items") and len(value):  # A dict, or a pandas Series.
        return {key: _number(own, which) for key, own in value.items()}
    return _number(value, which)


def _keys(found: float | dict[Any, float]) -> tuple[Any, ...]:
    return tuple(found) if isinstance(found, dict) else ()


def _in_order(found: Any, keys: tuple[Any, ...], which: str) -> Any:
    """What `_measured` gave, as a number or an array. It must have the fitted graph's keys."""
    if set(_keys(found)) != set(keys):
        raise CaronFoxError(
            f"the statistic must give the same numbers for every graph; {which} gave "
            f"{len(_keys(found)) or 1}, which are not the fitted graph's {len(keys) or 1}"
        )
    return np.array([found[key] for key in keys]) if keys else found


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
            "statistic must be a function from a Graph to one or more numbers, such as "
            "lambda graph: graph.to_igraph().transitivity_undirected()"
        )
    if alternative not in _ALTERNATIVES:
        raise CaronFoxError(f"alternative must be two-sided, greater or less, not {alternative}")
    graphs = validate.count("graphs", graphs)

    def measure(redraws: Redraws, own_seed: int) -> Any:
        which = f"redraw(seed={own_seed})"
        return _in_order(_measured(statistic, redraws.draw(own_seed), which), keys, which)

    own_seeds = [seeds.child(seed, "null graph", index) for index in range(graphs)]
    draws: list[Any] = []
    with workers(threads) as pool, progress_bar(progress) as report:
        observed = _measured(statistic, posterior.graph, "the fitted graph")
        keys = _keys(observed)
        for value in pool.map(measure, Redraws(posterior, min(pool.count, graphs)), own_seeds):
            draws.append(value)
            report("redrawn graphs", len(draws), graphs)
    if not posterior.converged:
        text = "the fit has not converged, so do not rely on the p-value"
        warnings.warn(text, CaronFoxWarning, stacklevel=3)
    name = getattr(statistic, "__name__", "")
    name = name if name.isidentifier() else "statistic"  # A lambda has no name of its own.
    observed = _in_order(observed, keys, "the fitted graph")
    return NullTest(observed, np.array(draws), alternative, name, seed, keys)
