"""Which way of growing gives a graph at K times its edges."""

from caronfox.errors import CaronFoxError
from caronfox.twins.growth.copies import Copies
from caronfox.twins.growth.gluing import Gluing
from caronfox.twins.growth.plan import Growth
from caronfox.twins.growth.sample import Sample
from caronfox.twins.profile.profile import Profile


def _why_degrees_stay(profile: Profile) -> str:
    """Why the graph grows by more of the same and is not glued, if it does."""
    if profile.forest:
        return "it has no cycle, and gluing would make some"
    if profile.in_space:
        return "its even degrees and long distances are those of a graph in space"
    return ""


def to_size(profile: Profile, times: float, nodes: int | None) -> Growth:
    """The way to `times` times the edges, and to `nodes` if that is given."""
    reason = _why_degrees_stay(profile)
    if nodes is not None and profile.forest:
        raise CaronFoxError(
            f"this graph's nodes grow as its edges do, as {reason}; leave nodes out"
        )
    if nodes is not None:
        return Gluing(times, nodes) if times > 1 else Sample(times, nodes)
    if times < 1:
        return Sample(times, reason=reason)
    if times == 1 or reason:
        return Copies(times, reason)
    return Gluing(times)
