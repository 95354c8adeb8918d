"""`caronfox forecast`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from caronfox.cli import output
from caronfox.cli.model import ModelOptions
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ClusterOptions

if TYPE_CHECKING:
    from caronfox.fits.fit import Fit
    from caronfox.prediction.forecast import Forecast


def _whole(count: float) -> float:
    """A table prints an `int` in full, which suits all but huge counts."""
    return round(count) if count < 1e15 else float(count)


def _print(fit: "Fit", result: "Forecast") -> None:
    graph, degrees = fit.graph, fit.graph.degrees
    subject = "a new graph" if result.fresh else "this graph, grown"
    print(f"{subject} at scale {result.scale:.4g} ({fit.model.name}, seed {fit.settings['seed']})")
    rows = [
        ("nodes", graph.n_nodes, *map(_whole, result.nodes.values())),
        ("edges", graph.n_edges, *map(_whole, result.edges.values())),
        ("mean degree", 2 * graph.n_edges / graph.n_nodes, *result.mean_degree.values()),
    ]
    for row in result.degrees:
        low, high, *figures = map(_whole, row.values())
        name = "degree " + " to ".join(map(output.number, sorted({low, high})))
        rows.append(
            (name, int(((degrees >= float(low)) & (degrees <= float(high))).sum()), *figures)
        )
    output.print_table([("", "now", "forecast", "2.5%", "97.5%"), *rows])
    print("The intervals take the model to be right; `caronfox check` shows how nearly it is.")


def forecast(
    file: GraphFile,
    /,
    *,
    scale: float | None = None,
    sampled: float | None = None,
    nodes: float | None = None,
    edges: float | None = None,
    fresh: bool = False,
    running: ClusterOptions | None = None,
    model: ModelOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Forecast a network's nodes, edges and degrees at another size, however large.

    Args:
        file: The graph, a saved fit, or - for standard input.
        scale: Multiply eta by this. Edges grow as its square.
        sampled: The graph holds each node of a larger one with this probability. Forecast that one.
        nodes: Forecast the graph when it has this many nodes.
        edges: Forecast the graph when it has this many edges.
        fresh: Forecast a new graph, as generate draws it, and not this one grown.
    """
    from caronfox.fits.fitting import as_fit
    from caronfox.prediction.forecast import wanted_size

    running = running or ClusterOptions()
    wanted_size(scale, sampled, nodes, edges)
    fit = as_fit(
        file,
        customised=model not in (None, ModelOptions()) or reading not in (None, ReadOptions()),
        read=lambda path: read(path, reading),
        model=(model or ModelOptions()).resolve(),
        progress=True,
        **running.keywords(),
    )
    result = fit.forecast(scale=scale, sampled=sampled, nodes=nodes, edges=edges, fresh=fresh)
    if running.json:
        output.print_json({"model": fit.model.name, **asdict(result), "seed": fit.settings["seed"]})
    else:
        _print(fit, result)
