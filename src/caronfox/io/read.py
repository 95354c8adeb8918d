"""`read_graph`: tells a file's format from its content, and hands it to that format's source."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from importlib import import_module
from pathlib import Path

from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError, ReadError
from caronfox.graph import Graph
from caronfox.io.content.stream import open_content
from caronfox.io.content.text import wide_encoding
from caronfox.io.edgelist.layout import OUR_TEXT
from caronfox.io.shards.folder import is_folder
from caronfox.io.source.build import Batch, Directions, Source, build
from caronfox.io.source.options import Options

_NOT_GRAPHS = {
    rb"\x89HDF|CDF[\x01\x02]": "a netCDF or HDF5 file, such as a saved fit, not a graph",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive; unpack it, or pipe it in with `zstd -dc`",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive; unpack it first",
    rb".{257}ustar(\0|  \0)": "a tar archive; unpack it, and name the file that holds the edges",
    rb"\xd0\xcf\x11\xe0": "an Office document; save the edges as CSV",
    rb"\x93NUMPY": "a NumPy array; load it in Python, and pass the array",
    rb"ARROW1\0": "an Arrow file; load it in Python, and pass the table",
    rb"%PDF-\d": "a PDF document, not a graph",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
}
_OTHER_TEXT = {
    r"(?i)<(!doctype\s+html|html|head|body)\b": "a web page; the download may have failed",
    r"(?s)(<\?xml.*?)?<gexf\b": "GEXF; export it as GraphML",
    r"""\{\s*(["'][^\n]*["']\s*:|\})|\[\s*[\[{]""": "JSON; save the edges as CSV",
    r"(strict\s+)?(di)?graph\b[^\n{\[]*+\s*+\{(?![}'])": "Graphviz DOT; convert it with `gv2gml`",
    r"(?i)dl[\s,]+n\s*=": "UCINET DL; export it as Pajek",
    r"(?i)nodedef>": "GDF; export it as GraphML",
}
_TELLING_BYTES = 2**16  # How much of a text is looked at to tell its format.
_COMMENTS = r"(?:\s*+[#%][^\r\n]*+)*+\s*+"
_FORMATS = {
    "mtx": r"(?i)%+\s*MatrixMarket\b",
    "graphml": r"<(\?xml|!--|!DOCTYPE|(\w+:)?graphml\b)",
    "pajek": rf"(?i){_COMMENTS}\*(network\b|vertices\s+\d)",
    "gml": rf'(?:{_COMMENTS}\w++\s++(?:"[^"]*+"|[-+.\d]++))*?{_COMMENTS}graph\s*\[',
}


def _format(head: bytes, encoding: str | None) -> str:
    if head.startswith(OUR_TEXT.encode()):
        return "edgelist"
    if re.match(rb"PAR1(?![\t -\xff])", head):  # An edge list may start with the gene PAR1.
        return "parquet"
    for magic, kind in _NOT_GRAPHS.items():
        if re.match(magic, head, re.DOTALL):
            raise ReadError(f"it is {kind}")
    try:
        text = head[:_TELLING_BYTES].decode(encoding or wide_encoding(head) or "utf-8", "replace")
    except UnicodeError:
        raise ReadError(f"it is not {encoding} text; check --encoding") from None
    text = text.lstrip("\ufeff \t\r\n")
    for pattern, kind in _OTHER_TEXT.items():
        if re.match(pattern, text):
            raise ReadError(f"it looks like {kind} (or, if it is not, pass --format)")
    return next((name for name, start in _FORMATS.items() if re.match(start, text)), "edgelist")


@contextmanager
def open_source(path: StrPath, options: Options) -> Iterator[Source]:
    """One file as a source of label pairs, which can be read until the block ends."""
    with open_content(path) as content:
        name = options.format or _format(content.head, options.encoding)
        module = "edgelist.reader" if name == "edgelist" else f"formats.{name}"
        source: Source = import_module(f"caronfox.io.{module}").source(content, options)
        batches = source.batches

        def then_note() -> Iterator[Batch]:
            yield from batches
            source.notes[1:1] = content.notes  # The encoding is known only at the end.

        source.batches = then_note()
        yield source


def read_graph(
    path: StrPath,
    *,
    loops: bool = False,
    directed: Directions = False,
    sample: float | None = None,
    seed: int | None = None,
    format: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    columns: Sequence[str | int] | None = None,
    skip: int | None = None,
    comments: bool | None = None,
    ids: str | None = None,
    encoding: str | None = None,
    bipartite: bool | None = None,
) -> Graph:
    """Read a graph, as simple, with the file's own labels.

    The format is told from the content, and `graph.info["summary"]` says what was understood.
    The options from `format` on are needed only where an error asks for one. They are the flags
    that `caronfox describe --help` and docs/formats.md explain, such as `columns=("from", "to")`.

    Args:
        path: An edge list, or a Matrix Market, Parquet, GML, GraphML or Pajek file, which may be
            packed with gzip, bzip2, xz or zip. "-" is standard input. Or a folder of shards.
        loops: Keep loops, which are otherwise dropped with the nodes that have nothing else.
        directed: Keep directions, from the first column to the second.
        sample: Keep each node with this probability, while streaming the file.
        seed: Chooses the sample.

    Raises:
        ReadError: The file is missing, damaged or ambiguous, or has no edge.
        TooLargeError: The graph would not fit in memory.
    """
    given = locals()
    if not isinstance(path, str | os.PathLike):
        raise CaronFoxError(f"read_graph takes a path, not {type(path).__name__}; try as_graph")
    options = Options(**{option.name: given[option.name] for option in fields(Options)})
    if is_folder(path):
        from caronfox.io.shards.read import read_folder

        return read_folder(path, options, loops=loops, directed=directed, sample=sample, seed=seed)
    shown = "standard input" if str(path) == "-" else os.fspath(path)
    try:
        with open_source(path, options) as source:
            return build(
                source, Path(shown).name, loops=loops, directed=directed, sample=sample, seed=seed
            )
    except ReadError as error:
        raise ReadError(f"cannot read {shown}: {error}") from error.__cause__
