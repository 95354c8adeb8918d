"""The one place that sets Numba's options.

Every compiled function releases the GIL, is compiled at its first call and is cached on disk.
Numba itself is imported only then, as that takes longer than all of a small job.
"""

import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INTERPRETED_ITEMS = 30_000  # Python gets through this many in well under Numba's time to load.
_interpreting = ContextVar("interpreting", default=False)  # True within an uncompiled `loop`.
_listeners: list[Callable[[bool], None]] = []
_making = threading.Lock()


@contextmanager
def on_compiling(listener: Callable[[bool], None]) -> Iterator[None]:
    """Call `listener` before each compilation in the block, with whether its result is cached."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@functools.cache
def _numba() -> Any:
    """Numba, which tells `_listeners` when it compiles."""
    import numba
    from numba.core import event

    class Relay(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            for listener in _listeners:
                listener(bool(started.data["dispatcher"].stats.cache_path))

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Relay())
    return numba


class _Compiled:
    """Stands for a function's Numba dispatcher, which it makes when first needed."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, options
        self._made: Any = None

    def _dispatcher(self) -> Any:
        if self._made is None:
            with _making:
                self._made = self._made or self._make()
        return self._made

    def _make(self) -> Any:
        dispatcher = _numba().njit(**_OPTIONS, **self._options)(self._function)
        # If no folder is writable, or Numba's cache has changed, each process compiles afresh.
        with suppress(Exception):
            from caronfox._core.cache import PackageCache

            dispatcher._cache = PackageCache(self._function)  # noqa: SLF001 (No public way.)
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of an object that it meets in compiled code."""
        return _numba().typeof(self._dispatcher())

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        function = self._function if _interpreting.get() else self._dispatcher()
        return function(*arguments, **named)


class _Loop(_Compiled):
    """A function that Python runs itself, until that would cost more than to load Numba."""

    _items = 0

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        self._items += len(arguments[0])
        if self._items > _INTERPRETED_ITEMS or "numba" in sys.modules:
            return super().__call__(*arguments, **named)
        token = _interpreting.set(True)
        try:
            with np.errstate(over="ignore"):  # Compiled integers wrap around in silence.
                return self._function(*arguments, **named)
        finally:
            _interpreting.reset(token)


def kernel(function: F) -> F:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return cast(F, _Compiled(function, _nrt=False))


def loop(function: F) -> F:
    """A `kernel` whose time is in proportion to the length of its first argument.

    A process that gives it little to do runs it uncompiled, so it must mean the same in Python.
    """
    return cast(F, _Loop(function, _nrt=False))


def inline(function: F) -> F:
    """Compile a small `kernel` that is always merged into its callers."""
    return cast(F, _Compiled(function, _nrt=False, forceinline=True))


def vector(function: F) -> F:
    """Compile an `inline` function whose sums may be reordered, so that they use SIMD."""
    fastmath = {"reassoc", "contract"}
    return cast(F, _Compiled(function, _nrt=False, forceinline=True, fastmath=fastmath))
