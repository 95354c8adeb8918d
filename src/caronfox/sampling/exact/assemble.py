"""From a link table to a graph in memory.

One buffer serves twice. It first holds the links' ends, tile after tile, and then the edges, which
never take more room than the ends that they are merged from.
"""

import numpy as np

from caronfox._core.types import Floats, Ints
from caronfox._core.workers import Workers
from caronfox.graph import Graph, index_type
from caronfox.sampling.exact.blocks import LinkTable, fill_ends
from caronfox.sampling.exact.tiles import merge, segments, tiles, write_edges


def assemble(table: LinkTable, pool: Workers, weights: bool) -> Graph:
    """The graph, with its nodes' true weights if `weights` is set. `pool` has to be threads."""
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

    def fill(_: None, block: int) -> tuple[int, Floats | None]:
        ends = np.empty(table.ends[block], np.int32)
        result = fill_ends(table, block, ends, weights=weights)
        for place, start, stop in pieces[block]:
            buffer[place : place + stop - start] = ends[start:stop]
        return result

    nodes, block_weights = zip(*pool.map(fill, None, blocks), strict=True)
    first_node = np.cumsum([0, *nodes])

    def edges_of(_: None, tile: int) -> Ints:
        pairs = merge(table, all_tiles[tile], buffer, origins[tile])
        edges = np.empty((pairs.size.sum(), 2), buffer.dtype)
        write_edges(buffer, pairs, first_node, edges)
        return edges.ravel()

    done = 0
    for edges in pool.map(edges_of, None, range(len(all_tiles))):
        buffer[done : done + len(edges)] = edges
        done += len(edges)
    buffer.resize(done, refcheck=False)
    graph = Graph(
        buffer, first_node[-1], weights=np.concatenate(block_weights) if weights else None
    )
    if by_side := table.plan.nodes_by_side(first_node):
        graph.sides = np.repeat(np.arange(2, dtype=np.int8), by_side)
    return graph
