"""How a parameter stands to the positive number x whose log the samplers move."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Floats
from caronfox.priors import Distance, Prior


class Link(NamedTuple):
    """One of the links that a `Parameter` can name."""

    subject: str
    """x in words, with {} for the parameter's name."""
    from_log: Callable[[Floats], Floats]
    """The parameter, from log x."""
    sign: int = 0
    """If not 0, the parameter is 1 + sign x. Else it is x."""
    most: float = math.inf
    """The greatest x."""

    def to_log(self, values: Floats) -> Floats:
        """log x, from the parameter."""
        return np.log(self.sign * (values - 1) if self.sign else values)

    def key_of_x(self, name: str) -> str:
        """The key under which a model takes a prior on x, such as "1-sigma"."""
        return self.subject.format(name).replace(" ", "")

    def prior_on_x(self, prior: Prior) -> Prior:
        """The law of x, from that of the parameter."""
        return Distance(prior, self.sign) if self.sign else prior


def _one_less(log_x: Floats) -> Floats:
    return -np.expm1(log_x)


def _one_more(log_x: Floats) -> Floats:
    return 1 + np.exp(log_x)


LINKS = {
    "log": Link("{}", np.exp),
    "logit": Link("{}", np.exp, most=1.0),
    "log1m": Link("1 - {}", _one_less, sign=-1),
    "logm1": Link("{} - 1", _one_more, sign=1),
}
