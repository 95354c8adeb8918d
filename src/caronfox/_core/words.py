"""Wording that several messages share."""


def plural(number: int, noun: str) -> str:
    """Such as "1 edge" and "1,024 edges"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nodes_and_edges(nodes: int, edges: int, directed: bool = False) -> str:
    """Such as "2 nodes and 1 edge", or "2 nodes and 2 arcs"."""
    return f"{plural(nodes, 'node')} and {plural(edges, 'arc' if directed else 'edge')}"
