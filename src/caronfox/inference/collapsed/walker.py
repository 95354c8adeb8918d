"""The collapsed sampler's moves on the parameters, and their tuning."""

import math

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats
from caronfox.inference.collapsed.metropolis import walk
from caronfox.inference.collapsed.proposal import (
    NO_SIZES,
    Proposal,
    Sample,
    around,
    explore,
    fitted,
    monomials_of,
)
from caronfox.inference.conditionals.saddle import Histogram, Work, workspace
from caronfox.inference.sampler import Arrays
from caronfox.inference.start import Start, rough_log_posterior
from caronfox.measures.terms import Terms
from caronfox.models.space import Space

_MOVES = 4  # A step makes enough independent proposals to accept about this many,
_LEAST_TRIES, _MOST_TRIES = 4, 48  # within this range.
_BATCH = 128  # About this many proposals are drawn at once,
_BATCH_STEPS = 8, 16  # for from this many steps to this many.
_LOCAL_TRIES = 6  # A local move of this many tries comes before each batch.
_LOCAL_LOG_SCALES = -1.5, 0.7  # The range of the log of its length, in sds.
_CANDIDATES = 8  # A chain starts at the first of this many points that is possible.
_FIRST_SQUARED, _FIRST_CUBED = 5, 3  # The monomials of a checkpoint that does not list them.


def _tuning(proposal: Proposal, sample: Sample, tries: int) -> Arrays:
    return proposal._asdict() | sample._asdict() | {"tries": np.array(tries)}


def _proposal(tuning: Arrays) -> Proposal:
    monomials = monomials_of(len(tuning["centre"]), _FIRST_SQUARED, _FIRST_CUBED)
    fields: Arrays = {"monomials": monomials, "sizes": NO_SIZES} | tuning
    return Proposal(*(fields[name] for name in Proposal._fields))


def first_tuning(proposal: Proposal, sample: Sample) -> Arrays:
    """The tuning for a proposal, with the sample that it was fitted to."""
    return _tuning(proposal, sample, _LEAST_TRIES + 2 * len(proposal.centre))


def set_out(start: Start, rng: np.random.Generator, chains: int) -> tuple[list[Floats], Arrays]:
    """A point for each chain, spread twice as wide as the posterior, and their first tuning."""
    space, mode, degrees = start
    log_posterior = rough_log_posterior(space, degrees)
    parts = zip(space.components, space.columns, strict=True)
    sizes = np.array([own.stop - 1 for part, own in parts if part.log_size is None], np.int64)
    proposal, sample = explore(log_posterior, around(mode.x, mode.covariance, sizes), rng)
    found = []
    for _ in range(chains):
        spread = proposal.place(2 * rng.standard_normal((_CANDIDATES, len(mode.x)))).x
        points = np.vstack([spread, mode.x])
        found.append(points[np.isfinite(log_posterior(points)).argmax()])
    return found, first_tuning(proposal, sample)


def retuned(tuning: Arrays, path: Floats, *, every_try: bool = True) -> Arrays:
    """The tuning after the chains have visited the rows of `path`, in order.

    Only a path with a row for `every_try`, and not just for every step, shows how many to make.
    """
    moved = np.mean(path[1:, 0] != path[:-1, 0])
    tries = int(np.clip(math.ceil(_MOVES / max(moved, 1e-3)), _LEAST_TRIES, _MOST_TRIES))
    tries = tries if every_try else int(tuning["tries"])
    newer = Sample.weighted(*np.unique(path, axis=0, return_counts=True))
    sample = Sample(tuning["x"], tuning["weights"]).followed_by(newer)
    return _tuning(fitted(sample, _proposal(tuning)), sample, tries)


class Walker:
    """One chain's parameters `x`. Proposals are drawn in batches, to keep Python out of the way."""

    def __init__(self, space: Space, tuning: Arrays, x: Floats, seed: int) -> None:
        self._space, self._proposal, self.x = space, _proposal(tuning), x
        self._generator, self._rng = seeds.generator(seed, "noise"), seeds.stream(seed, "walk")
        self._path = np.zeros(int(tuning["tries"]), np.int64)
        self._points: Floats = x[None]
        self._next = 1

    def _local_noise(self) -> Floats:
        """That of `x`, and then a random walk from it, for where other proposals seldom land.

        It goes by way of a midpoint, around which its own proposals are independent.
        """
        size = len(self.x)
        scale = math.exp(self._generator.uniform(*_LOCAL_LOG_SCALES)) / math.sqrt(max(1, size))
        steps = scale * self._generator.standard_normal((_LOCAL_TRIES + 1, size))
        steps[1:] += steps[0]
        steps[0] = 0
        return self._proposal.noise_of(self.x[None]) + steps

    def _refill(self, histogram: Histogram) -> None:
        """Draw a batch of proposals, and make the local move that its first rows hold."""
        size = len(self._path) * int(np.clip(_BATCH // len(self._path), *_BATCH_STEPS))
        noise = np.vstack([self._local_noise(), self._proposal.draw_noise(self._generator, size)])
        self._points, log_density, log_jacobian = self._proposal.place(noise)
        self._points[0] = self.x
        self._terms, log_prior = self._space.evaluate(self._points)
        self._log_ratio = log_prior - log_density
        work, path = workspace(histogram, self._terms), np.empty(_LOCAL_TRIES, np.int64)
        local_ratio = log_prior + log_jacobian
        self._current = walk(self._rng, self._terms, local_ratio, 0, 1, histogram, work, path)
        self._next = 1 + _LOCAL_TRIES

    def step(self, histogram: Histogram) -> tuple[Terms, Work]:
        """Move `x`, leaving its law given `histogram` invariant. Returns its terms and its root."""
        if self._next == len(self._points):
            self._refill(histogram)
        work = workspace(histogram, self._terms)
        self._current = walk(
            self._rng,
            self._terms,
            self._log_ratio,
            self._current,
            self._next,
            histogram,
            work,
            self._path,
        )
        self._next += len(self._path)
        self.x = self._points[self._current]
        return self._terms.at(self._current), work

    @property
    def visited(self) -> Floats:
        """Where the last step stood after each of its proposals."""
        return self._points[self._path]
