"""`caronfox twin`."""

from typing import TYPE_CHECKING, Any, Literal

from caronfox.cli import output
from caronfox.cli.destination import Destination
from caronfox.cli.measure import scale_from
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
    edges: float | None = None,
    nodes: float | None = None,
    copies: int | None = None,
    scale: str | None = None,
    degrees: Literal["observed", "model"] | None = None,
    running: ClusterOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Draw a graph with a network's degrees, communities, triangles and mixing, at any size.

    Args:
        file: The graph, or - for standard input; or a saved fit or a shared model.
        times: The network at this many times its edges, grown as real ones grow: its hubs have
            about the square root of this times their degrees. By default, 1.
        edges: In place of --times, the number of edges to grow to.
        nodes: With --times or --edges, the number of nodes, if you know it.
        copies: In place of --times, this many linked copies, each with today's degrees.
        scale: In place of --times, the population of which the graph is a random sample of one
            node in this many. Edges grow as its square. Two modes may have one each, as 2,1.
        degrees: The graph's own (the default), or new draws from a fitted blend. Under --scale,
            its own grow as the blend says that a sample's do.
    """
    from caronfox.fits.twin import Source, is_fitted, wish_for, without_idle_directions
    from caronfox.twins.twin import Twin

    size = {"times": times, "edges": edges, "nodes": nodes, "copies": copies}
    running, wish = (
        running or ClusterOptions(),
        wish_for(**size, scale=scale_from(scale), degrees=degrees),
    )
    to.check(file)
    seed = to.seed(running.seed)
    options: dict[str, Any] = {"threads": running.threads, "scheduler": running.scheduler}
    options["progress"] = True
    if is_fitted(file):
        source = Source.of_model(file)
    else:
        graph = read(file, reading)
        if graph.directed and not (reading and reading.directed):
            graph = without_idle_directions(graph)
            if not graph.directed:
                output.note("its directions tell nothing more, so the twin is undirected")
        source = Source.of_graph(graph, seed, **options)
    wanted = Twin(source.recipe, wish, seed=seed, shuffle=True)

    if to.is_folder():
        manifest = wanted.shards(to.out, **options)
        record = {"nodes": manifest["nodes"], "edges": manifest["edges"]}
    else:
        drawn = wanted.graph(**options)
        to.write(drawn)
        record = {"nodes": drawn.n_nodes, "edges": drawn.n_edges}
    output.note(to.summary(record["nodes"], record["edges"], seed, wanted.profile.directed))
    output.note(f"it was made {wanted.growth}")
    record |= {"seed": seed, "growth": wanted.growth.record()["growth"]}
    if source.graph is not None:
        if to.is_folder():
            measured = wanted.at_most(_MOST_MEASURED_EDGES)
            if measured is not wanted:
                output.note(f"the measures are those of a twin made {measured.growth}")
            drawn = measured.graph(**options)
        record |= _distances(source.graph, drawn) | _fidelity(source.graph, drawn, seed)
    if running.json:
        output.print_json(record)
    elif source.graph is not None:
        _print(source.graph, record)
