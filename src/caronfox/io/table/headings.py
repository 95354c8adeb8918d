"""What the names of a table's columns say about them."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import permutations, product
from string import digits
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]

_LONGEST = 80  # Characters of a name that are looked at.
_MOST_NAMES, _MOST_MARKED = 200, 40  # Names that are looked at, and that are tried in pairs.

_DIRECTED = re.findall(
    r"(\w+)/(\w+)",
    """source/target from/to src/dst src/dest src/tgt src/trg src/target source/destination
    source/dest source/sink origin/destination origin/dest sender/receiver sender/recipient
    head/tail ego/alter parent/child citing/cited follower/followee follower/followed
    caller/callee subject/object regulator/target tf/target bait/prey quelle/ziel von/nach
    source/cible origen/destino origem/destino""",
)
_LETTERS = [("u", "v"), ("i", "j"), ("a", "b"), ("x", "y"), ("s", "t")]
_ORDERED = [
    *re.findall(r"(\w+)/(\w+)", "start/end left/right first/second one/two 1/2 0/1"),
    *_LETTERS,
]
_MARKS = tuple({word for pair in _DIRECTED + _ORDERED for word in pair})
_ID = re.compile(r"(node|vertex|user|station)?(id|idx|index)?|v|n")
_ATTRIBUTE = re.compile(
    r"\w*(time|timestamp|date|weight|score)|(date|time|weight)\w*|unnamed\d*|index|"
    r"(row|edge|layer)(id)?|type|label|value|count|year|rating|sign|valid|port|t|ts|w|"
    r"lat|lon|lng|latitude|longitude|degree|relation|interaction|predicate|no|nr|"
)
_PEOPLE = "user|person|people|actor|author|member|student|player|customer|employee|hero|character"
_THINGS = "item|movie|film|product|paper|book|comic|tag|group|team|event|course"
_NODE_WORD = re.compile(
    rf"({_PEOPLE}|{_THINGS}|node|vertex|name|friend|coauthor|contact|gene|protein|interactor|"
    r"entity|account|page|word|site|city|country|airport|station|company|manager|partner|"
    r"neighbou?r|species|host|domain|url|email)s?"
)
_COLUMN_WORD = re.compile(
    rf"{_NODE_WORD.pattern}|(id|source|target|src|dst|from|to|start|end|left|right|first|second|"
    r"col|column|var|field|follow|side)s?"
)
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


# Pairs of words, and how they match alone, beside a word for "id", and beside any other word.
_MATCHES = [
    (_DIRECTED, Match.ENDS, Match.END_IDS, Match.END_THINGS),
    (_ORDERED, Match.BARE, Match.IDS, Match.THINGS),
]


def plain(name: str) -> str:
    """A name in small letters, without its punctuation or Neo4j's id space."""
    return re.sub(r"(?<=_id)\(.*\)$|[\W_]", "", name[:_LONGEST].casefold())


def _rests(name: str, word: str) -> set[str]:
    return {rest for rest in (name.removeprefix(word), name.removesuffix(word)) if rest != name}


def _match(one: str, two: str) -> Match:
    found = [Match.NONE]
    for words, alone, with_id, with_thing in _MATCHES:
        for first, second in words:
            for a, b in product(_rests(one, first), _rests(two, second)):
                if not a and not b:
                    found.append(alone)
                elif _ID.fullmatch(a) and _ID.fullmatch(b) and (a == b or words is _DIRECTED):
                    found.append(with_id)
                elif a == b and not _ATTRIBUTE.fullmatch(a) and not a.isdigit():
                    found.append(with_thing)
    return min(found)


def best_pairs(names: Sequence[str]) -> tuple[Match, list[Pair]]:
    """The pairs of columns whose names are most like those of an edge's ends."""
    names = [plain(name) for name in names[:_MOST_NAMES]]
    # V1 and V2 are no pair beside V3.
    series = Counter(name.rstrip(digits) for name in names if name[-1:].isdigit())
    names = ["" if series[name.rstrip(digits)] > 2 else name for name in names]
    marked = [i for i, name in enumerate(names) if name.startswith(_MARKS) or name.endswith(_MARKS)]
    matches = {
        (i, j): _match(names[i], names[j]) for i, j in permutations(marked[:_MOST_MARKED], 2)
    }
    best = min(matches.values(), default=Match.NONE)
    return best, [pair for pair, match in matches.items() if match == best != Match.NONE]


def name_ends(names: Sequence[str]) -> bool:
    """Whether two of `names` are a usual pair such as source and target, or from_id and to_id."""
    text = "".join(map(plain, names[:_MOST_NAMES]))
    possible = any(a in text and b in text for a, b in _DIRECTED)  # A quick way out.
    return possible and best_pairs(names)[0] <= Match.END_IDS


def _has_word(name: str, word: re.Pattern[str]) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:_LONGEST])
    return any(word.fullmatch(part.lower()) for part in words)


def names_nodes(name: str) -> bool:
    """Whether a name speaks of something that may be a node, such as a gene or a user."""
    return _has_word(name, _NODE_WORD)


def sound_like_ids(names: Sequence[str]) -> bool:
    """Whether these sound like the names of columns of ids, such as user and friend, or u and v."""
    letters = tuple(map(plain, names)) in (*_LETTERS, ("v1", "v2"), ("x1", "x2"))
    return letters or all(_has_word(name, _COLUMN_WORD) for name in names)


def names_an_end(name: str) -> bool:
    """Whether a name may be that of one column of ids, such as sender, u or user_id."""
    return plain(name) in _MARKS or sound_like_ids([name])


def names_attribute(name: str) -> bool:
    """Whether a name is that of a weight, a time, a row number or the like, or is empty."""
    return bool(_ATTRIBUTE.fullmatch(plain(name)))


def name_two_kinds(one: str, two: str) -> bool:
    """Whether two columns hold different kinds of node: Person.id and Tag.id, or user and film."""
    spaces = [found[1] or found[2] for name in (one, two) if (found := _ID_SPACE.fullmatch(name))]
    if len(spaces) == 2 and not name_ends([one, two]):
        return spaces[0] != spaces[1]
    return any(
        re.fullmatch(f"({_PEOPLE})s?(id)?", plain(a))
        and re.fullmatch(f"({_THINGS})s?(id)?", plain(b))
        for a, b in [(one, two), (two, one)]
    )
