"""`write_graph`: chooses a writer by the file's extension."""

from collections.abc import Callable
from functools import partial
from typing import IO, Any

from caronfox._core.atomic import check_output
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph
from caronfox.io.adapters import as_graph
from caronfox.io.writing import writers
from caronfox.io.writing.packing import format_of, packed_output

_WRITERS: dict[str, Callable[[Graph, IO[bytes]], None]] = {
    "text": writers.text,
    "plain": writers.plain,
    "csv": partial(writers.table, delimiter=","),
    "tsv": partial(writers.table, delimiter="\t"),
    "mtx": writers.mtx,
    "graphml": writers.graphml,
    "parquet": writers.parquet,
}
_EXTENSIONS = {
    ".txt": "text",
    **{f".{name}": name for name in _WRITERS if name not in ("text", "plain")},
    ".pq": "parquet",
}


def _format(path: StrPath, format: str | None) -> str:
    if str(path) == "-":
        raise CaronFoxError("a graph is written to a file, not to standard output; give a name")
    if format is None:
        return format_of(path, _EXTENSIONS, "text")
    if (name := "text" if format == "edgelist" else format) not in _WRITERS:
        raise CaronFoxError(f"format must be one of {', '.join(_WRITERS)}, not {format!r}")
    return name


def check_graph_output(path: StrPath, *inputs: object, format: str | None = None) -> None:
    """Refuse, before the work starts, an output that cannot be written or is one of `inputs`."""
    _format(path, format)
    check_output(path, *inputs)


def write_graph(graph: Any, path: StrPath, *, format: str | None = None) -> None:
    """Write a graph with its labels, so that `read_graph` gives it back. The write is atomic.

    Args:
        graph: Anything that `as_graph` takes. A directed `Graph` is written an arc to a row.
        path: Its extension chooses the format: .csv, .tsv, .mtx, .graphml or .parquet, and else
            text. A further .gz, .bz2, .xz or .zip compresses it.
        format: "text", "csv", "tsv", "mtx", "graphml" or "parquet", whatever the extension. Or
            "plain", which is text with no `#` lines.

    Raises:
        CaronFoxError: The path cannot be written, or the format cannot hold the labels.
    """
    write = _WRITERS[_format(path, format)]
    graph = as_graph(graph)
    with packed_output(path) as file:
        try:
            write(graph, file)
        except (CaronFoxError, UnicodeError) as error:
            raise CaronFoxError(f"cannot write {path}: {error}") from error
