"""What a typical graph of a model is like, with no simulation.

A mean can be far from every draw, as when one graph in a thousand has a giant hub. So the counts
here are those expected in half of all graphs: the ones with no atom hit by the median time t of
the first hit, where Ψ(t) = log 2. Their measure is e^(−tw) ρ(dw), which lacks only the atoms that
would rival all the others together. Loops are left out.
"""

import math
import warnings

import numpy as np

from caronfox._core.types import Floats
from caronfox.errors import CaronFoxWarning
from caronfox.measures.base import Measure, terms_of
from caronfox.models.directed import Directed
from caronfox.models.expectations import expect
from caronfox.models.integral import Integral
from caronfox.models.wiring import AnyMeasure, sides_of, wiring_of

_LOG_TIMES = np.linspace(-60, 20, 41)  # Where the median time is looked for.
_FINEST = 100  # The grid of weights resolves single degrees up to this one.
_DUST = 1e-5  # Atoms with fewer neighbours than this matter only as leaves.
_LOG_BIN = 0.05  # Values this close in logs are taken together.
_SETTLED_SIZE = 0.5  # Draws that lie within this share of the mean need no warning.


def _median_time(measure: Measure) -> float:
    log_psi = terms_of(measure).log_psi(np.exp(_LOG_TIMES))
    return math.exp(np.interp(math.log(math.log(2)), log_psi, _LOG_TIMES))


def binned(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Positive values with their counts, where close ones are merged into their mean."""
    bins = np.unique(np.log(values) // _LOG_BIN, return_inverse=True)[1]
    sums, totals = np.bincount(bins, counts * values), np.bincount(bins, counts)
    return sums[totals > 0] / totals[totals > 0], np.asarray(totals[totals > 0], float)


class Typical:
    """A typical graph's `nodes` and `edges`, and the `edges_sd` among such graphs."""

    def __init__(self, measure: AnyMeasure) -> None:
        wiring, sides = wiring_of(measure), sides_of(measure)
        times = list(map(_median_time, sides))
        self.nodes = self.edges = from_hubs = 0.0
        neighbours, atoms = [], []
        for own, other in enumerate(wiring.partners):
            tilts = times[own], times[other]
            integral = Integral(sides[own], sides[other], wiring.pair, _FINEST, tilts)
            mean = np.exp(integral.log_neighbours)
            with np.errstate(divide="ignore"):
                self.nodes += integral(np.log(-np.expm1(-mean)), linear=True)
            self.edges += integral(integral.log_neighbours, linear=True) / 2
            from_hubs += integral(2 * integral.log_neighbours, linear=False)
            neighbours.append(mean[mean > _DUST])
            atoms.append(np.exp(integral.log_atoms[mean > _DUST]))
        self.edges_sd = math.sqrt(self.edges + from_hubs)
        self._neighbours, self._atoms = binned(np.concatenate(neighbours), np.concatenate(atoms))

    def at_least(self, degrees: Floats) -> Floats:
        """The number of nodes with each of these degrees or a higher one."""
        from scipy.special import gammainc

        reached = (gammainc(degrees[:, None], self._neighbours) * self._atoms).sum(axis=1)
        return np.where(degrees > 1, reached, self.nodes)


def warn_if_size_varies(measure: AnyMeasure) -> None:
    """Tell a user who asked for a size if one draw can be far from it."""
    if isinstance(measure, Directed):  # Its arcs vary as the edges of its measure do.
        measure = measure.measure
    mean, typical = expect(measure, max_degree=1).edges, Typical(measure)
    if abs(typical.edges - mean) + 2 * typical.edges_sd > _SETTLED_SIZE * mean:
        warnings.warn(
            "one draw can be far from the size asked for, which is only a mean: this model's "
            f"graphs have {mean:,.0f} edges on average, and a typical one {typical.edges:,.0f} ± "
            f"{typical.edges_sd:,.0f}; a larger size, or a higher beta or tau, steadies it",
            CaronFoxWarning,
            stacklevel=3,
        )
