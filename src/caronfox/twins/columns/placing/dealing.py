"""Dealing the real histories out to a wiring's pairs.

Each end of a history adds a vector to its node. Two pairs swap their histories if that brings their
nodes' sums nearer to those of their patterns. A node is offered histories that its pattern had, but
two nodes never keep the one that their patterns had together: that would be a real pair, renamed.
"""

from typing import Any, NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import inline, kernel, vector
from caronfox._core.order import places_in
from caronfox._core.random import bits, exponential
from caronfox._core.types import Array, Ints
from caronfox.graph import IN, MUTUAL, Kind
from caronfox.twins.columns.placing.deck import Deck
from caronfox.twins.columns.placing.histories import Histories
from caronfox.twins.columns.runs import starts
from caronfox.twins.growth.plan import Wiring

# Costs are in units of what one end of a history that is dealt at random costs its node.
_OUTSIDE = 3.0  # Of a history that lies far outside the life of its node's pattern.
_BOUND = 3.0  # Is gained by a node that has its pattern's first row, or its last.
_REAL = 1e3  # Of a real pair's own history.
_HEAT = 0.3  # What a swap may cost on average in the first sweep. It falls to 0 in the last.
_MOST_SWEEPS, _LEAST_SWEEPS = 400, 10
_OFFERS = 1.2e7  # In all, as far as the sweeps allow.
_NEAR = 24  # Histories that began within so many of each other are contemporaries.


class _Game(NamedTuple):
    """A wiring with a *card* on each pair. A card is one use of a history.

    Attributes:
        pairs: Of model nodes. Where only one sends, it is the first.
        suit: Of each pair: 1 if its history may lie either way round, and else 0.
        pattern: Of each model node.
        excess: Each model node's sum, less its pattern's.
        weight: Of each model node's squared excess.
        card: On each pair.
        end: Of its card's history, that each pair's first node has.
        place: The pair of each card.
        first_card: History k has the cards from `first_card[k]` to `first_card[k + 1]`.
    """

    pairs: Ints
    suit: Array
    pattern: Ints
    excess: Array
    weight: Array
    card: Ints
    end: Ints
    place: Ints
    first_card: Ints


@inline
def _below(rng: Array, count: Any) -> Any:
    return np.int64(bits(rng) >> np.uint64(33)) * count >> 31


@vector
def _growth(vectors: Array, excess: Array, node: int, old: int, new: int) -> Any:
    """How a node's squared excess grows if it has the end `new` in place of `old`."""
    total = np.float32(0)
    for k in range(vectors.shape[1]):
        step = vectors[new, k] - vectors[old, k]
        total += step * (excess[node, k] + excess[node, k] + step)
    return total


@vector
def _overlap(vectors: Array, old: int, new: int, old_too: int, new_too: int) -> Any:
    """Twice the product of two changes to one node."""
    total = np.float32(0)
    for k in range(vectors.shape[1]):
        total += (vectors[new, k] - vectors[old, k]) * (vectors[new_too, k] - vectors[old_too, k])
    return total + total


@kernel
def _misfit(deck: Deck, pattern: int, partner: int, end: int) -> Any:
    """What it costs a node to have this end, whatever else it has."""
    first, last, level = deck.marks[end >> 1, 0], deck.marks[end >> 1, 1], deck.marks[end >> 1, 2]
    born, gone, usual = deck.lives[pattern, 0], deck.lives[pattern, 1], deck.lives[pattern, 2]
    if deck.node[end] == pattern:
        bounds = (first == born) + (last == gone) if born < gone else 0
        return _REAL if deck.node[end ^ 1] == partner else -deck.worth[end & 1] - _BOUND * bounds
    outside = max(born - first, 0.0) + max(last - gone, 0.0)
    late = _OUTSIDE * np.sqrt(outside / (outside + gone - born + 1e-9))
    return late + deck.pull[end & 1] * (level - usual) ** 2


@inline
def _cost(deck: Deck, game: _Game, pair: int, new: int) -> Any:
    """What it costs a pair that its first node has this end in place of its present one."""
    cost = 0.0
    for j in range(2):
        node, old = game.pairs[pair, j], game.end[pair] ^ j
        pattern, partner = game.pattern[node], game.pattern[game.pairs[pair, 1 - j]]
        cost += game.weight[node] * _growth(deck.vectors, game.excess, node, old, new ^ j)
        cost += _misfit(deck, pattern, partner, new ^ j) - _misfit(deck, pattern, partner, old)
    return cost


