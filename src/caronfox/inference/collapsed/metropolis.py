"""Metropolis steps on the parameters, given the degree histogram."""

import math

from caronfox._core.jit import kernel
from caronfox._core.random import exponential
from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.conditionals.likelihood import evaluate
from caronfox.inference.conditionals.saddle import (
    ROOT_TOLERANCE,
    Histogram,
    Work,
    one_of,
    saddle,
    screening_tolerance,
)
from caronfox.measures.terms import Terms


@kernel
def walk(
    rng: Array,
    pool: Terms,
    log_ratio: Floats,
    current: int,
    first: int,
    histogram: Histogram,
    work: Work,
    visited: Ints,
) -> int:
    """Try `len(visited)` independent proposals from `first` on, and return the point reached.

    `log_ratio` is each point's log prior less its log proposal density. The steps target the
    cheap saddle-point likelihood. They are reversible, so one last test of the end against the
    start, on the error of that approximation, makes the move exact (Liu's surrogate transition).
    `work` is left at the root of the point reached.
    """
    loose = screening_tolerance(histogram)
    start = level = saddle(one_of(pool, current), histogram, loose, work)[0]
    reached = current
    for step in range(len(visited)):
        proposal = first + step
        if log_ratio[proposal] > -math.inf:
            screened, _ = saddle(one_of(pool, proposal), histogram, loose, work)
            if screened - level + log_ratio[proposal] - log_ratio[reached] > -exponential(rng):
                reached, level = proposal, screened
        visited[step] = reached
    if reached != current:
        old_error = evaluate(one_of(pool, current), histogram, work) - start
        new_error = evaluate(one_of(pool, reached), histogram, work) - level
        if new_error - old_error > -exponential(rng):
            return reached
    saddle(one_of(pool, current), histogram, ROOT_TOLERANCE, work)
    return current
