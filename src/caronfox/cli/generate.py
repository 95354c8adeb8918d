"""`caronfox generate`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from caronfox.cli import output
from caronfox.cli.destination import Destination
from caronfox.cli.fitted_graph import from_fit, refuse_conflicts
from caronfox.cli.measure import MeasureOptions
from caronfox.cli.running import ClusterOptions
from caronfox.errors import CaronFoxError


def generate(
    *,
    to: Destination,
    measure: MeasureOptions | None = None,
    times: float | None = None,
    copies: int | None = None,
    degrees: Literal["observed", "model"] | None = None,
    structure: Annotated[bool | None, Parameter(negative="--no-structure")] = None,
    redraw: bool = False,
    grow: bool = False,
    shuffle: Annotated[bool | None, Parameter(negative="--no-shuffle")] = None,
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
        times: The network at this many times its edges, grown: its degrees grow too.
        copies: This many linked copies, each with degrees like those of one graph.
        degrees: The fitted graph's own, or draws from the model. By default, its own under
            --times and --copies, and the model's under --scale.
        structure: Whether to have communities and triangles. By default, if the fit has them.
        redraw: Keep the fitted graph's nodes and labels, and draw new links: a null model.
        grow: Keep the fitted graph whole, and add the newcomers of a sample --scale times as large.
        shuffle: Whether the ids are in random order, as they are by default.
        loops: Keep loops.
        method: Exact, or the paper's approximation by the first size-biased weights.
        atoms: How many size-biased weights to draw. It warns if they are too few.
        format: For shards, parquet (the default) or text. For a file, it overrides the extension;
            plain is text with no # lines.
        weights: Also write each node's true weight to this CSV or Parquet file.
        spill: A folder for the temporary files behind shards; by default, the output folder.
    """
    from caronfox.fits.generating import graph_from, shards_from
    from caronfox.sampling.generate import atoms_for

    running, options = running or ClusterOptions(), measure or MeasureOptions()
    atoms = atoms_for(method, atoms)
    if redraw and grow:
        raise CaronFoxError("give only one of --redraw and --grow")
    if redraw or grow:
        flag = "grow" if grow else "redraw"
        switches = {"structure": structure, "shuffle": shuffle, "loops": loops}
        others: dict[str, Any] = {name: True for name, on in switches.items() if on}
        others |= {"times": times, "copies": copies, "degrees": degrees}
        others |= {"atoms": atoms, "spill": spill}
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

    recipe, wish = options.recipe_and_wish(
        times=times, copies=copies, degrees=degrees, structure=structure, loops=loops, seed=seed
    )
    if to.communities and not recipe.is_structured(wish):
        raise CaronFoxError("--communities needs structure; fit with --structure")
    how: dict[str, Any] = {"seed": seed, "loops": loops, "shuffle": shuffle}
    how |= {"threads": running.threads, "progress": True}
    if to.is_folder():
        how |= {"format": format or "parquet", "spill": spill, "scheduler": running.scheduler}
        manifest = shards_from(recipe, wish, to.out, **how)
        nodes = manifest["nodes"]
        edges = manifest["edges"]
        directed = bool(manifest.get("directed"))
    else:
        graph = graph_from(recipe, wish, weights=bool(weights), method=method, atoms=atoms, **how)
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
