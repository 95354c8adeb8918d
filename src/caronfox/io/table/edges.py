"""A table as a `Source`: its two ends are found, and each row that weighs something is an edge."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from caronfox._core.types import Array
from caronfox.errors import ReadError
from caronfox.io.cells import is_zero, shown
from caronfox.io.source import build, labels
from caronfox.io.source.options import Options
from caronfox.io.table import audit, ends, headings, shapes
from caronfox.io.table.headings import Pair, Sides
from caronfox.io.table.rows import Batch, Cells, Rows, Wanted, as_labels, decoded

_TWO_WAY = ("undirected", "mutual")  # In Gephi's column `Type`.


def _where(cells: Cells, test: Callable[[str], bool]) -> Array:
    """Which cells pass a test of their text."""
    if isinstance(cells, list | np.ndarray):
        return np.fromiter((test(str(cell)) for cell in cells), bool, len(cells))
    coded = decoded(cells).dictionary_encode(null_encoding="encode")
    passed = np.array([test(str(value)) for value in coded.dictionary.to_pylist()], bool)
    return np.asarray(passed[labels.in_numpy(coded.indices)])


def _weightless(cells: Cells) -> Array:
    """Which cells are 0. Numbers are compared as they are, which is quicker."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf":
        return np.asarray(cells == 0)
    if str(getattr(cells, "type", "")).startswith(("int", "uint", "float", "double")):
        return np.asarray(cells.to_numpy(zero_copy_only=False) == 0)
    return _where(cells, is_zero)


def _ends(rows: Rows, options: Options) -> Pair:
    if len(rows.head) < 2:
        raise ReadError("two columns of ids are needed, and it has one")
    if options.columns:
        return ends.chosen(options.columns, rows.names, len(rows.head))
    if options.ids and len(rows.head) == 2 and not rows.names:
        return 0, 1
    if options.format == "edgelist" or (rows.ends_lead and rows.from_file):
        return ends.find(rows)
    shapes.refuse_other_tables(rows)
    if len(rows.head) == 2:
        shapes.refuse_other_cells(rows, (0, 1))
        return ends.find(rows)
    shapes.refuse_other_cells(rows, pair := ends.find(rows))
    return pair


def _share_no_node(ids: build.Numbered) -> bool:
    """Whether no node is in both columns, and each column has several."""
    in_left, in_right = np.zeros((2, len(ids.labels) + 1), bool)  # The last is for a missing id.
    for left, right in zip(ids.lefts, ids.rights, strict=True):
        in_left[left] = in_right[right] = True
        if (in_left & in_right)[:-1].any():
            return False
    return bool(min(in_left.sum(), in_right.sum()) > 1)


class Edges:
    """The edges in a table. Its first `keep` rows are kept whole, in `kept`, as they go by."""

    def __init__(
        self, rows: Rows, options: Options, *, keep: float = 0, sampled: bool = False
    ) -> None:
        self.rows, self._keep, self._sampled = rows, keep, sampled
        self.ends = _ends(rows, options)
        self.kept: list[dict[int, Cells]] = []
        self._numbers: list[Batch] = []
        self._unsaid = options.two_mode is None and not (sampled or rows.as_typed)
        self._ids = options.ids or ("text" if rows.as_typed else None)

        names = [rows.names[place] if rows.names else "" for place in self.ends]
        sides = Sides.TWO if rows.bipartite else headings.sides_of(*names)
        if options.two_mode is not None:
            sides = Sides.TWO if options.two_mode else Sides.ONE
        called = " and ".join(
            shown(n) if n else str(i + 1) for n, i in zip(names, self.ends, strict=True)
        )
        rows.notes.append(f"columns {called}" + f" of {len(rows.head)}" * (len(rows.head) > 2))
        self.source = build.Source(
            self._pairs(),
            rows.notes,
            bipartite=sides is Sides.TWO,
            directed=rows.directed,
            names_directed=headings.name_a_direction(*names),
            may_be_bipartite=sides is not Sides.ONE,
            mend=partial(audit.mend, ids=self._ids, sides=sides, names=f"columns {called}"),
            check=self._check,
        )

    def _place_of(self, name: str) -> int | None:
        places = [i for i, own in enumerate(self.rows.names or []) if own.lower() == name]
        return next((place for place in places if place not in self.ends), None)

    def _gephi_type(self) -> int | None:
        """The column in which Gephi says whether each row is an arc."""
        place = self._place_of("type")
        said = set() if place is None else set(map(str.lower, self.rows.head[place])) - {""}
        return place if said and said <= {"directed", *_TWO_WAY} else None

    def _pairs(self) -> Iterator[build.Batch]:
        weight, kind = self._place_of("weight"), self._gephi_type()
        typed = [] if kind is None else [kind]
        others = list(range(len(self.rows.head))) if self._keep else typed
        returns: list[build.Batch] = []
        zeros = arcs = 0
        for batch in self.rows.batches(Wanted(self.ends, weight, others)):
            columns, numbers = batch.columns, batch.numbers
            if weight in columns and (weightless := _weightless(columns[weight])).any():
                rest = np.flatnonzero(~weightless)
                columns = {place: labels.take(cells, rest) for place, cells in columns.items()}
                zeros, numbers = zeros + len(numbers) - len(rest), np.asarray(numbers)[rest]
            if self._keep > 0:
                count = int(min(self._keep, len(numbers)))
                self.kept.append({place: cells[:count] for place, cells in columns.items()})
                self._keep -= len(numbers)
                if self._keep <= 0:
                    others[:] = typed  # Later batches need only the ends.
            if not self._sampled:
                self._numbers.append(Batch({}, numbers, batch.unit))
            left, right = (as_labels(columns[place]) for place in self.ends)
            if kind is not None:
                both = np.flatnonzero(_where(columns[kind], lambda cell: cell.lower() in _TWO_WAY))
                returns.append((labels.take(right, both), labels.take(left, both)))
                arcs += len(left) - len(both)
            yield left, right
        self.source.notes += build.zeros_note(zeros)
        if kind is not None:
            self.source.directed, self.source.returns = arcs > 0, returns if arcs else ()

    def _where(self, row: int) -> str:
        for batch in self._numbers:
            if row < len(batch.numbers):
                return batch.unit.format(batch.numbers[row])
            row -= len(batch.numbers)
        return "a row"

    def _check(self, ids: build.Numbered) -> None:
        if self._unsaid and ids.sides is None and _share_no_node(ids):
            self.source.notes.append("no id in both (if they are two kinds, pass --two-mode)")
        if self._ids == "integer":
            audit.Audit(ids, self._where).integers()
        elif self._ids is None:
            audit.Audit(ids, self._where).damage()
