"""The paper's sampler: the first weights of a measure, in size-biased order."""

import math
import warnings
from dataclasses import dataclass

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.types import Floats
from caronfox.errors import CaronFoxWarning
from caronfox.measures.base import Measure, terms_of
from caronfox.measures.blend import Blend
from caronfox.measures.mgg import MixedGeneralizedGamma
from caronfox.models.wiring import require_measure
from caronfox.sampling.size_biased.arrivals import Mixed, Single

_BYTES_PER_ATOM = 32
_BYTES_PER_MERGED_ATOM = 120


@dataclass(frozen=True)
class SizeBiased:
    """The first atoms of one draw of a measure.

    Attributes:
        weights: W_1, W_2, … Each is picked from those left with a chance in proportion to it.
        indices: S_1, S_2, … For a GG, each is σ.
        mass_left: The expected sum of all the other weights, given the time of the last of these.
        seed: Gives the same atoms again.
    """

    weights: Floats
    indices: Floats
    mass_left: float
    seed: int


def _sources(measure: Measure) -> list[Mixed | Single]:
    if isinstance(measure, Blend):
        return [source for component in measure.components for source in _sources(component)]
    if isinstance(measure, MixedGeneralizedGamma):  # Its index is continuous, unlike its terms'.
        log_beta = math.log(measure.beta) if measure.beta else -math.inf
        width = measure.s_max - measure.s_min
        return [Mixed(measure.log_eta, log_beta, math.log(measure.c), measure.s_min, width)]
    terms = terms_of(measure)
    return list(map(Single, terms.log_eta, terms.sigma, np.log(terms.rate)))


def first_atoms(measure: Measure, atoms: int, seed: int) -> tuple[SizeBiased, float]:
    """The atoms, and the log of the time t at which the others have the measure e^(−tw) ρ(dw)."""
    sources = _sources(measure)
    per_atom = _BYTES_PER_ATOM if len(sources) == 1 else _BYTES_PER_MERGED_ATOM
    memory.require(float(per_atom) * atoms, f"drawing {atoms:.3g} atoms", "ask for fewer")
    rows = sources[0].first(seeds.stream(seed, "size-biased", 0), atoms)
    for position, source in enumerate(sources[1:], 1):
        rows = np.hstack([rows, source.first(seeds.stream(seed, "size-biased", position), atoms)])
        rows = rows[:, np.argsort(rows[0], kind="stable")[:atoms]]
    log_times, indices, weights = rows
    with np.errstate(over="ignore"):
        np.exp(weights, out=weights)
        if len(weights) < atoms:
            return SizeBiased(weights, indices, 0.0, seed), math.inf
        left = np.exp([source.log_mass_left(log_times[-1]) for source in sources]).sum()
    return SizeBiased(weights, indices, float(left), seed), float(log_times[-1])


def size_biased(measure: Measure, atoms: int, *, seed: seeds.Seed = None) -> SizeBiased:
    """The first `atoms` weights in size-biased order, by Proposition 1 of the mGG's paper.

    More atoms with the same seed continue the same sequence. A GG with σ < 0 has finitely many,
    and may give fewer than were asked for. A weight too small for a float is 0.

    Returns:
        `weights`, their `indices` S, the expected `mass_left`, and the `seed`.
    """
    require_measure(measure)
    drawn, _ = first_atoms(measure, validate.count("atoms", atoms), seeds.resolve(seed))
    if overflowed := np.count_nonzero(np.isinf(drawn.weights)):
        warnings.warn(
            f"{overflowed:,} of the weights are too large for a floating-point number, and are "
            "given as inf; with beta = 0 the largest is about exp(eta)",
            CaronFoxWarning,
            stacklevel=2,
        )
    return drawn
