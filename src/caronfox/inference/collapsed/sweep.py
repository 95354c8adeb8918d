"""The collapsed sampler.

A sweep draws the parameters given the degree histogram, with all weights integrated out; then
the weights, exactly; then the link counts. The first sweep of a segment covers the whole graph.
The others cover its inner bands, and the few outer nodes that `scan` chooses.
"""

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import kernel
from caronfox._core.types import Floats, Ints
from caronfox.inference.collapsed import hubs
from caronfox.inference.collapsed.scan import Scan, divide
from caronfox.inference.collapsed.walker import Walker, retuned, set_out
from caronfox.inference.conditionals.counts import add_links
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import Network
from caronfox.inference.optimise import climb
from caronfox.inference.sampler import Arrays
from caronfox.inference.start import Start, at_mode, objective, tally
from caronfox.measures.terms import Terms

_MOMENTS_EVERY = 4  # Sweeps between evaluations of the weights' moments, which are costly.
_SETTLING_STEPS = 2  # Newton steps after each sweep of EM.
LEAST_INNER = 200  # The largest weight is looked for among at least this many top nodes.
_MANY_EDGES = 100_000  # From here on, a GG has half the warm-up.
_NO_NODES = np.zeros(0, np.int64)


@kernel
def _count(degrees: Ints, each: int, out: Ints) -> None:
    for m in degrees:
        out[m] += each


def _counts(degrees: Ints, others: Ints, each: int = 1) -> Ints:
    """Nodes by degree, on top of `others`. Unlike `bincount`, this lets other threads run."""
    counts = np.zeros(max(int(degrees.max(initial=0)) + 1, len(others)), np.int64)
    counts[: len(others)] = others
    _count(degrees, each, counts)
    return counts


class _Chain:
    """One chain's weights and link counts, through a segment."""

    def __init__(self, sampler: "Collapsed", degrees: Ints, seed: int) -> None:
        self._network, self._outer, self._hubs = sampler.network, sampler.outer, sampler.hubs
        self._rng, self._generator = seeds.stream(seed, "sweeps"), seeds.generator(seed, "hubs")
        self._scan = Scan(self._network, self._outer, self._rng)
        self.degrees, self.weights = degrees, np.empty(len(degrees))
        self.counts = _counts(degrees, _NO_NODES)
        self._outer_counts = _NO_NODES
        self._held = _NO_NODES  # The inner nodes' degrees, less the hidden links among them.

    def _sweep_all(self, conditional: Conditional) -> tuple[float, float]:
        """Draw every weight, then the outer counts. Returns the unseen mass and the mass drawn."""
        unseen = conditional.draw(self._rng, self.degrees, None, self.weights)
        self.degrees[:] = self._network.degrees
        if self._outer.inner < len(self.degrees):
            self._scan.draw_all(self.weights, self.degrees)
            self._outer_counts = _counts(self.degrees[self._outer.inner :], _NO_NODES)
        return unseen, unseen + self.weights.sum()

    def _sweep_some(self, conditional: Conditional) -> tuple[float, float]:
        """The same, for the inner nodes and those that the scan chooses."""
        inner, nodes = self._outer.inner, self._scan.choose()
        active = np.concatenate([self.degrees[:inner], self.degrees[nodes]])
        fringe, drawn = _counts(active[inner:], self._outer_counts, -1), np.empty(len(active))
        unseen = conditional.draw(self._rng, active, fringe, drawn)
        self.weights[:inner], self.weights[nodes] = drawn[:inner], drawn[inner:]
        self.degrees[:inner] = self._held
        self._scan.redraw(self.weights, self.degrees)
        self._outer_counts = _counts(self.degrees[nodes], fringe)
        return unseen, unseen + drawn.sum()

    def sweep(self, terms: Terms, conditional: Conditional) -> float:
        """Draw the weights, and then the link counts. Returns the unseen mass."""
        inner, some = self._outer.inner, len(self._outer_counts) > 0
        unseen, mass = self._sweep_some(conditional) if some else self._sweep_all(conditional)
        self._held = self.degrees[:inner].copy()
        given = self._network, self._hubs, terms, self._held, conditional.coupling
        hubs.move(self._generator, *given, mass, self.weights)
        bands = range(self._outer.inner_bands)
        add_links(self._rng, self._network, bands, self.weights, self.degrees)
        self.counts = _counts(self.degrees[:inner], self._outer_counts)
        return unseen


