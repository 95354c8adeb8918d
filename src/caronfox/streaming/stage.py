"""A stage: tasks that can run in any order, within a budget of memory, with their progress."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from caronfox._core.progress import Report
from caronfox._core.workers import Workers

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_changed = threading.Condition()
_reserved = 0


@contextmanager
def reserve(size: int, budget: float) -> Iterator[None]:
    """Wait until the tasks of this process leave `size` bytes of `budget`, or none is running."""
    global _reserved
    with _changed:
        _changed.wait_for(lambda: not _reserved or _reserved + size <= budget)
        _reserved += size
    try:
        yield
    finally:
        with _changed:
            _reserved -= size
            _changed.notify_all()


class _WithinBudget:
    def __init__(self, task: Callable[[Any, Any], Any], budget: float) -> None:
        self._task, self._budget = task, budget
        self.__name__ = task.__name__

    def __call__(self, shared: Any, sized: tuple[Any, int]) -> Any:
        item, size = sized
        with reserve(size, self._budget):
            return self._task(shared, item)


@dataclass
class Stage:
    """`Workers` that report their progress, and keep each process within a budget of memory."""

    pool: Workers
    report: Report
    budget: float
    description: str
    span: tuple[float, float]
    """The shares of the whole run that are done before and after this stage."""
    size: Callable[[Any], int]
    """The bytes that an item needs."""

    def __post_init__(self) -> None:
        self.count = self.pool.count

    def map(self, task: Callable[[S, T], R], shared: S, items: Iterable[T]) -> Iterator[R]:
        """Yield `task(shared, item)` for each item, in order."""
        sized = [(item, self.size(item)) for item in items]
        start, stop = self.span
        self.report(self.description, start, 1)
        results = self.pool.map(_WithinBudget(task, self.budget), shared, sized)
        for done, result in enumerate(results, 1):
            self.report(self.description, start + (stop - start) * done / len(sized), 1)
            yield result
