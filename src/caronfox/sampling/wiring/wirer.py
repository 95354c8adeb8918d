"""`Wirer`: from a profile to the edges of one graph."""

from caronfox._core import seeds
from caronfox._core.types import Ints
from caronfox.sampling.wiring.closing import Order, wire_table
from caronfox.sampling.wiring.draft import Draft
from caronfox.sampling.wiring.mending import Mender
from caronfox.sampling.wiring.seating import Seating, seat
from caronfox.structure.profile import Profile


class Wirer:
    """Wires any number of graphs to one profile, on several threads at once."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        kinds = profile.kinds
        self._seating, self._order = Seating.of(profile), Order.of(profile)
        self._mender = Mender(*map(profile.of_nodes, (kinds.community, kinds.side, kinds.giant)))

    def wire(self, seed: int) -> Ints:
        """The edges of one graph, in which every node has one. Side 0 is in the first column."""
        rng, stream = seeds.generator(seed, "mending"), seeds.stream(seed, "wiring")
        draft = Draft.empty(self.profile.nodes.degree)
        own = seat(stream, self._seating, draft)
        wire_table(stream, self._order, draft, own)
        return self._mender.finish(rng, stream, draft)
