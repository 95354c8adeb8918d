"""A `Profile` as JSON values, and back. docs/sharing.md has the format."""

from collections import Counter
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from caronfox._core import memory
from caronfox._core.order import places_in
from caronfox._core.sorting import numbered_pairs, order_by, run_starts
from caronfox._core.types import Ints
from caronfox.twins.profile.anonymous import anonymous, from_seats, seats_by_size
from caronfox.twins.profile.consistency import require, require_consistent
from caronfox.twins.profile.profile import BRIDGE, Kinds, Nodes, Profile, Table

Record = dict[str, Any]

_COUNT, _DEGREE, _UP, _CLOSED, _FIRST_ARCS = range(5)  # The first columns of a row of nodes.
_WAYS = 3  # Out, in and mutual.
_BYTES_AN_END, _BYTES_A_KIND = 100, 1000  # About what a profile takes while it is rebuilt.


def _numbers_within(piece: Ints, values: Ints) -> Ints:
    """Each value's place among the distinct ones of its piece."""
    order = order_by(piece, values)
    number = np.cumsum(run_starts(piece[order], values[order]))
    at_start = np.maximum.accumulate(number * run_starts(piece[order]))
    return np.asarray((number - at_start)[places_in(order)])


def _kind_entries(profile: Profile) -> list[Record]:
    """One for each kind. Kinds, communities and cells are numbered within their pieces."""
    kinds, nodes, cliques = profile.kinds, profile.nodes, profile.cliques
    facts = {
        "community": _numbers_within(kinds.piece, kinds.community),
        "colour": kinds.colour,
        "held": kinds.held,
        "clustering": kinds.clustering,
    } | ({"cell": _numbers_within(kinds.piece, kinds.cell)} if profile.in_space else {})
    entries: list[Record] = [
        dict(zip(facts, values, strict=True), nodes=[], up=[], cliques=[])
        for values in zip(*(column.tolist() for column in facts.values()), strict=True)
    ]
    starts = np.searchsorted(cliques.slot_node, np.arange(profile.n_nodes + 1)).tolist()
    sizes = cliques.slot_size.tolist()
    slots = (tuple(sizes[start:stop]) for start, stop in pairwise(starts))
    columns = [nodes.kind, nodes.degree, nodes.up, nodes.closed, *nodes.arcs.T]
    columns += [nodes.level] * profile.acyclic
    rows = Counter(zip(*(column.tolist() for column in columns), slots, strict=True))
    for (kind, degree, up, closed, *arcs_and_level, clique_sizes), count in rows.items():
        share = closed if closed % 1 else int(closed)
        entries[kind]["nodes"].append([count, degree, up, share, *arcs_and_level, *clique_sizes])

    number = _numbers_within(kinds.piece, np.arange(len(entries))).tolist()
    for later, earlier, count in zip(*(column.tolist() for column in profile.table), strict=True):
        entries[later]["up"] += number[earlier], count
    for seats in seats_by_size(cliques):
        for (kind, *others), count in Counter(map(tuple, seats.tolist())).items():
            entries[kind]["cliques"].append([count, *(number[other] for other in others)])
    return entries


def as_record(profile: Profile) -> Record:
    """Equal nodes stand once, with their count, as do equal cliques and equal pieces in a row."""
    entries, piece = _kind_entries(anonymous(profile)), profile.kinds.piece
    by_piece = groupby(order_by(piece).tolist(), piece.__getitem__)
    pieces = ([entries[kind] for kind in kinds] for _, kinds in by_piece)
    flags = "directed", "acyclic", "two_mode", "in_space"
    return {name: getattr(profile, name) for name in flags} | {
        "pieces": [{"count": len(list(run)), "kinds": kinds} for kinds, run in groupby(pieces)]
    }


