"""A table's twin as files, spelt as the real ones are."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph
from caronfox.io.table.schema import Dialect
from caronfox.io.write import write_graph
from caronfox.io.writing.rows import Style, holds_only_graphs, write_rows
from caronfox.twins.columns.real import RealTable


def _style(dialect: Dialect | None, names: list[str], source: object) -> Style:
    if dialect is None:
        return Style()
    is_csv = isinstance(source, str | Path) and ".csv" in Path(source).name.lower()
    spellings = dict(zip(names, dialect.spellings, strict=True))
    return Style(dialect.delimiter, dialect.header, spellings, is_csv)


def require_room_for_columns(real: RealTable, out: StrPath) -> None:
    """Refuse a format that would lose the table's other columns."""
    if real.columns and holds_only_graphs(out):
        raise CaronFoxError(
            f"{out} can hold only a graph, and the table has {', '.join(real.columns)} too; "
            "write CSV or Parquet, or ask for only the graph"
        )


def write_twin(twin: Graph, real: RealTable, out: StrPath, source: object) -> None:
    """Write its rows, or its graph where the format or the source has no rows."""
    table = real.table
    if holds_only_graphs(out) or not (real.columns or table.dialect or table.schema.named):
        write_graph(twin, out)
        return
    names = [real.headings.get(name, name) for name in table.schema.names]
    write_rows([twin.rows], out, _style(table.dialect, names, source))


def write_nodes(tables: Iterable[Any], real: RealTable, out: StrPath, source: object) -> None:
    """Write the parts of its node table."""
    assert real.nodes is not None
    write_rows(tables, out, _style(real.nodes.dialect, real.nodes.rows.column_names, source))
