"""Whether a fit finds the parameters and the weights that made a simulated graph."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from caronfox._core import seeds
from caronfox._core.types import Ints
from caronfox.fits.fitting import fit
from caronfox.inference.posterior import interval
from caronfox.measures.mgg import MixedGeneralizedGamma
from caronfox.paper.setting import Numbers, Setting
from caronfox.paper.style import BLUE, RED, finish, page
from caronfox.sampling.generate import generate

_SYMBOLS = {"beta": "β", "c": "c", "eta": "η"}
_SHOWN = 50
_SAMPLED = 1000


def measure(setting: Setting) -> Numbers:
    """Fit one graph. Its hubs, and a random sample of the other nodes, get 95% intervals."""
    truth = MixedGeneralizedGamma(beta=1, c=2, eta=80 if setting.quick else 400)
    seed, threads = setting.seed_for("recovery"), setting.threads
    graph = generate(truth, seed=seed, weights=True, threads=threads)
    ranked = np.argsort(-graph.degrees, kind="stable")
    others = seeds.generator(seed, "tracked").permutation(ranked[_SHOWN:])[:_SAMPLED]
    others = others[np.argsort(-graph.degrees[others], kind="stable")]
    nodes = np.append(ranked[:_SHOWN], others)
    fitted = fit(graph, track=nodes, seed=seed, threads=threads, progress=setting.progress)

    parameters = {}
    for name in _SYMBOLS:
        counts, limits = np.histogram(fitted.draws[name], 25)
        histogram = {"counts": counts.tolist(), "limits": limits.tolist()}
        parameters[name] = {"true": getattr(truth, name), **interval(fitted.draws[name])}
        parameters[name]["histogram"] = histogram
    low, high = np.quantile(fitted.weight_draws()[nodes], [0.025, 0.975], axis=0)
    true = np.asarray(graph.weights)[nodes]
    columns = {"degree": graph.degrees[nodes], "true": true, "q025": low, "q975": high}

    def group(rows: slice, picks: Ints) -> Numbers:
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


def _intervals(ax: Axes, group: Numbers, floor: float) -> str:
    """Draw a group's intervals by falling degree, cut at `floor`, and say how many cover."""
    true, low, high = (np.array(group["shown"][name]) for name in ("true", "q025", "q975"))
    x = np.arange(len(true))
    ax.set_xticks(x[::7], [f"{degree:,}" for degree in group["shown"]["degree"][::7]])
    ax.vlines(x, np.maximum(low, floor), high, BLUE, lw=3, alpha=0.45, label="95% interval")
    ax.plot(x[true >= floor], true[true >= floor], "o", color=RED, ms=3.5, label="true weight")
    if (below := true < floor).any():
        ax.plot(x[below], np.full(below.sum(), floor), "v", color=RED, ms=4, clip_on=False)
    return f"{group['covered']:,} of {group['nodes']:,} covered"


def draw(numbers: Numbers) -> Figure:
    """Each parameter's posterior over the weights' intervals."""
    size = f"{numbers['nodes']:,} nodes, {numbers['edges']:,} edges"
    figure = page(f"Recovery. The posterior given one simulated mGG graph ({size})", 11, 6.6)
    grid = figure.add_gridspec(2, height_ratios=[1, 1.35])
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    for ax, letter, (name, symbol) in zip(top.subplots(1, 3), "abc", _SYMBOLS.items(), strict=True):
        found = numbers["parameters"][name]
        ax.stairs(*found["histogram"].values(), fill=True, color=BLUE, alpha=0.45)
        ax.axvline(found["true"], color=RED)
        ax.set_yticks([])
        ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        title = f"({letter}) True {symbol} = {found['true']:g}; "
        title += f"95% interval {found['q025']:.3g} to {found['q975']:.3g}"
        finish(ax, title, symbol, "posterior draws" if letter == "a" else "")
    hubs, others = bottom.subplots(1, 2)
    title = f"(d) The highest degrees: {_intervals(hubs, numbers['hubs'], 0)}"
    hubs.set_yscale("log")
    hubs.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    hubs.yaxis.set_major_formatter("{x:g}")
    hubs.set_yticks([], minor=True)
    finish(hubs, title, "the node's degree", "weight", legend="upper right")
    title = f"(e) Other nodes, at random: {_intervals(others, numbers['others'], 1e-8)}"
    others.set(yscale="log", ylim=(1e-8, None))
    x = f"the node's degree, for {_SHOWN} of them (▼ is below the scale)"
    finish(others, title, x, "weight")
    return figure
