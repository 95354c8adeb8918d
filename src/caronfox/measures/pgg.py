"""A generalized gamma measure with a power-law tail, after Ayed, Lee and Caron (2019).

Their measure spreads a GG over the rates τ e^(−v), for v > 0, with a share ∝ e^(−(a−1)v) of the
mean mass at each. This one takes v on an even grid, so it is exactly a sum of a few terms.
"""

import math
from collections.abc import Mapping

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Array
from caronfox.errors import CaronFoxError
from caronfox.measures.base import Family, Parameter
from caronfox.measures.gg import SIGMA_MEANING
from caronfox.measures.terms import REACH, Terms, log_sum

# Every rate adds to the cost of a fit. At this ratio the tail is within 1% of a power law for
# a − σ ≤ 2, and this many rates carry it over five powers of ten: from a leaf to a top hub.
_RATIO, _RATES = 3, 12
_V = math.log(_RATIO) * np.arange(_RATES)


class ParetoGeneralizedGamma(Family):
    """ρ(w) = η w^(−1−σ) / Γ(1−σ) · Σ p_k exp(−τw / 3^k), for k = 0 to 11.

    The p_k are ∝ 3^(−k (a−σ)), and add up to 1. Small weights are those of a GG. From about 1/τ
    to 10⁵/τ, ρ falls as w^(−1−a).

    Args:
        sigma: σ < 1. Graphs are dense for σ < 0, and sparse from 0 on.
        tau: τ > 0. The tail begins at weights of about 1/τ.
        tail: a > 1, the tail's index. The lower it is, the larger the hubs.
        eta: η > 0, the size.
        log_eta: log η, in place of `eta`.
    """

    name = "pgg"
    _title = "Pareto-tailed generalized gamma (pGG)"
    shape = (
        Parameter(
            "sigma",
            "log1m",
            (1e-6, 1e3),
            typical=(0.0, 0.5),
            help="the index, below 1",
            meaning=SIGMA_MEANING,
        ),
        Parameter(
            "tau",
            "log",
            (1e-12, 1e12),
            typical=(2.0, 3.0),
            help="1 / the tail's start",
            meaning="Where the hubs begin: weights above 1 / tau thin out as a power law.",
        ),
        # Both priors keep a away from 1, where hubs too rare to be seen would hold the mass.
        Parameter(
            "tail",
            "logm1",
            (0.1, 10),
            typical=(0.0, 0.5),
            help="the tail's index, above 1",
            meaning="How fast hubs thin out: the lower it is, the larger they are.",
        ),
    )

    def __init__(
        self,
        *,
        sigma: float,
        tau: float,
        tail: float,
        eta: float | None = None,
        log_eta: float | None = None,
    ) -> None:
        self.sigma = validate.real("sigma", sigma)
        if self.sigma >= 1:
            raise CaronFoxError(f"sigma must be below 1, not {self.sigma:g}")
        self.tau = validate.positive("tau", tau)
        self.tail = validate.real("tail", tail)
        if self.tail <= 1:
            raise CaronFoxError(f"tail must be above 1, not {self.tail:g}")
        super().__init__(eta, log_eta)

    @staticmethod
    def _unit_terms(values: Mapping[str, Array], reach: float = REACH) -> Terms:
        sigma, tau, tail = (values[name][..., None] for name in ("sigma", "tau", "tail"))
        log_odds = np.where((sigma < 1) & (tail > 1), sigma - tail, np.nan) * _V
        terms = Terms.part(log_odds - log_sum(log_odds)[..., None], sigma, tau * np.exp(-_V))
        return terms._replace(starts=np.arange(_RATES + 1))  # Each rate is a part of its own.

    @staticmethod
    def _guess(index: float, rate: float) -> dict[str, float]:
        return {"sigma": index, "tau": rate, "tail": 2.0}
