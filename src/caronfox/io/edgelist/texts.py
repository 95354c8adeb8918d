"""Arrow's parser, for blocks of lines whose ids are text.

It is given only blocks that fit a plain grammar, on which it and the general parser agree.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from caronfox.io.source import labels
from caronfox.io.source.labels import Packed
from caronfox.io.table.headings import Pair
from caronfox.io.table.rows import PADDING

# The patterns are RE2's, which matches a block in one pass.
_INNER = r'(?:[^"\n]|"")'  # A character between quotes.
# A field that the audit may refuse: a spreadsheet's error, or a float that may have been rounded.
_SUSPECT = r"#[A-Z/0]+[!?]|#N/A|[-+]?(?:[0-9]+[.,][0-9]*[eE]\+?|[0-9]+[eE]\+|[0-9]{16,}\.)[0-9]+"
_SUSPECT_STARTS = r"#+\-0-9"


def _grammar(delimiter: str, pair: Pair, width: int, digits: bool, not_first: str = "") -> str:
    """Rows of `width` fields, with no padding, comment, stray quote or empty id.

    The ids are `digits` if asked, and start with none of the characters `not_first`.
    """
    mark = re.escape(delimiter)
    blank = delimiter == " "
    barred = rf'{mark}"\n' + ("\t" if blank else "")

    def field(place: int) -> str:
        if digits and place in pair:
            return '[0-9]+|"[0-9]+"'
        if place and place not in pair and not blank:
            return f'"{_INNER}*"|[^{barred}]*'
        start = not_first if place in pair else ""
        comment = "#%`{" if blank or not place else ""
        bare = f"[^{barred}{PADDING}{comment}{start}](?:[^{barred}]*[^{barred}{PADDING}])?"
        return rf'"(?:[^"\n{start}]|""){_INNER}*"|{bare}'

    row = mark.join(f"(?:{field(place)})" for place in range(width))
    return rf"\A(?:{row}\n)*\z"


def _is_plain(block: bytes, delimiter: str, pair: Pair, width: int, digits: bool) -> bool:
    offsets = pa.py_buffer(np.array([0, len(block)], np.int64))
    text = pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(block)])

    def matches(pattern: str) -> bool:
        return bool(pc.match_substring_regex(text, pattern)[0].as_py())

    # Most ids show by their first character that they are not suspect, which saves a second pass.
    if matches(_grammar(delimiter, pair, width, digits, _SUSPECT_STARTS)):
        return True
    edge = rf'[{re.escape(delimiter)}"\n]'
    suspect = rf"(?:\A|{edge})(?:{_SUSPECT}){edge}"
    return matches(_grammar(delimiter, pair, width, digits)) and not matches(suspect)


def parse_texts(
    block: bytes, delimiter: str, pair: Pair, width: int, *, digits: bool = False
) -> tuple[Packed, Packed] | None:
    """The two columns of ids, or None unless every row is plain, with ids of `digits` if asked."""
    if not _is_plain(block, delimiter, pair, width, digits):
        return None
    names = [str(place) for place in range(width)]
    wanted = [names[place] for place in pair]
    table = csv.read_csv(
        pa.BufferReader(block),
        csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
        csv.ParseOptions(delimiter=delimiter),
        csv.ConvertOptions(
            include_columns=wanted, column_types=dict.fromkeys(wanted, pa.large_binary())
        ),
    )
    return table[0].chunk(0), table[1].chunk(0)


def count(label: str, ends: tuple[Packed, Packed]) -> int:
    """How many of the ids in two columns are `label`."""
    wanted = labels.packed([label])[0]
    return sum(pc.equal(column, wanted).true_count for column in ends)
