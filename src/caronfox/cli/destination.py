"""Where `generate` and `twin` put a graph: one file, or a folder of shards."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from caronfox._core.words import nodes_and_edges
from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from caronfox.graph import Graph


@Parameter(name="*", group=Group("Output", sort_key=5))
@dataclass(kw_only=True)
class Destination:
    """What to write.

    Attributes:
        out: The file to write, whose extension picks the format. A folder, a URL, or a name with
            a final slash or no extension gets shards, in at most 2 GB of memory; the same command
            resumes an interrupted run.
        communities: Also write each node's planted community to this CSV or Parquet file.
    """

    out: str
    communities: Path | None = None

    def is_folder(self) -> bool:
        """Whether the graph goes to shards."""
        from caronfox.io.shards.folder import names_folder

        return names_folder(self.out)

    def check(self, source: object, format: str | None = None, weights: Path | None = None) -> None:
        """Refuse, before the work starts, what cannot be written or would overwrite an input.

        `source` is the input, or a tuple of them.
        """
        from caronfox._core.atomic import refuse_inputs
        from caronfox.io.write import check_graph_output
        from caronfox.io.writing.tables import check_table_output

        sources = source if isinstance(source, tuple) else (source,)
        if self.is_folder():
            refuse_inputs(self.out, *sources)
        else:
            check_graph_output(self.out, *sources, format=format)
        tables = ("--weights", weights, self.communities), ("--communities", self.communities, None)
        for flag, path, other in tables:
            if path and self.is_folder():
                raise CaronFoxError(f"{flag} needs a file as --out, and {self.out} names a folder")
            if path:
                check_table_output(path, *sources, self.out, other)

    def seed(self, given: int | None) -> int:
        """The user's seed, or that of the run to resume, or a new one."""
        from caronfox._core import seeds

        if given is None and self.is_folder():
            from caronfox.streaming.generate import recorded_seed

            given = recorded_seed(self.out)
        return seeds.resolve(given)

    def write(self, graph: "Graph", format: str | None = None, weights: Path | None = None) -> None:
        """Write a graph that is in memory, and the tables of its nodes."""
        from caronfox.io.write import write_graph

        write_graph(graph, self.out, format=format)
        self.write_tables(graph, weights)

    def write_tables(self, graph: "Graph", weights: Path | None = None) -> None:
        """Write only the tables of its nodes."""
        from caronfox.graph import label_columns
        from caronfox.io.writing.tables import write_table

        tables: dict[Path | None, dict[str, Any]] = {
            weights: {"weight": graph.weights},
            self.communities: {"community": graph.communities},
        }
        for path, column in tables.items():
            if path:
                import pandas as pd

                known = label_columns(graph) | {"degree": graph.degrees}
                write_table(pd.DataFrame(known | column), path)

    def summary(self, nodes: int, edges: int, seed: int, directed: bool = False) -> str:
        """What was written, in a line."""
        place = f"{self.out.removesuffix('/')}/" if self.is_folder() else self.out
        return f"wrote {nodes_and_edges(nodes, edges, directed)} to {place} (seed {seed})"
