"""A fit as ArviZ takes it, with the degrees of predictive graphs."""

import math
from typing import Any

import numpy as np
import xarray as xr

from caronfox._core import seeds, validate
from caronfox._core.types import Floats, Ints
from caronfox._core.workers import workers
from caronfox.fits.saved import BY_NODE, as_datatree
from caronfox.graph import optional_library
from caronfox.inference.posterior import Posterior
from caronfox.prediction.predictive import Prediction, predict, side_by_side
from caronfox.prediction.prior import predict_from_prior, prior_values

_DEFAULT_GRAPHS = 200  # What True asks for.
_QUANTILES = (np.arange(1000) + 0.5) / 1000  # Graphs differ in size, and ArviZ needs one shape.

Views = dict[str, tuple[Ints, Prediction]]
"""By the pattern of its variables' names: the graph's degrees, and their prediction."""


def _views(posterior: Posterior, prediction: Prediction) -> Views:
    """All the nodes, and then each direction or each side."""
    patterns = ["out_{}", "in_{}"] if posterior.roles else []
    patterns += ["{}_side0", "{}_side1"] if posterior.two_mode else []
    parts = zip(patterns, side_by_side(posterior.graph, prediction), strict=False)
    return {"{}": (posterior.graph.degrees, prediction)} | dict(parts)


def _summaries(degrees: Ints, counts: Ints, bins: Ints) -> tuple[Ints, Ints]:
    """For a graph with `counts[k]` nodes of `degrees[k]`: its nodes by bin, and its quantiles."""
    binned = np.bincount(np.searchsorted(bins, degrees, "right") - 1, counts, len(bins))
    if not counts.any():
        return binned.astype(np.int64), np.zeros(len(_QUANTILES), np.int64)
    ranks = np.searchsorted(counts.cumsum(), _QUANTILES * counts.sum())
    return binned.astype(np.int64), degrees[ranks]


def _degree_group(views: Views, bins: Ints, *, observed: bool) -> xr.Dataset:
    variables: dict[str, Any] = {}
    for pattern, (seen, drawn) in views.items():
        if observed:
            degrees, counts = np.unique(seen, return_counts=True)
            binned, quantiles = _summaries(degrees, counts, bins)
        else:
            rows = [_summaries(drawn.degrees, counts, bins) for counts in drawn.degree_counts]
            binned, quantiles = (np.array([column]) for column in zip(*rows, strict=True))
        sample = () if observed else ("chain", "draw")
        variables[pattern.format("degree_counts")] = (*sample, "degree_bin"), binned
        variables[pattern.format("degree")] = (*sample, "quantile_level"), quantiles
    return _numbered(xr.Dataset(variables, {"degree_bin": bins, "quantile_level": _QUANTILES}))


def _numbered(group: xr.Dataset) -> xr.Dataset:
    """With the coordinates of the chains and the draws, which ArviZ needs."""
    names = [name for name in ("chain", "draw") if name in group.sizes]
    return group.assign_coords({name: np.arange(group.sizes[name]) for name in names})


def _prior_group(values: dict[str, Floats], sample: float) -> xr.Dataset:
    """The prior's draws, with η for the whole graph, as in the posterior."""
    variables = {
        name: (("chain", "draw"), (own - math.log(sample) * name.startswith("log_eta"))[None])
        for name, own in values.items()
    }
    return _numbered(xr.Dataset(variables))


def _graph_count(name: str, wanted: int) -> int:
    return _DEFAULT_GRAPHS if wanted is True else validate.count(name, wanted, least=0)


def to_arviz(
    posterior: Posterior,
    from_posterior: int,
    from_prior: int,
    seed: seeds.Seed,
    threads: int | None,
) -> Any:
    """See `Fit.to_arviz`."""
    arviz = optional_library("arviz")
    from_posterior = _graph_count("posterior_predictive", from_posterior)
    from_prior = _graph_count("prior_predictive", from_prior)
    seed = seeds.resolve(posterior.settings["seed"] if seed is None else seed)
    groups = {name: node.to_dataset() for name, node in as_datatree(posterior).children.items()}
    # An η past the largest float would spoil ArviZ's summaries, and its log is there too.
    lost = [name for name, draws in groups["posterior"].items() if np.isinf(draws).any()]
    groups["posterior"] = groups["posterior"].drop_vars(lost)
    groups["node_data"] = xr.merge([groups.pop(name) for name in BY_NODE if name in groups])
    predicted: dict[str, Prediction] = {}
    with workers(threads) as pool:
        if from_posterior:
            predicted["posterior_predictive"] = predict(
                posterior, scale=posterior.sample, graphs=from_posterior, seed=seed, pool=pool
            )
        if from_prior:
            values = prior_values(posterior, from_prior, seed)
            groups["prior"] = _prior_group(values, posterior.sample)
            predicted["prior_predictive"] = predict_from_prior(posterior, values, seed, pool)
    if predicted:
        # Bins start at 0, 1, 2, 4 and so on, and the last holds all that is beyond the graph's.
        doublings = int(posterior.graph.degrees.max()).bit_length() + 1
        bins = np.append(0, 2 ** np.arange(doublings))
        for name, prediction in predicted.items():
            views = _views(posterior, prediction)
            groups[name] = _degree_group(views, bins, observed=False)
        # ArviZ looks for a prediction of every observed variable, but of no coordinate.
        graph = groups["observed_data"].variables
        groups["observed_data"] = _degree_group(views, bins, observed=True).assign_coords(graph)
    if arviz.__version__.startswith("0."):
        return arviz.InferenceData(**groups)
    return xr.DataTree.from_dict(groups)
