"""The table's edges, wired node by node in the order of rank, with feedback on the triangles.

When a node's turn comes, all edges among earlier nodes are there, so the triangles that each of
its edges closes are known exactly. It draws a random free end, of a kind from its row of the table.
The profile says what share of its pairs of partners should be linked: with four partners and a
share of a half, it is due three triangles. If the random end would leave it short of those, it
takes instead the node that most of its partners have as a neighbour. If it would give too many, it
draws again. What one node misses or overshoots passes to the next of its degree class.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.sorting import sums_between
from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.draft import Draft, below, fits, link
from caronfox.twins.wiring.urns import NOBODY, Urns, peek, put, take

_HALF = 0.5  # Triangles are whole, so a node is short once it lacks this much of one.
_RECENT = 16  # A partner's latest down-neighbours are candidates too, as they have free ends.
_OPENINGS = 16  # How many random ends are tried for a first partner.
_LOOKS = 2  # How many partners' neighbours are searched for one closing edge.
_DRAWS = 24  # How many random ends may clash before an end is left over.
_CHOICES = 8  # A node with too many triangles looks at this many more random ends.
_TURN = 2**32  # More than any tally of one turn.


class Order(NamedTuple):
    """A profile's table and nodes, as the compiled loops read them."""

    closed: Floats
    kind: Ints
    up: Ints
    down: Ints
    first_node: Ints
    """Kind k has the nodes from `first_node[k]` to `first_node[k + 1]`."""
    first_entry: Ints
    """Likewise its entries of `earlier` and `edges`."""
    degree_class: Ints
    earlier: Ints
    edges: Ints

    @classmethod
    def of(cls, profile: Profile) -> "Order":
        """The arrays of this profile, in the types that are compiled for."""
        nodes, table = profile.nodes, profile.table
        first_entry = np.searchsorted(table.later, np.arange(len(profile.first_nodes)))
        starts = profile.first_nodes, first_entry
        by_node, by_kind = (nodes.kind, nodes.up, nodes.down), (*starts, profile.kinds.degree_class)
        counts = (*by_node, *by_kind, table.earlier, table.edges)
        return cls._make([nodes.closed, *(column.astype(np.int32) for column in counts)])


class _Turn(NamedTuple):
    """What the node whose turn it is can choose from, and what it has seen."""

    ends: Urns
    """An urn for each kind, of its nodes' free down ends."""
    row: Urns
    """One urn, of the kinds that the present kind still has edges up to."""
    partner_of: Ints
    from_below: Ints
    """A tally of the partners that have this node as an up-neighbour."""
    score: Ints
    """A tally of the partners that are known to be its neighbours."""


@inline
def _add(tally: Ints, v: int, node: int) -> None:
    """Count the node once more in v's turn. Each turn counts on from its own zero, which rises."""
    at = np.uint32(node)  # Numba checks a signed index, which may count from the end.
    tally[at] = max(tally[at], v * _TURN) + 1


@inline
def _count(tally: Ints, v: int, node: int) -> int:
    return int(max(tally[np.uint32(node)] - v * _TURN, 0))


@inline
def _recent(draft: Draft, node: int) -> slice:
    first = draft.start[node + 1] - draft.downs[node]
    return slice(first, first + min(draft.downs[node], _RECENT))


@inline
def _ups(draft: Draft, node: int) -> slice:
    return slice(draft.start[node], draft.start[node] + draft.ups[node])


@inline
def _meet(draft: Draft, turn: _Turn, v: int, partner: int, searching: bool) -> int:
    """Note a new partner of v, and return the triangles that their edge closes."""
    closes = _count(turn.from_below, v, partner)
    turn.partner_of[partner] = v
    for node in draft.neighbours[_ups(draft, partner)]:
        closes += turn.partner_of[np.uint32(node)] == v
        _add(turn.from_below, v, node)
        if searching:
            _add(turn.score, v, node)
    if searching:
        for node in draft.neighbours[_recent(draft, partner)]:
            _add(turn.score, v, node)
    return int(closes)


@inline
def _is_open(order: Order, draft: Draft, turn: _Turn, v: int, node: int) -> bool:
    """Whether v can take the node as a partner."""
    if not turn.ends.free[node] or turn.row.free[order.kind[node]] <= 0:
        return False
    return bool(turn.partner_of[node] != v and fits(draft, v, node))


