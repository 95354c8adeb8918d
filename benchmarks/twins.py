"""Structured twins: against ReCoN, at each tenfold step in size, and streamed under a cap.

All are twins of Douban, of copies of it, or of bahamas. Times include learning, not compilation.
"""

import itertools
import json
import math
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import caronfox as cf
from benchmarks import billion
from benchmarks.billion import CAP, DISK_PER_EDGE
from benchmarks.tools import Settings, isolated, peak_bytes, row, timed
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of

THREADS = 2
RECON_TARGETS = {10: 20, 100: 100}  # At so many times the size, how many times as fast to be.
WARM_UP_EDGES = 2e4


def to_networkit(graph: cf.Graph) -> Any:
    """The same graph, as NetworKit's."""
    import networkit

    ends = tuple(np.ascontiguousarray(graph.edges.T, np.uint64))
    return networkit.GraphFromCoo(ends, n=graph.n_nodes)


def recon(graph: Any, times: int, seed: int) -> Any:
    """ReCoN's twin of a NetworKit graph."""
    import networkit

    networkit.setSeed(seed, useThreadId=True)
    return networkit.generators.LFRGenerator.fit(graph, scale=times).generate()


def _warm_up() -> cf.Graph:
    """Compile or load the kernels, and return the small graph that this took."""
    measure = cf.resize(cf.MixedGeneralizedGamma(beta=1, c=1, eta=1), edges=WARM_UP_EDGES)
    return cf.twin(cf.generate(measure, seed=1), times=2, seed=1)


def _against_recon(path: Path, times: int, repeats: int) -> Iterator[dict]:
    """ReCoN takes minutes at the larger size, and so runs once there."""
    import networkit

    networkit.setNumberOfThreads(THREADS)
    graph = cf.read_graph(path)
    converted, peer_seeds = (
        to_networkit(graph),
        range(repeats if times == min(RECON_TARGETS) else 1),
    )
    peer = np.median([timed(recon, converted, times, seed)[0] for seed in peer_seeds])
    for source, work, target in (
        (graph, f"{times} times {path.name.split('.')[0]}", f"at least {RECON_TARGETS[times]}"),
        (path, "… from its file, with the reading and new ids", "none"),
    ):
        calls = (
            timed(cf.twin, source, times=times, seed=s, threads=THREADS) for s in range(repeats)
        )
        ours = np.median([seconds for seconds, _ in calls])
        yield row(work, f"{ours:.3g} s", f"{peer:.3g} s (ReCoN)", peer / ours, target)


def _cost(graph: cf.Graph, times: int, repeats: int) -> tuple[float, int]:
    """The median seconds of a twin, and the process's peak memory."""
    _warm_up()
    seeds = range(1, repeats + 1)
    seconds = [timed(cf.twin, graph, times=times, seed=s, threads=THREADS)[0] for s in seeds]
    return float(np.median(seconds)), peak_bytes()


def _steps(tasks: list[tuple[cf.Graph, int]], repeats: int) -> Iterator[dict]:
    """Each (graph, times) against the last. The ratio is the larger of time's and memory's."""
    costs = [isolated(_cost, *task, repeats) for task in tasks]
    for (graph, times), (smaller, larger) in zip(tasks[1:], itertools.pairwise(costs), strict=True):
        ours, before = (f"{s:.3g} s, {peak / 1e9:.2f} GB" for s, peak in (larger, smaller))
        work = f"twin {times} times {graph.n_edges:,} edges"
        ratio = max(np.divide(larger, smaller))
        yield row(work, ours, f"{before} at a tenth", ratio, "at most 12")


def _learning(graph: cf.Graph) -> dict:
    _warm_up()

    def learn(threads: int) -> None:
        profile_of(graph, communities_of(graph, 1, threads), two_mode=False, threads=threads)

    (two, _), (one, _) = timed(learn, THREADS), timed(learn, 1)
    ours = f"{two:.3g} s, {peak_bytes() / 1e9:.2f} GB"
    return row(
        f"learn {graph.n_edges:,} edges", ours, f"{one:.3g} s on one thread", one / two, "none"
    )


def _stream(path: Path, edges: float, scratch: Path) -> dict:
    cf.twin(_warm_up(), times=2, seed=1, out=f"{scratch}/warm/")
    graph = cf.read_graph(path)
    times = math.ceil(edges / graph.n_edges)
    seconds, manifest = timed(
        cf.twin, graph, times=times, seed=1, threads=THREADS, out=f"{scratch}/graph/"
    )
    return {"edges": manifest["edges"], "seconds": seconds, "peak": peak_bytes()}


def _stream_under_the_cap(path: Path, edges: float) -> dict:
    with tempfile.TemporaryDirectory(prefix="caronfox-twin-") as scratch:
        done = subprocess.run(
            [sys.executable, "-m", __name__, str(path), str(edges), scratch],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            stdout=subprocess.PIPE,
            check=True,
        )
    return json.loads(done.stdout)


def _streaming(path: Path, wanted: float) -> Iterator[dict]:
    edges = min(wanted, shutil.disk_usage(tempfile.gettempdir()).free / DISK_PER_EDGE)
    ours = _stream_under_the_cap(path, edges)
    with tempfile.TemporaryDirectory(prefix="caronfox-exact-") as scratch:
        exact = billion.stream_under_the_cap(edges, Path(scratch))
    seconds = f"{ours['seconds']:.1f} s", f"{exact['seconds']:.1f} s (the exact generator)"
    ratio = ours["seconds"] / exact["seconds"]
    yield row(f"{ours['edges']:,} grown edges, to shards", *seconds, ratio, "at most 1.5")
    peak = ours["peak"]
    yield row("… peak memory", f"{peak / 1e9:.2f} GB", "2 GB (the cap)", peak / CAP, "under 1")


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results."""
    _warm_up()
    graph = cf.read_graph(settings.douban)
    learnt, streamed = (1e6, 1e7) if settings.quick else (1.5e7, 1e9)
    steps = (1, 10) if settings.quick else (1, 10, 100)
    for path in filter(Path.exists, [settings.douban, settings.douban.with_name("bahamas.txt.gz")]):
        for times in steps[1:]:
            yield from _against_recon(path, times, settings.repeats)
    yield from _steps([(graph, times) for times in steps], settings.repeats)
    yield from _steps([(cf.twin(graph, copies=k, seed=1), 1) for k in (1, 10)], settings.repeats)
    yield isolated(_learning, cf.twin(graph, copies=math.ceil(learnt / graph.n_edges), seed=1))
    yield from _streaming(settings.douban, streamed)


if __name__ == "__main__":
    print(json.dumps(_stream(Path(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3]))))
