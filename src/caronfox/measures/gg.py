"""The generalized gamma measure of Caron and Fox (2017)."""

from collections.abc import Mapping

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Array
from caronfox.errors import CaronFoxError
from caronfox.measures.base import Family, Parameter
from caronfox.measures.terms import REACH, Terms

SIGMA_MEANING = (
    "Sparsity. The nearer to 1, the more nodes have a single neighbour. Below 0 it describes a "
    "dense network."
)


class GeneralizedGamma(Family):
    """ρ(w) = η w^(−1−σ) e^(−τw) / Γ(1−σ).

    Args:
        sigma: σ < 1. Graphs are dense for σ < 0, and sparse from 0 on.
        tau: τ > 0, the rate at which large weights die out.
        eta: η > 0, the size.
        log_eta: log η, in place of `eta`.
    """

    name = "gg"
    _title = "generalized gamma (GG)"
    shape = (
        Parameter(
            "sigma",
            "log1m",
            (1e-6, 1e3),
            typical=(0.0, 2.0),
            help="the index, below 1",
            meaning=SIGMA_MEANING,
        ),
        Parameter(
            "tau",
            "log",
            (1e-12, 1e12),
            typical=(2.0, 3.0),
            help="the cut-off of large weights",
            meaning="Holds back the hubs: weights much above 1 / tau are rare.",
        ),
    )

    def __init__(
        self, *, sigma: float, tau: float, eta: float | None = None, log_eta: float | None = None
    ) -> None:
        self.sigma = validate.real("sigma", sigma)
        if self.sigma >= 1:
            raise CaronFoxError(f"sigma must be below 1, not {self.sigma:g}")
        self.tau = validate.positive("tau", tau)
        super().__init__(eta, log_eta)

    @staticmethod
    def _unit_terms(values: Mapping[str, Array], reach: float = REACH) -> Terms:
        sigma = values["sigma"][..., None]
        return Terms.part(np.where(sigma < 1, 0.0, np.nan), sigma, values["tau"][..., None])

    @staticmethod
    def _guess(index: float, rate: float) -> dict[str, float]:
        return {"sigma": index, "tau": rate}
