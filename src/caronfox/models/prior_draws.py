"""Draws from a model's prior, in the samplers' coordinates."""

import math

import numpy as np

from caronfox._core.types import Array, Floats
from caronfox.models.space import Component, Space
from caronfox.priors import draw_logs


def _draw(part: Component, rng: np.random.Generator, count: int, u: float) -> Floats:
    x = np.zeros((count, len(part.names)))
    for (parameter, prior), column in zip(part.free, x.T, strict=False):
        column[:] = draw_logs(prior, rng, count)
        if parameter.link == "logit":
            column -= np.log(-np.expm1(column))
    if part.log_size is not None:
        return x
    # The last coordinate moves one for one with the log of any measure of size.
    at_zero = part.unpack(x, u)
    if part.size_prior:
        x[:, -1] = draw_logs(part.size_prior, rng, count) - at_zero.free[-1].log_value
    else:
        mass = u / 2  # The total weight that gives as many links as the graph has edges.
        x[:, -1] = math.log(mass) - at_zero.terms.log_kappa(1, 1 / mass)
    return x


@np.errstate(all="ignore")
def draw_points(space: Space, rng: np.random.Generator, count: int) -> tuple[Floats, Array]:
    """Points from the priors as they were given, and which of them lie inside the model.

    The improper prior 1/η has no draws. In its place, η is set so that the total weight W suits
    the graph: κ(1, 1/W) = W, which leaves out weights that are greater than W.
    """
    x = np.hstack([_draw(part, rng, count, space.u) for part in space.components])
    return x, np.isfinite(space.evaluate(x)[1])
