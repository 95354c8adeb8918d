"""The collapsed sampler for two modes.

With total masses W and V, the chance of no further link is exp(−2WV). Only the product of the two
sides' scales can be learnt, so the prior ties them with the factor exp(−(W − V)²). Together:

    exp(−2WV) exp(−(W − V)²) = exp(−W²) exp(−V²).

Given the link counts, each side is therefore exactly a one-mode posterior, independent of the
other. A sweep takes the one-mode steps on each, and then draws the counts that they share. As
there, the first sweep of a segment covers the whole graph, and the others its inner bands
and the outer nodes that `scan` chooses.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.collapsed import hubs
from caronfox.inference.collapsed.scan import Scan, divide
from caronfox.inference.collapsed.sweep import LEAST_INNER
from caronfox.inference.collapsed.walker import retuned, set_out
from caronfox.inference.conditionals.counts import add_links
from caronfox.inference.network import Network
from caronfox.inference.sampler import Arrays
from caronfox.inference.two_mode.half import Half
from caronfox.inference.two_mode.start import Side
from caronfox.models.space import Space
from caronfox.models.two_mode_space import SUFFIXES, TwoModeModel, TwoModeSpace

_MOMENTS_EVERY = 4  # Sweeps between evaluations of the weights' moments, which are costly.


class _Chain(NamedTuple):
    """What the sides of one chain share, by rank."""

    degrees: Ints
    weights: Floats
    held: Ints
    """The inner nodes' degrees, less the hidden links among them."""


def _joined(parts: list[Arrays]) -> Arrays:
    """Both sides' arrays, each under its suffix."""
    pairs = zip(SUFFIXES, parts, strict=True)
    return {name + suffix: array for suffix, part in pairs for name, array in part.items()}


def _part(arrays: Arrays, side: int) -> Arrays:
    """One side's share of what `_joined` gave."""
    suffix = SUFFIXES[side]
    return {name.removesuffix(suffix): a for name, a in arrays.items() if name.endswith(suffix)}


def _spread(side: Side, rng: np.random.Generator, chains: int) -> tuple[list[Arrays], Arrays]:
    """A side's states, at points spread twice as wide as its posterior, and its tuning."""
    points, tuning = set_out(side.start, rng, chains)
    degrees, states = side.start.degrees, []
    for x in points:
        state: Arrays = {"x": x}
        state["sums"], state["summed"] = np.zeros((len(degrees), 2)), np.zeros(len(degrees), "i4")
        states.append(state)
    return states, tuning


