"""The regressions that bend a proposal."""

import numpy as np

from caronfox._core.types import Floats

PENALTIES = np.geomspace(1e-3, 1e4, 8)  # Tried on the `shrunk` features' squared coefficients,
UNSHRUNK = 1e-6  # and at this share on the others', to keep the equations regular.


class Regressions:
    """Ridge regressions on the first few of some features, which share one factorisation."""

    def __init__(self, features: Floats, weights: Floats, shrunk: Floats) -> None:
        self._weights, self._weighted = weights, features * weights[:, None]
        gram = np.einsum("ni,nj->ij", self._weighted, features)
        self._penalties = np.outer(PENALTIES, shrunk + UNSHRUNK)
        penalised = gram + self._penalties[:, None] * np.eye(len(gram))
        # A triangle's leading block has the leading block of its inverse for an inverse.
        self._roots = np.linalg.inv(np.linalg.cholesky(penalised))

    def solve(self, target: Floats, used: int) -> tuple[Floats, float]:
        """Coefficients and error variance, at the penalty that cross-validates (GCV) best."""
        count, total = self._weights.sum(), (self._weights * target**2).sum()
        roots, penalties = self._roots[:, :used, :used], self._penalties[:, :used]
        moment = np.einsum("ni,n->i", self._weighted[:, :used], target)
        solutions = np.einsum("pij,pi->pj", roots, np.einsum("pij,j->pi", roots, moment))
        left = total - (solutions * (moment + penalties * solutions)).sum(axis=1)
        freedom = used - np.einsum("pij,pj->p", roots**2, penalties)
        spare = np.maximum(1 - freedom / count, 1e-3)
        errors = np.maximum(left, 1e-12 * count) / count / spare**2
        return solutions[errors.argmin()], float(errors.min())
