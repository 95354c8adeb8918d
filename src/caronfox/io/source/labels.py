"""Labels: which are integers, which a sample keeps, and how they become node numbers."""

import re
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import TypeAlias

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.types import Array, Ints
from caronfox.io.source import kernels

Labels: TypeAlias = Ints | list[str]
"""Labels as typed. The integer 7 and the text "7" are the same label, and "07" is another."""

ADVICE = "take a sample of its nodes with `fit --sample P`"

_ALWAYS_DENSE = 2**16  # Ids below this are numbered by a plain table, however few they are.
_DENSE_BYTES = 6  # For each possible id: a flag and an int32 rank, rounded up.
_MOST_LOAD = 5 / 8  # The share of a hash table's slots that may be filled.
_SLOT_BYTES = 22  # Two int64, and its share of the array of distinct ids.

_PLAIN = r"(?:0|-?[1-9][0-9]{0,18})"
_ONE_INTEGER = re.compile(_PLAIN)
_INTEGERS = re.compile(rf"(?:{_PLAIN}\n)*+")


def integer(label: str) -> int | None:
    """The int64 that is typed as `label`, if there is one."""
    if _ONE_INTEGER.fullmatch(label) and abs(value := int(label)) < 2**63:
        return value
    return None


def integers(labels: Sequence[str]) -> Ints | None:
    """`labels` as int64, if each is typed as its integer would be."""
    if labels and not (
        _ONE_INTEGER.fullmatch(labels[0]) and _INTEGERS.fullmatch("\n".join(labels) + "\n")
    ):
        return None
    try:
        return np.fromiter(map(int, labels), np.int64, len(labels))
    except (OverflowError, ValueError):
        return None


def texts(labels: Labels) -> list[str]:
    """`labels` as they are typed."""
    return labels if isinstance(labels, list) else list(map(str, labels.tolist()))


def take(labels: Labels, rows: Ints) -> Labels:
    """The labels at `rows`."""
    return [labels[row] for row in rows.tolist()] if isinstance(labels, list) else labels[rows]


class Sampler:
    """Keeps each node with probability `share`, by a seeded hash of its label."""

    def __init__(self, share: float, seed: int, *, bipartite: bool) -> None:
        keys = seeds.generator(seed, "sample").integers(2**64, size=2, dtype=np.uint64)
        self._keys = keys[[0, int(bipartite)]]
        self._limit = np.uint64(int(share * 2**64))

    def __call__(self, left: Labels, right: Labels) -> tuple[Labels, Labels]:
        """The pairs whose two nodes are kept."""
        kept = np.empty(len(left), np.int64)
        one, two = _fingerprints(left), _fingerprints(right)
        count = kernels.sample_pairs(one, two, self._keys, self._limit, kept)
        return take(left, kept[:count]), take(right, kept[:count])


def _fingerprints(labels: Labels) -> Ints:
    """An integer label itself, and 64 bits of a hash of any other."""
    if not isinstance(labels, list):
        view = np.ascontiguousarray(labels).view()
        view.flags.writeable = False  # One compiled signature serves Arrow's arrays and ours.
        return view
    known = {label: _fingerprint(label) for label in set(labels)}
    return _fingerprints(np.fromiter(map(known.__getitem__, labels), np.int64, len(labels)))


def _fingerprint(label: str) -> int:
    if (value := integer(label)) is not None:
        return value
    digest = blake2b(label.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def _codes_by_hashing(parts: list[Ints]) -> Ints:
    """Replace the ids in `parts` by their places in the array of distinct ids, and return that."""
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


def number_integers(parts: list[Ints]) -> Ints:
    """Replace the ids in `parts` by their ranks, and return the distinct ids in order."""
    filled = [part for part in parts if len(part)]
    if not filled:
        return np.empty(0, np.int64)
    low = min(0, *(int(part.min()) for part in filled))
    span = max(int(part.max()) for part in filled) + 1
    dense = low == 0 and span <= 2 * sum(map(len, filled)) + _ALWAYS_DENSE
    del filled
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
        renumber(parts, rank)
    return labels.astype(np.int64, copy=False)


def number_texts(names: Iterable[str]) -> tuple[Array, Ints]:
    """The distinct `names` in order, as int64 if they all are integers, and the rank of each."""
    names = list(names)
    if (values := integers(names)) is not None:
        labels, rank = np.unique(values, return_inverse=True)
        return labels, rank.astype(np.int32)
    place = {name: rank for rank, name in enumerate(sorted(set(names)))}
    ranks = np.fromiter(map(place.__getitem__, names), np.int32, len(names))
    return np.array(list(place), dtype=object), ranks


def renumber(parts: list[Ints], rank: Ints) -> None:
    """Replace each part by its entries of `rank`, one at a time to save memory."""
    for position, part in enumerate(parts):
        parts[position] = rank.take(part)
