"""The profile of a graph with given degrees and no other structure."""

from dataclasses import replace

import numpy as np

from caronfox._core import seeds
from caronfox._core.workers import workers
from caronfox.graph import IN, MUTUAL, OUT, Graph
from caronfox.twins.profile.learn import learn
from caronfox.twins.profile.profile import Profile
from caronfox.twins.profile.skeleton import Skeleton
from caronfox.twins.wiring.draft import Draft
from caronfox.twins.wiring.joining import Joiner
from caronfox.twins.wiring.mending import Mender


def uniform(profile: Profile, seed: int) -> Profile:
    """Pair the profile's ends at random, and learn that graph. It is connected if the first was."""
    rng, stream = seeds.generator(seed, "uniform pairs"), seeds.stream(seed, "uniform")
    kinds, nodes, none = profile.kinds, profile.nodes, np.zeros_like(profile.kinds.piece)
    held = np.full(len(none), kinds.giant.all())
    bare = kinds._replace(community=none, cell=none, piece=none, held=held, colour=kinds.side)
    profile, side = replace(profile, kinds=bare), profile.of_nodes(kinds.side)
    mender, draft = Mender(profile), Draft.empty(nodes.degree)
    if profile.directed:
        outs, ins, mutual = (
            rng.permutation(np.repeat(np.arange(len(side), dtype=np.int32), nodes.arcs[:, way]))
            for way in (OUT, IN, MUTUAL)
        )
        mender.link(stream, draft, np.vstack([np.column_stack([outs, ins]), mutual.reshape(-1, 2)]))
    mender.fill(rng, stream, draft)
    pairs = Graph(Joiner(profile, None).join(rng, draft.edges()), profile.n_nodes)
    skeleton = Skeleton.plain(pairs, side, nodes.arcs)
    with workers(1) as pool:
        learnt = learn(skeleton, None, skeleton.piece, pool)
    assert learnt.origin is not None
    return replace(learnt, origin=profile.origin_of(learnt.origin), in_space=profile.in_space)
