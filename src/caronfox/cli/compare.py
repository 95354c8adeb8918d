"""`caronfox compare`."""

import math
import textwrap

from caronfox.cli import output
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ClusterOptions

_KEYS = ("best", "regime", "verdict", "models", "log_ratio", "sigma", "p", "seed")


def compare(
    file: GraphFile,
    /,
    *,
    p: float | None = None,
    splits: int = 5,
    running: ClusterOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Say which model suits a network best, and how sparse the network is.

    Args:
        file: The graph, or - for standard input.
        p: The probability that a node is in a p-sample. By default each gets about 5% of the
            nodes, and more of a small graph.
        splits: How many p-samples to fit and score.
    """
    from caronfox.checks.compare import compare as run
    from caronfox.checks.split import check_size

    running = running or ClusterOptions()
    check_size(p, None)
    result = run(read(file, reading), p=p, splits=splits, progress=True, **running.keywords())
    if running.json:
        output.print_json({key: getattr(result, key) for key in _KEYS})
        return
    print("Kolmogorov-Smirnov distance from the observed degrees; lower is better")
    rows = [(name, *(f"{x:.4f}" for x in row.values())) for name, row in result.models.items()]
    output.print_table([("model", "whole graph", "held out", "std. error"), *rows])
    print(f"({splits} p-samples at p = {result.p:.4g}, seed {result.seed})\n")
    print(f"best: {result.best}")
    ratio = f" (log likelihood ratio of mgg to gg: {result.log_ratio:,.1f})"
    print(f"regime: {result.regime}{'' if math.isnan(result.log_ratio) else ratio}\n")
    print(textwrap.fill(result.verdict, 88))
