"""`caronfox describe`."""

from dataclasses import asdict
from typing import Any

from caronfox.cli import output
from caronfox.cli.reading import GraphFile, ReadOptions

_LONGEST_CELL = 32
_DIRECTED_ROWS = {
    "max_in_degree": "max in-degree",
    "max_out_degree": "max out-degree",
    "reciprocity": "reciprocity",
}


def describe(
    file: GraphFile,
    /,
    *,
    structure: bool = False,
    json: bool = False,
    reading: ReadOptions | None = None,
) -> None:
    """Count a graph's nodes, edges and degrees, and show its columns as they are understood.

    Args:
        file: The graph, a folder of shards, or - for standard input.
        structure: Also measure triangles, mixing, communities, pieces, cores and distances. The
            graph must fit in memory.
        json: Print one JSON object.
    """
    from caronfox._core.progress import progress_bar
    from caronfox.checks.describe import TYPED_ROWS, description, streamed
    from caronfox.io.parts import is_shards
    from caronfox.io.tables import glance

    options, result, facts = asdict(reading or ReadOptions()), None, []
    if is_shards(file) and not structure:
        with progress_bar(True) as report:
            result = streamed(file, report, **options)
    if result is None:
        graph, table = glance(file, TYPED_ROWS, **options)
        understood, _, lost = graph.info["summary"].rsplit("; ", 2)
        output.note(graph.info["summary"] if json else understood)
        kind = graph.kind.value.replace("plain", "undirected")
        if kind == "undirected" and options["directed"] is None:
            kind += ", unless you pass --directed. A twin keeps directions that names or rows show"
        facts = [f"The graph is {kind}.", f"{lost.capitalize()}."]
        result = description(graph, table, structure=structure)
    if json:
        output.print_json(result)
        return
    output.print_table(
        [
            ("nodes", result["nodes"]),
            ("edges", result["edges"]),
            ("mean degree", 2 * result["edges"] / result["nodes"]),
            ("max degree", result["max_degree"]),
            *((f"nodes of degree {k}", result["degree_counts"].get(k, 0)) for k in "123"),
            *((name, result[key]) for key, name in _DIRECTED_ROWS.items() if key in result),
            *(_structure_rows(**result["structure"]) if structure else []),
        ]
    )
    for lines in facts, _column_lines(result.get("schema", [])):
        if lines:
            print("", *lines, sep="\n")


def _column_lines(columns: list[dict[str, Any]]) -> list[str]:
    """A heading, and a line for each column. Control characters from users' files are escaped."""
    if not columns:
        return []
    rows = [["column", "type", "first value", "in a twin"]]
    for column in columns:
        treatment = column["treatment"] + (f" ({column['end']})" if column["end"] else "")
        name, example = (repr(column[key] or "")[1:-1] for key in ("name", "example"))
        example = example if len(example) <= _LONGEST_CELL else example[: _LONGEST_CELL - 3] + "..."
        rows.append([name, column["type"], example, repr(treatment)[1:-1]])
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _structure_rows(estimated: list[str], **values: float | None) -> list[tuple[str, Any]]:
    return [
        (f"{name} (estimated)" if name in estimated else name, value)
        for name, value in values.items()
        if name not in _DIRECTED_ROWS
    ]