@inline
def _best(
    order: Order, draft: Draft, turn: _Turn, v: int, nodes: Ints, best: int, top: float
) -> tuple[int, float]:
    """Of `nodes` and `best`, the open one with the highest score, and then the least filled."""
    for node in nodes:
        score = max(_count(turn.score, v, node), 1)
        if score + 1 > top and _is_open(order, draft, turn, v, node):
            merit = score + turn.ends.free[node] / (order.down[node] + 1)
            if merit > top:
                best, top = node, merit
    return best, top


@inline
def _closing_end(rng: Array, order: Order, draft: Draft, turn: _Turn, v: int) -> int:
    partners, best, top = draft.neighbours[_ups(draft, v)], NOBODY, 0.0
    count = len(partners)
    for look in range(min(_LOOKS, count)):
        newest_first = look == 0 or count <= _LOOKS
        partner = partners[count - 1 - look if newest_first else below(rng, count)]
        above, recent = _ups(draft, partner), _recent(draft, partner)
        best, top = _best(order, draft, turn, v, draft.neighbours[above], best, top)
        best, top = _best(order, draft, turn, v, draft.neighbours[recent], best, top)
        if top >= count:
            break
    return best


@inline
def _closes(draft: Draft, turn: _Turn, v: int, node: int) -> int:
    """The triangles that an edge from v to the node would close."""
    closes = _count(turn.from_below, v, node)
    if draft.ups[v]:
        for above in draft.neighbours[_ups(draft, node)]:
            closes += turn.partner_of[np.uint32(above)] == v
    return int(closes)


@inline
def _random_end(rng: Array, draft: Draft, turn: _Turn, v: int, kind: int) -> int:
    """A free end of this kind or, for `NOBODY`, of one drawn from the row."""
    for _ in range(_DRAWS):
        drawn = peek(rng, turn.row, 0) if kind == NOBODY else kind
        if drawn == NOBODY:
            break
        node = peek(rng, turn.ends, drawn)
        if node != NOBODY and turn.partner_of[node] != v and fits(draft, v, node):
            return node
    return NOBODY


@inline
def _fitting_end(
    rng: Array, order: Order, draft: Draft, turn: _Turn, v: int, least: float, most: float
) -> int:
    """A random end if it closes from `least` to `most` triangles, and else a better one."""
    node = _random_end(rng, draft, turn, v, NOBODY)
    closes = -1 if node == NOBODY else _closes(draft, turn, v, node)
    if closes < least:
        closing = _closing_end(rng, order, draft, turn, v)
        return node if closing == NOBODY else closing
    for _ in range(_CHOICES):
        if closes <= max(most, 0):
            break
        other = _random_end(rng, draft, turn, v, NOBODY)
        fewer = closes if other == NOBODY else _closes(draft, turn, v, other)
        if fewer < closes:
            node, closes = other, fewer
    return node


@inline
def _opening_end(rng: Array, order: Order, draft: Draft, turn: _Turn, v: int, more: int) -> int:
    """A first partner: of some random ends, that with most open neighbours, up to `more`."""
    best, most = NOBODY, -1
    for _ in range(_OPENINGS):
        node = _random_end(rng, draft, turn, v, NOBODY)
        if node == NOBODY:
            break
        found = 0
        for above in draft.neighbours[_ups(draft, node)]:
            found += _is_open(order, draft, turn, v, above)
        if found > most:
            best, most = node, found
        if most >= more:
            break
    return best


@inline
def _pressing_end(
    rng: Array, order: Order, draft: Draft, turn: _Turn, v: int, entry: int
) -> tuple[int, int]:
    """An end of a kind to which the row's later nodes could not give all its edges.

    The search starts at `entry` of the table, and the entry that it reaches is returned too.
    """
    stop, later = order.first_entry[order.kind[v] + 1], order.first_node[order.kind[v] + 1] - v - 1
    for reached in range(entry, stop):
        kind = order.earlier[reached]
        if turn.row.free[kind] > later * (order.first_node[kind + 1] - order.first_node[kind]):
            node = _random_end(rng, draft, turn, v, kind)
            if node != NOBODY:
                return node, reached
    return NOBODY, stop


@inline
def _fewest_nodes(order: Order, turn: _Turn, kind: int) -> float:
    """How many nodes it takes to give some kind all the edges that the row still has for it."""
    most = 0.0
    for other in order.earlier[order.first_entry[kind] : order.first_entry[kind + 1]]:
        nodes = order.first_node[other + 1] - order.first_node[other]
        most = max(most, turn.row.free[other] / max(nodes, 1))
    return most


