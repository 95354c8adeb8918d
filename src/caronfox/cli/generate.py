"""`caronfox generate`."""

from pathlib import Path
from typing import Literal

from caronfox._core.words import nodes_and_edges
from caronfox.cli import output
from caronfox.cli.measure import MeasureOptions
from caronfox.cli.running import ClusterOptions
from caronfox.errors import CaronFoxError


def generate(
    *,
    out: str,
    measure: MeasureOptions | None = None,
    loops: bool = False,
    method: Literal["exact", "size-biased"] = "exact",
    atoms: int | None = None,
    format: str | None = None,
    weights: Path | None = None,
    spill: str | None = None,
    running: ClusterOptions | None = None,
) -> None:
    """Draw a graph from a model, or one like a fitted network at any size.

    Args:
        out: The file to write, whose extension picks the format. A folder, a URL, or a name with
            a final slash or no extension gets shards, in at most 2 GB of memory; the same command
            resumes an interrupted run.
        loops: Keep loops.
        method: Exact, or the paper's approximation by the first size-biased weights.
        atoms: How many size-biased weights to draw. It warns if they are too few.
        format: For shards, parquet (the default) or text. For a file, it overrides the extension.
        weights: Also write each node's true weight to this CSV or Parquet file.
        spill: A folder for the temporary files behind shards; by default, the output folder.
    """
    from caronfox._core import seeds
    from caronfox.io.shards.folder import names_folder
    from caronfox.sampling.generate import atoms_for

    running = running or ClusterOptions()
    options = measure or MeasureOptions()
    atoms = atoms_for(method, atoms)
    if names_folder(out):
        from caronfox.streaming.generate import generate_shards, recorded_seed

        if weights or atoms:
            flag = "--weights" if weights else "--method size-biased"
            raise CaronFoxError(f"{flag} needs a file as --out, and {out} names a folder")
        seed = seeds.resolve(recorded_seed(out) if running.seed is None else running.seed)
        manifest = generate_shards(
            options.resolve(loops=loops, seed=seed),
            out,
            seed=seed,
            loops=loops,
            format=format or "parquet",
            spill=spill,
            threads=running.threads,
            scheduler=running.scheduler,
            progress=True,
        )
        nodes, edges = manifest["nodes"], manifest["edges"]
        out = out if out.endswith("/") else f"{out}/"
    elif spill is not None or running.scheduler is not None:
        flag = "--scheduler" if spill is None else "--spill"
        raise CaronFoxError(f"{flag} is for shards, and {out} names a file; end --out with a slash")
    else:
        seed = seeds.resolve(running.seed)
        nodes, edges = _to_file(
            options, out, format, weights, seed, loops, method, atoms, running.threads
        )
    if not edges:
        output.note("warning: this draw has no edge; raise the size with --eta, --nodes or --edges")
    if running.json:
        output.print_json({"nodes": nodes, "edges": edges, "seed": seed})
    else:
        print(f"wrote {nodes_and_edges(nodes, edges)} to {out} (seed {seed})")


def _to_file(
    options: MeasureOptions,
    out: str,
    format: str | None,
    weights: Path | None,
    seed: int,
    loops: bool,
    method: str,
    atoms: int | None,
    threads: int | None,
) -> tuple[int, int]:
    """Draw the graph in memory and write it. Returns its numbers of nodes and edges."""
    from caronfox.io.write import check_graph_output, write_graph
    from caronfox.io.writing.tables import check_table_output, write_table
    from caronfox.sampling.generate import generate as draw

    check_graph_output(out, options.from_, format=format)
    if weights:
        check_table_output(weights, options.from_, out)
    resolved = options.resolve(loops=loops, seed=seed)
    graph = draw(
        resolved,
        seed=seed,
        loops=loops,
        weights=bool(weights),
        method=method,
        atoms=atoms,
        threads=threads,
    )
    write_graph(graph, out, format=format)
    if weights:
        import pandas as pd

        columns = {"label": graph.labels, "degree": graph.degrees, "weight": graph.weights}
        write_table(pd.DataFrame(columns), weights)
    return graph.n_nodes, graph.n_edges
