"""Exact expected counts, and the η that gives a wanted size.

A node of weight w has Poisson(Ψ(2w)) neighbours, so each count is an integral against ρ. With two
modes it has as many, by the other side's Ψ.
"""

import math
from dataclasses import dataclass
from typing import TypeVar, cast

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError
from caronfox.measures.base import Measure, terms_of
from caronfox.models.directed import Directed
from caronfox.models.directed_counts import directed_counts
from caronfox.models.integral import Integral
from caronfox.models.wiring import AnyMeasure, Wiring, require_wired, sides_of, wiring_of

M = TypeVar("M", bound=AnyMeasure)

_MOST_DEGREE = 100_000  # Each degree takes an integral of its own.
_POISSON_SDS = 40  # This far from its mean, a Poisson probability is too small for a float.
_LONGEST_RESCALING = 500  # In log η, so that the factor fits a float.
_MOST_RESCALINGS = 100_000  # Enough for any σ that a fit can reach.
_STRIDE, _FARTHEST = 3, 330  # Of the search for two values of log η that bracket a size.


@dataclass(frozen=True)
class Expectation:
    """Expected `nodes` and `edges`, and `degree_counts`: degree → expected nodes."""

    nodes: float
    edges: float
    degree_counts: dict[int, float]


@dataclass(frozen=True)
class TwoModeExpectation(Expectation):
    """Those of the whole graph, and in `by_side` those of each side."""

    by_side: tuple[Expectation, ...]


@dataclass(frozen=True)
class DirectedExpectation(Expectation):
    """`edges` are arcs, and a degree is in plus out. `reciprocity` is the share returned."""

    in_degree_counts: dict[int, float]
    out_degree_counts: dict[int, float]
    reciprocity: float


def _expect_side(
    measure: Measure, partner: Measure, wiring: Wiring, max_degree: int, loops: bool
) -> Expectation:
    """The counts of one measure's nodes, and of the edges that they are in."""
    integral = Integral(measure, partner, wiring.pair, max_degree)
    with np.errstate(divide="ignore", over="ignore"):
        neighbours = np.exp(integral.log_neighbours)
        own = wiring.loop_rate(integral.w) if loops else np.zeros_like(integral.w)
        log_loop = np.log(-np.expm1(-own))
        nodes = integral(np.log(-np.expm1(-neighbours - own)), linear=True)
    ends = integral(integral.log_neighbours, linear=True)
    edges = ends / (2 if len(wiring.partners) == 1 else 1) + integral(log_loop, linear=False)

    def with_neighbours(j: int, log_factor: Floats, *, linear: bool) -> float:
        """∫ Poisson(j; neighbours) exp(`log_factor`) dρ."""
        reach = _POISSON_SDS * math.sqrt(j)
        near = slice(*neighbours.searchsorted([j - reach, j + reach + _POISSON_SDS**2]))
        log_poisson = j * integral.log_neighbours[near] - neighbours[near] - math.lgamma(j + 1)
        return integral(log_poisson + log_factor[near], linear=linear, where=near)

    counts, log_no_loop = {}, -own
    for j in range(1, max_degree + 1):
        counts[j] = with_neighbours(j, log_no_loop, linear=j == 1)
        if loops and j >= 2:
            counts[j] += with_neighbours(j - 2, log_loop, linear=False)
    return Expectation(nodes, edges, counts)


def expect(measure: AnyMeasure, *, max_degree: int = 10, loops: bool = False) -> Expectation:
    """The expected numbers of nodes, edges, and nodes of each degree up to `max_degree`.

    With `loops`, a loop is an edge, and adds 2 to its node's degree. For a `TwoMode`, the result
    also has `by_side`: the same three for each side. For a `Directed`, it also has
    `in_degree_counts` and `out_degree_counts`, from 0, and `reciprocity`.
    """
    require_wired(measure, loops=loops)
    max_degree = validate.count("max_degree", max_degree)
    if max_degree > _MOST_DEGREE:
        raise CaronFoxError(f"max_degree must be {_MOST_DEGREE:,} or less, not {max_degree:,}")
    if isinstance(measure, Directed):
        return DirectedExpectation(**directed_counts(measure, max_degree))
    wiring, sides = wiring_of(measure), sides_of(measure)
    found = tuple(
        _expect_side(side, sides[partner], wiring, max_degree, loops)
        for side, partner in zip(sides, wiring.partners, strict=True)
    )
    if len(found) == 1:
        return found[0]
    first, second = found
    counts = {j: count + second.degree_counts[j] for j, count in first.degree_counts.items()}
    return TwoModeExpectation(first.nodes + second.nodes, first.edges, counts, found)


def resize(
    measure: M,
    *,
    nodes: float | None = None,
    edges: float | None = None,
    loops: bool = False,
) -> M:
    """The measure with the η at which the expected `nodes`, or `edges`, is as given.

    The sides of a `TwoMode` are scaled by one factor, and `nodes` counts both.
    """
    from scipy.optimize import brentq

    require_wired(measure, loops=loops)
    if (nodes is None) == (edges is None):
        raise CaronFoxError("give one of nodes and edges")
    name = "edges" if nodes is None else "nodes"
    target = math.log(validate.positive(name, edges if nodes is None else nodes))

    # First bring η near, in steps that a float can hold, to a mass of 1 among weights under 1.
    offset = -float(np.mean([terms_of(side).log_psi(1.0) for side in sides_of(measure)]))
    if not abs(offset) < _LONGEST_RESCALING * _MOST_RESCALINGS:
        raise CaronFoxError("sigma is too far below 0, or log_eta too far from 0, to solve for eta")
    steps = math.ceil(abs(offset) / _LONGEST_RESCALING)
    for _ in range(steps):
        measure = cast(M, measure.scaled(math.exp(offset / steps)))

    def miss(log_scale: float) -> float:
        expected = expect(measure.scaled(math.exp(log_scale)), max_degree=1, loops=loops)
        return math.log(max(getattr(expected, name), 1e-300)) - target

    near = far = 0.0
    first = miss(near)
    while miss(far) * first > 0:
        near, far = far, far - math.copysign(_STRIDE, first)
        if abs(far) > _FARTHEST:
            raise CaronFoxError(f"no eta gives that many {name}")
    log_scale = brentq(miss, near, far, xtol=1e-13) if near != far else near
    return cast(M, measure.scaled(math.exp(log_scale)))
