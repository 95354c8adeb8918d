"""`caronfox check`."""

from pathlib import Path
from typing import TYPE_CHECKING

from caronfox.cli import output
from caronfox.cli.model import ModelOptions
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ClusterOptions

if TYPE_CHECKING:
    from caronfox.checks.check import Check


def _print(result: "Check", json: bool) -> None:
    from caronfox.inference.posterior import interval

    drawn, model = result.prediction, result.fit.model.name
    predicted = {"nodes": interval(drawn.nodes), "edges": interval(drawn.edges)}
    train, test = ({"nodes": g.n_nodes, "edges": g.n_edges} for g in (result.train, result.test))
    if json:
        output.print_json(
            {"model": model, "p": result.p, "train": train, "test": test, "predicted": predicted}
            | {"ks": result.ks, "converged": result.fit.converged, "seed": result.seed}
        )
        return
    print(
        f"{model} fitted to {train['nodes']:,} nodes and {train['edges']:,} edges "
        f"(p = {result.p:.4g}, seed {result.seed})"
    )
    rows = [(name, test[name], *map(round, row.values())) for name, row in predicted.items()]
    for low, high, name in (1, 2, "1"), (2, 3, "2"), (3, 10, "3-9"), (10, 100, "10-99"):
        counts = drawn.at_least([low, high]) @ [1, -1]
        seen = int(((result.test.degrees >= low) & (result.test.degrees < high)).sum())
        rows.append((f"degree {name}", seen, *map(round, interval(counts).values())))
    hubs = interval(drawn.at_least(100)).values()
    rows.append(("degree 100+", int((result.test.degrees >= 100).sum()), *map(round, hubs)))
    output.print_table([("", "held out", "predicted", "2.5%", "97.5%"), *rows])
    print(f"Kolmogorov-Smirnov distance between the degree distributions: {result.ks:.3g}")


def check(
    file: GraphFile,
    /,
    *,
    p: float | None = None,
    graphs: int = 200,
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
        plot: Draw the held-out and the predicted degrees in this PNG, SVG or PDF file.
    """
    from caronfox.checks.check import check as run
    from caronfox.checks.split import check_size

    running = running or ClusterOptions()
    resolved = (model or ModelOptions()).resolve()
    check_size(p, None)
    if plot:
        from caronfox.report.files import check_figure

        check_figure(plot, file)
    result = run(
        read(file, reading), model=resolved, p=p, graphs=graphs, progress=True, **running.keywords()
    )
    _print(result, running.json)
    if plot:
        from matplotlib.figure import Figure

        from caronfox.plots import degrees
        from caronfox.report.files import save_figure

        figure = Figure(layout="constrained")
        degrees(result, ax=figure.subplots())
        save_figure(figure, plot)
