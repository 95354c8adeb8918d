"""One side of one chain: its parameters and its weights, given the link counts."""

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.collapsed import hubs
from caronfox.inference.collapsed.walker import Walker
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import Network
from caronfox.inference.sampler import Arrays
from caronfox.inference.start import tally
from caronfox.inference.two_mode.start import Side


class Half:
    """A side through one segment. It moves its `state` on in place, and keeps its trace in `rows`.

    Its counts of nodes by degree follow the chain's degrees as long as `draw` comes before each
    change to them, and `recount` after it.
    """

    def __init__(self, side: Side, degrees: Ints, state: Arrays, tuning: Arrays, seed: int) -> None:
        self._nodes, self._degrees, self._state = side.nodes, degrees, state
        self._rng, self._generator = seeds.stream(seed, "weights"), seeds.generator(seed, "hubs")
        self._walker = Walker(side.start.space, tuning, state["x"].copy(), seed)
        self._counts = np.bincount(degrees[side.nodes])
        self.rows: dict[str, list[Array | float]] = {"x": [], "visited": [], "w_star": []}

    def step(self) -> None:
        """Draw the parameters, with the weights integrated out."""
        histogram = tally(self._counts)
        self.links = histogram.degrees @ histogram.counts
        self._terms, work = self._walker.step(histogram)
        self._conditional = Conditional(self._terms, histogram, work)
        self._state["x"][:] = self._walker.x
        self.rows["x"].append(self._walker.x)
        self.rows["visited"].append(self._walker.visited)

    def add_moments(self, stop: int) -> None:
        """Add to the sums behind the sociability of the nodes that rank before `stop`."""
        nodes = self._nodes[: np.searchsorted(self._nodes, stop)]
        self._conditional.add_moments(self._degrees[nodes], self._state["sums"])
        self._state["summed"][: len(nodes)] += 1

    def draw(self, nodes: Ints, weights: Floats) -> None:
        """Draw the `weights` of these nodes of the side. The others stay integrated out."""
        own, drawn = self._degrees[nodes], np.empty(len(nodes))
        self._counts -= np.bincount(own, minlength=len(self._counts))
        fringe = self._counts if len(nodes) < len(self._nodes) else None
        unseen = self._conditional.draw(self._rng, own, fringe, drawn)
        weights[nodes] = drawn
        self._drawn, self._mass = nodes, unseen + drawn.sum()
        self.rows["w_star"].append(unseen)

    def move_hubs(self, network: Network, own: hubs.Hubs, links: Ints, weights: Floats) -> None:
        """Make the move of `hubs` for some of the nodes that were drawn."""
        given = network, own, self._terms, links, self._conditional.coupling
        hubs.move(self._generator, *given, self._mass, weights)

    def recount(self) -> None:
        """Take in the new degrees of the nodes that were drawn."""
        others = self._counts
        self._counts = np.bincount(self._degrees[self._drawn], minlength=len(others))
        self._counts[: len(others)] += others
