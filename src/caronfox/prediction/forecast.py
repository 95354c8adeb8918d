"""Forecasts: a network's counts at another size, with predictive intervals."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from caronfox._core import seeds, validate
from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.inference.posterior import Posterior, interval
from caronfox.measures.base import terms_of
from caronfox.models.expectations import expect, resize
from caronfox.models.two_mode import Scale, side_scales
from caronfox.models.two_mode_space import SUFFIXES
from caronfox.models.wiring import scaled, sides_of, wiring_of
from caronfox.prediction.moments import Atoms, Cells, Seen

_DRAWS, _GRAPHS = 256, 32  # Posterior draws, and graphs' counts for each.
_ARC_DRAWS = 16  # The posterior draws from which arcs are worked out.
_SIZES = ("edges", "nodes")  # In the order of `Cells.added` and `Cells.moments`.


@dataclass(frozen=True)
class Forecast:
    """The result of `Fit.forecast`. Each figure has the keys `median`, `q025` and `q975`.

    Attributes:
        scale: The factor on the fit's η. For a wanted size, it is the posterior median.
        fresh: True for a new graph, and False for one that contains the fitted graph.
        nodes: The number of nodes.
        edges: The number of edges, or of arcs.
        mean_degree: Twice the edges over the nodes.
        degrees: The number of nodes in each range of degrees, from its `min` to its `max`. With
            directions, these degrees count each neighbour once.
    """

    scale: Scale
    fresh: bool
    nodes: dict[str, float]
    edges: dict[str, float]
    mean_degree: dict[str, float]
    degrees: list[dict[str, float]]

    def __repr__(self) -> str:
        nodes, edges = (
            "{median:.4g} ({q025:.4g} to {q975:.4g})".format(**row)
            for row in (self.nodes, self.edges)
        )
        return f"<Forecast at scale {scale_text(self.scale)}: {nodes} nodes and {edges} edges>"


@dataclass(frozen=True, repr=False)
class TwoModeForecast(Forecast):
    """That of the whole graph, and in `by_side` each side's `nodes` and `degrees`."""

    by_side: list[dict[str, Any]]


def scale_text(scale: Scale) -> str:
    """Such as "10" or "2,1"."""
    return ",".join(f"{factor:.4g}" for factor in np.atleast_1d(scale))


def wanted_size(
    scale: Scale | None, sampled: float | None, nodes: float | None, edges: float | None
) -> tuple[str, Any]:
    """The one size that is given, by name, once it has been checked."""
    sizes = {"scale": scale, "sampled": sampled, "nodes": nodes, "edges": edges}
    given = [name for name, value in sizes.items() if value is not None]
    if len(given) != 1:
        raise CaronFoxError("give exactly one of scale, sampled, nodes and edges")
    (name,) = given
    if isinstance(scale, tuple | list):
        return name, side_scales(scale)
    if name in _SIZES:
        return name, float(validate.count(name, sizes[name], least=2))
    return name, (validate.share if name == "sampled" else validate.positive)(name, sizes[name])


def _solve(cells: Cells, atoms: Atoms, which: int, target: float, guess: float) -> float:
    """The growth that adds `target` edges or nodes. Both are close to a power of it."""
    if target == 0:
        return 0.0
    x, slope = math.log(guess), 1.5
    miss = math.log(cells.added(atoms, guess)[which] / target)
    for _ in range(100):
        if abs(miss) < 1e-9:
            break
        step = min(max(-miss / slope, -5), 5)
        x, last = x + step, miss
        miss = math.log(cells.added(atoms, math.exp(x))[which] / target)
        slope = min(max((miss - last) / step, 1), 2)
    return math.exp(x)


def _draw_sizes(rng: np.random.Generator, mean: Floats, covariance: Floats) -> Floats:
    """(2, graphs): log-normal edges and nodes with these moments."""
    size = np.maximum(mean, 1e-100)
    logs = np.log1p(np.maximum(covariance / np.outer(size, size), 0))
    sd = np.sqrt(logs.diagonal())[:, None]
    tie = min(logs[0, 1] / max(float(sd.prod()), 1e-300), 1.0)
    z = rng.normal(size=(2, _GRAPHS))
    z[1] = tie * z[0] + math.sqrt(1 - tie * tie) * z[1]
    return np.asarray(np.rint(mean[:, None] * np.exp(sd * z - sd * sd / 2)))


