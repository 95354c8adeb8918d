"""The real values, for a column that the user knows to be harmless."""

from typing import Any

from caronfox.twins.columns.column import Column
from caronfox.twins.columns.treatments.base import Picks, Treatment


class Keep(Treatment):
    """Each row has the value of the real row that it takes after."""

    name = "keep"

    @staticmethod
    def suits(column: Column) -> bool:
        return False

    def draw(self, picks: Picks) -> Any:
        return self.column.values.take(picks.rows)
