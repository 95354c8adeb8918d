"""One function for each format that a graph is written in. Each keeps the labels or refuses."""

import json
import re
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np

from caronfox._core.types import Array
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph
from caronfox.io.cells import PADDING, shown
from caronfox.io.content.text import MAX_LINE
from caronfox.io.edgelist.comments import PREFIX
from caronfox.io.edgelist.sample import OUR_TEXT
from caronfox.io.formats.mtx import ZERO_BASED
from caronfox.io.table import formulas, headings
from caronfox.io.writing.integers import edge_bytes

_ROWS = 2**15
_PARQUET_GROUP_ROWS = 2**20
_LONGEST_LABEL = MAX_LINE // 16  # Two of them fit on a line, however they are escaped.
_NOT_IN_A_LINE = re.compile("[\0\r\n\ud800-\udfff]")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_PLAIN = re.compile(f'^[#%]|["\0\r\n{PADDING}\ud800-\udfff]')
_NEEDS_QUOTES = re.compile(f'^[#%{PADDING}]|[\t"]|[{PADDING}]$')
_XML_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)


def _record(graph: Graph, mark: str) -> list[str]:
    """A generated graph's parameters and seed, as comments."""
    generator = graph.info.get("generator") or {}
    return [f"{mark} {key}: {json.dumps(value)}" for key, value in generator.items()]


