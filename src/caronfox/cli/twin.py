"""`caronfox twin`."""

from typing import TYPE_CHECKING, Any, Literal

from caronfox.cli import output
from caronfox.cli.destination import Destination
from caronfox.cli.measure import scale_from
from caronfox.cli.model import ModelOptions, reading_for
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ClusterOptions

if TYPE_CHECKING:
    from caronfox.graph import Graph

_MOST_MEASURED_EDGES = 5e6  # Of a twin in shards. A larger one is stood for by one of this size.
# A search for communities takes far longer than wiring. Past this many edges, and this many times
# the graph's, a twin's planted ones are merged instead.
_MOST_SEARCHED_EDGES, _MOST_SEARCHED_TIMES = 5e5, 2


def _distances(graph: "Graph", drawn: "Graph") -> dict[str, Any]:
    """`ks` with directions and sides set aside, and then that of each direction or side."""
    from caronfox.graph import skeleton
    from caronfox.structure.statistics import degree_distance

    found: dict[str, Any] = {
        "ks": degree_distance(skeleton(graph).degrees, skeleton(drawn).degrees)
    }
    if graph.directed:
        found["ks_out"] = degree_distance(graph.out_degrees, drawn.out_degrees)
        found["ks_in"] = degree_distance(graph.in_degrees, drawn.in_degrees)
    if graph.sides is not None:
        found["ks_by_side"] = [
            degree_distance(graph.degrees[graph.sides == side], drawn.degrees[drawn.sides == side])
            for side in (0, 1)
        ]
    return found


def _fidelity(graph: "Graph", drawn: "Graph", seed: int) -> dict[str, Any]:
    """Each measure of both graphs, and which of those are estimates."""
    from caronfox.structure.communities import merge_communities
    from caronfox.structure.statistics import measure_structure

    planted = None
    if drawn.n_edges > max(_MOST_SEARCHED_EDGES, _MOST_SEARCHED_TIMES * graph.n_edges):
        assert drawn.communities is not None
        planted = merge_communities(drawn.edges, drawn.communities, seed)
    real = measure_structure(graph, seed=seed)
    made = measure_structure(drawn, seed=seed, communities=planted)
    return {
        "fidelity": {k: {"real": real.values[k], "twin": made.values[k]} for k in real.values},
        "estimated": [k for k in real.values if k in (*real.estimated, *made.estimated)],
    }


def _print(graph: "Graph", record: dict[str, Any]) -> None:
    rows: list[tuple[Any, ...]] = [("nodes", graph.n_nodes, record["nodes"])]
    rows.append(("arcs" if graph.directed else "edges", graph.n_edges, record["edges"]))
    for name, pair in record["fidelity"].items():
        rows.append((f"{name} *" if name in record["estimated"] else name, *pair.values()))
    output.print_table([("", "real", "twin"), *rows])
    listed = f"{record['ks']:.3g}"
    if graph.directed:
        listed += f" ({record['ks_out']:.3g} out, {record['ks_in']:.3g} in)"
    if graph.sides is not None:
        listed += " ({:.3g} and {:.3g} by side)".format(*record["ks_by_side"])
    print(f"Kolmogorov-Smirnov distance between the degree distributions: {listed}")
    if record["estimated"]:
        print("* estimated")


def twin(
    file: GraphFile,
    /,
    *,
    to: Destination,
    times: float | None = None,
    scale: str | None = None,
    degrees: Literal["observed", "model"] | None = None,
    two_mode: bool = False,
    running: ClusterOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Draw a graph with a network's degrees, communities, triangles and mixing, at any size.

    Args:
        file: The graph, or - for standard input.
        times: This many times the nodes and the edges, each node as busy as now. By default, 1.
        scale: In place of --times, this many times the population, who can all meet. Edges grow
            as its square. Two modes may have one each, as 2,1.
        degrees: The graph's own (the default), or new draws from a fitted blend. Under --scale,
            its own grow as the blend says that a sample's do.
        two_mode: Take the two columns as separate sides, though the file does not say so.
    """
    from caronfox.fits.twin import graph_recipe, wish_for, without_idle_directions
    from caronfox.twins.recipe import Twin

    running, wish = running or ClusterOptions(), wish_for(times, scale_from(scale), degrees)
    to.check(file)
    seed = to.seed(running.seed)
    options: dict[str, Any] = {"threads": running.threads, "scheduler": running.scheduler}
    graph = read(file, reading_for(ModelOptions(two_mode=two_mode), reading), as_declared=True)
    if graph.directed and not (reading and reading.directed):
        graph = without_idle_directions(graph)
        if not graph.directed:
            output.note("its directions tell nothing more, so the twin is undirected")
    recipe = graph_recipe(graph, wish, seed, progress=True, **options)
    wanted = Twin(recipe, wish, seed=seed, shuffle=True)

    if to.is_folder():
        manifest = wanted.shards(to.out, progress=True, **options)
        record = {"nodes": manifest["nodes"], "edges": manifest["edges"]}
        most = max(1, int(_MOST_MEASURED_EDGES / graph.n_edges))
        if wish.times and wish.times > most:
            output.note(f"the measures are those of a twin of {most} times the graph")
            wanted = Twin(recipe, wish_for(most, None, degrees), seed=seed, shuffle=True)
        drawn = wanted.graph(progress=True, **options)
    else:
        drawn = wanted.graph(progress=True, **options)
        to.write(drawn)
        record = {"nodes": drawn.n_nodes, "edges": drawn.n_edges}

    output.note(to.summary(record["nodes"], record["edges"], seed, graph.directed))
    record |= {"seed": seed, **_distances(graph, drawn), **_fidelity(graph, drawn, seed)}
    if running.json:
        output.print_json(record)
    else:
        _print(graph, record)
