"""`caronfox describe`."""

from caronfox.cli import output
from caronfox.cli.reading import GraphFile, ReadOptions, read


def describe(file: GraphFile, /, *, json: bool = False, reading: ReadOptions | None = None) -> None:
    """Count a graph's nodes, edges and degrees, and show how its file is understood.

    Args:
        file: The graph, or - for standard input.
        json: Print one JSON object.
    """
    from caronfox.io.describe import describe as counts

    result = counts(read(file, reading))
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
        ]
    )
