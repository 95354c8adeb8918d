"""The formats that would pass for an edge list, known by their first lines or their extension."""

import re
from itertools import islice

from caronfox.errors import ReadError
from caronfox.io.cells import is_number
from caronfox.io.edgelist import adjacency
from caronfox.io.edgelist.sample import Sample
from caronfox.io.table import matrices
from caronfox.io.table.shapes import VARIED, are_in_cells

_DIMACS = re.compile(r"(c\b.*\n|\n)*+p +[a-z]+ +\d+ +\d+ *\n")
_FIRST_MARK = re.compile(r"([^\t,;:| ]*)([\t,;:| ]?)(.*)")


def _words(sample: Sample) -> list[list[str]]:
    return [text.split() for _, text in sample.plain]


def _is_lgl(sample: Sample) -> bool:
    """Each node is a line "# name", above a line for each neighbour."""
    heads = [text.split() for _, text in sample.marked]
    if not sample.comments or any(len(head) != 2 or head[0] != "#" for head in heads):
        return False
    rows = _words(sample)
    listed = not {name for _, name in heads}.isdisjoint(row[0] for row in rows)
    return len(heads) > 1 and listed and all(len(row) <= 2 for row in rows)


def _is_tgf(sample: Sample) -> bool:
    """A line for each node, a lone #, and a line for each edge."""
    if [text.strip() for _, text in sample.marked] != ["#"]:
        return False
    rows = _words(sample)
    count = sum(line < sample.marked[0][0] for line, _ in sample.plain)
    nodes = {row[0] for row in rows[:count]}
    return len(rows) > count == len(nodes) and all({*row[:2]} <= nodes for row in rows[count:])


def _is_sif(sample: Sample) -> bool:
    """A source, a kind of link, and any number of targets."""
    rows = [row.fields for row in sample.rows if len(row.fields) > 1]
    if len({len(row) for row in rows}) < 2 or min(map(len, rows)) < 3:
        return False
    sources, kinds = {row[0] for row in rows}, {row[1] for row in rows}
    targets = {target for row in rows for target in row[2:]}
    few_words = 2 * len(kinds) <= len(rows) and not any(map(is_number, kinds))
    apart = kinds.isdisjoint(sources | targets) and not sources.isdisjoint(targets)
    return few_words and apart and sum(row[1] == rows[0][1] for row in rows) > 1


def _is_multiline_with(sample: Sample, mark: str | None) -> bool:
    """A line with a node and its degree, above a line for each neighbour."""
    rows = (text.split(mark) for _, text in sample.plain)
    neighbours = []
    for row in rows:
        if len(row) != 2 or not re.fullmatch("[0-9]{1,9}", row[1]):
            return False
        below = list(islice(rows, int(row[1])))
        if sample.whole and len(below) < int(row[1]):
            return False
        neighbours += below
    return len(neighbours) > 1 and all(len(row) == 1 or row[1][:1] == "{" for row in neighbours)


def _is_multiline(sample: Sample) -> bool:
    return any(_is_multiline_with(sample, mark) for mark in (None, *"\t,;|"))


def _has_degrees(sample: Sample) -> bool:
    """A node, its degree, and that many neighbours."""
    rows = [list(filter(None, row.fields)) for row in sample.rows]
    rows = rows[1:] if len(rows) > VARIED else rows  # The first may be a header.
    counted = all(row[1:2] == [str(len(row) - 2)] for row in rows)
    return counted and len(rows) >= VARIED and len(set(map(len, rows))) > 1


def _has_two_marks(sample: Sample) -> bool:
    """A node, one mark, and neighbours that are parted by another, as in `1:2,3,4`."""
    parts = (_FIRST_MARK.findall(text.strip())[0] for _, text in sample.plain)
    nodes, found, cells = zip(*parts, strict=True)
    mark = max(found)
    once = set(found) <= {mark, ""} and not any(mark in cell or cell[:1] == " " for cell in cells)
    apart = mark != sample.delimiter and (mark, sample.delimiter) != ("\t", " ")
    return once and apart and are_in_cells(nodes, cells)


def _is_dynamic(sample: Sample) -> bool:
    declared = any(re.match(r"% *(a?sym|bip) +dynamic", text) for text in sample.comments)
    return declared and (not sample.whole or any(row[2:3] == ["-1"] for row in _words(sample)))


_REFUSED = [
    ("LGL", ".lgl", _is_lgl),
    ("TGF", ".tgf", _is_tgf),
    ("SIF", ".sif", _is_sif),
    ("DIMACS", ".dimacs", lambda sample: _DIMACS.match(sample.text)),
    ("a multi-line adjacency list", None, _is_multiline),
    ("an adjacency list with degrees", None, _has_degrees),
    ("an adjacency list with two kinds of separator", None, _has_two_marks),
    ("a triangular matrix", None, lambda s: matrices.is_triangular([r.fields for r in s.rows])),
    ("a dynamic KONECT file, in which -1 removes an edge", None, _is_dynamic),
]


def _is_metis(sample: Sample, *, named: bool) -> bool:
    """Whether the lines, read as METIS, list each edge at both of its ends."""
    lines = enumerate(sample.text.split("\n")[:-1], sample.start)
    try:
        lists = dict(adjacency.metis_lists(lines, complete=sample.whole and not named))
    except ReadError:
        return False
    seen = [(node, other) for node in lists for other in lists[node] if other in lists]
    if not seen:  # The first rows of a large graph may name only later nodes.
        varied = len(set(map(len, lists.values()))) >= VARIED
        return not sample.whole and (named or varied)
    return all(node != other and node in lists[other] for node, other in seen)


def _is_adjlist(sample: Sample) -> bool:
    """Whether each row starts with a node of its own, and goes on with nodes that have rows."""
    rows = [row.fields for row in sample.rows if row.fields]
    lists = {row[0]: set(row[1:]) - {""} for row in rows}
    lengths = set(map(len, lists.values()))
    if len(lists) < len(rows) or max(lengths, default=0) < 2:
        return False
    if all(re.match(r"\s*[^\s:]+ ?:(\s|$)", row.text) for row in sample.rows):
        return len(lengths) > 1  # Or else each row may be a numbered edge.
    if len(lengths) > 1 and any(text.startswith("# GMT ") for text in sample.comments):
        return True  # NetworkX wrote it.
    pairs = [(node, other) for node in lists for other in lists[node]]
    closed = all(other in lists and other != node for node, other in pairs)
    return closed and (len(lengths) >= VARIED or all(a in lists[b] for a, b in pairs))


def format_of(sample: Sample, extension: str) -> str:
    """Which of our formats of plain text this is. Those that are not read are refused by name."""
    for name, usual, shows in _REFUSED:
        if extension == usual or shows(sample):
            raise ReadError(f"it looks like {name}; save the graph as an edge list or as GraphML")
    if extension == ".metis" or _is_metis(sample, named=extension == ".graph"):
        return "metis"
    if extension == ".adjlist":
        return "adjlist"
    _, table = matrices.trimmed([row.fields or [""] for row in sample.rows])
    if matrices.is_adjacency(table, whole=sample.whole):
        return "matrix"
    return "adjlist" if _is_adjlist(sample) else "edgelist"
