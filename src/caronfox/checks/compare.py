"""`compare`: which family predicts a graph's degrees best, and how sparse the graph is."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import seeds, validate
from caronfox._core.progress import progress_bar
from caronfox._core.types import Floats
from caronfox._core.workers import thread_count, workers
from caronfox.checks.regime import decide_regime
from caronfox.checks.split import check_size, choose_p, split
from caronfox.errors import CaronFoxError, CaronFoxWarning, TooLargeError
from caronfox.fits.fit import Fit, posterior_of
from caronfox.fits.fitting import finished_fit
from caronfox.graph import Graph
from caronfox.inference import advice
from caronfox.io.adapters import as_graph
from caronfox.prediction.predictive import predict

MODELS = ("mgg", "gg", "blend")
WHOLE: dict[str, Any] = {"chains": 4, "max_draws": 512}
SAMPLE: dict[str, Any] = {"chains": 2, "draws": 64}
"""How long to fit the graph and each p-sample. A score needs only the posterior's middle."""

_NEARLY_COMPLETE = 0.9  # With this share of its pairs linked, a graph barely bounds the weights,
_DRAWS_IF_COMPLETE = 128  # so its chains would not converge in any length that suits a comparison.
_POOLED_EDGES = 3e6  # A score pools this many predicted edges,
_GRAPHS = 10, 25  # from this many graphs. With 25, the pool has 1/25 of one graph's variance.
_POOR_FIT = 0.05  # A ks above this is worth a remark.
_KS_95 = 1.36  # By chance, the ks of n values is below this over √n in 95% of samples.
_TRIES_A_SPLIT = 20  # A split may leave one side with no edge.


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`.

    Attributes:
        best: The model with the least `heldout_ks`.
        regime: "dense", "sparse", "extremely sparse" or "undecided".
        verdict: Both in a few sentences, with what the regime implies and its limits.
        models: By name: `ks` for the fit to the whole graph; `heldout_ks`, the mean over the
            p-samples; and `heldout_se`, that mean's standard error.
        log_ratio: The log likelihood ratio of the mGG to the GG.
        sigma: The `median`, `q025` and `q975` of the GG's σ.
        fits: By name, the fit to the whole graph.
        p: The size of the p-samples.
        seed: Gives this result again.
    """

    best: str
    regime: str
    verdict: str
    models: dict[str, dict[str, float]]
    log_ratio: float
    sigma: dict[str, float]
    fits: dict[str, Fit]
    p: float
    seed: int

    def __repr__(self) -> str:
        return f"<Comparison: {self.best} predicts best, and the regime is {self.regime}>"


def _usable_seeds(graph: Graph, p: float, count: int, seed: int) -> list[int]:
    """The seeds of `count` splits with an edge on each side."""
    found = []
    for attempt in range(_TRIES_A_SPLIT * count):
        own = seeds.child(seed, "split", attempt)
        if all(part.n_edges for part in split(graph, p=p, seed=own)):
            found.append(own)
        if len(found) == count:
            return found
    raise CaronFoxError(
        f"at p = {p:.3g}, splitting this graph leaves one side with no edge, so nothing can be "
        "held out: the graph is too small for that p, or too much like a star"
    )


def _length_for(graph: Graph) -> dict[str, Any]:
    """How long to fit the whole graph."""
    if graph.n_edges < _NEARLY_COMPLETE * math.comb(graph.n_nodes, 2):
        return WHOLE
    return WHOLE | {"max_draws": _DRAWS_IF_COMPLETE}


def _score(
    train: Graph, test: Graph, scale: float, threads: int, scheduler: Any, **options: Any
) -> tuple[Fit, float]:
    """A fit to `train`, and its distance from `test`: 1 if its graphs are too large to draw."""
    graphs = int(np.clip(_POOLED_EDGES / test.n_edges, *_GRAPHS))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CaronFoxWarning)
        fitted = finished_fit(train, threads=threads, scheduler=scheduler, **options)
        scale *= fitted.settings["sample"]
        try:
            with workers(threads, scheduler) as pool:
                drawn = predict(
                    posterior_of(fitted),
                    scale=scale,
                    graphs=graphs,
                    seed=options["seed"],
                    pool=pool,
                )
        except TooLargeError:
            return fitted, 1.0
    return fitted, drawn.ks(test.degrees)


def _error(scores: Floats) -> float:
    return float(scores.std(ddof=1) / math.sqrt(len(scores)))


def _about_best(best: str, heldout: dict[str, Floats], whole: dict[str, float], nodes: int) -> str:
    """All models see the same p-samples, so their differences are judged in pairs."""
    from scipy.special import stdtrit

    t = stdtrit(len(heldout[best]) - 1, 0.975)
    gaps = {name: scores - heldout[best] for name, scores in heldout.items() if name != best}
    close = [name for name, gap in gaps.items() if gap.mean() <= t * _error(gap)]
    text = f"The model that predicts held-out degrees best is {best}"
    text += f", though its lead over {' and '.join(close)} is within the noise." if close else "."
    noise, closest = _KS_95 / math.sqrt(nodes), min(whole, key=whole.__getitem__)
    if whole[best] > max(_POOR_FIT, noise):
        text += f" Even so, it misses the whole graph's degree distribution by {whole[best]:.2f}."
    if whole[best] - whole[closest] > noise:
        text += f" For a twin of the same size, {closest} comes closer."
    return text


def compare(
    graph: Any,
    *,
    p: float | None = None,
    splits: int = 5,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> Comparison:
    """Score the mGG, the GG and a blend on held-out p-samples, and name the graph's regime.

    Args:
        graph: A `Graph`, a path, or anything else that `as_graph` takes. Directions are set aside.
        p: The size of each p-sample, as for `split`.
        splits: How many p-samples to fit.
        seed: Fixes the result, on any number of workers.
        threads: How many to use; by default, one for each core.
        scheduler: A Dask `Client` or scheduler address, to run the chains and the graphs on.
        progress: Show a progress bar.
    """
    check_size(p, None)
    splits, seed = validate.count("splits", splits, least=2), seeds.resolve(seed)
    threads, graph = thread_count(threads), as_graph(graph, directed=False)
    p = choose_p(graph, p, None)
    split_seeds = _usable_seeds(graph, p, splits, seed)
    fits, whole = {}, {}
    heldout = {name: np.empty(splits) for name in MODELS}
    steps = len(MODELS) * (1 + splits)
    with progress_bar(progress) as report:
        for done, name in enumerate(MODELS):
            report(f"{name} on the whole graph", done, steps)
            fits[name], whole[name] = _score(
                graph, graph, 1, threads, scheduler, model=name, seed=seed, **_length_for(graph)
            )
        for index, own in enumerate(split_seeds):
            train, test = split(graph, p=p, seed=own)
            for done, name in enumerate(MODELS, len(MODELS) * (1 + index)):
                report(f"{name} on p-sample {index + 1}", done, steps)
                _, heldout[name][index] = _score(
                    train, test, (1 - p) / p, threads, scheduler, model=name, seed=own, **SAMPLE
                )
    misses = whole["mgg"] > max(_POOR_FIT, 2 * whole["blend"])
    regime = decide_regime(fits["mgg"], fits["gg"], mgg_misses=misses)
    said = list(advice.about_graph(graph))
    if short := [name for name in MODELS if not fits[name].converged]:
        said.append(
            f"the chains for {' and '.join(short)} had not converged when the comparison stopped "
            "them, so their figures are rough; use `fit` for their parameters"
        )
    for text in said:
        warnings.warn(text, CaronFoxWarning, stacklevel=2)
    models = {
        name: {"ks": whole[name], "heldout_ks": float(scores.mean()), "heldout_se": _error(scores)}
        for name, scores in heldout.items()
    }
    best = min(MODELS, key=lambda name: models[name]["heldout_ks"])
    verdict = f"{_about_best(best, heldout, whole, graph.n_nodes)} {regime.explanation}"
    return Comparison(
        best, regime.name, verdict, models, regime.log_ratio, regime.sigma, fits, p, seed
    )