class TwoModeSampler:
    """The `Sampler` for a `TwoModeModel`."""

    segment = 16
    windows: tuple[int, ...] = (1, 1, 2)

    def __init__(self, network: Network, sides: list[Side]) -> None:
        self.network, self._sides = network, sides
        model = TwoModeModel(*(side.start.space.model for side in sides))
        highest = [int(network.degrees[side.nodes].max()) for side in sides]
        self.space: Space = TwoModeSpace(model, len(network.edges), highest)
        self._side_of = np.zeros(len(network.degrees), np.int8)
        self._side_of[sides[1].nodes] = 1
        self._degrees = np.empty(len(network.degrees), np.int64)
        for side in sides:
            self._degrees[side.nodes] = side.start.degrees
        nodes = hubs.saturated(network, self._degrees)
        self._outer = divide(network, max(network.tracked + LEAST_INNER, nodes.max(initial=0) + 1))
        inner_edges = network.edges[: self._outer.starts[0]]
        self._hubs = [hubs.hubs_of(nodes[self._side_of[nodes] == s], inner_edges) for s in (0, 1)]

    def start(self, seed: int, chains: int) -> tuple[list[Arrays], Arrays]:
        """Every chain starts from the counts at the mode."""
        rng = seeds.generator(seed, "spread")
        states, tunings = zip(*(_spread(side, rng, chains) for side in self._sides), strict=True)
        both = [_joined(list(pair)) for pair in zip(*states, strict=True)]
        return [state | {"degrees": self._degrees.copy()} for state in both], _joined(list(tunings))

    def _sweep(self, rng: Array, halves: list[Half], scan: Scan, chain: _Chain, sweep: int) -> None:
        """Draw the weights, and then the link counts."""
        network, inner = self.network, self._outer.inner
        degrees, weights, held = chain
        if sweep == 0 or inner == len(degrees):
            for half, side in zip(halves, self._sides, strict=True):
                half.draw(side.nodes, weights)
            degrees[:] = network.degrees
            if inner < len(degrees):
                scan.draw_all(weights, degrees)
        else:
            nodes = np.concatenate([np.arange(inner), scan.choose()])
            for s, half in enumerate(halves):
                half.draw(nodes[self._side_of[nodes] == s], weights)
            degrees[:inner] = held
            scan.redraw(weights, degrees)
        held[:] = degrees[:inner]
        for half, own in zip(halves, self._hubs, strict=True):
            half.move_hubs(network, own, held, weights)
        add_links(rng, network, range(self._outer.inner_bands), weights, degrees)
        for half in halves:
            half.recount()

    def advance(self, state: Arrays, tuning: Arrays, seed: int, draws: int, keep: bool) -> Arrays:
        """Make one segment of sweeps."""
        network, degrees, inner = self.network, state["degrees"], self._outer.inner
        halves = [
            Half(side, degrees, _part(state, s), _part(tuning, s), seeds.child(seed, "side", s))
            for s, side in enumerate(self._sides)
        ]
        rng, weights = seeds.stream(seed, "counts"), np.empty(len(degrees))
        scan = Scan(network, self._outer, rng)
        chain = _Chain(degrees, weights, np.empty(inner, np.int64))
        tracked, (links, largest) = np.empty((draws, network.tracked)), np.empty((2, draws))
        for sweep in range(draws):
            for half in halves:
                half.step()
                if keep and sweep % _MOMENTS_EVERY == 0:
                    half.add_moments(network.core if sweep else len(degrees))
            links[sweep] = halves[0].links
            self._sweep(rng, halves, scan, chain, sweep)
            tracked[sweep], largest[sweep] = weights[: network.tracked], weights[:inner].max()
        names = ["w_star"] if keep else ["w_star", "visited"]
        trace = _joined([{name: np.array(half.rows[name]) for name in names} for half in halves])
        trace["w_star"] = np.sum([trace[f"w_star{suffix}"] for suffix in SUFFIXES], axis=0)
        trace["x"] = np.hstack([np.array(half.rows["x"]) for half in halves])
        return trace | {"weights": tracked, "links": links, "largest_weight": largest}

    def adapt(self, states: list[Arrays], tuning: Arrays, traces: list[Arrays]) -> Arrays:
        """Refit each side's proposal to the window, less its first quarter."""
        tunings, first = [], self._sides[0].start.space.dimension
        for side, columns in enumerate([slice(first), slice(first, None)]):
            for state in states:
                own = _part(state, side)
                own["sums"][:] = own["summed"][:] = 0
            paths = [_part(t, side).get("visited", t["x"][:, None, columns]) for t in traces]
            steps = np.vstack([step for path in paths for step in path[len(path) // 4 :]])
            old, every_try = _part(tuning, side), "visited" in _part(traces[0], side)
            tunings.append(retuned(old, steps, every_try=every_try) if steps.size else old)
        return _joined(tunings)

    def sociability(self, states: list[Arrays]) -> tuple[Floats, Floats]:
        """From the exact conditional moments, which are far less noisy than the draws."""
        moments = np.empty((len(self.network.degrees), 2))
        for side, suffix in zip(self._sides, SUFFIXES, strict=True):
            sums = np.sum([state[f"sums{suffix}"] for state in states], axis=0)
            summed = np.sum([state[f"summed{suffix}"] for state in states], axis=0)
            moments[side.nodes] = sums / summed[:, None]
        mean, square = moments.T
        return mean, np.sqrt(np.maximum(square - mean**2, 0))
