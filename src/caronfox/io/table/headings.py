"""What the names of a table's columns say about them."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, IntEnum, auto
from itertools import permutations, product
from string import digits
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]

NAMES, SIDE_NAMES = ("source", "target"), ("side_0", "side_1")
"""The columns of the tables that we write. By the second pair, a two-mode one declares itself."""

_LONGEST = 80  # Characters of a name that are looked at.
_MOST_NAMES, _MOST_MARKED = 200, 40  # Names that are looked at, and that are tried in pairs.


def _pairs(text: str) -> list[tuple[str, str]]:
    return re.findall(r"(\w+)/(\w+)", text)


_ARROWS = _pairs(
    """from/to src/dst src/dest source/destination source/dest source/sink origin/destination
    origin/dest orig/dest sender/receiver sender/recipient payer/payee buyer/seller lender/borrower
    donor/recipient winner/loser rater/ratee parent/child citing/cited follower/followee
    follower/followed caller/callee caller/receiver exporter/importer regulator/target tf/target
    startid/endid von/nach absender/empfänger origen/destino origem/destino"""
)
# Undirected graphs are saved under these names too.
_ENDS = _ARROWS + _pairs(
    """source/target src/tgt src/trg src/target head/tail ego/alter subject/object bait/prey
    user/friend quelle/ziel source/cible"""
)
_LETTERS = _pairs("u/v i/j a/b x/y s/t")
_ORDERED = _LETTERS + _pairs(
    "start/end left/right first/second one/two 1/2 0/1 home/away checkout/return pickup/dropoff"
)
_MARKS = tuple({word for pair in _ENDS + _ORDERED for word in pair})
_ID = re.compile(r"(node|vertex|user|station)?(id|idx|index)?|v|n")
_ID_WORD = "(id|code|key|no|number)"
# The last word of a name that measures something, and the whole names that hold no ids.
_MEASURE = (
    "time|timestamp|date|at|year|month|weight|score|amount|price|type|count|quantity|total|age|"
    "salary|duration|rating|value|balance|cost|fee"
)
_DETAIL = re.compile(
    rf"{_MEASURE}|(date|time|weight)\w*|unnamed\d*|index|(row|edge|layer)(id)?|label|sign|valid|"
    r"port|t|ts|w|lat|lon|lng|latitude|longitude|degree|relation|interaction|predicate|note|"
    r"comment|no|nr|"
)
_PEOPLE = "user|person|people|actor|author|member|student|player|customer|employee|hero|character"
_THINGS = "item|movie|film|product|stock|paper|book|comic|tag|group|team|event|course|song|track"
_ROLES = r"friend|coauthor|contact|manager|partner|neighbou?r|parent|other|(follow|repl|refer)\w*"
_NODE_WORD = re.compile(
    rf"({_PEOPLE}|{_THINGS}|{_ROLES}|node|vertex|gene|protein|interactor|entity|account|page|word|"
    r"site|city|country|airport|station|kiosk|company|species|host|domain|url|email)s?"
)
_COLUMN_WORD = re.compile(
    rf"{_NODE_WORD.pattern}|(id|name|source|target|src|dst|from|to|start|end|left|right|first|"
    r"second|col|column|var|field|side)s?"
)
_MADE_UP = re.compile(r"(v|x|f|c|col|column|field|var)?\d+")  # By a program, for want of a header.
# Neo4j's :START_ID(Person), and LDBC's Person.id, to which pandas adds .1 the second time.
_ID_SPACE = re.compile(r".*:(?:START|END)_ID\((.+)\)|([A-Z][a-zA-Z]*)\.id(?:\.1)?")


class Match(IntEnum):
    """How surely two names are those of an edge's ends, surest first."""

    ENDS = auto()  # source, target
    END_IDS = auto()  # from_id, to_id
    IDS = auto()  # node1, node2
    END_THINGS = auto()  # from_city, to_city
    THINGS = auto()  # gene_a, gene_b
    BARE = auto()  # x, y
    NONE = auto()


def plain(name: str) -> str:
    """A name in small letters, without its punctuation or Neo4j's id space."""
    return re.sub(r"(?<=_id)\(.*\)$|[\W_]", "", name[:_LONGEST].casefold())


def _rests(name: str, word: str) -> set[str]:
    return {rest for rest in (name.removeprefix(word), name.removesuffix(word)) if rest != name}


def _match(one: str, two: str, words: list[tuple[str, str]]) -> int | None:
    """Whether two plain names are a pair of `words` alone (0), as ids (1) or of some thing (2)."""
    found = []
    for first, second in words:
        for a, b in product(_rests(one, first), _rests(two, second)):
            if _ID.fullmatch(a) and _ID.fullmatch(b) and (a == b or words is not _ORDERED):
                found.append(int(bool(a or b)))
            elif a == b and not (_DETAIL.fullmatch(a) or a.isdigit()):
                found.append(2)
    return min(found, default=None)


