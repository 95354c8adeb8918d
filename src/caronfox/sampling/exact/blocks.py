"""Blocks: independent shares of the measure, each a pure function of the plan and its position.

Blocks are linked as nodes are: with one mode, a and b share Poisson(2 W_a W_b) links, and a has
Poisson(W_a²) of its own. Each block supplies the ends of its links as a shuffled array, with one
segment for each partner.
"""

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import kernel
from caronfox._core.random import uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox._core.workers import Workers
from caronfox.measures.mass import total_mass
from caronfox.models.wiring import AnyMeasure
from caronfox.sampling.exact.atoms import (
    Classes,
    discover_part,
    draw_classes,
    draw_poisson,
    split_mass,
)
from caronfox.sampling.exact.plan import Admit, Plan, make_plan

_SHUFFLE_BATCH = 1024


class _Atoms(NamedTuple):
    """A block's atoms that matter: the heavy ones singly, and the light ones in classes."""

    weights: Floats
    hits: Ints
    classes: Classes
    mass: float


def _known(plan: Plan, block: int) -> Floats:
    side = plan.side_of(block)
    return side.known[block - side.blocks.start :: len(side.blocks)]


def _atoms(plan: Plan, block: int) -> _Atoms:
    rng = seeds.stream(plan.seed, "atoms", block)
    side = plan.side_of(block)
    weights = np.concatenate([_known(plan, block), *discover_part(rng, side.rest, side.span)])
    # These hits are independent of those that discovered the atoms, and so of the horizon. That
    # is why any random subset of them can stand for the earliest ones.
    hits = draw_poisson(rng, weights * side.horizon)
    light = side.rest.unhit(side.span)
    classes = draw_classes(rng, light, side.horizon)
    unhit = total_mass(rng, light.tilted(side.horizon))
    return _Atoms(weights, hits, classes, float(weights.sum() + classes.mass.sum() + unhit))


def _totals(atoms: _Atoms) -> tuple[float, int]:
    return atoms.mass, int(atoms.hits.sum() + (atoms.classes.hits * atoms.classes.size).sum())


def _mass_and_hits(plan: Plan, block: int) -> tuple[float, int]:
    return _totals(_atoms(plan, block))


@dataclass(frozen=True)
class LinkTable:
    """How many links each pair of blocks has.

    Ends `offsets[a, b]` to `offsets[a, b + 1]` of block a go to block b. Within a block, the
    first half of that segment is linked to the second.
    """

    plan: Plan
    offsets: Ints
    loops: bool
    atoms: tuple[_Atoms, ...] = ()
    """Each block's atoms, where there is room to keep them. Else they are drawn again."""

    @property
    def ends(self) -> Ints:
        """The number of link ends in each block."""
        return self.offsets[:, -1]

    @property
    def links(self) -> int:
        """The number of links, which repeats and loops put a little above the number of edges."""
        return int(self.ends.sum()) // 2


def plan_attempt(measure: AnyMeasure, seed: int, attempt: int, admit: Admit) -> Plan | None:
    """The plan of one attempt at a graph. A second is all but never needed."""
    return make_plan(measure, seeds.child(seed, "attempt", attempt), admit)


def _draw_offsets(plan: Plan, mass: Floats) -> Ints:
    """`LinkTable.offsets`, for blocks of these masses."""
    rng = seeds.stream(plan.seed, "links")
    offsets = np.zeros((plan.blocks, plan.blocks + 1), np.int64)
    counts = offsets[:, 1:]
    (rows, columns), side = plan.meeting(), plan.side_by_block
    for a in rows:
        partners = slice(max(a, columns.start), columns.stop)
        means = plan.wiring.rate(mass[a], mass[partners])
        if a in columns:
            means[0] = plan.wiring.loop_rate(mass[a])
        means *= plan.affinity[side[a], side[partners]]
        counts[a, partners] = counts[partners, a] = draw_poisson(rng, means)
        counts[a, a] *= 2  # A link within the block has both its ends there.
    return np.cumsum(offsets, axis=1, out=offsets)


