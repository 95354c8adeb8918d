"""Which two columns of a table hold the ids, from their names and from their values."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import pairwise, permutations, product
from typing import TypeAlias

from caronfox.errors import ReadError
from caronfox.io.table.rows import is_number, shown

Pair: TypeAlias = tuple[int, int]

NAMES = ("source", "target")
SIDE_NAMES = ("side_0", "side_1")
"""The columns of the bipartite tables that we write, by which they declare themselves."""

_DIRECTED = re.findall(
    r"(\w+)/(\w+)",
    """source/target from/to src/dst src/dest src/tgt src/trg src/target source/destination
    source/dest source/sink origin/destination origin/dest sender/receiver sender/recipient
    head/tail ego/alter parent/child citing/cited follower/followee follower/followed
    caller/callee subject/object regulator/target tf/target bait/prey quelle/ziel von/nach
    source/cible origen/destino origem/destino""",
)
_WEAKLY_DIRECTED = [("start", "end"), ("left", "right"), ("first", "second")]
_LETTERS = [("u", "v"), ("i", "j"), ("a", "b"), ("x", "y"), ("s", "t")]
_COUNTED = [("1", "2"), ("0", "1"), ("one", "two"), *_LETTERS]
_ID = re.compile(r"(node|vertex|user|station)?(id|idx|index)?|v|n")
_NOT_ID = re.compile(
    r"\w*(time|timestamp|date|weight|score)|(date|time|weight)\w*|unnamed\d*|index|row|rowid|"
    r"edge|edgeid|layer|layerid|type|label|value|count|year|rating|sign|valid|port|t|ts|w|"
    r"lat|lon|lng|latitude|longitude|degree|relation|interaction|predicate|no|nr|"
)
_COLUMN_WORD = re.compile(
    r"(node|vertex|id|name|user|person|people|friend|actor|author|coauthor|member|contact|gene|"
    r"protein|interactor|character|item|entity|account|page|paper|word|site|city|country|"
    r"airport|station|company|employee|manager|student|player|team|group|movie|product|customer|"
    r"partner|neighbou?r|source|target|src|dst|from|to|start|end|left|right|first|second|col|"
    r"column|var|field|hero|comic|species|host|domain|url|email|follows|side)s?"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?([/.])\d\d?\1\d{4}\b.*|\d\d?:\d\d(:\d\d)?")
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")
_PUNCTUATION = {
    "arrows": re.compile(r"<?[-=]+>|--"),
    "the heads of adjacency lists": re.compile(r".*\w:"),
    "half of a bracketed pair": re.compile(r"[(\[{][^)\]}]*"),
}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:80].casefold())


def _rests(name: str, word: str) -> set[str]:
    return {rest for rest in (name.removeprefix(word), name.removesuffix(word)) if rest != name}


class _Match(IntEnum):
    """How surely two names are those of an edge's ends, surest first."""

    DIRECTED = auto()  # source, target
    DIRECTED_IDS = auto()  # from_id, to_id
    COUNTED_IDS = auto()  # node1, node2
    WEAK_IDS = auto()  # start_id, end_id
    DIRECTED_THINGS = auto()  # from_city, to_city
    COUNTED_THINGS = auto()  # gene1, gene2
    BARE = auto()  # x, y
    WEAK_THINGS = auto()  # start_city, end_city
    NONE = auto()


# Pairs of words, and how they match alone, beside a word for "id", and beside any other word.
_MATCHES = [
    (_DIRECTED, _Match.DIRECTED, _Match.DIRECTED_IDS, _Match.DIRECTED_THINGS),
    (_WEAKLY_DIRECTED, _Match.BARE, _Match.WEAK_IDS, _Match.WEAK_THINGS),
    (_COUNTED, _Match.BARE, _Match.COUNTED_IDS, _Match.COUNTED_THINGS),
]


def _rank(one: str, two: str) -> _Match:
    ranks = [_Match.NONE]
    for words, alone, with_id, with_thing in _MATCHES:
        for first, second in words:
            for a, b in product(_rests(one, first), _rests(two, second)):
                if not a and not b:
                    ranks.append(alone)
                elif _ID.fullmatch(a) and _ID.fullmatch(b) and (a == b or words is _DIRECTED):
                    ranks.append(with_id)
                elif a == b and not _NOT_ID.fullmatch(a) and not a.isdigit():
                    ranks.append(with_thing)
    return min(ranks)


def _ranked(names: Sequence[str]) -> tuple[_Match, list[Pair]]:
    plain = [_plain(name) for name in names[:200]]
    words = {word for pair in _DIRECTED + _WEAKLY_DIRECTED + _COUNTED for word in pair}
    marks = tuple(words)
    likely = [i for i, name in enumerate(plain) if name.startswith(marks) or name.endswith(marks)]
    ranks = {
        (i, j): rank
        for i, j in permutations(likely[:40], 2)
        if (rank := _rank(plain[i], plain[j])) != _Match.NONE
    }
    best = min(ranks.values(), default=_Match.NONE)
    return best, [pair for pair, rank in ranks.items() if rank == best]


def names_ends(names: Sequence[str]) -> bool:
    """Whether two of `names` are a usual pair such as source and target, or from_id and to_id."""
    text = _plain("".join(names[:3])) + "".join(map(_plain, names[3:200]))
    possible = any(a in text and b in text for a, b in _DIRECTED)
    return possible and _ranked(names)[0] <= _Match.DIRECTED_IDS


