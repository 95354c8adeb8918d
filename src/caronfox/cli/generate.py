"""`caronfox generate`."""

from pathlib import Path

from caronfox.cli import output
from caronfox.cli.measure import MeasureOptions


def generate(
    *,
    out: str,
    measure: MeasureOptions | None = None,
    seed: int | None = None,
    loops: bool = False,
    weights: Path | None = None,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Draw a graph from a model, or one like a fitted network at any size.

    Args:
        out: The file to write. Its extension picks the format.
        seed: Fixes the graph. By default a new one is drawn and recorded.
        loops: Keep loops.
        weights: Also write each node's true weight to this CSV or Parquet file.
        threads: How many to use; by default, one for each core.
        json: Print one JSON object.
    """
    from caronfox import _seeds
    from caronfox.io.atomic import check_output
    from caronfox.io.write import check_graph_output, write_graph
    from caronfox.sampling.generate import generate as draw

    options = measure or MeasureOptions()
    check_graph_output(out, options.from_)
    if weights:
        check_output(weights, options.from_, out)
    seed = _seeds.resolve(seed)
    resolved = options.resolve(loops=loops, seed=seed)
    graph = draw(resolved, seed=seed, loops=loops, weights=bool(weights), threads=threads)
    write_graph(graph, out)
    if weights:
        import pandas as pd

        from caronfox.io.tables import write_table

        columns = {"label": graph.labels, "degree": graph.degrees, "weight": graph.weights}
        write_table(pd.DataFrame(columns), weights)
    if not graph.n_edges:
        output.note("warning: this draw has no edge; raise the size with --eta, --nodes or --edges")
    if json:
        output.print_json({"nodes": graph.n_nodes, "edges": graph.n_edges, "seed": seed})
    else:
        print(f"wrote {graph.n_nodes:,} nodes and {graph.n_edges:,} edges to {out} (seed {seed})")
