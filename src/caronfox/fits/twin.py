"""`TwinJob`: the steps of `twin`, from checking its outputs to measuring what it has made."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from caronfox._core import seeds
from caronfox._core.atomic import check_page, refuse_inputs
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
_MOST_MEASURED_ROWS = 2e6  # The same, if its rows are measured too, for a report.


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
        report: StrPath | None = None,
        **running: Any,
    ) -> None:
        self._inputs, self._out, self._node_out = (source, columns.node_table), out, node_out
        self._running, self._is_reported = running, report is not None
        self.in_shards = out is not None and names_folder(os.fspath(out))
        self._check_outputs()
        if report is not None:
            check_page(report, *self._inputs, out, node_out)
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
            from caronfox.io.writing.tables import check_table_output

            check_table_output(self._node_out, *self._inputs, self._out)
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
        edges = _MOST_MEASURED_EDGES
        if self.table and self._is_reported:
            edges = min(edges, _MOST_MEASURED_ROWS * self.twin.size()[1] / self.table.n_rows)
        return self.twin.at_most(edges) if self.in_shards else self.twin

    @cached_property
    def measured_table(self) -> "TableTwin | None":
        """`measured` with its rows, if it has any and they are to be reported on."""
        if self.table is None or not self._is_reported:
            return None
        from caronfox.twins.columns.twin import TableTwin

        return (
            self.table if self.measured is self.twin else TableTwin(self.table.real, self.measured)
        )

    @cached_property
    def measured_graph(self) -> Graph:
        """`measured` in memory."""
        if isinstance(self.result, Graph):
            return self.result
        return (self.measured_table or self.measured).graph(**self._running)

    @cached_property
    def fidelity(self) -> Fidelity | None:
        """The measures of the real graph beside the twin's. A shared model has no real graph."""
        if self.source.graph is None:
            return None
        return compare(
            self.source.graph,
            self.measured_graph,
            way=self.measured.growth.record()["growth"],
            seed=self.seed,
            communities=self.source.communities(),
            threads=self._running.get("threads"),
            progress=self._running.get("progress", False),
        )
