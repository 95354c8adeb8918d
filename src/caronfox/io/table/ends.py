"""Which two columns of a table hold the ids. `find` is the rule, for files and frames alike."""

import re
import shlex
from collections.abc import Sequence
from itertools import combinations, pairwise

from caronfox.errors import ReadError
from caronfox.io.cells import DATE, Column, is_key, is_missing, is_number, mostly, shown
from caronfox.io.table import headings
from caronfox.io.table.headings import Match, Pair, Sides
from caronfox.io.table.rows import Rows

_NARROW = 4  # The most columns of a usual edge list: two ids, a weight and a time.
_MOST_SHOWN = 30  # Columns that a question lists, and among which it suggests a pair.
_FAR_MORE = 4  # Ids take over this many times as many values as a weight or a kind does.
_CHANCE_OVERLAP = 0.05  # Unrelated columns of numbers may share this part of their values.
_FEW_ROWS = 5  # In fewer rows, a column counts up or shares numbers by chance.
_FEW_WORDS = 12  # A status or a grade takes no more values than this.
_UNIX_TIME = re.compile(r"(1\d|[6-9])\d{8}(\d{3}){0,3}")  # From 1989, in seconds or finer.
_NO_ID = re.compile(rf"(?i){DATE.pattern}|-?\d*[.,]\d*[1-9]\d*|true|false|<?[-=]+>|--|\{{.*")


def find(rows: Rows) -> Pair:
    """The columns of ids, where the table shows them. Otherwise the error asks for them."""
    width, head = len(rows.head), rows.head
    names = rows.names if rows.names and not all(map(headings.is_made_up, rows.names)) else None
    candidates = [
        place
        for place, column in enumerate(head)
        if _may_hold_ids(column) and not (names and headings.names_a_detail(names[place]))
    ]
    if rows.ends_lead:
        return 0, 1
    if names and len(pairs := _known_pairs(names, head, candidates)) == 1:
        others = [place for place in candidates if place not in pairs[0]]
        if _may_be_states(pairs[0], others, names, head):
            raise ReadError(_question(rows, names, others))
        return pairs[0]
    if len(candidates) == 2 and not (names and width > 2 and _keys_rows(rows, candidates[0])):
        return candidates[0], candidates[1]
    if not names and width <= _NARROW and _behave_like_ends(*head):
        return 0, 1
    raise ReadError(_question(rows, names, candidates))


def _may_hold_ids(column: Column) -> bool:
    """Whether a column holds something other than dates, fractions, truth values or arrows."""
    return not column or (any(column) and not mostly(_NO_ID.fullmatch, column))


def _keys_rows(rows: Rows, place: int) -> bool:
    """Whether a column may only number the rows, as that of an order or a payment does."""
    return (rows.names or [])[place].lower() == "id" or _counts_up(rows.head[place])


def _known_pairs(names: list[str], head: Sequence[Column], candidates: list[int]) -> list[Pair]:
    """The pairs that are named as ends. Of two that name the same nodes, one is given."""
    dated = [len(names) > 3 and mostly(DATE.fullmatch, column) for column in head]
    match, pairs = headings.best_pairs(["" if d else n for n, d in zip(names, dated, strict=True)])
    if match >= Match.THINGS:  # Such names as x and y, or size_1 and size_2, need more to go on.
        pairs = [p for p in pairs if list(p) == candidates[:2] or headings.names_nodes(names[p[0]])]
    if len(pairs) == 2 and headings.names_nodes(names[pairs[0][0]]):
        ids, aliases = ([*head[a], *head[b]] for a, b in pairs)
        if len(set(ids)) == len(set(aliases)) == len(set(zip(ids, aliases, strict=True))):
            return [max(pairs, key=lambda pair: mostly(is_number, head[pair[0]]))]
    things = [place for place in candidates if headings.names_nodes(names[place])]
    if (
        not pairs
        and len(things) == 2
        and headings.sides_of(*(names[i] for i in things)) is Sides.TWO
    ):
        return [(things[0], things[1])]
    return pairs


