import warnings
from typing import NamedTuple

import numpy as np
import pytest
from planted import planted

import caronfox as cf

GG = cf.GeneralizedGamma(sigma=-0.5, tau=3, eta=300)
TRUTHS = {
    "mGG": ("mgg", cf.MixedGeneralizedGamma(beta=1, c=1, eta=70)),
    "GG": ("gg", GG),
    "two modes": ("gg", cf.TwoMode(GG.scaled(0.7), GG.scaled(0.7))),
}


class World(NamedTuple):
    fit: cf.Fit
    shares: np.ndarray


@pytest.fixture(scope="session", params=TRUTHS)
def world(request):
    """A graph with three planted communities, fitted with three."""
    model, measure = TRUTHS[request.param]
    graph, shares = planted(measure, communities=3, concentration=0.4, seed=1)
    options = {"model": model, "two_mode": graph.sides is not None, "chains": 2, "draws": 64}
    with warnings.catch_warnings(action="ignore", category=cf.CaronFoxWarning):
        return World(cf.fit(graph, overlapping=3, seed=1, threads=1, **options), shares)