def _draw_counts(rng: np.random.Generator, mean: Floats, variance: Floats) -> Floats:
    """(graphs, counts): whole numbers with these moments, binomial or negative binomial."""
    shape = _GRAPHS, len(mean)
    mean = np.maximum(mean, 1e-100)
    excess = np.maximum(variance, 0) / mean - 1
    dispersion = np.maximum(excess, 1e-9)
    rates = rng.gamma(mean / dispersion, dispersion, shape)
    wide = np.where(rates < 1e12, rng.poisson(np.minimum(rates, 1e12)), np.rint(rates))
    small = np.minimum(mean, 1e12)
    trials = np.maximum(np.ceil(small * (1 - 1e-12)), np.rint(small / np.maximum(-excess, 1e-3)))
    narrow = rng.binomial(trials.astype(np.int64), np.minimum(small / trials, 1), shape)
    return np.where((excess > 0) | (mean > 1e12), wide, narrow)


def _simulate(
    cells: Cells,
    atoms: list[Atoms],
    growths: Floats,
    known: int | None,
    held: Floats,
    seed: int,
    side: int | None = None,
) -> tuple[Floats, list[dict[str, float]]]:
    """Draws of (edges, nodes), and the nodes in each range of degrees: of one `side`, if given."""
    top = max(map(cells.highest_degree, atoms, growths))
    bounds = np.concatenate([[1, 2, 3], 2.0 ** np.arange(2, math.ceil(math.log2(top)) + 1)])
    rng, sizes, counts = seeds.generator(seed, "forecast"), [], []
    for own, growth in zip(atoms, growths, strict=True):
        mean, covariance = cells.moments(cells.without_freaks(own, growth), growth, bounds, side)
        if known is not None and covariance[known, known] > 0:
            covariance -= np.outer(covariance[known], covariance[known] / covariance[known, known])
        added = np.maximum(mean[:2] - [0, held[1]], 0)
        sizes.append(held[:, None] + _draw_sizes(rng, added, covariance[:2, :2]))
        variance = np.diff(np.diff(covariance[1:, 1:], axis=0), axis=1).diagonal()
        counts.append(_draw_counts(rng, -np.diff(mean[1:]), variance))
    ranges = [
        {"min": int(low), "max": int(high) - 1} | interval(column)
        for low, high, column in zip(bounds, bounds[1:], np.vstack(counts).T, strict=False)
    ]
    while len(ranges) > 1 and not ranges[-1]["q975"]:
        ranges.pop()
    return np.hstack(sizes), ranges


def _guess_scale(posterior: Posterior, name: str, size: float) -> float:
    """About the scale of a new graph with this many nodes or edges."""
    measure = posterior.central_measure()
    resized = resize(measure, **{name: size}, loops=False)
    after, before = (terms_of(sides_of(own)[0]).log_psi(1.0) for own in (resized, measure))
    return math.exp(after - before)