@inline
def _give(deck: Deck, game: _Game, pair: int, new: int) -> None:
    for j in range(2):
        node, old = game.pairs[pair, j], game.end[pair] ^ j
        for k in range(deck.vectors.shape[1]):
            game.excess[node, k] += deck.vectors[new ^ j, k] - deck.vectors[old, k]
    game.end[pair] = new


@inline
def _any_end(rng: Array, deck: Deck, node: int) -> Any:
    return deck.ends[deck.start[node] + _below(rng, deck.start[node + 1] - deck.start[node])]


@inline
def _offer(rng: Array, deck: Deck, game: _Game, pair: int, side: int) -> Any:
    """An end for the node on this side of the pair."""
    pattern, way = game.pattern[game.pairs[pair, side]], _below(rng, 8)
    if way < 3:  # Any of its pattern's.
        return _any_end(rng, deck, pattern)
    if way == 3:  # A contemporary of the one that it has.
        near = (game.end[pair] ^ side) + 2 * (_below(rng, 2 * _NEAR) - _NEAR)
        return min(max(near, near & 1), len(deck.node) - 2 + (near & 1))
    # One of its pattern's that began when one of its partner's did.
    wanted = _any_end(rng, deck, game.pattern[game.pairs[pair, 1 - side]])
    low, high = deck.start[pattern], deck.start[pattern + 1]
    at, stop = low, high
    while at < stop:
        middle = (at + stop) >> 1
        at, stop = (middle + 1, stop) if deck.ends[middle] < wanted else (at, middle)
    return deck.ends[min(max(at + _below(rng, 4) - 2, low), high - 1)]


@kernel
def _sweep(rng: Array, deck: Deck, game: _Game, heat: float) -> None:
    """Offer each pair another history. The pair that has it gets this one's."""
    for one in range(len(game.pairs)):
        side = _below(rng, 2)
        new = _offer(rng, deck, game, one, side) ^ side
        first, stop = game.first_card[new >> 1], game.first_card[(new >> 1) + 1]
        if first == stop:
            continue
        other = game.place[first + _below(rng, stop - first)]
        if game.suit[other] != game.suit[one] or new & 1 > game.suit[one]:
            continue
        cost = _cost(deck, game, one, new)
        if other == one:
            if cost < 0:
                _give(deck, game, one, new)
            continue
        old, lost = game.end[one], game.end[other]
        given = old ^ _below(rng, 1 + game.suit[one])
        for j in range(2):
            for k in range(2):
                node = game.pairs[one, j]
                if node == game.pairs[other, k]:  # A node of both keeps its end of the history.
                    given = old ^ ((j ^ k) & game.suit[one])
                    shared = _overlap(deck.vectors, old ^ j, new ^ j, lost ^ k, given ^ k)
                    cost += game.weight[node] * shared
        if cost + _cost(deck, game, other, given) < heat * exponential(rng):
            _give(deck, game, one, new)
            _give(deck, game, other, given)
            game.card[one], game.card[other] = game.card[other], game.card[one]
            game.place[game.card[one]], game.place[game.card[other]] = one, other


def _suits(wiring: Wiring, histories: Histories, kind: Kind) -> tuple[Array, Array]:
    """For each pair, and for each history, 1 if it may lie either way round."""
    if kind is Kind.DIRECTED:
        return (wiring.ways == MUTUAL).astype(np.int8), histories.mutual.astype(np.int8)
    counts = len(wiring.pairs), len(histories.nodes)
    suit, real_suit = (np.full(count, kind is Kind.PLAIN, np.int8) for count in counts)
    return suit, real_suit


def _first_deal(rng: np.random.Generator, suit: Array, real_suit: Array, sizes: Ints) -> Ints:
    """A history for each pair. Those of each suit are used evenly, the long as the short."""
    history = np.empty(len(suit), np.int64)
    for own in np.unique(suit):
        pairs, pool = np.flatnonzero(suit == own), rng.permutation(np.flatnonzero(real_suit == own))
        pool = pool if len(pool) else np.arange(len(sizes))
        pool = pool[np.argsort(sizes[pool], kind="stable")]
        evenly = (np.arange(len(pairs)) + 0.5) * (len(pool) / len(pairs))
        history[rng.permutation(pairs)] = pool[evenly.astype(np.int64)]
    return history


