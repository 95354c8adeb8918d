"""`read_graph`: tells a file's format from its content, and hands it to that format's reader."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from caronfox._core import seeds
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError, ReadError
from caronfox.graph import Graph
from caronfox.io import parts
from caronfox.io.content.stream import open_content
from caronfox.io.recognise import format_of
from caronfox.io.source.build import Directions, Source, build
from caronfox.io.source.options import Options
from caronfox.io.table.edges import Edges
from caronfox.io.table.rows import Rows

_PLAIN_TEXT = ("edgelist", "adjlist", "metis", "matrix")


@contextmanager
def _open_file(path: StrPath, options: Options, of_edges: bool) -> Iterator[Rows | Source]:
    with open_content(path) as content:
        name = options.format or format_of(content.head, options.encoding)
        if name == "edgelist" and not of_edges:  # Then it can be no adjacency list or matrix.
            options = replace(options, format="edgelist")
        module = "edgelist.reader" if name in _PLAIN_TEXT else f"formats.{name}"
        opened = import_module(f"caronfox.io.{module}").source(content, options)
        # From here on they share one list, as the encoding may show only late in the file.
        opened.notes[1:1] = content.notes
        content.notes = opened.notes
        yield opened


@contextmanager
def open_path(
    path: StrPath, options: Options, *, of_edges: bool = True
) -> Iterator[tuple[Rows | Source, str]]:
    """The table or the edges in a file or a folder of parts, and its name. Errors name it too."""
    shown = "standard input" if str(path) == "-" else os.fspath(path)
    files, open_file = parts.part_files(path), partial(_open_file, of_edges=of_edges)
    try:
        if files:
            yield parts.joined(Path(path), files, options, open_file), Path(shown).name
        else:
            with open_file(path, options) as opened:
                yield opened, Path(shown).name
    except ReadError as error:
        raise ReadError(f"cannot read {shown}: {error}") from error.__cause__


def read_graph(
    path: StrPath,
    *,
    loops: bool = False,
    directed: Directions = None,
    two_mode: bool | None = None,
    sample: float | None = None,
    seed: seeds.Seed = None,
    format: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    columns: Sequence[str | int] | None = None,
    skip: int | None = None,
    comments: bool | None = None,
    ids: str | None = None,
    encoding: str | None = None,
    bipartite: bool | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> Graph:
    """Read a graph, as simple, with the file's own labels.

    The format is told from the content, and `graph.info["summary"]` says what was understood.
    The options from `format` on are needed only where an error asks for one. They are the flags
    that `caronfox describe --help` and docs/formats.md explain, such as `columns=("from", "to")`.

    Args:
        path: An edge list, or a file in another format of docs/formats.md, which may be packed
            with gzip, bzip2, xz or zip. "-" is standard input. Or a folder of shards or parts.
        loops: Keep loops, which are otherwise dropped with the nodes that have nothing else.
        directed: Keep directions, from the first column to the second. By default they are kept
            where the file declares them.
        two_mode: Whether the two columns hold two kinds of node. By default the file says.
            `bipartite` is another name for it.
        sample: Keep each node with this probability, while streaming the file.
        seed: Chooses the sample.

    Raises:
        ReadError: The file is missing, damaged or ambiguous, or has no edge.
        TooLargeError: The graph would not fit in memory.
    """
    given = locals()
    if not isinstance(path, str | os.PathLike):
        raise CaronFoxError(f"read_graph takes a path, not {type(path).__name__}; try as_graph")
    named = {option.name: given[option.name] for option in fields(Options)}
    options = Options.of(bipartite=bipartite, **named)
    opening: AbstractContextManager[tuple[Rows | Source, str]] = open_path(path, options)
    if parts.is_shards(path):
        from caronfox.io.shards.read import open_shards

        opening = open_shards(path, options, sample)
    with opening as (source, name):
        if isinstance(source, Rows):
            source = Edges(source, options, sampled=sample not in (None, 1)).source
        return build(source, name, loops=loops, directed=directed, sample=sample, seed=seed)
