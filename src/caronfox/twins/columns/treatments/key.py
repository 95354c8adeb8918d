"""A row's own number or hash, or a group's, such as an invoice."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.order import places_in
from caronfox._core.types import Ints
from caronfox.twins.columns.column import Column, is_bytes, is_numeric, is_text, words
from caronfox.twins.columns.looks import look_of
from caronfox.twins.columns.noise import signed
from caronfox.twins.columns.treatments.base import Picks, Scope, Treatment

KEY_WORDS = words(
    "# account address card guid hash iban id invoice key no nr passport phone session ssn tx "
    "txn uid uuid"
)
_HASH = r"^(0x)?[0-9a-fA-F-]{16,}$"
_SAMPLE = 1000  # The values whose shape is looked at.
_NEARLY_ALL = 0.95
_FEW_CODES = 50  # A `type_id` with so few values, nearly all common, numbers kinds and not things.
_LEAST_CLASHES = 10  # Numbers are a counter if chance would have made so many pairs of them equal.
_SHUFFLED = (
    0.01  # Keys keep their order but for this share of their range, so no offset joins them.
)


def _is_unique(column: Column) -> bool:
    return len(column.distinct) == column.n_values


def _is_counter(column: Column) -> bool:
    """Whether whole numbers all differ, though they lie too close to do so by chance."""
    assert column.amounts is not None
    if not _is_unique(column) or not np.isfinite(column.amounts).all():
        return False
    return bool(column.n_values**2 / 2 > _LEAST_CLASHES * (np.ptp(column.amounts) + 1))


def _share_with(column: Column, pattern: str) -> float:
    sample = column.distinct[:_SAMPLE]
    return float(pc.match_substring_regex(sample, pattern).true_count / len(sample))


def deciding_end(column: Column) -> int | None:
    """The end that nearly all groups have only one node at, as an invoice has one customer."""
    known = column.codes >= 0
    for end, nodes in enumerate(column.holders.T):
        groups = pc.unique(column.codes[known].astype(np.int64) << 32 | nodes[known] + 1)
        if len(column.distinct) >= _NEARLY_ALL * len(groups) and not _is_unique(column):
            return end
    return None


class Key(Treatment):
    """New values of the same look, unique or grouped as the real ones are.

    A larger twin has more groups, but of those that many nodes share, such as a fleet's vehicles,
    it has the same number.
    """

    name = "key"

    def __init__(self, column: Column, scope: Scope) -> None:
        super().__init__(column, scope)
        groups = column.codes[scope.rows].astype(np.int64)
        self._by_node = _is_unique(column) and scope.n_nodes is not None
        self._n_copies = 1 if column.common_share >= _NEARLY_ALL else scope.n_copies
        if _is_unique(column):
            groups = np.arange(len(groups))
        elif column.holders.shape[1] == 2 and (end := deciding_end(column)) is not None:
            groups = groups << 32 | scope.holders[:, end] + 1
        self._numbers = self._numbered(groups)
        count = (int(self._numbers.max(initial=0)) + 1) * self._n_copies
        count = max(count, scope.n_nodes or 0)
        ids = scope.ids if is_text(column.type) else None
        self._look = look_of(column.distinct, count, scope.secret, ids)

    def _numbered(self, groups: Ints) -> Ints:
        """The groups of the model rows, numbered in about the order of their real keys."""
        _, first, group = np.unique(groups, return_index=True, return_inverse=True)
        rank = self.column.ranks[self.scope.rows[first]]
        reach = max(_SHUFFLED, 1 / np.sqrt(max(len(first), 1)))
        rank += reach * signed(self.scope.secret, np.arange(len(first)))
        return places_in(np.argsort(rank), np.int64)[group]

    @staticmethod
    def suits(column: Column) -> bool:
        amounts = column.amounts
        if not Key.takes(column) or (amounts is not None and (np.floor(amounts) != amounts).any()):
            return False
        are_kinds = len(column.distinct) <= _FEW_CODES and column.common_share >= _NEARLY_ALL
        is_named = column.noun in KEY_WORDS and not are_kinds
        if amounts is not None:
            return is_named or _is_counter(column)
        if not is_text(column.type):
            return not are_kinds
        if not column.is_widespread:  # Its look could be one node's own.
            return False
        if _share_with(column, _HASH) >= _NEARLY_ALL:
            return True
        is_prose = _share_with(column, " ") > 1 - _NEARLY_ALL
        return not is_prose and (is_named or _is_unique(column))

    @staticmethod
    def takes(column: Column) -> bool:
        kind = column.type
        return is_bytes(kind) or (is_numeric(kind) and not pa.types.is_duration(kind))

    def draw(self, picks: Picks) -> Any:
        numbers = picks.owner
        if not self._by_node:
            numbers = self._numbers[picks.model] * self._n_copies + picks.copy % self._n_copies
        keys = self._look(numbers)
        return pc.if_else(self.column.codes[picks.rows] >= 0, keys, pa.scalar(None, keys.type))
