"""`read_graph`: tells a file's format from its content, and hands it to that format's source."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import fields
from importlib import import_module
from pathlib import Path

from caronfox._core import seeds
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError, ReadError
from caronfox.graph import Graph
from caronfox.io.content.stream import open_content
from caronfox.io.parts import is_shards, part_files, parts_source
from caronfox.io.recognise import format_of
from caronfox.io.source.build import Batch, Directions, Source, build
from caronfox.io.source.options import Options

_PLAIN_TEXT = ("edgelist", "adjlist", "metis", "matrix")


@contextmanager
def open_source(path: StrPath, options: Options) -> Iterator[Source]:
    """One file as a source of label pairs, which can be read until the block ends."""
    with open_content(path) as content:
        name = options.format or format_of(content.head, options.encoding)
        module = "edgelist.reader" if name in _PLAIN_TEXT else f"formats.{name}"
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
) -> Graph:
    """Read a graph, as simple, with the file's own labels.

    The format is told from the content, and `graph.info["summary"]` says what was understood.
    The options from `format` on are needed only where an error asks for one. They are the flags
    that `caronfox describe --help` and docs/formats.md explain, such as `columns=("from", "to")`.

    Args:
        path: An edge list, or a file in another format of docs/formats.md, which may be packed
            with gzip, bzip2, xz or zip. "-" is standard input. Or a folder of shards or parts.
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
    if is_shards(path):
        from caronfox.io.shards.read import read_folder

        return read_folder(path, options, loops=loops, directed=directed, sample=sample, seed=seed)
    shown = "standard input" if str(path) == "-" else os.fspath(path)
    try:
        parts = part_files(path)
        joined = parts and nullcontext(parts_source(parts, options, open_source))
        with joined or open_source(path, options) as source:
            return build(
                source, Path(shown).name, loops=loops, directed=directed, sample=sample, seed=seed
            )
    except ReadError as error:
        raise ReadError(f"cannot read {shown}: {error}") from error.__cause__
