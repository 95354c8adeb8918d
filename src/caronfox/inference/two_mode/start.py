"""A start for each side: its mode and components, and link counts that suit both."""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox.inference.choice import Choice, choose
from caronfox.inference.conditionals.counts import draw_degrees
from caronfox.inference.conditionals.saddle import ROOT_TOLERANCE, saddle, workspace
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import Network
from caronfox.inference.optimise import climb
from caronfox.inference.start import Start, objective, tally
from caronfox.models.model import AUTO, Model, with_components
from caronfox.models.two_mode_space import TwoModeModel, side_edges

_ROUNDS = 40  # The most rounds of EM,
_ROUND_STEPS = 10  # and the most Newton steps in each.
_SETTLED = 0.1  # EM ends when the links grow by less than this many Poisson sds.


class Side(NamedTuple):
    """The ranks of a side's nodes, in rising order, and its start."""

    nodes: Ints
    start: Start


def _alone(network: Network, nodes: Ints, degrees: Ints, model: Model, seed: int) -> Choice:
    """A side as if it were a one-mode graph with these multigraph degrees and no hidden link."""
    known = network._replace(
        edges=network.edges[: side_edges(len(network.edges))],  # Only their number counts,
        groups=np.zeros_like(network.groups),  # as no group holds any.
        degrees=degrees[nodes].astype(network.degrees.dtype),
        bands=np.searchsorted(nodes, network.bands),
    )
    # A Pareto tail makes a side's mass vary widely, and with it every degree of the other side.
    return choose(known, model, seed, tail=False)


def _settle(rng: Array, network: Network, sides: list[Side]) -> tuple[list[Side], Ints]:
    """Stochastic EM: impute the links that the graph hides, until their number stops growing."""
    weights = np.empty(len(network.degrees))
    for _ in range(_ROUNDS):
        for nodes, (space, mode, own) in sides:
            terms, histogram = space.evaluate(mode.x[None])[0].at(0), tally(np.bincount(own))
            work, drawn = workspace(histogram, terms), np.empty(len(own))
            saddle(terms, histogram, ROOT_TOLERANCE, work)
            Conditional(terms, histogram, work).draw(rng, own, None, drawn)
            weights[nodes] = drawn
        before, degrees = 2 * sides[0].start.degrees.sum(), draw_degrees(rng, network, weights)
        for side, (nodes, (space, mode, _)) in enumerate(sides):
            higher = climb(objective(space, degrees[nodes]), mode, _ROUND_STEPS)
            sides[side] = Side(nodes, Start(space, higher, degrees[nodes]))
        if degrees.sum() - before < _SETTLED * math.sqrt(before):
            break
    return sides, degrees


def _first_component(model: Model) -> Model:
    if model.name == AUTO:
        return Model("blend", components=1)
    return with_components(model, (model.components or ("gg",))[:1])


def find_sides(
    network: Network, side_of: Array, model: TwoModeModel, seed: int
) -> tuple[list[Side], list[Choice]]:
    """The start of each side, where the node of rank i is on `side_of[i]`, and how it was chosen.

    The hidden links are first imputed under one component a side, so that they do not sway the
    choice of the others.
    """
    rng, degrees = seeds.stream(seed, "two-mode start"), network.degrees
    simple = tuple(map(_first_component, model.sides))
    ranks = [np.flatnonzero(side_of == side) for side in (0, 1)]
    for models in [simple] if simple == model.sides else [simple, model.sides]:
        choices = [_alone(network, ranks[s], degrees, models[s], seed) for s in (0, 1)]
        sides, degrees = _settle(rng, network, [Side(ranks[s], choices[s].start) for s in (0, 1)])
    return sides, choices
