"""Times that are held as text: an hour of the day, or a frame's dates that nobody parsed."""

from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from caronfox.io.source.options import Options
from caronfox.io.table import types
from caronfox.io.table.schema import Spelling
from caronfox.twins.columns.column import is_text

_HOURS = {"%H:%M": r"^\d\d:\d\d$", "%H:%M:%S": r"^\d\d:\d\d:\d\d$"}
_SAMPLE = 100  # Only if so many values are times are all of them read.


def _as_times(text: Any) -> tuple[Any, Spelling] | None:
    for pattern, shape in _HOURS.items():
        if pc.all(pc.match_substring_regex(text, shape)).as_py():
            return pc.strptime(text, pattern, "s").cast(pa.time32("s")), Spelling(date=pattern)
    values, spelling = types.typed(text, Options())
    return (values, spelling) if spelling.date else None


def read_times(values: Any) -> tuple[Any, Spelling | None]:
    """A column as times, with their spelling, if it is text that spells some. Else as it is."""
    if is_text(values.type) and values.null_count < len(values):
        with suppress(pa.ArrowInvalid):  # Such as 25:61.
            with suppress(types.AmbiguousError):  # A later date may settle the order of its parts.
                if not _as_times(values.drop_null()[:_SAMPLE]):
                    return values, None
            with suppress(types.AmbiguousError):
                return _as_times(values) or (values, None)
    return values, None


def spelt(times: Any, spelling: Spelling) -> Any:
    """The inverse of `read_times`."""
    text = spelling.write(times)
    return text if spelling.missing else pc.if_else(times.is_valid(), text, None)
