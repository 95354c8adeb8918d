"""The mixed generalized gamma measure of Kilian, Guedj and Caron (2025)."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Array, Floats
from caronfox.errors import CaronFoxError
from caronfox.measures.base import Family, Mixing, Parameter
from caronfox.measures.terms import REACH, Terms

_ORDINARY = 30  # `REACH` has room for a β and a c within e^±this.


@cache
def _rule(order: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes on (0, 1), and the logs of their weights."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    return (nodes + 1) / 2, np.log(weights / 2)


class MixedGeneralizedGamma(Family):
    """ρ(w) = η · the mean over s in (s_min, s_max) of s c^s w^(−1−s) e^(−βw/c) / Γ(1−s).

    With `s_max` = 1, a graph of N nodes has about N log N edges.

    Args:
        beta: β ≥ 0, which cuts off large weights. At 0 the expected size is infinite.
        c: c > 0, the scale of the weights.
        eta: η > 0, the size.
        log_eta: log η, in place of `eta`.
        s_min: The least index (τ in the paper).
        s_max: The greatest index (α in the paper), with 0 ≤ `s_min` < `s_max` ≤ 1.
    """

    name = "mgg"
    _title = "mixed generalized gamma (mGG)"
    shape = (
        Parameter(
            "beta",
            "log",
            (1e-12, 1e12),
            typical=(-2.0, 3.0),
            help="the cut-off of large weights, 0 or more",
            meaning="Holds back the hubs: the higher it is, the smaller they are.",
        ),
        Parameter(
            "c",
            "log",
            (1e-12, 1e12),
            typical=(-4.0, 3.0),
            help="the scale of the weights",
            meaning="The scale of the weights. Weights much above c / beta are rare.",
        ),
        Parameter(
            "s_min",
            "logit",
            (0.0, 1.0),
            default=0.0,
            help="the least index",
            meaning="The low end of the range of sparsities that the model mixes.",
        ),
        Parameter(
            "s_max",
            "logit",
            (0.0, 1.0),
            default=1.0,
            help="the greatest index",
            meaning="The high end of that range. At 1, the mean degree grows only very slowly.",
        ),
    )
    _mixing = Mixing(low="s_min", high="s_max", scale="c")

    def __init__(
        self,
        *,
        beta: float,
        c: float,
        eta: float | None = None,
        log_eta: float | None = None,
        s_min: float = 0.0,
        s_max: float = 1.0,
    ) -> None:
        self.beta = validate.real("beta", beta)
        if self.beta < 0:
            raise CaronFoxError(f"beta must be 0 or more, not {self.beta:g}")
        self.c = validate.positive("c", c)
        if not math.isfinite(self.beta / self.c):
            raise CaronFoxError("beta / c is too large for a floating-point number")
        self.s_min = validate.real("s_min", s_min)
        self.s_max = validate.real("s_max", s_max)
        if not 0 <= self.s_min < self.s_max <= 1:
            raise CaronFoxError(
                f"s_min and s_max must have 0 <= s_min < s_max <= 1, not {s_min} and {s_max}"
            )
        super().__init__(eta, log_eta)

    def _terms(self, reach: float = REACH) -> Terms:
        extreme = max(abs(math.log(self.c)), abs(math.log(self.beta or 1)))
        return super()._terms(reach + max(0.0, 2 * (extreme - _ORDINARY)))

    @staticmethod
    def _unit_terms(values: Mapping[str, Array], reach: float = REACH) -> Terms:
        # With n nodes, the rule's relative error on z^s is about exp(−4n² / |log z|),
        # which is e^−40 at n² = 10 reach. Multiples of 8 suit SIMD.
        nodes, log_weights = _rule(8 * math.ceil(math.sqrt(10 * reach) / 8))
        beta, c, low, high = (values[name][..., None] for name in ("beta", "c", "s_min", "s_max"))
        s = np.minimum(low + np.where(low < high, high - low, np.nan) * nodes, 1 - 2**-53)
        return Terms.part(log_weights + np.log(s) + s * np.log(c), s, beta / c)

    @staticmethod
    def _guess(index: float, rate: float) -> dict[str, float]:
        # The lower c is, the more the low indices count: c = 1 acts as σ = 1, and e^−12 as σ = 0.
        c = math.exp(12 * max(index, -0.5) - 12)
        return {"beta": rate * c, "c": c, "s_min": 0.1, "s_max": 0.9}
