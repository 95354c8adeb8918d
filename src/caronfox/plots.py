"""The report's plots. Each draws on `ax`, or on a new pyplot figure, and returns the axes.

Where a plot needs random graphs or draws, `seed` fixes them, and is by default the fit's own.
Other keywords are those of Matplotlib's `plot`, such as `color`, `label` and `linestyle`. They
style what shows the model, so that several models can share an axis.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from caronfox._core import seeds, validate
from caronfox._core.types import Ints
from caronfox.checks.check import Check
from caronfox.checks.links import LinkCheck
from caronfox.errors import CaronFoxError
from caronfox.fits.fit import Fit, posterior_of
from caronfox.inference.posterior import Posterior
from caronfox.models.two_mode_space import SUFFIXES
from caronfox.prediction.null_test import NullTest
from caronfox.prediction.predictive import Prediction, side_by_side, view_names
from caronfox.report import drawing, evidence, overlapping

__all__ = ["calibration", "degrees", "growth", "null", "survival", "top_nodes", "trace"]


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure(layout="constrained").add_subplot()
    if not isinstance(ax, Axes):
        raise CaronFoxError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}")
    return ax


def _checked(style: dict[str, Any]) -> dict[str, Any]:
    """The keywords under their full names, tried on a line before any graph is drawn."""
    try:
        style = normalize_kwargs(style, Line2D)
        Line2D([], []).set(**style)
    except (AttributeError, TypeError, ValueError) as error:
        raise CaronFoxError(f"Matplotlib cannot style a line so: {error}") from error
    return style


def _posterior(result: Fit | Check) -> Posterior:
    if not isinstance(result, Fit | Check):
        raise CaronFoxError(f"plots take the result of fit or check, not {type(result).__name__}")
    return posterior_of(result if isinstance(result, Fit) else result.fit)


def _seed(posterior: Posterior, seed: seeds.Seed) -> int:
    return seeds.resolve(posterior.settings["seed"] if seed is None else seed)


def _compared(
    result: Fit | Check, graphs: int | None, seed: seeds.Seed, side: int | str | None
) -> tuple[Ints, Prediction, str]:
    posterior = _posterior(result)
    sides: list[int | str] = ["out", "in"] if posterior.roles else []
    sides += [0, 1] if posterior.two_mode else []
    if side is not None and side not in sides:
        raise CaronFoxError('side must be 0 or 1 for a two-mode fit, or "out" or "in" if directed')
    if isinstance(result, Check):
        if graphs is not None or seed is not None:
            raise CaronFoxError("a Check holds its own graphs; pass graphs and seed to check")
        graph, prediction, name = result.test, result.prediction, "held-out graph"
    else:
        prediction = evidence.draws(posterior, graphs, _seed(posterior, seed))
        graph, name = posterior.graph, "observed"
    if side is None:
        return graph.degrees, prediction, name
    view = sides.index(side)
    return *side_by_side(graph, prediction)[view], f"{name}, {view_names(prediction)[view]}"


def degrees(
    result: Fit | Check,
    ax: Axes | None = None,
    *,
    graphs: int | None = None,
    seed: seeds.Seed = None,
    side: int | str | None = None,
    **style: Any,
) -> Axes:
    """Observed against predicted degrees, in logarithmic bins, with a 95% predictive band.

    A `Check` shows its held-out graph. A `Fit` shows the fitted graph beside `graphs` predictive
    ones: by default 200, and fewer for a large graph. With two modes, `side` picks one of them.
    With directions it may be "out" or "in", and the nodes with no such arc are left out.
    """
    style, compared = _checked(style), _compared(result, graphs, seed, side)
    return drawing.degrees(_axes(ax), *compared, **style)


def survival(
    result: Fit | Check,
    ax: Axes | None = None,
    *,
    graphs: int | None = None,
    seed: seeds.Seed = None,
    side: int | str | None = None,
    **style: Any,
) -> Axes:
    """As `degrees`, for the share of nodes with each degree or more. It shows the hubs better."""
    style, compared = _checked(style), _compared(result, graphs, seed, side)
    return drawing.survival(_axes(ax), *compared, **style)


def growth(
    result: Fit | Check,
    ax: Axes | None = None,
    *,
    scale: float = 10,
    seed: seeds.Seed = None,
    **style: Any,
) -> Axes:
    """Mean degree against nodes: of the graph's p-samples, and of the model up to `scale`."""
    posterior = _posterior(result)
    scale, style = validate.positive("scale", scale), _checked(style)
    seen, expected = evidence.growth(posterior, scale, _seed(posterior, seed))
    return drawing.growth(_axes(ax), seen, expected, **style)


def trace(
    result: Fit | Check, ax: Axes | None = None, *, name: str = "log_eta", **style: Any
) -> Axes:
    """Each chain's draws of `fit.draws[name]`.

    For a blend, the default is `log_nodes`. With two modes, it is that of side 0.
    """
    posterior, style = _posterior(result), _checked(style)
    if name == "log_eta":
        suffix = SUFFIXES[0] if posterior.two_mode else ""
        defaults = (own + suffix for own in ("log_eta", "log_nodes", "log_eta_1"))
        name = next(own for own in defaults if own in posterior.draws)
    if name not in posterior.draws:
        raise CaronFoxError(f"this fit has no draws of {name}; it has {', '.join(posterior.draws)}")
    if not np.abs(posterior.draws[name]).max() < 1e300:
        raise CaronFoxError(f"{name} is too large for a floating-point number; plot log_{name}")
    return drawing.trace(_axes(ax), posterior.draws[name], name, **style)


def top_nodes(
    result: Fit | Check, ax: Axes | None = None, *, count: int = 15, **style: Any
) -> Axes:
    """The `count` nodes of highest weight, by label, with 95% intervals."""
    style = _checked(style)
    nodes = evidence.top_nodes(_posterior(result), validate.count("count", count))
    return drawing.top_nodes(_axes(ax), nodes, **style)


def null(result: NullTest, ax: Axes | None = None, **style: Any) -> Axes:
    """The result of `Fit.test`: a histogram of the redrawn graphs, and the observed value."""
    if not isinstance(result, NullTest):
        raise CaronFoxError(f"this plot takes the result of fit.test, not {type(result).__name__}")
    if result.keys:
        raise CaronFoxError(f"this test has several numbers; plot one, as test[{result.keys[0]!r}]")
    style = _checked(style)
    return drawing.null(_axes(ax), result, **style)


def calibration(result: LinkCheck, ax: Axes | None = None, **style: Any) -> Axes:
    """The result of `check_links`: how often hidden pairs are edges, against their chances."""
    if not isinstance(result, LinkCheck):
        raise CaronFoxError(
            f"this plot takes the result of check_links, not {type(result).__name__}"
        )
    style = _checked(style)
    return overlapping.calibration(_axes(ax), result, **style)
