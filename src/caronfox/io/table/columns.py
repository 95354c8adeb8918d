"""Which two columns of a table hold the ids. `ends` decides, for files and data frames alike."""

import re
from collections.abc import Sequence
from itertools import chain, product

from caronfox.errors import ReadError
from caronfox.io.table import headings, lists, matrices
from caronfox.io.table.headings import Match, Pair
from caronfox.io.table.rows import counts_rows, shown
from caronfox.io.table.values import (
    Column,
    as_varied,
    holds,
    is_clock,
    is_key,
    is_serial,
    is_time,
    look_alike,
    numeric,
    overlap,
    rises,
    shared,
)

NAMES = ("source", "target")
SIDE_NAMES = ("side_0", "side_1")
"""The columns of the bipartite tables that we write, by which they declare themselves."""

SAMPLE_ROWS = 1000
"""How many of a table's first rows are looked at."""

_MOST_RIVALS = 4  # Columns after the first two that are weighed against them.
_FEW_ROWS = 5  # In fewer rows, ids need not come again.
# Small numbers meet by chance: two columns of them must share this part of their values, and,
# unless the first column is a clock, this many.
_LEAST_OVERLAP, _LEAST_COMMON = 0.3, 10

_MANY_ROWS = 20  # In this many rows, a column is not sorted or without variety by chance.
_FAR_MORE = 4  # Ids take over this many times as many values as a weight or a kind.

_REWRITE = "give each edge a row of its own"
_STUCK = re.compile(r".*\w[,;:]|[(\[{][^)\]}]*")


class UnclearError(ReadError):
    """No two columns show themselves to be ids. The caller adds the way to choose them."""


class ShapeError(ReadError):
    """A row seems to hold several edges. The caller adds the way to say that it holds one."""


class MatrixError(UnclearError):
    """The table may be a matrix. The caller adds the way to read it as one."""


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


def declare_sides(one: str, two: str) -> bool:
    """Whether the names of the two columns of ids say that the graph is bipartite."""
    return (one, two) == SIDE_NAMES or headings.name_two_kinds(one, two)


def _has_loops(one: Column, two: Column) -> bool:
    return any(map(str.__eq__, one, two))


def _is_attribute(column: Column, kept: Column, other: Column) -> bool:
    """Whether `column` numbers, dates or sorts edges between `kept` and `other`.

    This tells where the first rows of a sparse graph have few nodes at both ends.
    """
    alike = numeric(other) == numeric(kept) and is_time(other) == is_time(kept)
    if len(column) < _MANY_ROWS or len(set(other)) < 3 or not alike:
        return False
    varied = as_varied(other, kept) or rises(other)
    ours, theirs, nodes = len(shared(kept, column)), len(shared(kept, other)), len(set(kept))
    similar = _FAR_MORE * len(set(other)) >= nodes and look_alike(kept, other)
    if is_time(column) and not is_time([max(kept, key=len)]):
        return varied or similar or rises(column)
    if is_serial(column):
        # The children of a tree count up too, but its parents are few, or are children themselves.
        tree = nodes < _LEAST_COMMON or 2 * ours > nodes
        meet = theirs > _LEAST_COMMON or _has_loops(column, kept)
        return (varied and meet) or (similar and not tree)
    few = _FAR_MORE * len(set(column)) < len(set(other)) and not rises(column)
    return varied and (few or is_key(column)) and theirs > max(_LEAST_COMMON, 2 * ours)


def _numbers_records(other: Column, one: Column, two: Column) -> bool:
    """Whether `other` counts the edges between two columns, and so meets their ids by accident."""
    numbered = is_serial(one) and _has_loops(one, two)
    return is_serial(other) and not numbered and bool(shared(one, two) or look_alike(one, two))


def _outdoes(other: Column, kept: Column, left_out: Column, *, leading: bool) -> bool:
    """Whether `other` is more like the far end of `kept`'s edges than `left_out` is."""
    ours, theirs = overlap(kept, left_out), overlap(kept, other)
    if not numeric(other):
        return theirs > ours == 0
    if theirs < _LEAST_OVERLAP or theirs <= ours or not (leading or is_clock(left_out)):
        return False
    if len(shared(kept, other)) < _LEAST_COMMON:
        odd = is_clock(left_out) or (len(set(left_out)) == 1 and not rises(other))
        apart = leading or not look_alike(kept, left_out)
        return not ours and len(set(other)) > 2 and odd and apart
    # Weights may span the same range as the ids. Then the pair stands if it is seldom repeated.
    pairs = list(zip(kept, left_out, strict=True))
    repeated = 2 * len(set(pairs)) < len(pairs) or len(set(left_out)) == 1
    return not ours or is_key(left_out) or (theirs > 2 * ours and repeated)


def _could_replace(other: Column, column: Column, partner: Column) -> bool:
    """Whether `other` is as like `column` as `partner` is, about as long and about as varied."""
    flag = len(set(other)) <= 2 < len(other)
    if flag or is_serial(other) or look_alike(partner, column) > look_alike(other, column):
        return False
    longer = max(map(len, other)) - max(map(len, column))
    return numeric(other) == numeric(column) and abs(longer) <= 1 and as_varied(other, column)


