"""Compiled passes over an array of edges."""

from caronfox._core.jit import loop
from caronfox._core.types import Ints


@loop
def count_ends(edges: Ints, degrees: Ints) -> None:
    """Add one to `degrees` at both ends of each edge."""
    for e in range(len(edges)):
        degrees[edges[e, 0]] += 1
        degrees[edges[e, 1]] += 1
