"""`Attributes`: the twin's table of nodes, and the columns of its rows that follow a node."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.types import Ints
from caronfox.twins.columns.column import as_real, taken
from caronfox.twins.columns.follows import agree
from caronfox.twins.columns.nodes import TwinNodes, distinct
from caronfox.twins.columns.real import KEEP, RealTable
from caronfox.twins.columns.treatments.base import Picks, Treatment
from caronfox.twins.columns.treatments.time import Time


def _drawn(treatment: Treatment, nodes: Ints, models: Ints) -> Any:
    nodes = nodes.astype(np.int64)
    return treatment.draw(Picks(models, treatment.scope.rows[models], copy=nodes, owner=nodes))


class Attributes:
    """Each value is a function of a twin's node and its model node.

    Attributes:
        key: The heading of the node table's ids.
    """

    def __init__(self, real: RealTable, nodes: TwinNodes, secret: int) -> None:
        self._real, self._nodes = real, nodes
        self.key = (real.nodes and real.nodes.key) or "id"
        while self.key in real.attributes:
            self.key = f"node_{self.key}"

        row = real.nodes.row if real.nodes else np.arange(len(real.sides))
        clock = next(
            (own.column for own in real.attributes.values() if own.treatment is Time), None
        )
        rows = np.maximum(row[nodes.pattern], 0)
        self._listed = {
            name: own.treatment(
                own.column, nodes.scope(own.drawn_from(rows), own.secret(secret), clock)
            )
            for name, own in real.attributes.items()
        }
        traits = [(own, taken(own.column.values, row)) for own in self._listed.values()]
        # For each column that follows a node: its own treatment, after any that say the same.
        self._followers: dict[str, list[Treatment]] = {}
        for name, treated in real.columns.items():
            if treated.follower:
                column = treated.follower.column
                rows = treated.follower.rows_of(nodes.pattern, treated.column)
                rows = np.append(rows, np.arange(len(row), len(column.values)))
                own = treated.treatment(column, nodes.scope(rows, treated.secret(secret)))
                values = column.values[: len(row)]
                alike = (other for other, known in traits if agree(values, known))
                alike = (other for other in alike if (other.name == KEEP) == (own.name == KEEP))
                self._followers[name] = [*alike, own]
                traits.append((own, values))

    def followed(self, name: str, rows: Ints, nodes: Ints, models: Ints) -> Any:
        """A column that follows these nodes, in rows that take after these real ones."""
        treated, (*earlier, own) = self._real.columns[name], self._followers[name]
        follower, count = treated.follower, self._nodes.count
        assert follower is not None
        # A row with no node there counts as a node of its own, after all the others.
        extra = follower.unowned[rows] - len(self._real.sides)
        models = np.where(nodes < 0, len(self._nodes.pattern) + extra, models)
        place, nodes, models = distinct(np.where(nodes < 0, count + extra, nodes), models)
        values, is_node = _drawn(own, nodes, models), nodes < count
        for other in reversed(earlier):
            drawn = _drawn(other, nodes[is_node], models[is_node])
            values = values.cast(drawn.type)
            values = pc.replace_with_mask(
                values, is_node, pc.coalesce(drawn, values.filter(is_node))
            )
        # A null in a row whose node has a value in other rows is the row's own.
        has_value = follower.column.codes[self._real.table.ends[rows, follower.end]] >= 0
        return taken(values, np.where(has_value & (treated.column.codes[rows] < 0), -1, place))

    def _keys(self, nodes: Ints, models: Ints) -> tuple[Any, Ints]:
        """The ids of the nodes that the node table is about, in order, and their places here."""
        real, pattern = self._real, self._nodes.pattern[models]
        assert real.nodes is not None
        ids, places = [], []
        for side in np.unique(real.sides[real.nodes.row >= 0]).tolist():
            places.append(np.flatnonzero(real.sides[pattern] == side))
            ids.append(self._nodes.ids(side, nodes[places[-1]], models[places[-1]]))
        if len({own.type for own in ids}) > 1:
            ids = [own.cast(pa.string()) for own in ids]
        order = np.asarray(pc.sort_indices(keys := pa.concat_arrays(ids)))
        return keys.take(order), np.concatenate(places)[order]

    def rows(self, nodes: Ints, models: Ints) -> tuple[Any, Ints]:
        """The node table's rows for these nodes, and the node of each row."""
        table = self._real.nodes
        assert table is not None
        keys, kept = self._keys(nodes, models)
        nodes, models, columns = nodes[kept], models[kept], {self.key: keys}
        for name, own in self._listed.items():
            treated = self._real.attributes[name]
            values = treated.echoed(_drawn(own, nodes, models), own.scope.rows[models], [keys])
            columns[name] = treated.spelt(values)
        kinds = (field for field in table.rows.schema if field.name in columns)
        typed = {field.name: as_real(columns[field.name], field.type) for field in kinds}
        return pa.table(typed if table.key else {self.key: keys} | typed), nodes
