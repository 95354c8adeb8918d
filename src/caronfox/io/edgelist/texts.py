"""Arrow's parser, for blocks of lines that are not just integers.

It is given only blocks that fit a plain grammar, on which it and the general parser agree.
"""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from caronfox.io.cells import PADDING
from caronfox.io.source import labels

_UNPLAIN = b' \t"#%`'  # A block of ASCII without any of these has nothing for the grammar to find.


def _grammar(delimiter: str, width: int) -> str:
    """RE2's pattern for rows of `width` fields, with no padding, comment or stray quote."""
    mark, blank = re.escape(delimiter), delimiter == " "
    barred = rf'{mark}"\n' + "\t" * blank

    def field(place: int) -> str:
        comment = "#%`{" if blank or not place else ""
        bare = f"[^{barred}{PADDING}{comment}](?:[^{barred}]*[^{barred}{PADDING}])?"
        return rf'(?:"(?:[^"\n]|"")*"|{bare})' + "?" * (not blank)

    return rf"\A(?:{field(0)}(?:{mark}{field(1)}){{{width - 1}}}\n)*\z"


def parse_texts(
    block: bytes, delimiter: str, places: Sequence[int], width: int
) -> list[Any] | None:
    """The columns at `places`, as strings, or None unless each line is one plain row."""
    if not block.isascii() or any(
        byte in block for byte in _UNPLAIN.replace(delimiter.encode(), b"") + b" "
    ):
        text = labels.from_bytes([block]).view(pa.large_string())
        if not pc.match_substring_regex(text, _grammar(delimiter, width))[0].as_py():
            return None
    names = [str(place) for place in range(width)]
    wanted = [names[place] for place in places]
    try:
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
            csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            csv.ConvertOptions(
                check_utf8=False,
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.large_string()),
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.chunk(0) for column in table.columns]
    # The general parser skips a row with nothing in it.
    gaps = not pc.min(pc.binary_length(columns[0])).as_py()
    empty_row = rb'\n["%s]*\n' % re.escape(delimiter).encode()
    return None if gaps and re.search(empty_row, b"\n" + block) else columns
