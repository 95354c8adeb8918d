"""The formats with a row for each node: adjacency lists, METIS and matrices."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from caronfox.errors import ReadError
from caronfox.io.cells import is_number, shown
from caronfox.io.edgelist.sample import Sample
from caronfox.io.edgelist.splitter import Row, Splitter, refusal
from caronfox.io.source.build import BATCH_ROWS, Batch, Source
from caronfox.io.source.options import Options
from caronfox.io.table import matrices
from caronfox.io.table.audit import warn_of_lookalikes
from caronfox.io.table.shapes import marks_in, members

Lines: TypeAlias = Iterable[tuple[int, str]]
Lists: TypeAlias = Iterator[tuple[str, Sequence[str]]]
"""Nodes, each with its neighbours."""

_METIS_HEADER = re.compile(r"(\d{1,18})\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,9}))?)?")
_WITH_COLON = re.compile(r"([^:]+):(\s.*|)")  # As in "1: [2, 3]".
_MADE_BY_R = re.compile(r"^X(?=[0-9]+$)")  # R puts it before a column's name that is a number.
_TOTAL = re.compile(r"(?i)(grand )?totals?|sum|all")
_SELDOM_NEARLY_SQUARE = 6  # From this size on, a side one longer than the other suggests damage.


def _allow(options: Options, kind: str) -> None:
    as_typed = ["ids"] if options.ids == "text" else []
    options.allow_only(kind, "delimiter", "skip", "comments", "encoding", "two_mode", *as_typed)


def _source(lists: Lists, note: str, bipartite: bool | None, directed: bool | None) -> Source:
    def batches() -> Iterator[Batch]:
        left: list[str] = []
        right: list[str] = []
        for rows, (node, neighbours) in enumerate(lists, 1):
            source.nodes = rows
            left += [node] * len(neighbours)
            right += neighbours
            if len(left) >= BATCH_ROWS:
                yield left, right
                left, right = [], []
        yield left, right

    source = Source(batches(), [note], bool(bipartite), directed=directed)
    return source


def _rows(lines: Lines, sample: Sample, options: Options) -> Iterator[Row]:
    splitter = Splitter(sample.delimiter)
    for rows in splitter.rows(lines, lambda *_: options.comments is not False), splitter.end():
        for row in rows:
            if not row.fields:
                raise refusal(row, "has a quote that is not closed as it should be", "mend it")
            yield row


def adjlist(lines: Lines, sample: Sample, options: Options) -> Source:
    """Each row is a node and its neighbours."""
    _allow(options, "an adjacency list")

    tails = [found[2] for _, text in sample.plain if (found := _WITH_COLON.fullmatch(text))]
    colons, marks = 2 * len(tails) > len(sample.plain), marks_in(tails)

    def lists() -> Lists:
        for row in _rows(lines, sample, options):
            node, *neighbours = row.fields
            if colons and (found := _WITH_COLON.fullmatch(row.text)):
                node, neighbours = found[1].strip(), members(found[2], marks)
            if not node:
                raise refusal(row, "has an empty id", "fill it in, or remove the line")
            yield node, list(filter(None, neighbours))

    source = _source(lists(), "adjacency list", options.two_mode, None)
    source.check = None if options.ids else warn_of_lookalikes
    return source


def metis_lists(lines: Lines, *, complete: bool = True) -> Lists:
    """The nodes of a METIS file, counted from 1. If `complete`, its first line must count them."""
    rows = (Row(line, text, text.split()) for line, text in lines if not text.startswith("%"))
    first = next((row for row in rows if row.fields), Row(1, "", []))
    if not (header := _METIS_HEADER.fullmatch(first.text.strip())):
        raise refusal(first, "should give METIS's numbers of nodes and of edges", "mend it")
    nodes, edges = int(header[1]), int(header[2])
    has_size, has_weights, has_edge_weights = map(int, (header[3] or "").zfill(3))
    before = has_size + has_weights * int(header[4] or 1)
    ends = 0
    for node, row in enumerate(islice(rows, nodes), 1):
        neighbours = row.fields[before :: 1 + has_edge_weights]
        if not all(re.fullmatch(r"[1-9][0-9]{0,17}", n) and int(n) <= nodes for n in neighbours):
            raise refusal(row, f"needs node numbers from 1 to {nodes:,}", "mend it")
        ends += len(neighbours)
        yield str(node), neighbours
    if extra := next((row for row in rows if row.fields), None):
        raise refusal(extra, f"comes after the last of {nodes:,} nodes", "mend the first line")
    if complete and ends != 2 * edges:
        raise ReadError(
            f"this METIS file declares {edges:,} edges, and lists {ends:,} ends of edges, so it is "
            "cut off or was edited"
        )


def metis(lines: Lines, _: Sample, options: Options) -> Source:
    """Line i after the first lists the neighbours of node i."""
    options.allow_only("METIS", "skip", "encoding")
    return _source(metis_lists(lines), "METIS", False, False)


def _names_differ(rows: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether rows and columns are named as two kinds of node. A near match is refused."""
    known = set(columns)
    strangers = [name for name in rows if name not in known]
    folded = {name.casefold() for name in columns if not is_number(name)}
    nearly = abs(len(rows) - len(columns)) <= 1 and len(rows) > 2 * len(strangers)
    if strangers and (nearly or any(name.casefold() in folded for name in rows)):
        raise ReadError(
            f"the row {shown(strangers[0])} has no column of just that name; mend the "
            "names, or pass --two-mode if rows and columns are different nodes"
        )
    return bool(strangers)


