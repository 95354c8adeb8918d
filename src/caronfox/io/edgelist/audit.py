"""Checks on the ids of a text file, for the damage that leaves every row well formed."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from caronfox.errors import CaronFoxWarning
from caronfox.graph import Graph
from caronfox.io.edgelist import header
from caronfox.io.edgelist.layout import Layout
from caronfox.io.table.rows import Row, is_number, refusal, shown

_FEW = 8  # With more distinct words than this among the ids, words are not strays.
_MOST_KEPT = 100  # Rows with words that are kept to be shown.
_FLOAT_EXACT = 2**53
_SHEET_EXACT = 10**11  # Spreadsheets show a number of twelve digits rounded.
_SHEET_DIGITS = 15  # They keep this many digits, and put zeros after them.
_AS_TYPED = "if these are real ids, pass --ids text"
_FLOAT = re.compile(
    r"[-+]?[0-9]{1,400}(?:[.,][0-9]{0,400}[eE]\+?[0-9]{1,3}|[eE]\+[0-9]{1,3}|\.0{1,400})"
)
_DIGITS = re.compile(r"[-+]?[0-9]+")
SHEET_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|REF|VALUE|NUM|NULL)!)")
_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|count|rows|edges|nodes) ?:?")
_BROKEN_NUMBER = re.compile(r"[0-9]+[\s,;|'].*|\W{3,}")


def _warn(message: str) -> None:
    warnings.warn(message, CaronFoxWarning, stacklevel=3)


def _value(label: str) -> Decimal:
    return Decimal(label.replace(",", "."))


def is_rounded(label: str) -> bool:
    """Whether `label` is a whole number that has been through a float, and may have lost digits."""
    if not _FLOAT.fullmatch(label):
        return False
    value = _value(label)
    return abs(value) >= _FLOAT_EXACT or int(value.as_tuple().exponent) > 0


def as_integer(label: str) -> str | None:
    """The plain spelling of a whole number, unless `label` is none or has surely lost digits."""
    if _DIGITS.fullmatch(label) and len(label) < 400:
        return str(int(label))
    # R writes 100000 as 1e+05, which has lost nothing.
    if _FLOAT.fullmatch(label) and not (is_rounded(label) and abs(_value(label)) >= _SHEET_EXACT):
        value = _value(label)
        return str(int(value)) if value == int(value) else None
    return None


def warn_of_lookalikes(graph: Graph) -> None:
    """Warn if two ids differ only in their blanks, or in how their characters are stored."""
    labels = graph.labels
    if labels.dtype != object:
        return
    joined = "\n".join(["", *labels, ""])
    if joined.isascii() and not any(mark in joined for mark in ("\n ", " \n", "\t", "\n\n")):
        return
    for part in [labels] if graph.sides is None else [labels[graph.sides == s] for s in (0, 1)]:
        seen: dict[str, str] = {}
        for label in part:
            folded = unicodedata.normalize("NFKC", label).replace("\u200b", "").strip()
            if (twin := seen.setdefault(folded, label)) != label:
                _warn(
                    f"the ids {twin[:50]!a} and {label[:50]!a} look alike, and were taken for two "
                    "nodes; make them the same, or pass --ids text to silence this"
                )
                return


class Audit:
    """Watches the ids go by, and refuses a file when they show that it was misunderstood."""

    def __init__(self, layout: Layout, ids: str | None, *, header_given: bool) -> None:
        self._layout = layout
        self._checking = ids is None and not (layout.ours and layout.delimiter != " ")
        self._exempt = layout.first.line if header_given or layout.ours else 0
        self._rows = 0
        self._any_integer = False
        self._float: tuple[Row, str] | None = None
        self._last: tuple[Row, str, str] | None = None
        self._words: Counter[str] = Counter()
        self._wordy: list[tuple[Row, str, str]] = []
        self._wordy_rows = 0
        fields = layout.first.fields
        self._first = [fields[i] for i in layout.pair if i < len(fields)]
        self._first_seen = 0

    def integers(self, rows: int) -> None:
        """Count rows whose ids are plain integers."""
        self._rows += rows
        self._any_integer |= rows > 0

    @property
    def counts_words(self) -> bool:
        """Whether ids other than digits must still be shown to `texts`, as they may be strays."""
        return self._checking and len(self._words) <= _FEW

    def plain(self, rows: int, first_seen: int, last: Row) -> None:
        """Count rows with no suspect id, among which the first row's come `first_seen` times."""
        self.integers(rows)
        self._first_seen += first_seen
        first, second = self._layout.pair
        self._last = last, last.fields[first], last.fields[second]

    def texts(self, rows: Sequence[Row], left: list[str], right: list[str]) -> None:
        """Look at the ids of some rows."""
        self._rows += len(rows)
        if not self._layout.sure:
            self._first_seen += sum(left.count(end) + right.count(end) for end in set(self._first))
        if not rows or not self._checking:
            return
        self._last = rows[-1], left[-1], right[-1]
        distinct = {*left, *right}
        others = {label for label in distinct if not (label.isascii() and label.isdigit())}
        others -= {label for label in others if label[0] in "+-" and _DIGITS.fullmatch(label)}
        self._any_integer |= len(others) < len(distinct)
        floats = set(filter(_FLOAT.fullmatch, others))
        rounded = set(filter(is_rounded, floats))
        errors = set(filter(SHEET_ERROR.fullmatch, others))
        words = others - floats if len(self._words) <= _FEW else set()
        if not (words or rounded or errors or (floats and not self._float)):
            return
        for row, *ends in zip(rows, left, right, strict=True):
            for end in ends:
                if end in errors:
                    cure = f"mend it, or {_AS_TYPED}"
                    raise refusal(row, f"has the spreadsheet error {end} for an id", cure)
                if end in rounded:
                    whole = ", or --ids integer if it is exact" if as_integer(end) else ""
                    cause = f"has the id {shown(end)}, which has been rounded and has lost digits"
                    cure = f"export the ids again as text, or pass --ids text to go on{whole}"
                    raise refusal(row, cause, cure)
                if end in floats and not self._float:
                    self._float = row, end
            if not words.isdisjoint(ends) and len(self._words) <= _FEW:
                self._words.update(end for end in ends if end in words)
                self._wordy_rows += row.line != self._exempt
                if len(self._wordy) < _MOST_KEPT and row.line != self._exempt:
                    self._wordy.append((row, ends[0], ends[1]))

    def _check_first_row(self) -> None:
        layout = self._layout
        if layout.sure:
            return
        if layout.header and self._first_seen:
            raise refusal(layout.first, "looks like a header, but its names are ids", header.CURE)
        if not layout.header and self._first_seen <= 2:
            raise refusal(layout.first, "may be a header: its ids come nowhere else", header.CURE)

    def _check_sizes_line(self) -> None:
        """Refuse a first line that gives the numbers of nodes and of edges."""
        layout = self._layout
        *sizes, edges = layout.first.fields
        if layout.header or self._exempt or edges != str(self._rows - 1) or len(sizes) > 2:
            return
        if self._rows < 5 * len(sizes) or layout.ids[edges] > 1:
            return
        if all(re.fullmatch("[0-9]{1,18}", label) for label in (*sizes, *layout.ids)):
            ids = [int(label) for label in layout.ids if label != edges]
            if max(map(int, sizes)) == max(ids, default=0) < int(edges):
                cure = (
                    f"pass --skip {layout.first.line} if it does, or --no-header if it is an edge"
                )
                raise refusal(layout.first, "may count the nodes and the edges", cure)

    def _check_words_among_numbers(self) -> None:
        if self._rows < 3 * self._wordy_rows:
            return
        for row, *ends in self._wordy:
            if all(self._words[end] == 1 for end in ends) or any(
                self._words[end] == 1 and (_TOTAL.fullmatch(end) or _BROKEN_NUMBER.fullmatch(end))
                for end in ends
            ):
                cure = f"mend or remove it, or {_AS_TYPED}"
                raise refusal(row, "looks like a stray line among numeric ids", cure)
        if self._wordy and self._rows >= 20 * self._wordy_rows:
            row, *ends = self._wordy[0]
            word = next(end for end in ends if end in self._words)
            _warn(
                f"line {row.line} has the id {shown(word)} among numeric ids, and it was taken "
                "for a node; if that is right, --ids text silences this"
            )

    def finish(self) -> None:
        """Make the checks that need the whole file."""
        self._check_first_row()
        if (declared := self._layout.declared) and self._rows < declared:
            _warn(f"the file declares {declared:,} edges and has {self._rows:,}: it may be cut off")
        if not self._checking:
            return
        self._check_sizes_line()
        if self._last and _TOTAL.fullmatch(self._last[1]) and is_number(self._last[2]):
            raise refusal(self._last[0], "looks like a total", f"remove it, or {_AS_TYPED}")
        if self._float and self._any_integer and not self._words:
            raise refusal(
                self._float[0],
                f"writes the id {shown(self._float[1])} as a decimal, and other ids are integers",
                "pass --ids integer if 7.0 and 7 are one node, or --ids text if they are two",
            )
        if len(self._words) <= _FEW and (self._any_integer or self._float):
            self._check_words_among_numbers()
        long = [label for label in self._layout.ids if len(label) > 16 and label.isdigit()]
        if (
            len(long) >= 5
            and not self._layout.ours
            and not any(label[_SHEET_DIGITS:].strip("0") for label in long)
        ):
            _warn(
                f"the long ids, such as {min(long)[:40]}, all end in zeros after 15 digits, as "
                f"when a spreadsheet has rounded them; export them again as text, or {_AS_TYPED}"
            )
