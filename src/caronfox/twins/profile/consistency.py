"""Checks of a profile that was read from a file. The compiled wiring checks no bounds itself."""

import numpy as np

from caronfox.errors import CaronFoxError
from caronfox.graph import MUTUAL
from caronfox.twins.profile.profile import BRIDGE, Nodes, Profile


def require(holds: object, fault: str) -> None:
    """Raise an error that names the `fault`, unless this `holds`."""
    if not holds:
        raise CaronFoxError(fault)


def _arcs_add_up(nodes: Nodes) -> bool:
    outs, ins, mutual = nodes.arcs.sum(axis=0)
    return outs == ins and mutual % 2 == 0 and np.array_equal(nodes.arcs.sum(axis=1), nodes.degree)


def require_consistent(profile: Profile) -> None:
    """Check every count that the wiring relies on."""
    kinds, nodes, table, cliques = profile.kinds, profile.nodes, profile.table, profile.cliques
    require((nodes.down >= 0).all(), "a node has more ends than its degree")
    shares = np.concatenate([nodes.closed, kinds.clustering])
    require(((shares >= 0) & (shares <= 1)).all(), "a share is not from 0 to 1")
    require((table.earlier <= table.later).all(), "an edge goes up to a later kind")
    require(table.edges.sum() <= nodes.up.sum(), "its edges outnumber its ends")
    seats = np.repeat(cliques.size, cliques.size) * len(kinds.side) + cliques.seat_kind
    slots = cliques.slot_size * len(kinds.side) + nodes.kind[cliques.slot_node]
    require(np.array_equal(np.sort(seats), np.sort(slots)), "its cliques and its nodes disagree")
    require(not profile.directed or _arcs_add_up(nodes), "its arcs do not add up")
    if profile.acyclic:
        one_way = profile.directed and not nodes.arcs[:, MUTUAL].any()
        require(one_way, "it is acyclic, and yet has edges that go both ways")

    # Each seat but a clique's first is linked to the one before it.
    later_seats = np.delete(np.arange(len(seats)), np.cumsum(cliques.size) - cliques.size)
    one = np.concatenate([table.later, cliques.seat_kind[later_seats]])
    other = np.concatenate([table.earlier, cliques.seat_kind[later_seats - 1]])
    require((kinds.piece[one] == kinds.piece[other]).all(), "an edge joins two pieces")
    by_colour = np.zeros((kinds.piece.max() + 1, 2), np.int64)
    np.add.at(by_colour, (profile.pieces(), profile.colours()), 1)
    require((by_colour.sum(axis=1) > 1).all(), "a piece has only one node")
    if profile.bipartite:
        crossing = (kinds.colour[one] != kinds.colour[other]).all() and by_colour.all()
        require(crossing and (cliques.size == BRIDGE).all(), "an edge stays on one side")
