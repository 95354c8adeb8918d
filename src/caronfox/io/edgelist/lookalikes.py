"""The formats that would pass for an edge list, known by their first lines or their extension."""

import re

from caronfox.errors import ReadError
from caronfox.io.edgelist import adjacency
from caronfox.io.edgelist.sample import Sample
from caronfox.io.table import matrices
from caronfox.io.table.shapes import VARIED

_MULTILINE = re.compile(r"(?m)^\w+[ \t,;]\d+\n\w+[ \t,;]\{")  # A degree, and then a neighbour.
_DIMACS = re.compile(r"(c\b.*\n|\n)*+p +[a-z]+ +\d+ +\d+ *\n")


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


def _is_dynamic(sample: Sample) -> bool:
    declared = any(re.match(r"% *(a?sym|bip) +dynamic", text) for text in sample.comments)
    return declared and (not sample.whole or any(row[2:3] == ["-1"] for row in _words(sample)))


_REFUSED = [
    ("LGL", ".lgl", _is_lgl),
    ("TGF", ".tgf", _is_tgf),
    ("SIF", ".sif", lambda _: False),
    ("DIMACS", ".dimacs", lambda sample: _DIMACS.match(sample.text)),
    ("a multi-line adjacency list", None, lambda sample: _MULTILINE.search(sample.text)),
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
    if all(row.fields[1:2] == [str(len(row.fields) - 2)] for row in sample.rows[1:]):
        return False  # Each node's degree stands before its neighbours.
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
