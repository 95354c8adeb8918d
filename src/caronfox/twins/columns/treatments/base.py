"""`Treatment`: how a real column's values become a twin's."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from caronfox._core.types import Ints
from caronfox.twins.columns.column import Column


@dataclass(frozen=True)
class Scope:
    """What a treatment may know of the whole twin.

    The twin is made of copies of *model rows*, each of which takes after a real row.

    Attributes:
        secret: Seeds all that is drawn. Nobody can work it out who lacks the real table.
        rows: The real row of each model row.
        holders: The model nodes of each model row, as `Column.holders` has the real ones.
        n_copies: About how often a model row is used.
        n_nodes: In a table of nodes, how many there are, if some may share a model row.
        ids: The real ids and short keys that are text.
        some_ids: For a side and some numbers, an id of one of the twin's nodes for each.
        clock: The table's first column of times.
    """

    secret: int
    rows: Ints
    holders: Ints
    n_copies: int
    n_nodes: int | None
    ids: Any
    some_ids: Callable[[int, Ints], Any]
    clock: Column | None


@dataclass(frozen=True)
class Picks:
    """Some rows of the twin.

    Attributes:
        model: The model row of each.
        rows: The real row that each takes after.
        copy: The copy that it is in. In a table of nodes, each is a copy of its own.
        owner: Its history in this copy, or its node. A history's rows are together, oldest first.
    """

    model: Ints
    rows: Ints
    copy: Ints
    owner: Ints


class Treatment(ABC):
    """Learns a column, and then draws any rows of its twin. Null stays null."""

    name: ClassVar[str]

    def __init__(self, column: Column, scope: Scope) -> None:
        self.column, self.scope = column, scope

    @staticmethod
    @abstractmethod
    def suits(column: Column) -> bool:
        """Whether it is the one for this column, unless an earlier one in `choice` is."""

    @staticmethod
    def takes(column: Column) -> bool:
        """Whether it can treat this column, if it is asked to."""
        return True

    @abstractmethod
    def draw(self, picks: Picks) -> Any:
        """The values of these rows, as an Arrow array. It is a pure function."""