def link_table(
    plan: Plan, loops: bool, admit: Admit, pool: Workers, *, keep: bool
) -> LinkTable | None:
    """Draw every block's mass and the links between blocks. None if the horizon falls short."""
    blocks = range(plan.blocks)
    atoms = tuple(pool.map(_atoms, plan, blocks)) if keep else ()
    totals = map(_totals, atoms) if keep else pool.map(_mass_and_hits, plan, blocks)
    mass, hits = np.array(list(totals)).T
    admit(plan.links(mass))
    offsets = _draw_offsets(plan, mass)
    return LinkTable(plan, offsets, loops, atoms) if np.all(offsets[:, -1] <= hits) else None


def draw_table(
    measure: AnyMeasure, seed: int, loops: bool, admit: Admit, pool: Workers, *, keep: bool = False
) -> LinkTable | None:
    """The `link_table` of a measure's graph. None is a graph with no edge."""
    for attempt in itertools.count():
        plan = plan_attempt(measure, seed, attempt, admit)
        if plan is None:
            break
        if table := link_table(plan, loops, admit, pool, keep=keep):
            return table
    return None


@kernel
def _shuffle_hits(rng: Array, hits: Ints, places: Array, out: Ints) -> None:
    """List each atom once for each of its hits, in random order. `places` is scratch."""
    filled = 0
    for atom in range(len(hits)):
        for _ in range(hits[atom]):
            out[np.uint64(filled)] = atom
            filled += 1
    # Drawing the places a batch ahead lets the cache misses of a large block overlap.
    for start in range(0, filled, len(places)):
        batch = out[start : start + len(places)]
        for k in range(len(batch)):
            places[k] = np.int64(uniform(rng) * (start + k + 1))
        for k in range(len(batch)):
            place = places[k]
            batch[k], out[place] = out[place], batch[k]


@kernel
def _number_nodes(shuffled: Ints, hits: Ints, loop_at: int, loop_links: int, out: Ints) -> int:
    """Copy the first hits to `out` as node numbers, and turn `hits` into those numbers.

    An atom with no end in `out` gets −1. So does one whose only ends are loops among the
    `loop_links` links at `loop_at`. Returns the number of nodes.
    """
    for i in range(len(out), len(shuffled)):
        hits[shuffled[i]] -= 1
    for i in range(loop_at, loop_at + loop_links):
        if shuffled[i] == shuffled[i + loop_links]:
            hits[shuffled[i]] -= 2
    nodes = 0
    for atom in range(len(hits)):
        present = hits[atom] > 0
        hits[atom] = nodes if present else -1
        nodes += present
    for i in range(len(out)):
        out[i] = hits[np.uint32(shuffled[i])]
    return nodes


@functools.cache
def _keep_freed_pages() -> None:
    """Stop glibc from returning each block's scratch to the system, to be faulted in again.

    It holds on to twice the largest array that was ever freed, counting only those under 32 MB.
    This one is never touched, so it costs nothing.
    """
    np.empty(24 * 2**20, np.uint8)


class Linked(NamedTuple):
    """More about a block's nodes."""

    known: Array
    """For each of the block's share of its side's `known` atoms, whether it is a node."""
    weights: Floats | None


def fill_ends(
    table: LinkTable, block: int, out: Ints, *, weights: bool = False
) -> tuple[int, Linked]:
    """Write a block's `table.ends[block]` link ends to the int32 array `out`.

    Nodes are numbered from 0 within the block, in the order of its atoms. Returns their number.
    """
    _keep_freed_pages()
    plan = table.plan
    atoms = table.atoms[block] if table.atoms else _atoms(plan, block)
    light = np.repeat(atoms.classes.hits.astype(np.int32), atoms.classes.size)
    hits = np.concatenate([atoms.hits.astype(np.int32), light])
    del light
    shuffled = np.empty(hits.sum(), np.int32)
    places = np.empty(_SHUFFLE_BATCH, np.uint32)
    _shuffle_hits(seeds.stream(plan.seed, "shuffle", block), hits, places, shuffled)
    start, stop = table.offsets[block, block : block + 2]
    may_be_dropped = 0 if table.loops else (stop - start) // 2  # Links that could be loops.
    nodes = _number_nodes(shuffled, hits, start, may_be_dropped, out)
    known = hits[: len(_known(plan, block))] >= 0
    if not weights:
        return nodes, Linked(known, None)
    rng = seeds.generator(plan.seed, "weights", block)
    shares = split_mass(rng, plan.side_of(block).rest.terms, atoms.classes)
    return nodes, Linked(known, np.concatenate([atoms.weights, shares])[hits >= 0])
