"""Graphs from the prior predictive distribution, reduced to their counts."""

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats
from caronfox._core.workers import Workers
from caronfox.errors import CaronFoxError
from caronfox.graph import arc_counts
from caronfox.inference.posterior import Posterior
from caronfox.inference.roles import prior_roles
from caronfox.models.prior_draws import draw_points
from caronfox.models.wiring import sides_of
from caronfox.prediction.predictive import Prediction, count_graphs

_TRIES = 100  # Points drawn for each that is wanted, as a prior may be cut to a part of its range.


def prior_values(posterior: Posterior, count: int, seed: int) -> dict[str, Floats]:
    """Draws of the parameters from the fit's prior, with η at the scale of the fitted graph."""
    space = posterior.space
    x, inside = draw_points(space, seeds.generator(seed, "prior"), count)
    if not inside.all():
        x, inside = draw_points(space, seeds.generator(seed, "cut prior"), _TRIES * count)
    if inside.sum() < count:
        raise CaronFoxError(
            f"under 1 in {_TRIES} of the priors' draws lie in the parameters' ranges, which is too "
            "few to draw graphs from; move the priors into those ranges"
        )
    return space.values(x[inside][:count])


def predict_from_prior(
    posterior: Posterior, values: dict[str, Floats], seed: int, pool: Workers
) -> Prediction:
    """Draw a graph at each of `prior_values`, and count its nodes by degree."""
    rows = (dict(zip(values, row, strict=True)) for row in np.column_stack([*values.values()]))
    measures = [posterior.space.measure(row) for row in rows]
    if posterior.roles:
        rng = seeds.generator(seed, "prior roles")
        roles = prior_roles(arc_counts(posterior.graph), posterior.roles.times, len(measures), rng)
        measures = [roles.on(sides_of(own)[0], draw) for draw, own in enumerate(measures)]
    return count_graphs(posterior, measures, posterior.sample, seeds.child(seed, "prior"), pool)
