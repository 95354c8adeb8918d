"""A start from the data: the mode, and link counts to match."""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.inference.conditionals.counts import draw_degrees
from caronfox.inference.conditionals.saddle import (
    ROOT_TOLERANCE,
    Histogram,
    approximate_log_posterior,
    saddle,
    workspace,
)
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import Network
from caronfox.inference.optimise import Mode, Objective, climb, climb_together
from caronfox.measures.terms import Terms
from caronfox.models.model import Model, with_components
from caronfox.models.space import Space
from caronfox.models.wiring import AnyMeasure

_LAP, _LAST_LAP = 5, 150  # The most Newton steps between eliminations, and for the winner.
# A blend's degrees are coarsened to about these steps in logs: for a race, and for a proposal.
_RACE_STEP, _PROPOSAL_STEP = 0.1, 0.03
_FIRST_ROUNDS, _LATER_ROUNDS = 40, 10  # Of EM: for the first component, and after each other.
_ROUND_STEPS = 10  # The most Newton steps in a round.
_SETTLED = 0.1  # EM ends when the links grow by less than this many Poisson sds.


class Start(NamedTuple):
    """The model's coordinates, its mode, and a draw of each node's multigraph degree there."""

    space: Space
    mode: Mode
    degrees: Ints

    def measure(self) -> AnyMeasure:
        """The measure at the mode."""
        values = self.space.values(self.mode.x[None])
        return self.space.measure({name: float(own[0]) for name, own in values.items()})

    def evidence_given(self, degrees: Ints) -> float:
        """The log evidence in Laplace's approximation, were the multigraph degrees these."""
        return climb(objective(self.space, degrees), self.mode, _LAST_LAP).evidence


def tally(counts: Ints) -> Histogram:
    """The histogram in which `counts[m]` nodes have degree m."""
    (degrees,) = counts.nonzero()
    return Histogram(degrees, counts[degrees])


def coarsened(histogram: Histogram, step: float = _RACE_STEP) -> Histogram:
    """With each run of similar degrees moved to its two ends, so that their sum hardly changes."""
    degrees, counts = histogram
    runs = (np.log(degrees) / step).astype(np.int64)
    # A run ends at the degree that begins the next.
    firsts = np.union1d(np.unique(runs, return_index=True)[1], [len(degrees) - 1])
    knots, nodes = degrees[firsts], np.add.reduceat(counts, firsts)
    excess = np.add.reduceat(counts * degrees, firsts) - nodes * knots
    raised = np.rint(excess[:-1] / np.diff(knots)).astype(np.int64)
    nodes[:-1] -= raised
    nodes[1:] += raised
    return Histogram(knots[nodes > 0], nodes[nodes > 0])


def objective(space: Space, degrees: Ints, *, coarse: bool = False) -> Objective:
    """What a search climbs: the log posterior of a batch of points, kept inside its bounds."""
    histogram = tally(np.bincount(degrees))
    histogram = coarsened(histogram) if coarse else histogram
    return lambda x: approximate_log_posterior(*space.evaluate(x, barrier=True), histogram)


def rough_log_posterior(space: Space, degrees: Ints) -> Objective:
    """The log posterior of a batch of points, closely enough to shape a proposal."""
    histogram = tally(np.bincount(degrees))
    histogram = coarsened(histogram, _PROPOSAL_STEP) if len(space.components) > 1 else histogram
    return lambda x: approximate_log_posterior(*space.evaluate(x), histogram, smooth=False)


def race(space: Space, degrees: Ints, points: list[Floats]) -> Start:
    """Race the points uphill, dropping the worse half at each lap.

    A blend's race is long, so it is run on coarse degrees, and only the winner sees the true ones.
    """
    blend = len(space.components) > 1
    function = objective(space, degrees, coarse=blend)
    axes = np.eye(space.dimension) / math.sqrt(len(degrees))
    values = function(np.array(points))
    modes = [Mode(x, value, axes) for x, value in zip(points, values, strict=True)]
    modes = [mode for mode in modes if mode.value > -math.inf]
    if not modes:
        raise CaronFoxError(
            "the priors and the fixed parameters leave no value under which this graph is possible"
        )
    while len(modes) > 1:
        modes = climb_together(function, modes, _LAP)
        modes = sorted(modes, key=lambda mode: -mode.value)[: len(modes) // 2]
    winner = climb(function, modes[0], _LAST_LAP) if blend else modes[0]
    return Start(space, climb(objective(space, degrees), winner, _LAST_LAP), degrees)


def at_mode(space: Space, mode: Mode, histogram: Histogram) -> tuple[Terms, Conditional]:
    """The measure at the mode, and the law of the weights under it."""
    terms = space.evaluate(mode.x[None])[0].at(0)
    work = workspace(histogram, terms)
    saddle(terms, histogram, ROOT_TOLERANCE, work)
    return terms, Conditional(terms, histogram, work)


def settle(network: Network, start: Start, seed: int, rounds: int = _LATER_ROUNDS) -> Start:
    """Stochastic EM: impute the links that the graph hides, until their number stops growing."""
    rng = seeds.stream(seed, "start", start.space.dimension)
    space, mode, degrees = start
    weights = np.empty(len(degrees))
    for _ in range(rounds):
        _, conditional = at_mode(space, mode, tally(np.bincount(degrees)))
        conditional.draw(rng, degrees, None, weights)
        before, degrees = degrees.sum(), draw_degrees(rng, network, weights)
        mode = climb(objective(space, degrees), mode, _ROUND_STEPS)
        if degrees.sum() - before < _SETTLED * math.sqrt(before):
            break
    return Start(space, mode, degrees)


def _guesses(space: Space, degrees: Ints, known: Floats) -> list[Floats]:
    """Points that keep the `known` coordinates, and try the last component in several places.

    A place is a σ, a typical degree and a number of nodes. A first component is tried sparse and
    dense. A later one is tried as a bump at each of six degrees, as leaves, and as hubs.
    """
    nodes, mean = float(len(degrees)), float(degrees.mean())
    typical = float(np.square(degrees, dtype=float).sum() / degrees.sum())
    if len(space.components) == 1:
        places = [(0.6, typical, nodes), (-0.5, typical, nodes)]
    else:
        sizes = np.geomspace(1.5, max(2.0, degrees.max() / 2), 6)
        places = [(-3.0, m, 0.3 * np.sum((degrees >= m / 2) & (degrees <= 2 * m))) for m in sizes]
        places += [(0.8, mean, 0.3 * nodes), (0.5, float(degrees.max()), 0.03 * nodes)]
    last = space.components[-1]
    return [
        np.append(known, last.guess(s, (1 - s) * space.u / m, math.log(count + 1), space.u))
        for s, m, count in places
    ]


def grow(network: Network, model: Model, smaller: Start | None) -> Start:
    """The mode of a model that has one component more than `smaller`, at the same degrees."""
    space = Space(model, len(network.edges))
    degrees = smaller.degrees if smaller else network.degrees.astype(np.int64)
    return race(
        space, degrees, _guesses(space, degrees, smaller.mode.x if smaller else np.empty(0))
    )


def find_start(network: Network, model: Model, seed: int) -> Start:
    """The start of a model whose components are known. They are added one at a time."""
    assert model.components is not None
    first = grow(network, with_components(model, model.components[:1]), None)
    start = settle(network, first, seed, _FIRST_ROUNDS)
    for count in range(2, len(model.components) + 1):
        larger = grow(network, with_components(model, model.components[:count]), start)
        start = settle(network, larger, seed)
    return start
