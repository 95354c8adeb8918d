"""From a link table to a graph in memory.

One buffer serves twice. It first holds the links' ends, tile after tile, and then the edges, which
never take more room than the ends that they are merged from. Arcs can, so they get their own.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox._core.workers import Workers
from caronfox.graph import Graph, index_type
from caronfox.sampling.exact.arcs import count_arcs, draw_ties, write_arcs
from caronfox.sampling.exact.blocks import Linked, LinkTable, fill_ends
from caronfox.sampling.exact.tiles import Merged, merge, segments, tiles, write_edges
from caronfox.sampling.shuffle import shuffle_ids

Renumber = Callable[[Ints], Ints]
"""Gives a tile's edges their final ids, in place, while they are still in the processor's cache."""


def _edges(
    table: LinkTable,
    buffer: Ints,
    origins: Ints,
    first_node: Ints,
    renumber: Renumber,
    pool: Workers,
) -> Ints:
    all_tiles = tiles(table)

    def edges_of(_: None, tile: int) -> Ints:
        pairs = merge(table, all_tiles[tile], buffer, origins[tile])
        edges = np.empty((pairs.size.sum(), 2), buffer.dtype)
        write_edges(buffer, pairs, first_node, edges)
        return renumber(edges).ravel()

    done = 0
    for edges in pool.map(edges_of, None, range(len(all_tiles))):
        buffer[done : done + len(edges)] = edges
        done += len(edges)
    buffer.resize(done, refcheck=False)
    return buffer


def _arcs(
    table: LinkTable,
    buffer: Ints,
    origins: Ints,
    first_node: Ints,
    renumber: Renumber,
    pool: Workers,
) -> Ints:
    all_tiles = tiles(table)

    def tie(_: None, tile: int) -> tuple[Merged, Array, int]:
        pairs = merge(table, all_tiles[tile], buffer, origins[tile])
        ties = draw_ties(table.plan, pairs)
        return pairs, ties, count_arcs(ties)

    all_pairs, all_ties, counts = zip(*pool.map(tie, None, range(len(all_tiles))), strict=True)
    starts = np.cumsum([0, *counts])
    arcs = np.empty((starts[-1], 2), buffer.dtype)

    def write(_: None, tile: int) -> None:
        out = arcs[starts[tile] : starts[tile + 1]]
        write_arcs(buffer, all_pairs[tile], first_node, all_ties[tile], out)
        renumber(out)

    list(pool.map(write, None, range(len(all_tiles))))
    return arcs


class Assembled(NamedTuple):
    """A graph, in which block a has the nodes from `first_node[a]` to `first_node[a + 1]`."""

    graph: Graph
    first_node: Ints
    known_linked: list[Array]
    """Each block's `Linked.known`."""


def assemble_blocks(
    table: LinkTable, pool: Workers, weights: bool, order_seed: int | None = None
) -> Assembled:
    """The graph, with its nodes' true weights if `weights` is set. `pool` has to be threads.

    With `order_seed`, the ids in the edges are shuffled. The weights stay in the blocks' order.
    """
    blocks, all_tiles = range(table.plan.blocks), tiles(table)
    # For tile t, end k of block a is at buffer[origins[t, a] + k].
    origins, used = np.zeros((len(all_tiles), len(blocks)), np.int64), 0
    pieces: list[list[tuple[int, int, int]]] = [[] for _ in blocks]
    for origin, tile in zip(origins, all_tiles, strict=True):
        for block, start, stop in segments(table, tile):
            origin[block] = used - start
            pieces[block].append((used, start, stop))
            used += stop - start
    buffer = np.empty(used, index_type(used))

    def fill(_: None, block: int) -> tuple[int, Linked]:
        ends = np.empty(table.ends[block], np.int32)
        result = fill_ends(table, block, ends, weights=weights)
        for place, start, stop in pieces[block]:
            buffer[place : place + stop - start] = ends[start:stop]
        return result

    nodes, linked = zip(*pool.map(fill, None, blocks), strict=True)
    first_node = np.cumsum([0, *nodes])
    directed, by_side = table.plan.ties is not None, table.plan.nodes_by_side(first_node)

    def renumber(ids: Ints) -> Ints:
        return ids if order_seed is None else shuffle_ids(ids, by_side or [sum(nodes)], order_seed)

    edges = (_arcs if directed else _edges)(table, buffer, origins, first_node, renumber, pool)
    graph = Graph(edges, first_node[-1], directed=directed)
    graph.weights = np.concatenate([own.weights for own in linked]) if weights else None
    if by_side:
        graph.sides = np.repeat(np.arange(2, dtype=np.int8), by_side)
    return Assembled(graph, first_node, [own.known for own in linked])
