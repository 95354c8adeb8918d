"""Generating in memory, against igraph and NetworKit on the same degrees and threads."""

import math
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import caronfox as cf
from benchmarks.tools import Settings, in_turn, isolated, peak_bytes, row, timed

THREADS = 2
MEASURES = [
    cf.MixedGeneralizedGamma(beta=1, c=1, eta=1),
    cf.MixedGeneralizedGamma(beta=0.0017, c=0.00018, eta=1),
]


def _bytes_per_edge(measure: cf.MixedGeneralizedGamma) -> float:
    cf.generate(cf.resize(measure, edges=1e4), seed=1)
    before = peak_bytes()
    edges = cf.generate(measure, seed=1, threads=THREADS).n_edges
    return (peak_bytes() - before) / edges


def _rates(measure: cf.MixedGeneralizedGamma, graph: cf.Graph, repeats: int) -> dict[str, float]:
    """Millions of edges a second. The peers are handed their degree sequence for free."""
    import igraph
    import networkit

    networkit.setNumberOfThreads(THREADS)
    degrees, scale = graph.degrees.tolist(), round(math.log2(graph.n_nodes))
    factor = max(1, round(graph.n_edges / 2**scale))
    kit = networkit.generators
    makers = {
        "ours": lambda seed: cf.generate(measure, seed=seed, threads=THREADS).n_edges,
        "converted": lambda seed: cf.generate(measure, seed=seed).to_igraph().ecount(),
        "igraph Chung_Lu": lambda _: igraph.Graph.Chung_Lu(degrees, loops=False).ecount(),
        "NetworKit ChungLu": lambda _: kit.ChungLuGenerator(degrees).generate().numberOfEdges(),
        "NetworKit Rmat": lambda _: (
            kit.RmatGenerator(scale, factor, 0.57, 0.19, 0.19, 0.05).generate().numberOfEdges()
        ),
    }

    def rate(name: str, seed: int) -> float:
        seconds, edges = timed(makers[name], seed)
        return edges / seconds / 1e6

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # igraph objects to the degrees of the largest hubs.
        return in_turn({name: lambda s, name=name: rate(name, s) for name in makers}, repeats)


def _arithmetic(seed: int, threads: int) -> None:
    """Work that shares nothing, to show what a second thread can give on this machine."""
    with ThreadPoolExecutor(threads) as pool:
        for rng in np.random.default_rng(seed).spawn(40):
            pool.submit(rng.standard_gamma, 0.5, 100_000)


def _seconds_by_threads(measure: cf.MixedGeneralizedGamma, repeats: int) -> list[float]:
    """Ours and then plain arithmetic, each on one thread and on two.

    The peers are left out, as whoever runs right after them pays for fresh pages of memory.
    """
    works = lambda seed, n: cf.generate(measure, seed=seed, threads=n), _arithmetic
    rivals = {
        (work, n): lambda seed, work=work, n=n: timed(work, seed, n)[0]
        for work in works
        for n in (1, 2)
    }
    return list(in_turn(rivals, repeats).values())


def _seconds_by_order(measure: cf.MixedGeneralizedGamma, repeats: int) -> list[float]:
    """With the ids shuffled, and without."""

    def rival(shuffle: bool) -> Callable[[int], float]:
        return lambda s: timed(cf.generate, measure, seed=s, shuffle=shuffle, threads=THREADS)[0]

    return list(in_turn({shuffle: rival(shuffle) for shuffle in (True, False)}, repeats).values())


def run(settings: Settings) -> Iterator[dict]:
    """Rows of results."""
    edges = 1e6 if settings.quick else 1e7
    for unit in MEASURES:
        measure = cf.resize(unit, edges=edges)
        graph = cf.generate(measure, seed=1)
        work = f"generate {edges:.0e} edges, mean degree {2 * graph.n_edges / graph.n_nodes:.0f}"
        rates = _rates(measure, graph, settings.repeats)
        ours, converted = rates.pop("ours"), rates.pop("converted")
        peers = "; ".join(f"{name} {rate:.2f}" for name, rate in rates.items())
        best = max(rates.values())
        yield row(work, f"{ours:.1f} M edges/s", peers, ours / best, "at least 10")
        yield row(
            "… as an igraph object",
            f"{converted:.2f} M edges/s",
            "the fastest peer",
            converted / best,
            "none",
        )
        one, two, plain_one, plain_two = _seconds_by_threads(measure, 5 * settings.repeats)
        against = f"{one:.3f} s on one; plain arithmetic gains {plain_one / plain_two:.2f}"
        yield row("… on two threads", f"{two:.3f} s", against, one / two, "at least 1.7")
        shuffled, unshuffled = _seconds_by_order(measure, 5 * settings.repeats)
        against = f"{unshuffled:.3f} s with ids as drawn"
        yield row("… shuffled", f"{shuffled:.3f} s", against, shuffled / unshuffled, "at most 1.25")
        size = isolated(_bytes_per_edge, measure)
        yield row("… peak memory", f"{size:.1f} B an edge", "40 B", size / 40, "at most 1")
