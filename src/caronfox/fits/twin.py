"""`twin`: the short way from a graph to one that behaves like it."""

import os
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from caronfox._core import seeds
from caronfox._core.types import Ints, StrPath
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.fits.fit import Fit, load_fit, posterior_of
from caronfox.fits.fitting import finished_fit
from caronfox.fits.shared import is_shared
from caronfox.fits.sources import is_model, load_recipe
from caronfox.graph import MUTUAL, Graph, ties
from caronfox.inference.misfit import misfits_of, warn_of
from caronfox.inference.posterior import Posterior
from caronfox.io.adapters import as_graph
from caronfox.io.shards.folder import names_folder
from caronfox.streaming.generate import recorded_seed
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.recipe import Recipe
from caronfox.twins.twin import Twin
from caronfox.twins.wish import NODES_ALONE, Wish

_NO_DIRECTIONS = "a two-mode graph has no directions; leave that option out"


def without_idle_directions(graph: Graph) -> Graph:
    """The graph, undirected if its directions tell nothing more than its edges and sides do.

    Many files are declared as directed only because they list every edge both ways.
    """
    if graph.directed and (graph.sides is not None or (ties(graph)[1] == MUTUAL).all()):
        return as_graph(graph, directed=False)
    return graph


def _graph(source: Any, directed: bool | None, two_mode: bool) -> Graph:
    if two_mode and directed:
        raise CaronFoxError(_NO_DIRECTIONS)
    if two_mode:
        return without_idle_directions(as_graph(source, two_mode=True))
    if directed is None:
        return without_idle_directions(as_graph(source))
    return as_graph(source, directed=directed)


def _graph_recipe(graph: Graph, communities: Callable[[], Ints], **fitting: Any) -> Recipe:
    """A graph's structure, and a blend that is fitted only if a twin needs its degrees."""
    two_mode = graph.sides is not None
    if two_mode and graph.directed:
        raise CaronFoxError(_NO_DIRECTIONS)

    @cache
    def posterior() -> Posterior:
        with warnings.catch_warnings(action="ignore", category=CaronFoxWarning):
            fit = finished_fit(graph, model="blend", two_mode=two_mode, **fitting)
        misfits = misfits_of(posterior_of(fit))  # The recipe says these where they matter.
        warn_of([text for text in fit.warnings if text not in misfits])
        return posterior_of(fit)

    return Recipe(
        lambda draw: posterior().pick_measure(draw),
        cache(lambda _: profile_of(graph, communities(), two_mode=two_mode)),
        structured=True,
        sample=graph.info.get("sample", 1.0),
        misfits=lambda: misfits_of(posterior()),
    )


def wish_for(*, degrees: str | None = None, **size: Any) -> Wish:
    """What `twin` makes: a graph with structure and its own degrees, by default of its own size."""
    if size.get("times") is None and size.get("edges") is None and size.get("nodes") is not None:
        raise CaronFoxError(NODES_ALONE)
    if all(value is None for value in size.values()):
        size["times"] = 1
    return Wish(**size, degrees=degrees or "observed", structure=True)


class Source(NamedTuple):
    """What twins are made from, with the real graph and its communities unless it is shared."""

    recipe: Recipe
    graph: Graph | None = None
    communities: Callable[[], Ints | None] = lambda: None

    @classmethod
    def of_graph(cls, graph: Graph, seed: int, **running: Any) -> "Source":
        """A graph as it is."""
        communities = cache(lambda: communities_of(graph, seed))
        return cls(_graph_recipe(graph, communities, seed=seed, **running), graph, communities)

    @classmethod
    def of_model(cls, model: Fit | StrPath) -> "Source":
        """A fit, a saved one, or a shared model."""
        if not isinstance(model, Fit) and is_shared(model):
            return cls(load_recipe(model))
        posterior = posterior_of(model if isinstance(model, Fit) else load_fit(model))
        return cls(Recipe.of(posterior), posterior.graph, lambda: posterior.communities)


def is_fitted(source: Any) -> bool:
    """Whether `source` is a fit, a saved one or a shared model, and so takes no reading option."""
    return isinstance(source, Fit) or (isinstance(source, str | os.PathLike) and is_model(source))


def twin(
    source: Any,
    *,
    times: float | None = None,
    edges: float | None = None,
    nodes: int | None = None,
    copies: int | None = None,
    scale: Any = None,
    degrees: str | None = None,
    directed: bool | None = None,
    two_mode: bool = False,
    seed: seeds.Seed = None,
    out: StrPath | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> Any:
    """A new graph with the degrees, communities, triangles and mixing of a real one, at any size.

    It has directions and two sides where the source declares them, and its ids are in random
    order. Its `communities` are those that were planted.

    Args:
        source: Anything that `as_graph` takes; or a `Fit`, a saved one, or a shared model.
        times: The network at this many times its edges, grown as real ones grow: its hubs have
            about √times times their degrees. Any positive number; by default, 1.
        edges: In place of `times`, the number of edges to grow to.
        nodes: With `times` or `edges`, the number of nodes, if you know it.
        copies: In place of `times`, this many linked copies, each with today's degrees.
        scale: In place of `times`, the population of which the graph is a random sample of one
            node in `scale`. Edges grow as its square. A graph is first fitted with a blend.
        degrees: "observed", the default, or "model" for new draws from the fit. Under `scale`,
            the observed ones grow as the fit says that a sample's do.
        directed: Whether to keep directions. By default, if the source declares them and some
            edge goes only one way.
        two_mode: Take the two columns as separate sides, though the source does not say so.
        seed: Fixes the twin, on any number of workers. It is recorded in `graph.info`.
        out: A folder to stream the twin to, as shards. The same call resumes an interrupted run.
        threads: How many to use; by default, one for each core.
        scheduler: A Dask `Client` or scheduler address, to do the work on.
        progress: Show a progress bar.

    Returns:
        A `Graph` or, with `out`, the manifest that `generate_shards` describes.
    """
    wish = wish_for(
        times=times, edges=edges, nodes=nodes, copies=copies, scale=scale, degrees=degrees
    )
    if out is not None and not names_folder(os.fspath(out)):
        raise CaronFoxError(f"out is a folder for shards, and {out} names a file; use write_graph")
    seed = seeds.resolve(recorded_seed(out) if seed is None and out is not None else seed)
    running: dict[str, Any] = {"threads": threads, "scheduler": scheduler, "progress": progress}
    if not is_fitted(source):
        known = Source.of_graph(_graph(source, directed, two_mode), seed, **running)
    elif two_mode or directed is not None:
        raise CaronFoxError(
            "a fit has its directions or sides already, and takes neither directed nor two_mode; "
            "to change them, give the graph"
        )
    else:
        known = Source.of_model(source)
    made = Twin(known.recipe, wish, seed=seed, shuffle=True)
    return made.graph(**running) if out is None else made.shards(out, **running)
