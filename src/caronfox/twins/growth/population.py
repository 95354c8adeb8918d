"""The profile of a larger population, of which the graph is a p-sample, or of a smaller one."""

import math
from dataclasses import replace

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Ints
from caronfox.twins.profile.learn import closed_shares
from caronfox.twins.profile.profile import Profile, Table
from caronfox.twins.wiring.draft import Draft
from caronfox.twins.wiring.resizing import by_standing, loosened, resized
from caronfox.twins.wiring.seating import Seating, seat


def _dissolved(profile: Profile, seed: int) -> Profile:
    """The profile with its cliques' edges in the table. A sample's cliques are not the whole's."""
    nodes, table = profile.nodes, profile.table
    draft = Draft.empty(nodes.degree)
    own = seat(seeds.stream(seed, "dissolving"), Seating.of(profile), draft)
    later, earlier = nodes.kind[draft.edges()].T
    entries = zip(table, (later, earlier, np.ones_like(later)), strict=True)
    up, down = nodes.up + draft.ups, nodes.down + draft.downs
    pairs = up * (up - 1) / 2
    triangles = np.minimum(own + nodes.closed * (pairs - own), pairs)
    closed = closed_shares(triangles, pairs, nodes.kind, profile.kinds)
    return replace(
        profile,
        nodes=nodes._replace(up=up, down=down, closed=closed),
        table=Table.of(*map(np.concatenate, entries)),
        cliques=profile.cliques.of_sizes(0, 0),
    )


def _unplaced(profile: Profile) -> float:
    """The chance that communities learnt without an edge could not place it.

    That is so if one of its nodes has no other edge, and so is in no community: Good and Turing's
    estimate, by leaving out each edge in turn.
    """
    table = profile.table
    return float(table.edges[profile.kinds.degree_class[table.later] == 0].sum() / profile.n_edges)


def _stirred(rng: np.random.Generator, profile: Profile, unseen: float, unplaced: float) -> Profile:
    """The profile with the edges that the sample cannot place swapping their ends at random.

    Those are a share `unplaced` of the `unseen` edges, and all of them outside the giant, as most
    of a sample's small pieces are cut from a larger one.
    """
    kinds, table = profile.kinds, profile.table
    moved = rng.binomial(table.edges, unseen * np.where(kinds.giant[table.later], unplaced, 1))
    one, other = np.repeat(table.later, moved), np.repeat(table.earlier, moved)
    group = (2 * kinds.piece + kinds.colour)[other]
    for label in np.unique(group):
        other[group == label] = rng.permutation(other[group == label])
    table = Table.of(
        np.concatenate([table.later, np.maximum(one, other)]),
        np.concatenate([table.earlier, np.minimum(one, other)]),
        np.concatenate([table.edges - moved, np.ones_like(one)]),
    )
    return replace(profile, table=table)


def scaled(profile: Profile, degrees: list[Ints], seed: int) -> Profile:
    """The profile of the population whose sides have these `degrees`."""
    scale = math.sqrt(sum(own.sum() for own in degrees) / profile.nodes.degree.sum())
    rng, profile = seeds.generator(seed, "scaling"), _dissolved(loosened(profile), seed)
    if scale > 1:
        # A node of the sample has 1 / scale of its edges there.
        profile = _stirred(rng, profile, 1 - 1 / scale, _unplaced(profile))
    return resized(rng, profile, *by_standing(rng, profile, degrees))
