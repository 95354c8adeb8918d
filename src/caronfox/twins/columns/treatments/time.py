"""A time stamp, a date, epoch seconds, or a count that stands for time, such as a block's number.

All rows of one copy move together, so that rows of one moment stay so, and a reply follows its
message. Fine times go through a random clock that runs now fast and now slow. Dates trade places
with those a week away.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.columns.column import Column, as_integers, words
from caronfox.twins.columns.noise import hashed, signed
from caronfox.twins.columns.treatments.base import Picks, Scope, Treatment
from caronfox.twins.columns.treatments.key import KEY_WORDS
from caronfox.twins.columns.treatments.number import decimals_of

_TIME_WORDS = words("at block created date datetime epoch step time timestamp ts when")
_AMOUNT_WORDS = words("amount balance bytes price size total value")
_EPOCHS = 4e8, 2.3e9  # Seconds since 1970, from 1982 to 2042.
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_HOUR, _DAY, _WEEK = 3600, 86_400, 604_800
_DRIFT = 900  # The random clock is off by up to this many seconds, and as many more at the ends,
_DRIFT_SHARE = 1 / 200  # or by this share of the span, if that is less.
_LEAST_DRIFT = 2  # In units of the column.
_STEADY = 8  # It keeps its pace for this many times its drift, and so is off by a quarter at most.
_LEAST_STEPS = 4  # Dates trade places by the week if they span this many, and else by the day.
_SPIKE = 0.015  # To move this share of the rows past others would change the law of the times.
_TIED = 0.75  # Its distance from the first time varies at most this share as much as a second does.
_NEARLY_ALL = 0.99


def _epoch_unit(column: Column) -> int | None:
    """The ticks in a second, if nearly all these numbers could count them from 1970."""
    assert column.amounts is not None
    for ticks in _PER_SECOND.values():
        within = (_EPOCHS[0] * ticks < column.amounts) & (column.amounts < _EPOCHS[1] * ticks)
        if column.counts[within].sum() >= _NEARLY_ALL * column.n_values:
            return ticks
    return None


def _packed_dates(numbers: Ints) -> Array | None:
    """The days since 1970, if all these are dates such as 20240131."""
    if numbers.min() < 18000101 or numbers.max() > 22001231:
        return None
    months = ((numbers // 10_000 - 1970) * 12 + numbers // 100 % 100 - 1).astype("M8[M]")
    days = months.astype("M8[D]").astype(np.int64) + numbers % 100 - 1
    return days if np.array_equal(_pack(days), numbers) else None


def _pack(days: Ints) -> Ints:
    dates = days.astype("M8[D]")
    months = dates.astype("M8[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    return np.asarray((year + 1970) * 10_000 + (month + 1) * 100 + (dates - months).astype(int) + 1)


def seconds_of(column: Column) -> Floats | None:
    """The distinct times in seconds since 1970, or since midnight, if they are of the calendar."""
    if not Time.takes(column):
        return None
    ticks, tick_seconds = _Scale(column).ticks(column)
    return None if tick_seconds is None else np.asarray(ticks * tick_seconds, float)


class _Scale:
    """A column's times, as whole units since its earliest.

    Attributes:
        units: Those of each distinct value, and then a 0 that stands for null.
        stays: For each of those, whether it is left as it is.
        may_stay: The same, and dates that stay when due to trade places with one of those.
        seconds: In a unit, if the column is tied to the calendar in steps of one length.
    """

    def __init__(self, column: Column) -> None:
        self._type, self._factor = column.type, 1
        self._packed = self._monthly = False
        ticks, tick_seconds = self.ticks(column)
        self._per_day = round(_DAY / tick_seconds) if tick_seconds else 0
        if self._per_day and not (ticks % self._per_day).any():
            days = (ticks // self._per_day).astype("M8[D]")
            if self._per_day and (days.astype("M8[M]") == days).all():
                self._monthly, tick_seconds = True, None
                ticks = days.astype("M8[M]").astype(np.int64)
        self._first = int(ticks.min())
        self._unit = int(np.gcd.reduce(ticks - self._first)) if len(ticks) > 2 else 1
        if tick_seconds and len(ticks) <= 2 and not (ticks % self._per_day).any():
            self._unit = self._per_day
        self.units = np.append((ticks - self._first) // self._unit, 0)
        self.span = int(self.units.max())
        self.seconds = tick_seconds and tick_seconds * self._unit
        self.first_second = self._first * (tick_seconds or 0)
        self._step = 0  # By how many units dates trade places. Finer times drift instead.
        if self.seconds and self.seconds >= _HOUR:
            steps = (round(length / self.seconds) for length in (_WEEK, _DAY))
            self._step = next((own for own in steps if 0 < own * _LEAST_STEPS <= self.span), 1)
        stays = self._would_tell(self.units[:-1], column.counts / column.n_values)
        self.stays = np.append(stays & column.common if stays.any() else stays, False)
        self._held = self.units[self.stays]
        beside = np.isin(self.units[:-1], [self._held - self._step, self._held + self._step])
        self.may_stay = self.stays | np.append(
            beside & column.common if beside.any() else beside, False
        )

    def _would_tell(self, units: Ints, shares: Floats) -> Array:
        """Which times could not move without changing the law of all.

        They hold many of the rows, or are dates in a week that is far busier than one beside it.
        A fine time stays only as the first or last, where it may stand for "never".
        """
        tells = shares >= _SPIKE
        if self._step:
            order, edges = np.argsort(units), units + self._step * np.arange(-2, 3)[:, None]
            before = np.append(0, np.cumsum(shares[order]))[np.searchsorted(units[order], edges)]
            inside = (edges[:-2] >= 0) & (edges[2:] <= self.span)
            tells |= (np.abs(np.diff(before, 2, axis=0)) * inside).max(axis=0) > _SPIKE
        elif self.seconds:
            tells &= np.isin(units, [0, self.span])
        return np.asarray(tells)

    def ticks(self, column: Column) -> tuple[Ints, float | None]:
        """The distinct values as integers, and the seconds in one of those."""
        kind, amounts = column.type, column.amounts
        assert amounts is not None
        if pa.types.is_floating(kind):
            decimals = decimals_of(amounts)
            self._factor = 10 ** min(6, 6 if decimals is None else decimals)
            ticks = np.rint(amounts * self._factor).astype(np.int64)
        else:
            ticks = as_integers(column.distinct).to_numpy().astype(np.int64)
        if pa.types.is_date(kind):
            return ticks, _DAY if kind == pa.date32() else 1e-3
        if pa.types.is_temporal(kind):
            return ticks, 1 / _PER_SECOND[kind.unit]
        if self._factor == 1 and (days := _packed_dates(ticks)) is not None:
            self._packed = True
            return days, _DAY
        per_second = _epoch_unit(column)
        return ticks, per_second and 1 / (per_second * self._factor)

    def values(self, units: Ints, missing: Array) -> Any:
        """The times of these units, in the column's type."""
        ticks = units * self._unit + self._first
        if self._monthly:
            ticks = ticks.astype("M8[M]").astype("M8[D]").astype(np.int64) * self._per_day
        ticks = _pack(ticks) if self._packed else ticks
        if pa.types.is_floating(self._type):
            return pa.array(ticks / self._factor, mask=missing).cast(self._type, safe=False)
        stored = as_integers(pa.array([], self._type)).type
        return pa.array(ticks, mask=missing).cast(stored, safe=False).view(self._type)

    def moved(self, secret: int, codes: Ints, picks: Picks) -> Ints:
        """The units of times near these distinct values, within the span."""
        units = self.units[codes]
        if self._step or self.span < _STEADY * _LEAST_DRIFT or self._monthly:
            moved = _traded(secret, units, picks.copy, self._step or 1, self.span)
        else:
            drift = min(_DRIFT / self.seconds if self.seconds else np.inf, _DRIFT_SHARE * self.span)
            moved = _drifted(secret, units, picks.copy, max(drift, _LEAST_DRIFT), self.span)
        if len(self._held):
            has_no_partner = self.may_stay[codes] & np.isin(moved, self._held)
            moved = np.where(self.stays[codes] | has_no_partner, units, moved)
        return _in_order(moved, units, picks.owner) if self._step else moved


