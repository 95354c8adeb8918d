"""What the values in a table's columns say about them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from caronfox.io.table.rows import counts_from, is_number

Column: TypeAlias = Sequence[str]

_UNLIKE_IDS = {
    "dates": re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?([/.])\d\d?\1\d{4}\b.*|\d\d?:\d\d(:\d\d)?"),
    "fractions": re.compile(r"-?\d*[.,]\d*[1-9]\d*"),
    "arrows": re.compile(r"<?[-=]+>|--"),
    "empty fields": re.compile(""),
}
_MOST_DIGITS = 18  # A counter fits in 64 bits.
_UNIX_TIME = re.compile(r"(1\d|[6-9])\d{8}(\d{3}){0,3}")  # From 1989, in seconds or finer.


def holds(column: Column) -> str | None:
    """What half of a column holds, if that is unlike ids."""
    for kind, pattern in _UNLIKE_IDS.items():
        if column and 2 * sum(map(bool, map(pattern.fullmatch, column))) >= len(column):
            return kind
    return None


def numeric(column: Column) -> bool:
    """Whether every value is a number."""
    return all(map(is_number, column))


def is_key(column: Sequence[object]) -> bool:
    """Whether no value comes twice."""
    return len(set(column)) == len(column)


def rises(column: Column) -> bool:
    """Whether a column is sorted, and is not constant."""
    return len(set(column)) > 1 and all((len(a), a) <= (len(b), b) for a, b in pairwise(column))


def is_serial(column: Column) -> bool:
    """Whether a column counts up by one."""
    start = column[0][:_MOST_DIGITS]
    return len(column) > 1 and start.isdecimal() and counts_from(int(start), column)


def is_time(column: Column) -> bool:
    """Whether a column may hold Unix times."""
    return all(map(_UNIX_TIME.fullmatch, column))


def is_clock(column: Column) -> bool:
    """Whether a column may number, date or label the rows: it rises, never repeats, or is words."""
    return len(set(column)) > 1 and (rises(column) or is_key(column) or not numeric(column))


def look_alike(one: Column, two: Column) -> bool:
    """Whether two columns have values with the same pattern of signs, words and digits."""
    first, second = (
        {re.sub(r"\d", "0", re.sub(r"[^\W\d]+", "a", value)) for value in set(column)}
        for column in (one, two)
    )
    return not first.isdisjoint(second)


def shared(one: Column, two: Column) -> set[str]:
    """The values that are in both columns."""
    return set(one) & set(two) - {""}


def overlap(one: Column, two: Column) -> float:
    """The part of two columns' values that are in both."""
    return len(shared(one, two)) / len({*one, *two})


def as_varied(other: Column, column: Column) -> bool:
    """Whether `other` takes at least half as many values as `column`, as weights seldom do."""
    return 2 * len(set(other)) >= len(set(column))
