"""A further column of ids, such as a manager's or a referrer's."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox.twins.columns.column import Column, is_numeric, is_text, taken
from caronfox.twins.columns.treatments.base import Picks, Treatment
from caronfox.twins.columns.treatments.text import ROLE_WORDS

_NEARLY_ALL = 0.9
_TELLING = 1000  # Where ids start below this, a count or an age may be among them by chance.


def side_named(column: Column, ids: list[Any]) -> int | None:
    """The side whose `ids` nearly all the column's values are, if there is one."""
    for side, own in enumerate(ids):
        if is_text(own.type) and is_text(column.type):
            kind = pa.large_string()
        elif is_numeric(own.type) and is_numeric(column.type) and column.amounts is not None:
            is_named = column.is_named(ROLE_WORDS) and column.noun in ROLE_WORDS | {"id"}
            if not is_named and pc.min(own).as_py() < _TELLING:
                continue
            kind = pa.float64()
        else:
            continue
        values = column.distinct if is_text(kind) else pa.array(column.amounts)
        found = np.asarray(pc.is_in(values.cast(kind), own.cast(kind, safe=False)))
        if column.counts[found].sum() > _NEARLY_ALL * column.n_values:
            return side
    return None


class Node(Treatment):
    """Ids of the twin's nodes, picked at random. Within a copy, one id stays one."""

    name = "node"

    @staticmethod
    def suits(column: Column) -> bool:
        return column.side is not None

    takes = suits

    def draw(self, picks: Picks) -> Any:
        assert self.column.side is not None
        codes = self.column.codes[picks.rows]
        numbers = codes + len(self.column.distinct) * (picks.copy % self.scope.n_copies)
        ids = self.scope.some_ids(self.column.side, numbers)
        return taken(ids, np.where(codes < 0, -1, np.arange(len(codes))))
