"""How sparse a graph is: the mGG against the GG, and then the sign of the GG's σ."""

import math
from dataclasses import dataclass

import numpy as np

from caronfox.checks.ratio import log_likelihood_ratio
from caronfox.errors import CaronFoxError
from caronfox.fits.fit import Fit, posterior_of
from caronfox.graph import Graph
from caronfox.inference.advice import varies_too_little
from caronfox.inference.misfit import FEW_NODES
from caronfox.inference.nearness import CLOSE_KS
from caronfox.inference.posterior import Posterior, interval
from caronfox.measures.base import terms_of
from caronfox.models.wiring import sides_of

DECISIVE = math.log(10)
"""A family wins if the graph is ten times as likely under it. Each has three parameters."""

_KS_999 = 1.95  # By chance, the ks of n values is above this over √n in one sample of 1,000.
_EVEN_ERRORS = 4  # Degrees are too even if they crowd at a value by this many standard errors,
_EVEN_SHARE = 0.05  # and at least this share of the nodes have that value.
_NEAR_ONE = 0.9  # The indices above this are those that set the mGG apart.
_CAUTION = (
    "A regime describes growth without end, which one finite graph cannot prove: "
    "this is only what its degrees resemble most."
)


@dataclass(frozen=True)
class Regime:
    """A verdict, and the evidence for it.

    Attributes:
        name: "dense", "sparse", "extremely sparse" or "undecided".
        log_ratio: The log likelihood ratio of the mGG to the GG.
        sigma: The `median`, `q025` and `q975` of the GG's σ.
        explanation: The reason, what it implies for growth, and a caution, in plain words.
    """

    name: str
    log_ratio: float
    sigma: dict[str, float]
    explanation: str


def _imitates_gamma(mgg: Posterior) -> bool:
    """Whether under one node is expected from the indices near 1, which make the mGG what it is."""
    terms = terms_of(sides_of(mgg.central_measure())[0].scaled(mgg.sample))
    nodes = np.exp(terms.log_psi_by_term(mgg.space.u))
    return bool(nodes[terms.sigma > _NEAR_ONE].sum() < 1)


def name_regime(
    ratio: tuple[float, float], sigma: dict[str, float], imitates_gamma: bool
) -> tuple[str, str]:
    """The regime and the reason, from bounds on the log ratio and the interval of σ."""
    least, most = ratio
    mgg_wins, gg_wins = least > DECISIVE, most < -DECISIVE
    index = f"sigma is {sigma['median']:.3g} ({sigma['q025']:.3g} to {sigma['q975']:.3g})"
    if mgg_wins and (imitates_gamma or sigma["q025"] <= 0):
        return "undecided", "the mGG fits better than the GG, but only by imitating a denser model"
    if mgg_wins:
        return "extremely sparse", "the mGG fits better than the GG"
    if sigma["q975"] < 0:
        return "dense", f"the GG's {index}, which is below 0"
    if sigma["q025"] <= 0:
        return "undecided", f"the GG's {index}, which may be on either side of 0"
    if gg_wins:
        return "sparse", f"the GG fits better than the mGG, and its {index}"
    if imitates_gamma:
        return "sparse", f"the GG's {index}, and the mGG keeps up only by imitating it"
    return "undecided", f"the GG's {index}, so it is not dense, but the mGG fits about as well"


def _growth(name: str, sigma: float) -> str:
    if name == "sparse":
        return (
            f"In the long run, N nodes would have about N^{2 / (1 + sigma):.2f} edges: "
            "the mean degree grows, but more slowly than N."
        )
    return {
        "dense": "In the long run, edges would grow as the square of the nodes.",
        "extremely sparse": (
            "In the long run, N nodes would have about N log N edges: the mean degree hardly grows."
        ),
        "undecided": "So it does not say how fast the edges would grow with the nodes.",
    }[name]


def is_too_even(graph: Graph) -> bool:
    """Whether the degrees crowd around some value more than any weights could make them.

    A degree is about Poisson given the weight, and in any mixture of Poisson laws the numbers of
    nodes have k n(k)² ≤ (k + 1) n(k − 1) n(k + 1). Grids, road maps and lattices break that.
    """
    if varies_too_little(graph.degrees, graph.n_edges / math.comb(graph.n_nodes, 2)):
        return True
    counts = np.append(np.bincount(graph.degrees)[1:], 0) + 0.5  # The half keeps the logs finite.
    below, at, above, k = counts[:-2], counts[1:-1], counts[2:], np.arange(2, len(counts))
    excess = np.log(k * at**2 / ((k + 1) * below * above))
    error = np.sqrt(4 / at + 1 / below + 1 / above)
    return bool(((excess > _EVEN_ERRORS * error) & (at > _EVEN_SHARE * graph.n_nodes)).any())


def _misfit(posterior: Posterior, title: str) -> str | None:
    """How a fit misses the graph, if by too much for its growth to stand for the graph's."""
    near = posterior.nearness
    if near is None:
        return f"{title}'s graphs are too large to compare with it"
    if near.ks > max(CLOSE_KS, _KS_999 / math.sqrt(near.nodes.real)):
        return f"{title} misses the degrees, by ks {near.ks:.3f}"
    faults = near.faults()
    return f"{title} is far off in {' and '.join(faults)}" if faults else None


def decide_regime(mgg: Fit, gg: Fit) -> Regime:
    """The regime of a graph, from its fits by the mGG and by the GG. A misfit names none."""
    same = np.array_equal(mgg.graph.edges, gg.graph.edges)
    if (mgg.model.name, gg.model.name) != ("mgg", "gg") or not same:
        raise CaronFoxError("the regime needs an mgg fit and a gg fit of the same graph")
    ratio = log_likelihood_ratio(posterior_of(mgg), posterior_of(gg))
    sigma = interval(gg.draws["sigma"])
    name, reason = name_regime(ratio, sigma, _imitates_gamma(posterior_of(mgg)))
    better, title = (mgg, "the mGG") if ratio[0] > DECISIVE else (gg, "the GG")
    if gg.graph.n_nodes < FEW_NODES:
        name, reason = "undecided", f"{gg.graph.n_nodes} nodes are too few to tell"
    elif is_too_even(gg.graph):
        name, reason = "undecided", "the degrees are more even than any of these models allows"
    elif misfit := _misfit(posterior_of(better), title):
        name, reason = "undecided", f"it would rest on a misfit, as {misfit}"
    opening = "The regime is undecided" if name == "undecided" else f"The graph looks {name}"
    explanation = f"{opening}: {reason}. {_growth(name, sigma['median'])} {_CAUTION}"
    return Regime(name, sum(ratio) / 2, sigma, explanation)
