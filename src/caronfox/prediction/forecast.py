"""Forecasts: a network's counts at another size, with predictive intervals."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from caronfox._core import seeds, validate
from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.inference.posterior import Posterior, interval
from caronfox.measures.base import terms_of
from caronfox.models.expectations import resize
from caronfox.models.two_mode import Scale, side_scales
from caronfox.models.two_mode_space import SUFFIXES
from caronfox.models.wiring import scaled, sides_of, wiring_of
from caronfox.prediction.arcs import arcs_for, pairs_for
from caronfox.prediction.counts import draw_counts, draw_sizes
from caronfox.prediction.moments import Atoms, Cells
from caronfox.prediction.seen import Seen

_DRAWS = 256  # The posterior draws at which moments are worked out.
_SIZES = ("edges", "nodes")  # In the order of `Cells.added` and `Cells.moments`,
_EDGES, _NODES = range(2)  # which these positions follow.
_HEADROOM = 10  # The cells reach this far beyond the scale, which for a wanted size is a guess.

_NUDGE = 1.02  # Growth is multiplied by this to see how fast the counts rise.
# The search for the growth that gives a wanted size:
_LEAST_POWER, _MOST_POWER = 1, 2  # What is added goes as a power of the growth, in this range.
_LEAST_GUESS = 1e-3  # It starts from at least this share of the guessed scale,
_LONGEST_STEP = 5  # moves the log of the growth by at most this at a time,
_TOLERANCE = 1e-9  # and ends this near to the size, relatively,
_MOST_STEPS = 100  # or after this many steps.


@dataclass(frozen=True)
class Forecast:
    """The result of `Fit.forecast`. Each figure has the keys `median`, `q025` and `q975`.

    It is of a random sample of another size from the same population, not of a later time.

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
        size = f"{nodes} nodes and {edges} edges"
        return f"<Forecast at scale {scale_text(self.scale)}: {size}. {meaning(self)}>"


@dataclass(frozen=True, repr=False)
class TwoModeForecast(Forecast):
    """That of the whole graph, and in `by_side` each side's `nodes` and `degrees`."""

    by_side: list[dict[str, Any]]


def meaning(result: Forecast) -> str:
    """What the forecast is of, which its name does not say."""
    sample = "another" if result.fresh else "a larger"
    return f"It is of {sample} random sample of the same population, not of next year."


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
    if name == "sampled":
        return name, validate.share(name, sampled)
    return name, validate.positive(name, scale)


class _Course(NamedTuple):
    """How the graph gets to the size that is asked for, at each of `_DRAWS` posterior draws."""

    cells: Cells
    atoms: list[Atoms]
    growths: Floats
    """What each draw's measure gains, as a multiple of that at scale 1."""
    scale: Scale


