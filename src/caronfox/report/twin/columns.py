"""Each column of a twin beside the real one, as shares of bins or of common values."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.types import Floats, Ints
from caronfox.graph import Graph
from caronfox.report.twin import bins
from caronfox.twins.columns.column import Column, is_bytes, is_numeric, is_text, plain
from caronfox.twins.columns.real import DROP, ID, KEEP, RealTable, Treated
from caronfox.twins.columns.spelt import read_times
from caronfox.twins.columns.treatments.choice import treatment_of
from caronfox.twins.columns.treatments.node import Node, side_named
from caronfox.twins.columns.treatments.time import seconds_of

_BARS = 8  # About the most for one column.
_LARGE_GAP = 0.05  # A distance is flagged if it is over this,
_BY_CHANCE = 1.63  # and over this ÷ √rows, as the ks of one fair sample in a hundred is.


def is_among(values: Any, others: Any) -> Any:
    """For each of some Arrow values, whether it is one of the others."""
    return places(values, others) >= 0


def places(values: Any, others: Any) -> Ints:
    """Each value's place among the others, or −1. A twin's numbers may have outgrown their type."""
    if values.type != others.type:
        are_bytes = is_bytes(values.type) and is_bytes(others.type)
        kind = pa.large_binary() if are_bytes else pa.large_string()
        values, others = values.cast(kind), others.cast(kind)
    return np.asarray(pc.index_in(values, others).fill_null(-1))


@dataclass(frozen=True)
class Pair:
    """A real column and its twin.

    Attributes:
        real, twin: The columns, under the twin's heading.
        words: What the command says of its treatment.
        treatment: The name of that.
        judged: The column that tells what is common: the nodes' values, if it follows a node.
        are_ids: Whether its values are ids, which the page never shows.
    """

    real: Column
    twin: Column
    words: str
    treatment: str
    judged: Column
    are_ids: bool = False

    @cached_property
    def looks_like(self) -> str:
        """The treatment that it would have had by default."""
        return ID if self.are_ids else treatment_of(self.judged).name

    @cached_property
    def common(self) -> Any:
        """For each of the real column's distinct values, whether it is common."""
        return is_among(self.real.distinct, self.judged.distinct.filter(self.judged.common))

    @cached_property
    def found(self) -> Ints:
        """For each of the twin's distinct values, its place among the real ones, or −1."""
        if not len(self.twin.distinct) or not len(self.real.distinct):
            return np.full(len(self.twin.distinct), -1)
        return places(self.twin.distinct, self.real.distinct)

    @cached_property
    def counts(self) -> Ints:
        """For each distinct real value, the twin's rows that have it."""
        size = len(self.real.distinct) + 1
        return np.bincount(self.found + 1, self.twin.counts, size)[1:].astype(np.int64)

    @cached_property
    def amounts(self) -> tuple[Floats, Floats, bool]:
        """Each row's number or NaN in both, and whether those are seconds since 1970."""
        columns = self.real, self.twin
        is_time = self.treatment == "time" or (self.treatment, self.looks_like) == (KEEP, "time")
        found = [seconds_of(own) if is_time else None for own in columns]
        is_dated = all(own is not None for own in found)
        real, twin = (
            np.append(np.asarray(seconds if is_dated else own.amounts, float), np.nan)[own.codes]
            for own, seconds in zip(columns, found, strict=True)
        )
        if pa.types.is_time(self.real.type):
            return real / 3600, twin / 3600, False
        return real, twin, is_dated


def _column(rows: Any, name: str) -> Column:
    """One of which it does not matter who holds its values."""
    return Column(name, plain(rows[name]), np.zeros((len(rows), 1), np.int8))


def _treated_pair(table: RealTable, treated: Treated, words: str, twin: Column) -> Pair:
    real = judged = treated.column
    if follower := treated.follower:
        real, judged = replace(real, holders=real.holders[:, [follower.end]]), follower.column
    if treated.spelling is not None:
        twin = replace(twin, values=read_times(twin.values)[0])
    are_ids = side_named(real, table.ids) is not None or treated.echo is not None
    are_ids = (are_ids and is_numeric(real.type)) or treated.treatment is Node
    return Pair(real, twin, words, treated.treatment.name, judged, are_ids)


def pairs_of(real: RealTable, twin: Graph) -> dict[str, list[Pair]]:
    """The columns of the "rows" and of any "nodes". One that was dropped is not even named."""
    tables = {"rows": (real.table.rows, twin.rows, real.columns, real.headings)}
    keeps_key = False
    if real.nodes:
        tables["nodes"] = real.nodes.rows, twin.node_rows, real.attributes, {}
        keeps_key = bool(np.take(real.keeps_ids, real.sides[real.nodes.row >= 0]).any())
    found: dict[str, list[Pair]] = {title: [] for title in tables}
    for title, (rows, twin_rows, columns, headings) in tables.items():
        for name, words in real.treatments()[title].items():
            if words == DROP:
                continue
            heading = headings.get(name, name)
            made = _column(twin_rows, heading)
            if name in columns:
                found[title].append(_treated_pair(real, columns[name], words, made))
            else:
                ids = _column(rows, name)
                treatment = words if title == "rows" else KEEP if keeps_key else ID
                found[title].append(Pair(ids, made, treatment, treatment, ids, are_ids=True))
    return found