def _atoms(
    posterior: Posterior, scale: float, pace: Floats, fresh: bool
) -> tuple[Cells, list[Atoms]]:
    """Cells that reach to this scale, and the atoms in them at `_DRAWS` posterior draws."""
    graph, weights, total = posterior.graph, posterior.weights, posterior.n_draws
    draws = np.linspace(0, total - 1, min(total, _DRAWS)).astype(int)
    draws = np.resize(draws, len(draws) * (_DRAWS // len(draws)))
    measures = [list(map(terms_of, sides_of(posterior.measure_at(draw)))) for draw in draws]
    sides, suffixes = (graph.sides, SUFFIXES) if posterior.two_mode else (0, ("",))
    assert sides is not None
    seen = Seen.none() if fresh else Seen.of(graph.degrees, weights.mean, weights.sd, sides)
    wiring = wiring_of(posterior.measure_at(0))
    every = [terms for own in measures for terms in own]
    cells = Cells(every, 10 * scale, seen, bool(graph.loops), wiring)
    unseen = np.transpose([posterior.draws[f"w_star{suffix}"].flat[draws] for suffix in suffixes])
    pairs = zip(measures, unseen * (not fresh), strict=True)
    return cells, [cells.atoms(own, masses, pace.tolist()) for own, masses in pairs]


def _arcs_a_pair(posterior: Posterior, scale: float) -> Floats:
    """At a few draws, a directed model's expected arcs over its measure's expected edges."""
    models = map(posterior.measure_at, np.linspace(0, posterior.n_draws - 1, _ARC_DRAWS, dtype=int))
    both = [(model, sides_of(model)[0]) for model in models]
    edges = np.array([[expect(m.scaled(scale), max_degree=1).edges for m in own] for own in both])
    return np.asarray(edges[:, 0] / edges[:, 1])


def _pairs_for(posterior: Posterior, arcs: float, fresh: bool) -> float:
    """The linked pairs of a directed graph when it has this many arcs."""
    ratio = float(np.median(_arcs_a_pair(posterior, _guess_scale(posterior, "edges", arcs))))
    added, pairs = arcs - posterior.graph.n_edges, posterior.undirected.graph.n_edges
    if added < 0 and not fresh:
        return min(arcs / ratio, pairs - 1)  # Fewer than the graph has, so that it is a new one.
    return arcs / ratio if fresh else pairs + added / ratio


def forecast(fitted: Posterior, name: str, size: Any, fresh: bool) -> Forecast:
    """The forecast at a size that `wanted_size` has given. See `Fit.forecast`.

    That of a directed graph is made for its linked pairs, which are then turned into arcs.
    """
    posterior, asked = fitted.undirected, size
    if fitted.roles and name == "edges":
        size = _pairs_for(fitted, asked, fresh)
    graph, sample = posterior.graph, posterior.sample
    if name == "sampled":
        if sample < 1:
            raise CaronFoxError(
                f"this fit already allows for its sample of p = {sample:g}; "
                "ask for a scale of 1 to get the whole graph"
            )
        name, size = "scale", 1 / size
    held = np.array([graph.n_edges, graph.n_nodes], float)
    known = _SIZES.index(name) if name in _SIZES else None
    fresh = bool(fresh or np.min(size) < (sample if known is None else held[known]))
    held, base = (0 * held, 0.0) if fresh else (held, sample)
    scale = size if known is None else _guess_scale(posterior, name, size)
    scaled(posterior.measure_at(0), scale)  # Refuses a pair of scales for one mode.
    # Growth is counted on the side that grows the most, and the other keeps pace with it.
    gains, largest = np.array(side_scales(scale)) - base, float(np.max(scale))
    pace = gains / gains.max() if gains[0] != gains[1] else np.ones(2)
    cells, atoms = _atoms(posterior, largest, pace, fresh)
    if known is None:
        growths = np.full(len(atoms), largest - base)
    else:
        target, guess = size - held[known], max(scale - base, 1e-3 * scale)
        growths = np.array([_solve(cells, own, known, target, guess) for own in atoms])
        scale = base + float(np.median(growths))

    seed = posterior.settings["seed"]
    sizes, ranges = _simulate(cells, atoms, growths, known, held, seed)
    if known is not None:
        sizes[known] = size
    edges, nodes = sizes
    if name == "nodes":  # Every node has an edge, which a wide log-normal law can forget.
        edges = np.maximum(edges, math.ceil(size / 2))
    nodes = np.minimum(np.maximum(nodes, 2), 2 * edges)
    if fitted.roles and name == "edges":
        edges = np.full_like(edges, asked)
    elif fitted.roles:
        added = (edges - held[0]) * np.resize(
            _arcs_a_pair(fitted, float(np.max(scale))), len(edges)
        )
        edges = np.rint(added) + (0 if fresh else fitted.graph.n_edges)
    if not posterior.converged:
        text = "the fit has not converged, so do not rely on the forecast's intervals"
        warnings.warn(text, CaronFoxWarning, stacklevel=3)
    mean_degree = 2 * edges / np.maximum(nodes, 1)
    whole = scale, fresh, interval(nodes), interval(edges), interval(mean_degree), ranges
    if not posterior.two_mode:
        return Forecast(*whole)
    by_side = []
    for side in 0, 1:
        held[1] = 0 if fresh else np.sum(graph.sides == side)
        # A total of nodes is no count of one side's, so only that of the edges can be held to.
        given = known if name == "edges" else None
        (_, nodes), ranges = _simulate(cells, atoms, growths, given, held, seed, side)
        by_side.append({"nodes": interval(nodes), "degrees": ranges})
    return TwoModeForecast(*whole, by_side)
