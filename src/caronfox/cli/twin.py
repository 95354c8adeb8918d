"""`caronfox twin`."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from caronfox.cli import output
from caronfox.cli.destination import Destination
from caronfox.cli.measure import scale_from
from caronfox.cli.reading import GraphFile, ReadOptions
from caronfox.cli.running import ClusterOptions
from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from caronfox.fits.twin import TwinJob


@Parameter(name="*", group=Group("Tables", sort_key=10), negative=())
@dataclass(kw_only=True)
class TableOptions:
    """What becomes of a table's columns.

    Attributes:
        node_table: A table with a row for each node.
        node_key: Its column of ids, where that is unclear.
        node_out: The file to write the twin's node table to.
        treat: What a column becomes, as zip=category: time, number, category, key, node, text,
            empty, keep or drop. Give it once for each column.
        only_graph: Write each edge once, with ids from 0 and no other column.
    """

    node_table: Path | None = None
    node_key: str | None = None
    node_out: Path | None = None
    treat: Annotated[list[str], Parameter(consume_multiple=False)] = field(default_factory=list)
    only_graph: bool = False

    def treatments(self) -> dict[str, str]:
        """By the name of the column."""
        if bad := [text for text in self.treat if "=" not in text]:
            raise CaronFoxError(f"--treat takes a column and a treatment, as {bad[0]}=keep")
        return dict(text.rsplit("=", 1) for text in self.treat)


def _say_what_was_read(job: "TwinJob", node_out: Path | None) -> None:
    graph, real = job.source.graph, job.source.table
    if graph is not None and "summary" in graph.info:
        output.note(graph.info["summary"])
    if real is None:
        return
    for title, treatments in real.treatments().items():
        if set(treatments.values()) == {"id"}:
            continue
        output.note(f"the columns of the {title} (--treat changes what each becomes):")
        for name, words in treatments.items():
            output.note(f"  {name.ljust(max(map(len, treatments)))}  {words}")
    if real.nodes and node_out is None:
        output.note("its nodes have attributes, which --node-out writes")


def twin(
    file: GraphFile,
    /,
    *,
    to: Destination,
    times: float | None = None,
    edges: float | None = None,
    nodes: float | None = None,
    copies: int | None = None,
    scale: str | None = None,
    degrees: Literal["observed", "model"] | None = None,
    report: Path | None = None,
    table: TableOptions | None = None,
    running: ClusterOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Make a graph or a table that behaves like a real one, at any size, with nothing real in it.

    Args:
        file: The graph or table, or - for standard input; or a saved fit or a shared model.
        times: The network at this many times its edges or rows, grown as real ones grow: its hubs
            have about the square root of this times their degrees. By default, 1.
        edges: In place of --times, the number of edges to grow to.
        nodes: With --times or --edges, the number of nodes, if you know it.
        copies: In place of --times, this many linked copies, each with today's degrees.
        scale: In place of --times, the population of which the graph is a random sample of one
            node in this many. Edges grow as its square. Two modes may have one each, as 2,1.
        degrees: The graph's own (the default), or new draws from a fitted blend. Under --scale,
            its own grow as the blend says that a sample's do.
        report: Also write an HTML page on how close this twin is and on what it discloses. It
            shows no real id or text.
    """
    from caronfox.fits.twin import TwinJob, wish_for
    from caronfox.fits.twin_source import Columns

    running, table = running or ClusterOptions(), table or TableOptions()
    size = {"times": times, "edges": edges, "nodes": nodes, "copies": copies}
    wish = wish_for(**size, scale=scale_from(scale), degrees=degrees)
    to.check((file, table.node_table, table.node_out, report))
    columns = Columns(table.only_graph, table.node_table, table.node_key, table.treatments())
    options = asdict(reading or ReadOptions())
    options["loops"] = options["loops"] or None
    outputs: dict[str, Any] = {"out": to.out, "node_out": table.node_out, "report": report}
    job = TwinJob(file, wish, columns, options, **outputs, **running.keywords(), progress=True)
    _say_what_was_read(job, table.node_out)

    made, record = job.run(), job.record()
    if not job.in_shards:
        to.write_tables(made)
    summary = to.summary(record["nodes"], record["edges"], job.seed, job.twin.profile.directed)
    output.note(f"{summary}, in {record['rows']:,} rows" if job.table else summary)
    output.note(f"it was made {job.twin.growth}")
    if (fidelity := job.fidelity) and job.measured is not job.twin:
        output.note(f"the measures are those of a twin made {job.measured.growth}")
    if report is not None:
        from caronfox.report.twin.page import write_twin_page

        write_twin_page(job, report)
        output.note(f"wrote {report}")
    if running.json:
        output.print_json(record | (fidelity.record() if fidelity else {}))
    elif fidelity:
        output.print_table(fidelity.rows())
        print(*fidelity.notes(), sep="\n")
