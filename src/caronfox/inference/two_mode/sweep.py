"""The collapsed sampler for two modes.

With total masses W and V, the chance of no further link is exp(−2WV). Only the product of the two
sides' scales can be learnt, so the prior ties them with the factor exp(−(W − V)²). Together:

    exp(−2WV) exp(−(W − V)²) = exp(−W²) exp(−V²).

Given the link counts, each side is therefore exactly a one-mode posterior, independent of the
other. A sweep takes the one-mode steps on each, and then draws the counts that they share. As
there, the first sweep of a segment covers the whole graph, and the others its core.
"""

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph
from caronfox.inference.collapsed import proposal
from caronfox.inference.collapsed.walker import Walker, first_tuning, retuned
from caronfox.inference.conditionals.counts import add_links
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import Network
from caronfox.inference.sampler import Arrays
from caronfox.inference.start import objective, tally
from caronfox.inference.two_mode.start import Side, find_sides
from caronfox.models.space import Space
from caronfox.models.two_mode_space import SUFFIXES, TwoModeModel, TwoModeSpace

_MOMENTS_EVERY = 4  # Sweeps between evaluations of the weights' moments, which are costly.
_CANDIDATES = 8  # A chain starts at the first of this many points that is possible.


def _joined(parts: list[Arrays]) -> Arrays:
    """Both sides' arrays, each under its suffix."""
    pairs = zip(SUFFIXES, parts, strict=True)
    return {name + suffix: array for suffix, part in pairs for name, array in part.items()}


def _part(arrays: Arrays, side: int) -> Arrays:
    """One side's share of what `_joined` gave."""
    suffix = SUFFIXES[side]
    return {name.removesuffix(suffix): a for name, a in arrays.items() if name.endswith(suffix)}


class _Half:
    """One side of one chain, through a segment. It moves its `state` on in place."""

    def __init__(self, side: Side, core: int, state: Arrays, tuning: Arrays, seed: int) -> None:
        self._state, self._rng = state, seeds.stream(seed, "weights")
        self._walker = Walker(side.start.space, tuning, state["x"].copy(), seed)
        self._nodes = side.nodes
        self._core, self._outer = np.split(side.nodes, [np.searchsorted(side.nodes, core)])
        self._fringe: Ints | None = None
        self._rows: dict[str, list[Array | float]] = {"x": [], "visited": [], "w_star": []}

    def hold_fringe(self, degrees: Ints) -> None:
        """From here on, integrate out the weights outside the core."""
        if len(self._outer):
            self._fringe = np.bincount(degrees[self._outer])

    def sweep(self, degrees: Ints, weights: Floats, *, add_moments: bool) -> None:
        """Draw the parameters, and then this side's part of `weights`."""
        fringe = self._fringe
        nodes = self._nodes if fringe is None else self._core
        own = degrees[nodes]
        counts = np.bincount(own, minlength=0 if fringe is None else len(fringe))
        if fringe is not None:
            counts[: len(fringe)] += fringe
        histogram = tally(counts)
        terms, work = self._walker.step(histogram)
        conditional, drawn = Conditional(terms, histogram, work), np.empty(len(own))
        if add_moments:
            conditional.add_moments(own, self._state["sums"])
            self._state["summed"][: len(own)] += 1
        self._rows["w_star"].append(conditional.draw(self._rng, own, fringe, drawn))
        weights[nodes] = drawn
        self._state["x"][:] = self._walker.x
        self._rows["x"].append(self._walker.x)
        self._rows["visited"].append(self._walker.visited)

    def trace(self, *names: str) -> Arrays:
        """Those of `x`, `w_star` and `visited`, with a row for each sweep so far."""
        return {name: np.array(self._rows[name]) for name in names}


