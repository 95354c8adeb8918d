"""`compare`: which family predicts a graph's degrees best, and how sparse the graph is."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import seeds, validate
from caronfox._core.progress import progress_bar
from caronfox._core.types import Floats
from caronfox._core.workers import thread_count, workers
from caronfox.checks.regime import Regime, decide_regime
from caronfox.checks.split import check_size, choose_p, split
from caronfox.errors import CaronFoxError, CaronFoxWarning, TooLargeError
from caronfox.fits.fit import Fit, posterior_of
from caronfox.fits.fitting import finished_fit, graph_for
from caronfox.graph import Graph, Kind, skeleton
from caronfox.inference import advice
from caronfox.models.model import Model
from caronfox.models.two_mode_space import sample_model, side_models, wanted_model
from caronfox.prediction.predictive import predict, side_by_side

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


def _family_name(model: Model) -> str:
    """Such as "gg", or "gg,blend" for two sides that differ."""
    return ",".join(dict.fromkeys(own.name for own in side_models(model)))


def _named(models: Iterable[Any] | Mapping[str, Any], two_mode: bool | None) -> dict[str, Model]:
    """The models by name. Those of one family are told apart by their settings."""
    if isinstance(models, str) or not isinstance(models, Iterable):
        raise CaronFoxError(
            "models must be a list of two or more models, or a dict of them by name"
        )
    given = list(models.values() if isinstance(models, Mapping) else models)
    given = [own.model if isinstance(own, Fit) else own for own in given]
    wanted = [wanted_model(own, two_mode) for own in given]
    if len(wanted) < 2 or any(wanted.count(own) > 1 for own in wanted):
        raise CaronFoxError("compare needs two or more models, and no model twice")
    if isinstance(models, Mapping):
        return dict(zip(map(str, models), wanted, strict=True))
    families = [_family_name(own) for own in wanted]
    return {
        family if families.count(family) == 1 else repr(own): own
        for family, own in zip(families, wanted, strict=True)
    }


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
    return fitted, max(own.ks(degrees) for degrees, own in side_by_side(test, drawn))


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
        text += f" For a draw of the same size, {closest} comes closer."
    return text


def _regime(fits: dict[str, Fit], **options: Any) -> Regime:
    """From the plain mGG and GG, which are fitted now if they were not compared."""
    graph = next(iter(fits.values())).graph
    if graph.kind is Kind.TWO_MODE:
        unknown = dict.fromkeys(["median", "q025", "q975"], math.nan)
        return Regime("undecided", math.nan, unknown, "A regime is named for one mode only.")

    def plain(family: str) -> Fit:
        for fit in fits.values():
            if fit.model == Model(family):
                return Fit(posterior_of(fit).undirected)
        pairs = skeleton(graph)
        with warnings.catch_warnings(action="ignore", category=CaronFoxWarning):
            return finished_fit(pairs, model=family, **_length_for(pairs), **options)

    return decide_regime(plain("mgg"), plain("gg"))


def compare(
    graph: Any,
    *,
    models: Iterable[Any] | Mapping[str, Any] = MODELS,
    two_mode: bool | None = None,
    directed: bool | None = None,
    p: float | None = None,
    splits: int = 5,
    seed: seeds.Seed = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> Comparison:
    """Score several models on held-out p-samples, and name the graph's regime.

    Args:
        graph: A `Graph`, a path, or anything else that `as_graph` takes.
        models: A list of names and `Model`s, or a dict of them by the names to report. A `Fit`
            stands for its model.
        two_mode: As for `fit`. With two modes, distances are the greater of the sides'.
        directed: As for `fit`. With directions, distances are the greater of in and out.
        p: The size of each p-sample, as for `split`.
        splits: How many p-samples to fit.
        seed: Fixes the result, on any number of workers.
        threads: How many to use; by default, one for each core.
        scheduler: A Dask `Client` or scheduler address, to run the chains and the graphs on.
        progress: Show a progress bar.
    """
    check_size(p, None)
    splits, seed = validate.count("splits", splits, least=2), seeds.resolve(seed)
    named, threads = _named(models, two_mode), thread_count(threads)
    graph, _ = graph_for(next(iter(named.values())), graph, two_mode=two_mode, directed=directed)
    named = _named(named, graph.sides is not None)
    p = choose_p(graph, p, None)
    split_seeds = _usable_seeds(graph, p, splits, seed)
    fits, whole = {}, {}
    heldout = {name: np.empty(splits) for name in named}
    steps = len(named) * (1 + splits)
    with progress_bar(progress) as report:
        for done, (name, model) in enumerate(named.items()):
            report(f"{name} on the whole graph", done, steps)
            fits[name], whole[name] = _score(
                graph, graph, 1, threads, scheduler, model=model, seed=seed, **_length_for(graph)
            )
        for index, own in enumerate(split_seeds):
            train, test = split(graph, p=p, seed=own)
            for done, name in enumerate(named, len(named) * (1 + index)):
                report(f"{name} on p-sample {index + 1}", done, steps)
                model = sample_model(named[name], p)
                _, heldout[name][index] = _score(
                    train, test, (1 - p) / p, threads, scheduler, model=model, seed=own, **SAMPLE
                )
    regime = _regime(fits, threads=threads, scheduler=scheduler, seed=seed)
    said = list(advice.about_graph(skeleton(graph)))
    if short := [name for name in named if not fits[name].converged]:
        said.append(
            f"the chains for {' and '.join(short)} had not converged when the comparison stopped "
            "them, so their figures are rough; use `fit` for their parameters"
        )
    for text in said:
        warnings.warn(text, CaronFoxWarning, stacklevel=2)
    table = {
        name: {"ks": whole[name], "heldout_ks": float(scores.mean()), "heldout_se": _error(scores)}
        for name, scores in heldout.items()
    }
    best = min(named, key=lambda name: table[name]["heldout_ks"])
    verdict = f"{_about_best(best, heldout, whole, graph.n_nodes)} {regime.explanation}"
    return Comparison(
        best, regime.name, verdict, table, regime.log_ratio, regime.sigma, fits, p, seed
    )
