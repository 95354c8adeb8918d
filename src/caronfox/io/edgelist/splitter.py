"""From lines of text to rows of fields.

The `csv` module cannot split on runs of blanks, or tell `" a"` from ` a`, so this does the work.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from caronfox.errors import ReadError
from caronfox.io.cells import PADDING, shown

MAX_ROW_LINES = 1000
ONE_MARK = "\x1f"
"""Stands in for a delimiter of several characters while a line is split."""
_FENCE = re.compile(r"```\w*")  # Around a table that was pasted from Markdown.


class Row(NamedTuple):
    """A row, with the number of its first line. It has no fields if its quotes are broken."""

    line: int
    text: str
    fields: list[str]


class Splitter:
    """Splits lines at `delimiter`, where a space stands for any run of blanks."""

    def __init__(self, delimiter: str) -> None:
        self._typed = delimiter
        self._delimiter = delimiter = delimiter if len(delimiter) == 1 else ONE_MARK
        self._padding = PADDING.replace(delimiter, "") if delimiter == "\t" else PADDING
        marks = " \t" if delimiter == " " else re.escape(delimiter)
        pad = f"[{self._padding}]*+"
        end = f"[{marks}]" if delimiter == " " else f"{pad}[{marks}]"
        quoted = rf'"((?:[^"]++|"")*+)"(?:({end})|{pad}\Z)'
        # Quotes around only a part of a field, as in `"Jo" March`, belong to it.
        bare = rf'((?:"[^"{marks}\n]*+"(?!")|(?!"))[^{marks}]*+)(?:([{marks}])|\Z)'
        self._field = re.compile(f"{pad}(?:{quoted}|{bare})")
        self._open = re.compile(rf'{pad}"(?:[^"]++|"")*+\Z')
        self._pending: list[str] = []
        self._pending_line = 0

    @property
    def inside_row(self) -> bool:
        """Whether the last line ended inside a quoted field."""
        return bool(self._pending)

    def _split(self, text: str) -> list[str] | None:
        """The fields; none if the quotes are broken, and None if the text ends inside them."""
        if self._delimiter != self._typed:
            fields = self._split_quoted(text.replace(self._typed, ONE_MARK))
            return fields and [field.replace(ONE_MARK, self._typed) for field in fields]
        if self._delimiter != " ":
            if '"' not in text:
                return [field.strip(self._padding) for field in text.split(self._delimiter)]
            return self._split_quoted(text)
        text = text.strip(PADDING)
        # NetworkX ends a line with a dict of attributes, and people end one with a remark.
        tail = re.search(r"[ \t](\{|#[ \t]|#$)", text) if "{" in text or "#" in text else None
        if tail and (tail[1] != "{" or text[-1] == "}"):
            front = text[: tail.start()]
            if front.count('"') % 2 == 0 and (fields := self._words(front.rstrip())) and fields[1:]:
                return [*fields, text[tail.start(1) :]] if tail[1] == "{" else fields
        return self._words(text)

    def _words(self, text: str) -> list[str] | None:
        if '"' in text:
            return self._split_quoted(text)
        words = text.replace("\t", " ").split(" ")
        return [field for word in words if (field := word.strip(PADDING))]

    def _split_quoted(self, text: str) -> list[str] | None:
        fields, at = [], 0
        while match := self._field.match(text, at):
            quoted, after_quoted, bare, after_bare = match.groups()
            fields.append(bare.strip(PADDING) if quoted is None else quoted.replace('""', '"'))
            if not (after_quoted or after_bare):
                return fields
            at = match.end()
        return None if self._open.match(text, at) else []

    def fields(self, text: str) -> list[str]:
        """The fields of one line, or none if its quotes are broken."""
        return self._split(text) or []

    def rows(
        self, lines: Iterable[tuple[int, str]], is_comment: Callable[[int, str], bool]
    ) -> Iterator[Row]:
        """The rows in numbered lines, less those that are empty. A row may span two calls.

        `is_comment` is asked about each line that starts with # or %.
        """
        for line, text in lines:
            if self._pending:
                self._pending.append(text)
                if len(self._pending) > MAX_ROW_LINES:
                    cause = f"opens a quoted field that passes the limit of {MAX_ROW_LINES:,} lines"
                    raise refusal(next(self.end()), cause, "close the quote, or shorten the field")
                if text.count('"') % 2 == 0:
                    continue
                line, text = self._pending_line, "\n".join(self._pending)
            elif not (start := text.lstrip(PADDING)) or (
                (start[0] in "#%" and is_comment(line, start))
                or (start[0] == "`" and _FENCE.fullmatch(start))
            ):
                continue
            if (fields := self._split(text)) is None:
                self._pending, self._pending_line = self._pending or [text], line
                continue
            self._pending.clear()
            if any(fields) or not fields:
                yield Row(line, text, fields)

    def end(self) -> Iterator[Row]:
        """The row whose quote was never closed, if there is one."""
        if self._pending:
            row, self._pending = Row(self._pending_line, self._pending[0], []), []
            yield row


def refusal(row: Row, cause: str, cure: str) -> ReadError:
    """An error that names the line, the cause and what settles it."""
    return ReadError(f"line {row.line} ({shown(row.text.strip())}) {cause}; {cure}")
