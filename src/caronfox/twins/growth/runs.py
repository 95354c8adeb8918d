"""From a model node and a copy to a node of the twin, with no table of the twin's size.

Each model node puts its copies in an order of its own, and deals them into runs. A run is one node
of the twin. If six copies make the runs {0, 4, 5}, {1, 3} and {2}, a node of degree 2 becomes
three, of degrees 6, 4 and 2.

Two copies can link the same two runs only if they link the same two model nodes. So all copies of
one pair of model nodes are glued together, and their repeats are dropped on the spot.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Floats, Ints

FIRST_ID, ALONE, SHARED, ORDER, TURN, LAST_ID = range(6)
"""The columns of `Gluer.nodes`:

- the id of its first run;
- how many of its runs have just one copy, and how many share the other copies;
- its row of `Gluer.orders`, and by how much it turns that;
- its id in the last copy.
"""

_U = np.uint64
_GOLDEN = _U(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: its multiples are evenly mixed.
_MIXER = _U(0xD6E8FEB86659FD93)  # An odd number whose bits are well mixed.


class Gluer(NamedTuple):
    """All that turns the wirings' pairs into the twin's. Copy c has the wiring c mod `wirings`."""

    nodes: Ints
    orders: Ints
    """Each row is the place of every whole copy in one random order."""
    wirings: int
    last_wiring: int
    """That of one more copy, which has only the pairs whose `Links.entry` is under `last_until`."""
    last_until: float


class Links(NamedTuple):
    """The pairs of all wirings, with equal ones side by side."""

    pairs: Ints
    wiring: Array
    entry: Floats
    source: Ints

    def at(self, chosen: Array | slice) -> "Links":
        """Some of them."""
        columns: list[Array] = [column[chosen] for column in self]
        return Links(*columns)


class Glued(NamedTuple):
    """Pairs of the twin, with the `Links.source` and the copy of each."""

    pairs: Ints
    source: Ints
    copy: Ints


@inline
def node_id(gluer: Gluer, node: int, copy: int) -> int:
    """The id of a model node in a whole copy.

    The first places of its order go one to a run. The others are shared out unevenly, as atoms of
    like degree differ in weight: the first of R runs has R^(−2/3) of them. So the top hub outgrows
    the rest as the largest of R draws from a power law of index 3 would.
    """
    nodes, copies = gluer.nodes, gluer.orders.shape[1]
    first, alone, shared = nodes[node, FIRST_ID], nodes[node, ALONE], nodes[node, SHARED]
    turned = copy + nodes[node, TURN]
    place = gluer.orders[nodes[node, ORDER], turned - copies if turned >= copies else turned]
    if place < alone + shared:
        return int(first + place)
    along = (place - alone - shared + (nodes[node, TURN] + 0.5) / copies) / (
        copies - alone - shared
    )
    return int(first + alone + int(shared * along * math.sqrt(along)))


@inline
def _is_new(seen: Ints, pair: int, one: int, other: int) -> bool:
    """Note two ids in a hash table. Entries that another `pair` left there count as empty."""
    mask = len(seen) - 1
    slot = np.int64((_U(one) * _GOLDEN + _U(other) * _MIXER) >> _U(33)) & mask
    while seen[slot, 0] == pair:
        if seen[slot, 1] == one and seen[slot, 2] == other:
            return False
        slot = (slot + 1) & mask
    seen[slot, 0], seen[slot, 1], seen[slot, 2] = pair, one, other
    return True


@kernel
def _glue(gluer: Gluer, links: Links, seen: Ints, out: Glued) -> int:
    copies, count, pair, before = gluer.orders.shape[1], 0, 0, (-1, -1)
    for link in range(len(links.source)):
        u, v = int(links.pairs[link, 0]), int(links.pairs[link, 1])
        if (min(u, v), max(u, v)) != before:
            pair, before = pair + 1, (min(u, v), max(u, v))
        wiring = links.wiring[link]
        in_last = wiring == gluer.last_wiring and links.entry[link] < gluer.last_until
        for copy in range(wiring, copies + in_last, gluer.wirings):
            if copy < copies:
                one, other = node_id(gluer, u, copy), node_id(gluer, v, copy)
            else:
                one, other = gluer.nodes[u, LAST_ID], gluer.nodes[v, LAST_ID]
            if _is_new(seen, pair, min(one, other), max(one, other)):
                out.pairs[count, 0], out.pairs[count, 1] = one, other
                out.source[count], out.copy[count] = links.source[link], copy
                count += 1
    return count


def glue(gluer: Gluer, links: Links, id_type: type) -> Glued:
    """The twin's pairs that stand for these links."""
    copies = gluer.orders.shape[1]
    most = len(links.source) * (copies // gluer.wirings + 1)
    out = Glued(np.empty((most, 2), id_type), np.empty(most, np.int64), np.empty(most, np.int32))
    seen = np.zeros((2 << (copies + 1).bit_length(), 3), np.int64)  # It is under half full.
    count = _glue(gluer, links, seen, out)
    return Glued(out.pairs[:count], out.source[:count], out.copy[:count])