def _spread(side: Side, rng: np.random.Generator, chains: int) -> tuple[list[Arrays], Arrays]:
    """A side's states, at points spread twice as wide as its posterior, and its tuning."""
    space, mode, degrees = side.start
    log_posterior = objective(space, degrees, barrier=False)
    fitted, sample = proposal.explore(log_posterior, proposal.around(mode.x, mode.covariance), rng)
    states = []
    for _ in range(chains):
        spread = fitted.place(2 * rng.standard_normal((_CANDIDATES, len(mode.x)))).x
        points = np.vstack([spread, mode.x])
        state: Arrays = {"x": points[np.isfinite(log_posterior(points)).argmax()]}
        state["sums"], state["summed"] = np.zeros((len(degrees), 2)), np.zeros(len(degrees), "i4")
        states.append(state)
    return states, first_tuning(fitted, sample)


class TwoModeSampler:
    """The `Sampler` for a `TwoModeModel`."""

    segment = 16
    windows: tuple[int, ...] = (1, 1, 2)

    def __init__(self, network: Network, sides: list[Side]) -> None:
        self.network, self._sides = network, sides
        model = TwoModeModel(*(side.start.space.model for side in sides))
        highest = [int(network.degrees[side.nodes].max()) for side in sides]
        self.space: Space = TwoModeSpace(model, len(network.edges), highest)

    @classmethod
    def of(cls, graph: Graph, network: Network, model: TwoModeModel, seed: int) -> "TwoModeSampler":
        """The sampler for a graph with sides, which `network` arranges."""
        assert graph.sides is not None
        network = network._replace(loops=True)  # There are none, so none is hidden.
        return cls(network, find_sides(network, graph.sides[network.order], model, seed))

    def start(self, seed: int, chains: int) -> tuple[list[Arrays], Arrays]:
        """Every chain starts from the counts at the mode."""
        rng, degrees = seeds.generator(seed, "spread"), self.network.degrees.astype(np.int64)
        for side in self._sides:
            degrees[side.nodes] = side.start.degrees
        states, tunings = zip(*(_spread(side, rng, chains) for side in self._sides), strict=True)
        both = [_joined(list(pair)) for pair in zip(*states, strict=True)]
        return [state | {"degrees": degrees.copy()} for state in both], _joined(list(tunings))

    def advance(self, state: Arrays, tuning: Arrays, seed: int, draws: int, keep: bool) -> Arrays:
        """Make one segment of sweeps."""
        network, degrees, core = self.network, state["degrees"], self.network.core
        halves = [
            _Half(side, core, _part(state, s), _part(tuning, s), seeds.child(seed, "side", s))
            for s, side in enumerate(self._sides)
        ]
        rng, weights = seeds.stream(seed, "counts"), np.empty(len(degrees))
        tracked, (links, largest) = np.empty((draws, network.tracked)), np.empty((2, draws))
        outer_ends = degrees[core:].sum()
        for sweep in range(draws):
            for half in halves:
                half.sweep(degrees, weights, add_moments=keep and sweep % _MOMENTS_EVERY == 0)
            tracked[sweep], largest[sweep] = weights[: network.tracked], weights[:core].max()
            links[sweep] = (degrees[:core].sum() + outer_ends) / 2
            if sweep == 0:
                degrees[:] = network.degrees
                outer = range(network.core_bands, len(network.bands) - 1)
                add_links(rng, network, outer, weights, degrees)
                held, outer_ends = degrees[:core].copy(), degrees[core:].sum()
                for half in halves:
                    half.hold_fringe(degrees)
            degrees[:core] = held
            add_links(rng, network, range(network.core_bands), weights, degrees)
        trace = _joined([half.trace("w_star", *([] if keep else ["visited"])) for half in halves])
        trace["w_star"] = np.sum([trace[f"w_star{suffix}"] for suffix in SUFFIXES], axis=0)
        trace["x"] = np.hstack([half.trace("x")["x"] for half in halves])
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
            old = _part(tuning, side)
            tunings.append(retuned(old, steps) if steps.size else old)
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
