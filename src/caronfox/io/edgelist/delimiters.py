"""Which delimiter a table uses, from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from caronfox.errors import ReadError
from caronfox.io.cells import is_number
from caronfox.io.edgelist.splitter import Row, Splitter
from caronfox.io.source.options import DELIMITERS
from caronfox.io.table import headings

NAMES = {mark: name for name, mark in DELIMITERS.items()}
_DOUBLED = ("::", "||", "~~", "^^", "|~|")


def split(lines: Sequence[tuple[int, str]], delimiter: str) -> list[Row]:
    """The rows of some lines, none of which is a comment."""
    splitter = Splitter(delimiter)
    return list(splitter.rows(lines, lambda *_: False)) or list(splitter.end())


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of fields. Titles and short rows do not count."""
    widths = Counter(len(row.fields) for row in rows if len(row.fields) > 1)
    return widths.most_common(1)[0][0] if widths else 1


class _Fit(NamedTuple):
    """How well a delimiter explains the lines. The fields are in order of weight."""

    header: bool
    numeric: int
    even: int


def _fit(rows: Sequence[Row]) -> _Fit:
    width = usual_width(rows)
    full = [row.fields for row in rows if len(row.fields) == width]
    # Among rows of one width, an empty cell is a missing id, and no run of blanks.
    ids = [
        filter(None, row.fields[:2]) if len(full) == len(rows) else row.fields[:2]
        for row in rows
        if len(row.fields) > 1
    ]
    return _Fit(
        any(map(headings.name_ends, full[:5])),
        sum(all(map(is_number, pair)) for pair in ids),
        len(full),
    )


def choose(lines: Sequence[tuple[int, str]]) -> str:
    """The delimiter of `lines`. Blanks are the last resort, since names hold them too."""
    text = "\n".join(line for _, line in lines)
    for mark in filter(text.__contains__, _DOUBLED):
        field = r"[\w.@-]+"  # In `std::map std::set`, the colons are part of the ids.
        start = re.compile(rf"{field}{re.escape(mark)}{field}({re.escape(mark)}|$)")
        if 2 * sum(bool(start.match(line)) for _, line in lines) > len(lines):
            return mark
    if len(marks := [mark for mark in "\t;,| " if mark in text]) == 1 and marks != ["\t"]:
        return marks[0]
    fits = {}
    for mark in "\t;,|":
        if mark in text:
            rows = split(lines, mark)
            # Titles come first, so the end of a short file is the fairer part to judge.
            found = [len(row.fields) > 1 for row in rows]
            fit = _fit(rows)
            if fit.header or 2 * sum(found) >= len(found) or all(found[-2:]):
                fits[mark] = fit
    if not fits:
        return " "
    words = split(lines, " ")
    blank = _fit(words)
    best = [mark for mark, fit in fits.items() if fit == max(fits.values())]
    fit = fits[best[0]]
    if blank.numeric > fit.numeric and 2 * blank.numeric > len(words) and not fit.header:
        return " "
    if best[0] == "\t" and blank.numeric > fit.numeric > 0 and blank.even == len(words):
        return " "
    if blank.header > fit.header and blank.even == len(words) > fit.even:
        return " "
    if all(len(row.fields) == 3 and row.fields[2][:1] == "{" for row in words):
        return " "
    # In "Smith, J;Jones, K" and "a;b;0,5" the commas are those of prose and of decimals.
    separating = r"(?<!\d),(?! )|,(?![ \d])|,[^;|\t\n]*,"
    if "," in best and len(best) > 1 and not re.search(separating, text):
        best.remove(",")
    if best == [","] and all(is_number(row.fields[-1]) for row in words[1:] if row.fields):
        decimals = blank.even == len(words) > 1 and usual_width(words) > 2
        if decimals and not fit.header and not re.search(r"\D,|,\D", text):
            best.append(" ")
    if len(best) > 1 and best[0] != "\t":
        raise ReadError(
            f"line {lines[0][0]} and those after it split as well at a {NAMES[best[0]]} as at a "
            f"{NAMES[best[1]]}; choose one with --delimiter"
        )
    return best[0]
