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


def mixed(
    rng: np.random.Generator, wiring: Wiring, profile: Profile, top_class: int | None
) -> Wiring:
    """The wiring with nodes of one group and class of degree, up to this, in each other's places.

    Class 0 is that of the leaves. Their communities were learnt from one edge, which says little
    of where the next will go. With no `top_class`, all nodes of a group mix.
    """
    nodes, like = np.arange(profile.n_nodes), groups(profile)
    if top_class is not None:
        degree_class = profile.of_nodes(profile.kinds.degree_class)
        nodes, like = nodes[degree_class <= top_class], like * (top_class + 1) + degree_class
    old, new = (
        own[np.argsort(like[own], kind="stable")] for own in (nodes, rng.permutation(nodes))
    )
    place = np.arange(profile.n_nodes, dtype=np.int32)
    place[old] = new
    return wiring._replace(pairs=place[wiring.pairs])