@inline
def _take_end(order: Order, turn: _Turn, partner: int) -> None:
    take(turn.ends, order.kind[partner], partner)
    take(turn.row, 0, order.kind[partner])


@inline
def _wire_node(
    rng: Array,
    order: Order,
    draft: Draft,
    turn: _Turn,
    v: int,
    in_cliques: float,
    owed: float,
    pressed: bool,
) -> float:
    """Fill v's up ends, first the pressing ones if it is `pressed`. Returns the triangles owed."""
    placed, ups = draft.ups[v], draft.ups[v] + order.up[v]
    pairs = ups * (ups - 1) / 2 - in_cliques
    share: float = order.closed[v] * pairs
    wanted = min(share + owed, pairs)
    searching, made = wanted > 0, -in_cliques  # Its cliques' own triangles are about to be counted.
    for partner in draft.neighbours[_ups(draft, v)]:
        made += _meet(draft, turn, v, partner, searching and ups > placed)
    entry = order.first_entry[order.kind[v] + (not pressed)]
    for count in range(placed + 1, ups + 1):
        due = wanted * (count * (count - 1) / 2 - in_cliques) / max(pairs, 1.0)
        partner, entry = _pressing_end(rng, order, draft, turn, v, entry)
        if partner == NOBODY and count == 1 and wanted >= _HALF:
            partner = _opening_end(rng, order, draft, turn, v, round(wanted / pairs * (ups - 1)))
        if partner == NOBODY:
            # Avoiding every chance triangle would push whole nodes out of their communities.
            least, most = due - made - _HALF, due - made + _HALF + math.sqrt(max(wanted - due, 0))
            partner = _fitting_end(rng, order, draft, turn, v, least, most)
        if partner == NOBODY:
            break
        _take_end(order, turn, partner)
        if count < ups:
            made += _meet(draft, turn, v, partner, searching)
        else:
            made += _closes(draft, turn, v, partner)
        link(draft, v, partner)
    return owed + share - made


@inline
def _wire_leaf(rng: Array, order: Order, draft: Draft, turn: _Turn, v: int) -> None:
    """Fill v's only up end. Most nodes of a sparse graph have no more, and close no triangle."""
    partner = _random_end(rng, draft, turn, v, NOBODY)
    if partner != NOBODY:
        _take_end(order, turn, partner)
        link(draft, v, partner)


@kernel
def _wire(rng: Array, order: Order, draft: Draft, turn: _Turn, in_cliques: Floats) -> None:
    owed = 0.0
    for kind in range(len(order.degree_class)):
        if kind and order.degree_class[kind] != order.degree_class[kind - 1]:
            owed = 0.0
        entries = range(order.first_entry[kind], order.first_entry[kind + 1])
        turn.row.size[0] = 0
        for entry in entries:
            put(turn.row, 0, order.earlier[entry], order.edges[entry])
        stop, fewest = order.first_node[kind + 1], np.inf
        for v in range(order.first_node[kind], stop):
            if stop - v - 1 < fewest:  # The row only shrinks, so the last figure is a bound.
                fewest = _fewest_nodes(order, turn, kind)
            pressed = stop - v - 1 < fewest
            if order.up[v] == 1 and not draft.ups[v] and not pressed:
                _wire_leaf(rng, order, draft, turn, v)
            elif order.up[v] or draft.ups[v] > 1:
                owed = _wire_node(rng, order, draft, turn, v, in_cliques[v], owed, pressed)
            put(turn.ends, kind, v, order.down[v])
        for entry in entries:
            turn.row.free[order.earlier[entry]] = 0


def wire_table(rng: Array, order: Order, draft: Draft, in_cliques: Floats) -> None:
    """Add the table's edges, given each node's pairs of up-neighbours that are `in_cliques`."""
    n_nodes, n_kinds = len(order.kind), len(order.degree_class)
    down = sums_between(order.down, order.first_node)
    rows = sums_between(order.edges, order.first_entry)
    ends, row = Urns.empty(down, n_nodes), Urns.empty(rows.max(keepdims=True), n_kinds)
    partner_of, tallies = np.full(n_nodes, NOBODY, np.int32), np.zeros((2, n_nodes), np.int64)
    _wire(rng, order, draft, _Turn(ends, row, partner_of, *tallies), in_cliques)
