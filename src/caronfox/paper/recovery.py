"""Whether a fit finds the parameters and the weights that made a simulated graph."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from caronfox._core import seeds
from caronfox._core.types import Floats, Ints
from caronfox.fits.fitting import fit
from caronfox.inference.posterior import interval
from caronfox.measures.mgg import MixedGeneralizedGamma
from caronfox.paper.setting import Numbers, Setting
from caronfox.paper.style import BLUE, RED, finish, page
from caronfox.sampling.generate import generate

_SYMBOLS = {"beta": "β", "c": "c", "eta": "η"}
_SHOWN = 50  # The number of hubs, and of the other nodes that are plotted.
_SAMPLED = 1000  # The other nodes whose coverage is counted.
_BINS = 25  # Of a parameter's histogram.
_TICK_EVERY = 7  # Every so many of the plotted nodes are labelled with their degree.
_LEAST_PLOTTED = 1e-8  # The weight of a leaf can be far lower.


def _parameter(true: float, draws: Floats) -> Numbers:
    counts, limits = np.histogram(draws, _BINS)
    histogram = {"counts": counts.tolist(), "limits": limits.tolist()}
    return {"true": true, **interval(draws), "histogram": histogram}


def measure(setting: Setting) -> Numbers:
    """Fit one graph. Its hubs, and a random sample of the other nodes, get 95% intervals."""
    truth = MixedGeneralizedGamma(beta=1, c=2, eta=80 if setting.quick else 400)
    seed, threads = setting.seed_for("recovery"), setting.threads
    graph = generate(truth, seed=seed, weights=True, shuffle=False, threads=threads)
    ranked = np.argsort(-graph.degrees, kind="stable")
    others = seeds.generator(seed, "tracked").permutation(ranked[_SHOWN:])[:_SAMPLED]
    others = others[np.argsort(-graph.degrees[others], kind="stable")]
    nodes = np.append(ranked[:_SHOWN], others)
    fitted = fit(
        graph, model="mgg", track=nodes, seed=seed, threads=threads, progress=setting.progress
    )

    parameters = {name: _parameter(getattr(truth, name), fitted.draws[name]) for name in _SYMBOLS}
    low, high = np.quantile(fitted.weight_draws()[nodes], [0.025, 0.975], axis=0)
    true = np.asarray(graph.weights)[nodes]
    columns = {"degree": graph.degrees[nodes], "true": true, "q025": low, "q975": high}

    def group(rows: slice, picks: Ints) -> Numbers:
        """The coverage among these rows, and the columns of those of them that are plotted."""
        covered = (low <= true) & (true <= high)
        shown = {name: values[rows][picks].tolist() for name, values in columns.items()}
        return {"nodes": len(true[rows]), "covered": int(covered[rows].sum()), "shown": shown}

    # Most nodes have degree 1, so show more from the top of the order than from its end.
    spread = np.arange(_SHOWN) + np.linspace(0, 1, _SHOWN) ** 8 * (len(others) - _SHOWN)
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "converged": fitted.converged,
        "parameters": parameters,
        "hubs": group(slice(_SHOWN), np.arange(_SHOWN)),
        "others": group(slice(_SHOWN, None), spread.astype(np.int64)),
    }


def _intervals(ax: Axes, group: Numbers, floor: float) -> None:
    """Draw a group's intervals by falling degree, cut at `floor`."""
    true, low, high = (np.array(group["shown"][name]) for name in ("true", "q025", "q975"))
    x = np.arange(len(true))
    labels = [f"{degree:,}" for degree in group["shown"]["degree"]]
    ax.set_xticks(x[::_TICK_EVERY], labels[::_TICK_EVERY])
    ax.vlines(x, np.maximum(low, floor), high, BLUE, lw=3, alpha=0.45, label="95% interval")
    ax.plot(x[true >= floor], true[true >= floor], "o", color=RED, ms=3.5, label="true weight")
    if (below := true < floor).any():
        ax.plot(x[below], np.full(below.sum(), floor), "v", color=RED, ms=4, clip_on=False)


def _coverage(group: Numbers) -> str:
    return f"{group['covered']:,} of {group['nodes']:,} covered"


def _posterior(ax: Axes, letter: str, symbol: str, found: Numbers) -> None:
    histogram = found["histogram"]
    ax.stairs(histogram["counts"], histogram["limits"], fill=True, color=BLUE, alpha=0.45)
    ax.axvline(found["true"], color=RED)
    ax.set_yticks([])
    ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    title = f"({letter}) True {symbol} = {found['true']:g}; "
    title += f"95% interval {found['q025']:.3g} to {found['q975']:.3g}"
    finish(ax, title, symbol, "posterior draws" if letter == "a" else "")


def _hubs(ax: Axes, group: Numbers) -> None:
    _intervals(ax, group, floor=0)
    ax.set_yscale("log")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.set_yticks([], minor=True)
    title = f"(d) The highest degrees: {_coverage(group)}"
    finish(ax, title, "the node's degree", "weight", legend="upper right")


def _others(ax: Axes, group: Numbers) -> None:
    _intervals(ax, group, floor=_LEAST_PLOTTED)
    ax.set(yscale="log", ylim=(_LEAST_PLOTTED, None))
    x = f"the node's degree, for {_SHOWN} of them (▼ is below the scale)"
    finish(ax, f"(e) Other nodes, at random: {_coverage(group)}", x, "weight")


def draw(numbers: Numbers) -> Figure:
    """Each parameter's posterior over the weights' intervals."""
    size = f"{numbers['nodes']:,} nodes, {numbers['edges']:,} edges"
    title = f"Recovery. The posterior given one simulated mGG graph ({size})"
    figure = page(title, width=11, height=6.6)
    grid = figure.add_gridspec(2, height_ratios=[1, 1.35])
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    for ax, letter, (name, symbol) in zip(top.subplots(1, 3), "abc", _SYMBOLS.items(), strict=True):
        _posterior(ax, letter, symbol, numbers["parameters"][name])
    left, right = bottom.subplots(1, 2)
    _hubs(left, numbers["hubs"])
    _others(right, numbers["others"])
    return figure
