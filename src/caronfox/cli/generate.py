"""`caronfox generate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from caronfox.cli import output
from caronfox.cli.destination import Destination
from caronfox.cli.fitted_graph import from_fit, refuse_conflicts
from caronfox.cli.measure import MeasureOptions
from caronfox.cli.running import ClusterOptions
from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from caronfox.graph import Graph
    from caronfox.models.wiring import AnyMeasure
    from caronfox.twins.recipe import Twin


def generate(
    *,
    to: Destination,
    measure: MeasureOptions | None = None,
    times: float | None = None,
    degrees: Literal["observed", "model"] | None = None,
    structure: Annotated[bool | None, Parameter(negative="--no-structure")] = None,
    redraw: bool = False,
    grow: bool = False,
    shuffle: bool = False,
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
        times: This many times the nodes and the edges, each node as busy as before.
        degrees: The fitted graph's own, or draws from the model. By default, its own under
            --times, and the model's under --scale.
        structure: Whether to have communities and triangles. By default, if the fit has them.
        redraw: Keep the fitted graph's nodes and labels, and draw new links: a null model.
        grow: Keep the fitted graph whole, and add the newcomers of a sample --scale times as large.
        shuffle: Put the ids in random order.
        loops: Keep loops.
        method: Exact, or the paper's approximation by the first size-biased weights.
        atoms: How many size-biased weights to draw. It warns if they are too few.
        format: For shards, parquet (the default) or text. For a file, it overrides the extension;
            plain is text with no # lines.
        weights: Also write each node's true weight to this CSV or Parquet file.
        spill: A folder for the temporary files behind shards; by default, the output folder.
    """
    from caronfox.sampling.generate import atoms_for
    from caronfox.twins.recipe import Twin, refuse_exact_options

    running, options = running or ClusterOptions(), measure or MeasureOptions()
    atoms = atoms_for(method, atoms)
    if redraw and grow:
        raise CaronFoxError("give only one of --redraw and --grow")
    if redraw or grow:
        flag = "grow" if grow else "redraw"
        switches = {"structure": structure, "shuffle": shuffle, "loops": loops}
        others: dict[str, Any] = {name: True for name, on in switches.items() if on}
        others |= {"times": times, "degrees": degrees, "atoms": atoms, "spill": spill}
        refuse_conflicts(flag, options, to, scheduler=running.scheduler, **others)
        to.check(options.from_, format, weights)
        seed = to.seed(running.seed)
        graph = from_fit(flag, options, seed=seed, weights=bool(weights), threads=running.threads)
        to.write(graph, format, weights)
        _tell(to, running, graph.n_nodes, graph.n_edges, seed, graph.directed)
        return
    if to.is_folder() and atoms:
        raise CaronFoxError(
            f"--method size-biased needs a file as --out, and {to.out} names a folder"
        )
    if not to.is_folder() and (spill is not None or running.scheduler is not None):
        flag = "--scheduler" if spill is None else "--spill"
        raise CaronFoxError(
            f"{flag} is for shards, and {to.out} names a file; end --out with a slash"
        )
    to.check(options.from_, format, weights)
    seed = to.seed(running.seed)

    source = options.twin_or_measure(
        times=times, degrees=degrees, structure=structure, loops=loops, seed=seed, shuffle=shuffle
    )
    if to.communities and not (isinstance(source, Twin) and source.structured):
        raise CaronFoxError("--communities needs structure; fit with --structure")
    exact: dict[str, Any] = {"seed": seed, "loops": loops, "shuffle": shuffle}
    if isinstance(source, Twin):
        refuse_exact_options(loops=loops, weights=weights, method=atoms, spill=spill)
    if to.is_folder():
        manifest = _shards(source, to.out, format or "parquet", running, spill=spill, **exact)
        nodes, edges, directed = manifest["nodes"], manifest["edges"], "directed" in manifest
    else:
        graph = _graph(source, running, weights=bool(weights), method=method, atoms=atoms, **exact)
        to.write(graph, format, weights)
        nodes, edges, directed = graph.n_nodes, graph.n_edges, graph.directed
    _tell(to, running, nodes, edges, seed, directed)


def _tell(
    to: Destination, running: ClusterOptions, nodes: int, edges: int, seed: int, directed: bool
) -> None:
    if not edges:
        output.note("warning: this draw has no edge; raise the size with --eta, --nodes or --edges")
    if running.json:
        output.print_json({"nodes": nodes, "edges": edges, "seed": seed})
    else:
        print(to.summary(nodes, edges, seed, directed))


def _shards(
    source: "Twin | AnyMeasure", out: str, format: str, running: ClusterOptions, **exact: Any
) -> dict[str, Any]:
    from caronfox.streaming.generate import generate_shards
    from caronfox.twins.recipe import Twin

    options: dict[str, Any] = {"format": format, "progress": True}
    options |= {"threads": running.threads, "scheduler": running.scheduler}
    if isinstance(source, Twin):
        return source.shards(out, **options)
    return generate_shards(source, out, **options, **exact)


def _graph(source: "Twin | AnyMeasure", running: ClusterOptions, **exact: Any) -> "Graph":
    from caronfox.sampling.generate import generate as draw
    from caronfox.twins.recipe import Twin

    if isinstance(source, Twin):
        return source.graph(threads=running.threads, progress=True)
    return draw(source, threads=running.threads, **exact)