def _solve(cells: Cells, atoms: Atoms, which: int, target: float, guess: float) -> float:
    """The growth that adds `target` edges or nodes, by the secant method in logs."""
    if target == 0:
        return 0.0
    log_growth, power = math.log(guess), (_LEAST_POWER + _MOST_POWER) / 2
    miss = math.log(cells.added(atoms, guess)[which] / target)
    for _ in range(_MOST_STEPS):
        if abs(miss) < _TOLERANCE:
            break
        step = min(max(-miss / power, -_LONGEST_STEP), _LONGEST_STEP)
        log_growth, last_miss = log_growth + step, miss
        miss = math.log(cells.added(atoms, math.exp(log_growth))[which] / target)
        power = min(max((miss - last_miss) / step, _LEAST_POWER), _MOST_POWER)
    return math.exp(log_growth)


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
    draws = np.resize(draws, len(draws) * (_DRAWS // len(draws)))  # A short fit's are repeated.
    measures = [list(map(terms_of, sides_of(posterior.measure_at(draw)))) for draw in draws]
    sides, suffixes = (graph.sides, SUFFIXES) if posterior.two_mode else (0, ("",))
    assert sides is not None
    if fresh:
        seen, unseen = Seen.none(), np.zeros((len(draws), len(suffixes)))
    else:
        seen = Seen.of(graph.degrees, weights.mean, weights.sd, sides)
        unseen = np.transpose([posterior.draws[f"w_star{end}"].flat[draws] for end in suffixes])
    wiring = wiring_of(posterior.measure_at(0))
    every = [terms for own in measures for terms in own]
    cells = Cells(every, _HEADROOM * scale, seen, bool(graph.loops), wiring)
    pairs = zip(measures, unseen, strict=True)
    return cells, [cells.atoms(own, masses.tolist(), pace.tolist()) for own, masses in pairs]


def _course(posterior: Posterior, name: str, size: Any, held: Floats, fresh: bool) -> _Course:
    """The course to a scale, or to a number of edges or nodes, of which the graph has `held`."""
    start = 0.0 if fresh else posterior.sample
    scale = size if name == "scale" else _guess_scale(posterior, name, size)
    scaled(posterior.measure_at(0), scale)  # Refuses a pair of scales for one mode.
    # Growth is counted on the side that grows the most, and the other keeps pace with it.
    gains, largest = np.array(side_scales(scale)) - start, float(np.max(scale))
    pace = gains / gains.max() if gains[0] != gains[1] else np.ones(2)
    cells, atoms = _atoms(posterior, largest, pace, fresh)
    if name == "scale":
        return _Course(cells, atoms, np.full(len(atoms), largest - start), scale)
    which, guess = _SIZES.index(name), max(scale - start, _LEAST_GUESS * scale)
    growths = np.array([_solve(cells, own, which, size - held[which], guess) for own in atoms])
    return _Course(cells, atoms, growths, start + float(np.median(growths)))


def _degree_bounds(course: _Course) -> Floats:
    """1, 2, 3, 4, 8, 16 and so on, up to beyond any likely degree."""
    top = max(map(course.cells.highest_degree, course.atoms, course.growths))
    return np.concatenate([[1, 2, 3], 2.0 ** np.arange(2, math.ceil(math.log2(top)) + 1)])


def _when_reached(covariance: Floats, rise: Floats, known: int) -> Floats:
    """The counts' covariance when the `known` one reaches its mean. With growth they all `rise`.

    If chance puts that count ahead, the graph gets there sooner, and the others are behind.
    """
    if rise[known] <= 0:  # It has stopped growing, as the nodes of a dense model do.
        rise = covariance[known]
    shift = np.eye(len(rise))
    shift[:, known] -= rise / rise[known]
    return np.asarray(shift @ covariance @ shift.T)


def _simulate(
    course: _Course, known: int | None, held: Floats, seed: int, side: int | None = None
) -> tuple[Floats, list[dict[str, float]]]:
    """Draws of (edges, nodes), and the nodes in each range of degrees: of one `side`, if given.

    They are those at which the count at the position `known` in `_SIZES`, if any, is reached.
    """
    cells, bounds = course.cells, _degree_bounds(course)
    rng, sizes, counts = seeds.generator(seed, "forecast"), [], []
    for atoms, growth in zip(course.atoms, course.growths, strict=True):
        usual = cells.without_freaks(atoms, growth)
        mean, covariance = cells.moments(usual, growth, bounds, side)
        if known is not None and covariance[known, known] > 0:
            rise = cells.moments(usual, growth * _NUDGE, bounds, side)[0] - mean
            covariance = _when_reached(covariance, rise, known)
        # The moments are of the added edges, but of all the nodes.
        added = np.maximum(mean[:2] - [0, held[_NODES]], 0)
        sizes.append(held[:, None] + draw_sizes(rng, added, covariance[:2, :2]))
        # A range's nodes are those at or over its bound, less those at or over the next.
        in_range = -np.diff(mean[_NODES:])
        variance = np.diff(np.diff(covariance[_NODES:, _NODES:], axis=0), axis=1).diagonal()
        counts.append(draw_counts(rng, in_range, variance))
    ranges = [
        {"min": int(low), "max": int(high) - 1} | interval(column)
        for low, high, column in zip(bounds, bounds[1:], np.vstack(counts).T, strict=False)
    ]
    while len(ranges) > 1 and not ranges[-1]["q975"]:
        ranges.pop()
    return np.hstack(sizes), ranges


def _by_side(
    posterior: Posterior, course: _Course, name: str, held: Floats, fresh: bool
) -> list[dict[str, Any]]:
    """Each side's `nodes` and `degrees`."""
    # A total of nodes is no count of one side's, so only that of the edges can be held to.
    known, found = _EDGES if name == "edges" else None, []
    for side in 0, 1:
        own = np.array([held[_EDGES], 0 if fresh else np.sum(posterior.graph.sides == side)])
        sizes, ranges = _simulate(course, known, own, posterior.settings["seed"], side)
        found.append({"nodes": interval(sizes[_NODES]), "degrees": ranges})
    return found


def _scale_of_whole(posterior: Posterior, sampled: float) -> float:
    if posterior.sample < 1:
        raise CaronFoxError(
            f"this fit already allows for its sample of p = {posterior.sample:g}; "
            "ask for a scale of 1 to get the whole graph"
        )
    return 1 / sampled


def forecast(fitted: Posterior, name: str, asked: Any, fresh: bool) -> Forecast:
    """The forecast at a size that `wanted_size` has given. See `Fit.forecast`.

    That of a directed graph is made for its linked pairs, which are then turned into arcs.
    """
    posterior, size = fitted.undirected, asked
    if name == "sampled":
        name, size = "scale", _scale_of_whole(posterior, asked)
    elif name == "edges" and fitted.roles:
        size = pairs_for(fitted, asked, _guess_scale(fitted, name, asked), fresh)
    known = _SIZES.index(name) if name in _SIZES else None
    now = np.array([posterior.graph.n_edges, posterior.graph.n_nodes], float)
    shrinks = np.min(size) < (posterior.sample if known is None else now[known])
    fresh = bool(fresh or shrinks)
    held = np.zeros(2) if fresh else now

    course = _course(posterior, name, size, held, fresh)
    sizes, ranges = _simulate(course, known, held, posterior.settings["seed"])
    if known is not None:
        sizes[known] = size
    edges, nodes = sizes
    if name == "nodes":  # Every node has an edge, which a wide log-normal law can forget.
        edges = np.maximum(edges, math.ceil(size / 2))
    nodes = np.minimum(np.maximum(nodes, 2), 2 * edges)
    if fitted.roles and name == "edges":
        edges = np.full_like(edges, asked)
    elif fitted.roles:
        edges = arcs_for(fitted, edges, float(np.max(course.scale)), fresh)

    if not posterior.converged:
        text = "the fit has not converged, so do not rely on the forecast's intervals"
        warnings.warn(text, CaronFoxWarning, stacklevel=3)
    mean_degree = 2 * edges / np.maximum(nodes, 1)
    whole = course.scale, fresh, interval(nodes), interval(edges), interval(mean_degree), ranges
    if posterior.two_mode:
        return TwoModeForecast(*whole, _by_side(posterior, course, name, held, fresh))
    return Forecast(*whole)
