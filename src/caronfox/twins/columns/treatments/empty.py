"""No values, for a column that has none, or whose values no treatment can make safe."""

from typing import Any

import pyarrow as pa

from caronfox.twins.columns.column import Column
from caronfox.twins.columns.treatments.base import Picks, Treatment


class Empty(Treatment):
    """The column keeps its name and type, and is null throughout."""

    name = "empty"

    @staticmethod
    def suits(column: Column) -> bool:
        return column.is_nested or not column.n_values

    def draw(self, picks: Picks) -> Any:
        return pa.nulls(len(picks.rows), self.column.type)
