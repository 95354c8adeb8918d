"""What all parts of the reproduction share."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from caronfox._core import seeds
from caronfox.measures.mgg import MixedGeneralizedGamma

Numbers: TypeAlias = dict[str, Any]
"""What a part measured, as JSON values."""

LARGEST_ETA = 6000
"""That of the paper's Figure 2."""


@dataclass(frozen=True)
class Setting:
    """How to run: `quick` takes fewer and smaller graphs."""

    quick: bool
    seed: int
    threads: int | None = None
    progress: bool = False

    def seed_for(self, *position: int | str) -> int:
        """The seed of one graph or fit."""
        return seeds.child(self.seed, "paper", *position)


def papers_mgg(eta: float) -> MixedGeneralizedGamma:
    """The measure of the paper's Figure 2."""
    return MixedGeneralizedGamma(beta=1, c=1, eta=eta)
