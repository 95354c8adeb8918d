"""`caronfox forecast`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from caronfox.cli import output
from caronfox.cli.fit_table import print_choice
from caronfox.cli.measure import scale_from
from caronfox.cli.model import ModelOptions
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ClusterOptions

if TYPE_CHECKING:
    from caronfox._core.types import Ints
    from caronfox.fits.fit import Fit
    from caronfox.prediction.forecast import Forecast


def _whole(count: float) -> float:
    """A table prints an `int` in full, which suits all but huge counts."""
    return round(count) if count < 1e15 else float(count)


def _degree_rows(prefix: str, degrees: "Ints", ranges: list[dict[str, float]]) -> list[Any]:
    rows = []
    for row in ranges:
        low, high, *figures = map(_whole, row.values())
        name = f"{prefix}degree " + " to ".join(map(output.number, sorted({low, high})))
        now = int(((degrees >= float(low)) & (degrees <= float(high))).sum())
        rows.append((name, now, *figures))
    return rows


def _print(fit: "Fit", result: "Forecast") -> None:
    from caronfox.fits.fit import posterior_of
    from caronfox.graph import skeleton
    from caronfox.prediction.forecast import TwoModeForecast, meaning, scale_text

    graph, scale = fit.graph, scale_text(result.scale)
    subject = "a new graph" if result.fresh else "this graph, grown"
    print(f"{subject} at scale {scale} ({fit.model.name}, seed {fit.settings['seed']})")
    print_choice(posterior_of(fit))
    print(meaning(result))
    rows = [
        ("nodes", graph.n_nodes, *map(_whole, result.nodes.values())),
        ("arcs" if graph.directed else "edges", graph.n_edges, *map(_whole, result.edges.values())),
        ("mean degree", 2 * graph.n_edges / graph.n_nodes, *result.mean_degree.values()),
    ]
    if isinstance(result, TwoModeForecast):
        for side, own in enumerate(result.by_side):
            degrees = graph.degrees[graph.sides == side]
            rows.append((f"side {side}: nodes", len(degrees), *map(_whole, own["nodes"].values())))
            rows += _degree_rows(f"side {side}: ", degrees, own["degrees"])
    else:
        rows += _degree_rows(
            "undirected " if graph.directed else "", skeleton(graph).degrees, result.degrees
        )
    output.print_table([("", "now", "forecast", "2.5%", "97.5%"), *rows])
    print("The intervals take the model to be right; `caronfox check` shows how nearly it is.")


def forecast(
    file: GraphFile,
    /,
    *,
    scale: str | None = None,
    sampled: float | None = None,
    nodes: float | None = None,
    edges: float | None = None,
    fresh: bool = False,
    running: ClusterOptions | None = None,
    model: ModelOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Forecast a network's nodes, edges and degrees in a larger random sample, not at a later time.

    Args:
        file: The graph, a saved fit, or - for standard input.
        scale: Multiply eta by this. Edges grow as its square. Two modes may have one each, as 2,1.
        sampled: The graph holds each node of a larger one with this probability. Forecast that one.
        nodes: Forecast the graph when it has this many nodes.
        edges: Forecast the graph when it has this many edges.
        fresh: Forecast a new graph, as generate draws it, and not this one grown.
    """
    from caronfox.fits.fitting import as_fit
    from caronfox.prediction.forecast import wanted_size

    running = running or ClusterOptions()
    wanted_size(scale_from(scale), sampled, nodes, edges)
    fit = as_fit(
        file,
        customised=model not in (None, ModelOptions()) or reading not in (None, ReadOptions()),
        read=lambda path: read(path, reading),
        model=(model or ModelOptions()).resolve(),
        progress=True,
        **running.keywords(),
    )
    result = fit.forecast(
        scale=scale_from(scale), sampled=sampled, nodes=nodes, edges=edges, fresh=fresh
    )
    if running.json:
        record = {"model": fit.model.name, "choice": fit.choice, **asdict(result)}
        output.print_json(record | {"seed": fit.settings["seed"]})
    else:
        _print(fit, result)