class Collapsed:
    """The default `Sampler`."""

    segment = 16

    def __init__(self, network: Network, start: Start) -> None:
        self.network, self.space, self._start = network, start.space, start
        # One GG on a large graph has a nearly Gaussian posterior, which the first proposal fits.
        plain = self.space.model.components == ("gg",) and len(network.edges) >= _MANY_EDGES
        self.windows: tuple[int, ...] = (0, 1, 1) if plain else (1, 1, 2)
        nodes = hubs.saturated(network, start.degrees)
        least_inner = max(network.tracked + LEAST_INNER, nodes.max(initial=0) + 1)
        self.outer = divide(network, least_inner)
        self.hubs = hubs.hubs_of(nodes, network.edges[: self.outer.starts[0]])

    def _settled(self, seed: int) -> Start:
        """The start, after a segment of EM that has the move for hubs.

        Without that move EM stops short of the hubs' links. A blend's ridge is so thin that a
        proposal made for too few links would miss it.
        """
        space, mode, degrees = self._start
        if not len(self.hubs.nodes) or len(space.components) == 1:
            return self._start
        chain = _Chain(self, degrees.copy(), seeds.child(seed, "settling"))
        for _ in range(self.segment):
            chain.sweep(*at_mode(space, mode, tally(chain.counts)))
            mode = climb(objective(space, chain.degrees), mode, _SETTLING_STEPS)
        return Start(space, mode, chain.degrees)

    def start(self, seed: int, chains: int) -> tuple[list[Arrays], Arrays]:
        """Chains start from the mode's counts."""
        start = self._settled(seed)
        points, tuning = set_out(start, seeds.generator(seed, "spread"), chains)
        degrees, states = start.degrees, []
        for x in points:
            state: Arrays = {"x": x, "degrees": degrees.copy()}
            state["sums"], state["summed"] = np.zeros((len(degrees), 2)), np.zeros(2)
            states.append(state)
        return states, tuning

    def advance(self, state: Arrays, tuning: Arrays, seed: int, draws: int, keep: bool) -> Arrays:
        """Make one segment of sweeps."""
        network, degrees, core = self.network, state["degrees"], self.network.core
        chain, walker = _Chain(self, degrees, seed), Walker(self.space, tuning, state["x"], seed)
        x, visited = np.empty((draws, self.space.dimension)), []
        tracked, scalars = np.empty((draws, network.tracked)), np.empty((3, draws))
        # How often `sums` has been added to, for the nodes of the core and for the others.
        core_sums, fringe_sums = state["summed"]
        for sweep in range(draws):
            whole_graph = sweep == 0
            histogram = tally(chain.counts)
            terms, work = walker.step(histogram)
            x[sweep] = walker.x
            if not keep:
                visited.append(walker.visited)
            conditional = Conditional(terms, histogram, work)
            if keep and sweep % _MOMENTS_EVERY == 0:
                conditional.add_moments(degrees if whole_graph else degrees[:core], state["sums"])
                core_sums += 1
                if whole_graph:
                    fringe_sums += 1
            unseen = chain.sweep(terms, conditional)
            tracked[sweep] = chain.weights[: network.tracked]
            links = histogram.degrees @ histogram.counts / 2
            scalars[:, sweep] = unseen, links, chain.weights[: self.outer.inner].max()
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
        path = np.vstack([step for p in paths for step in p[len(p) // 4 :]])
        return retuned(tuning, path, every_try="visited" in traces[0])

    def sociability(self, states: list[Arrays]) -> tuple[Floats, Floats]:
        """From the exact conditional moments, which are far less noisy than the draws."""
        sums = np.sum([state["sums"] for state in states], axis=0)
        core_sums, fringe_sums = np.sum([state["summed"] for state in states], axis=0)
        sums[: self.network.core] /= core_sums
        sums[self.network.core :] /= fringe_sums
        mean, square = sums.T
        return mean, np.sqrt(np.maximum(square - mean**2, 0))
