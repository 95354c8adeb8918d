"""`TableTwin`: a table's twin on its way to memory, to files or to shards."""

import hashlib
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from caronfox._core import memory
from caronfox._core.progress import Report, progress_bar
from caronfox._core.types import Array, Ints, StrPath
from caronfox._core.workers import Workers, workers
from caronfox.graph import Graph, NodeKey, as_labels, with_rows
from caronfox.io.formats.parquet import metadata_of
from caronfox.io.shards.manifest import TABLE, Manifest, Shard
from caronfox.streaming import room
from caronfox.streaming.generate import stream
from caronfox.streaming.stage import Stage
from caronfox.streaming.workspace import Workspace
from caronfox.twins.columns.column import as_real
from caronfox.twins.columns.plan import TablePlan, joined
from caronfox.twins.columns.real import RealTable
from caronfox.twins.sinks.memory import assemble, planted_communities
from caronfox.twins.twin import Twin

_TASK_ROWS = 2**17  # Small parts are made several to a task, about this many rows at a time.
_SHARDS = 32  # A twin has about this many shards, as far as their size allows.
_MOST_SHARD_BYTES = 2**28
_COPIES_HELD, _WORKING_BYTES = 3, 60  # Of a row while it is drawn and sorted, and beside those.
_PACKED = 0.2  # Parquet takes at least this share of what rows take in memory.


class _Job(NamedTuple):
    plan: TablePlan
    workspace: Workspace


def _lots(plan: TablePlan, rows: float) -> list[range]:
    """The parts, in runs of about this many rows."""
    step = max(1, int(rows / plan.part_rows))
    return [range(at, min(at + step, plan.n_parts)) for at in range(0, plan.n_parts, step)]


def _write_shard(job: _Job, task: tuple[int, range]) -> Shard:
    (plan, workspace), (number, lot) = job, task
    workspace.require_reach()
    name = workspace.shard_name(number)
    if shard := workspace.finished(name):
        return shard
    rows = plan.rows(lot)
    return workspace.write(name, [plan.in_order(rows)], len(rows.edges), TABLE)


def _node_rows(plan: TablePlan, number: int) -> Any:
    return plan.attributes.rows(*plan.nodes.part(number))[0]


def _ids_by_side(plan: TablePlan, models: Ints) -> list[Any]:
    """Those of the nodes that have an edge."""
    sides = np.split(np.arange(plan.graph.n_nodes), np.cumsum(plan.graph.side_sizes)[:-1])
    return [plan.nodes.ids(side, own, models[own]) for side, own in enumerate(sides)]


def _labels(ids: list[Any]) -> Array:
    labels = [as_labels(own) for own in ids]
    if len({own.dtype for own in labels}) > 1:
        labels = [own.astype(str).astype(object) for own in labels]
    return np.concatenate(labels)


def _bare_rows(
    ids: list[Any], types: list[tuple[str, Any]], order: list[str], both_ways: bool, graph: Graph
) -> Any:
    """A row or two for each edge. It is handed nothing real, as the twin holds on to it."""
    ends = (
        np.hstack([graph.edges, graph.edges[:, ::-1]]).reshape(-1, 2) if both_ways else graph.edges
    )
    found = ids[0].take(ends[:, 0]), ids[-1].take(ends[:, 1] - len(ids[0]) * (len(ids) - 1))
    columns = {name: as_real(own, kind) for own, (name, kind) in zip(found, types, strict=True)}
    return pa.table(columns, metadata=metadata_of(graph)).select(order)


