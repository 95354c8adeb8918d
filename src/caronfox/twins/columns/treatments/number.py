"""An amount or a measure."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.order import places_in
from caronfox._core.types import Floats
from caronfox.twins.columns.column import Column, as_integers, is_numeric, is_text
from caronfox.twins.columns.noise import signed
from caronfox.twins.columns.treatments.base import Picks, Scope, Treatment

_REACH, _MOST_REACH = 1 / 400, 10  # A value moves by this share of the ranks, and at most so many.
_EXTREME = 3  # So many values at each end are drawn from their mean, and mark no bound.
_MOST_DECIMALS = 9
_NEARLY_ALL = 0.99
_NUMBERS = 0.05  # Numerals in text are amounts and not codes if they are this diverse.


def decimals_of(amounts: Floats) -> int | None:
    """To how many decimals nearly all these are rounded, if they are."""
    for decimals in range(_MOST_DECIMALS + 1):
        # The slack is for amounts that were kept in 32 bits, or added up.
        scaled = amounts * 10**decimals
        slack = np.minimum(1e-7 * np.abs(scaled), 0.01) if decimals else 0
        if np.sum(np.abs(scaled - np.rint(scaled)) <= slack) >= _NEARLY_ALL * len(amounts):
            return decimals
    return None


def _without_top(rising: Floats, common: Any) -> Floats:
    """The values, with the rare ones at the top spread evenly about their mean."""
    count = min(_EXTREME, len(rising) - 1, int(np.argmax(np.append(common[::-1], True))))
    if count < 1:
        return rising
    floor, top = rising[-count - 1], rising[-count:]
    reach = min(2 * (top.mean() - floor) * count / (count + 1), 0.8 * (top[-1] - floor))
    return np.concatenate([rising[:-count], floor + reach * np.arange(1, count + 1) / count])


class Number(Treatment):
    """A common value stays exact. A rare one is drawn between those of about its rank.

    The same amount, again and again in one history, stays one amount.
    """

    name = "number"

    def __init__(self, column: Column, scope: Scope) -> None:
        super().__init__(column, scope)
        assert column.amounts is not None
        finite = np.isfinite(column.amounts)
        self._blurred = np.append(finite & ~column.common, False)
        order = np.argsort(np.where(finite, column.amounts, np.inf))
        self._ranks = places_in(order)
        order = order[: finite.sum()]
        rising, common = column.amounts[order], column.common[order]
        self._knots = -_without_top(-_without_top(rising, common)[::-1], common[::-1])[::-1]
        self._reach = float(np.clip(_REACH * len(order), 1, _MOST_REACH))
        self._decimals = decimals_of(rising)
        self._bounds = (rising[0], rising[-1]) if len(rising) else (0, 0)
        # The unit in the last place, or 5 if all amounts are in fives.
        self._step = 0.0 if self._decimals is None else 10.0**-self._decimals
        if self._decimals == 0 and len(rising) > 2 * _EXTREME and np.abs(rising).max() < 2**53:
            self._step = float(np.gcd.reduce(rising.astype(np.int64)))

    @staticmethod
    def suits(column: Column) -> bool:
        if is_text(column.type) and len(column.distinct) < _NUMBERS * column.n_values:
            return False
        return Number.takes(column)

    @staticmethod
    def takes(column: Column) -> bool:
        return (is_numeric(column.type) or is_text(column.type)) and column.amounts is not None

    def _near(self, real: Floats, rank: Any, move: Floats) -> Floats:
        last = len(self._knots) - 1
        place = last - np.abs(last - np.abs(rank + self._reach * move))  # Reflected at both ends.
        below = np.clip(place.astype(np.int64), 0, max(last - 1, 0))
        low, high = self._knots[below], self._knots[np.minimum(below + 1, last)]
        drawn = low + (high - low) * np.clip(place - below, 0, 1)
        if not self._step:
            return np.where(drawn == real, real * (1 + move / 2), drawn)
        drawn = np.rint(drawn / self._step) * self._step
        # Rounding must not bring the real value back.
        upward = np.where(real <= self._bounds[0], True, (move > 0) & (real < self._bounds[1]))
        again = np.abs(drawn - real) < self._step / 2
        drawn += again * np.where(upward, self._step, -self._step)
        return np.asarray(np.round(drawn, self._decimals or 0))

    def _typed(self, drawn: Floats) -> Any:
        kind = self.column.type
        if is_text(kind) or pa.types.is_decimal(kind):
            decimals = _MOST_DECIMALS if self._decimals is None else self._decimals
            decimals = decimals if is_text(kind) else min(decimals, max(kind.scale, 0))
            return pa.array(map(f"{{:.{decimals}f}}".format, drawn.tolist()), pa.string()).cast(
                kind
            )
        stored = as_integers(self.column.distinct).type
        if pa.types.is_integer(stored):  # As a float, the largest of a type is past its end.
            limits = np.iinfo(stored.to_pandas_dtype())
            drawn = np.clip(drawn, limits.min, np.nextafter(limits.max + 1.0, 0))
        return pa.array(drawn.astype(stored.to_pandas_dtype()))

    def draw(self, picks: Picks) -> Any:
        values, codes = self.column.values.take(picks.rows), self.column.codes[picks.rows]
        blurred = self._blurred[codes]
        if not blurred.any():
            return values
        assert self.column.amounts is not None
        codes = codes[blurred]
        move = signed(self.scope.secret, picks.owner[blurred], codes)
        drawn = self._near(self.column.amounts[codes], self._ranks[codes], move)
        return pc.replace_with_mask(as_integers(values), blurred, self._typed(drawn)).view(
            values.type
        )
