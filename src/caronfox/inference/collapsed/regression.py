"""The regressions that bend a proposal."""

import numpy as np

from caronfox._core.jit import vector
from caronfox._core.types import Floats

PENALTIES = np.geomspace(1e-3, 1e4, 8)  # Tried on the `shrunk` features' squared coefficients,
UNSHRUNK = 1e-6  # and at this share on the others', to keep the equations regular.
_BLOCK = 512  # So many points of every feature stay in the cache together.


@vector
def _add_products(left: Floats, right: Floats, out: Floats) -> None:
    """Add the lower triangle of left rightᵀ. BLAS may round by its number of threads."""
    for first in range(0, left.shape[1], _BLOCK):
        for i in range(len(left)):
            for j in range(i + 1):
                one, other = left[i, first : first + _BLOCK], right[j, first : first + _BLOCK]
                total = 0.0
                for n in range(len(one)):
                    total += one[n] * other[n]
                out[i, j] += total


class Regressions:
    """Ridge regressions on the first few of some features, which share one factorisation."""

    def __init__(self, features: Floats, weights: Floats, shrunk: Floats) -> None:
        by_feature = np.ascontiguousarray(features.T)
        self._weights, self._weighted = weights, by_feature * weights
        gram = np.zeros((len(by_feature), len(by_feature)))  # Cholesky reads the lower triangle.
        _add_products(self._weighted, by_feature, gram)
        self._penalties = np.outer(PENALTIES, shrunk + UNSHRUNK)
        penalised = gram + self._penalties[:, None] * np.eye(len(gram))
        # A triangle's leading block has the leading block of its inverse for an inverse.
        self._roots = np.linalg.inv(np.linalg.cholesky(penalised))

    def solve(self, target: Floats, used: int) -> tuple[Floats, float]:
        """Coefficients and error variance, at the penalty that cross-validates (GCV) best."""
        count, total = self._weights.sum(), (self._weights * target**2).sum()
        roots, penalties = self._roots[:, :used, :used], self._penalties[:, :used]
        moment = np.einsum("in,n->i", self._weighted[:used], target)
        solutions = np.einsum("pij,pi->pj", roots, np.einsum("pij,j->pi", roots, moment))
        left = total - (solutions * (moment + penalties * solutions)).sum(axis=1)
        freedom = used - np.einsum("pij,pj->p", roots**2, penalties)
        spare = np.maximum(1 - freedom / count, 1e-3)
        errors = np.maximum(left, 1e-12 * count) / count / spare**2
        return solutions[errors.argmin()], float(errors.min())
