"""The options that settle what a file leaves open."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, fields

from caronfox._core import validate
from caronfox.errors import CaronFoxError, ReadError

FORMATS = ("edgelist", "mtx", "parquet", "gml", "graphml", "pajek")
DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}


@dataclass
class Options:
    """The arguments of `read_graph` of the same names, checked. None means "work it out"."""

    format: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    columns: Sequence[str | int] | None = None
    skip: int | None = None
    comments: bool | None = None
    ids: str | None = None
    encoding: str | None = None
    bipartite: bool | None = None

    def __post_init__(self) -> None:
        if self.format in ("text", "csv", "tsv"):
            self.format = "edgelist"
        for name, allowed in ("format", FORMATS), ("ids", ("text", "integer")):
            if (value := getattr(self, name)) not in (None, *allowed):
                raise CaronFoxError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        for name in "header", "comments", "bipartite":
            value = getattr(self, name)
            if value is not None and not isinstance(value, bool):
                raise CaronFoxError(f"{name} must be True or False, not {value!r}")
        if self.delimiter is not None:
            mark = {**DELIMITERS, "\\t": "\t"}.get(self.delimiter, str(self.delimiter))
            if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n-#%':
                raise CaronFoxError(
                    f"delimiter must be one of {', '.join(DELIMITERS)} or a punctuation mark, "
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
        for option in fields(self):
            if option.name not in ("format", *names) and getattr(self, option.name) is not None:
                raise ReadError(f"--{option.name} does not apply to {format_name}")
