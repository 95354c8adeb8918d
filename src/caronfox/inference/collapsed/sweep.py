"""The collapsed sampler.

A sweep draws the parameters given the degree histogram, with all weights integrated out; then
the weights, exactly; then the link counts. The first sweep of a segment covers the whole graph.
The others cover its core, and leave the counts outside it as they are.
"""

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import kernel
from caronfox._core.types import Floats, Ints
from caronfox.inference.collapsed import proposal
from caronfox.inference.collapsed.walker import Walker, first_tuning, retuned
from caronfox.inference.conditionals.counts import add_links
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import Network
from caronfox.inference.sampler import Arrays
from caronfox.inference.start import Start, objective, tally

_MOMENTS_EVERY = 4  # Sweeps between evaluations of the weights' moments, which are costly.
_CANDIDATES = 8  # A chain starts at the first of this many points that is possible.


@kernel
def _count(degrees: Ints, out: Ints) -> None:
    for m in degrees:
        out[m] += 1


def _counts(degrees: Ints, others: Ints | None = None) -> Ints:
    """Nodes by degree, on top of `others`. Unlike `bincount`, this lets other threads run."""
    others = np.zeros(0, np.int64) if others is None else others
    counts = np.zeros(max(int(degrees.max()) + 1, len(others)), np.int64)
    counts[: len(others)] = others
    _count(degrees, counts)
    return counts


class Collapsed:
    """The default `Sampler`."""

    segment = 16

    def __init__(self, network: Network, start: Start) -> None:
        self.network, self.space, self._start = network, start.space, start
        self.windows: tuple[int, ...] = (1, 1, 2)

    def start(self, seed: int, chains: int) -> tuple[list[Arrays], Arrays]:
        """Chains start from the mode's counts, at points spread twice as wide as the posterior."""
        (_, mode, degrees), rng = self._start, seeds.generator(seed, "spread")
        log_posterior = objective(self.space, degrees, barrier=False)
        fitted, sample = proposal.explore(
            log_posterior, proposal.around(mode.x, mode.covariance), rng
        )
        states = []
        for _ in range(chains):
            spread = fitted.place(2 * rng.standard_normal((_CANDIDATES, len(mode.x)))).x
            points = np.vstack([spread, mode.x])
            state: Arrays = {"x": points[np.isfinite(log_posterior(points)).argmax()]}
            state["degrees"] = degrees.copy()
            state["sums"], state["summed"] = np.zeros((len(degrees), 2)), np.zeros(2)
            states.append(state)
        return states, first_tuning(fitted, sample)

    def advance(self, state: Arrays, tuning: Arrays, seed: int, draws: int, keep: bool) -> Arrays:
        """Make one segment of sweeps."""
        network, degrees, core = self.network, state["degrees"], self.network.core
        rng, counts = seeds.stream(seed, "sweeps"), _counts(degrees)
        walker = Walker(self.space, tuning, state["x"], seed)
        weights, fringe = np.empty(len(degrees)), None
        x, visited = np.empty((draws, self.space.dimension)), []
        tracked, scalars = np.empty((draws, network.tracked)), np.empty((3, draws))
        # How often `sums` has been added to, for the nodes of the core and for the others.
        core_sums, fringe_sums = state["summed"]
        for sweep in range(draws):
            whole_graph = sweep == 0
            histogram = tally(counts)
            terms, work = walker.step(histogram)
            x[sweep] = walker.x
            if not keep:
                visited.append(walker.visited)
            conditional = Conditional(terms, histogram, work)
            active = degrees if whole_graph else degrees[:core]
            if keep and sweep % _MOMENTS_EVERY == 0:
                conditional.add_moments(active, state["sums"])
                core_sums += 1
                if whole_graph:
                    fringe_sums += 1
            unseen = conditional.draw(rng, active, fringe, weights)
            if whole_graph:
                degrees[:] = network.degrees
                outer = range(network.core_bands, len(network.bands) - 1)
                add_links(rng, network, outer, weights, degrees)
                held = degrees[:core].copy()
                fringe = _counts(degrees[core:]) if outer else None
            degrees[:core] = held
            add_links(rng, network, range(network.core_bands), weights, degrees)
            counts = _counts(degrees[:core], fringe)
            tracked[sweep] = weights[: network.tracked]
            links = histogram.degrees @ histogram.counts / 2
            scalars[:, sweep] = unseen, links, weights[:core].max()
        state["x"], state["summed"] = walker.x.copy(), np.array([core_sums, fringe_sums])
        trace = dict(zip(("w_star", "links", "largest_weight"), scalars, strict=True))
        trace |= {"x": x, "weights": tracked}
        return trace if keep else trace | {"visited": np.array(visited)}

    def adapt(self, states: list[Arrays], tuning: Arrays, traces: list[Arrays]) -> Arrays:
        """Refit the proposal to the window, less its first quarter."""
        for state in states:
            state["sums"][:] = state["summed"][:] = 0
        if not self.space.dimension:
            return tuning
        paths = [trace.get("visited", trace["x"][:, None]) for trace in traces]
        return retuned(tuning, np.vstack([step for p in paths for step in p[len(p) // 4 :]]))

    def sociability(self, states: list[Arrays]) -> tuple[Floats, Floats]:
        """From the exact conditional moments, which are far less noisy than the draws."""
        sums = np.sum([state["sums"] for state in states], axis=0)
        core_sums, fringe_sums = np.sum([state["summed"] for state in states], axis=0)
        sums[: self.network.core] /= core_sums
        sums[self.network.core :] /= fringe_sums
        mean, square = sums.T
        return mean, np.sqrt(np.maximum(square - mean**2, 0))
