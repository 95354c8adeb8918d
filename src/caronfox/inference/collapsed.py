"""The collapsed sampler.

A sweep draws the parameters given the degree histogram, with all weights integrated out; then
the weights, exactly; then the link counts. The first sweep of a segment covers the whole graph.
The others cover its core, and leave the counts outside it as they are.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox import _seeds
from caronfox._jit import kernel
from caronfox._types import Array, Floats, Ints
from caronfox.inference import proposal
from caronfox.inference.counts import add_links
from caronfox.inference.likelihood import workspace
from caronfox.inference.metropolis import walk
from caronfox.inference.network import Network
from caronfox.inference.proposal import Proposal, Sample
from caronfox.inference.sampler import Arrays
from caronfox.inference.start import Start, objective, tally
from caronfox.inference.weights import Conditional
from caronfox.measures.terms import Terms

_LOCAL_TRIES = 6
_MOVES = 4  # A sweep makes enough independent proposals to accept about this many,
_TRIES = 4, 48  # within this range.
_MOMENTS_EVERY = 4


class _Pool(NamedTuple):
    """Points to walk over. Row 0 is where the chain stands when the pool is made."""

    x: Floats
    terms: Terms
    log_ratio: Floats


@kernel
def _count(degrees: Ints, out: Ints) -> None:
    for m in degrees:
        out[m] += 1


def _counts(degrees: Ints, others: Ints | None = None) -> Ints:
    """Nodes by degree, on top of `others`. Unlike `bincount`, this lets other threads run."""
    others = np.zeros(0, np.int64) if others is None else others
    counts = np.zeros(max(degrees.max() + 1, len(others)), np.int64)
    counts[: len(others)] = others
    _count(degrees, counts)
    return counts


def _proposal(tuning: Arrays) -> Proposal:
    return Proposal(*(tuning[name] for name in Proposal._fields))


def _tuning(fitted: Proposal, sample: Sample, tries: int) -> Arrays:
    return fitted._asdict() | sample._asdict() | {"tries": np.array(tries)}


class Collapsed:
    """The default `Sampler`."""

    segment = 16

    def __init__(self, network: Network, start: Start) -> None:
        self.network, self.space, self._start = network, start.space, start
        self.windows: tuple[int, ...] = (1, 1, 2)

    def start(self, seed: int, chains: int) -> tuple[list[Arrays], Arrays]:
        """Chains start from the mode's counts, at points spread twice as wide as the posterior."""
        (_, mode, degrees), rng = self._start, _seeds.generator(seed, "spread")
        log_posterior = objective(self.space, degrees, barrier=False)
        fitted, sample = proposal.explore(
            log_posterior, proposal.around(mode.x, mode.covariance), rng
        )
        states = []
        for _ in range(chains):
            spread = fitted.place(2 * rng.standard_normal((8, len(mode.x)))).x
            points = np.vstack([spread, mode.x])
            state: Arrays = {"x": points[np.isfinite(log_posterior(points)).argmax()]}
            state["degrees"] = degrees.copy()
            state["sums"], state["summed"] = np.zeros((len(degrees), 2)), np.zeros(2)
            states.append(state)
        return states, _tuning(fitted, sample, 4 + 2 * len(mode.x))

    def _local_move(
        self, generator: np.random.Generator, rng: Array, x: Floats, tuning: Arrays, counts: Ints
    ) -> Floats:
        """A random walk in the proposal's noise, for wherever independent proposals seldom land.

        It goes by way of a midpoint, around which its own proposals are independent.
        """
        fitted, histogram = _proposal(tuning), tally(counts)
        scale = math.exp(generator.uniform(-1.5, 0.7)) / math.sqrt(max(1, len(x)))
        steps = scale * generator.standard_normal((_LOCAL_TRIES + 1, len(x)))
        steps[1:] += steps[0]
        steps[0] = 0
        points = fitted.place(fitted.noise_of(x[None]) + steps)
        terms, log_prior = self.space.evaluate(points.x)
        work, visited = workspace(histogram, terms), np.empty(_LOCAL_TRIES, np.int64)
        reached = walk(rng, terms, log_prior + points.log_jacobian, 0, 1, histogram, work, visited)
        return np.asarray(points.x[reached]) if reached else x

    def _pool(self, generator: np.random.Generator, x: Floats, tuning: Arrays, size: int) -> _Pool:
        fitted = _proposal(tuning)
        points = fitted.place(
            np.vstack([fitted.noise_of(x[None]), fitted.draw_noise(generator, size)])
        )
        points.x[0] = x
        terms, log_prior = self.space.evaluate(points.x)
        return _Pool(points.x, terms, log_prior - points.log_density)

    def advance(self, state: Arrays, tuning: Arrays, seed: int, draws: int, keep: bool) -> Arrays:
        """Make one segment of sweeps."""
        network, degrees, core = self.network, state["degrees"], self.network.core
        generator, rng = _seeds.generator(seed, "proposals"), _seeds.stream(seed, "sweeps")
        counts, tries = _counts(degrees), int(tuning["tries"])
        x = self._local_move(generator, rng, state["x"], tuning, counts)
        pool = self._pool(generator, x, tuning, draws * tries)

        weights, fringe, current = np.empty(len(degrees)), None, 0
        visited, reached = np.empty((draws, tries), np.int64), np.empty(draws, np.int64)
        tracked, scalars = np.empty((draws, network.tracked)), np.empty((3, draws))
        for sweep in range(draws):
            histogram = tally(counts)
            work = workspace(histogram, pool.terms)
            first = 1 + sweep * tries
            reached[sweep] = current = walk(
                rng, pool.terms, pool.log_ratio, current, first, histogram, work, visited[sweep]
            )
            conditional = Conditional(pool.terms.at(current), histogram, work)
            active = degrees[:core] if sweep else degrees
            if keep and sweep % _MOMENTS_EVERY == 0:
                conditional.add_moments(active, state["sums"])
                state["summed"] += 1, not sweep
            unseen = conditional.draw(rng, active, fringe, weights)
            if not sweep:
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
        state["x"] = pool.x[current].copy()
        trace = dict(zip(("w_star", "links", "largest_weight"), scalars, strict=True))
        trace |= {"x": pool.x[reached], "weights": tracked}
        return trace if keep else trace | {"visited": pool.x[visited]}

    def adapt(self, states: list[Arrays], tuning: Arrays, traces: list[Arrays]) -> Arrays:
        """Refit the proposal, and try enough points that a sweep nearly always moves."""
        for state in states:
            state["sums"][:] = state["summed"][:] = 0
        if not self.space.dimension:
            return tuning
        paths = [trace.get("visited", trace["x"]) for trace in traces]
        x = np.concatenate(
            [path[len(path) // 4 :].reshape(-1, self.space.dimension) for path in paths]
        )
        moved = np.mean(x[1:, 0] != x[:-1, 0])
        tries = int(np.clip(math.ceil(_MOVES / max(moved, 1e-3)), *_TRIES))
        newer = Sample.weighted(*np.unique(x, axis=0, return_counts=True))
        sample = Sample(tuning["x"], tuning["weights"]).followed_by(newer)
        return _tuning(proposal.fitted(sample, _proposal(tuning)), sample, tries)

    def sociability(self, states: list[Arrays]) -> tuple[Floats, Floats]:
        """From the exact conditional moments, which are far less noisy than the draws."""
        sums = np.sum([state["sums"] for state in states], axis=0)
        in_core, outside = np.sum([state["summed"] for state in states], axis=0)
        sums[: self.network.core] /= in_core
        sums[self.network.core :] /= outside
        mean, square = sums.T
        return mean, np.sqrt(np.maximum(square - mean**2, 0))
