"""Forecasts: a network's counts at another size, with predictive intervals."""

import math
import warnings
from dataclasses import dataclass

import numpy as np

from caronfox._core import seeds, validate
from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.inference.posterior import Posterior, interval
from caronfox.measures.base import terms_of
from caronfox.models.expectations import resize
from caronfox.prediction.moments import Atoms, Cells, Seen

_DRAWS, _GRAPHS = 256, 32  # Posterior draws, and graphs' counts for each.
_SIZES = ("edges", "nodes")  # In the order of `Cells.added` and `Cells.moments`.


@dataclass(frozen=True)
class Forecast:
    """The result of `Fit.forecast`. Each figure has the keys `median`, `q025` and `q975`.

    Attributes:
        scale: The factor on the fit's η. For a wanted size, it is the posterior median.
        fresh: True for a new graph, and False for one that contains the fitted graph.
        nodes: The number of nodes.
        edges: The number of edges.
        mean_degree: Twice the edges over the nodes.
        degrees: The number of nodes in each range of degrees, from its `min` to its `max`.
    """

    scale: float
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
        return f"<Forecast at scale {self.scale:.4g}: {nodes} nodes and {edges} edges>"


def wanted_size(
    scale: float | None, sampled: float | None, nodes: float | None, edges: float | None
) -> tuple[str, float]:
    """The one size that is given, by name, once it has been checked."""
    sizes = {"scale": scale, "sampled": sampled, "nodes": nodes, "edges": edges}
    given = [name for name, value in sizes.items() if value is not None]
    if len(given) != 1:
        raise CaronFoxError("give exactly one of scale, sampled, nodes and edges")
    (name,) = given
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
    cells: Cells, atoms: list[Atoms], growths: Floats, known: int | None, held: Floats, seed: int
) -> tuple[Floats, Floats, Floats]:
    """Draws of (edges, nodes), the ranges' lower bounds, and draws of the nodes in each range."""
    top = max(map(cells.highest_degree, atoms, growths))
    bounds = np.concatenate([[1, 2, 3], 2.0 ** np.arange(2, math.ceil(math.log2(top)) + 1)])
    rng, sizes, counts = seeds.generator(seed, "forecast"), [], []
    for own, growth in zip(atoms, growths, strict=True):
        mean, covariance = cells.moments(own, growth, bounds)
        if known is not None and covariance[known, known] > 0:
            covariance -= np.outer(covariance[known], covariance[known] / covariance[known, known])
        added = np.maximum(mean[:2] - [0, held[1]], 0)
        sizes.append(held[:, None] + _draw_sizes(rng, added, covariance[:2, :2]))
        variance = np.diff(np.diff(covariance[1:, 1:], axis=0), axis=1).diagonal()
        counts.append(_draw_counts(rng, -np.diff(mean[1:]), variance))
    return np.hstack(sizes), bounds, np.vstack(counts)


def _guess_scale(posterior: Posterior, name: str, size: float) -> float:
    """About the scale of a new graph with this many nodes or edges."""
    measure = posterior.central_measure()
    resized = resize(measure, **{name: size}, loops=False)
    return math.exp(terms_of(resized).log_psi(1.0) - terms_of(measure).log_psi(1.0))


def forecast(posterior: Posterior, name: str, size: float, fresh: bool) -> Forecast:
    """The forecast at a size that `wanted_size` has given. See `Fit.forecast`."""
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
    fresh = bool(fresh or size < (sample if known is None else held[known]))
    held, base = (0 * held, 0.0) if fresh else (held, sample)
    scale = size if known is None else _guess_scale(posterior, name, size)

    total = posterior.n_draws
    draws = np.linspace(0, total - 1, min(total, _DRAWS)).astype(int)
    draws = np.resize(draws, len(draws) * (_DRAWS // len(draws)))
    measures = [terms_of(posterior.measure_at(draw)) for draw in draws]
    seen = (
        Seen.none()
        if fresh
        else Seen.of(graph.degrees, posterior.weights.mean, posterior.weights.sd)
    )
    cells = Cells(measures, 10 * scale, seen, bool(graph.loops))
    atoms = list(map(cells.atoms, measures, posterior.draws["w_star"].flat[draws] * (not fresh)))
    if known is None:
        growths = np.full(len(atoms), scale - base)
    else:
        target, guess = size - held[known], max(scale - base, 1e-3 * scale)
        growths = np.array([_solve(cells, own, known, target, guess) for own in atoms])
        scale = base + float(np.median(growths))

    sizes, bounds, counts = _simulate(
        cells, atoms, growths, known, held, posterior.settings["seed"]
    )
    if known is not None:
        sizes[known] = size
    edges, nodes = sizes
    if name == "nodes":  # Every node has an edge, which a wide log-normal law can forget.
        edges = np.maximum(edges, math.ceil(size / 2))
    nodes = np.minimum(np.maximum(nodes, 2), 2 * edges)
    ranges = [
        {"min": int(low), "max": int(high) - 1} | interval(column)
        for low, high, column in zip(bounds, bounds[1:], counts.T, strict=False)
    ]
    while len(ranges) > 1 and not ranges[-1]["q975"]:
        ranges.pop()
    if not posterior.converged:
        text = "the fit has not converged, so do not rely on the forecast's intervals"
        warnings.warn(text, CaronFoxWarning, stacklevel=3)
    mean_degree = 2 * edges / np.maximum(nodes, 1)
    return Forecast(scale, fresh, interval(nodes), interval(edges), interval(mean_degree), ranges)