def _by_owner(deck: Deck, nodes: Ints, suit: Array, when: Ints) -> tuple[Ints, Ints]:
    """For pairs of real nodes, the side of the one that *owns* each, and a key that says so.

    The owner is the one that most wants its own histories, or else the busier. A key holds the
    suit, the owner, its side if that is fixed, and the pair's place among those by `when`.
    """
    claim = np.diff(deck.start)[nodes] + deck.worth * len(deck.node)
    side, rows = (claim[:, 1] > claim[:, 0]).astype(np.int64), np.arange(len(nodes))
    owner = 3 * nodes[rows, side].astype(np.int64) + np.where(suit, 2, side)
    order = np.argsort(owner << 32 | when[rows, 1 - side], kind="stable")
    return side, owner << 30 | places_in(order) - starts(owner, owner.max() + 1)[owner]


def _to_owners(deck: Deck, patterns: Ints, suit: Array, end: Ints) -> Ints:
    """The same cards, dealt again in order of time so that most pairs have their owner's."""
    history = end >> 1
    real_pairs, middles = deck.node.reshape(-1, 2)[history], (deck.start[:-1] + deck.start[1:]) // 2
    card_side, card_key = _by_owner(deck, real_pairs, suit, np.c_[history, history])
    side, key = _by_owner(deck, patterns, suit, deck.ends[middles][patterns])
    _, pairs, cards = np.intersect1d(key, card_key, assume_unique=True, return_indices=True)
    dealt = np.empty_like(end)
    dealt[pairs] = 2 * history[cards] + (side[pairs] ^ card_side[cards])
    rest = (np.delete(np.arange(len(end)), own) for own in (pairs, cards))
    pairs, cards = (own[np.argsort(suit[own], kind="stable")] for own in rest)
    dealt[pairs] = end[cards]
    return dealt


def _sums(nodes: Ints, ends: Ints, vectors: Array, n_nodes: int) -> Array:
    """For each node, the sum of the vectors of its ends."""
    from scipy.sparse import csr_array

    ones = np.ones(len(nodes), np.float32)
    return np.asarray(csr_array((ones, (nodes, ends)), shape=(n_nodes, len(vectors))) @ vectors)


def deal(
    wiring: Wiring,
    pattern: Ints,
    histories: Histories,
    deck: Deck | None,
    kind: Kind,
    *,
    effort: float,
    seed: int,
) -> Ints:
    """For each pair of the wiring, the end of a history that its first node has.

    With no `deck`, one history is as good as another. `effort` is a share of the usual search.
    """
    rng, inward = seeds.generator(seed, "dealing"), wiring.ways == IN
    suit, real_suit = _suits(wiring, histories, kind)
    history = _first_deal(rng, suit, real_suit, np.diff(histories.start))
    end = (2 * history + rng.integers(1 + suit)).astype(np.int32)
    if deck is None:
        return np.asarray(end ^ inward)

    pairs = np.where(inward[:, None], wiring.pairs[:, ::-1], wiring.pairs).astype(np.int32)
    end = _to_owners(deck, pattern[pairs], suit, end)
    history = end >> 1
    degree, real_degree = np.bincount(pairs.ravel(), minlength=len(pattern)), np.diff(deck.start)
    real = _sums(deck.node, np.arange(len(deck.node)), deck.vectors, len(real_degree))
    due = real[pattern] * (degree / real_degree[pattern]).astype(np.float32)[:, None]
    excess = _sums(pairs.ravel(), np.c_[end, end ^ 1].ravel(), deck.vectors, len(pattern)) - due
    squares = np.bincount(deck.node, np.einsum("ij,ij->i", deck.vectors, deck.vectors))
    weight = (real_degree / squares)[pattern].astype(np.float32)

    place = np.argsort(history, kind="stable").astype(np.int32)
    cards = places_in(place), end, place, starts(history, len(histories.nodes))
    game = _Game(pairs, suit, pattern.astype(np.int32), excess, weight, *cards)
    stream = seeds.stream(seed, "swapping")
    sweeps = int(np.clip(effort * _OFFERS / len(pairs), _LEAST_SWEEPS, _MOST_SWEEPS))
    for left in reversed(range(sweeps)):
        _sweep(stream, deck, game, _HEAT * left / sweeps)
    return np.asarray(end ^ inward)
