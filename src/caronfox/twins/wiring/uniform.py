"""The profile of a graph with given degrees and no other structure."""

from dataclasses import replace

import numpy as np

from caronfox._core import seeds
from caronfox.graph import IN, MUTUAL, OUT
from caronfox.twins.profile.learn import Skeleton, learn
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.draft import Draft
from caronfox.twins.wiring.mending import Mender


def uniform(profile: Profile, seed: int) -> Profile:
    """Pair the profile's ends at random, and learn that graph. It is connected if the first was."""
    rng, stream = seeds.generator(seed, "uniform pairs"), seeds.stream(seed, "uniform")
    nodes, side = profile.nodes, profile.kinds.side[profile.nodes.kind]
    giant = np.full(len(side), profile.kinds.giant.all())
    mender = Mender(np.zeros_like(side), profile.poles(), giant, two_mode=profile.two_mode)
    draft = Draft.empty(nodes.degree)
    if profile.directed:
        outs, ins, mutual = (
            rng.permutation(np.repeat(np.arange(len(side), dtype=np.int32), nodes.arcs[:, way]))
            for way in (OUT, IN, MUTUAL)
        )
        mender.link(stream, draft, np.vstack([np.column_stack([outs, ins]), mutual.reshape(-1, 2)]))
    mender.fill(rng, stream, draft)
    edges = mender.finish(rng, draft)
    degree = np.bincount(edges.ravel(), minlength=len(side))
    learnt = learn(Skeleton(edges, degree, side, nodes.arcs), None)
    assert learnt.origin is not None
    return replace(learnt, origin=profile.origin_of(learnt.origin))