def _from_version_1(record: Record) -> Record:
    """It has one list of kinds, which tell only whether they are in the largest piece."""
    kinds = [kind | {"colour": kind["side"], "held": kind["giant"]} for kind in record["kinds"]]
    two_mode = any(kind["colour"] for kind in kinds)
    flags = {"acyclic": False, "two_mode": two_mode, "in_space": False}
    return record | flags | {"pieces": [{"count": 1, "kinds": kinds}]}


def _whole(values: Any, what: str, least: int, below: float = 2**31) -> Ints:
    array = np.array(values)
    fit = not array.size or (
        array.dtype.kind == "i" and least <= array.min() <= array.max() < below
    )
    require(fit, f"{what} is not a whole number from {least} to {below - 1:,.0f}")
    return array.astype(np.int64)


class _Piece(NamedTuple):
    """A piece's record, once its counts are known to fit each other."""

    repeats: int
    kinds: list[Record]
    ends: float


def _checked(piece: Record, first_slot: int, bipartite: bool) -> _Piece:
    """Check the counts that memory depends on, in no more memory than the file has taken."""
    kinds = piece["kinds"]
    require(kinds and all(kind["nodes"] for kind in kinds), "a piece or a kind has no node")
    rows = [row for kind in kinds for row in kind["nodes"]]
    count = _whole([row[_COUNT] for row in rows], "a count of nodes", 1).astype(float)
    degree = _whole([row[_DEGREE] for row in rows], "a degree", 1)
    colour = _whole([kind["colour"] for kind in kinds for _ in kind["nodes"]], "a side", 0, 2)
    by_colour = np.bincount(colour, count, 2)
    partners = by_colour[1 - colour] if bipartite else np.full(len(rows), count.sum() - 1)
    worst = (degree - partners).argmax()
    require(
        degree[worst] <= partners[worst],
        f"a node has degree {degree[worst]:,}, and only {partners[worst]:,.0f} nodes to link to",
    )
    slots = [row[first_slot:] for row in rows]
    _whole(list(chain.from_iterable(slots)), "the size of a clique", BRIDGE)
    clique_ends = [sum(sizes) - len(sizes) for sizes in slots]
    require((clique_ends <= degree).all(), "a node has more ends in cliques than its degree")
    cliques = [row for kind in kinds for row in kind["cliques"]]
    times = _whole([row[0] for row in cliques], "a count of cliques", 1).astype(float)
    seats, slots_in_all = times @ list(map(len, cliques)), count @ list(map(len, slots))
    require(
        seats == slots_in_all,
        f"its cliques have {seats:,.0f} members, and its nodes have room for {slots_in_all:,.0f}",
    )
    named = [kind["up"][::2] for kind in kinds] + [row[1:] for row in cliques]
    _whole(list(chain.from_iterable(named)), "the number of a kind", 0, len(kinds))
    return _Piece(int(_whole(piece["count"], "a count of pieces", 1)), kinds, count @ degree)


def _in_rank(pieces: list[_Piece]) -> tuple[list[Record], Ints, Ints, list[list[int]]]:
    """Every kind in the order of rank, its piece and its degree class; and each piece's ranks."""
    listed = [piece.kinds for piece in pieces for _ in range(piece.repeats)]
    entries, sizes = list(chain.from_iterable(listed)), list(map(len, listed))
    piece = np.repeat(np.arange(len(listed), dtype=np.int32), sizes)
    degree_class = np.frexp([entry["nodes"][0][_DEGREE] for entry in entries])[1] - 1
    # The highest classes come first, but the kinds of one piece keep their order whatever it is.
    apart = (degree_class.max() + 1) * piece.astype(np.int64)
    order = order_by(np.maximum.accumulate(apart - degree_class) - apart)
    ranks = places_in(order).tolist()
    by_piece = [ranks[start:stop] for start, stop in pairwise([0, *np.cumsum(sizes).tolist()])]
    return [entries[kind] for kind in order], piece[order], degree_class[order], by_piece