def _lines(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()


def _ends(graph: Graph, labels: Array, rows: int = _ROWS) -> Iterator[Array]:
    """The edges, some rows at a time, with `labels` in place of indices."""
    same = labels.dtype != object and np.array_equal(labels, np.arange(len(labels)))
    for start in range(0, graph.n_edges, rows):
        edges = graph.edges[start : start + rows]
        yield edges if same else labels.take(edges)


def _spelled(labels: Array, spell: Callable[[str], str], barred: re.Pattern[str]) -> Array:
    """The labels as a format needs them, if none holds a `barred` character."""
    if labels.dtype != object:
        return labels
    for label in labels:
        if barred.search(label) or len(label) > _LONGEST_LABEL:
            raise CaronFoxError(f"this format cannot hold the label {shown(label)}; use Parquet")
    return np.array([spell(label) for label in labels], dtype=object)


def _write_rows(graph: Graph, labels: Array, file: IO[bytes], delimiter: str) -> None:
    for ends in _ends(graph, labels):
        if labels.dtype == object:
            file.write(_lines(list(map(delimiter.join, ends.tolist()))))
        else:
            file.write(edge_bytes(ends, delimiter))


def _quoted(label: str) -> str:
    return '"' + label.replace('"', '""') + '"'


def _column_names(graph: Graph) -> tuple[str, str]:
    return headings.NAMES if graph.sides is None else headings.SIDE_NAMES


def _sides_overlap(graph: Graph) -> bool:
    return graph.sides is not None and len(set(graph.labels.tolist())) < graph.n_nodes


def _apart(graph: Graph) -> tuple[Array, str]:
    """The labels, with a prefix that sets the second side's apart. Integers stay integers."""
    names = list(map(str, graph.labels.tolist()))
    prefix = "side_1:" if graph.labels.dtype == object else "1" + "0" * max(map(len, names))
    while any(name.startswith(prefix) for name in names):
        prefix += ":"
    sides = np.asarray(graph.sides).tolist()
    return np.array(
        [prefix * side + n for n, side in zip(names, sides, strict=True)], object
    ), prefix


def text(graph: Graph, file: IO[bytes]) -> None:
    """An edge list after `#` lines. A space separates integers, and a tab separates text."""
    labels, prefix = _apart(graph) if _sides_overlap(graph) else (graph.labels, "")
    labels = _spelled(
        labels, lambda s: _quoted(s) if _NEEDS_QUOTES.search(s) else s, _NOT_IN_A_LINE
    )
    lines = [OUR_TEXT, *_record(graph, "#"), f"# Nodes: {graph.n_nodes} Edges: {graph.n_edges}"]
    lines += ["# bipartite"] * (graph.sides is not None) + ["# directed"] * graph.directed
    lines += [PREFIX + prefix] * bool(prefix)
    file.write(_lines(lines))
    _write_rows(graph, labels, file, "\t" if graph.labels.dtype == object else " ")


def plain(graph: Graph, file: IO[bytes]) -> None:
    """An edge list and nothing else, for readers that take no comment, such as igraph's."""
    if _sides_overlap(graph):
        raise CaronFoxError("plain text cannot keep apart two sides that share labels; use CSV")
    _write_rows(graph, _spelled(graph.labels, str, _NOT_PLAIN), file, " ")


def table(graph: Graph, file: IO[bytes], delimiter: str) -> None:
    """CSV or TSV. The bare header over quoted text tells our reader to undo `formulas.guard`."""
    labels = _spelled(graph.labels, lambda label: _quoted(formulas.guard(label)), _NOT_IN_A_LINE)
    file.write(_lines([delimiter.join(_column_names(graph))]))
    _write_rows(graph, labels, file, delimiter)


def mtx(graph: Graph, file: IO[bytes]) -> None:
    """A pattern matrix whose indices are the labels, or the labels plus one if they start at 0."""
    labels = graph.labels
    if labels.dtype == object or labels.min(initial=0) < 0 or labels.max(initial=0) >= 10**17:
        raise CaronFoxError(
            "Matrix Market can hold only labels that are integers from 0 to 10^17; use another "
            "format, or drop the labels with scipy.io.mmwrite(path, graph.to_scipy())"
        )
    shift = int(labels.min(initial=1) == 0)
    labels = labels + shift
    sides = [labels] * 2 if graph.sides is None else [labels[graph.sides == s] for s in (0, 1)]
    symmetric = graph.sides is None and not graph.directed
    lines = [
        f"%%MatrixMarket matrix coordinate pattern {'symmetric' if symmetric else 'general'}",
        *_record(graph, "%"),
        *([ZERO_BASED] if shift else []),
        *([] if graph.sides is None else ["% bipartite"]),
        *(["% directed"] if graph.directed else []),
        f"{sides[0].max(initial=0)} {sides[1].max(initial=0)} {graph.n_edges}",
    ]
    file.write(_lines(lines))
    for ends in _ends(graph, labels):
        if symmetric:  # Only the lower triangle is stored.
            ends = np.where(ends[:, :1] >= ends[:, 1:], ends, ends[:, ::-1])
        file.write(edge_bytes(ends))


def graphml(graph: Graph, file: IO[bytes]) -> None:
    """GraphML with the labels as ids. Two sides may share labels, so theirs go in `name`."""
    labels = _spelled(graph.labels, lambda label: label.translate(_XML_ESCAPES), _NOT_IN_XML)
    keys = [("graph", "generator", "string")] if "generator" in graph.info else []
    if graph.sides is not None:
        keys += [("node", "name", "string"), ("node", "bipartite", "int")]
        keys.append(("node", "type", "boolean"))  # NetworkX looks for the one, igraph for this.
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *(f'<key id="{k}" for="{of}" attr.name="{k}" attr.type="{kind}"/>' for of, k, kind in keys),
        f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">',
    ]
    if "generator" in graph.info:
        record = json.dumps(graph.info["generator"]).translate(_XML_ESCAPES)
        lines.append(f'<data key="generator">{record}</data>')
    file.write(_lines(lines))
    for start in range(0, graph.n_nodes, _ROWS):
        part = labels[start : start + _ROWS].tolist()
        if graph.sides is None:
            lines = [f'<node id="{label}"/>' for label in part]
        else:
            lines = [
                f'<node id="n{i}"><data key="name">{label}</data>'
                f'<data key="bipartite">{graph.sides[i]}</data>'
                f'<data key="type">{"true" if graph.sides[i] else "false"}</data></node>'
                for i, label in enumerate(part, start)
            ]
        file.write(_lines(lines))
    ids, n = (labels, "") if graph.sides is None else (np.arange(graph.n_nodes), "n")
    for ends in _ends(graph, ids):
        file.write(_lines([f'<edge source="{n}{a}" target="{n}{b}"/>' for a, b in ends.tolist()]))
    file.write(b"</graph>\n</graphml>\n")


def parquet(graph: Graph, file: IO[bytes]) -> None:
    """Two columns of int64 or of strings, with the generator's record in the metadata."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from caronfox.io.formats.parquet import LABELS_KEY, metadata_of

    labels = graph.labels
    is_text = labels.dtype == object
    metadata = metadata_of(graph) | ({LABELS_KEY: "as typed"} if is_text else {})
    schema = pa.schema(
        [(name, pa.string() if is_text else pa.int64()) for name in _column_names(graph)],
        metadata=metadata or None,
    )
    with pq.ParquetWriter(file, schema, use_dictionary=is_text, write_page_checksum=True) as out:
        for ends in _ends(graph, labels, _PARQUET_GROUP_ROWS):
            out.write_table(pa.table([ends[:, 0], ends[:, 1]], schema=schema))
