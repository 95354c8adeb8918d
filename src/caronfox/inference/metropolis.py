"""Metropolis steps on the parameters, given the degree histogram."""

import math

from caronfox._jit import kernel
from caronfox._random import exponential
from caronfox._types import Array, Floats, Ints
from caronfox.inference.likelihood import Histogram, Work, log_integral, one_of, saddle
from caronfox.measures.terms import Terms

ROOT_TOLERANCE = 0.1


@kernel
def _correction(terms: Terms, histogram: Histogram, work: Work) -> tuple[float, float]:
    """The saddle-point log L, and what it lacks of the true one."""
    screened, value = saddle(terms, histogram, ROOT_TOLERANCE, work)
    if screened == -math.inf:
        return screened, 0.0
    return screened, value + log_integral(terms, histogram, work) - screened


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
    level, error = _correction(one_of(pool, current), histogram, work)
    level += log_ratio[current]
    reached = current
    for step in range(len(visited)):
        proposal = first + step
        if log_ratio[proposal] > -math.inf:
            screened, _ = saddle(one_of(pool, proposal), histogram, ROOT_TOLERANCE, work)
            if screened + log_ratio[proposal] - level > -exponential(rng):
                reached, level = proposal, screened + log_ratio[proposal]
        visited[step] = reached
    if reached != current:
        _, new_error = _correction(one_of(pool, reached), histogram, work)
        if new_error - error > -exponential(rng):
            return reached
    saddle(one_of(pool, current), histogram, ROOT_TOLERANCE, work)
    return current
