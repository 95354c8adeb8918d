"""`TablePlan`: a table's twin, as parts that are pure functions of their numbers."""

import hashlib
import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core import seeds
from caronfox._core.types import Ints
from caronfox._core.workers import Workers
from caronfox.twins.columns.attributes import Attributes
from caronfox.twins.columns.column import as_real, is_bytes, taken
from caronfox.twins.columns.follows import leaned
from caronfox.twins.columns.nodes import TwinNodes, distinct
from caronfox.twins.columns.noise import hashed, signed
from caronfox.twins.columns.placing.dress import NO_NODE, Dresser
from caronfox.twins.columns.real import RealTable
from caronfox.twins.columns.runs import runs
from caronfox.twins.columns.treatments.base import Picks, Scope
from caronfox.twins.growth.plan import Wiring
from caronfox.twins.twin import Twin
from caronfox.twins.wiring.directions import as_arcs

_PART_ROWS = 2**17


class Rows(NamedTuple):
    """Some of the twin's rows, as an Arrow table, with the two nodes of each and their edges."""

    table: Any
    nodes: Ints
    edges: Ints


class TablePlan:
    """The parts of a graph's plan with their rows, and then parts of *strays*.

    A stray row has no node that has an edge: its ids are missing, or are those of lone nodes.

    Attributes:
        graph: The plan of the graph.
        nodes: The twin's nodes.
        attributes: Theirs, unless the table is a bare list of edges.
        n_parts: How many parts hold the rows.
        part_rows: About how many rows a part has.
    """

    def __init__(self, real: RealTable, twin: Twin, pool: Workers) -> None:
        self._real, self._times = real, twin.growth.times
        # The seed is written beside the twin, so it must not be enough to undo the blur.
        digest = hashlib.sha256(str(twin.seed).encode() + real.digest).digest()
        self._secret = int.from_bytes(digest[:8])
        is_glued = twin.growth.record()["growth"] == "gluing"
        dresser = None if real.rows_an_edge else Dresser(real, twin.seed, pool, glued=is_glued)
        self.graph = twin.plan(pool, dresser)
        origin = dresser.origin if dresser else self.graph.profile.origin
        assert origin is not None
        self.nodes = TwinNodes(real, self.graph, origin, self._times, self._secret)
        self.n_parts = self.graph.n_parts
        self.part_rows = math.ceil(self._times * len(real.table.ends) / self.n_parts)
        if dresser is None:
            return
        wiring = Wiring.joined(self.graph.wirings)
        self._start = np.concatenate([[0], np.cumsum(wiring.weights)])
        self._slots, pairs = dresser.placed.slots, np.repeat(wiring.pairs, wiring.weights, axis=0)
        models = np.where(
            self._slots == NO_NODE, -1, np.take_along_axis(pairs, self._slots, axis=1)
        )
        strays, stray_models = self._strays()
        self._rows = np.concatenate([dresser.placed.rows, strays], dtype=np.int32)
        self._models = np.concatenate([models, stray_models], dtype=np.int32)
        self._stray_copies = max(1, _PART_ROWS // max(len(strays), 1))
        self.n_parts += math.ceil(self._times / self._stray_copies) if len(strays) else 0
        self.attributes = Attributes(real, self.nodes, self._secret)
        n_copies = max(self.graph.n_copies, math.ceil(self._times))
        scope = self._rows, self._models, n_copies, None, real.text_ids, self.nodes.some_ids
        self._columns = {
            name: own.treatment(own.column, Scope(own.secret(self._secret), *scope, real.clock))
            for name, own in real.columns.items()
            if not own.follower
        }
        self._leaned = {
            end: leaned(columns, end, self._rows, self._models[:, end], self.nodes.pattern)
            for end in (0, 1)
            if (columns := [own.column for own in real.columns.values() if own.leans_on == end])
        }

    def _strays(self) -> tuple[Ints, Ints]:
        """The real strays, and the model nodes of each."""
        ends, n_linked = self._real.table.ends, self._real.table.graph.n_nodes
        rows = self._real.by_time
        rows = rows[((ends < 0) | (ends >= n_linked))[rows].all(axis=1)]
        model = np.full(len(self._real.sides) + 1, -1)
        model[self.nodes.lone] = self.nodes.n_models + np.arange(len(self.nodes.lone))
        return rows, model[ends[rows]]

    def _ids(self, end: int, nodes: Ints, models: Ints) -> Any:
        """The ids at one end of some rows."""
        side = end if self.graph.profile.two_mode else 0
        if nodes.min(initial=0) >= 0 and not is_bytes(self._real.ids[side].type):
            return self.nodes.ids(side, nodes, models)
        place, nodes, models = distinct(nodes, models)
        return taken(self.nodes.ids(side, nodes, models), place)

    def _table(self, picks: Picks, nodes: Ints) -> Any:
        models = self._models[picks.model]
        ids = [self._ids(end, nodes[:, end], models[:, end]) for end in (0, 1)]
        columns = dict(zip(self._real.end_names, ids, strict=True))
        for name, treated in self._real.columns.items():
            if follower := treated.follower:
                own = nodes[:, follower.end], models[:, follower.end]
                values = self.attributes.followed(name, picks.rows, *own)
            else:
                rows, owner = picks.rows, picks.owner
                if (end := treated.leans_on) is not None:
                    rows, owner = self._leaned[end][picks.model], nodes[:, end]
                rows = treated.drawn_from(rows)
                values = self._columns[name].draw(replace(picks, rows=rows, owner=owner))
            columns[name] = treated.echoed(values, picks.rows, ids)
        return pa.table(columns)

    def _bare_part(self, number: int) -> Rows:
        edges = nodes = self.graph.edges(number)
        if self._real.rows_an_edge == 2:
            nodes = np.hstack([edges, edges[:, ::-1]]).reshape(-1, 2)
        ids = (self._ids(end, nodes[:, end], nodes[:, end]) for end in (0, 1))
        return Rows(pa.table(dict(zip(self._real.end_names, ids, strict=True))), nodes, edges)

    def _stray_part(self, number: int) -> Rows:
        strays, nodes = np.arange(len(self._slots), len(self._rows)), self.nodes
        first = number * self._stray_copies
        copies = np.arange(first, min(first + self._stray_copies, math.ceil(self._times)))
        model, copy = np.tile(strays, len(copies)), np.repeat(copies, len(strays))
        lone, n_real = self._models[model].max(axis=1) - nodes.n_models, max(len(nodes.lone), 1)
        # A last copy that is not whole has the rows of the first lone nodes.
        turn = np.where(lone < 0, np.abs(signed(self._secret, model)), lone / n_real)
        model, copy, lone = (own[copy + turn < self._times] for own in (model, copy, lone))
        alike = np.maximum(1, -((lone - nodes.n_lone) // n_real))
        node = nodes.n_linked + lone + n_real * (copy % alike)
        ends = np.where(self._models[model] < 0, -1, node[:, None])
        picks = Picks(model, self._rows[model], copy, hashed(0, copy, lone).view(np.int64))
        return Rows(self._table(picks, ends), ends, np.empty((0, 2), np.int32))

    def part(self, number: int) -> Rows:
        """Some of the twin's rows, in no order."""
        if self._real.rows_an_edge:
            return self._bare_part(number)
        if number >= self.graph.n_parts:
            return self._stray_part(number - self.graph.n_parts)
        part = self.graph.part(number)
        model, pair = runs(self._start, part.source)
        slots = self._slots[model]
        nodes = np.where(slots == NO_NODE, -1, part.pairs.ravel()[2 * pair[:, None] + slots])
        owner = part.source.astype(np.int64) * self.graph.n_copies + part.copy
        copy = part.copy[pair].astype(np.int64)
        if part.far_copy is not None and (end := self._real.grouped_end) is not None:
            copy = np.where(slots[:, end] == 1, part.far_copy[pair], copy)
        picks = Picks(model, self._rows[model], copy, owner[pair])
        is_directed = self.graph.profile.directed
        edges = as_arcs(part.pairs, part.ways) if is_directed else np.sort(part.pairs, axis=1)
        return Rows(self._table(picks, nodes), nodes, edges)

    def rows(self, numbers: range) -> Rows:
        """Those of some parts."""
        return joined([self.part(number) for number in numbers])

    def _order(self, rows: Rows) -> Any:
        if self._real.order is None:
            return seeds.generator(self._secret, "order").permutation(len(rows.nodes))
        name, way = self._real.order
        hours = [own for own in rows.table.columns if pa.types.is_time(own.type)]
        keys = [rows.table[name], *hours, rows.nodes[:, 0]]  # A date may have its hour beside it.
        by = pa.table({str(place): own for place, own in enumerate(keys)})
        return pc.sort_indices(by, [(own, way) for own in by.column_names])

    def in_order(self, rows: Rows) -> Any:
        """The table with its real types, in order of time if the real one is, or else at random."""
        real, columns = self._real, {}
        table = rows.table if real.rows_an_edge else rows.table.take(self._order(rows))
        for name in real.names:
            values = real.columns[name].spelt(table[name]) if name in real.columns else table[name]
            columns[real.headings[name]] = as_real(values, real.table.rows[name].type)
        return pa.table(columns)


def joined(parts: list[Rows]) -> Rows:
    """The rows of all these."""
    tables, nodes, edges = zip(*parts, strict=True)
    return Rows(pa.concat_tables(tables), np.concatenate(nodes), np.concatenate(edges))