class Bars(NamedTuple):
    """Rows of a name, a real share and the twin's. `distance` is NaN if they need not agree."""

    caption: str
    rows: list[tuple[str, float, float]]
    distance: float = np.nan


def _ks(real: Floats, twin: Floats) -> float:
    real, twin = np.sort(real), np.sort(twin)
    at = np.unique(real)
    sides: Any = "left", "right"
    gaps = (
        np.searchsorted(real, at, side) / len(real) - np.searchsorted(twin, at, side) / len(twin)
        for side in sides
    )
    return float(max(np.abs(gap).max() for gap in gaps))


def _binned(caption: str, real: Floats, twin: Floats, holders: Ints, is_dated: bool) -> Bars:
    known = np.isfinite(real)
    real, twin, holders = real[known], twin[np.isfinite(twin)], holders[known]
    if not len(real) or not len(twin):
        return Bars("", [])
    edges = (bins.calendar_edges if is_dated else bins.round_edges)(real, _BARS)
    if not len(edges := bins.crowded(edges, real, holders)):
        return Bars(caption, [], _ks(real, twin))
    names = bins.names(edges, whole=not (real % 1).any() and not (twin % 1).any())
    rows = zip(names, bins.shares(edges, real), bins.shares(edges, twin), strict=True)
    return Bars(caption, list(rows), _ks(real, twin))


def _by_value(pair: Pair, text_ids: Any) -> Bars:
    """The commonest values. One is named only if it is no id, and the twin has it by default."""
    real, twin = pair.real.counts / pair.real.n_values, pair.counts / pair.twin.n_values
    listed = pair.common & (twin > 0)
    if text_ids is not None and is_text(pair.real.type):
        listed &= ~is_among(pair.real.distinct, text_ids)
    gaps = (real - twin)[listed]
    top = np.flatnonzero(listed)[np.argsort(-real[listed], kind="stable")[:_BARS]]
    may_name = {pair.treatment, pair.looks_like} <= {"category", "number"}
    if may_name and pair.treatment == "number" and pair.real.amounts is not None:
        top = top[np.argsort(pair.real.amounts[top])]
    names = [f"value {place + 1}" for place in range(len(top))]
    if may_name and not pa.types.is_temporal(pair.real.type):
        names = list(map(str, pair.real.distinct.take(top).tolist()))
    rows = list(zip(names, real[top], twin[top], strict=True))
    if len(top) < len(real):
        rows.append(("(all others)", 1 - real[top].sum(), max(1 - twin[top].sum(), 0)))
    return Bars("Values", rows, float(np.abs(np.append(gaps, gaps.sum())).max()))


def _lengths(column: Column) -> Floats:
    values = column.values if is_bytes(column.type) else column.values.cast(pa.string())
    lengths = pc.utf8_length(values) if is_text(values.type) else pc.binary_length(values)
    return np.asarray(lengths.cast(pa.float64()).fill_null(np.nan))


def _bars(pair: Pair, text_ids: Any) -> Bars:
    real, twin = pair.real, pair.twin
    if not len(real.distinct) or not len(twin.distinct):
        return Bars("", [])
    view = pair.looks_like if pair.treatment == KEEP or pair.are_ids else pair.treatment
    if view in (ID, "node", "key"):
        each = np.arange(len(real.counts))[:, None]
        bars = _binned("Rows each", real.counts / 1, twin.counts / 1, each, False)
        return bars._replace(distance=np.nan)
    if view == "text":
        return _binned("Lengths", _lengths(real), _lengths(twin), real.holders, False)
    is_rating = view == "number" and len(real.distinct) <= _BARS and pair.common.all()
    if view == "category" or is_rating or real.amounts is None or twin.amounts is None:
        return _by_value(pair, text_ids)
    seen, made, is_dated = pair.amounts
    caption = "Hours" if pa.types.is_time(real.type) else "Times" if is_dated else "Values"
    return _binned(caption, seen, made, real.holders, is_dated)


class Card(NamedTuple):
    """What the page shows of a column. `missing` and `distinct` are the real one's and the twin's.

    Of a column that is made empty, it shows nothing real.
    """

    name: str
    type: str
    words: str
    missing: tuple[float, ...]
    distinct: tuple[int, ...]
    bars: Bars
    differs: bool


def card(pair: Pair, text_ids: Any) -> Card:
    """Compare a column with its twin. `text_ids` are the real ids that are text."""
    bars, both = _bars(pair, text_ids), (pair.real, pair.twin) * bool(len(pair.twin.distinct))
    rows = max(min(pair.real.n_values, pair.twin.n_values), 1)
    return Card(
        pair.twin.name,
        "nested" if pair.twin.is_nested else str(pair.twin.type),
        pair.words,
        tuple(own.values.null_count / len(own.values) for own in both),
        tuple(len(own.distinct) for own in both),
        bars,
        bars.distance > max(_LARGE_GAP, _BY_CHANCE / rows**0.5),
    )
