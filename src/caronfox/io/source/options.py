"""The options that settle what a file leaves open."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from caronfox._core import validate
from caronfox.errors import CaronFoxError, ReadError

Format = Literal[
    "edgelist", "mtx", "parquet", "gml", "graphml", "pajek", "adjlist", "metis", "matrix", "npz"
]
Ids = Literal["text", "integer", "number"]
Decimal = Literal["point", "comma"]
DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
_DELIMITER = re.compile(r"[\t ]|[!$&-,./:-@\[-`{-~]{1,3}")  # No quote, sign or comment mark.


@dataclass(kw_only=True)
class Options:
    """How to read a file. None means "work it out". The command's flags are made from this.

    Attributes:
        format: The file's format.
        delimiter: tab, comma, semicolon, pipe, space (any run of blanks), or the mark itself.
        header: Whether the first row names the columns.
        columns: The two columns of ids, by name or by number from 1: from,to or 2,3.
        skip: The number of lines before the table.
        comments: Whether lines that start with # or % are comments.
        ids: Take ids as typed (text), as whole numbers (07 = 7), or as any numbers (1.5 = 1.50).
        encoding: The text encoding, if the summary names a wrong one.
        two_mode: Whether the two columns hold two kinds of node, as users and items do.
        day_first: Whether a date such as 01/02/2024 starts with its day.
        decimal: The decimal mark of a number such as 1,234.
    """

    format: Format | None = None
    delimiter: str | None = None
    header: bool | None = None
    columns: Sequence[str | int] | None = None
    skip: int | None = None
    comments: bool | None = None
    ids: Ids | None = None
    encoding: str | None = None
    two_mode: bool | None = None
    day_first: bool | None = None
    decimal: Decimal | None = None

    @staticmethod
    def of(*, bipartite: bool | None = None, **keywords: Any) -> "Options":
        """From the keywords of `read_graph`, in which `bipartite` is a name for `two_mode`."""
        if bipartite is not None and keywords.get("two_mode") not in (None, bipartite):
            raise CaronFoxError("bipartite is another name for two_mode; give only one of them")
        if bipartite is not None:
            keywords["two_mode"] = bipartite
        return Options(**keywords)

    def __post_init__(self) -> None:
        if self.format in ("text", "csv", "tsv"):
            self.format = "edgelist"
        for name, kind in ("format", Format), ("ids", Ids), ("decimal", Decimal):
            if (value := getattr(self, name)) not in (None, *(allowed := get_args(kind))):
                raise CaronFoxError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        for name in "header", "comments", "two_mode", "day_first":
            value = getattr(self, name)
            if value is not None and not isinstance(value, bool):
                raise CaronFoxError(f"{name} must be True or False, not {value!r}")
        if self.delimiter is not None:
            mark = {**DELIMITERS, "\\t": "\t"}.get(self.delimiter, str(self.delimiter))
            if not _DELIMITER.fullmatch(mark):
                raise CaronFoxError(
                    f"delimiter must be one of {', '.join(DELIMITERS)} or a mark such as ::, "
                    f"not {self.delimiter!r}"
                )
            self.delimiter = mark
        if isinstance(self.columns, str):
            self.columns = [name.strip() for name in self.columns.split(",")]
        if self.columns is not None and not (
            isinstance(self.columns, list | tuple) and len(self.columns) == 2
        ):
            raise CaronFoxError("columns must be two names or numbers, such as from,to or 2,3")
        if self.skip is not None:
            self.skip = validate.count("skip", self.skip, least=0)
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
                self.encoding = codecs.lookup(self.encoding).name
            except (LookupError, TypeError, ValueError):
                raise ReadError(f"there is no text encoding {self.encoding!r}") from None

    def allow_only(self, format_name: str, *names: str) -> None:
        """Refuse the options that would have no effect on this format."""
        for option in fields(Options):
            if option.name not in ("format", *names) and getattr(self, option.name) is not None:
                flag = option.name.replace("_", "-")
                raise ReadError(f"--{flag} does not apply to {format_name}")
