"""What `fit` and `check` print of overlapping communities."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from caronfox._core.words import nodes_and_edges
from caronfox.cli import output

if TYPE_CHECKING:
    from caronfox.checks.links import LinkCheck

_METHODS = {
    "communities": "with communities",
    "weights": "without",
    "resource_allocation": "resource allocation",
}


def _print(result: "LinkCheck", json: bool) -> None:
    train = result.fit.graph
    if json:
        record: dict[str, Any] = {"model": result.fit.model.name, "hold_out": result.hold_out}
        record |= {"train": {"nodes": train.n_nodes, "edges": train.n_edges}}
        record |= {"held_out": result.held_out, "auc": result.auc, "log_score": result.log_score}
        calibration = {name: own._asdict() for name, own in result.calibration.items()}
        output.print_json(record | {"calibration": calibration, "seed": result.seed})
        return
    size = nodes_and_edges(train.n_nodes, train.n_edges, directed=False)
    print(f"{result.fit.model.name} fitted to {size} (seed {result.seed})")
    rows = [(_METHODS[name], auc, result.log_score.get(name)) for name, auc in result.auc.items()]
    output.print_table([(f"{result.held_out:,} hidden edges", "AUC", "log score"), *rows])
    print("Higher is better. The AUC is the chance that a hidden edge beats an unlinked pair.")


def show_link_check(result: "LinkCheck", plot: Path | None, json: bool) -> None:
    """Print the scores, and draw the calibration in `plot`."""
    try:
        if plot:
            from matplotlib.figure import Figure

            from caronfox.plots import calibration
            from caronfox.report.files import save_figure

            figure = Figure(layout="constrained")
            calibration(result, figure.subplots())
            save_figure(figure, plot)
    finally:  # Neither a closed pipe nor a full disk costs the other its results.
        _print(result, json)
