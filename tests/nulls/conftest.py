import warnings

import pytest

import caronfox as cf

MEASURE = cf.GeneralizedGamma(sigma=0.3, tau=2, eta=40)
SHARES = [[0.9, 0.0, 0.1], [0.1, 0.7, 0.2]]
MODELS = {
    "one mode": MEASURE,
    "two modes": cf.TwoMode(MEASURE, cf.GeneralizedGamma(sigma=-0.5, tau=4, eta=200)),
    "directed": cf.Directed(MEASURE, shares=SHARES, mix=[[0.2, 0.8], [0.8, 0.2]], times=[10]),
}


@pytest.fixture(scope="session", params=MODELS)
def fit(request):
    graph, two_mode = cf.generate(MODELS[request.param], seed=1), request.param == "two modes"
    with warnings.catch_warnings(action="ignore", category=cf.CaronFoxWarning):
        return cf.fit(graph, model="gg", two_mode=two_mode, chains=2, draws=96, seed=1, threads=1)
