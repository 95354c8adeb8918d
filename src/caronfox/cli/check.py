"""`caronfox check`."""

from pathlib import Path
from typing import TYPE_CHECKING

from caronfox._core.words import nodes_and_edges
from caronfox.cli import output
from caronfox.cli.fit_table import print_choice
from caronfox.cli.model import ModelOptions
from caronfox.cli.overlapping import show_link_check
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ClusterOptions
from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from caronfox.checks.check import Check

_RANGES = {"1": (1, 2), "2": (2, 3), "3-9": (3, 10), "10-99": (10, 100), "100+": (100, 2**31 - 1)}


def _print(result: "Check", json: bool) -> None:
    from caronfox.fits.fit import posterior_of
    from caronfox.inference.posterior import interval
    from caronfox.prediction.predictive import side_by_side, view_names

    drawn, model = result.prediction, result.fit.model.name
    predicted = {"nodes": interval(drawn.nodes), "edges": interval(drawn.edges)}
    train, test = ({"nodes": g.n_nodes, "edges": g.n_edges} for g in (result.train, result.test))
    sides = side_by_side(result.test, drawn)
    distances = [own.ks(degrees) for degrees, own in sides]
    by_side = {"ks_by_side": distances} if drawn.by_side else {}
    by_direction = {"ks_out": distances[0], "ks_in": distances[1]} if drawn.by_direction else {}
    if json:
        output.print_json(
            {"model": model, "p": result.p, "train": train, "test": test, "predicted": predicted}
            | {"ks": result.ks, "converged": result.fit.converged, "seed": result.seed}
            | {"choice": result.fit.choice}
            | by_side
            | by_direction
        )
        return
    directed = result.train.directed
    size = nodes_and_edges(train["nodes"], train["edges"], directed)
    print(f"{model} fitted to {size} (p = {result.p:.4g}, seed {result.seed})")
    print_choice(posterior_of(result.fit))
    shown = {"nodes": "nodes", "edges": "arcs" if directed else "edges"}
    rows = [(shown[key], test[key], *map(round, row.values())) for key, row in predicted.items()]
    for view, (degrees, own) in zip(view_names(drawn), sides, strict=True):
        prefix = f"{view}: " if by_side else view.removesuffix("degree")
        if by_side:
            rows.append((f"{prefix}nodes", len(degrees), *map(round, interval(own.nodes).values())))
        for name, (low, high) in (({"0": (0, 1)} if by_direction else {}) | _RANGES).items():
            counts = own.at_least([low, high]) @ [1, -1]
            seen = int(((degrees >= low) & (degrees < high)).sum())
            rows.append((f"{prefix}degree {name}", seen, *map(round, interval(counts).values())))
    output.print_table([("", "held out", "predicted", "2.5%", "97.5%"), *rows])
    listed = " and ".join(f"{ks:.3g}" for ks in distances) + (" by side" if by_side else "")
    listed += ", out and in" if by_direction else ""
    print(f"Kolmogorov-Smirnov distance between the degree distributions: {listed}")


def _plot(result: "Check", path: Path) -> None:
    from matplotlib.figure import Figure

    from caronfox.plots import degrees
    from caronfox.report.files import save_figure

    figure = Figure(layout="constrained")
    if result.prediction.by_side or result.prediction.by_direction:
        figure.set_figwidth(2 * figure.get_figwidth())
        views: list[int | str] = [0, 1] if result.prediction.by_side else ["out", "in"]
        for side, ax in zip(views, figure.subplots(1, 2), strict=True):
            degrees(result, ax=ax, side=side)
    else:
        degrees(result, ax=figure.subplots())
    save_figure(figure, path)


def check(
    file: GraphFile,
    /,
    *,
    p: float | None = None,
    graphs: int = 200,
    overlapping: bool = False,
    hold_out: float | None = None,
    plot: Path | None = None,
    running: ClusterOptions | None = None,
    model: ModelOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Fit a small random part of a network, and see how well it predicts the rest.

    Args:
        file: The graph, or - for standard input.
        p: The probability that a node is in the fitted part. By default that part gets about 5%
            of the nodes, and more of a small graph.
        graphs: How many predictive graphs to draw.
        overlapping: Check the prediction of links instead: hide a tenth of the edges, and score
            them with and without overlapping communities.
        hold_out: The share of the edges to hide. Implies --overlapping.
        plot: Draw the held-out and the predicted degrees, or the links' calibration, in this PNG,
            SVG or PDF file.
    """
    from caronfox.checks.check import check as run
    from caronfox.checks.links import HOLD_OUT, check_links
    from caronfox.checks.split import check_size

    running = running or ClusterOptions()
    resolved = (model or ModelOptions()).resolve()
    check_size(p, None)
    if plot:
        from caronfox.report.files import check_figure

        check_figure(plot, file)
    if overlapping or hold_out is not None:
        if p is not None:
            raise CaronFoxError("--p holds out nodes, and --overlapping edges; give only one")
        share = HOLD_OUT if hold_out is None else hold_out
        graph = read(file, reading)
        links = check_links(
            graph, hold_out=share, model=resolved, progress=True, **running.keywords()
        )
        show_link_check(links, plot, running.json)
        return
    result = run(
        read(file, reading),
        model=resolved,
        p=p,
        graphs=graphs,
        progress=True,
        **running.keywords(),
    )
    try:
        if plot:
            _plot(result, plot)
    finally:  # Neither a closed pipe nor a full disk costs the other its results.
        _print(result, running.json)
