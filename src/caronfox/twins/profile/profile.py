"""`Profile`: all that a structured twin knows of a graph. It names no node and no edge.

A node's *kind* is its community, its degree class ⌊log₂ degree⌋ and its role. Nodes are ranked by
kind, the highest class first, and a node's *up* edges go to nodes of earlier rank. Every edge is
counted in one of three ways:

- in a *clique* of three nodes or more, most of whose edges' triangles lie inside it;
- as a *bridge*, which leaves its community, closes no triangle, and is not needed to hold the
  graph together. It is kept as a clique of two, and joins the copies of a larger twin;
- in the *table* of the edges from each kind up to each kind.

Three facts of a node hold in every wiring, and so also where several wirings are glued: its
*piece*, its *colour* if the graph is bipartite, and its *place* if the graph is acyclic.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.sorting import order_by, sorted_pairs
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import IN, MUTUAL, OUT

BRIDGE = 2
"""The size of the cliques that are bridges."""


class Kinds(NamedTuple):
    """One entry for each kind, in the order of rank."""

    community: Ints
    degree_class: Ints
    side: Ints
    """As the graph declares it. A graph of one mode has only side 0."""
    clustering: Floats
    """Its nodes' mean local clustering. Nodes of degree 1 have that of the next degree class."""
    piece: Ints
    """No edge joins two pieces. The largest is 0."""
    held: Array
    """A piece's nodes that are held are connected. All are, in a graph's own profile."""
    colour: Ints
    """Every edge joins colour 0 to colour 1, unless all have 0. With two modes it is the side."""
    cell: Ints
    """The community or, in a graph in space, a band of it. Cells are numbered by depth."""

    @property
    def giant(self) -> Array:
        """Whether each kind is in the largest connected piece."""
        return np.asarray(self.held & (self.piece == 0))

    def at(self, kinds: Ints) -> "Kinds":
        """The entries of these kinds."""
        return Kinds._make(values[kinds] for values in self)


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
    level: Ints
    """In an acyclic graph no arc leads to a lower level, and the first is 1. Otherwise it is 0."""

    def at(self, nodes: Ints) -> "Nodes":
        """The entries of these nodes."""
        columns: list[Array] = [
            values.take(nodes, axis=0) if values.size else values[nodes] for values in self
        ]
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
    in_space: bool = False
    """Whether the graph has the even degrees and long distances of a road map or a grid."""

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.nodes.kind)

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return int(self.nodes.degree.sum()) // 2

    @property
    def n_arcs(self) -> int:
        """The number of arcs, of which a mutual pair has two, or without directions of edges."""
        mutual_ends = self.nodes.arcs[:, MUTUAL].sum() if self.directed else 0
        return self.n_edges + int(mutual_ends) // 2

    @property
    def two_mode(self) -> bool:
        """Whether the graph declares two sides."""
        return bool(self.kinds.side.any())

    @property
    def bipartite(self) -> bool:
        """Whether every edge joins the two colours, be they declared as sides or not."""
        return bool(self.kinds.colour.any())

    @property
    def acyclic(self) -> bool:
        """Whether the graph has directions, and no path along them comes back."""
        return bool(self.nodes.level[0])

    @property
    def forest(self) -> bool:
        """Whether the graph has no cycle, with directions set aside."""
        n_pieces = len(np.unique(self.kinds.piece))
        return bool(self.kinds.held.all()) and self.n_edges == self.n_nodes - n_pieces

    @property
    def has_bands(self) -> bool:
        """Whether some community is cut into cells, which keep the graph's long distances."""
        return len(np.unique(self.kinds.cell)) > len(np.unique(self.kinds.community))

    @property
    def directed(self) -> bool:
        """Whether edges have directions."""
        return bool(self.nodes.arcs.shape[1])

    @cached_property
    def first_nodes(self) -> Ints:
        """Kind k has the nodes from `first_nodes[k]` to `first_nodes[k + 1]`."""
        kinds = np.arange(len(self.kinds.side) + 1, dtype=self.nodes.kind.dtype)
        return np.searchsorted(self.nodes.kind, kinds)

    def of_nodes(self, by_kind: Array) -> Array:
        """Each node's entry of an array of `kinds`."""
        return np.repeat(by_kind, np.diff(self.first_nodes), axis=0)

    def pieces(self) -> Ints:
        """Each node's piece."""
        return self.of_nodes(self.kinds.piece)

    def colours(self) -> Ints:
        """Each node's colour."""
        return self.of_nodes(self.kinds.colour)

    def places(self) -> Ints | None:
        """If it is acyclic, each node's place in an order in which every arc goes forward."""
        return places_in(order_by(self.nodes.level)) if self.acyclic else None

    def poles(self) -> Ints:
        """−1, 0 or 1 for each node, where two nodes at −1, or two at 1, should not be linked.

        The poles are the two colours or, if there are none, the nodes that only send and those
        that only receive.
        """
        nodes = self.nodes
        if self.directed and not self.bipartite:
            only = (nodes.arcs == nodes.degree[:, None]).astype(np.int8)
            return np.asarray(only[:, IN] - only[:, OUT])
        return np.asarray((2 * self.colours() - 1) * self.bipartite, np.int8)

    def reordered(self, order: Ints) -> "Profile":
        """The same profile, in which node `order[v]` has become node v. Kinds keep their places."""
        slots = sorted_pairs(places_in(order).take(self.cliques.slot_node), self.cliques.slot_size)
        cliques = Cliques(self.cliques.size, self.cliques.seat_kind, *slots)
        nodes, origin = self.nodes.at(order), self.origin_of(order)
        return replace(self, nodes=nodes, cliques=cliques, origin=origin)

    def origin_of(self, nodes: Ints) -> Ints | None:
        """The real nodes that these take after, if that is known."""
        return None if self.origin is None else self.origin.take(nodes)

    def sides(self) -> list[Ints]:
        """The nodes of each side. A one-mode graph has one."""
        side = self.of_nodes(self.kinds.side)
        return [np.flatnonzero(side == which) for which in range(1 + self.two_mode)]
