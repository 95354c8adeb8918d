"""Newton's method with finite differences, for a function that is cheap in batches."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Floats

_WIDEST = 3.0  # The longest step, and the largest sd, in any direction.
_DIFFERENCE = 0.05  # The step of the finite differences, in sds.
_LEAST_GAIN = 0.01  # The climb ends at a step that gains less.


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


def _derivatives(function: Callable[[Floats], Floats], mode: Mode) -> tuple[Floats, Floats] | None:
    """The gradient and the Hessian, by differences along the axes."""
    size = len(mode.x)
    i, j = np.triu_indices(size, 1)
    unit = np.eye(size)
    stencil = np.concatenate([unit, -unit, unit[i] + unit[j]])
    for shrink in (1, 0.1, 0.01):
        steps = mode.axes * _DIFFERENCE * shrink
        rise = function(mode.x + np.einsum("ik,nk->ni", steps, stencil)) - mode.value
        if np.isfinite(rise).all():
            up, down, both = np.split(rise, [size, 2 * size])
            hessian = np.diag(up + down)
            hessian[i, j] = hessian[j, i] = both - up[i] - up[j]
            back = np.linalg.inv(steps)
            return back.T @ (up - down) / 2, back.T @ hessian @ back
    return None


def climb(function: Callable[[Floats], Floats], mode: Mode, steps: int) -> Mode:
    """Take up to `steps` damped Newton steps uphill, trying several dampings at once."""
    mode = mode._replace(value=float(function(mode.x[None])[0]))
    if not len(mode.x) or not np.isfinite(mode.value):
        return mode
    for _ in range(steps):
        derivatives = _derivatives(function, mode)
        if derivatives is None:
            break
        gradient, hessian = derivatives
        curvature, directions = np.linalg.eigh(-hessian)
        curvature = np.maximum(np.abs(curvature), _WIDEST**-2)
        slope = directions.T @ gradient
        damping = np.append(0, np.geomspace(curvature.min(), 10 * curvature.max(), 9))
        moves = slope / (curvature + damping[:, None])
        moves = np.concatenate([moves, np.outer([0.2, 0.5, 2], moves[0])]) @ directions.T
        moves /= np.maximum(1, np.linalg.norm(moves, axis=1) / _WIDEST)[:, None]
        values = function(mode.x + moves)
        best = values.argmax()
        gain = values[best] - mode.value
        mode = mode._replace(axes=directions / np.sqrt(curvature))
        if gain > 0:
            mode = mode._replace(x=mode.x + moves[best], value=float(values[best]))
        if gain < _LEAST_GAIN:
            break
    return mode
