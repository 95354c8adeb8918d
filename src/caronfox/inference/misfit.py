"""A fit whose draws are far from its graph says so when it is made, and whenever it is used."""

import warnings
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from caronfox.errors import CaronFoxWarning
from caronfox.graph import Graph, skeleton
from caronfox.inference.nearness import expected_repeats
from caronfox.inference.posterior import Posterior
from caronfox.models.two_mode_space import side_models

FEW_NODES = 30  # Fewer say next to nothing about a model.
FEW_EDGES = 1000  # With more, a model that suits the graph has its parameters pinned down.
_MOST_MERGED = 0.1  # Draws may lose this share of the edges to repeats without a warning.
_KNOWN: WeakKeyDictionary[Posterior, list[str]] = WeakKeyDictionary()


def is_starlike(graph: Graph) -> bool:
    """Whether one node holds most of the edges."""
    return bool(graph.degrees.max() > 0.5 * graph.n_edges)


def blends_were_tried(posterior: Posterior) -> bool:
    """If so, no other `--model` would come nearer."""
    return bool(posterior.choice) or all(
        own.name == "blend" for own in side_models(posterior.model)
    )


def _remedy(posterior: Posterior) -> str:
    """What to try when a fit's draws are unlike the graph."""
    if posterior.model.fixed or posterior.model.priors:
        return "fit it without --fix and --prior"
    if not blends_were_tried(posterior):
        return "fit with --model auto or --model blend"
    return "fit other --components, such as gg,gg,pgg; `caronfox twin` keeps the degrees"


def _lost_to_repeats(posterior: Posterior) -> float:
    """The share of the edges that draws lose because their hubs meet more than the graph's do.

    A fit follows the number of links, and infers repeated ones only where there is an edge. Hubs
    that avoid each other leave few to infer, but in a draw they meet as chance has it.
    """
    graph = skeleton(posterior.graph)
    if posterior.two_mode or graph.n_edges < FEW_EDGES or is_starlike(graph):
        return 0.0
    inferred = float(posterior.draws["links"].mean()) - graph.n_edges
    return (expected_repeats(posterior.weights.mean) - inferred) / graph.n_edges


def _find(posterior: Posterior) -> list[str]:
    found, near = [], posterior.nearness
    if near and near.nodes.real >= FEW_NODES and (faults := " and ".join(near.faults())):
        remedy = _remedy(posterior)
        found.append(f"this fit's draws are far from the graph in {faults}: {near}; {remedy}")
    if _MOST_MERGED < (lost := _lost_to_repeats(posterior)) < 1:
        found.append(
            "the graph's hubs are linked to each other less than chance would have them; in this "
            f"fit's draws they share many links, which merge, so a draw has about {lost:.0%} too "
            "few edges; `caronfox twin` keeps the degrees, and who links to whom"
        )
    return found


def misfits_of(posterior: Posterior) -> list[str]:
    """The ways in which the fit's draws are unlike the graph, by more than chance."""
    if posterior not in _KNOWN:
        _KNOWN[posterior] = _find(posterior)
    return list(_KNOWN[posterior])


def warn_of(misfits: Iterable[str]) -> None:
    """Say again what `misfits_of` found, at the line that called the caller."""
    for text in misfits:
        warnings.warn(text, CaronFoxWarning, stacklevel=3)
