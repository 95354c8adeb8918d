"""The Pareto-tailed GG against the measure that it stands for."""

import mpmath as mp
import numpy as np
import pytest

import caronfox as cf

PGG = cf.ParetoGeneralizedGamma
W = np.geomspace(30, 3000, 25)  # In units of 1/τ: far from both ends of the tail.
LAST = 3**11.5  # Theirs is cut where the cell of the last rate ends.


@pytest.mark.parametrize(("sigma", "tail"), [(0.5, 1.2), (0.3, 2), (-0.5, 1.5)])
def test_the_tail_is_that_of_the_generalized_gamma_pareto_measure(sigma, tail):
    density = PGG(sigma=sigma, tau=2, tail=tail, eta=1).density(W / 2)
    exact = [float(w ** (-1 - tail) * mp.gammainc(tail - sigma, w / LAST, w)) for w in W]
    ratio = density / exact
    assert ratio == pytest.approx(ratio.mean(), rel=0.011)


def test_small_weights_and_a_steep_tail_are_those_of_the_gg():
    plain = cf.GeneralizedGamma(sigma=0.3, tau=2, eta=5)
    heavy, steep = (PGG(sigma=0.3, tau=2, tail=tail, eta=5) for tail in (1.5, 40))
    assert heavy.density(1e-9) == pytest.approx(plain.density(1e-9))
    assert cf.expect(steep).edges == pytest.approx(cf.expect(plain).edges)


def test_the_commands_take_it(cli):
    flags = "--model", "pgg", "--sigma", 0.3, "--tau", 2, "--tail", 1.8, "--eta", 50
    expected = cf.expect(PGG(sigma=0.3, tau=2, tail=1.8, eta=50))
    assert cli("expect", *flags, "--json").json["edges"] == pytest.approx(expected.edges)


def test_the_papers_sampler_refuses_it():
    with pytest.raises(cf.CaronFoxError, match="hmc cannot fit a Pareto tail"):
        cf.fit([(0, 1), (1, 2)], model="pgg", method="hmc")
