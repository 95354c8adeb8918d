"""Fitting to convergence, in passes.

A pass is NumPy drawing one gamma variate for each node, of shape degree − 1/2, and running
`bincount` over all edge ends.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import caronfox as cf
from benchmarks.tools import (
    FLICKR_SIZED,
    Settings,
    in_turn,
    isolated,
    peak_bytes,
    row,
    timed,
    warm_up,
)

HMC_DRAWS = 1000


def pass_seconds(graph: cf.Graph) -> float:
    """The median time of a pass."""
    rng, shapes, ends = np.random.default_rng(1), graph.degrees - 0.5, graph.edges.ravel()
    passes = [timed(lambda: (rng.standard_gamma(shapes), np.bincount(ends)))[0] for _ in range(7)]
    return float(np.median(passes))


def _fit_seconds(graph: cf.Graph, seed: int, **options: object) -> float:
    seconds, fit = timed(cf.fit, graph, seed=seed, **options)
    if not fit.converged:
        raise AssertionError(f"{fit} with seed {seed}")
    return seconds


def _in_passes(name: str, graph: cf.Graph, most: int, repeats: int) -> Iterator[dict]:
    rivals = {
        n: lambda seed, n=n: _fit_seconds(graph, seed, model="mgg", threads=n) for n in (1, 2)
    }
    one, two, unit = in_turn(rivals | {0: lambda _: pass_seconds(graph)}, repeats).values()
    yield row(
        f"mGG fit of {name}",
        f"{two:.2f} s",
        f"a pass: {unit * 1e3:.1f} ms",
        two / unit,
        f"at most {most}",
    )
    yield row("… on two threads", f"{two:.2f} s", f"{one:.2f} s on one", one / two, "at least 1.7")


def _against_hmc(graph: cf.Graph, settings: Settings) -> dict:
    """The least bulk ESS among the parameters, over the whole time, warm-up included."""
    sample = cf.split(graph, p=0.3, seed=1)[0]

    def rate(seed: int, method: str, draws: int) -> float:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", cf.CaronFoxWarning)
            seconds, fit = timed(cf.fit, sample, model="mgg", seed=seed, method=method, draws=draws)
        return fit.summary().ess_bulk[["beta", "c", "eta"]].min() / seconds

    draws = HMC_DRAWS // (10 if settings.quick else 1)
    rivals = {m: lambda seed, m=m: rate(seed, m, draws) for m in ("collapsed", "hmc")}
    cf.fit(cf.split(graph, p=0.05, seed=1)[0], seed=1, method="hmc", draws=1)
    ours, hmc = in_turn(rivals, min(2, settings.repeats)).values()
    work = f"effective draws a second, Douban at p = 0.3, 4 x {draws} draws"
    return row(work, f"{ours:.0f}", f"{hmc:.2f} (hmc)", ours / hmc, "at least 100")


def _douban(settings: Settings) -> Iterator[dict]:
    graph = cf.read_graph(settings.douban)
    yield from _in_passes("Douban", graph, 500, 2 * settings.repeats - 1)
    rivals = {m: lambda seed, m=m: _fit_seconds(graph, seed, model=m) for m in ("mgg", "auto")}
    plain, auto = in_turn(rivals, 2 * settings.repeats - 1).values()
    work = "… by default, with the choice of a blend"
    yield row(work, f"{auto:.2f} s", f"{plain:.2f} s (mGG)", auto / plain, "at most 2.5")
    (check,) = in_turn(
        {0: lambda seed: timed(cf.check, graph, seed=seed)[0]}, settings.repeats
    ).values()
    yield row("check Douban: a fit and 200 graphs", f"{check:.2f} s", "10 s", check / 10, "under 1")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cf.CaronFoxWarning)
        yield _against_hmc(graph, settings)


def _whole_fit(measure: cf.MixedGeneralizedGamma) -> tuple[int, dict[str, float]]:
    """The process's peak memory, and how many posterior sds the truth is from the mean."""
    draws = cf.fit(cf.generate(measure, seed=1), model="mgg", seed=1).draws
    names = "beta", "c", "eta"
    return peak_bytes(), {
        n: (draws[n].mean() - getattr(measure, n)) / draws[n].std() for n in names
    }


def _flickr_sized(settings: Settings) -> Iterator[dict]:
    measure = FLICKR_SIZED.scaled(0.2 if settings.quick else 1)
    graph = cf.generate(measure, seed=1)
    size = f"{graph.n_nodes:,} nodes and {graph.n_edges:,} edges"
    yield from _in_passes(size, graph, 250, settings.repeats)
    peak, errors = isolated(_whole_fit, measure)
    yield row(
        "… peak memory of the process", f"{peak / 1e9:.2f} GB", "1.5 GB", peak / 1.5e9, "at most 1"
    )
    listed = ", ".join(f"{name} {error:+.1f}" for name, error in errors.items())
    yield row(
        "… error, in posterior sds", listed, "the truth", max(map(abs, errors.values())), "under 3"
    )


def _whole_process(settings: Settings) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        measure = cf.resize(cf.MixedGeneralizedGamma(beta=1, c=1, eta=1), nodes=1000)
        cf.write_graph(cf.generate(measure, seed=1), path)
        command = [sys.executable, "-m", "caronfox", "fit", path, "--out", path.with_suffix(".nc")]

        def process(seed: int) -> float:
            return timed(
                subprocess.run, [*command, f"--seed={seed}"], check=True, capture_output=True
            )[0]

        process(0)
        (seconds,) = in_turn({0: process}, settings.repeats).values()
    return row(
        "a `caronfox fit` process, 1,000 nodes", f"{seconds:.2f} s", "5 s", seconds / 5, "under 1"
    )


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results."""
    warm_up()
    if settings.douban.exists():
        yield from _douban(settings)
    else:
        print(f"skipping Douban: there is no {settings.douban}; see --douban", file=sys.stderr)
    yield from _flickr_sized(settings)
    yield _whole_process(settings)
