"""Choosing a model by its evidence: a blend's components, or among the mGG, the GG and blends.

Evidence is Laplace's approximation. Every candidate is judged under the proper priors that blends
have, since the default prior of a single family is improper in η.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from caronfox.errors import CaronFoxError
from caronfox.graph import Graph
from caronfox.inference.nearness import nearness
from caronfox.inference.network import Network
from caronfox.inference.start import Start, find_start, grow, race, settle
from caronfox.measures.terms import log_sum
from caronfox.models.model import AUTO, Model, with_components
from caronfox.models.space import Space
from caronfox.models.two_mode import TwoMode

MOST_COMPONENTS = 5  # The sampler slows down with each, as they come to stand in for each other.
_VERY_STRONG = 5.0  # The log Bayes factor that Kass and Raftery (1995) call very strong evidence.
# With n nodes in a tail of index a, hubs too rare to be seen hold n^(1/a − 1) of its weight. Under
# this index that share falls so slowly that most draws come out too small, and a few far too large.
_LEAST_TAIL = 1.5
_CREDIBLE_SDS = 2  # About 98% of a Gaussian posterior lies above its mode less this many sds.
_MOST_REPLACED = 2  # A Pareto tail is tried in place of up to this many GG components.
_NEGLIGIBLE_KS = 0.005  # A component that moves the degrees by less hardly matters.
_STRONG = 3.0  # What they call strong evidence. A GG needs it against the mGG.


class Candidate(NamedTuple):
    """A model that was weighed, and the log of its Bayes factor against the one that was taken."""

    start: Start
    log_bayes_factor: float


class Choice(NamedTuple):
    """The start of the model that was taken, and for "auto" the candidates by name."""

    start: Start
    candidates: dict[str, Candidate]


def _gain(other: Start, start: Start) -> float:
    """The log Bayes factor of `other` over `start`, which have the same multigraph degrees."""
    return other.mode.evidence - start.mode.evidence


def _with_tail(network: Network, model: Model, start: Start, count: int) -> Start:
    """A pGG in place of the `count` GG components whose typical weights are largest."""
    terms = start.space.evaluate(start.mode.x[None])[0].at(0)
    order = np.argsort((2 - terms.sigma) / terms.rate)
    kept, replaced = order[:-count], order[-count:]
    space = Space(with_components(model, ("gg",) * len(kept) + ("pgg",)), len(network.edges))
    known = [start.mode.x[start.space.columns[j]] for j in kept]
    first, log_psi = replaced[0], float(log_sum(terms.log_psi_by_term(space.u)[replaced]))
    # A tail adds weight, so the rest of the component is also tried at a higher rate.
    guesses = [
        space.components[-1].guess(terms.sigma[first], terms.rate[first] * factor, log_psi, space.u)
        for factor in (1, 4)
    ]
    return race(space, start.degrees, [np.concatenate([*known, guess]) for guess in guesses])


def _least_credible_tail(tailed: Start) -> float:
    """The last component's tail index, at the low end of the posterior that draws come from."""
    space, mode, _ = tailed
    points = np.vstack([mode.x, mode.x + mode.axes.T])
    tails = space.values(points)[f"tail{space.components[-1].suffix}"]
    return float(tails[0] - _CREDIBLE_SDS * np.linalg.norm(tails[1:] - tails[0]))


def _price(start: Start) -> float:
    """The log evidence that one more component has to gain.

    Any misfit shows in a large enough graph, and needless components slow the chains, so the price
    rises to log n. It stays under the 2 n ks² that it takes to matter, by Pinsker's inequality.
    """
    nodes = len(start.degrees)
    return max(_VERY_STRONG, min(math.log(nodes), 2 * nodes * _NEGLIGIBLE_KS**2))


def _blended(network: Network, model: Model, start: Start, seed: int, tail: bool) -> Start:
    """Add GG components, and then try a Pareto `tail`. Each change needs very strong evidence."""
    for count in range(2, MOST_COMPONENTS + 1):
        larger = grow(network, with_components(model, ("gg",) * count), start)
        if _gain(larger, start) < _price(start):
            break
        start = settle(network, larger, seed)
    if not tail:
        return start
    present = len(start.space.components)
    # A pGG has one parameter more than a GG, so in a full blend it has to replace two.
    counts = range(2 if present == MOST_COMPONENTS else 1, min(present, _MOST_REPLACED) + 1)
    tried = (_with_tail(network, model, start, count) for count in counts)
    tailed = max(tried, key=lambda other: _gain(other, start))
    if _gain(tailed, start) < _VERY_STRONG or _least_credible_tail(tailed) < _LEAST_TAIL:
        return start
    return settle(network, tailed, seed)


def _among_families(network: Network, seed: int, tail: bool) -> Choice:
    """The mGG, unless the best blend, which may be one GG, has enough evidence against it."""
    mgg, gg = (find_start(network, Model("blend", components=name), seed) for name in ("mgg", "gg"))
    blend = _blended(network, Model("blend"), gg, seed, tail)
    starts = {"mgg": mgg, "gg": gg} | ({} if blend is gg else {"blend": blend})
    # Each model imputes the hidden links in its own favour, so the mGG's give it the doubt.
    evidence = {name: start.evidence_given(mgg.degrees) for name, start in starts.items()}
    rival, added = list(starts)[-1], len(blend.space.components) - 1
    needed = max(_STRONG, added * _price(blend))
    taken = rival if evidence[rival] - evidence["mgg"] >= needed else "mgg"
    # A single family is fitted under its own priors, exactly as if it had been named.
    start = blend if taken == "blend" else find_start(network, Model(taken), seed)
    factors = {name: value - evidence[taken] for name, value in evidence.items()}
    return Choice(start, {name: Candidate(starts[name], factors[name]) for name in starts})


def choose(network: Network, model: Model, seed: int, *, tail: bool = True) -> Choice:
    """Settle whatever the model leaves open. Without `tail`, a blend has GG components only."""
    if model.name == AUTO:
        return _among_families(network, seed, tail)
    if model.components is not None:
        return Choice(find_start(network, model, seed), {})
    first = find_start(network, with_components(model, ("gg",)), seed)
    return Choice(_blended(network, model, first, seed, tail), {})


def _ks(graph: Graph, starts: Sequence[Start]) -> float | None:
    sides: list[Any] = [start.measure() for start in starts]
    try:
        return nearness(graph, [sides[0] if len(sides) == 1 else TwoMode(*sides)]).ks
    except CaronFoxError:  # Its graphs are beyond a float.
        return None


def standings(graph: Graph, sides: Sequence[Choice]) -> dict[str, Any] | None:
    """Each candidate's `log_bayes_factor` and its mode's `ks`, or None if there was no choice.

    With two sides, a candidate stands on each side that weighed it, and their evidence adds up.
    """
    found = {}
    for name in dict.fromkeys(name for side in sides for name in side.candidates):
        starts, factors = zip(
            *(side.candidates.get(name, (side.start, 0.0)) for side in sides), strict=True
        )
        found[name] = {"log_bayes_factor": float(sum(factors)), "ks": _ks(graph, starts)}
    return found or None
