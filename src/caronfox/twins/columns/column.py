"""`Column`: a real column, and the facts about it from which its treatment is chosen."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.types import Array, Floats, Ints

CROWD = 5
"""A value that this many nodes have is common, and says little about any of them."""
_FEW_AT_AN_END = 10  # So few nodes, such as a chain's shops, are not whom a value could give away.
_NUMERAL = r"^-?(0|[1-9]\d*)(\.\d+)?$"
_FLAGS = {"0", "1", "0.0", "1.0", "y", "n", "yes", "no", "t", "f", "true", "false"}
_SHORT = 10  # Made-up text of more bytes than this is never a real value.
_NO_TEXTS = pa.array([], pa.large_string())
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#")


def words(text: str) -> frozenset[str]:
    """The words that a heading may have, for `Column.is_named`."""
    return frozenset(text.split())


def is_text(kind: Any) -> bool:
    """Whether an Arrow type holds strings."""
    return kind in (pa.string(), pa.large_string())


def is_bytes(kind: Any) -> bool:
    """Whether an Arrow type holds strings, or bytes of any kind."""
    binary = kind in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(kind)
    return binary or is_text(kind)


def is_numeric(kind: Any) -> bool:
    """Whether an Arrow type holds amounts."""
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration
    return any(test(kind) for test in tests)


def plain(values: Any) -> Any:
    """A column as one array, in a type that Arrow computes with."""
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if pa.types.is_dictionary(values.type):
        return plain(values.dictionary_decode())
    if isinstance(values, pa.ExtensionArray):
        return plain(values.storage)
    wider = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    wider[pa.float16()] = pa.float32()
    return values.cast(wider.get(values.type, values.type))


def as_real(values: Any, kind: Any) -> Any:
    """The inverse of `plain`, for a real column of this type. Ids that have outgrown it stay."""
    if pa.types.is_dictionary(kind):
        return values.dictionary_encode()
    if isinstance(kind, pa.BaseExtensionType):
        return kind.wrap_array(values) if values.type == kind.storage_type else values
    has_outgrown = values.type == pa.int64() and is_numeric(kind) and kind.bit_width < 64
    is_spelt = is_bytes(values.type) and is_numeric(kind)
    return values if has_outgrown or is_spelt else values.cast(kind)


def taken(values: Any, rows: Ints) -> Any:
    """The values at these rows, and null for a row of −1."""
    return values.take(pa.array(rows, mask=rows < 0))


def as_integers(values: Any) -> Any:
    """Times and durations as the integers that Arrow keeps. Other values stay as they are."""
    if not pa.types.is_temporal(values.type):
        return values
    return values.view(pa.int32() if values.type.bit_width == 32 else pa.int64())


@dataclass(frozen=True)
class Column:
    """A column of a table of events or of nodes.

    Attributes:
        name: Its heading.
        values: An Arrow array, as `plain` gives it.
        holders: For each row, its two nodes in a table of events, and else its one. −1 is none.
        side: That of the nodes whose ids its values are, if they are.
    """

    name: str
    values: Any
    holders: Ints
    side: int | None = None

    @property
    def type(self) -> Any:
        """The values' Arrow type."""
        return self.values.type

    @property
    def is_nested(self) -> bool:
        """Whether the values are lists, records or maps."""
        return bool(pa.types.is_nested(self.type))

    @property
    def n_values(self) -> int:
        """The number of rows that are not null."""
        return int(len(self.values) - self.values.null_count)

    @property
    def is_constant(self) -> bool:
        """Whether a crowd of rows all have one value, which then tells none from another."""
        return len(self.distinct) == 1 and self.n_values == len(self.values) >= CROWD

    def is_named(self, words: frozenset[str]) -> bool:
        """Whether one of these is a word of the heading, as "id" is of `CustomerID`."""
        return any(word.lower() in words for word in _WORD.findall(self.name))

    @property
    def noun(self) -> str:
        """What it holds, by its heading: "card" for `card_number`, "limit" for `card_limit`."""
        said = [word.lower() for word in _WORD.findall(self.name)]
        said = [word for word in said if word not in ("number", "num")] or [""]
        return str("id" if said[0] == "id" else said[-1])

    @cached_property
    def _encoded(self) -> tuple[Ints, Any]:
        if self.is_nested or not self.n_values:
            return np.full(len(self.values), -1, np.int32), self.values[:0]
        encoded = self.values.dictionary_encode()
        return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary

    @property
    def codes(self) -> Ints:
        """Each row's place in `distinct`, or −1 for null."""
        return self._encoded[0]

    @property
    def distinct(self) -> Any:
        """The values, once each, in the order in which they first appear."""
        return self._encoded[1]

    @cached_property
    def counts(self) -> Ints:
        """The rows of each distinct value."""
        return np.bincount(self.codes + 1, minlength=len(self.distinct) + 1)[1:]

    @property
    def _is_flag(self) -> bool:
        if not 0 < len(self.distinct) <= 2 or pa.types.is_temporal(self.type):
            return False
        return all(str(value).lower() in _FLAGS for value in self.distinct.to_pylist())

    @cached_property
    def common(self) -> Array:
        """For each distinct value, whether a crowd of nodes has it, at each end of the rows.

        A note that one sender writes to many is not common. The only value of a column is,
        and so are yes and no, which have nothing to stand for them.
        """
        if self.is_constant or self._is_flag:
            return np.ones(len(self.counts), bool)
        common = self.counts >= CROWD
        sizes = [int(np.count_nonzero(np.bincount(end + 1))) for end in self.holders.T]
        rows = np.flatnonzero(np.append(common, False)[self.codes])
        for end, size in zip(self.holders.T, sizes, strict=True):
            if size >= min(_FEW_AT_AN_END, max(sizes)):
                held = pc.unique(self.codes[rows].astype(np.int64) << 32 | end[rows] + 1)
                common &= np.bincount(held.to_numpy() >> 32, minlength=len(common)) >= CROWD
        return common

    @property
    def is_widespread(self) -> bool:
        """Whether a crowd of nodes has values, so that what all of those share is common."""
        known = Column(self.name, self.values.is_valid(), self.holders)
        return bool(known.common[np.asarray(known.distinct)].any())

    @property
    def short_texts(self) -> Any:
        """The distinct values that made-up text could be by chance, if the column is text."""
        texts = self.distinct.cast(pa.large_string()) if is_text(self.type) else _NO_TEXTS
        return texts.filter(pc.less_equal(pc.binary_length(texts), _SHORT))

    @property
    def common_share(self) -> float:
        """The share of the values that are common."""
        return float(self.counts[self.common].sum() / max(self.n_values, 1))

    @cached_property
    def amounts(self) -> Floats | None:
        """The distinct values as floats, if they are numbers, times, or numerals in text."""
        values = as_integers(self.distinct)
        if is_text(self.type):
            if not pc.all(pc.match_substring_regex(values, _NUMERAL)).as_py():
                return None
        elif not is_numeric(values.type):
            return None
        return np.asarray(values.cast(pa.float64(), safe=False))

    @cached_property
    def ranks(self) -> Floats:
        """Each row's middle rank, from 0 to 1. Text ranks by first appearance, and null as ½."""
        amounts = self.amounts
        order = np.arange(len(self.counts)) if amounts is None else np.argsort(amounts)
        middle = np.full(len(order) + 1, 0.5)
        middle[order] = (np.cumsum(self.counts[order]) - self.counts[order] / 2) / self.n_values
        return middle[self.codes]
