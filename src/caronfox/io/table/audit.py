"""From the ids as typed to the nodes that were meant.

All of it looks at the distinct ids, once they are numbered, and so costs nothing for each row.
"""

import re
import unicodedata
import warnings
from bisect import bisect_left
from collections.abc import Callable
from decimal import Decimal
from typing import NoReturn

import numpy as np

from caronfox.errors import CaronFoxWarning, ReadError
from caronfox.io.cells import MARKERS, SAMPLE_ROWS, SHEET_ERROR, TOTAL, is_number, numeric, shown
from caronfox.io.source.build import Numbered
from caronfox.io.source.ids import Space, joined, renamed
from caronfox.io.source.labels import integer, without_zeros
from caronfox.io.table.headings import Sides

_FEW_WORDS = 8  # With more distinct words than this among numeric ids, words are not strays.
_STRAY_SHARE, _RARE_SHARE = 1 / 3, 1 / 20  # Of rows with such words: to look at, and to warn of.
_MOST_MARKERS = 2  # More ways to write "missing", where they outnumber the other ids, are words.
_DASHES = "-", "?", "."  # These stand for a missing id only among numbers.
_FLOAT_EXACT = 2**53
_SHEET_EXACT = 10**11  # Spreadsheets show a number of twelve digits rounded.
_SHEET_DIGITS = 15  # They keep this many digits, and put zeros after them.
_AS_TYPED = "if these are real ids, pass --ids text"
_FLOAT = re.compile(
    r"[-+]?[0-9]{1,400}(?:[.,][0-9]{0,400}[eE]\+?[0-9]{1,3}|[eE]\+[0-9]{1,3}|\.0{1,400})"
)
_DIGITS = re.compile(r"[-+]?[0-9]{1,400}")
_BROKEN_NUMBER = re.compile(r"[0-9]+[\s,;|'].*|\W{3,}")


def _warn(message: str) -> None:
    warnings.warn(message, CaronFoxWarning, stacklevel=3)


def _value(label: str) -> Decimal:
    return Decimal(label.replace(",", "."))


def _is_rounded(label: str) -> bool:
    """Whether `label` is a whole number that has been through a float, and may have lost digits."""
    if not _FLOAT.fullmatch(label):
        return False
    value = _value(label)
    return abs(value) >= _FLOAT_EXACT or int(value.as_tuple().exponent) > 0


def _as_integer(label: str) -> str | None:
    """The plain spelling of a whole number, unless `label` is none or has surely lost digits."""
    if _DIGITS.fullmatch(label):
        return str(int(label))
    # R writes 100000 as 1e+05, which has lost nothing.
    if _FLOAT.fullmatch(label) and not (_is_rounded(label) and abs(_value(label)) >= _SHEET_EXACT):
        value = _value(label)
        return str(int(value)) if value == int(value) else None
    return None


def _is_whole(label: str) -> bool:
    """Whether `label` is a number such as 7 or 7.0, and no code such as 007."""
    decimal = _FLOAT.fullmatch(label) and not re.match(r"[-+]?0\d", label)
    return integer(label) is not None or bool(
        decimal and not _is_rounded(label) and _as_integer(label)
    )


def _has(names: list[str], name: str) -> bool:
    return name in names[(place := bisect_left(names, name)) : place + 1]


def _look_alike(word: str, name: str) -> bool:
    """Whether two ids are words of one length, with their capitals in the same places."""
    same = len(word) == len(name) and name.isalpha() and word.isalpha()
    return same and list(map(str.isupper, word)) == list(map(str.isupper, name))


def _missing(names: list[str]) -> set[str]:
    """Those of the sorted `names` that stand for no id, as NA does unless among codes like ZA."""
    markers = {marker for marker in (*MARKERS, *_DASHES) if _has(names, marker)}
    others = [name for name in names if name and name not in markers] if markers else []
    if others and numeric(others):
        return markers
    markers -= {*_DASHES}
    if len(markers) > max(_MOST_MARKERS, len(others)):
        return markers & {"\\N"}
    words = [name for name in others if name.isalpha()]
    return {marker for marker in markers if not any(_look_alike(marker, word) for word in words)}


def _mended(space: Space, ids: str | None) -> Space:
    """The space without its missing ids, and with one spelling for each number."""
    if space.labels.dtype != object:
        return space
    typed = names = space.labels.tolist()
    if ids != "text" and (missing := _missing(names)):
        names = ["" if name in missing else name for name in names]
    if ids == "number":
        names = [_as_integer(name) or without_zeros(name) for name in names]
    elif ids == "integer" or (ids is None and all(map(_is_whole, filter(None, names)))):
        names = [_as_integer(name) or name for name in names]
    return renamed(space, names) if names is not typed or not names[0] else space


def _shared(left: Space, right: Space) -> list[str]:
    if object not in (left.labels.dtype, right.labels.dtype):
        return list(map(str, np.intersect1d(left.labels, right.labels, assume_unique=True)[:1]))
    return sorted(set(map(str, left.labels.tolist())).intersection(map(str, right.labels.tolist())))


def mend(spaces: list[Space], ids: str | None, sides: Sides, names: str) -> list[Space]:
    """One space of nodes, or two if the columns, which are called `names`, hold two kinds."""
    mended = [_mended(space, ids) for space in spaces]
    if len(spaces) == 1 or sides is Sides.TWO:
        return mended
    shared, sizes = _shared(*mended), [len(space.labels) for space in mended]
    # A star, or rows that have no node in common, share no id by their nature.
    if not shared and (sides is Sides.DIFFERENT or 1 < min(sizes) < sum(map(len, spaces[0].parts))):
        return mended
    cure = "pass --two-mode if they are two kinds of node, or --no-two-mode if they are one"
    number = next(filter(is_number, shared), None)  # Equal names are one node, whatever its role.
    if number and sides is Sides.DIFFERENT:
        raise ReadError(f"{names} name different things, and both have the id {number}; {cure}")
    if number and sides is Sides.UNKNOWN and numeric(shared):
        _warn(f"the {names} were taken for one kind of node, as they share numbers; {cure}")
    return [_mended(joined(*spaces), ids)]


