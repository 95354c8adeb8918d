"""`twin`: the short way from a graph to one that behaves like it."""

import os
import warnings
from functools import cache
from typing import Any

from caronfox._core import seeds
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.fits.fit import Fit, posterior_of
from caronfox.fits.fitting import finished_fit
from caronfox.fits.sources import is_model, load_recipe
from caronfox.graph import MUTUAL, Graph, ties
from caronfox.inference.advice import about_twins
from caronfox.inference.posterior import Posterior
from caronfox.io.adapters import as_bipartite, as_graph
from caronfox.io.shards.folder import names_folder
from caronfox.io.source.build import AS_DECLARED
from caronfox.streaming.generate import recorded_seed
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.recipe import Recipe, Twin, Wish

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
        return without_idle_directions(as_bipartite(source))
    if directed is None:
        return without_idle_directions(as_graph(source, directed=AS_DECLARED))
    return as_graph(source, directed=directed)


def graph_recipe(graph: Graph, wish: Wish, seed: int, **running: Any) -> Recipe:
    """A graph's structure, and a blend that is fitted only if a twin needs its degrees."""
    two_mode = graph.sides is not None
    if two_mode and graph.directed:
        raise CaronFoxError(_NO_DIRECTIONS)

    @cache
    def posterior() -> Posterior:
        with warnings.catch_warnings(action="ignore", category=CaronFoxWarning):
            fit = finished_fit(graph, model="blend", two_mode=two_mode, seed=seed, **running)
        # With observed degrees, the blend's own hubs and size play no part in the twin.
        idle = set(about_twins(posterior_of(fit)) if wish.degrees == "observed" else ())
        for text in fit.warnings:
            if text not in idle:
                warnings.warn(text, CaronFoxWarning, stacklevel=2)
        return posterior_of(fit)

    return Recipe(
        lambda draw: posterior().pick_measure(draw),
        cache(lambda _: profile_of(graph, communities_of(graph, seed), two_mode=two_mode)),
        structured=True,
        sample=graph.info.get("sample", 1.0),
    )


def wish_for(times: float | None, scale: Any, degrees: str | None) -> Wish:
    """What `twin` draws: a graph with structure, by default of the same size."""
    if times is None and scale is None:
        times = 1
    return Wish(times=times, scale=scale, degrees=degrees or "observed", structure=True)


def twin(
    source: Any,
    *,
    times: float | None = None,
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
    """A new graph with the degrees, communities, triangles and mixing of a real one.

    It has directions and two sides where the source declares them, and its ids are in random
    order. Its `communities` are those that were planted.

    Args:
        source: Anything that `as_graph` takes; or a `Fit`, a saved one, or a shared model.
        times: This many times the nodes and the edges, each node as busy as now. By default, 1.
        scale: In place of `times`, this many times the population, who can all meet. Edges grow
            as its square. A graph is first fitted with a blend.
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
    wish = wish_for(times, scale, degrees)
    if out is not None and not names_folder(os.fspath(out)):
        raise CaronFoxError(f"out is a folder for shards, and {out} names a file; use write_graph")
    seed = seeds.resolve(recorded_seed(out) if seed is None and out is not None else seed)
    running: dict[str, Any] = {"threads": threads, "scheduler": scheduler, "progress": progress}
    is_saved = isinstance(source, str | os.PathLike) and is_model(source)
    if (is_saved or isinstance(source, Fit)) and (two_mode or directed is not None):
        raise CaronFoxError(
            "a fit has its directions or sides already, and takes neither directed nor two_mode; "
            "to change them, give the graph"
        )
    if isinstance(source, Fit):
        recipe = Recipe.of(posterior_of(source))
    elif is_saved:
        recipe = load_recipe(source)
    else:
        recipe = graph_recipe(_graph(source, directed, two_mode), wish, seed, **running)
    drawn = Twin(recipe, wish, seed=seed, shuffle=True)
    return drawn.graph(**running) if out is None else drawn.shards(out, **running)
