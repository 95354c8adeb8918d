"""The largest graphs that can be written as shards, in the 2 GB that streaming may take."""

from caronfox.errors import TooLargeError
from caronfox.models.wiring import AnyMeasure
from caronfox.sampling.exact.blocks import plan_attempt
from caronfox.sampling.exact.plan import Plan

MAX_LINKS = 2.5e11
"""Here the table of links and one task fill the budget."""
_MAX_HUB_ENDS = 1.6e8  # And here one block does, at about 9 bytes an end.


def hub_ends(plan: Plan) -> float:
    """The link ends in the block with the heaviest atom, at the least."""
    met = plan.affinity @ [side.mass for side in plan.sides]
    heaviest = [
        max(float(side.known[:: len(side.blocks)].sum()), side.mass / len(side.blocks))
        for side in plan.sides
    ]
    return float(plan.wiring.rate(met, heaviest).max())


def can_stream(measure: AnyMeasure, seed: int) -> bool:
    """Whether shards are worth advising for this graph."""

    def admit(links: float) -> None:
        if not links <= MAX_LINKS:
            raise TooLargeError

    try:
        plan = plan_attempt(measure, seed, 0, admit)
    except TooLargeError:
        return False
    return plan is None or hub_ends(plan) <= _MAX_HUB_ENDS
