"""Rows that would come out whole trade some of their values.

A branch, a job and an age may each be common, and so stay exact, while one person has all three.
"""

import numpy as np
import pyarrow as pa

from caronfox._core.types import Ints
from caronfox.twins.columns.column import CROWD, Column
from caronfox.twins.columns.noise import hashed
from caronfox.twins.columns.treatments.time import staying

_LEAST_MEASURE = 20  # A column of numbers with this many values has near ones to trade with,
_BANDS = 10  # within one of so many bands of its ranks.
_HARMLESS = 0.01  # So much of a column's tie to another may be lost.


def _exposed(numbers: list[Column], categories: list[Column], times: list[Column]) -> Ints:
    """The rows with no value that is blurred, whose values no crowd has together."""
    columns = numbers + categories + times
    is_exact = np.ones(len(columns[0].codes), bool)
    for own, stays in [(own, staying(own)) for own in times] + [(n, n.common) for n in numbers]:
        is_exact &= np.append(stays, True)[own.codes]
    rows = np.flatnonzero(is_exact)
    if not len(rows):
        return rows
    together = hashed(0, *(own.codes[rows] for own in columns))
    whole = Column("", pa.array(together), columns[0].holders[rows])
    return rows[~whole.common[whole.codes]]


def _alike(*keys: Ints) -> float:
    """The number of ordered pairs of rows that agree in these."""
    counts = np.unique(hashed(0, *keys), return_counts=True)[1]
    return float(counts @ (counts - 1.0))


def _tie(codes: Ints, others: list[Ints], neighbours: Ints) -> float:
    """From 0 to 1, how alike rows are that agree in one of the `others`, or that are neighbours."""
    chance = _alike(codes) / len(codes) / (len(codes) - 1)
    shares = [_alike(codes, other) / max(_alike(other), 1) for other in others]
    ties = [share - chance for share in shares]
    if len(neighbours):
        ends = codes[neighbours]
        by_chance = _alike(ends.ravel()) / ends.size / (ends.size - 1)
        noise = 2 * np.sqrt(by_chance * (1 - by_chance) / len(ends))
        ties.append(abs(np.mean(ends[:, 0] == ends[:, 1]) - by_chance) - noise)
    return float(max(ties) / (1 - chance)) if chance < 1 else np.inf


def donors(
    numbers: list[Column], categories: list[Column], times: list[Column], neighbours: Ints
) -> dict[str, Ints]:
    """For some of a table's columns, the row whose value each row takes. Each value is used once.

    A measure is traded within a band of its ranks. Other columns are traded if they are tied to
    nothing or, where no column would be, the least tied is. `neighbours` are pairs of rows.
    """
    columns = numbers + categories
    if len(columns) < 2 - bool(times) or not len(exposed := _exposed(numbers, categories, times)):
        return {}
    n_rows, holders = len(columns[0].codes), columns[0].holders
    if n_rows < 2:
        return {}
    rng = np.random.default_rng([hashed(0, own.codes, np.arange(n_rows)).sum() for own in columns])
    share = len(exposed) / n_rows
    if len(exposed) < CROWD * _BANDS:  # So few need others to trade with.
        exposed = np.union1d(exposed, rng.integers(n_rows, size=CROWD * len(exposed)))
    bands = {
        own.name: np.where(own.codes < 0, -1, own.ranks * _BANDS).astype(np.int64)
        for own in numbers
        if len(own.distinct) >= _LEAST_MEASURE
    }
    keys = {own.name: bands.get(own.name, own.codes) for own in columns}
    busy = np.bincount(neighbours.ravel(), minlength=n_rows)
    about = [np.log2(1 + busy).astype(np.int64), *holders.T, *(own.codes for own in times)]
    ties = {
        name: _tie(codes, about + [keys[other] for other in keys if other != name], neighbours)
        for name, codes in keys.items()
        if name not in bands
    }
    loose = [name for name, tie in ties.items() if tie * share < _HARMLESS]
    if not loose and not bands and len(columns) > 1:
        loose = [min(ties, key=ties.__getitem__)]
    found = {}
    for name, band in (bands | dict.fromkeys(loose, np.zeros(n_rows))).items():
        takers, givers = (rng.permutation(exposed) for _ in range(2))
        takers, givers = (own[np.argsort(band[own], kind="stable")] for own in (takers, givers))
        found[name] = np.arange(n_rows)
        found[name][takers] = givers
    return found
