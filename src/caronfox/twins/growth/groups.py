"""Which model nodes may trade places in a wiring, so that glued ones keep what is true."""

import numpy as np

from caronfox._core import seeds
from caronfox._core.sorting import order_by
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


class Mixer:
    """Puts nodes of one `group` and class of degree, up to `top_class`, in each other's places.

    Class 0 is that of the leaves. Their communities were learnt from one edge, which says little
    of where the next will go. With no `top_class`, all nodes of a group mix.
    """

    def __init__(self, profile: Profile, group: Ints, top_class: int | None) -> None:
        self._like, nodes = group, np.arange(profile.n_nodes)
        if top_class is not None:
            degree_class = profile.of_nodes(profile.kinds.degree_class)
            self._like = group * (top_class + 1) + degree_class
            nodes = nodes[degree_class <= top_class]
        self._nodes = nodes[order_by(self._like[nodes])]

    def mix(self, wiring: Wiring, seed: int) -> Wiring:
        """The wiring with its nodes in one such order."""
        shuffled = seeds.generator(seed, "mixing").permutation(self._nodes)
        place = np.arange(len(self._like), dtype=np.int32)
        place[self._nodes] = shuffled[order_by(self._like[shuffled])]
        return wiring._replace(pairs=place.take(wiring.pairs))
