"""Whether the index of a pandas frame holds ids, as after `groupby`, or only labels the rows."""

from collections.abc import Sequence
from itertools import pairwise

from caronfox.io.table import headings
from caronfox.io.table.columns import UnclearError
from caronfox.io.table.headings import Match, Pair
from caronfox.io.table.rows import shown
from caronfox.io.table.values import Column, as_varied, holds, is_key, numeric, shared


def _signs(names: Sequence[str], values: Sequence[Column], pair: Pair) -> int:
    """How many signs of ids two columns give. A shared word counts twice, as it is no accident."""
    called = [names[i] for i in pair]
    words = not numeric(list(shared(*(values[i] for i in pair))))
    return headings.sound_like_ids(called) + headings.name_two_kinds(*called) + 2 * words


def _lead(
    names: Sequence[str], values: Sequence[Column], index: Sequence[int], outer: Pair, inner: Pair
) -> int:
    """By how many signs `outer`, which starts in the index, leads the columns `inner`."""
    near, far = (len(shared(values[a], values[b])) for a, b in (outer, inner))
    lead = _signs(names, values, outer) - _signs(names, values, inner)
    if is_key(list(zip(*(values[i] for i in index), strict=True))):
        if len(index) == 1:
            lead -= 1  # It may just name the rows.
        elif near or not is_key(values[index[-1]]):
            lead += 1  # The rows have been grouped by it.
    one, two = (values[i] for i in inner)
    alike = as_varied(two, one) or headings.sound_like_ids([names[i] for i in inner])
    return lead - (far > near and alike and numeric(one))


def order(names: Sequence[str], values: Sequence[Column], index: Sequence[int]) -> list[int]:
    """The columns among which to look for ids, likeliest first. Those at `index` are the index.

    Raises:
        UnclearError: The index is as much like ids as the other columns are.
    """
    data = [i for i in range(len(names)) if i not in index]
    if not index or headings.best_pairs(names)[0] <= Match.END_THINGS:
        return [*index, *data]
    levels = [i for i in index if not (headings.names_attribute(names[i]) or holds(values[i]))]
    free = [i for i in data if not headings.names_attribute(names[i])]
    if len(free) < 2:
        return [*index, *data]
    if not levels:
        return data
    inner = free[0], free[1]
    pairs = list(pairwise(levels)) or [(levels[0], free[0])]
    lead, outer = max((_lead(names, values, index, pair, inner), pair) for pair in pairs)
    if lead < 0:  # An index that names each row may yet be the children of a tree.
        return data + [i for i in levels if len(index) == 1 and is_key(values[i])]
    if lead == 0 and not any(holds(values[i]) for i in inner):
        one, two = (" and ".join(shown(names[i]) for i in pair) for pair in (outer, inner))
        raise UnclearError(f"its ids may be {one}, from its index on, or else {two}")
    return [*outer, *(i for i in (*index, *data) if i not in outer)]
