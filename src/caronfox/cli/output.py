"""Printing: results on standard output, everything else on standard error."""

import json
import math
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any


def note(text: str) -> None:
    """Print one line on standard error. Control characters from users' files are escaped.

    The work goes on if nobody is left to read it.
    """
    line = " ".join(text.split("\n"))
    with suppress(OSError):
        print("".join(c if c.isprintable() else repr(c)[1:-1] for c in line), file=sys.stderr)


@contextmanager
def standard_streams() -> Iterator[None]:
    """Put the null device in place of a stream that is closed at the start, or broken at the end.

    Python would otherwise fail to flush it on exit, and say so at length.
    """
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    try:
        yield
    finally:
        for stream in sys.stdout, sys.stderr:
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(result: Mapping[str, Any]) -> None:
    """Print one JSON object, with `null` for what is not finite."""
    print(json.dumps(_plain(result), allow_nan=False))


def number(value: Any) -> str:
    """A table cell: counts in full, and other numbers to four digits."""
    value = _plain(value)
    if value is None:
        return "-"
    if isinstance(value, int) or (isinstance(value, float) and 1e3 <= abs(value) < 1e15):
        return f"{value:,.0f}"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def print_table(rows: Sequence[Sequence[Any]]) -> None:
    """Print rows in columns, the first to the left and the others to the right."""
    cells = [[number(value) for value in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *values in cells:
        print("  ".join([name.ljust(first), *map(str.rjust, values, widths)]).rstrip())


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Say so, once, if the block has to compile anything."""
    from caronfox._core.jit import on_compiling

    said = False

    def say(cached: bool) -> None:
        nonlocal said
        if said:
            return
        said = True
        if cached:
            note("compiling for this machine: under 30 s, and only on first use")
        else:
            note(
                "compiling for this machine: under 30 s, and on every run, as there is no cache; "
                "set NUMBA_CACHE_DIR to a writable folder or, if Numba is newer, upgrade caronfox"
            )

    with on_compiling(say):
        yield
