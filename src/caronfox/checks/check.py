"""The held-out check: fit a p-sample, and predict the rest of the graph."""

from dataclasses import dataclass
from typing import Any

from caronfox._core import seeds, validate
from caronfox._core.progress import progress_bar
from caronfox._core.workers import workers
from caronfox.checks.split import check_size, split
from caronfox.errors import CaronFoxError
from caronfox.fits.fit import Fit, posterior_of
from caronfox.fits.fitting import finished_fit, graph_for
from caronfox.graph import Graph
from caronfox.models.model import Model
from caronfox.models.two_mode_space import wanted_model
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


def check(
    graph: Any,
    *,
    model: str | Model | tuple[str | Model, str | Model] = "mgg",
    two_mode: bool = False,
    directed: bool | None = None,
    p: float | None = None,
    graphs: int = 200,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> Check:
    """Fit a p-sample, draw graphs with η times (1 − p)/p, and compare them with the other nodes.

    Args:
        graph: A `Graph`, a path, or anything else that `as_graph` takes.
        model: "mgg", "gg", "blend", or a `Model`.
        two_mode: As for `fit`.
        directed: As for `fit`.
        p: As for `split`, which makes the same split from the same seed.
        graphs: How many predictive graphs to draw.
        seed: Fixes the result, on any number of workers.
        threads: How many to use; by default, one for each core.
        scheduler: A Dask `Client` or scheduler address, to run the chains and the graphs on.
        progress: Show a progress bar.
    """
    model = wanted_model(model, two_mode)
    graphs, seed = validate.count("graphs", graphs), seeds.resolve(seed)
    check_size(p, None)
    train, test = split(graph_for(model, graph, None, directed), p=p, seed=seed)
    p = float(train.info["split"]["p"])
    for part, name, remedy in (train, "training", "raise"), (test, "held-out", "lower"):
        if not part.n_edges:
            raise CaronFoxError(
                f"the {name} graph has no edge at p = {p:.3g}; {remedy} p, or try another seed, "
                "though the graph may be too small, or too much like a star, to split"
            )
    fitted = finished_fit(
        train, model=model, seed=seed, threads=threads, scheduler=scheduler, progress=progress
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
