import mpmath as mp
import numpy as np
import pytest

import caronfox as cf

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma


def test_reference_counts(shared):
    for beta, c, eta, *counts in np.loadtxt(shared / "reference/expected_counts.tsv", skiprows=1):
        found = cf.expect(MGG(beta=beta, c=c, eta=eta))
        degrees = [found.degree_counts[j] for j in (1, 2, 3, 10)]
        assert [found.nodes, found.edges, *degrees] == pytest.approx(counts, rel=1e-4)


@pytest.mark.parametrize("sigma", [-5, -0.5, 0, 0.5])
def test_gg_against_quadrature(sigma):
    tau, eta = 2, 300

    def integral(f):
        def integrand(w):
            growth = mp.log1p(2 * w / tau)
            psi = eta * (tau**sigma * mp.expm1(sigma * growth) / sigma if sigma else growth)
            return f(psi) * eta * w ** (-1 - sigma) * mp.exp(-tau * w) / mp.gamma(1 - sigma)

        return float(mp.quad(integrand, [0, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100]))

    found = cf.expect(GG(sigma=sigma, tau=tau, eta=eta))
    assert found.nodes == pytest.approx(integral(lambda psi: -mp.expm1(-psi)), rel=1e-6)
    assert found.edges == pytest.approx(integral(lambda psi: psi / 2), rel=1e-6)
    third = integral(lambda psi: psi**3 * mp.exp(-psi) / 6)
    assert found.degree_counts[3] == pytest.approx(third, rel=1e-6)


@pytest.mark.parametrize("loops", [False, True])
def test_degree_counts_add_up(loops):
    found = cf.expect(MGG(beta=2, c=1, eta=20), max_degree=400, loops=loops)
    assert sum(found.degree_counts.values()) == pytest.approx(found.nodes)
    assert sum(j * n for j, n in found.degree_counts.items()) == pytest.approx(2 * found.edges)


@pytest.mark.parametrize("size", [{"nodes": 10}, {"nodes": 1e9}, {"edges": 1e11}, {"edges": 0.5}])
@pytest.mark.parametrize(
    "measure",
    [MGG(beta=0.01, c=1e-4, eta=1), GG(sigma=0.5, tau=1, eta=1), GG(sigma=-900, tau=1e5, eta=1)],
    ids=repr,
)
def test_resize(measure, size):
    ((name, value),) = size.items()
    assert getattr(cf.expect(cf.resize(measure, **size)), name) == pytest.approx(value, rel=1e-8)


def test_no_cut_off_has_no_expectation():
    with pytest.raises(ValueError, match="infinite when beta is 0"):
        cf.expect(MGG(beta=0, c=1, eta=1))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--beta 1 --c 1e-200 --edges 1e4", "weights are too small to integrate"),
        ("--model gg --sigma 0 --tau 1e200 --edges 1e4", "weights are too small to integrate"),
        ("--model gg --sigma=-1e15 --tau 1 --eta 1", "sigma is too far below 0"),
        ("--model gg --sigma=-1e15 --tau 5 --edges 1e4", "sigma is too far below 0"),
        ("--beta 1 --c 1 --eta 10 --max-degree 1e9", "max_degree must be 100,000 or less"),
    ],
)
def test_what_the_quadrature_cannot_hold_is_refused(cli, arguments, cause):
    result = cli("expect", *arguments.split())
    assert result.status == 2
    assert cause in result.err


def test_the_largest_weights_overflow_without_a_word(cli):
    result = cli("expect", "--beta", 1, "--c", 1e200, "--edges", 1e4)
    assert (result.status, result.err) == (0, "")


def test_the_smallest_weights_that_are_taken_give_the_size_asked_for():
    measure = cf.resize(MGG(beta=1, c=2e-150, eta=1), edges=1e4)
    mass = np.exp(measure.log_tilted_moment(1, 0))  # Every link is an edge between two leaves.
    assert mass**2 == pytest.approx(1e4)
