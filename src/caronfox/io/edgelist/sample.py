"""The first lines of a text file, from which everything about it is worked out."""

import re
from dataclasses import dataclass
from functools import cached_property

from caronfox.errors import ReadError
from caronfox.io.cells import PADDING, SAMPLE_ROWS
from caronfox.io.edgelist import delimiters
from caronfox.io.edgelist.splitter import Row
from caronfox.io.source.options import Options
from caronfox.io.table.headings import NAMES, SIDE_NAMES

OUR_TEXT = "# caronfox edge list"
"""The first line of the text files that we write, which leave nothing to guess."""

_FILLED_LINE = re.compile(f"[^\n{PADDING}][^\n]*")


@dataclass
class Sample:
    """Numbered lines, up to `SAMPLE_ROWS` that are neither blank nor marked.

    Attributes:
        start: The number of the first line.
        text: All the lines.
        marked: The lines that may be comments.
        plain: The other lines that are not blank.
        whole: Whether the file has no more.
    """

    start: int
    text: str
    marked: list[tuple[int, str]]
    plain: list[tuple[int, str]]
    whole: bool
    given_delimiter: str | None

    @property
    def is_our_text(self) -> bool:
        """Whether the file starts as our edge lists do."""
        return self.marked[:1] == [(1, OUR_TEXT)]

    @property
    def comments(self) -> list[str]:
        """The comments before the first row."""
        return [text for line, text in self.marked if line < self.plain[0][0]]

    def is_our_table(self, delimiter: str) -> bool:
        """Whether the header is ours, and bare above fields that are all quoted, as we write."""
        header, *lines = (text for _, text in self.plain)
        quoted = r'"(?:[^"]|"")*+"'
        return (
            header in [delimiter.join(names) for names in (NAMES, SIDE_NAMES)]
            and bool(lines)
            and all(re.fullmatch(quoted + re.escape(delimiter) + quoted, text) for text in lines)
        )

    @cached_property
    def delimiter(self) -> str:
        """The mark between fields, where a space stands for any run of blanks."""
        if self.given_delimiter:
            return self.given_delimiter
        if self.is_our_text and "\t" in self.plain[0][1]:
            return "\t"
        return next(filter(self.is_our_table, ",\t"), None) or delimiters.choose(self.plain)

    @cached_property
    def rows(self) -> list[Row]:
        """The plain lines, as rows."""
        if rows := delimiters.split(self.plain, self.delimiter):
            return rows
        raise ReadError("there is no edge")


def take(text: str, start: int, options: Options, *, whole: bool) -> Sample:
    """The sample from `text`, which starts at line `start`, and ends the file if `whole`."""
    delimiter = options.delimiter
    if hint := re.match(r'"?sep=([,;|\t])"?\n', text):  # Excel's way to name the delimiter.
        delimiter, text, start = delimiter or hint[1], text[hint.end() :], start + 1
    marked, plain = [], []
    line, at = start, 0
    for match in _FILLED_LINE.finditer(text):
        line += text.count("\n", at, match.start())
        at = match.start()
        if options.comments is not False and match[0][0] in "#%":
            marked.append((line, match[0]))
            continue
        plain.append((line, text[text.rfind("\n", 0, at) + 1 : match.end()]))
        if len(plain) == SAMPLE_ROWS:
            text, whole = text[: match.end() + 1], False
            break
    if not plain:
        hint_text = "; if its ids start with # or %, pass --no-comments" if marked else ""
        raise ReadError(f"there is no edge{'' if whole else ' in its first megabyte'}{hint_text}")
    return Sample(start, text, marked, plain, whole, delimiter)
