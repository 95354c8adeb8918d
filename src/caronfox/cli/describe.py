"""`caronfox describe`."""

from typing import Any

from caronfox.cli import output
from caronfox.cli.reading import GraphFile, ReadOptions, read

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
    """Count a graph's nodes, edges and degrees, and show how its file is understood.

    Args:
        file: The graph, a folder of shards, or - for standard input.
        structure: Also measure triangles, mixing, communities, pieces, cores and distances. The
            graph must fit in memory.
        json: Print one JSON object.
    """
    from caronfox.io.describe import describe as counts
    from caronfox.io.parts import is_shards

    if is_shards(file) and not structure and not (reading and reading.directed):
        result = _streamed(file, reading)
    else:
        result = counts(read(file, reading), structure=structure)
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


def _structure_rows(estimated: list[str], **values: float | None) -> list[tuple[str, Any]]:
    return [
        (f"{name} (estimated)" if name in estimated else name, value)
        for name, value in values.items()
        if name not in _DIRECTED_ROWS
    ]


def _streamed(folder: str, reading: ReadOptions | None) -> dict[str, Any]:
    from caronfox._core.progress import progress_bar
    from caronfox.io.shards.read import describe_folder

    reading = reading or ReadOptions()
    with progress_bar(True) as report:
        return describe_folder(folder, reading, loops=reading.loops, report=report)
