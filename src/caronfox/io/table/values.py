"""What the values in a table's columns say about them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from caronfox.io.table.rows import is_number

Column: TypeAlias = Sequence[str]

_UNLIKE_IDS = {
    "dates": re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?([/.])\d\d?\1\d{4}\b.*|\d\d?:\d\d(:\d\d)?"),
    "fractions": re.compile(r"-?\d*[.,]\d*[1-9]\d*"),
    "arrows": re.compile(r"<?[-=]+>|--"),
    "empty fields": re.compile(""),
}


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


def is_clock(column: Column) -> bool:
    """Whether a column may number, date or label the rows: it rises, never repeats, or is words."""
    rising = all((len(a), a) <= (len(b), b) for a, b in pairwise(column))
    return len(set(column)) > 1 and (rising or is_key(column) or not numeric(column))


def shared(one: Column, two: Column) -> set[str]:
    """The values that are in both columns."""
    return set(one) & set(two) - {""}


def overlap(one: Column, two: Column) -> float:
    """The part of two columns' values that are in both."""
    return len(shared(one, two)) / len({*one, *two})


def as_varied(other: Column, column: Column) -> bool:
    """Whether `other` takes at least half as many values as `column`, as weights seldom do."""
    return 2 * len(set(other)) >= len(set(column))
