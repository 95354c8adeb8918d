import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from caronfox.inference import diagnostics


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize("shape", [(4, 500), (2, 101), (4, 12)])
@pytest.mark.parametrize(("memory", "apart"), [(0, 0), (0.9, 0), (-0.5, 0), (0.3, 2)])
def test_against_arviz(memory, apart, shape, rounded):
    noise = np.random.default_rng(1).standard_t(3, shape)
    draws = lfilter([1], [1, -memory], noise) + apart * np.arange(shape[0])[:, None]
    draws = draws.round() if rounded else draws
    assert diagnostics.rhat(draws) == pytest.approx(array_stats.rhat(draws))
    assert diagnostics.ess_bulk(draws) == pytest.approx(array_stats.ess(draws, method="bulk"))
    tail = array_stats.ess(draws, method="tail", prob=(0.05, 0.95))
    assert diagnostics.ess_tail(draws) == pytest.approx(tail)


def test_stuck_chains_have_not_converged():
    assert diagnostics.has_converged(np.random.default_rng(1).normal(size=(4, 1000)))
    assert not diagnostics.has_converged(np.ones((4, 1000)))
    assert not diagnostics.has_converged(np.arange(4.0)[:, None] + np.zeros(1000))
