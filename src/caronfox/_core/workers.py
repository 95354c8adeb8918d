"""Where independent tasks run: on threads, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from math import ceil
from typing import Any, Protocol, TypeVar

from caronfox._core import cgroups, validate
from caronfox._core.cluster import cluster

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_AHEAD_PER_THREAD = 4  # A short queue bounds the memory of results that wait for their turn.


class Workers(Protocol):
    """Runs tasks whose results do not depend on who runs them."""

    count: int

    def map(self, task: Callable[[S, T], R], shared: S, items: Iterable[T]) -> Iterator[R]:
        """Yield `task(shared, item)` for each item, in order.

        A cluster is sent each `shared` object only once, over any number of calls, so it must not
        change. A task may run twice there, if its worker dies.
        """
        ...


class _Threads:
    def __init__(self, pool: ThreadPoolExecutor, count: int) -> None:
        self._pool = pool
        self.count = count

    def map(self, task: Callable[[S, T], R], shared: S, items: Iterable[T]) -> Iterator[R]:
        items = list(items)
        if self.count == 1 or len(items) == 1:
            yield from (task(shared, item) for item in items)
            return
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(self._pool.submit(task, shared, item))
            if len(running) > _AHEAD_PER_THREAD * self.count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@cache
def _processors() -> int:
    import joblib

    return ceil(min(joblib.cpu_count(), cgroups.processors()))


def thread_count(threads: int | None) -> int:
    """The user's number of threads, or else the cores that this process may use."""
    return _processors() if threads is None else validate.count("threads", threads)


@contextmanager
def workers(threads: int | None = None, scheduler: Any = None) -> Iterator[Workers]:
    """Threads of this process, or the cluster of `scheduler`: an address or a Dask `Client`."""
    count = thread_count(threads)
    if scheduler is not None:
        with cluster(scheduler) as remote:
            yield remote
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield _Threads(pool, count)
    finally:
        pool.shutdown(cancel_futures=True)
