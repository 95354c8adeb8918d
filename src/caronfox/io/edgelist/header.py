"""Where a table's edges start: after its titles, and after its header if it has one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from caronfox.io.source.options import Options
from caronfox.io.table import columns, headings
from caronfox.io.table.rows import MISSING, Row, counts_rows, is_number, refusal
from caronfox.io.table.values import is_key

MAX_TITLES = 30
CURE = "pass --header if it names the columns, or --no-header if it is an edge"


@dataclass
class Top:
    """The top of a table.

    Attributes:
        titles: The number of rows before the header, or before the edges.
        header: Whether the next row is a header.
        sure: If not, the rest of the file must bear the guess out: the names in a header do not
            come again, and the ids of an edge do.
    """

    titles: int
    header: bool
    sure: bool = True


def _stem(label: str) -> str:
    """What the ids of a series share: "user" of user7, "node_" of node_a, "" of a."""
    if is_number(label):
        return "0"
    return re.sub(r"[0-9]+|(?<![^\W_])[^\W_]$", "9", label[:80])


def _cells(rows: Sequence[Row]) -> set[str]:
    return {field for row in rows for field in row.fields}


def _ids_below(first: Row, rest: Sequence[Row], places: headings.Pair) -> set[str]:
    """The cells of the columns of ids, and of any column that shares a value with those."""
    if headings.name_ends(first.fields):
        places = headings.best_pairs(first.fields)[1][0]
    table = [set(column) for column in zip_longest(*(row.fields for row in rest), fillvalue="")]
    ids = {cell for i, column in enumerate(table) if i in places for cell in column} - {""}
    return {cell for column in table if column & ids for cell in column}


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


def _is_lone_header(fields: Sequence[str]) -> bool:
    """Whether a table's only row is more like the names of its columns than like an edge."""
    words = [field for field in fields if field]
    if any(map(is_number, words)) or any(word[0] == "{" for word in words):
        return False
    if len(words) == 3:
        return all(map(headings.names_nodes, words[:2]))
    return len(words) > 3 or (len(words) == 2 and headings.name_two_kinds(*words))


def _titles(rows: Sequence[Row], width: int, options: Options) -> int:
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
        gap = after.line > row.line + 1
        if not _could_be_title(row, _cells(rows[end:])):
            break
        heading = _is_heading(after, rows[end + 1 :])
        if not odd and not (gap and (heading or numeric) and not _starts_with_numbers(after)):
            break
        if row.text.startswith('"') and len(row.fields) == width - 1 > 1:
            return end - 1  # R names no column for its row names.
        if numeric or gap or heading:
            place = end
    return place


def find(rows: Sequence[Row], width: int, options: Options) -> Top:
    """The titles and the header among the first rows of a table that is `width` fields wide."""
    titles = 0 if options.skip is not None else _titles(rows, width, options)
    first = rows[titles]
    if options.header is not None:
        return Top(titles, options.header)
    if _asked_for(first, options):
        return Top(titles, True)
    rest = [row for row in rows[titles + 1 :] if row.fields != first.fields]
    body = [row.fields for row in rest if len(row.fields) == len(first.fields)]
    places = (0, 1)
    if options.columns and all(str(column).isdigit() for column in options.columns):
        places = columns.chosen(options.columns, None, max(width, len(first.fields)))
    if len(first.fields) <= max(places):
        return Top(titles, False)

    # A word above a column of numbers, or no word above a column that counts the rows.
    numeric = [
        2 * sum(is_number(fields[i]) for fields in body) > sum(bool(fields[i]) for fields in body)
        for i in range(min(len(first.fields), 50))
    ]
    ends = [first.fields[i] for i in places]
    below = _ids_below(first, rest, places)
    again = [end for end in ends if end in below and not is_number(end)]
    named = [
        i
        for i, field in enumerate(first.fields[:50])
        if numeric[i] and not is_number(field) and field.lower() not in MISSING
        if field not in below
    ]
    if len(first.fields) > 2 and not first.fields[0] and all(first.fields[1:3]):
        index = [fields[0] for fields in body]
        if all(index) and is_key(index):
            return Top(titles, True)
    if headings.name_ends(first.fields):
        if again and not named:
            raise refusal(first, f"looks like a header, but {again[0]!r} is also an id", CURE)
        return Top(titles, True)
    if not rest and not options.columns and _is_lone_header(first.fields):
        raise refusal(first, "may be a header with no rows", "pass --no-header if it is an edge")
    if all(map(is_number, ends)):
        return Top(titles, False)
    if len(first.fields) == width - 1 and first.text.startswith('"'):
        return Top(titles, counts_rows([row.fields[0] for row in rest if row.fields]))
    if again or not body or not all(ends):
        return Top(titles, False)

    stems = {_stem(fields[i]) for fields in body for i in places}
    alike = any(_stem(end) in stems for end in ends if not is_number(end))
    if any(map(is_number, ends)):
        numbers = all(is_number(fields[i]) for fields in body for i in places)
        if numbers and len(body) > 1:
            raise refusal(first, "has a word where the other rows have numbers", CURE)
        return Top(titles, False)
    if any(i not in places or _stem(first.fields[i]) not in stems for i in named):
        return Top(titles, True, sure=False)
    if alike:
        return Top(titles, False, sure=ends not in (["u", "v"], ["i", "j"]))
    if headings.sound_like_ids(ends):
        return Top(titles, True, sure=False)
    # Names of columns seldom hold such marks. And where most edges stand alone, so may the first.
    marked = any(re.search(r"[0-9@/:#]|\w\.\w", end) for end in ends)
    marked &= any(re.search(r"[0-9@/:#]|\w\.\w", fields[places[0]]) for fields in body)
    scattered = len({fields[i] for fields in body for i in places}) > 1.8 * len(body)
    return Top(titles, False, sure=marked or scattered)
