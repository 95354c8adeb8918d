"""Runs the chains: the warm-up, then draws until they have converged.

Every decision depends on the draws alone, and every segment has its own seed. So the draws are
the same on any number of workers, and after any interruption.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.progress import Report
from caronfox._core.types import Floats
from caronfox._core.workers import Workers
from caronfox.inference import diagnostics
from caronfox.inference.sampler import Arrays, Sampler

MOST_DRAWS = 5000
_FIRST_CHECK = 128  # Convergence is first judged after this many draws,
_CHECK_EVERY = 6  # and then whenever they have grown by one part in this many.
_REVIEWS = 384, 1024  # Chains still far apart after this many draws take them as more warm-up.
_FAR_APART = 1.04  # The R-hat over which they are.
_ROUND_SECONDS = 0.5


@dataclass
class Run:
    """All that is needed to go on."""

    states: list[Arrays]
    tuning: Arrays
    traces: list[Arrays]
    """By chain: the current window of the warm-up or, after it, the draws."""
    segments: int = 0
    window: int = 0
    goal: int = 0
    """The length of the traces at which the next decision falls."""
    finished: bool = False

    @property
    def length(self) -> int:
        """The number of draws in each trace."""
        return len(self.traces[0].get("x", ()))

    def stacked(self, name: str) -> Floats:
        """One quantity's (chains, draws, …)."""
        return np.stack([trace[name] for trace in self.traces])


class _Task(NamedTuple):
    state: Arrays
    tuning: Arrays
    segments: list[tuple[int, int]]
    """Each one's seed and number of draws."""
    keep: bool


def _joined(traces: list[Arrays]) -> Arrays:
    return {name: np.concatenate([t[name] for t in traces if t]) for name in traces[-1]}


def _advance(sampler: Sampler, task: _Task) -> tuple[Arrays, Arrays]:
    # A cluster may run a task twice, so its input has to stay as it is.
    state = {name: array.copy() for name, array in task.state.items()}
    traces = [sampler.advance(state, task.tuning, *part, task.keep) for part in task.segments]
    return state, _joined(traces)


def monitored(sampler: Sampler, run: Run) -> dict[str, Floats]:
    """The (chains, draws) of everything that convergence is judged on."""
    x = run.stacked("x")
    rows = x.reshape(x.shape[0] * x.shape[1], -1)
    values = sampler.space.monitored(rows, int(sampler.network.degrees.max()))
    found = {name: draws.reshape(x.shape[:2]) for name, draws in values.items()}
    found["largest_weight"] = run.stacked("largest_weight")
    # With very small weights no link ever repeats, which says nothing about mixing.
    if np.ptp(links := run.stacked("links")):
        found["links"] = links
    return found


class Driver:
    """Runs `chains` chains, for `draws` draws each, or else to convergence within `most_draws`."""

    def __init__(
        self, sampler: Sampler, seed: int, chains: int, draws: int | None, most_draws: int
    ) -> None:
        self._sampler, self._seed, self._chains = sampler, seed, chains
        self._draws, self._most_draws = draws, most_draws
        self._expected = draws or 2.0 * _FIRST_CHECK  # The length at the end, for the progress bar.

    def begin(self) -> Run:
        """A run with no draw yet."""
        states, tuning = self._sampler.start(self._seed, self._chains)
        window = int(np.flatnonzero(self._sampler.windows)[0])
        goal = self._sampler.windows[window] * self._sampler.segment
        return Run(states, tuning, [{} for _ in states], window=window, goal=goal)

    def warming_up(self, run: Run) -> bool:
        """Whether the run's traces are still to be thrown away."""
        return run.window < len(self._sampler.windows)

    def _adapt(self, run: Run) -> None:
        run.tuning = self._sampler.adapt(run.states, run.tuning, run.traces)
        run.traces = [{} for _ in run.states]
        run.window += 1
        if self.warming_up(run):
            run.goal = self._sampler.windows[run.window] * self._sampler.segment
        else:
            run.goal = self._draws or min(_FIRST_CHECK, self._most_draws)

    def _decide(self, run: Run) -> None:
        if self.warming_up(run):
            self._adapt(run)
            return
        if self._draws or run.length >= self._most_draws:
            run.finished = True
            return
        watched = monitored(self._sampler, run).values()
        rhat = np.nan_to_num(np.max([diagnostics.rhat(draws) for draws in watched]), nan=np.inf)
        ess = np.nan_to_num(np.min([diagnostics.ess_bulk(draws) for draws in watched]), nan=1.0)
        # Both shortfalls shrink about in proportion to the length.
        shortfall = max(diagnostics.LEAST_ESS / ess, (rhat - 1) / (diagnostics.MOST_RHAT - 1))
        self._expected = min(run.length * shortfall, self._most_draws)
        reviewed = run.window - len(self._sampler.windows)
        hopeless = ess * self._most_draws / run.length < diagnostics.LEAST_ESS / 4
        had_its_chance = reviewed > 0 and run.length >= min(_REVIEWS)
        if shortfall <= 1 or (hopeless and had_its_chance):
            run.finished = True
        elif rhat > _FAR_APART and any(run.length >= at for at in _REVIEWS[reviewed:]):
            self._adapt(run)
        else:
            segment = self._sampler.segment
            more = segment * max(1, run.length // _CHECK_EVERY // segment)
            run.goal = min(run.length + more, self._most_draws)

    def rounds(self, run: Run, pool: Workers, report: Report) -> Iterator[None]:
        """Move `run` on to its end, yielding about twice a second, when it can be saved or left."""
        segment, at_once = self._sampler.segment, 1
        while not run.finished:
            keep = not self.warming_up(run)
            left = run.goal - run.length
            sizes = [min(segment, left - done) for done in range(0, left, segment)[:at_once]]
            tasks = []
            for chain, state in enumerate(run.states):
                own = (seeds.child(self._seed, chain, run.segments + i) for i in range(len(sizes)))
                tasks.append(_Task(state, run.tuning, list(zip(own, sizes, strict=True)), keep))
            began = time.perf_counter()
            for chain, (state, trace) in enumerate(pool.map(_advance, self._sampler, tasks)):
                run.states[chain], run.traces[chain] = state, _joined([run.traces[chain], trace])
            at_once = max(1, int(_ROUND_SECONDS * len(sizes) / (time.perf_counter() - began)))
            run.segments += len(sizes)
            if run.length == run.goal:
                self._decide(run)
            if self.warming_up(run):
                report("warming up", run.segments, sum(self._sampler.windows))
            else:
                report(f"{run.length} draws a chain", run.length, max(self._expected, run.goal))
            yield
