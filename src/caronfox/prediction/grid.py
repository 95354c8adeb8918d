"""A grid in log w that is fine only where a measure needs it.

A GG term with σ far below 0 is a spike of width 1/√(1 − σ). The step shrinks smoothly towards
each spike, so that the trapezoid rule keeps its geometric convergence.
"""

import numpy as np

from caronfox._core.types import Array, Floats
from caronfox.measures.terms import Terms

_STEP = 0.1  # In log w, where no spike is near.
_SPIKE_STEP = 0.7  # At a spike, in its widths.
_WIDENING = 0.1  # Away from a spike, each step is longer than the last by at most this share.
_POWER = 8  # That of the smooth minimum over the spikes.


class Grid:
    """The points at which to integrate against any of these measures."""

    def __init__(self, measures: list[Terms]) -> None:
        terms = Terms.join(measures)
        shape = 1 - terms.sigma
        steps = _SPIKE_STEP / np.sqrt(shape)
        narrow = steps < _STEP
        self._spikes, self._steps = np.log(shape / terms.rate)[narrow], steps[narrow]

    def step(self, log_w: float | Array) -> Floats:
        """The distance between neighbouring points at `log_w`, which is also a point's weight."""
        away = _WIDENING * (np.asarray(log_w)[..., None] - self._spikes)
        by_spike = np.hypot(self._steps, away)  # The step that each spike alone would allow.
        crowding = ((_STEP / by_spike) ** _POWER).sum(axis=-1)
        return np.asarray(_STEP * (1 + crowding) ** (-1 / _POWER))

    def points(self, bottom: float, top: float, most: int) -> Floats | None:
        """The points from `bottom` to `top`, or None if they are over `most`."""
        points: list[float] = []
        x = bottom
        while x < top:
            if len(points) == most:
                return None
            points.append(x)
            x += self._stride(x)
        return np.array(points)

    def _stride(self, x: float) -> float:
        """From one point to the next: a Runge-Kutta step, of length 1, for dx/dk = step(x)."""
        at_start = self.step(x)
        at_middle = self.step(x + at_start / 2)
        at_middle_again = self.step(x + at_middle / 2)
        at_end = self.step(x + at_middle_again)
        return float(at_start + 2 * at_middle + 2 * at_middle_again + at_end) / 6