def _sureness(one: str, two: str) -> Match:
    if (found := _match(one, two, _ENDS)) is not None:
        return (Match.ENDS, Match.END_IDS, Match.END_THINGS)[found]
    found = 1 if (one, two) in _LETTERS[:2] else _match(one, two, _ORDERED)
    return Match.NONE if found is None else (Match.BARE, Match.IDS, Match.THINGS)[found]


def best_pairs(names: Sequence[str]) -> tuple[Match, list[Pair]]:
    """The pairs of columns whose names are most like those of an edge's ends."""
    names = ["" if _measures(name) else plain(name) for name in names[:_MOST_NAMES]]
    # V1 and V2 are no pair beside V3.
    series = Counter(name.rstrip(digits) for name in names if name[-1:].isdigit())
    names = ["" if series[name.rstrip(digits)] > 2 else name for name in names]
    marked = [i for i, name in enumerate(names) if name.startswith(_MARKS) or name.endswith(_MARKS)]
    matches = {
        (i, j): _sureness(names[i], names[j]) for i, j in permutations(marked[:_MOST_MARKED], 2)
    }
    best = min(matches.values(), default=Match.NONE)
    return best, [pair for pair, match in matches.items() if match == best != Match.NONE]


def name_ends(names: Sequence[str]) -> bool:
    """Whether two of `names` are a usual pair such as source and target, or from_id and to_id."""
    text = "".join(map(plain, names[:_MOST_NAMES]))
    possible = any(a in text and b in text for a, b in _ENDS)  # A quick way out.
    return possible and best_pairs(names)[0] <= Match.END_IDS


def name_a_direction(one: str, two: str) -> bool:
    """Whether two names say that each row goes from the one to the other."""
    return _match(plain(one), plain(two), _ARROWS) is not None


def _words(name: str) -> list[str]:
    """The words of a name such as userID, user_id or userid, in small letters."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]{4})(?=id$)|(?<=^[uip])(?=id$)", " ", name)
    return re.findall(r"[^\W\d_]+", parted[:_LONGEST].lower())


def _has_word(name: str, word: str | re.Pattern[str]) -> bool:
    return any(re.fullmatch(word, part) for part in _words(name))


def _measures(name: str) -> bool:
    return any(re.fullmatch(_MEASURE, word) for word in _words(name)[-1:])


def names_nodes(name: str) -> bool:
    """Whether a name speaks of something that may be a node, such as a gene, or of an id."""
    return _has_word(name, _NODE_WORD) or _has_word(name, _ID_WORD)


def sound_like_ids(names: Sequence[str]) -> bool:
    """Whether these sound like the names of columns of ids, such as user and friend, or u and v."""
    letters = tuple(map(plain, names)) in (*_LETTERS, ("v1", "v2"), ("x1", "x2"))
    return letters or all(_has_word(name, _COLUMN_WORD) for name in names)


def names_a_detail(name: str) -> bool:
    """Whether a name is that of a weight, a time, a row number or the like, or is empty."""
    return _measures(name) or bool(_DETAIL.fullmatch(plain(name)))


def is_made_up(name: str) -> bool:
    """Whether a name only numbers its column, as 0, V1 and column_1 do."""
    return bool(_MADE_UP.fullmatch(plain(name)))


class Sides(Enum):
    """What two names say of the nodes in their columns."""

    ONE = auto()  # from, to
    TWO = auto()  # user_id, movie_id
    DIFFERENT = auto()  # suspect_id, case_id: two things, which may yet be one kind of node
    UNKNOWN = auto()  # wer, wen
    ONE_SPACE = auto()  # :START_ID, :END_ID: equal ids are one node, of whatever kind


def sides_of(one: str, two: str) -> Sides:
    """Whether two columns hold one kind of node or two, as far as their names tell."""
    spaces = [found[1] or found[2] for name in (one, two) if (found := _ID_SPACE.fullmatch(name))]
    if (one, two) == SIDE_NAMES:
        return Sides.TWO
    if len(spaces) == 2 and not name_ends(spaces):
        return Sides.ONE if spaces[0] == spaces[1] else Sides.TWO
    if one.endswith(":START_ID"):
        return Sides.ONE_SPACE
    things = _thing(one), _thing(two)
    for a, b in permutations(things):
        if re.fullmatch(_PEOPLE, a) and re.fullmatch(_THINGS, b):
            return Sides.TWO
    unnamed = any(is_made_up(name) or len(plain(name)) < 2 for name in (one, two))
    roles = any(re.fullmatch(_ROLES, thing) for thing in things)
    if unnamed or roles or things[0] == things[1] or best_pairs([one, two])[1]:
        return Sides.ONE
    return Sides.DIFFERENT if names_nodes(one) or names_nodes(two) else Sides.UNKNOWN


def _thing(name: str) -> str:
    """What a column holds: "user" for mentioned_user_id, and "post" for reply_to_post."""
    words = [word for word in _words(name) if not re.fullmatch(f"{_ID_WORD}|name|to|by", word)]
    return words[-1].removesuffix("s") if words else ""
