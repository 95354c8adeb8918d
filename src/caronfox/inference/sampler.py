"""What the driver needs from a sampler."""

from typing import Protocol

from caronfox._core.types import Array, Floats
from caronfox.inference.network import Network
from caronfox.models.space import Space

Arrays = dict[str, Array]
"""States, tunings and traces are plain arrays by name, so that a checkpoint can hold them."""


class Sampler(Protocol):
    """A Markov chain on a model's posterior. Its methods run on several threads at once."""

    network: Network
    space: Space
    segment: int
    """Draws are made this many at a time, each segment from a seed of its own."""
    windows: tuple[int, ...]
    """The warm-up: after each of these numbers of segments, the sampler adapts.

    A short one begins with zeros, as a checkpoint counts the windows that it has passed.
    """

    def start(self, seed: int, chains: int) -> tuple[list[Arrays], Arrays]:
        """Each chain's state, and the tuning that they share."""
        ...

    def advance(self, state: Arrays, tuning: Arrays, seed: int, draws: int, keep: bool) -> Arrays:
        """Move `state` on in place, and return the trace, with one row to a draw.

        The trace has `x` (the coordinates), `w_star`, `links`, `largest_weight` and `weights`
        (of the tracked nodes), and may have more for `adapt`. `keep` is false in the warm-up.
        """
        ...

    def adapt(self, states: list[Arrays], tuning: Arrays, traces: list[Arrays]) -> Arrays:
        """A new tuning from each chain's last window. Clears the sums behind `sociability`."""
        ...

    def sociability(self, states: list[Arrays]) -> tuple[Floats, Floats]:
        """The posterior mean and sd of each node's weight, by rank."""
        ...
