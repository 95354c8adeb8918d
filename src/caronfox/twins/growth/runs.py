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
from caronfox._core.types import Ints
from caronfox.twins.growth.links import Links

COLUMNS = 7
FIRST_ID, ALONE, SHARED, ORDER, TURN, LAST_ID, LAST_RANK = range(COLUMNS)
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
    nodes, row, copies = gluer.nodes, _U(node), gluer.orders.shape[1]
    first, alone, shared = nodes[row, FIRST_ID], nodes[row, ALONE], nodes[row, SHARED]
    single, turn = alone + shared, nodes[row, TURN]
    offset, step = (turn + 0.5) / copies - single, 1 / max(copies - single, 1)
    return _Node(first, single, first + alone, nodes[row, ORDER], turn, offset, step, float(shared))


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


@inline
def is_in_last(gluer: Gluer, u: int, v: int, source: int) -> bool:
    """Whether the last copy has this pair of its wiring. The next node by rank brings only some."""
    rank = min(gluer.nodes[u, LAST_RANK], gluer.nodes[v, LAST_RANK])
    chance = np.int64(_U(source) * _GOLDEN >> _U(32)) * 2.0**-32
    return bool(rank + chance < gluer.last_until)


@kernel
def weight_in_last(gluer: Gluer, pairs: Ints, sources: Ints, weights: Ints) -> int:
    """That of those of these pairs of its wiring which the last copy has."""
    total = 0
    for at in range(len(sources)):
        total += weights[at] * is_in_last(gluer, pairs[at, 0], pairs[at, 1], sources[at])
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
def _glue(gluer: Gluer, links: Links, seen: Ints, out: Glued, repeats: Ints) -> int:
    orders, whole, count, pair = gluer.orders, gluer.orders.shape[1], 0, 0
    for link in range(len(links.source)):
        pair += links.is_first[link]
        source, copy, before = links.source[link], links.wiring[link], count
        u, v = links.pairs[link, 0], links.pairs[link, 1]
        one, other = _node(gluer, u), _node(gluer, v)
        # A pair's key is its two runs, whichever way round this wiring has the nodes.
        one_shift, other_shift = (32, 0) if u < v else (0, 32)
        stop = whole + ((copy == gluer.last_wiring) & is_in_last(gluer, u, v, source))
        uses = 0
        while copy < stop:
            if copy < whole:
                a, b = _id_in(orders, one, copy), _id_in(orders, other, copy)
            else:
                a, b = gluer.nodes[u, LAST_ID], gluer.nodes[v, LAST_ID]
            key = (a - one.first_id) << one_shift | (b - other.first_id) << other_shift
            at = _U(count)
            out.pairs[at, 0], out.pairs[at, 1], out.source[at], out.copy[at] = a, b, source, copy
            count += _is_new(seen, pair, key)
            copy, uses = copy + gluer.wirings, uses + 1
        repeats[link] = uses - (count - before)
    return count


def glue(gluer: Gluer, links: Links, id_type: type = np.int32) -> tuple[Glued, Ints]:
    """The twin's pairs that stand for these links, and how many of each link's were repeats."""
    copies, repeats = gluer.orders.shape[1], np.empty(len(links.source), np.int32)
    most = len(links.source) * (copies // gluer.wirings + 1)
    out = Glued(np.empty((most, 2), id_type), *np.empty((2, most), links.source.dtype))
    seen = np.zeros((max(2 << (copies + 1).bit_length(), _FEWEST_SLOTS), 2), np.int64)
    count = _glue(gluer, links, seen, out, repeats)
    return Glued._make(values[:count] for values in out), repeats
