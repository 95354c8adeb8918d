"""The flags of every command that reads a graph."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from caronfox.cli import output

if TYPE_CHECKING:
    from caronfox._core.types import StrPath
    from caronfox.graph import Graph

GraphFile = Annotated[str, Parameter(allow_leading_hyphen=True)]
"""The annotation for a command's FILE, which may be "-" for standard input."""

_GROUP = Group("Reading (needed only where an error asks for one)", sort_key=90)


@Parameter(name="*", group=_GROUP)
@dataclass(kw_only=True)
class ReadOptions:
    """How to read a graph.

    Attributes:
        loops: Keep loops.
        format: The file's format.
        delimiter: tab, comma, semicolon, pipe, space, or the character itself.
        header: Whether the first row names the columns.
        columns: The two columns of ids, by name or by number from 1: from,to or 2,3.
        skip: The number of lines before the table.
        comments: Whether lines that start with # or % are comments.
        ids: Take ids as typed even if they look damaged, or as whole numbers (7 = 07 = 7.0).
        encoding: The text encoding, if it is not Unicode or Windows-1252.
        bipartite: Whether the two columns hold separate spaces of ids.
    """

    loops: bool = False
    format: Literal["edgelist", "mtx", "parquet", "gml", "graphml", "pajek"] | None = None
    delimiter: str | None = None
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    columns: str | None = None
    skip: int | None = None
    comments: Annotated[bool | None, Parameter(negative="--no-comments")] = None
    ids: Literal["text", "integer"] | None = None
    encoding: str | None = None
    bipartite: Annotated[bool | None, Parameter(negative="--no-bipartite")] = None


def read(
    file: "StrPath",
    options: ReadOptions | None,
    *,
    sample: float | None = None,
    seed: int | None = None,
) -> "Graph":
    """Read a graph, and say on standard error what was understood."""
    from caronfox.io.read import read_graph

    graph = read_graph(file, sample=sample, seed=seed, **asdict(options or ReadOptions()))
    output.note(graph.info["summary"])
    return graph
