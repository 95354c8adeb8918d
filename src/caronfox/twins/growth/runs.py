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
from caronfox._core.types import Floats, Ints
from caronfox.twins.growth.links import Links

FIRST_ID, ALONE, SHARED, ORDER, TURN, LAST_ID, LAST_RANK = range(7)
"""The columns of `Gluer.nodes`:

- the id of its first run;
- how many of its runs have just one copy, and how many share the other copies;
- its row of `Gluer.orders`, and by how much it turns that;
- its id in the last copy, and its rank among the nodes that bring their edges there.
"""

_U = np.uint64
_GOLDEN = _U(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: its multiples are evenly mixed.
_FEWEST_SLOTS = 2**10  # The table of repeats is under half full, and keys seldom meet in this many.


class Gluer(NamedTuple):
    """All that turns the wirings' pairs into the twin's. Copy c has the wiring c mod `wirings`."""

    nodes: Ints
    orders: Ints
    """Each row is the place of every whole copy in one random order."""
    wirings: int
    last_wiring: int
    """That of one more copy, which has only the edges of the first `last_until` nodes by rank."""
    last_until: float


class Glued(NamedTuple):
    """Pairs of the twin, with the `Links.source` and the copy of each."""

    pairs: Ints
    source: Ints
    copy: Ints


class _Node(NamedTuple):
    """A row of `Gluer.nodes`, held where the loop over copies need not read it again."""

    first_id: int
    single: int
    """The first places of its order, which go one to a run."""
    first_shared_id: int
    order: int
    turn: int
    offset: float
    step: float
    shared: float


@inline
def _node(gluer: Gluer, node: int) -> _Node:
    nodes, copies = gluer.nodes, gluer.orders.shape[1]
    first, alone, shared = nodes[node, FIRST_ID], nodes[node, ALONE], nodes[node, SHARED]
    single, turn = alone + shared, nodes[node, TURN]
    offset, step = (turn + 0.5) / copies - single, 1 / max(copies - single, 1)
    return _Node(
        first, single, first + alone, nodes[node, ORDER], turn, offset, step, float(shared)
    )


@inline
def _id_in(orders: Ints, node: _Node, copy: int) -> int:
    """A node's id in a whole copy.

    After one place for each run, the places of its order are shared out unevenly, as atoms of like
    degree differ in weight: the first of R runs has R^(−2/3) of them. So the top hub outgrows the
    rest as the largest of R draws from a power law of index 3 would.
    """
    turned, copies = copy + node.turn, orders.shape[1]
    place = orders[_U(node.order), _U(turned - copies * (turned >= copies))]
    along = max(place + node.offset, 0.0) * node.step
    shared_id = node.first_shared_id + int(node.shared * along * math.sqrt(along))
    return int(node.first_id + place if place < node.single else shared_id)


@kernel
def node_id(gluer: Gluer, node: int, copy: int) -> int:
    """The id of a model node in a whole copy."""
    return _id_in(gluer.orders, _node(gluer, node), copy)


@inline
def is_in_last(gluer: Gluer, links: Links, source: int) -> bool:
    """Whether the last copy has this pair. The node that is next by rank brings some of its own."""
    u, v = links.pairs[source, 0], links.pairs[source, 1]
    rank = min(gluer.nodes[u, LAST_RANK], gluer.nodes[v, LAST_RANK])
    chance = np.int64(_U(source) * _GOLDEN >> _U(32)) * 2.0**-32
    return bool(links.wiring[source] == gluer.last_wiring and rank + chance < gluer.last_until)


@kernel
def weight_in_last(gluer: Gluer, links: Links, sources: Ints, weights: Ints) -> int:
    """That of those of these pairs, with these weights, which the last copy has."""
    total = 0
    for at in range(len(sources)):
        total += weights[at] * is_in_last(gluer, links, sources[at])
    return total


@inline
def _is_new(seen: Ints, pair: int, key: int) -> bool:
    """Note a key in a hash table. Entries that another `pair` left there count as empty."""
    mask = _U(len(seen) - 1)
    slot = (_U(key) * _GOLDEN >> _U(33)) & mask
    while seen[slot, 0] == pair:
        if seen[slot, 1] == key:
            return False
        slot = (slot + _U(1)) & mask
    seen[slot, 0], seen[slot, 1] = pair, key
    return True


@kernel
def _glue(gluer: Gluer, links: Links, seen: Ints, out: Glued) -> int:
    orders, count, pair = gluer.orders, 0, 0
    for link in range(len(links.source)):
        pair += links.is_first[link]
        source = links.source[link]
        u, v = links.pairs[source, 0], links.pairs[source, 1]
        one, other = _node(gluer, u), _node(gluer, v)
        # A pair's key is its two runs, whichever way round this wiring has the nodes.
        one_shift, other_shift = (32, 0) if u < v else (0, 32)
        stop = orders.shape[1] + is_in_last(gluer, links, source)
        for copy in range(links.wiring[source], stop, gluer.wirings):
            if copy < orders.shape[1]:
                a, b = _id_in(orders, one, copy), _id_in(orders, other, copy)
            else:
                a, b = gluer.nodes[u, LAST_ID], gluer.nodes[v, LAST_ID]
            key = (a - one.first_id) << one_shift | (b - other.first_id) << other_shift
            at = _U(count)
            out.pairs[at, 0], out.pairs[at, 1], out.source[at], out.copy[at] = a, b, source, copy
            count += _is_new(seen, pair, key)
    return count


def glue(gluer: Gluer, links: Links, id_type: type) -> Glued:
    """The twin's pairs that stand for these links."""
    copies = gluer.orders.shape[1]
    most = len(links.source) * (copies // gluer.wirings + 1)
    out = Glued(np.empty((most, 2), id_type), np.empty(most, np.int64), np.empty(most, np.int32))
    seen = np.zeros((max(2 << (copies + 1).bit_length(), _FEWEST_SLOTS), 2), np.int64)
    count = _glue(gluer, links, seen, out)
    return Glued(out.pairs[:count], out.source[:count], out.copy[:count])


@kernel
def _weight(gluer: Gluer, links: Links, weights: Floats) -> float:
    """That of all copies of the links, repeats included."""
    total = 0.0
    for source in links.source:
        stop = gluer.orders.shape[1] + is_in_last(gluer, links, source)
        total += weights[source] * len(range(links.wiring[source], stop, gluer.wirings))
    return total


def repeated_weight(gluer: Gluer, links: Links, weights: Floats) -> float:
    """The weight of those copies of the links that `glue` drops."""
    return _weight(gluer, links, weights) - float(
        weights[glue(gluer, links, np.int32).source].sum()
    )
