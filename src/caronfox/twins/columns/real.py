"""`RealTable`: the user's rows and nodes, and how each of their columns is treated."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import Kind
from caronfox.io.table.schema import Spelling
from caronfox.io.tables import Table
from caronfox.twins.columns.column import Column, as_integers, is_text, plain
from caronfox.twins.columns.donors import donors
from caronfox.twins.columns.follows import Follower, follower_of, leaning_ends
from caronfox.twins.columns.node_table import NodeTable, sides_of
from caronfox.twins.columns.real_ids import real_ids
from caronfox.twins.columns.spelt import read_times, spelt
from caronfox.twins.columns.treatments.base import Treatment
from caronfox.twins.columns.treatments.category import Category
from caronfox.twins.columns.treatments.choice import TREATMENTS, treatment_of
from caronfox.twins.columns.treatments.key import Key, deciding_end
from caronfox.twins.columns.treatments.node import side_named
from caronfox.twins.columns.treatments.number import Number
from caronfox.twins.columns.treatments.time import Time

ID, DROP, KEEP = "id", "drop", "keep"
_ECHOES = 0.5  # Numbers repeat an id, and do not equal it by chance, in this share of the rows.
_IN_ORDER = 0.999  # Rows are in order of time if their places and times correlate so much.
_SAMPLE = 1000  # So many of a column's values go into the digest, beside its numbers and codes.


class Treated(NamedTuple):
    """A column that is not of ids.

    Attributes:
        column: As it is in its table.
        treatment: That of the column or, if it follows a node, of the nodes' values.
        follower: How it follows a node, if it does.
        leans_on: The end whose nodes each have a few amounts of their own, if one has.
        echo: For each row, the end whose id it repeats, or −1. None if there is no such row.
        donor: For each row, that whose value it takes, if some would else come out whole.
        spelling: Of times that the table has as text.
    """

    column: Column
    treatment: type[Treatment]
    follower: Follower | None = None
    leans_on: int | None = None
    echo: Array | None = None
    donor: Ints | None = None
    spelling: Spelling | None = None

    def spelt(self, values: Any) -> Any:
        """The twin's values, as text if they are times that the table has as text."""
        return values if self.spelling is None else spelt(values, self.spelling)

    def drawn_from(self, rows: Ints) -> Ints:
        """The real rows that give their values to those that take after these."""
        return rows if self.donor is None else self.donor[rows]

    def secret(self, twins: int) -> int:
        """Its own, from the twin's. Times move together, and one text is made up alike anywhere."""
        name = self.treatment.name
        return seeds.child(twins, name if name in ("time", "text") else self.column.name)

    def echoed(self, values: Any, rows: Ints, ids: list[Any]) -> Any:
        """The twin's values, with a row's own id wherever its real row repeats that."""
        for end, own in enumerate(ids):
            if self.echo is not None and own.type == values.type:
                values = pc.if_else(self.echo[rows] == end, own, values)
        return values


def _echo(column: Column, ids: list[Any]) -> Array | None:
    """As in `Treated`. A country may be the name of the home team."""
    echo = np.full(len(column.values), -1, np.int8)
    for end, own in enumerate(ids):
        if own.type == column.type:
            echo[np.asarray(pc.equal(column.values, own).fill_null(False))] = end
    least = 0 if is_text(column.type) or column.side is not None else _ECHOES * len(echo)
    return echo if np.count_nonzero(echo >= 0) > least else None


def _with_donors(columns: dict[str, Treated], neighbours: Ints) -> dict[str, Treated]:
    """The columns of one table, in which no row is left whole."""
    free = [own for own in columns.values() if not own.follower and own.echo is None]
    numbers, categories, times = (
        [own.column for own in free if own.treatment is kind] for kind in (Number, Category, Time)
    )
    found = donors(numbers, categories, times, neighbours)
    return {name: own._replace(donor=found.get(name)) for name, own in columns.items()}


