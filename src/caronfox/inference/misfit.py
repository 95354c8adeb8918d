"""A fit whose draws are far from its graph says so when it is made, and whenever it is used."""

import warnings
from collections.abc import Iterable

from caronfox.errors import CaronFoxWarning
from caronfox.graph import Graph, skeleton
from caronfox.inference.nearness import expected_repeats
from caronfox.inference.posterior import Posterior
from caronfox.models.model import Model
from caronfox.models.two_mode_space import side_models

FEW_NODES = 30  # Fewer say next to nothing about a model.
FEW_EDGES = 1000  # With more, a model that suits the graph has its parameters pinned down.
_MOST_MERGED = 0.1  # Draws may lose this share of the edges to repeats without a warning.


def is_starlike(graph: Graph) -> bool:
    """Whether one node holds most of the edges."""
    return bool(graph.degrees.max() > 0.5 * graph.n_edges)


def _remedy(model: Model) -> str:
    """What to try when a model's draws are unlike the graph."""
    if model.fixed or model.priors:
        return "fit it without --fix and --prior"
    if side_models(model)[0].name != "blend":
        return "fit with --model blend"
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


def misfits_of(posterior: Posterior) -> list[str]:
    """The ways in which the fit's draws are unlike the graph, by more than chance."""
    found, near = [], posterior.nearness
    if near and near.nodes.real >= FEW_NODES and (faults := " and ".join(near.faults())):
        remedy = _remedy(posterior.model)
        found.append(f"this fit's draws are far from the graph in {faults}: {near}; {remedy}")
    if _MOST_MERGED < (lost := _lost_to_repeats(posterior)) < 1:
        found.append(
            "the graph's hubs are linked to each other less than chance would have them; in this "
            f"fit's draws they share many links, which merge, so a draw has about {lost:.0%} too "
            "few edges; `caronfox twin` keeps the degrees, and who links to whom"
        )
    return found


def warn_of(misfits: Iterable[str]) -> None:
    """Say again what `misfits_of` found, at the line that called the caller."""
    for text in misfits:
        warnings.warn(text, CaronFoxWarning, stacklevel=3)