def _kinds(record: Record, entries: list[Record], piece: Ints, degree_class: Ints) -> Kinds:
    def numbered(name: str) -> Ints:
        within = _whole([entry[name] for entry in entries], f"the number of a {name}", 0)
        return numbered_pairs(piece, within)

    colour = np.array([entry["colour"] for entry in entries], np.int8)
    held = np.array([entry["held"] for entry in entries], bool)
    return Kinds(
        community=numbered("community"),
        degree_class=degree_class,
        side=colour * bool(record["two_mode"]),
        clustering=np.array([entry["clustering"] for entry in entries], float),
        # In version 1, all that is outside the largest piece stands for one more.
        piece=(~held & held.any()).astype(np.int32) if "kinds" in record else piece,
        held=held,
        colour=colour,
        cell=numbered("cell" if record["in_space"] else "community"),
    )


def from_record(record: Record) -> Profile:
    """The profile of which this is the record, in any version of the format.

    Raises:
        KeyError, IndexError, TypeError, ValueError: It is damaged.
    """
    record = _from_version_1(record) if "kinds" in record else record
    level_column = _FIRST_ARCS + _WAYS * bool(record["directed"])
    first_slot = level_column + bool(record["acyclic"])
    bipartite = any(kind["colour"] for piece in record["pieces"] for kind in piece["kinds"])
    pieces = [_checked(piece, first_slot, bipartite) for piece in record["pieces"]]
    require(pieces, "it has no edge")
    ends = sum(piece.repeats * piece.ends for piece in pieces)
    n_kinds = sum(piece.repeats * len(piece.kinds) for piece in pieces)
    needed = _BYTES_AN_END * ends + _BYTES_A_KIND * n_kinds
    memory.require(needed, f"a model of {ends / 2:.3g} edges", "use a larger machine")

    entries, piece, degree_class, ranks = _in_rank(pieces)
    table: list[tuple[int, int, int]] = []
    by_size: dict[int, list[Ints]] = {}
    for kind, entry in enumerate(entries):
        rank, up = ranks[piece[kind]], entry["up"]
        table += ((kind, rank[up[at]], up[at + 1]) for at in range(0, len(up), 2))
        for times, *others in entry["cliques"]:
            seats = [kind, *(rank[other] for other in others)]
            by_size.setdefault(len(seats), []).append(np.tile(seats, (times, 1)))

    rows = [row for entry in entries for row in entry["nodes"]]
    row_of = np.repeat(np.arange(len(rows)), [row[_COUNT] for row in rows])
    slots = [rows[row][first_slot:] for row in row_of.tolist()]
    cliques = from_seats(
        [np.vstack(by_size[size]) for size in sorted(by_size)],
        np.repeat(np.arange(len(slots)), list(map(len, slots))),
        np.array(list(chain.from_iterable(slots)), np.int64),
    )

    def columns(first: int, stop: int, what: str, least: int = 0) -> Ints:
        values = _whole([row[first:stop] for row in rows], what, least)
        return values.reshape(len(rows), stop - first)[row_of]

    degree, up_ends = columns(_DEGREE, _UP + 1, "a count of edges").T
    row_kind = np.repeat(np.arange(len(entries)), [len(entry["nodes"]) for entry in entries])
    nodes = Nodes(
        kind=row_kind[row_of].astype(np.int32),
        degree=degree,
        up=up_ends,
        down=degree - up_ends - cliques.ends(len(degree)),
        closed=np.array([row[_CLOSED] for row in rows], float)[row_of],
        arcs=columns(_FIRST_ARCS, level_column, "a count of arcs"),
        level=columns(level_column, first_slot, "a level", 1).sum(axis=1),
    )
    profile = Profile(
        _kinds(record, entries, piece, degree_class),
        nodes,
        Table.of(*_whole(table, "a count of edges", 0).reshape(-1, 3).T),
        cliques,
        in_space=bool(record["in_space"]),
    )
    require_consistent(profile)
    return profile