class RealTable:
    """All that a twin's rows are drawn from.

    Attributes:
        table: As it was read.
        nodes: The table of nodes, if there is one.
        sides: Of every real node. Those of `table.graph` come first, and the rest have no edge.
        names: Of the twin's columns, in order.
        end_names: Of its source and its target.
        headings: By name. They differ only for ends that had none.
        columns: The other columns of the rows, by name.
        attributes: The columns of the table of nodes, less its key.
        keeps_ids: For each end, whether the user wants its real ids.
    """

    def __init__(
        self, table: Table, nodes: NodeTable | None = None, treat: Mapping[str, str] | None = None
    ) -> None:
        if nodes is None and table.node_rows is not None:
            nodes = NodeTable.of_attributes(table)
        self.table, self.nodes, self._treat = table, nodes, dict(treat or {})
        self.sides = sides_of(table) if nodes is None else nodes.sides
        self.end_names = [table.schema.names[end] for end in table.schema.ends]
        self._check_treat()
        self.keeps_ids = [self._treat.get(name) == KEEP for name in self.end_names]
        if table.sides is None and self.keeps_ids[0] != self.keeps_ids[1]:
            raise CaronFoxError(f"{' and '.join(self.end_names)} name the same nodes; keep both")
        self.names = [name for name in table.schema.names if self._treat.get(name) != DROP]
        self.headings = {name: name for name in self.names}
        if not table.schema.named:
            usual = ("source", "target") if table.sides is None else ("side_0", "side_1")
            self.headings |= zip(self.end_names, usual, strict=True)
        others = (name for name in self.names if name not in self.end_names)
        columns = {name: self._treated(table.rows, name, table.ends, self._ends) for name in others}
        numbers = [own for own in columns.values() if own.treatment is Number]
        free = [own.column for own in numbers if not own.follower]
        followers = [(own.column, own.follower.end) for own in numbers if own.follower]
        for name, end in leaning_ends(free, followers, len(self.sides)).items():
            columns[name] = columns[name]._replace(leans_on=end)
        self.columns = _with_donors(columns, np.empty((0, 2), np.int32))
        self.attributes = {} if nodes is None else self._attributes(nodes)

    def _check_treat(self) -> None:
        known = self.table.schema.names + (self.nodes.rows.column_names if self.nodes else [])
        ids = [*self.end_names, self.nodes and self.nodes.key]
        for name, asked in self._treat.items():
            if name not in known:
                raise CaronFoxError(
                    f"there is no column {name!r} to treat; there are {', '.join(known)}"
                )
            allowed = [ID, KEEP] if name in ids else [*TREATMENTS, DROP]
            if asked not in allowed:
                why = "holds the ids, and " * (name in ids) + "is no end, and " * (asked == ID)
                raise CaronFoxError(
                    f"column {name!r} {why}cannot be treated as {asked}; "
                    f"choose from {', '.join(allowed)}"
                )

    def _treated(self, rows: Any, name: str, holders: Ints, ids: list[Any]) -> Treated:
        asked, is_event = self._treat.get(name), len(ids) == 2
        values, spelling = plain(rows[name]), None
        if asked in (None, Time.name):
            values, spelling = read_times(values)
        column = Column(name, values, holders)
        if not any(self.keeps_ids) and (side := side_named(column, self.ids)) is not None:
            column = replace(column, side=side)
        follower = follower_of(column, len(self.sides)) if is_event else None
        treatment = treatment_of(follower.column if follower else column, asked)
        is_drawn = column.n_values and asked not in (KEEP, "empty")
        echo = _echo(column, ids) if is_drawn else None
        return Treated(column, treatment, follower, echo=echo, spelling=spelling)

    def _attributes(self, nodes: NodeTable) -> dict[str, Treated]:
        holders = np.arange(len(nodes.rows))[:, None]
        keys = [plain(nodes.rows[nodes.key])] if nodes.key else []
        if nodes.key is None and self.table.labels.dtype == object:
            keys = [pa.array(self.table.labels, pa.string())]
        columns = {
            name: self._treated(nodes.rows, name, holders, keys)
            for name in nodes.rows.column_names
            if name != nodes.key and self._treat.get(name) != DROP
        }
        neighbours = nodes.row[self.table.graph.edges]
        return _with_donors(columns, neighbours[(neighbours >= 0).all(axis=1)])

    @cached_property
    def _ends(self) -> list[Any]:
        return [plain(self.table.rows[name]) for name in self.end_names]

    @cached_property
    def ids(self) -> Any:
        """For each side, every real node's id in the type of its column, and null on the other."""
        return real_ids(self.table, self._ends, self.nodes)

    @cached_property
    def text_ids(self) -> Any:
        """The real ids that are text, and short keys, which may be ids in another column."""
        texts = [ids.drop_null().cast(pa.large_string()) for ids in self.ids if is_text(ids.type)]
        columns = *self.columns.values(), *self.attributes.values()
        texts += [own.column.short_texts for own in columns if own.treatment is Key]
        return pa.concat_arrays(texts) if any(map(len, texts)) else None

    @cached_property
    def clock(self) -> Column | None:
        """The column that says when a row came about: that of their order, or else the first."""
        times = [own.column for own in self.columns.values() if not own.follower and _is_time(own)]
        times.sort(key=lambda own: self.order is None or own.name != self.order[0])
        return next((own for own in times if not pa.types.is_time(own.type)), None)

    @cached_property
    def grouped_end(self) -> int | None:
        """The end whose rows a key puts in groups, as invoices do a customer's."""
        keys = (own for own in self.columns.values() if own.treatment is Key and not own.follower)
        return next((end for own in keys if (end := deciding_end(own.column)) is not None), None)

    @cached_property
    def by_time(self) -> Ints:
        """The rows, oldest first."""
        if self.clock is None:
            return np.arange(len(self.table.ends))
        return np.argsort(self.clock.ranks, kind="stable")

    @cached_property
    def order(self) -> tuple[str, str] | None:
        """The column of times by which the rows are sorted, and which way, if there is one."""
        for name, treated in self.columns.items():
            if _is_time(treated) and len(treated.column.distinct) > 1:
                ranks = treated.column.ranks[treated.column.codes >= 0]
                steps = np.diff(ranks)
                likeness = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]
                if (steps >= 0).all() or (steps <= 0).all() or abs(likeness) >= _IN_ORDER:
                    return name, "ascending" if likeness > 0 else "descending"
        return None

    @cached_property
    def rows_an_edge(self) -> int | None:
        """1 or 2 if the table is a bare list of edges, once each or once each way."""
        ends, graph = self.table.ends, self.table.graph
        if self.columns or self.nodes or len(self.sides) > graph.n_nodes or any(self.keeps_ids):
            return None
        if len(ends) == graph.n_edges:
            return 1
        if len(ends) != 2 * graph.n_edges or graph.kind is not Kind.PLAIN or ends.min() < 0:
            return None
        arcs = np.sort(ends[:, 0].astype(np.int64) << 32 | ends[:, 1])
        return 2 if np.diff(arcs).all() and (ends[:, 0] != ends[:, 1]).all() else None

    @cached_property
    def digest(self) -> bytes:
        """A hash of the data, and of how they are treated."""
        digest = hashlib.sha256(repr(self.treatments()).encode())
        digest.update(np.ascontiguousarray(self.table.ends).data)
        if self.nodes:
            digest.update(self.nodes.row.astype(np.int64).data)
        arrays = [ids.drop_null() for ids in self.ids]
        for treated in (*self.columns.values(), *self.attributes.values()):
            digest.update(treated.column.codes.data)
            amounts = treated.column.amounts
            digest.update(b"" if amounts is None else amounts.tobytes())
            arrays.append(treated.column.distinct)
        for values in arrays:
            digest.update(
                repr(as_integers(values[:: len(values) // _SAMPLE + 1]).tolist()).encode()
            )
        return digest.digest()

    def treatments(self) -> dict[str, dict[str, str]]:
        """A few words on each column, of the "rows" and of the "nodes"."""

        def words(name: str, treated: Treated | None, is_id: bool) -> str:
            if treated is None:
                return self._treat.get(name, ID) if is_id else DROP
            if treated.leans_on is not None:
                return f"{treated.treatment.name}, by {self.end_names[treated.leans_on]}"
            if treated.follower is None:
                return treated.treatment.name
            return f"follows {self.end_names[treated.follower.end]}, {treated.treatment.name}"

        names, nodes = self.table.schema.names, self.nodes
        found = {"rows": {n: words(n, self.columns.get(n), n in self.end_names) for n in names}}
        if nodes:
            names = nodes.rows.column_names
            found["nodes"] = {n: words(n, self.attributes.get(n), n == nodes.key) for n in names}
        return found


def _is_time(treated: Treated) -> bool:
    is_kept = treated.treatment.name == KEEP
    return treated.treatment is Time or (is_kept and Time.suits(treated.column))


def treatments_of(table: Table) -> dict[str, str]:
    """How a twin would treat each column, in a few words."""
    return RealTable(table).treatments()["rows"]
