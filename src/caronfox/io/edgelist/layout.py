"""How an edge list is laid out, worked out from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from caronfox._core.words import plural
from caronfox.errors import ReadError
from caronfox.io.edgelist import delimiters, header
from caronfox.io.source.directions import declares_directed
from caronfox.io.source.options import Options
from caronfox.io.table import columns
from caronfox.io.table.rows import PADDING, Row, Splitter, is_number, refusal, shown

SAMPLE_ROWS = 1000
OUR_TEXT = "# caronfox edge list"
"""The first line of the text files that we write, which leave nothing to guess."""

CHOOSE = "choose the two columns of ids with --columns"
_BIPARTITE = re.compile(
    r"(?i)[#%]+\s*(kind: )?(bip(\s+\w+)?|bipartite( graph| network)?(\s*[:=]\s*(true|yes))?)[\s,;]*"
)
_FILLED_LINE = re.compile(f"[^\n{PADDING}][^\n]*")


@dataclass
class Layout:
    """What the parsers need to know.

    Attributes:
        start: The first line that may hold an edge.
        width: The number of fields in a row, or 0 for any.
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
    pair: columns.Pair = (0, 1)
    width: int = 2
    header: bool = False
    sure: bool = True
    ids: Counter[str] = field(default_factory=Counter)
    ours: bool = False
    escaped: bool = False
    bipartite: bool = False
    directed: bool | None = None
    declared: int | None = None
    notes: list[str] = field(default_factory=list)


def _first_lines(
    text: str, line: int, comments: bool
) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
    """The first lines that are not blank: those that may be comments, and the others."""
    marked: list[tuple[int, str]] = []
    plain: list[tuple[int, str]] = []
    at = 0
    for match in _FILLED_LINE.finditer(text):
        line += text.count("\n", at, match.start())
        at = match.start()
        if comments and match[0][0] in "#%":
            marked.append((line, match[0]))
        else:
            plain.append((line, text[text.rfind("\n", 0, at) + 1 : match.end()]))
            if len(plain) == SAMPLE_ROWS:
                break
    return marked, plain


def _names_in_comment(comment: str, delimiter: str, width: int) -> list[str] | None:
    """The names in a comment such as SNAP's "# FromNodeId  ToNodeId"."""
    for mark in delimiter, " ", ",":
        names = Splitter(mark).fields(comment.lstrip("#%").removeprefix(" "))
        if len(names) == width and (
            columns.names_ends(names)
            or any(columns.sound_like_names(names[i : i + 2]) for i in (0, 1) if width > 2)
        ):
            return names if not any(" " in name or ":" in name for name in names) else None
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
    if len(names) == width - 1 and first.text[0] == '"' and columns.counts_rows(index):
        return ["", *names]
    if len(names) == 2 < width and all(is_number(f) for row in body for f in row.fields[2:]):
        numbers = all(is_number(f) for row in body for f in row.fields[:2])
        if numbers and not (len(body) > 4 and columns.counts_rows(index)):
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
    named = False
    row_names = [cell for row in body[:3] for cell in row.fields[:1]]
    if names and len(names) > 3 and names[1:4] == row_names:
        cure = f"save it as an edge list, or {CHOOSE}"
        raise refusal(layout.first, "looks like the top of an adjacency matrix", cure)
    if names:
        layout.pair, named = columns.by_name(names, CHOOSE)
    table = [row.fields[: layout.width] for row in body if len(row.fields) >= layout.width]
    if not table or (options.ids and layout.width == 2):
        return
    if cause := columns.doubt(table, layout.pair, named=named):
        raise refusal(body[0], f"may not be an edge: {cause}", CHOOSE)
    if layout.delimiter == " " and not names and layout.width > 2:
        wordy = [not any(re.match(r"[-+.]?[0-9{]", row[i]) for row in table) for i in (0, 1, 2)]
        if wordy[2] and (wordy[0] or wordy[1]):
            cause = f"has {layout.width} words, which may be two names with spaces"
            raise refusal(body[0], cause, f"put the names in quotes, or {CHOOSE}")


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
    _choose_columns(layout, names, body, options)
    layout.ids.update(row.fields[i] for row in body for i in layout.pair if i < len(row.fields))
    called = [shown(names[i]) if names and i < len(names) else str(i + 1) for i in layout.pair]
    layout.bipartite |= called == list(map(shown, columns.SIDE_NAMES))
    layout.notes += [
        *([f"{plural(top.titles, 'title line')} skipped"] if top.titles else []),
        f"header on line {layout.first.line}" if top.header else "no header",
        f"columns {' and '.join(called)}" + (f" of {width}" if width > 2 else ""),
    ]


def _is_our_table(rows: Sequence[Row], delimiter: str) -> bool:
    """Whether the header is ours, and bare above fields that are all quoted, as we write them."""
    headers = [delimiter.join(names) for names in (columns.NAMES, columns.SIDE_NAMES)]

    def quoted(row: Row) -> str:
        return delimiter.join('"' + cell.replace('"', '""') + '"' for cell in row.fields)

    return (
        len(rows) > 1
        and rows[0].text in headers
        and all(len(row.fields) == 2 and row.text == quoted(row) for row in rows[1:])
    )


def sniff(text: str, line: int, options: Options) -> Layout:
    """The layout of a file whose first lines are `text`, which starts at line `line`."""
    delimiter = options.delimiter
    if hint := re.match(r'"?sep=([,;|\t])"?\n', text):  # Excel's way to name the delimiter.
        delimiter, text, line = delimiter or hint[1], text[hint.end() :], line + 1
    marked, plain = _first_lines(text, line, options.comments is not False)
    ours = bool(marked) and marked[0] == (1, OUR_TEXT) and bool(plain)
    if ours and not delimiter and "\t" in plain[0][1]:
        delimiter = "\t"
    for mark in ",\t":
        if not delimiter and _is_our_table(delimiters.split(plain[:20], mark), mark):
            delimiter = mark
    delimiter = delimiter or delimiters.choose(plain)
    rows = delimiters.split(plain, delimiter)
    if not rows:
        hint_text = "; if its ids start with # or %, pass --no-comments" if marked else ""
        where = " in its first megabyte" if len(text) >= 2**20 else ""
        raise ReadError(f"there is no edge{where}{hint_text}")

    layout = Layout(delimiter, rows[0], line)
    kind = delimiters.NAMES.get(delimiter, repr(delimiter))
    layout.notes.append(f"{kind}-separated edge list")
    comments = [comment for number, comment in marked if number < rows[0].line]
    _declarations(comments, layout)
    untouched = options.columns is None and options.header is None
    if untouched and ours and delimiter in " \t" and all(len(row.fields) == 2 for row in rows):
        layout.ours = True
        layout.ids.update(cell for row in rows for cell in row.fields)
        layout.notes += ["no header", "columns 1 and 2"]
    elif untouched and not marked and _is_our_table(rows, delimiter):
        layout.ours = layout.escaped = layout.header = True
        layout.start = rows[0].line + 1
        layout.bipartite = tuple(rows[0].fields) == columns.SIDE_NAMES
        layout.notes += ["header on line 1", "columns {!r} and {!r}".format(*rows[0].fields)]
    else:
        _guess(layout, rows, comments, options)
    return layout
