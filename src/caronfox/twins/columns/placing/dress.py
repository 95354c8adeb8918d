"""`Dresser`: puts a table's rows on the wirings of a plan."""

from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox._core.workers import Workers
from caronfox.graph import Kind, skeleton
from caronfox.twins.columns.placing import traits
from caronfox.twins.columns.placing.dealing import deal
from caronfox.twins.columns.placing.deck import Deck
from caronfox.twins.columns.placing.histories import Histories
from caronfox.twins.columns.placing.patterns import renamed
from caronfox.twins.columns.real import RealTable
from caronfox.twins.columns.runs import runs, starts
from caronfox.twins.growth.plan import ModelNodes, Wiring

NO_NODE = -1
_SEARCHES = 2  # More wirings than this share the time that so many would take.


class Placed(NamedTuple):
    """Model rows, those of one pair after another.

    Attributes:
        rows: The real row of each.
        slots: (rows, 2): which node of its pair is its source, and which its target, or `NO_NODE`.
    """

    rows: Ints
    slots: Array


class _Lessons(NamedTuple):
    """What every wiring is dressed from. Real node v's `solo` rows begin at `solo_start[v]`."""

    kind: Kind
    real_pairs: Ints
    classes: Array | None
    histories: Histories
    grouped: int | None
    deck: Deck | None
    solo: Ints
    solo_start: Ints
    solo_missing: Array

    @classmethod
    def of(cls, real: RealTable) -> "_Lessons":
        ends, graph = real.table.ends, real.table.graph
        histories, grouped, deck = Histories.of(ends, real.by_time), real.grouped_end, None
        if real.columns or len(histories.rows) > len(histories.nodes) + histories.mutual.sum():
            when = None if real.clock is None else real.clock.ranks
            deck = Deck.of(histories, when, traits.row_values(real), grouped)
        source, target = ends[real.by_time].T
        node = np.maximum(source, target)
        is_solo = (source == target) | (np.minimum(source, target) < 0)
        is_solo &= (node >= 0) & (node < graph.n_nodes)
        solo = real.by_time[is_solo][np.argsort(node[is_solo], kind="stable")]
        solos = solo, starts(node[is_solo], graph.n_nodes), ends[solo] < 0
        classes = traits.all_classes(real)
        return cls(graph.kind, skeleton(graph).edges, classes, histories, grouped, deck, *solos)


def _solo_rows(
    rng: np.random.Generator, lessons: _Lessons, pairs: Ints, origin: Ints, degree: Ints
) -> tuple[Ints, Placed]:
    """Each node's loops and rows with a missing id, and the pair of its own that each rides on.

    They are its pattern's, and more or fewer in step with its `degree`.
    """
    first, real_count = lessons.solo_start[origin], np.diff(lessons.solo_start)[origin]
    due = real_count * degree / np.bincount(lessons.real_pairs.ravel())[origin]
    count = (due + rng.random(len(due))).astype(np.int64)
    node = np.repeat(np.arange(len(origin)), count)
    place = np.arange(len(node)) - np.repeat(np.cumsum(count) - count, count)
    solo = first[node] + ((place + 0.5) * real_count[node] / count[node]).astype(np.int64)
    start = starts(pairs.ravel(), len(origin))
    at = start[node] + (rng.random(len(node)) * np.diff(start)[node]).astype(np.int64)
    pair, slot = np.divmod(np.argsort(pairs.ravel(), kind="stable")[at], 2)
    slots = np.where(lessons.solo_missing[solo], NO_NODE, slot[:, None]).astype(np.int8)
    return pair, Placed(lessons.solo[solo], slots)


def _dress(
    shared: tuple[_Lessons, ModelNodes], task: tuple[Wiring, float, int]
) -> tuple[Wiring, Placed]:
    (lessons, nodes), (wiring, effort, seed) = shared, task
    degree = np.bincount(wiring.pairs.ravel(), minlength=len(nodes.origin))
    if lessons.classes is not None:
        wiring = renamed(
            wiring,
            nodes.origin,
            nodes.group,
            lessons.real_pairs,
            lessons.classes,
            exact=lessons.grouped is not None,
            effort=effort,
            seed=seed,
        )
    histories = lessons.histories
    ends = deal(
        wiring, nodes.origin, histories, lessons.deck, lessons.kind, effort=effort, seed=seed
    )
    entries, pair = runs(histories.start, ends >> 1)
    source = (histories.backward[entries] ^ (ends & 1)[pair]).astype(np.int8)
    placed = Placed(histories.rows[entries], np.column_stack([source, 1 - source]))
    if len(lessons.solo):
        degree *= np.bincount(wiring.pairs.ravel(), minlength=len(degree)) > 0
        rng = seeds.generator(seed, "solo rows")
        ridden, solo = _solo_rows(rng, lessons, wiring.pairs, nodes.origin, degree)
        pair = np.concatenate([pair, ridden])
        order = np.argsort(pair, kind="stable")
        placed = Placed(*(np.concatenate(both)[order] for both in zip(placed, solo, strict=True)))
    return wiring._replace(weights=np.bincount(pair)), placed


class Dresser:
    """A `Dress` that remembers what it has placed.

    Attributes:
        origin: The real node that each model node takes after.
        placed: The model rows of all the wirings, whose pairs have as many as their weights say.
    """

    origin: Ints
    placed: Placed

    def __init__(self, real: RealTable, seed: int, pool: Workers, *, glued: bool) -> None:
        self._real, self._seed, self._pool, self._glued = real, seed, pool, glued

    def __call__(self, wirings: list[Wiring], nodes: ModelNodes) -> list[Wiring]:
        if len(wirings) > 1:
            # They must agree on each node's community, though gluing mixes the leaves anyway.
            is_leaf = np.bincount(wirings[0].pairs.ravel(), minlength=len(nodes.origin)) == 1
            community = np.where(is_leaf & self._glued, 0, nodes.community.astype(np.int64) + 1)
            nodes = nodes._replace(group=nodes.group * (community.max() + 1) + community)
        effort = min(1.0, _SEARCHES / len(wirings))
        tasks = [
            (own, effort, seeds.child(self._seed, "dress", at)) for at, own in enumerate(wirings)
        ]
        found = self._pool.map(_dress, (_Lessons.of(self._real), nodes), tasks)
        dressed, placed = zip(*found, strict=True)
        self.origin = nodes.origin
        self.placed = Placed(*map(np.concatenate, zip(*placed, strict=True)))
        if len(wirings) > 1:
            return list(dressed)
        # A lone wiring keeps its names, and so its planted communities. The patterns move instead.
        self.origin = nodes.origin.copy()
        self.origin[wirings[0].pairs] = nodes.origin[dressed[0].pairs]
        return [wirings[0]._replace(weights=dressed[0].weights)]
