import pytest

import caronfox as cf
from caronfox.fits.fit import posterior_of
from caronfox.prediction.predictive import predict
from caronfox.report.gaps import size_gaps
from caronfox.report.verdict import judge

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")


def verdict_of(fit):
    twins = predict(posterior_of(fit), graphs=40, seed=1)
    return judge(posterior_of(fit), twins, size_gaps(fit.graph, twins), [])


@pytest.mark.parametrize("model", ["mgg", "gg", "blend"])
def test_a_star_does_not_match(quiet_fit, model):
    verdict = verdict_of(quiet_fit([(0, i) for i in range(1, 200)], model=model, draws=64))
    assert verdict.grade in ("poor", "unknown")
    assert "One node holds most of the edges. Fit the network without it." in verdict.advice


def test_a_large_graph_is_not_blamed_for_its_size(quiet_fit):
    dense = cf.resize(cf.GeneralizedGamma(sigma=-2, tau=50, eta=1), edges=5000)
    fit = quiet_fit(cf.generate(dense, seed=1), model="mgg", draws=64)
    verdict = verdict_of(fit)
    text = " ".join(fit.warnings + verdict.sentences + verdict.advice)
    assert "this model does not suit the graph" in text
    assert "too small," not in text
    assert "larger network" not in text
