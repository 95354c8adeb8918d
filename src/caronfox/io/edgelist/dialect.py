"""How a table of text is laid out, worked out from its first lines."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from caronfox._core.words import plural
from caronfox.errors import CaronFoxWarning
from caronfox.io.cells import counts_rows, is_missing, is_number
from caronfox.io.edgelist import delimiters, header
from caronfox.io.edgelist.sample import Sample
from caronfox.io.edgelist.splitter import Row, Splitter, refusal
from caronfox.io.source.options import Options
from caronfox.io.table import headings
from caronfox.io.table.schema import Dialect

_UNIT = re.compile(r"[$€£¥₹%]|[(\[]\D{1,9}[)\]]")


@dataclass
class Layout:
    """Where a table stands in its file.

    Attributes:
        first: The first row after any titles, which may be the header.
        start: The first line after the header.
        body: The first rows from there on.
        width: The number of columns.
        ragged: Whether rows may have any number of fields.
        ours: Whether we wrote the file, so that its ids need no checks.
    """

    dialect: Dialect
    first: Row
    start: int
    body: list[Row]
    width: int = 2
    names: list[str] | None = None
    titles: int = 0
    ragged: bool = False
    ours: bool = False


def _names_in_comment(comment: str, delimiter: str, width: int) -> list[str] | None:
    """The names in a comment such as SNAP's "# FromNodeId  ToNodeId"."""
    for mark in delimiter, " ", ",":
        names = Splitter(mark).fields(comment.lstrip("#%").removeprefix(" "))
        if len(names) == width and (
            headings.name_ends(names)
            or any(headings.sound_like_ids(names[i : i + 2]) for i in (0, 1) if width > 2)
        ):
            prose = any(":" in name or (" " in name and mark != "\t") for name in names)
            return None if prose else names
    return None


def _header_names(first: Row, body: Sequence[Row], width: int, options: Options) -> list[str]:
    """A name for each column. Where the header is shorter than the rows, some are empty."""
    names = first.fields
    while len(names) > width and not names[-1]:
        names = names[:-1]
    rows = [row.fields for row in body if row.fields]
    if len(names) == width or not rows:
        return names
    numbered = len(names) == width - 1 and counts_rows([row[0] for row in rows])
    if numbered and first.text[0] == '"':
        return ["", *names]  # R gives no name to its row names.
    # Unquoted names with blanks, and decimal commas, make extra fields too.
    spare = [cell for row in rows for cell in row[len(names) :]]
    commas = len(names) > 2 and "," in first.text and not any("." in row.text for row in body)
    numbers = spare and all(is_number(cell) or is_missing(cell) for cell in spare)
    if not options.columns and (not numbers or commas or (numbered and len(rows) > 4)):
        cause = f"names {plural(len(names), 'column')}, but the rows below have {width}"
        raise refusal(first, cause, "check --delimiter, or choose the ids with --columns")
    return [*names, *[""] * width][:width]


def _check_for_lists(body: Sequence[Row], width: int, options: Options) -> None:
    """Refuse rows that may each list many neighbours, of which two columns would keep one."""
    rows = [row for row in body if row.fields]
    lengths = [sum(bool(field) and field[0] not in "#{" for field in row.fields) for row in rows]
    odd = [row for row, n in zip(rows, lengths, strict=True) if not n <= width <= len(row.fields)]
    own_rows = len({row.fields[0] for row in rows}) == len(rows)
    if rows and all(row.fields[0].endswith(":") for row in rows) and not options.columns:
        cure = "if so, pass --format adjlist; if not, choose the two columns of ids with --columns"
        raise refusal(rows[0], "may be the first of some adjacency lists", cure)
    if not odd or max(lengths) <= 2 or not (own_rows or len(set(lengths) - {1}) > 2):
        return
    if options.columns:
        message = "the rows differ in length, as in an adjacency list, which needs --format adjlist"
        warnings.warn(message, CaronFoxWarning, stacklevel=2)
        return
    cause = f"has {plural(len(odd[0].fields), 'field')}, where {width} are expected"
    cure = (
        "if each row is a node and only its neighbours, with one kind of separator, pass --format "
        "adjlist; SIF, lists with degrees and a triangular matrix must be saved as edge lists; "
        "or else fill in short rows, and put quotes around an id that holds the delimiter"
    )
    raise refusal(odd[0], cause, cure)


def _refuse_split_names(body: Sequence[Row], width: int) -> None:
    table = [row.fields for row in body if len(row.fields) >= width]
    wordy = [not any(re.match(r"[-+.]?[0-9{]", row[i]) for row in table) for i in (0, 1, 2)]
    if table and wordy[2] and (wordy[0] or wordy[1]):
        cause = f"has {width} words, which may be two names with spaces"
        raise refusal(body[0], cause, "put the names in quotes, or choose the ids with --columns")


def _is_under_header(body: Sequence[Row]) -> bool:
    """Whether the first row only underlines the header, or gives the units of its numbers."""
    return bool(body[0].fields) and all(
        re.fullmatch(":?[-=]*:?", cell) or (_UNIT.fullmatch(cell) and re.match(r"\W?\d", below))
        for cell, below in zip_longest(body[0].fields, body[-1].fields, fillvalue="")
    )


def _ours(sample: Sample) -> Layout | None:
    delimiter, rows = sample.delimiter, sample.rows
    if sample.is_our_text and delimiter in " \t" and all(len(row.fields) == 2 for row in rows):
        return Layout(Dialect(delimiter, False), rows[0], sample.start, rows, ours=True)
    if not sample.marked and sample.is_our_table(delimiter):
        first, *body = rows
        dialect = Dialect(delimiter, True)
        return Layout(dialect, first, first.line + 1, body, names=first.fields, ours=True)
    return None


def sniff(sample: Sample, text: str, options: Options) -> Layout:
    """The layout of the table that starts with `sample`, and more fully with `text`."""
    if options.columns is None and options.header is None and (ours := _ours(sample)):
        return ours
    rows, delimiter, start = sample.rows, sample.delimiter, sample.start
    titles = 0
    if options.skip is None:
        titles = header.count_titles(rows, delimiters.usual_width(rows), options)
    first, named = rows[titles], header.is_header(rows[titles:], text, options)
    body = rows[titles + named :]
    if named:
        start = first.line + first.text.count("\n") + 1
        if body and _is_under_header(body):
            start = body.pop(0).line + 1
        body = [row for row in body if row.fields != first.fields]
    elif titles:
        start = rows[titles - 1].line + 1
    width = delimiters.usual_width(body or [first])
    # Spreadsheets add columns that are empty throughout.
    while width > 2 and not any(any(row.fields[width - 1 :]) for row in (first, *body)):
        width -= 1
    names = None
    if named:
        names = _header_names(first, body, width, options)
    elif sample.comments and options.header is None:
        names = _names_in_comment(sample.comments[-1], delimiter, width)
    if not named and not options.format:
        _check_for_lists(body, width, options)
    ragged = bool(options.columns) and not named
    if ragged and not names:
        width = max(width, *(len(row.fields) for row in body))
    elif delimiter == " " and width > 2 and not names:
        _refuse_split_names(body, width)
    return Layout(Dialect(delimiter, named), first, start, body, width, names, titles, ragged)
