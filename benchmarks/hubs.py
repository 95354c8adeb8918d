"""Fits to real graphs with large hubs. A pass is as in `fitting`."""

import warnings
from collections.abc import Iterator

import caronfox as cf
from benchmarks.fitting import pass_seconds
from benchmarks.tools import Settings, in_turn, real_graph, row, timed, warm_up


def _fit(graph: cf.Graph, model: str, repeats: int) -> tuple[float, str]:
    """The median seconds, and those in words, with the number of fits that did not converge."""
    failed = []

    def seconds(seed: int) -> float:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", cf.CaronFoxWarning)
            taken, fit = timed(cf.fit, graph, model=model, seed=seed)
        failed.append(not fit.converged)
        return taken

    (median,) = in_turn({0: seconds}, repeats).values()
    remark = f"; {sum(failed)} of {repeats} not converged" if any(failed) else ""
    return median, f"{median:.2f} s{remark}"


def in_passes(name: str, graph: cf.Graph, repeats: int) -> dict:
    """The row of a GG fit."""
    (seconds, words), unit = _fit(graph, "gg", repeats), pass_seconds(graph)
    against = f"a pass: {unit * 1e3:.1f} ms"
    return row(f"GG fit of {name}", words, against, seconds / unit, "at most 120")


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results."""
    warm_up()
    if graph := real_graph(settings, "bahamas.txt.gz"):
        yield in_passes("bahamas", graph, settings.repeats)
    if graph := real_graph(settings, "JDK_dependency.txt.gz"):
        for model in ("gg", "blend"):
            seconds, words = _fit(graph, model, settings.repeats)
            work = f"{model} fit of JDK_dependency"
            yield row(work, words, "10 s", seconds / 10, "under 1, converged")
