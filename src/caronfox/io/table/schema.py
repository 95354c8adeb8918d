"""What is known of a table: how its text is written (`Dialect`), and what it holds (`Schema`)."""

from dataclasses import dataclass
from typing import Any

from caronfox.graph import Kind

_NO_ZERO = "\x01"  # Marks a part of a date that is written without its leading zero.


@dataclass(frozen=True)
class Spelling:
    """How a text file writes the values of one column.

    Attributes:
        missing: What stands for a null.
        date: The pattern of a date or time, as for `strftime`, where %-d is a day with no zero.
        decimals: The number of places, if every number has the same.
        point, thousands: The decimal mark, and that between groups of three digits.
        before, after: What stands around every number, such as a currency's sign.
        minus: What stands before and after a negative number, as brackets do in accounts.
        truth: The words for false and true.
    """

    missing: str = ""
    date: str | None = None
    decimals: int | None = None
    point: str = "."
    thousands: str = ""
    before: str = ""
    after: str = ""
    minus: tuple[str, str] = ("-", "")
    truth: tuple[str, str] = ("false", "true")

    def write(self, values: Any) -> Any:
        """An Arrow array as the file would spell it."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if self.date:
            text = pc.strftime(values, self.date.replace("%-", f"{_NO_ZERO}%"))
            if "%-" in self.date:
                text = pc.replace_substring_regex(text, f"{_NO_ZERO}0?", "")
        elif pa.types.is_boolean(values.type):
            text = pc.if_else(values, *self.truth[::-1])
        else:
            if self.decimals is not None:
                values = values.cast(pa.decimal128(38, self.decimals), safe=False)
            text = self._with_marks(values.cast(pa.string()))
        return text.fill_null(self.missing)

    def _with_marks(self, text: Any) -> Any:
        import pyarrow.compute as pc

        if self.point != ".":
            text = pc.replace_substring(text, ".", self.point)
        ungrouped = r"^(-?\d+)(\d{3})"
        while self.thousands and pc.any(pc.match_substring_regex(text, ungrouped)).as_py():
            text = pc.replace_substring_regex(text, ungrouped, rf"\1{self.thousands}\2")
        if self.before or self.after:
            text = pc.replace_substring_regex(text, "^(-?)(.+)", rf"\1{self.before}\2{self.after}")
        if self.minus != ("-", ""):
            text = pc.replace_substring_regex(text, "^-(.+)", r"\1".join(self.minus))
        return text


@dataclass(frozen=True)
class Dialect:
    """How a table is written as text.

    Attributes:
        delimiter: The mark between fields, where a space stands for any run of blanks.
        header: Whether a row names the columns.
        spellings: One for each column, once the columns have been read.
    """

    delimiter: str
    header: bool
    spellings: tuple[Spelling, ...] = ()


@dataclass(frozen=True)
class Schema:
    """What a table of edges holds.

    Attributes:
        names: Those of the columns. They are "1", "2"... where there is no header.
        types: Each column's Arrow type.
        ends: The places of the two columns of ids, from 0, with the source first.
        kind: Plain, directed or two-mode.
        named: Whether the names are the source's own.
    """

    names: list[str]
    types: list[Any]
    ends: tuple[int, int]
    kind: Kind
    named: bool
