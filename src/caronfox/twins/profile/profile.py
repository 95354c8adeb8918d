"""`Profile`: all that a structured twin knows of a graph. It names no node and no edge.

A node's *kind* is its community, its degree class ⌊log₂ degree⌋ and its role. Nodes are ranked by
kind, the highest class first, and a node's *up* edges go to nodes of earlier rank. Every edge is
counted in one of three ways:

- in a *clique* of three nodes or more, most of whose edges' triangles lie inside it;
- as a *bridge*, which leaves its community, closes no triangle, and is not needed to hold the
  graph together. It is kept as a clique of two, and joins the copies of a larger twin;
- in the *table* of the edges from each kind up to each kind.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import IN, OUT

BRIDGE = 2
"""The size of the cliques that are bridges."""


class Kinds(NamedTuple):
    """One entry for each kind, in the order of rank."""

    community: Ints
    degree_class: Ints
    side: Ints
    giant: Array
    """Whether the kind is in the largest connected piece."""
    clustering: Floats
    """Its nodes' mean local clustering. Nodes of degree 1 have that of the next degree class."""


class Nodes(NamedTuple):
    """One entry for each node, in the order of rank."""

    kind: Ints
    degree: Ints
    up: Ints
    """Its edges in the table that go to earlier nodes."""
    down: Ints
    """Its edges in the table that come from later nodes."""
    closed: Floats
    """The share of linked pairs among its up-neighbours, leaving out pairs within its cliques."""
    arcs: Ints
    """(nodes, 3): its out, in and mutual neighbours. Without directions there is no column."""

    def at(self, nodes: Ints) -> "Nodes":
        """The entries of these nodes."""
        columns: list[Array] = [values[nodes] for values in self]
        return Nodes(*columns)


class Table(NamedTuple):
    """So many `edges` go from kind `later` up to kind `earlier`. Sorted by `later`."""

    later: Ints
    earlier: Ints
    edges: Ints

    @classmethod
    def of(cls, later: Ints, earlier: Ints, count: Ints) -> "Table":
        """The table of these entries, which may repeat and be in any order."""
        keys, entry = np.unique(later.astype(np.int64) << 32 | earlier, return_inverse=True)
        count = np.bincount(entry, count).astype(np.int64)
        keys, count = keys[count > 0], count[count > 0]
        return cls((keys >> 32).astype(np.int32), keys.astype(np.int32), count)


class Cliques(NamedTuple):
    """A clique has a *seat* for each member, and a node has a *slot* for each of its cliques.

    For every size and kind there are as many seats as slots. Which slot takes which seat is not
    kept: a twin draws that.
    """

    size: Ints
    seat_kind: Ints
    """The kinds of the first clique's members, then those of the second, and so on."""
    slot_node: Ints
    slot_size: Ints

    def ends(self, n_nodes: int) -> Ints:
        """Each node's ends in these cliques."""
        return np.bincount(self.slot_node, self.slot_size - 1, n_nodes).astype(np.int64)

    def of_sizes(self, least: int, most: float) -> "Cliques":
        """Those with this many members."""
        cliques, seats, slots = (
            (least <= sizes) & (sizes <= most)
            for sizes in (self.size, np.repeat(self.size, self.size), self.slot_size)
        )
        return Cliques(
            self.size[cliques], self.seat_kind[seats], self.slot_node[slots], self.slot_size[slots]
        )


@dataclass(frozen=True)
class Profile:
    """A graph's structure."""

    kinds: Kinds
    nodes: Nodes
    table: Table
    cliques: Cliques
    origin: Ints | None = None
    """The node of the real graph that each node takes after. A shared model has none."""

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.nodes.kind)

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return int(self.nodes.degree.sum()) // 2

    @property
    def two_mode(self) -> bool:
        """Whether every edge joins the two sides."""
        return bool(self.kinds.side.any())

    @property
    def directed(self) -> bool:
        """Whether edges have directions."""
        return bool(self.nodes.arcs.shape[1])

    def of_nodes(self, by_kind: Array) -> Array:
        """Each node's entry of an array of `kinds`."""
        return by_kind[self.nodes.kind]

    def poles(self) -> Ints:
        """For each node, −1 if it only sends or is on side 0, and 1 if the opposite, or else 0.

        Two nodes of one pole, −1 or 1, cannot be linked.
        """
        nodes = self.nodes
        if self.directed:
            only = (nodes.arcs == nodes.degree[:, None]).astype(np.int8)
            return np.asarray(only[:, IN] - only[:, OUT])
        return np.asarray((2 * self.of_nodes(self.kinds.side) - 1) * self.two_mode, np.int8)

    def reordered(self, order: Ints) -> "Profile":
        """The same profile, in which node `order[v]` has become node v. Kinds keep their places."""
        slot_node = np.argsort(order)[self.cliques.slot_node]
        by_node = np.argsort(slot_node, kind="stable")
        slots = {"slot_node": slot_node[by_node], "slot_size": self.cliques.slot_size[by_node]}
        nodes, cliques = self.nodes.at(order), self.cliques._replace(**slots)
        return replace(self, nodes=nodes, cliques=cliques, origin=self.origin_of(order))

    def origin_of(self, nodes: Ints) -> Ints | None:
        """The real nodes that these take after, if that is known."""
        return None if self.origin is None else self.origin[nodes]

    def sides(self) -> list[Ints]:
        """The nodes of each side. A one-mode graph has one."""
        side = self.of_nodes(self.kinds.side)
        return [np.flatnonzero(side == own) for own in range(1 + self.two_mode)]
