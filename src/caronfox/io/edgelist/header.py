"""Where a table's edges start: after its titles, and after its header if it has one."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from caronfox.io.cells import DATE, counts_rows, is_key, is_missing, is_number, mostly
from caronfox.io.edgelist.splitter import Row, refusal
from caronfox.io.source.options import Options
from caronfox.io.table import headings

MAX_TITLES = 30
_CURE = "pass --header if it names the columns, or --no-header if it is an edge"
_SCATTERED = 1.8  # With this many distinct ids to a row, most edges stand alone.
_MARKED = re.compile(r"[0-9@/:#]|\w\.\w")  # Ids often hold these, and names of columns seldom.
_PROSE = {"of", "the", "for"}  # A title may have as many words as the table has columns.
_BARE_NAMES = re.compile(r"[A-Za-z_]\w*([,;|\t][A-Za-z_]\w*)+")


def _stem(label: str) -> str:
    """What the ids of a series share: "user" of user7, "node_" of node_a, "" of a."""
    if is_number(label):
        return "0"
    return re.sub(r"[0-9]+|(?<![^\W_])[^\W_]$", "9", label[:80])


def _cells(rows: Sequence[Row]) -> set[str]:
    return {field for row in rows for field in row.fields}


def _starts_with_numbers(row: Row) -> bool:
    return len(row.fields) > 1 and all(map(is_number, row.fields[:2]))


def _asked_for(row: Row, options: Options) -> bool:
    names = [name for name in options.columns or () if not str(name).isdigit()]
    fields = {field.casefold() for field in row.fields}
    return bool(names) and all(str(name).casefold() in fields for name in names)


def _could_be_title(row: Row, below: set[str]) -> bool:
    """Whether a row is made of words that are not ids."""
    words = [field for field in row.fields if field]
    if _starts_with_numbers(row) or re.fullmatch(r"[\d\W]*\d[\d\W]*", row.text[:200]):
        return False
    return not any(word in below and not is_number(word) for word in words[:2])


def _is_heading(row: Row, below: Sequence[Row]) -> bool:
    """Whether two fields sound like names of columns, and unlike the ids below them."""
    stems = {_stem(field) for other in below[:50] for field in other.fields[:20]}
    names = [name for name in row.fields[:20] if _stem(name) not in stems]
    return bool(below) and sum(headings.sound_like_ids([name]) for name in names) >= 2


def count_titles(rows: Sequence[Row], width: int, options: Options) -> int:
    """How many rows stand above a table that is `width` fields wide."""
    for place, row in enumerate(rows[:MAX_TITLES]):
        if headings.name_ends(row.fields) or _asked_for(row, options):
            below = _cells(rows[place + 1 :])
            prose = len(row.fields) > width and all(row.fields)
            if not prose and all(_could_be_title(title, below) for title in rows[:place]):
                return place
    numeric = all(map(_starts_with_numbers, rows[-2:]))
    place = 0
    for end, (row, after) in enumerate(pairwise(rows[:MAX_TITLES]), 1):
        odd = len(row.fields) != width or sum(map(bool, row.fields)) < 2
        odd |= not _PROSE.isdisjoint(row.fields)
        gap = after.line > row.line + 1
        if not _could_be_title(row, _cells(rows[end:])):
            break
        heading = _is_heading(after, rows[end + 1 :])
        if not odd and not (gap and (heading or numeric) and not _starts_with_numbers(after)):
            break
        if row.text.startswith('"') and len(row.fields) == width - 1 > 1:
            return end - 1  # R names no column for its row names.
        if not gap and not heading and len(row.fields) < width and _BARE_NAMES.fullmatch(row.text):
            return end - 1  # A header may name only the first columns.
        if numeric or gap or heading:
            place = end
    return place


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(DATE.fullmatch(cell))


def is_header(rows: Sequence[Row], text: str, options: Options) -> bool:
    """Whether the first of `rows` names the columns. `text` is the file's first megabyte or two."""
    first = rows[0]
    if options.header is not None or _asked_for(first, options):
        return options.header is not False
    cells, ends = first.fields, first.fields[:2]
    rest = [row.fields for row in rows[1:] if row.fields != cells]
    below = [column[: len(rest)] for column in zip_longest(*rest, cells, fillvalue="")]
    ids = {cell for column in below[:2] for cell in column}
    stems = set(map(_stem, ids))
    over_values = [
        place
        for place, (cell, column) in enumerate(zip(cells, below, strict=False))
        if not (_is_value(cell) or is_missing(cell) or cell in column or cell in ids)
        if any(map(str.isalpha, cell)) and mostly(_is_value, column)
    ]
    if headings.name_ends(cells):
        pair = headings.best_pairs(cells)[1][0]
        again = [cells[i] for i in pair if any(cells[i] in below[j] for j in pair)]
        if again and not over_values:
            raise refusal(first, f"looks like a header, but {again[0]!r} is also an id", _CURE)
        return True
    if not rest or len(cells) == 1 < len(rest[0]):
        named = len(cells) > 3 or (len(cells) > 1 and all(map(headings.names_nodes, ends)))
        if named and not any(map(_is_value, cells)):
            raise refusal(
                first, "may be a header with no rows", "pass --no-header if it is an edge"
            )
        return False
    if len(cells) > 2 and not cells[0] and all(cells[1:3]) and all(below[0]) and is_key(below[0]):
        return True  # pandas and R give no name to the column of row names.
    if len(cells) == len(rest[0]) - 1 and first.text[0] == '"' and counts_rows(below[0]):
        return True
    if any(_is_value(cell) or cell in ids for cell in ends):
        numbers = len(rest) > 1 and all(mostly(_is_value, column) for column in below[:2])
        if numbers and set(over_values) & {0, 1}:
            raise refusal(first, "has a word where the other rows have numbers", _CURE)
        return False
    if over_values:
        return True
    if any(map(_is_value, cells)) or not ends or not all(ends):
        return False
    # Now only words are left to go by.
    if ends not in (["u", "v"], ["i", "j"]) and not stems.isdisjoint(map(_stem, ends)):
        return False
    recurs = any(len(re.findall(rf"(?<!\w){re.escape(end)}(?!\w)", text)) > 1 for end in ends)
    if headings.sound_like_ids(ends) and len(ends[0]) > 1:
        return True
    marked = any(map(_MARKED.search, ends)) and any(map(_MARKED.search, below[0]))
    if recurs or marked or len(ids) > _SCATTERED * len(rest):
        return False
    raise refusal(first, "may be a header: its ids come nowhere else", _CURE)
