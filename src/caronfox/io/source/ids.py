"""From labels to node numbers, which follow the labels' order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from caronfox._core import memory
from caronfox._core.order import places_in
from caronfox._core.types import Array, Ints
from caronfox.io.source import kernels
from caronfox.io.source import labels as _labels
from caronfox.io.source.labels import ADVICE, Labels, Packed

LABEL_BYTES = 200
"""A short text label, with its entries in the tables that sort it."""

_ALWAYS_DENSE = 2**16  # Ids below this are numbered by a plain table, however few they are.
_DENSE_BYTES = 6  # For each possible id: a flag and an int32 rank, rounded up.
_MOST_LOAD = 5 / 8  # The share of a hash table's slots that may be filled.
_SLOT_BYTES = 22  # Two int64, and its share of the array of distinct ids.
_LEAST_TO_HASH = 2**16  # Fewer texts are numbered sooner than compiled code is loaded.
_WAITING_LABELS = 2**22  # Text is interned once this much has come, or twice what is known.


def _codes_by_hashing(parts: list[Ints]) -> Ints:
    """Replace the ids in `parts` by their places in the array of distinct ids, and return that.

    With Arrow's `dictionary_encode` in its place, such a file takes over a fifth longer to read.
    """
    table = np.zeros((0, 2), np.int64)
    distinct = np.empty(0, np.int64)
    count = 0
    for position, part in enumerate(parts):
        if count + len(part) > len(distinct):
            slots = 1 << (2 * (count + len(part))).bit_length()
            memory.require(_SLOT_BYTES * slots, f"numbering over {count:,} nodes", ADVICE)
            seen, table = distinct[:count], np.zeros((slots, 2), np.int64)
            distinct = np.empty(int(slots * _MOST_LOAD), np.int64)
            kernels.intern(seen, table, distinct, 0, np.empty(count, np.int32))
        parts[position] = np.empty(len(part), np.int32)
        count = kernels.intern(part.astype(np.int64), table, distinct, count, parts[position])
    return distinct[:count]


def _interned(parts: list[Packed]) -> tuple[Packed, list[Ints]]:
    """`labels.intern`, in a third of the time: texts are numbered by their hashes, and checked."""
    import pyarrow as pa

    if sum(map(len, parts)) < _LEAST_TO_HASH:
        return _labels.intern(parts)
    codes = list(map(_labels.hashes, parts))
    _codes_by_hashing(codes)
    fresh, highest = [], -1  # A new text takes the next code.
    for part, own in zip(parts, codes, strict=True):
        peaks = np.maximum.accumulate(np.append(highest, own))
        fresh.append(_labels.take(part, np.flatnonzero(np.diff(peaks))))
        highest = peaks[-1]
    distinct = pa.concat_arrays(fresh)
    exact = all(part == _labels.take(distinct, own) for part, own in zip(parts, codes, strict=True))
    return (distinct, codes) if exact else _labels.intern(parts)


def _number_integers(parts: list[Ints]) -> Ints:
    """Replace the ids in `parts` by their ranks, and return the distinct ids in order."""
    if not parts:
        return np.empty(0, np.int64)
    low = min(0, *(int(part.min()) for part in parts))
    span = max(int(part.max()) for part in parts) + 1
    dense = low == 0 and span <= 2 * sum(map(len, parts)) + _ALWAYS_DENSE
    if dense:
        memory.require(_DENSE_BYTES * span, f"numbering ids up to {span:,}", ADVICE)
        used = np.zeros(span, bool)
        for part in parts:
            used[part] = True
        labels = order = np.flatnonzero(used)
    else:
        distinct = _codes_by_hashing(parts)
        order = np.argsort(distinct)
        labels, span = distinct[order], len(distinct)
    if not (dense and len(labels) == span):
        rank = np.empty(span, np.int32)
        rank[order] = np.arange(len(order), dtype=np.int32)
        _renumber(parts, rank)
    return labels.astype(np.int64, copy=False)


def _number_texts(distinct: Packed) -> tuple[Array, Ints]:
    """Distinct labels in order, as int64 if they all are integers, and the rank of each."""
    import pyarrow.compute as pc

    order = _labels.in_numpy(pc.sort_indices(distinct))  # UTF-8 sorts as Python's strings do.
    names = _labels.texts(_labels.take(distinct, order))
    labels: Array | None = _labels.integers(names)
    if labels is None:
        labels = np.array(names, dtype=object)
    else:
        by_value = np.argsort(labels)
        labels, order = labels[by_value], order[by_value]
    return labels, places_in(order)


def _renumber(parts: list[Ints], rank: Ints) -> None:
    """Replace each part by its entries of `rank`, one at a time to save memory."""
    for position, part in enumerate(parts):
        parts[position] = rank.take(part)


class Space(NamedTuple):
    """Sorted labels, and parts of columns as indices into them, or -1 for a missing id."""

    labels: Array
    parts: list[Ints]


class Ids:
    """One space of ids: parts of columns, held compactly until all have come."""

    def __init__(self) -> None:
        self._is_text: list[bool] = []
        self._numbers: list[Ints] = []
        self._words: list[Ints] = []  # Places in `_known`.
        self._known: list[Packed] = []  # The distinct texts so far, as one array or none.
        self._waiting: list[Packed] = []

    @property
    def n_texts(self) -> int:
        """The number of distinct labels of text that are known so far."""
        return sum(map(len, self._known))

    def add(self, labels: Labels) -> None:
        """Take in a part, which is not empty."""
        self._is_text.append(not isinstance(labels, np.ndarray))
        if isinstance(labels, np.ndarray):
            narrow = labels.min() >= -(2**31) and labels.max() < 2**31
            self._numbers.append(labels.astype(np.int32 if narrow else np.int64))
            return
        self._waiting.append(_labels.packed(labels))
        if sum(map(len, self._waiting)) > max(_WAITING_LABELS, 2 * self.n_texts):
            self._intern()

    def _intern(self) -> None:
        # The known labels come first, and so keep their places.
        known, places = _interned(self._known + self._waiting)
        self._words += places[len(self._known) :]
        self._known, self._waiting = [known], []

    def number(self) -> Space:
        """The sorted labels, and each part as indices into them."""
        numbers, words = self._numbers, self._words
        labels: Array = _number_integers(numbers)
        if any(self._is_text):
            if numbers:  # The integers join the texts as one more part.
                self._waiting.append(_labels.packed(labels))
            self._intern()
            memory.require(LABEL_BYTES * self.n_texts, f"sorting {self.n_texts:,} labels", ADVICE)
            labels, rank = _number_texts(self._known.pop())
            _renumber(words, rank)
            if numbers:
                _renumber(numbers, words.pop())
        return Space(labels, [(words if text else numbers).pop(0) for text in self._is_text])


def renamed(space: Space, names: Sequence[str]) -> Space:
    """A space whose nodes have new labels. Equal ones merge, and an empty one is no node."""
    ids, rank = Ids(), np.full(len(names), -1, np.int32)
    if kept := [place for place, name in enumerate(names) if name]:
        ids.add([names[place] for place in kept])
    labels, places = ids.number()
    rank[kept] = places[0] if kept else []
    return Space(labels, [rank.take(part) for part in space.parts])


def joined(left: Space, right: Space) -> Space:
    """The spaces of two columns as one, in which their parts take turns."""
    ids = Ids()
    for labels in left.labels, right.labels:
        ids.add(labels.tolist() if labels.dtype == object else labels)
    labels, (first, second) = ids.number()
    pairs = zip(left.parts, right.parts, strict=True)
    return Space(labels, [part for a, b in pairs for part in (first.take(a), second.take(b))])
