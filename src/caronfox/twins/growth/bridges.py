"""The bridges that link the copies of a profile.

They are drawn once, as pairs (u, v) of model nodes, each with a random shift s. Each then joins u
in every copy c to v in copy c + s. So a copy's edges are a pure function of the seed and its
number, and no edge can repeat. A copy's giant is one piece without the bridges, and one shift is 1,
which makes all the giants one piece.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Ints
from caronfox.twins.growth.plan import Wiring
from caronfox.twins.profile.profile import BRIDGE, Profile
from caronfox.twins.wiring.directions import orient
from caronfox.twins.wiring.draft import Draft
from caronfox.twins.wiring.seating import Seating, seat


class Bridges(NamedTuple):
    """The bridges of one copy, and what is left of the profile without them."""

    wiring: Wiring
    shifts: Ints
    extra: int
    """How many of them the graph has not. They stand first, and do not leave the last copy."""
    ends: Ints
    """Each model node's ends in the others."""
    inner: Profile


def _draw_pairs(profile: Profile, seed: int) -> Ints:
    """Distinct pairs of nodes, with side 0 first. The first pair is in the giant."""
    bridges = replace(profile, cliques=profile.cliques.of_sizes(BRIDGE, BRIDGE))
    draft = Draft.empty(bridges.cliques.ends(profile.n_nodes))
    seat(seeds.stream(seed, "bridges"), Seating.of(bridges), draft)
    pairs = draft.edges()
    side, giant = profile.of_nodes(profile.kinds.side), profile.of_nodes(profile.kinds.giant)
    pairs = np.where(side[pairs[:, :1]] == 1, pairs[:, ::-1], pairs)
    return pairs[np.argsort(~giant[pairs].all(axis=1), kind="stable")]


def _extra_pair(profile: Profile) -> Ints:
    """For a giant that can spare no edge: its first nodes, which gain one.

    There is none if the graph is mostly other pieces, as its copies then need not hold together.
    """
    giant = profile.of_nodes(profile.kinds.giant)
    each = 1 if profile.two_mode else 2
    pair = np.concatenate([nodes[giant[nodes]][:each] for nodes in profile.sides()], dtype=np.int32)
    return pair[None] if len(pair) == 2 and giant.mean() > 1 / 2 else np.empty((0, 2), np.int32)


def draw_bridges(profile: Profile, copies: int, seed: int) -> Bridges:
    """The bridges among so many copies. One copy has none."""
    pairs = extra = np.empty((0, 2), np.int32)
    cliques = profile.cliques
    if copies > 1:
        pairs, cliques = _draw_pairs(profile, seed), cliques.of_sizes(BRIDGE + 1, np.inf)
        if not (len(pairs) and profile.of_nodes(profile.kinds.giant)[pairs[0]].all()):
            extra = _extra_pair(profile)
    ends = np.bincount(pairs.ravel(), minlength=profile.n_nodes)
    nodes = profile.nodes._replace(degree=profile.nodes.degree - ends)
    pairs = np.vstack([extra, pairs])
    ways = np.zeros(len(pairs), np.int8)
    if profile.directed:
        ways, arcs = orient(seeds.stream(seed, "ways"), pairs, nodes.arcs)
        nodes = nodes._replace(arcs=np.maximum(arcs, 0))
    shifts = seeds.generator(seed, "shifts").integers(1, max(copies, 2), len(pairs))
    shifts[:1] = 1
    inner = replace(profile, nodes=nodes, cliques=cliques)
    return Bridges(Wiring.of(pairs, ways), shifts, len(extra), ends, inner)
