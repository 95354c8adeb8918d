"""What GML, GraphML, Pajek and graph libraries share: declared nodes, and edges between keys."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from caronfox._core import memory
from caronfox._core.types import Array, Ints
from caronfox.errors import ReadError
from caronfox.io.cells import is_zero, shown
from caronfox.io.source import labels as _labels
from caronfox.io.source.build import BATCH_ROWS, Batch, Nodes, Source, zeros_note

_ITEMS_BETWEEN_CHECKS = 2**19
_NODE_BYTES, _END_BYTES = 300, 30  # As Python objects, while the file is parsed.
_SIDES = {"0": 0, "false": 0, "0.0": 0, "1": 1, "true": 1, "1.0": 1}


def two_sides(values: Sequence[object], edges: Ints, wanted: bool | None) -> Array | None:
    """Each node's side, if `values` are all 0 or 1 (or false or true) and each edge joins both."""
    sides = np.array([_SIDES.get(str(value).strip().lower(), -1) for value in values], np.int8)
    found = len(edges) and sides.min() >= 0 and (sides[edges[:, 0]] != sides[edges[:, 1]]).all()
    if wanted and not found:
        raise ReadError("two modes need each node's side, as a 0 or 1 in `bipartite` or `type`")
    return sides if found and wanted is not False else None


def are_distinct(names: Sequence[str | None], sides: Array | None) -> bool:
    """Whether every node has a name, and no other node on its side has the same."""
    keys = names if sides is None else list(zip(names, sides.tolist(), strict=True))
    return all(names) and len(set(keys)) == len(names)


def indexed_source(edges: Ints, nodes: Nodes, notes: list[str], directed: bool | None) -> Source:
    """The source for (E, 2) indices into `nodes`."""
    labels, sides = nodes.labels, nodes.sides
    if isinstance(labels, list) and (numbers := _labels.integers(labels)) is not None:
        labels = numbers

    def batches() -> Iterator[Batch]:
        for start in range(0, len(edges), BATCH_ROWS):
            part = edges[start : start + BATCH_ROWS]
            if sides is not None:
                part = np.where(sides[part[:, :1]] == 0, part, part[:, ::-1])
            yield _labels.take(labels, part[:, 0]), _labels.take(labels, part[:, 1])

    return Source(batches(), notes, sides is not None, len(labels), directed=directed, known=nodes)


def sparse_source(matrix: Any, bipartite: bool | None) -> Source:
    """The entries of a SciPy matrix that are not zero. One that is not square is bipartite."""
    if matrix.ndim != 2:
        raise ReadError("a sparse array must have two dimensions")
    matrix = matrix.tocoo(copy=True)
    if (matrix.data != matrix.data).any():
        raise ReadError("it holds NaN, which is neither an edge nor the lack of one")
    if matrix.data.min(initial=0) < 0:  # Only then can an entry's duplicates cancel.
        matrix.sum_duplicates()
    stored = matrix.data != 0
    rows, width = matrix.shape
    bipartite = rows != width if bipartite is None else bipartite
    nodes = rows + width if bipartite else max(rows, width)
    ends = matrix.row[stored], matrix.col[stored]
    return Source([ends], ["SciPy sparse matrix"], bipartite, nodes)


class Declared:
    """Collects nodes and edges in any order."""

    def __init__(self) -> None:
        self._places: dict[str, int] = {}
        self._nodes: dict[int, tuple[str | None, object, Mapping[str, object]]] = {}
        self._first_lines: list[int] = []
        self._ends: list[int] = []
        self._directions: list[bool | None] = []
        self._zeros = 0

    def _place(self, key: str, line: int) -> int:
        place = self._places.setdefault(key, len(self._places))
        if place == len(self._first_lines):
            self._first_lines.append(line)
            self._check_memory(place)
        return place

    def _check_memory(self, count: int) -> None:
        if count % _ITEMS_BETWEEN_CHECKS == 0:
            size = _NODE_BYTES * len(self._places) + _END_BYTES * len(self._ends)
            advice = "save it as an edge list, which can be streamed with `fit --sample P`"
            memory.require(size, f"a file of over {len(self._places):,} nodes", advice)

    def node(
        self,
        line: int,
        key: str | None,
        name: str | None,
        side: object,
        attributes: Mapping[str, object],
    ) -> None:
        """Declare the node that edges call `key`."""
        if not key:
            raise ReadError(f"line {line} has a node with no id")
        if (place := self._place(key, line)) in self._nodes:
            raise ReadError(f"line {line} declares the node {shown(key)} a second time")
        self._nodes[place] = name, side, attributes

    def edge(
        self, line: int, one: str | None, two: str | None, directed: bool | None, weight: str = ""
    ) -> None:
        """Add an edge between two keys, with what is said of its direction, unless it weighs 0."""
        if not one or not two:
            raise ReadError(f"line {line} has an edge that lacks its source or its target")
        ends = self._place(one, line), self._place(two, line)
        if weight and is_zero(weight.strip()):
            self._zeros += 1
            return
        self._ends += ends
        self._directions.append(directed)
        self._check_memory(len(self._ends))

    @property
    def keys(self) -> list[str]:
        """The keys of the nodes."""
        return list(self._places)

    def source(self, kind: str, *, prefer_names: bool, bipartite: bool | None) -> Source:
        """The graph, labelled by the nodes' names if they can serve, and else by their keys."""
        keys = self.keys
        if self._nodes and len(self._nodes) < len(keys):
            place = next(i for i in range(len(keys)) if i not in self._nodes)
            raise ReadError(
                f"line {self._first_lines[place]} has an edge to {shown(keys[place])}, "
                "and no such node is declared"
            )
        declared = [self._nodes.get(place, (None, None, {})) for place in range(len(keys))]
        edges = np.array(self._ends, np.int64).reshape(-1, 2)
        sides = two_sides([side for _, side, _ in declared], edges, bipartite)
        names = [name for name, _, _ in declared]
        if prefer_names and are_distinct(names, sides):
            keys, naming = list(map(str, names)), "labels"
        else:
            naming = "ids" + " (labels are missing or repeated)" * (prefer_names and any(names))
        nodes = Nodes(keys, sides, lambda: [attributes for _, _, attributes in declared])
        notes = [kind, f"nodes named by their {naming}", *zeros_note(self._zeros)]
        said = set(self._directions)
        directed = True if True in said else False if said == {False} else None
        source = indexed_source(edges, nodes, notes, directed)
        if directed and False in said:
            undirected = edges[[own is False for own in self._directions]]
            source.returns = indexed_source(undirected[:, ::-1], nodes, [], None).batches
        return source
