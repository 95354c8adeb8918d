"""The degrees of a population whose p-sample has the observed degrees.

A fresh draw of the measure has hubs and a size of its own. Here the draw says only what a sample
cannot: how many nodes it missed, and by how much each degree grows.
"""

from collections.abc import Sequence

import numpy as np

from caronfox._core.types import Ints
from caronfox.errors import CaronFoxError
from caronfox.twins.wiring.resizing import evenly, whole, with_ends


def _grown(rng: np.random.Generator, sampled: Ints, drawn: Ints, p: float) -> Ints:
    """The whole degrees of the nodes with these rising `sampled` ones, and of those with none.

    The draw is p-sampled too, and each node grows as the drawn node of its standing there did.
    """
    kept = rng.binomial(drawn, p)
    order = np.lexsort((rng.random(len(drawn)), kept))
    seen = max(1, int(np.count_nonzero(kept)))
    missed, found = order[:-seen], order[-seen:]
    growth = (drawn[found] / np.maximum(kept[found], 1))[evenly(rng, seen, len(sampled))]
    unseen = evenly(rng, len(missed), round(len(sampled) * len(missed) / seen))
    return np.concatenate([np.sort(drawn[missed])[unseen], whole(rng, sampled * growth)])


def anchored(
    rng: np.random.Generator, observed: list[Ints], drawn: list[Ints], scales: Sequence[float]
) -> list[Ints]:
    """The degrees of each side, in a population `scales` times that of the `observed` ones.

    `drawn` are those of a graph of the measure at that size. The edges are just as many as are due.
    """
    sides = []
    for own, model, scale, partners in zip(observed, drawn, scales, scales[::-1], strict=True):
        own = np.sort(own)[evenly(rng, len(own), round(scale * len(own)))]
        own = _grown(rng, own, model, 1 / partners) if partners > 1 else rng.binomial(own, partners)
        sides.append(own[own > 0])
    two_mode = len(sides) == 2
    limits = [len(own) - (not two_mode) for own in sides[::-1]]
    if min(limits) < 1:
        raise CaronFoxError("a population this small has no edge; raise the scale")
    ends_an_edge = 1 if two_mode else 2
    ends = ends_an_edge * round(scales[0] * scales[-1] * observed[0].sum() / ends_an_edge)
    return [with_ends(rng, own, ends, limit) for own, limit in zip(sides, limits, strict=True)]
