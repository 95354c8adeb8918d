"""The check of link prediction: hide some edges, fit the rest, and see who finds them.

With a share h of the edges hidden, the same share of the unlinked pairs counts as hidden too. There
are too many of those to score, so a weighted sample stands for them.
"""

import os
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from caronfox._core import seeds, validate
from caronfox._core.types import Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.fits.fit import Fit, load_fit, posterior_of
from caronfox.fits.fitting import finished_fit, graph_for
from caronfox.graph import Graph, by_side, skeleton, with_edges
from caronfox.inference.overlapping.learning import wanted
from caronfox.inference.posterior import Posterior
from caronfox.models.model import AUTO, Model
from caronfox.models.two_mode_space import wanted_model
from caronfox.prediction.links import Chances

HOLD_OUT = 0.1
_SAMPLED = 100_000  # Unlinked pairs are drawn this often evenly, and as often by their degrees.
_CHUNK = 1024  # The pairs whose neighbours are compared at once.
_SURE = 1e-12  # No chance is taken nearer than this to 0 or 1, which keeps its log finite.
_BINS = np.concatenate([[0], np.logspace(-7, -1, 13), [0.2, 0.35, 0.5, 0.65, 0.8, 1]])
_LEAST_EXPECTED = 10  # A bin that expects fewer edges than this, and has fewer, is not shown.


class Calibration(NamedTuple):
    """By bin of chances: their mean, the share of the pairs that are edges, and those edges."""

    predicted: Floats
    observed: Floats
    edges: Floats


@dataclass(frozen=True)
class LinkCheck:
    """The result of `check_links`. `plots.calibration` draws it.

    Attributes:
        hold_out: The chance with which each edge was hidden.
        fit: The fit, with communities, to the other edges.
        held_out: How many hidden edges were scored: those whose two nodes keep an edge.
        auc: By method, the chance that a hidden edge scores above an unlinked pair. The methods are
            "communities", "weights" alone and, with one mode, "resource_allocation".
        log_score: For the first two: the log probability of what the hidden pairs are, divided by
            `held_out`. Higher is better.
        calibration: For the same two: their chances, against how often they come true.
        seed: Gives this result again.
    """

    hold_out: float
    fit: Fit
    held_out: int
    auc: dict[str, float]
    log_score: dict[str, float]
    calibration: dict[str, Calibration]
    seed: int

    def __repr__(self) -> str:
        scores = ", ".join(f"{name} {auc:.3f}" for name, auc in self.auc.items())
        return f"<LinkCheck of {self.held_out:,} hidden edges, by AUC: {scores}>"


class HeldOut(NamedTuple):
    """A graph with some edges hidden. Pairs are columns of two indices in `train`."""

    train: Graph
    edges: Ints
    unlinked: Ints
    """A sample. The first `even` of them are drawn evenly."""
    even: int
    stands_for: Floats
    """How many of the hidden unlinked pairs each of the sample stands for."""

    @classmethod
    def of(cls, graph: Graph, share: float, seed: int) -> "HeldOut":
        """Hide each edge but a loop with the chance `share`."""
        rng = seeds.generator(seed, "hidden edges")
        keep = (rng.random(graph.n_edges) >= share) | (graph.edges[:, 0] == graph.edges[:, 1])
        train, stays = with_edges(graph, keep), np.zeros(graph.n_nodes, bool)
        stays[graph.edges[keep]] = True
        hidden = graph.edges[~keep & stays[graph.edges].all(axis=1)]
        if not len(hidden):
            raise CaronFoxError(
                "no hidden edge joins two nodes that keep an edge; the graph is too small, or too "
                "much like a tree, for this share to be held out"
            )
        sides = by_side(train, np.arange(train.n_nodes))
        sampled, chance = np.empty((2, 2 * _SAMPLED), np.int64), np.ones((2, 2 * _SAMPLED))
        for end, nodes in enumerate([sides[0], sides[-1]]):
            degrees = train.degrees[nodes]
            by_degree = rng.choice(nodes, _SAMPLED, p=degrees / degrees.sum())
            sampled[end] = np.append(rng.choice(nodes, _SAMPLED), by_degree)
            chance[0] /= len(nodes)
            chance[1] *= train.degrees[sampled[end]] / degrees.sum()
        orders = 2 // len(sides)  # With one mode, a pair may be drawn either way round.
        first, second = np.flatnonzero(stays)[sampled]
        free = (graph.to_scipy()[first, second] == 0) & (first != second)
        if not free[:_SAMPLED].any():
            raise CaronFoxError("the graph has too few unlinked pairs to set against its edges")
        stands_for = share / (orders * _SAMPLED * chance.sum(axis=0)[free])
        edges = (np.cumsum(stays) - 1)[hidden].T
        return cls(train, edges, sampled[:, free], int(free[:_SAMPLED].sum()), stands_for)

    def auc(self, of_edges: Floats, of_unlinked: Floats) -> float:
        """The chance that an edge scores above an unlinked pair. A tie counts for half."""
        rising = np.sort(of_unlinked[: self.even])
        below = rising.searchsorted(of_edges, "left") + rising.searchsorted(of_edges, "right")
        return float(below.mean() / 2 / self.even)

    def log_score(self, of_edges: Floats, of_unlinked: Floats) -> float:
        """See `LinkCheck`."""
        total = np.log(of_edges).sum() + (self.stands_for * np.log1p(-of_unlinked)).sum()
        return float(total / len(of_edges))

    def calibration(self, of_edges: Floats, of_unlinked: Floats) -> Calibration:
        """See `LinkCheck`."""
        chances = np.append(of_edges, of_unlinked)
        counts = np.append(np.ones(len(of_edges)), self.stands_for)
        pairs, expected = (
            np.histogram(chances, _BINS, weights=w)[0] for w in (counts, counts * chances)
        )
        edges = np.histogram(of_edges, _BINS)[0].astype(float)
        shown = np.maximum(expected, edges) >= _LEAST_EXPECTED
        return Calibration(
            expected[shown] / pairs[shown], edges[shown] / pairs[shown], edges[shown]
        )


