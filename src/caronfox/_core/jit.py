"""The one place that sets Numba's options.

Every compiled function releases the GIL, is compiled at its first call and is cached on disk.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from caronfox._core.cache import PackageCache

F = TypeVar("F", bound=Callable[..., Any])


def _compile(function: F, **options: Any) -> F:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError):  # No folder is writable, so compile afresh in each process.
        dispatcher._cache = PackageCache(function)  # noqa: SLF001 (Numba has no public way.)
    return cast(F, dispatcher)


def jit(function: F) -> F:
    """Compile a function that may allocate arrays."""
    return _compile(function)


def kernel(function: F) -> F:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inline(function: F) -> F:
    """Compile a small `kernel` that is always merged into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def vector(function: F) -> F:
    """Compile an `inline` function whose sums may be reordered, so that they use SIMD."""
    return _compile(function, _nrt=False, forceinline=True, fastmath={"reassoc", "contract"})
