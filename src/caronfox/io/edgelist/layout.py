"""How an edge list is laid out, worked out from its first lines."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from caronfox._core.words import plural
from caronfox.errors import CaronFoxWarning, ReadError
from caronfox.io.edgelist import delimiters, header
from caronfox.io.edgelist.sample import Sample
from caronfox.io.source.directions import declares_directed
from caronfox.io.source.options import Options
from caronfox.io.table import columns, headings
from caronfox.io.table.rows import Row, Splitter, counts_rows, is_number, refusal, shown

CHOOSE = "choose the two columns of ids with --columns"
_BIPARTITE = re.compile(
    r"(?i)[#%]+\s*(kind: )?(bip(\s+\w+)?|bipartite( graph| network)?(\s*[:=]\s*(true|yes))?)[\s,;]*"
)


@dataclass
class Layout:
    """What the parsers need to know.

    Attributes:
        start: The first line that may hold an edge.
        width: The number of fields in a row, or 0 for any.
        names: Those of the two columns of ids, if they have any.
        first: The first row after any titles, which is the header if `header`.
        sure: Whether `header` is certain; see `header.Top`.
        ids: The ids in the first rows.
        ours: Whether we wrote the file, so that its ids need no checks.
        escaped: Whether its ids are guarded against spreadsheets.
        declared: The number of edges that a comment promises.
    """

    delimiter: str
    first: Row
    start: int
    pair: headings.Pair = (0, 1)
    width: int = 2
    names: tuple[str, ...] | None = None
    header: bool = False
    sure: bool = True
    ids: Counter[str] = field(default_factory=Counter)
    ours: bool = False
    escaped: bool = False
    bipartite: bool = False
    directed: bool | None = None
    declared: int | None = None
    notes: list[str] = field(default_factory=list)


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


def declares_bipartite(comments: Sequence[str]) -> bool:
    """Whether an opening comment says that the graph is bipartite, and does not just mention it."""
    return any(_BIPARTITE.fullmatch(comment.strip()) for comment in comments[:100])


def _declarations(comments: Sequence[str], layout: Layout) -> None:
    """Take from the opening comments what SNAP and KONECT put there."""
    text = "\n".join(comments[:100])
    layout.bipartite = declares_bipartite(comments)
    layout.directed = declares_directed(comments)
    if konect := re.search(r"(?m)^% *(?:bip|sym|asym)\b.*\n% *(\d{1,18}) \d+ \d+", text):
        layout.declared = int(konect[1])
    if snap := re.search(r"(?m)^# Nodes: \d+ Edges: (\d{1,18})\b", text):
        layout.declared = int(snap[1])


def _header_names(first: Row, body: Sequence[Row], width: int, options: Options) -> list[str]:
    names = first.fields
    while len(names) > width and not names[-1]:
        names = names[:-1]
    index = [row.fields[0] for row in body if row.fields]
    if len(names) == width - 1 and first.text[0] == '"' and counts_rows(index):
        return ["", *names]
    if len(names) == 2 < width and all(is_number(f) for row in body for f in row.fields[2:]):
        numbers = all(is_number(f) for row in body for f in row.fields[:2])
        if numbers and not (len(body) > 4 and counts_rows(index)):
            return names + ["weight"] * (width - 2)
    if body and len(names) != width and not options.columns:
        cause = f"names {plural(len(names), 'column')}, but the rows below have {width}"
        raise refusal(first, cause, f"check --delimiter, or {CHOOSE}")
    return names


def _choose_columns(
    layout: Layout, names: list[str] | None, body: Sequence[Row], options: Options
) -> None:
    if options.columns:
        widest = max(len(row.fields) for row in (layout.first, *body))
        layout.pair = columns.chosen(options.columns, names, widest)
        layout.width = layout.width if layout.header and layout.width == len(names or ()) else 0
        return
    if layout.bipartite and not names:
        return
    table = [row.fields[: layout.width] for row in body if len(row.fields) >= layout.width]
    if not names and (not table or (options.ids and layout.width == 2)):
        return
    if layout.delimiter == " " and not names and layout.width > 2:
        wordy = [not any(re.match(r"[-+.]?[0-9{]", row[i]) for row in table) for i in (0, 1, 2)]
        if wordy[2] and (wordy[0] or wordy[1]):
            cause = f"has {layout.width} words, which may be two names with spaces"
            raise refusal(body[0], cause, f"put the names in quotes, or {CHOOSE}")
    table = [] if options.ids and layout.width == 2 else table
    try:
        layout.pair = columns.ends(names or [], table, of_edges=options.format == "edgelist")
    except columns.ShapeError as error:
        raise ReadError(f"{error}; or, if each row is one edge, pass --format edgelist") from None
    except columns.UnclearError as error:
        if isinstance(error, columns.MatrixError):
            cure = "if it is one, pass --format matrix"
        elif names or layout.width > 2:
            cure = CHOOSE
        else:
            cure = "mend it, or pass --ids text if they are ids"
        raise refusal((body or [layout.first])[0], f"may not be an edge: {error}", cure) from None


def _check_for_lists(body: Sequence[Row], width: int, options: Options) -> None:
    """Refuse rows that may each list many neighbours, of which two columns would keep one."""
    rows = [row for row in body if row.fields]
    lengths = [sum(bool(field) and field[0] not in "#{" for field in row.fields) for row in rows]
    odd = [row for row, n in zip(rows, lengths, strict=True) if not n <= width <= len(row.fields)]
    own_rows = len({row.fields[0] for row in rows}) == len(rows)
    if rows and all(row.fields[0].endswith(":") for row in rows) and not options.columns:
        cure = f"if so, pass --format adjlist; if not, {CHOOSE}"
        raise refusal(rows[0], "may be the first of some adjacency lists", cure)
    if not odd or max(lengths) <= 2 or not (own_rows or len(set(lengths) - {1}) > 2):
        return
    if options.columns:
        message = "the rows differ in length, as in an adjacency list, which needs --format adjlist"
        warnings.warn(message, CaronFoxWarning, stacklevel=2)
        return
    cause = f"has {plural(len(odd[0].fields), 'field')}, where {width} are expected"
    cure = (
        "if each row is a node and its neighbours, pass --format adjlist; "
        "if not, fill in short rows, and put quotes around an id that holds the delimiter"
    )
    raise refusal(odd[0], cause, cure)


def _guess(layout: Layout, rows: list[Row], comments: list[str], options: Options) -> None:
    width = delimiters.usual_width(rows)
    top = header.find(rows, width, options)
    layout.first, layout.header, layout.sure = rows[top.titles], top.header, top.sure
    body = rows[top.titles + top.header :]
    if top.header:
        layout.start = layout.first.line + layout.first.text.count("\n") + 1
        if body and all(re.fullmatch(r":?[-=]{2,}:?|", cell) for cell in body[0].fields or "x"):
            layout.start = body.pop(0).line + 1  # The header is underlined.
        body = [row for row in body if row.fields != layout.first.fields]
    elif top.titles:
        layout.start = rows[top.titles - 1].line + 1
    width = delimiters.usual_width(body or [layout.first])
    # Spreadsheets add columns that are empty throughout.
    while width > 2 and not any(any(row.fields[width - 1 :]) for row in (layout.first, *body)):
        width -= 1
    layout.width = width

    names = None
    if top.header:
        names = _header_names(layout.first, body, width, options)
    elif comments and options.header is None:
        names = _names_in_comment(comments[-1], layout.delimiter, width)
    if not layout.header and not options.format:
        _check_for_lists(body, width, options)
    _choose_columns(layout, names, body, options)
    layout.ids.update(row.fields[i] for row in body for i in layout.pair if i < len(row.fields))
    called = [shown(names[i]) if names and i < len(names) else str(i + 1) for i in layout.pair]
    if names and max(layout.pair) < len(names):
        layout.names = tuple(names[i] for i in layout.pair)
        layout.bipartite |= columns.declare_sides(*layout.names)
    layout.notes += [
        *([f"{plural(top.titles, 'title line')} skipped"] if top.titles else []),
        f"header on line {layout.first.line}" if top.header else "no header",
        f"columns {' and '.join(called)}" + (f" of {width}" if width > 2 else ""),
    ]


def sniff(sample: Sample, options: Options) -> Layout:
    """The layout of the edge list that starts with `sample`."""
    delimiter, rows, comments = sample.delimiter, sample.rows, sample.comments
    layout = Layout(delimiter, rows[0], sample.start)
    kind = delimiters.NAMES.get(delimiter, repr(delimiter))
    layout.notes.append(f"{kind}-separated edge list")
    _declarations(comments, layout)
    untouched = options.columns is None and options.header is None
    pairs = delimiter in " \t" and all(len(row.fields) == 2 for row in rows)
    if untouched and sample.is_our_text and pairs:
        layout.ours = True
        layout.ids.update(cell for row in rows for cell in row.fields)
        layout.notes += ["no header", "columns 1 and 2"]
    elif untouched and not sample.marked and sample.is_our_table(delimiter):
        layout.ours = layout.escaped = layout.header = True
        layout.start = rows[0].line + 1
        layout.names = tuple(rows[0].fields)
        layout.bipartite = layout.names == columns.SIDE_NAMES
        layout.notes += ["header on line 1", "columns {!r} and {!r}".format(*rows[0].fields)]
    else:
        _guess(layout, rows, comments, options)
    return layout
