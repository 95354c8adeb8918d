"""`twin`: the short way from a graph or a table to one that behaves like it."""

from collections.abc import Mapping
from typing import Any

from caronfox._core import seeds
from caronfox._core.types import StrPath
from caronfox.fits.twin import TwinJob, wish_for
from caronfox.fits.twin_source import Columns


def twin(
    source: Any,
    *,
    times: float | None = None,
    edges: float | None = None,
    nodes: int | None = None,
    copies: int | None = None,
    scale: Any = None,
    degrees: str | None = None,
    only_graph: bool = False,
    node_table: Any = None,
    node_key: str | None = None,
    treat: Mapping[str, str] | None = None,
    directed: bool | None = None,
    two_mode: bool | None = None,
    seed: seeds.Seed = None,
    out: StrPath | None = None,
    node_out: StrPath | None = None,
    report: StrPath | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
    **reading: Any,
) -> Any:
    """A new graph with the degrees, communities, triangles and mixing of a real one, at any size.

    It has directions and two sides where the source declares them, and its ids are in random
    order. Its `communities` are those that were planted. The twin of a table has `rows`, with the
    table's columns, new ids and blurred values, and `node_rows` if its nodes have attributes.

    Args:
        source: Anything that `as_graph` takes; or a `Fit`, a saved one, or a shared model.
        times: The network at this many times its edges or rows, grown as real ones grow: its hubs
            have about √times times their degrees. Any positive number; by default, 1.
        edges: In place of `times`, the number of edges to grow to.
        nodes: With `times` or `edges`, the number of nodes, if you know it.
        copies: In place of `times`, this many linked copies, each with today's degrees.
        scale: In place of `times`, the population of which the graph is a random sample of one
            node in `scale`. Edges grow as its square. A graph is first fitted with a blend.
        degrees: "observed", the default, or "model" for new draws from the fit. Under `scale`,
            the observed ones grow as the fit says that a sample's do.
        only_graph: Leave out a table's other columns, its repeats and its loops. Ids start at 0.
        node_table: A file or a frame with a row for each node.
        node_key: Its column of ids, where that is unclear.
        treat: For some columns, by name, what they become: "time", "number", "category", "key",
            "node", "text", "empty", "keep" or "drop". `info["treatments"]` has the choices.
        directed: Whether to keep directions. By default, if they tell something.
        two_mode: Whether the two columns are separate sides, where the source does not say.
        seed: Fixes the twin, on any number of workers. It is recorded in `graph.info`.
        out: A file to write the twin to, or a folder to stream it to as shards. The same call
            resumes an interrupted run of shards.
        node_out: A file to write the twin's node table to.
        report: An HTML page to write about this twin, which shows no real id or text.
        threads: How many to use; by default, one for each core.
        scheduler: A Dask `Client` or scheduler address, to do the work on.
        progress: Show a progress bar.
        reading: The other options of `read_graph`, such as `columns`.

    Returns:
        A `Graph` or, with a folder as `out`, the manifest that `generate_shards` describes.
    """
    wish = wish_for(
        times=times, edges=edges, nodes=nodes, copies=copies, scale=scale, degrees=degrees
    )
    columns = Columns(only_graph, node_table, node_key, treat)
    reading |= {"directed": directed, "two_mode": two_mode}
    running: dict[str, Any] = {"threads": threads, "scheduler": scheduler, "progress": progress}
    outputs: dict[str, Any] = {"out": out, "node_out": node_out, "report": report}
    job = TwinJob(source, wish, columns, reading, seed=seed, **outputs, **running)
    made = job.run()
    if report is not None:
        from caronfox.report.twin.page import write_twin_page

        write_twin_page(job, report)
    return made
