"""What is known of each real node, as classes, and the communities that these refine."""

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.columns.column import Column
from caronfox.twins.columns.noise import signed
from caronfox.twins.columns.real import RealTable, Treated
from caronfox.twins.columns.runs import starts

_MOST_CLASSES, _RANK_CLASSES = 64, 8  # Of a column with few values, and of a measure.
_QUANTILES = 0.1, 0.5, 0.9  # Of the times of a node's rows.
_MOST_VALUES, _MOST_TRAITS = 7, 24  # Further columns are drawn alike, but do not steer the search.
_UNEXPLAINED = 0.08  # A trait splits communities if they leave this share more edges in one class.
_LEAST_COMMUNITY = 10  # Smaller parts stay together, or the wiring would be the real one.


def _by_rank(values: Floats) -> Ints:
    """Classes of about equal size."""
    cuts = np.quantile(values, np.arange(1, _RANK_CLASSES) / _RANK_CLASSES)
    return np.searchsorted(np.unique(cuts), values)


def _classes(column: Column, treated: Treated) -> Ints | None:
    """Each row's class, if the twin's values will be like the real ones."""
    if treated.treatment.name in ("text", "empty", "node") or len(column.distinct) < 2:
        return None
    is_many = len(column.distinct) >= _MOST_CLASSES
    is_measure = treated.treatment.name != "category" and column.amounts is not None
    if is_measure and (is_many or column.common_share < 0.5):
        return np.where(column.codes < 0, 0, 1 + _by_rank(column.ranks))
    place = np.zeros(len(column.distinct) + 1, np.int64)
    frequent = np.argsort(-column.counts, kind="stable")[: _MOST_CLASSES - 1]
    frequent = frequent[column.counts[frequent] > 1]
    if column.amounts is not None:
        frequent = frequent[np.argsort(column.amounts[frequent])]
    place[frequent] = 1 + np.arange(len(frequent))
    return place[column.codes] if len(frequent) else None


def column_classes(real: RealTable) -> list[Ints]:
    """The linked nodes' classes in each column of nodes, and in each that follows a node."""
    n_linked, found = real.table.graph.n_nodes, []
    for treated in real.attributes.values():
        if real.nodes and (classes := _classes(treated.column, treated)) is not None:
            found.append(np.append(classes, 0)[real.nodes.row[:n_linked]])
    for treated in real.columns.values():
        if treated.follower and (classes := _classes(treated.follower.column, treated)) is not None:
            found.append(classes[:n_linked])
    return found


def time_classes(real: RealTable) -> list[Ints]:
    """Their classes by when they begin, are half done, and end."""
    if real.clock is None:
        return []
    nodes, n_linked = real.table.ends[real.by_time].ravel(), real.table.graph.n_nodes
    entries = np.flatnonzero((nodes >= 0) & (nodes < n_linked))
    start = starts(nodes[entries], n_linked)
    when = entries[np.argsort(nodes[entries], kind="stable")]
    return [_by_rank(when[start[:-1] + (q * np.diff(start)).astype(int)]) for q in _QUANTILES]


def row_values(real: RealTable) -> list[Floats]:
    """Numbers from 0 to 1 for each row, whose sums over a node's rows tell its habits."""
    ordered, unordered = [], []
    for treated in real.columns.values():
        column, name = treated.column, treated.treatment.name
        if treated.follower or name in ("text", "empty", "key", "node") or len(column.distinct) < 2:
            continue
        if column.amounts is not None or len(column.distinct) == 2:
            ordered.append(column.ranks)
        else:
            unordered += [(signed(way, column.codes) > 0).astype(float) for way in range(2)]
    return (ordered + unordered)[:_MOST_VALUES]


def all_classes(real: RealTable) -> Array | None:
    """(linked nodes, traits). With two modes, each side has classes of its own."""
    found = (time_classes(real) + column_classes(real))[:_MOST_TRAITS]
    if not found:
        return None
    classes = np.column_stack(found)
    sides = real.sides[: len(classes), None].astype(np.int64)
    return np.ascontiguousarray(classes + sides * (classes.max() + 1), np.uint8)


def refined(real: RealTable, communities: Ints, seed: int) -> Ints:
    """The communities, split by the trait that says most about who meets whom within them."""
    if not (traits := column_classes(real) + time_classes(real)):
        return communities
    one, other = real.table.graph.edges.T
    rng = seeds.generator(seed, "refining")
    mixed = np.empty(len(communities), np.int64)
    group = 2 * communities + real.sides[: len(mixed)]
    mixed[np.argsort(group, kind="stable")] = np.lexsort((rng.random(len(mixed)), group))

    def unexplained(classes: Ints) -> float:
        alike = [np.mean(own[one] == own[other]) for own in (classes, classes[mixed])]
        return float(alike[0] - alike[1])

    best = max(traits, key=unexplained)
    if unexplained(best) < _UNEXPLAINED:
        return communities
    parts = communities.astype(np.int64) * (_MOST_CLASSES + 1)
    _, part, sizes = np.unique(parts + best + 1, return_inverse=True, return_counts=True)
    parts += np.where(sizes[part] >= _LEAST_COMMUNITY, best + 1, 0)
    return np.unique(parts, return_inverse=True)[1].astype(communities.dtype)
