"""A `Profile` as JSON values, and back. docs/sharing.md has the format."""

from collections import Counter
from itertools import chain, pairwise
from typing import Any

import numpy as np

from caronfox._core import memory
from caronfox._core.types import Ints
from caronfox.twins.profile.anonymous import from_seats, seats_by_size
from caronfox.twins.profile.profile import BRIDGE, Kinds, Nodes, Profile, Table

_KIND_KEYS = "community", "side", "giant", "clustering"
_WAYS = 3  # Out, in and mutual.
_BYTES_AN_END = 100  # About what a profile takes while it is rebuilt.


def as_record(profile: Profile) -> dict[str, Any]:
    """One entry for each kind. Equal nodes stand once, with their count, as do equal cliques."""
    nodes, cliques = profile.nodes, profile.cliques
    facts = zip(*(getattr(profile.kinds, name).tolist() for name in _KIND_KEYS), strict=True)
    kinds: list[dict[str, Any]] = [
        dict(zip(_KIND_KEYS, own, strict=True), nodes=[], up=[], cliques=[]) for own in facts
    ]
    starts = np.searchsorted(cliques.slot_node, np.arange(profile.n_nodes + 1)).tolist()
    sizes = cliques.slot_size.tolist()
    slots = (tuple(sizes[start:stop]) for start, stop in pairwise(starts))
    columns = nodes.kind, nodes.degree, nodes.up, nodes.closed, *nodes.arcs.T
    rows = Counter(zip(*(column.tolist() for column in columns), slots, strict=True))
    for (kind, degree, up, closed, *arcs, own), count in rows.items():
        share = closed if closed % 1 else int(closed)
        kinds[kind]["nodes"].append([count, degree, up, share, *arcs, *own])
    for later, earlier, count in zip(*(own.tolist() for own in profile.table), strict=True):
        kinds[later]["up"] += earlier, count
    for seats in seats_by_size(cliques):
        for (kind, *others), count in Counter(map(tuple, seats.tolist())).items():
            kinds[kind]["cliques"].append([count, *others])
    return {"directed": profile.directed, "kinds": kinds}


def _whole(values: Any, least: int, below: float = 2**31) -> Ints:
    array = np.array(values)
    if array.size and (array.dtype.kind != "i" or array.min() < least or array.max() >= below):
        raise ValueError("a count or a kind is not a whole number in its range")
    return array.astype(np.int64)


def _require_consistent(profile: Profile) -> None:
    """The compiled wiring checks no bounds, so every count that it relies on is checked here."""
    nodes, table, cliques = profile.nodes, profile.table, profile.cliques
    n_kinds, side = len(profile.kinds.side), profile.kinds.side
    seats = np.repeat(cliques.size, cliques.size) * n_kinds + cliques.seat_kind
    slots = cliques.slot_size * n_kinds + nodes.kind[cliques.slot_node]
    pairs = np.column_stack([table.later, table.earlier])
    if profile.two_mode:
        pairs = np.vstack([pairs, cliques.of_sizes(BRIDGE, BRIDGE).seat_kind.reshape(-1, 2)])
    shares = np.concatenate([nodes.closed, profile.kinds.clustering])
    faults = {
        "a node has more ends than its degree": (nodes.down < 0).any(),
        "a share is not from 0 to 1": not ((shares >= 0) & (shares <= 1)).all(),
        "an edge goes up to a later kind": (table.earlier > table.later).any(),
        "its cliques and its nodes disagree": not np.array_equal(np.sort(seats), np.sort(slots)),
        "its edges outnumber its ends": table.edges.sum() > nodes.up.sum(),
        "its arcs do not add up": profile.directed and not _arcs_add_up(nodes),
        "an edge stays on one side": profile.two_mode
        and ((cliques.size > BRIDGE).any() or (side[pairs].sum(axis=1) != 1).any() or side.all()),
        "it has no edge": profile.n_nodes < 2,
    }
    for fault, found in faults.items():
        if found:
            raise ValueError(fault)


def _arcs_add_up(nodes: Nodes) -> bool:
    outs, ins, mutual = nodes.arcs.sum(axis=0)
    return outs == ins and mutual % 2 == 0 and np.array_equal(nodes.arcs.sum(axis=1), nodes.degree)


def from_record(record: dict[str, Any]) -> Profile:
    """The profile of which this is the record.

    Raises:
        KeyError, IndexError, TypeError, ValueError: It is damaged.
    """
    entries, first_slot = record["kinds"], 4 + (_WAYS if record["directed"] else 0)
    rows = [row for entry in entries for row in entry["nodes"]]
    count, degree = (_whole([row[column] for row in rows], 1) for column in (0, 1))
    ends = float(count @ degree.astype(float))
    memory.require(_BYTES_AN_END * ends, f"a model of {ends / 2:.3g} edges", "use a larger machine")
    kind = np.repeat(np.arange(len(entries)), [len(entry["nodes"]) for entry in entries])
    row_of = np.repeat(np.arange(len(rows)), count)

    by_size: dict[int, list[Ints]] = {}
    for last, entry in enumerate(entries):
        for times, *others in entry["cliques"]:
            seats = _whole([last, *others], 0, len(entries))
            repeated = np.tile(seats, (int(_whole(times, 1, ends)), 1))
            by_size.setdefault(len(seats), []).append(repeated)
    slots = [rows[row][first_slot:] for row in row_of.tolist()]
    cliques = from_seats(
        [np.vstack(by_size[size]) for size in sorted(by_size)],
        np.repeat(np.arange(len(slots)), list(map(len, slots))),
        _whole(list(chain.from_iterable(slots)), BRIDGE),
    )

    up = _whole([row[2] for row in rows], 0)[row_of]
    nodes = Nodes(
        kind[row_of].astype(np.int32),
        degree[row_of],
        up,
        degree[row_of] - up - cliques.ends(len(up)),
        np.array([row[3] for row in rows], float)[row_of],
        _whole([row[4:first_slot] for row in rows], 0).reshape(len(rows), first_slot - 4)[row_of],
    )
    edges = _whole(list(chain.from_iterable(entry["up"] for entry in entries)), 0).reshape(-1, 2)
    later = np.repeat(np.arange(len(entries)), [len(entry["up"]) // 2 for entry in entries])
    kinds = Kinds(
        _whole([entry["community"] for entry in entries], 0, len(entries)),
        np.frexp([entry["nodes"][0][1] for entry in entries])[1] - 1,
        _whole([entry["side"] for entry in entries], 0, 2).astype(np.int8),
        np.array([entry["giant"] for entry in entries], bool),
        np.array([entry["clustering"] for entry in entries], float),
    )
    profile = Profile(kinds, nodes, Table.of(later, edges[:, 0], edges[:, 1]), cliques)
    _require_consistent(profile)
    return profile
