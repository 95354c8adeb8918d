"""The flags of every command that reads a graph."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from caronfox.cli import output
from caronfox.io.source.options import Options

if TYPE_CHECKING:
    from caronfox._core.types import StrPath
    from caronfox.graph import Graph

GraphFile = Annotated[str, Parameter(allow_leading_hyphen=True)]
"""The annotation for a command's FILE, which may be "-" for standard input."""

_GROUP = Group("Reading (needed only where an error asks for one)", sort_key=90)


@Parameter(name="*", group=_GROUP, negative=None)
@dataclass(kw_only=True)
class ReadOptions(Options):
    """The library's options, as flags.

    Attributes:
        loops: Keep loops.
        directed: Keep directions, from the first column to the second. By default, those that
            the file declares are kept.
    """

    loops: Annotated[bool, Parameter(negative="")] = False
    directed: Annotated[bool | None, Parameter(negative="--no-directed")] = None
    two_mode: Annotated[bool | None, Parameter(name=["--two-mode", "--bipartite"])] = None
    columns: str | None = None  # One word, such as from,to.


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