def _sides_differ(rows: int, columns: int, *, whole: bool) -> bool:
    """Whether a matrix is oblong. One that misses a square by a single line is refused."""
    if whole and abs(rows - columns) == 1 and columns >= _SELDOM_NEARLY_SQUARE:
        raise ReadError(
            f"the matrix has {columns:,} columns and {rows:,} rows; mend it, or pass --two-mode "
            "if rows and columns are different nodes"
        )
    return rows > columns or (whole and rows < columns)


def _refuse_total(name: str, line: str, options: Options) -> None:
    if _TOTAL.fullmatch(name) and not options.ids:
        raise ReadError(
            f"the last {line}, {shown(name)}, looks like totals; remove it, or pass --ids text "
            "if it is a node"
        )


def matrix(lines: Lines, sample: Sample, options: Options) -> Source:
    """Each cell that is not zero is an edge. Without names, nodes are counted from 0."""
    _allow(options, "a matrix")
    titles, table = matrices.trimmed([row.fields or [""] for row in sample.rows])
    top, left = matrices.margins(table)
    body = table[top:]
    if not body or not (size := len(body[0]) - left):
        raise ReadError("the matrix has no cell")
    names = table[0][-size:] if top else list(map(str, range(size)))
    if len(set(names) - {""}) < size:
        raise refusal(sample.rows[titles], f"should name {size:,} different columns", "mend it")
    _refuse_total(names[-1], "column", options)
    bipartite = options.two_mode
    square = len(body) == size or (len(body) < size and not sample.whole)
    if left and square and not bipartite and is_number(body[0][0]):
        names = [_MADE_BY_R.sub("", name) for name in names]
    if bipartite is None and top and left:
        bipartite = _names_differ([row[0] for row in body], names)
    elif bipartite is None:
        bipartite = _sides_differ(len(body), size, whole=sample.whole)
    if left and not top and not bipartite:
        if len(body) < size:
            raise ReadError("the matrix is too large to have no row of names above it; add one")
        names = [row[0] for row in body]

    def lists() -> Lists:
        count = 0
        for row in islice(_rows(lines, sample, options), titles + top, None):
            cells = row.fields[left:]
            if cells[size:] == [""]:
                cells.pop()
            values = {cell: matrices.value(cell) for cell in set(cells)}
            if len(cells) != size or None in values.values():
                cause = f"should be a row of {size:,} numbers, as this is a matrix"
                raise refusal(row, cause, "mend it, with 0 where there is no edge")
            if left and not row.fields[0]:
                raise refusal(row, "has an empty id", "fill it in, or remove the line")
            unnamed = str(count) if bipartite or count >= size else names[count]
            linked = [name for name, cell in zip(names, cells, strict=True) if values[cell]]
            yield row.fields[0] if left else unnamed, linked
            count += 1
        _refuse_total(row.fields[0], "row", options)
        if not bipartite and count != size:
            raise ReadError(f"the adjacency matrix has {size:,} columns and {count:,} rows")

    return _source(lists(), "matrix", bipartite, None)


SOURCES = {"adjlist": adjlist, "metis": metis, "matrix": matrix}
