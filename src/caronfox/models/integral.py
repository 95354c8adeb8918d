"""Integrals against a measure, of functions of a node's expected number of neighbours."""

import math

import numpy as np

from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError
from caronfox.measures.base import Measure, terms_of
from caronfox.measures.terms import REACH, Terms, log_sum

_MOST_LOG_SLOPE = 340  # The edges are about the square of the slope, which has to fit a float.
_MOST_RATE = 1e150  # A weight over a rate is about 1 / rate², which has to fit one too.
_MOST_POINTS = 1e7  # Of the trapezoid rule.
_EVERYWHERE = slice(None)


class Integral:
    """The trapezoid rule in log w, which converges geometrically for these smooth integrands.

    A node of `measure` with the weight w has Ψ(`pair` w) neighbours on average, where Ψ is that
    of `partner`. The two are first tilted by `tilts`.
    """

    def __init__(
        self,
        measure: Measure,
        partner: Measure,
        pair: float,
        max_degree: int,
        tilts: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        def both(reach: float) -> tuple[Terms, Terms]:
            own, other = tilts
            return terms_of(measure, reach).tilted(own), terms_of(partner, reach).tilted(other)

        terms, others = both(REACH)
        if min(terms.rate.min(), others.rate.min()) == 0:
            raise CaronFoxError("the expected size is infinite when beta is 0")
        if max(terms.rate.max(), others.rate.max()) > _MOST_RATE:
            raise CaronFoxError(
                f"the weights are too small to integrate: beta / c, or tau, is over {_MOST_RATE:g}"
            )
        log_slope = math.log(pair) + float(log_sum(others.log_mean_by_term()))
        if log_slope > _MOST_LOG_SLOPE:
            raise CaronFoxError("the expected size is too large for a floating-point number")
        terms, others = both(REACH + max(0.0, log_slope))
        shape = 1 - terms.sigma
        damping = max(math.exp(log_slope), 1 / others.rate.min(), 1.0)
        # The step resolves the narrowest peak, and the ends lie where under e^−30 is left out.
        step = min(0.1, 0.5 / math.sqrt(max_degree + shape.max()))
        top = math.log(((60 + 3 * shape) / terms.rate).max())
        bottom = -30 - math.log(max(damping, terms.rate.max()))
        if (top - bottom) / step > _MOST_POINTS:
            raise CaronFoxError("sigma is too far below 0 to integrate")
        log_w = np.arange(bottom, top, step)
        self.w = np.exp(log_w)
        self.partner_terms = others
        self.log_neighbours = others.log_psi(pair * self.w)
        self.log_atoms = terms.log_density(self.w) + log_w + math.log(step)
        with np.errstate(over="ignore"):  # A product that overflows is rightly damped to 0.
            self._linear = np.exp(self.log_atoms + log_slope + log_w - damping * self.w).sum()
        self._linear_exact = math.exp(log_slope + float(terms.log_kappa(1, damping)))

    def __call__(self, log_integrand: Floats, *, linear: bool, where: slice = _EVERYWHERE) -> float:
        """∫ f(w) ρ(dw), for an f that is 0 outside `where`.

        `linear` says that f starts as Ψ(2w) does, and not as w² or higher. The mGG's mass under ε
        falls only as 1/|log ε|, so no grid reaches it. For a linear f, the grid's error on
        a w e^(−bw), whose integral is known, is therefore added back.
        """
        total = np.exp(log_integrand + self.log_atoms[where]).sum()
        return float(total + (self._linear_exact - self._linear if linear else 0))

    def of(self, values: Floats) -> float:
        """The same from f itself, which may start at any slope. Its first value shows which."""
        slope = values[0] / math.exp(self.log_neighbours[0])
        return float(values @ np.exp(self.log_atoms) + slope * (self._linear_exact - self._linear))
