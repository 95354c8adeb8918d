"""`caronfox expect`."""

from dataclasses import asdict

from caronfox.cli import output
from caronfox.cli.measure import MeasureOptions


def expect(
    *,
    measure: MeasureOptions | None = None,
    max_degree: int = 10,
    loops: bool = False,
    json: bool = False,
) -> None:
    """Give a model's exact expected numbers of nodes, edges and nodes of each degree.

    Args:
        max_degree: The last degree to count.
        loops: Count loops.
        json: Print one JSON object.
    """
    from caronfox.models.expectations import DirectedExpectation
    from caronfox.models.expectations import expect as integrate

    resolved = (measure or MeasureOptions()).resolve(loops=loops)
    result = integrate(resolved, max_degree=max_degree, loops=loops)
    if json:
        output.print_json(asdict(result) | {"model": resolved.name, **resolved.parameters})
        return
    print(resolved)
    degrees = [(f"nodes of degree {j}", count) for j, count in result.degree_counts.items()]
    rows = [("nodes", result.nodes), ("edges", result.edges)]
    if isinstance(result, DirectedExpectation):
        rows[1:] = ("arcs", result.edges), ("reciprocity", result.reciprocity)
        for name, counts in ("out", result.out_degree_counts), ("in", result.in_degree_counts):
            degrees += [(f"nodes of {name}-degree {j}", count) for j, count in counts.items()]
    output.print_table([*rows, *degrees])
