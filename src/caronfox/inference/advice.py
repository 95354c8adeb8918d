"""What a user has to be told about a fit, in plain words."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from caronfox._core.types import Floats, Ints
from caronfox._core.words import plural
from caronfox.graph import Graph, by_side
from caronfox.inference import diagnostics
from caronfox.inference.misfit import FEW_EDGES, FEW_NODES, is_starlike
from caronfox.models.prior_words import stated, value_at
from caronfox.models.space import Free, Space
from caronfox.models.two_mode_space import side_models
from caronfox.priors import LogUniform, log_bounds_of

_NEARLY_COMPLETE = 0.9  # A share of all pairs.
_PLATEAU = 6.0  # A 95% interval this long, in logs, spans a factor of 400.
# Draws press on a bound that is nearer to their 95% interval than this share of its length. For a
# normal likelihood, that is a bound within two sds of its peak.
_PRESSING = 0.1


def varies_too_little(degrees: Ints, density: float) -> bool:
    """Whether the variance is half that of equal weights, which give the least, or less."""
    return bool(degrees.var() <= (degrees.mean() - 1) * (1 - density) / 2)


def about_graph(graph: Graph) -> Iterator[str]:
    """Ways in which the graph itself is unsuited to these models."""
    two_mode = graph.sides is not None
    sides = by_side(graph, graph.degrees) if two_mode else [graph.degrees]
    pairs = math.prod(map(len, sides)) if two_mode else math.comb(graph.n_nodes, 2)
    density, fewest = graph.n_edges / max(pairs, 1), min(map(len, sides))
    if fewest < FEW_NODES:
        part = "side" if two_mode else "graph"
        yield (
            f"a {part} of {plural(fewest, 'node')} cannot pin the parameters down, so the result "
            "mostly reflects the priors; set priors that you believe, or fix parameters"
        )
    elif density > _NEARLY_COMPLETE:
        yield (
            "nearly every pair of nodes is linked, which any large enough weights explain, so "
            "the data cannot pin the parameters down; these models are for sparse networks"
        )
    elif is_starlike(graph):
        yield (
            "one node holds most of the edges, so the data cannot pin down its weight or the "
            "parameters that depend on it; try the graph without that node"
        )
    elif any(varies_too_little(degrees, density) for degrees in sides):
        yield (
            "the degrees are more even than those of any of these models, so the data cannot pin "
            "the parameters down, and the fit's graphs will have more varied degrees"
        )


def about_convergence(monitored: Mapping[str, Floats], fixed_length: bool) -> Iterator[str]:
    """Which quantity is furthest from convergence, if any is."""
    failing = {name: d for name, d in monitored.items() if not diagnostics.has_converged(d)}
    if not failing:
        return
    name = max(failing, key=lambda name: np.nan_to_num(diagnostics.rhat(failing[name]), nan=np.inf))
    draws = failing[name]
    rhat, ess = diagnostics.rhat(draws), diagnostics.ess_bulk(draws)
    state = (
        f"{name} has R-hat {rhat:.3f} and ESS {ess:.0f}, where {diagnostics.MOST_RHAT} or less "
        f"and {diagnostics.LEAST_ESS} or more are needed"
        if math.isfinite(rhat)
        else f"{name} has hardly moved"
    )
    remedy = (
        "ask for more --draws, or leave that option out"
        if fixed_length
        else "raise --max-draws, try another --model, or narrow the priors with --prior"
    )
    yield (
        f"the chains have not converged after {draws.shape[1]} draws each, so do not rely on "
        f"the intervals: {state}; {remedy}"
    )


def _pressed_bound(free: Free) -> str | None:
    """The warning, if the draws press on a bound that the prior sets and the family does not."""
    first, last = np.quantile(free.log_value, [0.025, 0.975])
    low, high = log_bounds_of(free.prior)
    gaps = {low: first - low} | ({high: high - last} if high < math.log(free.link.most) else {})
    bound = min(gaps, key=gaps.__getitem__)
    if gaps[bound] > _PRESSING * (last - first):
        return None
    name, value = free.name, value_at(free.link, math.exp(bound))
    return (
        f"{name} sits on a bound of its prior, at {value:.6g}, so the bound and not the data sets "
        f"that figure: the prior is {stated(free, name)}; widen it, unless you are sure of it"
    )


def about_priors(space: Space, x: Floats, chosen_by_evidence: bool) -> Iterator[str]:
    """Parameters that press on a bound of their prior, or wander over a plateau of a flat one."""
    found, chosen = [], {own + part.suffix for part in space.components for own in part.chosen}
    for free in space.free(x):
        name, prior, logs, _ = free
        if name in chosen and (pressed := _pressed_bound(free)):
            yield pressed
            continue
        if not isinstance(prior, LogUniform):
            continue
        low, high = log_bounds_of(prior)
        near = min(1.0, (high - low) / 50)
        first, last = np.quantile(logs, [0.025, 0.975])
        if last - first > _PLATEAU:
            width = (last - first) / math.log(10)
            found.append(f"{name} wanders over a plateau {width:.0f} powers of ten wide")
        elif first < low + near or last > high - near:
            found.append(f"{name} sits on a bound of its prior")
    if not found:
        return
    small = "the graph is too small, or " if space.u < 2 * math.sqrt(FEW_EDGES) else ""
    other = "gg" if side_models(space.model)[0].name == "mgg" else "blend"
    remedy = (
        "though the evidence favours no other" if chosen_by_evidence else f"so try --model {other}"
    )
    yield (
        f"the data do not pin the parameters down: {' and '.join(found)}, so those figures come "
        f"from the prior; {small}this model does not suit the graph, {remedy}"
    )
