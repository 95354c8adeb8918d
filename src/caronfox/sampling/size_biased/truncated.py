"""Graphs from the first size-biased weights.

The mGG's mass left after n atoms falls only as 1/log n, so it cannot be dropped. It is kept as
dust: atoms so light that each end of a link in them is a new node of degree 1 and weight 0.
"""

import math
import warnings

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.jit import kernel
from caronfox._core.random import exponential, uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.errors import CaronFoxWarning, TooLargeError
from caronfox.graph import Graph, index_type
from caronfox.measures.base import Measure, terms_at
from caronfox.measures.terms import Terms
from caronfox.models.wiring import ONE_MODE
from caronfox.sampling.exact.atoms import draw_poisson
from caronfox.sampling.size_biased.weights import first_atoms

TOLERATED = 0.01
"""The share of the nodes of degree 2 or more that may be missing without a warning."""

_BYTES_PER_ATOM = 96
_BYTES_PER_EDGE = 48
_BYTES_PER_SORTED_ATOM = 32
_MOST_MASS = 1e150  # Its square has to fit a float.


@kernel
def _link(rng: Array, weights: Floats, loops: bool, out: Ints) -> int:
    """Toss each pair's coin, write the edges that `out` has room for, and count them all.

    The weights fall, so one pair's chance bounds the next ones', and most can be skipped (Miller
    and Hagberg, 2011).
    """
    edges = 0
    for i in range(len(weights)):
        if loops and ONE_MODE.loop * weights[i] ** 2 > exponential(rng):
            if edges < len(out):
                out[edges, 0] = out[edges, 1] = i
            edges += 1
        j, bound = i, ONE_MODE.pair * weights[i] ** 2
        while True:
            skip = exponential(rng) / bound
            if not skip < len(weights) - 1 - j:
                break
            j += 1 + int(skip)
            rate = ONE_MODE.pair * weights[i] * weights[j]
            if uniform(rng) * math.expm1(-bound) > math.expm1(-rate):
                if edges < len(out):
                    out[edges, 0], out[edges, 1] = i, j
                edges += 1
            bound = rate
    return edges


def _most_edges(rising: Floats) -> float:
    """A bound on the expected edges and loops among sorted weights: Σ min(1, 2 w_i w_j)."""
    with np.errstate(divide="ignore", over="ignore"):
        certain = 1 / ONE_MODE.pair  # The product of weights at which a pair's rate reaches 1.
        unsure = np.searchsorted(rising, certain / rising)
        below = np.concatenate([[0.0], np.cumsum(rising)])[unsure]
        ends = ONE_MODE.rate(rising, below) + (len(rising) - unsure) + (rising > certain)
        return float(ends.sum() / 2)


def link_weights(seed: int, weights: Floats, dust: float, loops: bool) -> Graph:
    """The graph on atoms of these `weights`, and on dust of that total mass."""
    rising = np.sort(weights)
    with np.errstate(over="ignore"):
        mass = float(rising.sum())
    if not mass + dust < _MOST_MASS:
        raise TooLargeError("the weights drawn are too large to link; raise beta or lower eta")
    most = _most_edges(rising)
    size = most + ONE_MODE.rate(dust, mass) + ONE_MODE.loop_rate(dust)
    what = f"a graph of up to {size:.3g} edges"
    memory.require(
        _BYTES_PER_EDGE * size + _BYTES_PER_SORTED_ATOM * len(weights), what, "lower its size"
    )

    falling = rising[::-1].copy()
    room = int(most + 10 * math.sqrt(most) + 10)  # If too little, the same coins are tossed again.
    while True:
        inner = np.empty((room, 2), index_type(len(falling)))
        room = _link(seeds.stream(seed, "pairs"), falling, loops, inner)
        if room <= len(inner):
            break
    inner = inner[:room]
    means = np.append(ONE_MODE.rate(dust, falling), ONE_MODE.loop_rate(dust))
    counts = draw_poisson(seeds.stream(seed, "dust"), means)
    leaves, pairs = counts[:-1], int(counts[-1])

    used = leaves > 0
    used[inner] = True
    heavy, attached = int(used.sum()), int(leaves.sum())
    nodes = heavy + attached + 2 * pairs
    number = np.cumsum(used, dtype=index_type(nodes)) - 1
    edges = np.empty((room + attached + pairs, 2), number.dtype)
    edges[:room] = number[inner]
    edges[room : room + attached, 0] = np.repeat(number, leaves)
    edges[room : room + attached, 1] = np.arange(heavy, heavy + attached)
    edges[room + attached :] = np.arange(heavy + attached, nodes).reshape(-1, 2)
    return Graph(edges, nodes, weights=np.concatenate([falling[used], np.zeros(nodes - heavy)]))


def _repeated(terms: Terms, ends: float) -> float:
    """The expected number of atoms with two or more of Poisson(`ends` · w) link ends."""
    return float(terms.psi(ends) - np.exp(math.log(ends) + terms.log_kappa(1, ends)))


def _shortfall(measure: Measure, atoms: int, log_time: float, mass: float) -> str | None:
    """What the graph lacks for having only these atoms, in words, unless it is negligible."""
    ends = ONE_MODE.pair * mass
    if not ends > 1e-6 or log_time > math.log(ends) + 30:  # No link, or no atom left that matters.
        return None
    time = math.exp(max(log_time, -600))
    terms = terms_at(measure, np.array([ends, time]))
    wanted, missing = _repeated(terms, ends), _repeated(terms.tilted(time), ends)
    if not missing > TOLERATED * max(wanted, 1):
        return None
    later = time  # Aim under the limit, and add four sds of the atoms found by then.
    while _repeated(terms.tilted(later), ends) > 0.8 * TOLERATED * wanted:
        later *= 1.1
    enough = max(float(terms.psi(later)), atoms)
    enough += 4 * math.sqrt(enough)
    return (
        f"{atoms:,} atoms are too few for this graph: about {missing / wanted:.1%} of its nodes "
        f"of degree 2 or more ({missing:.3g} of {wanted:.3g}) are broken up into nodes of "
        f"degree 1. About {enough:.3g} atoms would bring that under {TOLERATED:.0%}; "
        "the default, exact method has no such error"
    )


def truncated_graph(measure: Measure, atoms: int, seed: int, loops: bool) -> Graph:
    """The graph on `size_biased(measure, atoms, seed=seed)`, with a warning if they are too few."""
    memory.require(float(_BYTES_PER_ATOM) * atoms, f"linking {atoms:.3g} atoms", "ask for fewer")
    drawn, log_time = first_atoms(measure, atoms, seed)
    graph = link_weights(seed, drawn.weights, drawn.mass_left, loops)
    if text := _shortfall(measure, atoms, log_time, drawn.weights.sum() + drawn.mass_left):
        warnings.warn(text, CaronFoxWarning, stacklevel=3)
    return graph