def resource_allocation(graph: Graph, pairs: Ints) -> Floats:
    """The sum of 1 / degree over each pair's common neighbours (Zhou, Lü and Zhang, 2009)."""
    matrix, pieces = graph.to_scipy(), np.array_split(pairs, 1 + pairs.shape[1] // _CHUNK, axis=1)
    return np.concatenate([(matrix[u] * matrix[v]) @ (1 / graph.degrees) for u, v in pieces])


def _chances(posterior: Posterior, held: HeldOut, share: float) -> list[Floats]:
    """Of the hidden edges and the unlinked pairs, raised to make up for the edges that are hidden.

    A chance that this would take to 1 or beyond keeps a `share` of its distance from 1.
    """
    chances = Chances(posterior, further=True)
    fitted = (np.clip(chances.of(pairs), _SURE, 1 - _SURE) for pairs in (held.edges, held.unlinked))
    return [np.minimum(own / (1 - share), 1 - share * (1 - own)) for own in fitted]


def check_links(
    graph: Any,
    *,
    hold_out: float = HOLD_OUT,
    overlapping: bool | int = True,
    model: str | Model | tuple[str | Model, str | Model] | None = None,
    two_mode: bool | None = None,
    seed: seeds.Seed = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> LinkCheck:
    """Hide some edges, fit the rest, and score them with and without overlapping communities.

    Args:
        graph: A `Graph`, a path, or anything else that `as_graph` takes. A `Fit`, or the path of
            a saved one, stands for its graph, its model and its number of communities.
        hold_out: The share of the edges to hide. A directed graph's are its linked pairs.
        overlapping: True, or a number of communities, as for `fit`.
        model: As for `fit`.
        two_mode: As for `fit`.
        seed: Fixes the result, on any number of workers.
        threads: How many to use; by default, one for each core.
        scheduler: A Dask `Client` or scheduler address, to run the chains on.
        progress: Show a progress bar.
    """
    from caronfox.fits.saved import is_saved_fit

    share = validate.share("hold_out", hold_out)
    seed = seeds.resolve(seed)
    count = wanted(overlapping)
    if not count:
        raise CaronFoxError("this check sets communities against none; leave overlapping out")
    if isinstance(graph, str | os.PathLike) and is_saved_fit(graph):
        graph = load_fit(graph)
    if isinstance(graph, Fit):
        count = (graph.settings.get("overlapping") or True) if count is True else count
        graph, model = graph.graph, model or graph.model
    model = wanted_model(model or AUTO, two_mode)
    graph, model = graph_for(model, graph, two_mode=two_mode)
    graph = skeleton(graph)
    held = HeldOut.of(graph, share, seed)
    running = {"threads": threads, "scheduler": scheduler, "progress": progress}
    fit = finished_fit(held.train, model=model, overlapping=count, seed=seed, **running)
    posterior = posterior_of(fit)
    chances = {
        "communities": _chances(posterior, held, share),
        "weights": _chances(replace(posterior, overlap=None), held, share),
    }
    auc = {name: held.auc(*own) for name, own in chances.items()}
    if graph.sides is None:  # Across two sides, no pair has a common neighbour.
        pairs = held.edges, held.unlinked[:, : held.even]
        auc["resource_allocation"] = held.auc(*(resource_allocation(held.train, p) for p in pairs))
    log_score = {name: held.log_score(*own) for name, own in chances.items()}
    calibration = {name: held.calibration(*own) for name, own in chances.items()}
    return LinkCheck(share, fit, held.edges.shape[1], auc, log_score, calibration, seed)