def sound_like_names(names: Sequence[str]) -> bool:
    """Whether these sound like the names of columns of ids, such as user and friend, or u and v."""

    def sounds(name: str) -> bool:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:80])
        return any(_COLUMN_WORD.fullmatch(word.lower()) for word in words)

    plain = tuple(map(_plain, names))
    return all(map(sounds, names)) or plain in (*_LETTERS, ("v1", "v2"), ("x1", "x2"))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(shown, names[:8])) + (", ..." if len(names) > 8 else "")


def chosen(columns: Sequence[str | int], names: Sequence[str] | None, width: int) -> Pair:
    """The places of the columns that the user asked for, by name or by number from 1."""

    def place(column: str | int) -> int:
        if isinstance(column, str) and names:
            for same in str, str.casefold:
                found = [i for i, name in enumerate(names) if same(name) == same(column)]
                if len(found) > 1:
                    raise ReadError(f"two columns are named {shown(column)}; give their numbers")
                if found:
                    return found[0]
        if re.fullmatch("[0-9]{1,9}", str(column)) and 1 <= int(column) <= width:
            return int(column) - 1
        known = f"are {_listed(names)}, or" if names else "have no names, and are numbered"
        raise ReadError(f"there is no column {column!r}; the columns {known} 1 to {width}")

    first, second = map(place, columns)
    if first == second:
        raise ReadError("--columns names one column twice")
    return first, second


def by_name(names: Sequence[str], cure: str, *, strict: bool = False) -> tuple[Pair, bool]:
    """The columns of ids, and whether their names settle it. `cure` ends the error otherwise.

    Of several columns that could hold ids the first two are taken, for the caller to check with
    `doubt`. With `strict`, they are taken only if their names sound right.
    """
    rank, pairs = _ranked(names)
    spare = [bool(_NOT_ID.fullmatch(_plain(name))) for name in names]
    rest = [i for i in range(len(names)) if not spare[i]]
    # Such as x and y, or start and end, are as likely to be attributes of an edge.
    unsure = rank >= _Match.COUNTED_THINGS
    if unsure and pairs and rest[:2] == [0, 1] and _plain(names[0]) != "id":
        pairs = [pair for pair in pairs if set(pair) == {0, 1}]
    if len(pairs) == 1:
        return pairs[0], True
    if not pairs and len(names) >= 2:
        numbered = len(names) > 2 and _plain(names[0]) == "id"
        if rest[:2] == [0, 1] and not numbered and (not strict or sound_like_names(names[:2])):
            return (0, 1), False
        if len(rest) == 2 and not numbered:
            return (rest[0], rest[1]), False
    raise ReadError(f"it is not clear which two of the columns {_listed(names)} hold ids; {cure}")


def counts_rows(values: Sequence[str]) -> bool:
    """Whether `values` are 0, 1, 2... or 1, 2, 3..."""
    return any(all(v == str(i) for i, v in enumerate(values, start)) for start in (0, 1))


def _overlap(one: Sequence[str], two: Sequence[str]) -> float:
    return len(set(one) & set(two)) / len(set(one) | set(two))


def _rising(values: Sequence[str]) -> bool:
    return all((len(a), a) <= (len(b), b) for a, b in pairwise(values))


def doubt(table: Sequence[Sequence[str]], pair: Pair, *, named: bool) -> str | None:
    """Why the columns `pair`, of some rows of one width, may not hold the ids."""
    columns = list(zip(*table, strict=True))
    numeric = [all(map(is_number, column)) for column in columns]
    for kind, pattern in ("dates", _DATE), ("fractions", _FRACTION):
        odd = [2 * sum(map(bool, map(pattern.fullmatch, columns[i]))) > len(table) for i in pair]
        if (sum(odd) == 1 and not named) or (all(odd) and len(columns) > 3 and kind == "dates"):
            return f"column {pair[odd.index(True)] + 1} holds {kind}"
    for i in pair:
        for kind, pattern in _PUNCTUATION.items():
            if not named and all(map(pattern.fullmatch, columns[i])):
                return f"column {i + 1} holds {kind}"
    if named or len(columns) == 2:
        return None
    cells = columns[-len(table) :] if 0 <= len(columns) - len(table) <= 1 else []
    if len(cells) > 2 and all(numeric[-len(table) :]):
        binary = all(re.fullmatch(r"[01](\.0*(e\+00)?)?", cell) for row in cells for cell in row)
        if binary or len(cells) > 5 or cells == list(zip(*cells, strict=True)):
            return "it looks like an adjacency matrix, and an edge list is needed"
    first, second = pair
    shared = _overlap(columns[first], columns[second])
    for third in range(min(len(columns), 6)):
        for kept, left_out in (first, second), (second, first):
            if third in pair or (other := _overlap(columns[kept], columns[third])) <= shared:
                continue
            if numeric[third]:
                # Small numbers overlap by chance, so the first column must also count or date rows.
                counter = len(table) >= 20 and counts_rows(columns[left_out])
                clock = not shared and (_rising(columns[left_out]) or not numeric[left_out])
                varied = len(set(columns[third])) >= 3 and not _rising(columns[third])
                likelier = left_out == 0 and (counter or clock) and varied and other >= 0.3
            else:
                likelier = not shared and any(columns[third])
            if likelier:
                one, two = sorted([kept + 1, third + 1])
                return f"columns {one} and {two} look more like ids than column {left_out + 1}"
    if numeric[first] and not numeric[second] and counts_rows(columns[first]):
        return f"column {first + 1} looks like row numbers"
    return None
