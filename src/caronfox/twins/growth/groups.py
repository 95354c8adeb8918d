"""Which model nodes may trade places in a wiring, so that glued ones keep what is true."""

import numpy as np

from caronfox._core.types import Ints
from caronfox.structure.acyclic import levels
from caronfox.twins.growth.plan import Dress, ModelNodes, Wiring
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.directions import as_arcs

_POLES = 3


def groups(profile: Profile, wirings: list[Wiring]) -> Ints:
    """Each node's group: those of its piece, its pole and, if there is no cycle, its level.

    Every arc of these wirings leads to a higher level, and still does after any trade.
    """
    group = _POLES * profile.pieces().astype(np.int64) + profile.poles() + 1
    if profile.acyclic and len(wirings) > 1:
        pairs, ways, _ = Wiring.joined(wirings)
        level = levels(as_arcs(pairs, ways), profile.n_nodes)
        assert level is not None, "the wirings' arcs all follow one order of the nodes"
        group = np.unique(group << 32 | level, return_inverse=True)[1]
    return np.asarray(group)


def dressed(
    wirings: list[Wiring], profile: Profile, dress: Dress, fixed: Ints | None = None
) -> list[Wiring]:
    """The wirings as `dress` leaves them. The `fixed` nodes keep their places."""
    assert profile.origin is not None, "only a graph's own profile can be dressed"
    community = profile.of_nodes(profile.kinds.community)
    group = groups(profile, wirings)
    if fixed is not None:
        group[fixed] = group.max() + 1 + fixed
    return dress(wirings, ModelNodes(community, profile.origin, group))


def mixed(
    rng: np.random.Generator, wiring: Wiring, profile: Profile, like: Ints, top_class: int | None
) -> Wiring:
    """The wiring with nodes of one group and class of degree, up to this, in each other's places.

    `like` is each node's group. Class 0 is that of the leaves. Their communities were learnt from
    one edge, which says little of where the next will go. With no `top_class`, all of a group mix.
    """
    nodes = np.arange(profile.n_nodes)
    if top_class is not None:
        degree_class = profile.of_nodes(profile.kinds.degree_class)
        nodes, like = nodes[degree_class <= top_class], like * (top_class + 1) + degree_class
    old, new = (
        own[np.argsort(like[own], kind="stable")] for own in (nodes, rng.permutation(nodes))
    )
    place = np.arange(profile.n_nodes, dtype=np.int32)
    place[old] = new
    return wiring._replace(pairs=place[wiring.pairs])
