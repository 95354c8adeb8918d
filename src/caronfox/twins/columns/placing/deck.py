"""`Deck`: what each real history adds to its two nodes, and what would suit each node."""

from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.columns.follows import explained
from caronfox.twins.columns.placing.histories import Histories
from caronfox.twins.columns.runs import starts

# Cycles over the whole span. Slow waves tell when a node is about, and fast ones tell its bursts.
_WAVES = 0.5, 1, 2, 3, 5, 8, 13, 21, 43, 89, 233, 610
_COUNT_WEIGHT = 3.0  # Of a row itself, against one of its values or waves.
_LANES = 8  # Vectors are padded to a multiple of this, so that their sums use SIMD.
_OWN, _OWN_GROUPS = 1.0, 10.0  # What its pattern's own history is worth to a node, as in `dealing`.
_PULL, _MOST_PULL = 0.25, 1.0  # Times the odds that an end explains a value, and at most so much.


def _vectors(histories: Histories, when: Floats | None, values: list[Floats]) -> Array:
    """(histories, 2, width): its rows sent and received, their values, and waves of their times."""
    waves = () if when is None else _WAVES
    width = 2 * (1 + len(values) + len(waves))
    found = np.zeros((len(histories.nodes), 2, -(-width // _LANES) * _LANES), np.float32)
    rows, backward, summed = histories.rows, histories.backward, histories.summed
    for k, term in enumerate([_COUNT_WEIGHT, *(2 * value[rows] - 1 for value in values)]):
        found[:, 0, 2 * k] = found[:, 1, 2 * k + 1] = summed(term * ~backward)
        found[:, 1, 2 * k] = found[:, 0, 2 * k + 1] = summed(term * backward)
    if when is not None:
        turns = (2 * np.pi * when[rows]).astype(np.float32)
        for k, cycles in enumerate(waves, 1 + len(values)):
            # Rounded, as processors differ in the last bit of a sine.
            for place, wave in enumerate((np.cos, np.sin), 2 * k):
                found[:, :, place] = summed(np.round(wave(cycles * turns), 2))[:, None]
    return found


def _habit(histories: Histories, value: Floats) -> tuple[Floats, Floats]:
    """Each history's mean value in standard units, and how much of that each end explains."""
    level = histories.summed(value[histories.rows]) / np.diff(histories.start)
    level = (level - level.mean()) / (level.std() + 1e-9)
    return level, np.array([explained(level, nodes) for nodes in histories.nodes.T])


class Deck(NamedTuple):
    """What is known of the real histories. End 2k + j is node j of history k.

    Attributes:
        vectors: What each end adds to its node.
        node: Each end's real node.
        worth: To a node, of a first and of a second end that was its pattern's.
        marks: Each history's first and last time, and its level of the value that is most a habit.
        lives: The same for each real node.
        pull: How strongly a first and a second end's level is drawn to its node's.
        start: Real node v has the entries from `start[v]` to `start[v + 1]` of `ends`.
        ends: By node, and then in the order in which they began.
    """

    vectors: Array
    node: Ints
    worth: Floats
    marks: Array
    lives: Array
    pull: Floats
    start: Ints
    ends: Ints

    @classmethod
    def of(
        cls, histories: Histories, when: Floats | None, values: list[Floats], grouped: int | None
    ) -> "Deck":
        """`when` and the `values` are from 0 to 1, by real row. Rows have groups at that end."""
        node = histories.nodes.ravel()
        start, by_node = starts(node, node.max() + 1), np.argsort(node, kind="stable")
        marks, habit_share = np.zeros((len(histories.nodes), 3), np.float32), np.zeros(2)
        if when is not None:
            marks[:, :2] = when[
                histories.rows[np.c_[histories.start[:-1], histories.start[1:] - 1]]
            ]
        if habits := [_habit(histories, value) for value in values if value is not when]:
            marks[:, 2], habit_share = max(habits, key=lambda habit: habit[1].max())
        ways = zip((np.minimum, np.maximum, np.add), marks[by_node >> 1].T, strict=True)
        lives = np.column_stack([way.reduceat(own, start[:-1]) for way, own in ways])
        lives[:, 2] /= np.diff(start)
        pull = np.minimum(_PULL * habit_share / (1 - habit_share + 1e-9), _MOST_PULL)
        worth = np.where(np.arange(2) == grouped, _OWN_GROUPS, _OWN)
        vectors = _vectors(histories, when, values).reshape(len(node), -1)
        return cls(vectors, node, worth, marks, lives, pull, start, by_node.astype(np.int32))
