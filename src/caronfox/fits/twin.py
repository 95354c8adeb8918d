"""`twin`: the short way from a graph or a table to one that behaves like it."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from caronfox._core import seeds
from caronfox._core.atomic import refuse_inputs
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError
from caronfox.fits.twin_source import Columns, Source
from caronfox.graph import Graph
from caronfox.io.shards.folder import names_folder
from caronfox.io.write import check_graph_output, write_graph
from caronfox.streaming.generate import recorded_seed
from caronfox.twins.fidelity.table import Fidelity, compare
from caronfox.twins.twin import Twin
from caronfox.twins.wish import NODES_ALONE, Wish

if TYPE_CHECKING:
    from caronfox.twins.columns.twin import TableTwin

_MOST_MEASURED_EDGES = 5e6  # Of a twin in shards. A larger one is stood for by one of this size.


def wish_for(*, degrees: str | None = None, **size: Any) -> Wish:
    """What `twin` makes: a graph with structure and its own degrees, by default of its own size."""
    if size.get("times") is None and size.get("edges") is None and size.get("nodes") is not None:
        raise CaronFoxError(NODES_ALONE)
    if all(value is None for value in size.values()):
        size["times"] = 1
    return Wish(**size, degrees=degrees or "observed", structure=True)


class TwinJob:
    """One call of `twin`. To make one checks the outputs and reads the source; `run` does the rest.

    Attributes:
        source: What was read.
        twin: The twin's graph, yet to be made.
        table: The twin with its rows, if the source is a table.
        result: What `run` has returned.
    """

    result: Any = None

    def __init__(
        self,
        source: Any,
        wish: Wish,
        columns: Columns,
        reading: dict[str, Any],
        *,
        seed: seeds.Seed = None,
        out: StrPath | None = None,
        node_out: StrPath | None = None,
        **running: Any,
    ) -> None:
        self._inputs, self._out, self._node_out = (source, columns.node_table), out, node_out
        self._running = running
        self.in_shards = out is not None and names_folder(os.fspath(out))
        self._check_outputs()
        if seed is None and out is not None and self.in_shards:
            seed = recorded_seed(out)
        self.seed = seeds.resolve(seed)
        reading = {name: value for name, value in reading.items() if value is not None}
        self.source = Source.of(source, columns, reading, self.seed, **running)
        self.twin = Twin(self.source.recipe, wish, seed=self.seed, shuffle=True)
        self.table: TableTwin | None = None
        if real := self.source.table:
            from caronfox.twins.columns import files, twin

            self.table = twin.TableTwin(real, self.twin)
            if out is not None and not self.in_shards:
                files.require_room_for_columns(real, out)
        if node_out is not None and not (real and real.nodes):
            raise CaronFoxError(f"there is no node table, and no attribute, to write to {node_out}")

    def _check_outputs(self) -> None:
        if self._out is not None:
            (refuse_inputs if self.in_shards else check_graph_output)(self._out, *self._inputs)
        if self._node_out is not None:
            from caronfox.io.writing.rows import check_rows_output

            check_rows_output(self._node_out, *self._inputs, self._out)
        elif self._out is not None and self._inputs[1] is not None:
            raise CaronFoxError("the twin's node table needs a file of its own; name the node out")

    def _run_table(self, table: "TableTwin") -> Any:
        from caronfox.twins.columns import files

        if self._out is not None and self.in_shards:
            result = table.shards(self._out, **self._running)
            nodes = table.node_tables(**self._running)
        else:
            graph = table.graph(**self._running)
            result, nodes = graph, iter([graph.node_rows])  # type: ignore[assignment]
            if self._out is not None:
                files.write_twin(graph, table.real, self._out, self._inputs[0])
        if self._node_out is not None:
            files.write_nodes(nodes, table.real, self._node_out, self._inputs[1])
        return result

    def run(self) -> Any:
        """Make the twin and write it. Gives its `Graph`, or the manifest of its shards."""
        if self.table:
            self.result = self._run_table(self.table)
        elif self._out is not None and self.in_shards:
            self.result = self.twin.shards(self._out, **self._running)
        else:
            self.result = self.twin.graph(**self._running)
            if self._out is not None:
                write_graph(self.result, self._out)
        return self.result

    def record(self) -> dict[str, Any]:
        """What has been made, as JSON values."""
        made = self.result
        if isinstance(made, Graph):
            made = {"nodes": made.n_nodes, "edges": made.n_edges, "rows": len(made.rows or ())}
        record = {"nodes": made["nodes"], "edges": made["edges"], "seed": self.seed}
        record["growth"] = self.twin.growth.record()["growth"]
        if self.table:
            record |= {"rows": made["rows"], "treatments": self.table.real.treatments()}
        return record

    @cached_property
    def measured(self) -> Twin:
        """The twin or, for one in shards that is large, a smaller one that is grown alike."""
        return self.twin.at_most(_MOST_MEASURED_EDGES) if self.in_shards else self.twin

    def fidelity(self) -> Fidelity | None:
        """The measures of the real graph beside the twin's. A shared model has no real graph."""
        if self.source.graph is None:
            return None
        return compare(
            self.source.graph,
            self.measured.graph(**self._running) if self.in_shards else self.result,
            way=self.measured.growth.record()["growth"],
            seed=self.seed,
            communities=self.source.communities(),
            threads=self._running.get("threads"),
            progress=self._running.get("progress", False),
        )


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
    job = TwinJob(source, wish, columns, reading, seed=seed, out=out, node_out=node_out, **running)
    return job.run()
