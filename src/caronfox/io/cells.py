"""What the text of a cell, or of a column's first cells, may be."""

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

Column: TypeAlias = Sequence[str]

SAMPLE_ROWS = 1000
"""How many of a table's first rows are looked at to understand it."""

MARKERS = ("NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", "None", "\\N")
"""What programs write for a missing value."""

_MISSING = {*map(str.lower, MARKERS), "", "inf", "-", "?"}
PADDING = " \t\xa0\u200b\u3000\ufeff"
TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|count|rows|edges|nodes) ?:?")
SHEET_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|REF|VALUE|NUM|NULL)!)")
DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?(?![.\d]).*|\d\d?([-/.])\d\d?\2\d{4}\b.*|\d\d?:\d\d.*")
_NUMBER = re.compile(r"[-+]?(?:[0-9]++(?:[.,][0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers stands for the lack of one."""
    return cell.lower() in _MISSING


def is_number(cell: str) -> bool:
    """Whether `cell` is a number, with a decimal point or comma or neither."""
    return _NUMBER.fullmatch(cell) is not None


def as_float(cell: str) -> float:
    """The value of a cell that `is_number`."""
    return float(cell.replace(",", "."))


def is_zero(cell: str) -> bool:
    """Whether a cell is the number 0, however it is spelt."""
    return is_number(cell) and not as_float(cell)


def numeric(column: Column) -> bool:
    """Whether every cell is a number."""
    return all(map(is_number, column))


def mostly(test: Callable[[str], object], column: Column) -> bool:
    """Whether over half of the cells that are not missing pass a test."""
    present = [cell for cell in column if not is_missing(cell)]
    return 2 * sum(map(bool, map(test, present))) > len(present)


def is_key(column: Column) -> bool:
    """Whether no value comes twice."""
    return len(set(column)) == len(column)


def counts_rows(column: Column) -> bool:
    """Whether a column is 0, 1, 2... or 1, 2, 3..."""
    return any(all(cell == str(i) for i, cell in enumerate(column, start)) for start in (0, 1))


def shown(text: str) -> str:
    """Text from a file, quoted and shortened for a message."""
    return repr(text if len(text) <= 50 else text[:47] + "...")
