"""A model's priors as they were understood, the defaults among them."""

import math

import numpy as np

from caronfox.models.links import Link
from caronfox.models.space import Free, Space
from caronfox.priors import Distance, support_of, words_of


def value_at(link: Link, x: float) -> float:
    """The parameter, where the number that its prior is on is x."""
    return 1 + link.sign * x if link.sign else x


def _range(name: str, low: float, high: float) -> str:
    if math.isinf(low):
        return f"{name} < {high:.7g}"
    return f"{name} > {low:.7g}" if math.isinf(high) else f"{low:.7g} < {name} < {high:.7g}"


def stated(free: Free, name: str) -> str:
    """Such as "1 - sigma ~ Uniform(low=0, high=0.5), so 0.5 < sigma < 1"."""
    link, itself = free.link, isinstance(free.prior, Distance)
    text = f"{name if itself else link.subject.format(name)} ~ {words_of(free.prior)}"
    given = support_of(free.prior)
    used = max(given[0], 0.0), min(given[1], link.most)
    allowed = _range(name, *sorted(value_at(link, end) for end in used))
    if used != given:
        return f"{text}, cut to {allowed}"
    return f"{text}, so {allowed}" if link.sign and not itself else text


def _statements(space: Space) -> list[tuple[str, str, Free | None]]:
    """Each free parameter's own name, its suffix, and its prior, which is None if it is 1/η."""
    found: list[tuple[str, str, Free | None]] = []
    for part in space.components:
        proper = part.unpack(np.zeros((1, len(part.names))), space.u).free
        found += [(free.name.removesuffix(part.suffix), part.suffix, free) for free in proper]
        if part.log_size is None and part.size_prior is None:
            found.append(("eta", part.suffix, None))
    return found


def _line(name: str, free: Free | None) -> str:
    return stated(free, name) if free else f"log {name} ~ flat, which is improper"


def priors_by_name(space: Space) -> dict[str, str]:
    """The prior of each free parameter."""
    return {own + suffix: _line(own + suffix, free) for own, suffix, free in _statements(space)}


def prior_lines(space: Space) -> list[str]:
    """The same in fewer lines: a prior that all the components share is stated once."""
    by_parameter: dict[str, list[tuple[str, Free | None]]] = {}
    for own, suffix, free in _statements(space):
        by_parameter.setdefault(own, []).append((suffix, free))
    lines = []
    for own, uses in by_parameter.items():
        alike = {_line(own, free) for _, free in uses}
        if len(uses) == len(space.components) > 1 and len(alike) == 1:
            lines.append(f"each {alike.pop()}")
        else:
            lines += [_line(own + suffix, free) for suffix, free in uses]
    return lines
