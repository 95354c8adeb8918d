"""The default fit with overlapping communities, on two threads, against the same without them."""

import warnings
from collections.abc import Iterator

import caronfox as cf
from benchmarks.tools import Settings, in_turn, isolated, peak_bytes, real_graph, row, timed
from caronfox.graph import skeleton

SPARSE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=100)
"""A hard case: a million edges have over half a million nodes, and no communities to settle in."""


def _seconds(graph: cf.Graph, seed: int, overlapping: bool) -> float:
    with warnings.catch_warnings(action="ignore", category=cf.CaronFoxWarning):
        return timed(cf.fit, graph, overlapping=overlapping, seed=seed, threads=2)[0]


def _costs(edges: float) -> tuple[int, float, float, float]:
    """A draw's edges, the seconds with communities and without, and the fits' peak bytes."""
    _seconds(cf.generate(SPARSE, seed=1), 1, True)  # It loads the kernels.
    graph, before = cf.generate(cf.resize(SPARSE, edges=edges), seed=1), peak_bytes()
    without, ours = (_seconds(graph, 1, overlapping) for overlapping in (False, True))
    return graph.n_edges, ours, without, peak_bytes() - before


def _against_none(name: str, ours: float, without: float, most: int) -> dict:
    peer = f"{without:.1f} s without"
    return row(f"communities of {name}", f"{ours:.1f} s", peer, ours / without, f"under {most} s")


def run(settings: Settings) -> Iterator[dict]:
    if blogs := real_graph(settings, "polblogs.gml"):
        blogs = skeleton(blogs)
        _seconds(blogs, 0, True)
        rivals = {on: lambda seed, on=on: _seconds(blogs, seed, on) for on in (True, False)}
        yield _against_none("polblogs", *in_turn(rivals, settings.repeats).values(), most=3)
    most = 4e4 if settings.quick else 1e6
    (few, *small), (many, *large) = (isolated(_costs, edges) for edges in (most / 4, most))
    yield _against_none(f"{many:,} edges", *large[:2], most=60)
    for name, unit, scale, at in ("time", "s", 1, 0), ("memory", "MB", 1e6, 2):
        ours, peer = (f"{own[at] / scale:.0f} {unit}" for own in (large, small))
        ratio = large[at] / small[at]
        yield row(f"… its {name}", ours, f"{peer} at {few:,}", ratio, f"about {many / few:.1f}")
