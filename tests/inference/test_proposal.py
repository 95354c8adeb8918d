import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_score

from caronfox.inference.collapsed import proposal, regression, walker


def log_banana(x):
    """A normalised density: a thin curved ridge whose width changes along it."""
    width = 0.02 * np.exp(0.2 * x[:, 0])
    noise = np.column_stack([x[:, 0], (x[:, 1] - 0.1 * x[:, 0] ** 2) / width, x[:, 2] / 0.3])
    return -(noise**2).sum(axis=1) / 2 - np.log(0.3 * width) - 1.5 * np.log(2 * np.pi)


def test_the_proposal_follows_a_ridge_and_knows_its_density():
    rng = np.random.default_rng(1)
    start = proposal.around(np.zeros(3), np.diag([1, 0.02, 0.3]) ** 2)
    fitted, _ = proposal.explore(log_banana, start, rng)
    noise = fitted.draw_noise(rng, 100_000)
    points = fitted.place(noise)
    assert np.allclose(fitted.noise_of(points.x), noise)

    constant = np.linalg.slogdet(fitted.axes)[1] + 1.5 * np.log(2 * np.pi)
    weights = np.exp(log_banana(points.x) - points.log_density + constant)
    assert weights.mean() ** 2 / np.mean(weights**2) > 0.5
    assert_within_error(z_score(weights[:, None] * points.x[:, :2] ** [0, 1], [1, 0.1]))
    assert_rejected(z_score(weights * np.exp(-points.log_jacobian), 1))


def test_only_a_path_of_every_try_changes_the_number_of_tries():
    path = np.random.default_rng(1).normal(size=(200, 2))
    start = proposal.around(np.zeros(2), np.eye(2))
    tuning = walker.first_tuning(start, proposal.Sample(path, np.ones(200))) | {"tries": 48}
    assert walker.retuned(tuning, path)["tries"] == 4
    assert walker.retuned(tuning, path, every_try=False)["tries"] == 48


def log_traded(x):
    """Two sizes, in logs, whose sum is known to a thousandth, and whose ratio hardly is."""
    return -((np.logaddexp(*x.T) / 1e-3) ** 2 + (x[:, 0] - x[:, 1]) ** 2) / 2


def test_the_proposal_follows_sizes_that_trade_with_each_other():
    rng, covariance = np.random.default_rng(1), 1e-6 + np.array([[1, -1], [-1, 1]]) / 4
    total, gap = 1e-3 * rng.standard_normal(4000), rng.standard_normal(4000)
    truth = total[:, None] - np.logaddexp(0, np.column_stack([-gap, gap]))

    def worst_shortfall(sizes):
        """How much rarer than is usual the proposal makes the posterior's worst point, in logs."""
        start = proposal.around(np.log([0.5, 0.5]), covariance, sizes)
        fitted, _ = proposal.explore(log_traded, start, rng)
        points = fitted.place(fitted.noise_of(truth))
        assert np.allclose(points.x, truth)
        shortfalls = log_traded(truth) - points.log_density
        return shortfalls.max() - np.median(shortfalls)

    assert worst_shortfall(np.array([0, 1])) < np.log(10) < worst_shortfall(proposal.NO_SIZES)


def test_the_density_allows_for_straight_coordinates():
    rng = np.random.default_rng(2)
    flat = proposal.around(np.array([1.0, 0.0, 3.0, -1.0]), np.eye(4), np.array([0, 2, 3]))
    bent = proposal.fitted(proposal.Sample(rng.gamma(2, size=(300, 4)), np.ones(300)), flat)
    for noise in rng.standard_normal((5, 4)):
        slopes = (bent.place(noise + 1e-6 * np.eye(4)).x - bent.place(noise[None]).x) / 1e-6
        found = np.linalg.slogdet(slopes)[1] - np.linalg.slogdet(bent.axes)[1]
        assert found == pytest.approx(bent.place(noise[None]).log_jacobian[0], abs=1e-4)


def test_shared_regressions_against_one_at_a_time():
    rng = np.random.default_rng(3)
    features, weights, shrunk = rng.normal(size=(60, 8)), rng.random(60), np.arange(8) % 2
    target = features[:, :3].sum(axis=1) + rng.normal(size=60)
    for used in (1, 4, 8):
        own, tried = features[:, :used], []
        gram = own.T * weights @ own
        for penalty in regression.PENALTIES:
            inverse = np.linalg.inv(gram + penalty * np.diag(shrunk[:used] + regression.UNSHRUNK))
            solution = inverse @ (own.T * weights @ target)
            spare = 1 - np.trace(inverse @ gram) / weights.sum()
            error = np.average((target - own @ solution) ** 2, weights=weights) / spare**2
            tried.append((error, *solution))
        solution, error = regression.Regressions(features, weights, shrunk).solve(target, used)
        assert (error, *solution) == pytest.approx(min(tried))
