"""A twin's measures beside its graph's, with those set apart that should change with its size."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from caronfox._core.progress import progress_bar
from caronfox._core.types import Ints
from caronfox._core.workers import workers
from caronfox.graph import Graph, Kind, degrees_by_kind, skeleton
from caronfox.structure.communities import improve_communities, is_no_loop
from caronfox.structure.statistics import Measured, degree_distance, measure_structure
from caronfox.twins.fidelity.sampled import ESTIMATED, sample_structure

Way = Literal["gluing", "sample", "copies", "scale"]
"""How a twin came to its size."""

_SIZES = "nodes", "edges"
_AS_DEGREES_GROW = "ks", "max_degree", "core", "distance", "strong"
_CHANGES_WITH_SIZE: dict[Way, tuple[str, ...]] = {
    # A hub gains neighbours in many copies, and two from different copies are seldom linked.
    "gluing": (*_SIZES, *_AS_DEGREES_GROW, "transitivity", "assortativity"),
    # Each copy has communities of its own, and lies some steps from the others.
    "copies": (*_SIZES, "modularity", "distance"),
    # A sample of the nodes is cut into pieces, which a larger population joins.
    "sample": (*_SIZES, *_AS_DEGREES_GROW, "giant", "modularity"),
    "scale": (*_SIZES, *_AS_DEGREES_GROW, "giant"),
}
_SAME_SIZE = 0.01  # A twin whose edges are within this share of the graph's has not grown.

# These keep the table from costing more than the twin. Up to so many edges, communities are
# searched for afresh, and past them the known ones are improved.
_MOST_SEARCHED_EDGES = 100_000
# Past so many edges, and so many times the graph's, a twin is sampled.
_MOST_WHOLE_EDGES, _MOST_WHOLE_TIMES = 1_000_000, 2
_MOST_TRIANGLE_STEPS = 2e7  # Triangles that would take more steps to count are sampled.


class _Column(NamedTuple):
    """One graph's figures, and the degrees of which the two graphs' laws are compared."""

    values: dict[str, float]
    estimated: list[str]
    degrees: Ints


@dataclass(frozen=True)
class Fidelity:
    """How close a twin is.

    Attributes:
        real, twin: Each graph's size and measures, by name. NaN is undefined, or not measured.
        estimated: The names of those that come from a sample, or from known communities.
        changes_with_size: The names of those in which a twin of this size should differ.
        distances: The Kolmogorov-Smirnov distances between the degrees: `ks`, and then `ks_out`
            and `ks_in`, or `ks_by_side`.
        kind: The kind of both graphs.
        sampled: Whether the twin was too large to measure whole.
    """

    real: dict[str, float]
    twin: dict[str, float]
    estimated: list[str]
    changes_with_size: list[str]
    distances: dict[str, Any]
    kind: Kind
    sampled: bool

    def record(self) -> dict[str, Any]:
        """All of it, as JSON values."""
        measures = (name for name in self.real if name not in _SIZES)
        return self.distances | {
            "fidelity": {k: {"real": self.real[k], "twin": self.twin[k]} for k in measures},
            "estimated": self.estimated,
            "changes_with_size": self.changes_with_size,
        }

    def _row(self, name: str) -> tuple[Any, ...]:
        title = {"edges": f"{self.kind.edge_word}s", "max_degree": "top degree"}.get(name, name)
        return title + " *" * (name in self.estimated), self.real[name], self.twin[name]

    def rows(self) -> list[tuple[Any, ...]]:
        """A table with its headings. The measures that should hold stand apart from the others."""
        shown = [name for name in self.real if not (self.sampled and math.isnan(self.twin[name]))]
        held = [self._row(name) for name in shown if name not in self.changes_with_size]
        changed = [self._row(name) for name in shown if name in self.changes_with_size]
        if not changed:
            return [("", "real", "twin"), *held]
        heading, gap = ("CHANGES WITH SIZE", "real", "twin"), ("", "", "")
        return [heading, *changed, gap, ("SHOULD HOLD", "real", "twin"), *held]

    def notes(self) -> list[str]:
        """The lines that go under the table."""
        lines = []
        if "ks" not in self.changes_with_size:
            listed = "{ks:.3g}"
            if self.kind is Kind.DIRECTED:
                listed += " ({ks_out:.3g} out, {ks_in:.3g} in)"
            if self.kind is Kind.TWO_MODE:
                listed += " ({ks_by_side[0]:.3g} and {ks_by_side[1]:.3g} by side)"
            lead = "Kolmogorov-Smirnov distance between the degree distributions: "
            lines.append(lead + listed.format(**self.distances))
        if self.estimated:
            lines.append("* estimated")
        if self.sampled:
            lines.append("So large a twin is sampled; `describe --structure` measures the rest.")
        return lines


def _measure_whole(graph: Graph, plain: Graph, known: Ints | None, seed: int) -> Measured:
    communities = None
    if known is not None and plain.n_edges > _MOST_SEARCHED_EDGES:
        edges = plain.edges.compress(is_no_loop(plain), axis=0)
        communities = improve_communities(Graph(edges, len(known)), known)
    return measure_structure(
        graph, seed=seed, communities=communities, most_steps=_MOST_TRIANGLE_STEPS
    )


def _column(seed: int, task: tuple[Graph, Ints | None, bool]) -> _Column:
    graph, communities, sampled = task
    plain = skeleton(graph)
    if sampled:
        values, estimated = sample_structure(graph, plain, seed), list(ESTIMATED)
    else:
        values, estimated, _ = _measure_whole(graph, plain, communities, seed)
    sizes = {"nodes": graph.n_nodes, "edges": graph.n_edges, "max_degree": int(plain.degrees.max())}
    return _Column(sizes | values, estimated, plain.degrees)


def _distances_by_kind(real: Graph, twin: Graph) -> dict[str, Any]:
    if real.kind is Kind.PLAIN:
        return {}
    pairs = zip(degrees_by_kind(real).values(), degrees_by_kind(twin).values(), strict=True)
    first, second = (degree_distance(*pair) for pair in pairs)
    if real.kind is Kind.TWO_MODE:
        return {"ks_by_side": [first, second]}
    return {"ks_out": first, "ks_in": second}


def compare(
    real: Graph,
    twin: Graph,
    *,
    way: Way,
    seed: int,
    communities: Ints | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Fidelity:
    """Measure a graph and its twin.

    Args:
        real: The graph.
        twin: Its twin, of any size, with its planted `communities` if it has any.
        way: How the twin came to its size, which tells what should change with that.
        seed: Fixes the estimates.
        communities: Those that were learnt from the real graph, which saves a search.
        threads: How many to use.
        progress: Show a progress bar.
    """
    sampled = twin.n_edges > max(_MOST_WHOLE_EDGES, _MOST_WHOLE_TIMES * real.n_edges)
    tasks, columns = [(real, communities, False), (twin, twin.communities, sampled)], []
    with workers(threads) as pool, progress_bar(progress) as report:
        report("measuring the graph", 0, len(tasks))
        for column in pool.map(_column, seed, tasks):
            columns.append(column)
            report("measuring the twin", len(columns), len(tasks))
    original, made = columns
    same_size = abs(twin.n_edges / real.n_edges - 1) <= _SAME_SIZE
    return Fidelity(
        original.values,
        made.values,
        [name for name in made.values if name in (*original.estimated, *made.estimated)],
        [
            name
            for name in ("ks", *made.values)
            if name in _CHANGES_WITH_SIZE[way] and not same_size
        ],
        {"ks": degree_distance(original.degrees, made.degrees)} | _distances_by_kind(real, twin),
        real.kind,
        sampled,
    )
