"""Which model nodes may trade places in a wiring, so that glued ones keep what is true."""

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox.twins.growth.plan import Dress, ModelNodes, Wiring
from caronfox.twins.profile.profile import Profile


def is_in_large_piece(profile: Profile) -> Array:
    """For each node. Large pieces grow, and small ones only become more."""
    return profile.of_nodes(profile.kinds.giant)


def groups(profile: Profile) -> Ints:
    """Each node's group: those of its piece and its pole."""
    return np.asarray(3 * is_in_large_piece(profile) + profile.poles() + 1, np.int64)


def dressed(wirings: list[Wiring], profile: Profile, dress: Dress) -> list[Wiring]:
    """The wirings as `dress` leaves them."""
    assert profile.origin is not None, "only a graph's own profile can be dressed"
    community = profile.of_nodes(profile.kinds.community)
    return dress(wirings, ModelNodes(community, profile.origin, groups(profile)))


def with_leaves_mixed(rng: np.random.Generator, wiring: Wiring, profile: Profile) -> Wiring:
    """The wiring with its leaves in each other's places, within their groups.

    A leaf's community was learnt from one edge, and says little of where its next will go.
    """
    leaves = np.flatnonzero((profile.nodes.degree == 1) & is_in_large_piece(profile))
    group, mixed = groups(profile), rng.permutation(leaves)
    place = np.arange(profile.n_nodes, dtype=np.int32)
    place[leaves[np.argsort(group[leaves], kind="stable")]] = mixed[
        np.argsort(group[mixed], kind="stable")
    ]
    return wiring._replace(pairs=place[wiring.pairs])