def _drifted(secret: int, units: Ints, copy: Ints, drift: float, span: int) -> Ints:
    """The times by each copy's random clock. It is never right, nor shows the first or last."""
    knot, rest = np.divmod(units, round(_STEADY * drift))
    before, after = signed(secret, copy, knot), signed(secret, copy, knot + 1)
    wander = before + (after - before) * rest / round(_STEADY * drift)
    shift = np.rint(drift * wander + (drift + 1) * (1 - 2 * (units / span))).astype(np.int64)
    shift[shift == 0] = 1
    return np.asarray(np.clip(units + shift, 1, span - 1))


def _traded(secret: int, units: Ints, copy: Ints, step: int, span: int) -> Ints:
    """The times when each stretch of `step` units has changed places with one beside it."""
    phase = (hashed(secret, copy) % np.uint64(2 * step)).astype(np.int64)
    shift = np.where((units + phase) // step % 2, -step, step)
    shift[(units + shift < 0) | (units + shift > span)] *= -1
    return units + shift


def _in_order(moved: Ints, real: Ints, owner: Ints) -> Ints:
    """The moved times, dealt out again so that each history's rise where the real ones do."""
    run = np.cumsum(np.append(True, (owner[1:] != owner[:-1]) | (real[1:] < real[:-1])))
    run = run[: len(moved)] << 32
    return np.asarray(np.sort(run + moved) - run)


def staying(column: Column) -> Array:
    """For each distinct value of a column of times, whether it may come out as it is."""
    return np.asarray(_Scale(column).may_stay[:-1])


def _leader(column: Column, own: _Scale, clock: Column | None) -> _Scale | None:
    """The scale of the table's first time, if this one is tied to it, as a delivery is to an order.

    A date of birth is not. Led by a finer clock, it would seldom move at all.
    """
    if clock is None or clock is column or any(pa.types.is_time(c.type) for c in (column, clock)):
        return None
    leader, both = _Scale(clock), (column.codes >= 0) & (clock.codes >= 0)
    if not (own.seconds and leader.seconds and both.any()):
        return None
    seconds = own.units[column.codes[both]] * own.seconds
    gaps = seconds - leader.units[clock.codes[both]] * leader.seconds
    return leader if own.seconds < _DAY or gaps.std() <= _TIED * seconds.std() else None


class Time(Treatment):
    """Moved a little, within the real span. A second time keeps its distance from the first."""

    name = "time"

    def __init__(self, column: Column, scope: Scope) -> None:
        super().__init__(column, scope)
        self._scale = _Scale(column)
        self._leader = _leader(column, self._scale, scope.clock)

    @staticmethod
    def suits(column: Column) -> bool:
        if not Time.takes(column) or column.is_constant:
            return False
        if pa.types.is_temporal(column.type):
            return True
        assert column.amounts is not None
        is_named = column.is_named(_TIME_WORDS)
        if not is_named and column.is_named(KEY_WORDS | _AMOUNT_WORDS):
            return False
        if _epoch_unit(column) or _packed_dates(column.amounts.astype(np.int64)) is not None:
            return True
        return is_named and bool((np.diff(column.ranks[column.codes >= 0]) >= 0).all())

    @staticmethod
    def takes(column: Column) -> bool:
        kind, amounts = column.type, column.amounts
        if pa.types.is_temporal(kind):
            return not pa.types.is_duration(kind) and not pa.types.is_interval(kind)
        is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
        most = 2**62 if pa.types.is_integer(kind) else 2**42
        return is_number and amounts is not None and bool((np.abs(amounts) < most).all())

    def _led(self, leader: _Scale, picks: Picks, units: Ints, alone: Ints) -> Ints:
        """The times, moved as far as the first time of their row has been."""
        own, clock = self._scale, self.scope.clock
        if not (clock and own.seconds and leader.seconds):
            return alone
        codes = clock.codes[picks.rows]
        real = leader.units[codes]
        start, ratio = leader.first_second - own.first_second, leader.seconds / own.seconds
        moved = leader.moved(self.scope.secret, codes, picks)
        before, after = (np.floor(start / own.seconds + at * ratio + 1e-6) for at in (real, moved))
        return np.where(codes < 0, alone, units + (after - before).astype(np.int64))

    def draw(self, picks: Picks) -> Any:
        codes = self.column.codes[picks.rows]
        units = self._scale.units[codes]
        moved = self._scale.moved(self.scope.secret, codes, picks)
        if self._leader:
            led = self._led(self._leader, picks, units, moved)
            moved = np.where(
                self._scale.stays[codes] & np.isin(units, [0, self._scale.span]), units, led
            )
        return self._scale.values(moved, codes < 0)
