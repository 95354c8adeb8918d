"""Newton's method with finite differences, for a function that is cheap in batches."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Floats, Ints

_WIDEST = 3.0  # The longest step, and the largest sd, in any direction.
_DIFFERENCE = 0.05  # The step of the finite differences, in sds.
_LEAST_GAIN = 0.01  # The climb ends at a step that gains less.
_LENGTHS = np.array([1, 0.2, 0.5, 2])  # A step tries these multiples of Newton's move,
_DAMPINGS = np.linspace(0, 1, 9)  # and dampings this far, in logs, up the range of curvatures.

Objective = Callable[[Floats], Floats]
"""From points, one to a row, to the function's values."""


class Mode(NamedTuple):
    """A point, the function there, and the axes of Laplace's approximation, each one sd long."""

    x: Floats
    value: float
    axes: Floats

    @property
    def covariance(self) -> Floats:
        """The inverse of the negative Hessian."""
        return np.asarray(np.einsum("ik,jk->ij", self.axes, self.axes))

    @property
    def evidence(self) -> float:
        """Laplace's approximation to the log of the integral of exp(function)."""
        return self.value + float(np.linalg.slogdet(self.axes * (2 * np.pi) ** 0.5)[1])


@cache
def _stencil(size: int) -> tuple[Floats, Ints, Ints]:
    """A step up each axis, one down each, and one up each pair of axes; and those pairs."""
    i, j = np.triu_indices(size, 1)
    unit = np.eye(size)
    return np.concatenate([unit, -unit, unit[i] + unit[j]]), i, j


def _around(function: Objective, x: Floats, moves: Floats) -> Floats:
    """The function at (climber, move), in one batch."""
    return function((x[:, None] + moves).reshape(-1, x.shape[1])).reshape(moves.shape[:2])


def _derivatives(
    function: Objective, x: Floats, value: Floats, axes: Floats
) -> tuple[Floats, Floats]:
    """Each climber's gradient and Hessian, by differences along its axes, or NaN at a bound."""
    count, size = x.shape
    stencil, i, j = _stencil(size)
    steps, rise = np.empty_like(axes), np.empty((count, len(stencil)))
    stuck: Array = np.ones(count, bool)
    for shrink in (1, 0.1, 0.01):
        steps[stuck] = axes[stuck] * _DIFFERENCE * shrink
        moves = stencil @ steps[stuck].mT
        rise[stuck] = _around(function, x[stuck], moves) - value[stuck, None]
        stuck = np.asarray(~np.isfinite(rise).all(axis=1))
        if not stuck.any():
            break
    rise[stuck] = np.nan
    up, down, both = np.split(rise, [size, 2 * size], axis=1)
    hessian = (up + down)[:, None] * np.eye(size)
    hessian[:, i, j] = hessian[:, j, i] = both - up[:, i] - up[:, j]
    back = np.linalg.inv(steps)
    return np.einsum("cki,ck->ci", back, up - down) / 2, back.mT @ hessian @ back


def _newton(gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
    """Each climber's moves, at several dampings and lengths, and its new axes."""
    curvature, directions = np.linalg.eigh(-hessian)
    curvature = np.maximum(np.abs(curvature), _WIDEST**-2)[:, None]
    least, most = curvature.min(axis=2, keepdims=True), curvature.max(axis=2, keepdims=True)
    damping = least * (10 * most / least) ** _DAMPINGS[:, None]
    slope = gradient[:, None] @ directions
    moves = np.hstack([slope / curvature * _LENGTHS[:, None], slope / (curvature + damping)])
    moves /= np.maximum(1, np.linalg.norm(moves, axis=2, keepdims=True) / _WIDEST)
    return moves @ directions.mT, directions / np.sqrt(curvature)


def climb_together(function: Objective, modes: Sequence[Mode], steps: int) -> list[Mode]:
    """Take each point up to `steps` damped Newton steps uphill. They share their batches."""
    x, axes = np.array([mode.x for mode in modes]), np.array([mode.axes for mode in modes])
    value = function(x)
    going = np.flatnonzero(np.isfinite(value))
    for _ in range(steps if x.size else 0):
        if not len(going):
            break
        gradient, hessian = _derivatives(function, x[going], value[going], axes[going])
        free = np.isfinite(gradient).all(axis=1)
        if not len(going := going[free]):
            break
        moves, axes[going] = _newton(gradient[free], hessian[free])
        values = _around(function, x[going], moves)
        gain, best = values.max(axis=1) - value[going], values.argmax(axis=1)
        higher = gain > 0
        x[going[higher]] += moves[higher, best[higher]]
        value[going[higher]] += gain[higher]
        going = going[gain >= _LEAST_GAIN]
    return list(map(Mode, x, value.tolist(), axes))


def climb(function: Objective, mode: Mode, steps: int) -> Mode:
    """`climb_together`, for one point."""
    return climb_together(function, [mode], steps)[0]