def _may_be_states(pair: Pair, others: list[int], names: list[str], head: Sequence[Column]) -> bool:
    """Whether a pair repeats a few words, as from_status may, while two other columns vary more."""
    one, two = (names[place] for place in pair)
    if headings.name_ends([one, two]) and headings.plain(one) != "from":
        return False  # A payer or a sender is a node, however few there are.
    cells = [cell for place in pair for cell in head[place] if cell]
    variety = len(set(cells))
    if variety > min(_FEW_WORDS, len(cells) / 2) or mostly(is_number, cells):
        return False
    return sum(len(set(head[i])) > variety and not _counts_up(head[i]) for i in others) >= 2


def _look(column: Column) -> list[bool]:
    return [mostly(test, column) for test in (is_number, _UNIX_TIME.fullmatch, _NO_ID.fullmatch)]


def _steps(column: Column) -> set[int]:
    """The differences between a column's whole numbers, from row to row."""
    numbers = [int(cell) for cell in column if re.fullmatch("[0-9]{1,20}", cell)]
    return {after - before for before, after in pairwise(numbers)}


def _counts_up(column: Column) -> bool:
    return len(column) >= _FEW_ROWS and len(steps := _steps(column)) == 1 and 0 not in steps


def _overlap(one: Column, two: Column) -> float:
    """The part of two columns' values that are in both."""
    shared = {cell for cell in set(one) & set(two) if not is_missing(cell)}
    return len(shared) / max(len({*one, *two}), 1)


def _behave_like_ends(one: Column, two: Column, *later: Column) -> bool:
    """Whether the first two columns look alike, and no later one would make a better end."""
    if _look(one) != _look(two) or mostly(DATE.fullmatch, one):
        return False
    first, second, own = len(set(one)), len(set(two)), _overlap(one, two)
    grouped = min(_steps(one), default=-1) >= 0  # Edge lists are often sorted by their source.
    for other in later:
        variety = len(set(other))
        if (
            _look(other) != _look(one)
            or _counts_up(other)
            or _FAR_MORE * variety < min(first, second)
        ):
            continue
        fewest = second if grouped else min(first, second)
        shared = max(_overlap(two, other), 0 if grouped else _overlap(one, other))
        by_chance = _CHANCE_OVERLAP if _look(one)[0] else 0
        if _counts_up(one) or _counts_up(two) or _FAR_MORE * fewest < variety:
            return False
        if shared > max(2 * own, by_chance):
            return False
    return True


def _question(rows: Rows, names: list[str] | None, candidates: list[int]) -> str:
    """Each column with a value, and the option for the likeliest pair."""
    head = rows.head
    # Columns that share values, or that are named as a pair, are likelier than a key or a constant.
    named = headings.best_pairs(names or [])[1]

    def likelihood(pair: Pair) -> tuple[float, ...]:
        columns = [head[place] for place in pair]
        odd = sum(_counts_up(c) or len(set(c)) < 2 or _look(c)[1] for c in columns)
        shared = _overlap(*columns) * min(len(set(column)) for column in columns)
        ids = sum(headings.names_nodes(names[place]) for place in pair) if names else 0
        details = sum(headings.names_a_detail(names[place]) for place in pair) if names else 0
        return pair in named, -details, -odd, ids == 2, shared, ids, -sum(map(is_key, columns))

    among = candidates if len(candidates) > 1 else range(len(head))
    best = max(combinations(among[:_MOST_SHOWN], 2), key=likelihood)
    called = [
        name if names and names.count(name) == 1 and re.fullmatch(r"[^,\d-][^,]*", name) else place
        for place, name in enumerate(names or [""] * len(head), 1)
    ]
    listed = ", ".join(
        f"{name} ({shown(next(filter(None, column), ''))})"
        for name, column in zip(called[:_MOST_SHOWN], head, strict=False)
    )
    pair = tuple(called[place] for place in best)
    flag = f"--columns {shlex.quote(','.join(map(str, pair)))}"
    option = flag if rows.from_file else f"columns={pair} to as_graph"
    more = ", ..." if len(head) > _MOST_SHOWN else ""
    return (
        f"which two columns hold the ids? They are {listed}{more}. For the likeliest, pass {option}"
    )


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
        listed = ", ".join(map(shown, (names or [])[:_MOST_SHOWN]))
        known = f"are {listed}, or" if names else "have no names, and are numbered"
        raise ReadError(f"there is no column {column!r}; the columns {known} 1 to {width}")

    first, second = map(place, columns)
    if first == second:
        raise ReadError("--columns names one column twice")
    return first, second