def _same_nodes(values: Sequence[Column], one: Pair, two: Pair) -> bool:
    """Whether two pairs of columns name the same nodes in two ways."""
    ids, aliases = ([*values[a], *values[b]] for a, b in (one, two))
    return len(set(ids)) == len(set(aliases)) == len(set(zip(ids, aliases, strict=True)))


def _named_pairs(names: Sequence[str], values: Sequence[Column], leading: bool) -> list[Pair]:
    """The pairs that are named as ends. With `leading`, the first two columns may be ids too."""
    match, pairs = headings.best_pairs(names)
    if leading and match >= Match.THINGS:
        # After two columns of ids, such names as x and y are those of attributes.
        needed = {0, 1} if match == Match.BARE else {1}
        pairs = pairs if any(needed <= set(pair) for pair in pairs) else []
    of_nodes = len(pairs) > 1 and headings.names_nodes(names[pairs[0][0]])
    return pairs[:1] if of_nodes and _same_nodes(values, *pairs[:2]) else pairs


def _doubt(
    values: Sequence[Column], free: list[int], *, expected: bool, of_nodes: bool
) -> str | None:
    """Why the first two `free` columns do not behave as ends, which may be `expected`.

    If they are named as columns `of_nodes`, neither is taken for an attribute on its own showing.
    """
    first, second = pair = free[:2]
    kinds = [holds(values[i]) for i in pair]
    alike = kinds == ["fractions"] * 2 or (kinds == ["dates"] * 2 and len(values) <= 3)
    if any(kinds) and not alike:  # Ids may all look like fractions, as arXiv's do.
        return f"column {(first if kinds[0] else second) + 1} holds {kinds[0] or kinds[1]}"
    rivals = [i for i in free[2 : 2 + _MOST_RIVALS] if not holds(values[i])]
    for rival, (kept, left_out) in product(rivals, [(second, first), (first, second)]):
        other, end, suspect = values[rival], values[kept], values[left_out]
        if _numbers_records(other, values[first], values[second]):
            continue
        attribute = not of_nodes and _is_attribute(suspect, end, other)
        if attribute or _outdoes(other, end, suspect, leading=left_out == first):
            pair_name = f"columns {kept + 1} and {rival + 1}"
            return f"{pair_name} look more like ids than column {left_out + 1}"
    if rivals and counts_rows(values[first]) and not numeric(values[second]):
        return f"column {first + 1} looks like row numbers"
    signs = (
        expected,
        overlap(values[first], values[second]) > 0,  # Some nodes are at both ends.
        not is_key(values[first]),  # Some have several edges.
        len(values[second]) > 1 == len(set(values[second])),  # These are a hub's edges.
        not any(_could_replace(values[i], values[second], values[first]) for i in rivals),
    )
    return None if any(signs) else f"no value in column {first + 1} comes again"


def refuse_lists(one: Column, two: Column) -> None:
    """Refuse two columns of which one lists the neighbours of the other."""
    if lists.are_in_cells(one, two) or lists.are_in_cells(two, one):
        raise ShapeError(f"its cells hold lists of neighbours; {_REWRITE}, as explode() does")


def _refuse_other_shapes(names: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if headings.best_pairs(names)[0] <= Match.IDS:
        return
    if matrices.resembles(names, rows):
        raise MatrixError("it looks like an adjacency matrix, or a two-mode matrix")
    if lists.are_padded(rows, named=bool(names)):
        raise ShapeError(f"its rows look like adjacency lists, padded with empty cells; {_REWRITE}")
    if not names and matrices.is_on_its_side(rows):
        raise ReadError(f"it looks like edges in long rows; {_REWRITE}")


def ends(names: Sequence[str], rows: Sequence[Sequence[str]], *, of_edges: bool = False) -> Pair:
    """The columns of ids, from a table's names, if it has any, and its first rows as text.

    They are two columns that are named as a pair. Or else they are the first two that are not
    named as attributes, given a sign that they hold ids, and no pair that behaves more like it.
    With `of_edges`, each row is known to be one edge.

    Raises:
        UnclearError: There is no such evidence.
    """
    if not of_edges:
        _refuse_other_shapes(names, rows)
    values: list[Column] = list(zip(*rows, strict=True)) or [()] * len(names)
    free = [i for i in range(len(values)) if not (names and headings.names_attribute(names[i]))]
    numbered = len(names) > 2 and headings.plain(names[0]) == "id"

    named = _named_pairs(names, values, leading=free[:2] == [0, 1] and not numbered)
    periods = len(values) > 3 and all(holds(values[i]) == "dates" for i in chain(*named))
    settled = len(named) == 1 and not periods  # In a wide table, from and to may be dates.
    if not settled and (named or numbered or len(free) < 2):
        raise UnclearError(f"it is not clear which two of the columns {_listed(names)} hold ids")

    pair = named[0] if settled else (free[0], free[1])
    if not of_edges:
        refuse_lists(values[pair[0]], values[pair[1]])
    if settled or not rows:
        return pair
    if any(all(map(_STUCK.fullmatch, values[i])) for i in pair):
        raise ReadError("its ids are bracketed, or have a comma stuck to them; remove the marks")
    expected = headings.sound_like_ids([names[i] for i in pair]) if names else len(rows) < _FEW_ROWS
    of_nodes = bool(names) and all(headings.names_nodes(names[i]) for i in pair)
    if cause := _doubt(values, free, expected=expected, of_nodes=of_nodes):
        raise UnclearError(cause)
    return pair