class TableTwin:
    """The twin of a table, on the graph of `twin`.

    Attributes:
        plan: Its parts, once it has been made.
    """

    plan: TablePlan | None = None

    def __init__(self, real: RealTable, twin: Twin) -> None:
        self.real, self.twin = real, twin
        rows = real.table.rows.select(real.names)
        self._row_bytes = rows.nbytes / len(rows)
        self._held_bytes = _COPIES_HELD * self._row_bytes + _WORKING_BYTES * (not real.rows_an_edge)

    @property
    def n_rows(self) -> float:
        """About how many rows are due."""
        return self.twin.growth.times * len(self.real.table.ends)

    def record(self) -> dict[str, Any]:
        """JSON values that tell this twin from any other, and say nothing of the table."""
        return self.twin.record() | {"table": hashlib.sha256(self.real.digest).hexdigest()[:8]}

    def planned(self, pool: Workers) -> TablePlan:
        """Its parts, which are planned only once."""
        self.plan = self.plan or TablePlan(self.real, self.twin, pool)
        return self.plan

    def graph(
        self, *, threads: int | None = None, scheduler: Any = None, progress: bool = False
    ) -> Graph:
        """The twin in memory, with its `rows` and any `node_rows`."""
        memory.require(
            self._held_bytes * self.n_rows,
            f"a twin of {self.n_rows:.3g} rows",
            "ask for a smaller one, or write it to a folder of shards, which takes little memory",
        )
        with workers(threads, scheduler) as pool, progress_bar(progress) as report:
            report("placing rows", 0, 1)
            plan = self.planned(pool)
            make = self._bare if self.real.rows_an_edge else self._dressed
            return make(plan, pool, report)

    def _info(self) -> dict[str, Any]:
        return {"generator": self.record(), "treatments": self.real.treatments()}

    def _bare(self, plan: TablePlan, pool: Workers, report: Report) -> Graph:
        """The twin of a bare list of edges. Its rows are spelt out only if they are asked for."""
        graph, real = assemble(plan.graph, pool, report, communities=True), self.real
        graph.info = self._info()
        self.twin.warn_of_size(graph.n_edges)
        ids = _ids_by_side(plan, np.arange(graph.n_nodes))
        types = [(real.headings[name], real.table.rows[name].type) for name in real.end_names]
        rows = partial(_bare_rows, ids, types, [real.headings[name] for name in real.names])
        return with_rows(graph, _labels(ids), partial(rows, real.rows_an_edge == 2), None, None)

    def _dressed(self, plan: TablePlan, pool: Workers, report: Report) -> Graph:
        lots, parts = _lots(plan, _TASK_ROWS), []
        for done, part in enumerate(pool.map(TablePlan.rows, plan, lots), 1):
            report("drawing rows", done, len(lots))
            parts.append(part)
        rows, profile, sizes = joined(parts), plan.graph.profile, plan.graph.side_sizes
        del parts
        graph = Graph(
            rows.edges,
            plan.graph.n_nodes,
            directed=profile.directed,
            sides=np.repeat(np.arange(2, dtype=np.int8), sizes) if profile.two_mode else None,
            communities=planted_communities(plan.graph, pool),
            info=self._info(),
        )
        labels, node_rows, key = self._nodes(plan)
        table = plan.in_order(rows).replace_schema_metadata(metadata_of(graph))
        return with_rows(graph, labels, table, node_rows, key)

    def _nodes(self, plan: TablePlan) -> tuple[Array, Any, NodeKey | None]:
        """The labels of the nodes that have an edge, and the table of all."""
        nodes, models = np.arange(plan.nodes.count), np.empty(plan.nodes.count, np.int32)
        for some, their_models in map(plan.nodes.part, range(plan.nodes.n_parts)):
            models[some] = their_models
        labels = _labels(_ids_by_side(plan, models))
        if self.real.nodes is None:
            return labels, None, None
        node_rows, nodes = plan.attributes.rows(nodes, models)
        sides_of_rows = self.real.sides[plan.nodes.pattern[models[nodes]]]
        return labels, node_rows, NodeKey(plan.attributes.key, nodes, sides_of_rows)

    def _write(
        self, workspace: Workspace, pool: Workers, report: Report, intact: list[Shard]
    ) -> Manifest:
        sizes = _PACKED * self._row_bytes * self.n_rows - workspace.written()[0], 0
        room.require_disk(
            workspace.out, workspace.spill, sizes, f"a twin of {self.n_rows:.3g} rows"
        )
        report("placing rows", 0, 1)
        plan = self.planned(pool)
        check = zlib.crc32(np.ascontiguousarray((first := plan.part(0)).nodes).data)
        check = zlib.crc32(repr(first.table.slice(0, _SHARDS).to_pylist()).encode(), check)
        del first
        wanted = min(max(self.n_rows / _SHARDS, _TASK_ROWS), _MOST_SHARD_BYTES / self._held_bytes)
        lots = _lots(plan, wanted)
        # Another release or platform may draw other rows, or cut the same ones into other shards.
        workspace.begin(check := zlib.crc32(repr(lots[0]).encode(), check), intact)
        size = int(self._held_bytes * max(wanted, plan.part_rows)) + plan.graph.part_bytes
        stage = Stage(pool, report, room.BUDGET, "drawing shards", (0, 1), lambda _: size)
        shards = list(stage.map(_write_shard, _Job(plan, workspace), enumerate(lots)))
        profile = plan.graph.profile
        return replace(
            workspace.manifest(plan.graph.n_nodes, TABLE, check, shards),
            sides=plan.graph.side_sizes if profile.two_mode else None,
            directed=profile.directed,
            first_id=plan.nodes.first_id if self.real.rows_an_edge else None,
            rows=sum(shard.rows or 0 for shard in shards),
            ends=[self.real.headings[name] for name in self.real.end_names],
        )

    def node_tables(
        self, *, threads: int | None = None, scheduler: Any = None, progress: bool = False
    ) -> Iterator[Any]:
        """The node table, part by part."""
        with workers(threads, scheduler) as pool, progress_bar(progress) as report:
            plan = self.planned(pool)
            for done, rows in enumerate(pool.map(_node_rows, plan, range(plan.nodes.n_parts)), 1):
                report("drawing nodes", done, plan.nodes.n_parts)
                yield rows

    def shards(self, out: StrPath, **options: Any) -> dict[str, Any]:
        """The same twin as a folder of Parquet shards. `options` are those of `stream`."""
        manifest = stream(out, self.record(), self._write, **options)
        if self.real.rows_an_edge:
            self.twin.warn_of_size(manifest["edges"])
        return manifest
