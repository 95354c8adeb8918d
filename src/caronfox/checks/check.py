"""The held-out check: fit a p-sample, and predict the rest of the graph."""

import os
from dataclasses import dataclass
from typing import Any

from caronfox._core import seeds, validate
from caronfox._core.progress import progress_bar
from caronfox._core.workers import workers
from caronfox.checks.split import check_size, split
from caronfox.errors import CaronFoxError
from caronfox.fits.fit import Fit, load_fit, posterior_of
from caronfox.fits.fitting import finished_fit, graph_for
from caronfox.graph import Graph
from caronfox.models.model import AUTO, Model
from caronfox.models.two_mode_space import sample_model, wanted_model
from caronfox.prediction.predictive import Prediction, predict, side_by_side


@dataclass(frozen=True)
class Check:
    """The result of `check`.

    Attributes:
        p: The probability with which each node went to `train`.
        train: The p-sample.
        test: The graph on the other nodes.
        fit: The fit to `train`.
        prediction: The counts of the graphs that `fit` predicts in the place of `test`.
        ks: The Kolmogorov-Smirnov distance between their degrees and those of `test`. With two
            modes, it is the greater of the two sides'; with directions, of in and out.
        seed: Gives this result again.
    """

    p: float
    train: Graph
    test: Graph
    fit: Fit
    prediction: Prediction
    ks: float
    seed: int

    def __repr__(self) -> str:
        return f"<Check of {self.fit.model.name} at p = {self.p:.3g}: ks = {self.ks:.3g}>"


def _given_fit(source: Any) -> Fit | None:
    """The fit that `source` is, or the saved one that it names."""
    from caronfox.fits.saved import is_saved_fit

    if isinstance(source, str | os.PathLike) and is_saved_fit(source):
        return load_fit(source)
    return source if isinstance(source, Fit) else None


def _as_fitted(fit: Fit) -> Graph:
    """The fit's graph, with no sides if an earlier release fitted one mode to both."""
    graph = fit.graph
    if graph.sides is None or posterior_of(fit).two_mode:
        return graph
    return Graph(graph.edges, graph.n_nodes, info=graph.info)


def _settings_of(fit: Fit) -> dict[str, Any]:
    """The options that fit another graph in the same way."""
    settings = fit.settings
    # Release 0.1 did not record whether a number of draws was asked for.
    draws = settings.get("draws_asked", None if fit.converged else settings["draws"])
    return {name: settings[name] for name in ("method", "chains", "max_draws")} | {"draws": draws}


def check(
    graph: Any,
    *,
    model: str | Model | Fit | tuple[str | Model, str | Model] | None = None,
    two_mode: bool | None = None,
    directed: bool | None = None,
    p: float | None = None,
    graphs: int = 200,
    seed: seeds.Seed = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> Check:
    """Fit a p-sample, draw graphs with η times (1 − p)/p, and compare them with the other nodes.

    Args:
        graph: A `Graph`, a path, or anything else that `as_graph` takes. A `Fit`, or the path
            of a saved one, stands for its own graph, and for `model`.
        model: As for `fit`, and by default "auto". A `Fit` gives its model, its method, its
            chains and their length, its seed, and whether directions and sides are kept.
        two_mode: As for `fit`.
        directed: As for `fit`.
        p: As for `split`, which makes the same split from the same seed.
        graphs: How many predictive graphs to draw.
        seed: Fixes the result, on any number of workers.
        threads: How many to use; by default, one for each core.
        scheduler: A Dask `Client` or scheduler address, to run the chains and the graphs on.
        progress: Show a progress bar.
    """
    if own := _given_fit(graph):
        if model is not None or two_mode is not None or directed is not None:
            raise CaronFoxError(
                "a fit has its model already, and takes no model, two_mode or directed; "
                "to check another, give its graph"
            )
        graph, model = _as_fitted(own), own
    like = model if isinstance(model, Fit) else None
    if isinstance(model, Fit):
        seed = model.settings["seed"] if seed is None else seed
        directed = model.graph.directed if directed is None else directed
        two_mode = posterior_of(model).two_mode if two_mode is None else two_mode
        model = model.model
    model = wanted_model(model or AUTO, two_mode)
    graphs, seed = validate.count("graphs", graphs), seeds.resolve(seed)
    check_size(p, None)
    graph, model = graph_for(model, graph, two_mode=two_mode, directed=directed)
    train, test = split(graph, p=p, seed=seed)
    p = float(train.info["split"]["p"])
    for part, name, remedy in (train, "training", "raise"), (test, "held-out", "lower"):
        if not part.n_edges:
            raise CaronFoxError(
                f"the {name} graph has no edge at p = {p:.3g}; {remedy} p, or try another seed, "
                "though the graph may be too small, or too much like a star, to split"
            )
    how = {"model": sample_model(model, p), **_settings_of(like)} if like else {"model": model}
    fitted = finished_fit(
        train, seed=seed, threads=threads, scheduler=scheduler, progress=progress, **how
    )
    with workers(threads, scheduler) as pool, progress_bar(progress) as report:
        prediction = predict(
            posterior_of(fitted),
            scale=(1 - p) / p,
            graphs=graphs,
            seed=seed,
            pool=pool,
            report=report,
        )
    ks = max(drawn.ks(degrees) for degrees, drawn in side_by_side(test, prediction))
    return Check(p, train, test, fitted, prediction, ks, seed)
