"""Matrix Market coordinate files. They are parsed here because `scipy.io.mmread` cannot stream."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from caronfox.errors import ReadError
from caronfox.io.cells import is_zero
from caronfox.io.content.stream import Content
from caronfox.io.content.text import Blocks, from_line, text_blocks
from caronfox.io.edgelist.comments import declarations
from caronfox.io.edgelist.integers import parse_integers
from caronfox.io.edgelist.splitter import Row, refusal
from caronfox.io.source.build import Batch, Source, zeros_note
from caronfox.io.source.options import Options

ZERO_BASED = "% caronfox: the label of a node is its index less one"
_BANNER = re.compile(r"(?i)\s*%+\s*MatrixMarket\s+matrix\s+(\w+)")
# Network Repository has files whose size line is itself a comment.
_SIZES = re.compile(r"\s*(%*)\s*([0-9]{1,18})\s+([0-9]{1,18})\s+([0-9]{1,18})\s*")
_ANY_EDGE_LIST = "to read it as a plain edge list, pass --format edgelist"


def _rows(line: int, block: bytes) -> Iterator[Row]:
    for number, text in enumerate(block.decode().split("\n"), line):
        if (fields := text.split()) and fields[0][0] not in "%#":
            yield Row(number, text, fields)


def _parse(line: int, block: bytes, shape: tuple[int, int], width: int) -> tuple[Batch, int]:
    """The entries that are not zero, and the number that are. Refuses a bad line."""
    pairs, zeros = [], 0
    for row in _rows(line, block):
        if len(row.fields) != width or not all(
            re.fullmatch("[0-9]{1,18}", field) for field in row.fields[:2]
        ):
            raise refusal(row, f"is not an entry of {width} numbers", "mend or remove it")
        i, j = map(int, row.fields[:2])
        if not (1 <= i <= shape[0] and 1 <= j <= shape[1]):
            cause = f"lies outside a matrix of {shape[0]:,} by {shape[1]:,}, counted from 1"
            raise refusal(row, cause, f"{_ANY_EDGE_LIST} and --skip")
        values = row.fields[2:]
        if values and all(map(is_zero, values)):
            zeros += 1
        else:
            pairs.append((i, j))
    array = np.array(pairs, np.int64).reshape(-1, 2)
    return (array[:, 0], array[:, 1]), zeros


def _entries(
    blocks: Blocks, shape: tuple[int, int], declared: int, notes: list[str]
) -> Iterator[Batch]:
    found = zeros = width = 0
    for line, block in blocks:
        if not width and (row := next(_rows(line, block), None)):
            width = min(max(len(row.fields), 2), 4)
        batch: Batch | None = parse_integers(block, " ", (0, 1), width, weight=2)
        if batch is None or not all(
            np.min(ends, initial=1) >= 1 and np.max(ends, initial=0) <= size
            for ends, size in zip(batch, shape, strict=True)
        ):
            batch, more = _parse(line, block, shape, width)
            zeros += more
        found += len(batch[0])
        yield batch
    if found + zeros != declared:
        raise ReadError(
            f"the size line declares {declared:,} entries and the file has {found + zeros:,}, so "
            f"it is cut off or was edited; fetch it again, or mend the size line"
        )
    notes += zeros_note(zeros)


def source(content: Content, options: Options) -> Source:
    """The entries that are not zero. A matrix that is not square is a bipartite graph."""
    options.allow_only("Matrix Market", "encoding", "two_mode")
    blocks = text_blocks(content, options.encoding)
    line, block = next(blocks, (1, b""))
    banner = _BANNER.match(block[:1000].decode(errors="replace"))
    if banner and banner[1].lower() != "coordinate":
        raise ReadError("it is a dense Matrix Market array, and the coordinate form is needed")
    first = next(_rows(line, block), None)
    if first is None:
        raise ReadError("there is no size line and no edge in its first megabyte")
    comments = [text.strip() for text in block.decode().split("\n", first.line - 1)[:-1]]
    sizes, start = _SIZES.fullmatch(first.text), first.line + 1
    if not sizes and comments:
        sizes, start = _SIZES.fullmatch(comments[-1]), first.line
    if not sizes:
        raise refusal(first, "should give the rows, the columns and the entries", _ANY_EDGE_LIST)
    rows, columns, declared = map(int, sizes.groups()[1:])

    bipartite = options.two_mode
    if bipartite is None:
        if rows != columns and comments and "symmetric" in comments[0].lower():
            cure = "pass --two-mode if its rows and columns are different nodes, or --no-two-mode"
            raise refusal(first, "is not square, though the banner says symmetric", cure)
        bipartite = rows != columns or declarations(comments).bipartite
    notes = ["Matrix Market"]
    body = from_line(chain([(line, block)], blocks), start)
    batches = _entries(body, (rows, columns), declared, notes)
    if ZERO_BASED in comments:
        batches = ((np.subtract(left, 1), np.subtract(right, 1)) for left, right in batches)
    # "general" declares nothing: it is what most programs write, for undirected graphs too.
    one_triangle = comments and re.search("(?i)symmetric|hermitian", comments[0])
    directed = False if one_triangle else declarations(comments).directed
    nodes = rows + columns if bipartite else max(rows, columns)
    return Source(batches, notes, bipartite, nodes, directed=directed)
