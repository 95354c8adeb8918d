"""`TwinNodes`: the twin's nodes, with their ids and their traits."""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core import seeds
from caronfox._core.types import Ints
from caronfox.errors import CaronFoxError
from caronfox.twins.columns.column import Column, is_bytes
from caronfox.twins.columns.looks import Look, look_of
from caronfox.twins.columns.noise import permuted
from caronfox.twins.columns.real import RealTable
from caronfox.twins.columns.treatments.base import Scope
from caronfox.twins.growth.plan import Plan

_PART_NODES = 2**17
_FAR = 10  # The other side's ids are out of reach if they are this many times this side's.


def _barred(own: Any, other: Any, count: int) -> Any:
    """Those of the other side's ids that a new one of this side could be."""
    if own.type != other.type:
        return None
    if is_bytes(own.type):
        return other
    reach = _FAR * (float(pc.max(own).as_py()) + count)
    return other.filter(pc.less(other.cast(pa.float64(), safe=False), reach))


def distinct(nodes: Ints, models: Ints) -> tuple[Ints, Ints, Ints]:
    """Each row's place among the distinct nodes, or −1 if it has none; those; and their models."""
    encoded = pa.array(nodes, mask=nodes < 0).dictionary_encode()
    place = encoded.indices.fill_null(-1).to_numpy()
    their_models = np.empty(len(encoded.dictionary) + 1, models.dtype)
    their_models[place] = models
    return place, encoded.dictionary.to_numpy().astype(np.int64), their_models[:-1]


class TwinNodes:
    """The plan's nodes, and after them *lone* ones, which have no edge.

    Lone node j takes after the real one `lone[j % len(lone)]`, which is also a model node, after
    those of the plan.

    Attributes:
        count: How many there are in all.
        n_parts: How many parts hold them.
        pattern: The real node of each model node.
    """

    def __init__(
        self, real: RealTable, plan: Plan, origin: Ints, times: float, secret: int
    ) -> None:
        self._real, self._secret, n_linked = real, secret, real.table.graph.n_nodes
        self.lone = n_linked + seeds.generator(secret, "lone").permutation(
            len(real.sides) - n_linked
        )
        self.n_linked, self.n_models = plan.n_nodes, plan.profile.n_nodes
        self.pattern = np.concatenate([origin, self.lone])
        self._growth = plan.n_nodes / n_linked
        self.n_lone = max(
            round(self._growth * len(self.lone)), math.ceil(min(times, 1) * len(self.lone))
        )
        self.count = self.n_linked + self.n_lone
        self._are_models = plan.n_copies == 1 and plan.n_nodes == self.n_models
        self._are_models &= self.n_lone <= len(self.lone) and times >= 1

        self._plan, self._linked_sizes = plan, plan.side_sizes
        self.n_parts = plan.n_node_parts + math.ceil(self.n_lone / _PART_NODES)
        self._lone_before = [
            np.append(0, np.cumsum(real.sides[self.lone] == side)) for side in (0, 1)
        ]
        self._sizes = [
            size + int(self._lone_place(side, np.array(self.n_lone)))
            for side, size in enumerate(plan.side_sizes)
        ]
        self._looks = [self._look(side) for side in range(len(self._sizes))]
        if any(real.keeps_ids) and not (self._are_models and self.count <= len(real.sides)):
            raise CaronFoxError("real ids can be kept only in a twin of the table's own size")

    def _look(self, side: int) -> Look:
        ids = [own.drop_null() for own in self._real.ids]
        barred = _barred(ids[side], ids[1 - side], self.count) if len(ids) == 2 else None
        return look_of(ids[side], self.count, self._secret, barred)

    def _lone_place(self, side: int, lone: Ints) -> Ints:
        """How many lone nodes of this side come before each of these."""
        rounds, place = np.divmod(lone, max(len(self.lone), 1))
        return np.asarray(rounds * self._lone_before[side][-1] + self._lone_before[side][place])

    def part(self, number: int) -> tuple[Ints, Ints]:
        """Some of the nodes, and the model node of each."""
        if number < self._plan.n_node_parts:
            return self._plan.node_part(number)[:2]
        first = (number - self._plan.n_node_parts) * _PART_NODES
        lone = np.arange(first, min(first + _PART_NODES, self.n_lone))
        return self.n_linked + lone, self.n_models + lone % len(self.lone)

    def ids(self, side: int, nodes: Ints, models: Ints) -> Any:
        """The ids of some nodes of one side."""
        if self._real.keeps_ids[side]:
            return self._real.ids[side].take(self.pattern[models])
        if self.n_lone:  # They are mixed in, so that an id does not tell who has an edge.
            size, lone = self._linked_sizes[side], nodes >= self.n_linked
            nodes = nodes - sum(self._linked_sizes[:side])
            nodes[lone] = size + self._lone_place(
                side, nodes[lone] - sum(self._linked_sizes[side:])
            )
            nodes = sum(self._sizes[:side]) + permuted(self._secret, nodes, self._sizes[side])
        return self._looks[side](nodes)

    def some_ids(self, side: int, numbers: Ints) -> Any:
        """The id of a node of this side for each number. Near numbers get different ones."""
        size = self._linked_sizes[side]
        nodes = sum(self._linked_sizes[:side]) + permuted(self._secret // 2, numbers % size, size)
        return self.ids(side, nodes, nodes)

    @property
    def first_id(self) -> int | None:
        """That of node 0, if the ids are the next whole numbers from there."""
        ends = [look(np.array([0, self.count - 1])) for look in self._looks]
        if all(pa.types.is_integer(own.type) and own.equals(ends[0]) for own in ends):
            first, last = ends[0].to_pylist()
            return int(first) if last - first == self.count - 1 else None
        return None

    def scope(self, rows: Ints, secret: int, clock: Column | None = None) -> Scope:
        """That of a column of nodes, with the real row of each model node and of any after them."""
        count = self.count + len(rows) - len(self.pattern)
        return Scope(
            secret,
            rows,
            np.arange(len(rows))[:, None],
            n_copies=max(1, round(self._growth)),
            n_nodes=None if self._are_models else count,
            ids=self._real.text_ids,
            some_ids=self.some_ids,
            clock=clock,
        )
