"""The real values and the whole real rows that a twin holds, beside what chance would give."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox.report.twin.columns import Pair, is_among
from caronfox.twins.columns.column import Column
from caronfox.twins.columns.noise import hashed
from caronfox.twins.columns.real import ID, KEEP

_BLURRED = "number", "time"
_MADE_UP = ID, "node", "key", "text", "empty"
_SAME = 1e-3  # Two amounts are one if they are within this share of the least step.


class Found(NamedTuple):
    """So many of the `rare` real values or rows are `out` in the twin.

    Attributes:
        by_chance: How many would be if the twin knew none of them. NaN if that is not worked out.
        common: How many of the common ones are out, as they are meant to be.
    """

    name: str
    treatment: str
    rare: int
    out: int
    by_chance: float
    common: int

    @property
    def is_beyond_chance(self) -> bool:
        """Whether more are out than chance explains, by three sds of a difference of two counts."""
        return bool(self.out - self.by_chance > 3 * (self.out + self.by_chance) ** 0.5)


def _decoys_out(pair: Pair, rare: Array) -> float:
    """The share that the twin has of the unreal values that lie beside the rare ones."""
    if pair.real.amounts is None or pair.twin.amounts is None:
        return np.nan
    real, twin = (
        np.unique(own[np.isfinite(own)]) for own in (pair.real.amounts, pair.twin.amounts)
    )
    if len(real) < 2 or not len(twin):
        return np.nan
    # The least step may be off the values' grid, as a day of 23 hours is. The middle one is not.
    least, step = np.quantile(np.diff(real), [0, 0.5], method="lower")

    def has(rising: Array, values: Array) -> Array:
        above = np.searchsorted(rising, values - _SAME * least).clip(max=len(rising) - 1)
        return np.asarray(np.abs(rising[above] - values) <= _SAME * least)

    decoys = np.union1d(real[1:] - step, real[:-1] + step)
    decoys = decoys[~has(real, decoys)]
    if not len(decoys):  # Any value in the range is real.
        return 1.0
    return float(np.interp(pair.real.amounts[rare], decoys, has(twin, decoys)).mean())


def values_out(pair: Pair, ids: list[Any]) -> Found:
    """Those of a column. No id, key or text counts as common. `ids` are those of every side."""
    name, out = pair.twin.name, pair.counts > 0
    if pair.treatment == ID:  # A new id must not be a real one of the other end either.
        ids = [own for own in ids if own.type == pair.real.type] or ids
        hits = sum(int(is_among(own, pair.twin.distinct).sum()) for own in ids)
        return Found(name, ID, sum(map(len, ids)), hits, np.nan, 0)
    is_private = pair.treatment in _MADE_UP or (pair.treatment == KEEP and pair.are_ids)
    rare = np.ones(len(out), bool) if is_private or not len(out) else ~pair.common
    n_rare, n_out = int(rare.sum()), int((out & rare).sum())
    chance = n_rare * _decoys_out(pair, rare) if n_out and pair.treatment in _BLURRED else np.nan
    return Found(name, pair.treatment, n_rare, n_out, chance, int((out & ~rare).sum()))


def _mixes(codes: list[Ints]) -> Array:
    """A hash of each row."""
    together = np.zeros(len(codes[0]), np.uint64)
    for own in codes:
        together = hashed(0, together, own)
    return together


def rows_out(title: str, pairs: list[Pair], holders: Ints) -> Found | None:
    """Rows that agree with a real one in all that is not made up, if that is two columns or more.

    Chance is the same count when each of the twin's columns is shuffled by itself.
    """
    pairs = [own for own in pairs if own.treatment not in _MADE_UP and len(own.twin.distinct)]
    if len(pairs) < 2:
        return None
    real = Column("", pa.array(_mixes([own.real.codes for own in pairs])), holders)
    new = -2  # The code of a value that is not real. That of null is −1.
    codes = [
        np.append(np.where(own.found < 0, new, own.found), -1)[own.twin.codes] for own in pairs
    ]

    def out(codes: list[Ints]) -> Array:
        possible = np.flatnonzero(np.logical_and.reduce([own != new for own in codes]))
        return np.asarray(
            is_among(real.distinct, pa.array(_mixes([own[possible] for own in codes])))
        )

    rng, rare = seeds.generator(0, "shuffled columns"), ~real.common
    found, by_chance = out(codes), out([rng.permutation(own) for own in codes])
    counts = (int(own.sum()) for own in (rare, found & rare, by_chance & rare, found & ~rare))
    return Found(title, "", *counts)
