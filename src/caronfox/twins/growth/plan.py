"""`Plan`: a twin of any size, as parts that are pure functions of their numbers.

A plan has a few *wirings*, each a simple graph on the nodes of a profile, the *model nodes*. Every
pair of the twin stands for one pair of a wiring, and every node for one model node. So whatever is
known of those, such as the rows of a table, carries over to the twin.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox._core.workers import Workers
from caronfox.graph import MUTUAL, index_type
from caronfox.sampling.shuffle import shuffle_ids
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.directions import as_arcs, orient
from caronfox.twins.wiring.wirer import Wirer

MOST_WIRINGS = 4
"""So many distinct wirings, each used many times, do as well as a new one for every copy."""
WIRING_BYTES = 160
"""The most memory that one wiring takes while it is made, for each edge with its nodes."""


def copy_seed(seed: int, copy: int) -> int:
    """The seed with which one copy is wired."""
    return seeds.child(seed, "copy", copy)


class Wiring(NamedTuple):
    """A simple graph on the model nodes. Side 0 is in the first column."""

    pairs: Ints
    ways: Array
    """For each pair of a directed graph, `OUT`, `IN` or `MUTUAL`, as its first node sees it."""
    weights: Ints
    """What each pair adds to the twin's size: its edges, arcs or rows."""

    @classmethod
    def of(cls, pairs: Ints, ways: Array) -> "Wiring":
        """The wiring whose size is its number of edges or arcs."""
        return cls(pairs, ways, (ways == MUTUAL).astype(np.int8) + 1)

    @classmethod
    def draw(cls, wirer: Wirer, seed: int) -> "Wiring":
        """A new wiring of the wirer's profile."""
        pairs, profile = wirer.wire(seed), wirer.profile
        if not profile.directed:
            return cls.of(pairs, np.zeros(len(pairs), np.int8))
        return cls.of(
            pairs,
            orient(seeds.stream(seed, "ways"), pairs, profile.nodes.arcs, profile.places())[0],
        )

    @classmethod
    def joined(cls, wirings: "list[Wiring]") -> "Wiring":
        """The pairs of all these, one wiring after another."""
        return cls(*map(np.concatenate, zip(*wirings, strict=True)))

    def at(self, chosen: Array | slice) -> "Wiring":
        """Some of its pairs."""
        return Wiring(self.pairs[chosen], self.ways[chosen], self.weights[chosen])


class ModelNodes(NamedTuple):
    """What is known of each model node."""

    community: Ints
    origin: Ints
    """The real node that it takes after."""
    group: Ints
    """Two nodes may trade places in a wiring only if they are of one group."""


Dress = Callable[[list[Wiring], ModelNodes], list[Wiring]]
"""May rename the nodes of each wiring within their groups, and set its weights. Pairs keep their
order. It is how a table's rows are put on a twin."""


class Setting(NamedTuple):
    """What any way of growing needs, beside a profile."""

    seed: int
    shuffle: bool
    pool: Workers
    dress: Dress | None = None


class Part(NamedTuple):
    """Linked pairs in the twin's ids. No pair is in two parts, or twice in one."""

    pairs: Ints
    ways: Array
    source: Ints
    """The place of each in `Wiring.joined(plan.wirings)`, if the plan has kept its wirings."""
    copy: Ints
    """The copy that each is from. No two pairs have the same `source` and `copy`."""
    far_copy: Ints | None = None
    """That of each pair's second node, if some pairs join two copies."""


class NodePart(NamedTuple):
    """Node `ids[i]` of the twin stands for the model node `model[i]`."""

    ids: Ints
    model: Ints
    copy: int
    """Nodes of different copies are in different communities. Glued nodes are all of copy 0."""


class Plan(ABC):
    """A twin whose nodes are 0 to `n_nodes` − 1, with side 0 first.

    Attributes:
        profile: Of the model nodes.
        wirings: Those that the parts stand for. Without a `Dress`, a plan need not keep any.
        side_sizes: The twin's nodes on each side.
        n_copies: How many copies it has, whole or not.
        n_parts: How many parts hold its pairs.
        part_pairs: About how many pairs a part has.
        n_node_parts: How many parts hold its nodes.
        part_bytes: What making a part takes, beside the part itself.
    """

    wirings: list[Wiring]
    n_copies: int
    n_parts: int
    part_pairs: int
    n_node_parts: int
    part_bytes = 0

    def __init__(self, profile: Profile, side_sizes: list[int], setting: Setting) -> None:
        self.profile, self.side_sizes, self.n_nodes = profile, side_sizes, sum(side_sizes)
        self._seed, self._shuffle = setting.seed, setting.shuffle

    @abstractmethod
    def part(self, number: int) -> Part:
        """Some of the twin's pairs."""

    @abstractmethod
    def node_part(self, number: int) -> NodePart:
        """Some of the twin's nodes. Each is in one part."""

    def edges(self, number: int) -> Ints:
        """A part as edges, each from its lower id, or as arcs."""
        pairs, ways, *_ = self.part(number)
        if self.profile.directed:
            return as_arcs(pairs, ways)
        lower = np.minimum(pairs[:, 0], pairs[:, 1])
        np.maximum(pairs[:, 0], pairs[:, 1], out=pairs[:, 1])
        pairs[:, 0] = lower
        return pairs

    def lots(self, pairs: float) -> list[range]:
        """The parts, in runs of about this many pairs."""
        step = max(1, int(pairs / self.part_pairs))
        return [range(at, min(at + step, self.n_parts)) for at in range(0, self.n_parts, step)]

    def _final(self, ids: Array) -> Ints:
        """Ids in the twin's own type and order."""
        ids = np.ascontiguousarray(ids, index_type(self.n_nodes))
        return shuffle_ids(ids, self.side_sizes, self._seed) if self._shuffle else ids


class Growth(Protocol):
    """A way of growing, with the size that is asked of it."""

    @property
    def times(self) -> float:
        """About how many times the profile's edges the twin has."""

    @property
    def is_exact(self) -> bool:
        """Whether just that many are due, and not a number that a measure draws."""

    def plan(self, profile: Profile, setting: Setting) -> Plan:
        """Do all the work that the parts share."""

    def record(self) -> dict[str, Any]:
        """JSON values that tell it from any other, with its name under "growth"."""

    def __str__(self) -> str:
        """How the twin is sized, to follow the word "made"."""