def warn_of_lookalikes(ids: Numbered) -> None:
    """Warn if two ids differ only in their blanks, or in how their characters are stored."""
    labels = ids.labels
    if labels.dtype != object:
        return
    text = "\n".join(["", *labels.tolist(), ""])
    if text.isascii() and "\t" not in text and not (" " in text and re.search("\n | \n", text)):
        return
    for part in [labels] if ids.sides is None else [labels[ids.sides == s] for s in (0, 1)]:
        seen: dict[str, str] = {}
        for label in part:
            folded = unicodedata.normalize("NFKC", label).replace("\u200b", "").strip()
            if (other := seen.setdefault(folded, label)) != label:
                _warn(
                    f"the ids {other[:50]!a} and {label[:50]!a} look alike, and were taken for two "
                    "nodes; make them the same, or pass --ids text to silence this"
                )
                return


class Audit:
    """Refuses a table whose ids show damage. `where` names a row, counted from 0, for the user."""

    def __init__(self, ids: Numbered, where: Callable[[int], str]) -> None:
        self._ids, self._where = ids, where
        self._names: list[str] = ids.labels.tolist() if ids.labels.dtype == object else []

    def _has_id(self, node: int) -> str:
        row = int((self._ids.ends() == node).any(1).argmax())
        return f"{self._where(row)} has the id {shown(self._names[node])}"

    def _refuse(self, node: int, cause: str, cure: str) -> NoReturn:
        raise ReadError(f"{self._has_id(node)}, {cause}; {cure}")

    def integers(self) -> None:
        """Refuse an id that is no whole number."""
        for node, name in enumerate(self._names):
            if not _DIGITS.fullmatch(name):
                cure = "mend it, or leave out --ids integer"
                self._refuse(node, "which is not an exact whole number", cure)

    def _side(self, start: int, end: int) -> None:
        side = self._names[start:end]
        # Sorting has put the ids that start with #, a sign or a digit together.
        first, last = bisect_left(side, "#"), bisect_left(side, ":")
        for node, name in enumerate(side[first:last], start + first):
            if name.isalnum():
                continue
            if SHEET_ERROR.fullmatch(name):
                self._refuse(node, "which is a spreadsheet error", f"mend it, or {_AS_TYPED}")
            if _is_rounded(name):
                whole = ", or --ids integer if it is exact" if _as_integer(name) else ""
                cure = f"export the ids again as text, or pass --ids text to go on{whole}"
                self._refuse(node, "which has been rounded and has lost digits", cure)
            # A longer spelling sorts right after a shorter, but for 7 and 7.0.
            short = without_zeros(name)
            other = side[bisect_left(side, short)]
            if other != name and without_zeros(other) == short:
                cure = "pass --ids number if they are one node, or --ids text if they are two"
                self._refuse(node, f"and {shown(other)} is an id too", cure)
        markers = [marker for marker in MARKERS if _has(side, marker)]
        if 0 < len(markers) <= _MOST_MARKERS:
            _warn(
                f"the id {markers[0]!r} was taken for a node, as other ids look like it; if it "
                "stands for none, empty those cells, and otherwise --ids text silences this"
            )

    def _strays(self) -> None:
        """Look at the few words among ids that are otherwise numbers."""
        words = []
        for node, name in enumerate(self._names):
            words += [] if is_number(name) else [node]
            if len(words) > _FEW_WORDS:
                return
        ends = self._ids.ends()
        wordy = ends[np.isin(ends, words).any(1)]
        if not 0 < len(wordy) <= _STRAY_SHARE * len(ends):
            return
        lone = [node for node in words if np.count_nonzero(wordy == node) == 1]
        for node in lone:
            name, row = self._names[node], wordy[(wordy == node).any(1)]
            if np.isin(row, lone).all() or TOTAL.fullmatch(name) or _BROKEN_NUMBER.fullmatch(name):
                cure = f"mend or remove it, or {_AS_TYPED}"
                self._refuse(node, "and looks like a stray line among numeric ids", cure)
        if len(wordy) <= _RARE_SHARE * len(ends):
            _warn(
                f"{self._has_id(words[0])} among numeric ids, and it was taken for a node; if that "
                "is right, --ids text silences this"
            )

    def damage(self) -> None:
        """Look for what spreadsheets, floats and careless editing do to ids."""
        labels, sides = self._ids.labels, self._ids.sides
        if self._names:
            middle = len(labels) if sides is None else int(np.count_nonzero(sides == 0))
            self._side(0, middle)
            self._side(middle, len(labels))
            self._strays()
            warn_of_lookalikes(self._ids)
        last = map(str, labels[-SAMPLE_ROWS:].tolist())
        long = [label for label in last if len(label) > _SHEET_DIGITS + 1 and label.isdigit()]
        if len(long) >= 5 and not any(label[_SHEET_DIGITS:].strip("0") for label in long):
            _warn(
                f"the long ids, such as {min(long)[:40]}, all end in zeros after 15 digits, as "
                f"when a spreadsheet has rounded them; export them again as text, or {_AS_TYPED}"
            )
