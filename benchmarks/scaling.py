"""Time and memory at each tenfold step in the number of edges, each size in a fresh process."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np

import caronfox as cf
from benchmarks.tools import FLICKR_SIZED, Settings, isolated, peak_bytes, row, timed, warm_up


def _cost(work: str, edges: float, repeats: int) -> tuple[float, int]:
    """The median seconds, and the process's peak memory."""
    warm_up()
    measure = cf.resize(FLICKR_SIZED, edges=edges)
    function, argument = (
        (partial(cf.fit, model="mgg"), cf.generate(measure, seed=1))
        if work == "fit"
        else (cf.generate, measure)
    )
    seconds = [timed(function, argument, seed=seed)[0] for seed in range(1, repeats + 1)]
    return float(np.median(seconds)), peak_bytes()


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results. The ratio is the larger of those of time and of memory."""
    sizes = [1e5, 1e6] if settings.quick else [1e5, 1e6, 1e7, 1e8]
    for work in ("generate", "fit"):
        repeats = [1 if work == "fit" and edges > 1e7 else settings.repeats for edges in sizes]
        costs = [isolated(_cost, work, *task) for task in zip(sizes, repeats, strict=True)]
        for edges, (smaller, larger) in zip(sizes[1:], itertools.pairwise(costs), strict=True):
            ours, before = (f"{s:.3g} s, {peak / 1e9:.2f} GB" for s, peak in (larger, smaller))
            ratio = max(np.divide(larger, smaller))
            yield row(
                f"{work} {edges:.0e} edges", ours, f"{before} at a tenth", ratio, "at most 12"
            )
